// Tests both sides of each limit of the language. tests/effects/faults/ has more tests of the run-time limits.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/play.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"

enum { NESTING = 256, OPERATORS = 1 << 20 };

static void assert_refused(MoteCompileDesc source) {
    Diagnostics *diagnostics = compile_diagnostics(source);
    ck_assert(!diagnostics->compiled);
    ck_assert_msg(strstr(diagnostics->items[0].message, "limit") != NULL, "the message is \"%s\"",
                  diagnostics->items[0].message);
    ck_assert_uint_gt(diagnostics->items[0].line, 0);
    free(diagnostics);
}

// Returns System.X after one step.
static double result_of(MoteCompileDesc source) {
    Play play = play_begin(source, configuration_fastest());
    play_steps(&play, 1, 1);
    double result = play_read_value(&play, NULL, "X", (MoteType){MOTE_INT, 1}).at[0];
    play_end(&play);
    return result;
}

// Nesting

// `open` and `close` are repeated around `middle`. Each source leaves 1 in System.X.
typedef struct Nest {
    const char *before, *open, *middle, *close, *after;
    size_t extra_levels; // The levels of nesting that the rest of the source adds.
} Nest;

static const Nest NESTS[] = {
    {"const int X = ", "(", "1", ")", "; system_update { int System.X = X; }", 0},
    {"system_update { int System.X = ", "abs(", "Engine.Step", ")", "; }", 1},
    {"system_update { int System.X = ", "int(", "Engine.Step", ")", "; }", 1},
    {"user int[] a = { 1, 1 }; system_update { int System.X = ", "User.a[", "0", "]", "; }", 1},
    {"system_update ", "{", "int System.X = 1;", "}", "", 0},
    {"system_update { ", "if (System.X == 0) {", "int System.X = 1;", "}", "}", 1},
    {"system_update { ", "for (; System.X == 0;) {", "int System.X = 1;", "}", "}", 1},
};

static Text write_nest(Nest nest, size_t depth) {
    Text text = {0};
    text_print(&text, "%s", nest.before);
    text_repeat(&text, nest.open, depth);
    text_print(&text, "%s", nest.middle);
    text_repeat(&text, nest.close, depth);
    text_print(&text, "%s", nest.after);
    return text;
}

START_TEST(brackets_and_blocks_nest_256_deep) {
    Text texts[] = {write_nest(NESTS[_i], NESTING - NESTS[_i].extra_levels), write_nest(NESTS[_i], NESTING + 1),
                    write_nest(NESTS[_i], 100000)};
    ck_assert_double_eq(result_of(source_text(texts[0].data)), 1);
    assert_refused(source_text(texts[1].data));
    assert_refused(source_text(texts[2].data));
    for (int i = 0; i < 3; i++) {
        text_release(&texts[i]);
    }
}
END_TEST

// These sources nest without brackets. The compiler may accept them or name a limit, but must not overflow its stack.
static const Nest CHAINS[] = {
    {"system_update { int System.X = ", "- ", "Engine.Step", "", "; }", 0},
    {"system_update { int System.X = ", "", "Engine.Step", " * Engine.Step", "; }", 0},
    {"system_update { int System.X = ", "", "int2(1, Engine.Step)", ".yx", ".x; }", 0},
    {"system_update { int System.X = ", "Engine.Step == 0 ? 0 : ", "1", "", "; }", 0},
    {"system_update { int System.X = ", "Engine.Step == 1 && ", "true ? 1 : 0", "", "; }", 0},
    {"system_update { ", "if (Engine.Step == 1) ", "{ int System.X = 1; }", "", "}", 0},
    {"system_update { ", "if (Engine.Step == 0) { } else ", "{ int System.X = 1; }", "", "}", 0},
    {"system_update { ", "if (Engine.Step == 0) return; ", "int System.X = 1;", "", "}", 0},
};

