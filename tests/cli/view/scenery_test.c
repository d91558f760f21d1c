// Tests of --show.
#include "tests/cli/view/image.h"
#include "tests/compiler/scenes/kit.h"

// The picture has 32 pixels to a metre. The arm is 16 pixels wide, and its lowest metre fills the upper half. Behind it
// is a red cube of 4 by 4 pixels.
#define EMITTER                                                                                                        \
    "emitter E { emitter_update { spawn(1); } render meshes(blend: opaque) {"                                          \
    "    Render.Position = float3(0, 0.5, -1); Render.Scale = 0.125; Render.Color = float4(1, 0, 0, 1); } }"

static bool is_grey(Color color) { return color.g > 0.01 && color.r < 1.2 * color.g; }

START_TEST(a_shown_mesh_hides_the_particles_behind_it) {
    const char *source = _i == 0 ? "mesh Arm(file: \"" ARM_FBX "\");" EMITTER : "mesh Arm;" EMITTER;
    Image plain = render_source(source, PLAIN_VIEW);
    ck_assert(color_at(plain, 0, 0.5).r > 0.1 && color_at(plain, 0, 0.8).g == 0);
    Image shown =
        render_source(source, _i == 0 ? PLAIN_VIEW " --show Arm" : PLAIN_VIEW " --show Arm --asset 'Arm=" ARM_FBX "'");
    ck_assert(is_grey(color_at(shown, 0, 0.5)) && is_grey(color_at(shown, -0.2, 0.9)));
    ck_assert(color_at(shown, 0.3, 0.5).g == 0 && color_at(shown, 0, -0.1).g == 0);
}
END_TEST

START_TEST(a_shown_mesh_moves_with_its_clip_and_its_owner) {
    Image image = render_source("mesh Arm(file: \"" ARM_FBX "\");" EMITTER,
                                PLAIN_VIEW " --show Arm --animate Arm --dt 0.25 --steps 2 --position 0,-2,0");
    // Bent by 45 degrees, the arm ends at y = 1.707, and the sword runs from 2.06 to 2.41.
    ck_assert(is_grey(color_at(image, 0.3, -0.35)) && is_grey(color_at(image, 0.55, 0.15)));
    ck_assert(color_at(image, 0.2, -0.35).g == 0 && color_at(image, 0.5, -0.2).g == 0);
    write_file("b.mote", "mesh Arm;" EMITTER);
    expect_failure("mote render b.mote -o b.png --show Leg", 1, "--show: the effect has no mesh 'Leg'");
}
END_TEST

void add_tests(TCase *tests) {
    image_add_fixture(tests);
    tcase_add_loop_test(tests, a_shown_mesh_hides_the_particles_behind_it, 0, 2);
    tcase_add_test(tests, a_shown_mesh_moves_with_its_clip_and_its_owner);
}
