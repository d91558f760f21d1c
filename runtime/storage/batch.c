// Grows and maps batches.
#include "runtime/storage/batch.h"

// Growing

// This is mote_heap_reserve without its margin, since the batch's capacity has one already.
static bool resize(MoteHeap *heap, void *pointer, size_t count, size_t size, MoteError *error) {
    void *old = NULL;
    memcpy(&old, pointer, sizeof old);
    if (old && (uint64_t)count * size <= mote_block_size(old)) {
        return true;
    }
    void *larger = mote_allocate(&heap->allocator, count, size);
    if (!larger) {
        return mote_heap_fail(heap, error);
    }
    if (old) {
        memcpy(larger, old, mote_block_size(old));
        mote_release(&heap->allocator, old);
    }
    memcpy(pointer, &larger, sizeof larger);
    return true;
}

static bool reserve_for_store(MoteStore *store, size_t count, MoteError *error) {
    MoteHeap *heap = store->pool.heap;
    return resize(heap, &store->states, count, sizeof *store->states, error) &&
           resize(heap, &store->pool.span_of, count, sizeof *store->pool.span_of, error) &&
           (!mote_store_is_emitter(store) || (resize(heap, &store->old_counts, count, sizeof(uint32_t), error) &&
                                              resize(heap, &store->requested, count, sizeof(uint64_t), error))) &&
           (!mote_table_is_asset(store->table) ||
            resize(heap, &store->asset.bindings, count, sizeof(MoteBinding), error));
}

static bool reserve_arrays(MoteBatch *batch, size_t count, MoteError *error) {
    MoteHeap *heap = &batch->context->heap;
    MoteInstanceScratch *scratch = &batch->scratch;
    bool reserved = resize(heap, &scratch->active, count, sizeof(MoteRange), error) &&
                    resize(heap, &scratch->ranges, count, sizeof(MoteRange), error) &&
                    resize(heap, &scratch->aux_ranges, count, sizeof(MoteRange), error) &&
                    resize(heap, &scratch->growths, count, sizeof(MoteGrowth), error) &&
                    resize(heap, &scratch->moves, count + 1, sizeof(MoteMove), error) &&
                    resize(heap, &scratch->work_left, count, sizeof(uint64_t), error);
    for (uint32_t i = 0; reserved && i < batch->effect->table_count; i++) {
        reserved = reserve_for_store(&batch->stores[i], count, error);
    }
    return reserved && resize(heap, &batch->states, count, sizeof *batch->states, error) &&
           resize(heap, &batch->sort_keys, count, 2 * sizeof *batch->sort_keys, error) &&
           resize(heap, &batch->cold, count, sizeof *batch->cold, error) &&
           resize(heap, &batch->remainders, count, batch->rate_count * sizeof(double), error);
}

// A world has many small batches, whose spare capacity adds up and which cost little to copy.
static uint32_t grown_capacity(uint32_t capacity) {
    enum { SMALL_BATCH = 1024 };
    return capacity + capacity / (capacity < SMALL_BATCH ? 8 : 2);
}

bool mote_batch_reserve(MoteBatch *batch, uint32_t count, MoteError *error) {
    if (count <= batch->capacity) {
        return true;
    }
    const MoteEffect *effect = batch->effect;
    MoteHeap *heap = &batch->context->heap;
    uint32_t capacity = (uint32_t)mote_stride_for(mote_max(count, grown_capacity(batch->capacity)));
    if (!reserve_arrays(batch, capacity, error)) {
        return false;
    }
    uint32_t *words = mote_allocate(&heap->allocator, capacity, effect->instance_slot_count * sizeof *words);
    if (!words) {
        return mote_heap_fail(heap, error);
    }
    for (uint32_t slot = 0; batch->count > 0 && slot < effect->instance_slot_count; slot++) {
        memcpy(words + (size_t)slot * capacity, mote_batch_column(batch, slot), batch->count * sizeof *words);
    }
    mote_release(&heap->allocator, batch->words);
    batch->words = words;
    batch->capacity = capacity;
    for (uint32_t i = 0; i < effect->table_count; i++) {
        batch->stores[i].pool.starts = mote_batch_column(batch, mote_start_slot(effect, i));
        batch->stores[i].pool.rows = mote_batch_column(batch, mote_info_slot(effect, i, MOTE_INFO_ROWS));
    }
    return true;
}

// Scratch and profiles

void mote_batch_update_profile(MoteBatch *batch) {
    if (batch->profile_epoch != batch->context->profile_epoch) {
        batch->profile_epoch = batch->context->profile_epoch;
        mote_profile_destroy(batch->profile);
        batch->profile = mote_profile_create(batch->effect, &batch->context->heap.uncounted);
    }
}

void mote_batch_release_gathered_meshes(MoteBatch *batch) {
    if (batch->gathered_meshes.buffer) {
        batch->backend->functions->destroy_buffer(batch->backend, batch->gathered_meshes.buffer);
    }
    batch->gathered_meshes = (MoteColumns){0};
}

void mote_batch_use_backend(MoteBatch *batch, MoteBackend *backend) {
    batch->backend = backend;
    for (MoteStore *store = batch->stores; store < batch->stores + batch->effect->table_count; store++) {
        store->pool.backend = mote_table_is_asset(store->table) ? store->pool.backend : backend;
    }
}

// Mapping

bool mote_batch_map(MoteBatch *batch, uint32_t instance, MoteError *error) {
    bool mapped = true;
    for (uint32_t i = 0; mapped && i < batch->effect->table_count; i++) {
        const MoteStore *store = &batch->stores[i];
        MoteRegion region = mote_pool_region(&store->pool, instance);
        region.column_count = mote_min(region.column_count, store->table->layout.slot_count); // Leave out scatter sums.
        mapped = mote_map_for_read(&batch->mappings[i], &store->pool, region, error);
    }
    return mapped;
}

void mote_batch_unmap(MoteBatch *batch) {
    for (uint32_t i = 0; i < batch->effect->table_count; i++) {
        mote_unmap(&batch->mappings[i]);
    }
}
