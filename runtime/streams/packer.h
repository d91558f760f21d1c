// Packs render streams.
#ifndef MOTE_RUNTIME_STREAMS_PACKER_H
#define MOTE_RUNTIME_STREAMS_PACKER_H

#include "mote/streams.h"

// This is mote_world_pack, but `packed` must not be NULL, and it ignores the renderer's sort mode unless `sorts` is
// set.
bool mote_pack_streams(MoteWorld *world, const MotePackDesc *desc, bool sorts, MotePacked *packed, MoteError *error);

#endif
