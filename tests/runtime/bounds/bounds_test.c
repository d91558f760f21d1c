// Tests bounds against the records that packing gives, and against arithmetic.
#include <float.h>

#include "mote/bounds.h"
#include "tests/runtime/streams/kit.h"

enum { CROWD = 20 };

static MoteCompileDesc shapes_source(void) { return source_file(MOTE_SOURCE_DIR "/tests/runtime/bounds/shapes.mote"); }

static MoteBounds bounds_of(MoteWorld *world, MoteInstance instance) {
    MoteError error;
    MoteBounds bounds;
    assert_done(mote_instance_bounds(world, instance, &bounds, &error));
    return bounds;
}

#define assert_box(bounds, ...) assert_box_at(__LINE__, bounds, (const double[]){__VA_ARGS__})
static void assert_box_at(int line, MoteBounds bounds, const double expected[6]) {
    for (int i = 0; i < 6; i++) {
        double actual = i < 3 ? bounds.min[i] : bounds.max[i - 3];
        ck_assert_msg(fabs(actual - expected[i]) <= 1e-5 * (1 + fabs(expected[i])), "line %d: side %d is %g, not %g",
                      line, i, actual, expected[i]);
    }
}

#define assert_empty(bounds) assert_box(bounds, FLT_MAX, FLT_MAX, FLT_MAX, -FLT_MAX, -FLT_MAX, -FLT_MAX)
#define assert_unbounded(bounds) assert_box(bounds, -FLT_MAX, -FLT_MAX, -FLT_MAX, FLT_MAX, FLT_MAX, FLT_MAX)

// Brute force

static double mesh_reach(const MoteEffect *effect, uint32_t renderer) {
    MoteMeshVertex vertices[64];
    size_t count = mote_renderer_mesh(effect, renderer, vertices, COUNT(vertices));
    ck_assert_uint_le(count, COUNT(vertices));
    double reach = 0;
    for (size_t i = 0; i < count; i++) {
        const float *at = vertices[i].position;
        reach = fmax(reach, sqrt((double)at[0] * at[0] + (double)at[1] * at[1] + (double)at[2] * at[2]));
    }
    return reach;
}

static void add_records(double box[6], Play *play, MoteInstance instance, uint32_t renderer) {
    static float records[4096][6];
    MoteRendererKind kind = mote_effect_renderer(play->effect, renderer)->kind;
    const MoteField fields[] = {{.stream = "Position"}, {kind == MOTE_RENDER_MESHES ? "Scale" : "Size", .offset = 12}};
    MotePackDesc desc = {play->effect, renderer, &(MoteRecordLayout){fields, 2, .stride = sizeof records[0]},
                         &instance,    1,        .records = {records, .size = sizeof records}};
    MoteError error;
    MotePacked packed;
    assert_done(mote_world_pack(play->world, &desc, &packed, &error));
    double reach = mesh_reach(play->effect, renderer);
    for (size_t i = 0; i < packed.record_count; i++) {
        const float *record = records[i];
        double width = fabsf(record[3]);
        double height = fabsf(record[4]);
        double radius = kind == MOTE_RENDER_MESHES    ? reach * fmax(fmax(width, height), fabsf(record[5]))
                        : kind == MOTE_RENDER_RIBBONS ? hypot(width, fmax(width, height)) / 2
                                                      : hypot(width, height) / 2;
        for (int axis = 0; isfinite(record[0] + record[1] + record[2]) && axis < 3; axis++) {
            box[axis] = fmin(box[axis], record[axis] - (isfinite(radius) ? radius : 0));
            box[3 + axis] = fmax(box[3 + axis], record[axis] + (isfinite(radius) ? radius : 0));
        }
    }
}

// The instances have from no particles to some hundreds, and the scale is even, so that packing stretches nothing.
static void replace_member(Play *play, MoteInstance *member, Dice *dice) {
    mote_instance_destroy(play->world, *member);
    play_add_instance(play, dice_bits(dice) >> 1U);
    play_set(play, "rate", 6000 * pow(dice_between(dice, 0, 1), 3));
    MotePose pose = random_pose(dice);
    pose.scale[0] = pose.scale[1] = pose.scale[2] = dice_between(dice, 0.5F, 2);
    mote_instance_teleport(play->world, play->instance, &pose);
    *member = play->instance;
}

