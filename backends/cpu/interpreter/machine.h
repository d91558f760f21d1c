// One thread's interpreter state: the current block, the registers and the lane masks.
//
// The scheduler describes a block, sets the mask of level 0, and calls mote_machine_run. A register is a pointer. If
// the block's rows are consecutive, an attribute's register points straight into its column. Otherwise the attribute is
// copied to scratch memory and back. Handlers compute whole lane groups, including lanes that hold no element.
#ifndef MOTE_BACKENDS_CPU_INTERPRETER_MACHINE_H
#define MOTE_BACKENDS_CPU_INTERPRETER_MACHINE_H

#include <stdatomic.h>

#include "backends/cpu/interpreter/gathered.h"
#include "backends/cpu/interpreter/neighbors.h"
#include "backends/host/host.h"

// A bit for each lane. The bits past the end of the block are clear.
typedef union MoteLaneMask {
    uint16_t groups[MOTE_BLOCK_GROUPS];
    uint64_t words[MOTE_BLOCK_LANES / 64];
} MoteLaneMask;

// Consecutive elements of one range, in consecutive lanes.
typedef struct MoteBlockSegment {
    MoteRange *range;
    uint32_t index; // The first element's index in its range.
    uint32_t row;   // The first element's row in the columns.
    uint32_t lane;  // The first element's lane.
    uint32_t count;
} MoteBlockSegment;

// Where the cells of a block lie in their grid.
typedef struct MoteCellBox {
    uint32_t size[3];  // The size of the grid.
    uint32_t first[3]; // The coordinates of the first lane.
    uint32_t low[3];   // The lowest coordinates of any lane.
    uint32_t high[3];  // The highest coordinates of any lane.
} MoteCellBox;

// How the segments of a block lie in its lanes, which decides how its registers get the words of the columns.
typedef enum MoteBlockLayout {
    // Each segment starts a lane group, and the block covers consecutive rows, which it may overwrite even where they
    // hold no element. It runs in place.
    MOTE_LAYOUT_IN_PLACE,
    // The segments are whole ranges, which follow each other with no gaps. They are copied a vector at a time, so the
    // spare rows of a range may get the words of the next.
    MOTE_LAYOUT_PACKED,
    // The lanes follow each other with no gaps, and may have any rows. Only those rows are written.
    MOTE_LAYOUT_LANES,
} MoteBlockLayout;

// The elements that the lanes stand for.
typedef struct MoteLaneBlock {
    // The number of lanes that handlers work on, in whole groups. A loop drops the groups after its last active lane.
    uint32_t lanes;
    uint32_t used; // The lane after the last segment.
    uint32_t segment_count;
    MoteBlockLayout layout;
    bool contiguous;    // All of its rows are consecutive.
    bool in_cell_order; // It has one segment, which counts rows of the neighbour table. Its elements are at `rows`.
    MoteCellBox box;    // This is set only if the plan has stencils.
    MoteBlockSegment segments[MOTE_BLOCK_LANES];
    // With several segments or in cell order, the elements are also listed in units, each of which has one instance and
    // consecutive rows. A unit is one lane in MOTE_LAYOUT_LANES, and one vector in MOTE_LAYOUT_PACKED. In
    // MOTE_LAYOUT_IN_PLACE it is a lane group, and has only its instance.
    uint32_t unit_count;                    // This and `unit_lanes` are set only in MOTE_LAYOUT_PACKED.
    uint32_t unit_lanes[MOTE_BLOCK_LANES];  // Each unit's first lane.
    uint32_t rows[MOTE_BLOCK_LANES];        // Each unit's first row.
    uint32_t instances[MOTE_BLOCK_LANES];   // Each unit's instance index.
    uint32_t record_rows[MOTE_BLOCK_LANES]; // In cell order, each lane's row in the neighbour table.
    uint16_t lane_order[MOTE_BLOCK_LANES];  // In cell order, the lanes sorted by those rows.
} MoteLaneBlock;

