// Tests that the host keeps control of the back end, of threads, and of the floating-point mode.
#include <fenv.h>
#include <pthread.h>

#include "tests/runtime/player/kit.h"
#include "vm/backend.h"
#include "vm/float_mode.h"

// Calls into the back end

typedef struct CallCounts {
    MoteBackendFunctions functions; // This member is first, so that `counts_of` can cast its address.
    const MoteBackendFunctions *real;
    int runs;
    int copies;
    int builds;
} CallCounts;

static CallCounts *counts_of(const MoteBackend *backend) { return (CallCounts *)backend->functions; }

static bool count_run(MoteBackend *backend, const MoteDispatch *dispatch, const MoteStageData *data, MoteError *error) {
    counts_of(backend)->runs++;
    return counts_of(backend)->real->run(backend, dispatch, data, error);
}

static bool count_copy(MoteBackend *backend, MoteColumns to, MoteColumns from, const MoteMove *moves, uint32_t count,
                       MoteError *error) {
    counts_of(backend)->copies += (int)to.count;
    return counts_of(backend)->real->copy(backend, to, from, moves, count, error);
}

static bool count_build(MoteBackend *backend, MoteColumns table, MoteColumns positions, const MoteTable *neighbors,
                        const MoteRange *ranges, uint32_t count, MoteError *error) {
    counts_of(backend)->builds++;
    return counts_of(backend)->real->build_neighbors(backend, table, positions, neighbors, ranges, count, error);
}

START_TEST(a_step_copies_and_rebuilds_only_what_it_must_for_any_number_of_instances) {
    Play play = play_begin(source_text("neighbors Near(of: E, cell: 1);"
                                       "emitter E { emitter_update { if (Engine.Step == 1) spawn(5); }"
                                       "    particle_update { Particles.Position.x += 1; }"
                                       "    stage Mix(iterations: 3) {"
                                       "        int j = Near.nearest(Particles.Position, 2);"
                                       "        float Particles.Heat = E[j].Heat + E[j].Position.x;"
                                       "        float Particles.Own = Particles.Heat; } }"),
                           (Configuration){0});
    for (uint32_t seed = 0; seed < 200 * (uint32_t)_i; seed++) {
        play_add_instance(&play, seed);
    }
    play_steps(&play, 1, FRAME);
    CallCounts counts = {.functions = *play.backend->functions, .real = play.backend->functions};
    counts.functions.run = count_run;
    counts.functions.copy = count_copy;
    counts.functions.build_neighbors = count_build;
    play.backend->functions = &counts.functions;
    play_steps(&play, 1, FRAME);
    ck_assert_msg(counts.runs == 4 && counts.copies == 3 && counts.builds == 1, "%d runs, %d columns copied, %d builds",
                  counts.runs, counts.copies, counts.builds);
    play_end(&play);
}

// Threads

typedef struct Game {
    const MoteEffect *effect;
    MoteWorldDesc desc;
    uint64_t hash; // The final hash, or 0 after a failure.
} Game;

static void *play_game(void *argument) {
    Game *game = argument;
    MoteWorld *world = mote_world_create(&game->desc, NULL);
    Crowd crowd = {.dice = {3}};
    bool played = world != NULL;
    for (int frame = 0; played && frame < 300; frame++) {
        played = crowd_play_frame(&crowd, world, game->effect, NULL);
    }
    if (played) {
        mote_world_hash(world, &game->hash, NULL);
    }
    mote_world_destroy(world);
    return NULL;
}

START_TEST(two_worlds_on_two_threads_do_not_interact) {
    MoteEffect *effect = compile_effect(busy_source());
    Game games[3] = {
        {effect, {.thread_count = 1}, 0}, {effect, {.thread_count = 2}, 0}, {effect, {.thread_count = 3}, 0}};
    play_game(&games[0]);
    pthread_t thread = 0;
    ck_assert_int_eq(pthread_create(&thread, NULL, play_game, &games[1]), 0);
    play_game(&games[2]);
    ck_assert_int_eq(pthread_join(thread, NULL), 0);
    ck_assert(games[0].hash != 0 && games[1].hash == games[0].hash && games[2].hash == games[0].hash);
    mote_effect_destroy(effect);
}

