// Tests what budgets refuse, how they scale spawning, and that a replay holds under them.
#include <math.h>

#include "mote/mote.h"
#include "tests/runtime/player/kit.h"

// It shows the spawn scale that its programs saw. Each particle makes 20 loop passes in a step.
static const char STREAM[] =
    "emitter A(capacity: 10000) {\n"
    "    emitter_spawn { float Emitter.Scale = 0; }\n"
    "    emitter_update { SpawnRate(rate: 300); Emitter.Scale = Engine.Emitter.SpawnCountScale; }\n"
    "    particle_spawn { Particles.Lifetime = 0.5; }\n"
    "    particle_update { for (int i = 0; i < 20 + Particles.ID % 2; i++) Particles.Position.x += 1; }\n"
    "}";

typedef struct Game {
    MoteEffect *effect;
    MoteWorld *world;
} Game;

static Game begin_game(MoteBudget budget) {
    MoteError error;
    Game game = {compile_effect(source_text(STREAM)), mote_world_create(&(MoteWorldDesc){.thread_count = 1}, NULL)};
    assert_done(mote_world_set_budget(game.world, &budget, &error));
    return game;
}

static void end_game(Game game) {
    mote_world_destroy(game.world);
    mote_effect_destroy(game.effect);
}

static MoteInstance start(Game game, int32_t priority, float distance, MoteError *error) {
    return mote_instance_create(game.world, game.effect,
                                &(MoteInstanceDesc){.priority = priority, .lod_distance = distance}, error);
}

static bool starts(Game game, int32_t priority, float distance, MoteError *error) {
    return mote_instance_is_valid(game.world, start(game, priority, distance, error));
}

static float seen_scale(Game game, MoteInstance instance) {
    MoteError error;
    float scale = NAN;
    assert_done(mote_instance_read_value(game.world, instance, mote_effect_find_table(game.effect, "A"), "Scale",
                                         &scale, sizeof scale, &error));
    return scale;
}

static uint32_t particles_of(Game game, MoteInstance instance) {
    return mote_instance_counts(game.world, instance, mote_effect_find_table(game.effect, "A")).rows;
}

START_TEST(the_least_important_are_refused_or_stop_spawning) {
    Game game = begin_game((MoteBudget){.max_instances = 2, .instance_limit = 4});
    MoteError error;
    MoteInstance near = start(game, 0, 10, NULL);
    MoteInstance far = start(game, 0, 50, NULL);
    assert_refused(starts(game, 0, 50, &error), MOTE_ERROR_BUDGET, "max_instances is 2");
    assert_refused(starts(game, -1, 0, &error), MOTE_ERROR_BUDGET, "max_instances is 2");
    MoteInstance boss = start(game, INT32_MAX, 900, NULL);
    world_steps(game.world, 1);
    ck_assert(seen_scale(game, boss) == 1 && seen_scale(game, near) == 1 && seen_scale(game, far) == 0);
    ck_assert_uint_eq(particles_of(game, far), 0);
    MoteBudgetUse use = mote_world_budget_use(game.world);
    ck_assert(use.running == 3 && use.scaled == 1 && use.work == 0);

    mote_instance_set_priority(game.world, near, INT32_MIN);
    world_steps(game.world, 1);
    ck_assert(seen_scale(game, near) == 0 && seen_scale(game, far) == 1);
    assert_done(starts(game, 1, 0, &error));
    assert_refused(starts(game, INT32_MAX, 0, &error), MOTE_ERROR_BUDGET, "instance_limit is 4");
    mote_instance_set_paused(game.world, boss, true);
    assert_done(starts(game, 1, 0, &error));

    assert_done(mote_world_set_budget(game.world, NULL, &error));
    world_steps(game.world, 1);
    ck_assert(seen_scale(game, near) == 1 && mote_instance_budget_scale(game.world, near) == 1);
    end_game(game);
}
END_TEST

