// Lists the devices of all platforms, tests them, and chooses the one that a back end runs on.
#include "backends/opencl/device/opencl.h"

#include <stdio.h>
#include <stdlib.h>

#include "vm/float_mode.h"

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64 };
enum { NO_PLATFORM_FOUND = -1001 }; // CL_PLATFORM_NOT_FOUND_KHR, from the extension cl_khr_icd.

typedef struct DeviceList {
    cl_device_id ids[MAX_DEVICES];
    uint32_t count;
} DeviceList;

static bool find_devices(DeviceList *list, MoteError *error) {
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    list->count = 0;
    cl_int status = clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count);
    if (status == NO_PLATFORM_FOUND) {
        return true;
    }
    for (cl_uint i = 0; status == CL_SUCCESS && i < platform_count && i < MAX_PLATFORMS; i++) {
        // A platform whose hardware is missing must not hide the others.
        cl_uint capacity = MAX_DEVICES - list->count;
        cl_uint count = 0;
        if (capacity > 0 &&
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, capacity, list->ids + list->count, &count) == CL_SUCCESS) {
            list->count += count < capacity ? count : capacity;
        }
    }
    return mote_cl_check(status, "clGetPlatformIDs", error);
}

// Describes a device, except for whether it is exact. What the driver does not report is left empty.
static MoteDevice describe(cl_device_id id) {
    char name[1024] = "";
    char version[1024] = "";
    char platform_name[1024] = "";
    cl_platform_id platform = NULL;
    cl_device_type type = 0;
    clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    clGetDeviceInfo(id, CL_DRIVER_VERSION, sizeof version - 1, version, NULL);
    clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    if (clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL) == CL_SUCCESS) {
        clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof platform_name - 1, platform_name, NULL);
    }
    MoteDeviceKind unless_gpu = type & CL_DEVICE_TYPE_CPU ? MOTE_DEVICE_CPU : MOTE_DEVICE_ACCELERATOR;
    MoteDevice device = {.kind = type & CL_DEVICE_TYPE_GPU ? MOTE_DEVICE_GPU : unless_gpu};
    snprintf(device.name, sizeof device.name, "%.127s", name);
    snprintf(device.driver, sizeof device.driver, "%.95s %.95s", platform_name, version);
    return device;
}

// Returns why a device cannot be used at all, whatever its arithmetic, or NULL if it can.
static const char *why_unusable(cl_device_id id) {
    cl_bool little_endian = CL_TRUE;
    cl_bool compiles = CL_TRUE;
    clGetDeviceInfo(id, CL_DEVICE_ENDIAN_LITTLE, sizeof little_endian, &little_endian, NULL);
    clGetDeviceInfo(id, CL_DEVICE_COMPILER_AVAILABLE, sizeof compiles, &compiles, NULL);
    const uint32_t one = 1;
    if ((little_endian != CL_FALSE) != (*(const unsigned char *)&one == 1)) {
        return "its byte order is not the host's";
    }
    return compiles ? NULL : "it has no compiler";
}

// Opens a device, and fills in whether it is exact.
static MoteClBackend *open_and_test(cl_device_id id, const MoteOpenclDesc *desc, MoteDevice *device, MoteError *error) {
    const char *reason = why_unusable(id);
    if (reason) {
        mote_fail(error, MOTE_ERROR_UNSUPPORTED, "%s", reason);
        return NULL;
    }
    MoteClBackend *opencl = mote_opencl_open(id, desc, error);
    if (!opencl || !mote_opencl_self_test(opencl, &reason, error)) {
        mote_backend_destroy((MoteBackend *)opencl);
        return NULL;
    }
    char profile[64] = "";
    clGetDeviceInfo(id, CL_DEVICE_PROFILE, sizeof profile - 1, profile, NULL);
    if (!reason && strcmp(profile, "FULL_PROFILE") != 0) {
        reason = "it has the embedded profile, which need not round to nearest";
    }
    device->exact = !reason;
    snprintf(device->reason, sizeof device->reason, "%s", reason ? reason : "");
    return opencl;
}

static bool list_devices(const MoteOpenclDesc *desc, MoteDevice *devices, uint32_t capacity, uint32_t *count,
                         MoteError *error) {
    DeviceList list;
    if (!find_devices(&list, error)) {
        return false;
    }
    for (uint32_t i = 0; i < list.count && i < capacity; i++) {
        MoteError failure;
        devices[i] = describe(list.ids[i]);
        MoteClBackend *opencl = open_and_test(list.ids[i], desc, &devices[i], &failure);
        if (!opencl && failure.status == MOTE_ERROR_MEMORY) {
            return mote_fail_memory(error);
        }
        if (!opencl) {
            snprintf(devices[i].reason, sizeof devices[i].reason, "%.*s", (int)strcspn(failure.message, ":\n"),
                     failure.message);
        }
        mote_backend_destroy((MoteBackend *)opencl);
    }
    *count = list.count;
    return true;
}