// `context` holds the boxes of the first configuration, which all others must give to the bit.
static void check_crowd(Play *play, void *context) {
    enum { ROUNDS = 6 };
    static MoteBounds first[ROUNDS][CROWD];
    bool *has_first = context;
    Dice dice = {7};
    MoteInstance members[CROWD] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < (round == 0 ? CROWD : 4); i++) {
            replace_member(play, round == 0 ? &members[i] : &DICE_PICK(&dice, members), &dice);
        }
        play_steps(play, 3, FRAME);
        ck_assert(mote_world_set_camera(play->world, &(MoteCamera){.position = {(float)round, 5, 9}}));
        MoteError error;
        MoteBounds all[CROWD];
        assert_done(mote_world_bounds(play->world, members, CROWD, all, &error));
        for (int i = 0; i < CROWD; i++) {
            double box[6] = {FLT_MAX, FLT_MAX, FLT_MAX, -FLT_MAX, -FLT_MAX, -FLT_MAX};
            for (uint32_t renderer = 0; renderer < mote_effect_renderer_count(play->effect); renderer++) {
                add_records(box, play, members[i], renderer);
            }
            assert_box_at(__LINE__, all[i], box);
            MoteBounds alone = bounds_of(play->world, members[i]);
            ck_assert_mem_eq(&alone, &all[i], sizeof alone);
        }
        if (!*has_first) {
            memcpy(first[round], all, sizeof all);
        }
        ck_assert_mem_eq(first[round], all, sizeof all);
    }
    *has_first = true;
}

START_TEST(boxes_just_hold_the_packed_particles_alone_or_together) {
    play_on(configurations_main(), shapes_source(), check_crowd, &(bool){false});
}

// Arithmetic

// Each of three particles is a sprite of 0.6 by 0.8, whose radius is 0.5.
#define THREE(settings, spawn, rest)                                                                                   \
    "(capacity: 3" settings ") { emitter_update { spawn(3); finish; }"                                                 \
    "particle_spawn { Particles.Size = float2(0.6, 0.8); " spawn " } " rest " }"
#define IN_A_ROW "Particles.Position = float3(Particles.ID, 0, 0);"

static const MotePose TURNED = {{10, 20, 30}, {0, 0, 0.70710678F, 0.70710678F}, .scale = {2, -1, 1}}; // X becomes Y.

static MoteBounds bounds_under_turned_owner(const char *source, int steps) {
    MoteCompileDesc desc = source_text(source);
    desc.keep_position_and_age = false;
    Play play = play_begin(desc, configuration_fastest());
    mote_instance_teleport(play.world, play.instance, &TURNED);
    play_steps(&play, steps, FRAME);
    MoteBounds bounds = bounds_of(play.world, play.instance);
    play_end(&play);
    return bounds;
}

START_TEST(an_emitter_with_no_renderer_counts_as_sprites) {
    assert_box(bounds_under_turned_owner("emitter E" THREE("", IN_A_ROW, ""), 1), -0.5, -0.5, -0.5, 2.5, 0.5, 0.5);
    assert_box(bounds_under_turned_owner("emitter E" THREE(", space: local", IN_A_ROW, ""), 1), 9, 19, 29, 11, 25, 31);
    assert_box(bounds_under_turned_owner("emitter E" THREE("", "", ""), 1), 9.5, 19.5, 29.5, 10.5, 20.5, 30.5);
}

START_TEST(invisible_particles_are_left_out) {
    assert_box(bounds_under_turned_owner(
                   "emitter E" THREE("", IN_A_ROW, "render sprites { Render.Visible = Particles.ID == 1; }"), 1),
               0.5, -0.5, -0.5, 1.5, 0.5, 0.5);
    assert_empty(
        bounds_under_turned_owner("emitter E" THREE("", IN_A_ROW, "render sprites { Render.Visible = false; }"), 1));
}

