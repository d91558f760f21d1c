// The target for x86-64, with AVX2 or with AVX-512 F and DQ, under the System V and Windows calling conventions.
//
// A bool is a whole vector in both instruction sets. With AVX-512 it passes through the mask register k1 on its way
// from a comparison or to a jump. A function saves the caller's registers in the frame, so it needs no unwind tables.
#include <stddef.h>

#include "backends/cpu/generator/x86_encoding.h"

// The general registers. RAX is the temporary.
#define FRAME X86_RDX
#define POINTERS X86_RCX
#define LANE X86_RSI
#define FLAG_BYTE X86_RDI // The lane divided by 8, which is its byte in an array of flags.
#define FUEL X86_R15      // In a function without loops, this has a pointer instead.

// The registers for resident pointers. Both conventions preserve those from RBX on.
static const X86Register RESIDENTS[] = {X86_R8,  X86_R9,  X86_R10, X86_R11, X86_RBX,
                                        X86_RBP, X86_R12, X86_R13, X86_R14, FUEL};

enum { RESIDENT_COUNT = sizeof RESIDENTS / sizeof *RESIDENTS, FIRST_PRESERVED = 4, K1 = 1 };

// The assembler's `temporary` is nothing, one of these plus the index of a pointer, or the other plus a READ's source.
enum { HOLDS_NOTHING = 0, HOLDS_POINTER = 1 << 20, HOLDS_ROW = 2 << 20 };

// Legacy opcodes. Those with an immediate take the number of the operation in place of a register.
enum {
    ADD = 0x03,
    SHIFT = 0xc1,
    OR_BYTE = 0x08,
    OR = 0x09,
    XOR = 0x31,
    CMP = 0x3b,
    CMP_BYTE = 0x83,
    MOV_TO = 0x89,
    MOV = 0x8b,
    LEA = 0x8d
};
enum { TEST_DWORD = 0xf7, DECREMENT = 0xff, MOV_EAX = 0xb8, RET = 0xc3, JMP = 0xe9, WORD_PREFIX = 0x66 };
enum { IF_ZERO = 0x840f, IF_NOT_ZERO = 0x850f, IF_AT_MOST = 0x860f, IF_ABOVE = 0x870f, IF_NEGATIVE = 0x880f };

enum {
    VMOVUPS = X86_0F | 0x10,
    VMOVUPS_TO = X86_0F | 0x11,
    VMOVAPS = X86_0F | 0x28,
    VMOVMSKPS = X86_0F | 0x50,
    VANDPS = X86_0F | 0x54,
    VXORPS = X86_0F | 0x57,
    VCMPPS = X86_0F | 0xc2,
    KMOVW = X86_0F | 0x90,
    KMOVW_TO_INT = X86_0F | 0x93,
    KORTESTW = X86_0F | 0x98,
    VPCMPEQD = X86_66 | X86_0F | 0x76,
    VMOVD_TO_INT = X86_66 | X86_0F | 0x7e,
    VTESTPS = X86_66 | X86_0F38 | 0x0e,
    VBROADCASTSS = X86_66 | X86_0F38 | 0x18,
    VBROADCAST_QUAD = X86_66 | X86_0F38 | 0x1a, // VBROADCASTF128 or VBROADCASTF32X4.
    VINSERT_QUAD = X86_66 | X86_0F3A | 0x18,
    VPBROADCASTB = X86_66 | X86_0F38 | 0x78,
    VPGATHERDD = X86_66 | X86_0F38 | 0x90,
    VPMOVM2D = X86_F3 | X86_0F38 | 0x38,
    VPMOVD2M = X86_F3 | X86_0F38 | 0x39,
    VROUNDPS = X86_66 | X86_0F3A | 0x08,
    VPTERNLOGD = X86_66 | X86_0F3A | 0x25,
    VBLENDVPS = X86_66 | X86_0F3A | 0x4a,
};

// The instruction of a primitive that has the same opcode in both instruction sets.
typedef struct Plain {
    uint16_t opcode;
    uint8_t immediate; // Only VCMPPS and VROUNDPS have one.
    bool compares;
} Plain;

