// Tests mote_instance_advance against the steps of the world that it stands for.
#include <math.h>

#include "tests/runtime/player/kit.h"

static uint64_t instance_hash(MoteWorld *world, MoteInstance instance) {
    MoteError error;
    uint64_t hash = 0;
    assert_done(mote_instance_hash(world, instance, &hash, &error));
    return hash;
}

static void compare_with_steps(Play *play, void *context) {
    static const MoteInstanceDesc descs[] = {{.seed = 1}, {.fixed_step = 1.0f / 128}, {.warm_up = 0.25f}};
    (void)context;
    MoteError error;
    for (size_t i = 0; i < sizeof descs / sizeof *descs; i++) {
        play_anew(play, descs[i]);
        ck_assert(mote_instance_set_time_scale(play->world, play->instance, 0.5f));
        play_steps(play, 16, 1.0f / 16);
        uint64_t expected = instance_hash(play->world, play->instance);

        play_anew(play, descs[i]);
        MoteInstance other = world_add(play->world, play->effect, 5);
        ck_assert(mote_instance_set_time_scale(play->world, play->instance, 0.5f));
        mote_instance_set_paused(play->world, play->instance, true);
        assert_done(mote_instance_advance(play->world, play->instance, 1, 1.0f / 32, &error));
        ck_assert(mote_instance_status(play->world, play->instance).paused);
        mote_instance_set_paused(play->world, play->instance, false);
        ck_assert_uint_eq(instance_hash(play->world, play->instance), expected);
        ck_assert_uint_eq(mote_instance_status(play->world, other).step, 0);
        mote_instance_destroy(play->world, other);
    }
}

START_TEST(advancing_gives_the_bits_of_as_many_steps) {
    play_on(configurations_main(), busy_source(), compare_with_steps, NULL);
}
END_TEST

static const char TICKER[] = "event Tick(capacity: 4) { int Step; }\n"
                             "emitter A(capacity: 100, space: world) {\n"
                             "    emitter_update { spawn(1, 1); if (Engine.Step == 10) finish; }\n"
                             "    particle_spawn {\n"
                             "        Particles.Lifetime = Engine.Owner.LODDistance > 0 ? 100 : 0.001;\n"
                             "        send Tick(Step: Engine.Step);\n"
                             "    }\n"
                             "}";

