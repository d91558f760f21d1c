// Tests of the help, and of the messages for a wrong command line or an unknown name.
#include <string.h>

#include "mote/base.h"
#include "tests/cli/commands/shell.h"

// Begins a Bash loop over the subcommands that the overview lists.
#define EACH_COMMAND "for command in $(mote --help | sed -n '/^Commands/,/^$/s/^  \\([a-z]*\\) .*/\\1/p'); do "

START_TEST(the_version_is_that_of_the_headers) { expect_output("mote --version", "mote " MOTE_VERSION "\n"); }
END_TEST

START_TEST(the_overview_lists_every_command) {
    expect_output(EACH_COMMAND "echo -n $command,; done",
                  "run,play,render,bench,compare,check,build,disasm,graph,translate,info,devices,modules,operators,");
    expect_same_output("mote help", "mote --help");
    expect_same_output("mote -h", "mote --help");
    expect_failure("mote", 2, "Usage: mote COMMAND");
}
END_TEST

START_TEST(help_takes_precedence_over_other_arguments) {
    expect_same_output("mote run missing.mote --nonsense --help", "mote help run");
    expect_same_output("mote run -h", "mote help run");
    expect_contains(output_of(shell("mote help run")), "--dump-events EVENT");
}
END_TEST

START_TEST(the_example_in_each_help_runs) {
    ShellResult result = shell(EACH_COMMAND "example=$(mote $command --help | sed -n '/^Example:/{n;p}');"
                                            "[[ $example == \"  mote $command\"* ]]; "
                                            "[[ $command != play && $command != render ]] || example+=' --steps 2';"
                                            "SDL_VIDEODRIVER=offscreen $example >/dev/null; done");
    ck_assert_msg(result.status == 0, "%s", result.err);
}
END_TEST

START_TEST(the_manual_names_every_command_and_flag) {
    expect_output(
        EACH_COMMAND
        "for word in \"mote $command\" $(mote help $command | sed -n 's/^  \\(-., \\)*\\(--[a-z-]*\\).*/\\2/p'); do "
        "grep -qE -e \"\\`$word[\\` ]\" examples/../docs/{command,viewing,graphs}.md || echo $word; done; done",
        "");
}
END_TEST

typedef struct UsageCase {
    const char *words;
    const char *message;
} UsageCase;

// These mistakes are found before any file is read, so the files need not exist.
static const UsageCase WRONG_USAGE[] = {
    {"rnu a.mote", "there is no command 'rnu'; did you mean 'run'?"},
    {"frobnicate", "the choices are run, play"},
    {"a.mote", "mote run a.mote"},
    {"--versoin", "did you mean '--version'?"},
    {"help nothing", "there is no command 'nothing'"},
    {"run", "run needs a file"},
    {"run a.mote b.mote", "takes one file, but was given 'a.mote' and 'b.mote'"},
    {"devices a.mote", "takes no file"},
    {"build a.mote", "build needs -o"},
    {"build a.mote -o", "-o needs a value"},
    {"build a.mote -o x --depfile x", "the same file"},
    {"run a.mote --step 3", "did you mean '--steps'?"},
    {"run a.mote -steps 3", "did you mean '--steps'?"},
    {"run a.mote --load x", "did you mean '--load-state'?"},
    {"run a.mote --frobnicate", "see 'mote run --help'"},
    {"check a.mote --steps 3", "check has no flag '--steps'"},
    {"run a.mote --hash=yes", "--hash takes no value"},
    {"run a.mote --steps", "--steps needs a value"},
    {"run a.mote --save-state --hash", "--save-state needs a value"},
    {"run a.mote --save-state ''", "--save-state needs a value"},
    {"run a.mote --steps -1", "--steps takes a whole number from 0"},
    {"run a.mote --steps 1.5", "not '1.5'"},
    {"run a.mote --steps 10x", "not '10x'"},
    {"run a.mote --steps nan", "not 'nan'"},
    {"run a.mote --steps 99999999999999999999", "--steps takes"},
    {"run a.mote --dt -0.1", "--dt takes"},
    {"run a.mote --dt nan", "--dt takes"},
    {"run a.mote --dt inf", "--dt takes"},
    {"run a.mote --dt 1e39", "--dt takes"},
    {"run a.mote --dt 1/0", "--dt takes"},
    {"run a.mote --dt 1/", "--dt takes"},
    {"run a.mote --dt 0,01", "such as 0.01 or 1/60, not '0,01'"},
    {"run a.mote --seed 4294967296", "from 0 to 4294967295"},
    {"run a.mote --seed -1", "from 0 to 4294967295"},
    {"run a.mote --instances 0", "--instances takes"},
    {"run a.mote --threads 0", "--threads takes"},
    {"run a.mote --no-native --native-ahead", "cannot go with --native-ahead"},
    {"run a.mote --every 0", "--every takes"},
    {"run a.mote --stop-at 0", "--stop-at takes"},
    {"run a.mote --memory-limit 0", "--memory-limit takes"},
    {"run a.mote --loop-limit x", "--loop-limit takes"},
    {"bench a.mote --warm-up -1", "--warm-up takes"},
    {"run a.mote --position 1,2", "three finite numbers"},
    {"run a.mote --position 1,2,3,", "three finite numbers"},
    {"run a.mote --velocity 1,2,inf", "three finite numbers"},
    {"run a.mote --set rate", "NAME=VALUES"},
    {"run a.mote --set =1", "NAME=VALUES"},
    {"run a.mote --set rate=fast", "'fast' is not"},
    {"run a.mote --set rate=1,,2", "'' is not"},
    {"run a.mote --set rate=1e39", "'1e39' is not"},
    {"run a.mote --send Hit=1", "STEP:EVENT=VALUES"},
    {"run a.mote --send 0:Hit=1", "a step from 1"},
    {"run a.mote --send 3:=1", "STEP:EVENT=VALUES"},
    {"run a.mote --dump E:", "EMITTER:ATTRIBUTES"},
    {"run a.mote --dump :ID", "EMITTER:ATTRIBUTES"},
    {"run a.mote --dump E:ID,,Age", "EMITTER:ATTRIBUTES"},
    {"run a.mote --hash --dump E:ID", "one output at a time"},
    {"run a.mote --dump E:ID --dump F:ID", "one output at a time"},
    {"run a.mote --dump-events Hit --hash", "one output at a time"},
    {"run a.mote --backend gpu", "there is no back end 'gpu'"},
    {"run a.mote --backend OpenCL", "did you mean 'opencl'?"},
    {"run a.mote --isa avx", "did you mean 'avx2'?"},
    {"run a.mote --backend cpu --device 0", "cannot go with --backend cpu"},
    {"run a.mote --save-state -", "--save-state needs a file"},
};