START_TEST(long_chains_compile_or_name_a_limit) {
    Text text = write_nest(CHAINS[_i], 200);
    ck_assert_double_eq(result_of(source_text(text.data)), 1);
    text_release(&text);
    text = write_nest(CHAINS[_i], 100000);
    Diagnostics *diagnostics = compile_diagnostics(source_text(text.data));
    if (diagnostics->compiled) {
        ck_assert_double_eq(result_of(source_text(text.data)), 1);
    } else {
        ck_assert_ptr_nonnull(strstr(diagnostics->items[0].message, "limit"));
    }
    free(diagnostics);
    text_release(&text);
}
END_TEST

// A source in which each level calls the one below. # stands for a level's number, and @ for that of the one below.
typedef struct CallChain {
    const char *first, *level, *use;
} CallChain;

static Text write_call_chain(CallChain chain, int levels) {
    Text text = {0};
    text_print(&text, "%s\n", chain.first);
    for (int level = 2; level <= levels + 1; level++) {
        for (const char *at = level <= levels ? chain.level : chain.use; *at != '\0'; at++) {
            if (*at == '#' || *at == '@') {
                text_print(&text, "%d", *at == '#' ? level : level - 1);
            } else {
                text_add(&text, at, 1);
            }
        }
    }
    return text;
}

static const CallChain CALLS[] = {
    {"int f1(int x) { return x; }", "int f#(int x) { return f@(x) + 1; }\n",
     "system_update { int System.X = f@(Engine.Step); }"},
    {"module M1() { int System.X; System.X++; }", "module M#() { M@(); System.X++; }\n", "system_update { M@(); }"},
};

START_TEST(calls_nest_256_deep) {
    Text texts[] = {write_call_chain(CALLS[_i], NESTING), write_call_chain(CALLS[_i], NESTING + 1),
                    write_call_chain(CALLS[_i], 20000)};
    ck_assert_double_eq(result_of(source_text(texts[0].data)), NESTING);
    assert_refused(source_text(texts[1].data));
    assert_refused(source_text(texts[2].data));
    for (int i = 0; i < 3; i++) {
        text_release(&texts[i]);
    }
}
END_TEST

// Each file "n.mote" imports the file with the next number. The last file imports number `back`, unless that is 0.
typedef struct Imports {
    long last;
    long back;
    char contents[96];
} Imports;

static bool open_import(void *context, const char *path, const void **contents, size_t *size, MoteError *error) {
    (void)error;
    Imports *imports = context;
    long number = strtol(path, NULL, 10);
    long next = number < imports->last ? number + 1 : imports->back;
    int length = snprintf(imports->contents, sizeof imports->contents, "const int N%ld = %ld;", number, number);
    if (next != 0) {
        length += snprintf(imports->contents + length, 32, "import \"%ld.mote\";", next);
    }
    *contents = imports->contents;
    *size = (size_t)length;
    return true;
}

static void close_import(void *context, const void *contents, size_t size) {
    (void)contents;
    memset(((Imports *)context)->contents, '?', size);
}

START_TEST(imports_nest_256_deep_and_a_cycle_ends) {
    Imports imports = {.last = NESTING};
    MoteCompileDesc source = source_text("import \"1.mote\"; system_update { int System.X = N256; }");
    source.files = (MoteFiles){open_import, close_import, &imports};
    ck_assert_double_eq(result_of(source), NESTING);
    imports.back = 100;
    ck_assert_double_eq(result_of(source), NESTING);
    imports = (Imports){.last = NESTING + 1};
    assert_refused(source);
}
END_TEST

// Size

static const CallChain DOUBLINGS[] = {
    {"int f1(int x) { return x * 3; }", "int f#(int x) { return f@(f@(x)); }\n",
     "system_update { int System.X = f@(Engine.Step); }"},
    {"int f1(int x) { return x; }", "int f#(int x) { return f@(f@(x)); }\n", "const int X = f@(1);"},
    {"float4x4 f1(float4x4 x) { return x; }", "float4x4 f#(float4x4 x) { return f@(f@(x)); }\n",
     "const float4x4 X = f@(1);"},
    {"module M1() { }", "module M#() { M@(); M@(); }\n", "system_update { M@(); }"},
};

// If the memory limit ended the compilation instead, there would be no diagnostic.
START_TEST(code_that_doubles_sixty_times_is_refused_within_a_mebibyte) {
    Text text = write_call_chain(DOUBLINGS[_i], 61);
    MoteCompileDesc source = source_text(text.data);
    source.memory_limit = 1 << 20;
    assert_refused(source);
    text_release(&text);
}
END_TEST

