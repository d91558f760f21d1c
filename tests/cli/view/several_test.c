// Tests of mote render with several files.
#include "tests/cli/view/image.h"

#define WHITE "texture White(size: int2(1, 1)) { float4 Color = { float4(1) }; }"
#define SQUARE(color)                                                                                                  \
    WHITE "emitter A { emitter_update { if (Engine.Step == 1) spawn(1); }"                                             \
          "render sprites(texture: White) { Render.Size = 0.25; Render.Color = float4(" color "); } }"

static void write_squares(void) {
    write_file("red.mote", SQUARE("1, 0, 0, 1"));
    write_file("green.mote", SQUARE("0, 1, 0, 1"));
}

static Image render(const char *arguments) {
    output_of(shell("mote render -o out.png --steps 1 --samples 1 %s", arguments));
    return image_read_png("out.png");
}

// The picture must have PLAIN_VIEW, in which a square is 8 pixels wide.
static void expect_squares(Image image, int channel, int count, double x, double y) {
    LitRegion region = lit_region(image, channel);
    ck_assert_int_eq(region.count, 64L * count);
    ck_assert_double_eq_tol(region.x, 32 * (1 + x), 0.01);
    ck_assert_double_eq_tol(region.y, 32 * (1 - y), 0.01);
}

START_TEST(files_stand_where_the_flags_put_them) {
    write_squares();
    output_of(shell("mote build green.mote -o green.mtfx"));
    Image image = render("red.mote --at -0.5,0,0 green.mtfx red.mote --at -0.5,0.5,0 --position 0,0.25,0 " PLAIN_VIEW);
    expect_squares(image, RED, 2, -0.5, 0.5);
    expect_squares(image, GREEN, 1, 0, 0.25);

    image = render("red.mote red.mote green.mote --at 0,-0.5,0 --spacing 0.5 " PLAIN_VIEW);
    expect_squares(image, RED, 2, -0.25, 0);
    expect_squares(image, GREEN, 1, 0, -0.5);
}
END_TEST

START_TEST(every_owner_moves) {
    write_file("red.mote", WHITE "emitter A(space: local) { emitter_update { if (Engine.Step == 1) spawn(1); }"
                                 "render sprites(texture: White) { Render.Size = 0.25; } }");
    Image image = render("red.mote red.mote --at 0.5,0,0 --velocity 0,1,0 --dt 0.25 --steps 2 " PLAIN_VIEW);
    expect_squares(image, RED, 2, 0.25, 0.5);
}
END_TEST

// Each file has two half transparent squares, half a metre apart in depth.
START_TEST(blended_particles_are_ordered_across_files) {
#define VEILS(color)                                                                                                   \
    WHITE "emitter A { emitter_update { spawn(2); } particle_spawn { Particles.Position.z += 0.5 * Particles.ID; }"    \
          "render sprites(texture: White) { Render.Color = float4(" color ", 0.5); } }"
    write_file("red.mote", VEILS("1, 0, 0"));
    write_file("green.mote", VEILS("0, 1, 0"));
    expect_color(color_at(render("green.mote --at 0,0,0.25 red.mote " PLAIN_VIEW), 0, 0), 5 / 16.0, 10 / 16.0, 0);
    expect_color(color_at(render("red.mote green.mote --at 0,0,0.25 " PLAIN_VIEW), 0, 0), 5 / 16.0, 10 / 16.0, 0);
    expect_color(color_at(render("green.mote --at 0,0,0.25 red.mote --order instances " PLAIN_VIEW), 0, 0), 3 / 16.0,
                 12 / 16.0, 0);
}
END_TEST

START_TEST(one_file_keeps_its_layers_unless_told_otherwise) {
    write_file("a.mote", WHITE "emitter A { emitter_update { spawn(1); }"
                               "render sprites(texture: White) { Render.Color.gb = 0; Render.Position.z = 0.5; }"
                               "render sprites(texture: White) { Render.Color.rb = 0; } }");
    expect_color(color_at(render("a.mote " PLAIN_VIEW), 0, 0), 0, 1, 0);
    expect_color(color_at(render("a.mote --order particles " PLAIN_VIEW), 0, 0), 1, 0, 0);
}
END_TEST

// The two squares are 4.25 metres wide together, and the framing leaves a tenth of that free.
START_TEST(the_camera_frames_all_files) {
    write_squares();
    Image image = render("red.mote --at 10,3,0 green.mote --at 14,3,0 --size 187x32 --fov 0");
    ck_assert_double_eq_tol(lit_region(image, RED).x, 93.5 - 2 * 40, 0.6);
    ck_assert_double_eq_tol(lit_region(image, GREEN).x, 93.5 + 2 * 40, 0.6);
}
END_TEST

START_TEST(an_effect_with_no_renderer_shows_its_dots_among_others) {
    write_squares();
    write_file("dots.mote",
               "emitter A { emitter_update { spawn(1); } particle_spawn { Particles.Color = float4(0, 9, 0, 1); "
               "Particles.Position.x += 0.25; } }");
    write_file("empty.mote", "emitter A { }");
    Image image = render("dots.mote --at 0.5,0.5,0 red.mote empty.mote " PLAIN_VIEW);
    expect_squares(image, RED, 1, 0, 0);
    ck_assert_double_eq_tol(lit_region(image, GREEN).x, 56, 0.6);
}
END_TEST