static void run_backwards(void *context, void (*job)(void *argument, uint32_t index), void *argument, uint32_t count) {
    *(uint32_t *)context += count;
    while (count > 0) {
        job(argument, --count);
    }
}

START_TEST(the_hosts_job_system_gets_the_work) {
    Play play = play_begin(source_file(EXAMPLE("fountain.mote")), configuration_fastest());
    uint32_t jobs = 0;
    MoteWorld *world = mote_world_create(&(MoteWorldDesc){.thread_count = 4, .jobs = {run_backwards, &jobs}}, NULL);
    mote_instance_set_float(world, world_add(world, play.effect, 0), 0, 4e6f);
    play_set(&play, "count", 4e6);
    world_steps(world, 10);
    play_steps(&play, 10, FRAME);
    ck_assert_uint_gt(jobs, 0);
    ck_assert_uint_eq(world_hash(world), world_hash(play.world));
    mote_world_destroy(world);
    play_end(&play);
}

// The floating-point mode

// Rounds up, flushes denormals, and on x86-64 traps every exception.
static void set_hostile_mode(void) {
    fesetround(FE_UPWARD);
    MoteFloatMode mode = mote_float_mode_enter();
#if defined(__x86_64__)
    mode.status = (mode.status & 0x6000U) | 0x8040U;
#elif defined(__aarch64__)
    mode.control |= 1U << 24U;
#endif
    mote_float_mode_leave(mode);
}

// Calls the parts of the API that compute with floats. It does no arithmetic itself, since the mode may trap.
static uint64_t run_floating_point_calls(const MoteEffect *effect, MoteBounds *bounds) {
    static const MoteInstanceDesc desc = {.warm_up = 0.1f, .fixed_step = 0.007f, .pose.velocity = {1e-40f}};
    static const MotePose pose = {.position = {0.1f, 1e-39f, 3}, .rotation = {0.6f, 0, 0, 0.8f}};
    MoteWorld *world = mote_world_create(&(MoteWorldDesc){.thread_count = 2}, NULL);
    MoteInstance instance = mote_instance_create(world, effect, &desc, NULL);
    mote_instance_set_time_scale(world, instance, 1.3f);
    mote_world_set_profiling(world, true);
    world_steps(world, 10);
    mote_instance_set_pose(world, instance, &pose);
    world_steps(world, 10);
    mote_world_shift_origin(world, pose.position, NULL);
    mote_world_read_profile(world, effect, NULL, 0);
    mote_instance_bounds(world, instance, bounds, NULL);
    float readings[101] = {mote_instance_status(world, instance).blend};
    mote_instance_read(world, instance, mote_effect_find_table(effect, "Sparks"), "NormalizedAge", readings + 1, 400,
                       NULL);
    mote_instance_set_named(world, instance, "starts", MOTE_FLOAT, readings, 99, NULL);
    char bytes[20000];
    uint64_t hash = 0;
    if (mote_world_restore(world, bytes, mote_world_save(world, bytes, sizeof bytes, NULL), NULL)) {
        mote_world_hash(world, &hash, NULL);
    }
    mote_world_destroy(world);
    return hash;
}

START_TEST(the_hosts_floating_point_mode_neither_changes_results_nor_is_changed) {
    MoteEffect *effect = compile_effect(busy_source());
    MoteBounds bounds[2];
    uint64_t expected = run_floating_point_calls(effect, &bounds[0]);
    set_hostile_mode();
    MoteFloatMode before = mote_float_mode_enter();
    mote_float_mode_leave(before);
    uint64_t hash = run_floating_point_calls(effect, &bounds[1]);
    MoteFloatMode after = mote_float_mode_enter();
    ck_assert(expected != 0 && hash == expected);
    ck_assert_mem_eq(&bounds[0], &bounds[1], sizeof *bounds);
    ck_assert(after.control == before.control && after.status == before.status);
    mote_effect_destroy(effect);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_step_copies_and_rebuilds_only_what_it_must_for_any_number_of_instances, 0, 2);
    tcase_add_test(tests, two_worlds_on_two_threads_do_not_interact);
    tcase_add_test(tests, the_hosts_job_system_gets_the_work);
    tcase_add_test(tests, the_hosts_floating_point_mode_neither_changes_results_nor_is_changed);
}