START_TEST(an_effect_may_have_a_cap_of_its_own) {
    Game game = begin_game((MoteBudget){0});
    MoteEffect *other = compile_effect(source_text(STREAM));
    MoteError error;
    MoteInstanceDesc desc = {.effect_cap = 1, .lod_distance = 5};
    ck_assert(mote_instance_create(game.world, game.effect, &desc, &error).generation);
    ck_assert(mote_instance_create(game.world, other, &desc, &error).generation);
    assert_refused(mote_instance_create(game.world, other, &desc, &error).generation, MOTE_ERROR_BUDGET,
                   "effect_cap is 1");
    desc.lod_distance = 4;
    ck_assert(mote_instance_create(game.world, other, &desc, &error).generation);
    end_game(game);
    mote_effect_destroy(other);
}
END_TEST

START_TEST(distance_multiplies_the_scale_that_the_host_set) {
    Game game = begin_game((MoteBudget){.fade_distance = 20, .max_distance = 60});
    MoteError error;
    assert_refused(starts(game, 9, 60, &error), MOTE_ERROR_BUDGET, "max_distance is 60");
    MoteInstance instance = start(game, 0, 0, NULL);
    mote_instance_set_spawn_scale(game.world, instance, 2);
    const float cases[][2] = {{20, 1}, {30, 0.75f}, {50, 0.25f}, {60, 0}, {INFINITY, 0}, {NAN, 1}, {-70, 1}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        mote_instance_set_lod_distance(game.world, instance, cases[i][0]);
        ck_assert(mote_world_set_camera(game.world, &(MoteCamera){.position = {1000 * (float)i, 0, 0}}));
        world_steps(game.world, 1);
        ck_assert_float_eq(mote_instance_budget_scale(game.world, instance), cases[i][1]);
        ck_assert_float_eq(seen_scale(game, instance), 2 * cases[i][1]);
    }
    end_game(game);
}
END_TEST

// The work limit has tests of its own against arithmetic, so it serves as the measure here.
START_TEST(work_is_counted_as_the_work_limit_counts_it) {
    Game game = begin_game((MoteBudget){.max_work = UINT64_MAX});
    start(game, 0, 0, NULL);
    world_steps(game.world, 10);
    uint64_t work = mote_world_budget_use(game.world).work;
    ck_assert_uint_gt(work, (uint64_t)50 * 20);
    for (uint64_t limit = work - 1; limit <= work; limit++) {
        MoteWorld *limited = mote_world_create(&(MoteWorldDesc){.work_limit = limit}, NULL);
        MoteInstance instance = world_add(limited, game.effect, 0);
        world_steps(limited, 10);
        ck_assert(mote_instance_status(limited, instance).faulted == (limit < work));
        mote_world_destroy(limited);
    }
    end_game(game);
}
END_TEST

START_TEST(work_settles_under_its_cap_and_the_least_important_give_way) {
    Game game = begin_game((MoteBudget){.max_work = UINT64_MAX});
    MoteError error;
    MoteInstance first = start(game, 1, 0, NULL);
    world_steps(game.world, 60);
    uint64_t cap = 2 * mote_world_budget_use(game.world).work;
    uint32_t full = particles_of(game, first);
    assert_done(mote_world_set_budget(game.world, &(MoteBudget){.max_work = cap}, &error));
    MoteInstance twins[] = {start(game, 0, 5, NULL), start(game, 0, 5, NULL), start(game, 0, 5, NULL)};
    MoteInstance last = start(game, 0, 6, NULL);
    world_steps(game.world, 120);
    for (int step = 0; step < 120; step++) {
        world_steps(game.world, 1);
        uint64_t work = mote_world_budget_use(game.world).work;
        ck_assert(work > cap * 3 / 4 && work < cap + cap / 10);
    }
    ck_assert_uint_eq(particles_of(game, first), full);
    ck_assert(particles_of(game, twins[0]) > full / 8 && particles_of(game, twins[0]) < full / 3);
    ck_assert_uint_eq(particles_of(game, twins[0]), particles_of(game, twins[2]));
    ck_assert_uint_lt(particles_of(game, last), particles_of(game, twins[0]));

    assert_done(mote_world_set_budget(game.world, &(MoteBudget){.max_work = cap / 4}, &error));
    assert_refused(starts(game, 1, 0, &error), MOTE_ERROR_BUDGET, "max_work");
    assert_done(starts(game, 2, 0, &error));
    end_game(game);
}
END_TEST

