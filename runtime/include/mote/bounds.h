// Bounds of many instances at once, for culling. The rules of mote/world.h hold here too.
#ifndef MOTE_BOUNDS_H
#define MOTE_BOUNDS_H

#include "mote/world.h"

// Writes to `bounds[i]` exactly what mote_instance_bounds gives for `instances[i]`. The instances may play any effects,
// and come in any order and more than once. A stale handle gets an empty box, and is no error.
//
// The instances of an effect are measured together, apart from very large ones. So each render program runs once, and
// a device is waited for no more often than for one instance. Once the world's scratch memory has grown to the work, it
// allocates nothing.
//
// An instance that cannot be measured, as when it passes the work limit, gets a box from -FLT_MAX to FLT_MAX, which no
// frustum culls. The result is then false, and the other boxes are still right.
MOTE_API bool mote_world_bounds(MoteWorld *world, const MoteInstance *instances, size_t count, MoteBounds *bounds,
                                MoteError *error);

#endif