// Particles 1 and 4 are at the two zeros, in one order along X and in the other along Y.
START_TEST(the_first_particle_decides_between_the_two_zeros) {
    MoteBounds bounds =
        bounds_under_turned_owner("emitter E { emitter_update { spawn(5); } particle_spawn { Particles.Size = 0;"
                                  "Particles.Position = float3(2 - Particles.ID, Particles.ID - 2, 0) * 0;"
                                  "if (Particles.ID % 3 != 1) Particles.Position = 1; } }",
                                  1);
    ck_assert(bounds.min[0] == 0 && !signbit(bounds.min[0]) && bounds.min[1] == 0 && signbit(bounds.min[1]));
}

#define DECLARED "bounds(min: float3(-1, -2, -3), max: float3(4, 5, 6));"

START_TEST(a_declared_box_follows_the_owner_whatever_the_particles_do) {
    for (int steps = 0; steps < 2; steps++) {
        assert_box(bounds_under_turned_owner(DECLARED "emitter E" THREE("", IN_A_ROW, "render sprites { }"), steps), 8,
                   18, 27, 15, 28, 36);
    }
    assert_box(bounds_under_turned_owner(
                   "emitter A" THREE("", "Particles.Position = 99;", DECLARED) "emitter B" THREE("", IN_A_ROW, ""), 1),
               -0.5, -0.5, -0.5, 15, 28, 36);
}

START_TEST(a_replaced_mesh_has_its_own_radius) {
    Play play = play_begin(source_text("mesh M(file: \"" MOTE_SOURCE_DIR "/tests/runtime/streams/wedge.obj\");"
                                       "emitter E" THREE("", "", "render meshes(mesh: M) { }")),
                           configuration_fastest());
    MoteInstance instances[2] = {play.instance, world_add(play.world, play.effect, 1)};
    play_steps(&play, 1, FRAME);
    double own = mesh_reach(play.effect, 0);
    MoteError error;
    MoteBounds bounds[2];
    uint32_t table = mote_effect_find_table(play.effect, "M");
    for (int scale = 1; scale <= 2; scale++) {
        const MoteTriangle triangle = {.positions = {{0, 0, 0}, {1, 0, 0}, {20.0F * (float)scale, 0, 0}}};
        assert_done(mote_instance_set_asset(play.world, instances[1], table, (uint32_t[]){1, 1, 1}, &triangle, &error));
        assert_done(mote_world_bounds(play.world, instances, 2, bounds, &error));
        assert_box(bounds[0], -own, -own, -own, own, own, own);
        ck_assert_float_eq(bounds[1].max[1], 20.0F * (float)scale);
    }
    play_end(&play);
}

static void check_pieces(Play *play, void *context) {
    (void)context;
    MoteInstance instances[2] = {play->instance, world_add(play->world, play->effect, 1)};
    play_steps(play, 1, FRAME);
    MoteError error;
    MoteBounds bounds[2];
    assert_done(mote_world_bounds(play->world, instances, 2, bounds, &error));
    ck_assert(bounds[0].min[0] == 0 && bounds[0].max[0] == 600002 && bounds[0].min[1] == -600002);
    assert_box(bounds[1], 0, -20, 0, 20, 0, 0);
}

START_TEST(a_large_instance_is_measured_whole_beside_a_small_one) {
    play_on(configurations_main(),
            source_text("emitter E(capacity: 600003) { emitter_update { spawn(Engine.Seed == 0 ? 600003 : 21); }"
                        "particle_spawn { Particles.Position.y = -Particles.ID; }"
                        "render sprites { Render.Position.x = Engine.ExecIndex; Render.Size = 0; } }"),
            check_pieces, NULL);
}

// The list

