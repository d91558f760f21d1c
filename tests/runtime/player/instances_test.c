// Tests the handles, clocks, poses and notices of instances.
#include <math.h>

#include "tests/runtime/player/kit.h"

static const char *const STREAM = "emitter E(capacity: 10000) {"
                                  "    emitter_update { spawn_rate(640); }"
                                  "    particle_spawn { float Particles.Luck = random(); }"
                                  "}";

static Play begin(const char *text) { return play_begin(source_text(text), configuration_fastest()); }
static MoteInstanceStatus status_of(const Play *play) { return mote_instance_status(play->world, play->instance); }

static void assert_same_values(Values a, Values b) {
    ck_assert_uint_gt(a.rows, 0);
    ck_assert_uint_eq(a.rows, b.rows);
    ck_assert_mem_eq(a.at, b.at, a.rows * a.width * sizeof *a.at);
}

// Handles

START_TEST(a_stale_handle_is_harmless) {
    Play play = play_begin(busy_source(), configuration_fastest());
    MoteWorld *world = play.world;
    MoteInstance stale[] = {play.instance, {0, 0}, {7, 1}, {UINT32_MAX, UINT32_MAX}};
    Snapshot snapshot = save_instance(world, play.instance);
    play_restart(&play, 1);
    ck_assert_uint_eq(play.instance.index, stale[0].index);
    play_steps(&play, 5, FRAME);
    uint64_t before = world_hash(world);

    MoteInstance handle = stale[_i];
    MoteError error;
    MotePose pose = {.position = {1, 2, 3}};
    uint64_t word = 0;
    MoteBounds bounds;
    mote_instance_stop(world, handle);
    mote_instance_set_paused(world, handle, true);
    mote_instance_set_pose(world, handle, &pose);
    mote_instance_teleport(world, handle, &pose);
    mote_instance_set_seed(world, handle, 2);
    mote_instance_set_quality(world, handle, 2);
    mote_instance_set_lod_distance(world, handle, 2);
    mote_instance_set_spawn_scale(world, handle, 2);
    mote_instance_destroy(world, handle);
    ck_assert(!mote_instance_is_valid(world, handle) && !mote_instance_effect(world, handle));
    ck_assert(!mote_instance_set_time_scale(world, handle, 2) && !mote_instance_set_float(world, handle, 0, 1));
    ck_assert(!mote_instance_fault(world, handle, &error) && mote_instance_status(world, handle).step == 0);
    ck_assert(mote_instance_counts(world, handle, 0).rows == 0 && mote_instance_pose(world, handle).scale[0] == 0);
    ck_assert(!mote_instance_get_parameter(world, handle, 0, &word, 1) && !mote_instance_snapshot_size(world, handle));
    assert_refused(mote_instance_restart(world, handle, &error), MOTE_ERROR_ARGUMENT, "stale");
    assert_refused(mote_instance_set_named(world, handle, "rate", MOTE_FLOAT, &word, 1, &error), MOTE_ERROR_ARGUMENT,
                   "stale");
    assert_refused(mote_instance_set_asset(world, handle, 0, NULL, NULL, &error), MOTE_ERROR_ARGUMENT, "stale");
    assert_refused(mote_instance_send(world, handle, 0, &word, 0, &error), MOTE_ERROR_ARGUMENT, "stale");
    assert_refused(mote_instance_read(world, handle, 0, "ID", &word, 8, &error), MOTE_ERROR_ARGUMENT, "stale");
    assert_refused(mote_instance_read_value(world, handle, MOTE_NONE, "Phase", &word, 4, &error), MOTE_ERROR_ARGUMENT,
                   "stale");
    assert_refused(mote_instance_bounds(world, handle, &bounds, &error), MOTE_ERROR_ARGUMENT, "stale");
    assert_refused(mote_instance_hash(world, handle, &word, &error), MOTE_ERROR_ARGUMENT, "stale");
    assert_refused(mote_instance_save(world, handle, snapshot.bytes, snapshot.size, &error), MOTE_ERROR_ARGUMENT,
                   "stale");
    assert_refused(mote_instance_restore(world, handle, snapshot.bytes, snapshot.size, &error), MOTE_ERROR_ARGUMENT,
                   "stale");
    ck_assert_uint_eq(world_hash(world), before);
    free(snapshot.bytes);
    play_end(&play);
}

