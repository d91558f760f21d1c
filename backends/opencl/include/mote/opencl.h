// The OpenCL back end, in the optional library mote-opencl. On an exact device it gives the same bits as the others.
//
// Where Mote was built without OpenCL's headers, translating works, no device is listed, and no back end can be made.
#ifndef MOTE_OPENCL_H
#define MOTE_OPENCL_H

#include "mote/backend.h"
#include "mote/effect.h"

// The OpenCL C 1.2 that the back end builds for an effect: a kernel for each stage over particles or cells.
// It needs no device.
MOTE_API bool mote_opencl_translate(const MoteEffect *effect, const MoteAllocator *allocator, MoteBytes *source,
                                    MoteError *error);

// Zero means default.
typedef struct MoteOpenclDesc {
    // A device's place in the list, from "0", or a part of its name in any case. By default, the first exact device of
    // the best kind.
    const char *device;
    // Accepts a device that failed the self-test. The back end's name then ends in "inexact)".
    bool allow_inexact;
    // Where built programs are kept. By default mote/opencl in $XDG_CACHE_HOME, or else in ~/.cache. A folder that
    // cannot be written costs only time.
    const char *cache_folder;
    bool no_cache; // Reads and writes no file.
    // A stage that needs more operations than about this is spread over several launches, so that no system takes the
    // device to be stuck. By default 2^33. It changes no result.
    uint64_t launch_work;
    MoteAllocator allocator;
    uint64_t reserved[8]; // Room for later members: leave it zero.
} MoteOpenclDesc;

typedef enum MoteDeviceKind { MOTE_DEVICE_GPU, MOTE_DEVICE_ACCELERATOR, MOTE_DEVICE_CPU } MoteDeviceKind; // Best first.

// "gpu", "accelerator" or "cpu".
MOTE_API const char *mote_device_kind_name(MoteDeviceKind kind);

typedef struct MoteDevice {
    char name[128];
    char driver[192]; // The platform's name and the driver's version.
    MoteDeviceKind kind;
    bool exact;       // It passed the self-test.
    char reason[256]; // Why not: "it flushes denormals to zero". Empty if it is exact.
} MoteDevice;

// Sets `count` to the number of devices, and describes and self-tests the first `capacity` of them. Having none is no
// error. Of `desc`, which may be NULL, only the cache and the allocator matter.
MOTE_API bool mote_opencl_list_devices(const MoteOpenclDesc *desc, MoteDevice *devices, uint32_t capacity,
                                       uint32_t *count, MoteError *error);

// `desc` may be NULL. With no usable device the status is MOTE_ERROR_UNSUPPORTED, and the message says what to install.
MOTE_API MoteBackend *mote_backend_create_opencl(const MoteOpenclDesc *desc, MoteError *error);

// Builds an effect's kernels now, which can take seconds, so that its first instance and its first packing need not
// wait for them. `backend` came from mote_backend_create_opencl, and keeps them until it is destroyed. The effect need
// not last that long.
MOTE_API bool mote_opencl_build(MoteBackend *backend, const MoteEffect *effect, MoteError *error);

// The back end's cl_command_queue, or NULL if it is of another kind. Render streams can be packed into any buffer of
// the queue's context. Such a call does not wait: commands that are queued here afterwards see the bytes, and so does
// everything after mote_world_wait.
MOTE_API void *mote_opencl_queue(const MoteBackend *backend);

#endif
