// Matches each `if` and `loop` of a program with its `else` and `end`, in one forward pass.
//
// The pass needs no stack, because the open blocks form a linked list through the results: `scope` leads to the next
// block out, and until a block is closed its `partner` holds the loop around it.
#ifndef MOTE_VM_NESTING_H
#define MOTE_VM_NESTING_H

#include "vm/effect.h"

// Where one instruction stands among the blocks of its program.
typedef struct MoteNesting {
    MoteOp op;
    // The `if`, `else` or `loop` around the instruction, or MOTE_NONE. An `else` or `end` is outside what it closes.
    uint32_t scope;
    // For an `if`, `else` or `loop`, the `else` or `end` that closes it. For an `end`, the instruction that it closes.
    // For any other instruction, the innermost `loop` around it, or MOTE_NONE.
    uint32_t partner;
} MoteNesting;

typedef struct MoteMatcher {
    MoteNesting *first;
    size_t stride;  // The bytes from one result to the next, so that results may be members of larger structs.
    uint32_t count; // The instructions seen so far.
    uint32_t scope; // The innermost open block, or MOTE_NONE.
    uint32_t loop;  // The innermost open `loop`, or MOTE_NONE.
    uint32_t depth; // The number of open blocks.
} MoteMatcher;

static inline MoteMatcher mote_matcher(MoteNesting *first, size_t stride) {
    return (MoteMatcher){.first = first, .stride = stride, .scope = MOTE_NONE, .loop = MOTE_NONE};
}

// Matches the next instruction. Returns why its operator cannot stand here, or NULL; matching can go on in either case.
const char *mote_match_next(MoteMatcher *matcher, MoteOp op);

// Matches a verified program, and returns a result for each instruction. Returns NULL if there is no memory.
MoteNesting *mote_match_program(const MoteProgram *program, MoteArena *arena);

#endif
