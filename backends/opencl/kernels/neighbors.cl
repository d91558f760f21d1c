// Builds neighbour tables, in the layout that opcodes/lookup.h searches, with a segmented bottom-up merge sort.
//
// 1. sort_strips makes a key of each particle's cell and index, and sorts each strip by insertion.
// 2. merge_runs doubles the length of the sorted runs in each launch. It uses merge path partitioning, so that every
//    work-item writes one strip of the result. The sorts of packing.cl use it too.
// 3. fill_neighbors writes the sorted columns, and inserts each cell into the directory, a hash table with linear
//    probing.

// A key holds cell z and y, then cell x and the index. No two keys are equal, so every correct sort gives one order.
// Flipping the sign bits makes signed coordinates compare correctly as unsigned numbers.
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
    return point_of(as_float(positions[0]), as_float(positions[stride]), as_float(positions[2 * stride]));
}

static NeighborTable table_of(global uint *words, ulong stride, Segment segment) {
    Columns columns = {words, stride};
    return neighbors_of(columns, segment.start, segment.count, 0.0F);
}

// Sorts the keys of each strip, and clears the strip's part of the directory.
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

// The merge path search: returns how many of the first `rank` keys of two merged runs come from the left run.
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

// Merges sorted runs of `width` keys in pairs. Each work-item finds where its strip of the result begins in both runs.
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

// A cell's slot in the directory depends on the order in which work-items run, but the result of a search does not.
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
        rows[NEIGHBOR_X * table_stride + row] =
            as_uint(neighbor_finite(position.x, position.y, position.z) ? position.x : NAN);
        rows[NEIGHBOR_Y * table_stride + row] = as_uint(position.y);
        rows[NEIGHBOR_Z * table_stride + row] = as_uint(position.z);
        rows[NEIGHBOR_INDEX * table_stride + row] = index;
        rows[NEIGHBOR_RANK * table_stride + index] = row;
        if (row == 0 || !neighbor_same(cell_of(keys[row - 1]), cell)) {
            uint slot = neighbor_hash(view, cell);
            global uint *directory = table + neighbor_directory(view);
            for (uint probes = 0; probes < NEIGHBOR_MAX_PROBES && atomic_cmpxchg(directory + slot, 0U, row + 1) != 0;
                 probes++) {
                slot = neighbor_next_slot(view, slot);
            }
        }
    }
}
