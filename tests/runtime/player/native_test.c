// When native code is made, what memory it takes, and that the interpreter carries on wherever it cannot be had.
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>

#include "tests/runtime/player/kit.h"

enum { STEPS = 200 };

// Each test runs in a process of its own.
static bool refuses_execution;
static int requests_for_execution;

// The linker sends the calls of mprotect here.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
int __real_mprotect(void *pages, size_t size, int access);
int __wrap_mprotect(void *pages, size_t size, int access);
int __wrap_mprotect(void *pages, size_t size, int access) {
    ck_assert_msg(!(access & PROT_WRITE) || !(access & PROT_EXEC), "memory is to be writable and executable");
    requests_for_execution += (access & PROT_EXEC) != 0;
    if (refuses_execution && (access & PROT_EXEC)) {
        errno = EACCES;
        return -1;
    }
    return __real_mprotect(pages, size, access);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

static bool has_native(void) {
    return configuration_has_native(MOTE_ISA_AVX2) || configuration_has_native(MOTE_ISA_AVX512);
}

static Play begin(const char *path, MoteCpuDesc desc) {
    Play play = {.backend = mote_backend_create_cpu(&desc, NULL), .own_effect = compile_effect(source_file(path))};
    play.world = mote_world_create(&(MoteWorldDesc){.backend = play.backend}, NULL);
    play.effect = play.own_effect;
    play_add_instance(&play, 0);
    return play;
}

static size_t count_programs(const Play *play) { return mote_backend_native_status(play->backend).program_count; }

// Plays the fireworks, compares them with the reference's, and returns the status at the end.
static MoteNativeStatus play_fireworks(MoteCpuDesc desc) {
    Play play = begin(EXAMPLE("fireworks.mote"), desc);
    Play reference = play_begin_effect(play.effect, (Configuration){.kind = BACKEND_REFERENCE});
    play_steps(&play, STEPS, FRAME);
    play_steps(&reference, STEPS, FRAME);
    ck_assert_uint_eq(play_hash(&play), play_hash(&reference));
    MoteNativeStatus status = mote_backend_native_status(play.backend);
    ck_assert(!mote_backend_native_status(reference.backend).is_on);
    play_end(&reference);
    play_end(&play);
    return status;
}

START_TEST(code_is_made_for_hot_programs_or_ahead_on_request) {
    Play hot = begin(EXAMPLE("fountain.mote"), (MoteCpuDesc){0});
    Play ahead = begin(EXAMPLE("fountain.mote"), (MoteCpuDesc){.native = MOTE_NATIVE_AHEAD});
    size_t all = count_programs(&ahead);
    ck_assert_int_eq(all > 0, has_native());
    play_steps(&hot, 2, FRAME);
    ck_assert_uint_eq(count_programs(&hot), 0);
    play_steps(&hot, STEPS, FRAME);
    ck_assert_int_eq(count_programs(&hot) > 0, has_native());
    ck_assert_uint_le(count_programs(&hot), all);
    play_steps(&ahead, 2 + STEPS, FRAME);
    ck_assert_uint_eq(count_programs(&ahead), all);
    ck_assert_uint_eq(play_hash(&hot), play_hash(&ahead));
    play_end(&hot);
    play_end(&ahead);
}
END_TEST

START_TEST(switched_off_it_reserves_nothing) {
    MoteNativeStatus status = play_fireworks((MoteCpuDesc){.native = MOTE_NATIVE_OFF});
    ck_assert(!status.is_on);
    ck_assert_uint_eq(status.program_count + status.reserved_bytes, 0);
    ck_assert_int_eq(requests_for_execution, 0);
}
END_TEST

START_TEST(the_interpreter_carries_on_where_executable_memory_is_refused) {
    refuses_execution = true;
    MoteNativeStatus status =
        play_fireworks((MoteCpuDesc){.native = _i == 0 ? MOTE_NATIVE_WHEN_HOT : MOTE_NATIVE_AHEAD});
    ck_assert(!status.is_on);
    ck_assert_uint_eq(status.program_count + status.code_bytes, 0);
    ck_assert_int_eq(requests_for_execution, has_native()); // It does not ask again.
}
END_TEST

START_TEST(code_stays_within_any_limit_of_memory) {
    size_t all = play_fireworks((MoteCpuDesc){.native = MOTE_NATIVE_AHEAD}).program_count;
    bool has_fit_some = false;
    for (uint32_t limit = 1; limit < 1 << 21; limit += limit / 2 + (20 << 10)) {
        MoteNativeStatus status =
            play_fireworks((MoteCpuDesc){.native = MOTE_NATIVE_AHEAD, .native_memory_limit = limit});
        ck_assert_uint_le(status.reserved_bytes, limit);
        ck_assert_uint_le(status.code_bytes + status.data_bytes, status.reserved_bytes);
        has_fit_some |= status.program_count > 0 && status.program_count < all;
    }
    ck_assert_int_eq(has_fit_some, has_native());
}
END_TEST

// The ledgers of a back end with native code and one without must agree, call for call.
START_TEST(generating_code_takes_nothing_from_the_allocator_or_the_world) {
    Ledger ledgers[2] = {0};
    size_t world_bytes[2];
    for (int i = 0; i < 2; i++) {
        Play play =
            begin(EXAMPLE("fireworks.mote"), (MoteCpuDesc){.thread_count = 1,
                                                           .allocator = ledger_allocator(&ledgers[i]),
                                                           .native = i ? MOTE_NATIVE_WHEN_HOT : MOTE_NATIVE_OFF});
        ledgers[i].calls = 0;
        play_steps(&play, STEPS, FRAME);
        ck_assert_int_eq(count_programs(&play) > 0, i && has_native());
        world_bytes[i] = mote_world_memory(play.world);
        play_end(&play);
    }
    ck_assert_uint_eq(ledgers[0].calls, ledgers[1].calls);
    ck_assert_uint_eq(world_bytes[0], world_bytes[1]);
}
END_TEST

static MoteEffect *compile_with_gravity(int gravity) {
    char text[256];
    snprintf(text, sizeof text,
             "emitter E(capacity: 99) { emitter_update { spawn(1); }\n"
             "    particle_update { Particles.Position.y -= %d * Engine.DeltaTime; } }",
             gravity);
    return compile_effect(source_text(text));
}

START_TEST(effects_that_differ_in_constants_share_their_code) {
    MoteEffect *effects[] = {compile_with_gravity(3), compile_with_gravity(5)};
    Play play = play_begin_effect(effects[0], (Configuration){BACKEND_CPU, .native = MOTE_NATIVE_AHEAD});
    MoteNativeStatus one = mote_backend_native_status(play.backend);
    play.effect = effects[1];
    play_add_instance(&play, 0);
    ck_assert_uint_eq(count_programs(&play), 2 * one.program_count);
    ck_assert_uint_eq(mote_backend_native_status(play.backend).code_bytes, one.code_bytes);

    mote_world_remove_effect(play.world, effects[0]);
    play_steps(&play, 3, 1);
    ck_assert_double_eq(play_read(&play, "E", "Position").at[1], -15);
    play_end(&play);
    mote_effect_destroy(effects[0]);
    mote_effect_destroy(effects[1]);
}
END_TEST

// Its particles fall by `speed` times the last value of the curve in each step.
static MoteEffect *compile_with_curve(int speed, int last_value) {
    char text[256];
    snprintf(text, sizeof text,
             "curve float C = { 0: 0, 1: %d };\n"
             "emitter E(capacity: 99) { emitter_update { spawn(1); }\n"
             "    particle_update { Particles.Position.y -= %d * C(Particles.Position.x + 2); } }",
             last_value, speed);
    return compile_effect(source_text(text));
}

// The second effect is the first again, or differs from it in a constant or in a curve.
START_TEST(only_equal_programs_share_a_plan_which_outlasts_the_first) {
    static const int SPEEDS[] = {3, 5, 3};
    static const int LAST_VALUES[] = {7, 7, 11};
    MoteEffect *effects[] = {compile_with_curve(3, 7), compile_with_curve(SPEEDS[_i], LAST_VALUES[_i])};
    Play play = play_begin_effect(effects[0], (Configuration){BACKEND_CPU, .native = MOTE_NATIVE_AHEAD});
    size_t bytes_of_one = mote_backend_native_status(play.backend).data_bytes;
    play.effect = effects[1];
    play_add_instance(&play, 0);
    ck_assert_int_eq(mote_backend_native_status(play.backend).data_bytes > bytes_of_one, _i > 0 && has_native());

    mote_world_remove_effect(play.world, effects[0]);
    play_steps(&play, 3, 1);
    ck_assert_double_eq(play_read(&play, "E", "Position").at[1], -3 * SPEEDS[_i] * LAST_VALUES[_i]);
    play_end(&play);
    mote_effect_destroy(effects[0]);
    mote_effect_destroy(effects[1]);
}
END_TEST

// particle_spawn runs in every tenth step, and the other stages in each.
START_TEST(a_program_that_seldom_runs_gets_its_code_late) {
    MoteEffect *effect = compile_effect(source_text("emitter E(capacity: 999) { emitter_update { spawn_rate(6); }\n"
                                                    "    particle_spawn { Particles.Position.x = random(0, 1); } }"));
    Play play = play_begin_effect(effect, (Configuration){BACKEND_CPU, .thread_count = 1});
    play_steps(&play, 100, FRAME);
    size_t early = count_programs(&play);
    play_steps(&play, 3000, FRAME);
    ck_assert_uint_eq(count_programs(&play), early);
    play_steps(&play, 3000, FRAME);
    ck_assert_int_eq(count_programs(&play) > early, has_native());
    play_end(&play);
    mote_effect_destroy(effect);
}
END_TEST

// With these thresholds a step does one piece of a build, so each number of steps stops at another point.
START_TEST(an_effect_can_be_removed_at_any_point_of_its_builds) {
    Play play = play_begin(source_file(EXAMPLE("fountain.mote")),
                           (Configuration){BACKEND_CPU, .thread_count = 1, .thresholds = THRESHOLDS_LOW});
    size_t data_bytes = 0;
    for (int steps = 1; steps <= 50; steps++) {
        play_steps(&play, 51 - steps, FRAME);
        ck_assert(steps > 1 || (count_programs(&play) > 0) == has_native());
        mote_world_remove_effect(play.world, play.effect);
        MoteNativeStatus status = mote_backend_native_status(play.backend);
        data_bytes = steps == 1 ? status.data_bytes : data_bytes;
        ck_assert_uint_eq(status.program_count + status.code_bytes, 0);
        ck_assert_uint_eq(status.data_bytes, data_bytes);
        play_add_instance(&play, 0);
    }
    play_end(&play);
}
END_TEST

START_TEST(an_unknown_mode_is_refused) {
    MoteError error;
    assert_refused(mote_backend_create_cpu(&(MoteCpuDesc){.native = (MoteNativeMode)3}, &error), MOTE_ERROR_ARGUMENT,
                   "3 is no MoteNativeMode");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, code_is_made_for_hot_programs_or_ahead_on_request);
    tcase_add_test(tests, switched_off_it_reserves_nothing);
    tcase_add_loop_test(tests, the_interpreter_carries_on_where_executable_memory_is_refused, 0, 2);
    tcase_add_test(tests, code_stays_within_any_limit_of_memory);
    tcase_add_test(tests, generating_code_takes_nothing_from_the_allocator_or_the_world);
    tcase_add_test(tests, effects_that_differ_in_constants_share_their_code);
    tcase_add_loop_test(tests, only_equal_programs_share_a_plan_which_outlasts_the_first, 0, 3);
    tcase_add_test(tests, a_program_that_seldom_runs_gets_its_code_late);
    tcase_add_test(tests, an_effect_can_be_removed_at_any_point_of_its_builds);
    tcase_add_test(tests, an_unknown_mode_is_refused);
}
