// A plan: the interpreter's private form of a program. Each of its steps works on a block of lanes.
//
// A register is varying, with a word for each lane, or uniform, with one vector whose lanes are all the same. Control
// flow on a uniform is a jump. On a varying it narrows a mask, and there is one mask for each level of such nesting.
// Steps compute on idle lanes too, so a write that must spare them goes through a `mov_if` on the mask.
#ifndef MOTE_BACKENDS_CPU_PLAN_H
#define MOTE_BACKENDS_CPU_PLAN_H

#include "vm/backend.h"

enum {
    MOTE_GROUP_LANES = MOTE_ROW_ALIGNMENT, // A block is a whole number of groups.
    MOTE_BLOCK_LANES = 512,                // The most; each plan has its own length.
    MOTE_BLOCK_GROUPS = MOTE_BLOCK_LANES / MOTE_GROUP_LANES,
    MOTE_STEP_RESULTS = 4,
    MOTE_STEP_SOURCES = 7,
    MOTE_CHAIN_LINKS = 3,
    MOTE_COMPARISONS = MOTE_OP_int_ne - MOTE_OP_lt + 1,
};

// What a link of a chain does to the value x so far, with a varying v or a uniform u. For x - u the planner negates u.
typedef enum MoteLink {
    MOTE_LINK_NONE,
    MOTE_LINK_ADD,          // x + v
    MOTE_LINK_SUB,          // x - v
    MOTE_LINK_MUL,          // x * v
    MOTE_LINK_FROM,         // v - x
    MOTE_LINK_SQUARES,      // x * x + v * v, only as the first, and before the next
    MOTE_LINK_ADD_SQUARE,   // x + v * v: the two make a vector's squared length
    MOTE_LINK_ADD_UNIFORM,  // x + u
    MOTE_LINK_MUL_UNIFORM,  // x * u
    MOTE_LINK_FROM_UNIFORM, // u - x
    MOTE_LINK_SQUARE,       // x * x, only as the first
    MOTE_LINK_COUNT
} MoteLink;

// What may end a chain, which then runs while the divider is busy. A quotient takes the place of the third link, and
// its source s may be uniform. A step that has a second result puts x there.
typedef enum MoteEnding {
    MOTE_ENDING_OVER,  // x / s
    MOTE_ENDING_UNDER, // s / x
    MOTE_ENDING_ROOT,  // sqrt(x)
} MoteEnding;

// Below these come the operators, under their own numbers. `mov_if` and `within` take their result's old value as one
// more source; those that look into a table take its start and its rows as their last two.
enum {
    MOTE_STEP_STOP = MOTE_OP_COUNT,
    MOTE_STEP_MASK,   // The mask as a bool.
    MOTE_STEP_ADD_IF, // As `mov_if`, of the third source plus the second,
    MOTE_STEP_SUB_IF, // or less it.
    MOTE_STEP_JUMP,
    MOTE_STEP_JUMP_IF,
    MOTE_STEP_JUMP_UNLESS,
    // A `read` of the cell at an offset from the element's own, in a grid of the same size. The sources are the offset
    // along each axis and the grid's start, all uniform. A view may point its results into the grid, and not copy.
    MOTE_STEP_STENCIL,
    MOTE_STEP_VIEW,
    MOTE_STEP_TEST,  // The test of a bool.
    MOTE_STEP_TESTS, // Those of the comparisons, in the order of their operators.
    MOTE_STEP_SELECTS =
        MOTE_STEP_TESTS + MOTE_COMPARISONS, // The third source where the first two compare, or the last.
    MOTE_STEP_CHAINS = MOTE_STEP_SELECTS + MOTE_COMPARISONS,
    MOTE_STEP_FORKS = MOTE_STEP_CHAINS + MOTE_LINK_COUNT * MOTE_LINK_COUNT * MOTE_LINK_COUNT,
    MOTE_STEP_ENDINGS = MOTE_STEP_FORKS + MOTE_LINK_COUNT * MOTE_LINK_COUNT * MOTE_LINK_FROM,
    MOTE_STEP_KINDS = MOTE_STEP_ENDINGS + MOTE_LINK_COUNT * MOTE_LINK_COUNT * (MOTE_ENDING_ROOT + MOTE_LINK_COUNT),
};

// Of sources a, b, c and d: ((a first b) second c) third d. It may end early, with MOTE_LINK_NONE.
#define MOTE_STEP_CHAIN(first, second, third)                                                                          \
    (MOTE_STEP_CHAINS + ((third)*MOTE_LINK_COUNT + (second)) * MOTE_LINK_COUNT + (first))
// (a left b) join (c right d), where `join` comes before MOTE_LINK_FROM.
#define MOTE_STEP_FORK(left, right, join)                                                                              \
    (MOTE_STEP_FORKS + ((join)*MOTE_LINK_COUNT + (right)) * MOTE_LINK_COUNT + (left))

