// Tests what effects see of the poses and colliders that a host sets, through steps, origin shifts and snapshots.
#include <math.h>

#include "mote/level.h"
#include "tests/runtime/assets/kit.h"

// Particle i shows collider i, and all show the pose and the time. The ray finds the height of the level.
#define WATCHER                                                                                                        \
    "mesh Level; colliders Bodies;\n"                                                                                  \
    "emitter E(capacity: 4) {\n"                                                                                       \
    "    emitter_update { SpawnBurst(count: 4); }\n"                                                                   \
    "    particle_update {\n"                                                                                          \
    "        int i = Particles.ID;\n"                                                                                  \
    "        float3 Particles.Body = float3(Bodies[i].Previous.Position.y, Bodies[i].Position.y, Bodies.Count);\n"     \
    "        float4 Particles.Shape = float4(Bodies[i].Size, Bodies[i].Rotation.w);\n"                                 \
    "        float2 Particles.Pose = float2(Level.Joints[0].Previous.Y.w, Level.Joints[0].Y.w);\n"                     \
    "        float Particles.Floor = Level.raycast(float3(i, 64, 0), float3(i, -64, 0)).Position.y;\n"                 \
    "        float3 Particles.Frame = float3(Engine.Frame.Start, Engine.Frame.End, Engine.Frame.Rate);\n"              \
    "    }\n"                                                                                                          \
    "}\n"

static void assert_row(Play *play, const char *name, size_t row, const double *expected) {
    Values values = play_read(play, "E", name);
    ck_assert_uint_lt(row, values.rows);
    for (size_t c = 0; c < values.width; c++) {
        double found = values.at[row * values.width + c];
        ck_assert_msg(found == expected[c], "%s[%zu] has %g for %g on %s", name, row, found, expected[c], play->name);
    }
}

#define ASSERT_ROW(play, name, row, ...) assert_row(play, name, row, (const double[4]){__VA_ARGS__})

static MoteTriangle floor_at(float y) { return (MoteTriangle){.positions = {{-8, y, -8}, {0, y, 8}, {32, y, -8}}}; }

static MoteAsset *level_at(float y) {
    MoteTriangle triangle = floor_at(y);
    return create_asset((MoteAssetDesc){MOTE_TABLE_MESH, {1, 1, 1}, .rows = &triangle});
}

static void set_bodies(Play *play, const MoteCollider *colliders, size_t count) {
    MoteError error;
    assert_done(mote_world_set_colliders(play->world, "Bodies", colliders, count, &error));
}

static void lift_level(Play *play, float y) {
    MoteError error;
    assert_done(mote_world_set_asset_pose(play->world, "Level", &(MotePose){.position = {0, y, 0}}, 0, &error));
}

static void shift(Play *play, float y) {
    MoteError error;
    assert_done(mote_world_shift_origin(play->world, (float[]){0, y, 0}, &error));
}

static MoteCollider ball(int32_t id, float y) { return (MoteCollider){.id = id, .position = {0, y, 0}, .size = {1}}; }

// Colliders

