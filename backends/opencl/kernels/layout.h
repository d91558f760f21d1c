// The data that the host and the kernels share, in the common subset of C11 and OpenCL C.
//
// Every kernel's first arguments are the plan, the results (see opcodes/results.h), and where its Command is in the
// plan. The plan is an array of words that holds all commands of a list, and all that they refer to. Offsets into it
// are in words. A kernel's other arguments are buffers, whose offsets and strides are in the plan too.
#ifndef MOTE_BACKENDS_OPENCL_KERNELS_LAYOUT_H
#define MOTE_BACKENDS_OPENCL_KERNELS_LAYOUT_H

enum { MAX_GROUP_SIZE = 256 };

// A launch works on segments of rows. They are cut into tiles, and each work-group takes one tile.
typedef struct Command {
    uint32_t is_halted; // A count operand. Unless it gives 0, the launch must have no effect.
    uint32_t halt;      // If the command can halt its list, the first of its HALT_WORDS results.
    uint32_t arguments; // The offset of the kernel's own struct, which is aligned for 64 bits.
    uint32_t segments;  // The offset of the first segment.
    // The offset of each tile's segment index. With one segment there is a single entry, and the mask is 0.
    uint32_t tiles;
    uint32_t tile_mask;
    uint32_t segment_words; // The size of a segment, which is a Segment and whatever the kernel adds to it.
    uint32_t tile_rows;
    uint32_t first_tile; // The tile of the first work-group.
    uint32_t padding;
} Command;

// A command halts its list where the host has to step in (see device/submit.c), by making HALT_RAISED nonzero. The
// commands after it read that word, up to and including the next one that can halt, which passes it on. So no launch
// reads a word that it may write.
enum {
    HALT_RAISED,
    HALT_HAS_OPTIONAL, // The list's optional commands after this one are being run, so it need not ask for them.
    // The remaining words throttle a launch with loops (see meter.cl).
    HALT_TILES_CLAIMED,
    HALT_PASSES_LEFT,
    HALT_EXHAUSTED,
    HALT_WORDS
};

// No kernel writes the first result, which count_of may read at any time. The next ones describe the event heap, which
// follows all others. A bump allocator hands it out.
enum { RESULT_ZERO, HEAP_TOP, HEAP_END, HEAP_NEEDED, HEAP_WORDS };

typedef struct Segment {
    uint32_t start;      // The first row.
    uint32_t count;      // A count operand. The tiles cover its upper bound.
    uint32_t first_tile; // Tiles are numbered through all segments.
    uint32_t first_item; // Where its rows begin in a scratch buffer. It is a multiple of STRIP_ROWS.
    uint32_t position;   // Its instance's position in the list. In a copy, the first row that is read.
} Segment;

#define SEGMENT_FROM_ZERO 0xffffffffU // A copy from this row writes zeros.

typedef struct View {
    uint64_t offset;
    uint64_t stride;
} View;

// Stages

// A stage's segment. The values of its instance's `usage.inputs` follow it, with count operands for the counts of
// emitters. Members without a comment are copied from the MoteRange.
typedef struct StageSegment {
    Segment rows;         // The rows that run.
    uint32_t first_chunk; // The number of its first chunk, in a stage that kills.
    uint32_t old_count;
    uint32_t first_id;
    uint32_t first_index;
    uint32_t first_births;
    uint32_t births_count;
    uint32_t known_births;  // The newborns that its MoteBirths cover. The feeds give the others.
    uint32_t limits_passes; // Whether the instance has a budget of loop passes.
    float delta_time;       // The DeltaTime of an element that is not newborn.
} StageSegment;

// A View for each of the kernel's bindings follows this. The offsets of two columns come next for each slot of
// `usage.read_copy`, in 64 bits: the one that is read, and the one that is written.
typedef struct StageArguments {
    uint32_t number;      // The run's number in the list.
    uint32_t limits_work; // Whether the instances have budgets of work.
    // These three are the first words of results.
    uint32_t accounts;
    uint32_t usage;
    uint32_t chunk_ranks;
    // These three are offsets in the plan.
    uint32_t births;
    uint32_t sources;
    uint32_t feeds;
    uint32_t feed_count;
    uint32_t padding;
} StageArguments;

