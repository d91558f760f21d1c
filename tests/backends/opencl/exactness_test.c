// The self-test, corrected rounding, and the effects of `mote devices --check`.
#include <math.h>
#include <stdlib.h>

#include "backends/opencl/device/self_test.h"
#include "cli/report/known_results.h"
#include "cli/report/sources.h"
#include "tests/backends/opencl/driver.h"
#include "tests/backends/opencl/scenes.h"
#include "tests/runtime/player/kit.h"

// The self-test

static const struct {
    DriverShim driver;
    const char *reason;
} INEXACT[] = {
    {{.replace = "a * b + c", .with = "fma(a, b, c)"}, "a multiply and an add"},
    {{.extra_option = "-cl-denorms-are-zero"}, "denormals"},
    {{.replace = "return lane_sqrt(a);", .with = "return a / sqrt(a);"}, "square root"},
    // These two get past the probes of arithmetic, as in Mesa 22.3.
    {{.extra_option = "-cl-no-signed-zeros"}, "a test effect differs"},
    {{.replace = "return a * b;", .with = "return b == 0 ? 0 : a * b;"}, "a test effect differs"},
};

START_TEST(an_inexact_device_is_used_only_on_request_and_says_so) {
    driver = INEXACT[_i].driver;
    MoteError error;
    assert_refused(mote_backend_create_opencl(&(MoteOpenclDesc){.no_cache = true}, &error), MOTE_ERROR_UNSUPPORTED,
                   INEXACT[_i].reason);
    MoteBackend *backend = open_device((MoteOpenclDesc){.allow_inexact = true});
    ck_assert(strstr(mote_backend_name(backend), "inexact)"));
    mote_backend_destroy(backend);
}
END_TEST

START_TEST(the_embedded_effect_was_built_from_its_source) {
    MoteBytes built =
        compile_bytes((MoteCompileDesc){.path = MOTE_SOURCE_DIR "/backends/opencl/device/self_test.mote"});
    MoteEffect *effects[2] = {mote_effect_load(built.data, built.size, NULL, NULL),
                              mote_effect_load(mote_cl_self_test_effect, mote_cl_self_test_effect_size, NULL, NULL)};
    uint64_t hashes[2];
    for (int i = 0; i < 2; i++) {
        Play play = play_begin_effect(effects[i], (Configuration){0});
        play_steps(&play, 3, 0.1F);
        hashes[i] = play_hash(&play);
        play_end(&play);
        mote_effect_destroy(effects[i]);
    }
    ck_assert(hashes[0] == hashes[1]);
    mote_bytes_release(&built);
}
END_TEST

// Corrected rounding

static const char DIVIDING_EFFECT[] = "user float[] a = { 0 }; user float[] b = { 0 };\n"
                                      "emitter E(capacity: 1000000) {\n"
                                      "    emitter_update { spawn(User.a.Count); }\n"
                                      "    particle_spawn {\n"
                                      "        float a = User.a[Particles.ID];\n"
                                      "        float2 Particles.Results = float2(a / User.b[Particles.ID], sqrt(a));\n"
                                      "    }\n"
                                      "}\n";

enum { SIGNIFICANDS = 8, EXPONENTS = 14, AWKWARD = 2 * SIGNIFICANDS * EXPONENTS, OPERANDS = 400000 };

// These make zeros, denormals, infinities and NaN, and quotients at the edges of overflow and underflow.
static float awkward(uint32_t number) {
    static const uint32_t significands[SIGNIFICANDS] = {0, 1, 2, 3, 0x3504f3, 0x400000, 0x7ffffe, 0x7fffff};
    static const uint32_t exponents[EXPONENTS] = {0, 1, 2, 23, 24, 103, 126, 127, 128, 150, 151, 253, 254, 255};
    return float_of((number & 1U) << 31U | exponents[number / 2 % EXPONENTS] << 23U |
                    significands[number / 2 / EXPONENTS]);
}

static void assert_same_float(float found, float expected, float a, float b) {
    if (isnan(expected) ? !isnan(found) : found != expected || signbit(found) != signbit(expected)) {
        ck_abort_msg("%a and %a give %a, not %a", (double)a, (double)b, (double)found, (double)expected);
    }
}

// The processor's own division and square root are correctly rounded, and give the expected values.
static void check_division_and_root(MoteBackend *device) {
    float *a = calloc((size_t)4 * OPERANDS, sizeof(float));
    float *b = a + OPERANDS;
    float *results = b + OPERANDS;
    Dice dice = {1};
    for (uint32_t i = 0; i < OPERANDS; i++) {
        bool is_awkward = i < AWKWARD * AWKWARD;
        a[i] = is_awkward ? awkward(i / AWKWARD) : float_of(dice_bits(&dice));
        b[i] = is_awkward ? awkward(i % AWKWARD) : float_of(dice_bits(&dice));
        if (!is_awkward && i % 4 == 0) { // The result is then exact or nearly so.
            a[i] = b[i] * (i % 8 ? b[i] : (float)dice_below(&dice, 4096));
        }
    }
    MoteEffect *effect = compile_effect(source_text(DIVIDING_EFFECT));
    MoteWorld *world = mote_world_create(&(MoteWorldDesc){.backend = device}, NULL);
    MoteError error;
    MoteInstance instance = mote_instance_create(world, effect, NULL, &error);
    assert_done(mote_instance_set_named(world, instance, "a", MOTE_FLOAT, a, OPERANDS, &error) &&
                mote_instance_set_named(world, instance, "b", MOTE_FLOAT, b, OPERANDS, &error) &&
                mote_world_step(world, FRAME, &error) &&
                mote_instance_read(world, instance, mote_effect_find_table(effect, "E"), "Results", results,
                                   sizeof(float) * 2 * OPERANDS, &error));
    for (size_t i = 0; i < OPERANDS; i++) {
        assert_same_float(results[2 * i], a[i] / b[i], a[i], b[i]);
        assert_same_float(results[2 * i + 1], sqrtf(a[i]), a[i], 0);
    }
    mote_world_destroy(world);
    mote_effect_destroy(effect);
    free(a);
}

