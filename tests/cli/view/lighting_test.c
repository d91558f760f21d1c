// Tests the lights and decals of mote-gl and of mote render. Expected colours come from the manual's formulas.
#include <math.h>

#include "tests/cli/view/scene_fixture.h"

#define ONE(name, render) "emitter " #name " { emitter_update { if (Engine.Step == 1) spawn(1); } " render " }"
#define WHITE "texture White(size: int2(1, 1)) { float4 Color = { float4(1) }; }"
// A white wall whose front is the plane z = 0.
#define WALL ONE(Wall, "render meshes(blend: opaque) { Render.Scale = float3(4, 4, 0.5); Render.Position.z = -0.25; }")
#define LAMP(more)                                                                                                     \
    ONE(Lamp, "render lights { Render.Position.z = 0.5; Render.Radius = 1; Render.Color *= 0.2;" more "}")
#define DARK PLAIN_VIEW " --ambient 0 --floor none"

// Returns the lamp's light at a point of the plane z = 0.
static double lamp_at(double x, double y) {
    double square = x * x + y * y + 0.25;
    return 0.2 * pow(fmax(1 - square * square, 0), 2) / (square + 0.04);
}

static double lambert_at(double x, double y) { return lamp_at(x, y) * 0.5 / sqrt(x * x + y * y + 0.25); }

// The middle of a pixel of PLAIN_VIEW.
static double centre(int pixel) { return (pixel + 0.5) / 32 - 1; }

START_TEST(a_light_falls_off_to_its_radius_on_meshes_and_on_lit_sprites) {
    const char *flags = _i ? DARK " --expanded" : DARK;
    Image mesh = render_source(WALL LAMP(""), flags);
    Image lit =
        render_source(WHITE ONE(A, "render sprites(texture: White, lit: true) { Render.Size = 4; }") LAMP(""), flags);
    Image plain = render_source(WHITE ONE(A, "render sprites(texture: White) { Render.Size = 4; }") LAMP(""), flags);
    for (int x = 32; x < 64; x += 5) {
        ck_assert_double_eq_tol(pixel_at(mesh, x, 32).r, lambert_at(centre(x), centre(32)), 0.01);
        ck_assert_double_eq_tol(pixel_at(lit, x, 32).r, lamp_at(centre(x), centre(32)), 0.01);
        expect_color(pixel_at(plain, x, 32), 1, 1, 1);
    }
}
END_TEST

START_TEST(a_spot_lights_only_its_cone) {
    Image image = render_source(WALL LAMP("Render.Axis = float3(0, 0, -3); Render.Cone = float2(0.6, 0.7);"), DARK);
    ck_assert_double_eq_tol(pixel_at(image, 41, 32).r, lambert_at(centre(41), centre(32)), 0.01);
    ck_assert_double_eq_tol(lit_region(image, RED).right - 32, 32 * 0.5 * tan(0.68), 1.5);
    ck_assert(total_red(render_source(WALL LAMP("Render.Axis = float3(0, 0, 1); Render.Cone = 1;"), DARK)) == 0);
}
END_TEST

START_TEST(of_too_many_lights_the_strongest_are_used_and_broken_ones_never) {
    Image image = render_source(WALL "emitter Others { emitter_update { spawn(200); } render lights {"
                                     "    Render.Position.z = Particles.ID % 3 == 0 ? 1 / (0.0 * Particles.ID) : 0.5;"
                                     "    Render.Radius = Particles.ID % 3 == 1 ? -1 : 1;"
                                     "    Render.Intensity = Particles.ID % 3 == 2 ? 1e-6 : 9; } }" LAMP(""),
                                DARK);
    ck_assert_double_eq_tol(pixel_at(image, 32, 32).r, lambert_at(centre(32), centre(32)), 0.01);
}
END_TEST

// Its four frames are red, green, blue and clear.
#define TILES                                                                                                          \
    "texture Tiles(size: int2(2, 2)) {"                                                                                \
    "    float4 Color = { float4(1, 0, 0, 1), float4(0, 1, 0, 1), float4(0, 0, 1, 1), float4(0) }; }"
#define DECAL(settings, more)                                                                                          \
    TILES ONE(Mark, "render decals(texture: Tiles" settings ") { Render.Axis = float3(0, 0, 1);" more "}")

START_TEST(a_decal_colours_the_surface_within_its_box_that_faces_it) {
    const char *flags = _i ? DARK " --fov 53.13 --samples 1" : DARK; // Either sees 2 metres of the wall.
    Image image = render_source(WALL DECAL("", "Render.Position.z = 0.3;"), flags);
    expect_color(color_at(image, -0.45, 0.45), 1, 0, 0);
    expect_color(color_at(image, 0.45, 0.45), 0, 1, 0);
    expect_color(color_at(image, -0.45, -0.45), 0, 0, 1);
    expect_color(color_at(image, -0.55, 0.45), 0, 0, 0);
    // The camera is inside this one.
    image = render_source(WALL DECAL(", flipbook: int2(2, 2)", "Render.Frame = 1; Render.Depth = 9;"), flags);
    ck_assert_int_eq(lit_region(image, GREEN).count, 1024);
    ck_assert(total_red(render_source(WALL DECAL("", "Render.Position.z = 0.6;"), flags)) == 0);
    ck_assert(total_red(render_source(WALL DECAL("", "Render.Axis.z = -1;"), flags)) == 0);
    ck_assert(total_red(render_source(DECAL("", ""), flags)) == 0);
}
END_TEST

