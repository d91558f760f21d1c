// The data that the host and the kernels share, in the common subset of C11 and OpenCL C.
#ifndef MOTE_BACKENDS_OPENCL_KERNELS_LAYOUT_H
#define MOTE_BACKENDS_OPENCL_KERNELS_LAYOUT_H

// A plan tells a stage's kernel what to run over. The header comes first, then a PlanView for each set of columns, and
// then the parts that the header locates, in words.
typedef struct PlanHeader {
    uint32_t ranges;      // A PlanRange for each instance, followed by the values that the stage reads of it.
    uint32_t range_words; // From one to the next.
    uint32_t tiles;       // A tile is the elements of one work-group. For each, the range that it is part of.
    uint32_t births;
} PlanHeader;

typedef struct PlanView {
    uint64_t offset;
    uint64_t stride;
} PlanView;

typedef struct PlanRange {
    uint32_t start; // The first row that runs,
    uint32_t count; // and how many do.
    uint32_t first_tile;
    uint32_t old_count;
    uint32_t first_id;
    uint32_t first_births;
    uint32_t births_count;
    uint32_t has_budget;
    float delta_time;
} PlanRange;

// The words that come back. The first keep a launch with loops short: its groups take tiles in turn, until the passes
// that it is allowed are spent. Then come those of each range.
enum { PACE_TILES_TAKEN, PACE_PASSES_LEFT, PACE_SPENT, PACE_WORDS };
enum { OUTCOME_FAULT, OUTCOME_BUDGET_LOW, OUTCOME_BUDGET_HIGH, OUTCOME_SURVIVORS, OUTCOME_WORDS };

LANE_FN size_t outcome_at(uint32_t range) { return PACE_WORDS + (size_t)range * OUTCOME_WORDS; }

// An element reports its loop passes only once it has made this many.
enum { UNREPORTED_PASSES = 64 };

// Copies of values in vm/, which kernels cannot include.
enum { KERNEL_FAULT_LOOP = 1, KERNEL_FAULT_BUDGET = 2, KERNEL_MAX_LOOP_PASSES = 1048576 };

// The kernels that serve all effects give each work-item a strip of rows, and close gaps a chunk to a work-group.
enum { STRIP_ROWS = 16, CHUNK_ROWS = 65536, MAX_GROUP_SIZE = 256 };

// Consecutive rows. Strips and chunks are numbered through all segments of a launch.
typedef struct Segment {
    uint32_t start;
    uint32_t count;
    uint32_t from; // The row that a copy takes them from, or SEGMENT_FROM_ZERO.
    uint32_t first_strip;
    uint32_t first_chunk;
} Segment;

#define SEGMENT_FROM_ZERO 0xffffffffU

// Which side of a copy is scratch memory, where the strips lie one after another.
enum { COPY_DIRECT, COPY_TO_SCRATCH, COPY_FROM_SCRATCH };

// What the self-test works out for each sample.
enum { PROBE_MULTIPLY_ADD, PROBE_DIVIDE, PROBE_SQRT, PROBE_COUNT };

#endif
