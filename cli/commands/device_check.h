// mote devices --check: the measurements of one device, and how they are printed.
#ifndef MOTE_CLI_COMMANDS_DEVICE_CHECK_H
#define MOTE_CLI_COMMANDS_DEVICE_CHECK_H

#include "cli/report/known_results.h"
#include "cli/report/timings.h"
#include "mote/opencl.h"

enum { SMALLEST_COUNT = 10000, LARGEST_COUNT = 10000000, SIZE_COUNT = 4 };

typedef struct CheckedResult {
    bool matches;
    uint64_t hash;
    MoteError error; // Its status is MOTE_OK if the effect could be played.
} CheckedResult;

typedef struct TimedSide {
    Timing timing;   // It is all zeros if nothing was timed.
    MoteError error; // Why that is so.
} TimedSide;

typedef struct TimedRow {
    const Benchmark *benchmark;
    uint32_t count;
    TimedSide cpu, device;
} TimedRow;

typedef struct DeviceCheck {
    MoteDevice device;
    char backend[256]; // The names of the two back ends.
    char cpu[256];
    double bandwidth; // Bytes a second, read and written, or 0 if it could not be measured.
    CheckedResult results[KNOWN_RESULT_COUNT];
    TimedRow rows[BENCHMARK_COUNT * SIZE_COUNT];
    uint32_t row_count;
} DeviceCheck;

// Checks the device that `name` chooses, or the default if that is NULL, with sizes up to `largest_count`.
void device_check_run(DeviceCheck *check, const char *name, uint32_t largest_count);
// Whether the device passed its self-test and gave every known result.
bool device_check_passed(const DeviceCheck *check);

void device_check_print(const DeviceCheck *check);
void device_check_print_json(const DeviceCheck *check);

#endif
