// A plan: the interpreter's executable form of a program.
//
// This is a vectorised interpreter, as in a column database. Each instruction works on a whole block of lanes, so the
// cost of dispatching it is shared by hundreds of elements. The code is direct-threaded: an instruction holds the
// address of its handler, and each handler ends by jumping to the next.
//
// Operands are registers. A varying register has a word for each lane of the block, and a uniform register has one
// vector whose lanes are all equal. There is a mask of active lanes for each level of divergent nesting (see ir/ir.h).
// A block consists of lane groups, each as wide as the widest SIMD vector, so no handler has a scalar remainder loop.
//
// In a native plan, each fragment of the IR is one instruction, which calls its generated code.
#ifndef MOTE_BACKENDS_CPU_INTERPRETER_PLAN_H
#define MOTE_BACKENDS_CPU_INTERPRETER_PLAN_H

#include <assert.h>

#include "backends/cpu/generator/frame.h"
#include "backends/cpu/interpreter/intern.h"

enum {
    MOTE_GROUP_LANES = MOTE_ROW_ALIGNMENT,
    MOTE_BLOCK_GROUPS = MOTE_BLOCK_LANES / MOTE_GROUP_LANES,
    MOTE_MATCH_SETS = 2, // With two sets of match lists, a loop over neighbours can contain another.
};

typedef struct MoteCpuInstruction MoteCpuInstruction;
typedef struct MoteMachine MoteMachine;

// Runs the instruction at `ip`, the instruction pointer, and may go on to later ones. Returns the instruction to run
// next, or NULL at the end.
typedef const MoteCpuInstruction *MoteCpuHandler(const MoteCpuInstruction *ip, MoteMachine *machine);

struct MoteCpuInstruction {
    MoteCpuHandler *run;
    // What the handler jumps to when it is done, indexed by the machine's `prefetches`: the following instruction's
    // handler, and mote_handle_prefetch. A jump from each handler is predicted far better than one shared call. Now and
    // then both are mote_handle_pause, which bounds the stack if the compiler does not make tail calls.
    MoteCpuHandler *next[2];
    MoteCpuHandler *test; // For divergent control flow and `kill`, it sets the machine's `flags` from the sources.
    uint32_t results[MOTE_IR_MAX_RESULTS]; // Register numbers. Unused entries are 0, which is safe to read.
    uint32_t sources[MOTE_IR_MAX_SOURCES];
    // An index mask is all ones for a varying register and 0 for a uniform one, so `lane & mask` finds a lane's word.
    int8_t source_index_masks[MOTE_IR_MAX_SOURCES];
    int8_t index_mask; // The index mask of the results.
    uint16_t result_count;
    uint16_t level; // The level of the lane mask that it runs under.
    union {
        uint32_t curve;       // A `curve`'s index into effect->curve_columns.
        uint32_t slot;        // The instance slot of a broadcast.
        uint32_t table;       // The table that a search looks into.
        uint32_t column;      // A `scatter`'s index into effect->columns.
        uint32_t first_read;  // Where the columns of a `read` or stencil begin in the plan's `columns`.
        uint32_t inner_level; // The level of the lane mask that control flow sets.
        uint32_t request;     // The index of a spawn request among the VM's instructions.
    };
    union {
        struct {
            unsigned search_number : 31; // The number of `within` instructions before this one.
            unsigned iterates : 1;       // Its MoteCharge.iterates.
        };
        uint32_t pass_work; // The MoteCharge.pass_work of a loop's `end`, or MOTE_NONE if its passes do not count.
        uint32_t fragment;  // An index into the plan's `fragments`.
        uint8_t edges[3];   // A stencil's MoteEdge along each axis.
    };
    uint32_t target; // The index of the instruction that control flow may jump to.
    uint32_t origin; // Its entry in mote_plan_origins.
};

// Returns the instruction without running it.
MoteCpuHandler mote_handle_pause;
// Prefetches one column of a later block, and then runs the instruction.
MoteCpuHandler mote_handle_prefetch;
// Calls the generated code of a fragment.
MoteCpuHandler mote_handle_fragment;

