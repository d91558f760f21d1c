// Packs render streams.
#ifndef MOTE_RUNTIME_STREAMS_PACKER_H
#define MOTE_RUNTIME_STREAMS_PACKER_H

#include "mote/streams.h"

// Receives records a piece at a time.
typedef struct MoteRecordSink {
    void (*take)(void *context, const float *records, uint32_t count);
    void *context;
} MoteRecordSink;

// Packs floats in the instanced form into the sink, and ignores the destinations of `desc`. The records are not sorted,
// and leave out the owner's stretch, so that their sizes are the largest that the particles have in any direction. The
// caller sets the floating-point mode and the budget of work.
bool mote_pack_for_bounds(MoteWorld *world, const MotePackDesc *desc, MoteRecordSink sink, MoteError *error);

#endif
