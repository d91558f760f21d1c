// Effects move between the CPU and the device, by the host's call or automatically, with no change to any result.
#define _POSIX_C_SOURCE 200809L
#include <stdlib.h>
#include <time.h>

#include "mote/placement.h"
#include "tests/backends/opencl/driver.h"
#include "tests/backends/opencl/scenes.h"
#include "tests/runtime/streams/kit.h"

enum { SMALL = 1000, LARGE = 1500000 };

// Its particles all die when `count` falls.
static const char SIZED_EFFECT[] = "user int count = 1;\n"
                                   "emitter Dust(capacity: 9000000) {\n"
                                   "    emitter_update { spawn(User.count - Dust.Count); }\n"
                                   "    particle_update {\n"
                                   "        Particles.Position.x += sin(Particles.Position.x + Particles.ID);\n"
                                   "        if (Engine.ExecIndex >= User.count) kill;\n"
                                   "    }\n"
                                   "    render sprites {\n"
                                   "        Render.Color = float4(curl_noise(Particles.Position), 1);\n"
                                   "        Render.Size = sin(Particles.Position.x);\n"
                                   "    }\n"
                                   "}\n";

static const Configuration DEVICE = {.kind = BACKEND_OPENCL};

static void place(Play *play, MotePlacement placement) {
    MoteError error;
    assert_done(mote_world_place_effect(play->world, play->effect, placement, &error));
    ck_assert(mote_world_effect_is_on_device(play->world, play->effect) == (placement == MOTE_PLACEMENT_DEVICE));
}

static void assert_same_state(Play *play, Play *reference) {
    uint64_t hashes[2];
    ck_assert(mote_world_hash(play->world, &hashes[0], NULL) && mote_world_hash(reference->world, &hashes[1], NULL));
    ck_assert(hashes[0] == hashes[1]);
    ck_assert_uint_eq(mote_world_memory(play->world), mote_world_memory(reference->world));
}

START_TEST(a_running_effect_moves_either_way_and_keeps_its_state_and_memory) {
    const char *const sources[] = {BUSY_EFFECT, DYING_EFFECT, LOOPING_EFFECT};
    Play plays[2] = {play_begin(source_text(sources[_i]), DEVICE),
                     play_begin(source_text(sources[_i]), (Configuration){0})};
    Dice dice = {(uint64_t)_i};
    for (uint32_t step = 0; step < 24; step++) {
        for (Play *play = plays; play < plays + 2; play++) {
            if (step % 5 == 0) {
                play_add_instance(play, step);
                play_set(play, "count", 40 + 10 * step);
            }
            play_steps(play, 1, 0.125F);
        }
        place(&plays[0], dice_below(&dice, 2) ? MOTE_PLACEMENT_CPU : MOTE_PLACEMENT_DEVICE);
        if (step % 4 == 3) {
            assert_same_state(&plays[0], &plays[1]);
        }
    }
    play_end(&plays[0]);
    play_end(&plays[1]);
}
END_TEST

static uint64_t pack_lively(Configuration configuration) {
    Play play = play_begin(lively_source(), configuration);
    LivelyWorld lively = {.dice = {1}, .max_rate = 3000, .has_random_poses = true};
    uint64_t hash = 0;
    for (int step = 0; step < 12; step++) {
        lively_step(&lively, &play);
        if (configuration.kind == BACKEND_OPENCL) {
            place(&play, step % 3 ? MOTE_PLACEMENT_CPU : MOTE_PLACEMENT_DEVICE);
        }
        hash = hash * 31 + pack_at_random(&play, &lively.dice);
    }
    play_end(&play);
    return hash;
}

START_TEST(packed_bytes_do_not_depend_on_placement) {
    ck_assert(pack_lively(DEVICE) == pack_lively((Configuration){0}));
}
END_TEST

START_TEST(an_effect_on_the_cpu_costs_the_device_nothing_and_a_reload_leaves_it_there) {
    MoteBackend *device = open_device((MoteOpenclDesc){0});
    MoteEffect *effects[2] = {compile_effect(source_text(BUSY_EFFECT)), compile_effect(source_text(BUSY_EFFECT))};
    Play play = {.world = mote_world_create(&(MoteWorldDesc){.backend = device}, NULL), .effect = effects[0]};
    int sources = driver.sources;
    MoteError error;
    assert_done(mote_world_set_default_placement(play.world, MOTE_PLACEMENT_CPU, &error));
    play_add_instance(&play, 0);
    play_steps(&play, 5, FRAME);
    assert_done(mote_world_set_default_placement(play.world, MOTE_PLACEMENT_DEVICE, &error));
    assert_done(mote_world_reload(play.world, effects[0], effects[1], &error));
    play_steps(&play, 5, FRAME);
    ck_assert(!mote_world_effect_is_on_device(play.world, effects[1]));
    ck_assert_uint_eq(mote_backend_launch_count(device) + mote_backend_read_back_count(device), 0);
    ck_assert_int_eq(driver.sources, sources);
    play_end(&play);
    mote_backend_destroy(device);
    mote_effect_destroy(effects[0]);
    mote_effect_destroy(effects[1]);
}
END_TEST

