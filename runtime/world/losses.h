// Faults the instances whose rows a device has lost, so that no wrong value reaches the host.
//
// Rows are lost in two ways. A move or a write that fails marks the spans that it was to fill. And if queued work fails
// (MoteBackend.losses), all particles and cells on the device are in doubt, in every world that uses the back end.
// Assets are not, because each write to them is waited for.
//
// A loss leads to faults before the next stage runs, and before the call that met it returns.
#ifndef MOTE_RUNTIME_WORLD_LOSSES_H
#define MOTE_RUNTIME_WORLD_LOSSES_H

#include "runtime/world/world.h"

static inline bool mote_world_has_losses(const MoteWorld *world) {
    return world->context.heap.has_lost_rows || world->losses_seen != world->context.backend->losses;
}

// Faults the instances that have lost rows, and sets `error`. Those that are taking a step are left for the step to
// prune. A lost replacement for an asset gives way to the world's binding or the effect's own.
void mote_world_fault_lost(MoteWorld *world, MoteError *error);

// Gives the other instances their notices. A step ends with this, so that they are there when the host polls.
void mote_world_announce_lost(MoteWorld *world);

// Ends a public function that reads or writes rows, in place of mote_restore_float_mode. It fails after a loss.
static inline bool mote_world_leave(MoteWorld *world, MoteFloatMode mode, bool result, MoteError *error) {
    bool has_losses = mote_world_has_losses(world);
    if (has_losses) {
        mote_world_fault_lost(world, result ? error : NULL);
    }
    return mote_restore_float_mode(mode, result && !has_losses);
}

#endif
