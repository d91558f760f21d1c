// Drawing between the last two steps, so that a simulation at a low fixed rate moves smoothly at any frame rate.
//
// A world that asks for it keeps a copy of what each instance's previous step left. The copy is outside the state: it
// is in no hash or snapshot, and does not count toward the memory limit. A view (see mote/view.h) with `interpolate` is
// drawn between the copy and the state, by each instance's blend. The rules of mote/world.h hold here too.
#ifndef MOTE_INTERPOLATION_H
#define MOTE_INTERPOLATION_H

#include "mote/world.h"

typedef enum MoteInterpolation {
    MOTE_INTERPOLATE_NOTHING,
    // Each owner is drawn at the pose that was last set. This is for a host that sets poses in every frame.
    MOTE_INTERPOLATE_PARTICLES,
    // Each owner is drawn between its poses of the last two steps. This is for a host that sets poses at a fixed rate.
    MOTE_INTERPOLATE_PARTICLES_AND_OWNERS,
} MoteInterpolation;

// A world begins with MOTE_INTERPOLATE_NOTHING. An instance is interpolated from its next step on. Returns false, and
// changes nothing, if `what` is no MoteInterpolation.
MOTE_API bool mote_world_set_interpolation(MoteWorld *world, MoteInterpolation what);

#endif
