// Checks that a cast meets the mesh that its instance has, where its pose puts it.
#include <stdlib.h>

#include "mote/assets.h"
#include "mote/level.h"
#include "mote/streams.h"
#include "tests/backends/raycast/meshes.h"
#include "tests/support/operators.h"
#include "tests/support/play.h"
#include "tests/support/suite.h"
#include "vm/effect.h"

#define assert_done(call) ck_assert_msg(call, "%s", error.message)

// Where the rows come from

#define OWN_FLOOR(height)                                                                                              \
    "mesh Level { float3 Position0 = { float3(-9, " height ", -9) }; float3 Position1 = { float3(0, " height ", 9) };" \
    "float3 Position2 = { float3(9, " height ", -9) }; }"
#define SOUNDING                                                                                                       \
    "emitter E(capacity: 1) { emitter_update { spawn(1); }"                                                            \
    "particle_update { Particles.Position = Level.raycast(float3(0, 16, 0), 0).Position; } }"

static MoteTriangle floor_at(float height) {
    return (MoteTriangle){.positions = {{-9, height, -9}, {0, height, 9}, {9, height, -9}}};
}

static void bind_floor(Play *play, float height) {
    MoteError error;
    MoteTriangle triangle = floor_at(height);
    MoteAsset *asset = mote_asset_create(&(MoteAssetDesc){MOTE_TABLE_MESH, {1, 1, 1}, .rows = &triangle}, &error);
    assert_done(asset && mote_world_add_asset(play->world, asset, &error) &&
                mote_world_bind_asset(play->world, "Level", asset, &error));
    mote_asset_release(asset);
}

// NULL takes the instance's own copy away.
static void set_triangles(Play *play, const Mesh *mesh) {
    MoteError error;
    assert_done(mote_instance_set_asset(play->world, play->instance, mote_effect_find_table(play->effect, "Level"),
                                        mesh ? (uint32_t[]){mesh->count, 1, 1} : NULL, mesh ? mesh->triangles : NULL,
                                        &error));
}

static void set_floor(Play *play, float height) { set_triangles(play, &(Mesh){(MoteTriangle[]){floor_at(height)}, 1}); }

static double next_height(Play *play) {
    play_steps(play, 1, 0.1F);
    return play_read(play, "E", "Position").at[1];
}

static void change_floors(Play *play, void *context) {
    (void)context;
    MoteError error;
    ck_assert_double_eq(next_height(play), 1);
    bind_floor(play, 2);
    ck_assert_double_eq(next_height(play), 2);
    set_floor(play, 3);
    ck_assert_double_eq(next_height(play), 3);

    char snapshot[4096];
    size_t size = mote_world_save(play->world, snapshot, sizeof snapshot, &error);
    assert_done(size > 0);
    bind_floor(play, 4);
    set_floor(play, 5);
    ck_assert_double_eq(next_height(play), 5);
    assert_done(mote_world_restore(play->world, snapshot, size, &error));
    ck_assert_double_eq(next_height(play), 3);

    set_triangles(play, NULL);
    bind_floor(play, 4);
    ck_assert_double_eq(next_height(play), 4);
    assert_done(mote_world_bind_asset(play->world, "Level", NULL, &error));
    ck_assert_double_eq(next_height(play), 1);
}

START_TEST(a_cast_follows_bindings_copies_and_snapshots) {
    play_on(configurations_main(), source_text(OWN_FLOOR("1") SOUNDING), change_floors, NULL);
}
END_TEST

// The first effect reads the mesh and casts no rays, so it has no hierarchy to pass on.
START_TEST(a_reload_that_adds_a_cast_meets_the_same_mesh) {
    static const double HEIGHTS[] = {6, 2, 3};
    Play play = play_begin(source_text(OWN_FLOOR("1") "emitter E(capacity: 1) { emitter_update { spawn(1); }"
                                                      "particle_update { Particles.Position = Level.point(0); } }"),
                           configuration_fastest());
    if (_i > 0) {
        (_i == 1 ? bind_floor : set_floor)(&play, (float)HEIGHTS[_i]);
    }
    play_steps(&play, 1, 0.1F);
    MoteEffect *versions[] = {compile_effect(source_text(OWN_FLOOR("6") SOUNDING)),
                              compile_effect(source_text("mesh Other;" OWN_FLOOR("6") SOUNDING))};
    for (int i = 0; i < COUNT(versions); i++) {
        MoteError error;
        assert_done(mote_world_reload(play.world, play.effect, versions[i], &error));
        play.effect = versions[i];
        ck_assert_double_eq(next_height(&play), HEIGHTS[_i]);
    }
    play_end(&play);
    mote_effect_destroy(versions[0]);
    mote_effect_destroy(versions[1]);
}
END_TEST

// Poses

