// The opcodes of the IR, and their traits.
//
// Every operator of the VM is an opcode, under the same number, so a new row of opcodes/ops.def needs nothing here.
// Nodes differ from the VM's instructions in these ways:
// - Each component of a wide operand is a source or a result of its own.
// - An operator that reads its result (`mov_if`, `within` and `raycast`) takes the old value as one more source.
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
    // A bool that is true in the last cell of each line along x, or in the first if `slot` is 0. Only fragments have
    // it.
    MOTE_IR_LINE_END,
    // neighbor_loops.c explains these four. The first has the sources of `within`, and only fragments have the others.
    MOTE_IR_LIST_NEIGHBORS, // Lists rows of the neighbour table, and gives the position before the first in the lists.
    MOTE_IR_LISTED_ROW,     // The entry at that position: a row, or at the end MOTE_NOT_FOUND or MOTE_MORE_MATCHES.
    MOTE_IR_NEIGHBOR_INDEX, // The index of the particle in a row, or -1 if the row is negative.
    MOTE_IR_READ_NEIGHBOR,  // A `read` of the particle in a row.
    MOTE_IR_OP_COUNT
} MoteIrOp;

#define MOTE_MORE_MATCHES (UINT32_MAX - 1) // This ends a list of neighbours that was cut short.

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
        [MOTE_IR_LIST_NEIGHBORS] = {"list_neighbors", MOTE_CLASS_SEARCH, 20},
        [MOTE_IR_LISTED_ROW] = {"listed_row", MOTE_CLASS_READ, 8},
        [MOTE_IR_NEIGHBOR_INDEX] = {"neighbor_index", MOTE_CLASS_READ, 8},
        [MOTE_IR_READ_NEIGHBOR] = {"read_neighbor", MOTE_CLASS_READ, 8},
    };
    return &infos[op];
}

static inline bool mote_ir_is_control(MoteIrOp op) { return mote_ir_op_info(op)->op_class == MOTE_CLASS_CONTROL; }
static inline bool mote_ir_leaves_loop(MoteIrOp op) { return op == MOTE_IR_while || op == MOTE_IR_break; }
static inline bool mote_ir_is_stencil(MoteIrOp op) { return op == MOTE_IR_STENCIL || op == MOTE_IR_VIEW; }
static inline bool mote_ir_reads_columns(MoteIrOp op) {
    return op == MOTE_IR_read || op == MOTE_IR_READ_NEIGHBOR || mote_ir_is_stencil(op);
}
static inline bool mote_ir_walks_lists(MoteIrOp op) {
    return op == MOTE_IR_LISTED_ROW || op == MOTE_IR_NEIGHBOR_INDEX || op == MOTE_IR_READ_NEIGHBOR;
}

#endif