START_TEST(a_move_that_fails_leaves_the_effect_where_it_was) {
    Play play = play_begin(source_text(BUSY_EFFECT), DEVICE);
    play_set(&play, "count", 50);
    play_steps(&play, 3, 0.125F);
    place(&play, MOTE_PLACEMENT_CPU);
    uint64_t hash = play_hash(&play);
    for (long call = 1; !mote_world_effect_is_on_device(play.world, play.effect); call++) {
        driver.calls_until_failure = call;
        driver.failed_call = NULL;
        bool moved = mote_world_place_effect(play.world, play.effect, MOTE_PLACEMENT_DEVICE, NULL);
        driver.calls_until_failure = 0;
        ck_assert(moved == !driver.failed_call && moved == mote_world_effect_is_on_device(play.world, play.effect));
        ck_assert(play_hash(&play) == hash);
    }
    play_end(&play);
}
END_TEST

START_TEST(a_world_without_a_device_refuses_only_the_device) {
    Play play = play_begin(source_text(DYING_EFFECT), configuration_fastest());
    MoteError error;
    place(&play, MOTE_PLACEMENT_AUTO);
    place(&play, MOTE_PLACEMENT_CPU);
    assert_refused(mote_world_place_effect(play.world, play.effect, MOTE_PLACEMENT_DEVICE, &error),
                   MOTE_ERROR_UNSUPPORTED, "has no device");
    assert_refused(mote_world_set_default_placement(play.world, (MotePlacement)7, &error), MOTE_ERROR_ARGUMENT,
                   "no MotePlacement");
    play_end(&play);
}
END_TEST

// The automatic choice

static Play begin_automatic(void) {
    MoteError error;
    Play play = {.own_effect = compile_effect(source_text(SIZED_EFFECT))};
    play.effect = play.own_effect;
    play.backend = mote_backend_create_auto(&(MoteOpenclDesc){.device = "0", .no_cache = true}, &error);
    assert_done(play.backend != NULL);
    play.world = mote_world_create(&(MoteWorldDesc){.backend = play.backend}, NULL);
    play_add_instance(&play, 0);
    return play;
}

static bool play_both(Play plays[2], uint32_t count, int steps) {
    for (Play *play = plays; play < plays + 2; play++) {
        play_set(play, "count", count);
        play_steps(play, steps, FRAME);
    }
    return mote_world_effect_is_on_device(plays[0].world, plays[0].effect);
}

static void play_until_on_device(Play plays[2]) {
    while (!play_both(plays, LARGE, 1)) {
        nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    }
}

START_TEST(an_effect_plays_on_the_cpu_until_it_is_large_and_its_kernels_are_built) {
    Play plays[2] = {begin_automatic(), play_begin(source_text(SIZED_EFFECT), configuration_fastest())};
    int sources = driver.sources;
    ck_assert(!play_both(plays, SMALL, 100));
    ck_assert_int_eq(driver.sources, sources);

    atomic_store(&driver_holds_builds, true); // A step that waited for the build would now never end.
    ck_assert(!play_both(plays, LARGE, 20));
    ck_assert_uint_eq(mote_backend_launch_count(plays[0].backend), 0);
    atomic_store(&driver_holds_builds, false);
    play_until_on_device(plays);
    ck_assert(play_both(plays, LARGE, 3));
    ck_assert(play_both(plays, SMALL, 30)); // A short lull is not worth two moves.
    ck_assert(!play_both(plays, SMALL, 40));
    assert_same_state(&plays[0], &plays[1]);
    play_end(&plays[0]);
    play_end(&plays[1]);
}
END_TEST

START_TEST(an_effect_whose_kernels_do_not_build_stays_on_the_cpu) {
    Play plays[2] = {begin_automatic(), play_begin(source_text(SIZED_EFFECT), configuration_fastest())};
    driver = (DriverShim){.replace = "killed = 0", .with = "killed = no_such_name"};
    ck_assert(!play_both(plays, LARGE, 10));
    MoteError error;
    assert_refused(mote_world_place_effect(plays[0].world, plays[0].effect, MOTE_PLACEMENT_DEVICE, &error),
                   MOTE_ERROR_DEVICE, "no_such_name");
    ck_assert(!play_both(plays, LARGE, 10));
    assert_same_state(&plays[0], &plays[1]);
    play_end(&plays[0]);
    play_end(&plays[1]);
}
END_TEST

