// Definite-assignment analysis: which slots have been written on every path to an instruction.
//
// It takes one forward pass, with a flag for each slot and an undo log called the trail. Inside a block, each slot that
// is newly written goes on the trail. `else` clears the flags that the `if` side set, and `end` keeps only those that
// both sides set.
//
// What a loop writes does not count as written after the loop. So if a slot's only write is in a loop, an element that
// has left that loop never reads it, and a SIMD back end need not mask that write.
#ifndef MOTE_VM_ASSIGNED_H
#define MOTE_VM_ASSIGNED_H

#include "vm/nesting.h"

typedef struct MoteOpenBlock {
    uint32_t start;  // The position on the trail where the block's writes begin.
    uint32_t middle; // The position where the writes of its `else` begin, or else `start`.
} MoteOpenBlock;

typedef struct MoteAssigned {
    bool *written;
    uint32_t *trail; // The slots that the open blocks were first to write.
    uint32_t trail_count;
    MoteOpenBlock *blocks; // The open blocks, from the outermost.
    MoteMatcher matcher;
} MoteAssigned;

// Starts with no slot written. The caller chooses what the slot numbers mean. Returns false if there is no memory.
bool mote_assigned_start(MoteAssigned *assigned, size_t slot_count, const MoteProgram *program, MoteArena *arena);
void mote_assigned_write(MoteAssigned *assigned, uint32_t slot);
// Advances past an instruction, after its writes are recorded. Returns why its operator cannot stand here, or NULL.
const char *mote_assigned_advance(MoteAssigned *assigned, MoteOp op);

#endif
