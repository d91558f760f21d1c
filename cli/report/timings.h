// The benchmarks of a device's report, each of which can be timed at any size.
#ifndef MOTE_CLI_REPORT_TIMINGS_H
#define MOTE_CLI_REPORT_TIMINGS_H

#include "mote/backend.h"

typedef struct Benchmark {
    const char *name;
    const unsigned char *source;
    // The bytes that a step must read and write for each element, or 0 if memory is not what limits it.
    uint32_t traffic;
    uint32_t settling_steps; // It needs this many steps of half a second to reach its size.
} Benchmark;

enum { BENCHMARK_COUNT = 5 };
extern const Benchmark BENCHMARKS[BENCHMARK_COUNT];

typedef struct Timing {
    double seconds;  // The median time of a frame: a step, the packing of a renderer if there is one, and a wait.
    double launches; // These two are means for a frame.
    double waits;
} Timing;

// Times frames for about a third of a second, and at least three of them.
bool benchmark_time(const Benchmark *benchmark, uint32_t count, MoteBackend *backend, Timing *timing, MoteError *error);

#endif
