// Tests of the command on PoCL, and of mote compare. They fail if PoCL is not installed.
#include <stdlib.h>

#include "tests/cli/commands/shell.h"

// PoCL adds these flags to every kernel build, which makes its device really inexact.
#define FLUSHING "export XDG_CACHE_HOME=$PWD/cache POCL_EXTRA_BUILD_FLAGS=-cl-denorms-are-zero; "

static void use_pocl_alone(void) { setenv("OCL_ICD_VENDORS", "pocl.icd", 1); }

START_TEST(devices_are_listed_and_chosen_by_number_or_name) {
    const char *devices = output_of(shell("mote devices"));
    expect_contains(devices, "(--device):\n  0: ");
    expect_contains(devices, "): exact\n");

    const char *line = "mote run examples/sparks.mote --hash";
    const char *hash = output_of(shell("%s", line));
    ck_assert_str_eq(output_of(shell("%s --backend opencl", line)), hash);
    ck_assert_str_eq(output_of(shell("%s --device 0", line)), hash);
    ck_assert_str_eq(output_of(shell("%s --device $(mote devices | sed -n 's/^  0: \\(...\\).*/\\1/p')", line)), hash);
    expect_failure("mote run examples/sparks.mote --device 99", 1, "99");
}
END_TEST

START_TEST(bench_runs_on_the_device_and_counts_its_launches) {
    expect_output("mote bench examples/sparks.mote --device 0 --json | jq -c '[.backend[:6], .launches_per_step > 0]'",
                  "[\"opencl\",true]\n");
}
END_TEST

START_TEST(a_snapshot_passes_between_back_ends) {
    expect_same_output("mote run examples/sparks.mote --save-state s >/dev/null;"
                       "mote run examples/sparks.mote --load-state s --backend opencl --save-state s >/dev/null;"
                       "mote run examples/sparks.mote --load-state s --hash",
                       "mote run examples/sparks.mote --steps 180 --hash");
}
END_TEST

START_TEST(compare_runs_all_three) {
    expect_output("mote compare examples/sparks.mote --instances 3 | cut -d'(' -f1",
                  "the same bits for 60 steps on:\n  reference\n  cpu \n  opencl \n");
}
END_TEST

START_TEST(an_inexact_device_is_used_only_on_request) {
    expect_contains(output_of(shell(FLUSHING "mote devices")), "): inexact, since it flushes denormals");
    expect_failure(FLUSHING "mote run examples/sparks.mote --device 0", 1, "denormals");
    expect_failure(FLUSHING "mote run examples/sparks.mote --device 0 --allow-inexact >/dev/null", 0, "warning: ");
}
END_TEST

START_TEST(the_automatic_choice_gives_the_same_bits_with_a_device_and_without) {
    const char *line = "mote run examples/attractor.mote --set count=400000 --steps 200 --hash";
    const char *hash = output_of(shell("%s", line));
    ck_assert_str_eq(output_of(shell("%s --backend auto --device 0", line)), hash);
    ck_assert_str_eq(output_of(shell("OCL_ICD_VENDORS=examples %s --backend auto", line)), hash);
    expect_contains(output_of(shell("mote compare examples/sparks.mote --backend auto --device 0")), "\n  auto (cpu");
}
END_TEST

START_TEST(check_reports_known_results_and_times) {
    expect_output(
        "mote devices --check --max-count 10000 --json | jq -c '[.passed, (.effects | map(.matches)),"
        " .copy_bytes_per_second > 0, (.benchmarks | map(select(.cpu.ns > 0 and .device.ns > 0).name))]'",
        "[true,[true,true,true,true,true],true,[\"fountain\",\"attractor\",\"boids\",\"grid\",\"depth sort\"]]\n");
    expect_contains(output_of(shell("mote devices --check --max-count 0")), "| operators | the known hash |\n");
    expect_failure("mote devices --json", 2, "--json needs --check");
    expect_failure("mote devices --check --device abacus", 1, "no OpenCL device matches 'abacus'");
}
END_TEST

START_TEST(check_names_what_an_inexact_device_gets_wrong) {
    ShellResult result = shell(FLUSHING "mote devices --check --max-count 0");
    ck_assert_int_eq(result.status, 1);
    expect_contains(result.out, "Self-test: inexact, since it flushes denormals");
    expect_contains(result.out, "| operators | WRONG: ");
}
END_TEST

