// The back end's own threads.
#include "backends/cpu/threads_platform.h"

#include <stdatomic.h>

#include "backends/cpu/threads.h"
#include "vm/error.h"
#include "vm/memory.h"

// The stages of a step follow each other within microseconds, and waking a thread takes tens of them. So a thread that
// is out of work yields this many times before it sleeps.
enum { YIELDS_BEFORE_SLEEP = 256 };

struct MoteThreads {
    Mutex mutex;
    Condition work_came;
    Condition work_done;
    bool closing;

    // These two stay as they are while any job is unfinished.
    void (*job)(void *argument, uint32_t index);
    void *argument;
    atomic_uint untaken;
    atomic_uint unfinished;

    uint32_t count;
    Thread all[];
};

uint32_t mote_core_count(void) { return usable_core_count(); }

static void finish_job(MoteThreads *threads) {
    if (atomic_fetch_sub(&threads->unfinished, 1) == 1) {
        mutex_lock(&threads->mutex);
        condition_wake_one(&threads->work_done);
        mutex_unlock(&threads->mutex);
    }
}

// Job 0 is always the caller's, so that its memory stays in the caller's cache.
static void take_jobs(MoteThreads *threads) {
    unsigned untaken = atomic_load(&threads->untaken);
    while (untaken > 0) {
        if (atomic_compare_exchange_weak(&threads->untaken, &untaken, untaken - 1)) {
            threads->job(threads->argument, untaken);
            finish_job(threads);
            untaken = atomic_load(&threads->untaken);
        }
    }
}

// Waits until `counter` is zero, or until it is not. False if the threads are closing.
static bool wait_for(MoteThreads *threads, atomic_uint *counter, bool zero, Condition *change) {
    for (int i = 0; i < YIELDS_BEFORE_SLEEP; i++) {
        if ((atomic_load(counter) == 0) == zero) {
            return true;
        }
        thread_yield();
    }
    mutex_lock(&threads->mutex);
    while ((atomic_load(counter) == 0) != zero && !threads->closing) {
        condition_wait(change, &threads->mutex);
    }
    bool open = !threads->closing;
    mutex_unlock(&threads->mutex);
    return open;
}

static void serve(void *context) {
    MoteThreads *threads = context;
    while (wait_for(threads, &threads->untaken, false, &threads->work_came)) {
        take_jobs(threads);
    }
}

void mote_threads_run(void *context, void (*job)(void *argument, uint32_t index), void *argument, uint32_t count) {
    MoteThreads *threads = context;
    threads->job = job;
    threads->argument = argument;
    atomic_store(&threads->unfinished, count - 1);
    mutex_lock(&threads->mutex);
    atomic_store(&threads->untaken, count - 1);
    mutex_unlock(&threads->mutex);
    for (uint32_t i = 1; i < count; i++) {
        condition_wake_one(&threads->work_came);
    }
    job(argument, 0);
    take_jobs(threads);
    wait_for(threads, &threads->unfinished, true, &threads->work_done);
}

MoteThreads *mote_threads_create(uint32_t count, const MoteAllocator *allocator, MoteError *error) {
    MoteThreads *threads = mote_allocate(allocator, 1, sizeof *threads + count * sizeof(Thread));
    if (!threads) {
        mote_fail_memory(error);
        return NULL;
    }
    mutex_create(&threads->mutex);
    condition_create(&threads->work_came);
    condition_create(&threads->work_done);

    for (; threads->count < count; threads->count++) {
        threads->all[threads->count] = (Thread){.run = serve, .context = threads};
        if (!thread_start(&threads->all[threads->count])) {
            break;
        }
    }
    if (threads->count < count) {
        mote_fail(error, MOTE_ERROR_LIMIT, "%u threads were asked for, and the system's limit was reached at %u",
                  count + 1, threads->count + 1);
        mote_threads_destroy(threads, allocator);
        return NULL;
    }
    return threads;
}

void mote_threads_destroy(MoteThreads *threads, const MoteAllocator *allocator) {
    if (!threads) {
        return;
    }
    mutex_lock(&threads->mutex);
    threads->closing = true;
    condition_wake_all(&threads->work_came);
    mutex_unlock(&threads->mutex);
    for (uint32_t i = 0; i < threads->count; i++) {
        thread_join(&threads->all[i]);
    }
    condition_destroy(&threads->work_done);
    condition_destroy(&threads->work_came);
    mutex_destroy(&threads->mutex);
    mote_release(allocator, threads);
}
