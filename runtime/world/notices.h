// What a step has to tell the host: records, and that an instance has finished or faulted.
//
// Notices wait in their instance's handle slot, so they are polled in the order of the handles, whatever the order of
// the work was. A bit set of flagged slots spares a poll the slots that have none.
//
// Notices last until the next step of the world. Those of mote_instance_advance last for one step more, since a host
// polls after it steps. Their records follow those of the last step in MoteWorld.records.
#ifndef MOTE_RUNTIME_WORLD_NOTICES_H
#define MOTE_RUNTIME_WORLD_NOTICES_H

#include "runtime/world/world.h"

// Flags the instance's handle slot as having notices, and returns it for the caller to add one. Jobs may call this at
// once while MoteWorld.first_flagged is 0.
MoteHandleSlot *mote_notices_flag(MoteWorld *world, const MoteBatch *batch, uint32_t instance);
// Adds a notice with a copy of the instance's `outgoing` records of an event table.
bool mote_notices_add_records(MoteWorld *world, const MoteBatch *batch, uint32_t instance, uint32_t table,
                              MoteError *error);
// Discards the notices that do not outlast the step that is beginning.
void mote_notices_expire(MoteWorld *world);
// Frees the records for reuse if the host has polled all notices.
void mote_notices_free_polled(MoteWorld *world);
// Discards the notices of all instances.
void mote_notices_clear(MoteWorld *world);

#endif