#define CRASHING                                                                                                       \
    "mote() { ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=" CRASHING_DRIVER " command mote \"$@\"; }; "

START_TEST(a_driver_that_crashes_is_inexact_and_the_command_survives) {
    expect_contains(output_of(shell(CRASHING "mote devices")), "): inexact, since the driver crashed");
    expect_failure(CRASHING "mote run examples/sparks.mote --backend opencl", 1, "the driver crashed");
    expect_failure(CRASHING "mote devices --check", 1, "the driver crashed");
    expect_same_output(CRASHING "mote run examples/sparks.mote --backend auto --device 0",
                       "mote run examples/sparks.mote");
}
END_TEST

// In the instance with seed 8, at step 3, `tiny` is the denormal 2^-127 for the particle with ID 2 or the cell with
// index 2. `where` selects the part of the state that receives the denormal.
static const char DENORMAL_EFFECT[] =
    "user int where = 0; user float least = 1.17549435e-38;"
    "grid G(size: int2(2, 2)) { float V; } event Hit(capacity: 16) { int Kind; float Force; }"
    "float tiny(bool now, float least, int id) { return now && id == 2 ? least / id : 0.0; }"
    "emitter E {"
    "    emitter_update { if (Engine.Step == 1) spawn(4); bool Emitter.Now = Engine.Step == 3 && Engine.Seed == 8; }"
    "    particle_update {"
    "        float x = tiny(Emitter.Now, User.least, Particles.ID);"
    "        if (Particles.ID == 0) kill;"
    "        if (User.where == 0) Particles.Velocity.y = x;"
    "        send Hit(Kind: 1, Force: User.where == 1 ? x : 0.0);"
    "        if (User.where == 2 && x > 0) send Hit(Kind: 1, Force: 0);"
    "    }"
    "    stage S(over: G) { if (User.where == 3) G.V = tiny(Emitter.Now, User.least, Engine.ExecIndex); }"
    "}";

START_TEST(compare_names_the_first_difference_with_both_values) {
    static const char *const places[] = {
        "E, particle 1 (ID 2), Velocity.y\n  reference: 5.877472e-39 (0x00400000)\n  opencl (",
        "Hit, record 1, Force\n  reference: 5.877472e-39 (0x00400000)\n  opencl (",
        "Hit, the count of records sent\n  reference: 4\n  opencl (",
        "G, cell 2, V\n  reference: 5.877472e-39 (0x00400000)\n  opencl (",
    };
    write_file("a.mote", DENORMAL_EFFECT);
    for (int where = 0; where < COUNT(places); where++) {
        ShellResult result =
            shell(FLUSHING "mote compare a.mote --allow-inexact --seed 7 --instances 3 --set where=%d", where);
        ck_assert_msg(result.status == 1, "%s%s", result.out, result.err);
        expect_contains(result.out, "first difference at step 3: seed 8, ");
        expect_contains(result.out, places[where]);
        expect_contains(result.out, where == 2 ? "inexact): 3\n" : "inexact): 0 (0x00000000)\n");
    }
    output_of(shell("mote compare a.mote --seed 7 --instances 3 --steps 4"));
}
END_TEST

void add_tests(TCase *tests) {
    shell_add_fixture(tests);
    tcase_add_checked_fixture(tests, use_pocl_alone, NULL);
    tcase_add_test(tests, devices_are_listed_and_chosen_by_number_or_name);
    tcase_add_test(tests, bench_runs_on_the_device_and_counts_its_launches);
    tcase_add_test(tests, a_snapshot_passes_between_back_ends);
    tcase_add_test(tests, compare_runs_all_three);
    tcase_add_test(tests, an_inexact_device_is_used_only_on_request);
    tcase_add_test(tests, the_automatic_choice_gives_the_same_bits_with_a_device_and_without);
    tcase_add_test(tests, check_reports_known_results_and_times);
    tcase_add_test(tests, check_names_what_an_inexact_device_gets_wrong);
    tcase_add_test(tests, a_driver_that_crashes_is_inexact_and_the_command_survives);
    tcase_add_test(tests, compare_names_the_first_difference_with_both_values);
}
