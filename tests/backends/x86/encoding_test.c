// The instruction formats, for every register and form of address, and the instructions of each primitive.
#include <stdio.h>

#include "tests/backends/x86/decoder.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static const char *const GENERAL[] = {"rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi",
                                      "r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15"};

enum { MOV = 0x8b, VADDPS = X86_0F | 0x58, VPMULLD = X86_66 | X86_0F38 | 0x40, VPGATHERDD = X86_66 | X86_0F38 | 0x90 };

START_TEST(every_three_vector_registers_are_encoded) {
    MoteAssembler code = begin_code(NULL);
    for (uint32_t i = 0; i < 32 * 32 * 32; i++) {
        uint32_t a = i % 32;
        uint32_t b = i / 32 % 32;
        uint32_t c = i / 32 / 32;
        mote_x86_evex(&code, &(X86Vector){VADDPS, a, b, mote_x86_register(c), .bytes = 64});
        expect_code(&code, "vaddps zmm%u, zmm%u, zmm%u", a, b, c);
        if ((a | b | c) < 16) {
            mote_x86_vex(&code, &(X86Vector){VADDPS, a, b, mote_x86_register(c), .bytes = 32});
            mote_x86_vex(&code, &(X86Vector){VPMULLD, a, b, mote_x86_register(c), .bytes = 16});
            expect_code(&code, "vaddps ymm%u, ymm%u, ymm%u; vpmulld xmm%u, xmm%u, xmm%u", a, b, c, a, b, c);
        }
    }
}
END_TEST

static void check_address(X86Operand operand, uint32_t reg) {
    char index[16] = "";
    char distance[16] = "";
    if (operand.scale > 0) {
        snprintf(index, sizeof index, "+%s*%u", GENERAL[operand.index], operand.scale);
    }
    if (operand.distance > 0) {
        snprintf(distance, sizeof distance, "+%u", operand.distance);
    }
    char address[48];
    snprintf(address, sizeof address, "[%s%s%s]", GENERAL[operand.base], index, distance);
    MoteAssembler code = begin_code(NULL);
    mote_x86_legacy(&code, MOV, true, reg, operand);
    expect_code(&code, "mov %s, %s", GENERAL[reg], address);
    mote_x86_vex(&code, &(X86Vector){VADDPS, reg, 1, operand, .bytes = 32});
    expect_code(&code, "vaddps ymm%u, ymm1, %s", reg, address);
    mote_x86_evex(&code, &(X86Vector){VADDPS, 16 + reg, 1, operand, .bytes = 64});
    expect_code(&code, "vaddps zmm%u, zmm1, %s", 16 + reg, address);
    mote_x86_evex(&code, &(X86Vector){VADDPS, reg, 17, operand, .bytes = 64, .memory_bytes = 4, .broadcasts = true});
    expect_code(&code, "vaddps zmm%u, zmm17, %s {1to16}", reg, address);
}

// The distances lie on both sides of the limits of a short displacement, in units of 1, 4 and 64 bytes.
START_TEST(every_form_of_address_is_encoded) {
    static const uint32_t distances[] = {0, 1, 4, 64, 127, 128, 508, 512, 8128, 8132, 8192, INT32_MAX};
    for (uint32_t base = 0; base < 16; base++) {
        for (int i = 0; i < COUNT(distances); i++) {
            check_address(mote_x86_memory(base, distances[i]), 15 - base);
            for (uint32_t index = 0; index < 16; index += index + 1 == X86_RSP ? 2 : 1) {
                check_address(mote_x86_indexed(base, index, 1, distances[i]), index);
                check_address(mote_x86_indexed(base, index, 4, distances[i]), base);
            }
        }
    }
}
END_TEST

START_TEST(every_vector_can_be_the_index_of_a_gather) {
    MoteAssembler code = begin_code(NULL);
    for (uint32_t index = 0; index < 32; index++) {
        X86Operand rows = mote_x86_indexed(X86_R13, index, 4, 0);
        mote_x86_evex(&code, &(X86Vector){VPGATHERDD, index ^ 1U, 0, rows, 64, .memory_bytes = 4, .mask = 1});
        expect_code(&code, "vpgatherdd zmm%u {k1}, [r13+zmm%u*4]", index ^ 1U, index);
        if (index < 16) {
            mote_x86_vex(&code, &(X86Vector){VPGATHERDD, index ^ 1U, index ^ 2U, rows, .bytes = 32});
            expect_code(&code, "vpgatherdd ymm%u, [r13+ymm%u*4], ymm%u", index ^ 1U, index, index ^ 2U);
        }
    }
}
END_TEST

