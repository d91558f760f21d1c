// Part of a pool as the host sees it: the rows themselves where they are in host memory, or else a copy.
#ifndef MOTE_RUNTIME_STORAGE_MAPPING_H
#define MOTE_RUNTIME_STORAGE_MAPPING_H

#include "runtime/storage/pool.h"

typedef struct MoteRegion {
    uint32_t first_column;
    uint32_t column_count;
    uint32_t first_row;
    uint32_t row_count;
} MoteRegion;

// All zeros is closed. The pool must not be packed while a window is open.
typedef struct MoteMapping {
    const MotePool *pool;
    MoteRegion region;
    uint32_t *words;
    size_t stride;
    bool is_copy;
} MoteMapping;

// Opens a window that shows the rows.
bool mote_map_for_read(MoteMapping *mapping, const MotePool *pool, MoteRegion region, MoteError *error);
// Opens one for rows that are about to be overwritten.
bool mote_map_for_write(MoteMapping *mapping, const MotePool *pool, MoteRegion region, MoteError *error);
// Puts a blank window over as many other rows.
void mote_mapping_move(MoteMapping *mapping, uint32_t first_row);
// Makes sure that what was written is in the pool.
bool mote_mapping_flush(const MoteMapping *mapping, MoteError *error);
// Flushes the mapping, and unmaps it even if that fails.
bool mote_mapping_commit(MoteMapping *mapping, MoteError *error);
void mote_unmap(MoteMapping *mapping);

// `column` and `row` are the pool's.
static inline uint32_t *mote_mapping_at(const MoteMapping *mapping, uint32_t column, uint32_t row) {
    return mapping->words + (column - mapping->region.first_column) * mapping->stride +
           (row - mapping->region.first_row);
}

// The kept columns of one lane, or with MOTE_NONE of all.
static inline MoteRegion mote_pool_region(const MotePool *pool, uint32_t instance) {
    return instance == MOTE_NONE ? (MoteRegion){0, pool->data_columns, 0, pool->end}
                                 : (MoteRegion){0, pool->data_columns, pool->starts[instance], pool->rows[instance]};
}

#endif
