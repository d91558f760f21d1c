// Removes killed elements and lists the rows that have events: the host's side of kernels/compaction.cl.
#include "backends/opencl/device/compaction.h"

#include <assert.h>

// Fills in MOTE_CL_SCRATCH_MASKS and MOTE_CL_SCRATCH_PREFIX_SUMS for the rows whose word in `column` is a positive int.
// Unless `outcomes` is NULL, it gets the number of such rows in each segment.
static bool mask_and_scan(const MoteClSegments *segments, MoteColumns column, cl_mem outcomes, MoteError *error) {
    MoteClQueue *queue = &segments->opencl->queue;
    if (!mote_cl_queue_reserve(queue, MOTE_CL_SCRATCH_MASKS, segments->strips, error) ||
        !mote_cl_queue_reserve(queue, MOTE_CL_SCRATCH_PREFIX_SUMS, (uint64_t)segments->strips + 1, error)) {
        return false;
    }
    MoteClLaunch mask = mote_cl_segments_begin(segments, MOTE_CL_MASK_STRIPS);
    mote_cl_pass_column(&mask, column);
    mote_cl_pass_scratch(&mask, MOTE_CL_SCRATCH_MASKS);

    MoteClLaunch scan = mote_cl_segments_begin(segments, MOTE_CL_SCAN_STRIPS);
    mote_cl_pass_scratch(&scan, MOTE_CL_SCRATCH_MASKS);
    mote_cl_pass_word(&scan, segments->strips);
    mote_cl_pass_scratch(&scan, MOTE_CL_SCRATCH_PREFIX_SUMS);
    mote_cl_pass_buffer(&scan, outcomes);
    return mote_cl_segments_launch(segments, &mask, 1, error) &&
           mote_cl_launch(&scan, 1, queue->is_cpu ? 1 : scan.kernel->max_group_size, 1, error);
}

bool mote_cl_count_survivors(const MoteClSegments *segments, MoteError *error) {
    const cl_mem *scratch = segments->opencl->queue.scratch;
    MoteColumns alive = {.buffer = (MoteBuffer *)(void *)scratch[MOTE_CL_SCRATCH_ALIVE], .count = 1};
    return mask_and_scan(segments, alive, scratch[MOTE_CL_SCRATCH_OUTCOMES], error);
}

static MoteClLaunch begin_moving(const MoteClSegments *segments, MoteClUtility utility, MoteColumns columns,
                                 uint32_t spill_rows) {
    MoteClLaunch launch = mote_cl_segments_begin(segments, utility);
    mote_cl_pass_columns(&launch, columns);
    mote_cl_pass_word(&launch, columns.count);
    mote_cl_pass_scratch(&launch, MOTE_CL_SCRATCH_MASKS);
    mote_cl_pass_scratch(&launch, MOTE_CL_SCRATCH_PREFIX_SUMS);
    mote_cl_pass_scratch(&launch, MOTE_CL_SCRATCH_TEMPORARY);
    mote_cl_pass_word(&launch, spill_rows);
    return launch;
}

static bool compact_chunks(const MoteClSegments *segments, MoteColumns columns, uint32_t spill_rows, MoteError *error) {
    MoteClLaunch launch = begin_moving(segments, MOTE_CL_COMPACT_CHUNKS, columns, spill_rows);
    size_t wanted = segments->strips <= (uint64_t)segments->chunks * MOTE_CL_SMALL_GROUP_SIZE ? MOTE_CL_SMALL_GROUP_SIZE
                                                                                              : MAX_GROUP_SIZE;
    size_t group_size = launch.queue->is_cpu ? 1 : mote_cl_group_size(launch.kernel, wanted);
    return mote_cl_launch(&launch, segments->chunks, group_size,
                          mote_cl_column_layers(launch.queue, segments->chunks, columns.count), error);
}

bool mote_cl_compact_survivors(const MoteClSegments *segments, MoteColumns columns, uint32_t max_killed,
                               MoteError *error) {
    assert(segments->chunks >= segments->count && max_killed <= segments->longest);
    if (segments->longest <= CHUNK_ROWS) {
        return compact_chunks(segments, columns, 0, error);
    }
    // A chunk spills at most as many rows as were killed before it, plus the rest of one strip.
    uint32_t spill_rows = max_killed + STRIP_ROWS < CHUNK_ROWS ? max_killed + STRIP_ROWS : CHUNK_ROWS;
    uint64_t words = (uint64_t)(segments->chunks - segments->count) * columns.count * spill_rows;
    if (!mote_cl_queue_reserve(&segments->opencl->queue, MOTE_CL_SCRATCH_TEMPORARY, words, error) ||
        !compact_chunks(segments, columns, spill_rows, error)) {
        return false;
    }
    MoteClLaunch launch = begin_moving(segments, MOTE_CL_RESTORE_SPILLED, columns, spill_rows);
    return mote_cl_segments_launch(segments, &launch, 1, error);
}

static bool fetch_selected(const MoteClSegments *segments, MoteColumns column, uint32_t count, MoteError *error) {
    MoteClBackend *opencl = segments->opencl;
    size_t words = (size_t)count * MOTE_CL_WORDS_OF(MoteSelected);
    if (!mote_reserve(&opencl->queue.allocator, &opencl->selected, count, sizeof(MoteSelected))) {
        return mote_fail_memory(error);
    }
    if (!mote_cl_queue_reserve(&opencl->queue, MOTE_CL_SCRATCH_LIST, words, error)) {
        return false;
    }
    MoteClLaunch launch = mote_cl_segments_begin(segments, MOTE_CL_LIST_SELECTED);
    mote_cl_pass_column(&launch, column);
    mote_cl_pass_scratch(&launch, MOTE_CL_SCRATCH_MASKS);
    mote_cl_pass_scratch(&launch, MOTE_CL_SCRATCH_PREFIX_SUMS);
    mote_cl_pass_scratch(&launch, MOTE_CL_SCRATCH_LIST);
    return mote_cl_segments_launch(segments, &launch, 1, error) &&
           mote_cl_queue_read_scratch(&opencl->queue, MOTE_CL_SCRATCH_LIST, 0, words * sizeof(uint32_t),
                                      opencl->selected, error);
}

bool mote_opencl_select(MoteBackend *backend, MoteColumns column, const MoteRange *ranges, uint32_t range_count,
                        const MoteSelected **selected, size_t *selected_count, MoteError *error) {
    MoteClBackend *opencl = (MoteClBackend *)backend;
    MoteClSegments segments;
    uint32_t count = 0;
    if (!mote_cl_segments_of_ranges(opencl, ranges, range_count, false, &segments, error)) {
        return false;
    }
    if (segments.strips > 0 && (!mask_and_scan(&segments, column, NULL, error) ||
                                !mote_cl_queue_read_scratch(&opencl->queue, MOTE_CL_SCRATCH_PREFIX_SUMS,
                                                            segments.strips, sizeof count, &count, error))) {
        return false;
    }
    if (count > 0 && !fetch_selected(&segments, column, count, error)) {
        return false;
    }
    *selected = opencl->selected;
    *selected_count = count;
    return true;
}