// The Engine.Spawn values of each newborn in a block, and the row of its Source.
typedef struct MoteNewbornInputs {
    _Alignas(MOTE_ALIGNMENT) uint32_t indices[MOTE_BLOCK_LANES];
    uint32_t counts[MOTE_BLOCK_LANES];
    uint32_t fractions[MOTE_BLOCK_LANES];
    uint32_t sources[MOTE_BLOCK_LANES];
} MoteNewbornInputs;

// The loop passes of a block. An element has made its lane's `own` passes plus the `shared` ones.
typedef struct MoteLoopCounters {
    _Alignas(MOTE_ALIGNMENT) uint32_t own[MOTE_BLOCK_LANES]; // The passes made under a divergent mask.
    uint32_t own_charged[MOTE_BLOCK_LANES];                  // The part of `own` that the range has been charged for.
    uint32_t shared;                                         // The passes that all elements made together.
    uint32_t until_check;                                    // The passes left until the limits are checked.
    uint32_t shared_charged;                                 // The part of `shared` that has been charged.
    uint32_t check_interval;                                 // The scheduler sets this, from its tuning.
    uint64_t work[MOTE_BLOCK_LANES]; // For each segment, the work of passes that has not been charged.
} MoteLoopCounters;

// The address of one of a plan's `columns`.
typedef struct MoteColumnRead {
    const uint32_t *column; // Its row 0 can be read even if its table has no rows.
    uint32_t field;         // Its field in the gathered records, or MOTE_NONE.
} MoteColumnRead;

typedef struct MotePackTask MotePackTask;

// Everything that is compiled once for each instruction set. kernels/ implements it.
typedef struct MoteSimdKernels {
    MoteHandlerTable handlers;
    uint32_t vector_lanes;

    // Writes first, first + increment, and so on. It may write past `count`, to the end of a vector.
    void (*ramp)(uint32_t *to, uint32_t first, uint32_t increment, uint32_t count);
    // Loads the plan's `uniforms`. Its constants are left alone unless `is_fresh`.
    void (*load_uniforms)(const MoteMachine *machine, const MoteCpuPlan *plan, uint32_t instance, bool is_fresh);
    // Gives each lane of the block its instance's entry of `words`.
    void (*broadcast)(uint32_t *to, const uint32_t *words, const MoteLaneBlock *block);
    // These copy between a register and a column, in MOTE_LAYOUT_PACKED.
    void (*fetch_units)(uint32_t *to, const uint32_t *column, const MoteLaneBlock *block);
    void (*store_units)(uint32_t *column, const uint32_t *from, const MoteLaneBlock *block);
    // These copy between columns or registers, and the gathered records.
    void (*columns_to_records)(const MoteRecordCopy *copy);
    void (*records_to_columns)(const MoteRecordCopy *copy);
    // Compacts `groups` lane groups of rows from `row` on. The survivors move, in order, to `shift` rows before `row`.
    // Returns the number of rows that are flagged in `killed`.
    uint32_t (*compact)(MoteColumns columns, uint32_t row, uint32_t shift, const uint16_t *killed, uint32_t groups);
    uint32_t (*count_flags)(const uint16_t *flags, uint32_t groups);
    // Builds a range's neighbour table with a MoteDenseDirectory. Returns false if the directory does not fit.
    bool (*build_dense)(MoteColumns table, MoteColumns positions, float cell_size, const MoteRange *range);
    // Writes records of render streams.
    void (*pack)(const MotePackTask *task);
    // Does what mote_host_find_joints does.
    void (*find_joints)(const MotePacking *packing, uint32_t first_row, uint32_t end_row);
} MoteSimdKernels;

struct MoteMachine {
    uint32_t **registers;  // They are also the `pointers` of the frame, so the others of those follow.
    MoteColumnRead *reads; // One for each of the plan's `columns`.
    MoteLaneMask *masks;   // Two for each level: the active lanes, and the lanes that wait for an `else`.
    const MoteSimdKernels *kernels;

    const MoteDispatch *dispatch;
    const MoteStageData *data;       // Valid only in `run`. Host plans read only assets, so they never need it.
    const MoteSpawnSink *sink;       // Valid only in `run_on_host`.
    MoteColumns elements;            // The stage's elements, or on the host the instance words.
    const MoteCellOrder *cell_order; // NULL if no range runs in cell order.
    bool prefetches;                 // The dispatch covers more memory than a core's caches hold.
    bool is_parallel;                // Other threads work on the same dispatch.

