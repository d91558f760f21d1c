// Decodes all the code of real effects, for both instruction sets and both calling conventions. None of it is run, so
// the machine need not have either.
#include <stdlib.h>

#include "backends/cpu/schedule/scheduler.h"
#include "tests/backends/x86/decoder.h"
#include "tests/support/play.h"
#include "tests/support/text.h"

static const char *const EFFECTS[] = {EXAMPLE("boids.mote"),     EXAMPLE("cloth.mote"), EXAMPLE("dam_break.mote"),
                                      EXAMPLE("fireworks.mote"), EXAMPLE("nbody.mote"), EXAMPLE("smoke.mote")};

enum { EFFECT_COUNT = sizeof EFFECTS / sizeof *EFFECTS };

// A back end that has generated all of an effect's code for a target.
static Play generate(MoteCompileDesc source, const MoteTarget *target) {
    Play play = {.backend = mote_backend_create_cpu(&(MoteCpuDesc){.native = MOTE_NATIVE_AHEAD}, NULL)};
    ((MoteCpu *)play.backend)->tiers->context.target = target;
    play.world = mote_world_create(&(MoteWorldDesc){.backend = play.backend}, NULL);
    play.own_effect = compile_effect(source);
    ck_assert(mote_world_add_effect(play.world, play.own_effect, NULL));
    return play;
}

static const MoteCodeBlock *code_of(const Play *play) {
    const MoteCodeBlock *first = ((MoteCpu *)play->backend)->tiers->context.memory.blocks;
    ck_assert_ptr_nonnull(first);
    return first;
}

static bool is_in_instruction_set(const ZydisDecodedInstruction *instruction, MoteIsa isa) {
    switch (instruction->meta.isa_set) {
    case ZYDIS_ISA_SET_I86:
    case ZYDIS_ISA_SET_I186:
    case ZYDIS_ISA_SET_FAT_NOP:
    case ZYDIS_ISA_SET_CET: // ENDBR64, which older processors take for a NOP.
    case ZYDIS_ISA_SET_AVX:
    case ZYDIS_ISA_SET_AVX2:
    case ZYDIS_ISA_SET_AVX2GATHER: return true;
    case ZYDIS_ISA_SET_AVX512F_128N:
    case ZYDIS_ISA_SET_AVX512F_512:
    case ZYDIS_ISA_SET_AVX512F_KOP:
    case ZYDIS_ISA_SET_AVX512DQ_512: return isa == MOTE_ISA_AVX512;
    default: return false;
    }
}

static ZydisRegister whole_register(ZydisRegister part) {
    return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
}

// Whether it calls, uses the stack, or has an address that is not relative to a general register.
static bool leaves_the_frame(const ZydisDisassembledInstruction *decoded) {
    bool leaves = false;
    for (int i = 0; i < decoded->info.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        leaves |=
            operand->type == ZYDIS_OPERAND_TYPE_REGISTER && whole_register(operand->reg.value) == ZYDIS_REGISTER_RSP;
        leaves |= operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
                  (ZydisRegisterGetClass(operand->mem.base) != ZYDIS_REGCLASS_GPR64 ||
                   operand->mem.base == ZYDIS_REGISTER_RSP);
    }
    return leaves && decoded->info.mnemonic != ZYDIS_MNEMONIC_RET;
}

static void check_instructions(const MoteCodeBlock *code, MoteIsa isa) {
    bool *begins = calloc(code->size, sizeof *begins);
    ck_assert_ptr_nonnull(begins);
    for (size_t at = 0; at < code->size; at += decode_at(code->bytes, code->size, at).info.length) {
        begins[at] = true;
    }
    for (size_t at = 0; at < code->size;) {
        ZydisDisassembledInstruction decoded = decode_at(code->bytes, code->size, at);
        ZyanU64 destination = 0;
        bool jumps =
            decoded.info.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE && decoded.info.mnemonic != ZYDIS_MNEMONIC_RET;
        bool lands =
            !jumps || (decoded.operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
                       ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&decoded.info, decoded.operands, at, &destination)) &&
                       destination < code->size && begins[destination]);
        if (!is_in_instruction_set(&decoded.info, isa) || leaves_the_frame(&decoded) || !lands) {
            ck_abort_msg("%s is not allowed", decoded.text);
        }
        at += decoded.info.length;
    }
    free(begins);
}

static bool is_preserved(ZydisRegister whole, MoteX86Convention convention) {
    bool on_windows = whole == ZYDIS_REGISTER_RSI || whole == ZYDIS_REGISTER_RDI ||
                      (whole >= ZYDIS_REGISTER_ZMM6 && whole <= ZYDIS_REGISTER_ZMM15);
    return whole == ZYDIS_REGISTER_RBX || whole == ZYDIS_REGISTER_RBP ||
           (whole >= ZYDIS_REGISTER_R12 && whole <= ZYDIS_REGISTER_R15) ||
           (on_windows && convention == MOTE_X86_WINDOWS);
}

