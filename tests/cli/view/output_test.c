// Tests of mote render's camera, its output files and its error messages.
#include <math.h>
#include <stdio.h>

#include "tests/cli/view/image.h"

// A red disc that goes right by a quarter of a metre in each step, past a green one that stands still.
static const char MOVER[] = "emitter A { emitter_update { if (Engine.Step == 1) spawn(2); }"
                            "render sprites(blend: opaque) { int i = Particles.ID; Render.Size = 0.25;"
                            "  Render.Position.xy = i == 0 ? float2(0.25 * Engine.Step - 1, 0.5) : float2(0, -0.5);"
                            "  Render.Color.rgb = float3(1 - i, i, 0); } }";

static void write_mover(void) { write_file("mover.mote", MOVER); }

static Image frame_numbered(int number) {
    char path[32];
    snprintf(path, sizeof path, "f%04d.png", number);
    return image_read_png(path);
}

static void expect_mover_at_step(Image image, int step) {
    ck_assert_double_eq_tol(lit_region(image, RED).x, 8 * step, 0.6);
}

// The camera

static const char *const FRAMINGS[] = {
    "--set scale=1", "--set scale=1e-3", "--set scale=1e6", "--position 500,-300,40",
    "--size 60x200", "--fov 0",          "--fov 100",       "--orbit 20,25",
};

START_TEST(the_camera_frames_all_particles_on_a_dark_background) {
    char flags[128];
    snprintf(flags, sizeof flags, "--size 160x120 %s", FRAMINGS[_i]);
    Image image = render_source(
        "user float scale = 1; emitter A { emitter_update { spawn(3); }"
        "render sprites(blend: opaque) { int i = Particles.ID; Render.Color.rgb = 0; Render.Color[i] = 1;"
        "  Render.Position += User.scale * (i == 0 ? float3(-3, 0, 1) : i == 1 ? float3(3, 0, -1) : float3(0, 4, 0));"
        "  Render.Visible = distance(Engine.Owner.Position, Engine.Camera.Position) < 100 * User.scale;"
        "  Render.Size = User.scale; } }",
        flags);
    LitRegion discs[] = {lit_region(image, RED), lit_region(image, GREEN), lit_region(image, BLUE)};
    for (int i = 0; i < 3; i++) {
        ck_assert(discs[i].count > 10 && discs[i].left > 0 && discs[i].top > 0);
        ck_assert(discs[i].right < image.width && discs[i].bottom < image.height);
    }
    ck_assert(discs[RED].x < discs[BLUE].x && discs[BLUE].x < discs[GREEN].x && discs[BLUE].y < discs[RED].y);
    ck_assert_double_gt(discs[GREEN].right - discs[RED].left, 0.5 * image.width);
    expect_color(pixel_at(image, 0, 0), 0, 0, 0);
    ck_assert_int_eq(image.channels, 3);
}
END_TEST

START_TEST(the_camera_goes_where_the_flags_say) {
    // From behind, right is left. At 90 degrees and 1 metre, the picture is 2 metres high.
    Image behind = render_source(MOVER, "--size 64x64 --camera 0,0,-1 --look-at 0,0,0 --fov 90");
    ck_assert_double_eq_tol(lit_region(behind, RED).x, 56, 0.6);
    ck_assert_double_eq_tol(lit_region(behind, RED).y, 16, 0.6);
    ck_assert_double_eq_tol(lit_region(render_source(MOVER, PLAIN_VIEW " --zoom 0.5"), RED).x, 20, 0.6);

    Image above = render_source(MOVER, "--size 64x64 --orbit 0,90 --fov 0");
    ck_assert_double_eq_tol(lit_region(above, RED).y, lit_region(above, GREEN).y, 0.1);
    ck_assert_double_lt(lit_region(above, RED).x, lit_region(above, GREEN).x);
}
END_TEST

START_TEST(with_no_particles_the_picture_is_the_background) {
    Image image = render_source(MOVER, "--steps 0 --size 5x3 --background '#336699'");
    for (int i = 0; i < 15; i++) {
        ck_assert_mem_eq(&image.pixels[4 * (size_t)i], ((const uint8_t[]){0x33, 0x66, 0x99, 0xff}), 4);
    }
}
END_TEST

// Files

START_TEST(a_sequence_has_a_file_for_each_frame) {
    expect_output("mote render mover.mote -o f%04d.png --steps 7 --skip 1 --every 2 " PLAIN_VIEW "; ls f*",
                  "f0001.png\nf0002.png\nf0003.png\n");
    for (int frame = 1; frame <= 3; frame++) {
        expect_mover_at_step(frame_numbered(frame), 1 + 2 * frame);
    }
    expect_output("mote render mover.mote -o '50%.png' --size 8x8; ls 5*", "50%.png\n");
}
END_TEST

