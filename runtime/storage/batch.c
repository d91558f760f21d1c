// Grows and maps batches.
#include "runtime/storage/batch.h"

// Growing

static bool reserve_arrays(MoteBatch *batch, size_t count, MoteError *error) {
    MoteHeap *heap = &batch->context->heap;
    MoteInstanceScratch *scratch = &batch->scratch;
    bool reserved = mote_heap_reserve(heap, &scratch->active, count, sizeof(MoteRange), error) &&
                    mote_heap_reserve(heap, &scratch->ranges, count, sizeof(MoteRange), error) &&
                    mote_heap_reserve(heap, &scratch->aux_ranges, count, sizeof(MoteRange), error) &&
                    mote_heap_reserve(heap, &scratch->growths, count, sizeof(MoteGrowth), error) &&
                    mote_heap_reserve(heap, &scratch->moves, count + 1, sizeof(MoteMove), error) &&
                    ((batch->context->work_limit == 0 && !batch->context->counts_work) ||
                     mote_heap_reserve(heap, &scratch->work_left, count, sizeof(uint64_t), error));
    for (MoteStore *store = batch->stores; reserved && store < batch->stores + batch->effect->table_count; store++) {
        reserved = mote_heap_reserve(heap, &store->states, count, sizeof *store->states, error) &&
                   mote_heap_reserve(heap, &store->old_counts, count, sizeof *store->old_counts, error) &&
                   mote_heap_reserve(heap, &store->requested, count, sizeof *store->requested, error) &&
                   mote_heap_reserve(heap, &store->pool.span_of, count, sizeof *store->pool.span_of, error);
        if (reserved && mote_table_is_asset(store->table)) {
            reserved = mote_heap_reserve(heap, &store->asset.bindings, count, sizeof(MoteBinding), error) &&
                       mote_heap_reserve(heap, &batch->grouped_ranges, count, sizeof(MoteRange), error);
        }
    }
    return reserved && mote_heap_reserve(heap, &batch->states, count, sizeof *batch->states, error) &&
           mote_heap_reserve(heap, &batch->sort_keys, count, 2 * sizeof *batch->sort_keys, error) &&
           mote_heap_reserve(heap, &batch->cold, count, sizeof *batch->cold, error) &&
           mote_heap_reserve(heap, &batch->remainders, count, batch->rate_count * sizeof(double), error);
}

bool mote_batch_reserve(MoteBatch *batch, uint32_t count, MoteError *error) {
    if (count <= batch->capacity) {
        return true;
    }
    const MoteEffect *effect = batch->effect;
    MoteHeap *heap = &batch->context->heap;
    uint32_t capacity = (uint32_t)mote_stride_for(mote_max(count, batch->capacity + batch->capacity / 2));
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
