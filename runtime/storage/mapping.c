// Shows a pool's rows to the host.
#include "runtime/storage/mapping.h"

#include "vm/error.h"

static bool is_on_device(const MotePool *pool) { return pool->backend->host != pool->backend; }
static bool is_empty(MoteArea area) { return area.column_count == 0 || area.row_count == 0; }

bool mote_window_open_blank(MoteWindow *window, const MotePool *pool, MoteArea area, MoteError *error) {
    *window = (MoteWindow){.pool = pool, .area = area};
    if (is_empty(area)) {
        return true;
    }
    window->is_copy = is_on_device(pool) && !pool->mirrored;
    if (window->is_copy) {
        window->stride = area.row_count;
        window->words = mote_allocate(&pool->heap->uncounted, area.row_count, area.column_count * sizeof(uint32_t));
        return window->words || mote_fail_memory(error);
    }
    window->stride = pool->stride;
    MoteBackend *host = pool->backend->host;
    MoteColumns column = mote_pool_host_columns(pool, area.first_column, 1);
    window->words = host->functions->map(host, column.buffer) + column.offset + area.first_row;
    return true;
}

bool mote_window_open(MoteWindow *window, const MotePool *pool, MoteArea area, MoteError *error) {
    if (!mote_window_open_blank(window, pool, area, error)) {
        return false;
    }
    if (window->is_copy &&
        !pool->backend->functions->read(pool->backend, mote_pool_columns(pool, area.first_column, area.column_count),
                                        area.first_row, area.row_count, window->words, window->stride, error)) {
        mote_window_close(window);
        return false;
    }
    return true;
}

void mote_window_move(MoteWindow *window, uint32_t first_row) {
    if (!window->is_copy && !is_empty(window->area)) {
        window->words = window->words - window->area.first_row + first_row;
    }
    window->area.first_row = first_row;
}

bool mote_window_store(const MoteWindow *window, MoteError *error) {
    const MotePool *pool = window->pool;
    MoteArea area = window->area;
    return is_empty(area) || !is_on_device(pool) ||
           pool->backend->functions->write(pool->backend, mote_pool_columns(pool, area.first_column, area.column_count),
                                           area.first_row, area.row_count, window->words, window->stride, error);
}

void mote_window_close(MoteWindow *window) {
    if (window->is_copy) {
        mote_release(&window->pool->heap->uncounted, window->words);
    }
    *window = (MoteWindow){0};
}
