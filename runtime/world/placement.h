// Moves the effects whose placement is automatic to where their steps are fastest.
#ifndef MOTE_RUNTIME_WORLD_PLACEMENT_H
#define MOTE_RUNTIME_WORLD_PLACEMENT_H

#include "runtime/world/world.h"

// A step of the world begins with this.
void mote_world_place_automatically(MoteWorld *world);

#endif
