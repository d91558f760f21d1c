// Chooses the instances that a call packs, and lists their rows.
#ifndef MOTE_RUNTIME_STREAMS_PACK_RANGES_H
#define MOTE_RUNTIME_STREAMS_PACK_RANGES_H

#include "runtime/streams/pack_request.h"

// Fails if a list names one instance twice. Stale handles do not count.
bool mote_pack_check_distinct(MoteWorld *world, const MoteInstance *instances, uint32_t count, MoteError *error);

// Lists a range for each instance that has particles in the world's pack scratch. It sets the request's counts, and its
// options about the owners.
bool mote_pack_list_ranges(MotePackRequest *request, MoteError *error);

#endif
