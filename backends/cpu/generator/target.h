// What the code generator needs of an instruction set. A new one fills in a MoteTarget, and nothing else changes.
//
// The generator names vector registers by number. A target keeps all other registers to itself, with the frame, the
// current lane and the fuel in them.
#ifndef MOTE_BACKENDS_CPU_GENERATOR_TARGET_H
#define MOTE_BACKENDS_CPU_GENERATOR_TARGET_H

#include "backends/cpu/generator/vector_ir.h"
#include "mote/backend.h"

enum {
    MOTE_MAX_VECTOR_REGISTERS = 32,
    MOTE_MAX_RESIDENT_POINTERS = 16,
    MOTE_MAX_CODE_BYTES = 1 << 19,  // The limit for all the functions of one assembler.
    MOTE_CHECKPOINT_INTERVAL = 1024 // The units of fuel between the times that a CHECKPOINT does not jump.
};

// Machine code that grows. Initialise it as {.target = ..., .allocator = ...}, and release `bytes`.
typedef struct MoteAssembler {
    const struct MoteTarget *target;
    const MoteAllocator *allocator;
    unsigned char *bytes;
    uint32_t size;
    uint32_t capacity;
    bool failed; // Memory or a limit has run out. Encoding may go on safely, but the code is discarded.

    // The generator sets these for each function, before `enter`.
    uint32_t pointers[MOTE_MAX_RESIDENT_POINTERS]; // The frame's pointers that it uses most, from the most used.
    uint32_t pointer_count;
    bool has_loops;
    uint32_t pass_lanes; // The lanes in one pass of the current loop over the lanes. It is at most 64.
    // The target keeps these for itself.
    uint32_t exit;      // The position of the code that returns.
    uint32_t temporary; // What its temporary register holds.
} MoteAssembler;

// A source of a primitive.
typedef struct MoteVectorOperand {
    bool is_in_memory;
    uint32_t number; // The register, unless it is in memory.
    MoteAddress address;
} MoteVectorOperand;

// When a jump is taken.
typedef enum MoteJumpKind {
    MOTE_JUMP_ALWAYS,
    MOTE_JUMP_IF_NONE,       // No lane of the register `operand` is true.
    MOTE_JUMP_IF_UNFLAGGED,  // The bits of this pass, and perhaps some more, are 0 in the MoteLaneFlags `operand`.
    MOTE_JUMP_IF_LANES_LEFT, // At least `operand` lanes are still to be run.
    MOTE_JUMP_UNLESS_LANES_LEFT,
    MOTE_JUMP_UNLESS_CHECKING, // See CHECKPOINT in primitives.def. It returns MOTE_FAULT_BUDGET once there is no fuel.
} MoteJumpKind;

typedef struct MoteTarget {
    uint32_t vector_lanes;
    // The registers that the generator may allocate. The one after them is a spare, in which no value outlasts a node.
    uint32_t register_count;
    uint32_t folded_bases; // A bit for each MoteBase that a source may be in, if its primitive FOLDS.
    uint32_t convention;   // The target chooses what this means.

    // Begins a function at lane 0, and returns the position of its entry.
    uint32_t (*enter)(MoteAssembler *assembler);
    // Returns the fault: always if `mask` is MOTE_NONE, and otherwise if a lane of that register is true.
    void (*leave)(MoteAssembler *assembler, MoteFault fault, uint32_t mask);
    void (*advance)(MoteAssembler *assembler, uint32_t lanes);

    // Copies an operand to a register.
    void (*load)(MoteAssembler *assembler, uint32_t result, const MoteVectorOperand *source);
    void (*store)(MoteAssembler *assembler, MoteAddress address, uint32_t source);
    // Encodes a KILL, or a pure primitive other than LOAD.
    void (*compute)(MoteAssembler *assembler, const MoteVectorNode *node, uint32_t result,
                    const MoteVectorOperand *sources);

    // Returns the current position, as a place that jumps may go to.
    uint32_t (*label)(MoteAssembler *assembler, bool begins_loop);
    // Encodes a jump with no destination, and returns what `patch` needs to give it one.
    uint32_t (*jump)(MoteAssembler *assembler, MoteJumpKind kind, uint32_t operand);
    void (*patch)(MoteAssembler *assembler, uint32_t jump, uint32_t label);
} MoteTarget;

// Returns the target for the calling convention of this build, or NULL if there is no encoder for the instruction set.
const MoteTarget *mote_find_target(MoteIsa isa);

typedef enum MoteX86Convention { MOTE_X86_SYSTEM_V, MOTE_X86_WINDOWS } MoteX86Convention;

// `isa` must be MOTE_ISA_AVX2 or MOTE_ISA_AVX512.
const MoteTarget *mote_x86_target(MoteIsa isa, MoteX86Convention convention);

#endif
