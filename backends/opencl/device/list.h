// The back end's command lists (see vm/command_list.h). Every launch is recorded in one: in the runtime's, or else in
// the back end's own, which is submitted at the end of the operation.
//
// A list is its commands, and the plan that tells their kernels what to do (see kernels/layout.h). The plan goes to the
// device in one upload. Recording reports no failure, and only sets `lacks_memory`.
//
// A list that has halted goes on after others have run, so each has its own scratch buffers.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_LIST_H
#define MOTE_BACKENDS_OPENCL_DEVICE_LIST_H

#include "backends/opencl/device/queue.h"

// The utility kernels, with their names in kernels/. Those from LIST_PARTICLES on make up the packing program.
// clang-format off
#define MOTE_CL_UTILITIES(ROW) \
    ROW(COPY_ROWS, copy_rows) \
    ROW(RESOLVE_SUMS, resolve_sums) \
    ROW(RANK_SURVIVORS, rank_survivors) \
    ROW(MOVE_SURVIVORS, move_survivors) \
    ROW(COUNT_EVENTS, count_events) \
    ROW(PLACE_EVENTS, place_events) \
    ROW(WRITE_EVENTS, write_events) \
    ROW(COUNT_BIRTHS, count_births) \
    ROW(SORT_SHORT, sort_short) \
    ROW(COUNT_DIGITS, count_digits) \
    ROW(SCAN_DIGITS, scan_digits) \
    ROW(SCATTER_DIGITS, scatter_digits) \
    ROW(BOUND_CELLS, bound_cells) \
    ROW(KEY_CELLS, key_cells) \
    ROW(FILL_NEIGHBORS, fill_neighbors) \
    ROW(PROBE_ARITHMETIC, probe_arithmetic) \
    ROW(LIST_PARTICLES, list_particles) \
    ROW(KEY_PARTICLES, key_particles) \
    ROW(STORE_ORDER, store_order) \
    ROW(LINK_RIBBONS, link_ribbons) \
    ROW(DROP_INVISIBLE, drop_invisible) \
    ROW(FIND_JOINTS, find_joints) \
    ROW(WALK_RIBBONS, walk_ribbons) \
    ROW(PACK_RECORDS, pack_records) \
    ROW(PACK_INDICES, pack_indices)
// clang-format on

typedef enum MoteClUtility {
#define MOTE_CL_ENUMERATE(constant, name) MOTE_CL_##constant,
    MOTE_CL_UTILITIES(MOTE_CL_ENUMERATE) MOTE_CL_UTILITY_COUNT
} MoteClUtility;

// A list's buffers on the device, which grow on demand.
typedef enum MoteClScratch {
    MOTE_CL_NO_SCRATCH,
    MOTE_CL_SCRATCH_PLAN,
    MOTE_CL_SCRATCH_RESULTS,
    MOTE_CL_SCRATCH_ALIVE,       // A byte for each row of a stage, which is 1 if its element survives.
    MOTE_CL_SCRATCH_STRIPS,      // The ranks of those survivors.
    MOTE_CL_SCRATCH_TEMPORARY,   // Rows in transit.
    MOTE_CL_SCRATCH_OVERFLOW,    // See MOTE_CL_MAX_OWN_BUFFERS.
    MOTE_CL_SCRATCH_EVENT_SUMS,  // The events of each tile.
    MOTE_CL_SCRATCH_PAIRS,       // What is sorted, or packed records on their way to the host.
    MOTE_CL_SCRATCH_OTHER_PAIRS, // The other side of a radix sort, or packed indices on their way to the host.
    MOTE_CL_SCRATCH_HISTOGRAMS,
    MOTE_CL_SCRATCH_COUNT
} MoteClScratch;

// A kernel's argument: either a buffer, which may be NULL, or a scratch buffer that must have this many words.
typedef struct MoteClBuffer {
    cl_mem handle;
    MoteClScratch scratch;
    uint64_t words;
} MoteClBuffer;

// Why a command may halt its list. submit.c says what the host then does.
typedef enum MoteClHalt {
    MOTE_CL_NEVER_HALTS,
    MOTE_CL_HALTS_WHEN_THROTTLED,
    MOTE_CL_HALTS_FOR_OPTIONAL,
    MOTE_CL_HALTS_FOR_HEAP,
    MOTE_CL_HALTS_FOR_BIRTHS,
} MoteClHalt;

// Segments that have been written to the plan, one after another.
typedef struct MoteClSegments {
    uint32_t tile_rows; // The caller sets this, and leaves the rest zero.
    uint32_t offset;
    uint32_t count;
    uint32_t words; // The size of each.
    uint32_t tiles;
    uint64_t items; // The rows that a scratch buffer needs for all of them.
} MoteClSegments;