// A chain, and then the ending with the source after the chain's.
#define MOTE_STEP_ENDING(first, second, third, ending)                                                                 \
    (MOTE_STEP_CHAIN(first, second, (third) + (ending)) - MOTE_STEP_CHAINS + MOTE_STEP_ENDINGS)

typedef struct MoteStep MoteStep;
typedef struct MoteMachine MoteMachine;

// Runs the step, and may go on to those after it. Returns the one to run next, or NULL after the last.
typedef const MoteStep *MoteHandler(const MoteStep *step, MoteMachine *machine);

struct MoteStep {
    MoteHandler *run;
    // That of the following step, or mote_step_pause. A jump to it from each handler is guessed far better than one
    // call that all share, and the pauses bound the stack where the compiler makes calls of these jumps.
    // The second is for a machine that `streams`, and goes by way of mote_step_prefetch.
    MoteHandler *next[2];
    MoteHandler *test; // Of control flow on a varying, and `kill`: sets the machine's `flags` from the sources.
    uint32_t results[MOTE_STEP_RESULTS]; // Registers.
    uint32_t sources[MOTE_STEP_SOURCES];
    // All ones for a varying register and zero for a uniform, so that `lane & reach` is where a lane's word is.
    int8_t source_reach[MOTE_STEP_SOURCES];
    int8_t reach; // Of the results.
    uint16_t result_count;
    uint16_t level; // Of the mask that it runs under.
    // The first is the curve, table or column that the operator names, the instruction that asks for births, the level
    // of the mask that control flow sets, or where the columns of a read begin among the plan's. The second is the
    // number of a `within`, or the MoteEdge of a stencil, a byte for each axis.
    uint32_t arguments[2];
    const MoteStep *target; // Where it may jump.
};

// Returns `step` without running it.
MoteHandler mote_step_pause;
// Asks memory for one column of a later block, and runs `step`.
MoteHandler mote_step_prefetch;

// The instructions that a step stands for, in the profile.
typedef struct MoteOrigin {
    uint32_t instructions[7]; // The most are those of a squared length, one more link and a root.
    uint32_t count;
} MoteOrigin;

// Where a register's words come from.
typedef enum MoteBindingKind {
    MOTE_BIND_NOTHING,  // Scratch.
    MOTE_BIND_CONSTANT, // The slot is its bits.
    MOTE_BIND_INSTANCE, // An instance slot.
    MOTE_BIND_ELEMENT,  // A column of the elements, which on the host are the instances.
    MOTE_BIND_OUTPUT,
    MOTE_BIND_BEFORE, // One of a cell's frozen slots, as it stood before the run,
    MOTE_BIND_AFTER,  // and where the run must leave it. That column may hold anything at first.
    MOTE_BIND_ENGINE, // An Engine slot that each element has its own of.
    MOTE_BIND_SOURCE,
    MOTE_BIND_VIEW, // The step that writes it says where.
} MoteBindingKind;

typedef struct MoteBinding {
    MoteBindingKind kind;
    uint32_t slot;
    uint32_t target; // The register.
    bool loads;      // Of a column: the program needs what is there,
    bool stores;     // and changes it.
} MoteBinding;

typedef struct MoteBindings {
    MoteBinding *items;
    uint32_t count;
} MoteBindings;

typedef enum MotePlanKind {
    MOTE_PLAN_SINGLE, // For a block of one instance, whose values are uniform.
    MOTE_PLAN_MIXED,  // For a block of several instances, or with newborns among the old.
    MOTE_PLAN_HOST,   // For a system or emitter stage or a setup, whose lanes are instances.
    MOTE_PLAN_KINDS
} MotePlanKind;

typedef struct MotePlan {
    MotePlanKind kind;
    MoteStep *steps;     // First those that give the same for every block of an instance, then the rest.
    MoteOrigin *origins; // By step.
    uint32_t step_count;
    uint32_t first_of_block; // Each of the two parts ends with a stop.

    MoteBindings uniforms;  // Bound once for an instance,
    MoteBindings varyings;  // and for each block.
    uint32_t uniform_count; // These registers come first.
    uint32_t register_count;

    uint32_t *columns; // The entries of effect->columns that its steps read.
    uint32_t column_count;

    uint32_t lanes;    // Of its longest block.
    uint32_t levels;   // Of masks.
    uint32_t cost;     // Of one element, roughly, in additions.
    uint32_t searches; // Its `within` steps. The second argument of each is its number among them.
    bool loops;
    bool has_stencils;
} MotePlan;

// Makes the plans of `stage`, by kind. That of the host is for its setup, unless all of it runs there and it gets no
// other. `handlers` is indexed by the kind of step. False if there is no memory.
bool mote_cpu_plan(MotePlan plans[MOTE_PLAN_KINDS], const MoteEffect *effect, const MoteStage *stage,
                   MoteHandler *const *handlers, MoteArena *arena);

#endif
