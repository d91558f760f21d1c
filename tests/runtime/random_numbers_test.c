// Tests what a random number depends on, and what it does not.
#include <math.h>

#include "tests/support/play.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"

enum { COUNT = 4096, MAX_SERIES = 64 };

// A number for each of COUNT particles or cells.
typedef struct Series {
    const char *name;
    const double *at;
    size_t stride;
} Series;

typedef struct Collection {
    Series items[MAX_SERIES];
    int count;
} Collection;

static void collect(Collection *collection, Play *play, const char *table, const char *name) {
    Values values = play_read(play, table, name);
    ck_assert_uint_eq(values.rows, COUNT);
    for (size_t c = 0; c < values.width; c++) {
        collection->items[collection->count++] = (Series){name, values.at + c, values.width};
    }
}

// Returns the correlation of two series that are uniform from 0 to 1, with `b` shifted by `shift` elements.
static double correlation(Series a, Series b, size_t shift) {
    double sum = 0;
    for (size_t i = 0; i < COUNT; i++) {
        sum += (a.at[i * a.stride] - 0.5) * (b.at[(i + shift) % COUNT * b.stride] - 0.5);
    }
    return sum / COUNT * 12;
}

// Returns Pearson's chi-squared statistic over 16 equal bins, which is 15 on average for uniform numbers.
static double chi_squared(Series series) {
    double bins[16] = {0};
    for (size_t i = 0; i < COUNT; i++) {
        bins[(int)(series.at[i * series.stride] * 16)]++;
    }
    double sum = 0;
    for (int i = 0; i < 16; i++) {
        sum += pow(bins[i] - COUNT / 16.0, 2) / (COUNT / 16.0);
    }
    return sum;
}

static const char EVERY_DIFFERENCE[] =
    "grid G(size: int2(64, 64)) { float Value; }"
    "float draw() { return random(); }"
    "module Draw() { float Particles.Module.Value = random(); }"
    "module Outer() { Draw(); }"
    "emitter E(capacity: 4096) {"
    "    emitter_update { spawn(4096); finish; }"
    "    particle_spawn { float Particles.Born = random(); }"
    "    particle_update {"
    "        float Particles.Updated = random();"
    "        float3 Particles.Vector = random(float3(0), float3(1));"
    "        float2 Particles.Calls = float2(draw(), draw());"
    "        float4 Particles.Loops;"
    "        for (int i = 0; i < 2; i++)"
    "            for (int j = 0; j < 2; j++) Particles.Loops = float4(Particles.Loops.yzw, draw());"
    "        Draw(); Draw(); Outer();"
    "    }"
    "    repeat(times: 2) {"
    "        stage Runs(iterations: 2) { float4 Particles.Runs = float4(Particles.Runs.yzw, random()); }"
    "    }"
    "    stage Other { float Particles.Other = random(); }"
    "    stage Cells(over: G) { G.Value = random(); }"
    "}"
    "emitter F(capacity: 4096) {"
    "    emitter_update { spawn(4096); finish; }"
    "    particle_spawn { float Particles.Born = random(); }"
    "}";

static void correlate_all(Play *play, void *context) {
    (void)context;
    static const char *const names[] = {"Born",       "Updated",       "Vector",           "Calls", "Loops",
                                        "Draw.Value", "Draw001.Value", "Outer.Draw.Value", "Runs",  "Other"};
    Collection all = {0};
    play_steps(play, 1, 1);
    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++) {
        collect(&all, play, "E", names[i]);
    }
    collect(&all, play, "F", "Born");
    collect(&all, play, "G", "Value");
    for (uint32_t seed = 0; seed < 4; seed++) {
        play_restart(play, seed);
        play_steps(play, 2, 1);
        collect(&all, play, "E", "Updated");
        collect(&all, play, "G", "Value");
        if (seed > 0) {
            collect(&all, play, "E", "Born");
        }
    }
    for (int a = 0; a < all.count; a++) {
        ck_assert_msg(chi_squared(all.items[a]) < 50, "%s is not uniform", all.items[a].name);
        for (int b = 0; b < all.count; b++) {
            // Chance gives 1/64 or so. The shift finds keys that only add the particle's ID to something else.
            double worst = fmax(a != b ? fabs(correlation(all.items[a], all.items[b], 0)) : 0,
                                fabs(correlation(all.items[a], all.items[b], 1)));
            ck_assert_msg(worst < 5.0 / 64, "%s and %s correlate by %g", all.items[a].name, all.items[b].name, worst);
        }
    }
}

START_TEST(draws_that_differ_in_any_way_are_uniform_and_uncorrelated) {
    play_on(configurations_main(), source_text(EVERY_DIFFERENCE), correlate_all, NULL);
}
END_TEST

