// Tests of mote play on a private X server. xdotool sends the input, and the tests read the screen.
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tests/cli/view/image.h"
#include "tests/compiler/scenes/kit.h"
#include "tests/support/text.h"

enum { WIDTH = 640, HEIGHT = 320, MAX_POLLS = 600 }; // Polls are 0.1 s apart. Only a failure uses them all.

// The view has 160 pixels to a metre. The disc moves right by 4 pixels a step, from x = 160 to 480, and then wraps.
#define VIEW "--size 640x320 --fov 0 --camera 0,0,2 --look-at 0,0,0 "
static const char EFFECT[] = "import \"part.mote\"; texture Skin(file: \"skin.png\"); user float height = 0;\n"
                             "emitter A { emitter_update { if (Engine.Step == 1) spawn(1); }\n"
                             "particle_update { int Particles.Steps = Particles.Steps + 1; }\n"
                             "render sprites(texture: Skin) { Render.Size = SIZE;\n"
                             "  Render.Position.xy = float2(Particles.Steps % 80 / 40.0 - 1, User.height); } }\n";

// Each test runs in its own process, so no two tests share these globals.
static pid_t server;
static pid_t viewer;

static pid_t start(const char *line) {
    pid_t child = fork();
    if (child == 0) {
        execlp("bash", "bash", "-c", line, (char *)NULL);
        _exit(127);
    }
    ck_assert_int_gt(child, 0);
    return child;
}

static bool keep_waiting(int *tries, const char *what) {
    ck_assert_msg(++*tries < MAX_POLLS, "it never came true that %s", what);
    nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    return true;
}

#define AWAIT(condition) for (int tries = 0; !(condition) && keep_waiting(&tries, #condition);)

static void write_skin(uint8_t green, uint8_t blue) {
    image_write_png("skin.png", 1, 1, (const uint8_t[]){0, green, blue, 255});
}

static void start_server(void) {
    server = start("exec Xvfb -displayfd 3 -screen 0 640x320x24 -fbdir . -nocursor -noreset 3>display 2>server.log");
    AWAIT(shell("grep -q '[0-9]' display").status == 0) {}
    setenv("DISPLAY", output_of(shell("printf :$(cat display)")), 1);
    setenv("SDL_VIDEODRIVER", "x11", 1);
    write_file("a.mote", EFFECT);
    write_file("part.mote", "const float SIZE = 0.25;");
    write_skin(255, 0);
}

static void stop_server(void) {
    kill(server, SIGTERM);
    waitpid(server, NULL, 0);
}

static bool title_has(const char *part) {
    return strstr(shell("xdotool search --name ' - Mote$' getwindowname").out, part) != NULL;
}

static void xdotool(const char *actions) { output_of(shell("xdotool %s", actions)); }

static void play(const char *flags) {
    char line[256];
    snprintf(line, sizeof line, "exec mote play a.mote " VIEW "%s 2>play.log", flags);
    viewer = start(line);
    AWAIT(title_has("a.mote")) {}
    xdotool("search --name ' - Mote$' windowfocus mousemove 320 160");
}

static void expect_clean_end(void) {
    int status = -1;
    AWAIT(waitpid(viewer, &status, WNOHANG) == viewer) {}
    ck_assert_msg(status == 0, "mote play ended with %d: %s", status, shell("cat play.log").out);
}

static void quit(void) {
    xdotool("key q");
    expect_clean_end();
}

static size_t header_field(const Text *dump, size_t index) {
    const uint8_t *bytes = (const uint8_t *)dump->data + 4 * index;
    return (size_t)bytes[0] << 24 | (size_t)bytes[1] << 16 | (size_t)bytes[2] << 8 | bytes[3];
}