static void check_known_results(MoteBackend *backend) {
    for (const KnownResult *known = KNOWN_RESULTS; known < KNOWN_RESULTS + KNOWN_RESULT_COUNT; known++) {
        uint64_t hash = 0;
        MoteError error;
        assert_done(known_result_play(known, backend, &hash, &error));
        ck_assert_msg(hash == known->hash, "%s gives %016llx on %s", known->name, (unsigned long long)hash,
                      mote_backend_name(backend));
    }
}

START_TEST(corrected_division_and_square_root_round_correctly) {
    MoteBackend *device = open_device((MoteOpenclDesc){.correct_rounding = true});
    check_division_and_root(device);
    mote_backend_destroy(device);
}
END_TEST

// The flaws reach the estimates within the corrected versions too.
START_TEST(a_device_that_only_divides_or_takes_roots_badly_becomes_exact) {
    static const DriverShim flawed[] = {
        {.replace = "#define QUOTIENT(a, b) ((a) / (b))", .with = "#define QUOTIENT(a, b) ((a) * (1.0F / (b)))"},
        {.replace = "#define floorf floor",
         .with = "#define floorf floor\n#undef sqrt\n#define sqrt(a) (native_sqrt(a) * 1.0000004F)"},
    };
    driver = flawed[_i];
    MoteBackend *device = open_device((MoteOpenclDesc){0});
    ck_assert(strstr(mote_backend_name(device), "corrected rounding)"));
    check_division_and_root(device);
    mote_backend_destroy(device);
}
END_TEST

// The known results

START_TEST(the_known_results_are_those_of_the_reference_and_the_cpu) {
    MoteBackend *backend = configuration_create_backend(_i == 0 ? (Configuration){0} : configuration_fastest());
    check_known_results(backend);
    mote_backend_destroy(backend);
}
END_TEST

// The operators that only a stage on the processor can have count wherever they are.
START_TEST(the_known_effects_use_every_operator_in_a_kernel) {
    bool is_used[MOTE_OP_COUNT] = {false};
    for (const KnownResult *known = KNOWN_RESULTS; known < KNOWN_RESULTS + KNOWN_RESULT_COUNT; known++) {
        MoteEffect *effect = compile_built_in((const char *)known->source, known->form, NULL);
        for (const MoteStage *stage = effect->stages; stage < effect->stages + effect->stage_count; stage++) {
            for (uint32_t i = 0; i < stage->body.instruction_count; i++) {
                MoteOp op = stage->body.instructions[i].op;
                is_used[op] |= stage->kind != MOTE_STAGE_EMITTER_UPDATE || op == MOTE_OP_spawn ||
                               op == MOTE_OP_spawn_rate || op == MOTE_OP_finish;
            }
        }
        mote_effect_destroy(effect);
    }
    for (int op = 0; op < MOTE_OP_COUNT; op++) {
        ck_assert_msg(is_used[op], "no effect uses operator %d", op);
    }
}
END_TEST

// On a GPU, a whole work-group shares the loops that a processor gives to one work-item, so both are run.
START_TEST(the_known_effects_launch_every_service_kernel_and_match) {
    driver.gpu = _i ? "" : NULL;
    MoteBackend *device = open_device((MoteOpenclDesc){0});
    driver = (DriverShim){.gpu = driver.gpu};
    check_known_results(device);
    for (int utility = 0; utility < MOTE_CL_UTILITY_COUNT; utility++) {
        ck_assert_msg(driver.utility_launches[utility] > 0 || utility == MOTE_CL_PROBE_ARITHMETIC,
                      "no effect launches service kernel %d", utility);
    }
    mote_backend_destroy(device);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, use_pocl_alone, NULL);
    tcase_add_loop_test(tests, an_inexact_device_is_used_only_on_request_and_says_so, 0,
                        sizeof INEXACT / sizeof *INEXACT);
    tcase_add_test(tests, the_embedded_effect_was_built_from_its_source);
    tcase_add_test(tests, corrected_division_and_square_root_round_correctly);
    tcase_add_loop_test(tests, a_device_that_only_divides_or_takes_roots_badly_becomes_exact, 0, 2);
    tcase_add_loop_test(tests, the_known_results_are_those_of_the_reference_and_the_cpu, 0, 2);
    tcase_add_test(tests, the_known_effects_use_every_operator_in_a_kernel);
    tcase_add_loop_test(tests, the_known_effects_launch_every_service_kernel_and_match, 0, 2);
}
