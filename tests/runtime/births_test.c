// Tests births and deaths at any frame rate, against the bugs that are common in particle systems.
#include <math.h>
#include <string.h>

#include "tests/support/play.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"

static const int FRAME_RATES[] = {7, 60, 240};

// Runs `scenario`, whose context is a frame rate, on each kind of back end.
static void play_at(int frame_rate, const char *text, Scenario *scenario) {
    play_on(configurations_main(), source_text(text), scenario, &frame_rate);
}

static const char STREAM[] = "user float rate = 1;"
                             "user float lifetime = 0.25;"
                             "emitter E(capacity: 3000) {"
                             "    emitter_update { spawn_rate(User.rate); }"
                             "    particle_spawn { Particles.Lifetime = User.lifetime; }"
                             "}";

static void count_births(Play *play, void *context) {
    int frame_rate = *(int *)context;
    static const double rates[] = {0.5, 1000};
    for (int i = 0; i < 2; i++) {
        play_restart(play, 0);
        play_set(play, "rate", rates[i]);
        for (int second = 1; second <= 6; second++) {
            play_steps(play, frame_rate, 1 / (float)frame_rate);
            ck_assert_double_le(fabs((double)play_counts(play, "E").born - rates[i] * second), 1);
        }
    }
}

START_TEST(births_are_rate_times_time) { play_at(FRAME_RATES[_i], STREAM, count_births); }
END_TEST

static void measure_gaps(Play *play, void *context) {
    int frame_rate = *(int *)context;
    play_set(play, "rate", 2000);
    play_set(play, "lifetime", 9);
    for (int step = 1; step <= frame_rate; step++) {
        MotePose pose = {.position = {200 * (float)step / (float)frame_rate, 0, 0}};
        mote_instance_set_pose(play->world, play->instance, &pose);
        play_steps(play, 1, 1 / (float)frame_rate);
    }
    Values positions = play_read(play, "E", "Position");
    Values ages = play_read(play, "E", "Age");
    ck_assert_uint_ge(positions.rows, 1999);
    for (size_t i = 1; i < positions.rows; i++) {
        ck_assert_double_eq_tol(positions.at[3 * i] - positions.at[3 * i - 3], 0.1, 1e-4);
        ck_assert_double_eq_tol(ages.at[i - 1] - ages.at[i], 1.0 / 2000, 1e-5);
    }
}

START_TEST(a_fast_emitter_leaves_even_gaps) { play_at(FRAME_RATES[_i], STREAM, measure_gaps); }
END_TEST

// Each birth finds room, but a step grants at most 16 times the capacity.
static void run_a_long_step(Play *play, void *context) {
    (void)context;
    play_set(play, "rate", 1000);
    play_steps(play, 1, 30);
    MoteCounts counts = play_counts(play, "E");
    ck_assert(counts.born == 30000 && counts.dropped == 0 && counts.rows >= 250 && counts.rows <= 251);
    play_steps(play, 1, 100);
    ck_assert_uint_eq(play_counts(play, "E").born, 30000 + 16 * 3000);
    play_steps(play, 1, 0.125f);
    ck_assert_uint_eq(play_counts(play, "E").born, 30125 + 16 * 3000);
    ck_assert_uint_eq(play_counts(play, "E").dropped, 100000 - 16 * 3000);
}

START_TEST(a_long_step_leaves_no_backlog) { play_at(0, STREAM, run_a_long_step); }
END_TEST

