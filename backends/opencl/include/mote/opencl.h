// The OpenCL back end, in the optional library mote-opencl. On an exact device it gives the same bits as the others.
//
// Where Mote was built without OpenCL's headers, translating works, no device is listed, and no back end can be made.
#ifndef MOTE_OPENCL_H
#define MOTE_OPENCL_H

#include "mote/backend.h"
#include "mote/effect.h"

// Returns in `source` the OpenCL C 1.2 that the back end builds for an effect: a kernel for each stage over particles
// or cells. It needs no device.
MOTE_API bool mote_opencl_translate(const MoteEffect *effect, const MoteAllocator *allocator, MoteBytes *source,
                                    MoteError *error);

// A member that is zero takes its default.
typedef struct MoteOpenclDesc {
    // A device's index in the list, from "0", or a part of its name in upper or lower case. The default is the first
    // exact device of the best kind.
    const char *device;
    // Accepts a device that failed the self-test. The back end's name then ends in "inexact)".
    bool allow_inexact;
    // The folder that keeps built programs. The default is mote/opencl in $XDG_CACHE_HOME, or else in ~/.cache. If the
    // folder cannot be written, programs are built each time.
    const char *cache_folder;
    bool no_cache; // Turns the cache off, so that no file is read or written.
    // A stage that needs more than about this many operations is spread over several launches, so that the system's
    // watchdog does not reset the device. The default is 2^33. It changes no result.
    uint64_t launch_work;
    MoteAllocator allocator;

    // The host's own cl_context and in-order cl_command_queue, so that packing can write to buffers that it shares with
    // its renderer. Either may be given alone. `device` then chooses among the devices that they have. The back end
    // retains both.
    union {
        void *context;
        uint64_t context_padding; // These keep the size of the struct where a pointer has 32 bits.
    };
    union {
        void *queue;
        uint64_t queue_padding;
    };
    // The settings of the CPU back end that runs system and emitter stages, and the effects that are placed on the CPU
    // (see mote/placement.h). By default it has one thread.
    union {
        const MoteCpuDesc *cpu;
        uint64_t cpu_padding;
    };
    // Computes division and square root by Mote's own code, as it does anyway on a device that needs that to be exact.
    union {
        bool correct_rounding;
        uint64_t correct_rounding_padding;
    };

    uint64_t reserved[4]; // Space for later members. It must be zero.
} MoteOpenclDesc;

// The kinds of device, in order of preference.
typedef enum MoteDeviceKind { MOTE_DEVICE_GPU, MOTE_DEVICE_ACCELERATOR, MOTE_DEVICE_CPU } MoteDeviceKind;

// Returns "gpu", "accelerator" or "cpu".
MOTE_API const char *mote_device_kind_name(MoteDeviceKind kind);

typedef struct MoteDevice {
    char name[128];
    char driver[192]; // The platform's name and the driver's version.
    MoteDeviceKind kind;
    bool exact;       // Whether the device passed the self-test.
    char reason[256]; // Why the device is not exact, such as "it flushes denormals to zero", or else empty.
} MoteDevice;

// Sets `count` to the number of devices, and describes and self-tests the first `capacity` of them. Having none is no
// error. Of `desc`, which may be NULL, only the cache and the allocator matter.
MOTE_API bool mote_opencl_list_devices(const MoteOpenclDesc *desc, MoteDevice *devices, uint32_t capacity,
                                       uint32_t *count, MoteError *error);

// Describes one device of that list. Unless it `tests` the device, it only fills in the name, driver and kind. A
// program that must survive a driver's crash can thus test each device in a process of its own.
MOTE_API bool mote_opencl_describe_device(const MoteOpenclDesc *desc, uint32_t index, bool tests, MoteDevice *device,
                                          MoteError *error);

// `desc` may be NULL. With no usable device the status is MOTE_ERROR_UNSUPPORTED, and the message says what to install.
MOTE_API MoteBackend *mote_backend_create_opencl(const MoteOpenclDesc *desc, MoteError *error);

// Creates a back end whose worlds put each effect where it is fastest (see mote/placement.h). It uses the first exact
// GPU or accelerator, or the device that `desc` chooses if that is exact. Without one, it returns a CPU back end. By
// default the CPU has a thread for each core.
MOTE_API MoteBackend *mote_backend_create_auto(const MoteOpenclDesc *desc, MoteError *error);

// Builds an effect's kernels now, which can take seconds, so that its first instance and its first packing need not
// wait for them. `backend` must have a device. It keeps the kernels until it is destroyed, even
// if the effect is destroyed first.
MOTE_API bool mote_opencl_build(MoteBackend *backend, const MoteEffect *effect, MoteError *error);

// Returns the back end's cl_command_queue, or NULL if it is not an OpenCL back end. Render streams can be packed into
// any buffer of the queue's context. Such a packing does not wait for the device: its bytes are visible to later
// commands on this queue, and to everything else after mote_world_wait.
MOTE_API void *mote_opencl_queue(const MoteBackend *backend);

// Times the device's own copy between two buffers of `size` bytes, or of its largest size if that is less. The rate
// counts the bytes that are read and those that are written.
MOTE_API bool mote_opencl_measure_bandwidth(MoteBackend *backend, size_t size, double *bytes_per_second,
                                            MoteError *error);

#endif
