// Counts the launches and waits of a frame. The driver's shim counts them too, so the back end cannot miss any.
#include <stdio.h>

#include "backends/opencl/device/api.h"
#include "mote/placement.h"
#include "tests/backends/opencl/driver.h"
#include "tests/backends/opencl/scenes.h"
#include "tests/runtime/streams/kit.h"

enum { MAX_EFFECTS = 30, BUFFER_BYTES = 1 << 25 };

// A world with an instance of each effect, whose frame is a step and the packing of every renderer on the device.
typedef struct Game {
    MoteBackend *device;
    MoteWorld *world;
    MoteEffect *effects[MAX_EFFECTS];
    size_t effect_count;
    cl_mem buffer; // Nothing is packed while this is NULL.
} Game;

typedef struct Costs {
    uint64_t launches;
    uint64_t waits;
    uint64_t copies; // The launches of copy_rows.
} Costs;

static Game game_begin(void) {
    Game game = {.device = configuration_create_backend((Configuration){.kind = BACKEND_OPENCL})};
    game.world = mote_world_create(&(MoteWorldDesc){.backend = game.device}, NULL);
    return game;
}

static void game_add(Game *game, MoteCompileDesc source) {
    MoteEffect *effect = game->effects[game->effect_count++] = compile_effect(source);
    ck_assert(mote_instance_is_valid(game->world, mote_instance_create(game->world, effect, NULL, NULL)));
}

static void game_begin_packing(Game *game) {
    cl_context context = NULL;
    clGetCommandQueueInfo(mote_opencl_queue(game->device), CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    game->buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, BUFFER_BYTES, NULL, NULL);
}

static void game_end(Game *game) {
    mote_world_destroy(game->world);
    for (size_t i = 0; i < game->effect_count; i++) {
        mote_effect_destroy(game->effects[i]);
    }
    if (game->buffer) {
        clReleaseMemObject(game->buffer);
    }
    mote_backend_destroy(game->device);
}

static void pack_all(Game *game) {
    MoteError error;
    for (size_t i = 0; i < game->effect_count; i++) {
        MotePackDesc desc = {.effect = game->effects[i],
                             .records = {.device_buffer = game->buffer, .size = BUFFER_BYTES}};
        for (; desc.renderer < mote_effect_renderer_count(desc.effect); desc.renderer++) {
            assert_done(mote_world_pack(game->world, &desc, NULL, &error));
        }
    }
}

static Costs play_frame(Game *game) {
    Costs before = {mote_backend_launch_count(game->device), mote_backend_read_back_count(game->device), 0};
    driver = (DriverShim){0};
    MoteError error;
    assert_done(mote_world_step(game->world, FRAME, &error));
    if (game->buffer) {
        pack_all(game);
    }
    ck_assert_uint_eq(mote_backend_launch_count(game->device) - before.launches, driver.launches);
    ck_assert_uint_eq(mote_backend_read_back_count(game->device) - before.waits, driver.waits);
    return (Costs){driver.launches, driver.waits, driver.utility_launches[MOTE_CL_COPY_ROWS]};
}

// Returns the most that a frame costs after the warm-up, leaving out those in which a buffer grows.
static Costs most_in_a_frame(Game *game, int warm_up_frames, int frames) {
    Costs most = {0};
    int counted = 0;
    for (int frame = -warm_up_frames; frame < frames; frame++) {
        size_t memory = mote_world_memory(game->world);
        Costs costs = play_frame(game);
        if (frame >= 0 && driver.created_buffers == 0 && mote_world_memory(game->world) == memory) {
            most.launches = costs.launches > most.launches ? costs.launches : most.launches;
            most.waits = costs.waits > most.waits ? costs.waits : most.waits;
            most.copies = costs.copies > most.copies ? costs.copies : most.copies;
            counted++;
        }
    }
    ck_assert_int_ge(counted, frames * 3 / 4);
    return most;
}

static Costs most_for(MoteCompileDesc source, int warm_up_frames) {
    Game game = game_begin();
    game_add(&game, source);
    Costs most = most_in_a_frame(&game, warm_up_frames, 60);
    game_end(&game);
    return most;
}

START_TEST(the_fountain_takes_four_launches_and_one_wait_and_copies_nothing) {
    Costs most = most_for(source_file(EXAMPLE("fountain.mote")), 200);
    ck_assert_uint_le(most.launches, 4);
    ck_assert_uint_eq(most.waits, 1);
    ck_assert_uint_eq(most.copies, 0);
}
END_TEST

START_TEST(emit_and_send_need_no_wait_of_their_own) {
    ck_assert_uint_eq(most_for(source_file(EXAMPLE("festival.mote")), 400).waits, 1);
}
END_TEST

START_TEST(the_iterations_of_a_grid_are_a_launch_each) {
    char source[512];
    snprintf(source, sizeof source,
             "grid G(size: int2(64, 64), edge: wrap) { float Heat; }\n"
             "emitter E(capacity: 0) { stage Spread(over: G, iterations: %d) {\n"
             "    G.Heat = (G.Heat + G[Engine.Cell + int2(1, 0)].Heat + 1) / 2;\n"
             "} }\n",
             _i);
    Costs most = most_for(source_text(source), 1);
    ck_assert_uint_eq(most.launches - most.copies, (uint64_t)_i);
    ck_assert_uint_eq(most.copies, (uint64_t)_i % 2); // An odd number ends in the second buffer.
    ck_assert_uint_le(most.waits, 1);
}
END_TEST

