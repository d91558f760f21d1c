// Builds neighbour tables. It tries a dense directory with a bin for each cell, then one with wider bins, and otherwise
// keeps the hash table that backends/host/ builds.
#include "backends/cpu/schedule/scheduler.h"

enum {
    AXES = 3,
    // With wider or fuller bins, a query could test far more rows than in the hash table.
    MAX_BIN_SHIFT = 3,
    MAX_ROWS_IN_BIN = 1024,
};

// Finds the bounding box of the cells. Returns false if a cell is too far out.
static bool measure_box(MoteDenseDirectory *box, const uint32_t *const *cells, uint32_t count) {
    for (uint32_t axis = 0; axis < AXES; axis++) {
        int32_t lowest = INT32_MAX;
        int32_t highest = INT32_MIN;
        for (uint32_t row = 0; row < count; row++) {
            int32_t cell = (int32_t)cells[axis][row];
            lowest = cell < lowest ? cell : lowest;
            highest = cell > highest ? cell : highest;
        }
        if ((float)lowest <= -MOTE_DENSE_LIMIT || (float)highest >= MOTE_DENSE_LIMIT) {
            return false;
        }
        box->lowest[axis] = lowest;
        box->sizes[axis] = highest - lowest + 1;
    }
    return true;
}

static size_t bin_of(const MoteDenseDirectory *box, const uint32_t *const *cells, uint32_t row) {
    size_t line = (size_t)((int32_t)cells[2][row] - box->lowest[2]) * (size_t)box->sizes[1] +
                  (size_t)((int32_t)cells[1][row] - box->lowest[1]);
    return line * mote_bins_in_line(box) + ((size_t)((int32_t)cells[0][row] - box->lowest[0]) >> box->shift);
}

// Any bin that is too full holds two successive rows of those that this looks at.
static bool has_crowded_bin(const MoteDenseDirectory *box, const uint32_t *const *cells, uint32_t count) {
    for (uint32_t row = MAX_ROWS_IN_BIN / 2; row < count; row += MAX_ROWS_IN_BIN / 2) {
        if (bin_of(box, cells, row) == bin_of(box, cells, row - MAX_ROWS_IN_BIN / 2)) {
            return true;
        }
    }
    return false;
}

// Replaces the hash table with a dense directory, if one fits whose bins hold several cells. The rows are already
// sorted.
static void try_wider_bins(MoteColumns table, const MoteRange *range) {
    const uint32_t *cells[AXES];
    for (uint32_t axis = 0; axis < AXES; axis++) {
        cells[axis] = mote_host_column(table, NEIGHBOR_CELL_X + axis) + range->start;
    }
    MoteDenseDirectory box = {.mark = MOTE_DENSE_MARK};
    if (!measure_box(&box, cells, range->count)) {
        return;
    }
    while (mote_bins_in_box(&box, range) == 0) {
        if (++box.shift > MAX_BIN_SHIFT) {
            return;
        }
    }
    if (has_crowded_bin(&box, cells, range->count)) {
        return;
    }
    MoteDenseDirectory *directory =
        (MoteDenseDirectory *)(mote_host_column(table, NEIGHBOR_DIRECTORY) + 2 * (size_t)range->start);
    *directory = box;
    size_t bin = 0;
    for (uint32_t row = 0; row < range->count; row++) {
        for (size_t own = bin_of(&box, cells, row); bin <= own;) {
            directory->starts[bin++] = row;
        }
    }
    for (size_t last = mote_bins_in_box(&box, range); bin <= last; bin++) {
        directory->starts[bin] = range->count;
    }
}

bool mote_cpu_build_neighbors(MoteBackend *backend, MoteColumns table, MoteColumns positions,
                              const MoteTable *neighbors, const MoteRange *ranges, uint32_t range_count,
                              MoteError *error) {
    const MoteSimdKernels *kernels = ((MoteCpu *)backend)->kernels;
    for (const MoteRange *range = ranges; range < ranges + range_count; range++) {
        if (kernels->build_dense(table, positions, neighbors->cell_size, range)) {
            continue;
        }
        if (!mote_host_build_neighbors(backend, table, positions, neighbors, range, 1, error)) {
            return false;
        }
        try_wider_bins(table, range);
    }
    return true;
}
