// One thread's part of the interpreter: the block that it is working on, its registers and its masks.
#ifndef MOTE_BACKENDS_CPU_MACHINE_H
#define MOTE_BACKENDS_CPU_MACHINE_H

#include "backends/cpu/neighbors.h"
#include "backends/cpu/plan.h"
#include "backends/cpu/roster.h"
#include "backends/host/host.h"
#include "mote/backend.h"

// A bit for each lane. Those past the end of the block are clear.
typedef union MoteMask {
    uint16_t groups[MOTE_BLOCK_GROUPS];
    uint64_t words[MOTE_BLOCK_LANES / 64];
} MoteMask;

// Consecutive elements of one range, in consecutive lanes.
typedef struct MoteSegment {
    MoteRange *range;
    uint32_t index; // Of the first, in its range,
    uint32_t row;   // and in the columns.
    uint32_t lane;
    uint32_t count;
} MoteSegment;

// Where in their grid the cells of a block are.
typedef struct MoteCellBox {
    uint32_t size[3];  // Of the grid.
    uint32_t first[3]; // The coordinates of the first lane,
    uint32_t low[3];   // and the least
    uint32_t high[3];  // and most of any.
} MoteCellBox;

struct MoteBlock {
    uint32_t lanes; // That steps work on: whole groups. A loop may leave out those after its last running lane.
    uint32_t used;  // The lane after the last segment.
    uint32_t segment_count;
    // Segments begin at multiples of the grain, which is a group or one lane. The lanes of a unit of that size have one
    // instance and consecutive rows, which may be overwritten even where they hold no element.
    uint32_t grain;
    bool contiguous; // All its rows are consecutive.
    bool shuffled;   // It has one segment, which counts in the order of the roster. Its elements are at `rows`.
    MoteCellBox box; // For stencils.
    MoteSegment segments[MOTE_BLOCK_LANES];
    uint32_t rows[MOTE_BLOCK_LANES]; // By unit, if there are several segments or it is shuffled.
    uint32_t instances[MOTE_BLOCK_LANES];
    uint32_t cards[MOTE_BLOCK_LANES]; // If it is shuffled: each lane's row in the neighbour table,
    uint16_t seats[MOTE_BLOCK_LANES]; // and the lanes in the order of those rows.
};

// What each newborn of a block knows of its birth.
typedef struct MoteNewborns {
    _Alignas(MOTE_ALIGNMENT) uint32_t indices[MOTE_BLOCK_LANES];
    uint32_t counts[MOTE_BLOCK_LANES];
    uint32_t fractions[MOTE_BLOCK_LANES];
    uint32_t sources[MOTE_BLOCK_LANES];
} MoteNewborns;

// The loop passes of a block.
typedef struct MotePasses {
    _Alignas(MOTE_ALIGNMENT) uint32_t own[MOTE_BLOCK_LANES]; // Of each lane,
    uint32_t charged[MOTE_BLOCK_LANES];                      // and how many of its passes its range has paid for.
    uint32_t shared;                                         // Those that all lanes made together.
    uint32_t until_audit;
} MotePasses;

// Where one of a plan's `columns` is.
typedef struct MoteReading {
    const uint32_t *column; // NULL if its table has no rows in any instance.
    uint32_t field;         // On the cards of the roster, or MOTE_NONE.
} MoteReading;

typedef struct MotePackTask MotePackTask;

// All that is compiled for each instruction set.
typedef struct MoteKernels {
    MoteHandler *handlers[MOTE_STEP_KINDS];

    // Writes first, first + rise, and so on. It may go on to the end of a vector.
    void (*ramp)(uint32_t *to, uint32_t first, uint32_t rise, uint32_t count);
    // Fills group g with words[instances[g]].
    void (*spread)(uint32_t *to, const uint32_t *words, const uint32_t *instances, uint32_t groups);
    // Between a register and the groups of a column that begin at `rows`.
    void (*fetch_groups)(uint32_t *to, const uint32_t *column, const uint32_t *rows, uint32_t groups);
    void (*store_groups)(uint32_t *column, const uint32_t *from, const uint32_t *rows, uint32_t groups);
    // Moves the rows of some groups, but for the dead, to `shift` rows before the first. Returns how many were dead.
    uint32_t (*compact)(MoteColumns columns, uint32_t row, uint32_t shift, const uint16_t *dead, uint32_t groups);
    uint32_t (*count_flags)(const uint16_t *flags, uint32_t groups);
    // Fills in a range's neighbour table with a MoteDenseDirectory. False if that does not fit.
    bool (*build_dense)(MoteColumns table, MoteColumns positions, float cell_size, const MoteRange *range);
    // Writes records of render streams.
    void (*pack)(const MotePackTask *task);
} MoteKernels;

struct MoteMachine {
    uint32_t **registers;
    MoteReading *readings;
    MoteMask *masks; // Two for each level: the lanes that run, and those that wait for an `else`.
    const MoteKernels *kernels;

    const MoteDispatch *dispatch;
    const MoteStageData *data; // Valid only in `run`.
    const MoteSpawnSink *sink; // Valid only in `run_on_host`.
    MoteColumns elements;      // The stage's elements, or on the host the instance words.
    const MoteRoster *roster;  // NULL if no range runs by one.
    bool streams;              // The dispatch covers more memory than a core's caches hold.
    bool has_company;          // Other threads work on the same dispatch.

