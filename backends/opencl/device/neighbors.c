// Builds neighbour tables: the host's side of kernels/neighbors.cl.
#include "backends/opencl/device/opencl.h"
#include "backends/opencl/device/sort.h"

typedef struct TableBuild {
    MoteClList *list;
    MoteColumns table;
    MoteColumns positions;
    const MoteTable *neighbors;
    const MoteRange *ranges;
    MoteClSegments segments;
    MoteClSort sort;
    uint32_t boxes;
    uint32_t next_pair; // While the sort is planned, the first pair of the next range.
} TableBuild;

static uint32_t count_operand_of(const TableBuild *build, const MoteRange *range) {
    return mote_cl_count_operand(build->list, build->neighbors->emitter, range->instance, range->count);
}

// A range's pairs are at the Segment.first_item of its rows.
static MoteClSortRange sort_range_at(void *context, uint32_t number) {
    TableBuild *build = context;
    const MoteRange *range = &build->ranges[number];
    uint32_t first = number == 0 ? 0 : build->next_pair;
    build->next_pair = first + (uint32_t)mote_cl_divide_up(range->count, STRIP_ROWS) * STRIP_ROWS;
    return (MoteClSortRange){first, count_operand_of(build, range), range->count};
}

static void record_phase(const TableBuild *build, MoteClUtility utility, uint32_t round) {
    MoteClList *list = build->list;
    const NeighborArguments arguments = {.table = mote_cl_view_of(build->table),
                                         .positions = mote_cl_view_of(build->positions),
                                         .cell_size = build->neighbors->cell_size,
                                         .boxes = build->boxes,
                                         .round = round};
    MoteClLaunch launch = mote_cl_utility_launch(list, utility, build->segments,
                                                 mote_cl_add_arguments(list, &arguments, sizeof arguments));
    if (utility == MOTE_CL_KEY_CELLS && round == 0 && !list->has_wide_cells) {
        launch.halt = MOTE_CL_HALTS_FOR_OPTIONAL;
        launch.needs_optional = &list->has_wide_cells;
    }
    mote_cl_add_launch(list, &launch);
    mote_cl_pass(list, mote_cl_columns(build->positions));
    if (utility != MOTE_CL_BOUND_CELLS) {
        mote_cl_pass(list, mote_cl_columns(build->table));
        mote_cl_pass(list, mote_cl_pairs(&build->sort));
    }
}

bool mote_opencl_build_neighbors(MoteBackend *backend, MoteColumns table, MoteColumns positions,
                                 const MoteTable *neighbors, const MoteRange *ranges, uint32_t range_count,
                                 MoteError *error) {
    MoteClList *list = mote_opencl_begin_operation(backend);
    TableBuild build = {list,      table,  positions,
                        neighbors, ranges, .segments.tile_rows = mote_cl_utility_tile_rows(list)};
    for (const MoteRange *range = ranges; range < ranges + range_count; range++) {
        Segment segment = {.start = range->start, .count = count_operand_of(&build, range)};
        mote_cl_add_segment(list, &build.segments, &segment, sizeof segment, range->count);
    }
    if (build.segments.tiles > 0) {
        build.sort = mote_cl_plan_sort(list, range_count, sort_range_at, &build);
        build.boxes = mote_list_add_results(&list->base, (uint64_t)range_count * CELL_BOX_WORDS);
        list->unread_words += range_count * CELL_BOX_WORDS;
        record_phase(&build, MOTE_CL_BOUND_CELLS, 0);
        for (uint32_t round = 0; round < 3; round++) {
            list->condition = round > 0 ? &list->has_wide_cells : NULL;
            record_phase(&build, MOTE_CL_KEY_CELLS, round);
            mote_cl_record_sort(list, &build.sort, 32);
        }
        list->condition = NULL;
        record_phase(&build, MOTE_CL_FILL_NEIGHBORS, 0);
    }
    return mote_opencl_end_operation(backend, error);
}
