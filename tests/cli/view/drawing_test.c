// Tests of what the renderers draw. Each expected colour is computed from the effect. Most tests run twice, in the
// instanced form and in the expanded form.
#include <math.h>
#include <stdio.h>

#include "tests/cli/view/image.h"

static const char *const VIEWS[] = {PLAIN_VIEW, PLAIN_VIEW " --expanded"};

#define EMITTER(name, count) "emitter " #name " { emitter_update { if (Engine.Step == 1) spawn(" #count "); } "
#define ONE(name, settings, body) EMITTER(name, 1) "render " settings " { " body " } } "

// The Quarters texture is red and green in its top row, and blue and white in its bottom row.
#define QUARTERS "texture Quarters(file: \"quarters.png\"); "
#define WHITE "texture White(file: \"white.png\"); "

static void write_textures(void) {
    image_write_png("quarters.png", 2, 2,
                    (const uint8_t[]){255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 255});
    image_write_png("white.png", 1, 1, (const uint8_t[]){255, 255, 255, 255});
}

static void expect_quarters_upright(Image image) {
    expect_color(color_at(image, -0.4, 0.4), 1, 0, 0);
    expect_color(color_at(image, 0.4, 0.4), 0, 1, 0);
    expect_color(color_at(image, -0.4, -0.4), 0, 0, 1);
    expect_color(color_at(image, 0.4, -0.4), 1, 1, 1);
}

START_TEST(x_is_right_y_is_up_and_size_is_the_full_width) {
    Image image = render_source(WHITE ONE(A, "sprites(texture: White)",
                                          "Render.Position = float3(0.5, 0.25, 0); Render.Size = float2(0.5, 1);"),
                                VIEWS[_i]);
    LitRegion region = lit_region(image, RED);
    ck_assert(region.left == 40 && region.right == 56 && region.top == 8 && region.bottom == 40);
    ck_assert_int_eq(region.count, 512);
}
END_TEST

START_TEST(a_texture_is_upright_and_rotation_turns_it_anticlockwise) {
    expect_quarters_upright(render_source(QUARTERS ONE(A, "sprites(texture: Quarters)", ""), VIEWS[_i]));
    Image turned =
        render_source(QUARTERS ONE(A, "sprites(texture: Quarters)", "Render.Rotation = radians(90);"), VIEWS[_i]);
    expect_color(color_at(turned, -0.4, 0.4), 0, 1, 0);
    expect_color(color_at(turned, -0.4, -0.4), 1, 0, 0);
}
END_TEST

START_TEST(a_target_is_upright_and_shows_its_last_step) {
    const char *source = "target Screen(size: int2(2, 2));" EMITTER(A, 1) //
        "stage Paint(over: Screen) { int i = Engine.ExecIndex;"
        "  Screen.Color = float4(float3(i % 3 == 0 ? 1 : 0, i % 2, i / 2) * Engine.Step / 4, 1); }"
        "render sprites(texture: Screen) { } }";
    char flags[256];
    snprintf(flags, sizeof flags, "%s --steps 4", VIEWS[_i]);
    expect_quarters_upright(render_source(source, flags));
    expect_color(color_at(render_source(source, VIEWS[_i]), -0.4, 0.4), 0.25, 0, 0);
}
END_TEST

START_TEST(each_instance_shows_its_own_target) {
    Image image =
        render_source("target Screen(size: int2(1, 1));" EMITTER(A, 1) //
                      "stage Paint(over: Screen) { Screen.Color = float4(Engine.Seed, 1 - Engine.Seed, 0, 1); }"
                      "render sprites(texture: Screen) { Render.Position.x = Engine.Seed - 0.5; } }",
                      _i ? PLAIN_VIEW " --instances 2 --expanded" : PLAIN_VIEW " --instances 2");
    expect_color(color_at(image, -0.5, 0), 0, 1, 0);
    expect_color(color_at(image, 0.5, 0), 1, 0, 0);
}
END_TEST

