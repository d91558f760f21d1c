// A configuration is one way to run an effect. All configurations must give the same bits.
#ifndef MOTE_TESTS_SUPPORT_CONFIGURATION_H
#define MOTE_TESTS_SUPPORT_CONFIGURATION_H

#include "mote/backend.h"

typedef enum BackendKind { BACKEND_REFERENCE, BACKEND_CPU, BACKEND_OPENCL } BackendKind;

// The thresholds of a CPU back end, which decide how large an effect must be to take each of its paths.
typedef enum Thresholds {
    THRESHOLDS_DEFAULT,
    // Any work wakes the threads and is prefetched. Ranges are split at whole lane groups. Those of fewer than 32
    // elements share blocks, and longer ones keep tombstones and run in cell order.
    THRESHOLDS_LOW,
    // The same, but even two elements are split between threads, keep tombstones and run in cell order.
    THRESHOLDS_LOWEST,
} Thresholds;

// All zeros is the reference, on optimised code.
typedef struct Configuration {
    BackendKind kind;
    MoteIsa isa;
    uint32_t thread_count;
    bool skip_optimizer;
    Thresholds thresholds;
    MoteNativeMode native;
} Configuration;

typedef struct Configurations {
    Configuration items[40];
    int count;
} Configurations;

// The reference comes first. Then each instruction set of this machine runs on 1 thread with the default thresholds, on
// 2 with the lowest, and on 7 with low ones, each both optimised and not, on the interpreter. If it has native code,
// the same three follow with all of that generated ahead. Then the best set runs on 7 threads with the defaults, which
// switch to native code on the way, and OpenCL is last. Listing them starts no thread and opens no device, so it is
// safe before a fork.
//
// To look into one back end, set MOTE_TEST_BACKEND to reference, cpu or opencl: only the first configuration and that
// back end's remain. A build with MOTE_TEST_OPENCL off lists no OpenCL; with it on, having no exact device fails the
// test.
Configurations configurations_all(void);
// Lists the same configurations without OpenCL, whose kernels take seconds to build.
Configurations configurations_on_processor(void);
// Lists each kind of back end, for work too heavy to repeat for all. The CPU has 7 threads, and comes twice: with the
// defaults, and with low thresholds and native code from the start.
Configurations configurations_main(void);
// Returns the default CPU back end, for tests that do not compare back ends.
Configuration configuration_fastest(void);

// Whether this build generates code for the instruction set, and this machine can run it.
bool configuration_has_native(MoteIsa isa);

// Gives a new CPU back end those thresholds.
void configuration_tune(MoteBackend *backend, Thresholds thresholds);
// Fails the test if the back end cannot be made.
MoteBackend *configuration_create_backend(Configuration configuration);

#endif
