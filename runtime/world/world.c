// Finds, maps and identifies the batches of a world.
#include "runtime/world/world.h"

MoteBatch *mote_world_require_batch(MoteWorld *world, const MoteEffect *effect, MoteError *error) {
    if (!effect) {
        mote_fail(error, MOTE_ERROR_ARGUMENT, "the effect is NULL");
        return NULL;
    }
    MoteBatch *batch = mote_batch_list_find(&world->batches, effect);
    if (!batch && mote_batch_list_reserve(&world->batches, error)) {
        batch = mote_batch_create(&world->context, effect, error);
        if (batch) {
            mote_batch_list_append(&world->batches, batch);
        }
    }
    return batch;
}

bool mote_world_map(MoteWorld *world, MoteError *error) {
    bool mapped = true;
    for (MoteBatch *batch = world->batches.first; mapped && batch; batch = batch->links.next) {
        mapped = batch->count == 0 || mote_batch_map(batch, MOTE_NONE, error);
    }
    return mapped;
}

void mote_world_unmap(MoteWorld *world) {
    for (MoteBatch *batch = world->batches.first; batch; batch = batch->links.next) {
        mote_batch_unmap(batch);
    }
}

void mote_world_update_effect_keys(MoteWorld *world) {
    for (MoteBatch *batch = world->batches.first; batch; batch = batch->links.next) {
        batch->snapshot->key = (MoteEffectKey){batch->effect->code_hash, 0};
        for (const MoteBatch *earlier = world->batches.first; earlier != batch; earlier = earlier->links.next) {
            batch->snapshot->key.ordinal += earlier->effect->code_hash == batch->effect->code_hash;
        }
    }
}

void mote_world_release_pack_buffer(MoteWorld *world) {
    if (world->pack_scratch.buffer) {
        world->context.backend->functions->destroy_buffer(world->context.backend, world->pack_scratch.buffer);
    }
    world->pack_scratch.buffer = NULL;
    world->pack_scratch.buffer_words = 0;
}
