// Buffers in host memory, and the simple operations over their columns.
#include "backends/host/host.h"

#include <assert.h>

#include "vm/error.h"

#include "opcodes/lookup.h"

static MoteBuffer *create_buffer(MoteBackend *backend, uint64_t words, MoteError *error) {
    MoteHostBackend *host = (MoteHostBackend *)backend;
    assert(words > 0);
    void *block = words == (size_t)words ? mote_allocate_raw(&host->allocator, (size_t)words, sizeof(uint32_t)) : NULL;
    return block ? block : mote_fail_memory_null(error);
}

static void destroy_buffer(MoteBackend *backend, MoteBuffer *buffer) {
    mote_release(&((MoteHostBackend *)backend)->allocator, buffer);
}

static uint32_t *map(MoteBackend *backend, MoteBuffer *buffer) {
    (void)backend;
    return (uint32_t *)(void *)buffer;
}

static MoteBuffer *grow_in_place(MoteBackend *backend, MoteColumns columns, uint64_t stride, uint32_t kept,
                                 uint32_t rows) {
    const MoteHostBackend *host = (MoteHostBackend *)backend;
    assert(columns.offset == 0 && stride >= columns.stride && kept <= columns.count && rows <= columns.stride);
    uint32_t *words = mote_enlarge(&host->allocator, columns.buffer, (size_t)stride, columns.count * sizeof *words);
    // The last column moves first, so that no column overwrites one that has yet to move.
    for (size_t c = kept; words && c-- > 1;) {
        memmove(words + c * stride, words + c * columns.stride, rows * sizeof *words);
    }
    return (MoteBuffer *)words;
}

static bool write_rows(MoteBackend *backend, MoteColumns to, uint32_t start, uint32_t count, const uint32_t *words,
                       size_t stride, MoteError *error) {
    (void)backend;
    (void)error;
    assert(count == 0 || to.count == 0 || (uint64_t)start + count <= to.stride);
    for (uint32_t c = 0; count > 0 && c < to.count; c++) {
        memcpy(mote_host_column(to, c) + start, words + c * stride, count * sizeof *words);
    }
    return true;
}

static bool read_rows(MoteBackend *backend, MoteColumns from, uint32_t start, uint32_t count, uint32_t *words,
                      size_t stride, MoteError *error) {
    (void)backend;
    (void)error;
    assert(count == 0 || from.count == 0 || (uint64_t)start + count <= from.stride);
    for (uint32_t c = 0; count > 0 && c < from.count; c++) {
        memcpy(words + c * stride, mote_host_column(from, c) + start, count * sizeof *words);
    }
    return true;
}

static bool copy_rows(MoteBackend *backend, MoteColumns to, MoteColumns from, const MoteMove *moves,
                      uint32_t move_count, MoteError *error) {
    (void)backend;
    (void)error;
    for (uint32_t c = 0; c < to.count; c++) {
        for (const MoteMove *move = moves; move < moves + move_count; move++) {
            if (move->count == 0) {
                continue;
            }
            assert((uint64_t)move->to + move->count <= to.stride);
            assert(move->from == MOTE_NONE || (uint64_t)move->from + move->count <= from.stride);
            uint32_t *target = mote_host_column(to, c) + move->to;
            if (move->from == MOTE_NONE) {
                memset(target, 0, move->count * sizeof *target);
            } else {
                memmove(target, mote_host_column(from, c) + move->from, move->count * sizeof *target);
            }
        }
    }
    return true;
}

static uint32_t count_positive(const uint32_t *words, uint32_t count) {
    uint32_t positive = 0;
    for (uint32_t i = 0; i < count; i++) {
        positive += (int32_t)words[i] > 0;
    }
    return positive;
}

static bool select_rows(MoteBackend *backend, MoteColumns column, const MoteRange *ranges, uint32_t range_count,
                        const MoteSelected **selected, size_t *selected_count, MoteError *error) {
    MoteHostBackend *host = (MoteHostBackend *)backend;
    const uint32_t *words = mote_host_column(column, 0);
    size_t total = 0;
    for (const MoteRange *range = ranges; range < ranges + range_count; range++) {
        // Events are rare, and counting is the fastest way past a range that has none.
        size_t end = total + count_positive(words + range->start, range->count);
        if (end > total && !mote_reserve_ahead(&host->allocator, &host->selected, end, sizeof *host->selected)) {
            return mote_fail_memory(error);
        }
        for (uint32_t row = range->start; total < end; row++) {
            if ((int32_t)words[row] > 0) {
                host->selected[total++] = (MoteSelected){row, words[row]};
            }
        }
    }
    *selected = host->selected;
    *selected_count = total;
    return true;
}

static bool resolve_sums(MoteBackend *backend, MoteColumns cells, MoteColumns sums, bool is_float,
                         const MoteRange *ranges, uint32_t range_count, MoteError *error) {
    (void)backend;
    (void)error;
    assert(cells.count == 1 && sums.count == 2);
    uint32_t *cell = mote_host_column(cells, 0);
    uint32_t *low = mote_host_column(sums, 0);
    uint32_t *high = mote_host_column(sums, 1);
    for (const MoteRange *range = ranges; range < ranges + range_count; range++) {
        for (uint32_t row = range->start; row < range->start + range->count; row++) {
            cell[row] = scatter_resolve(cell[row], low[row], high[row], is_float);
            low[row] = 0;
            high[row] = 0;
        }
    }
    return true;
}

static bool wait_for_nothing(MoteBackend *backend, MoteError *error) {
    (void)backend;
    (void)error;
    return true;
}

void mote_host_init(MoteHostBackend *host, const MoteBackendFunctions *functions, const MoteAllocator *allocator) {
    host->functions = *functions;
    host->functions.create_buffer = create_buffer;
    host->functions.destroy_buffer = destroy_buffer;
    host->functions.map = map;
    host->functions.grow_in_place = grow_in_place;
    host->functions.write = write_rows;
    host->functions.read = read_rows;
    host->functions.copy = copy_rows;
    host->functions.select = select_rows;
    host->functions.resolve_sums = resolve_sums;
    host->functions.wait = wait_for_nothing;
    host->base.functions = &host->functions;
    host->base.host = &host->base;
    host->allocator = mote_allocator_or_default(allocator);
}

void mote_host_deinit(MoteHostBackend *host) { MOTE_RELEASE_ALL(&host->allocator, host->selected, host->sort_items); }