static void reorder_colliders(Play *play, void *context) {
    (void)context;
    set_bodies(play, (MoteCollider[]){ball(1, 10), ball(2, 20), ball(0, 30), ball(0, 40)}, 4);
    play_steps(play, 1, FRAME);
    ASSERT_ROW(play, "Body", 1, 20, 20, 4);

    set_bodies(play, (MoteCollider[]){ball(2, 21), ball(0, 31), ball(0, 41), ball(1, 11)}, 4);
    play_steps(play, 1, FRAME);
    ASSERT_ROW(play, "Body", 0, 20, 21, 4);
    ASSERT_ROW(play, "Body", 1, 30, 31, 4);
    ASSERT_ROW(play, "Body", 2, 40, 41, 4);
    ASSERT_ROW(play, "Body", 3, 10, 11, 4);

    // Those that share an id keep their order, even if another one passes between them.
    set_bodies(play, (MoteCollider[]){ball(0, 32), ball(2, 21), ball(0, 42), ball(1, 11)}, 4);
    play_steps(play, 1, FRAME);
    set_bodies(play, (MoteCollider[]){ball(2, 21), ball(0, 33), ball(0, 43), ball(1, 11)}, 4);
    play_steps(play, 1, FRAME);
    ASSERT_ROW(play, "Body", 1, 32, 33, 4);
    ASSERT_ROW(play, "Body", 2, 42, 43, 4);

    // A new collider, another shape and a teleport have no past.
    MoteCollider next[] = {ball(3, 50), ball(2, 22), ball(1, 12)};
    next[1].shape = MOTE_COLLIDER_CAPSULE;
    next[1].size[1] = 3;
    next[1].rotation[3] = -5;
    next[2].flags = MOTE_TELEPORT;
    set_bodies(play, next, 3);
    play_steps(play, 1, FRAME);
    ASSERT_ROW(play, "Body", 0, 50, 50, 3);
    ASSERT_ROW(play, "Body", 1, 22, 22, 3);
    ASSERT_ROW(play, "Body", 2, 12, 12, 3);
    ASSERT_ROW(play, "Shape", 0, 1, 1, 1, 1);
    ASSERT_ROW(play, "Shape", 1, 1, 3, 1, -1);

    set_bodies(play, (MoteCollider[]){ball(3, 51)}, 1);
    play_steps(play, 2, FRAME);
    ASSERT_ROW(play, "Body", 0, 51, 51, 1);
    play_add_instance(play, 1);
    play_steps(play, 1, FRAME);
    ASSERT_ROW(play, "Body", 0, 51, 51, 1);
    set_bodies(play, NULL, 0);
    play_steps(play, 1, FRAME);
    ASSERT_ROW(play, "Body", 0, 0, 0, 0);
}

START_TEST(a_collider_moves_from_the_one_with_its_id) {
    play_on(configurations_main(), source_text(WATCHER), reorder_colliders, NULL);
}

START_TEST(a_step_knows_its_place_in_the_frame) {
    static const struct {
        MoteInstanceDesc desc;
        int frames; // Each lasts half a second.
        double start, end, rate;
    } cases[] = {
        {{.seed = 0}, 2, 0, 1, 2},
        {{.warm_up = 0.1F}, 1, 1, 1, 2},
        {{.fixed_step = 0.125F}, 2, 0.75, 1, 2},
        {{.fixed_step = 1.5F}, 6, -2, 1, 2},
        {{.fixed_step = 0.375F, .step_poses = MOTE_POSES_TIMED}, 2, -0.25, 0.5, 2},
    };
    Play play = play_begin(source_text(WATCHER), configuration_fastest());
    play_anew(&play, cases[_i].desc);
    play_steps(&play, cases[_i].frames, 0.5F);
    ASSERT_ROW(&play, "Frame", 0, cases[_i].start, cases[_i].end, cases[_i].rate);
    ck_assert(mote_instance_advance(play.world, play.instance, 2, 0, NULL));
    ASSERT_ROW(&play, "Frame", 0, 1, 1, 0);
    play_end(&play);
}

// A step reaches back to the end of the one before, so no motion is left out or swept twice.
START_TEST(fixed_steps_join_up_over_uneven_frames) {
    static const struct {
        MoteInstanceDesc desc;
        float frames[2];
        double start, end, rate;
    } cases[] = {
        {{.fixed_step = 0.5F}, {0.375F, 0.5F}, -0.75, 1, 2},
        {{.fixed_step = 1}, {1.75F, 0.25F}, 0, 1, 4},
        // Four of eight steps are lost, and the others cover the frame.
        {{.fixed_step = 0.125F, .step_poses = MOTE_POSES_TIMED}, {0.125F, 1}, 0.75, 1, 1},
        {{.warm_up = 1, .fixed_step = 0.25F, .step_poses = MOTE_POSES_TIMED}, {0, 0.5F}, 0.5, 1, 2},
    };
    Play play = play_begin(source_text(WATCHER), configuration_fastest());
    play_anew(&play, cases[_i].desc);
    play_steps(&play, 1, cases[_i].frames[0]);
    Snapshot snapshot = save_instance(play.world, play.instance);
    for (int pass = 0; pass < 2; pass++) {
        play_steps(&play, 1, cases[_i].frames[1]);
        ASSERT_ROW(&play, "Frame", 0, cases[_i].start, cases[_i].end, cases[_i].rate);
        ck_assert(mote_instance_restore(play.world, play.instance, snapshot.bytes, snapshot.size, NULL));
    }
    free(snapshot.bytes);
    play_end(&play);
}