static const Plain PLAIN[MOTE_PRIMITIVE_COUNT] = {
    [MOTE_V_ZIP_LOW] = {.opcode = X86_0F | 0x14},
    [MOTE_V_ZIP_HIGH] = {.opcode = X86_0F | 0x15},
    [MOTE_V_ADD] = {.opcode = X86_0F | 0x58},
    [MOTE_V_SUB] = {.opcode = X86_0F | 0x5c},
    [MOTE_V_MUL] = {.opcode = X86_0F | 0x59},
    [MOTE_V_DIV] = {.opcode = X86_0F | 0x5e},
    [MOTE_V_SQRT] = {.opcode = X86_0F | 0x51},
    [MOTE_V_MIN] = {.opcode = X86_0F | 0x5d},
    [MOTE_V_MAX] = {.opcode = X86_0F | 0x5f},
    [MOTE_V_ROUND] = {VROUNDPS, .immediate = 8},
    [MOTE_V_FLOOR] = {VROUNDPS, .immediate = 9},
    [MOTE_V_CEIL] = {VROUNDPS, .immediate = 10},
    [MOTE_V_TRUNC] = {VROUNDPS, .immediate = 11},
    [MOTE_V_EQUAL] = {VCMPPS, 0, true},
    [MOTE_V_LESS] = {VCMPPS, 1, true},
    [MOTE_V_AT_MOST] = {VCMPPS, 2, true},
    [MOTE_V_TO_FLOAT] = {.opcode = X86_0F | 0x5b},
    [MOTE_V_TO_INT] = {.opcode = X86_F3 | X86_0F | 0x5b},
    [MOTE_V_AND] = {.opcode = VANDPS},
    [MOTE_V_AND_NOT] = {.opcode = X86_0F | 0x55},
    [MOTE_V_OR] = {.opcode = X86_0F | 0x56},
    [MOTE_V_XOR] = {.opcode = VXORPS},
    [MOTE_V_INT_ADD] = {.opcode = X86_66 | X86_0F | 0xfe},
    [MOTE_V_INT_SUB] = {.opcode = X86_66 | X86_0F | 0xfa},
    [MOTE_V_INT_MUL] = {.opcode = X86_66 | X86_0F38 | 0x40},
    [MOTE_V_INT_MIN] = {.opcode = X86_66 | X86_0F38 | 0x39},
    [MOTE_V_INT_MAX] = {.opcode = X86_66 | X86_0F38 | 0x3d},
    [MOTE_V_INT_ABS] = {.opcode = X86_66 | X86_0F38 | 0x1e},
    [MOTE_V_INT_GREATER] = {X86_66 | X86_0F | 0x66, 0, true},
    [MOTE_V_INT_EQUAL] = {VPCMPEQD, 0, true},
    [MOTE_V_SHIFT_LEFT] = {.opcode = X86_66 | X86_0F38 | 0x47},
    [MOTE_V_SHIFT_RIGHT] = {.opcode = X86_66 | X86_0F38 | 0x45},
    [MOTE_V_SHIFT_SIGNED] = {.opcode = X86_66 | X86_0F38 | 0x46},
};

#define IN_FRAME(member) mote_x86_memory(FRAME, offsetof(MoteFragmentFrame, member))

static uint32_t vector_bytes(const MoteAssembler *assembler) { return assembler->target->vector_lanes * 4; }
static bool has_avx512(const MoteAssembler *assembler) { return vector_bytes(assembler) == 64; }

static void encode(MoteAssembler *assembler, X86Vector instruction) {
    instruction.bytes = instruction.bytes > 0 ? instruction.bytes : vector_bytes(assembler);
    (has_avx512(assembler) ? mote_x86_evex : mote_x86_vex)(assembler, &instruction);
}

static void encode_registers(MoteAssembler *assembler, uint32_t opcode, uint32_t reg, uint32_t last) {
    encode(assembler, (X86Vector){opcode, reg, .last = mote_x86_register(last)});
}

// Encodes an instruction on a mask register or on the low 16 bytes of a vector, which is VEX in both instruction sets.
static void encode_short(MoteAssembler *assembler, uint32_t opcode, uint32_t reg, X86Operand last) {
    mote_x86_vex(assembler, &(X86Vector){opcode, reg, .last = last, .bytes = 16});
}

static void load_int(MoteAssembler *assembler, X86Register result, X86Operand source) {
    mote_x86_legacy(assembler, MOV, true, result, source);
}

// Addresses

static uint32_t resident_count(const MoteAssembler *assembler) {
    uint32_t limit = (uint32_t)RESIDENT_COUNT - assembler->has_loops;
    return assembler->pointer_count < limit ? assembler->pointer_count : limit;
}

static X86Operand pointer_entry(uint32_t pointer) { return mote_x86_memory(POINTERS, pointer * sizeof(uint64_t)); }

