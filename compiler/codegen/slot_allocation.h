// Slot allocation by linear scan with coalescing.
//
// Locals are not scarce, since each back end allocates its own registers, so nothing is ever spilled and any value can
// have a new local. The aim is to avoid moves. A value that would only be moved to some slot is computed in that slot
// instead, unless the slot still holds a live value:
//
//   add t, Position.x, dx
//   mov Position.x, t           becomes       add Position.x, Position.x, dx
//
// The slot that a value would be moved to is its hint. Hints come from stores, phis, selects and packs. A value's live
// range runs from its position to its last use, except that a use on the second side of a branch does not keep a value
// live on the first.
//
// The invariant is that the occupants of one slot are never live at the same time.
#ifndef MOTE_COMPILER_CODEGEN_SLOT_ALLOCATION_H
#define MOTE_COMPILER_CODEGEN_SLOT_ALLOCATION_H

#include "compiler/ir/ir.h"

// One slot, which values with disjoint live ranges can share. The slots of a wide value form an array.
typedef struct SharedSlot {
    struct SharedSlot *first; // The start of the array. Only that slot has `operand`, `type` and `is_uniform`.
    MoteOperand operand;      // It is 0 until the code generator first needs it.
    MoteType type;
    bool is_uniform; // The setup writes it, and the body or a count reads it.

    const Node *initial_value;  // The input or loop phi that the slot holds from the start, or NULL.
    struct LiveRange *occupant; // The earliest value that has been given the slot.
} SharedSlot;

// What allocation knows of one node. Positions number the nodes of the setup and then of the body, from 1.
typedef struct LiveRange {
    SharedSlot *slot;
    SharedSlot *hint;                // The slot that its last user would move it to.
    struct LiveRange *next_occupant; // The next later value in the same slot.
    uint32_t position;               // Where the value is written. For a branch or a loop, where it ends.
    uint32_t else_position;          // For a branch, where its first side ends.
    struct LiveRange *branch;        // The innermost branch that has the node on its first side.
    struct UsePosition *last_use;    // The head of the list of its uses, from the last to the first.
} LiveRange;

// Gives each value a slot. The IR must have no dead nodes.
void mote_allocate_slots(IrGraph *ir);

// Returns the slot of a node. A node that has none yet gets one of its own.
SharedSlot *mote_slot_of(Heap *heap, Node *node);
// Returns whether a pack needs no moves, because it is of constants or of inputs that are already consecutive.
bool mote_pack_is_contiguous(const Node *pack);
// Returns the number of slots that a node's value takes.
uint32_t mote_node_width(const Node *node);

#endif