// Reads the screen from Xvfb's XWD file. Only nearly pure red, green and blue are kept, so the grey and orange panels
// come out black.
static Image capture_screen(void) {
    enum { HEADER_SIZE = 0, COLOR_COUNT = 19, COLOR_SIZE = 12 };
    static Image screen;
    screen = screen.pixels ? screen : image_create(WIDTH, HEIGHT);
    Text dump = text_read_file("Xvfb_screen0");
    const uint8_t *from =
        (const uint8_t *)dump.data + header_field(&dump, HEADER_SIZE) + COLOR_SIZE * header_field(&dump, COLOR_COUNT);
    for (uint8_t *to = screen.pixels; to < screen.pixels + (size_t)4 * WIDTH * HEIGHT; to += 4, from += 4) {
        for (int c = RED; c <= BLUE; c++) {
            to[c] = from[(3 - c) % 3] < 40 && from[(4 - c) % 3] < 40 ? from[2 - c] : 0;
        }
    }
    text_release(&dump);
    return screen;
}

static bool disc_is_at(int step, double height) {
    LitRegion disc = lit_region(capture_screen(), GREEN);
    return disc.count > 0 && fabs(disc.x - (160 + 4 * (step % 80))) < 0.6 && fabs(disc.y - 160 * (1 - height)) < 0.6;
}

static int paused_step(void) {
    AWAIT(title_has("paused at step")) {}
    const char *title = output_of(shell("xdotool search --name ' - Mote$' getwindowname"));
    return (int)strtol(strstr(title, "step") + strlen("step"), NULL, 10);
}

static void await_movement(void) {
    AWAIT(lit_region(capture_screen(), GREEN).count > 0) {}
    double x = lit_region(capture_screen(), GREEN).x;
    AWAIT(lit_region(capture_screen(), GREEN).x != x) {}
}

START_TEST(it_plays_pauses_steps_and_restarts) {
    play("");
    await_movement();
    xdotool("key space");
    int step = paused_step();
    AWAIT(disc_is_at(step, 0)) {}
    xdotool("key Right Right Right Left");
    AWAIT(paused_step() == step + 2 && disc_is_at(step + 2, 0)) {}
    xdotool("key r Right");
    AWAIT(paused_step() == 1 && disc_is_at(1, 0)) {}
    xdotool("key space");
    await_movement();
    quit();
}
END_TEST

START_TEST(scrubbing_back_and_forth_reaches_the_state_of_a_plain_run) {
    play("--paused --save-state played");
    xdotool("key shift+Right shift+Right");
    AWAIT(disc_is_at(60, 0)) {}
    xdotool("mousemove 320 306 mousedown 1");
    AWAIT(disc_is_at(30, 0)) {}
    xdotool("mousemove 84 306");
    AWAIT(disc_is_at(7, 0)) {}
    xdotool("mousemove 546 306 mouseup 1");
    AWAIT(disc_is_at(52, 0)) {}
    quit();
    expect_output("mote run a.mote --steps 52 --save-state run >/dev/null; cmp run played", "");
}
END_TEST

START_TEST(a_changed_parameter_shows_at_once_and_is_part_of_the_timeline) {
    play("--paused");
    xdotool("key Right Right equal equal equal minus Right");
    AWAIT(disc_is_at(3, 0.2)) {}
    xdotool("key Left Left");
    AWAIT(disc_is_at(1, 0)) {}
    xdotool("key Right");
    AWAIT(disc_is_at(2, 0.2)) {}
    xdotool("mousemove 560 28 mousedown 1 mousemove 510 28 mouseup 1");
    AWAIT(disc_is_at(2, -0.3)) {}
    quit();
}
END_TEST

START_TEST(the_mouse_orbits_pans_and_zooms) {
    play("--paused");
    xdotool("key shift+Right");
    AWAIT(disc_is_at(30, 0)) {}
    xdotool("mousemove 620 160 mousedown 1 mousemove 20 160 mouseup 1"); // Half a turn.
    AWAIT(disc_is_at(50, 0)) {}
    xdotool("mousedown 3 mousemove 60 120 mouseup 3");
    AWAIT(disc_is_at(60, 0.25)) {}
    xdotool("click 4");
    AWAIT(lit_region(capture_screen(), GREEN).count > 1.2 * 40 * 40) {}
    quit();
}
END_TEST

