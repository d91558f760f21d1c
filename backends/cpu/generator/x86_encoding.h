// The instruction formats of x86-64: legacy with a REX prefix, VEX and EVEX. Nothing here knows of Mote's primitives.
#ifndef MOTE_BACKENDS_CPU_GENERATOR_X86_ENCODING_H
#define MOTE_BACKENDS_CPU_GENERATOR_X86_ENCODING_H

#include "backends/cpu/generator/target.h"

typedef enum X86Register {
    X86_RAX,
    X86_RCX,
    X86_RDX,
    X86_RBX,
    X86_RSP,
    X86_RBP,
    X86_RSI,
    X86_RDI,
    X86_R8,
    X86_R9,
    X86_R10,
    X86_R11,
    X86_R12,
    X86_R13,
    X86_R14,
    X86_R15
} X86Register;

// The operand that the ModRM byte's r/m field names.
typedef struct X86Operand {
    bool is_in_memory;
    uint8_t base;  // The register itself, if the operand is not in memory.
    uint8_t scale; // The factor of `index`: 1 or 4, or 0 if there is no index.
    uint8_t index;
    uint32_t distance;
} X86Operand;

static inline X86Operand mote_x86_register(uint32_t number) { return (X86Operand){.base = (uint8_t)number}; }
static inline X86Operand mote_x86_memory(X86Register base, size_t distance) {
    return (X86Operand){true, (uint8_t)base, .distance = (uint32_t)distance};
}
static inline X86Operand mote_x86_indexed(X86Register base, uint32_t index, uint8_t scale, size_t distance) {
    return (X86Operand){true, (uint8_t)base, scale, (uint8_t)index, (uint32_t)distance};
}

// An opcode of the VEX and EVEX formats is its byte, plus these for its prefix and its escape sequence.
enum { X86_66 = 0x100, X86_F3 = 0x200, X86_0F = 0x1000, X86_0F38 = 0x2000, X86_0F3A = 0x3000 };

typedef struct X86Vector {
    uint32_t opcode;
    uint32_t reg;    // The register in the ModRM byte, which is usually the result.
    uint32_t second; // The register in the prefix, or 0 if the instruction has none.
    X86Operand last;
    uint32_t bytes; // The length of the vectors: 16, 32 or 64. Only EVEX has the last.

    // These apply to EVEX alone.
    uint32_t memory_bytes; // The size of a memory operand that is no whole vector, or of one lane's in a gather.
    bool broadcasts;       // All lanes get the same word.
    uint32_t mask;         // The mask register, or 0 for none.
} X86Vector;

// Appends the low `count` bytes of a number, in little-endian order.
void mote_x86_bytes(MoteAssembler *assembler, uint64_t bytes, uint32_t count);
// Appends a legacy instruction with a one-byte opcode, up to its immediate. `is_wide` makes its operands 64 bits.
void mote_x86_legacy(MoteAssembler *assembler, uint32_t opcode, bool is_wide, uint32_t reg, X86Operand last);
void mote_x86_vex(MoteAssembler *assembler, const X86Vector *instruction);
void mote_x86_evex(MoteAssembler *assembler, const X86Vector *instruction);
// Appends instructions that do nothing, up to the next multiple of `alignment`.
void mote_x86_align(MoteAssembler *assembler, uint32_t alignment);

#endif
