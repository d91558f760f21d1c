// Tests that particles stay on skinned and deforming meshes, against a skinning of whole meshes in doubles.
#include <math.h>

#include "mote/level.h"
#include "tests/runtime/assets/kit.h"

enum { TRIANGLES = 60, JOINTS = 9, PARTICLES = 300, FRAMES = 4 };

#define CLINGING                                                                                                       \
    "mesh Hero;\n"                                                                                                     \
    "emitter E(capacity: 300) {\n"                                                                                     \
    "    emitter_update { SpawnBurst(count: 300); }\n"                                                                 \
    "    particle_spawn { SkinLocation(shape: Hero) as Skin; float4 Particles.Tint = Output.Skin.Color; }\n"           \
    "    particle_update { FollowSkin(shape: Hero); float3 Particles.Facing = Output.FollowSkin.Normal; }\n"           \
    "}\n"

typedef struct Rig {
    MoteTriangle triangles[TRIANGLES];
    MoteTriangleSkin skins[TRIANGLES];
    float colors[TRIANGLES][3][4];
    MoteTransform joints[JOINTS];
} Rig;

static void roll(Dice *dice, float *values, size_t count, float low, float high) {
    for (size_t i = 0; i < count; i++) {
        values[i] = dice_between(dice, low, high);
    }
}

// The joints turn and move, and stay near enough to each other that no blend of them is singular.
static void roll_joints(Rig *rig, Dice *dice) {
    for (int j = 0; j < JOINTS; j++) {
        MotePose pose = {.rotation = {0, 0, 0, 1}};
        roll(dice, pose.position, 3, -2, 2);
        roll(dice, pose.rotation, 3, -0.25F, 0.25F);
        roll(dice, pose.scale, 3, 0.7F, 1.5F);
        rig->joints[j] = mote_transform_from_pose(&pose);
    }
}

static Rig roll_rig(Dice *dice) {
    Rig rig = {0};
    for (int t = 0; t < TRIANGLES; t++) {
        for (int corner = 0; corner < 3; corner++) {
            roll(dice, rig.triangles[t].positions[corner], 3, -1, 1);
            roll(dice, rig.triangles[t].normals[corner], 3, 0.2F, 1);
            roll(dice, rig.colors[t][corner], 4, 0, 1);
            float left = 1;
            for (int i = 0; i < 4; i++) {
                rig.skins[t].joints[corner][i] = dice_below(dice, JOINTS);
                left -= rig.skins[t].weights[corner][i] = i == 3 ? left : dice_between(dice, 0, left);
            }
        }
    }
    roll_joints(&rig, dice);
    return rig;
}

static double share_of(const double *place, int corner) {
    return corner == 0 ? 1 - place[1] - place[2] : place[corner];
}

// Transforms the corner by each joint and blends the results, which is the other order from Mote's.
static void skin_point(const Rig *rig, const double *place, const double offset[3], double point[3]) {
    int t = (int)place[0];
    point[0] = point[1] = point[2] = 0;
    for (int corner = 0; corner < 3; corner++) {
        for (int i = 0; i < 4; i++) {
            const MoteTransform *joint = &rig->joints[rig->skins[t].joints[corner][i]];
            for (int axis = 0; axis < 3; axis++) {
                double moved = joint->rows[axis][3];
                for (int k = 0; k < 3; k++) {
                    moved += joint->rows[axis][k] * (rig->triangles[t].positions[corner][k] + offset[k]);
                }
                point[axis] += moved * rig->skins[t].weights[corner][i] * share_of(place, corner);
            }
        }
    }
}

static const double NO_OFFSET[3] = {0};

// A corner's normal is perpendicular to the images of any two vectors that are perpendicular to its normal at rest.
static void skin_normal(const Rig *rig, const double *place, double normal[3]) {
    normal[0] = normal[1] = normal[2] = 0;
    for (int corner = 0; corner < 3; corner++) {
        const float *n = rig->triangles[(int)place[0]].normals[corner];
        const double at[3] = {place[0], corner == 1, corner == 2};
        const double tangents[2][3] = {{n[1], -n[0], 0}, {0, n[2], -n[1]}};
        double origin[3];
        double ends[2][3];
        skin_point(rig, at, NO_OFFSET, origin);
        skin_point(rig, at, tangents[0], ends[0]);
        skin_point(rig, at, tangents[1], ends[1]);
        double cross[3];
        for (int i = 0; i < 3; i++) {
            int j = (i + 1) % 3;
            int k = (i + 2) % 3;
            cross[i] = (ends[0][j] - origin[j]) * (ends[1][k] - origin[k]) -
                       (ends[0][k] - origin[k]) * (ends[1][j] - origin[j]);
        }
        for (int i = 0; i < 3; i++) {
            normal[i] += cross[i] / hypot(hypot(cross[0], cross[1]), cross[2]) * share_of(place, corner);
        }
    }
}

