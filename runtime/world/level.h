// What the end of a step and a shift of the origin do to joints, colliders and deformed meshes.
#ifndef MOTE_RUNTIME_WORLD_LEVEL_H
#define MOTE_RUNTIME_WORLD_LEVEL_H

#include "runtime/world/world.h"

// Ends the motion of all that the host has moved.
void mote_level_end_step(MoteWorld *world);

// Moves all joints and colliders. A shared mesh or texture that has no joints first gets one, since its rows cannot
// change. Nothing changes if there is no memory for that.
bool mote_level_shift_origin(MoteWorld *world, const float origin[3], MoteError *error);

#endif