static void keep_last_message(void *context, const MoteDiagnostic *diagnostic) {
    MoteError *last = context;
    snprintf(last->message, sizeof last->message, "%s", diagnostic->message);
}

// A search for the nearest name is slow, so a misspelling that inlining repeats must not get one every time.
START_TEST(suggestions_stop_after_many_errors) {
    Text text = {0};
    text_print(&text, "module Typo() { Particles.Mas = 1; } emitter E { particle_update {");
    for (int i = 0; i < (_i == 0 ? 10 : 1000); i++) {
        text_print(&text, "Typo();");
    }
    text_print(&text, "\nParticles.Mass = smoothstepp(0, 1, 2); } }");
    MoteError last = {0};
    MoteCompileDesc source = source_text(text.data);
    source.report = keep_last_message;
    source.report_context = &last;
    ck_assert(!mote_compile(&source, &(MoteBytes){0}, NULL));
    ck_assert_str_eq(last.message, _i == 0 ? "unknown function 'smoothstepp'; did you mean 'smoothstep'?"
                                           : "unknown function 'smoothstepp'");
    free(text.data);
}
END_TEST

START_TEST(inlining_may_fill_a_stage_but_not_two) {
    uint32_t expected = 3;
    for (int level = 2; level <= 21; level++) {
        expected *= expected;
    }
    Text one = write_call_chain(DOUBLINGS[0], 21);
    Text two = write_call_chain(DOUBLINGS[0], 22);
    ck_assert_double_eq(result_of(source_text(one.data)), (int32_t)expected);
    assert_refused(source_text(two.data));
    text_release(&one);
    text_release(&two);
}
END_TEST

START_TEST(a_stage_holds_just_two_to_the_twenty_operators) {
    Nest nest = {"system_update {\nint System.X;\n", "add System.X, System.X, 1\n", "", "", "}", 0};
    Text text = write_nest(nest, OPERATORS + (size_t)_i);
    MoteCompileDesc source = source_text(text.data);
    source.form = MOTE_SOURCE_ASSEMBLY;
    if (_i == 0) {
        ck_assert_double_eq(result_of(source), OPERATORS);
    } else {
        assert_refused(source);
    }
    text_release(&text);
}
END_TEST

static void check_sums(Play *play, void *context) {
    play_steps(play, 1, 1);
    Values sums = play_read(play, "E", "Sum");
    ck_assert_uint_eq(sums.rows, 9);
    ck_assert_double_eq(sums.at[8], *(int32_t *)context);
}

START_TEST(a_stage_of_twenty_thousand_statements_runs) {
    Text text = {0};
    text_print(&text, "emitter E { emitter_update { spawn(9); } particle_update { int v0 = Particles.ID;\n");
    uint32_t value = 8;
    for (uint32_t i = 1; i <= 10000; i++) {
        text_print(&text, "int v%u = v%u * 5 + %u;\nif ((v%u & 4) == 0) v%u += 3;\n", i, i - 1, i, i, i);
        value = value * 5 + i;
        value += (value & 4) == 0 ? 3 : 0;
    }
    text_print(&text, "int Particles.Sum = v10000; } }");
    play_on(configurations_on_processor(), source_text(text.data), check_sums, &value);
    text_release(&text);
}
END_TEST

START_TEST(tables_hold_two_to_the_twenty_six_rows) {
    static const char *const too_large[] = {
        "emitter E(capacity: 67108865) { }",
        "emitter E(capacity: 2000000000) { }",
        "event E(capacity: 67108865) { int A; }",
        "grid G(size: int3(512, 512, 257)) { float A; }",
        "grid G(size: int3(65536, 65536, 65536)) { float A; }",
    };
    MoteEffect *effect =
        compile_effect(source_text("emitter E(capacity: 67108864) { } grid G(size: int3(512, 512, 256)) { float A; }"));
    ck_assert_uint_eq(mote_effect_table(effect, mote_effect_find_table(effect, "E"))->capacity, 1 << 26);
    ck_assert_uint_eq(mote_effect_table(effect, mote_effect_find_table(effect, "G"))->capacity, 1 << 26);
    mote_effect_destroy(effect);
    for (size_t i = 0; i < sizeof too_large / sizeof too_large[0]; i++) {
        assert_refused(source_text(too_large[i]));
    }
}
END_TEST

