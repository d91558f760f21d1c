// Tests of particles that are drawn smaller than their texture, or smaller than a pixel. All use multisampling.
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/cli/view/image.h"

static const char *const FORMS[] = {"", "--expanded"};

static Image render_in_form(const char *source, int form, const char *flags) {
    char all_flags[256];
    snprintf(all_flags, sizeof all_flags, "%s %s %s", PLAIN_VIEW, FORMS[form], flags);
    return render_source(source, all_flags);
}

typedef struct Sheet {
    const char *renderer;
    int width, height;
    int columns, rows;
} Sheet;

// Appends a sheet in which a tile's red and green say whether its column and its row are odd, and particles from a
// tenth of a pixel to 30 pixels a side. They show each frame and each blend of two, except that ribbons have only frame
// 0.
static void add_sheet(char *source, size_t size, int index, Sheet sheet) {
    size_t length = strlen(source);
    snprintf(source + length, size - length,
             "target T%d(size: int2(%d, %d), edge: wrap); emitter E%d {"
             "emitter_update { spawn(300); int2 Emitter.Texels = int2(%d, %d); int2 Emitter.Tiles = int2(%d, %d); }"
             "particle_spawn { BoxLocation(size: 1.6); Particles.Rotation = random(0, 7);"
             "  Particles.Size = 0.003 * float2(pow(300, random()), pow(300, random()));"
             "  Particles.Scale = Particles.Size.xyx; Particles.Ribbon = Particles.ID / 2;"
             "  Particles.Frame = %d * 0.5 * Particles.ID; }"
             "stage Paint(over: T%d) { int i = Engine.ExecIndex; int2 texels = Emitter.Texels;"
             "  int2 odd = (2 * int2(i %% texels.x, i / texels.x) + 1) * Emitter.Tiles / (2 * texels) %% 2;"
             "  T%d.Color = float4(odd.x, odd.y, 0, 1); }"
             "render %s(texture: T%d, flipbook: int2(%d, %d), blend: additive, material: \"m\") {"
             "  int2 tiles = Emitter.Tiles; int2 frames = (int(Particles.Frame) + int2(0, 1)) %% (tiles.x * tiles.y);"
             "  int2 column = frames %% tiles.x %% 2; int2 row = frames / tiles.x %% 2;"
             "  float2 Render.Expected = lerp(float2(column.x, row.x), float2(column.y, row.y),"
             "                                Particles.Frame - floor(Particles.Frame)); } }",
             index, sheet.width, sheet.height, index, sheet.width, sheet.height, sheet.columns, sheet.rows,
             strcmp(sheet.renderer, "ribbons") != 0, index, index, sheet.renderer, index, sheet.columns, sheet.rows);
}

START_TEST(no_tile_shows_its_neighbour_at_any_size) {
    static const Sheet sheets[] = {
        {"sprites", 256, 256, 4, 4}, {"sprites", 1024, 256, 5, 5}, {"sprites", 10, 9, 7, 6},
        {"meshes", 100, 61, 7, 3},   {"ribbons", 100, 61, 3, 7},
    };
    char source[8192] = "";
    for (int i = 0; i < COUNT(sheets); i++) {
        add_sheet(source, sizeof source, i, sheets[i]);
    }
    write_file("m.glsl", "vec4 material(vec4 color, vec2 uv) {"
                         "    return vec4(distance(color.rg, Render.Expected) < 0.005 ? 0 : 1e4, 1, 0, 1); }");
    Image image = render_in_form(source, _i, "--material m=m.glsl");
    ck_assert_double_eq(total_red(image), 0);
    ck_assert_int_gt(lit_region(image, GREEN).count, 2000);
}
END_TEST

// In each tile, red has stripes one texel wide, green fills the left half, and blue the top half.
START_TEST(a_small_tile_is_the_average_of_its_texels) {
    Image image = render_in_form(
        "target Sheet(size: int2(512, 512)); emitter A { emitter_update { spawn(1); }"
        "stage Paint(over: Sheet) { int2 at = int2(Engine.ExecIndex % 512, Engine.ExecIndex / 512);"
        "  Sheet.Color = float4(at.x % 2, 1 - at.x * 10 / 512 % 2, 1 - at.y * 10 / 512 % 2, 1); }"
        "render sprites(texture: Sheet, flipbook: int2(5, 5)) { Render.Frame = 13; Render.Size = 0.25; } }",
        0, "");
    expect_color(pixel_at(image, 29, 29), 0.5, 1, 1);
    expect_color(pixel_at(image, 34, 29), 0.5, 0, 1);
    expect_color(pixel_at(image, 29, 34), 0.5, 1, 0);
    expect_color(pixel_at(image, 34, 34), 0.5, 0, 0);
}
END_TEST

