// Cuts ranges and moves into strips and chunks, and runs the merge passes of a sort over them.
#include "backends/opencl/device/segments.h"

#include <assert.h>

_Static_assert(SEGMENT_FROM_ZERO == MOTE_NONE, "a move's `from` is passed on as it is");

static Segment *begin_segments(MoteClBackend *opencl, uint32_t count, MoteClSegments *segments, MoteError *error) {
    *segments = (MoteClSegments){.opencl = opencl};
    return mote_cl_queue_begin_upload(&opencl->queue, (size_t)count * MOTE_CL_WORDS_OF(Segment), error);
}

static void add_segment(MoteClSegments *segments, Segment *staged, MoteMove rows) {
    staged[segments->count++] = (Segment){rows.to, rows.count, rows.from, segments->strips, segments->chunks};
    segments->strips += (uint32_t)mote_cl_divide_up(rows.count, STRIP_ROWS);
    segments->chunks += (uint32_t)mote_cl_divide_up(rows.count, CHUNK_ROWS);
    segments->longest = rows.count > segments->longest ? rows.count : segments->longest;
}

static bool upload_segments(const MoteClSegments *segments, const Segment *staged, MoteError *error) {
    return segments->strips == 0 || mote_cl_queue_upload(&segments->opencl->queue, MOTE_CL_SCRATCH_SEGMENTS, staged,
                                                         (size_t)segments->count * MOTE_CL_WORDS_OF(Segment), error);
}

bool mote_cl_segments_of_ranges(MoteClBackend *opencl, const MoteRange *ranges, uint32_t range_count, bool only_newborn,
                                MoteClSegments *segments, MoteError *error) {
    Segment *staged = begin_segments(opencl, range_count, segments, error);
    for (uint32_t i = 0; staged && i < range_count; i++) {
        uint32_t skipped = only_newborn ? ranges[i].old_count : 0;
        add_segment(segments, staged, (MoteMove){.to = ranges[i].start + skipped, .count = ranges[i].count - skipped});
    }
    return staged && upload_segments(segments, staged, error);
}

bool mote_cl_segments_of_moves(MoteClBackend *opencl, const MoteMove *moves, uint32_t move_count,
                               MoteClSegments *segments, MoteError *error) {
    Segment *staged = begin_segments(opencl, move_count, segments, error);
    for (uint32_t i = 0; staged && i < move_count; i++) {
        add_segment(segments, staged, moves[i]);
    }
    return staged && upload_segments(segments, staged, error);
}

MoteClLaunch mote_cl_segments_begin(const MoteClSegments *segments, MoteClUtility utility) {
    MoteClLaunch launch = {.queue = &segments->opencl->queue, .kernel = &segments->opencl->utilities[utility]};
    mote_cl_pass_scratch(&launch, MOTE_CL_SCRATCH_SEGMENTS);
    mote_cl_pass_word(&launch, segments->count);
    return launch;
}

bool mote_cl_segments_launch(const MoteClSegments *segments, MoteClLaunch *launch, size_t layers, MoteError *error) {
    size_t group_size = mote_cl_group_size(launch->kernel, MOTE_CL_STRIPS_PER_GROUP);
    return mote_cl_launch(launch, (size_t)mote_cl_divide_up(segments->strips, group_size), group_size, layers, error);
}

size_t mote_cl_column_layers(const MoteClQueue *queue, size_t groups, uint32_t columns) {
    assert(groups > 0);
    size_t wanted = (size_t)mote_cl_divide_up(queue->saturating_groups, groups);
    return wanted < columns ? wanted : columns;
}

bool mote_cl_segments_reserve_keys(const MoteClSegments *segments, MoteError *error) {
    uint64_t words = mote_cl_segments_rows(segments) * MOTE_CL_WORDS_OF(cl_ulong2);
    return mote_cl_queue_reserve(&segments->opencl->queue, MOTE_CL_SCRATCH_LIST, words, error) &&
           mote_cl_queue_reserve(&segments->opencl->queue, MOTE_CL_SCRATCH_TEMPORARY, words, error);
}

bool mote_cl_segments_merge_keys(const MoteClSegments *segments, MoteClScratch *keys, MoteError *error) {
    assert(*keys == MOTE_CL_SCRATCH_LIST || *keys == MOTE_CL_SCRATCH_TEMPORARY);
    for (uint32_t width = STRIP_ROWS; width < segments->longest; width *= 2) {
        MoteClScratch merged = *keys == MOTE_CL_SCRATCH_LIST ? MOTE_CL_SCRATCH_TEMPORARY : MOTE_CL_SCRATCH_LIST;
        MoteClLaunch launch = mote_cl_segments_begin(segments, MOTE_CL_MERGE_RUNS);
        mote_cl_pass_scratch(&launch, *keys);
        mote_cl_pass_word(&launch, width);
        mote_cl_pass_scratch(&launch, merged);
        if (!mote_cl_segments_launch(segments, &launch, 1, error)) {
            return false;
        }
        *keys = merged;
    }
    return true;
}
