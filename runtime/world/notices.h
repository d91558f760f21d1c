// What a step has to tell the host. Notices wait in their instance's seat, so they are polled in the order of the
// handles, whatever the order of the work was.
#ifndef MOTE_RUNTIME_WORLD_NOTICES_H
#define MOTE_RUNTIME_WORLD_NOTICES_H

#include "runtime/world/world.h"

void mote_notice_finished(MoteGroup *group, uint32_t lane);
void mote_notice_faulted(MoteGroup *group, uint32_t lane);
// Passes on the records that the lane has sent of an event in this step.
bool mote_notice_records(MoteGroup *group, uint32_t lane, uint32_t table, MoteError *error);

void mote_seat_forget_notices(MoteSeat *seat);
void mote_world_forget_notices(MoteWorld *world);

#endif
