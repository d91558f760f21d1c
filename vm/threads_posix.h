// Threads, mutexes and condition variables on POSIX.
#ifndef MOTE_VM_THREADS_POSIX_H
#define MOTE_VM_THREADS_POSIX_H

#define _GNU_SOURCE
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <unistd.h>

typedef pthread_mutex_t Mutex;
typedef pthread_cond_t Condition;

typedef struct Thread {
    void (*run)(void *context);
    void *context;
    pthread_t handle;
} Thread;

static inline void mutex_create(Mutex *mutex) { pthread_mutex_init(mutex, NULL); }
static inline void mutex_destroy(Mutex *mutex) { pthread_mutex_destroy(mutex); }
static inline void mutex_lock(Mutex *mutex) { pthread_mutex_lock(mutex); }
static inline void mutex_unlock(Mutex *mutex) { pthread_mutex_unlock(mutex); }

static inline void condition_create(Condition *condition) { pthread_cond_init(condition, NULL); }
static inline void condition_destroy(Condition *condition) { pthread_cond_destroy(condition); }
static inline void condition_wait(Condition *condition, Mutex *mutex) { pthread_cond_wait(condition, mutex); }
static inline void condition_wake_one(Condition *condition) { pthread_cond_signal(condition); }
static inline void condition_wake_all(Condition *condition) { pthread_cond_broadcast(condition); }

static inline void *thread_main(void *argument) {
    const Thread *thread = argument;
    thread->run(thread->context);
    return NULL;
}

static inline bool thread_start(Thread *thread) {
    // The thread inherits this mask, so the host's signals go to the host's threads.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(&thread->handle, NULL, thread_main, thread) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return started;
}

static inline void thread_join(Thread *thread) { pthread_join(thread->handle, NULL); }
static inline uintptr_t thread_identity(void) { return (uintptr_t)pthread_self(); }
static inline void thread_yield(void) { sched_yield(); }

static inline uint32_t usable_core_count(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return (uint32_t)CPU_COUNT(&allowed);
    }
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 1 ? (uint32_t)online : 1;
}

#endif
