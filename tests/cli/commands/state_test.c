// Tests of --save-state and --load-state.
#include "tests/cli/commands/shell.h"

#define FIREWORKS "mote run examples/fireworks.mote "

static void write_follower(void) {
    write_file("a.mote", "user float tag = 0; event Hit { float Force; }"
                         "emitter E { emitter_update { spawn_rate(7); } on Hit(births: 2);"
                         "    particle_spawn { float Particles.Tag = User.tag + Source.Force + random(); }"
                         "    particle_update { float3 Particles.Owner = Engine.Owner.Position; } }");
}

START_TEST(a_run_in_two_halves_has_the_bits_of_a_whole_one) {
    output_of(shell(FIREWORKS "--steps 130 --seed 4 --save-state half"));
    expect_same_output(FIREWORKS "--steps 70 --load-state half --hash", FIREWORKS "--steps 200 --seed 4 --hash");
    expect_same_output(FIREWORKS "--steps 0 --load-state half --hash", FIREWORKS "--steps 130 --seed 4 --hash");
    expect_same_output(FIREWORKS "--steps 70 --load-state half --backend reference --instances 3 --dump Stars",
                       FIREWORKS "--steps 200 --seed 4 --dump Stars");
}
END_TEST

#define TRAIL "mote run a.mote --dt 1/8 --fixed-step 5/32 --velocity 32,0,0 --dump E:X "

START_TEST(fixed_steps_get_the_poses_that_are_asked_for_in_both_halves_of_a_run) {
    write_file("a.mote", "emitter E { emitter_update { spawn(1, 1); }"
                         "    particle_spawn { float Particles.X = round(Particles.Position.x); } }");
    expect_output(TRAIL "--steps 7", "step,X\n5,8\n5,12\n5,16\n5,20\n5,28\n");
    expect_output(TRAIL "--steps 7 --timed-poses", "step,X\n5,5\n5,10\n5,15\n5,20\n5,25\n");
    output_of(shell(TRAIL "--steps 3 --timed-poses --save-state half"));
    expect_output(TRAIL "--steps 4 --load-state half", "step,X\n5,5\n5,10\n5,15\n5,20\n5,25\n");
    expect_failure("mote run a.mote --timed-poses", 2, "needs a --fixed-step");
}
END_TEST

START_TEST(a_snapshot_may_replace_the_one_that_was_loaded) {
    output_of(shell(FIREWORKS "--save-state s;" FIREWORKS "--load-state s --save-state s;" FIREWORKS
                              "--steps 120 --save-state whole; cmp s whole"));
}
END_TEST

START_TEST(bench_and_compare_save_what_run_saves) {
    output_of(shell(FIREWORKS
                    "--save-state a; mote bench examples/fireworks.mote --warm-up 20 --steps 40 --save-state b;"
                    "mote compare examples/fireworks.mote --backend cpu --save-state c; cmp a b; cmp a c"));
}
END_TEST

START_TEST(what_is_printed_does_not_change_what_is_saved) {
    write_file("a.mote", "emitter E { emitter_update { spawn(1); } }");
    output_of(shell("mote build a.mote -o a.mtfx; mote run a.mtfx --save-state plain;"
                    "mote run a.mote --dump E:Age,Position --save-state dumped; cmp plain dumped"));
    expect_same_output("mote run a.mote --load-state dumped --hash", "mote run a.mtfx --steps 120 --hash");
    expect_failure("mote run a.mote --load-state dumped --dump E:Age", 1, "no .mtfx or snapshot holds it");
}
END_TEST

START_TEST(a_resumed_run_with_the_same_flags_matches_an_unbroken_run) {
    write_follower();
    const char *line = "mote run a.mote --position 0.1,2,3 --velocity 0.7,-11,0 --send 9:Hit=1 --send 26:Hit=2"
                       " --stop-at 41 --set tag=3 --hash --every 10";
    ck_assert_str_eq(output_of(shell("%s --steps 25 --save-state s; %s --steps 35 --load-state s", line, line)),
                     output_of(shell("%s", line)));
}
END_TEST

START_TEST(a_resumed_run_keeps_the_owner_moving_without_flags) {
    write_follower();
    const char *flags[] = {"--velocity 0.7,-11,0", "--velocity 0.7,-11,200 --position 0.1,-2.35,1000.5"};
    for (int i = 0; i < COUNT(flags); i++) {
        output_of(shell("mote run a.mote --steps 25 %s --save-state s", flags[i]));
        ck_assert_str_eq(output_of(shell("mote run a.mote --steps 35 --load-state s --hash")),
                         output_of(shell("mote run a.mote %s --hash", flags[i])));
    }
}
END_TEST

