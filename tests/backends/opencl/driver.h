// A fault-injecting shim between Mote and OpenCL. It counts calls, makes them fail, and changes what a device reports.
#ifndef MOTE_TESTS_BACKENDS_OPENCL_DRIVER_H
#define MOTE_TESTS_BACKENDS_OPENCL_DRIVER_H

// A member that is zero changes nothing.
typedef struct DriverShim {
    long calls_until_failure;   // Counts down the calls whose failure Mote must report. The one that reaches 0 fails.
    const char *failed_call;    // The name of the call that was made to fail.
    const char *replace, *with; // The first `replace` in each program's source becomes `with`.
    const char *extra_option;   // An option that is added to every build.
    const char *version;        // The version that the driver reports.
    const char *gpu;            // Devices with this in their name report that they are GPUs.
    int refuses_binaries;       // Rejects cached binaries, like a new driver that has the old one's version.
    int sources, binaries;      // The numbers of programs created from source and from binaries.
    int buffers, programs, kernels; // The numbers of objects that have not been released.
} DriverShim;

// Each test is a process of its own, and starts with all zeros.
extern DriverShim driver;

#endif