START_TEST(wrong_usage_exits_with_2_and_says_what_is_right) {
    ShellResult result = shell("mote %s", WRONG_USAGE[_i].words);
    expect_failed(result, 2, WRONG_USAGE[_i].message);
}
END_TEST

static const UsageCase MISMATCHED_FLAGS[] = {
    {"--set rtae=1", "no parameter 'rtae'; did you mean 'rate'?"},
    {"--set zzz=1", "the choices are rate, n, on, path"},
    {"--set rate=1,2", "takes 1 value, not 2"},
    {"--set rate=", "takes 1 value, not 0"},
    {"--set rate=true", "must be a float"},
    {"--set n=1.5", "must be an int"},
    {"--set n=2147483648", "must be an int"},
    {"--set on=2", "must be a bool"},
    {"--set path=1,2,3,4", "float3[], so it takes a multiple of 3 values, not 4"},
    {"--send 1:hit=1,2", "no event 'hit'; did you mean 'Hit'?"},
    {"--send 1:Hit=1", "takes 2 values, not 1"},
    {"--send 1:Hit=1,2.5", "value 2 is '2.5', but must be an int"},
    {"--dump Spraks:ID", "did you mean 'Sparks'?"},
    {"--dump Hit:Force", "no emitter, grid or target 'Hit'"},
    {"--dump Sparks:ID,Haet", "no attribute 'Haet'; did you mean 'Heat'?"},
    {"--dump-events Sparks", "no event 'Sparks'; the choices are Hit"},
};

START_TEST(a_flag_that_does_not_fit_the_effect_exits_with_1) {
    write_file("a.mote", "user float rate = 1; user int n = 1; user bool on = true; user float3[] path = {float3(0)};"
                         "event Hit { float Force; int Kind; }"
                         "emitter Sparks { particle_spawn { float Particles.Heat = random(); } }");
    ShellResult result = shell("mote run a.mote %s", MISMATCHED_FLAGS[_i].words);
    expect_failed(result, 1, MISMATCHED_FLAGS[_i].message);
}
END_TEST

START_TEST(flags_may_be_joined_to_values_and_come_in_any_order) {
    const char *plain = "mote run examples/sparks.mote --steps 30 --seed 5 --hash";
    expect_same_output("mote run --hash --steps=30 examples/sparks.mote --seed=5", plain);
    expect_same_output("mote run examples/sparks.mote --steps 1 --seed 5 --hash --steps 3e1", plain);
    expect_same_output("cp examples/sparks.mote ./-h.mote; mote run --steps 30 --seed 5 --hash -- -h.mote", plain);
}
END_TEST

START_TEST(a_message_carries_no_control_character) {
    ShellResult result = shell("mote run $'\\e[2J\\xc2\\x9b\\xff caf\\xc3\\xa9.mote'");
    expect_contains(result.err, "'?[2J?\? caf\xc3\xa9.mote'");
}
END_TEST

void add_tests(TCase *tests) {
    shell_add_fixture(tests);
    tcase_add_test(tests, the_version_is_that_of_the_headers);
    tcase_add_test(tests, the_overview_lists_every_command);
    tcase_add_test(tests, help_takes_precedence_over_other_arguments);
    tcase_add_test(tests, the_example_in_each_help_runs);
    tcase_add_test(tests, the_manual_names_every_command_and_flag);
    tcase_add_loop_test(tests, wrong_usage_exits_with_2_and_says_what_is_right, 0, COUNT(WRONG_USAGE));
    tcase_add_loop_test(tests, a_flag_that_does_not_fit_the_effect_exits_with_1, 0, COUNT(MISMATCHED_FLAGS));
    tcase_add_test(tests, flags_may_be_joined_to_values_and_come_in_any_order);
    tcase_add_test(tests, a_message_carries_no_control_character);
}