START_TEST(a_burst_finds_the_room_of_the_last_at_any_frame_rate) {
    static const int frame_rates[] = {1, 7, 47, 60, 240};
    const char *text = "module Pulse() { EmitterState(duration: 0.5, loops: 10); SpawnBurst(count: 100); }"
                       "emitter Early(capacity: 100) {"
                       "    emitter_update { Pulse(); } particle_spawn { Particles.Lifetime = 0.49; }"
                       "}"
                       "emitter Exact(capacity: 100) {"
                       "    emitter_update { Pulse(); } particle_spawn { Particles.Lifetime = 0.5; }"
                       "}"
                       "emitter Late(capacity: 100) {"
                       "    emitter_update { Pulse(); } particle_spawn { Particles.Lifetime = 0.501; }"
                       "}";
    Play play = play_begin(source_text(text), configuration_fastest());
    play_steps(&play, 5 * frame_rates[_i], 1 / (float)frame_rates[_i]);
    static const char *const names[] = {"Early", "Exact", "Late"};
    for (int i = 0; i < 3; i++) {
        ck_assert_uint_eq(play_counts(&play, names[i]).born, i < 2 ? 1000 : 500);
        ck_assert_uint_eq(play_counts(&play, names[i]).dropped, i < 2 ? 0 : 500);
    }
    play_end(&play);
}
END_TEST

// A model that goes through the births one by one. Time is counted in births, and lifetimes follow from the ID.
enum { MODEL_CAPACITY = 40000, MODEL_STEP = 32768, MODEL_STEPS = 5 };

static void follow_the_model(Play *play, void *context) {
    (void)context;
    enum { END = MODEL_STEP * MODEL_STEPS, LONGEST = 1 << 17 };
    static int deaths[END + LONGEST + 2];
    memset(deaths, 0, sizeof deaths);
    MoteInstance first = play->instance;
    play_add_instance(play, 1);
    play_steps(play, MODEL_STEPS, 1);
    uint32_t alive = 0;
    uint64_t born = 0;
    for (int now = 1; now <= END; now++) {
        alive -= (uint32_t)deaths[now];
        if (alive < MODEL_CAPACITY) {
            deaths[now + 33001 + (int)(born++ % 1000) * 31]++;
            alive++;
        }
    }
    ck_assert_uint_lt(born, END);
    for (int i = 0; i < 2; i++) {
        MoteCounts counts = play_counts(play, "E");
        ck_assert_uint_eq(counts.rows, alive);
        ck_assert_uint_eq(counts.born, born);
        ck_assert_uint_eq(counts.dropped, END - born);
        play->instance = first;
    }
}

START_TEST(a_full_stream_is_born_as_if_one_by_one) {
    const char *text = "emitter E(capacity: 40000) {"
                       "    emitter_update { spawn_rate(32768); }"
                       "    particle_spawn { Particles.Lifetime = (33000.99 + Particles.ID % 1000 * 31) / 32768; }"
                       "}";
    play_at(0, text, follow_the_model);
}
END_TEST

static void run_empty_steps(Play *play, void *context) {
    (void)context;
    static const float refused[] = {-0.01f, INFINITY, NAN};
    for (int step = 0; step < 30; step++) {
        uint64_t hash = play_hash(play);
        play_steps(play, 1, 0);
        MoteError error = {0};
        ck_assert(!mote_world_step(play->world, refused[step % 3], &error));
        ck_assert_int_eq(error.status, MOTE_ERROR_ARGUMENT);
        ck_assert_uint_eq(play_hash(play), hash);
        play_steps(play, 1, 0.125f);
        ck_assert_uint_ne(play_hash(play), hash);
    }
}

START_TEST(a_step_of_no_time_changes_nothing) {
    play_on(configurations_main(), source_file(EXAMPLE("fireworks.mote")), run_empty_steps, NULL);
}
END_TEST

// The effect derives each particle's lifetime from its ID, so this function can predict which particles are alive.
static void follow_survivors(Play *play, void *context) {
    (void)context;
    enum { BIRTHS = 1501, STEPS = 24 };
    for (int step = 1; step <= STEPS; step++) {
        play_steps(play, 1, 1);
        if (step % 12 > 2) {
            continue; // Reading may compact a pool, so most steps are not checked.
        }
        Values ids = play_read(play, "E", "ID");
        Values tags = play_read(play, "E", "Tag");
        size_t row = 0;
        for (int id = 0; id < step * BIRTHS; id++) {
            if (step - id / BIRTHS < 1 + id * 7919 % 13) {
                if (row >= ids.rows || ids.at[row] != id || tags.at[row] != -id) {
                    ck_abort_msg("particle %d is not at index %zu in step %d on %s", id, row, step, play->name);
                }
                row++;
            }
        }
        ck_assert_uint_eq(ids.rows, row);
    }
}

