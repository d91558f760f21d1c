// Finds, maps and identifies the batches of a world.
#include "runtime/world/world.h"

MoteBatch **mote_world_find_batch(MoteWorld *world, const MoteEffect *effect) {
    MoteBatch **link = &world->batches;
    while (*link && (*link)->effect != effect) {
        link = &(*link)->next;
    }
    return link;
}

MoteBatch *mote_world_require_batch(MoteWorld *world, const MoteEffect *effect, MoteError *error) {
    if (!effect) {
        mote_fail(error, MOTE_ERROR_ARGUMENT, "the effect is NULL");
        return NULL;
    }
    MoteBatch **link = mote_world_find_batch(world, effect);
    if (!*link) {
        *link = mote_batch_create(&world->context, effect, error);
    }
    return *link;
}

bool mote_world_map(MoteWorld *world, MoteError *error) {
    bool mapped = true;
    for (MoteBatch *batch = world->batches; mapped && batch; batch = batch->next) {
        mapped = batch->count == 0 || mote_batch_map(batch, MOTE_NONE, error);
    }
    return mapped;
}

void mote_world_unmap(MoteWorld *world) {
    for (MoteBatch *batch = world->batches; batch; batch = batch->next) {
        mote_batch_unmap(batch);
    }
}

void mote_world_update_effect_keys(MoteWorld *world) {
    for (MoteBatch *batch = world->batches; batch; batch = batch->next) {
        batch->snapshot->key = (MoteEffectKey){batch->effect->code_hash, 0};
        for (const MoteBatch *earlier = world->batches; earlier != batch; earlier = earlier->next) {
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
