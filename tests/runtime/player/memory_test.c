// Tests that a world uses the host's allocator, obeys its memory limit, and does not grow without cause.
#include "tests/runtime/player/kit.h"

// Failing allocations

enum { ACTIONS = 11, REPEATS = 20, STEPPING = 3 };

typedef struct Session {
    Ledger ledger;
    MoteBytes mtfx;
    Snapshot world_snapshot;
    Snapshot instance_snapshot;
    MoteEffect *effects[2];
    MoteBackend *backend;
    MoteWorld *world;
    MoteInstance instances[REPEATS];
    // The allocator's calls after each action, in a run in which nothing fails.
    size_t calls_after[ACTIONS * REPEATS];
    MoteError error;
} Session;

static bool begin_session(Session *session, bool on_reference) {
    MoteAllocator allocator = ledger_allocator(&session->ledger);
    for (int i = 0; i < 2; i++) {
        session->effects[i] = mote_effect_load(session->mtfx.data, session->mtfx.size, &allocator, &session->error);
        if (!session->effects[i]) {
            return false;
        }
    }
    session->backend = on_reference ? mote_backend_create_reference(&allocator, &session->error) : NULL;
    MoteWorldDesc desc = {.backend = session->backend, .thread_count = 2, .allocator = allocator};
    session->world = on_reference && !session->backend ? NULL : mote_world_create(&desc, &session->error);
    return session->world != NULL;
}

static bool do_action(Session *session, int number, int repeat) {
    static const float values[300];
    MoteWorld *world = session->world;
    MoteInstance *instance = &session->instances[repeat];
    MoteError *error = &session->error;
    Snapshot of_world = session->world_snapshot;
    Snapshot of_instance = session->instance_snapshot;
    switch (number) {
    case 0: return (*instance = mote_instance_create(world, session->effects[0], NULL, error)).generation != 0;
    case 1: return mote_instance_set_named(world, *instance, "starts", MOTE_FLOAT, values, 15 * (size_t)repeat, error);
    case 2:
        return mote_instance_send(world, *instance, mote_effect_find_table(session->effects[0], "Kick"), values, 4,
                                  error);
    case STEPPING: return repeat >= 6 || mote_world_step(world, 4 * FRAME, error);
    case 4: return mote_instance_bounds(world, *instance, &(MoteBounds){0}, error);
    case 5: return mote_instance_restore(world, *instance, of_instance.bytes, of_instance.size, error);
    case 6: return repeat > 0 || mote_world_reload(world, session->effects[0], session->effects[1], error);
    case 7: return mote_instance_restart(world, *instance, error);
    case 8: return repeat > 0 || mote_world_restore(world, of_world.bytes, of_world.size, error);
    case 9: return repeat > 0 || mote_world_trim(world, error);
    default: return repeat > 0 || mote_world_shift_origin(world, values, error);
    }
}

// Any call that fails, except a step, must leave the world as it was. After any failure, the world must go on stepping.
static bool run_session(Session *session) {
    for (int i = 0; i < ACTIONS * REPEATS; i++) {
        uint64_t before = session->calls_after[i] >= session->ledger.failing_call ? world_hash(session->world) : 0;
        bool done = do_action(session, i / REPEATS, i % REPEATS);
        session->calls_after[i] = session->ledger.calls;
        if (!done) {
            ck_assert_msg(i / REPEATS == STEPPING || world_hash(session->world) == before, "act %d changed the world",
                          i / REPEATS);
            world_steps(session->world, 1);
            return false;
        }
    }
    return true;
}

static void end_session(Session *session) {
    mote_world_destroy(session->world);
    mote_backend_destroy(session->backend);
    mote_effect_destroy(session->effects[0]);
    mote_effect_destroy(session->effects[1]);
    ck_assert_uint_eq(session->ledger.bytes, 0);
}

START_TEST(each_allocation_fails_in_turn_with_an_error_and_no_leak) {
    Play original = play_begin(busy_source(), configuration_fastest());
    for (uint32_t seed = 1; seed < 60; seed++) {
        play_add_instance(&original, seed);
        play_set(&original, "rate", 600);
        play_set(&original, "passes", seed == 1); // Searching crowded neighbours would be most of this test's time.
    }
    play_steps(&original, 20, FRAME);
    Session start = {.mtfx = compile_bytes(busy_source()),
                     .world_snapshot = save_world(original.world),
                     .instance_snapshot = save_instance(original.world, original.instance)};
    play_end(&original);

    Session whole = start;
    ck_assert_msg(begin_session(&whole, _i) && run_session(&whole), "%s", whole.error.message);
    end_session(&whole);
    ck_assert_uint_gt(whole.ledger.calls, 100);
    memcpy(start.calls_after, whole.calls_after, sizeof start.calls_after);
    for (size_t call = 1; call <= whole.ledger.calls; call++) {
        Session session = start;
        session.ledger.failing_call = call;
        bool succeeded = begin_session(&session, _i) && run_session(&session);
        ck_assert_msg(!succeeded && session.error.status == MOTE_ERROR_MEMORY, "call %zu: %s", call,
                      session.error.message);
        end_session(&session);
    }
    mote_bytes_release(&start.mtfx);
    free(start.world_snapshot.bytes);
    free(start.instance_snapshot.bytes);
}

// Memory

