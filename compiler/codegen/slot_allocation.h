// Where each value of a graph is kept. A value that would only be moved to a slot is computed there instead, unless
// the slot still holds something that is needed.
#ifndef MOTE_COMPILER_CODEGEN_SLOT_ALLOCATION_H
#define MOTE_COMPILER_CODEGEN_SLOT_ALLOCATION_H

#include "compiler/ir/ir.h"

// One slot, which values take in turn.
typedef struct SharedSlot {
    struct SharedSlot *first; // Of those that must be consecutive. It alone has the next three.
    MoteOperand operand;      // 0 until it is written.
    MoteType type;
    bool is_uniform;

    const Node *initial_value;  // Here from the start: an input, or a carry.
    struct LiveRange *occupant; // The earliest so far.
} SharedSlot;

// Moments number the steps of the setup and then the body, from 1.
typedef struct LiveRange {
    SharedSlot *slot;
    SharedSlot *hint;
    struct LiveRange *next_occupant;
    uint32_t position;            // When it is written; a branch or loop is, when it ends.
    uint32_t else_position;       // When a branch's first side ends.
    struct LiveRange *branch;     // The innermost that has it on its first side.
    struct UsePosition *last_use; // And those before it.
} LiveRange;

// Chooses homes, and marks those of the setup that the body or a count reads. The graph is pruned.
void mote_allocate_slots(IrGraph *ir);

// A node that has none yet gets a home of its own.
SharedSlot *mote_slot_of(Heap *heap, Node *node);
// Whether a pack is of constants, or of inputs that are consecutive already.
bool mote_pack_is_contiguous(const Node *pack);
uint32_t mote_node_width(const Node *node);

#endif