START_TEST(thirty_effects_and_their_packings_share_one_wait) {
    static const char *const paths[] = {EXAMPLE("fountain.mote"), EXAMPLE("campfire.mote"), EXAMPLE("fireworks.mote"),
                                        EXAMPLE("sparks.mote"), EXAMPLE("rain.mote")};
    Game game = game_begin();
    for (size_t i = 0; i < MAX_EFFECTS; i++) {
        game_add(&game, source_file(paths[i % COUNT(paths)]));
    }
    MoteError error;
    assert_done(mote_world_place_effect(game.world, game.effects[0], MOTE_PLACEMENT_CPU, &error));
    for (int step = 0; step < 60; step++) {
        assert_done(mote_world_step(game.world, 0.125F, &error));
    }
    game_begin_packing(&game);
    ck_assert_uint_eq(most_in_a_frame(&game, 10, 20).waits, 1);
    game_end(&game);
}
END_TEST

// A full emitter's births depend on which particles expire, so it waits for those lifetimes, for its spawn, for the
// lifetimes of the newborns, and for its update.
START_TEST(full_emitters_share_their_waits_however_many_and_large_they_are) {
    static const char *const sources[] = {
        "emitter E(capacity: 70000) { emitter_update { spawn(30000); }\n"
        "    particle_spawn { Particles.Lifetime = random(0.1, 0.2); } }",
        "emitter E(capacity: 500, when_full: replace_oldest) { emitter_update { spawn(100); }\n"
        "    particle_spawn { Particles.Lifetime = random(0.05, 0.2); } }",
    };
    Game game = game_begin();
    MoteWorld *on_cpu = mote_world_create(NULL, NULL);
    for (size_t i = 0; i < 8; i++) {
        game_add(&game, source_text(sources[i % 2]));
        mote_instance_create(on_cpu, game.effects[i], NULL, NULL);
    }
    ck_assert_uint_le(most_in_a_frame(&game, 30, 20).waits, 4);
    for (int step = 0; step < 50; step++) {
        ck_assert(mote_world_step(on_cpu, FRAME, NULL));
    }
    uint64_t hashes[2];
    ck_assert(mote_world_hash(game.world, &hashes[0], NULL) && mote_world_hash(on_cpu, &hashes[1], NULL));
    ck_assert(hashes[0] == hashes[1]);
    mote_world_destroy(on_cpu);
    game_end(&game);
}
END_TEST

// Returns the step in which the instance faults.
static int step_of_memory_fault(Configuration configuration, const MoteEffect *effect, size_t limit) {
    MoteBackend *backend = configuration_create_backend(configuration);
    MoteWorld *world = mote_world_create(&(MoteWorldDesc){.backend = backend, .memory_limit = limit}, NULL);
    ck_assert(mote_instance_is_valid(world, mote_instance_create(world, effect, NULL, NULL)));
    int step = 0;
    for (bool has_faulted = false; !has_faulted; step++) {
        ck_assert(step < 1000 && mote_world_step(world, FRAME, NULL));
        for (MoteNotice notice; mote_world_poll(world, &notice);) {
            has_faulted |= notice.kind == MOTE_NOTICE_FAULTED;
        }
    }
    mote_world_destroy(world);
    mote_backend_destroy(backend);
    return step;
}

START_TEST(spare_rows_are_scratch_so_a_memory_fault_comes_at_the_same_step) {
    MoteEffect *effect = compile_effect(
        source_text("emitter A(capacity: 1000000) {\n"
                    "    emitter_update { spawn(Engine.Step * 3); }\n"
                    "    particle_spawn { Particles.Lifetime = random(0.01, 0.5); }\n"
                    "    particle_update { if (!Particles.Alive) emit B(Particles.ID % 5); }\n"
                    "}\n"
                    "emitter B(capacity: 1000000) { particle_spawn { Particles.Lifetime = random(0.01, 2); } }\n"));
    for (size_t limit = 150000; limit < 1500000; limit += limit / 2) {
        ck_assert_int_eq(step_of_memory_fault((Configuration){.kind = BACKEND_OPENCL}, effect, limit),
                         step_of_memory_fault((Configuration){0}, effect, limit));
    }
    mote_effect_destroy(effect);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_fountain_takes_four_launches_and_one_wait_and_copies_nothing);
    tcase_add_test(tests, emit_and_send_need_no_wait_of_their_own);
    tcase_add_loop_test(tests, the_iterations_of_a_grid_are_a_launch_each, 8, 10);
    tcase_add_test(tests, thirty_effects_and_their_packings_share_one_wait);
    tcase_add_test(tests, full_emitters_share_their_waits_however_many_and_large_they_are);
    tcase_add_test(tests, spare_rows_are_scratch_so_a_memory_fault_comes_at_the_same_step);
}
