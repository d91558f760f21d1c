// The system's threads, under the same names on every platform. It sets feature macros, so it must be included first.
//
// The caller sets a Thread's `run` and `context`, and must not move it between thread_start and thread_join.
#ifndef MOTE_VM_THREADS_PLATFORM_H
#define MOTE_VM_THREADS_PLATFORM_H

#ifdef _WIN32
#include "vm/threads_windows.h"
#else
#include "vm/threads_posix.h"
#endif

#endif