START_TEST(a_budget_that_is_never_reached_changes_no_instance) {
    uint64_t hashes[2];
    MoteError error;
    for (int i = 0; i < 2; i++) {
        Game game = begin_game(i == 0 ? (MoteBudget){0} : (MoteBudget){9, 9, UINT64_MAX, 5, 6, {0}});
        MoteInstance instance = start(game, 0, 1, NULL);
        world_steps(game.world, 20);
        assert_done(mote_world_set_budget(game.world, NULL, &error));
        ck_assert_uint_eq(particles_of(game, instance), 100);
        hashes[i] = world_hash(game.world);
        end_game(game);
    }
    ck_assert_uint_eq(hashes[0], hashes[1]);
}
END_TEST

START_TEST(a_wrong_budget_is_refused) {
    Game game = begin_game((MoteBudget){.max_instances = 3});
    MoteError error;
    const MoteBudget wrong[] = {{.max_distance = -1},
                                {.max_distance = INFINITY},
                                {.fade_distance = NAN, .max_distance = 1},
                                {.fade_distance = 2, .max_distance = 1},
                                {.fade_distance = 2}};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        assert_refused(mote_world_set_budget(game.world, &wrong[i], &error), MOTE_ERROR_ARGUMENT, "distance");
    }
    assert_refused(mote_world_set_budget(game.world, &(MoteBudget){.reserved = {1}}, &error), MOTE_ERROR_ARGUMENT,
                   "reserved");
    ck_assert_uint_eq(mote_world_budget(game.world).max_instances, 3);
    end_game(game);
}
END_TEST

// Starts and destroys instances at random, and returns how many were refused.
static int play_under_load(Game game, uint64_t seed) {
    Dice dice = {seed};
    int refused = 0;
    for (int frame = 0; frame < 40; frame++) {
        refused += !starts(game, dice_below(&dice, 3), dice_between(&dice, 0, 100), NULL);
        MoteInstance first;
        if (dice_one_in(&dice, 3) && mote_world_list_instances(game.world, NULL, &first, 1) > 0) {
            mote_instance_destroy(game.world, first);
        }
        world_steps(game.world, 1);
    }
    return refused;
}

START_TEST(a_replay_from_a_snapshot_holds_on_every_back_end) {
    Game game =
        begin_game((MoteBudget){.max_instances = 9, .max_work = 30000, .fade_distance = 50, .max_distance = 95});
    play_under_load(game, 1);
    Snapshot snapshot = save_world(game.world);
    int refused = play_under_load(game, 2);
    ck_assert(refused > 5 && refused < 35 && mote_world_budget_use(game.world).scaled > 0);

    MoteError error;
    Configurations configurations = configurations_main();
    for (int i = 0; i < configurations.count; i++) {
        MoteBackend *backend = configuration_create_backend(configurations.items[i]);
        Game replay = {game.effect, mote_world_create(&(MoteWorldDesc){.backend = backend}, NULL)};
        assert_done(mote_world_add_effect(replay.world, game.effect, &error));
        Snapshot empty = save_world(replay.world);
        assert_done(mote_world_restore(replay.world, snapshot.bytes, snapshot.size, &error));
        ck_assert_int_eq(play_under_load(replay, 2), refused);
        ck_assert_uint_eq(world_hash(replay.world), world_hash(game.world));

        assert_done(mote_world_restore(replay.world, empty.bytes, empty.size, &error));
        ck_assert_int_eq(play_under_load(replay, 2), 0);
        free(empty.bytes);
        mote_world_destroy(replay.world);
        mote_backend_destroy(backend);
    }
    free(snapshot.bytes);
    end_game(game);
}
END_TEST

