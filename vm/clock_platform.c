// The monotonic clock of each system.
#define _POSIX_C_SOURCE 200809L

#include "vm/clock.h"

enum { BILLION = 1000000000 };

#ifdef _WIN32

#include <windows.h>

int64_t mote_nanoseconds(void) {
    LARGE_INTEGER ticks;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return ticks.QuadPart / rate.QuadPart * BILLION + ticks.QuadPart % rate.QuadPart * BILLION / rate.QuadPart;
}

#else

#include <time.h>

int64_t mote_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * BILLION + now.tv_nsec;
}

#endif
