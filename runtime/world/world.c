// Finds and maps the batches of a world.
#include "runtime/world/world.h"

MoteBatch *mote_world_create_batch(MoteWorld *world, const MoteEffect *effect, MotePlacement placement,
                                   MoteError *error) {
    MoteBackend *backend = world->context.backend;
    MoteBatch *batch =
        mote_batch_create(&world->context, effect, placement == MOTE_PLACEMENT_DEVICE ? backend : backend->host, error);
    if (batch) {
        batch->placement = placement;
    }
    return batch;
}

MoteBatch *mote_world_require_batch(MoteWorld *world, const MoteEffect *effect, MoteError *error) {
    if (!effect) {
        mote_fail(error, MOTE_ERROR_ARGUMENT, "the effect is NULL");
        return NULL;
    }
    MoteBatch *batch = mote_batch_list_find(&world->batches, effect);
    if (!batch && mote_batch_list_reserve(&world->batches, error)) {
        batch = mote_world_create_batch(world, effect, world->default_placement, error);
        if (batch) {
            mote_batch_list_append(&world->batches, batch);
        }
    }
    if (batch) {
        mote_batch_list_touch(&world->batches, batch);
    }
    return batch;
}

bool mote_world_map(MoteWorld *world, MoteError *error) {
    mote_batch_list_drop_vacant(&world->batches);
    bool mapped = true;
    for (uint32_t i = 0; mapped && i < world->batches.occupied_count; i++) {
        mapped = mote_batch_map(world->batches.occupied[i], MOTE_NONE, error);
    }
    return mapped;
}

void mote_world_unmap(MoteWorld *world) {
    for (uint32_t i = 0; i < world->batches.occupied_count; i++) {
        mote_batch_unmap(world->batches.occupied[i]);
    }
}
