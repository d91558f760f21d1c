// Tests the owner's jumps, the poses of fixed steps, and the events that wait while the origin shifts.
#include <math.h>

#include "runtime/snapshot/format.h"
#include "tests/runtime/player/kit.h"

static Play begin(const char *text) { return play_begin(source_text(text), configuration_fastest()); }

static void move_to(Play *play, float x) {
    mote_instance_set_pose(play->world, play->instance, &(MotePose){.position = {x}});
}

static void teleport_to(Play *play, float x) {
    mote_instance_teleport(play->world, play->instance, &(MotePose){.position = {x}});
}

// Saves the instance and restores it into a new one with default settings. Returns the snapshot's version.
static uint32_t save_and_restore(Play *play) {
    MoteError error;
    uint64_t hash = play_hash(play);
    Snapshot snapshot = save_instance(play->world, play->instance);
    play_restart(play, 0);
    assert_done(mote_instance_restore(play->world, play->instance, snapshot.bytes, snapshot.size, &error));
    ck_assert_uint_eq(play_hash(play), hash);
    MoteSnapshotHeader header;
    memcpy(&header, snapshot.bytes, sizeof header);
    free(snapshot.bytes);
    return header.version;
}

static void reload(Play *play, const char *text) {
    MoteError error;
    MoteEffect *replacement = compile_effect(source_text(text));
    assert_done(mote_world_reload(play->world, play->effect, replacement, &error));
    mote_effect_destroy(play->own_effect);
    play->effect = play->own_effect = replacement;
}

// Jumps

static const char TRAIL[] = "emitter E { emitter_update { SpawnPerDistance(spacing: 1); } }";
static const char WATCHED_TRAIL[] = "system_update {"
                                    "    int2 System.Jumps;"
                                    "    System.Jumps.x += Engine.Owner.Teleported ? 1 : 0;"
                                    "    System.Jumps.y = Engine.Owner.Teleports;"
                                    "}"
                                    "emitter E { emitter_update { SpawnPerDistance(spacing: 1); } }";

// Each letter of a script is a call: a step, one of no time, a move or a teleport by 32 m, the same pose again, a
// teleport to that pose, pause, resume, a time scale of 0 or 1, restart, save and restore, and reload.
static void follow(Play *play, const char *script) {
    float x = 0;
    for (const char *call = script; *call; call++) {
        switch (*call) {
        case 's': play_steps(play, 1, 0.125f); break;
        case 'z': play_steps(play, 1, 0); break;
        case 'm': move_to(play, x += 32); break;
        case 't': teleport_to(play, x += 32); break;
        case 'M': move_to(play, x); break;
        case 'T': teleport_to(play, x); break;
        case '(':
        case ')': mote_instance_set_paused(play->world, play->instance, *call == '('); break;
        case '0':
        case '1': mote_instance_set_time_scale(play->world, play->instance, (float)(*call - '0')); break;
        case 'r': ck_assert(mote_instance_restart(play->world, play->instance, NULL)); break;
        case 'S': save_and_restore(play); break;
        default: reload(play, WATCHED_TRAIL);
        }
    }
}

START_TEST(nothing_is_born_along_a_jump_and_the_effect_sees_it_once) {
    static const struct {
        const char *script;
        int moves;
        int jumps;
    } cases[] = {
        {"s(sm)s", 0, 1},  {"s(m)s", 0, 1},    {"s(ms)s", 0, 1},  {"sm(s)s", 0, 1}, {"s(msm)ms", 1, 1},
        {"s0sm1s", 0, 1},  {"s(0m)s1s", 0, 1}, {"s(mS)s", 0, 1},  {"s(Sm)s", 0, 1}, {"s(m)zs", 0, 1},
        {"s(s)ms", 1, 0},  {"sm(M)s", 1, 0},   {"s(MsM)s", 0, 0}, {"smzs", 1, 0},   {"sttsss", 0, 1},
        {"stmsts", 1, 2},  {"sTs", 0, 0},      {"smTs", 0, 1},    {"ts", 0, 0},     {"(m)s", 0, 0},
        {"ststrts", 0, 0}, {"stSsStRs", 0, 2},
    };
    Play play = begin(WATCHED_TRAIL);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        for (int clock = 0; clock < 3; clock++) {
            play_anew(&play, (MoteInstanceDesc){.fixed_step = clock > 0 ? 0.0625f : 0, .step_poses = clock == 2});
            follow(&play, cases[i].script);
            Values jumps = play_read_value(&play, NULL, "Jumps", (MoteType){MOTE_INT, 2});
            int born = (int)play_counts(&play, "E").born;
            ck_assert_msg(born == 32 * cases[i].moves && jumps.at[0] == cases[i].jumps && jumps.at[1] == cases[i].jumps,
                          "%s with clock %d gives %d births, %g steps after a jump and a count of %g", cases[i].script,
                          clock, born, jumps.at[0], jumps.at[1]);
        }
    }
    play_end(&play);
}

