// Describes rows to the utility kernels as segments, strips and chunks (see kernels/layout.h), and launches those
// kernels. kernels/strips.cl is the device's side.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_SEGMENTS_H
#define MOTE_BACKENDS_OPENCL_DEVICE_SEGMENTS_H

#include "backends/opencl/device/opencl.h"

enum { MOTE_CL_STRIPS_PER_GROUP = 64 };

// A summary of the segments in MOTE_CL_SCRATCH_SEGMENTS, which is valid until others are uploaded. If it has no strips,
// nothing was uploaded and nothing may be launched.
typedef struct MoteClSegments {
    MoteClBackend *opencl;
    uint32_t count;
    uint32_t strips;  // The number of strips in all segments.
    uint32_t chunks;  // The number of chunks in all segments.
    uint32_t longest; // The number of rows in the longest segment.
} MoteClSegments;

// These upload a segment for each range or move.
bool mote_cl_segments_of_ranges(MoteClBackend *opencl, const MoteRange *ranges, uint32_t range_count, bool only_newborn,
                                MoteClSegments *segments, MoteError *error);
bool mote_cl_segments_of_moves(MoteClBackend *opencl, const MoteMove *moves, uint32_t move_count,
                               MoteClSegments *segments, MoteError *error);

// Returns the rows that a scratch buffer needs to hold every strip in full.
static inline uint64_t mote_cl_segments_rows(const MoteClSegments *segments) {
    return (uint64_t)segments->strips * STRIP_ROWS;
}

// Begins a launch whose first arguments are the segments and their count.
MoteClLaunch mote_cl_segments_begin(const MoteClSegments *segments, MoteClUtility utility);
// Launches a work-item for each strip, in each layer.
bool mote_cl_segments_launch(const MoteClSegments *segments, MoteClLaunch *launch, size_t layers, MoteError *error);

// Returns how many layers should divide the columns among them, since `groups` alone may leave most of a device idle.
size_t mote_cl_column_layers(const MoteClQueue *queue, size_t groups, uint32_t columns);

// Reserves a sort key for each row, in both MOTE_CL_SCRATCH_LIST and MOTE_CL_SCRATCH_TEMPORARY.
bool mote_cl_segments_reserve_keys(const MoteClSegments *segments, MoteError *error);
// Finishes a merge sort of each segment, whose strips are sorted already. The passes ping-pong between the two buffers
// of keys: `keys` names the one that holds the input, and afterwards the result. The number of passes depends only on
// the longest segment.
bool mote_cl_segments_merge_keys(const MoteClSegments *segments, MoteClScratch *keys, MoteError *error);

#endif
