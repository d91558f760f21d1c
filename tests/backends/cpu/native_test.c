// Programs at the limits of the code generator. Each must give the reference's bits in every configuration.
#include <stdio.h>
#include <string.h>

#include "tests/support/play.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"

#define FRAME (1.0f / 60.0f)
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

static void play_some_steps(Play *play, void *steps) {
    play_steps(play, *(const int *)steps, FRAME);
    ck_assert_msg(!mote_instance_fault(play->world, play->instance, NULL), "%s", play->name);
}

static void play_on_processor(const char *text, int steps) {
    play_on(configurations_on_processor(), source_text(text), play_some_steps, &steps);
}

// Each variant has what comes before and after a pass that changes every value with the next.
static const char *const AROUND[][2] = {
    {"", ""},
    {"for (int i = 0; i < User.passes; i++) {", "}"},
    {"for (int i = 0; i < Particles.ID % 5; i++) { if (v0 > 9) break;", "}"},
    {"if (Particles.ID % 40 < 3) { for (int i = 0; i < User.passes; i++) { if (v1 < v2) {", "} else { v3 = v4; } } }"},
};

// The largest has more live values than any target has registers, and more columns than it has pointers.
START_TEST(values_are_spilled_and_carried_through_loops) {
    static const int sizes[] = {6, 15, 31, 70};
    const int count = sizes[_i % COUNT(sizes)];
    Text text = {0};
    text_print(&text, "user int passes = 3;\n"
                      "emitter E(capacity: 999) {\n"
                      "    emitter_update { spawn(77); }\n"
                      "    particle_spawn {\n");
    for (int i = 0; i < count; i++) {
        text_print(&text, "float Particles.A%d = 0;\n", i);
    }
    text_print(&text, "} particle_update {\n");
    for (int i = 0; i < count; i++) {
        text_print(&text, "float v%d = Particles.A%d + random();\n", i, i);
    }
    text_print(&text, "%s float first = v0;\n", AROUND[_i / COUNT(sizes)][0]);
    for (int i = 0; i + 1 < count; i++) {
        text_print(&text, "v%d = v%d", i, i + 1);
        text_print(&text, i % 4 == 3 ? ";\n" : " + v%d * 0.%d;\n", i, i + 1);
    }
    text_print(&text, "v%d = first; %s\n", count - 1, AROUND[_i / COUNT(sizes)][1]);
    for (int i = 0; i < count; i++) {
        text_print(&text, "Particles.A%d = frac(v%d);\n", i, count - 1 - i);
    }
    text_print(&text, "} }");
    play_on_processor(text.data, 4);
    text_release(&text);
}
END_TEST

// The longer one is past the limit for native code, and the shorter is cut into several fragments.
START_TEST(a_very_long_program_is_divided_or_interpreted) {
    Text text = {0};
    text_print(&text, "emitter E(capacity: 99) { emitter_update { spawn(33); }\n"
                      "    particle_update { float x = random(); float y = Particles.Age;\n");
    for (int i = 0; i < (_i == 0 ? 500 : 2000); i++) {
        text_print(&text, "x = frac(x * %d.5 + y);\n", i);
    }
    text_print(&text, "Particles.Position.x = x; } }");
    play_on_processor(text.data, 3);
    text_release(&text);
}
END_TEST

// Long blocks cover the inside of a grid, and short ones its edges.
START_TEST(stencils_of_large_grids_are_right_at_every_edge) {
    static const char *const sizes[] = {"int3(173, 110, 1)", "int3(16, 70, 4)", "int3(1, 1500, 2)", "int3(1100, 3, 3)"};
    static const char *const edges[] = {"clamp", "wrap", "zero"};
    char text[1024];
    snprintf(text, sizeof text,
             "grid G(size: %s, edge: %s) { float V; }\n"
             "emitter E(capacity: 0) {\n"
             "    stage Fill(over: G, once: true) { G.V = random(); }\n"
             "    stage Mix(over: G, iterations: 2) {\n"
             "        int3 c = Engine.Cell;\n"
             "        G.V = G[c + int3(1, 0, 0)].V - G[c + int3(-1, 1, 0)].V * 0.5 + G[c + int3(0, -1, 0)].V * 0.25;\n"
             "    }\n"
             "    stage Deep(over: G) { G.V += G[Engine.Cell + int3(0, 0, 1)].V - G[Engine.Cell - int3(1, 2, 0)].V; }\n"
             "}",
             sizes[_i / COUNT(edges)], edges[_i % COUNT(edges)]);
    play_on_processor(text, 1);
}
END_TEST

