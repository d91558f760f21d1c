// Maps a pool's rows in place, or through a copy.
#include "runtime/storage/mapping.h"

static bool is_empty(MoteRegion region) { return region.column_count == 0 || region.row_count == 0; }

bool mote_map_for_write(MoteMapping *mapping, const MotePool *pool, MoteRegion region, MoteError *error) {
    assert(region.first_column + region.column_count <= pool->data_columns);
    *mapping = (MoteMapping){.pool = pool, .region = region};
    if (is_empty(region)) {
        return true;
    }
    mapping->is_copy = mote_is_device(pool->backend) && !pool->mirrored;
    if (mapping->is_copy) {
        mapping->stride = region.row_count;
        mapping->words =
            mote_allocate(&pool->heap->uncounted, region.row_count, region.column_count * sizeof(uint32_t));
        return mapping->words || mote_fail_memory(error);
    }
    mapping->stride = pool->stride;
    MoteBackend *host = pool->backend->host;
    MoteColumns column = mote_pool_host_columns(pool, region.first_column, 1);
    mapping->words = host->functions->map(host, column.buffer) + column.offset + region.first_row;
    return true;
}

bool mote_map_for_read(MoteMapping *mapping, const MotePool *pool, MoteRegion region, MoteError *error) {
    if (!mote_map_for_write(mapping, pool, region, error)) {
        return false;
    }
    if (mapping->is_copy && !pool->backend->functions->read(
                                pool->backend, mote_pool_columns(pool, region.first_column, region.column_count),
                                region.first_row, region.row_count, mapping->words, mapping->stride, error)) {
        mote_unmap(mapping);
        return false;
    }
    return true;
}

void mote_mapping_move(MoteMapping *mapping, uint32_t first_row) {
    if (!mapping->is_copy && !is_empty(mapping->region)) {
        mapping->words = mapping->words - mapping->region.first_row + first_row;
    }
    mapping->region.first_row = first_row;
}

bool mote_mapping_flush(const MoteMapping *mapping, MoteError *error) {
    const MotePool *pool = mapping->pool;
    MoteRegion region = mapping->region;
    if (!is_empty(region) && mote_is_device(pool->backend) &&
        !pool->backend->functions->write(pool->backend,
                                         mote_pool_columns(pool, region.first_column, region.column_count),
                                         region.first_row, region.row_count, mapping->words, mapping->stride, error)) {
        mote_pool_lose_rows(pool, region.first_row, region.first_row + region.row_count);
        return false;
    }
    return true;
}

bool mote_mapping_commit(MoteMapping *mapping, MoteError *error) {
    bool flushed = mote_mapping_flush(mapping, error);
    mote_unmap(mapping);
    return flushed;
}

void mote_unmap(MoteMapping *mapping) {
    if (mapping->is_copy) {
        mote_release(&mapping->pool->heap->uncounted, mapping->words);
    }
    *mapping = (MoteMapping){0};
}