START_TEST(saving_the_source_an_import_or_an_asset_reloads_it_and_keeps_the_particles) {
    play("--paused");
    xdotool("key shift+Right");
    AWAIT(disc_is_at(30, 0)) {}
    output_of(shell("sed -i 's/User.height)/User.height + 0.5)/' a.mote")); // sed -i replaces the file with a new one.
    AWAIT(disc_is_at(30, 0.5)) {}
    write_file("part.mote", "const float SIZE = 0.50;");
    AWAIT(lit_region(capture_screen(), GREEN).count == 80 * 80) {}
    write_skin(0, 255);
    AWAIT(lit_region(capture_screen(), BLUE).count == 80 * 80) {}
    ck_assert_int_eq(paused_step(), 30);
    quit();
    expect_output("cat play.log", "");
}
END_TEST

START_TEST(saving_a_bound_asset_binds_it_again) {
    image_write_png("bound.png", 1, 1, (const uint8_t[]){0, 0, 255, 255});
    play("--paused --asset Skin=bound.png");
    xdotool("key shift+Right Left");
    AWAIT(lit_region(capture_screen(), BLUE).count == 40 * 40) {}
    write_file("bound.png", "damaged");
    AWAIT(title_has("not reloaded")) {}
    image_write_png("bound.png", 1, 1, (const uint8_t[]){0, 255, 0, 255});
    AWAIT(disc_is_at(29, 0) && !title_has("not reloaded")) {}
    quit();
}
END_TEST

START_TEST(a_reload_that_fails_shows_its_error_while_the_old_effect_plays_on) {
    play("");
    ck_assert_int_eq(lit_region(capture_screen(), RED).count, 0);
    write_file("part.mote", "import \"missing.mote\";");
    AWAIT(title_has("not reloaded") && lit_region(capture_screen(), RED).count > 10000) {}
    expect_contains(output_of(shell("cat play.log")), "part.mote:1:8: error: cannot import 'missing.mote'");
    await_movement();

    write_file("missing.mote", "const float SIZE = 0.5;");
    AWAIT(lit_region(capture_screen(), RED).count == 0 && lit_region(capture_screen(), GREEN).count == 80 * 80) {}
    ck_assert(!title_has("not reloaded"));
    quit();
}
END_TEST

START_TEST(a_fault_is_shown_and_cleared_by_a_reload) {
    write_file("part.mote", "const float SIZE = 0.25; system_update { for (;;) { int System.N = System.N + 1; } }");
    play("");
    AWAIT(lit_region(capture_screen(), RED).count > 10000) {}
    write_file("part.mote", "const float SIZE = 0.25;");
    await_movement();
    quit();
}
END_TEST

