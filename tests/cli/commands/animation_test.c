// Tests of --animate, and of what the command does with glTF and FBX files.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/cli/commands/shell.h"
#include "tests/compiler/scenes/kit.h"

#define EMITTER                                                                                                        \
    "emitter E { emitter_update { spawn(2); } particle_spawn { Particles.Lifetime = 9; SkinLocation(shape: Arm); }"    \
    "    particle_update { FollowSkin(shape: Arm); float3 Particles.Motion = Arm.at(float3(0)).Velocity; } }"
#define RUN "mote run a.mote --dt 0.125 "

static void write_arms(void) {
    SceneFiles files = arm_gltf(SIDE_FILE);
    write_file("a.gltf", files.main.data);
    FILE *side = fopen(SIDE_FILE_NAME, "wb");
    ck_assert(side && fwrite(files.side.data, files.side.size, 1, side) == 1 && fclose(side) == 0);
    release_scene(&files);
    write_file("a.mote", "mesh Arm(file: \"a.gltf\");" EMITTER);
    output_of(shell("cp '%s' a.fbx; mote build a.mote -o a.mtfx", ARM_FBX));
}

static const struct {
    const char *line;
    double seconds; // The time in Bend.
    double offset[3];
} RUNS[] = {
    {RUN "--steps 5 --animate Arm", 0.625, {0}},
    {RUN "--steps 11 --animate Arm=Bend --position 1,2,3 --velocity 0,0,8", 0.375, {1, 2, 14}},
    {RUN "--steps 3 --animate Arm=Bend --animate Arm=1", 0, {-0.5, 0, 0}},
    {"mote run a.mtfx --dt 0.125 --steps 6 --asset Arm=a.fbx --animate Arm --instances 2", 0.75, {0}},
};

START_TEST(the_clip_loops_at_the_owner) {
    write_arms();
    char *at = strchr(output_of(shell("%s --dump E:Position", RUNS[_i].line)), '\n');
    int rows = 0;
    for (; at[1]; rows++) {
        double numbers[4];
        for (int i = 0; i < 4; i++) {
            numbers[i] = strtod(at + 1, &at);
        }
        ck_assert_double_lt(distance_to_arm(numbers + 1, RUNS[_i].seconds, RUNS[_i].offset), 1e-5);
    }
    ck_assert_int_ge(rows, 6);
}
END_TEST

START_TEST(a_clip_that_starts_again_elsewhere_jumps) {
    write_arms();
    expect_output(RUN "--steps 7 --animate Arm --dump E:Motion | sed -n 2p", "7,1,0,0\n");
    expect_output(RUN "--steps 8 --animate Arm --dump E:Motion | sed -n 2p", "8,0,0,0\n");
}
END_TEST

START_TEST(a_saved_state_and_every_command_go_on_with_the_clip) {
    write_arms();
    output_of(shell("flags='--dt 0.125 --animate Arm --velocity 1,0,0';"
                    "mote run a.mote $flags --steps 3 --save-state half;"
                    "mote run a.mote $flags --steps 4 --load-state half --save-state a;"
                    "mote run a.mote $flags --steps 7 --save-state b;"
                    "mote bench a.mote --warm-up 0 $flags --steps 7 --save-state c;"
                    "mote compare a.mote --backend cpu $flags --steps 7 --save-state d;"
                    "cmp a b; cmp a c; cmp a d"));
}
END_TEST

START_TEST(info_names_the_surfaces_joints_and_clips) {
    write_arms();
    write_file("b.mote", "mesh Arm(file: \"a.fbx\");");
    expect_contains(output_of(shell("mote info b.mote")), "  surface 0: Skin\n  surface 1: Steel\n"
                                                          "  joint 0: Elbow, below 1\n  joint 1: Shoulder\n"
                                                          "  clip 0: Bend, 1 s\n  clip 1: Hold, 0.5 s\n");
}
END_TEST

START_TEST(mistakes_are_explained) {
    write_arms();
    write_file("b.mote", "mesh Arm;" EMITTER);
    write_file("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    expect_failure(RUN "--animate Arm=", 2, "--animate takes MESH or MESH=CLIP");
    expect_failure(RUN "--animate Arn", 1, "--animate: the effect has no mesh 'Arn'; did you mean 'Arm'?");
    expect_failure(RUN "--animate Arm=Bent", 1, "--animate Arm: 'a.gltf' has no clip 'Bent'; did you mean 'Bend'?");
    expect_failure(RUN "--animate Arm=2", 1, "the choices are Bend, Hold");
    expect_failure(RUN "--animate Arm --asset Arm=a.obj", 1, "'a.obj' has no animation");
    expect_failure("mote run a.mtfx --animate Arm", 1, "a compiled effect holds no clips; add --asset Arm=FILE");
    expect_failure("mote run b.mote --animate Arm", 1, "its declaration names no file");
    expect_failure("mote build a.mote -o '" SIDE_FILE_NAME "'", 1, "which is an input");
    expect_failure("mote run b.mote --asset Arm=a.gltf --save-state '" SIDE_FILE_NAME "'", 1, "which is an input");
}
END_TEST

START_TEST(an_fbx_file_that_would_crash_assimp_is_an_error) {
    write_arms();
    output_of(shell("sed 's/a: 2,3,4,5/a: 2,3,4,5000/' a.fbx >damaged.FBX"));
    expect_failure(RUN "--asset Arm=damaged.FBX", 1, "it is damaged");
}
END_TEST

void add_tests(TCase *tests) {
    shell_add_fixture(tests);
    tcase_add_loop_test(tests, the_clip_loops_at_the_owner, 0, COUNT(RUNS));
    tcase_add_test(tests, a_clip_that_starts_again_elsewhere_jumps);
    tcase_add_test(tests, a_saved_state_and_every_command_go_on_with_the_clip);
    tcase_add_test(tests, info_names_the_surfaces_joints_and_clips);
    tcase_add_test(tests, mistakes_are_explained);
    tcase_add_test(tests, an_fbx_file_that_would_crash_assimp_is_an_error);
}