// Returns RAX if the pointer is not resident.
static X86Register find_resident(const MoteAssembler *assembler, uint32_t pointer) {
    for (uint32_t i = 0; i < resident_count(assembler); i++) {
        if (assembler->pointers[i] == pointer) {
            return RESIDENTS[i];
        }
    }
    return X86_RAX;
}

static X86Register load_pointer(MoteAssembler *assembler, uint32_t pointer) {
    X86Register found = find_resident(assembler, pointer);
    if (found == X86_RAX && assembler->temporary != HOLDS_POINTER + pointer) {
        load_int(assembler, X86_RAX, pointer_entry(pointer));
        assembler->temporary = HOLDS_POINTER + pointer;
    }
    return found;
}

static X86Operand resolve(MoteAssembler *assembler, MoteAddress address) {
    bool is_spill = address.base == MOTE_BASE_SPILLS;
    bool is_in_frame = !mote_base_has_pointer(address.base);
    X86Register base = is_in_frame ? FRAME : load_pointer(assembler, address.pointer);
    size_t distance = address.distance + (!is_in_frame ? 0
                                          : is_spill   ? offsetof(MoteFragmentFrame, spills)
                                                       : offsetof(MoteFragmentFrame, passes));
    return address.base == MOTE_BASE_VARYING || address.base == MOTE_BASE_PASSES
               ? mote_x86_indexed(base, LANE, 4, distance + (size_t)address.vector * vector_bytes(assembler))
               : mote_x86_memory(base, distance);
}

// Returns an instruction whose last operand is `source`.
static X86Vector with_source(MoteAssembler *assembler, uint32_t opcode, uint32_t reg, uint32_t second,
                             const MoteVectorOperand *source) {
    bool is_word = source->is_in_memory && source->address.base == MOTE_BASE_CONSTANT;
    X86Operand last = source->is_in_memory ? resolve(assembler, source->address) : mote_x86_register(source->number);
    return (X86Vector){
        opcode, reg, second, last, .memory_bytes = is_word ? 4 : 0, .broadcasts = is_word && opcode != VBROADCASTSS};
}

// Returns the bits of one of the interleaved vectors.
static X86Operand resolve_flags(const MoteAssembler *assembler, size_t flags, size_t vector) {
    size_t array = offsetof(MoteFragmentFrame, flags) + flags * MOTE_LONG_BLOCK_LANES / 8;
    return mote_x86_indexed(FRAME, FLAG_BYTE, 1, array + vector * assembler->target->vector_lanes / 8);
}

// Primitives

static void load(MoteAssembler *assembler, uint32_t result, const MoteVectorOperand *source) {
    if (source->is_in_memory) {
        uint32_t opcode = source->address.base == MOTE_BASE_CONSTANT ? VBROADCASTSS : VMOVUPS;
        encode(assembler, with_source(assembler, opcode, result, 0, source));
    } else if (source->number != result) {
        encode_registers(assembler, VMOVAPS, result, source->number);
    }
}

static void store(MoteAssembler *assembler, MoteAddress address, uint32_t source) {
    encode(assembler, (X86Vector){VMOVUPS_TO, source, .last = resolve(assembler, address)});
}

static void load_flags(MoteAssembler *assembler, const MoteVectorNode *node, uint32_t result) {
    X86Operand flags = resolve_flags(assembler, node->index, node->address.vector);
    if (has_avx512(assembler)) {
        encode_short(assembler, KMOVW, K1, flags);
        encode_registers(assembler, VPMOVM2D, result, K1);
    } else {
        encode(assembler, (X86Vector){VPBROADCASTB, result, .last = flags});
        encode(assembler, (X86Vector){VANDPS, result, result, .last = IN_FRAME(lane_bits)});
        encode(assembler, (X86Vector){VPCMPEQD, result, result, .last = IN_FRAME(lane_bits)});
    }
}

static void kill_lanes(MoteAssembler *assembler, const MoteVectorNode *node, uint32_t mask) {
    X86Operand flags = resolve_flags(assembler, MOTE_FLAGS_KILLED, node->address.vector);
    assembler->temporary = HOLDS_NOTHING;
    if (has_avx512(assembler)) {
        encode_registers(assembler, VPMOVD2M, K1, mask);
        encode_short(assembler, KMOVW_TO_INT, X86_RAX, mote_x86_register(K1));
        mote_x86_bytes(assembler, WORD_PREFIX, 1);
    } else {
        encode_registers(assembler, VMOVMSKPS, X86_RAX, mask);
    }
    mote_x86_legacy(assembler, has_avx512(assembler) ? OR : OR_BYTE, false, X86_RAX, flags);
}

