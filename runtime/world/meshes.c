// Finds the triangles of a packing's instances.
#include "runtime/world/meshes.h"

bool mote_world_bind_meshes(MoteWorld *world, MoteBatch *batch, uint32_t table, PackRange *ranges, uint32_t count,
                            MoteColumns *columns, MoteError *error) {
    (void)error;
    const MotePool *pool = &batch->stores[table].pool;
    for (uint32_t i = 0; i < count; i++) {
        ranges[i].mesh_start = pool->starts[world->handles.slots[ranges[i].handle].instance];
    }
    *columns = mote_pool_columns(pool, 0, pool->data_columns);
    return true;
}