START_TEST(removing_an_effect_destroys_just_its_instances) {
    Play play = begin(STREAM);
    MoteEffect *other = compile_effect(busy_source());
    MoteInstance other_instance = mote_instance_create(play.world, other, NULL, NULL);
    play_steps(&play, 10, FRAME);
    uint64_t hash = play_hash(&play);
    size_t memory = mote_world_memory(play.world);
    mote_world_remove_effect(play.world, other);
    mote_effect_destroy(other);
    ck_assert(!mote_instance_is_valid(play.world, other_instance));
    ck_assert_uint_lt(mote_world_memory(play.world), memory);
    ck_assert_uint_eq(play_hash(&play), hash);
    play_steps(&play, 1, FRAME);
    play_end(&play);
}

START_TEST(instances_are_listed_by_index_and_take_the_lowest_free) {
    Play play = begin(STREAM);
    MoteEffect *other = compile_effect(source_text(STREAM));
    MoteInstance made[4] = {play.instance};
    for (int i = 1; i < 4; i++) {
        made[i] = mote_instance_create(play.world, play.effect, NULL, NULL);
    }
    mote_instance_destroy(play.world, made[1]);
    made[1] = mote_instance_create(play.world, other, NULL, NULL);
    MoteInstance listed[4] = {{0}};
    ck_assert_uint_eq(mote_world_list_instances(play.world, play.effect, listed, 2), 3);
    ck_assert(listed[0].index == 0 && listed[1].index == 2 && listed[2].generation == 0);
    ck_assert_uint_eq(mote_world_list_instances(play.world, NULL, listed, 4), 4);
    ck_assert_mem_eq(listed, made, sizeof made);
    play_end(&play);
    mote_effect_destroy(other);
}

START_TEST(wrong_descriptions_and_steps_are_refused) {
    static const struct {
        MoteInstanceDesc desc;
        MoteStatus status;
        const char *words;
    } cases[] = {
        {{.warm_up = -1}, MOTE_ERROR_ARGUMENT, "warm_up"},
        {{.warm_up_step = NAN}, MOTE_ERROR_ARGUMENT, "warm_up_step"},
        {{.fixed_step = INFINITY}, MOTE_ERROR_ARGUMENT, "fixed_step"},
        {{.warm_up = 65537, .warm_up_step = 1}, MOTE_ERROR_LIMIT, "limit"},
        {{.max_fixed_steps = 65537}, MOTE_ERROR_LIMIT, "limit"},
        {{.step_poses = 2}, MOTE_ERROR_ARGUMENT, "step_poses"},
        {{.reserved = {0, 0, 0, 1}}, MOTE_ERROR_ARGUMENT, "reserved"},
    };
    Play play = begin(STREAM);
    uint64_t before = world_hash(play.world);
    MoteError error;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_refused(mote_instance_create(play.world, play.effect, &cases[i].desc, &error).generation,
                       cases[i].status, cases[i].words);
    }
    assert_refused(mote_instance_create(play.world, NULL, NULL, &error).generation, MOTE_ERROR_ARGUMENT, "NULL");
    assert_refused(mote_world_create(&(MoteWorldDesc){.reserved = {1}}, &error), MOTE_ERROR_ARGUMENT, "reserved");
    assert_refused(mote_backend_create_cpu(&(MoteCpuDesc){.reserved = {1}}, &error), MOTE_ERROR_ARGUMENT, "reserved");
    assert_refused(mote_compile(&(MoteCompileDesc){.reserved = {1}}, &(MoteBytes){0}, &error), MOTE_ERROR_ARGUMENT,
                   "reserved");
    const float steps[] = {-1, NAN, INFINITY};
    for (size_t i = 0; i < 3; i++) {
        assert_refused(mote_world_step(play.world, steps[i], &error), MOTE_ERROR_ARGUMENT, "refused");
        ck_assert(!mote_instance_set_time_scale(play.world, play.instance, steps[i]));
    }
    ck_assert_uint_eq(world_hash(play.world), before);
    play_anew(&play, (MoteInstanceDesc){.warm_up = 65536, .warm_up_step = 1, .max_fixed_steps = 65536});
    play_end(&play);
}

