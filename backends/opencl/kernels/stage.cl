// What the kernel of a stage needs beside the operators: its tile, its columns, and a count of its loop passes.

// The elements of one work-group. They are all of one instance.
typedef struct Tile {
    PlanRange range;
    global const uint *inputs; // The values that the stage reads of the instance.
    uint range_index;
    uint first; // The index of its first element.
} Tile;

LANE_FN Tile tile_of(global const uint *plan, uint number) {
    global const PlanHeader *header = (global const PlanHeader *)plan;
    Tile tile;
    tile.range_index = plan[header->tiles + number];
    global const PlanRange *range =
        (global const PlanRange *)(plan + header->ranges + (size_t)tile.range_index * header->range_words);
    tile.range = *range;
    tile.inputs = (global const uint *)(range + 1);
    tile.first = (number - range->first_tile) * (uint)get_local_size(0);
    return tile;
}

// Comes after all that a group shares has been read. A compiler would otherwise move those reads to where they are
// used, and one that runs work-items as vector lanes then gathers every column instead of loading it.
LANE_FN void end_shared_reads(void) { barrier(CLK_LOCAL_MEM_FENCE); }

typedef struct Columns {
    global uint *words;
    ulong stride;
} Columns;

LANE_FN Columns columns_of(global uint *buffer, global const uint *plan, uint view) {
    global const PlanView *views = (global const PlanView *)((global const PlanHeader *)plan + 1);
    Columns columns = {buffer + views[view].offset, views[view].stride};
    return columns;
}

LANE_FN global uint *column_of(Columns columns, uint column) { return columns.words + column * columns.stride; }

// An instance's part of a table has `rows` rows from `start` on.
LANE_FN uint read_row(global const uint *column, uint start, uint rows, uint row) {
    return row < rows ? column[(size_t)start + row] : 0U;
}

LANE_FN uint read_source(Columns sources, uint column, MoteBirths births) {
    return births.source == MOTE_NO_SOURCE ? 0U : column_of(sources, column)[births.source];
}

// A newborn's is in `column`. A tile that has none looks at the first column instead, and takes nothing from it: a
// processor loads under a mask, which is slow on memory that was never written. The choice is made with bits, since
// with
// `?:` PoCL does not run the stage as vector lanes on AVX2.
LANE_FN float delta_time_of(Tile tile, Columns elements, uint column, uint index, size_t row) {
    bool has_newborn = tile.first + (uint)get_local_size(0) > tile.range.old_count;
    uint own = column_of(elements, has_newborn ? column : 0U)[row];
    uint is_old = index < tile.range.old_count ? ~0U : 0U;
    return as_float((as_uint(tile.range.delta_time) & is_old) | (own & ~is_old));
}

// The request that a newborn answers.
LANE_FN MoteBirths births_of(global const uint *plan, Tile tile, uint index) {
    global const MoteBirths *births = (global const MoteBirths *)(plan + ((global const PlanHeader *)plan)->births);
    uint low = tile.range.first_births;
    uint high = low + tile.range.births_count;
    while (high - low > 1) {
        uint middle = low + (high - low) / 2;
        if (births[middle].first <= index) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return births[low];
}

LANE_FN Lf3 point_of(float x, float y, float z) {
    Lf3 point = {x, y, z};
    return point;
}
