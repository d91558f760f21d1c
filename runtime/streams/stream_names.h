// The streams that a field can name.
#ifndef MOTE_RUNTIME_STREAMS_STREAM_NAMES_H
#define MOTE_RUNTIME_STREAMS_STREAM_NAMES_H

#include "backends/packing/packing.h"
#include "runtime/streams/space.h"

enum { MOTE_MAX_STREAM_WIDTH = 16 };

typedef struct MoteStream {
    MoteType type;
    // The source of each component. For a render output it is a scratch column, even if the output is forwarded.
    PackSource sources[MOTE_MAX_STREAM_WIDTH];
    float factors[MOTE_MAX_STREAM_WIDTH]; // The PackPart.factor of each component.
    uint32_t needs;                       // The PACK_NEED_ flags of what must be derived for it.
    bool is_per_vertex;
} MoteStream;

// Both of these give the stream as the host's space has it.

// Returns one of the streams that a renderer declares.
MoteStream mote_stream_of(const MoteVariable *variable, MoteRendererKind kind, const MoteAxisMap *space);
// Finds a declared or derived stream, with or without a swizzle. It does not check the form.
bool mote_stream_find(const MoteRenderer *renderer, const char *name, const MoteAxisMap *space, MoteStream *stream);

#endif