    const MoteCpuPlan *plan;            // The plan that the registers are laid out for, or NULL.
    uint32_t instance;                  // The instance whose values the uniform registers hold.
    uint32_t *scratch;                  // The words of the registers that point nowhere else.
    uint32_t unfetched;                 // How many of the plan's `varyings` are still to be prefetched in this block.
    MoteMatchLists *matches;            // MOTE_MATCH_SETS sets, allocated with the first plan that has a `within`.
    const MoteMatchLists *last_matches; // The set of the block's latest `within`, or NULL.

    MoteLaneMask flags;  // The result of the latest test, in the block's `lanes`.
    bool has_killed;     // Some lane of `killed` may be set.
    MoteLaneMask killed; // The scheduler removes these lanes' elements, and clears the mask.
    MoteLaneBlock block;
    MoteNewbornInputs newborns;
    MoteLoopCounters passes;

    _Alignas(MOTE_ALIGNMENT) atomic_uint next_task; // The scheduler's place in this thread's share of a dispatch.

    // Only native plans use this. In a block of more than MOTE_BLOCK_LANES, its flags take the place of the mask of
    // level 0 and of `killed`.
    MoteFragmentFrame frame;
};

// Allocates what the machine needs to run `plan`. Returns false if there is no memory.
bool mote_machine_reserve(MoteMachine *machine, const MoteCpuPlan *plan, const MoteAllocator *allocator);
// Whether it has that memory already.
bool mote_machine_can_run(const MoteMachine *machine, const MoteCpuPlan *plan);
// Releases that memory, but not the machine itself.
void mote_machine_release(MoteMachine *machine, const MoteAllocator *allocator);

// Runs `plan` over the machine's block, in the lanes of the mask of level 0.
void mote_machine_run(MoteMachine *machine, const MoteCpuPlan *plan);
// Runs the instructions from `first` on, and adds the time of each to the dispatch's profile.
void mote_machine_profile(MoteMachine *machine, const MoteCpuInstruction *first);

// Writes the ID and DeltaTime of each newborn in the block, and fills in `newborns`.
void mote_machine_start_newborns(MoteMachine *machine);
// Returns the words of a varying that is bound to an Engine or Source slot. They may be put in `scratch`.
uint32_t *mote_machine_input(MoteMachine *machine, const MoteRegisterBinding *binding, uint32_t *scratch);
// Fills in the `box` of a block that has one segment, and the flags of the ends of lines if the plan needs them.
void mote_machine_find_box(MoteMachine *machine);
// Returns how many of `count` elements, from `index` in their range, the next block of a plan that `runs_long_blocks`
// should have. That is all of them or a multiple of MOTE_GROUP_LANES.
uint32_t mote_long_block_lanes(const MoteCpuPlan *plan, const MoteTable *table, uint32_t index, uint32_t count);

// Zeroes the loop counters, at the start of a block.
void mote_machine_reset_passes(MoteMachine *machine);
// Charges the loop passes so far to their ranges. It faults the ranges that made too many, and clears their lanes in
// the masks up to `level`. Returns false if no lane is left.
bool mote_machine_check_passes(MoteMachine *machine, uint32_t level);

// These two are called only under a work limit. The first counts the work of a pass that the lanes of `mask` have made.
void mote_machine_count_pass_work(MoteMachine *machine, const MoteLaneMask *mask, uint32_t work);
// Charges the `lanes` for the search at `ip`, before it runs. It faults the ranges that cannot afford it, and clears
// their lanes in the masks.
void mote_machine_charge_searches(MoteMachine *machine, const MoteCpuInstruction *ip, const MoteLaneMask *lanes,
                                  uint32_t (*work_of)(const MoteCpuInstruction *, const MoteMachine *, uint32_t lane));

// Runs a search in the active lanes from `first` to before `end`, and returns its work. It may stop once that is more
// than `limit`.
typedef uint64_t MoteMeteredRun(const MoteCpuInstruction *ip, const MoteMachine *machine, uint32_t first, uint32_t end,
                                uint64_t limit);
