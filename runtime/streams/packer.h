// The second half of packing: it runs the render program, and has the back end write the records.
#ifndef MOTE_RUNTIME_STREAMS_PACKER_H
#define MOTE_RUNTIME_STREAMS_PACKER_H

#include "runtime/streams/pack_request.h"

// Packs a request that has been measured into the destinations of its `desc`, and lowers the counts in `packed` by the
// invisible particles. The caller sets the floating-point mode.
bool mote_pack_request_write(MotePackRequest *request, MotePacked *packed, MoteError *error);

#endif