START_TEST(a_sprite_with_no_texture_is_soft_and_round) {
    Image image = render_source(ONE(A, "sprites", "Render.Size = 2;"), VIEWS[_i]);
    expect_color(color_at(image, 0, 0), 1, 1, 1);
    expect_color(color_at(image, 0.75, 0.75), 0, 0, 0);
    double halfway = color_at(image, 0.5, 0).r;
    ck_assert(halfway > 0.3 && halfway < 0.7);
    ck_assert_double_eq_tol(color_at(image, 0.3, -0.4).r, halfway, 0.05);

    LitRegion disc = lit_region(render_source(ONE(A, "sprites(blend: opaque)", "Render.Size = 2;"), VIEWS[_i]), RED);
    ck_assert_double_eq_tol(disc.count, M_PI * 32 * 32, 40);
}
END_TEST

// The colour (0.5, 0, 0) is drawn with an alpha of 0.25 over (0, 0.8, 0).
START_TEST(each_blend_mode_follows_its_formula) {
    static const struct {
        const char *mode;
        double red, green;
    } modes[] = {{"alpha", 0.125, 0.6}, {"additive", 0.125, 0.8}, {"premultiplied", 0.5, 0.6}, {"opaque", 0.5, 0}};
    for (int i = 0; i < COUNT(modes); i++) {
        char source[1024];
        snprintf(source, sizeof source,
                 WHITE ONE(A, "sprites(texture: White, blend: opaque)", "Render.Color.rgb = float3(0, 0.8, 0);")
                     ONE(B, "sprites(texture: White, blend: %s)",
                         "Render.Color = float4(0.5, 0, 0, 0.25); Render.Position.z = 0.1;"),
                 modes[i].mode);
        expect_color(color_at(render_source(source, VIEWS[_i]), 0, 0), modes[i].red, modes[i].green, 0);
    }
}
END_TEST

// Red is the nearest, green the newest, and blue has the highest index.
START_TEST(the_last_in_the_sort_order_is_on_top) {
    static const struct {
        const char *settings;
        Color top;
    } sorts[] = {{"sort: none", {0, 0, 1, 1}},
                 {"sort: depth", {1, 0, 0, 1}},
                 {"sort: age", {0, 1, 0, 1}},
                 {"blend: opaque", {1, 0, 0, 1}}};
    for (int i = 0; i < COUNT(sorts); i++) {
        char source[1024];
        snprintf(source, sizeof source,
                 WHITE "emitter A { emitter_update { spawn(1, 0.5); spawn(1, 0.9); spawn(1, 0.1); }"
                       "particle_spawn { int i = Particles.ID; Particles.Position.z = -0.1 * i;"
                       "  Particles.Color.rgb = 0; Particles.Color[i] = 1; }"
                       "render sprites(texture: White, %s) { } }",
                 sorts[i].settings);
        Color top = sorts[i].top;
        expect_color(color_at(render_source(source, VIEWS[_i]), 0, 0), top.r, top.g, top.b);
    }
}
END_TEST

START_TEST(an_opaque_renderer_hides_what_is_behind_it_wherever_it_is_in_the_file) {
    Image image = render_source(
        WHITE EMITTER(A, 2) "render sprites(texture: White, blend: additive) { Render.Color.rgb = float3(1, 0, 0);"
                            "  Render.Position = float3(1, 0, 1) * (Particles.ID - 0.5); } }" //
        ONE(B, "sprites(texture: White, blend: opaque)", "Render.Color.rgb = float3(0, 1, 0); Render.Size = 2;"),
        VIEWS[_i]);
    expect_color(color_at(image, -0.5, 0), 0, 1, 0);
    expect_color(color_at(image, 0.5, 0), 1, 1, 0);
}
END_TEST

START_TEST(a_flipbook_runs_along_rows_blends_and_wraps) {
    Image image = render_source(QUARTERS EMITTER(A, 4) //
                                "render sprites(texture: Quarters, flipbook: int2(2, 2)) {"
                                "  Render.Position.x = 0.5 * Particles.ID - 0.75; Render.Size = 0.5;"
                                "  Render.Frame = float4(0.25, 2, 3.5, 5)[Particles.ID]; } }",
                                VIEWS[_i]);
    for (int side = -1; side <= 1; side++) {
        double off = 0.23 * side; // No neighbour bleeds in at the edges.
        expect_color(color_at(image, -0.75 + off, off), 0.75, 0.25, 0);
        expect_color(color_at(image, -0.25 + off, off), 0, 0, 1);
        expect_color(color_at(image, 0.25 + off, off), 1, 0.5, 0.5);
        expect_color(color_at(image, 0.75 + off, off), 0, 1, 0);
    }
}
END_TEST

