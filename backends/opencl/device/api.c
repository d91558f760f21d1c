// The names of OpenCL's status codes.
#include "backends/opencl/device/api.h"

// Names the failures that correct code can meet. The others mean a bug, and are reported by number alone.
static const char *status_name(cl_int status) {
#define NAMED(status)                                                                                                  \
    case status: return #status
    switch (status) {
        NAMED(CL_DEVICE_NOT_FOUND);
        NAMED(CL_DEVICE_NOT_AVAILABLE);
        NAMED(CL_COMPILER_NOT_AVAILABLE);
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAMED(CL_OUT_OF_RESOURCES);
        NAMED(CL_OUT_OF_HOST_MEMORY);
        NAMED(CL_BUILD_PROGRAM_FAILURE);
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAMED(CL_INVALID_VALUE);
        NAMED(CL_INVALID_COMMAND_QUEUE);
        NAMED(CL_INVALID_BINARY);
        NAMED(CL_INVALID_BUILD_OPTIONS);
        NAMED(CL_INVALID_KERNEL_NAME);
        NAMED(CL_INVALID_WORK_GROUP_SIZE);
        NAMED(CL_INVALID_BUFFER_SIZE);
    default: return "status";
    }
#undef NAMED
}

bool mote_cl_check(cl_int status, const char *call, MoteError *error) {
    return status == CL_SUCCESS ||
           mote_fail(error, MOTE_ERROR_DEVICE, "%s failed with %s (%d)", call, status_name(status), (int)status);
}