// Origin shifts

static void shift_everything(Play *play, void *context) {
    (void)context;
    MoteAsset *levels[] = {level_at(1), level_at(2)};
    MoteInstance follower = play->instance;
    MoteInstance posed = world_add(play->world, play->effect, 1);
    bind_world(play->world, "Level", levels[0]);
    set_bodies(play, (MoteCollider[]){ball(1, 10)}, 1);
    ck_assert(mote_instance_set_asset_pose(play->world, posed, "Level", &(MotePose){.position = {0, 4, 0}}, 0, NULL));
    play_steps(play, 1, FRAME);

    // A shift between setting and stepping keeps the motion.
    set_bodies(play, (MoteCollider[]){ball(1, 11)}, 1);
    ck_assert(mote_instance_set_asset_pose(play->world, posed, "Level", &(MotePose){.position = {0, 6, 0}}, 0, NULL));
    shift(play, 16);
    MoteInstance later = world_add(play->world, play->effect, 2);
    play_steps(play, 1, FRAME);
    play->instance = posed;
    ASSERT_ROW(play, "Pose", 0, -12, -10);
    ASSERT_ROW(play, "Floor", 0, -9);
    for (int i = 0; i < 2; i++) {
        play->instance = i ? later : follower;
        ASSERT_ROW(play, "Body", 0, -6, -5, 1);
        ASSERT_ROW(play, "Pose", 0, -16, -16);
        ASSERT_ROW(play, "Floor", 3, -15);
    }

    // A level that only an instance binds moves too, and a private copy does not.
    bind_world(play->world, "Level", NULL);
    ck_assert(mote_world_set_asset_pose(play->world, "Level", NULL, 0, NULL));
    bind_instance(play->world, later, "Level", levels[1]);
    MoteTriangle copy = floor_at(3);
    ck_assert(mote_instance_set_asset(play->world, follower, 0, (uint32_t[]){1, 1, 1}, &copy, NULL));
    shift(play, 8);
    play_steps(play, 1, FRAME);
    ASSERT_ROW(play, "Floor", 0, -6);
    play->instance = follower;
    ASSERT_ROW(play, "Floor", 0, 3);
    mote_asset_release(levels[0]);
    mote_asset_release(levels[1]);
}

START_TEST(an_origin_shift_moves_levels_joints_and_colliders) {
    play_on(configurations_main(), source_text(WATCHER), shift_everything, NULL);
}

START_TEST(a_shift_does_not_hide_the_worlds_later_pose) {
    Play play = play_begin(source_text(WATCHER), configuration_fastest());
    MoteAsset *level = level_at(1);
    MoteInstance unposed = play.instance;
    play_add_instance(&play, 1);
    bind_instance(play.world, unposed, "Level", level);
    ck_assert(
        mote_instance_set_asset_pose(play.world, play.instance, "Level", &(MotePose){.position = {0, 20, 0}}, 0, NULL));
    shift(&play, 16);
    lift_level(&play, 2);
    play_steps(&play, 1, FRAME);
    ASSERT_ROW(&play, "Pose", 0, 4, 4);
    play.instance = unposed;
    ASSERT_ROW(&play, "Floor", 0, 3);
    mote_asset_release(level);
    play_end(&play);
}

// Snapshots

START_TEST(only_what_is_set_enters_a_hash) {
    Play play = play_begin(source_text(WATCHER), configuration_fastest());
    uint64_t plain = world_hash(play.world);
    set_bodies(&play, (MoteCollider[]){ball(1, 10)}, 1);
    uint64_t with_bodies = world_hash(play.world);
    lift_level(&play, 1);
    uint64_t with_both = world_hash(play.world);
    ck_assert(plain != with_bodies && with_bodies != with_both);
    set_bodies(&play, NULL, 0);
    set_bodies(&play, (MoteCollider[]){ball(1, 10)}, 1);
    ck_assert_uint_eq(world_hash(play.world), with_both);
    set_bodies(&play, NULL, 0);
    ck_assert(mote_world_set_joints(play.world, "Level", NULL, 0, 0, NULL));
    ck_assert_uint_eq(world_hash(play.world), plain);
    play_end(&play);
}

