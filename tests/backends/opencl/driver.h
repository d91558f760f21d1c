// A fault-injecting shim between Mote and OpenCL. It counts calls, makes them fail, and changes what a device reports.
#ifndef MOTE_TESTS_BACKENDS_OPENCL_DRIVER_H
#define MOTE_TESTS_BACKENDS_OPENCL_DRIVER_H

#include <stdatomic.h>

#include "backends/opencl/device/list.h"

// When a driver says that a command has failed. In the last two cases it accepts the command, and runs neither it
// nor those after it, up to the next clFinish.
typedef enum DriverReport { REPORT_AT_ONCE, REPORT_AT_FINISH, REPORT_IN_EVENT, REPORT_COUNT } DriverReport;

// A member that is zero changes nothing.
typedef struct DriverShim {
    long calls_until_failure; // Counts down the calls whose failure Mote must report. The one that reaches 0 fails.
    const char *failed_call;  // The name of the call that was made to fail.
    DriverReport report;
    size_t max_buffer_bytes;    // A larger buffer can be created, but every command that uses it fails.
    int defers_fills;           // A fill is no use of a buffer in that sense.
    const char *replace, *with; // The first `replace` in each program's source becomes `with`.
    const char *extra_option;   // An option that is added to every build.
    const char *version;        // The version that the driver reports.
    const char *gpu;            // Devices with this in their name report that they are GPUs.
    int refuses_binaries;       // Rejects cached binaries, like a new driver that has the old one's version.
    size_t max_allocation;      // What the driver reports as its largest allocation.
    int has_no_devices;         // Asking for a platform's devices fails.
    unsigned launches, waits;   // The numbers of launches, and of calls that block.
    unsigned utility_launches[MOTE_CL_UTILITY_COUNT];
    int created_buffers;
    int sources, binaries;          // The numbers of programs created from source and from binaries.
    int buffers, programs, kernels; // The numbers of objects that have not been released.
} DriverShim;

// Each test is a process of its own, and starts with all zeros.
extern DriverShim driver;
// No build ends while this is true.
extern atomic_bool driver_holds_builds;

// Calls the callback of the last context that was created, as a driver does to report a failure.
void driver_notify(const char *message);
// Hides every other driver. It must come before OpenCL starts.
void use_pocl_alone(void);

#endif