START_TEST(the_camera_holds_still_and_sees_every_frame) {
    expect_output("mote render mover.mote -o f%04d.png --steps 12 --size 128x64", "");
    LitRegion still = lit_region(frame_numbered(1), GREEN);
    for (int frame = 1; frame <= 12; frame++) {
        Image image = frame_numbered(frame);
        ck_assert(lit_region(image, GREEN).x == still.x && lit_region(image, GREEN).count == still.count);
        ck_assert_double_eq_tol(lit_region(image, RED).count, still.count, 0.2 * still.count);
    }
}
END_TEST

START_TEST(a_sequence_rendered_in_parts_gives_the_same_files) {
    expect_output(
        "mkdir whole parts; draw() { mote render examples/fireworks.mote --steps 150 --every 25 --size 48x48 $*; };"
        "draw -o whole/%d.png; draw -o parts/%d.png --frames 3:6; ls parts;"
        "draw -o parts/%d.png --frames 1:2 --threads 1; diff -r whole parts",
        "3.png\n4.png\n5.png\n6.png\n");
}
END_TEST

START_TEST(an_animation_has_its_frames_and_keeps_time) {
    Image frames[7];
    expect_output("mote render mover.mote -o a.webp --steps 7 " PLAIN_VIEW, "");
    ck_assert_int_eq(image_read_webp("a.webp", frames, 7), 7);
    for (int i = 0; i < 7; i++) {
        expect_mover_at_step(frames[i], i + 1);
        ck_assert_int_eq(frames[i].end, lround((i + 1) * 1000.0 / 60));
    }
    expect_output("mote render mover.mote -o a.WEBP --steps 6 --every 3 --dt 0.1 --quality 100 " PLAIN_VIEW, "");
    ck_assert_int_eq(image_read_webp("a.WEBP", frames, 2), 2);
    ck_assert_int_eq(frames[1].end, 600);
    ck_assert_int_eq(image_difference(frames[1], render_source(MOVER, PLAIN_VIEW " --steps 6")), 0);
}
END_TEST

START_TEST(a_sheet_runs_along_rows_and_has_straight_alpha) {
    Image sheet = render_source("emitter A { emitter_update { if (Engine.Step == 1) spawn(1); }"
                                "render sprites { Render.Color = float4(Engine.Step / 12.0, 1, 0, 0.5); } }",
                                "--steps 12 --sheet 3x2 --size 120x80");
    ck_assert(sheet.width == 120 && sheet.height == 80 && sheet.channels == 4);
    for (int i = 0; i < 6; i++) {
        Color middle = pixel_at(sheet, 40 * (i % 3) + 20, 40 * (i / 3) + 20);
        expect_color(middle, (i + 1) / 6.0, 1, 0);
        ck_assert_double_eq_tol(middle.a, 0.5, 0.02);
        ck_assert_double_eq(pixel_at(sheet, 40 * (i % 3), 40 * (i / 3) + 20).a, 0);
    }
}
END_TEST

START_TEST(added_light_survives_a_transparent_background) {
    Image image = render_source("emitter A { emitter_update { spawn(1); }"
                                "render sprites(blend: additive) { Render.Color.rgb = float3(0.5, 0.25, 0); } }",
                                PLAIN_VIEW " --background transparent");
    Color light = color_at(image, 0, 0);
    expect_color(((Color){light.r * light.a, light.g * light.a, light.b, 1}), 0.5, 0.25, 0);
    ck_assert_double_eq(color_at(image, 0.9, 0).a, 0);
}
END_TEST

START_TEST(every_form_and_back_end_draws_the_same_bytes) {
    expect_output("draw() { mote render $* --steps 130 --size 64x64 -o b.png; cmp a.png b.png; };"
                  "f=examples/fireworks.mote; mote render $f --steps 130 --size 64x64 -o a.png;"
                  "mote build $f -o f.mtfx; draw f.mtfx; draw $f --backend reference",
                  "");
#if MOTE_TEST_OPENCL
    expect_output("mote render f.mtfx --steps 130 --size 64x64 --backend opencl -o b.png; cmp a.png b.png", "");
#endif
    ck_assert_int_gt(lit_region(image_read_png("a.png"), RED).count, 10);
}
END_TEST

START_TEST(drawing_changes_no_state) {
    expect_output("f='examples/fireworks.mote --steps 101'; mote run $f --save-state run >/dev/null;"
                  "mote render $f --every 20 --size 16x16 -o a.webp --save-state render; cmp run render",
                  "");
}
END_TEST

// Failures

