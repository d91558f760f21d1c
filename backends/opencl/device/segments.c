// Cutting ranges and moves into strips and chunks.
#include "backends/opencl/device/segments.h"

_Static_assert(SEGMENT_FROM_ZERO == MOTE_NONE, "a move's `from` is passed on as it is");

enum { SEGMENT_WORDS = sizeof(Segment) / sizeof(uint32_t), STRIP_GROUP_SIZE = 64 };

static Segment *stage_segments(MoteOpencl *opencl, uint32_t count, MoteSegments *segments, MoteError *error) {
    *segments = (MoteSegments){.opencl = opencl};
    return mote_queue_stage(&opencl->queue, (size_t)count * SEGMENT_WORDS, error);
}

static void add_segment(MoteSegments *segments, Segment *staged, MoteMove rows) {
    staged[segments->count++] = (Segment){rows.to, rows.count, rows.from, segments->strips, segments->chunks};
    segments->strips += (uint32_t)mote_divide_up(rows.count, STRIP_ROWS);
    segments->chunks += (uint32_t)mote_divide_up(rows.count, CHUNK_ROWS);
    segments->longest = rows.count > segments->longest ? rows.count : segments->longest;
}

static bool upload_segments(const MoteSegments *segments, const Segment *staged, MoteError *error) {
    return segments->strips == 0 || mote_queue_upload(&segments->opencl->queue, MOTE_SCRATCH_SEGMENTS, staged,
                                                      (size_t)segments->count * SEGMENT_WORDS, error);
}

bool mote_segments_of_ranges(MoteOpencl *opencl, const MoteRange *ranges, uint32_t range_count, bool only_newborn,
                             MoteSegments *segments, MoteError *error) {
    Segment *staged = stage_segments(opencl, range_count, segments, error);
    for (uint32_t i = 0; staged && i < range_count; i++) {
        uint32_t skipped = only_newborn ? ranges[i].old_count : 0;
        add_segment(segments, staged, (MoteMove){.to = ranges[i].start + skipped, .count = ranges[i].count - skipped});
    }
    return staged && upload_segments(segments, staged, error);
}

bool mote_segments_of_moves(MoteOpencl *opencl, const MoteMove *moves, uint32_t move_count, MoteSegments *segments,
                            MoteError *error) {
    Segment *staged = stage_segments(opencl, move_count, segments, error);
    for (uint32_t i = 0; staged && i < move_count; i++) {
        add_segment(segments, staged, moves[i]);
    }
    return staged && upload_segments(segments, staged, error);
}

MoteLaunch mote_segments_begin(const MoteSegments *segments, MoteService service) {
    MoteLaunch launch = {.queue = &segments->opencl->queue, .kernel = &segments->opencl->services[service]};
    mote_pass_scratch(&launch, MOTE_SCRATCH_SEGMENTS);
    mote_pass_word(&launch, segments->count);
    return launch;
}

bool mote_segments_launch(const MoteSegments *segments, MoteLaunch *launch, size_t layers, MoteError *error) {
    size_t group_size = mote_group_size(launch->kernel, STRIP_GROUP_SIZE);
    return mote_launch(launch, (size_t)mote_divide_up(segments->strips, group_size), group_size, layers, error);
}

size_t mote_column_layers(const MoteQueue *queue, size_t groups, uint32_t columns) {
    size_t wanted = (size_t)mote_divide_up(queue->plenty_of_groups, groups);
    return wanted < columns ? wanted : columns;
}

bool mote_segments_reserve_keys(const MoteSegments *segments, MoteError *error) {
    uint64_t words = mote_segments_rows(segments) * (sizeof(cl_ulong2) / sizeof(uint32_t));
    return mote_queue_reserve(&segments->opencl->queue, MOTE_SCRATCH_LIST, words, error) &&
           mote_queue_reserve(&segments->opencl->queue, MOTE_SCRATCH_SPARE, words, error);
}

bool mote_segments_merge_keys(const MoteSegments *segments, MoteScratch *keys, MoteError *error) {
    for (uint32_t width = STRIP_ROWS; width < segments->longest; width *= 2) {
        MoteScratch merged = *keys == MOTE_SCRATCH_LIST ? MOTE_SCRATCH_SPARE : MOTE_SCRATCH_LIST;
        MoteLaunch launch = mote_segments_begin(segments, MOTE_SERVICE_MERGE_RUNS);
        mote_pass_scratch(&launch, *keys);
        mote_pass_word(&launch, width);
        mote_pass_scratch(&launch, merged);
        if (!mote_segments_launch(segments, &launch, 1, error)) {
            return false;
        }
        *keys = merged;
    }
    return true;
}
