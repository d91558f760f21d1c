// Copying, settling and building neighbour tables: the host's side of kernels/columns.cl and kernels/neighbors.cl.
#include "backends/opencl/device/segments.h"

enum { STRIPS_IN_A_GROUP = 64 };

static bool launch_copy(const MoteSegments *segments, MoteColumns to, MoteColumns from, uint32_t mode,
                        MoteError *error) {
    MoteLaunch launch = mote_segments_begin(segments, MOTE_SERVICE_COPY_ROWS);
    mote_pass_columns(&launch, to);
    mote_pass_columns(&launch, from);
    mote_pass_word(&launch, to.count);
    mote_pass_word(&launch, mode);
    size_t groups = (size_t)mote_divide_up(segments->strips, STRIPS_IN_A_GROUP);
    return mote_segments_launch(segments, &launch, mote_column_layers(launch.queue, groups, to.count), error);
}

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
    MoteOpencl *opencl = (MoteOpencl *)backend;
    MoteSegments segments;
    if (!mote_segments_of_moves(opencl, moves, to.count > 0 ? move_count : 0, &segments, error)) {
        return false;
    }
    if (segments.strips == 0) {
        return true;
    }
    if (!any_move_overlaps(to, from, moves, move_count)) {
        return launch_copy(&segments, to, from, COPY_DIRECT, error);
    }
    uint64_t rows = mote_segments_rows(&segments);
    if (!mote_queue_reserve(&opencl->queue, MOTE_SCRATCH_SPARE, rows * to.count, error)) {
        return false;
    }
    MoteColumns spare = {(MoteBuffer *)(void *)opencl->queue.scratch[MOTE_SCRATCH_SPARE], 0, rows, to.count};
    return launch_copy(&segments, spare, from, COPY_TO_SCRATCH, error) &&
           launch_copy(&segments, to, spare, COPY_FROM_SCRATCH, error);
}

bool mote_opencl_resolve_sums(MoteBackend *backend, MoteColumns cells, MoteColumns sums, bool is_float,
                              const MoteRange *ranges, uint32_t range_count, MoteError *error) {
    MoteSegments segments;
    if (!mote_segments_of_ranges((MoteOpencl *)backend, ranges, range_count, false, &segments, error)) {
        return false;
    }
    MoteLaunch launch = mote_segments_begin(&segments, MOTE_SERVICE_RESOLVE_SUMS);
    mote_pass_column(&launch, cells);
    mote_pass_columns(&launch, sums);
    mote_pass_word(&launch, is_float);
    return segments.strips == 0 || mote_segments_launch(&segments, &launch, 1, error);
}

static MoteLaunch begin_with_positions(const MoteSegments *segments, MoteService service, MoteColumns table,
                                       MoteColumns positions) {
    MoteLaunch launch = mote_segments_begin(segments, service);
    mote_pass_columns(&launch, table);
    mote_pass_columns(&launch, positions);
    return launch;
}

bool mote_opencl_build_neighbors(MoteBackend *backend, MoteColumns table, MoteColumns positions, float cell_size,
                                 const MoteRange *ranges, uint32_t range_count, MoteError *error) {
    MoteOpencl *opencl = (MoteOpencl *)backend;
    MoteSegments segments;
    if (!mote_segments_of_ranges(opencl, ranges, range_count, false, &segments, error) ||
        !mote_segments_reserve_keys(&segments, error)) {
        return false;
    }
    if (segments.strips == 0) {
        return true;
    }
    MoteScratch keys = MOTE_SCRATCH_LIST;
    MoteLaunch sort = begin_with_positions(&segments, MOTE_SERVICE_SORT_STRIPS, table, positions);
    mote_pass_word(&sort, bits_of(cell_size));
    mote_pass_scratch(&sort, keys);
    if (!mote_segments_launch(&segments, &sort, 1, error) || !mote_segments_merge_keys(&segments, &keys, error)) {
        return false;
    }
    MoteLaunch fill = begin_with_positions(&segments, MOTE_SERVICE_FILL_NEIGHBORS, table, positions);
    mote_pass_scratch(&fill, keys);
    return mote_segments_launch(&segments, &fill, 1, error);
}