START_TEST(jumps_are_state_only_for_an_effect_that_reads_them) {
    Play play = begin(WATCHED_TRAIL);
    follow(&play, "s");
    ck_assert_uint_eq(save_and_restore(&play), 1);
    follow(&play, "tst");
    ck_assert_uint_eq(save_and_restore(&play), 2);
    reload(&play, TRAIL);
    follow(&play, "st");
    ck_assert_uint_eq(save_and_restore(&play), 1);
    follow(&play, "Rs");
    ck_assert_double_eq(play_read_value(&play, NULL, "Jumps", (MoteType){MOTE_INT, 2}).at[1], 0);
    play_end(&play);
}

// Timed poses

static const char RECORDER[] = "emitter E {"
                               "    emitter_update { spawn(1, 1); }"
                               "    particle_spawn {"
                               "        float4 Particles.Turn = Engine.Owner.Next.Rotation;"
                               "        float3 Particles.Stretch = Engine.Owner.Next.Scale;"
                               "    }"
                               "}";

static Play begin_timed(float fixed_step) {
    Play play = begin(RECORDER);
    play_anew(&play, (MoteInstanceDesc){.fixed_step = fixed_step, .step_poses = MOTE_POSES_TIMED});
    return play;
}

// The owner flies at 60 m/s, turns about Z at 40 radians a second, and grows by 3 a second.
static MotePose pose_at(double time, double origin) {
    return (MotePose){.position = {(float)(60 * time - origin)},
                      .rotation = {0, 0, (float)sin(20 * time), (float)cos(20 * time)},
                      .scale = {(float)(1 + 3 * time), 1, 1}};
}

START_TEST(each_fixed_step_has_the_pose_of_its_own_time) {
    static const float frames[] = {1.0f / 75, 1.0f / 240, 0.05f, 1.0f / 144, 1.0f / 47};
    Play play = begin_timed(FRAME);
    double time = 0;
    double origin = 0;
    for (int frame = 0; frame < 60; frame++) {
        time += frames[frame % 5];
        MotePose pose = pose_at(time, origin);
        mote_instance_set_pose(play.world, play.instance, &pose);
        play_steps(&play, 1, frames[frame % 5]);
        MotePose kept = mote_instance_pose(play.world, play.instance);
        ck_assert_mem_eq(&kept, &pose, sizeof pose);
        if (frame % 7 == 0) {
            follow(&play, "S(ss)");
        } else if (frame % 7 == 1) {
            ck_assert(mote_world_shift_origin(play.world, (const float[]){8, 0, 0}, NULL));
            origin += 8;
        } else if (frame == 30) {
            reload(&play, RECORDER);
        }
    }
    Values positions = play_read(&play, "E", "Position");
    Values turns = play_read(&play, "E", "Turn");
    Values stretches = play_read(&play, "E", "Stretch");
    ck_assert_uint_eq(positions.rows, (size_t)(time * 60));
    for (size_t i = 0; i < positions.rows; i++) {
        MotePose expected = pose_at((double)(i + 1) * FRAME, origin);
        ck_assert_double_eq_tol(positions.at[3 * i], expected.position[0], 1e-4);
        ck_assert_double_eq_tol(turns.at[4 * i + 2], expected.rotation[2], 1e-6);
        ck_assert_double_eq_tol(turns.at[4 * i + 3], expected.rotation[3], 1e-6);
        ck_assert_double_eq_tol(stretches.at[3 * i], expected.scale[0], 1e-6);
    }
    play_end(&play);
}

