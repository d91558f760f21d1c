// A fork-join thread pool. Only one call runs at a time, and its jobs are claimed from an atomic counter.
#include "vm/threads_platform.h"

#include <assert.h>
#include <stdatomic.h>

#include "backends/cpu/schedule/threads.h"
#include "vm/error.h"
#include "vm/float_mode.h"
#include "vm/memory.h"

// The stages of a step follow each other within microseconds, but waking a thread takes tens of microseconds. So an
// idle thread yields this many times before it sleeps.
enum { YIELDS_BEFORE_SLEEP = 256 };

struct MoteThreads {
    Mutex mutex;
    Condition work_ready;
    Condition work_done;
    atomic_bool closing;

    // `job` and `argument` do not change while any job is unfinished.
    void (*job)(void *argument, uint32_t index);
    void *argument;
    // The highest job index that nobody has claimed, or 0 if there is none.
    atomic_uint unclaimed;
    // The number of jobs, apart from job 0, that have not finished.
    atomic_uint unfinished;

    uint32_t count;
    Thread all[];
};

uint32_t mote_core_count(void) { return usable_core_count(); }

// Job 0 is never claimed here. The caller always runs it, so that its memory stays in the caller's cache.
static void claim_jobs(MoteThreads *threads) {
    unsigned unclaimed = atomic_load(&threads->unclaimed);
    while (unclaimed > 0) {
        if (atomic_compare_exchange_weak(&threads->unclaimed, &unclaimed, unclaimed - 1)) {
            threads->job(threads->argument, unclaimed);
            if (atomic_fetch_sub(&threads->unfinished, 1) == 1) {
                mutex_lock(&threads->mutex);
                condition_wake_one(&threads->work_done);
                mutex_unlock(&threads->mutex);
            }
            unclaimed = atomic_load(&threads->unclaimed);
        }
    }
}

// Waits until `counter` is zero if `zero` is set, and until it is not zero otherwise. Returns false if the pool is
// closing.
static bool wait_for(MoteThreads *threads, atomic_uint *counter, bool zero, Condition *change) {
    for (int i = 0; i < YIELDS_BEFORE_SLEEP && !threads->closing; i++) {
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

static void run_worker(void *context) {
    MoteThreads *threads = context;
    while (wait_for(threads, &threads->unclaimed, false, &threads->work_ready)) {
        claim_jobs(threads);
    }
}

void mote_threads_run(void *context, void (*job)(void *argument, uint32_t index), void *argument, uint32_t count) {
    MoteThreads *threads = context;
    assert(count > 0 && atomic_load(&threads->unfinished) == 0);
    threads->job = job;
    threads->argument = argument;
    atomic_store(&threads->unfinished, count - 1);
    mutex_lock(&threads->mutex);
    atomic_store(&threads->unclaimed, count - 1);
    mutex_unlock(&threads->mutex);
    for (uint32_t i = 1; i < count; i++) {
        condition_wake_one(&threads->work_ready);
    }
    job(argument, 0);
    claim_jobs(threads);
    wait_for(threads, &threads->unfinished, true, &threads->work_done);
}

MoteThreads *mote_threads_create(uint32_t count, const MoteAllocator *allocator, MoteError *error) {
    MoteThreads *threads = mote_allocate(allocator, 1, sizeof *threads + count * sizeof(Thread));
    if (!threads) {
        mote_fail_memory(error);
        return NULL;
    }
    mutex_create(&threads->mutex);
    condition_create(&threads->work_ready);
    condition_create(&threads->work_done);

    for (; threads->count < count; threads->count++) {
        threads->all[threads->count] = (Thread){.run = run_worker, .context = threads};
        if (!thread_start(&threads->all[threads->count])) {
            mote_fail(error, MOTE_ERROR_LIMIT, "%u threads were asked for, and the system's limit was reached at %u",
                      count + 1, threads->count + 1);
            mote_threads_destroy(threads, allocator);
            return NULL;
        }
    }
    return threads;
}

void mote_threads_destroy(MoteThreads *threads, const MoteAllocator *allocator) {
    if (!threads) {
        return;
    }
    mutex_lock(&threads->mutex);
    threads->closing = true;
    condition_wake_all(&threads->work_ready);
    mutex_unlock(&threads->mutex);
    for (uint32_t i = 0; i < threads->count; i++) {
        thread_join(&threads->all[i]);
    }
    condition_destroy(&threads->work_done);
    condition_destroy(&threads->work_ready);
    mutex_destroy(&threads->mutex);
    mote_release(allocator, threads);
}

typedef struct WrappedJob {
    void (*job)(void *argument, uint32_t index);
    void *argument;
} WrappedJob;

static void run_in_float_mode(void *argument, uint32_t index) {
    const WrappedJob *wrapped = argument;
    MoteFloatMode mode = mote_float_mode_enter();
    wrapped->job(wrapped->argument, index);
    mote_float_mode_leave(mode);
}

void mote_run_jobs(const MoteJobs *jobs, void (*job)(void *argument, uint32_t index), void *argument, uint32_t count) {
    assert(count > 0);
    if (count == 1) {
        job(argument, 0);
    } else {
        jobs->run(jobs->context, run_in_float_mode, &(WrappedJob){job, argument}, count);
    }
}
