// Tests of --asset.
#include <stdio.h>

#include "tests/cli/commands/shell.h"

static void write_effect(const char *path, const char *declaration, const char *value) {
    char text[512];
    snprintf(text, sizeof text,
             "%s emitter E { emitter_update { spawn(2); } particle_spawn { float3 Particles.Seen = float3(%s); }"
             "    particle_update { Particles.Position += Particles.Seen; } }",
             declaration, value);
    write_file(path, text);
}

#define PLY_HEADER "ply\\nformat ascii 1.0\\nelement vertex 3\\n"
#define PLY_XYZ "property float x\\nproperty float y\\nproperty float z\\n"
#define OBJ "v 2 3 4\\nv 3 3 4\\nv 2 4 4\\nf 1 2 3\\n"

// In each file, the value that is read is (2, 3, 4).
static const struct {
    const char *declaration;
    const char *value;
    const char *path;
    const char *contents; // A format for the shell's printf.
} FORMATS[] = {
    {"mesh A;", "A[0].Position0", "a.obj", OBJ},
    {"mesh A;", "A[0].Position0", "a.PLY",
     PLY_HEADER PLY_XYZ
     "element face 1\\nproperty list uchar int vertex_indices\\nend_header\\n2 3 4\\n3 3 4\\n2 4 4\\n3 0 1 2\\n"},
    {"points A;", "A[0].position", "a.obj", OBJ},
    {"points A;", "A[2].position", "a.ply",
     PLY_HEADER "property int tag\\n" PLY_XYZ "end_header\\n1 0 0 0\\n1 0 0 0\\n1 2 3 4\\n"},
    {"points A;", "A[0].position", "a.pcache",
     "pcache\\nformat ascii 1.0\\nelements 1\\nproperty float position.x\\nproperty float position.y\\n"
     "property float position.z\\nend_header\\n2 3 4\\n"},
    {"field A;", "A[int3(1, 0, 0)]", "a.fga", "2,1,1,0,0,0,1,1,1,0,0,0,2,3,4,"},
    {"field A;", "A[int3(0, 0, 0)]", "a.vf", "VF_V\\1\\0\\1\\0\\1\\0\\0\\0\\0\\100\\0\\0\\100\\100\\0\\0\\200\\100"},
    {"texture A(file: \"examples/checker.png\", srgb: false);", "round(255 * A.sample(float2(0.5)).rgb)", "a.ppm",
     "P6 1 1 255\\n\\2\\3\\4"},
};

START_TEST(every_kind_of_file_can_be_bound) {
    write_effect("a.mote", FORMATS[_i].declaration, FORMATS[_i].value);
    output_of(shell("printf '%s' > %s; mote build a.mote -o a.mtfx", FORMATS[_i].contents, FORMATS[_i].path));
    ck_assert_str_eq(output_of(shell("mote run a.mtfx --steps 1 --dump E:Seen --asset A=%s", FORMATS[_i].path)),
                     "step,Seen.x,Seen.y,Seen.z\n1,2,3,4\n1,2,3,4\n");
}
END_TEST

START_TEST(a_bound_image_plays_like_a_baked_one) {
    write_effect("a.mote", "texture A;", "A.sample(random(float2(0), float2(1))).rgb");
    write_effect("b.mote", "texture A(file: \"examples/checker.png\");", "A.sample(random(float2(0), float2(1))).rgb");
    expect_same_output("mote run a.mote --dump E --asset A=examples/checker.png", "mote run b.mote --dump E");
}
END_TEST

#define RUN "mote run a.mote "

static void write_two_fields(void) {
    write_effect("a.mote", "field A; field B;", "A.sample(float3(0)) + B.sample(float3(0))");
    write_file("one.fga", "1,1,1,0,0,0,1,1,1,1,1,1,");
    write_file("two.fga", "1,1,1,0,0,0,1,1,1,2,2,2,");
}

START_TEST(the_flag_repeats_and_serves_every_command_that_simulates) {
    write_two_fields();
    expect_output(RUN "--steps 1 --dump E:Seen --asset A=two.fga --asset B=two.fga --asset A=one.fga",
                  "step,Seen.x,Seen.y,Seen.z\n1,3,3,3\n1,3,3,3\n");
    output_of(shell("flags='--steps 5 --asset A=one.fga';" RUN "$flags --save-state a;" RUN
                    "--steps 5 --save-state plain;"
                    "mote bench a.mote --warm-up 0 $flags --save-state b;"
                    "mote compare a.mote --backend cpu --instances 3 $flags --save-state c;"
                    "cmp a b; cmp a c; ! cmp -s a plain"));
}
END_TEST

START_TEST(a_saved_state_needs_the_same_file) {
    write_two_fields();
    output_of(shell(RUN "--steps 3 --asset A=one.fga --save-state half; cp one.fga renamed.fga"));
    expect_same_output(RUN "--steps 4 --asset A=renamed.fga --load-state half --hash",
                       RUN "--steps 7 --asset A=one.fga --hash");
    expect_failure(RUN "--load-state half", 1, "half: the snapshot binds 'A' to an asset that this world lacks");
    expect_failure(RUN "--load-state half --asset A=two.fga", 1, "an asset that this world lacks");
}
END_TEST

START_TEST(mistakes_are_explained) {
    write_two_fields();
    write_file("cut.fga", "2,2,2,0,0,0,1,1,1,5,");
    output_of(shell("printf 'VF_F\\1\\0\\1\\0\\1\\0\\0\\0\\0\\100' > distance.vf"));
    expect_failure(RUN "--asset A", 2, "--asset takes NAME=FILE");
    expect_failure(RUN "--asset A=", 2, "--asset takes NAME=FILE");
    expect_failure(RUN "--asset =one.fga", 2, "--asset takes NAME=FILE");
    expect_failure(RUN "--asset E=one.fga", 1, "no texture, field, mesh or point cloud 'E'");
    expect_failure(RUN "--asset A=missing.fga", 1, "--asset A: cannot read 'missing.fga'");
    expect_failure(RUN "--asset A=.", 1, "--asset A: cannot read '.'");
    expect_failure(RUN "--asset A=cut.fga", 1, "--asset A: cannot read 'cut.fga'");
    expect_failure(RUN "--asset A=examples/checker.png", 1, "takes a .fga or .vf file");
    expect_failure(RUN "--asset A=distance.vf", 1, "needs the column 'float3 Value', and the asset has it as float");
    expect_failure(RUN "--asset A=one.fga --save-state one.fga", 1, "which is an input");
}
END_TEST

void add_tests(TCase *tests) {
    shell_add_fixture(tests);
    tcase_add_loop_test(tests, every_kind_of_file_can_be_bound, 0, COUNT(FORMATS));
    tcase_add_test(tests, a_bound_image_plays_like_a_baked_one);
    tcase_add_test(tests, the_flag_repeats_and_serves_every_command_that_simulates);
    tcase_add_test(tests, a_saved_state_needs_the_same_file);
    tcase_add_test(tests, mistakes_are_explained);
}