// Clocks

START_TEST(a_restart_plays_the_same_again) {
    Play play = play_begin(busy_source(), configuration_fastest());
    play_anew(&play, (MoteInstanceDesc){.seed = 3, .pose.position = {1, 2, 3}, .warm_up = 0.2f});
    play_set(&play, "rate", 150);
    play_steps(&play, 20, FRAME);
    uint64_t first = play_hash(&play);
    mote_instance_stop(play.world, play.instance);
    play_send(&play, "Kick", (const double[]){0, 0, 0, 1}, 4);
    ck_assert(mote_instance_restart(play.world, play.instance, NULL));
    ck_assert_uint_eq(play_counts(&play, "Sparks").rows, 0);
    play_steps(&play, 20, FRAME);
    ck_assert_uint_eq(play_hash(&play), first);
    play_end(&play);
}

START_TEST(a_restart_with_another_seed_is_a_new_instance_of_that_seed) {
    Play play = begin(STREAM);
    play_steps(&play, 5, FRAME);
    mote_instance_set_seed(play.world, play.instance, 8);
    ck_assert(mote_instance_restart(play.world, play.instance, NULL));
    play_steps(&play, 5, FRAME);
    ck_assert_uint_eq(status_of(&play).seed, 8);
    uint64_t reused = play_hash(&play);
    play_restart(&play, 8);
    play_steps(&play, 5, FRAME);
    ck_assert_uint_eq(play_hash(&play), reused);
    play_end(&play);
}

START_TEST(a_paused_instance_takes_no_steps) {
    Play play = play_begin(busy_source(), configuration_fastest());
    MoteInstance runner = play.instance;
    play_add_instance(&play, 0);
    play_steps(&play, 15, FRAME);
    mote_instance_set_paused(play.world, play.instance, true);
    play_steps(&play, 10, FRAME);
    mote_instance_set_paused(play.world, play.instance, false);
    mote_instance_set_paused(play.world, runner, true);
    play_steps(&play, 10, FRAME);
    mote_instance_set_paused(play.world, runner, false);
    ck_assert_uint_eq(status_of(&play).step, 25);
    uint64_t late = play_hash(&play);
    play.instance = runner;
    ck_assert_uint_eq(play_hash(&play), late);
    play_end(&play);
}

START_TEST(a_time_scale_multiplies_each_step) {
    Play play = begin(STREAM);
    play_steps(&play, 8, 0.03125f);
    Values ages = play_read(&play, "E", "Age");
    play_restart(&play, 0);
    ck_assert(mote_instance_set_time_scale(play.world, play.instance, 0.25f));
    play_steps(&play, 8, 0.125f);
    ck_assert(mote_instance_set_time_scale(play.world, play.instance, 0));
    play_steps(&play, 3, 1);
    ck_assert(status_of(&play).step == 8 && status_of(&play).time == 0.25);
    assert_same_values(play_read(&play, "E", "Age"), ages);
    play_end(&play);
}

START_TEST(a_fixed_step_does_not_depend_on_the_frames) {
    Play play = begin(STREAM);
    play_steps(&play, 12, 0.0625f);
    Values ages = play_read(&play, "E", "Age");
    play_anew(&play, (MoteInstanceDesc){.fixed_step = 0.0625f});
    play_steps(&play, 1, 0.015625f);
    ck_assert(status_of(&play).step == 0 && status_of(&play).blend == 0.25f);
    play_steps(&play, 4, 0.15625f);
    play_steps(&play, 3, 0.046875f);
    ck_assert(status_of(&play).step == 12 && status_of(&play).blend == 0.5f);
    assert_same_values(play_read(&play, "E", "Age"), ages);
    play_end(&play);
}

