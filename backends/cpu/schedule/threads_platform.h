// The system's threads, under the same names on every platform. It sets feature macros, so it must be included first.
//
// The caller sets a Thread's `run` and `context`, and must not move it between thread_start and thread_join.
#ifndef MOTE_BACKENDS_CPU_SCHEDULE_THREADS_PLATFORM_H
#define MOTE_BACKENDS_CPU_SCHEDULE_THREADS_PLATFORM_H

#ifdef _WIN32
#include "backends/cpu/schedule/threads_windows.h"
#else
#include "backends/cpu/schedule/threads_posix.h"
#endif

#endif
