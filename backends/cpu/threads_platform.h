// The system's threads, under the same names everywhere. It sets feature macros, so it is included first.
//
// A Thread is given its `run` and `context`, and must stay where it is from thread_start until thread_join.
#ifndef MOTE_BACKENDS_CPU_THREADS_PLATFORM_H
#define MOTE_BACKENDS_CPU_THREADS_PLATFORM_H

#ifdef _WIN32
#include "backends/cpu/threads_windows.h"
#else
#include "backends/cpu/threads_posix.h"
#endif

#endif