// The snapshot is taken after the host has set the next frame, so it holds motion.
static void rewind_motion(Play *play, void *context) {
    (void)context;
    MoteTriangle copy = floor_at(3);
    ck_assert(mote_instance_set_asset(play->world, play->instance, 0, (uint32_t[]){1, 1, 1}, &copy, NULL));
    for (int frame = 0; frame < 2; frame++) {
        play_steps(play, 1, FRAME);
        set_bodies(play, (MoteCollider[]){ball(1, (float)frame)}, 1);
        lift_level(play, (float)(2 * frame));
    }
    Snapshot snapshot = save_world(play->world);
    play_steps(play, 2, FRAME);
    uint64_t expected = world_hash(play->world);

    Play fresh = play_begin_effect(play->effect, configuration_fastest());
    ck_assert(mote_world_set_colliders(fresh.world, "Others", (MoteCollider[]){ball(1, 5)}, 1, NULL));
    for (int i = 0; i < 2; i++) {
        Play *restored = i ? play : &fresh;
        MoteError error;
        assert_done(mote_world_restore(restored->world, snapshot.bytes, snapshot.size, &error));
        play_steps(restored, 1, FRAME);
        ASSERT_ROW(restored, "Body", 0, 0, 1, 1);
        ASSERT_ROW(restored, "Pose", 0, 0, 2);
        ASSERT_ROW(restored, "Floor", 0, 5);
        play_steps(restored, 1, FRAME);
        ck_assert_uint_eq(world_hash(restored->world), expected);
    }
    play_end(&fresh);
    free(snapshot.bytes);
}

START_TEST(a_snapshot_holds_motion) { play_on(configurations_main(), source_text(WATCHER), rewind_motion, NULL); }

START_TEST(a_snapshot_brings_back_the_hierarchies_of_shared_levels) {
    Play play = play_begin(source_text(WATCHER), configuration_fastest());
    MoteAsset *levels[] = {level_at(1), level_at(2)};
    MoteInstance pinned = world_add(play.world, play.effect, 1);
    bind_world(play.world, "Level", levels[0]);
    bind_instance(play.world, pinned, "Level", levels[1]);
    Snapshot snapshot = save_world(play.world);
    bind_world(play.world, "Level", levels[1]);
    bind_instance(play.world, pinned, "Level", levels[0]);
    ck_assert(mote_world_restore(play.world, snapshot.bytes, snapshot.size, NULL));
    play_steps(&play, 1, FRAME);
    ASSERT_ROW(&play, "Floor", 0, 1);
    play.instance = pinned;
    ASSERT_ROW(&play, "Floor", 0, 2);
    free(snapshot.bytes);
    mote_asset_release(levels[0]);
    mote_asset_release(levels[1]);
    play_end(&play);
}

START_TEST(a_reload_keeps_joints_and_a_private_mesh) {
    Play play = play_begin(source_text(WATCHER), configuration_fastest());
    MoteEffect *other =
        compile_effect(source_text(WATCHER "system_update { float4 System.Tint = Level.at(0).Color; }"));
    MoteTriangle copy = floor_at(3);
    ck_assert(mote_instance_set_asset(play.world, play.instance, 0, (uint32_t[]){1, 1, 1}, &copy, NULL));
    ck_assert(
        mote_instance_set_asset_pose(play.world, play.instance, "Level", &(MotePose){.position = {0, 4, 0}}, 0, NULL));
    ck_assert(mote_world_reload(play.world, play.effect, other, NULL));
    play.effect = other;
    play_steps(&play, 1, FRAME);
    ASSERT_ROW(&play, "Floor", 0, 7);
    ck_assert_double_eq(play_read_value(&play, NULL, "Tint", (MoteType){MOTE_FLOAT, 4}).at[2], 1);
    play_end(&play);
    mote_effect_destroy(other);
}

