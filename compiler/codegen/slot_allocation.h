// Where each value of a graph is kept. A value that would only be moved to a slot is computed there instead, unless
// the slot still holds something that is needed.
#ifndef MOTE_COMPILER_CODEGEN_SLOT_ALLOCATION_H
#define MOTE_COMPILER_CODEGEN_SLOT_ALLOCATION_H

#include "compiler/ir/ir.h"

// One slot, which values take in turn.
typedef struct Home {
    struct Home *first;  // Of those that must be consecutive. It alone has the next three.
    MoteOperand operand; // 0 until it is written.
    MoteType type;
    bool is_uniform;

    const Node *original;   // Here from the start: an input, or a carry.
    struct Lodging *tenant; // The earliest so far.
} Home;

// Moments number the steps of the setup and then the body, from 1.
typedef struct Lodging {
    Home *home;
    Home *wish;
    struct Lodging *next_tenant;
    uint32_t moment;         // When it is written; a branch or loop is, when it ends.
    uint32_t middle;         // When a branch's first side ends.
    struct Lodging *branch;  // The innermost that has it on its first side.
    struct Moment *last_use; // And those before it.
} Lodging;

// Chooses homes, and marks those of the setup that the body or a count reads. The graph is pruned.
void mote_lodge(Graph *graph);

// A node that has none yet gets a home of its own.
Home *mote_home_of(Heap *heap, Node *node);
// Whether a pack is of constants, or of inputs that are consecutive already.
bool mote_pack_is_ready(const Node *pack);
uint32_t mote_node_width(const Node *node);

#endif
