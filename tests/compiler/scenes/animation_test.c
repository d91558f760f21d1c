// Tests the clips of glTF and FBX files against a skinning that knows neither format.
#include <math.h>

#include "mote/level.h"
#include "tests/compiler/scenes/kit.h"
#include "tests/support/play.h"
#include "tests/support/suite.h"

enum { ARMS = 3 };

// In the last, the elbow has a pivot, so Assimp animates the nodes of its chain instead of the node itself.
static SceneFiles arm_files(int number) {
    SceneFiles files = number == 0 ? arm_gltf(SIDE_FILE) : arm_fbx();
    if (number == 2) {
        edit_scene(&files, "P: 'PreRotation'", "P: 'RotationPivot', 'Vector3D', 'Vector', '',5,0,0\nP: 'PreRotation'");
    }
    return files;
}

static double corner_value(const MoteTable *mesh, const char *first_column, uint32_t corner, uint32_t component) {
    const MoteVariable *column = mote_layout_find(&mesh->layout, first_column) + corner % 3;
    return value_at(mesh, column->slot + component, corner / 3);
}

static double skin_corner(const MoteTable *mesh, const MoteTransform *joints, uint32_t corner, int axis) {
    double result = 0;
    for (uint32_t i = 0; i < 4; i++) {
        const float *row = joints[(int)corner_value(mesh, "Joints0", corner, i)].rows[axis];
        for (uint32_t j = 0; j < 4; j++) {
            result += corner_value(mesh, "Weights0", corner, i) * row[j] *
                      (j < 3 ? corner_value(mesh, "Position0", corner, j) : 1);
        }
    }
    return result;
}

START_TEST(a_clip_moves_every_vertex_as_its_keys_say) {
    MoteImportedAsset *arm = import_scene(arm_files(_i), MOTE_TABLE_MESH, NULL);
    ck_assert_str_eq(arm->clips[0].name, "Bend");
    ck_assert(arm->joint_count == 2 && arm->clips[0].duration == 1 && arm->clips[1].duration == 0.5);
    const MoteTransform swap_and_lift = {{{0, 0, 2, 0}, {0, 1, 0, 10}, {1, 0, 0, 0}}};
    for (int step = 0; step <= 7; step++) {
        MoteTransform joints[2];
        ck_assert(mote_imported_asset_pose(arm, step > 0 ? 0 : MOTE_NONE, step / 7.0, &swap_and_lift, joints, NULL));
        for (uint32_t corner = 0; corner < 3 * ARM_TRIANGLES; corner++) {
            double vertex[3] = {corner_value(&arm->table, "Position0", corner, 0),
                                corner_value(&arm->table, "Position0", corner, 1)};
            bend_arm(vertex, step / 7.0);
            ck_assert_double_eq_tol(skin_corner(&arm->table, joints, corner, 0), 2 * vertex[2], 2e-6);
            ck_assert_double_eq_tol(skin_corner(&arm->table, joints, corner, 1), vertex[1] + 10, 2e-6);
            ck_assert_double_eq_tol(skin_corner(&arm->table, joints, corner, 2), vertex[0], 2e-6);
        }
    }
    mote_imported_asset_destroy(arm);
}
END_TEST

START_TEST(a_pose_that_cannot_be_had_is_refused) {
    MoteImportedAsset *arm = import_scene(arm_fbx(), MOTE_TABLE_MESH, NULL);
    MoteImportedAsset *cloud = import_scene(arm_fbx(), MOTE_TABLE_POINTS, NULL);
    MoteTransform joints[2];
    MoteError error;
    ck_assert(!mote_imported_asset_pose(arm, 2, 0, NULL, joints, &error));
    ck_assert_str_eq(error.message, "there is no clip 2; the asset has 2");
    ck_assert(!mote_imported_asset_pose(arm, 0, NAN, NULL, joints, &error) && error.status == MOTE_ERROR_ARGUMENT);
    ck_assert(!mote_imported_asset_pose(cloud, MOTE_NONE, 0, NULL, joints, &error));
    ck_assert_str_eq(error.message, "the asset has no joints");
    mote_imported_asset_destroy(arm);
    mote_imported_asset_destroy(cloud);
}
END_TEST

static void follow_the_bend(Play *play, void *arm) {
    enum { STEPS = 8 };
    const double offset[3] = {3, -2, 1};
    const MoteTransform placement = {{{1, 0, 0, 3}, {0, 1, 0, -2}, {0, 0, 1, 1}}};
    for (int step = 1; step <= STEPS; step++) {
        double seconds = (double)step / STEPS;
        MoteTransform joints[2];
        ck_assert(mote_imported_asset_pose(arm, 0, seconds, &placement, joints, NULL));
        ck_assert(mote_instance_set_joints(play->world, play->instance, "Arm", joints, 2, 0, NULL));
        play_steps(play, 1, 1.0F / STEPS);
        Values positions = play_read(play, "Fire", "Position");
        ck_assert_uint_eq(positions.rows, 40 * (size_t)step);
        double farthest = 0;
        for (size_t i = 0; i < positions.rows; i++) {
            ck_assert_double_lt(distance_to_arm(&positions.at[3 * i], seconds, offset), 1e-5);
            farthest = fmax(farthest, positions.at[3 * i + 2] - offset[2]);
        }
        ck_assert_double_gt(farthest, 0.8 * sin(seconds * acos(0))); // Some are on the part that turns.
    }
}

START_TEST(particles_stay_on_the_skin) {
    SceneFiles files = arm_files(_i);
    Text text = {0};
    text_print(&text,
               "mesh Arm(file: \"art/%s\");\n"
               "emitter Fire { emitter_update { spawn(40); }\n"
               "    particle_spawn { Particles.Lifetime = 9; SkinLocation(shape: Arm); }\n"
               "    particle_update { FollowSkin(shape: Arm); } }",
               files.name);
    MoteCompileDesc source = source_text(text.data);
    source.files = open_scene(&files);
    MoteImportedAsset *arm = import_scene(arm_files(_i), MOTE_TABLE_MESH, NULL);
    play_everywhere(source, follow_the_bend, arm);
    assert_survives_disassembly(source);
    mote_imported_asset_destroy(arm);
    text_release(&text);
    release_scene(&files);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_clip_moves_every_vertex_as_its_keys_say, 0, ARMS);
    tcase_add_test(tests, a_pose_that_cannot_be_had_is_refused);
    tcase_add_loop_test(tests, particles_stay_on_the_skin, 0, 2);
}
