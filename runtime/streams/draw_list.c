// The memory of a draw list.
#include "runtime/streams/draw_list.h"

#include "backends/packing/radix_sort.h"
#include "mote/assets.h"

MoteDrawList *mote_draw_list_create(const MoteAllocator *allocator, MoteError *error) {
    MoteAllocator chosen = mote_allocator_or_default(allocator);
    MoteDrawListStorage *storage = mote_allocate(&chosen, 1, sizeof *storage);
    if (!storage) {
        return mote_fail_memory_null(error);
    }
    storage->allocator = chosen;
    return &storage->list;
}

void mote_draw_list_clear(MoteDrawListStorage *storage) {
    for (uint32_t i = 0; i < storage->source_count; i++) {
        mote_asset_release(storage->sources[i].batch.texture);
        mote_asset_release(storage->sources[i].batch.mesh);
    }
    storage->source_count = 0;
    storage->list = (MoteDrawList){0};
}

void mote_draw_list_destroy(MoteDrawList *list) {
    if (!list) {
        return;
    }
    MoteDrawListStorage *storage = (MoteDrawListStorage *)list;
    MoteAllocator allocator = storage->allocator;
    mote_draw_list_clear(storage);
    MOTE_RELEASE_ALL(&allocator, storage->batches, storage->records, storage->indices, storage->instances,
                     storage->texels, storage->sources, storage->bounds, storage->members, storage->group_keys,
                     storage->group_table, storage->by_effect, storage->by_binding, storage->packed,
                     storage->staged_records, storage->staged_indices, storage->items,
                     storage->layers[MOTE_LAYER_OPAQUE], storage->layers[MOTE_LAYER_BLENDED], storage->host_keys,
                     storage->spare, storage);
}

bool mote_view_reserve(const MoteViewJob *job, void *pointer, size_t count, size_t size) {
    return mote_reserve_ahead(&job->storage->allocator, pointer, count, size) || mote_fail_memory(job->error);
}

bool mote_view_sort(const MoteViewJob *job, uint64_t *keyed, uint32_t count) {
    if (count < 2) {
        return true;
    }
    if (!MOTE_VIEW_RESERVE(job, spare, count)) {
        return false;
    }
    const uint64_t *sorted = mote_radix_sort(keyed, job->storage->spare, count);
    if (sorted != keyed) {
        memcpy(keyed, sorted, count * sizeof *keyed);
    }
    return true;
}

bool mote_view_survive(MoteViewJob *job, const MoteError *failure) {
    bool survives = failure->status == MOTE_ERROR_LIMIT;
    if (job->error && !(survives && job->has_passed_limit)) {
        *job->error = *failure;
    }
    job->has_passed_limit |= survives;
    return survives;
}