START_TEST(transparent_texels_do_not_bleed_colour) {
    image_write_png("edge.png", 2, 1, (const uint8_t[]){255, 0, 0, 255, 0, 255, 0, 0});
    Image image = render_source(
        "texture Edge(file: \"edge.png\");" ONE(A, "sprites(texture: Edge)", "Render.Size = 2;"), VIEWS[_i]);
    expect_color(pixel_at(image, 32, 32), 31.0 / 64, 0, 0);
}
END_TEST

START_TEST(sprites_face_their_velocity_or_their_axis) {
    Image along = render_source(
        QUARTERS ONE(A, "sprites(texture: Quarters, facing: velocity)", "Render.Velocity = float3(3, 0, 0);"),
        VIEWS[_i]);
    expect_color(color_at(along, 0.4, 0.4), 1, 0, 0);
    expect_color(color_at(along, 0.4, -0.4), 0, 1, 0);

    // A sprite that is tipped back by 60 degrees looks half as high.
    LitRegion tipped = lit_region(
        render_source(WHITE ONE(A, "sprites(texture: White, facing: axis)", "Render.Axis = float3(0, sqrt(3), 1);"),
                      VIEWS[_i]),
        RED);
    ck_assert(tipped.right - tipped.left == 32 && tipped.bottom - tipped.top == 16);
}
END_TEST

START_TEST(a_mesh_is_scaled_turned_textured_and_lit) {
    write_file("sail.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0.1 0.9\nf 1/1 2/1 3/1\n");
    Image sail =
        render_source(QUARTERS "mesh Sail(file: \"sail.obj\");" //
                      ONE(A, "meshes(mesh: Sail, texture: Quarters, blend: additive)",
                          "Render.Scale.y = 0.5; Render.Orientation = quaternion(float3(0, 0, 1), radians(90));"),
                      VIEWS[_i]);
    LitRegion region = lit_region(sail, RED);
    ck_assert_double_eq_tol(region.x, 32 - 16 / 3.0, 0.5);
    ck_assert_double_eq_tol(region.y, 32 - 32 / 3.0, 0.5);
    expect_color(color_at(sail, -0.1, 0.1), 1, 0, 0);

    Image cube = render_source(
        ONE(A, "meshes(blend: opaque)", "Render.Orientation = quaternion(float3(0, 1, 0), radians(45));"), VIEWS[_i]);
    ck_assert_double_gt(color_at(cube, -0.3, 0).r, color_at(cube, 0.3, 0).r + 0.2);
    ck_assert_double_gt(color_at(cube, 0.68, 0).r, 0.1);
    expect_color(color_at(cube, 0.75, 0), 0, 0, 0);
}
END_TEST

// Each of two instances has two ribbons, whose points are born alternately. The picture must show four horizontal bands
// with nothing between them.
START_TEST(ribbons_join_only_their_own_points) {
    Image image = render_source(
        WHITE EMITTER(A, 6) "particle_spawn { Particles.Ribbon = Particles.ID % 2; }"
                            "render ribbons(texture: White) { Render.Size = 0.25; Render.Color.gb = Render.U;"
                            "  Render.Position.x = Particles.ID / 2 - 1;"
                            "  Render.Position.y = 0.5 * Particles.Ribbon + Engine.Seed - 0.75; } }",
        _i ? PLAIN_VIEW " --instances 2 --expanded" : PLAIN_VIEW " --instances 2");
    ck_assert_int_eq(lit_region(image, RED).count, 2048);
    for (int band = 0; band < 4; band++) {
        expect_color(pixel_at(image, 16, 8 + 16 * band), 1, 16.5 / 64, 16.5 / 64);
        expect_color(pixel_at(image, 48, 8 + 16 * band), 1, 48.5 / 64, 48.5 / 64);
    }
}
END_TEST