START_TEST(steps_are_equal_and_no_longer_than_asked) {
    MoteEffect *effect = compile_effect(source_text(TICKER));
    MoteWorld *world = mote_world_create(NULL, NULL);
    MoteError error;
    const struct {
        float seconds, max_step;
        uint64_t steps;
    } cases[] = {{1, 0, 30}, {0.1f, FRAME, 6}, {0.11f, FRAME, 7}, {1e-6f, 0, 1}, {0, 0, 0}, {5, 100, 1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        MoteInstance instance = world_add(world, effect, 0);
        assert_done(mote_instance_advance(world, instance, cases[i].seconds, cases[i].max_step, &error));
        ck_assert_uint_eq(mote_instance_status(world, instance).step, cases[i].steps);
        ck_assert_double_eq_tol(mote_instance_status(world, instance).time, cases[i].seconds, 1e-6);
    }
    MoteInstance instance = world_add(world, effect, 0);
    assert_refused(mote_instance_advance(world, instance, -1, 0, &error), MOTE_ERROR_ARGUMENT, "not negative");
    assert_refused(mote_instance_advance(world, instance, 1, NAN, &error), MOTE_ERROR_ARGUMENT, "finite");
    assert_refused(mote_instance_advance(world, instance, 3000, 0, &error), MOTE_ERROR_LIMIT, "90000 steps");
    ck_assert_uint_eq(mote_instance_status(world, instance).step, 0);
    mote_instance_destroy(world, instance);
    assert_refused(mote_instance_advance(world, instance, 1, 0, &error), MOTE_ERROR_ARGUMENT, "stale");
    mote_world_destroy(world);
    mote_effect_destroy(effect);
}
END_TEST

START_TEST(the_owner_moves_evenly_to_its_pose) {
    MoteEffect *effect = compile_effect(source_text(TICKER));
    MoteWorld *world = mote_world_create(NULL, NULL);
    MoteError error;
    MoteInstance instance = mote_instance_create(world, effect, &(MoteInstanceDesc){.lod_distance = 1}, &error);
    mote_instance_set_pose(world, instance, &(MotePose){.position = {16, 0, 0}});
    assert_done(mote_instance_advance(world, instance, 1, 0.125f, &error));
    float positions[8][3];
    assert_done(mote_instance_read(world, instance, mote_effect_find_table(effect, "A"), "Position", positions,
                                   sizeof positions, &error));
    for (int i = 0; i < 8; i++) {
        ck_assert_float_eq_tol(positions[i][0], 2.0f * (float)(i + 1), 1e-4f);
    }
    mote_world_destroy(world);
    mote_effect_destroy(effect);
}
END_TEST

// Polls all notices. Returns a bit for each step in which the instance ticked, and bit 0 if it finished.
static uint32_t poll_ticks(MoteWorld *world, MoteInstance instance) {
    uint32_t ticks = 0;
    for (MoteNotice notice; mote_world_poll(world, &notice);) {
        if (notice.kind == MOTE_NOTICE_RECORDS) {
            ck_assert_uint_eq(*(const uint32_t *)notice.records, notice.step);
        }
        if (notice.instance.index == instance.index) {
            ticks |= notice.kind == MOTE_NOTICE_FINISHED ? 1 : 1U << notice.step;
        }
    }
    return ticks;
}

START_TEST(its_notices_last_until_the_host_has_polled_after_a_step) {
    MoteEffect *effect = compile_effect(source_text(TICKER));
    MoteEffect *copy = compile_effect(source_text(TICKER));
    MoteError error;
    for (int steps = 0; steps <= 2; steps++) {
        MoteWorld *world = mote_world_create(NULL, NULL);
        world_add(world, effect, 0);
        MoteInstance instance = world_add(world, effect, 0);
        world_steps(world, 1);
        assert_done(mote_instance_advance(world, instance, 0.1f, 0, &error));
        assert_done(_i == 0 || mote_world_reload(world, effect, copy, &error));
        assert_done(mote_instance_advance(world, instance, 0.9f, 0, &error));
        world_steps(world, steps);
        const uint32_t all = (1U << 11U) - 1;
        ck_assert_uint_eq(poll_ticks(world, instance), steps == 0 ? all : steps == 1 ? all - 2 : 0);
        mote_world_destroy(world);
    }
    mote_effect_destroy(effect);
    mote_effect_destroy(copy);
}
END_TEST

START_TEST(a_host_that_advances_in_every_frame_needs_no_more_memory) {
    MoteEffect *effect = compile_effect(source_text("event Tick { int Step; } emitter A(capacity: 9) { emitter_update "
                                                    "{ spawn(1); } particle_spawn { send Tick(Step: 1); kill; } }"));
    MoteWorld *world = mote_world_create(NULL, NULL);
    MoteInstance instance = world_add(world, effect, 0);
    MoteError error;
    size_t memory = 0;
    for (int frame = 0; frame < 1000; frame++) {
        assert_done(mote_instance_advance(world, instance, 0.1f, 0, &error));
        if (_i == 0) { // It steps and never polls, or polls and never steps.
            world_steps(world, 1);
        }
        for (MoteNotice notice; _i == 1 && mote_world_poll(world, &notice);) {
            ck_assert_int_eq(notice.kind, MOTE_NOTICE_RECORDS);
        }
        memory = frame == 10 ? mote_world_memory(world) : memory;
    }
    ck_assert_uint_eq(mote_world_memory(world), memory);
    mote_world_destroy(world);
    mote_effect_destroy(effect);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, advancing_gives_the_bits_of_as_many_steps);
    tcase_add_test(tests, steps_are_equal_and_no_longer_than_asked);
    tcase_add_test(tests, the_owner_moves_evenly_to_its_pose);
    tcase_add_loop_test(tests, its_notices_last_until_the_host_has_polled_after_a_step, 0, 2);
    tcase_add_loop_test(tests, a_host_that_advances_in_every_frame_needs_no_more_memory, 0, 2);
}