START_TEST(a_reload_gives_a_private_mesh_the_new_effects_surfaces) {
    Play play = play_begin(source_text("mesh Level;"), configuration_fastest());
    MoteEffect *other = compile_effect(source_text("mesh Level { int Surface = { 7 }; }\n"
                                                   "system_update { int System.Seen = Level[0].Surface; }"));
    MoteTriangle copy = floor_at(3);
    ck_assert(mote_instance_set_asset(play.world, play.instance, 0, (uint32_t[]){1, 1, 1}, &copy, NULL));
    ck_assert(mote_world_reload(play.world, play.effect, other, NULL));
    play.effect = other;
    play_steps(&play, 1, FRAME);
    ck_assert_double_eq(play_read_value(&play, NULL, "Seen", (MoteType){MOTE_INT, 1}).at[0], 7);
    play_end(&play);
    mote_effect_destroy(other);
}

// Failures

START_TEST(bad_input_is_refused_and_changes_nothing) {
    Play play = play_begin(source_text(WATCHER), configuration_fastest());
    MoteWorld *world = play.world;
    set_bodies(&play, (MoteCollider[]){ball(1, 10)}, 1);
    uint64_t before = world_hash(world);
    MoteError error;
    const MoteCollider flawed[] = {
        {.shape = 3}, {.flags = 2}, {.position = {NAN}}, {.size = {1, -1}}, {.reserved = {1}}};
    for (size_t i = 0; i < sizeof flawed / sizeof *flawed; i++) {
        assert_refused(mote_world_set_colliders(world, "Bodies", &flawed[i], 1, &error), MOTE_ERROR_ARGUMENT,
                       "collider 0 of");
    }
    assert_refused(mote_world_set_colliders(world, "Bodies", NULL, 1, &error), MOTE_ERROR_ARGUMENT, "are NULL");
    assert_refused(mote_world_set_colliders(world, "Level", NULL, 0, &error), MOTE_ERROR_ARGUMENT, "is mesh");
    assert_refused(mote_world_set_joints(world, NULL, NULL, 0, 0, &error), MOTE_ERROR_ARGUMENT, "name is NULL");
    assert_refused(mote_world_set_joints(world, "Level", NULL, 0, 2, &error), MOTE_ERROR_ARGUMENT, "only flag");
    const MotePose far = {.position = {INFINITY}};
    assert_refused(mote_world_set_asset_pose(world, "Level", &far, 0, &error), MOTE_ERROR_ARGUMENT, "not finite");
    assert_refused(mote_instance_set_asset_pose(world, play.instance, "Bodies", NULL, 0, &error), MOTE_ERROR_ARGUMENT,
                   "no mesh or texture");
    MoteAsset *level = level_at(0);
    assert_refused(mote_world_bind_asset(world, "Bodies", level, &error), MOTE_ERROR_ARGUMENT, "is colliders");
    MoteEffect *other = compile_effect(source_text("mesh Bodies;"));
    assert_refused(mote_world_add_effect(world, other, &error), MOTE_ERROR_ARGUMENT, "is colliders");
    ck_assert_uint_eq(world_hash(world), before);
    mote_effect_destroy(other);
    mote_asset_release(level);
    play_end(&play);
}

typedef struct Script {
    MoteWorld *world;
    MoteEffect *effect;
    MoteAsset *level;
    MoteInstance instance;
    Snapshot saved;
} Script;

enum { CALL_COUNT = 8 };

static bool make_call(Script *script, int call, MoteError *error) {
    MoteWorld *world = script->world;
    MoteTriangle copy = floor_at(3);
    switch (call) {
    case 0: return mote_world_set_colliders(world, "Bodies", (MoteCollider[]){ball(1, 10)}, 1, error);
    case 1: return (script->instance = mote_instance_create(world, script->effect, NULL, error)).generation > 0;
    case 2: return mote_world_bind_asset(world, "Other", script->level, error);
    case 3: return mote_instance_bind_asset(world, script->instance, "Level", script->level, error);
    case 4: return mote_world_shift_origin(world, (float[]){1, 2, 3}, error);
    case 5: return mote_instance_set_asset(world, script->instance, 0, (uint32_t[]){1, 1, 1}, &copy, error);
    case 6: return mote_world_set_asset_pose(world, "Other", NULL, 0, error);
    default: return mote_world_restore(world, script->saved.bytes, script->saved.size, error);
    }
}