START_TEST(a_material_reads_streams_by_name) {
    write_file("m.glsl",
               "\xef\xbb\xbfvec4 material(vec4 color, vec2 uv) {\r\n"
               "    if (uv.y > 0.5) discard;\n"
               "    return color * vec4(Render.Tint_Low.y, 0.25 * Render.Level, Render.Size.x, Render.On);\n}");
    Image image = render_source(WHITE ONE(A, "sprites(texture: White, material: \"m\")",
                                          "float2 Render.Tint.Low = float2(1, 0.25); int Render.Level = 2;"
                                          "bool Render.On = true; Render.Size = 0.75;"),
                                _i ? PLAIN_VIEW " --material m=m.glsl --expanded" : PLAIN_VIEW " --material m=m.glsl");
    expect_color(color_at(image, 0, 0.2), 0.25, 0.5, 0.75);
    expect_color(color_at(image, 0, -0.2), 0, 0, 0);
}
END_TEST

START_TEST(numbers_that_are_not_finite_spoil_only_their_own_particles) {
    Image image =
        render_source("user float zero = 0;" WHITE EMITTER(A, 4) //
                      "render sprites(texture: White, blend: additive) { int i = Particles.ID; Render.Size = 0.25;"
                      "  Render.Position.x = i == 1 ? User.zero / User.zero : i == 0 ? -0.5 : 0.5;"
                      "  if (i == 2) Render.Color = User.zero / User.zero;"
                      "  if (i == 3) Render.Size = 1 / User.zero; } }",
                      _i ? PLAIN_VIEW " --bloom 1 --expanded" : PLAIN_VIEW " --bloom 1");
    expect_color(color_at(image, -0.5, 0), 1, 1, 1);
    ck_assert_int_eq(lit_region(image, RED).count, 64);
}
END_TEST

// The tests below do not run once for each form.

static const char *const KINDS[] = {"sprites(", "sprites(facing: velocity, ", "meshes(", "ribbons("};

START_TEST(both_forms_draw_the_same_picture_from_a_noise_stream) {
    write_file("m.glsl", "vec4 material(vec4 color, vec2 uv) { return vec4(abs(Render.Noise), color.a); }");
    char source[1024];
    snprintf(source, sizeof source,
             EMITTER(A, 60) "particle_spawn { SphereLocation(); AddVelocityFromPoint(); Particles.Size = 0.4;"
                            "  Particles.Scale = 0.3; Particles.Ribbon = Particles.ID / 6; }"
                            "render %ssort: depth, material: \"m\") {"
                            "  float3 Render.Noise = curl_noise(Particles.Position); } }",
             KINDS[_i]);
    Image instanced = render_source(source, "--size 96x96 --orbit 30,20 --material m=m.glsl");
    Image expanded = render_source(source, "--size 96x96 --orbit 30,20 --material m=m.glsl --expanded");
    ck_assert_int_le(image_difference(instanced, expanded), 2);
    ck_assert_int_gt(lit_region(instanced, RED).count, 300);
    ck_assert_int_gt(image_difference(instanced, render_source(source, "--size 96x96 --orbit 30,20")), 100);
}
END_TEST

START_TEST(a_particle_has_its_own_size_and_colour_on_its_first_frame) {
    Image image = render_source(WHITE "emitter A { emitter_update { spawn(1, 1); } particle_update { emit B(1); } }"
                                      "emitter B { particle_update { Particles.Size = 0.25; Particles.Color.rb = 0; }"
                                      "  render sprites(texture: White) { } }",
                                PLAIN_VIEW);
    ck_assert_int_eq(lit_region(image, GREEN).count, 64);
    ck_assert_int_eq(lit_region(image, RED).count, 0);
}
END_TEST

// A soft dot covers a third of its disc. This one is half a pixel across, and 8 times as bright as white.
START_TEST(a_particle_smaller_than_a_pixel_keeps_its_light_wherever_it_falls) {
    char source[256];
    snprintf(source, sizeof source,
             ONE(A, "sprites(blend: additive)",
                 "Render.Size = 1.0 / 64; Render.Color.r = 8; Render.Position.xy = %d / 128.0;"),
             _i);
    double light = 8 * M_PI * 0.25 * 0.25 / 3;
    ck_assert_double_eq_tol(total_red(render_source(source, PLAIN_VIEW)), light, 0.05 * light);
}
END_TEST

