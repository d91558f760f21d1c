// Copies rows, resolves scatter sums and builds neighbour tables: the host's side of kernels/columns.cl and
// kernels/neighbors.cl.
#include "backends/opencl/device/segments.h"

static bool launch_copy(const MoteClSegments *segments, MoteColumns to, MoteColumns from, uint32_t mode,
                        MoteError *error) {
    MoteClLaunch launch = mote_cl_segments_begin(segments, MOTE_CL_COPY_ROWS);
    mote_cl_pass_columns(&launch, to);
    mote_cl_pass_columns(&launch, from);
    mote_cl_pass_word(&launch, to.count);
    mote_cl_pass_word(&launch, mode);
    size_t groups = (size_t)mote_cl_divide_up(segments->strips, MOTE_CL_STRIPS_PER_GROUP);
    return mote_cl_segments_launch(segments, &launch, mote_cl_column_layers(launch.queue, groups, to.count), error);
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
    MoteClBackend *opencl = (MoteClBackend *)backend;
    MoteClSegments segments;
    if (!mote_cl_segments_of_moves(opencl, moves, to.count > 0 ? move_count : 0, &segments, error)) {
        return false;
    }
    if (segments.strips == 0) {
        return true;
    }
    if (!any_move_overlaps(to, from, moves, move_count)) {
        return launch_copy(&segments, to, from, COPY_DIRECT, error);
    }
    uint64_t rows = mote_cl_segments_rows(&segments);
    if (!mote_cl_queue_reserve(&opencl->queue, MOTE_CL_SCRATCH_TEMPORARY, rows * to.count, error)) {
        return false;
    }
    MoteColumns temporary = {(MoteBuffer *)(void *)opencl->queue.scratch[MOTE_CL_SCRATCH_TEMPORARY], 0, rows, to.count};
    return launch_copy(&segments, temporary, from, COPY_TO_SCRATCH, error) &&
           launch_copy(&segments, to, temporary, COPY_FROM_SCRATCH, error);
}

bool mote_opencl_resolve_sums(MoteBackend *backend, MoteColumns cells, MoteColumns sums, bool is_float,
                              const MoteRange *ranges, uint32_t range_count, MoteError *error) {
    MoteClSegments segments;
    if (!mote_cl_segments_of_ranges((MoteClBackend *)backend, ranges, range_count, false, &segments, error)) {
        return false;
    }
    MoteClLaunch launch = mote_cl_segments_begin(&segments, MOTE_CL_RESOLVE_SUMS);
    mote_cl_pass_column(&launch, cells);
    mote_cl_pass_columns(&launch, sums);
    mote_cl_pass_word(&launch, is_float);
    return segments.strips == 0 || mote_cl_segments_launch(&segments, &launch, 1, error);
}

static MoteClLaunch begin_with_positions(const MoteClSegments *segments, MoteClUtility utility, MoteColumns table,
                                         MoteColumns positions) {
    MoteClLaunch launch = mote_cl_segments_begin(segments, utility);
    mote_cl_pass_columns(&launch, table);
    mote_cl_pass_columns(&launch, positions);
    return launch;
}

bool mote_opencl_build_neighbors(MoteBackend *backend, MoteColumns table, MoteColumns positions, float cell_size,
                                 const MoteRange *ranges, uint32_t range_count, MoteError *error) {
    MoteClBackend *opencl = (MoteClBackend *)backend;
    MoteClSegments segments;
    if (!mote_cl_segments_of_ranges(opencl, ranges, range_count, false, &segments, error) ||
        !mote_cl_segments_reserve_keys(&segments, error)) {
        return false;
    }
    if (segments.strips == 0) {
        return true;
    }
    MoteClScratch keys = MOTE_CL_SCRATCH_LIST;
    MoteClLaunch sort = begin_with_positions(&segments, MOTE_CL_SORT_STRIPS, table, positions);
    mote_cl_pass_word(&sort, bits_of(cell_size));
    mote_cl_pass_scratch(&sort, keys);
    if (!mote_cl_segments_launch(&segments, &sort, 1, error) || !mote_cl_segments_merge_keys(&segments, &keys, error)) {
        return false;
    }
    MoteClLaunch fill = begin_with_positions(&segments, MOTE_CL_FILL_NEIGHBORS, table, positions);
    mote_cl_pass_scratch(&fill, keys);
    return mote_cl_segments_launch(&segments, &fill, 1, error);
}
