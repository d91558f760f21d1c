// The streams that a field can name.
#ifndef MOTE_RUNTIME_STREAMS_STREAM_NAMES_H
#define MOTE_RUNTIME_STREAMS_STREAM_NAMES_H

#include "backends/packing/packing.h"
#include "mote/streams.h"

enum { MOTE_MAX_STREAM_WIDTH = 16 };

typedef struct MoteStream {
    MoteType type;
    PackSource sources[MOTE_MAX_STREAM_WIDTH]; // An output of the program is in the scratch, forwarded or not.
    uint32_t needs;                            // PACK_NEED_...
    bool is_per_vertex;
} MoteStream;

// One of a renderer's own.
MoteStream mote_stream_of(const MoteVariable *variable);
// Own or derived, with or without a swizzle, in either form.
bool mote_stream_find(const MoteRenderer *renderer, const char *name, MoteStream *stream);

#endif
