// Building OpenCL C for a device, by way of the cache.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_PROGRAM_H
#define MOTE_BACKENDS_OPENCL_DEVICE_PROGRAM_H

#include "backends/opencl/device/cache.h"
#include "backends/opencl/device/queue.h"

typedef struct MoteBuilder {
    MoteCache cache;
    const char *options;
    const char *service_options; // For the services that every back end opens with, which may always be optimised.
    uint64_t seed;               // A hash of the device and its driver.
} MoteBuilder;

bool mote_builder_start(MoteBuilder *builder, const MoteQueue *queue, const MoteOpenclDesc *desc, MoteError *error);

MoteCacheKey mote_program_key(const MoteBuilder *builder, MoteBytes source, const char *options);
// The error of a failed build holds the start of the compiler's log.
cl_program mote_program_build(const MoteBuilder *builder, const MoteQueue *queue, MoteBytes source, const char *options,
                              MoteError *error);

#endif