static const char POSED[] =
    "mesh Level; user float3 center = 0; user float reach = 1;"
    "emitter E(capacity: 200) { emitter_update { spawn(200); finish; } particle_update {"
    "  float3 from = User.center + random(float3(-4), float3(4)) * User.reach;"
    "  float3 to = User.center + random(float3(-4), float3(4)) * User.reach;"
    "  float3 Particles.From = from; float3 Particles.To = to;"
    "  float4 Particles.Posed = float4(Level.raycast(from, to).Normal, Level.raycast(from, to).Fraction);"
    "  float4 Particles.Unposed ="
    "      float4(Level.raycast(from, to, posed: false).Normal, Level.raycast(from, to, posed: false).Fraction);"
    "  Particles.Position = Level.raycast(from, to).Position;"
    "  float3 Particles.Place = Level.raycast(from, to).Place; } }";

static Play play_posed(Mesh mesh, const MoteTransform *pose, float reach) {
    MoteError error;
    Play play = play_begin(source_text(POSED), configuration_fastest());
    set_triangles(&play, &mesh);
    assert_done(mote_world_set_joints(play.world, "Level", pose, 1, 0, &error));
    play_set_all(&play, "center", (double[]){pose->rows[0][3], pose->rows[1][3], pose->rows[2][3]}, 3);
    play_set(&play, "reach", reach);
    play_steps(&play, 1, 0.1F);
    return play;
}

static void move_corners(Mesh mesh, const MoteTransform *pose) {
    for (uint32_t i = 0; i < 3 * mesh.count; i++) {
        float *corner = mesh.triangles[i / 3].positions[i % 3];
        const double was[3] = {corner[0], corner[1], corner[2]};
        for (int axis = 0; axis < 3; axis++) {
            const float *row = pose->rows[axis];
            corner[axis] = (float)(row[0] * was[0] + row[1] * was[1] + row[2] * was[2] + row[3]);
        }
    }
}

// The normal must be square to the edges and face the start, and the place must give the position back.
static void check_hit(const MoteTriangle *triangle, LineSegment segment, const double *normal, const double *place,
                      const double *position, double reach) {
    double dots[4] = {0};
    for (int axis = 0; axis < 3; axis++) {
        double first = triangle->positions[0][axis];
        double edges[2] = {triangle->positions[1][axis] - first, triangle->positions[2][axis] - first};
        dots[0] += normal[axis] * edges[0] / reach;
        dots[1] += normal[axis] * edges[1] / reach;
        dots[2] += normal[axis] * (segment.from.at[axis] - first);
        dots[3] += normal[axis] * normal[axis];
        ck_assert_double_eq_tol((first + place[1] * edges[0] + place[2] * edges[1]) / reach, position[axis] / reach,
                                1e-4);
    }
    ck_assert(fabs(dots[0]) < 1e-4 && fabs(dots[1]) < 1e-4 && dots[2] > 0 && fabs(dots[3] - 1) < 1e-6);
}

static const struct {
    MoteTransform pose;
    float reach; // About its scale.
} POSES[] = {
    {{{{0, 0, 1, 10}, {0.6F, 0.8F, 0, -20}, {-0.8F, 0.6F, 0, 5}}}, 1},
    {{{{-1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 3}}}, 1},
    {{{{2, 0.5F, 0, 1}, {0, -3, 1, 2}, {0.25F, 0, 0.7F, 3}}}, 2},
    {{{{0, 1e-20F, 0, 0}, {1e-20F, 0, 0, 0}, {0, 0, 2e-20F, 0}}}, 1e-20F},
    {{{{1e20F, 0, 0, 0}, {0, 0, -1e20F, 0}, {0, 1e20F, 0, 1e20F}}}, 1e20F},
};

START_TEST(a_posed_mesh_is_hit_like_one_whose_corners_were_moved) {
    Mesh mesh = mesh_create(MESH_BLOB, 50, &(Dice){0});
    Play play = play_posed(mesh, &POSES[_i].pose, POSES[_i].reach);
    move_corners(mesh, &POSES[_i].pose);
    Values from = play_read(&play, "E", "From");
    Values to = play_read(&play, "E", "To");
    Values posed = play_read(&play, "E", "Posed");
    Values places = play_read(&play, "E", "Place");
    Values positions = play_read(&play, "E", "Position");
    int hits = 0;
    for (size_t i = 0; i < from.rows; i++) {
        LineSegment segment;
        for (size_t axis = 0; axis < 3; axis++) {
            segment.from.at[axis] = (float)from.at[3 * i + axis];
            segment.to.at[axis] = (float)to.at[3 * i + axis];
        }
        Crossing expected = mesh_brute_force(mesh, segment);
        ck_assert_double_eq(places.at[3 * i], (int32_t)expected.triangle);
        ck_assert_double_eq_tol(posed.at[4 * i + 3], expected.fraction, 1e-4);
        if (expected.side != 0) {
            check_hit(&mesh.triangles[expected.triangle], segment, posed.at + 4 * i, places.at + 3 * i,
                      positions.at + 3 * i, POSES[_i].reach);
            hits++;
        }
    }
    ck_assert_int_gt(hits, 50);
    play_end(&play);
    free(mesh.triangles);
}
END_TEST