// Runs a search whose work shows only as it runs. Under a work limit it then charges and faults in the same way.
void mote_machine_run_metered(MoteMachine *machine, const MoteCpuInstruction *ip, MoteMeteredRun *run);

// Goes on to the following instruction. Handlers write `return mote_run_next(...)`, so that it is a tail call.
static inline const MoteCpuInstruction *mote_run_next(const MoteCpuInstruction *ip, MoteMachine *machine) {
    return ip->next[machine->prefetches](ip + 1, machine);
}

static inline uint32_t mote_groups_for(uint32_t lanes) { return (lanes + MOTE_GROUP_LANES - 1) / MOTE_GROUP_LANES; }
static inline uint32_t mote_round_to_groups(uint32_t lanes) { return (uint32_t)mote_align_rows(lanes); }
static inline MoteLaneMask *mote_machine_mask(const MoteMachine *machine, size_t level) {
    return &machine->masks[2 * level];
}

// Sets the mask of level 0 to the first `count` lanes.
static inline void mote_machine_activate_first(const MoteMachine *machine, uint32_t count) {
    MoteLaneMask *mask = mote_machine_mask(machine, 0);
    *mask = (MoteLaneMask){0};
    for (uint32_t lane = 0; lane < count; lane += 64) {
        mask->words[lane / 64] = count - lane >= 64 ? UINT64_MAX : ((uint64_t)1 << (count - lane)) - 1;
    }
}

static inline bool mote_mask_is_empty(const MoteLaneMask *mask) {
    uint64_t any = 0;
    for (size_t i = 0; i < sizeof mask->words / sizeof *mask->words; i++) {
        any |= mask->words[i];
    }
    return any == 0;
}

// Returns the first set lane from `lane` on, or MOTE_BLOCK_LANES.
static inline uint32_t mote_mask_next(const MoteLaneMask *mask, uint32_t lane) {
    for (; lane < MOTE_BLOCK_LANES; lane = (lane | 63U) + 1) {
        uint64_t rest = mask->words[lane / 64] >> (lane % 64);
        if (rest != 0) {
            return lane + (uint32_t)__builtin_ctzll(rest);
        }
    }
    return MOTE_BLOCK_LANES;
}

// Returns a register's own words in the scratch memory.
static inline uint32_t *mote_register_scratch(const MoteMachine *machine, const MoteCpuPlan *plan, uint32_t number) {
    return machine->scratch + mote_register_offset(plan, number);
}

// Prefetches as many rows as the block has, starting MOTE_BLOCK_LANES rows after `words`.
static inline void mote_machine_prefetch(const MoteMachine *machine, const uint32_t *words) {
    uintptr_t ahead = (uintptr_t)words + MOTE_BLOCK_LANES * sizeof *words; // No pointer may point so far past a buffer.
    for (size_t lane = 0, lanes = machine->block.lanes; lane < lanes; lane += MOTE_GROUP_LANES) {
        __builtin_prefetch((const void *)(ahead + lane * sizeof *words), 0, 2); // NOLINT(performance-no-int-to-ptr)
    }
}

// The load is atomic because another thread may be faulting the same range.
static inline bool mote_range_has_faulted(const MoteRange *range) {
    return __atomic_load_n(&range->fault, __ATOMIC_RELAXED) != MOTE_FAULT_NONE;
}

static inline const uint32_t *mote_instance_column(const MoteMachine *machine, uint32_t slot) {
    return machine->dispatch->instance_words + slot * machine->dispatch->instance_stride;
}

// Returns one lane's word of an instruction's source.
static inline uint32_t mote_source_word(const MoteCpuInstruction *ip, const MoteMachine *machine, int source,
                                        uint32_t lane) {
    return machine->registers[ip->sources[source]][ip->source_index_masks[source] ? lane : 0];
}

// These handlers use no SIMD, so all instruction sets share them.
MoteCpuHandler mote_handle_request, mote_handle_find, mote_handle_scatter, mote_handle_edge_stencil;

#endif
