// Builds OpenCL C for a device, through the cache.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_PROGRAM_H
#define MOTE_BACKENDS_OPENCL_DEVICE_PROGRAM_H

#include "backends/opencl/device/cache.h"
#include "backends/opencl/device/queue.h"

typedef struct MoteClBuilder {
    MoteClCache cache;
    const char *options;         // The build options of effects and of the packing program.
    const char *utility_options; // The build options of the first utility program, which is optimised on any driver.
    uint64_t seed;               // A hash of the device and its driver.
} MoteClBuilder;

// Chooses the build options and the cache for the queue's device.
bool mote_cl_builder_init(MoteClBuilder *builder, const MoteClQueue *queue, const MoteOpenclDesc *desc,
                          MoteError *error);

MoteClCacheKey mote_cl_program_key(const MoteClBuilder *builder, MoteBytes source, const char *options);
// Returns NULL on failure. The error of a failed build holds the start of the compiler's log.
cl_program mote_cl_program_build(const MoteClBuilder *builder, const MoteClQueue *queue, MoteBytes source,
                                 const char *options, MoteError *error);

#endif
