// The back end's own threads, for a host that brings no job system.
#ifndef MOTE_BACKENDS_CPU_THREADS_H
#define MOTE_BACKENDS_CPU_THREADS_H

#include "mote/base.h"

typedef struct MoteThreads MoteThreads;

// The cores that this process may run on; at least 1.
uint32_t mote_core_count(void);

// Starts `count` threads, which sleep until there is work.
MoteThreads *mote_threads_create(uint32_t count, const MoteAllocator *allocator, MoteError *error);
// `threads` may be NULL.
void mote_threads_destroy(MoteThreads *threads, const MoteAllocator *allocator);

// The `run` of MoteJobs, with the threads as its context. The caller takes part, and waits for no thread to wake: a job
// that nobody has begun by the time it is free, it does itself.
void mote_threads_run(void *context, void (*job)(void *argument, uint32_t index), void *argument, uint32_t count);

#endif