START_TEST(system_and_emitter_draws_are_uncorrelated_between_seeds) {
    static double draws[COUNT][2];
    const char *text = "system_spawn { float System.Draw = random(); }"
                       "emitter E { emitter_spawn { float Emitter.Draw = random(); } }";
    Play play = play_begin(source_text(text), configuration_fastest());
    for (uint32_t seed = 0; seed < COUNT; seed++) {
        play_restart(&play, seed);
        play_steps(&play, 1, 1);
        draws[seed][0] = play_read_value(&play, NULL, "Draw", (MoteType){MOTE_FLOAT, 1}).at[0];
        draws[seed][1] = play_read_value(&play, "E", "Draw", (MoteType){MOTE_FLOAT, 1}).at[0];
    }
    Series system = {"System", &draws[0][0], 2};
    Series emitter = {"Emitter", &draws[0][0] + 1, 2};
    ck_assert_double_lt(fmax(chi_squared(system), chi_squared(emitter)), 50);
    ck_assert_double_lt(fabs(correlation(system, emitter, 0)), 5.0 / 64);
    ck_assert_double_lt(fabs(correlation(system, system, 1)), 5.0 / 64);
    ck_assert_double_lt(fabs(correlation(emitter, emitter, 1)), 5.0 / 64);
    play_end(&play);
}
END_TEST

static void check_bounds(Play *play, void *context) {
    (void)context;
    play_steps(play, 1, 1);
    Values narrow = play_read(play, "E", "Narrow");
    Values dice = play_read(play, "E", "Dice");
    Values wide = play_read(play, "E", "Wide");
    int faces[6] = {0};
    int negative = 0;
    for (size_t i = 0; i < COUNT; i++) {
        ck_assert(narrow.at[2 * i] == 16777216 && narrow.at[2 * i + 1] == 3);
        ck_assert(dice.at[i] >= -2 && dice.at[i] < 4);
        faces[(int)dice.at[i] + 2]++;
        negative += wide.at[i] < 0;
    }
    for (int i = 0; i < 6; i++) {
        ck_assert_double_eq_tol(faces[i], COUNT / 6.0, 100);
    }
    ck_assert_double_eq_tol(negative, COUNT / 2.0, 150);
}

START_TEST(draws_stay_below_their_upper_bound) {
    // No float lies between 16777216 and 16777218, so rounding alone would reach the bound half of the time.
    const char *text = "emitter E(capacity: 4096) {"
                       "    emitter_update { spawn(4096); }"
                       "    particle_spawn {"
                       "        float2 Particles.Narrow = random(float2(16777216, 3), float2(16777218, 3));"
                       "        int Particles.Dice = random_int(-2, 4);"
                       "        int Particles.Wide = random_int(-2147483647, 2147483647);"
                       "    }"
                       "}";
    play_on(configurations_main(), source_text(text), check_bounds, NULL);
}
END_TEST

// The code around an emitter, and around a use of a module in it.
typedef struct Setting {
    const char *before_emitter;
    const char *spawning;
    const char *before_use;
    int steps;
} Setting;

static const Setting SETTINGS[] = {
    {"", "spawn(64); finish;", "", 2},
    {"emitter First { particle_spawn { Draw(); } }\n\n", "spawn(64); finish;", "", 2},
    {"", "spawn(64); finish;", "Draw() as Added; Particles.Mass = random();", 2},
    {"", "spawn(64); finish;", "if (Particles.ID < 17) kill;", 2},
    {"", "spawn(32);", "", 2},
    {"", "spawn_rate(64);", "", 256},
};

// Stores two random numbers of the last particle in `draws`: the one from its birth, and the one from the last step.
static void draw_in(Setting setting, double draws[2]) {
    Text text = {0};
    text_print(&text,
               "module Draw() { float Particles.Module.Value = random(); } %s"
               "emitter E { emitter_update { %s } particle_spawn { %s Draw() as Born; } particle_update { Draw(); } }",
               setting.before_emitter, setting.spawning, setting.before_use);
    Play play = play_begin(source_text(text.data), configuration_fastest());
    play_steps(&play, setting.steps, 1 / (float)setting.steps);
    size_t last = play_counts(&play, "E").rows - 1;
    ck_assert_double_eq(play_read(&play, "E", "ID").at[last], 63);
    draws[0] = play_read(&play, "E", "Born.Value").at[last];
    draws[1] = play_read(&play, "E", "Draw.Value").at[last];
    play_end(&play);
    text_release(&text);
}

START_TEST(a_particle_keeps_its_numbers_whatever_surrounds_it) {
    double plain[2];
    double changed[2];
    draw_in(SETTINGS[0], plain);
    draw_in(SETTINGS[_i], changed);
    ck_assert_double_eq(changed[0], plain[0]);
    ck_assert((changed[1] == plain[1]) == (SETTINGS[_i].steps == 2));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, draws_that_differ_in_any_way_are_uniform_and_uncorrelated);
    tcase_add_test(tests, system_and_emitter_draws_are_uncorrelated_between_seeds);
    tcase_add_test(tests, draws_stay_below_their_upper_bound);
    tcase_add_loop_test(tests, a_particle_keeps_its_numbers_whatever_surrounds_it, 1,
                        sizeof SETTINGS / sizeof SETTINGS[0]);
}
