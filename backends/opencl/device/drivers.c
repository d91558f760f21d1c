// Asks OpenCL for its platforms and their devices, and explains an empty list.
#include "backends/opencl/device/drivers.h"

enum { MAX_PLATFORMS = 16 };
enum { NO_PLATFORM_FOUND = -1001 }; // CL_PLATFORM_NOT_FOUND_KHR, from the extension cl_khr_icd.

static void explain_no_platform(MoteError *why) {
    char path[200];
    if (mote_cl_find_registration(path, sizeof path)) {
        mote_fail(why, MOTE_ERROR_UNSUPPORTED,
                  "the OpenCL driver that '%s' registers failed to start; check that the library which it names exists "
                  "and can be loaded, or install PoCL to run on the processor (Debian: pocl-opencl-icd)",
                  path);
    } else {
        mote_fail(why, MOTE_ERROR_UNSUPPORTED,
                  "no OpenCL device was found; install your GPU's OpenCL driver, or PoCL to run on the processor "
                  "(Debian: pocl-opencl-icd)");
    }
}

static void explain_no_device(cl_platform_id platform, cl_int status, MoteError *why) {
    char name[1024] = "";
    MoteError failure = {MOTE_OK, "it lists none"};
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    mote_cl_check(status, "clGetDeviceIDs", &failure);
    mote_fail(
        why, MOTE_ERROR_UNSUPPORTED,
        "the OpenCL driver '%s' is installed, but failed to start a device: %s; check that its hardware is there, "
        "and that this user may use it and write to its cache",
        name, failure.message);
}

bool mote_cl_find_devices(MoteClDevices *devices, MoteError *error) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    devices->count = 0;
    cl_int status = clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
    if (status == NO_PLATFORM_FOUND || (status == CL_SUCCESS && platform_count == 0)) {
        explain_no_platform(&devices->why_none);
        return true;
    }
    // A platform whose hardware is missing must not hide the others.
    for (cl_uint i = 0;
         status == CL_SUCCESS && i < platform_count && i < MAX_PLATFORMS && devices->count < MOTE_CL_MAX_DEVICES; i++) {
        cl_uint capacity = MOTE_CL_MAX_DEVICES - devices->count;
        cl_uint count = 0;
        cl_int listed =
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, capacity, devices->ids + devices->count, &count);
        if (listed == CL_SUCCESS && count > 0) {
            devices->count += count < capacity ? count : capacity;
        } else {
            explain_no_device(platforms[i], listed, &devices->why_none);
        }
    }
    return mote_cl_check(status, "clGetPlatformIDs", error);
}

static bool find_device_of_queue(MoteClDevices *devices, MoteOpenclDesc *desc, MoteError *error) {
    cl_context context = NULL;
    cl_command_queue_properties properties = 0;
    if (clGetCommandQueueInfo(desc->queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL) != CL_SUCCESS ||
        clGetCommandQueueInfo(desc->queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), devices->ids, NULL) != CL_SUCCESS ||
        clGetCommandQueueInfo(desc->queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL) != CL_SUCCESS) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "MoteOpenclDesc.queue is no cl_command_queue");
    }
    if (desc->context && desc->context != context) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "MoteOpenclDesc.queue belongs to another context than `context`");
    }
    desc->context = context;
    devices->count = 1;
    return !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) ||
           mote_fail(error, MOTE_ERROR_ARGUMENT, "MoteOpenclDesc.queue must run its commands in order");
}

bool mote_cl_find_allowed_devices(MoteClDevices *devices, MoteOpenclDesc *desc, MoteError *error) {
    if (desc->queue) {
        return find_device_of_queue(devices, desc, error);
    }
    if (!desc->context) {
        return mote_cl_find_devices(devices, error);
    }
    size_t size = 0;
    cl_int status =
        clGetContextInfo(desc->context, CL_CONTEXT_DEVICES, sizeof devices->ids, (void *)devices->ids, &size);
    devices->count = (uint32_t)(size / sizeof(cl_device_id));
    return (status == CL_SUCCESS && devices->count > 0) ||
           mote_fail(error, MOTE_ERROR_ARGUMENT, "MoteOpenclDesc.context is no cl_context");
}
