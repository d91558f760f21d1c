// Gives a packing the triangles of its instances' meshes.
#ifndef MOTE_RUNTIME_WORLD_MESHES_H
#define MOTE_RUNTIME_WORLD_MESHES_H

#include "runtime/world/world.h"

// Sets `columns` to columns of the back end that hold the mesh of every range's instance, and each range's `mesh_start`
// to its first row there. They last until the next call for this batch.
bool mote_world_bind_meshes(MoteWorld *world, MoteBatch *batch, uint32_t table, PackRange *ranges, uint32_t count,
                            MoteColumns *columns, MoteError *error);

#endif