// Returns the word of a column at the row in RAX.
static X86Operand resolve_row(MoteAssembler *assembler, MoteAddress column) {
    enum { LEFT = 4 };
    X86Register base = find_resident(assembler, column.pointer);
    if (base != X86_RAX) {
        return mote_x86_indexed(base, X86_RAX, 4, column.distance);
    }
    mote_x86_legacy(assembler, SHIFT, true, LEFT, mote_x86_register(X86_RAX));
    mote_x86_bytes(assembler, 2, 1);
    mote_x86_legacy(assembler, ADD, true, X86_RAX, pointer_entry(column.pointer));
    assembler->temporary = HOLDS_NOTHING;
    return mote_x86_memory(X86_RAX, column.distance);
}

static void read_row(MoteAssembler *assembler, const MoteVectorNode *node, uint32_t result, uint32_t rows) {
    if (assembler->temporary != HOLDS_ROW + node->sources[0]) {
        encode(assembler, (X86Vector){VMOVD_TO_INT, rows, .last = mote_x86_register(X86_RAX), .bytes = 16});
        assembler->temporary = HOLDS_ROW + node->sources[0];
    }
    encode(assembler,
           (X86Vector){VBROADCASTSS, result, .last = resolve_row(assembler, node->address), .memory_bytes = 4});
}

static void gather_quads(MoteAssembler *assembler, const MoteVectorNode *node, uint32_t result, MoteAddress rows) {
    for (uint32_t quad = 0; quad < assembler->target->vector_lanes / 4; quad++) {
        X86Operand row = resolve(assembler, rows);
        row.distance += (4 * quad + node->index % 4) * (uint32_t)sizeof(uint32_t);
        mote_x86_legacy(assembler, MOV, false, X86_RAX, row);
        assembler->temporary = HOLDS_NOTHING;
        encode(assembler, (X86Vector){quad == 0 ? VBROADCAST_QUAD : VINSERT_QUAD, result, quad == 0 ? 0 : result,
                                      resolve_row(assembler, node->address), .memory_bytes = 16});
        mote_x86_bytes(assembler, quad, quad > 0);
    }
}

// The instruction clears its mask, so it gets a copy.
static void gather(MoteAssembler *assembler, uint32_t pointer, uint32_t result, uint32_t rows, uint32_t mask) {
    X86Operand words = mote_x86_indexed(load_pointer(assembler, pointer), rows, 4, 0);
    bool is_wide = has_avx512(assembler);
    uint32_t spare = assembler->target->register_count;
    encode_registers(assembler, is_wide ? VPMOVD2M : VMOVAPS, is_wide ? K1 : spare, mask);
    encode(assembler, (X86Vector){VXORPS, result, result, .last = mote_x86_register(result)});
    encode(assembler, (X86Vector){VPGATHERDD, result, is_wide ? 0 : spare, words, .memory_bytes = 4, .mask = K1});
}

// VPTERNLOGD overwrites its first source, and its immediate is a truth table. There is one for each order of the
// sources.
static void select_lanes(MoteAssembler *assembler, uint32_t result, const MoteVectorOperand *sources) {
    enum { MASK_NO_YES = 0xac, NO_MASK_YES = 0xb8, YES_MASK_NO = 0xe2 };
    uint32_t mask = sources[0].number;
    uint32_t no = sources[1].number;
    if (!has_avx512(assembler)) {
        encode(assembler, with_source(assembler, VBLENDVPS, result, no, &sources[2]));
        mote_x86_bytes(assembler, mask << 4U, 1);
    } else if (!sources[2].is_in_memory && sources[2].number == result) {
        encode(assembler, with_source(assembler, VPTERNLOGD, result, mask, &sources[1]));
        mote_x86_bytes(assembler, YES_MASK_NO, 1);
    } else {
        load(assembler, result, &sources[result == no]);
        encode(assembler, with_source(assembler, VPTERNLOGD, result, result == no ? mask : no, &sources[2]));
        mote_x86_bytes(assembler, result == no ? NO_MASK_YES : MASK_NO_YES, 1);
    }
}