START_TEST(seeds_rise_through_the_copies_of_one_file) {
    write_file("a.mote", WHITE "emitter A { emitter_update { spawn(1); }"
                               "particle_spawn { Particles.Position.xy += random(float2(-0.8), float2(0.8)); }"
                               "render sprites(texture: White) { Render.Size = 0.25; } }");
    output_of(shell("cp a.mote b.mote"));
    Image two = render("a.mote --seed 5 --instances 2 " PLAIN_VIEW);
    Image one = render("a.mote --seed 5 " PLAIN_VIEW);
    ck_assert_int_gt(image_difference(one, two), 0);
    ck_assert_int_eq(image_difference(render("a.mote ./a.mote --seed 5 " PLAIN_VIEW), two), 0);
    ck_assert_int_eq(image_difference(render("a.mote b.mote --seed 5 " PLAIN_VIEW), one), 0);
}
END_TEST

START_TEST(a_name_in_a_flag_goes_to_the_files_that_have_it) {
    write_squares();
    write_file(
        "blue.mote",
        "user float x = 0; event Go { float y; } texture Skin(size: int2(1, 1)) { float4 Color = { float4(1) }; }"
        "emitter A { on Go(births: 1); particle_spawn { Particles.Position.x = User.x; }"
        "render sprites(texture: Skin, material: \"m\") { Render.Size = 0.25; } }");
    image_write_png("blue.png", 1, 1, (const uint8_t[]){0, 0, 255, 255});
    write_file("m.glsl", "vec4 material(vec4 c, vec2 uv) { return c; }");
    Image image =
        render("red.mote blue.mote --set x=0.5 --send 1:Go=1 --asset Skin=blue.png --material m=m.glsl " PLAIN_VIEW);
    expect_squares(image, RED, 1, 0, 0);
    expect_squares(image, BLUE, 1, 0.5, 0);
    expect_failure("mote render red.mote blue.mote --set z=1 -o a.png", 1, "no effect has 'z'");
}
END_TEST

START_TEST(a_bound_mesh_is_drawn_and_framed) {
    write_file("a.mote",
               "mesh Shape { float3 Position1 = { float3(1, 0, 0) }; float3 Position2 = { float3(0, 1, 0) }; }"
               "emitter A { emitter_update { spawn(1); } render meshes(mesh: Shape, blend: additive) { } }");
    write_file("big.obj", "v 10 0 0\nv 30 0 0\nv 30 20 0\nv 10 20 0\nf 1 2 3 4\n");
    ck_assert_int_eq(lit_region(render("a.mote --asset Shape=big.obj --size 44x44 --fov 0"), RED).count, 40L * 40);
}
END_TEST

static const char *const MISTAKES[][2] = {
    {"--at 1,0,0 red.mote", "each --at comes after the file that it places"},
    {"red.mote green.mote --at 1,0,0 --at 2,0,0", "each --at comes after the file that it places"},
    {"red.mote --at 1,0", "--at takes three finite numbers"},
    {"red.mote green.mote --spacing far", "--spacing takes a finite distance"},
    {"red.mote green.mote --order depth", "--order takes particles, instances or effects"},
    {"red.mote green.mote --save-state s", "--save-state takes the snapshot of one effect, but 2 files"},
    {"red.mote green.mote --load-state s", "--load-state takes the snapshot of one effect, but 2 files"},
};

START_TEST(wrong_usage_is_reported_before_any_file_is_read) {
    expect_failed(shell("mote render %s -o a.png", MISTAKES[_i][0]), 2, MISTAKES[_i][1]);
}
END_TEST

START_TEST(a_failure_names_its_file) {
    write_squares();
    write_file("loop.mote", "system_update { for (;;) { int System.N = System.N + 1; } }");
    expect_failure("mote render red.mote loop.mote --loop-limit 100 -o a.png --size 8x8", 1, "error: loop.mote: ");
    expect_failure("mote render red.mote none.mote -o a.png", 1, "cannot read 'none.mote'");
    image_write_png("skin.png", 1, 1, (const uint8_t[4]){0});
    write_file("skin.mote", "texture T(file: \"skin.png\"); emitter A { render sprites(texture: T) { } }");
    expect_failure("mote render red.mote skin.mote -o skin.png", 1, "which is an input");
}
END_TEST

void add_tests(TCase *tests) {
    image_add_fixture(tests);
    tcase_add_test(tests, files_stand_where_the_flags_put_them);
    tcase_add_test(tests, every_owner_moves);
    tcase_add_test(tests, blended_particles_are_ordered_across_files);
    tcase_add_test(tests, one_file_keeps_its_layers_unless_told_otherwise);
    tcase_add_test(tests, the_camera_frames_all_files);
    tcase_add_test(tests, an_effect_with_no_renderer_shows_its_dots_among_others);
    tcase_add_test(tests, seeds_rise_through_the_copies_of_one_file);
    tcase_add_test(tests, a_name_in_a_flag_goes_to_the_files_that_have_it);
    tcase_add_test(tests, a_bound_mesh_is_drawn_and_framed);
    tcase_add_loop_test(tests, wrong_usage_is_reported_before_any_file_is_read, 0, COUNT(MISTAKES));
    tcase_add_test(tests, a_failure_names_its_file);
}
