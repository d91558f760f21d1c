// Copies a batch's pools to new buffers on the other side, and switches over once nothing can fail any more.
#include "runtime/storage/batch_move.h"

#include "runtime/storage/bounds_plan.h"
#include "runtime/storage/run_ahead.h"

static bool has_rows_to_move(const MoteStore *store) {
    return mote_table_is(store->table, MOTE_TRAIT_SIMULATED) && store->pool.buffer;
}

// Sets `copy` to the pool's columns in a new buffer. The caller destroys that after a failure too.
static bool copy_pool(const MotePool *pool, MoteBackend *to, MoteColumns *copy, MoteError *error) {
    MoteBackend *from = pool->backend;
    MoteColumns columns = mote_pool_columns(pool, 0, pool->data_columns);
    *copy = columns;
    copy->buffer = to->functions->create_buffer(to, (uint64_t)pool->stride * pool->column_count, error);
    if (!copy->buffer) {
        return false;
    }
    return mote_is_device(to) ? to->functions->write(to, *copy, 0, pool->end, from->functions->map(from, pool->buffer),
                                                     pool->stride, error)
                              : from->functions->read(from, columns, 0, pool->end, to->functions->map(to, copy->buffer),
                                                      pool->stride, error);
}

// Replaces a buffer with its copy if `keeps_copy`, and destroys the one that is left over. `copy` may be NULL.
static void keep_one(MoteBuffer **old, MoteBackend *from, MoteBuffer *copy, MoteBackend *to, bool keeps_copy) {
    if (copy && keeps_copy) {
        from->functions->destroy_buffer(from, *old);
        *old = copy;
    } else if (copy) {
        to->functions->destroy_buffer(to, copy);
    }
}

// The scratch columns are left behind, so the neighbour tables are built again.
static void switch_pools(MoteBatch *batch, MoteBackend *to) {
    for (MoteStore *store = batch->stores; store < batch->stores + batch->effect->table_count; store++) {
        MotePool *pool = &store->pool;
        if (pool->tombstones) {
            mote_pool_compact(pool);
            pool->backend->functions->extensions.destroy_tombstones(pool->backend, pool->tombstones);
            pool->tombstones = NULL;
        }
        pool->version += mote_store_has_pool(store);
    }
    mote_batch_release_gathered_meshes(batch);
    mote_batch_use_backend(batch, to);
}

bool mote_batch_move(MoteBatch *batch, MoteBackend *to, MoteError *error) {
    MoteBackend *from = batch->backend;
    if (to == from) {
        return true;
    }
    const MoteAllocator *allocator = &batch->context->heap.uncounted;
    MotePrepared *prepared = mote_preparations_require(&batch->preparations, to, batch->effect, error);
    MoteRunAhead *ahead =
        prepared && mote_is_device(to) ? mote_run_ahead_create(batch->effect, to, allocator, error) : NULL;
    bool copied = prepared && (ahead || !mote_is_device(to));
    MoteBuffer *transfer =
        copied && batch->work.transfer ? to->functions->create_buffer(to, batch->work.transfer_words, error) : NULL;
    copied = copied && (transfer || !batch->work.transfer);
    for (uint32_t i = 0; i < batch->effect->table_count; i++) {
        MoteColumns *copy = &batch->views[i].columns;
        *copy = (MoteColumns){0};
        copied = copied && (!has_rows_to_move(&batch->stores[i]) || copy_pool(&batch->stores[i].pool, to, copy, error));
    }
    mote_run_ahead_destroy(copied ? batch->ahead : ahead, batch->effect, batch->context->backend, allocator);
    if (copied) {
        switch_pools(batch, to);
        batch->ahead = ahead;
        batch->prepared = prepared;
    }
    for (uint32_t i = 0; i < batch->effect->table_count; i++) {
        keep_one(&batch->stores[i].pool.buffer, from, batch->views[i].columns.buffer, to, copied);
    }
    keep_one(&batch->work.transfer, from, transfer, to, copied);
    return copied;
}

static bool poll_shapes(MoteBatch *batch, bool *is_ready, MoteError *error) {
    if (!mote_bounds_plan_require(batch, error)) {
        return false;
    }
    MoteBoundsPlan *plan = batch->bounds_plan;
    bool polled = true;
    for (MoteShape *shape = plan->shapes; polled && shape < plan->shapes + plan->shape_count; shape++) {
        if (shape->from[MOTE_FROM_OUTPUT].count > 0 && mote_render_stage_is_heavy(shape->stage)) {
            polled = (shape->slice || mote_shape_slice(shape, batch, true, error)) &&
                     mote_preparations_poll(&shape->preparations, batch->context->backend, &shape->slice->effect,
                                            is_ready, error);
        }
    }
    return polled;
}

bool mote_batch_poll_kernels(MoteBatch *batch, bool *is_ready, MoteError *error) {
    MoteBackend *device = batch->context->backend;
    *is_ready = true;
    return mote_preparations_poll(&batch->preparations, device, batch->effect, is_ready, error) &&
           mote_slice_cache_poll(&batch->slices, device, batch->effect, is_ready, error) &&
           poll_shapes(batch, is_ready, error);
}
