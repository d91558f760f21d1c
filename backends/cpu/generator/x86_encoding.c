// Encodes the prefixes, the ModRM and SIB bytes and the displacement of an instruction.
#include "backends/cpu/generator/x86_encoding.h"

#include <string.h>

void mote_x86_bytes(MoteAssembler *assembler, uint64_t bytes, uint32_t count) {
    enum { FIRST_CAPACITY = 4096 };
    if (assembler->capacity - assembler->size < sizeof bytes) {
        uint32_t capacity = assembler->capacity > 0 ? 2 * assembler->capacity : FIRST_CAPACITY;
        if (capacity > MOTE_MAX_CODE_BYTES || !mote_reserve(assembler->allocator, &assembler->bytes, capacity, 1)) {
            assembler->failed = true;
            return;
        }
        assembler->capacity = capacity;
    }
    memcpy(assembler->bytes + assembler->size, &bytes, sizeof bytes); // Mote runs on little-endian processors only.
    assembler->size += count;
}

static uint32_t bit(uint32_t number, uint32_t position) { return number >> position & 1U; }

// A short displacement counts in units of `unit` bytes.
static void encode_operands(MoteAssembler *assembler, uint32_t reg, X86Operand last, uint32_t unit) {
    enum { NO_DISPLACEMENT, SHORT_DISPLACEMENT, LONG_DISPLACEMENT, REGISTER };
    uint32_t base = last.base & 7U;
    if (!last.is_in_memory) {
        mote_x86_bytes(assembler, REGISTER << 6U | (reg & 7U) << 3U | base, 1);
        return;
    }
    assert(last.distance <= INT32_MAX);
    bool is_short = last.distance % unit == 0 && last.distance / unit <= INT8_MAX;
    // The field value of RBP means "no base" without a displacement, and that of RSP means "a SIB byte follows".
    uint32_t mode = last.distance == 0 && base != X86_RBP ? NO_DISPLACEMENT
                    : is_short                            ? SHORT_DISPLACEMENT
                                                          : LONG_DISPLACEMENT;
    bool has_sib = last.scale != 0 || base == X86_RSP;
    uint32_t index = last.scale != 0 ? last.index & 7U : X86_RSP;
    uint32_t sib = (last.scale == 4 ? 2U : 0U) << 6U | index << 3U | base;
    mote_x86_bytes(assembler, mode << 6U | (reg & 7U) << 3U | (has_sib ? X86_RSP : base) | sib << 8U, 1U + has_sib);
    mote_x86_bytes(assembler, is_short ? last.distance / unit : last.distance, mode == LONG_DISPLACEMENT ? 4 : mode);
}

// Returns the fourth bits of the three registers, in the order that all prefixes have them.
static uint32_t extension_bits(uint32_t reg, X86Operand last) {
    return bit(reg, 3) << 2U | bit(last.index, 3) << 1U | bit(last.base, 3);
}

void mote_x86_legacy(MoteAssembler *assembler, uint32_t opcode, bool is_wide, uint32_t reg, X86Operand last) {
    uint32_t rex = (uint32_t)is_wide << 3U | extension_bits(reg, last);
    mote_x86_bytes(assembler, 0x40U | rex, rex != 0);
    mote_x86_bytes(assembler, opcode, 1);
    encode_operands(assembler, reg, last, 1);
}

static uint32_t prefix_of(uint32_t opcode) { return opcode >> 8U & 3U; }
static uint32_t map_of(uint32_t opcode) { return opcode >> 12U; }

void mote_x86_vex(MoteAssembler *assembler, const X86Vector *instruction) {
    assert(instruction->bytes <= 32 && (instruction->reg | instruction->second | instruction->last.base) < 16);
    uint32_t opcode = instruction->opcode;
    uint32_t extensions = extension_bits(instruction->reg, instruction->last);
    uint32_t tail = (~instruction->second & 15U) << 3U | (uint32_t)(instruction->bytes == 32) << 2U | prefix_of(opcode);
    if ((extensions & 3U) == 0 && map_of(opcode) == map_of(X86_0F)) {
        mote_x86_bytes(assembler, 0xc5U | ((~extensions & 4U) << 5U | tail) << 8U | (opcode & 0xffU) << 16U, 3);
    } else {
        uint32_t head = (~extensions & 7U) << 5U | map_of(opcode);
        mote_x86_bytes(assembler, 0xc4U | head << 8U | tail << 16U | (opcode & 0xffU) << 24U, 4);
    }
    encode_operands(assembler, instruction->reg, instruction->last, 1);
}

// The fifth bit of a register operand takes the place of the index's fourth. That of a gather's index takes the place
// of the second register's fifth.
void mote_x86_evex(MoteAssembler *assembler, const X86Vector *instruction) {
    uint32_t opcode = instruction->opcode;
    X86Operand last = instruction->last;
    uint32_t extensions = extension_bits(instruction->reg, last) | (last.is_in_memory ? 0 : bit(last.base, 4) << 1U);
    uint32_t first = (~extensions & 7U) << 5U | (bit(instruction->reg, 4) ^ 1U) << 4U | map_of(opcode);
    uint32_t second = (~instruction->second & 15U) << 3U | 4U | prefix_of(opcode);
    uint32_t third = instruction->bytes / 32 << 5U | (uint32_t)instruction->broadcasts << 4U |
                     (bit(instruction->second | last.index, 4) ^ 1U) << 3U | instruction->mask;
    mote_x86_bytes(assembler, 0x62U | first << 8U | second << 16U | third << 24U | (uint64_t)(opcode & 0xffU) << 32U,
                   5);
    encode_operands(assembler, instruction->reg, last,
                    instruction->memory_bytes > 0 ? instruction->memory_bytes : instruction->bytes);
}

void mote_x86_align(MoteAssembler *assembler, uint32_t alignment) {
    // These are the recommended NOP instructions of each length.
    static const uint64_t nops[] = {0, 0x90, 0x9066, 0x1f0f, 0x401f0f, 0x441f0f, 0x441f0f66, 0x801f0f, 0x841f0f};
    for (uint32_t left = (0 - assembler->size) % alignment; left > 0;) {
        uint32_t length = left < sizeof *nops ? left : sizeof *nops;
        mote_x86_bytes(assembler, nops[length], length);
        left -= length;
    }
}
