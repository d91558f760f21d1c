// Iterations over a grid alternate between ping-pong buffers, and that never shows in a result.
#include "tests/support/play.h"
#include "tests/support/suite.h"

enum { WIDTH = 40, HEIGHT = 30, CELLS = WIDTH * HEIGHT, STEPS = 3, INSTANCES = 3 };

// One channel is written on every path, one on some, one in a loop that reads it, and one is never read by others.
static const char TEXT[] =
    "user int rounds = 0;\n"
    "user int endless_round = -1;\n"
    "grid G(size: int2(40, 30), edge: wrap) { int Always; int Some; int Looped; int Own; }\n"
    "emitter E(capacity: 0) {\n"
    "    stage Start(over: G, once: true) { G.Always = Engine.ExecIndex; }\n"
    "    stage Turn(over: G, iterations: User.rounds) {\n"
    "        int2 c = Engine.Cell;\n"
    "        G.Own += G.Always + G.Some;\n"
    "        G.Always = G[c + int2(1, 0)].Always + G.Always % 3;\n"
    "        if (G.Always % 2 == 0) G.Some = G[c + int2(0, 1)].Some + G.Always;\n"
    "        for (int i = 0; i < c.x % 3; i++) G.Looped += G[c - int2(1, 0)].Looped % 5 + 1;\n"
    "        for (; Engine.Iteration == User.endless_round && Engine.ExecIndex == 0;) G.Own += 1;\n"
    "    }\n"
    "}\n";

typedef struct Cells {
    int always[CELLS];
    int some[CELLS];
    int looped[CELLS];
    int own[CELLS];
} Cells;

static void iterate(Cells *cells) {
    const Cells old = *cells;
    for (int i = 0; i < CELLS; i++) {
        int x = i % WIDTH;
        cells->own[i] += old.always[i] + old.some[i];
        cells->always[i] = old.always[i - x + (x + 1) % WIDTH] + old.always[i] % 3;
        if (cells->always[i] % 2 == 0) {
            cells->some[i] = old.some[(i + WIDTH) % CELLS] + cells->always[i];
        }
        cells->looped[i] += x % 3 * (old.looped[i - x + (x + WIDTH - 1) % WIDTH] % 5 + 1);
    }
}

static void assert_channel(Play *play, const char *name, const int *expected) {
    Values values = play_read(play, "G", name);
    int wrong = 0;
    for (int i = 0; i < CELLS; i++) {
        wrong += values.at[i] != expected[i];
    }
    ck_assert_msg(wrong == 0, "%s: %d cells of %s are wrong", play->name, wrong, name);
}

static void play_rounds(Play *play, void *context) {
    const int *rounds = context;
    MoteInstance instances[INSTANCES];
    for (int i = 0; i < INSTANCES; i++) {
        if (i > 0) {
            play_add_instance(play, 0);
        }
        instances[i] = play->instance;
        play_set(play, "rounds", rounds[i]);
    }
    play_steps(play, STEPS, 1);
    for (int i = 0; i < INSTANCES; i++) {
        Cells cells = {0};
        for (int cell = 0; cell < CELLS; cell++) {
            cells.always[cell] = cell;
        }
        for (int round = 0; round < STEPS * rounds[i]; round++) {
            iterate(&cells);
        }
        play->instance = instances[i];
        assert_channel(play, "Always", cells.always);
        assert_channel(play, "Some", cells.some);
        assert_channel(play, "Looped", cells.looped);
        assert_channel(play, "Own", cells.own);
    }
}

static int ROUNDS[][INSTANCES] = {{1, 1, 1}, {2, 2, 2}, {5, 5, 5}, {4, 0, 2}, {3, 6, 1}, {2, 3, 7}};

START_TEST(each_instance_ends_its_iterations_with_its_cells_in_place) {
    play_on(configurations_on_processor(), source_text(TEXT), play_rounds, ROUNDS[_i]);
}
END_TEST

START_TEST(an_instance_that_faults_between_iterations_leaves_the_others_intact) {
    Play play = play_begin(source_text(TEXT), configuration_fastest());
    MoteInstance faulting = play.instance;
    play_set(&play, "rounds", 4);
    play_set(&play, "endless_round", _i);
    play_add_instance(&play, 0);
    play_rounds(&play, (int[INSTANCES]){4, 3, 4});
    ck_assert(mote_instance_status(play.world, faulting).faulted);
    play_end(&play);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, an_instance_that_faults_between_iterations_leaves_the_others_intact, 0, 2);
    tcase_add_loop_test(tests, each_instance_ends_its_iterations_with_its_cells_in_place, 0,
                        sizeof ROUNDS / sizeof *ROUNDS);
}