START_TEST(in_steady_state_a_step_allocates_nothing) {
    static const char *const paths[] = {EXAMPLE("fountain.mote"), EXAMPLE("sparks.mote"), EXAMPLE("fireworks.mote"),
                                        MOTE_SOURCE_DIR "/tests/runtime/player/busy.mote"};
    static const uint32_t counts[] = {1, 500, 2, 20};
    Ledger ledger = {0};
    MoteEffect *effect = compile_effect(source_file(paths[_i]));
    MoteWorld *world = world_with_ledger(&ledger, 0);
    for (uint32_t seed = 0; seed < counts[_i]; seed++) {
        world_add(world, effect, seed);
    }
    world_steps(world, 600);
    size_t calls = ledger.calls;
    world_steps(world, 600);
    ck_assert_uint_eq(ledger.calls, calls);
    mote_world_destroy(world);
    mote_effect_destroy(effect);
}

START_TEST(capacity_is_a_limit_and_not_a_reservation) {
    Play play = play_begin(source_text("emitter E(capacity: 67108864) { emitter_update { spawn(1000); }"
                                       "particle_spawn { Particles.Color = random(float4(0), float4(1)); } }"),
                           configuration_fastest());
    size_t row_bytes = play_table(&play, "E")->layout.slot_count * sizeof(float);
    play_steps(&play, 50, FRAME);
    for (int i = 0; i < 200; i++) {
        play_steps(&play, 1, FRAME);
        ck_assert_double_lt((double)mote_world_memory(play.world),
                            1.7 * (double)(play_counts(&play, "E").rows * row_bytes));
    }
    play_end(&play);
}

START_TEST(trimming_gives_memory_back_and_changes_no_result) {
    Configurations all = configurations_main();
    for (int i = 0; i < all.count; i++) {
        Play control = play_begin(busy_source(), configuration_fastest());
        Play play = play_begin_effect(control.effect, all.items[i]);
        Crowd crowds[2] = {{.dice = {6}}, {.dice = {6}}};
        for (int frame = 0; frame < 60; frame++) {
            ck_assert(crowd_play_frame(&crowds[0], control.world, control.effect, NULL));
            ck_assert(crowd_play_frame(&crowds[1], play.world, play.effect, NULL) && mote_world_trim(play.world, NULL));
            ck_assert_msg(world_hash(play.world) == world_hash(control.world), "%s, frame %d", play.name, frame);
        }
        ck_assert_uint_lt(mote_world_memory(play.world), mote_world_memory(control.world));
        play_end(&play);
        play_end(&control);
    }
}

START_TEST(the_instance_that_passes_the_memory_limit_faults_alone) {
    enum { LIMIT = 1 << 20, BACK_END_AND_WORLD = 300000 };
    Ledger ledger = {0};
    MoteEffect *effect = compile_effect(
        source_text("user int births = 1; emitter E(capacity: 1000000) { emitter_update { spawn(User.births); } }"));
    MoteWorld *world = world_with_ledger(&ledger, LIMIT);
    MoteInstance instances[9];
    for (uint32_t i = 0; i < 9; i++) {
        instances[i] = world_add(world, effect, i);
    }
    mote_instance_set_int(world, instances[4], 0, 1000);
    for (int i = 0; i < 100; i++) {
        world_steps(world, 1);
        ck_assert_uint_le(mote_world_memory(world), LIMIT);
    }
    ck_assert_uint_lt(ledger.peak, LIMIT + BACK_END_AND_WORLD);
    for (uint32_t i = 0; i < 9; i++) {
        ck_assert_uint_eq(mote_instance_counts(world, instances[i], 0).rows, i == 4 ? 0 : 100);
    }
    ck_assert_uint_lt(mote_world_memory(world), LIMIT / 10);
    MoteError error;
    assert_refused(!mote_instance_fault(world, instances[4], &error), MOTE_ERROR_LIMIT, "memory limit of 1048576");

    MoteEffect *oversized = compile_effect(source_text("grid G(size: int2(1024, 1024)) { float V; }"));
    assert_refused(mote_instance_create(world, oversized, NULL, &error).generation, MOTE_ERROR_LIMIT, "memory limit");
    mote_world_destroy(world);
    mote_effect_destroy(oversized);
    mote_effect_destroy(effect);
}

START_TEST(the_hosts_limits_fault_at_the_same_step_on_every_back_end) {
    MoteEffect *effect = compile_effect(source_text(
        "emitter E(capacity: 1000000) { emitter_update { spawn(100); }"
        "particle_update { float Particles.X; for (int i = 0; i < Particles.ID % 2 + 1; i++) Particles.X += 1; } }"));
    Configurations all = configurations_main();
    uint64_t first_step = 0;
    for (int i = 0; i < all.count; i++) {
        MoteBackend *backend = configuration_create_backend(all.items[i]);
        MoteWorldDesc desc = {.backend = backend, .memory_limit = _i ? 200000 : 0, .loop_pass_limit = _i ? 0 : 1500};
        MoteWorld *world = mote_world_create(&desc, NULL);
        MoteInstance instance = world_add(world, effect, 0);
        world_steps(world, 100);
        MoteError error;
        assert_refused(!mote_instance_fault(world, instance, &error), MOTE_ERROR_LIMIT, _i ? "200000" : "1500");
        first_step = i == 0 ? mote_instance_status(world, instance).step : first_step;
        ck_assert_uint_eq(mote_instance_status(world, instance).step, _i ? first_step : 11);
        mote_world_destroy(world);
        mote_backend_destroy(backend);
    }
    mote_effect_destroy(effect);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_allocation_fails_in_turn_with_an_error_and_no_leak, 0, 2);
    tcase_add_loop_test(tests, in_steady_state_a_step_allocates_nothing, 0, 4);
    tcase_add_test(tests, capacity_is_a_limit_and_not_a_reservation);
    tcase_add_test(tests, trimming_gives_memory_back_and_changes_no_result);
    tcase_add_test(tests, the_instance_that_passes_the_memory_limit_faults_alone);
    tcase_add_loop_test(tests, the_hosts_limits_fault_at_the_same_step_on_every_back_end, 0, 2);
}