START_TEST(only_light_beyond_white_glows) {
    const char *source = "user float level;" WHITE ONE(
        A, "sprites(texture: White)", "Render.Size = 0.25; Render.Color.rgb = float3(User.level, 0, 0);");
    ck_assert_double_eq(total_red(render_source(source, PLAIN_VIEW " --set level=1 --bloom 1")), 64);
    Image bright = render_source(source, PLAIN_VIEW " --set level=8 --bloom 1");
    double near = pixel_at(bright, 38, 32).r;
    double far = pixel_at(bright, 46, 32).r;
    ck_assert(near > far && far > 0 && pixel_at(bright, 38, 32).g == 0);
    ck_assert_double_eq_tol(pixel_at(bright, 25, 31).r, near, 0.02);
}
END_TEST

START_TEST(soft_tone_keeps_dim_colours_and_tells_bright_ones_apart) {
    const char *source = WHITE EMITTER(A, 4) //
        "render sprites(texture: White) { Render.Position.x = 0.5 * Particles.ID - 0.75; Render.Size = 0.5;"
        "  Render.Color.rgb = float3(float4(0.5, 1, 1.3, 100)[Particles.ID], 0, 0); } }";
    Image image = render_source(source, PLAIN_VIEW " --tone soft");
    expect_color(color_at(image, -0.75, 0), 0.5, 0, 0);
    ck_assert(color_at(image, -0.25, 0).r > 0.9 && color_at(image, -0.25, 0).r < color_at(image, 0.25, 0).r);
    expect_color(color_at(image, 0.75, 0), 1, 1, 1);
    expect_color(color_at(render_source(source, PLAIN_VIEW " --exposure -1"), -0.75, 0), 0.25, 0, 0);
}
END_TEST

START_TEST(an_effect_with_no_renderer_shows_dots_where_its_particles_are) {
    Image image = render_source("emitter A(space: local) { emitter_update { spawn(1); }"
                                "particle_spawn { Particles.Position.y = 0.5; Particles.Color.gb = 0; } }",
                                PLAIN_VIEW " --size 400x400 --position -0.5,0,0");
    LitRegion dot = lit_region(image, RED);
    ck_assert(dot.count > 4 && fabs(dot.x - 100) < 0.5 && fabs(dot.y - 100) < 0.5);
    ck_assert_int_eq(lit_region(image, GREEN).count, 0);
}
END_TEST

void add_tests(TCase *tests) {
    image_add_fixture(tests);
    tcase_add_checked_fixture(tests, write_textures, NULL);
    const TTest *const in_both_forms[] = {
        x_is_right_y_is_up_and_size_is_the_full_width,
        a_texture_is_upright_and_rotation_turns_it_anticlockwise,
        a_target_is_upright_and_shows_its_last_step,
        each_instance_shows_its_own_target,
        a_sprite_with_no_texture_is_soft_and_round,
        each_blend_mode_follows_its_formula,
        the_last_in_the_sort_order_is_on_top,
        an_opaque_renderer_hides_what_is_behind_it_wherever_it_is_in_the_file,
        a_flipbook_runs_along_rows_blends_and_wraps,
        transparent_texels_do_not_bleed_colour,
        sprites_face_their_velocity_or_their_axis,
        a_mesh_is_scaled_turned_textured_and_lit,
        ribbons_join_only_their_own_points,
        a_material_reads_streams_by_name,
        numbers_that_are_not_finite_spoil_only_their_own_particles,
    };
    for (int i = 0; i < COUNT(in_both_forms); i++) {
        tcase_add_loop_test(tests, in_both_forms[i], 0, COUNT(VIEWS));
    }
    tcase_add_loop_test(tests, both_forms_draw_the_same_picture_from_a_noise_stream, 0, COUNT(KINDS));
    tcase_add_test(tests, a_particle_has_its_own_size_and_colour_on_its_first_frame);
    tcase_add_loop_test(tests, a_particle_smaller_than_a_pixel_keeps_its_light_wherever_it_falls, 0, 3);
    tcase_add_test(tests, only_light_beyond_white_glows);
    tcase_add_test(tests, soft_tone_keeps_dim_colours_and_tells_bright_ones_apart);
    tcase_add_test(tests, an_effect_with_no_renderer_shows_dots_where_its_particles_are);
}