// The second file is a blue square, and is placed twice.
START_TEST(several_effects_share_the_timeline_and_have_knobs_and_reloads_of_their_own) {
    image_write_png("blue.png", 1, 1, (const uint8_t[]){0, 0, 255, 255});
    write_file("b.mote", "texture Skin(file: \"blue.png\"); user float side = 0;"
                         "emitter B { emitter_update { if (Engine.Step == 1) spawn(1); }"
                         "render sprites(texture: Skin) { Render.Size = 0.25; Render.Position.x += User.side; } }");
    output_of(shell("mote build b.mote --textures external -o b.mtfx"));
    play("--paused b.mtfx --at -1,-0.5,0 b.mtfx --at 1,-0.5,0");
    AWAIT(title_has("a.mote and 2 more")) {}
    xdotool("key shift+Right Up equal equal");
    AWAIT(disc_is_at(30, 0) && lit_region(capture_screen(), BLUE).right == 320 + 192 + 20) {}
    ck_assert_int_eq(lit_region(capture_screen(), BLUE).left, 160 - 20);
    xdotool("key Left");
    AWAIT(disc_is_at(29, 0) && lit_region(capture_screen(), BLUE).right == 320 + 160 + 20) {}

    output_of(shell("sed -i s/0.25/0.5/ b.mote; mote build b.mote --textures external -o b.mtfx"));
    AWAIT(lit_region(capture_screen(), BLUE).count == 2 * 80 * 80) {}
    image_write_png("blue.png", 1, 1, (const uint8_t[]){255, 0, 0, 255});
    AWAIT(lit_region(capture_screen(), RED).count == 2 * 80 * 80 && disc_is_at(29, 0)) {}

    // A good reload of one file leaves the error of another on show.
    write_file("part.mote", "wrong");
    AWAIT(title_has("not reloaded")) {}
    xdotool("key h");
    image_write_png("blue.png", 1, 1, (const uint8_t[]){0, 0, 255, 255});
    AWAIT(lit_region(capture_screen(), RED).count == 0 && lit_region(capture_screen(), BLUE).count > 0) {}
    ck_assert(title_has("not reloaded"));
    quit();
}
END_TEST

#ifdef MOTE_TEST_SCENES
// The disc follows the first corner of the arm, which Bend moves by 4 pixels a step.
START_TEST(an_animation_follows_scrubbing_and_reloads) {
    output_of(shell("cp '%s' a.fbx", ARM_FBX));
    write_file("a.mote", "mesh Arm(file: \"a.fbx\"); texture Skin(file: \"skin.png\");"
                         "emitter A { emitter_update { if (Engine.Step == 1) spawn(1); }"
                         "render sprites(texture: Skin) { Render.Size = 0.25;"
                         "    Render.Position = Arm.at(float3(0)).Position - float3(0.75, 0, 0); } }");
    play("--paused --animate Arm --dt 1/40");
    xdotool("key shift+Right");
    AWAIT(disc_is_at(30, 0)) {}
    xdotool("key Left Left");
    AWAIT(disc_is_at(28, 0)) {}
    output_of(shell("sed -i 's/a: 0,100/a: 0,50/' a.fbx"));
    AWAIT(disc_is_at(14, 0)) {}
    xdotool("key r Right Right");
    AWAIT(disc_is_at(1, 0)) {}
    quit();
    expect_output("cat play.log", "");
}
END_TEST
#endif

START_TEST(with_steps_it_closes_by_itself) {
    expect_output("mote play a.mote --size 64x64 --steps 9 --velocity 1,0,0 --save-state played;"
                  "mote run a.mote --steps 9 --velocity 1,0,0 --save-state run >/dev/null; cmp run played",
                  "");
}
END_TEST

void add_tests(TCase *tests) {
    image_add_fixture(tests);
    tcase_add_checked_fixture(tests, start_server, stop_server);
    tcase_add_test(tests, it_plays_pauses_steps_and_restarts);
    tcase_add_test(tests, scrubbing_back_and_forth_reaches_the_state_of_a_plain_run);
    tcase_add_test(tests, a_changed_parameter_shows_at_once_and_is_part_of_the_timeline);
    tcase_add_test(tests, the_mouse_orbits_pans_and_zooms);
    tcase_add_test(tests, saving_the_source_an_import_or_an_asset_reloads_it_and_keeps_the_particles);
    tcase_add_test(tests, saving_a_bound_asset_binds_it_again);
    tcase_add_test(tests, a_reload_that_fails_shows_its_error_while_the_old_effect_plays_on);
    tcase_add_test(tests, a_fault_is_shown_and_cleared_by_a_reload);
    tcase_add_test(tests, several_effects_share_the_timeline_and_have_knobs_and_reloads_of_their_own);
#ifdef MOTE_TEST_SCENES
    tcase_add_test(tests, an_animation_follows_scrubbing_and_reloads);
#endif
    tcase_add_test(tests, with_steps_it_closes_by_itself);
}
