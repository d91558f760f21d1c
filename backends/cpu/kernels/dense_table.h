// Builds a neighbour table with a dense directory, by a counting sort of the particles into the cells of their box.
#ifndef MOTE_BACKENDS_CPU_KERNELS_DENSE_TABLE_H
#define MOTE_BACKENDS_CPU_KERNELS_DENSE_TABLE_H

enum { AXES = 3 };

LANE_FN Lf load_floats(const uint32_t *words) { return lane_from_bits(lane_load(words)); }
// Returns a bool that is true in the first `count` lanes.
LANE_FN Li first_lanes(size_t count) { return lane_int_less(lane_numbers(), lane_int((uint32_t)count)); }
LANE_FN Li lane_is_finite(Lf a) { return lane_less(op_abs(a), lane_infinity()); }

// Returns the cell of each position, clamped to within MOTE_DENSE_LIMIT of 0.
LANE_FN Li cell_of(Lf position, float cell_size) {
    return lane_truncate(
        op_max(op_min(lane_floor(position / cell_size), lane_float(MOTE_DENSE_LIMIT)), lane_float(-MOTE_DENSE_LIMIT)));
}

// Finds the extent of the cells along one axis. Returns false if a position is not finite or is too far out.
LANE_FN bool measure_axis(const uint32_t *positions, size_t count, float cell_size, int32_t *lowest, int32_t *size) {
    Lf first = lane_from_bits(lane_int(positions[0]));
    Lf low = first;
    Lf high = first;
    Li finite = lane_int(~0U);
    for (size_t i = 0; i < count; i += LANE_COUNT) {
        Lf position = lane_pick(first_lanes(count - i), load_floats(positions + i), first);
        finite &= lane_is_finite(position);
        low = lane_pick(lane_less(position, low), position, low);
        high = lane_pick(lane_less(high, position), position, high);
    }
    int32_t ends[2][LANE_COUNT];
    lane_store((uint32_t *)ends[0], cell_of(low, cell_size));
    lane_store((uint32_t *)ends[1], cell_of(high, cell_size));
    int32_t highest = ends[1][0];
    *lowest = ends[0][0];
    for (size_t lane = 1; lane < LANE_COUNT; lane++) {
        *lowest = ends[0][lane] < *lowest ? ends[0][lane] : *lowest;
        highest = ends[1][lane] > highest ? ends[1][lane] : highest;
    }
    *size = highest - *lowest + 1;
    return !lane_any(~finite) && (float)*lowest > -MOTE_DENSE_LIMIT && (float)highest < MOTE_DENSE_LIMIT;
}

// On entry, the NEIGHBOR_RANK column holds each particle's cell. The counts are offset by two, so that placing the
// particles leaves each cell's first row in `starts`.
LANE_FN void sort_by_cell(MoteColumns table, const uint32_t *const *positions, const MoteRange *range, uint32_t *starts,
                          size_t cell_count) {
    uint32_t *ranks = mote_host_column(table, NEIGHBOR_RANK) + range->start;
    uint32_t *sorted = mote_host_column(table, NEIGHBOR_X) + range->start;
    size_t count = range->count;
    memset(starts, 0, (cell_count + 2) * sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        starts[ranks[i] + 2]++;
    }
    uint32_t total = 0;
    for (size_t cell = 2; cell < cell_count + 2; cell++) {
        total += starts[cell];
        starts[cell] = total;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t row = starts[ranks[i] + 1]++;
        ranks[i] = row;
        sorted[row] = positions[0][i];
        sorted[table.stride + row] = positions[1][i];
        sorted[2 * table.stride + row] = positions[2][i];
        sorted[(NEIGHBOR_INDEX - NEIGHBOR_X) * table.stride + row] = (uint32_t)i;
    }
}

static bool build_dense(MoteColumns table, MoteColumns positions, float cell_size, const MoteRange *range) {
    MoteDenseDirectory *directory =
        (MoteDenseDirectory *)(mote_host_column(table, NEIGHBOR_DIRECTORY) + 2 * (size_t)range->start);
    const uint32_t *axes[AXES];
    for (uint32_t axis = 0; axis < AXES; axis++) {
        axes[axis] = mote_host_column(positions, axis) + range->start;
        if (!measure_axis(axes[axis], range->count, cell_size, &directory->lowest[axis], &directory->sizes[axis])) {
            return false;
        }
    }
    directory->shift = 0;
    size_t cell_count = mote_bins_in_box(directory, range);
    if (cell_count == 0) {
        return false;
    }
    directory->mark = MOTE_DENSE_MARK;
    uint32_t *cells = mote_host_column(table, NEIGHBOR_RANK) + range->start;
    for (size_t i = 0, count = range->count; i < count; i += LANE_COUNT) {
        Li cell = lane_int(0);
        for (size_t axis = AXES; axis-- > 0;) {
            cell = cell * (uint32_t)directory->sizes[axis] +
                   (cell_of(load_floats(axes[axis] + i), cell_size) - (uint32_t)directory->lowest[axis]);
        }
        lane_store(cells + i, cell);
    }
    sort_by_cell(table, axes, range, directory->starts, cell_count);
    return true;
}

#endif
