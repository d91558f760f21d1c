// Copies rows and resolves scatter sums: the host's side of kernels/columns.cl.
#include "backends/opencl/device/opencl.h"

_Static_assert(SEGMENT_FROM_ZERO == MOTE_NONE, "a move's `from` is passed on as it is");

size_t mote_cl_column_layers(const MoteClQueue *queue, size_t groups, uint32_t columns) {
    size_t wanted = (size_t)mote_cl_divide_up(queue->saturating_groups, groups > 0 ? groups : 1);
    return wanted < columns ? wanted : columns;
}

void mote_cl_record_copy(MoteClList *list, MoteClSegments segments, MoteClColumns to, MoteClColumns from,
                         uint32_t columns, uint32_t mode) {
    const CopyArguments arguments = {.to = to.view, .from = from.view, .columns = columns, .mode = mode};
    MoteClLaunch launch = mote_cl_utility_launch(list, MOTE_CL_COPY_ROWS, segments,
                                                 mote_cl_add_arguments(list, &arguments, sizeof arguments));
    launch.grid.layers = mote_cl_column_layers(list->queue, launch.grid.groups, columns);
    mote_cl_add_launch(list, &launch);
    mote_cl_pass(list, to.buffer);
    mote_cl_pass(list, from.buffer);
}

// Returns whether a move may write rows that it also reads. Work-items run in any order, so such a copy must go through
// a temporary buffer.
static bool any_move_overlaps(MoteColumns to, MoteColumns from, const MoteMove *moves, uint32_t move_count) {
    for (const MoteMove *move = moves; to.buffer == from.buffer && move < moves + move_count; move++) {
        uint64_t target = to.offset + move->to;
        uint64_t source = from.offset + move->from;
        bool near = (target < source ? source - target : target - source) < move->count;
        if (move->from != MOTE_NONE && (near || to.stride != from.stride)) {
            return true;
        }
    }
    return false;
}

bool mote_opencl_copy(MoteBackend *backend, MoteColumns to, MoteColumns from, const MoteMove *moves,
                      uint32_t move_count, MoteError *error) {
    MoteClList *list = mote_opencl_begin_operation(backend);
    MoteClSegments segments = {.tile_rows = mote_cl_utility_tile_rows(list)};
    for (const MoteMove *move = moves; to.count > 0 && move < moves + move_count; move++) {
        Segment segment = {.start = move->to, .count = move->count, .position = move->from};
        mote_cl_add_segment(list, &segments, &segment, sizeof segment, move->count);
    }
    if (segments.tiles > 0 && any_move_overlaps(to, from, moves, move_count)) {
        MoteClColumns temporary = mote_cl_temporary_side(segments, to.count);
        mote_cl_record_copy(list, segments, temporary, mote_cl_side_of(from), to.count, COPY_TO_SCRATCH);
        mote_cl_record_copy(list, segments, mote_cl_side_of(to), temporary, to.count, COPY_FROM_SCRATCH);
    } else if (segments.tiles > 0) {
        mote_cl_record_copy(list, segments, mote_cl_side_of(to), mote_cl_side_of(from), to.count, COPY_DIRECT);
    }
    return mote_opencl_end_operation(backend, error);
}

bool mote_opencl_resolve_sums(MoteBackend *backend, MoteColumns cells, MoteColumns sums, bool is_float,
                              const MoteRange *ranges, uint32_t range_count, MoteError *error) {
    MoteClList *list = mote_opencl_begin_operation(backend);
    MoteClSegments segments = {.tile_rows = mote_cl_utility_tile_rows(list)};
    for (const MoteRange *range = ranges; range < ranges + range_count; range++) {
        Segment segment = {.start = range->start, .count = range->count};
        mote_cl_add_segment(list, &segments, &segment, sizeof segment, range->count);
    }
    if (segments.tiles > 0) {
        const SumArguments arguments = {mote_cl_view_of(cells), mote_cl_view_of(sums), is_float};
        MoteClLaunch launch = mote_cl_utility_launch(list, MOTE_CL_RESOLVE_SUMS, segments,
                                                     mote_cl_add_arguments(list, &arguments, sizeof arguments));
        mote_cl_add_launch(list, &launch);
        mote_cl_pass(list, mote_cl_columns(cells));
        mote_cl_pass(list, mote_cl_columns(sums));
    }
    return mote_opencl_end_operation(backend, error);
}
