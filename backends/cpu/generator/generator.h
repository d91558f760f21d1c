// The code generator, which turns a fragment of the IR into a function that keeps its values in vector registers.
//
// The function loops over the lanes, a few vectors at a time. It loads what the fragment reads of the rest of the
// program, and stores only what the rest reads of it. Its parts, in the order in which they run, are:
//
//   lower.c        The fragment becomes vector primitives in SSA form, as operators.c and reads.c define them.
//   interleave.c   Dead nodes go, uniform ones move out of the loop, and the rest are repeated for each vector.
//   residents.c    The most used pointers and uniform values get registers for the whole function.
//   registers.c    One forward pass allocates registers by furthest next use, and has the target encode each node.
//
// An effect is untrusted input. The code holds none of its numbers, only the positions of values: constants go to an
// array of data, and every address is a fixed distance from a pointer in the frame, or a row that has been checked.
#ifndef MOTE_BACKENDS_CPU_GENERATOR_GENERATOR_H
#define MOTE_BACKENDS_CPU_GENERATOR_GENERATOR_H

#include "backends/cpu/generator/target.h"

// This is the MoteIrMeasure to build an IR with.
uint32_t mote_generated_size(const MoteIr *ir, const MoteIrNode *node);

// A fragment to generate, and then the result.
typedef struct MoteFragmentJob {
    const MoteIr *ir;
    const MoteAddress *homes; // Where each value of the IR is stored, unless it is private or a constant.
    uint32_t first;           // The fragment is the nodes from `first` up to `end`.
    uint32_t end;
    uint32_t register_count; // The frame's `pointers` before MOTE_POINTER_SCRATCH and the rest.
    uint32_t first_column;   // The index of its first read among the plan's `columns`.
    // If it walks lists, these are the words in a gathered record, and the field of each of the plan's `columns`.
    uint32_t record_width;
    const uint32_t *fields;

    MoteFragment fragment; // Its `function` is not set.
    uint32_t entry;        // The position in the assembler's code where the function begins.
} MoteFragmentJob;

// Appends the function to the assembler's code, and puts its constants in the arena. Returns false if memory or a limit
// runs out. It computes with floats, so Mote's floating-point mode must be set.
bool mote_generate(MoteFragmentJob *job, MoteAssembler *assembler, MoteArena *arena);

// The parts. Each sets `failed` in its output if it cannot go on.

// Fills in the job's `fragment`, apart from its pointers.
void mote_lower_fragment(MoteFragmentJob *job, MoteVectorBuilder *builder);

enum { MOTE_MAX_VECTORS = 4 };

// A function's nodes, in the order in which they are encoded.
typedef struct MoteSchedule {
    MoteVectorIr code;
    // The hoisted nodes end at `ends[0]`. The body of the main loop follows, and then that of the loop which finishes
    // the last vectors one at a time. Either may be empty.
    uint32_t ends[3];
    uint32_t vectors;                              // The vectors in one pass of the main loop.
    uint32_t residents[MOTE_MAX_VECTOR_REGISTERS]; // The hoisted values that keep a register in the loops.
    uint32_t resident_count;
} MoteSchedule;

// `schedule` must have its `vectors` and its code's `allocator`.
void mote_interleave(const MoteVectorIr *lowered, MoteSchedule *schedule);
// Sets the schedule's `residents` and the assembler's `pointers`.
void mote_choose_residents(MoteSchedule *schedule, MoteAssembler *assembler);
// Returns the position where the function begins.
uint32_t mote_allocate_and_encode(const MoteSchedule *schedule, MoteAssembler *assembler);

#endif