static void compute_plain(MoteAssembler *assembler, MotePrimitive op, uint32_t result,
                          const MoteVectorOperand *sources) {
    Plain plain = PLAIN[op];
    uint32_t count = mote_primitive_info(op).source_count;
    bool gives_mask = plain.compares && has_avx512(assembler);
    assert(plain.opcode != 0);
    encode(assembler, with_source(assembler, plain.opcode, gives_mask ? K1 : result, count > 1 ? sources[0].number : 0,
                                  &sources[count - 1]));
    mote_x86_bytes(assembler, plain.immediate, plain.opcode == VCMPPS || plain.opcode == VROUNDPS);
    if (gives_mask) {
        encode_registers(assembler, VPMOVM2D, result, K1);
    }
}

static void compute(MoteAssembler *assembler, const MoteVectorNode *node, uint32_t result,
                    const MoteVectorOperand *sources) {
    switch ((MotePrimitive)node->op) {
    case MOTE_V_FLAGS: load_flags(assembler, node, result); break;
    case MOTE_V_KILL: kill_lanes(assembler, node, sources[0].number); break;
    case MOTE_V_READ: read_row(assembler, node, result, sources[0].number); break;
    case MOTE_V_GATHER: gather(assembler, node->address.pointer, result, sources[0].number, sources[1].number); break;
    case MOTE_V_GATHER_QUADS: gather_quads(assembler, node, result, sources[0].address); break;
    case MOTE_V_SELECT: select_lanes(assembler, result, sources); break;
    default: compute_plain(assembler, node->op, result, sources);
    }
}

// Jumps

static uint32_t label(MoteAssembler *assembler, bool begins_loop) {
    mote_x86_align(assembler, begins_loop ? 16 : 1);
    assembler->temporary = HOLDS_NOTHING;
    return assembler->size;
}

// Returns the position after the jump.
static uint32_t encode_jump(MoteAssembler *assembler, uint32_t opcode) {
    mote_x86_bytes(assembler, opcode, opcode == JMP ? 5 : 6);
    return assembler->size;
}

static void patch(MoteAssembler *assembler, uint32_t jump, uint32_t destination) {
    uint32_t distance = destination - jump;
    if (!assembler->failed) {
        memcpy(assembler->bytes + jump - sizeof distance, &distance, sizeof distance);
    }
}

// Sets the zero flag if no lane is true.
static void test_lanes(MoteAssembler *assembler, uint32_t mask) {
    if (has_avx512(assembler)) {
        encode_registers(assembler, VPMOVD2M, K1, mask);
        encode_short(assembler, KORTESTW, K1, mote_x86_register(K1));
    } else {
        encode_registers(assembler, VTESTPS, mask, mask);
    }
}

static void return_if(MoteAssembler *assembler, uint32_t condition, MoteFault fault) {
    assembler->temporary = HOLDS_NOTHING;
    mote_x86_bytes(assembler, MOV_EAX | (uint64_t)fault << 8U, 5);
    patch(assembler, encode_jump(assembler, condition), assembler->exit);
}

static uint32_t jump(MoteAssembler *assembler, MoteJumpKind kind, uint32_t operand) {
    switch (kind) {
    case MOTE_JUMP_ALWAYS: return encode_jump(assembler, JMP);
    case MOTE_JUMP_IF_NONE: test_lanes(assembler, operand); return encode_jump(assembler, IF_ZERO);
    case MOTE_JUMP_IF_UNFLAGGED:
        mote_x86_legacy(assembler, CMP_BYTE, assembler->pass_lanes > 32, 7, resolve_flags(assembler, operand, 0));
        mote_x86_bytes(assembler, 0, 1);
        return encode_jump(assembler, IF_ZERO);
    case MOTE_JUMP_UNLESS_CHECKING: {
        mote_x86_legacy(assembler, DECREMENT, true, 1, mote_x86_register(FUEL));
        mote_x86_legacy(assembler, TEST_DWORD, true, 0, mote_x86_register(FUEL));
        mote_x86_bytes(assembler, MOTE_CHECKPOINT_INTERVAL - 1, 4);
        uint32_t skip = encode_jump(assembler, IF_NOT_ZERO);
        mote_x86_legacy(assembler, OR, true, FUEL, mote_x86_register(FUEL));
        return_if(assembler, IF_NEGATIVE, MOTE_FAULT_BUDGET);
        return skip;
    }
    default:
        assembler->temporary = HOLDS_NOTHING;
        mote_x86_legacy(assembler, LEA, true, X86_RAX, mote_x86_memory(LANE, operand));
        mote_x86_legacy(assembler, CMP, true, X86_RAX, IN_FRAME(lanes));
        return encode_jump(assembler, kind == MOTE_JUMP_IF_LANES_LEFT ? IF_AT_MOST : IF_ABOVE);
    }
}