START_TEST(padding_does_nothing) {
    for (uint32_t size = 1; size < 16; size++) {
        MoteAssembler code = begin_code(NULL);
        for (uint32_t i = 0; i < size; i++) {
            mote_x86_bytes(&code, 0x90, 1);
        }
        mote_x86_align(&code, 16);
        ck_assert_uint_eq(code.size, 16);
        for (size_t at = 0; at < code.size; at += decode_at(code.bytes, code.size, at).info.length) {
            ck_assert_int_eq(decode_at(code.bytes, code.size, at).info.mnemonic, ZYDIS_MNEMONIC_NOP);
        }
        mote_release(code.allocator, code.bytes);
    }
}
END_TEST

// The primitives that are one instruction. A comparison's result goes through a mask register in AVX-512.
static const struct {
    const char *avx2;
    const char *avx512; // NULL if it has the same name.
    const char *immediate;
    bool compares;
} NAMES[MOTE_PRIMITIVE_COUNT] = {
    [MOTE_V_ZIP_LOW] = {.avx2 = "vunpcklps"},
    [MOTE_V_ZIP_HIGH] = {.avx2 = "vunpckhps"},
    [MOTE_V_ADD] = {.avx2 = "vaddps"},
    [MOTE_V_SUB] = {.avx2 = "vsubps"},
    [MOTE_V_MUL] = {.avx2 = "vmulps"},
    [MOTE_V_DIV] = {.avx2 = "vdivps"},
    [MOTE_V_SQRT] = {.avx2 = "vsqrtps"},
    [MOTE_V_MIN] = {.avx2 = "vminps"},
    [MOTE_V_MAX] = {.avx2 = "vmaxps"},
    [MOTE_V_FLOOR] = {"vroundps", "vrndscaleps", .immediate = ", 9"},
    [MOTE_V_CEIL] = {"vroundps", "vrndscaleps", .immediate = ", 10"},
    [MOTE_V_ROUND] = {"vroundps", "vrndscaleps", .immediate = ", 8"},
    [MOTE_V_TRUNC] = {"vroundps", "vrndscaleps", .immediate = ", 11"},
    [MOTE_V_LESS] = {"vcmpps", NULL, ", 1", true},
    [MOTE_V_AT_MOST] = {"vcmpps", NULL, ", 2", true},
    [MOTE_V_EQUAL] = {"vcmpps", NULL, ", 0", true},
    [MOTE_V_TO_FLOAT] = {.avx2 = "vcvtdq2ps"},
    [MOTE_V_TO_INT] = {.avx2 = "vcvttps2dq"},
    [MOTE_V_AND] = {.avx2 = "vandps"},
    [MOTE_V_AND_NOT] = {.avx2 = "vandnps"},
    [MOTE_V_OR] = {.avx2 = "vorps"},
    [MOTE_V_XOR] = {.avx2 = "vxorps"},
    [MOTE_V_INT_ADD] = {.avx2 = "vpaddd"},
    [MOTE_V_INT_SUB] = {.avx2 = "vpsubd"},
    [MOTE_V_INT_MUL] = {.avx2 = "vpmulld"},
    [MOTE_V_INT_MIN] = {.avx2 = "vpminsd"},
    [MOTE_V_INT_MAX] = {.avx2 = "vpmaxsd"},
    [MOTE_V_INT_ABS] = {.avx2 = "vpabsd"},
    [MOTE_V_INT_GREATER] = {"vpcmpgtd", .compares = true},
    [MOTE_V_INT_EQUAL] = {"vpcmpeqd", .compares = true},
    [MOTE_V_SHIFT_LEFT] = {.avx2 = "vpsllvd"},
    [MOTE_V_SHIFT_RIGHT] = {.avx2 = "vpsrlvd"},
    [MOTE_V_SHIFT_SIGNED] = {.avx2 = "vpsravd"},
};

