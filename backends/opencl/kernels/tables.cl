// What a stage's kernel needs to search tables and to scatter into grids.

LANE_FN IdOrder id_order_of(uint old_end, uint new_start) {
    IdOrder order = {old_end, new_start};
    return order;
}

LANE_FN NeighborTable neighbors_of(Columns columns, uint start, uint rows, float cell_size) {
    NeighborTable table = {columns.words, columns.stride, start, rows, cell_size};
    return table;
}

LANE_FN void scatter_int(Columns sums, uint slot, uint start, uint rows, uint row, uint value) {
    if (row < rows) {
        atomic_add(column_of(sums, 2 * slot) + start + row, value);
    }
}

// Adds to a 64-bit sum with two 32-bit atomics, since OpenCL 1.2 has no wider ones. The low word carries the same
// number of times in whatever order the additions happen, so the sum is deterministic.
LANE_FN void scatter_float(Columns sums, uint slot, uint start, uint rows, uint row, float value) {
    if (row < rows) {
        ulong amount = scatter_fixed(value);
        uint before = atomic_add(column_of(sums, 2 * slot) + start + row, (uint)amount);
        uint high = (uint)((amount + before) >> 32U);
        if (high != 0) {
            atomic_add(column_of(sums, 2 * slot + 1) + start + row, high);
        }
    }
}