static void assert_on_surface(Play *play, const Rig *now, const Rig *before, float seconds) {
    Values places = play_read(play, "E", "Place");
    Values positions = play_read(play, "E", "Position");
    Values velocities = play_read(play, "E", "Velocity");
    ck_assert_uint_eq(places.rows, PARTICLES);
    for (size_t i = 0; i < places.rows; i++) {
        const double *place = places.at + 3 * i;
        ck_assert(place[0] >= 0 && place[0] < TRIANGLES && place[1] >= 0 && place[2] >= 0 &&
                  place[1] + place[2] < 1.000001);
        double points[2][3];
        skin_point(now, place, NO_OFFSET, points[0]);
        skin_point(before, place, NO_OFFSET, points[1]);
        for (size_t axis = 0; axis < 3; axis++) {
            ck_assert_double_eq_tol(positions.at[3 * i + axis], points[0][axis], 3e-6);
            ck_assert_double_eq_tol(velocities.at[3 * i + axis], (points[0][axis] - points[1][axis]) / seconds,
                                    6e-6 / seconds);
        }
    }
}

static void assert_looks(Play *play, const Rig *rig) {
    Values places = play_read(play, "E", "Place");
    Values normals = play_read(play, "E", "Facing");
    Values tints = play_read(play, "E", "Tint");
    for (size_t i = 0; i < places.rows; i++) {
        const double *place = places.at + 3 * i;
        double normal[3];
        skin_normal(rig, place, normal);
        for (size_t c = 0; c < 3; c++) {
            double tint = 0;
            for (int corner = 0; corner < 3; corner++) {
                tint += rig->colors[(int)place[0]][corner][c] * share_of(place, corner);
            }
            ck_assert_double_eq_tol(tints.at[4 * i + c], tint, 1e-6);
            ck_assert_double_eq_tol(normals.at[3 * i + c], normal[c] / hypot(hypot(normal[0], normal[1]), normal[2]),
                                    1e-5);
        }
    }
}

static void set_joints(Play *play, const Rig *rig, bool in_world, uint32_t flags) {
    MoteError error;
    assert_done(
        in_world ? mote_world_set_joints(play->world, "Hero", rig->joints, JOINTS, flags, &error)
                 : mote_instance_set_joints(play->world, play->instance, "Hero", rig->joints, JOINTS, flags, &error));
}

static void bind_rig(Play *play, const Rig *rig) {
    MoteAsset *asset = create_asset((MoteAssetDesc){
        MOTE_TABLE_MESH, {TRIANGLES, 1, 1}, rig->triangles, .skins = rig->skins, .colors = rig->colors[0][0]});
    bind_world(play->world, "Hero", asset);
    mote_asset_release(asset);
}

// The world's joints come first, and then the instance's own.
static void dance(Play *play, void *context) {
    (void)context;
    Dice dice = {7};
    Rig rig = roll_rig(&dice);
    bind_rig(play, &rig);
    for (int frame = 0; frame < 2 * FRAMES; frame++) {
        Rig before = rig;
        roll_joints(&rig, &dice);
        set_joints(play, &rig, frame < FRAMES, 0); // Only the last setting before a step counts.
        roll_joints(&rig, &dice);
        set_joints(play, &rig, frame < FRAMES, frame == 2 ? MOTE_TELEPORT : 0);
        play_steps(play, 1, FRAME);
        if (frame % FRAMES != 0) {
            assert_on_surface(play, &rig, frame == 2 ? &rig : &before, FRAME);
        }
        assert_looks(play, &rig);
    }
    play_steps(play, 1, FRAME);
    assert_on_surface(play, &rig, &rig, FRAME);
}

START_TEST(particles_stay_on_a_skinned_surface_on_every_back_end) {
    play_on(configurations_main(), source_text(CLINGING), dance, NULL);
}

// With several fixed steps in a frame, the last one ends on the surface, and the velocity is that of the frame.
START_TEST(fixed_steps_end_on_the_surface) {
    Play play = play_begin(source_text(CLINGING), configuration_fastest());
    play_anew(&play, (MoteInstanceDesc){.fixed_step = 0.125F});
    Dice dice = {8};
    Rig rig = roll_rig(&dice);
    bind_rig(&play, &rig);
    set_joints(&play, &rig, false, 0);
    play_steps(&play, 1, 0.375F);
    Rig before = rig;
    roll_joints(&rig, &dice);
    set_joints(&play, &rig, false, 0);
    play_steps(&play, 1, 0.375F);
    assert_on_surface(&play, &rig, &before, 0.375F);
    play_end(&play);
}