// Returns the hash at the end.
static uint64_t run_script(Script *script, Ledger *ledger, size_t failing_call) {
    script->world = world_with_ledger(ledger, 0);
    ledger->failing_call = failing_call > 0 ? ledger->calls + failing_call : 0;
    for (int call = 0; call < CALL_COUNT; call++) {
        uint64_t before = world_hash(script->world);
        script->saved = call == CALL_COUNT - 2 ? save_world(script->world) : script->saved;
        MoteError error;
        if (!make_call(script, call, &error)) {
            ck_assert(error.status == MOTE_ERROR_MEMORY && world_hash(script->world) == before);
            assert_done(make_call(script, call, &error));
        }
    }
    uint64_t hash = world_hash(script->world);
    free(script->saved.bytes);
    mote_world_destroy(script->world);
    ck_assert_uint_eq(ledger->bytes, 0);
    return hash;
}

START_TEST(a_call_that_lacks_memory_changes_nothing) {
    Script script = {.effect = compile_effect(source_text(WATCHER)), .level = level_at(1)};
    uint64_t expected = run_script(&script, &(Ledger){0}, 0);
    size_t call = 0;
    for (bool has_failed = true; has_failed;) {
        Ledger ledger = {0};
        ck_assert_uint_eq(run_script(&script, &ledger, ++call), expected);
        has_failed = ledger_has_failed(&ledger);
    }
    ck_assert_uint_gt(call, 20);
    mote_asset_release(script.level);
    mote_effect_destroy(script.effect);
}

START_TEST(a_steady_frame_allocates_nothing) {
    MoteEffect *effect = compile_effect(source_text(WATCHER));
    Ledger ledger = {0};
    MoteWorld *world = world_with_ledger(&ledger, 0);
    MoteInstance instance = world_add(world, effect, 0);
    size_t calls = 0;
    for (int frame = 0; frame < 10; frame++) {
        calls = frame == 4 ? ledger.calls : calls;
        const MotePose pose = {.position = {(float)frame}};
        MoteTriangle copy = floor_at((float)frame);
        ck_assert(mote_world_set_colliders(world, "Bodies", (MoteCollider[]){ball(1, (float)frame)}, 1, NULL) &&
                  mote_world_set_asset_pose(world, "Level", &pose, 0, NULL) &&
                  mote_instance_set_asset_pose(world, instance, "Level", &pose, 0, NULL) &&
                  mote_instance_set_asset(world, instance, 0, (uint32_t[]){1, 1, 1}, &copy, NULL));
        world_steps(world, 1);
    }
    ck_assert_uint_eq(ledger.calls, calls);
    mote_world_destroy(world);
    mote_effect_destroy(effect);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_collider_moves_from_the_one_with_its_id);
    tcase_add_loop_test(tests, a_step_knows_its_place_in_the_frame, 0, 5);
    tcase_add_loop_test(tests, fixed_steps_join_up_over_uneven_frames, 0, 4);
    tcase_add_test(tests, an_origin_shift_moves_levels_joints_and_colliders);
    tcase_add_test(tests, a_shift_does_not_hide_the_worlds_later_pose);
    tcase_add_test(tests, only_what_is_set_enters_a_hash);
    tcase_add_test(tests, a_snapshot_holds_motion);
    tcase_add_test(tests, a_snapshot_brings_back_the_hierarchies_of_shared_levels);
    tcase_add_test(tests, a_reload_keeps_joints_and_a_private_mesh);
    tcase_add_test(tests, a_reload_gives_a_private_mesh_the_new_effects_surfaces);
    tcase_add_test(tests, bad_input_is_refused_and_changes_nothing);
    tcase_add_test(tests, a_call_that_lacks_memory_changes_nothing);
    tcase_add_test(tests, a_steady_frame_allocates_nothing);
}