bool mote_opencl_list_devices(const MoteOpenclDesc *desc, MoteDevice *devices, uint32_t capacity, uint32_t *count,
                              MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    bool listed = list_devices(desc ? desc : &(MoteOpenclDesc){0}, devices, capacity, count, error);
    mote_float_mode_leave(mode);
    return listed;
}

// Choosing

static int lower_case(char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; }

// Returns whether a device matches MoteOpenclDesc.device, by its index in the list or by its name.
static bool device_matches(const char *wanted, uint32_t index, const char *name) {
    if (!wanted || !*wanted) {
        return true;
    }
    if (strspn(wanted, "0123456789") == strlen(wanted) && strlen(wanted) <= 2) {
        return strtoul(wanted, NULL, 10) == index; // A longer number is part of a name, such as "4090".
    }
    for (; *name; name++) {
        size_t same = 0;
        while (wanted[same] && lower_case(wanted[same]) == lower_case(name[same])) {
            same++;
        }
        if (!wanted[same]) {
            return true;
        }
    }
    return false;
}

static MoteBackend *create_on(cl_device_id id, MoteDevice device, const MoteOpenclDesc *desc, MoteError *error) {
    MoteError failure;
    MoteBackend *backend = (MoteBackend *)open_and_test(id, desc, &device, &failure);
    if (!backend) {
        mote_fail(error, failure.status, "cannot use the OpenCL device '%s': %s", device.name, failure.message);
        return NULL;
    }
    if (device.exact || desc->allow_inexact) {
        MoteCpuDesc host = {.thread_count = 1, .allocator = desc->allocator, .native = MOTE_NATIVE_OFF};
        backend->host = mote_backend_create_cpu(&host, error);
    } else {
        mote_fail(error, MOTE_ERROR_UNSUPPORTED,
                  "the OpenCL device '%s' is inexact: %s; allow inexact devices to use it all the same", device.name,
                  device.reason);
    }
    if (!backend->host) {
        mote_backend_destroy(backend);
        return NULL;
    }
    snprintf(backend->name, sizeof backend->name, "opencl (%s%s)", device.name, device.exact ? "" : ", inexact");
    backend->launches = 0;
    backend->read_backs = 0;
    return backend;
}

// Tries the matching devices, the best kind first. If none is usable, the error is that of the first one tried.
static MoteBackend *create_on_best(const DeviceList *list, const MoteOpenclDesc *desc, MoteError *error) {
    MoteError first = {MOTE_OK, ""};
    for (MoteDeviceKind kind = MOTE_DEVICE_GPU; kind <= MOTE_DEVICE_CPU; kind++) {
        for (uint32_t i = 0; i < list->count && first.status != MOTE_ERROR_MEMORY; i++) {
            MoteDevice device = describe(list->ids[i]);
            bool wanted = device.kind == kind && device_matches(desc->device, i, device.name);
            MoteError *failure = first.status == MOTE_OK ? &first : NULL;
            MoteBackend *backend = wanted ? create_on(list->ids[i], device, desc, failure) : NULL;
            if (backend) {
                return backend;
            }
        }
    }
    if (first.status == MOTE_OK) {
        mote_fail(error, MOTE_ERROR_ARGUMENT,
                  "no OpenCL device matches '%s'; give a number below %u, or a part of a name such as '%s'",
                  desc->device, list->count, describe(list->ids[0]).name);
    } else {
        mote_fail(error, first.status, "%s", first.message);
    }
    return NULL;
}

MoteBackend *mote_backend_create_opencl(const MoteOpenclDesc *desc, MoteError *error) {
    if (desc && !mote_check_reserved(desc->reserved, sizeof desc->reserved, "MoteOpenclDesc", error)) {
        return NULL;
    }
    MoteFloatMode mode = mote_float_mode_enter();
    DeviceList list;
    MoteBackend *backend = NULL;
    bool found = find_devices(&list, error);
    if (found && list.count > 0) {
        backend = create_on_best(&list, desc ? desc : &(MoteOpenclDesc){0}, error);
    } else if (found) {
        mote_fail(error, MOTE_ERROR_UNSUPPORTED,
                  "no OpenCL device was found; install your GPU's OpenCL driver, or PoCL to run on the processor "
                  "(Debian: pocl-opencl-icd)");
    }
    mote_float_mode_leave(mode);
    return backend;
}
