// Part of a pool as the host sees it: the rows themselves where they are in host memory, or else a copy.
#ifndef MOTE_RUNTIME_STORAGE_MAPPING_H
#define MOTE_RUNTIME_STORAGE_MAPPING_H

#include "runtime/storage/pool.h"

typedef struct MoteArea {
    uint32_t first_column;
    uint32_t column_count;
    uint32_t first_row;
    uint32_t row_count;
} MoteArea;

// All zeros is closed. The pool must not be packed while a window is open.
typedef struct MoteWindow {
    const MotePool *pool;
    MoteArea area;
    uint32_t *words;
    size_t stride;
    bool is_copy;
} MoteWindow;

// Opens a window that shows the rows.
bool mote_window_open(MoteWindow *window, const MotePool *pool, MoteArea area, MoteError *error);
// Opens one for rows that are about to be overwritten.
bool mote_window_open_blank(MoteWindow *window, const MotePool *pool, MoteArea area, MoteError *error);
// Puts a blank window over as many other rows.
void mote_window_move(MoteWindow *window, uint32_t first_row);
// Makes sure that what was written is in the pool.
bool mote_window_store(const MoteWindow *window, MoteError *error);
void mote_window_close(MoteWindow *window);

// `column` and `row` are the pool's.
static inline uint32_t *mote_window_at(const MoteWindow *window, uint32_t column, uint32_t row) {
    return window->words + (column - window->area.first_column) * window->stride + (row - window->area.first_row);
}

// The kept columns of one lane, or with MOTE_NONE of all.
static inline MoteArea mote_pool_area(const MotePool *pool, uint32_t lane) {
    return lane == MOTE_NONE ? (MoteArea){0, pool->kept_columns, 0, pool->end}
                             : (MoteArea){0, pool->kept_columns, pool->starts[lane], pool->rows[lane]};
}

#endif