START_TEST(the_viewer_has_a_floor_only_for_lights_and_decals) {
    const char *above = PLAIN_VIEW " --camera 0,2,0 --ambient 0";
    Image image = render_source(LAMP("Render.Position = float3(0, 0.5, 0);"), above);
    ck_assert_double_eq_tol(pixel_at(image, 32, 32).r, 0.18 * lambert_at(centre(32), centre(32)), 0.005);
    ck_assert(total_red(render_source(ONE(A, "render sprites { Render.Size = 0; }"), PLAIN_VIEW " --camera 0,2,0")) ==
              0);
}
END_TEST

// The host has Z up and centimetres, and its framebuffer a stencil, reversed depths from 0 to 0.5, and a viewport that
// is off the corner. The decal covers only a quarter of the wall, so it shows whether the depths were read rightly.
START_TEST(a_host_gets_lit_decals_under_its_own_conventions) {
    SceneFixture fixture = scene_begin(NULL);
    scene_add(&fixture, WHITE WALL LAMP("") ONE(Mark, "render decals(texture: White, lit: true) {"
                                                      "Render.Axis = float3(0, 0, 1); Render.Position.xy = 0.5;"
                                                      "Render.Depth = 0.01; Render.Color.gb = 0; }"));
    fixture.draw = (MoteGlDrawDesc){.view = {[0] = 1, [6] = -1, [9] = 1, [14] = -100, [15] = 1},
                                    .projection = {[0] = 1, [5] = 1, [11] = -1, [14] = 10},
                                    .reversed_z = true};
    fixture.view.space = (MoteHostSpace){.up = MOTE_PLUS_Z, .forward = MOTE_PLUS_Y, .units_per_metre = 100};
    mote_view_set_matrices(&fixture.view, fixture.draw.view, fixture.draw.projection, MOTE_CLIP_ONE_TO_ZERO);
    mote_gl_scene_set_ambient(fixture.scene, (const float[3]){0});
    scene_pack(&fixture);

    GLuint framebuffer;
    GLuint storage[2];
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(2, storage);
    MoteError error;
    for (int i = 0; i < 2; i++) {
        ck_assert(i == 0 || !mote_gl_scene_draw_decals(fixture.scene, &fixture.draw, &error));
        glBindRenderbuffer(GL_RENDERBUFFER, storage[i]);
        glRenderbufferStorage(GL_RENDERBUFFER, i ? GL_DEPTH24_STENCIL8 : GL_RGBA16F, 80, 64);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, i ? GL_DEPTH_STENCIL_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                                  GL_RENDERBUFFER, storage[i]);
    }
    ck_assert_ptr_nonnull(strstr(error.message, "bits of depth"));
    glViewport(16, 0, 64, 64);
    glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    glDepthRange(0, 0.5);
    glClearDepth(0);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    scene_draw(&fixture, 0, UINT64_MAX);
    ck_assert_msg(mote_gl_scene_draw_decals(fixture.scene, &fixture.draw, &error), "%s", error.message);

    for (int x = 24; x < 48; x += 15) {
        float color[4];
        glReadPixels(16 + x, 40, 1, 1, GL_RGBA, GL_FLOAT, color);
        ck_assert_double_eq_tol(color[0], lambert_at(centre(x), centre(40)), 0.01);
        ck_assert_double_eq_tol(color[1], x < 32 ? color[0] : 0, 0.01);
    }
    ck_assert(!mote_gl_scene_use_lights(fixture.scene, &error) && strstr(error.message, "must be in use"));
    scene_end(&fixture);
}
END_TEST

START_TEST(a_painter_alone_draws_what_a_scene_does) {
    SceneFixture fixture = scene_begin(NULL);
    scene_add(&fixture, WALL LAMP("") DECAL(", lit: true", ""));
    Image undecorated = scene_picture(&fixture);
    ck_assert(mote_gl_scene_draw_decals(fixture.scene, &fixture.draw, NULL));
    Image expected = scene_read(&fixture);
    ck_assert_int_gt(image_difference(expected, undecorated), 100);
    mote_gl_film_begin(fixture.gl.film);
    fixture.draw.instances = fixture.instances;
    fixture.draw.instance_count = 1;
    ck_assert(mote_gl_paint(fixture.painters[0], fixture.gl.world, &fixture.draw, NULL));
    ck_assert_int_eq(image_difference(scene_read(&fixture), expected), 0);
    scene_end(&fixture);
}
END_TEST

void add_tests(TCase *tests) {
    image_add_fixture(tests);
    tcase_add_loop_test(tests, a_light_falls_off_to_its_radius_on_meshes_and_on_lit_sprites, 0, 2);
    tcase_add_test(tests, a_spot_lights_only_its_cone);
    tcase_add_test(tests, of_too_many_lights_the_strongest_are_used_and_broken_ones_never);
    tcase_add_loop_test(tests, a_decal_colours_the_surface_within_its_box_that_faces_it, 0, 2);
    tcase_add_test(tests, the_viewer_has_a_floor_only_for_lights_and_decals);
    tcase_add_test(tests, a_host_gets_lit_decals_under_its_own_conventions);
    tcase_add_test(tests, a_painter_alone_draws_what_a_scene_does);
}