// One operation in an arithmetic superinstruction. It combines the running value x with a varying source v or a
// uniform source u. There is no x - u, because the IR rewrites that as x + -u.
typedef enum MoteFusedOp {
    MOTE_FUSED_NONE,
    MOTE_FUSED_ADD,            // x + v
    MOTE_FUSED_SUB,            // x - v
    MOTE_FUSED_MUL,            // x * v
    MOTE_FUSED_RSUB,           // v - x, which is never the first operation.
    MOTE_FUSED_ADD_UNIFORM,    // x + u
    MOTE_FUSED_MUL_UNIFORM,    // x * u
    MOTE_FUSED_RSUB_UNIFORM,   // u - x
    MOTE_FUSED_SQUARE,         // x * x, which is only ever the first operation.
    MOTE_FUSED_SUM_OF_SQUARES, // x * x + v * v, which is the first operation of a squared length.
    MOTE_FUSED_ADD_SQUARE,     // x + v * v, which is the second operation of a squared length.
    MOTE_FUSED_OP_COUNT
} MoteFusedOp;

// How a superinstruction applies its operations 1, 2 and 3 to its sources a, b, c and d.
//
// The last three shapes end a sequence with a slow operation, so that the sequence runs while the divider is busy. If
// they have a second result, it receives the value of the sequence.
typedef enum MoteFusedShape {
    MOTE_SHAPE_SEQUENCE, // ((a 1 b) 2 c) 3 d. A shorter sequence is padded with MOTE_FUSED_NONE.
    MOTE_SHAPE_TREE,     // (a 1 b) 3 (c 2 d)
    MOTE_SHAPE_DIVIDEND, // One operation, divided by one more source.
    MOTE_SHAPE_DIVISOR,  // One more source, divided by one operation.
    MOTE_SHAPE_ROOT,     // The square root of a sequence that begins with a squared length.
    MOTE_SHAPE_COUNT
} MoteFusedShape;

enum { MOTE_MAX_FUSED_OPS = 3 };

// The meaning of MoteIrNode.selection in a node of float arithmetic.
typedef union MoteSuperinstruction {
    struct {
        uint8_t shape;
        uint8_t ops[MOTE_MAX_FUSED_OPS];
    };
    uint32_t selection;
} MoteSuperinstruction;

// The handlers of one instruction set. A superinstruction that the build does not have is NULL, and is never selected.
typedef struct MoteHandlerTable {
    MoteCpuHandler *ops[MOTE_IR_OP_COUNT];
    MoteCpuHandler *arithmetic[MOTE_SHAPE_COUNT][MOTE_FUSED_OP_COUNT][MOTE_FUSED_OP_COUNT][MOTE_FUSED_OP_COUNT];
    // In a `mov_if` or a node with a condition, the selection is the opcode of the node that it has absorbed. These two
    // tables are indexed by that opcode, and entry 0 is for a node that has absorbed nothing.
    MoteCpuHandler *selects[MOTE_IR_OP_COUNT];
    MoteCpuHandler *tests[MOTE_IR_OP_COUNT];
    // Control flow that is not divergent is made of these.
    MoteCpuHandler *jump, *jump_if, *jump_unless, *stop;
} MoteHandlerTable;

static inline MoteCpuHandler *mote_arithmetic_handler(const MoteHandlerTable *handlers, MoteSuperinstruction fused) {
    return handlers->arithmetic[fused.shape][fused.ops[0]][fused.ops[1]][fused.ops[2]];
}

// Connects a register to a value that is stored outside the plan.
typedef struct MoteRegisterBinding {
    MoteIrStorage storage;
    uint32_t slot;
    uint32_t target; // The register's number.
    bool loads;      // The program may need the column's old contents.
    bool stores;     // The program writes the column.
} MoteRegisterBinding;

typedef struct MoteRegisterBindings {
    MoteRegisterBinding *items;
    uint32_t count;
} MoteRegisterBindings;

// How far the views of a plan reach from a cell: in rows, and then in cells along y and z. Each is at least 0.
typedef struct MoteViewReach {
    int64_t back[3];
    int64_t ahead[3];
} MoteViewReach;