// Each function is its exit, from VZEROUPPER to RET, and then its body. The body may change a preserved register only
// after storing it in a place of its own, from which the exit loads it.
static void check_convention(const MoteCodeBlock *code, MoteX86Convention convention) {
    int64_t places[ZYDIS_REGISTER_MAX_VALUE + 1] = {0};
    bool is_saved[ZYDIS_REGISTER_MAX_VALUE + 1] = {0};
    bool is_in_exit = false;
    int64_t free_place = 0;
    for (size_t at = 0; at < code->size;) {
        ZydisDisassembledInstruction decoded = decode_at(code->bytes, code->size, at);
        const ZydisDecodedOperand *to = &decoded.operands[0];
        const ZydisDecodedOperand *from = &decoded.operands[1];
        at += decoded.info.length;
        if (decoded.info.mnemonic == ZYDIS_MNEMONIC_VZEROUPPER || decoded.info.mnemonic == ZYDIS_MNEMONIC_RET) {
            is_in_exit = decoded.info.mnemonic == ZYDIS_MNEMONIC_VZEROUPPER;
            memset(is_saved, 0, sizeof is_saved);
            memset(places, 0, is_in_exit ? sizeof places : 0);
            free_place = offsetof(MoteFragmentFrame, saved);
        } else if (is_in_exit) {
            ck_assert_int_ge(from->mem.disp.value, free_place);
            places[whole_register(to->reg.value)] = from->mem.disp.value;
            free_place = from->mem.disp.value + from->size / 8;
            ck_assert_int_le(free_place, offsetof(MoteFragmentFrame, lane_bits));
        } else if (to->type == ZYDIS_OPERAND_TYPE_MEMORY && from->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            ZydisRegister whole = whole_register(from->reg.value);
            is_saved[whole] |= places[whole] != 0 && places[whole] == to->mem.disp.value;
        } else if (to->type == ZYDIS_OPERAND_TYPE_REGISTER && (to->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) &&
                   is_preserved(whole_register(to->reg.value), convention) &&
                   !is_saved[whole_register(to->reg.value)]) {
            ck_abort_msg("%s loses the caller's value", decoded.text);
        }
    }
}

START_TEST(code_keeps_to_its_instruction_set_its_frame_and_its_convention) {
    MoteIsa isa = _i % 2 == 0 ? MOTE_ISA_AVX2 : MOTE_ISA_AVX512;
    MoteX86Convention convention = _i / 2 % 2 == 0 ? MOTE_X86_SYSTEM_V : MOTE_X86_WINDOWS;
    Play play = generate(source_file(EFFECTS[_i / 4]), mote_x86_target(isa, convention));
    for (const MoteCodeBlock *code = code_of(&play); code; code = code->next) {
        check_instructions(code, isa);
        check_convention(code, convention);
    }
    play_end(&play);
}
END_TEST

START_TEST(no_constant_of_an_effect_is_in_its_code) {
    static const uint8_t constants[][4] = {{0x90, 0x90, 0x90, 0x3c}, {0x44, 0x43, 0x42, 0x41}, {0, 0, 0xa0, 0x3f}};
    Play play = generate(source_text("emitter E(capacity: 99) {\n"
                                     "    particle_update {\n"
                                     "        int Particles.N = (Particles.N ^ 1016107152) + E[1094861636].N;\n"
                                     "        Particles.Position *= 1.25;\n"
                                     "    }\n"
                                     "}"),
                         mote_x86_target(_i == 0 ? MOTE_ISA_AVX2 : MOTE_ISA_AVX512, MOTE_X86_SYSTEM_V));
    for (const MoteCodeBlock *code = code_of(&play); code; code = code->next) {
        for (size_t i = 0; i < 3 * (code->size - sizeof *constants); i++) {
            ck_assert_mem_ne(code->bytes + i / 3, constants[i % 3], sizeof *constants);
        }
    }
    play_end(&play);
}
END_TEST

// A step generates whole functions, so their length bounds its pause. These operators take many instructions each.
START_TEST(no_function_is_long_however_much_its_operators_expand) {
    enum { MAX_INSTRUCTIONS = 4000 };
    static const char *const operations[] = {"random()", "C(x + 0.1 * c.x)"};
    Text text = {0};
    text_print(&text, "curve float4 C = { 0: 0");
    for (int key = 1; key < 12; key++) {
        text_print(&text, ", %d: float4(%d.1, %d.2, %d.3, %d.4)", key, key, 2 * key, 3 * key, 4 * key);
    }
    text_print(&text, " };\nemitter E(capacity: 99) { particle_update { float x = random(); float4 c = x;\n");
    for (int i = 0; i < (_i == 0 ? 400 : 40); i++) {
        text_print(&text, "c.x += c.y; c += %s;\n", operations[_i]);
    }
    text_print(&text, "Particles.Color = c; } }");
    Play play = generate(source_text(text.data), mote_x86_target(MOTE_ISA_AVX512, MOTE_X86_SYSTEM_V));
    size_t total = 0;
    for (const MoteCodeBlock *code = code_of(&play); code; code = code->next) {
        for (size_t at = 0, length = 0; at < code->size; total++) {
            ZydisDecodedInstruction info = decode_at(code->bytes, code->size, at).info;
            length = info.mnemonic == ZYDIS_MNEMONIC_RET ? 0 : length + 1;
            if (length > MAX_INSTRUCTIONS) {
                ck_abort_msg("a function has more than %d instructions", MAX_INSTRUCTIONS);
            }
            at += info.length;
        }
    }
    ck_assert_uint_gt(total, 2 * (size_t)MAX_INSTRUCTIONS);
    play_end(&play);
    text_release(&text);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, code_keeps_to_its_instruction_set_its_frame_and_its_convention, 0, 4 * EFFECT_COUNT);
    tcase_add_loop_test(tests, no_constant_of_an_effect_is_in_its_code, 0, 2);
    tcase_add_loop_test(tests, no_function_is_long_however_much_its_operators_expand, 0, 2);
}