// An element first reports its loop passes once it has made this many, and its work whenever it has this much.
enum { UNREPORTED_PASSES = 64, UNREPORTED_WORK = 4096 };

enum { KERNEL_MAX_LOOP_PASSES = 1048576 }; // A copy of the value in vm/, which kernels cannot include.

// Compaction (see ranks_platform.cl)

enum { STRIP_ROWS = 16, CHUNK_ROWS = 16384 };

typedef struct RankArguments {
    uint32_t chunk_ranks; // The first of the results that receive the survivors before each chunk.
    uint32_t counts;      // The column of results from which the killed rows are subtracted.
    uint32_t adds_rows;   // Each segment's rows are first added to it.
} RankArguments;

// Copies

// The side of a copy that is a scratch buffer, if any, has its rows at Segment.first_item.
enum { COPY_DIRECT, COPY_TO_SCRATCH, COPY_FROM_SCRATCH };

// These are the arguments of copy_rows and move_survivors. The second reads each segment's own rows.
typedef struct CopyArguments {
    View to;
    View from;
    uint32_t columns;
    uint32_t mode;
    uint32_t chunk_ranks; // As in RankArguments.
    uint32_t padding;
} CopyArguments;

typedef struct SumArguments {
    View cells;
    View sums;
    uint64_t is_float;
} SumArguments;

// Events

typedef struct EventArguments {
    View outbox;
    uint32_t receivers; // The offset of a Receiver for each layer of the launch.
    uint32_t tile_count;
    uint32_t tile_rows; // Those of count_events and write_events.
    uint32_t padding;
} EventArguments;

typedef struct Receiver {
    uint32_t lists; // Its column of event lists in the results.
    uint32_t payload_words;
    uint32_t sites; // The offset of two words for each of its sites: the site's index, and its first outbox column.
    uint32_t site_count;
} Receiver;

typedef struct BirthArguments {
    uint32_t range_count;
    uint32_t ranges; // The offset of the BirthLimits.
    uint32_t feeds;
    uint32_t feed_count;
    uint32_t newborns; // These two are columns of results.
    uint32_t counts;
} BirthArguments;

typedef struct BirthLimits {
    uint32_t position;
    uint32_t old_count;
    uint32_t known;
    uint32_t most;
    uint32_t drops_excess;
} BirthLimits;

// Sorting (see sort.cl)

enum { SORT_TILE_ROWS = 2048, RADIX_BITS = 8, RADIX = 1 << RADIX_BITS };

typedef struct SortArguments {
    uint32_t shift;  // The lowest bit of the digit. A short segment is sorted by all bits below this one instead.
    uint32_t totals; // Where the digits' totals begin among the histograms.
} SortArguments;

// The results of bound_cells for each segment: the highest of three coordinates, and then of their complements.
enum { CELL_BOX_WORDS = 6 };

typedef struct NeighborArguments {
    View table;
    View positions;
    float cell_size;
    uint32_t boxes; // The first result of bound_cells.
    uint32_t round; // The number of sorts before this command.
    uint32_t padding;
} NeighborArguments;

// Packing

enum { PACK_GROUP_SIZE = 64 };

// The PackRules, the parts and the ranges follow each other in the plan.
typedef struct PackArguments {
    View elements;
    View scratch;
    View mesh;
    uint64_t target; // The first word to write in the buffer of records or indices.
    uint32_t rules;
    uint32_t option; // A PACK_KEY_ kind; whether indices are short; or the result that counts invisible particles.
} PackArguments;

// The results that the self-test computes for each sample.
enum { PROBE_MULTIPLY_ADD, PROBE_DIVIDE, PROBE_SQRT, PROBE_COUNT };

typedef struct ProbeArguments {
    uint32_t samples; // The offset of three floats for each sample.
    uint32_t sample_count;
    uint32_t results;
} ProbeArguments;

#endif
