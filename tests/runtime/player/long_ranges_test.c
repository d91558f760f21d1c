// Long ranges take paths of their own: their pools grow in place, and a back end may leave tombstones in them. These
// tests do all that a host can do to such ranges, with few reads in between, and every back end must end as the
// reference does.
#include "tests/runtime/player/kit.h"
#include "tests/support/unread.h"

static const char *const EFFECT = "user float rate = 4000; user int burst = 0; user int rounds = 0;"
                                  "emitter E(capacity: 5000, when_full: replace_oldest) {"
                                  "    emitter_update { spawn_rate(User.rate); spawn(User.burst); }"
                                  "    particle_spawn { Particles.Lifetime = random(0.01, 1); }"
                                  "    particle_update { Particles.Position.x += Engine.DeltaTime; }"
                                  "    stage Rest(iterations: User.rounds) { }"
                                  "}";

enum { MEMBERS = 4, ACTIONS = 9 };

typedef struct Host {
    Play *play;
    MoteInstance members[MEMBERS];
    Snapshot of_instance;
} Host;

static void step_with(Play *play, const char *parameter, double value) {
    play_set(play, parameter, value);
    play_steps(play, 1, FRAME);
    play_set(play, parameter, 0);
}

static bool do_action(const Host *host, int action, MoteError *error) {
    Play *play = host->play;
    MoteWorld *world = play->world;
    switch (action) {
    case 0: return mote_world_trim(world, error);
    case 1: step_with(play, "rounds", 65537); break;
    case 2: return mote_instance_restore(world, play->instance, host->of_instance.bytes, host->of_instance.size, error);
    case 3: return mote_instance_restart(world, play->instance, error);
    case 4: return mote_world_shift_origin(world, (const float[]){1, 2, 3}, error);
    case 5: mote_instance_set_paused(world, play->instance, !mote_instance_status(world, play->instance).paused); break;
    case 6: step_with(play, "burst", 5000); break;
    case 7: step_with(play, "burst", 4500); break;
    default: play_set(play, "rate", 15000);
    }
    return true;
}

static void do_each_action(Play *play, void *context) {
    Dice dice = {*(const uint64_t *)context};
    Host host = {.play = play};
    for (uint32_t i = 0; i < MEMBERS; i++) {
        play_add_instance(play, i);
        host.members[i] = play->instance;
    }
    play_steps(play, 15, FRAME);
    Snapshot of_world = save_world(play->world);
    host.of_instance = save_instance(play->world, play->instance);
    play_steps(play, 5, FRAME);
    MoteError error = {0};
    assert_done(mote_world_restore(play->world, of_world.bytes, of_world.size, &error));
    for (int done = 0, first = dice_below(&dice, ACTIONS); done < ACTIONS; done++) {
        play->instance = DICE_PICK(&dice, host.members);
        play_steps(play, 4 + dice_below(&dice, 3), FRAME);
        assert_done(do_action(&host, (first + done) % ACTIONS, &error));
    }
    play_steps(play, 3, FRAME);
    free(of_world.bytes);
    free(host.of_instance.bytes);
}

START_TEST(whatever_the_host_does_long_ranges_end_alike_everywhere) {
    uint64_t seed = (uint64_t)_i;
    play_on(configurations_main(), source_text(EFFECT), do_each_action, &seed);
}

static void raise_the_rate(Play *play, int step) { play_set(play, "rate", step < 6 ? 2000 : 100); }

START_TEST(reading_changes_no_outcome_on_any_back_end) {
    assert_reading_changes_nothing(configurations_main(), busy_source(), 10, raise_the_rate);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, reading_changes_no_outcome_on_any_back_end);
    tcase_add_loop_test(tests, whatever_the_host_does_long_ranges_end_alike_everywhere, 0, 4);
}
