// The helpers that every stage's kernel may call: they read its tile, its columns and its births from the launch plan.

// The elements of one work-group, which all belong to one instance.
typedef struct Tile {
    PlanRange range;
    global const uint *inputs; // The instance's values, in the order of the stage's `usage.inputs`.
    uint range_index;
    uint first; // The index of the tile's first element among those that run in its range.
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

// A kernel calls this after it has read the values that its work-group shares. A compiler would otherwise move those
// reads to where they are used, and one that runs work-items as SIMD lanes would then gather every column instead of
// loading it.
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

// Reads a row of an instance's range, which has `rows` rows from `start` on. A row outside the range reads as zero.
LANE_FN uint read_row(global const uint *column, uint start, uint rows, uint row) {
    return row < rows ? column[(size_t)start + row] : 0U;
}

LANE_FN uint read_source(Columns sources, uint column, MoteBirths births) {
    return births.source == MOTE_NO_SOURCE ? 0U : column_of(sources, column)[births.source];
}

// Returns an element's DeltaTime: the word in `column` for a newborn, and the step's for any other.
//
// A tile without newborns loads from the first column instead and ignores the word, because a processor's masked load
// is slow on memory that was never written. The result is selected with bit masks, because a conditional operator keeps
// PoCL from vectorising the stage on AVX2.
LANE_FN float delta_time_of(Tile tile, Columns elements, uint column, uint index, size_t row) {
    bool has_newborn = tile.first + (uint)get_local_size(0) > tile.range.old_count;
    uint own = column_of(elements, has_newborn ? column : 0U)[row];
    uint is_old = index < tile.range.old_count ? ~0U : 0U;
    return as_float((as_uint(tile.range.delta_time) & is_old) | (own & ~is_old));
}

// Finds the run of births that a newborn belongs to, by binary search.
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
