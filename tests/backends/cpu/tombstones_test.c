// Tombstones never show in a result, whatever reads the range and whenever it does.
#include <stdio.h>

#include "tests/support/dice.h"
#include "tests/support/play.h"
#include "tests/support/suite.h"

#define FRAME (1.0f / 60.0f)

// Each variant has the emitter's settings, and then text to add to its particle_spawn, to its particle_update, to the
// emitter and to the effect.
static const char *const VARIANTS[][5] = {
    {"capacity: 9000", "", "", "", ""},
    {"capacity: 1400", "", "", "", ""},
    {"capacity: 1400, when_full: replace_oldest", "", "", "", ""},
    {"capacity: 9000", "if (Engine.Step % 5 == 0 && random() < 0.3) kill;", "", "", ""},
    {"capacity: 9000", "", "if (Engine.Step == 9) kill;", "", ""},
    {"capacity: 9000", "", "Particles.Position.y += Engine.ExecIndex;", "", ""},
    {"capacity: 9000", "", "", "stage Cull(iterations: 2) { if (random() < 0.004) kill; }", ""},
    {"capacity: 9000", "", "", "stage Follow(iterations: Engine.Step % 7 / 6) { Particles.Position.y = A[600].Age; }",
     ""},
    {"capacity: 9000", "", "if (!Particles.Alive) emit B(1);", "",
     "emitter B { particle_spawn { Particles.Position = Source.Position; Particles.Lifetime = 0.1; } }"},
    // Tombstones neither make loop passes nor scatter. This variant has enough work for threads.
    {"capacity: 9000", "", "for (int i = 0; i < Particles.ID % 3; i++) G[int2(i, 0)].Count += 1;", "",
     "grid G(size: int2(2, 1)) { int Count; }"},
};

// Reading the state compacts the tombstones away, so this scenario seldom does.
static void play_and_seldom_read(Play *play, void *context) {
    Dice dice = {*(const uint64_t *)context};
    MoteInstance first = play->instance;
    play_add_instance(play, 1);
    play_set(play, "rate", 300);
    play_add_instance(play, 2);
    play_steps(play, 25, FRAME);
    for (int action = 0; action < 4; action++) {
        switch (dice_below(&dice, 4)) {
        case 0: play_restart(play, 3); break;
        case 1: play_set(play, "rate", 12000); break;
        case 2: play_hash(play); break;
        default: play_add_instance(play, 4);
        }
        play_steps(play, 1 + dice_below(&dice, 8), FRAME);
    }
    play->instance = first;
    ck_assert_uint_gt(play_counts(play, "A").rows, 1000);
}

START_TEST(tombstones_never_show) {
    const char *const *parts = VARIANTS[_i];
    char text[1024];
    snprintf(text, sizeof text,
             "user float rate = 3500;\n"
             "emitter A(%s) {\n"
             "    emitter_update { spawn_rate(User.rate); }\n"
             "    particle_spawn { Particles.Lifetime = random(0.01, 1); %s }\n"
             "    particle_update { Particles.Position.x += Engine.DeltaTime; %s }\n"
             "    %s\n"
             "}\n%s",
             parts[0], parts[1], parts[2], parts[3], parts[4]);
    uint64_t seed = (uint64_t)_i;
    play_on(configurations_on_processor(), source_text(text), play_and_seldom_read, &seed);
}
END_TEST

static void play_two(Play *play, void *context) {
    (void)context;
    play_add_instance(play, 1);
    play_steps(play, 7, FRAME);
    ck_assert_uint_eq(play_counts(play, "A").rows, 110);
}

// The first deaths start a sweep. Its last run leaves the ranges short enough to share a block, with new tombstones in
// the swept part.
START_TEST(the_killed_stay_dead_when_a_sweep_leaves_few_rows) {
    const char *text = "emitter A(capacity: 512) {\n"
                       "    emitter_update { spawn(Engine.Step == 1 ? 512 : 0); }\n"
                       "    particle_spawn { int Particles.N = Engine.Spawn.Index; }\n"
                       "    particle_update {\n"
                       "        if (Engine.Step == 2 && Particles.N < 90) kill;\n"
                       "        if (Engine.Step == 5 && (Particles.N / 100 == 1 || Particles.N >= 300)) kill;\n"
                       "        Particles.Position.x += 1;\n"
                       "    }\n"
                       "}";
    play_on(configurations_on_processor(), source_text(text), play_two, NULL);
}
END_TEST

// In step 5, 1900 living particles make 10 passes each. The 100 tombstones among them would bring that to 20000.
static void play_within_budget(Play *play, void *context) {
    uint32_t budget = *(const uint32_t *)context;
    mote_world_destroy(play->world);
    play->world = mote_world_create(&(MoteWorldDesc){.backend = play->backend, .loop_pass_limit = budget}, NULL);
    play_add_instance(play, 0);
    play_steps(play, 6, FRAME);
    ck_assert_msg(mote_instance_status(play->world, play->instance).faulted == (budget < 19000), "on %s", play->name);
}

START_TEST(tombstones_are_not_charged_loop_passes) {
    const char *text =
        "emitter E(capacity: 5000) {\n"
        "    emitter_update { if (Engine.Step == 1) spawn(2000); }\n"
        "    particle_spawn { float Particles.X = 1; }\n"
        "    particle_update {\n"
        "        if (Engine.Step == 3 && Particles.ID % 20 == 0) kill;\n"
        "        for (int i = 0; i < (Engine.Step == 5 ? 10 : 1); i++) Particles.X = Particles.X * 0.5 + 1;\n"
        "    }\n"
        "}";
    uint32_t budget = 19000 - (uint32_t)_i;
    play_on(configurations_on_processor(), source_text(text), play_within_budget, &budget);
}
END_TEST

// There are enough rows for prefetching at the default thresholds, in one range or in thousands.
static void play_past_the_cache(Play *play, void *context) {
    int instances = *(const int *)context;
    for (int i = 0; i < instances; i++) {
        play_add_instance(play, (uint32_t)i);
        play_set(play, "count", 160000.0 / instances);
    }
    play_steps(play, 4, FRAME);
    ck_assert_uint_gt(play_counts(play, "A").rows, 0);
}

START_TEST(prefetching_changes_nothing) {
    const char *text = "user int count = 1;\n"
                       "emitter A(capacity: 160000) {\n"
                       "    emitter_update { spawn(User.count); finish; }\n"
                       "    particle_spawn { Particles.Color = random(float4(0), float4(1)); }\n"
                       "    particle_update {\n"
                       "        Particles.Position += Particles.Color.rgb;\n"
                       "        if (Particles.Color.a > 0.5) Particles.Color = Particles.Color.argb;\n"
                       "        if (random() < 0.05) kill;\n"
                       "    }\n"
                       "}";
    int instances = _i == 0 ? 1 : 5000;
    play_on(configurations_on_processor(), source_text(text), play_past_the_cache, &instances);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, tombstones_are_not_charged_loop_passes, 0, 2);
    tcase_add_loop_test(tests, prefetching_changes_nothing, 0, 2);
    tcase_add_loop_test(tests, tombstones_never_show, 0, sizeof VARIANTS / sizeof *VARIANTS);
    tcase_add_test(tests, the_killed_stay_dead_when_a_sweep_leaves_few_rows);
}
