// Changes the private copies of assets in host memory, where every asset has its rows.
#include "runtime/storage/private_copy.h"

#include "runtime/storage/bindings.h"
#include "vm/hierarchy.h"

MoteMovingView mote_copy_edit(MoteStore *store, uint32_t instance) {
    assert(mote_asset_is_replaced(store, instance));
    MoteAssetRows rows = mote_store_host_rows(store, instance);
    store->asset.has_stale_copies = store->pool.mirrored;
    return (MoteMovingView){store->table, (uint32_t *)rows.words, rows.stride, store->pool.rows[instance]};
}

void mote_batch_settle_copies(MoteBatch *batch) {
    for (MoteStore *store = batch->stores; store < batch->stores + batch->effect->table_count; store++) {
        for (uint32_t instance = 0; mote_copies_can_move(store) && instance < batch->count; instance++) {
            MoteBinding *binding = &store->asset.bindings[instance];
            if (binding->may_move && store->pool.rows[instance] > 0) {
                mote_moving_settle(mote_copy_edit(store, instance));
            }
            binding->may_move = false;
        }
    }
    batch->has_moving_copies = false;
}

// Hierarchies

uint32_t mote_copy_hierarchy_rows(const MoteStore *store, uint32_t triangles, MoteError *error) {
    uint64_t rows = mote_store_part(store, MOTE_TABLE_HIERARCHY) ? mote_hierarchy_capacity(triangles) : 0;
    if (rows > MOTE_MAX_ROWS) {
        mote_fail(error, MOTE_ERROR_LIMIT,
                  "%u triangles are too many for ray casts at a private copy of '%s'; bind a shared asset", triangles,
                  store->table->name);
        return MOTE_NONE;
    }
    return (uint32_t)rows;
}

bool mote_copy_reserve_hierarchy(const MoteStore *store, uint32_t instance, uint32_t triangles, MoteError *error) {
    uint32_t rows = mote_copy_hierarchy_rows(store, triangles, error);
    return rows == 0 || (rows != MOTE_NONE &&
                         mote_pool_reserve(&mote_store_part(store, MOTE_TABLE_HIERARCHY)->pool, instance, rows, error));
}

void mote_copy_build_hierarchy(const MoteStore *store, uint32_t instance) {
    MoteStore *part = mote_store_part(store, MOTE_TABLE_HIERARCHY);
    if (!part || !mote_asset_is_replaced(store, instance)) {
        return;
    }
    uint32_t triangles = store->pool.rows[instance];
    part->pool.rows[instance] = mote_copy_hierarchy_rows(store, triangles, NULL);
    mote_pool_assign(&part->pool, instance, part->pool.rows[instance]);
    if (triangles > 0) {
        MoteAssetRows mesh = mote_store_host_rows(store, instance);
        part->pool.rows[instance] =
            mote_hierarchy_build(mesh.words, triangles, mesh.stride, mote_copy_edit(part, instance).words);
    }
}