static void advance(MoteAssembler *assembler, uint32_t lanes) {
    mote_x86_legacy(assembler, LEA, true, LANE, mote_x86_memory(LANE, lanes));
    mote_x86_legacy(assembler, LEA, true, FLAG_BYTE, mote_x86_memory(FLAG_BYTE, lanes / 8));
}

// Entering and leaving

// Saves or restores the registers that the function uses and the convention preserves.
static void transfer_saved(MoteAssembler *assembler, bool saves) {
    enum { FIRST_SAVED_VECTOR = 6, VECTOR_REGISTERS = 16 };
    uint32_t opcode = saves ? MOV_TO : MOV;
    X86Operand place = IN_FRAME(saved);
    for (uint32_t i = FIRST_PRESERVED; i < RESIDENT_COUNT; i++, place.distance += sizeof(uint64_t)) {
        if (i < resident_count(assembler) || (RESIDENTS[i] == FUEL && assembler->has_loops)) {
            mote_x86_legacy(assembler, opcode, true, RESIDENTS[i], place);
        }
    }
    if (assembler->target->convention != MOTE_X86_WINDOWS) {
        return;
    }
    for (uint32_t number = X86_RSI; number <= X86_RDI; number++, place.distance += sizeof(uint64_t)) {
        mote_x86_legacy(assembler, opcode, true, number, place);
    }
    for (uint32_t number = FIRST_SAVED_VECTOR; number < VECTOR_REGISTERS; number++, place.distance += 16) {
        encode_short(assembler, saves ? VMOVUPS_TO : VMOVUPS, number, place);
    }
}

// The code that returns comes before the entry, so that every jump to it has its destination at once.
static uint32_t enter(MoteAssembler *assembler) {
    enum { VZEROUPPER = 0x77f8c5 };
    const uint32_t ENDBR64 = 0xfa1e0ff3U;
    assembler->exit = label(assembler, false);
    mote_x86_bytes(assembler, VZEROUPPER, 3);
    transfer_saved(assembler, false);
    mote_x86_bytes(assembler, RET, 1);

    uint32_t entry = label(assembler, true);
    mote_x86_bytes(assembler, ENDBR64, 4);
    load_int(assembler, FRAME,
             mote_x86_register(assembler->target->convention == MOTE_X86_WINDOWS ? X86_RCX : X86_RDI));
    transfer_saved(assembler, true);
    load_int(assembler, POINTERS, IN_FRAME(pointers));
    if (assembler->has_loops) {
        load_int(assembler, FUEL, IN_FRAME(fuel));
    }
    for (uint32_t i = 0; i < resident_count(assembler); i++) {
        load_int(assembler, RESIDENTS[i], pointer_entry(assembler->pointers[i]));
    }
    mote_x86_legacy(assembler, XOR, false, LANE, mote_x86_register(LANE));
    mote_x86_legacy(assembler, XOR, false, FLAG_BYTE, mote_x86_register(FLAG_BYTE));
    return entry;
}

static void leave(MoteAssembler *assembler, MoteFault fault, uint32_t mask) {
    if (mask != MOTE_NONE) {
        test_lanes(assembler, mask);
    }
    return_if(assembler, mask != MOTE_NONE ? IF_NOT_ZERO : JMP, fault);
}

const MoteTarget *mote_x86_target(MoteIsa isa, MoteX86Convention convention) {
    enum { ALL_BASES = 0xff, ALL_BUT_CONSTANTS = ALL_BASES & ~(1 << MOTE_BASE_CONSTANT) };
#define TARGET(lanes, registers, bases, convention)                                                                    \
    { lanes, registers, bases, convention, enter, leave, advance, load, store, compute, label, jump, patch }
    static const MoteTarget targets[2][2] = {
        {TARGET(8, 15, ALL_BUT_CONSTANTS, MOTE_X86_SYSTEM_V), TARGET(8, 15, ALL_BUT_CONSTANTS, MOTE_X86_WINDOWS)},
        {TARGET(16, 31, ALL_BASES, MOTE_X86_SYSTEM_V), TARGET(16, 31, ALL_BASES, MOTE_X86_WINDOWS)}};
    assert(isa == MOTE_ISA_AVX2 || isa == MOTE_ISA_AVX512);
    return &targets[isa == MOTE_ISA_AVX512][convention];
}
