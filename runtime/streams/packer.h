// Packs render streams.
#ifndef MOTE_RUNTIME_STREAMS_PACKER_H
#define MOTE_RUNTIME_STREAMS_PACKER_H

#include "mote/streams.h"

// This is mote_world_pack, but `packed` must not be NULL. A packing for bounds is not sorted, and leaves out the
// owner's stretch, so that its sizes are the largest that the particles have in any direction.
bool mote_pack_streams(MoteWorld *world, const MotePackDesc *desc, bool is_for_bounds, MotePacked *packed,
                       MoteError *error);

#endif
