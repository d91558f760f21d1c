// Allocates and looks up handle slots.
#include "runtime/world/handles.h"

enum { MAX_INSTANCES = 1 << 30 };

MoteHandleSlot *mote_handles_require(const MoteHandleTable *handles, MoteInstance instance, MoteError *error) {
    MoteHandleSlot *handle = mote_handles_find(handles, instance);
    if (!handle) {
        mote_fail(error, MOTE_ERROR_ARGUMENT, "the handle is stale: its instance was destroyed, or never created");
    }
    return handle;
}

MoteStore *mote_require_store(const MoteHandleSlot *handle, uint32_t table, bool (*accepts)(const MoteStore *),
                              const char *what, MoteError *error) {
    if (handle && table >= handle->batch->effect->table_count) {
        mote_fail(error, MOTE_ERROR_ARGUMENT, "the effect has no table %u; look %s up by name first", table, what);
    } else if (handle && !accepts(&handle->batch->stores[table])) {
        mote_fail(error, MOTE_ERROR_ARGUMENT, "'%s' is not %s", handle->batch->effect->tables[table].name, what);
    } else if (handle) {
        return &handle->batch->stores[table];
    }
    return NULL;
}

uint32_t mote_handles_first_free(MoteHandleTable *handles) {
    while (handles->first_free < handles->count) {
        uint64_t free_bits = ~handles->in_use[handles->first_free / 64];
        handles->first_free -= handles->first_free % 64;
        if (free_bits != 0) {
            return handles->first_free += (uint32_t)__builtin_ctzll(free_bits);
        }
        handles->first_free += 64;
    }
    return handles->count;
}

bool mote_handles_reserve(MoteHandleTable *handles, MoteHeap *heap, uint32_t count, MoteError *error) {
    if (count > MAX_INSTANCES) {
        return mote_fail(error, MOTE_ERROR_LIMIT, "a world would pass the limit of %d instances", MAX_INSTANCES);
    }
    return count <= handles->count ||
           (mote_heap_reserve(heap, &handles->slots, count, sizeof *handles->slots, error) &&
            mote_heap_reserve(heap, &handles->in_use, count / 64 + 1, sizeof *handles->in_use, error) &&
            mote_heap_reserve(heap, &handles->flagged, count / 64 + 1, sizeof *handles->flagged, error));
}

void mote_handles_reset(MoteHandleTable *handles, uint32_t count) {
    for (uint32_t first = 0; first < handles->count; first += 64) {
        handles->in_use[first / 64] = 0;
    }
    handles->count = count;
    handles->first_free = 0;
}

void mote_handles_bind(MoteHandleTable *handles, uint32_t index, MoteBatch *batch, uint32_t instance) {
    assert(index < handles->count && !handles->slots[index].batch && instance < batch->count);
    handles->slots[index].batch = batch;
    handles->slots[index].instance = instance;
    mote_bit_set(handles->in_use, index);
    batch->states[instance].handle = index;
}

MoteHandleSlot *mote_handles_acquire(MoteHandleTable *handles, uint32_t index, MoteBatch *batch, uint32_t instance) {
    assert(index <= handles->count);
    uint32_t last_generation = index < handles->count ? handles->slots[index].generation : 0;
    handles->slots[index] = (MoteHandleSlot){.generation = mote_max(last_generation + 1, 1)};
    handles->count = mote_max(handles->count, index + 1);
    mote_handles_bind(handles, index, batch, instance);
    return &handles->slots[index];
}

void mote_handles_release(MoteHandleTable *handles, uint32_t index) {
    assert(index < handles->count && handles->slots[index].batch);
    handles->slots[index] = (MoteHandleSlot){.generation = handles->slots[index].generation};
    handles->in_use[index / 64] &= ~((uint64_t)1 << index % 64);
    handles->first_free = mote_min(handles->first_free, index);
}
