// Adds, removes and changes single instances of a batch.
#include "runtime/storage/instances.h"

#include "runtime/storage/bindings.h"

// Appends instances with the initial words. Slots from `uniform_slot` on are left alone, here and in mote_batch_remove,
// because each stage's setup writes its uniforms before they are read.
static inline void add_instances(MoteBatch *batch, uint32_t count) {
    assert(count <= batch->capacity - batch->count);
    const MoteEffect *effect = batch->effect;
    const uint32_t *initial_words = batch->initial_words;
    uint32_t first = batch->count;
    size_t stride = batch->capacity;
    uint32_t *words = batch->words + first;
    for (uint32_t slot = 0, end = effect->uniform_slot; slot < end; slot++, words += stride) {
        for (uint32_t i = 0, word = initial_words[slot]; i < count; i++) {
            words[i] = word;
        }
    }
    for (uint32_t instance = first; instance < first + count; instance++) {
        for (MoteStore *store = batch->stores; store < batch->stores + effect->table_count; store++) {
            store->states[instance] = (MoteTableState){0};
            store->pool.span_of[instance] = MOTE_NONE;
            if (mote_table_is_asset(store->table)) {
                store->asset.bindings[instance] = (MoteBinding){.source = store->asset.common};
            }
        }
        batch->states[instance] = (MoteInstanceState){.clock.time_scale = 1.0f};
        batch->cold[instance] = (MoteColdState){0};
    }
    memset(mote_remainders(batch, first), 0, (size_t)count * batch->rate_count * sizeof(double));
    batch->count += count;
}

uint32_t mote_batch_add(MoteBatch *batch) {
    add_instances(batch, 1);
    return batch->count - 1;
}

// Frees an instance's rows and FIFO items in one table. The running totals, `born` and `dropped`, are kept.
static void clear_table(MoteBatch *batch, MoteStore *store, uint32_t instance) {
    MoteTableState *state = &store->states[instance];
    MoteTableState cleared = {.dropped = state->dropped};
    if (mote_store_is_emitter(store)) {
        mote_fifo_clear(&batch->spawn_requests, &state->emitter.requests);
        store->requested[instance] = 0;
        mote_dormant_column(batch, store)[instance] = 0;
        cleared.emitter.born = state->emitter.born;
    } else if (mote_store_is_event(store)) {
        mote_fifo_clear(&store->fifos, &state->outgoing);
    }
    mote_fifo_clear(&store->fifos, &state->pending);
    *state = cleared;
    mote_pool_unassign(&store->pool, instance);
    store->pool.rows[instance] = 0;
}

void mote_batch_remove(MoteBatch *batch, uint32_t instance) {
    assert(instance < batch->count && !batch->states[instance].stepping);
    const MoteEffect *effect = batch->effect;
    uint32_t last = batch->count - 1;
    for (MoteStore *store = batch->stores; store < batch->stores + effect->table_count; store++) {
        if (mote_table_is_asset(store->table)) {
            mote_bind_source(store, instance, NULL);
            store->asset.bindings[instance] = store->asset.bindings[last];
        }
        clear_table(batch, store, instance);
        store->states[instance] = store->states[last];
        uint32_t span = store->pool.span_of[instance] = store->pool.span_of[last];
        if (span != MOTE_NONE) {
            store->pool.spans[span].instance = instance;
        }
    }
    size_t stride = batch->capacity;
    uint32_t *words = batch->words;
    for (uint32_t slot = 0, end = effect->uniform_slot; slot < end; slot++, words += stride) {
        words[instance] = words[last];
    }
    batch->states[instance] = batch->states[last];
    batch->cold[instance] = batch->cold[last];
    memmove(mote_remainders(batch, instance), mote_remainders(batch, last), batch->rate_count * sizeof(double));
    batch->count = last;
}

void mote_batch_reset(MoteBatch *batch, uint32_t count) {
    for (MoteStore *store = batch->stores; store < batch->stores + batch->effect->table_count; store++) {
        if (mote_table_is_asset(store->table)) {
            mote_store_unpin_all(store);
        }
        mote_pool_clear(&store->pool);
        mote_fifo_set_reset(&store->fifos);
    }
    batch->count = 0;
    add_instances(batch, count);
}

void mote_batch_clear_instance(MoteBatch *batch, uint32_t instance) {
    const MoteEffect *effect = batch->effect;
    for (MoteStore *store = batch->stores; store < batch->stores + effect->table_count; store++) {
        if (!mote_table_is_asset(store->table)) {
            clear_table(batch, store, instance);
        }
    }
    for (uint32_t slot = effect->system_slot; slot < effect->table_slot; slot++) {
        mote_batch_column(batch, slot)[instance] = 0;
    }
    memset(mote_remainders(batch, instance), 0, batch->rate_count * sizeof(double));
}

bool mote_batch_reserve_grids(MoteBatch *batch, uint32_t instance, MoteError *error) {
    for (MoteStore *store = batch->stores; store < batch->stores + batch->effect->table_count; store++) {
        if (mote_table_is_grid(store->table) &&
            !mote_pool_reserve(&store->pool, instance, store->table->capacity, error)) {
            return false;
        }
    }
    return true;
}

bool mote_batch_clear_grids(MoteBatch *batch, uint32_t instance, MoteError *error) {
    for (MoteStore *store = batch->stores; store < batch->stores + batch->effect->table_count; store++) {
        if (mote_table_is_grid(store->table)) {
            uint32_t cells = store->table->capacity;
            mote_pool_assign(&store->pool, instance, cells);
            store->pool.rows[instance] = cells;
            if (!mote_pool_move(&store->pool, &(MoteMove){store->pool.starts[instance], MOTE_NONE, cells}, 1, error)) {
                return false;
            }
        }
    }
    return true;
}

void mote_batch_stop(MoteBatch *batch, uint32_t instance) {
    mote_batch_column(batch, MOTE_ENGINE_STOPPED)[instance] = UINT32_MAX;
    for (uint32_t i = 0; i < batch->effect->emitter_count; i++) {
        mote_emitter_store(batch, i)->states[instance].emitter.finished = true;
    }
}

void mote_batch_publish_counts(MoteBatch *batch, uint32_t instance) {
    uint64_t particles = 0;
    uint32_t alive = 0;
    for (uint32_t i = 0; i < batch->effect->emitter_count; i++) {
        const MoteStore *store = mote_emitter_store(batch, i);
        uint32_t slot = batch->effect->emitters[i].engine_slot;
        mote_batch_column(batch, slot)[instance] = store->pool.rows[instance];
        mote_batch_column(batch, slot + 1)[instance] = (uint32_t)store->states[instance].emitter.born & MOTE_ID_MASK;
        particles += store->pool.rows[instance];
        alive += mote_emitter_is_alive(store, instance);
    }
    mote_batch_column(batch, MOTE_ENGINE_SYSTEM_PARTICLES)[instance] = (uint32_t)mote_min64(particles, INT32_MAX);
    mote_batch_column(batch, MOTE_ENGINE_EMITTERS_ALIVE)[instance] = alive;
}