// There are 16,384 particles in a picture of 256 pixels a side. Each is a quarter of a pixel wide, and lies anywhere
// within a pixel, far from the others. A ribbon joins two, and is about 2 pixels long.
START_TEST(particles_smaller_than_a_pixel_cover_their_area) {
    const double disc = M_PI / 64;
    const struct {
        const char *renderer;
        int form;
        double light;
    } cases[] = {
        {"sprites(blend: opaque)", 0, disc},
        {"sprites(blend: opaque)", 1, disc},
        {"sprites(blend: alpha)", 1, disc / 3},                 // The mean of (1 - r^2)^2 over a disc is 1/3.
        {"ribbons(blend: additive)", 1, 0.25 * 2 * 8 / 15 / 2}, // Its mean over a line is 8/15.
    };
    char source[512];
    snprintf(source, sizeof source,
             "emitter A(capacity: 16384) { emitter_update { spawn(16384); } particle_spawn { int i = Particles.ID;"
             "  Particles.Position.xy = (2 * float2(i %% 128, i / 128) + 0.5 + float2(random(), random())) / 128 - 1;"
             "  Particles.Size = 0.25 / 128; Particles.Ribbon = i / 2; } render %s { } }",
             cases[_i].renderer);
    double light = total_red(render_in_form(source, cases[_i].form, "--size 256x256")) / 16384;
    ck_assert_double_eq_tol(light, cases[_i].light, 0.1 * cases[_i].light);
}
END_TEST

// Discs that are 1.5 times as wide as the spacing of their lattice cover the plane. These are 1.55 pixels wide.
START_TEST(small_opaque_dots_that_overlap_leave_no_holes) {
    Image image = render_in_form("emitter A(capacity: 4096) { emitter_update { spawn(4096); } particle_spawn {"
                                 "  Particles.Position.xy = (float2(Particles.ID % 64, Particles.ID / 64) - 31.5) / 31;"
                                 "  Particles.Size = 1.5 / 31; } render sprites(blend: opaque) { } }",
                                 0, "");
    ck_assert_double_eq_tol(total_red(image), 64 * 64, 1);
}
END_TEST

// Extrapolation to the centre of a pixel would take the UV, the colour and the stream out of their ranges.
START_TEST(a_material_gets_only_values_that_lie_on_the_particle) {
    write_file("m.glsl", "vec4 material(vec4 color, vec2 uv) {"
                         "    vec4 values = vec4(uv, color.b, Render.Odd);"
                         "    return vec4(distance(values, clamp(values, 0, 1)) < 0.3 ? 0 : 1e4, 10, 0, 1); }");
    Image image = render_in_form(
        "emitter A(capacity: 8000) { emitter_update { spawn(8000); } particle_spawn { int pair = Particles.ID / 2;"
        "  Particles.Position.xy = float2(pair % 64, pair / 64) / 33 - 0.96 + 0.01 * float2(random(), Particles.ID % "
        "2);"
        "  Particles.Size = 0.01; Particles.Scale = 0.01; Particles.Ribbon = pair;"
        "  Particles.Color.b = Particles.ID % 2; }"
        "render meshes(blend: opaque, material: \"m\") { float Render.Odd = 0; Render.Position.z = -0.5; }"
        "render ribbons(blend: opaque, material: \"m\") { float Render.Odd = Particles.ID % 2; } }",
        0, "--material m=m.glsl");
    ck_assert_double_eq(total_red(image), 0);
    ck_assert_int_gt(lit_region(image, GREEN).count, 1000);
}
END_TEST

void add_tests(TCase *tests) {
    image_add_fixture(tests);
    tcase_add_loop_test(tests, no_tile_shows_its_neighbour_at_any_size, 0, COUNT(FORMS));
    tcase_add_test(tests, a_small_tile_is_the_average_of_its_texels);
    tcase_add_loop_test(tests, particles_smaller_than_a_pixel_cover_their_area, 0, 4);
    tcase_add_test(tests, small_opaque_dots_that_overlap_leave_no_holes);
    tcase_add_test(tests, a_material_gets_only_values_that_lie_on_the_particle);
}
