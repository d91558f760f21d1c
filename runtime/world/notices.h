// What a step has to tell the host: records, and that an instance has finished or faulted.
//
// Notices wait in their instance's handle slot, so they are polled in the order of the handles, whatever the order of
// the work was. A bit set of flagged slots spares a poll the slots that have none.
#ifndef MOTE_RUNTIME_WORLD_NOTICES_H
#define MOTE_RUNTIME_WORLD_NOTICES_H

#include "runtime/world/world.h"

// Flags the instance's handle slot as having notices, and returns it for the caller to add one.
MoteHandleSlot *mote_notices_flag(MoteWorld *world, const MoteBatch *batch, uint32_t instance);
// Adds a notice with a copy of the instance's `outgoing` records of an event table.
bool mote_notices_add_records(MoteWorld *world, const MoteBatch *batch, uint32_t instance, uint32_t table,
                              MoteError *error);
// Discards the notices of all instances.
void mote_notices_clear(MoteWorld *world);

#endif