START_TEST(catching_up_is_capped_and_the_rest_is_lost) {
    Play play = begin(STREAM);
    play_anew(&play, (MoteInstanceDesc){.fixed_step = 0.0625f, .max_fixed_steps = 3});
    play_steps(&play, 1, 1e30f);
    ck_assert_uint_eq(status_of(&play).step, 3);
    play_steps(&play, 1, 0.0625f);
    ck_assert_uint_eq(status_of(&play).step, 4);
    play_end(&play);
}

// Poses

START_TEST(fixed_steps_share_the_owners_path_evenly) {
    Play play = begin(STREAM);
    play_anew(&play, (MoteInstanceDesc){.fixed_step = 0.0625f});
    for (int frame = 1; frame <= 6; frame++) {
        mote_instance_set_pose(play.world, play.instance, &(MotePose){.position = {12.0f * (float)frame}});
        play_steps(&play, 1, 0.1875f);
    }
    Values positions = play_read(&play, "E", "Position");
    ck_assert_uint_eq(positions.rows, 720);
    for (size_t i = 0; i < positions.rows; i++) {
        ck_assert_double_eq_tol(positions.at[3 * i], 0.1 * (double)(i + 1), 1e-4);
    }
    ck_assert_float_eq(mote_instance_pose(play.world, play.instance).position[0], 72);
    play_end(&play);
}

START_TEST(a_warm_up_is_steps_at_the_owners_pose) {
    Play play = begin(STREAM);
    MotePose pose = {.position = {50, 60, 70}};
    play_steps(&play, 30, 1.0f / 30);
    play_steps(&play, 1, FRAME);
    Values ages = play_read(&play, "E", "Age");

    play_anew(&play, _i ? (MoteInstanceDesc){.warm_up = 1, .pose = pose} : (MoteInstanceDesc){.warm_up = 1});
    mote_instance_set_pose(play.world, play.instance, &pose);
    play_steps(&play, 1, FRAME);
    ck_assert_uint_eq(status_of(&play).step, 31);
    assert_same_values(play_read(&play, "E", "Age"), ages);
    Values positions = play_read(&play, "E", "Position");
    for (size_t i = 0; i < 3 * positions.rows; i++) {
        ck_assert_double_eq(positions.at[i], pose.position[i % 3]);
    }
    play_end(&play);
}

START_TEST(a_teleport_leaves_no_streak) {
    Play play = begin(STREAM);
    play_steps(&play, 1, 0.125f);
    (_i ? mote_instance_teleport : mote_instance_set_pose)(play.world, play.instance, &(MotePose){.position = {100}});
    play_steps(&play, 2, 0.125f);
    Values positions = play_read(&play, "E", "Position");
    int on_the_way = 0;
    for (size_t i = 0; i < positions.rows; i++) {
        on_the_way += positions.at[3 * i] > 0 && positions.at[3 * i] < 99.9;
    }
    ck_assert_int_eq(on_the_way, _i ? 0 : 79);
    play_end(&play);
}

START_TEST(moving_during_a_pause_leaves_no_streak) {
    Play play = begin(STREAM);
    mote_instance_set_paused(play.world, play.instance, true);
    mote_instance_set_pose(play.world, play.instance, &(MotePose){.position = {100}});
    play_steps(&play, 1, 0.125f);
    mote_instance_set_paused(play.world, play.instance, false);
    mote_instance_set_pose(play.world, play.instance, &(MotePose){.position = {108}});
    play_steps(&play, 1, 0.125f);
    ck_assert_double_eq_tol(play_read(&play, "E", "Position").at[0], 100.1, 1e-4);
    play_end(&play);
}

// Notices