// The host moves every vertex by up to a millimetre, which changes how `point(u)` picks triangles but moves no place.
static void tremble(Play *play, void *context) {
    (void)context;
    Dice dice = {9};
    Rig rig = roll_rig(&dice);
    for (int j = 0; j < JOINTS; j++) {
        rig.joints[j] = mote_transform_from_pose(NULL);
    }
    for (int frame = 0; frame < FRAMES; frame++) {
        Rig before = rig;
        for (int i = 0; i < TRIANGLES * 9; i++) {
            rig.triangles[i / 9].positions[i / 3 % 3][i % 3] += dice_between(&dice, -1e-3F, 1e-3F);
        }
        MoteError error;
        assert_done(mote_instance_set_asset(play->world, play->instance, 0, (uint32_t[]){TRIANGLES, 1, 1},
                                            rig.triangles, &error));
        play_steps(play, 1, FRAME);
        assert_on_surface(play, &rig, frame == 0 ? &rig : &before, FRAME);
    }
    play_steps(play, 1, FRAME);
    assert_on_surface(play, &rig, &rig, FRAME);
}

START_TEST(particles_follow_vertices_that_the_host_moves) {
    play_on(configurations_main(), source_text(CLINGING), tremble, NULL);
}

START_TEST(a_skeleton_comes_with_the_mesh_that_is_bound) {
    Play play =
        play_begin(source_text("mesh Hero; skeleton Hero.Skeleton { float3 Position = { float3(9) }; }\n"
                               "system_update { float System.Reach = Hero.Skeleton[Hero.Skeleton.Count - 1].Reach;\n"
                               "    float System.Height = Hero.Skeleton[0].Position.y; }"),
                   configuration_fastest());
    const MoteJoint joints[] = {{{0, 1, 0}, -1}, {{0, 1, 2}, 0}, {{3, 5, 2}, 1}};
    MoteAsset *rigged = create_asset((MoteAssetDesc){MOTE_TABLE_MESH, {0, 1, 1}, .skeleton = joints, .joint_count = 3});
    MoteAsset *plain = create_asset((MoteAssetDesc){.kind = MOTE_TABLE_MESH, .size = {0, 1, 1}});
    MoteAsset *copy = mote_asset_create_from_table(mote_asset_table(rigged), NULL, NULL);
    ck_assert(mote_asset_hash(copy) == mote_asset_hash(rigged) && mote_asset_hash(plain) != mote_asset_hash(rigged));
    const struct {
        MoteAsset *of_world;
        MoteAsset *of_instance;
        double reach;
        double height;
    } cases[] = {
        {NULL, NULL, 0, 9}, {copy, NULL, 7, 1}, {copy, plain, 0, 0}, {plain, rigged, 7, 1}, {NULL, NULL, 0, 9}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        bind_world(play.world, "Hero", cases[i].of_world);
        bind_instance(play.world, play.instance, "Hero", cases[i].of_instance);
        play_steps(&play, 1, FRAME);
        ck_assert_double_eq(play_read_value(&play, NULL, "Reach", (MoteType){MOTE_FLOAT, 1}).at[0], cases[i].reach);
        ck_assert_double_eq(play_read_value(&play, NULL, "Height", (MoteType){MOTE_FLOAT, 1}).at[0], cases[i].height);
    }
    mote_asset_release(rigged);
    mote_asset_release(plain);
    mote_asset_release(copy);
    play_end(&play);
}

START_TEST(a_flawed_description_of_a_mesh_is_refused) {
    MoteError error;
    MoteAssetDesc desc = {MOTE_TABLE_MESH, {0, 1, 1}, .joint_count = 1};
    assert_refused(mote_asset_create(&desc, &error), MOTE_ERROR_ARGUMENT, "the skeleton is NULL");
    desc.skeleton = &(MoteJoint){.parent = 1};
    assert_refused(mote_asset_create(&desc, &error), MOTE_ERROR_ARGUMENT, "a parent that is a joint");
    MoteAssetDesc vast = {MOTE_TABLE_MESH, {(1 << 24) + 1, 1, 1}, .rows = &desc};
    assert_refused(mote_asset_create(&vast, &error), MOTE_ERROR_LIMIT, "16777216 triangles");
    desc.kind = MOTE_TABLE_POINTS;
    assert_refused(mote_asset_create(&desc, &error), MOTE_ERROR_ARGUMENT, "only a mesh");
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, particles_stay_on_a_skinned_surface_on_every_back_end);
    tcase_add_test(tests, fixed_steps_end_on_the_surface);
    tcase_add_test(tests, particles_follow_vertices_that_the_host_moves);
    tcase_add_test(tests, a_skeleton_comes_with_the_mesh_that_is_bound);
    tcase_add_test(tests, a_flawed_description_of_a_mesh_is_refused);
}