START_TEST(an_effect_that_the_device_has_refused_memory_goes_on_on_the_cpu) {
    driver.max_allocation = 1U << 27U;
    Play plays[2] = {begin_automatic(), play_begin(source_text(SIZED_EFFECT), configuration_fastest())};
    play_until_on_device(plays);
    play_set(&plays[0], "count", 9000000);
    MoteError error;
    assert_refused(mote_world_step(plays[0].world, FRAME, &error), MOTE_ERROR_DEVICE, "largest allocation");
    assert_done(mote_instance_restart(plays[0].world, plays[0].instance, &error));
    play_steps(&plays[0], 1, FRAME);
    ck_assert_uint_eq(play_counts(&plays[0], "Dust").rows, 9000000);
    play_end(&plays[0]);
    play_end(&plays[1]);
}
END_TEST

START_TEST(rows_in_doubt_do_not_escape_their_fault_by_moving_for_a_packing) {
    Play plays[2] = {begin_automatic(), play_begin(source_text(SIZED_EFFECT), configuration_fastest())};
    play_until_on_device(plays);
    MoteWorld *other = mote_world_create(&(MoteWorldDesc){.backend = plays[0].backend}, NULL);
    driver_notify("the device was lost");
    ck_assert(!mote_world_wait(other, NULL));
    const MoteRecordLayout layout = {.fields = &(MoteField){.stream = "Size.x"}, .field_count = 1};
    float *records = calloc(LARGE, sizeof(float));
    mote_instance_pack(plays[0].world, plays[0].instance, 0, &layout, records, LARGE * sizeof(float), NULL);
    ck_assert(mote_instance_status(plays[0].world, plays[0].instance).faulted);
    free(records);
    mote_world_destroy(other);
    play_end(&plays[0]);
    play_end(&plays[1]);
}
END_TEST

START_TEST(a_failure_is_heard_while_kernels_are_built_in_the_background) {
    Play plays[2] = {begin_automatic(), play_begin(source_text(SIZED_EFFECT), configuration_fastest())};
    atomic_store(&driver_holds_builds, true);
    ck_assert(!play_both(plays, LARGE, 20));
    driver_notify("the device was lost");
    MoteError error;
    assert_refused(mote_world_wait(plays[0].world, &error), MOTE_ERROR_DEVICE, "");
    atomic_store(&driver_holds_builds, false);
    play_end(&plays[0]);
    play_end(&plays[1]);
}
END_TEST

static void assert_automatic_is(const char *beginning, MoteOpenclDesc desc) {
    desc.no_cache = true;
    MoteBackend *backend = mote_backend_create_auto(&desc, NULL);
    ck_assert_msg(strstr(mote_backend_name(backend), beginning) == mote_backend_name(backend), "it is %s",
                  mote_backend_name(backend));
    mote_backend_destroy(backend);
}

START_TEST(only_an_exact_gpu_is_chosen_unasked) {
    assert_automatic_is("cpu", (MoteOpenclDesc){0});
    driver.gpu = "";
    assert_automatic_is("auto (cpu", (MoteOpenclDesc){0});
    driver.extra_option = "-cl-denorms-are-zero";
    assert_automatic_is("cpu", (MoteOpenclDesc){.allow_inexact = true});
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, use_pocl_alone, NULL);
    tcase_add_loop_test(tests, a_running_effect_moves_either_way_and_keeps_its_state_and_memory, 0, 3);
    tcase_add_test(tests, packed_bytes_do_not_depend_on_placement);
    tcase_add_test(tests, an_effect_on_the_cpu_costs_the_device_nothing_and_a_reload_leaves_it_there);
    tcase_add_test(tests, a_move_that_fails_leaves_the_effect_where_it_was);
    tcase_add_test(tests, a_world_without_a_device_refuses_only_the_device);
    tcase_add_test(tests, an_effect_plays_on_the_cpu_until_it_is_large_and_its_kernels_are_built);
    tcase_add_test(tests, an_effect_whose_kernels_do_not_build_stays_on_the_cpu);
    tcase_add_test(tests, an_effect_that_the_device_has_refused_memory_goes_on_on_the_cpu);
    tcase_add_test(tests, rows_in_doubt_do_not_escape_their_fault_by_moving_for_a_packing);
    tcase_add_test(tests, a_failure_is_heard_while_kernels_are_built_in_the_background);
    tcase_add_test(tests, only_an_exact_gpu_is_chosen_unasked);
}