static const char *const FUSE = "event Light(capacity: 2) { }"
                                "event Pop(capacity: 8) { int Who; }"
                                "emitter Child {"
                                "    on Light(births: 1);"
                                "    particle_spawn { Particles.Lifetime = 2; }"
                                "    particle_update { if (!Particles.Alive) send Pop(Who: Particles.ID); }"
                                "}"
                                "emitter Parent {"
                                "    emitter_update { if (Engine.Step == 4) { spawn(1); finish; } }"
                                "    particle_spawn { Particles.Lifetime = 2; }"
                                "    particle_update { if (!Particles.Alive) emit Child(1); }"
                                "}";

// The parent lives in steps 4 and 5, and its child in 6 and 7. At the end of step 5 there is only an event.
START_TEST(an_effect_is_finished_once_after_its_last_child) {
    Play play = begin(FUSE);
    for (int step = 1; step <= 10; step++) {
        play_steps(&play, 1, 1);
        ck_assert_int_eq(count_notices(&play, MOTE_NOTICE_FINISHED), step == 7);
        ck_assert(status_of(&play).finished == (step >= 7));
    }
    ck_assert_uint_eq(status_of(&play).finished_step, 7);
    play_end(&play);
}

START_TEST(a_record_revives_a_finished_instance_unless_it_is_stopped) {
    Play play = begin(FUSE);
    play_steps(&play, 10, 1);
    if (_i) {
        mote_instance_stop(play.world, play.instance);
    }
    ck_assert(
        mote_instance_send(play.world, play.instance, mote_effect_find_table(play.effect, "Light"), NULL, 5, NULL));
    ck_assert(play_counts(&play, "Light").rows == 2 && play_counts(&play, "Light").dropped == 3);
    for (int step = 11; step <= 15; step++) {
        ck_assert(status_of(&play).finished == (_i || step > 13));
        play_steps(&play, 1, 1);
        ck_assert_int_eq(count_notices(&play, MOTE_NOTICE_FINISHED), !_i && step == 13);
    }
    ck_assert_uint_eq(play_counts(&play, "Child").born, _i ? 1 : 3);
    play_end(&play);
}

START_TEST(no_notice_says_that_a_revived_instance_is_finished) {
    Play play = begin(FUSE);
    play_steps(&play, 7, 1);
    uint32_t light = mote_effect_find_table(play.effect, "Light");
    ck_assert(_i ? mote_instance_restart(play.world, play.instance, NULL)
                 : mote_instance_send(play.world, play.instance, light, NULL, 1, NULL));
    ck_assert_int_eq(count_notices(&play, MOTE_NOTICE_FINISHED), 0);
    play_end(&play);
}

START_TEST(notices_come_by_handle_and_then_in_order_of_time) {
    Play play = begin(FUSE);
    MoteInstance instances[130];
    mote_instance_destroy(play.world, play.instance);
    for (size_t i = 0; i < 130; i++) {
        instances[i] = mote_instance_create(play.world, play.effect,
                                            &(MoteInstanceDesc){.fixed_step = 1, .max_fixed_steps = 9}, NULL);
        mote_instance_send(play.world, instances[i], mote_effect_find_table(play.effect, "Light"), NULL, 2, NULL);
    }
    mote_instance_destroy(play.world, instances[0]);
    play_steps(&play, 1, 9);
    MoteNotice notice;
    for (size_t i = 1; i < 130; i++) {
        ck_assert(mote_world_poll(play.world, &notice) && notice.instance.index == instances[i].index);
        ck_assert(notice.kind == MOTE_NOTICE_RECORDS && notice.step == 3 && notice.record_count == 2);
        ck_assert_mem_eq(notice.records, ((const int32_t[]){0, 1}), 2 * sizeof(int32_t));
        ck_assert(mote_world_poll(play.world, &notice) && notice.step == 7 && *(const int32_t *)notice.records == 2);
        ck_assert(mote_world_poll(play.world, &notice) && notice.kind == MOTE_NOTICE_FINISHED && notice.step == 7);
        mote_instance_destroy(play.world, notice.instance);
        play_add_instance(&play, 0);
    }
    ck_assert(!mote_world_poll(play.world, &notice));
    play_end(&play);
}