typedef struct MoteCpuPlan {
    MoteIrVariant variant;
    // The block-invariant prologue comes first, and runs once for each instance. The body runs for each block. Each of
    // the two ends with a `stop`. This is an interned block, which the origins follow.
    const MoteCpuInstruction *instructions;
    uint32_t instruction_count;
    uint32_t body_start;

    MoteRegisterBindings uniforms; // These are bound once for each instance.
    MoteRegisterBindings varyings; // These are bound for each block, and are in the order of their registers.
    uint32_t uniform_count;        // The uniform registers are numbered before the varying ones.
    uint32_t register_count;

    uint32_t *columns; // The indices into effect->columns that reads and stencils use, in the order of their results.
    uint32_t column_count;

    uint32_t lanes;    // The length of its longest block.
    uint32_t levels;   // The number of levels of lane masks.
    uint32_t cost;     // The time for one element, roughly, in additions. It only guides scheduling.
    uint32_t searches; // The number of `within` instructions.
    bool loops;        // The program has a `loop`, so its passes are counted.
    bool has_stencils;
    bool has_line_ends; // It has a MOTE_IR_LINE_END.

    const MoteFragment *fragments; // NULL unless it is a native plan.
    bool reads_mask;               // One of those does.
    // The body uses no scratch memory and no mask of its own: it is fragments without loops, and views at constant
    // offsets. So a block that runs in place may have up to MOTE_LONG_BLOCK_LANES, if no view crosses an edge in it.
    bool runs_long_blocks;
    MoteViewReach reach; // This is set only if it does.
} MoteCpuPlan;

// Returns where a register's own words are in a machine's scratch memory.
static inline size_t mote_register_offset(const MoteCpuPlan *plan, uint32_t number) {
    size_t uniforms = number < plan->uniform_count ? number : plan->uniform_count;
    return uniforms * MOTE_GROUP_LANES + (number - uniforms) * plan->lanes;
}

static inline bool mote_storage_is_column(MoteIrStorage storage) {
    return storage == MOTE_STORAGE_ELEMENT || storage == MOTE_STORAGE_OUTPUT || storage == MOTE_STORAGE_BEFORE ||
           storage == MOTE_STORAGE_AFTER;
}

// Returns the VM instructions that the plan's instructions stand for. An entry is a count, followed by that many
// indices.
static inline const uint32_t *mote_plan_origins(const MoteCpuPlan *plan) {
    return (const uint32_t *)(plan->instructions + plan->instruction_count);
}

// Makes a plan in `arena` for each variant that the stage has (see mote_ir_build). `plans` must be zeroed. Returns
// false if there is no memory. In either case, the caller releases each plan's `instructions` from `code`.
bool mote_cpu_plan(MoteCpuPlan plans[MOTE_IR_VARIANT_COUNT], const MoteEffect *effect, const MoteStage *stage,
                   const MoteHandlerTable *handlers, MoteInternTable *code, MoteArena *arena);
// Makes the plan of one IR in the same way, and leaves each value's register number in its `mark`. If the IR has
// fragments, the caller sets the plan's `fragments`.
bool mote_cpu_plan_ir(MoteCpuPlan *plan, MoteIr *ir, const MoteHandlerTable *handlers, MoteInternTable *code,
                      MoteArena *arena);

// Parts of planning, in fuse.c, registers.c and long_blocks.c

// Selects superinstructions. This is a MoteIrSelect, whose context is the MoteHandlerTable.
void mote_cpu_fuse(MoteIr *ir, const void *handlers);
// Leaves each value's register number in its `mark`, and the numbers of registers in the plan. It overwrites the marks
// of the nodes. `scratch` has a word for each node and each value.
void mote_cpu_allocate_registers(MoteIr *ir, MoteCpuPlan *plan, uint32_t *scratch);
// Sets the plan's `runs_long_blocks` and `reach`.
void mote_cpu_allow_long_blocks(const MoteIr *ir, MoteCpuPlan *plan);

#endif
