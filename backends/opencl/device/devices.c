// Describes and tests devices, and chooses the one that a back end runs on.
#include "backends/opencl/device/drivers.h"

#include <stdio.h>
#include <stdlib.h>

#include "backends/opencl/device/self_test.h"
#include "vm/float_mode.h"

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

static MoteClBackend *open_with_verdict(cl_device_id id, const MoteOpenclDesc *desc, MoteClVerdict *verdict,
                                        MoteError *error) {
    MoteClBackend *opencl = mote_opencl_open(id, desc, error);
    if (opencl && !mote_opencl_self_test(opencl, verdict, error)) {
        mote_backend_destroy(&opencl->base);
        return NULL;
    }
    return opencl;
}

// Returns the back end with corrected rounding if that makes the device exact, and otherwise the one that it has.
static MoteClBackend *try_corrections(cl_device_id id, MoteOpenclDesc *desc, MoteClBackend *plain,
                                      MoteClVerdict *verdict) {
    MoteOpenclDesc changed = *desc;
    changed.correct_rounding = true;
    MoteClVerdict second;
    MoteClBackend *corrected = open_with_verdict(id, &changed, &second, NULL);
    if (!corrected) {
        return plain;
    }
    *verdict = second;
    desc->correct_rounding = !second.reason[0];
    mote_backend_destroy(desc->correct_rounding ? &plain->base : &corrected->base);
    return desc->correct_rounding ? corrected : plain;
}

// Opens a device, fills in whether it is exact, and names the back end.
static MoteBackend *open_and_test(cl_device_id id, MoteOpenclDesc desc, MoteDevice *device, MoteError *error) {
    const char *flaw = why_unusable(id);
    if (flaw) {
        mote_fail(error, MOTE_ERROR_UNSUPPORTED, "%s", flaw);
        return NULL;
    }
    MoteClVerdict verdict;
    MoteClBackend *opencl = open_with_verdict(id, &desc, &verdict, error);
    if (!opencl) {
        return NULL;
    }
    if (verdict.may_be_corrected && !desc.correct_rounding) {
        opencl = try_corrections(id, &desc, opencl, &verdict);
    }
    char profile[64] = "";
    clGetDeviceInfo(id, CL_DEVICE_PROFILE, sizeof profile - 1, profile, NULL);
    bool is_embedded = !verdict.reason[0] && strcmp(profile, "FULL_PROFILE") != 0;
    snprintf(device->reason, sizeof device->reason, "%s",
             is_embedded ? "it has the embedded profile, which need not round to nearest" : verdict.reason);
    device->exact = !device->reason[0];

    MoteBackend *backend = &opencl->base;
    snprintf(backend->name, sizeof backend->name, "opencl (%s%s)", device->name,
             !device->exact          ? ", inexact"
             : desc.correct_rounding ? ", corrected rounding"
                                     : "");
    backend->is_inexact = !device->exact;
    backend->launches = backend->read_backs = 0;
    return backend;
}

// Listing

// A device that cannot be opened is inexact, and the start of the error is the reason.
static bool test_device(cl_device_id id, const MoteOpenclDesc *desc, MoteDevice *device, MoteError *error) {
    MoteOpenclDesc plain = {0};
    if (desc) {
        plain = (MoteOpenclDesc){
            .cache_folder = desc->cache_folder, .no_cache = desc->no_cache, .allocator = desc->allocator};
    }
    MoteError failure;
    MoteFloatMode mode = mote_float_mode_enter();
    MoteBackend *backend = open_and_test(id, plain, device, &failure);
    bool is_open = backend != NULL;
    mote_backend_destroy(backend);
    mote_float_mode_leave(mode);
    if (!is_open) {
        snprintf(device->reason, sizeof device->reason, "%.*s", (int)strcspn(failure.message, ":\n"), failure.message);
    }
    return is_open || failure.status != MOTE_ERROR_MEMORY || mote_fail_memory(error);
}

static bool find_devices(MoteClDevices *devices, MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter(); // Starting a driver may change the mode.
    bool found = mote_cl_find_devices(devices, error);
    mote_float_mode_leave(mode);
    return found;
}

bool mote_opencl_list_devices(const MoteOpenclDesc *desc, MoteDevice *devices, uint32_t capacity, uint32_t *count,
                              MoteError *error) {
    MoteClDevices list;
    bool listed = find_devices(&list, error);
    for (uint32_t i = 0; listed && i < list.count && i < capacity; i++) {
        devices[i] = describe(list.ids[i]);
        listed = test_device(list.ids[i], desc, &devices[i], error);
    }
    *count = listed ? list.count : 0;
    return listed;
}