typedef struct MoteClLaunch {
    const MoteClKernel *kernel;
    MoteClGrid grid;
    MoteClSegments segments;
    uint32_t first_tile;
    uint32_t arguments; // From mote_cl_add_arguments.
    MoteClHalt halt;
    union {
        uint32_t passes;      // For a throttled launch, the loop passes that it may make.
        bool *needs_optional; // The flag that turns on the optional commands that it may ask for.
        uint32_t run;         // For births, the number of their run.
    };
} MoteClLaunch;

typedef struct MoteClCommand {
    MoteClLaunch launch;
    uint32_t at;           // Where its Command is in the plan.
    uint32_t halt_words;   // If it can halt, the first of its HALT_WORDS.
    uint32_t first_buffer; // Its arguments after the first three, in MoteClList.buffers.
    uint32_t buffer_count;
    const bool *condition; // If this is not NULL, the command is optional, and is left out while the flag is false.
} MoteClCommand;

typedef struct MoteClList {
    MoteCommandList base;
    MoteClQueue *queue;
    const MoteClKernel *utilities;

    uint32_t *plan;
    uint32_t plan_words;
    MoteClCommand *commands;
    uint32_t command_count;
    MoteClBuffer *buffers;
    uint32_t buffer_count;
    // The offsets of the segments of the last command, and of their table of tiles.
    uint32_t tiled_segments;
    uint32_t tiles;
    uint32_t last_halt;    // The HALT_WORDS of the last command that can halt, or 0.
    const bool *condition; // It makes the commands that are recorded meanwhile optional.
    uint32_t unread_words; // The number of results that the host has no need of.
    bool has_events;

    cl_mem scratch[MOTE_CL_SCRATCH_COUNT];
    uint64_t scratch_words[MOTE_CL_SCRATCH_COUNT];
    uint64_t recent_heap_words; // The most of the event heap that recent lists have used.
    bool has_wide_cells;        // Some neighbour table has needed more than one sort.

    // These describe the last submission.
    bool is_being_read;
    uint64_t waits;
    uint64_t losses;
} MoteClList;

// list.c

void mote_cl_list_init(MoteClList *list, MoteClQueue *queue, const MoteClKernel *utilities);
void mote_cl_list_clear(MoteClList *list);
void mote_cl_list_rewind(MoteClList *list, uint32_t command_count);

// Appends to the plan, and returns the offset of the first word. The second aligns it for 64 bits.
uint32_t mote_cl_add_words(MoteClList *list, const void *words, uint64_t count);
uint32_t mote_cl_add_arguments(MoteClList *list, const void *arguments, size_t size);

// Appends a segment of `size` bytes, which has at most `most_rows` rows, and fills in its first tile and first item.
// The caller may append more words to it before the next.
void mote_cl_add_segment(MoteClList *list, MoteClSegments *segments, Segment *segment, size_t size, uint32_t most_rows);
// Returns the count operand for a range of an emitter.
uint32_t mote_cl_count_operand(const MoteClList *list, uint32_t emitter, uint32_t instance, uint32_t count);

// Returns the rows of a tile for a utility kernel that treats each row alike.
static inline uint32_t mote_cl_utility_tile_rows(const MoteClList *list) { return list->queue->is_cpu ? 8192 : 1024; }
// Whether so many segments with so many rows are better served by small work-groups.
bool mote_cl_are_short(uint64_t count, uint64_t rows);
// Describes the launch of a utility kernel with a work-group for each tile.
MoteClLaunch mote_cl_utility_launch(const MoteClList *list, MoteClUtility utility, MoteClSegments segments,
                                    uint32_t arguments);

// Appends a command. The calls that follow give it its buffers.
void mote_cl_add_launch(MoteClList *list, const MoteClLaunch *launch);
void mote_cl_pass(MoteClList *list, MoteClBuffer buffer);

static inline MoteClBuffer mote_cl_scratch(MoteClScratch scratch, uint64_t words) {
    return (MoteClBuffer){.scratch = scratch, .words = words};
}
static inline MoteClBuffer mote_cl_columns(MoteColumns columns) {
    return (MoteClBuffer){.handle = mote_cl_buffer_of(columns)};
}
static inline View mote_cl_view_of(MoteColumns columns) { return (View){columns.offset, columns.stride}; }

// submit.c. The first three are those of MoteListFunctions.

bool mote_cl_list_submit(MoteClList *list, MoteError *error);
bool mote_cl_list_is_pending(const MoteClList *list);
bool mote_cl_list_finish(MoteClList *list, MoteError *error);
void mote_cl_list_release(MoteClList *list);

#endif