START_TEST(survivors_keep_their_order) {
    const char *text = "emitter E(capacity: 20000) {"
                       "    emitter_update { spawn(1501); }"
                       "    particle_spawn {"
                       "        Particles.Lifetime = 1 + Particles.ID * 7919 % 13;"
                       "        int Particles.Tag = -Particles.ID;"
                       "    }"
                       "}";
    play_everywhere(source_text(text), follow_survivors, NULL);
}
END_TEST

// When particles die all over a full pool, each freed row must go to a birth.
static void keep_the_pool_full(Play *play, void *context) {
    (void)context;
    for (uint64_t step = 1; step <= 20; step++) {
        MoteCounts before = play_counts(play, "E");
        play_steps(play, 1, 1);
        MoteCounts after = play_counts(play, "E");
        ck_assert_uint_eq(after.born - before.born, 10007 - before.rows);
        ck_assert_uint_eq(after.born + after.dropped, 12000 * step);
        ck_assert_uint_lt(after.rows, 10007);
    }
}

START_TEST(a_full_pool_counts_its_drops) {
    const char *text = "emitter E(capacity: 10007) {"
                       "    emitter_update { spawn(12000); }"
                       "    particle_update { if (random() < 0.01) kill; }"
                       "}";
    play_at(0, text, keep_the_pool_full);
}
END_TEST

static void match_children(Play *play, void *context) {
    int frame_rate = *(int *)context;
    float seconds = frame_rate > 0 ? 1 / (float)frame_rate : 30;
    play_steps(play, frame_rate + 2, seconds);
    ck_assert_uint_eq(play_counts(play, "Parents").rows, 0);
    for (int i = 0; i < 2; i++) {
        const char *children = i == 0 ? "Earlier" : "Later";
        Values parents = play_read(play, children, "Parent");
        Values positions = play_read(play, children, "Position");
        Values lives = play_read(play, children, "Life");
        ck_assert_uint_eq(parents.rows, 1000);
        bool seen[1000] = {false};
        for (size_t row = 0; row < parents.rows; row++) {
            double age = lives.at[2 * row];
            double lifetime = lives.at[2 * row + 1];
            ck_assert(!seen[(int)parents.at[row]]);
            seen[(int)parents.at[row]] = true;
            ck_assert(age >= lifetime && age < lifetime + 1.001 * (double)seconds);
            ck_assert(positions.at[3 * row] == parents.at[row] && positions.at[3 * row + 1] == 2 * age);
        }
    }
}

START_TEST(each_death_gives_one_child_at_its_place) {
    const char *text =
        "module Inherit() {"
        "    Particles.Position = Source.Position;"
        "    int Particles.Parent = Source.ID;"
        "    float2 Particles.Life = float2(Source.Age, Source.Lifetime);"
        "}"
        "emitter Earlier { particle_spawn { Inherit(); } }"
        "emitter Parents {"
        "    emitter_update { spawn(1000); finish; }"
        "    particle_spawn { Particles.Position.x = Particles.ID; Particles.Lifetime = random(0.01, 1); }"
        "    particle_update {"
        "        Particles.Position.y += 2 * Engine.DeltaTime;"
        "        if (!Particles.Alive) { emit Earlier(1); emit Later(1); }"
        "    }"
        "}"
        "emitter Later { particle_spawn { Inherit(); } }";
    play_at(_i < 3 ? FRAME_RATES[_i] : 0, text, match_children);
}
END_TEST

// Each pair of statements fires in a different set of particles, and sends payloads of two widths.
enum { SITES = 14, SENDERS = 50 };