START_TEST(a_list_may_mix_effects_and_repeat_instances_and_hold_stale_handles) {
    MoteEffect *row = compile_effect(source_text("emitter E" THREE("", IN_A_ROW, "render sprites { }")));
    MoteEffect *seeded =
        compile_effect(source_text("emitter E" THREE("", "", "render sprites { Render.Position.z = Engine.Seed; }")));
    MoteWorld *world = mote_world_create(&(MoteWorldDesc){.thread_count = 1}, NULL);
    MoteInstance stale = world_add(world, row, 0);
    mote_instance_destroy(world, stale);
    MoteInstance seven = world_add(world, seeded, 7);
    MoteInstance list[] = {seven, stale, world_add(world, row, 0), {0}, world_add(world, seeded, 3), seven, {99, 1}};
    world_steps(world, 1);
    MoteError error;
    MoteBounds bounds[COUNT(list)];
    assert_done(mote_world_bounds(world, list, COUNT(list), bounds, &error));
    assert_box(bounds[0], -0.5, -0.5, 6.5, 0.5, 0.5, 7.5);
    assert_empty(bounds[1]);
    assert_box(bounds[2], -0.5, -0.5, -0.5, 2.5, 0.5, 0.5);
    assert_empty(bounds[3]);
    assert_box(bounds[4], -0.5, -0.5, 2.5, 0.5, 0.5, 3.5);
    assert_box(bounds[5], -0.5, -0.5, 6.5, 0.5, 0.5, 7.5);
    assert_empty(bounds[6]);

    assert_done(mote_world_bounds(world, NULL, 0, NULL, &error));
    assert_refused(mote_world_bounds(world, NULL, 1, bounds, &error), MOTE_ERROR_ARGUMENT, "`instances` is NULL");
    assert_refused(mote_world_bounds(world, list, 1, NULL, &error), MOTE_ERROR_ARGUMENT, "`bounds` is NULL");
    ck_assert(!mote_instance_bounds(world, stale, bounds, &error));
    assert_empty(bounds[0]);
    mote_world_destroy(world);
    mote_effect_destroy(row);
    mote_effect_destroy(seeded);
}

// Costs and limits

// The first program passes the limit as it loops, and the second before it runs. The third is not run at all.
START_TEST(only_the_instance_that_passes_the_work_limit_is_unbounded) {
    static const char *const sources[] = {
        "emitter E" THREE("", "", "render sprites { for (int i = 0; i < Engine.Seed; i++) Render.Position.x += 1; }"),
        "emitter E(capacity: 9999) { emitter_update { spawn(Engine.Seed); }"
        "render sprites { Render.Position.x = Particles.ID % 2 + Particles.ID % 3 + Particles.ID % 5 + 2 * "
        "Particles.ID % 7 + Particles.ID % 11 + Particles.ID % 13 + Particles.ID % 17 + Particles.ID % 19; } }",
        DECLARED
        "emitter E" THREE("", "", "render sprites { for (int i = 0; i < Engine.Seed; i++) Render.Size += 1; }")};
    MoteEffect *effect = compile_effect(source_text(sources[_i]));
    Configurations configurations = configurations_main();
    for (int i = 0; i < configurations.count; i++) {
        MoteBackend *backend = configuration_create_backend(configurations.items[i]);
        MoteWorld *world = mote_world_create(&(MoteWorldDesc){.backend = backend, .work_limit = 40000}, NULL);
        MoteInstance list[] = {world_add(world, effect, 2), world_add(world, effect, _i == 1 ? 2000 : 100000),
                               world_add(world, effect, 5)};
        world_steps(world, 1);
        ck_assert(!mote_instance_fault(world, list[1], NULL));
        MoteError error;
        MoteBounds bounds[3];
        if (_i == 2) {
            assert_done(mote_world_bounds(world, list, 3, bounds, &error));
            assert_box(bounds[1], -1, -2, -3, 4, 5, 6);
        } else {
            assert_refused(mote_world_bounds(world, list, 3, bounds, &error), MOTE_ERROR_LIMIT, "work limit");
            assert_unbounded(bounds[1]);
        }
        for (int other = 0; other < 3; other += 2) {
            MoteBounds alone = bounds_of(world, list[other]);
            ck_assert_mem_eq(&alone, &bounds[other], sizeof alone);
        }
        ck_assert(!mote_instance_fault(world, list[1], NULL));
        mote_world_destroy(world);
        mote_backend_destroy(backend);
    }
    mote_effect_destroy(effect);
}

