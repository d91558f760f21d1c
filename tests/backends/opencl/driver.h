// Stands between Mote and OpenCL in a test program, to count calls, fail them, and pass a device off as another.
#ifndef MOTE_TESTS_BACKENDS_OPENCL_DRIVER_H
#define MOTE_TESTS_BACKENDS_OPENCL_DRIVER_H

// All zeros changes nothing.
typedef struct Driver {
    long calls_until_failure;   // Counts down the calls whose failure Mote must report; the one that reaches 0 fails.
    const char *failed_call;    // Its name.
    const char *replace, *with; // A change to the source of every program that holds the first.
    const char *extra_option;   // For every build.
    const char *version;        // What the driver says that it is.
    const char *gpu;            // Devices with this in their name say that they are GPUs.
    int refuses_binaries;       // As a driver does that was replaced, and kept its version.
    int sources, binaries;      // Programs made of each so far.
    int buffers, programs, kernels; // Those that have not been released.
} Driver;

// Each test is a process of its own, and starts with all zeros.
extern Driver driver;

#endif
