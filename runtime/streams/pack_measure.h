// The first half of packing: it checks a host's call, chooses the particles, and measures the output.
#ifndef MOTE_RUNTIME_STREAMS_PACK_MEASURE_H
#define MOTE_RUNTIME_STREAMS_PACK_MEASURE_H

#include "runtime/streams/pack_request.h"

// Checks `desc`, finds the plan, and lists the ranges in the world's pack scratch. Of `packing`, it fills in only the
// parts and the rules, without the view and the mesh. `options` may be NULL, and the request finds out its own about
// the owners.
bool mote_pack_request_measure(MotePackRequest *request, MoteWorld *world, const MotePackDesc *desc,
                               const MotePackOptions *options, MotePacked *packed, MoteError *error);
// Measures again, once the invisible particles are known. The sizes include any trailers, but the stride does not.
void mote_pack_request_count(const MotePackRequest *request, MotePacked *packed);

#endif
