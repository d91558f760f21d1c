// Removing the rows whose word in MOTE_SCRATCH_ALIVE is 0, in two steps, so that nothing moves where nothing died.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_FILTER_H
#define MOTE_BACKENDS_OPENCL_DEVICE_FILTER_H

#include "backends/opencl/device/segments.h"

// Sets each segment's OUTCOME_SURVIVORS.
bool mote_survivors_count(const MoteSegments *segments, MoteError *error);
// Moves those that were last counted to the front of their segments, in order. No segment is empty, and none has lost
// more than `most_dead`.
bool mote_survivors_close_up(const MoteSegments *segments, MoteColumns columns, uint32_t most_dead, MoteError *error);

#endif
