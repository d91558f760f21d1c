// Runs jobs on the host's job system, or on the back end's own threads if the host has none.
#ifndef MOTE_BACKENDS_CPU_SCHEDULE_THREADS_H
#define MOTE_BACKENDS_CPU_SCHEDULE_THREADS_H

#include "mote/backend.h"

typedef struct MoteThreads MoteThreads;

// Returns the number of cores that this process may run on, which is at least 1.
uint32_t mote_core_count(void);

// Starts `count` threads, which sleep until there is work.
MoteThreads *mote_threads_create(uint32_t count, const MoteAllocator *allocator, MoteError *error);
// `threads` may be NULL.
void mote_threads_destroy(MoteThreads *threads, const MoteAllocator *allocator);

// This is the `run` of MoteJobs, with a MoteThreads as its context. The caller takes part, and never waits for a thread
// to wake: it runs any job that nobody has claimed by the time that it is free.
void mote_threads_run(void *context, void (*job)(void *argument, uint32_t index), void *argument, uint32_t count);

// Runs `job` with each index below `count`, in Mote's floating-point mode. A single job runs directly on the calling
// thread, which must already be in that mode.
void mote_run_jobs(const MoteJobs *jobs, void (*job)(void *argument, uint32_t index), void *argument, uint32_t count);

#endif
