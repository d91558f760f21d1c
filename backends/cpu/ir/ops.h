// The opcodes of the IR, and their traits.
//
// Every operator of the VM is an opcode, under the same number, so a new row of opcodes/ops.def needs nothing here.
// Nodes differ from the VM's instructions in these ways:
// - Each component of a wide operand is a source or a result of its own.
// - An operator that reads its result (`mov_if` and `within`) takes the old value as one more source.
// - An operator that names a table or a column takes the instance's first row and row count as two more sources.
// - A `find` then also takes the two words of its IdOrder, and the element's own index or -1.
// - A `read` may have several results, which come from different columns of one row.
// - `emit` and `send` never appear, because they are lowered to moves into the outbox.
#ifndef MOTE_BACKENDS_CPU_IR_OPS_H
#define MOTE_BACKENDS_CPU_IR_OPS_H

#include "opcodes/opcodes.h"

typedef enum MoteIrOp {
#define MOTE_OP(number, name, ...) MOTE_IR_##name = (number),
#include "opcodes/ops.def"
    MOTE_IR_NOP = MOTE_OP_COUNT, // A removed node. The next analysis drops it.
    MOTE_IR_MASK,                // A bool that is true in the active lanes.
    MOTE_IR_BROADCAST,           // Gives each lane the word that its instance has in an instance slot.
    // A `read` of the cell at an offset from the element's own, in a grid of the same size. Its sources are the offset
    // along each axis and the grid's first row, which are all uniform.
    MOTE_IR_STENCIL,
    // A stencil whose results may point into the grid instead of being copies. If it has an offset along x, the lanes
    // that read past the end of their own line of cells are undefined.
    MOTE_IR_VIEW,
    // A bool that is true in the last cell of each line along x, or in the first if `slot` is 0. Only fragments have it.
    MOTE_IR_LINE_END,
    MOTE_IR_OP_COUNT
} MoteIrOp;

typedef struct MoteIrOpInfo {
    const char *name;
    MoteOpClass op_class;
    uint32_t cost; // The time for one element, roughly, in additions.
} MoteIrOpInfo;

static inline const MoteIrOpInfo *mote_ir_op_info(MoteIrOp op) {
    static const MoteIrOpInfo infos[MOTE_IR_OP_COUNT] = {
#define MOTE_OP(number, name, mnemonic, signature, class, stages, cost, ...)                                           \
    [number] = {#name, MOTE_CLASS_##class, cost},
#include "opcodes/ops.def"
        [MOTE_IR_NOP] = {"nop", MOTE_CLASS_MOVE, 0},
        [MOTE_IR_MASK] = {"mask", MOTE_CLASS_MOVE, 1},
        [MOTE_IR_BROADCAST] = {"broadcast", MOTE_CLASS_MOVE, 1},
        [MOTE_IR_STENCIL] = {"stencil", MOTE_CLASS_READ, 1},
        [MOTE_IR_VIEW] = {"view", MOTE_CLASS_READ, 1},
        [MOTE_IR_LINE_END] = {"line_end", MOTE_CLASS_MOVE, 1},
    };
    return &infos[op];
}

static inline bool mote_ir_is_control(MoteIrOp op) { return mote_ir_op_info(op)->op_class == MOTE_CLASS_CONTROL; }
static inline bool mote_ir_leaves_loop(MoteIrOp op) { return op == MOTE_IR_while || op == MOTE_IR_break; }
static inline bool mote_ir_is_stencil(MoteIrOp op) { return op == MOTE_IR_STENCIL || op == MOTE_IR_VIEW; }
static inline bool mote_ir_reads_columns(MoteIrOp op) { return op == MOTE_IR_read || mote_ir_is_stencil(op); }

#endif