START_TEST(records_wait_through_a_warm_up_and_none_leave_it) {
    Play play = begin(FUSE);
    play_anew(&play, (MoteInstanceDesc){.warm_up = 10, .warm_up_step = 1});
    mote_instance_send(play.world, play.instance, mote_effect_find_table(play.effect, "Light"), NULL, 1, NULL);
    play_steps(&play, 1, 1);
    ck_assert(!mote_world_poll(play.world, &(MoteNotice){0}));
    ck_assert(play_counts(&play, "Child").born == 2 && play_counts(&play, "Child").rows == 1);
    play_end(&play);
}

// Independence of instances

START_TEST(an_instance_is_the_same_alone_as_among_ten_thousand) {
    enum { OTHERS = 10000, STEPS = 16 };
    static MoteInstance others[OTHERS];
    uint64_t hashes[2];
    for (int crowded = 0; crowded < 2; crowded++) {
        Play play = play_begin(busy_source(), configuration_fastest());
        Dice own = {1};
        Dice dice = {2};
        for (int i = 0; crowded && i < OTHERS; i++) {
            others[i] = mote_instance_create(play.world, play.effect, &(MoteInstanceDesc){.seed = (uint32_t)i}, NULL);
        }
        play_restart(&play, 77);
        for (int step = 0; step < STEPS; step++) {
            for (int i = 0; crowded && i < OTHERS / 20; i++) {
                MoteInstance *other = &DICE_PICK(&dice, others);
                mote_instance_destroy(play.world, *other);
                *other =
                    mote_instance_create(play.world, play.effect, &(MoteInstanceDesc){.seed = dice_bits(&dice)}, NULL);
                meddle(play.world, DICE_PICK(&dice, others), &dice);
            }
            mote_instance_set_pose(play.world, play.instance, &(MotePose){.position = {dice_between(&own, 0, 1)}});
            play_send(&play, "Kick", (const double[]){step, 0, 0, 1}, 4);
            play_steps(&play, 1, 2 * FRAME);
        }
        ck_assert_uint_gt(play_counts(&play, "Embers").born, 3 * (uint64_t)STEPS);
        hashes[crowded] = play_hash(&play);
        play_end(&play);
    }
    ck_assert_uint_eq(hashes[0], hashes[1]);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_stale_handle_is_harmless, 0, 4);
    tcase_add_test(tests, removing_an_effect_destroys_just_its_instances);
    tcase_add_test(tests, instances_are_listed_by_index_and_take_the_lowest_free);
    tcase_add_test(tests, wrong_descriptions_and_steps_are_refused);
    tcase_add_test(tests, a_restart_plays_the_same_again);
    tcase_add_test(tests, a_restart_with_another_seed_is_a_new_instance_of_that_seed);
    tcase_add_test(tests, a_paused_instance_takes_no_steps);
    tcase_add_test(tests, a_time_scale_multiplies_each_step);
    tcase_add_test(tests, a_fixed_step_does_not_depend_on_the_frames);
    tcase_add_test(tests, catching_up_is_capped_and_the_rest_is_lost);
    tcase_add_test(tests, fixed_steps_share_the_owners_path_evenly);
    tcase_add_loop_test(tests, a_warm_up_is_steps_at_the_owners_pose, 0, 2);
    tcase_add_loop_test(tests, a_teleport_leaves_no_streak, 0, 2);
    tcase_add_test(tests, moving_during_a_pause_leaves_no_streak);
    tcase_add_test(tests, an_effect_is_finished_once_after_its_last_child);
    tcase_add_loop_test(tests, a_record_revives_a_finished_instance_unless_it_is_stopped, 0, 2);
    tcase_add_loop_test(tests, no_notice_says_that_a_revived_instance_is_finished, 0, 2);
    tcase_add_test(tests, notices_come_by_handle_and_then_in_order_of_time);
    tcase_add_test(tests, records_wait_through_a_warm_up_and_none_leave_it);
    tcase_add_test(tests, an_instance_is_the_same_alone_as_among_ten_thousand);
}