START_TEST(seeds_count_up_from_the_seed_of_the_snapshot) {
    write_file("a.mote", "emitter E { emitter_update { for (int i = 0; Engine.Seed == 12; i++) spawn(0); } }");
    output_of(shell("mote run a.mote --seed 10 --save-state s; mote run a.mote --load-state s --instances 2"));
    expect_failure("mote run a.mote --load-state s --instances 3", 1, "with seed 12, ");
    expect_failure("mote run a.mote --load-state s --seed 12 >/dev/null", 0, "the snapshot has its own, 10");
}
END_TEST

START_TEST(flags_change_what_was_loaded) {
    write_follower();
    output_of(shell("mote run a.mote --dt 1 --steps 2 --position 10,0,0 --velocity 1,0,0 --save-state s"));
    const char *line = "mote run a.mote --dt 1 --steps 1 --load-state s";
    ck_assert_str_eq(output_of(shell("%s --dump E:Owner | tail -1", line)), "3,13,0,0\n");
    ck_assert_str_eq(output_of(shell("%s --dump E:Owner --velocity 0,2,0 | tail -1", line)), "3,12,2,0\n");
    ck_assert_str_eq(output_of(shell("%s --dump E:Owner --position 0,0,5 | tail -1", line)), "3,1,0,5\n");
    ck_assert_str_eq(output_of(shell("%s --dump E:Tag --set tag=40 | tail -1 | cut -d. -f1", line)), "3,40\n");
}
END_TEST

START_TEST(a_snapshot_that_does_not_fit_is_refused) {
    output_of(shell(FIREWORKS
                    "--save-state s; head -c -1 s >short; : >empty; mote build examples/sparks.mote -o e.mtfx;"
                    "(head -c 100 s; echo -n xy; tail -c +103 s) >damaged"));
    expect_failure("mote run examples/sparks.mote --load-state s", 1, "error: s: ");
    expect_failure(FIREWORKS "--load-state short", 1, "error: short: ");
    expect_failure(FIREWORKS "--load-state damaged", 1, "error: damaged: ");
    expect_failure(FIREWORKS "--load-state empty", 1, "error: empty: ");
    expect_failure(FIREWORKS "--load-state e.mtfx", 1, "error: e.mtfx: ");
    expect_failure(FIREWORKS "--load-state missing", 1, "cannot read 'missing': No such file");
}
END_TEST

START_TEST(a_failed_run_leaves_the_old_snapshot) {
    write_file("s", "old\n");
    expect_failure("mote run examples/fountain.mote --memory-limit 1 --set count=1e6 --save-state s", 1, "limit");
    expect_output("cat s", "old\n");
}
END_TEST

START_TEST(a_snapshot_that_cannot_be_written_fails_before_the_run) {
    expect_failure(FIREWORKS "--steps 1e15 --save-state missing/s", 1, "cannot write 'missing/s': No such file");
}
END_TEST

void add_tests(TCase *tests) {
    shell_add_fixture(tests);
    tcase_add_test(tests, a_run_in_two_halves_has_the_bits_of_a_whole_one);
    tcase_add_test(tests, fixed_steps_get_the_poses_that_are_asked_for_in_both_halves_of_a_run);
    tcase_add_test(tests, a_snapshot_may_replace_the_one_that_was_loaded);
    tcase_add_test(tests, bench_and_compare_save_what_run_saves);
    tcase_add_test(tests, what_is_printed_does_not_change_what_is_saved);
    tcase_add_test(tests, a_resumed_run_with_the_same_flags_matches_an_unbroken_run);
    tcase_add_test(tests, a_resumed_run_keeps_the_owner_moving_without_flags);
    tcase_add_test(tests, seeds_count_up_from_the_seed_of_the_snapshot);
    tcase_add_test(tests, flags_change_what_was_loaded);
    tcase_add_test(tests, a_snapshot_that_does_not_fit_is_refused);
    tcase_add_test(tests, a_failed_run_leaves_the_old_snapshot);
    tcase_add_test(tests, a_snapshot_that_cannot_be_written_fails_before_the_run);
}
