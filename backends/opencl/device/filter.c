// Removing the killed, and listing events: the host's side of kernels/filter.cl.
#include "backends/opencl/device/filter.h"

enum { SMALL_GROUP_SIZE = 32 };

// Fills in MOTE_SCRATCH_MARKS and MOTE_SCRATCH_RANKS. `outcomes` may be NULL.
static bool mark_and_rank(const MoteSegments *segments, MoteColumns column, cl_mem outcomes, MoteError *error) {
    MoteQueue *queue = &segments->opencl->queue;
    if (!mote_queue_reserve(queue, MOTE_SCRATCH_MARKS, segments->strips, error) ||
        !mote_queue_reserve(queue, MOTE_SCRATCH_RANKS, (uint64_t)segments->strips + 1, error)) {
        return false;
    }
    MoteLaunch mark = mote_segments_begin(segments, MOTE_SERVICE_MARK_ROWS);
    mote_pass_column(&mark, column);
    mote_pass_scratch(&mark, MOTE_SCRATCH_MARKS);

    MoteLaunch rank = mote_segments_begin(segments, MOTE_SERVICE_RANK_STRIPS);
    mote_pass_scratch(&rank, MOTE_SCRATCH_MARKS);
    mote_pass_word(&rank, segments->strips);
    mote_pass_scratch(&rank, MOTE_SCRATCH_RANKS);
    mote_pass_buffer(&rank, outcomes);
    return mote_segments_launch(segments, &mark, 1, error) &&
           mote_launch(&rank, 1, queue->is_cpu ? 1 : rank.kernel->max_group_size, 1, error);
}

bool mote_survivors_count(const MoteSegments *segments, MoteError *error) {
    const cl_mem *scratch = segments->opencl->queue.scratch;
    MoteColumns alive = {.buffer = (MoteBuffer *)(void *)scratch[MOTE_SCRATCH_ALIVE], .count = 1};
    return mark_and_rank(segments, alive, scratch[MOTE_SCRATCH_OUTCOMES], error);
}

static MoteLaunch begin_moving(const MoteSegments *segments, MoteService service, MoteColumns columns,
                               uint32_t spill_rows) {
    MoteLaunch launch = mote_segments_begin(segments, service);
    mote_pass_columns(&launch, columns);
    mote_pass_word(&launch, columns.count);
    mote_pass_scratch(&launch, MOTE_SCRATCH_MARKS);
    mote_pass_scratch(&launch, MOTE_SCRATCH_RANKS);
    mote_pass_scratch(&launch, MOTE_SCRATCH_SPARE);
    mote_pass_word(&launch, spill_rows);
    return launch;
}

static bool close_gaps(const MoteSegments *segments, MoteColumns columns, uint32_t spill_rows, MoteError *error) {
    MoteLaunch launch = begin_moving(segments, MOTE_SERVICE_CLOSE_GAPS, columns, spill_rows);
    size_t wanted =
        segments->strips <= (uint64_t)segments->chunks * SMALL_GROUP_SIZE ? SMALL_GROUP_SIZE : MAX_GROUP_SIZE;
    size_t group_size = launch.queue->is_cpu ? 1 : mote_group_size(launch.kernel, wanted);
    return mote_launch(&launch, segments->chunks, group_size,
                       mote_column_layers(launch.queue, segments->chunks, columns.count), error);
}

bool mote_survivors_close_up(const MoteSegments *segments, MoteColumns columns, uint32_t most_dead, MoteError *error) {
    if (segments->longest <= CHUNK_ROWS) {
        return close_gaps(segments, columns, 0, error);
    }
    // A chunk spills no more rows than died before it, rounded up to a strip.
    uint32_t spill_rows = most_dead + STRIP_ROWS < CHUNK_ROWS ? most_dead + STRIP_ROWS : CHUNK_ROWS;
    uint64_t words = (uint64_t)(segments->chunks - segments->count) * columns.count * spill_rows;
    if (!mote_queue_reserve(&segments->opencl->queue, MOTE_SCRATCH_SPARE, words, error) ||
        !close_gaps(segments, columns, spill_rows, error)) {
        return false;
    }
    MoteLaunch launch = begin_moving(segments, MOTE_SERVICE_RETURN_SPILLED, columns, spill_rows);
    return mote_segments_launch(segments, &launch, 1, error);
}

static bool fetch_selected(const MoteSegments *segments, MoteColumns column, uint32_t count, MoteError *error) {
    MoteOpencl *opencl = segments->opencl;
    size_t words = (size_t)count * (sizeof(MoteSelected) / sizeof(uint32_t));
    if (!mote_reserve(&opencl->queue.allocator, &opencl->selected, count, sizeof(MoteSelected))) {
        return mote_fail_memory(error);
    }
    if (!mote_queue_reserve(&opencl->queue, MOTE_SCRATCH_LIST, words, error)) {
        return false;
    }
    MoteLaunch launch = mote_segments_begin(segments, MOTE_SERVICE_LIST_SELECTED);
    mote_pass_column(&launch, column);
    mote_pass_scratch(&launch, MOTE_SCRATCH_MARKS);
    mote_pass_scratch(&launch, MOTE_SCRATCH_RANKS);
    mote_pass_scratch(&launch, MOTE_SCRATCH_LIST);
    return mote_segments_launch(segments, &launch, 1, error) &&
           mote_queue_read_scratch(&opencl->queue, MOTE_SCRATCH_LIST, 0, words, opencl->selected, error);
}

bool mote_opencl_select(MoteBackend *backend, MoteColumns column, const MoteRange *ranges, uint32_t range_count,
                        const MoteSelected **selected, size_t *selected_count, MoteError *error) {
    MoteOpencl *opencl = (MoteOpencl *)backend;
    MoteSegments segments;
    uint32_t count = 0;
    if (!mote_segments_of_ranges(opencl, ranges, range_count, false, &segments, error)) {
        return false;
    }
    if (segments.strips > 0 &&
        (!mark_and_rank(&segments, column, NULL, error) ||
         !mote_queue_read_scratch(&opencl->queue, MOTE_SCRATCH_RANKS, segments.strips, 1, &count, error))) {
        return false;
    }
    if (count > 0 && !fetch_selected(&segments, column, count, error)) {
        return false;
    }
    *selected = opencl->selected;
    *selected_count = count;
    return true;
}
