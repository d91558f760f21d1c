// Groups the ranges of a dispatch by the sources of their assets, by sorting on a hash of those.
#include "runtime/step/bind_assets.h"

#include "runtime/storage/bindings.h"
#include "runtime/storage/sort.h"

static bool run_group(MoteBatch *batch, MoteIndexList tables, MoteBackendCall call, const MoteDispatch *dispatch,
                      MoteError *error) {
    for (uint32_t i = 0; i < tables.count; i++) {
        MoteStore *store = &batch->stores[tables.items[i]];
        if (mote_table_is_asset(store->table) &&
            !mote_store_asset_columns(store, dispatch->ranges[0].instance, !call.data,
                                      &batch->views[tables.items[i]].columns, error)) {
            return false;
        }
    }
    return mote_call_backend(call, dispatch, error);
}

static bool has_pins(const MoteStore *store) {
    return mote_table_is_asset(store->table) && store->asset.pinned_count > 0;
}

// Returns the number of leading ranges that have the sources of the first.
static uint32_t count_alike(const MoteBatch *batch, MoteIndexList tables, const MoteRange *ranges, uint32_t count) {
    for (uint32_t i = 0; i < tables.count; i++) {
        const MoteStore *store = &batch->stores[tables.items[i]];
        for (uint32_t r = 1; has_pins(store) && r < count; r++) {
            const MoteBinding *bindings = store->asset.bindings;
            count = bindings[ranges[r].instance].source == bindings[ranges[0].instance].source ? count : r;
        }
    }
    return count;
}

// A collision only makes more groups.
static uint32_t hash_sources(const MoteBatch *batch, MoteIndexList tables, uint32_t instance) {
    uint32_t hash = 0;
    for (uint32_t i = 0; i < tables.count; i++) {
        const MoteStore *store = &batch->stores[tables.items[i]];
        if (has_pins(store)) {
            const MoteAsset *asset = mote_store_asset(store, instance);
            hash = hash * 0x01000193U + (asset ? (uint32_t)asset->hash : mote_asset_is_replaced(store, instance));
        }
    }
    return hash;
}

static bool run_groups(MoteBatch *batch, MoteIndexList tables, MoteBackendCall call, const MoteDispatch *dispatch,
                       MoteError *error) {
    uint32_t count = dispatch->range_count;
    uint64_t *keys = batch->sort_keys;
    MoteRange *sorted = batch->scratch.aux_ranges;
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = (uint64_t)hash_sources(batch, tables, dispatch->ranges[i].instance) << 32U | i;
    }
    mote_sort_keys(keys, count, keys + count);
    for (uint32_t i = 0; i < count; i++) {
        sorted[i] = dispatch->ranges[(uint32_t)keys[i]];
    }
    MoteDispatch group = *dispatch;
    uint32_t done = call.data ? batch->ranges_done : 0;
    for (uint32_t end = done; done < count; done += group.range_count) {
        while (end < count && keys[end] >> 32U == keys[done] >> 32U) {
            end++;
        }
        group.ranges = sorted + done;
        group.range_count = count_alike(batch, tables, group.ranges, end - done);
        if (!run_group(batch, tables, call, &group, error)) {
            break;
        }
    }
    if (call.data) {
        batch->ranges_done = done < count && batch->context->heap.is_closed ? done : 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        dispatch->ranges[(uint32_t)keys[i]] = sorted[i];
    }
    return done == count;
}

bool mote_call_with_assets(MoteBatch *batch, MoteIndexList tables, MoteBackendCall call, const MoteDispatch *dispatch,
                           MoteError *error) {
    bool are_alike = count_alike(batch, tables, dispatch->ranges, dispatch->range_count) == dispatch->range_count;
    return (are_alike ? run_group : run_groups)(batch, tables, call, dispatch, error);
}