static void count_survivors(Play *play, void *context) {
    (void)context;
    enum { BORN = 40001, STEPS = 9 };
    play_steps(play, STEPS, 1);
    Values ids = play_read(play, "E", "ID");
    Values positions = play_read(play, "E", "Position");
    size_t row = 0;
    for (int id = 0; id < BORN; id++) {
        if (id * 7 % 23 >= STEPS && (row >= ids.rows || ids.at[row] != id || positions.at[3 * row++] != STEPS)) {
            ck_abort_msg("%s has lost particle %d or a step of it", play->name, id);
        }
    }
    ck_assert_uint_eq(ids.rows, row);
}

START_TEST(long_blocks_kill_the_right_particles_and_update_the_rest_once) {
    play_on(configurations_on_processor(),
            source_text(
                "emitter E(capacity: 50000) {\n"
                "    emitter_update { if (Engine.Step == 1) spawn(40001); }\n"
                "    particle_spawn { float Particles.Last = Particles.ID * 7 % 23; }\n"
                "    particle_update { if (Particles.Position.x >= Particles.Last) kill; Particles.Position.x += 1; }\n"
                "}"),
            count_survivors, NULL);
}
END_TEST

static void expect_loop_fault(Play *play, void *context) {
    (void)context;
    MoteError reason;
    play_steps(play, 1, FRAME);
    ck_assert_msg(mote_instance_fault(play->world, play->instance, &reason), "%s", play->name);
    ck_assert_ptr_nonnull(strstr(reason.message, "loop"));
}

START_TEST(generated_code_leaves_a_loop_that_never_ends) {
    static const char *const loops[] = {
        "for (int i = 0; i < User.one; i *= 2) x += 1;",
        "for (int i = Particles.ID == 70 ? 0 : 1; i < 9; i *= 2) x += 1;",
        "for (int j = 0; j < 2; j *= User.one) for (int i = 0; i < User.one; i++) x += 1;",
    };
    char text[512];
    snprintf(text, sizeof text,
             "user int one = 1;\n"
             "emitter E(capacity: 99) { emitter_update { spawn(71); }\n"
             "    particle_update { float x = random(); %s Particles.Position.x = x; } }",
             loops[_i]);
    play_on(configurations_main(), source_text(text), expect_loop_fault, NULL);
}
END_TEST

// The inner loop ends in its first pass, so that it counts none. With the right fuel, it meets every checkpoint.
START_TEST(an_inner_loop_notices_that_the_loop_around_it_never_ends) {
    char text[768];
    snprintf(text, sizeof text,
             "version 2;\n"
             "emitter E(capacity: 16) {\n"
             "    emitter_update { spawn 1, 0 }\n"
             "    particle_spawn { mov int Particles.S, 0 }\n"
             "    stage Spin {\n"
             "        gt bool Local.forever, Engine.Step, 0\n"
             "        ge bool Local.leaves, Particles.S, 0\n"
             "        %s\n"
             "        loop\n while Local.forever\n"
             "            loop\n while Local.leaves\n break Local.leaves\n end\n"
             "        end\n"
             "    }\n"
             "}\n",
             _i == 0 ? "" : "loop\n while Local.leaves\n break Local.leaves\n end");
    MoteCompileDesc source = source_text(text);
    source.form = MOTE_SOURCE_ASSEMBLY;
    play_on(configurations_main(), source, expect_loop_fault, NULL);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, values_are_spilled_and_carried_through_loops, 0, 4 * COUNT(AROUND));
    tcase_add_loop_test(tests, a_very_long_program_is_divided_or_interpreted, 0, 2);
    tcase_add_loop_test(tests, stencils_of_large_grids_are_right_at_every_edge, 0, 12);
    tcase_add_test(tests, long_blocks_kill_the_right_particles_and_update_the_rest_once);
    tcase_add_loop_test(tests, generated_code_leaves_a_loop_that_never_ends, 0, 3);
    tcase_add_loop_test(tests, an_inner_loop_notices_that_the_loop_around_it_never_ends, 0, 2);
}