START_TEST(a_replaced_state_has_done_no_work) {
    Game game = begin_game((MoteBudget){.max_work = UINT64_MAX});
    MoteError error;
    MoteInstance instance = start(game, 0, 0, NULL);
    Snapshot empty = save_instance(game.world, instance);
    world_steps(game.world, 20);
    uint64_t work = mote_world_budget_use(game.world).work;
    assert_done(mote_world_set_budget(game.world, &(MoteBudget){.max_work = work}, &error));
    for (int restarts = 0; restarts < 2; restarts++) {
        assert_refused(starts(game, 0, 0, &error), MOTE_ERROR_BUDGET, "max_work");
        assert_done(restarts ? mote_instance_restart(game.world, instance, &error)
                             : mote_instance_restore(game.world, instance, empty.bytes, empty.size, &error));
        ck_assert_uint_eq(mote_world_budget_use(game.world).work, 0);
        world_steps(game.world, 1);
        ck_assert_float_eq(seen_scale(game, instance), 1);
        mote_instance_destroy(game.world, start(game, 0, 0, NULL));
        assert_done(mote_instance_advance(game.world, instance, 1, 1.0f / 60, &error));
    }
    free(empty.bytes);
    end_game(game);
}
END_TEST

START_TEST(a_refusal_leaves_no_trace_and_a_frozen_instance_is_not_running) {
    Game game = begin_game((MoteBudget){.instance_limit = 1});
    MoteEffect *edited = compile_effect(source_text(STREAM));
    MoteError error;
    MoteInstance instance = start(game, 0, 0, NULL);
    assert_refused(mote_instance_create(game.world, edited, NULL, &error).generation, MOTE_ERROR_BUDGET, "limit is 1");
    ck_assert(mote_instance_set_time_scale(game.world, instance, 0));
    assert_done(starts(game, 0, 0, &error));
    assert_done(mote_world_reload(game.world, game.effect, edited, &error));
    end_game(game);
    mote_effect_destroy(edited);
}
END_TEST

START_TEST(a_budget_that_finds_no_memory_changes_nothing) {
    MoteEffect *effect = compile_effect(source_text(STREAM));
    bool has_failed = true;
    for (size_t call = 1; has_failed; call++) {
        Ledger ledger = {0};
        MoteWorld *world =
            mote_world_create(&(MoteWorldDesc){.thread_count = 1, .allocator = ledger_allocator(&ledger)}, NULL);
        world_add(world, effect, 0);
        ledger.failing_call = ledger.calls + call;
        has_failed = !mote_world_set_budget(world, &(MoteBudget){.max_work = UINT64_MAX}, NULL);
        ledger.failing_call = 0;
        ck_assert(has_failed || call > 1);
        for (uint32_t seed = 1; seed < 100; seed++) {
            world_add(world, effect, seed);
        }
        world_steps(world, 1);
        ck_assert((mote_world_budget_use(world).work == 0) == has_failed);
        mote_world_destroy(world);
        ck_assert_uint_eq(ledger.bytes, 0);
    }
    mote_effect_destroy(effect);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_least_important_are_refused_or_stop_spawning);
    tcase_add_test(tests, an_effect_may_have_a_cap_of_its_own);
    tcase_add_test(tests, distance_multiplies_the_scale_that_the_host_set);
    tcase_add_test(tests, work_is_counted_as_the_work_limit_counts_it);
    tcase_add_test(tests, work_settles_under_its_cap_and_the_least_important_give_way);
    tcase_add_test(tests, a_budget_that_is_never_reached_changes_no_instance);
    tcase_add_test(tests, a_wrong_budget_is_refused);
    tcase_add_test(tests, a_replay_from_a_snapshot_holds_on_every_back_end);
    tcase_add_test(tests, a_replaced_state_has_done_no_work);
    tcase_add_test(tests, a_refusal_leaves_no_trace_and_a_frozen_instance_is_not_running);
    tcase_add_test(tests, a_budget_that_finds_no_memory_changes_nothing);
}