static void check_launches(Play *play, void *context) {
    (void)context;
    MoteInstance members[100];
    for (uint32_t i = 0; i < COUNT(members); i++) {
        members[i] = world_add(play->world, play->effect, i);
    }
    play_steps(play, 1, FRAME);
    uint64_t launches[2];
    uint64_t read_backs[2];
    for (int many = 0; many < 2; many++) {
        MoteError error;
        MoteBounds bounds[COUNT(members)];
        launches[many] = -mote_backend_launch_count(play->backend);
        read_backs[many] = -mote_backend_read_back_count(play->backend);
        assert_done(mote_world_bounds(play->world, members, many ? COUNT(members) : 5, bounds, &error));
        launches[many] += mote_backend_launch_count(play->backend);
        read_backs[many] += mote_backend_read_back_count(play->backend);
    }
    ck_assert_uint_eq(read_backs[1], read_backs[0]);
    ck_assert_uint_le(launches[1], launches[0] + 4); // Sorting 20 times the ribbon points takes a few more merges.
}

START_TEST(launches_and_read_backs_do_not_grow_with_the_instances) {
    play_on(configurations_main(), shapes_source(), check_launches, NULL);
}

START_TEST(any_allocation_may_fail_and_a_second_call_needs_none) {
    MoteEffect *effect = compile_effect(shapes_source());
    bool has_failed = true;
    for (size_t failing = 1; has_failed; failing++) {
        Ledger ledger = {0};
        MoteWorld *world = world_with_ledger(&ledger, 0);
        MoteInstance members[5];
        for (uint32_t i = 0; i < COUNT(members); i++) {
            members[i] = world_add(world, effect, i);
        }
        world_steps(world, 2);
        size_t memory = mote_world_memory(world);
        ledger.failing_call = ledger.calls + failing;
        MoteError error;
        MoteBounds first[COUNT(members)];
        MoteBounds second[COUNT(members)];
        bool measured = mote_world_bounds(world, members, COUNT(members), first, &error);
        has_failed = ledger_has_failed(&ledger);
        ck_assert(measured == !has_failed && (measured || error.status == MOTE_ERROR_MEMORY));
        ledger.failing_call = 0;
        size_t calls = ledger.calls;
        assert_done(mote_world_bounds(world, members, COUNT(members), second, &error));
        ck_assert(has_failed || ledger.calls == calls);
        for (size_t i = 0; i < COUNT(members); i++) {
            if (measured || first[i].max[0] != FLT_MAX) {
                ck_assert_mem_eq(&first[i], &second[i], sizeof first[i]);
            }
        }
        ck_assert_uint_eq(mote_world_memory(world), memory);
        mote_world_destroy(world);
        ck_assert_uint_eq(ledger.bytes, 0);
    }
    mote_effect_destroy(effect);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, boxes_just_hold_the_packed_particles_alone_or_together);
    tcase_add_test(tests, an_emitter_with_no_renderer_counts_as_sprites);
    tcase_add_test(tests, invisible_particles_are_left_out);
    tcase_add_test(tests, the_first_particle_decides_between_the_two_zeros);
    tcase_add_test(tests, a_declared_box_follows_the_owner_whatever_the_particles_do);
    tcase_add_test(tests, a_replaced_mesh_has_its_own_radius);
    tcase_add_test(tests, a_large_instance_is_measured_whole_beside_a_small_one);
    tcase_add_test(tests, a_list_may_mix_effects_and_repeat_instances_and_hold_stale_handles);
    tcase_add_loop_test(tests, only_the_instance_that_passes_the_work_limit_is_unbounded, 0, 3);
    tcase_add_test(tests, launches_and_read_backs_do_not_grow_with_the_instances);
    tcase_add_test(tests, any_allocation_may_fail_and_a_second_call_needs_none);
}