static void check_order_of_sites(Play *play, void *context) {
    (void)context;
    play_add_instance(play, 1);
    play_steps(play, 1, 1);
    Values parents = play_read(play, "Children", "Parent");
    Values records = play_poll(play, "Note");
    size_t count = 0;
    for (int id = 0; id < SENDERS; id++) {
        for (int site = 0; site < SITES; site += 2) {
            if (id % (site / 2 + 1) == 0) {
                ck_assert(count < parents.rows && parents.at[count] == id && count < records.rows);
                ck_assert(records.at[2 * count] == id && records.at[2 * count + 1] == site);
                count++;
            }
        }
    }
    ck_assert(parents.rows == count && records.rows == count);
}

START_TEST(events_come_by_sender_and_then_by_statement) {
    Text text = {0};
    text_print(&text, "event Note { int Who; int Site; } emitter E { emitter_update { spawn(%d); } particle_update {",
               SENDERS);
    for (int site = 0; site < SITES; site += 2) {
        text_print(&text, "if (Particles.ID %% %d == 0) { send Note(Who: Particles.ID, Site: %d); emit Children(1); }",
                   site / 2 + 1, site);
    }
    text_print(&text, "} } emitter Children { particle_spawn { int Particles.Parent = Source.ID; } }");
    play_at(0, text.data, check_order_of_sites);
    text_release(&text);
}
END_TEST

// This would never end if the work grew with the number of births requested, and not with the capacity.
static void flood(Play *play, void *context) {
    (void)context;
    play_steps(play, 10, 1);
    size_t memory = mote_world_memory(play->world);
    ck_assert_uint_lt(memory, 1 << 20);
    play_steps(play, 100, 1);
    ck_assert_uint_eq(mote_world_memory(play->world), memory);
    ck_assert(!mote_instance_status(play->world, play->instance).faulted);
    ck_assert_uint_eq(play_counts(play, "Drops").rows, 500);
    ck_assert_uint_eq(play_counts(play, "Drops").born, 500);
    ck_assert_uint_eq(play_counts(play, "Ring").rows, 500);
    ck_assert_uint_eq(play_counts(play, "Ring").born, 1 + 109 * 500);
    ck_assert_uint_eq(play_counts(play, "Asked").born, UINT64_C(110) * 500);
}

START_TEST(floods_of_births_stay_within_capacity_and_memory) {
    const char *text = "const int MOST = 2147483647;"
                       "emitter Drops(capacity: 500) {"
                       "    emitter_update { spawn(1); finish; }"
                       "    particle_update { emit Drops(3); }"
                       "}"
                       "emitter Ring(capacity: 500, when_full: replace_oldest) {"
                       "    emitter_update { spawn(1); finish; }"
                       "    particle_spawn { emit Ring(MOST); }"
                       "    stage Again(iterations: 3) { emit Ring(MOST); emit Drops(MOST); }"
                       "}"
                       "emitter Asked(capacity: 500, when_full: replace_oldest) {"
                       "    emitter_update { for (int i = 0; i < 1000; i++) { spawn_rate(1e30); spawn(MOST); } }"
                       "}";
    play_at(0, text, flood);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, births_are_rate_times_time, 0, 3);
    tcase_add_loop_test(tests, a_fast_emitter_leaves_even_gaps, 0, 3);
    tcase_add_test(tests, a_long_step_leaves_no_backlog);
    tcase_add_loop_test(tests, a_burst_finds_the_room_of_the_last_at_any_frame_rate, 0, 5);
    tcase_add_test(tests, a_full_stream_is_born_as_if_one_by_one);
    tcase_add_test(tests, a_step_of_no_time_changes_nothing);
    tcase_add_test(tests, survivors_keep_their_order);
    tcase_add_test(tests, a_full_pool_counts_its_drops);
    tcase_add_loop_test(tests, each_death_gives_one_child_at_its_place, 0, 4);
    tcase_add_test(tests, events_come_by_sender_and_then_by_statement);
    tcase_add_test(tests, floods_of_births_stay_within_capacity_and_memory);
}
