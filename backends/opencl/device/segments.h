// Handing rows to the kernels that serve all effects. kernels/strips.cl is the other side.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_SEGMENTS_H
#define MOTE_BACKENDS_OPENCL_DEVICE_SEGMENTS_H

#include "backends/opencl/device/opencl.h"

// The segments that were last uploaded. With no strips, nothing was, and nothing may be launched.
typedef struct MoteSegments {
    MoteOpencl *opencl;
    uint32_t count;
    uint32_t strips;
    uint32_t chunks;
    uint32_t longest; // In rows.
} MoteSegments;

bool mote_segments_of_ranges(MoteOpencl *opencl, const MoteRange *ranges, uint32_t range_count, bool only_newborn,
                             MoteSegments *segments, MoteError *error);
bool mote_segments_of_moves(MoteOpencl *opencl, const MoteMove *moves, uint32_t move_count, MoteSegments *segments,
                            MoteError *error);

// The rows of scratch memory that has room for every strip.
static inline uint64_t mote_segments_rows(const MoteSegments *segments) {
    return (uint64_t)segments->strips * STRIP_ROWS;
}

// A launch whose first arguments are the segments.
MoteLaunch mote_segments_begin(const MoteSegments *segments, MoteService service);
// Starts a work-item for each strip, in each layer.
bool mote_segments_launch(const MoteSegments *segments, MoteLaunch *launch, size_t layers, MoteError *error);

// How many layers should share out the columns, where `groups` alone may leave most of a device idle.
size_t mote_column_layers(const MoteQueue *queue, size_t groups, uint32_t columns);

// Sorting: makes room for a key for each row in MOTE_SCRATCH_LIST and in MOTE_SCRATCH_SPARE.
bool mote_segments_reserve_keys(const MoteSegments *segments, MoteError *error);
// Merges the sorted strips of each segment, and leaves `keys` naming the scratch that holds them in the end. The passes
// depend on the longest segment alone.
bool mote_segments_merge_keys(const MoteSegments *segments, MoteScratch *keys, MoteError *error);

#endif
