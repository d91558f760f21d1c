// Which slots have been written on every path to an instruction, found in one walk over a program.
//
// What a loop writes does not count after it. So a slot that is written once is never read after its loop has gone
// on without the element, and a SIMD back end need not mask that write.
#ifndef MOTE_VM_ASSIGNED_H
#define MOTE_VM_ASSIGNED_H

#include "vm/nesting.h"

typedef struct MoteOpenBlock {
    uint32_t start;  // Where its writes begin on the trail,
    uint32_t middle; // and those of its `else`.
} MoteOpenBlock;

typedef struct MoteAssigned {
    bool *written;
    uint32_t *trail; // The slots that the open blocks were first to write.
    uint32_t trail_count;
    MoteOpenBlock *blocks; // By depth.
    MoteMatcher matcher;
} MoteAssigned;

// The caller numbers the slots as it likes.
bool mote_assigned_start(MoteAssigned *assigned, size_t slot_count, const MoteProgram *program, MoteArena *arena);
void mote_assigned_write(MoteAssigned *assigned, uint32_t slot);
// Follows an operator, which matters if it is control flow. Gives why it cannot stand here, or NULL.
const char *mote_assigned_follow(MoteAssigned *assigned, MoteOp op);

#endif