// At run time

static const char WORK[] = "user int births = 10; user int passes = 0; user int iterations = 1;"
                           "emitter E(capacity: 67108864) {"
                           "    emitter_update { if (Engine.Step == 1) spawn(User.births); }"
                           "    particle_update {"
                           "        int Particles.Key;"
                           "        for (int i = 0; i != User.passes; i++) Particles.Key++;"
                           "    }"
                           "    stage Count(iterations: User.iterations) { int Particles.Runs; Particles.Runs++; }"
                           "}";

typedef struct Load {
    const char *parameter;
    double within; // The largest value that stays within the limit.
    double beyond; // A value that passes the limit.
    MoteWorldDesc world;
} Load;

static const Load LOADS[] = {
    {"passes", 1 << 20, (1 << 20) + 1, {0}},
    {"passes", 0, -1, {0}}, // A count of -1 makes the loop endless.
    {"iterations", 65536, 65537, {0}},
    {"iterations", 1, 2000000000, {0}},
    {"passes", 100, 101, {.loop_pass_limit = 1000}},
    {"births", 10000, 1000000, {.memory_limit = 1 << 22}},
};

static void overload_one_instance(Play *play, void *context) {
    Load load = *(const Load *)context;
    mote_world_destroy(play->world);
    load.world.backend = play->backend;
    play->world = mote_world_create(&load.world, NULL);
    play_add_instance(play, 0);
    play_set(play, load.parameter, load.within);
    MoteInstance within_limit = play->instance;
    play_add_instance(play, 0);
    play_set(play, load.parameter, load.beyond);
    play_steps(play, 1, 1);

    MoteError reason = {0};
    ck_assert_msg(mote_instance_fault(play->world, play->instance, &reason), "no fault on %s", play->name);
    ck_assert_ptr_nonnull(strstr(reason.message, "limit"));
    ck_assert(mote_instance_status(play->world, play->instance).stopped);
    ck_assert_uint_eq(play_counts(play, "E").rows, 0);

    play->instance = within_limit;
    ck_assert_msg(!mote_instance_fault(play->world, within_limit, &reason), "%s, on %s", reason.message, play->name);
    ck_assert_double_eq(play_read(play, "E", "Runs").at[9], load.within == 65536 ? 65536 : 1);
}

START_TEST(an_instance_that_passes_a_limit_faults_alone) {
    Load load = LOADS[_i];
    play_on(configurations_main(), source_text(WORK), overload_one_instance, &load);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, brackets_and_blocks_nest_256_deep, 0, sizeof NESTS / sizeof NESTS[0]);
    tcase_add_loop_test(tests, long_chains_compile_or_name_a_limit, 0, sizeof CHAINS / sizeof CHAINS[0]);
    tcase_add_loop_test(tests, calls_nest_256_deep, 0, sizeof CALLS / sizeof CALLS[0]);
    tcase_add_test(tests, imports_nest_256_deep_and_a_cycle_ends);
    tcase_add_loop_test(tests, code_that_doubles_sixty_times_is_refused_within_a_mebibyte, 0,
                        sizeof DOUBLINGS / sizeof DOUBLINGS[0]);
    tcase_add_loop_test(tests, suggestions_stop_after_many_errors, 0, 2);
    tcase_add_test(tests, inlining_may_fill_a_stage_but_not_two);
    tcase_add_loop_test(tests, a_stage_holds_just_two_to_the_twenty_operators, 0, 2);
    tcase_add_test(tests, a_stage_of_twenty_thousand_statements_runs);
    tcase_add_test(tests, tables_hold_two_to_the_twenty_six_rows);
    tcase_add_loop_test(tests, an_instance_that_passes_a_limit_faults_alone, 0, sizeof LOADS / sizeof LOADS[0]);
}
