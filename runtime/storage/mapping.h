// Maps a region of a pool for the host. Where the rows are in host memory, a mapping points straight at them; on a
// device, it is a temporary copy.
#ifndef MOTE_RUNTIME_STORAGE_MAPPING_H
#define MOTE_RUNTIME_STORAGE_MAPPING_H

#include "runtime/storage/pool.h"

typedef struct MoteRegion {
    uint32_t first_column;
    uint32_t column_count;
    uint32_t first_row;
    uint32_t row_count;
} MoteRegion;

// All zeros is a closed mapping. The pool must not be repacked while a mapping is open.
typedef struct MoteMapping {
    const MotePool *pool;
    MoteRegion region;
    uint32_t *words; // The region's first word.
    size_t stride;   // The distance between its columns, in words.
    bool is_copy;    // `words` is a temporary copy that the mapping owns.
} MoteMapping;

// Maps rows with their contents, which the caller may also change.
bool mote_map_for_read(MoteMapping *mapping, const MotePool *pool, MoteRegion region, MoteError *error);
// Maps rows that are about to be overwritten, without reading them from a device.
bool mote_map_for_write(MoteMapping *mapping, const MotePool *pool, MoteRegion region, MoteError *error);
// Moves a mapping from mote_map_for_write to the same number of rows at `first_row`.
void mote_mapping_move(MoteMapping *mapping, uint32_t first_row);
// Writes the mapped rows to the device, if there is one. If that fails, their spans are lost.
bool mote_mapping_flush(const MoteMapping *mapping, MoteError *error);
// Flushes the mapping, and unmaps it even if that fails.
bool mote_mapping_commit(MoteMapping *mapping, MoteError *error);
void mote_unmap(MoteMapping *mapping);

// `column` and `row` count from the start of the pool, and must be inside the region.
static inline uint32_t *mote_mapping_at(const MoteMapping *mapping, uint32_t column, uint32_t row) {
    assert(column - mapping->region.first_column < mapping->region.column_count);
    assert(row - mapping->region.first_row <= mapping->region.row_count);
    return mapping->words + (column - mapping->region.first_column) * mapping->stride +
           (row - mapping->region.first_row);
}

// Returns the data columns of the rows that one instance has in the pool, or of all rows for MOTE_NONE.
static inline MoteRegion mote_pool_region(const MotePool *pool, uint32_t instance) {
    if (instance == MOTE_NONE) {
        return (MoteRegion){0, pool->data_columns, 0, pool->end};
    }
    uint32_t rows = pool->span_of[instance] == MOTE_NONE ? 0 : pool->rows[instance];
    return (MoteRegion){0, pool->data_columns, pool->starts[instance], rows};
}

#endif