    const MotePlan *plan; // That the registers are laid out for, or NULL,
    uint32_t instance;    // and whose values its uniforms hold.
    uint32_t *scratch;
    uint32_t unfetched;       // Of its `varyings`: how many have yet to be prefetched in this block.
    MoteMatches *matches;     // MOTE_MATCH_SETS of them, once any plan searches.
    const MoteMatches *found; // Those of the block's latest `within`, or NULL.

    MoteMask flags; // What the last test found, in the block's `lanes`.
    bool has_dead;
    MoteMask dead;
    MoteBlock block;
    MoteNewborns newborns;
    MotePasses passes;
};

// NULL unless this build has the instruction set and this machine can run it.
const MoteKernels *mote_cpu_kernels(MoteIsa isa);
// Each is defined only where its instruction set can be compiled.
const MoteKernels *mote_cpu_kernels_scalar(void);
const MoteKernels *mote_cpu_kernels_sse2(void);
const MoteKernels *mote_cpu_kernels_avx2(void);
const MoteKernels *mote_cpu_kernels_avx512(void);
const MoteKernels *mote_cpu_kernels_neon(void);

// Makes room to run `plan`. False if there is no memory.
bool mote_machine_reserve(MoteMachine *machine, const MotePlan *plan, const MoteAllocator *allocator);
// Releases what the machine points to.
void mote_machine_finish(MoteMachine *machine, const MoteAllocator *allocator);

// Runs `plan` over the machine's block, in the lanes of its first mask. The killed are left in `dead`.
void mote_machine_run(MoteMachine *machine, const MotePlan *plan);
// As running the steps from `first` on does, but adds what each takes to the dispatch's profile.
void mote_machine_profile(MoteMachine *machine, const MoteStep *first);

// Gives the newborn of the block their IDs and DeltaTime, and fills in `newborns`.
void mote_machine_give_birth(MoteMachine *machine);
// Returns the words of a varying that is bound to an instance, Engine or Source slot. They may be put in `scratch`.
uint32_t *mote_machine_input(MoteMachine *machine, const MoteBinding *binding, uint32_t *scratch);

// Fills in the `box` of a block of one segment.
void mote_machine_find_box(MoteMachine *machine);

void mote_machine_start_passes(MoteMachine *machine);
// Charges the passes so far, faults the ranges that made too many, and takes their lanes out of the masks up to
// `level`. False if that leaves none at all.
bool mote_machine_audit(MoteMachine *machine, uint32_t level);

static inline const MoteStep *mote_step_on(const MoteStep *step, MoteMachine *machine) {
    return step->next[machine->streams](step + 1, machine);
}

static inline uint32_t mote_groups_for(uint32_t lanes) { return (lanes + MOTE_GROUP_LANES - 1) / MOTE_GROUP_LANES; }
static inline uint32_t mote_whole_groups(uint32_t lanes) { return (uint32_t)mote_align_rows(lanes); }
static inline MoteMask *mote_machine_mask(const MoteMachine *machine, size_t level) {
    return &machine->masks[2 * level];
}

static inline bool mote_mask_is_empty(const MoteMask *mask) {
    uint64_t any = 0;
    for (size_t i = 0; i < sizeof mask->words / sizeof *mask->words; i++) {
        any |= mask->words[i];
    }
    return any == 0;
}

// The first lane from `lane` on that is set, or MOTE_BLOCK_LANES.
static inline uint32_t mote_mask_next(const MoteMask *mask, uint32_t lane) {
    for (; lane < MOTE_BLOCK_LANES; lane = (lane | 63U) + 1) {
        uint64_t rest = mask->words[lane / 64] >> (lane % 64);
        if (rest != 0) {
            return lane + (uint32_t)__builtin_ctzll(rest);
        }
    }
    return MOTE_BLOCK_LANES;
}

// A register's own words in the scratch.
static inline uint32_t *mote_machine_home(const MoteMachine *machine, const MotePlan *plan, uint32_t number) {
    size_t uniforms = number < plan->uniform_count ? number : plan->uniform_count;
    return machine->scratch + uniforms * MOTE_GROUP_LANES + (number - uniforms) * plan->lanes;
}

// Asks memory for as many rows as the block has, a longest block after `words`.
static inline void mote_machine_prefetch(const MoteMachine *machine, const uint32_t *words) {
    uintptr_t ahead = (uintptr_t)words + MOTE_BLOCK_LANES * sizeof *words; // No pointer may point so far past a buffer.
    for (size_t lane = 0, lanes = machine->block.lanes; lane < lanes; lane += MOTE_GROUP_LANES) {
        __builtin_prefetch((const void *)(ahead + lane * sizeof *words), 0, 2); // NOLINT(performance-no-int-to-ptr)
    }
}

// Other threads may be setting it.
static inline bool mote_range_has_faulted(const MoteRange *range) {
    return __atomic_load_n(&range->fault, __ATOMIC_RELAXED) != MOTE_FAULT_NONE;
}

// The word of a step's source in one lane.
static inline uint32_t mote_source_word(const MoteStep *step, const MoteMachine *machine, int source, uint32_t lane) {
    return machine->registers[step->sources[source]][step->source_reach[source] ? lane : 0];
}

// The handlers that go lane by lane, and so are the same for every instruction set.
MoteHandler mote_step_ask, mote_step_find, mote_step_scatter;
// So is that of a stencil at the edge of its grid.
MoteHandler mote_step_stencil;

#endif