// The result is register 9, and the sources are 1, 2 and 3.
static MoteAssembler compute(MoteIsa isa, MoteVectorNode node) {
    static const MoteVectorOperand sources[] = {{.number = 1}, {.number = 2}, {.number = 3}};
    MoteAssembler code = begin_code(mote_x86_target(isa, MOTE_X86_SYSTEM_V));
    code.target->compute(&code, &node, 9, sources);
    return code;
}

START_TEST(each_plain_primitive_is_its_instruction) {
    for (MotePrimitive op = MOTE_V_ZIP_LOW; op < MOTE_V_STORE; op += op + 1 == MOTE_V_SELECT ? 2 : 1) {
        const char *name = NAMES[op].avx2;
        const char *immediate = NAMES[op].immediate ? NAMES[op].immediate : "";
        bool is_binary = mote_primitive_info(op).source_count == 2;
        ck_assert_msg(name != NULL, "primitive %d has no entry", (int)op);
        MoteAssembler code = compute(MOTE_ISA_AVX2, (MoteVectorNode){.op = (uint8_t)op});
        expect_code(&code, "%s ymm9, ymm1%s%s", name, is_binary ? ", ymm2" : "", immediate);
        code = compute(MOTE_ISA_AVX512, (MoteVectorNode){.op = (uint8_t)op});
        expect_code(&code, "%s %s, zmm1%s%s%s", NAMES[op].avx512 ? NAMES[op].avx512 : name,
                    NAMES[op].compares ? "k1" : "zmm9", is_binary ? ", zmm2" : "", immediate,
                    NAMES[op].compares ? "; vpmovm2d zmm9, k1" : "");
    }
}
END_TEST

START_TEST(selects_reads_and_gathers_are_their_instructions) {
    static const struct {
        MoteIsa isa;
        uint8_t op;
        const char *code;
    } cases[] = {
        {MOTE_ISA_AVX2, MOTE_V_SELECT, "vblendvps ymm9, ymm2, ymm3, ymm1"},
        // The truth table is 10101100: the third source where the first is set, and otherwise the second.
        {MOTE_ISA_AVX512, MOTE_V_SELECT, "vmovaps zmm9, zmm1; vpternlogd zmm9, zmm2, zmm3, 172"},
        {MOTE_ISA_AVX2, MOTE_V_READ, "vmovd eax, xmm1; shl rax, 2; add rax, [rcx+40]; vbroadcastss ymm9, [rax]"},
        {MOTE_ISA_AVX512, MOTE_V_READ, "vmovd eax, xmm1; shl rax, 2; add rax, [rcx+40]; vbroadcastss zmm9, [rax]"},
        {MOTE_ISA_AVX2, MOTE_V_GATHER,
         "mov rax, [rcx+40]; vmovaps ymm15, ymm2; vxorps ymm9, ymm9, ymm9; vpgatherdd ymm9, [rax+ymm1*4], ymm15"},
        {MOTE_ISA_AVX512, MOTE_V_GATHER,
         "mov rax, [rcx+40]; vpmovd2m k1, zmm2; vxorps zmm9, zmm9, zmm9; vpgatherdd zmm9 {k1}, [rax+zmm1*4]"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        MoteAssembler code =
            compute(cases[i].isa, (MoteVectorNode){cases[i].op, .address = {MOTE_BASE_COLUMN, .pointer = 5}});
        expect_code(&code, "%s", cases[i].code);
    }
}
END_TEST

START_TEST(code_stops_growing_at_its_limit) {
    MoteAssembler code = begin_code(NULL);
    for (uint32_t i = 0; i < MOTE_MAX_CODE_BYTES; i++) {
        mote_x86_bytes(&code, 0x9066, 2);
    }
    ck_assert(code.failed);
    ck_assert_uint_le(code.size, MOTE_MAX_CODE_BYTES);
    mote_release(code.allocator, code.bytes);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, every_three_vector_registers_are_encoded);
    tcase_add_test(tests, every_form_of_address_is_encoded);
    tcase_add_test(tests, every_vector_can_be_the_index_of_a_gather);
    tcase_add_test(tests, padding_does_nothing);
    tcase_add_test(tests, each_plain_primitive_is_its_instruction);
    tcase_add_test(tests, selects_reads_and_gathers_are_their_instructions);
    tcase_add_test(tests, code_stops_growing_at_its_limit);
}
