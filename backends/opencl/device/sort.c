// Divides segments between the two sorts, and records their passes.
#include "backends/opencl/device/sort.h"

enum { SHORT, LONG };

MoteClSort mote_cl_plan_sort(MoteClList *list, uint32_t count,
                             MoteClSortRange (*range_at)(void *context, uint32_t number), void *context) {
    MoteClSort sort = {.sides = {{.tile_rows = SORT_TILE_ROWS}, {.tile_rows = SORT_TILE_ROWS}}};
    for (int side = SHORT; side <= LONG; side++) {
        for (uint32_t number = 0; number < count; number++) {
            MoteClSortRange range = range_at(context, number);
            uint64_t end = (uint64_t)range.first + range.most;
            if ((range.most > SORT_TILE_ROWS) == (side == LONG)) {
                Segment segment = {.start = range.first, .count = range.count};
                mote_cl_add_segment(list, &sort.sides[side], &segment, sizeof segment, range.most);
                sort.pair_count = end > sort.pair_count ? end : sort.pair_count;
            }
        }
    }
    return sort;
}

static void record_pass(MoteClList *list, MoteClSegments segments, uint32_t shift, MoteClBuffer to, MoteClBuffer from) {
    const SortArguments arguments = {shift, segments.tiles * RADIX};
    uint32_t offset = mote_cl_add_arguments(list, &arguments, sizeof arguments);
    MoteClBuffer histograms =
        mote_cl_scratch(MOTE_CL_SCRATCH_HISTOGRAMS, ((uint64_t)segments.tiles + segments.count) * RADIX);

    MoteClLaunch launch = mote_cl_utility_launch(list, MOTE_CL_COUNT_DIGITS, segments, offset);
    mote_cl_add_launch(list, &launch);
    mote_cl_pass(list, histograms);
    mote_cl_pass(list, from);

    launch = mote_cl_utility_launch(list, MOTE_CL_SCAN_DIGITS, segments, offset);
    launch.grid.groups = segments.count;
    launch.grid.layers = RADIX;
    mote_cl_add_launch(list, &launch);
    mote_cl_pass(list, histograms);

    launch = mote_cl_utility_launch(list, MOTE_CL_SCATTER_DIGITS, segments, offset);
    mote_cl_add_launch(list, &launch);
    mote_cl_pass(list, histograms);
    mote_cl_pass(list, to);
    mote_cl_pass(list, from);
}

MoteClBuffer mote_cl_record_sort(MoteClList *list, const MoteClSort *sort, uint32_t bits) {
    const MoteClBuffer buffers[2] = {mote_cl_pairs(sort),
                                     mote_cl_scratch(MOTE_CL_SCRATCH_OTHER_PAIRS, 2 * sort->pair_count)};
    uint32_t side = 0;
    for (uint32_t shift = 0; sort->sides[LONG].tiles > 0 && shift < bits; shift += RADIX_BITS, side = 1 - side) {
        record_pass(list, sort->sides[LONG], shift, buffers[1 - side], buffers[side]);
    }
    if (sort->sides[SHORT].tiles > 0) {
        const SortArguments arguments = {.shift = bits};
        MoteClLaunch launch = mote_cl_utility_launch(list, MOTE_CL_SORT_SHORT, sort->sides[SHORT],
                                                     mote_cl_add_arguments(list, &arguments, sizeof arguments));
        mote_cl_add_launch(list, &launch);
        mote_cl_pass(list, buffers[side]);
        mote_cl_pass(list, buffers[0]);
    }
    return buffers[side];
}
