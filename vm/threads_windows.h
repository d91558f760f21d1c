// Threads, mutexes and condition variables on Windows.
#ifndef MOTE_VM_THREADS_WINDOWS_H
#define MOTE_VM_THREADS_WINDOWS_H

#define WIN32_LEAN_AND_MEAN
#include <stdbool.h>
#include <stdint.h>
#include <windows.h>

typedef SRWLOCK Mutex;
typedef CONDITION_VARIABLE Condition;

typedef struct Thread {
    void (*run)(void *context);
    void *context;
    HANDLE handle;
} Thread;

static inline void mutex_create(Mutex *mutex) { InitializeSRWLock(mutex); }
static inline void mutex_destroy(Mutex *mutex) { (void)mutex; }
static inline void mutex_lock(Mutex *mutex) { AcquireSRWLockExclusive(mutex); }
static inline void mutex_unlock(Mutex *mutex) { ReleaseSRWLockExclusive(mutex); }

static inline void condition_create(Condition *condition) { InitializeConditionVariable(condition); }
static inline void condition_destroy(Condition *condition) { (void)condition; }
static inline void condition_wait(Condition *condition, Mutex *mutex) {
    SleepConditionVariableSRW(condition, mutex, INFINITE, 0);
}
static inline void condition_wake_one(Condition *condition) { WakeConditionVariable(condition); }
static inline void condition_wake_all(Condition *condition) { WakeAllConditionVariable(condition); }

static inline DWORD WINAPI thread_main(void *argument) {
    const Thread *thread = argument;
    thread->run(thread->context);
    return 0;
}

static inline bool thread_start(Thread *thread) {
    thread->handle = CreateThread(NULL, 0, thread_main, thread, 0, NULL);
    return thread->handle != NULL;
}

static inline void thread_join(Thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

static inline uintptr_t thread_identity(void) { return GetCurrentThreadId(); }
static inline void thread_yield(void) { SwitchToThread(); }

// Counts only the cores of the process's own processor group, which has at most 64.
static inline uint32_t usable_core_count(void) {
    DWORD_PTR allowed = 0;
    DWORD_PTR present = 0;
    bool known = GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present) && allowed != 0;
    return known ? (uint32_t)__builtin_popcountll(allowed) : 1;
}

#endif