bool mote_opencl_describe_device(const MoteOpenclDesc *desc, uint32_t index, bool tests, MoteDevice *device,
                                 MoteError *error) {
    MoteClDevices list;
    if (!find_devices(&list, error)) {
        return false;
    }
    if (index >= list.count) {
        return list.count == 0 ? mote_fail(error, list.why_none.status, "%s", list.why_none.message)
                               : mote_fail(error, MOTE_ERROR_ARGUMENT, "there is no OpenCL device %u", index);
    }
    *device = describe(list.ids[index]);
    return !tests || test_device(list.ids[index], desc, device, error);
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
    MoteBackend *backend = open_and_test(id, *desc, &device, &failure);
    if (!backend) {
        mote_fail(error, failure.status, "cannot use the OpenCL device '%s': %s", device.name, failure.message);
    } else if (!device.exact && !desc->allow_inexact) {
        mote_fail(error, MOTE_ERROR_UNSUPPORTED,
                  "the OpenCL device '%s' is inexact: %s; allow inexact devices to use it all the same", device.name,
                  device.reason);
        mote_backend_destroy(backend);
        return NULL;
    }
    return backend;
}

// Tries the matching devices up to the `worst` kind, the best first. If none is usable, the error is that of the first
// one tried.
static MoteBackend *create_on_best(const MoteClDevices *list, const MoteOpenclDesc *desc, MoteDeviceKind worst,
                                   MoteError *error) {
    MoteError first = {MOTE_OK, ""};
    for (MoteDeviceKind kind = MOTE_DEVICE_GPU; kind <= worst; kind++) {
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
    if (first.status != MOTE_OK) {
        mote_fail(error, first.status, "%s", first.message);
    } else if (worst != MOTE_DEVICE_CPU) {
        mote_fail(error, MOTE_ERROR_UNSUPPORTED, "no OpenCL device is a GPU or an accelerator");
    } else {
        mote_fail(error, MOTE_ERROR_ARGUMENT,
                  "no OpenCL device matches '%s'; give a number below %u, or a part of a name such as '%s'",
                  desc->device, list->count, describe(list->ids[0]).name);
    }
    return NULL;
}

static MoteBackend *create(MoteOpenclDesc desc, MoteDeviceKind worst, MoteError *error) {
    if (!mote_check_reserved(desc.reserved, sizeof desc.reserved, "MoteOpenclDesc", error)) {
        return NULL;
    }
    MoteFloatMode mode = mote_float_mode_enter();
    MoteClDevices list;
    MoteBackend *backend = NULL;
    bool found = mote_cl_find_allowed_devices(&list, &desc, error);
    if (found && list.count > 0) {
        backend = create_on_best(&list, &desc, worst, error);
    } else if (found) {
        mote_fail(error, list.why_none.status, "%s", list.why_none.message);
    }
    mote_float_mode_leave(mode);
    return backend;
}

MoteBackend *mote_backend_create_opencl(const MoteOpenclDesc *desc, MoteError *error) {
    return create(desc ? *desc : (MoteOpenclDesc){0}, MOTE_DEVICE_CPU, error);
}

// A device that is the processor has only the cores that the CPU back end uses better, so it must be asked for.
MoteBackend *mote_backend_create_auto(const MoteOpenclDesc *desc, MoteError *error) {
    MoteOpenclDesc settings = desc ? *desc : (MoteOpenclDesc){0};
    const MoteCpuDesc all_cores = {.allocator = settings.allocator};
    settings.cpu = settings.cpu ? settings.cpu : &all_cores;
    settings.allow_inexact = false;
    bool is_chosen = (settings.device && *settings.device) || settings.context || settings.queue;
    MoteError failure;
    MoteBackend *backend = create(settings, is_chosen ? MOTE_DEVICE_CPU : MOTE_DEVICE_ACCELERATOR, &failure);
    if (backend) {
        char device[sizeof backend->name];
        memcpy(device, backend->name, sizeof device);
        snprintf(backend->name, sizeof backend->name, "auto (%.40s and %.106s)", backend->host->name, device);
        backend->places_automatically = true;
        return backend;
    }
    if (failure.status == MOTE_ERROR_ARGUMENT || failure.status == MOTE_ERROR_MEMORY) {
        mote_fail(error, failure.status, "%s", failure.message);
        return NULL;
    }
    return mote_backend_create_cpu(settings.cpu, error);
}
