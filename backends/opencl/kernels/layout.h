// The data that the host and the kernels share, in the common subset of C11 and OpenCL C.
#ifndef MOTE_BACKENDS_OPENCL_KERNELS_LAYOUT_H
#define MOTE_BACKENDS_OPENCL_KERNELS_LAYOUT_H

// A launch plan tells a stage's kernel which rows to run. A tile is the elements of one work-group, which all belong to
// one range. The plan is an array of words with these parts, whose offsets in the header are in words:
//
//   | PlanHeader | a PlanView for each binding | ranges | tiles | births |
typedef struct PlanHeader {
    uint32_t ranges;      // The offset of the ranges. Each is a PlanRange and then its instance's inputs.
    uint32_t range_words; // The words from one range to the next.
    uint32_t tiles;       // The offset of the tiles. Each is the index of its range.
    uint32_t births;      // The offset of the MoteBirths of a particle_spawn stage.
} PlanHeader;

typedef struct PlanView {
    uint64_t offset;
    uint64_t stride;
} PlanView;

// Members without a comment are copied from the MoteRange.
typedef struct PlanRange {
    uint32_t start;      // The first row that runs.
    uint32_t count;      // The number of rows that run.
    uint32_t first_tile; // The number of the range's first tile.
    uint32_t old_count;
    uint32_t first_id;
    uint32_t first_index;
    uint32_t first_births;
    uint32_t births_count;
    uint32_t limits_passes; // Whether the instance has a budget of loop passes.
    uint32_t limits_work;   // Whether it has a budget of work.
    float delta_time;       // The DeltaTime of an element that is not newborn.
} PlanRange;

// The outcomes are the words that the host reads back after a stage. They open with the throttle, which keeps a launch
// with loops short (see meter.cl). Then each range has OUTCOME_WORDS, from outcome_at on.
enum { THROTTLE_TILES_CLAIMED, THROTTLE_PASSES_LEFT, THROTTLE_EXHAUSTED, THROTTLE_WORDS };
// A budget takes two words, the low one first.
enum { OUTCOME_FAULT, OUTCOME_PASSES_LEFT, OUTCOME_WORK_LEFT = 3, OUTCOME_SURVIVORS = 5, OUTCOME_WORDS };

LANE_FN size_t outcome_at(uint32_t range) { return THROTTLE_WORDS + (size_t)range * OUTCOME_WORDS; }

// An element first reports its loop passes once it has made this many, and its work whenever it has this much.
enum { UNREPORTED_PASSES = 64, UNREPORTED_WORK = 4096 };

// Copies of values in vm/, which kernels cannot include.
enum { KERNEL_FAULT_LOOP = 1, KERNEL_FAULT_BUDGET = 2, KERNEL_MAX_LOOP_PASSES = 1048576 };

// Utility kernels work on segments, which are cut into strips and chunks. A work-item handles a strip. In compaction, a
// work-group handles a chunk.
enum { STRIP_ROWS = 16, CHUNK_ROWS = 65536, MAX_GROUP_SIZE = 256 };

// Consecutive rows: a range, or the target of a move. Strips and chunks are numbered through all segments of a launch.
typedef struct Segment {
    uint32_t start;
    uint32_t count;
    uint32_t from; // The first row that a copy reads, or SEGMENT_FROM_ZERO to write zeros.
    uint32_t first_strip;
    uint32_t first_chunk;
} Segment;

#define SEGMENT_FROM_ZERO 0xffffffffU

// The mode of a copy says which side is a scratch buffer, where the strips lie one after another.
enum { COPY_DIRECT, COPY_TO_SCRATCH, COPY_FROM_SCRATCH };

// The results that the self-test computes for each sample.
enum { PROBE_MULTIPLY_ADD, PROBE_DIVIDE, PROBE_SQRT, PROBE_COUNT };

#endif
