// Builds OpenCL C for a device, through the cache.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_BUILDER_H
#define MOTE_BACKENDS_OPENCL_DEVICE_BUILDER_H

#include "backends/opencl/device/cache.h"
#include "backends/opencl/device/queue.h"

// Another thread may use a copy with an allocator of its own.
typedef struct MoteClBuilder {
    MoteClQueue *queue; // Building uses only its context, its limits and its alarm.
    MoteAllocator allocator;
    MoteClCache cache;
    char options[128];
    uint64_t seed; // A hash of the device, its driver and the options.
} MoteClBuilder;

// Chooses the build options and the cache for the queue's device.
bool mote_cl_builder_init(MoteClBuilder *builder, MoteClQueue *queue, const MoteOpenclDesc *desc, MoteError *error);

MoteClCacheKey mote_cl_builder_key(const MoteClBuilder *builder, MoteBytes source);
// Returns NULL on failure. The error of a failed build holds the start of the compiler's log.
cl_program mote_cl_build(const MoteClBuilder *builder, MoteBytes source, MoteError *error);

// Launches every kernel of a program in each shape that the back end uses, because some drivers finish compiling only
// then. The launches have no effect, and are on a queue of their own. `group_sizes` has two, and `plan_words` is the
// most words of a plan that any kernel reads for one command.
bool mote_cl_warm_up(const MoteClBuilder *builder, cl_program program, const size_t *group_sizes, uint64_t plan_words,
                     MoteError *error);

#endif