START_TEST(the_identity_changes_no_bit_and_a_flat_pose_misses) {
    Mesh mesh = mesh_create(MESH_LATTICE, 100, &(Dice){0});
    Play plain = play_posed(mesh, &(MoteTransform){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}}, 1);
    Play flat = play_posed(mesh, &(MoteTransform){{{0.6F, 0, 0.8F, 0}, {0.3F, 0, 1, 0}, {-0.8F, 0, 0.6F, 0}}}, 1);
    Values expected = play_read(&plain, "E", "Unposed");
    size_t size = expected.rows * expected.width * sizeof *expected.at;
    ck_assert_mem_eq(play_read(&plain, "E", "Posed").at, expected.at, size);
    ck_assert_mem_eq(play_read(&flat, "E", "Unposed").at, expected.at, size);
    Values missed = play_read(&flat, "E", "Posed");
    int hits = 0;
    for (size_t i = 0; i < 4 * expected.rows; i++) {
        REQUIRE(missed.at[i] == (i % 4 == 3), "a flat mesh was hit");
        hits += i % 4 == 3 && expected.at[i] < 1;
    }
    ck_assert_int_gt(hits, 50);
    play_end(&plain);
    play_end(&flat);
    free(mesh.triangles);
}
END_TEST

// Programs

START_TEST(members_with_the_same_arguments_share_one_cast) {
    MoteEffect *effect =
        compile_effect(source_text("mesh Level; emitter E { particle_update {"
                                   "  float3 from = Particles.Position; Particles.Position += Particles.Velocity;"
                                   "  if (Level.raycast(from, Particles.Position).Hit) {"
                                   "    Particles.Velocity = Level.raycast(from, Particles.Position).Normal;"
                                   "    if (Level.raycast(from, Particles.Position).Surface == 2) kill;"
                                   "    Particles.Position = Level.raycast(from, Particles.Position).Position; } } }"));
    const MoteProgram *body = &effect->stages[effect->emitters[0].first_stage + MOTE_PARTICLE_UPDATE].body;
    int casts = 0;
    for (uint32_t i = 0; i < body->instruction_count; i++) {
        casts += body->instructions[i].op == MOTE_OP_raycast;
    }
    ck_assert_int_eq(casts, 1);
    mote_effect_destroy(effect);
}
END_TEST

static void pack_shadows(Play *play, void *context) {
    (void)context;
    MoteError error;
    float positions[3][3];
    play_steps(play, 1, 0.1F);
    const MoteRecordLayout layout = {.fields = &(MoteField){"Position", MOTE_FORMAT_FLOAT, 0}, .field_count = 1};
    const MotePackDesc desc = {
        .effect = play->effect, .layout = &layout, .records = {.memory = positions, .size = sizeof positions}};
    assert_done(mote_world_pack(play->world, &desc, NULL, &error));
    static const float EXPECTED[3][3] = {{0, 1, 0}, {3, 1, 0}, {6, -4, 0}};
    for (int i = 0; i < 9; i++) {
        ck_assert_msg(positions[i / 3][i % 3] == EXPECTED[i / 3][i % 3], "%s packs %g as number %d", play->name,
                      positions[i / 3][i % 3], i);
    }
}

START_TEST(a_render_program_can_cast) {
    play_on(configurations_main(),
            source_text(OWN_FLOOR("1") "emitter E { emitter_update { spawn(3); }"
                                       "particle_spawn { Particles.Position = float3(3 * Particles.ID, 4, 0); }"
                                       "render sprites { float3 p = Particles.Position;"
                                       "  Render.Color.r = Level.raycast(p, -p).Fraction;"
                                       "  Render.Position = Level.raycast(p, p - float3(0, 8, 0)).Position; } }"),
            pack_shadows, NULL);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_cast_follows_bindings_copies_and_snapshots);
    tcase_add_loop_test(tests, a_reload_that_adds_a_cast_meets_the_same_mesh, 0, 3);
    tcase_add_loop_test(tests, a_posed_mesh_is_hit_like_one_whose_corners_were_moved, 0, COUNT(POSES));
    tcase_add_test(tests, the_identity_changes_no_bit_and_a_flat_pose_misses);
    tcase_add_test(tests, members_with_the_same_arguments_share_one_cast);
    tcase_add_test(tests, a_render_program_can_cast);
}
