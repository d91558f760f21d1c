// Building neighbour tables: a merge sort of each instance's particles by cell and index, and the directory of cells.

// A key holds cell z and y, then cell x and the index, so no two are equal and only one order is sorted.
static ulong2 key_of(NeighborCell cell, uint index) {
    return (ulong2)(upsample((uint)cell.z ^ LANE_SIGN, (uint)cell.y ^ LANE_SIGN),
                    upsample((uint)cell.x ^ LANE_SIGN, index));
}

static NeighborCell cell_of(ulong2 key) {
    NeighborCell cell = {(int)((uint)(key.y >> 32U) ^ LANE_SIGN), (int)((uint)key.x ^ LANE_SIGN),
                         (int)((uint)(key.x >> 32U) ^ LANE_SIGN)};
    return cell;
}

static Lf3 position_at(global const uint *positions, ulong stride) {
    Lf3 position = point_of(as_float(positions[0]), as_float(positions[stride]), as_float(positions[2 * stride]));
    return neighbor_finite(position.x, position.y, position.z) ? position : point_of(NAN, NAN, NAN);
}

static NeighborTable table_of(global uint *words, ulong stride, Segment segment) {
    Columns columns = {words, stride};
    return neighbors_of(columns, segment.start, segment.count, 0.0F);
}

// Sorts the keys of each strip, and empties its share of the directory.
kernel void sort_strips(global const Segment *segments, uint segment_count, global uint *table, ulong table_offset,
                        ulong table_stride, global const uint *positions, ulong positions_offset,
                        ulong positions_stride, uint cell_size, global ulong2 *keys) {
    Strip strip = strip_of(segments, segment_count);
    table += table_offset;
    global uint *directory = table + neighbor_directory(table_of(table, table_stride, strip.segment));
    ulong2 sorted[STRIP_ROWS];
    for (uint i = 0; i < strip.count; i++) {
        uint index = strip.first + i;
        Lf3 position = position_at(positions + positions_offset + strip.segment.start + index, positions_stride);
        ulong2 key = key_of(neighbor_cell_at(position.x, position.y, position.z, as_float(cell_size)), index);
        insert_key(sorted, i, key);
        directory[2 * index] = 0;
        directory[2 * index + 1] = 0;
    }
    for (uint i = 0; i < strip.count; i++) {
        keys[scratch_row(strip.segment) + strip.first + i] = sorted[i];
    }
}

// How many of the `rank` first keys of two sorted runs come from the left one.
static uint split_runs(global const ulong2 *left, uint left_count, global const ulong2 *right, uint right_count,
                       uint rank) {
    uint low = rank - min(rank, right_count);
    uint high = min(rank, left_count);
    while (low < high) {
        uint middle = (low + high) / 2;
        if (key_before(left[middle], right[rank - 1 - middle])) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

// Merges sorted runs of `width` keys in pairs. Each work-item finds where its strip of the result begins in both.
kernel void merge_runs(global const Segment *segments, uint segment_count, global const ulong2 *keys, uint width,
                       global ulong2 *merged) {
    Strip strip = strip_of(segments, segment_count);
    if (strip.count == 0) {
        return;
    }
    uint pair = strip.first & ~(2 * width - 1);
    uint left_count = min(width, strip.segment.count - pair);
    uint right_count = min(width, strip.segment.count - pair - left_count);
    global const ulong2 *runs = keys + scratch_row(strip.segment) + pair;
    uint left = split_runs(runs, left_count, runs + left_count, right_count, strip.first - pair);
    uint right = left_count + (strip.first - pair - left);
    for (uint i = 0; i < strip.count; i++) {
        bool from_left =
            right == left_count + right_count || (left < left_count && key_before(runs[left], runs[right]));
        merged[scratch_row(strip.segment) + strip.first + i] = runs[from_left ? left : right];
        left += from_left;
        right += !from_left;
    }
}

// Which slot of the directory a cell gets depends on who comes first, but what a search finds does not.
kernel void fill_neighbors(global const Segment *segments, uint segment_count, global uint *table, ulong table_offset,
                           ulong table_stride, global const uint *positions, ulong positions_offset,
                           ulong positions_stride, global const ulong2 *keys) {
    Strip strip = strip_of(segments, segment_count);
    table += table_offset;
    keys += scratch_row(strip.segment);
    NeighborTable view = table_of(table, table_stride, strip.segment);
    global uint *rows = table + strip.segment.start;
    for (uint row = strip.first; row < strip.first + strip.count; row++) {
        uint index = (uint)keys[row].y;
        NeighborCell cell = cell_of(keys[row]);
        Lf3 position = position_at(positions + positions_offset + strip.segment.start + index, positions_stride);
        rows[NEIGHBOR_CELL_X * table_stride + row] = (uint)cell.x;
        rows[NEIGHBOR_CELL_Y * table_stride + row] = (uint)cell.y;
        rows[NEIGHBOR_CELL_Z * table_stride + row] = (uint)cell.z;
        rows[NEIGHBOR_X * table_stride + row] = as_uint(position.x);
        rows[NEIGHBOR_Y * table_stride + row] = as_uint(position.y);
        rows[NEIGHBOR_Z * table_stride + row] = as_uint(position.z);
        rows[NEIGHBOR_INDEX * table_stride + row] = index;
        rows[NEIGHBOR_RANK * table_stride + index] = row;
        if (row == 0 || !neighbor_same(cell_of(keys[row - 1]), cell)) {
            uint slot = neighbor_home(view, cell);
            while (atomic_cmpxchg(table + neighbor_directory(view) + slot, 0U, row + 1) != 0) {
                slot = neighbor_next_slot(view, slot);
            }
        }
    }
}
