// Removes the rows whose word in MOTE_CL_SCRATCH_ALIVE is 0, by stream compaction. Counting and moving are separate
// calls, so that the host can skip the second if no element was killed.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_COMPACTION_H
#define MOTE_BACKENDS_OPENCL_DEVICE_COMPACTION_H

#include "backends/opencl/device/segments.h"

// Sets each segment's OUTCOME_SURVIVORS, and leaves the masks and prefix sums that moving needs in scratch buffers.
bool mote_cl_count_survivors(const MoteClSegments *segments, MoteError *error);
// Moves the survivors that were last counted to the front of their segments, in order. No segment may be empty, and
// none may have lost more than `max_killed` rows.
bool mote_cl_compact_survivors(const MoteClSegments *segments, MoteColumns columns, uint32_t max_killed,
                               MoteError *error);

#endif
