// The one list of ways to run an effect, all of which must give the same bits.
#ifndef MOTE_TESTS_SUPPORT_CONFIGURATION_H
#define MOTE_TESTS_SUPPORT_CONFIGURATION_H

#include "mote/backend.h"

typedef enum BackendKind { BACKEND_REFERENCE, BACKEND_CPU, BACKEND_OPENCL } BackendKind;

// All zeros is the reference, on optimised code.
typedef struct Configuration {
    BackendKind kind;
    MoteIsa isa;
    uint32_t thread_count;
    bool skip_optimizer;
} Configuration;

typedef struct Configurations {
    Configuration items[40];
    int count;
} Configurations;

// The reference comes first; then every instruction set that this machine has at 1, 2 and 7 threads, each of these
// optimised and not; then OpenCL. Listing them starts no thread and opens no device, so it is safe before a fork.
//
// To look into one back end, set MOTE_TEST_BACKEND to reference, cpu or opencl: the first and those are left.
// A build with MOTE_TEST_OPENCL off lists no OpenCL; with it on, having no exact device fails the test.
Configurations configurations_all(void);
// The same without OpenCL, whose kernels take seconds to build.
Configurations configurations_on_processor(void);
// One of each kind of back end, for work too heavy to repeat for all.
Configurations configurations_main(void);
// For tests of what an effect does rather than of who runs it.
Configuration configuration_fastest(void);

// Fails the test if it cannot be made.
MoteBackend *configuration_create_backend(Configuration configuration);

#endif