static const struct {
    const char *flags;
    int status;
    const char *message;
} MISTAKES[] = {
    {"", 2, "render needs a file to write"},
    {"-o a.gif", 2, "ends in .png or .webp"},
    {"-o a.png --size 640", 2, "--size takes two whole numbers"},
    {"-o a.png --size 0x5", 2, "--size takes two whole numbers"},
    {"-o a.png --size 99999x99999", 2, "from 1 to 16383"},
    {"-o a.png --sheet 8x", 2, "--sheet takes two whole numbers"},
    {"-o a.png --sheet 8x8 --size 4x4", 2, "less than a pixel"},
    {"-o a.png --sheet 2x2 --every 2", 2, "--every is not for a sheet"},
    {"-o a%d.png --sheet 2x2", 2, "needs no frame number"},
    {"-o a%d%d.png", 2, "two places"},
    {"-o a.png --every 2", 2, "--every is for several frames"},
    {"-o a.png --quality 50", 2, "--quality is for WebP"},
    {"-o a.webp --steps 0", 2, "no frame to draw"},
    {"-o a%d.png --frames 5:61", 2, "within 1:60"},
    {"-o a%d.png --frames 5:4", 2, "--frames takes"},
    {"-o a.png --background 2,0,0", 2, "--background takes"},
    {"-o a.png --tone warm", 2, "soft or clip"},
    {"-o a.png --fov nan", 2, "--fov takes a number"},
    {"-o a.png --orbit 0,91", 2, "--orbit takes"},
    {"-o a.png --orbit 0,0 --camera 0,0,1", 2, "give one of them"},
    {"-o a.png --material m", 2, "--material takes NAME=FILE"},
    {"-o a.png --material m=missing.glsl", 1, "cannot read 'missing.glsl'"},
    {"-o nowhere/a%d.png", 1, "cannot write 'nowhere/a1.png'"},
};

START_TEST(a_mistake_is_named_and_nothing_is_written) {
    expect_failed(shell("mote render mover.mote %s", MISTAKES[_i].flags), MISTAKES[_i].status, MISTAKES[_i].message);
    expect_output("ls -A", "examples\nmover.mote\n");
}
END_TEST

START_TEST(a_failure_leaves_the_old_file) {
    write_file("fault.mote", "emitter A { emitter_update { spawn(1); }"
                             "particle_update { for (; Engine.Step > 3;) Particles.Position.x += 1; }"
                             "render sprites(material: \"m\") { } }");
    write_file("m.glsl", "vec4 material(vec4 color, vec2 uv) {\n    return Render.Missing;\n}");
    write_file("a.webp", "old");
    expect_failure("mote render fault.mote -o a.webp " PLAIN_VIEW, 1, "passed the limit");
    expect_failure("mote render fault.mote -o a.webp --material m=m.glsl", 1, "material 'm' does not build");
    expect_output("cat a.webp", "old");
}
END_TEST

START_TEST(a_texture_is_never_written_over) {
    expect_failure("cp examples/{blur.mote,checker.png} .; mote render blur.mote -o checker.png", 1, "is an input");
    expect_output("cmp checker.png examples/checker.png", "");
}
END_TEST

// With no vendor library to load, libglvnd provides no OpenGL.
#define NO_OPENGL "unset DISPLAY WAYLAND_DISPLAY; export __EGL_VENDOR_LIBRARY_FILENAMES=/dev/null; "

START_TEST(with_no_opengl_it_says_what_to_install_and_the_rest_works) {
    expect_failure(NO_OPENGL "mote render mover.mote -o a.png", 1, "libgl1-mesa-dri");
    expect_failure(NO_OPENGL "SDL_VIDEODRIVER=offscreen mote play mover.mote", 1, "libgl1-mesa-dri");
    expect_failure(NO_OPENGL "mote play mover.mote", 1, "there is no display");
    expect_output(NO_OPENGL "mote run mover.mote; ls", "A: alive 2, born 2, dropped 0\nexamples\nmover.mote\n");
}
END_TEST

START_TEST(only_play_and_render_need_sdl) {
    write_file("libSDL2-2.0.so.0", "");
    expect_failure("LD_LIBRARY_PATH=. mote render mover.mote -o a.png", 1, "libsdl2-2.0-0");
    expect_output("LD_LIBRARY_PATH=. mote check mover.mote", "");
}
END_TEST

void add_tests(TCase *tests) {
    image_add_fixture(tests);
    tcase_add_checked_fixture(tests, write_mover, NULL);
    tcase_add_loop_test(tests, the_camera_frames_all_particles_on_a_dark_background, 0, COUNT(FRAMINGS));
    tcase_add_test(tests, the_camera_goes_where_the_flags_say);
    tcase_add_test(tests, with_no_particles_the_picture_is_the_background);
    tcase_add_test(tests, a_sequence_has_a_file_for_each_frame);
    tcase_add_test(tests, the_camera_holds_still_and_sees_every_frame);
    tcase_add_test(tests, a_sequence_rendered_in_parts_gives_the_same_files);
    tcase_add_test(tests, an_animation_has_its_frames_and_keeps_time);
    tcase_add_test(tests, a_sheet_runs_along_rows_and_has_straight_alpha);
    tcase_add_test(tests, added_light_survives_a_transparent_background);
    tcase_add_test(tests, every_form_and_back_end_draws_the_same_bytes);
    tcase_add_test(tests, drawing_changes_no_state);
    tcase_add_loop_test(tests, a_mistake_is_named_and_nothing_is_written, 0, COUNT(MISTAKES));
    tcase_add_test(tests, a_failure_leaves_the_old_file);
    tcase_add_test(tests, a_texture_is_never_written_over);
    tcase_add_test(tests, with_no_opengl_it_says_what_to_install_and_the_rest_works);
    tcase_add_test(tests, only_play_and_render_need_sdl);
}