START_TEST(timed_poses_bridge_lost_time_and_never_a_teleport) {
    Play play = begin_timed(1);
    move_to(&play, 9);
    play_steps(&play, 1, 100.5f); // Only 4.5 seconds are kept, so the owner makes 2 m in each.
    teleport_to(&play, 100);
    move_to(&play, 104);
    play_steps(&play, 1, 1);
    play_steps(&play, 1, 1);
    static const double expected[] = {2, 4, 6, 8, 102, 104};
    Values positions = play_read(&play, "E", "Position");
    ck_assert_uint_eq(positions.rows, 6);
    for (size_t i = 0; i < positions.rows; i++) {
        ck_assert_double_eq_tol(positions.at[3 * i], expected[i], 1e-5);
    }

    follow(&play, "r");
    move_to(&play, 107);
    play_steps(&play, 1, 1.5f);
    ck_assert_double_eq_tol(play_read(&play, "E", "Position").at[0], 106, 1e-5);
    play_end(&play);
}

// Waiting events

// Each child has one or both parents, whose events wait for the second step.
static const char FAMILY[] =
    "module Inherit() { float3 Particles.Raw = Source.Position; SourceLocation(); }"
    "emitter WorldOfBoth { particle_spawn { Inherit(); } }"
    "emitter LocalOfBoth(space: local) { particle_spawn { Inherit(); } }"
    "emitter WorldOfLocal { particle_spawn { Inherit(); } }"
    "emitter LocalOfWorld(space: local) { particle_spawn { Inherit(); } }"
    "emitter World {"
    "    emitter_update { spawn(1); finish; }"
    "    particle_spawn {"
    "        Particles.Position.x += 1; emit WorldOfBoth(1); emit LocalOfBoth(1); emit LocalOfWorld(1);"
    "    }"
    "}"
    "emitter Attached(space: local) {"
    "    emitter_update { spawn(1); finish; }"
    "    particle_spawn {"
    "        Particles.Position.x = 2; emit WorldOfBoth(1); emit LocalOfBoth(1); emit WorldOfLocal(1);"
    "    }"
    "}";

START_TEST(a_shift_of_the_origin_moves_waiting_events_by_their_parents_space) {
    // The owner is at 100 before the shift and at 70 after it.
    static const struct {
        const char *child;
        size_t row;
        double raw;
        double place;
    } cases[] = {{"WorldOfBoth", 0, 71, 71}, {"WorldOfBoth", 1, 2, 72},  {"LocalOfBoth", 0, 71, 1},
                 {"LocalOfBoth", 1, 2, 2},   {"WorldOfLocal", 0, 2, 72}, {"LocalOfWorld", 0, 71, 1}};
    Play play = begin(FAMILY);
    teleport_to(&play, 100);
    play_steps(&play, 1, 1);
    if (_i == 1) {
        ck_assert_uint_eq(save_and_restore(&play), 2);
    } else if (_i == 2) {
        reload(&play, FAMILY);
    }
    ck_assert(mote_world_shift_origin(play.world, (const float[]){30, 0, 0}, NULL));
    play_steps(&play, 1, 1);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ck_assert_uint_gt(play_counts(&play, cases[i].child).rows, cases[i].row);
        ck_assert_double_eq(play_read(&play, cases[i].child, "Raw").at[3 * cases[i].row], cases[i].raw);
        ck_assert_double_eq(play_read(&play, cases[i].child, "Position").at[3 * cases[i].row], cases[i].place);
    }
    play_end(&play);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, nothing_is_born_along_a_jump_and_the_effect_sees_it_once);
    tcase_add_test(tests, jumps_are_state_only_for_an_effect_that_reads_them);
    tcase_add_test(tests, each_fixed_step_has_the_pose_of_its_own_time);
    tcase_add_test(tests, timed_poses_bridge_lost_time_and_never_a_teleport);
    tcase_add_loop_test(tests, a_shift_of_the_origin_moves_waiting_events_by_their_parents_space, 0, 3);
}
