// Tests where the optimizer puts work, and that moving it changes no result.
#include "tests/compiler/asset_kit.h"
#include "tests/support/dice.h"
#include "tests/support/play.h"
#include "tests/support/suite.h"
#include "vm/effect.h"

static MoteEffect *compile_stage(const char *stage, const char *body) {
    Text text = {0};
    text_print(&text, "user float u; emitter E { %s { %s } }", stage, body);
    MoteEffect *effect = compile_effect(source_text(text.data));
    text_release(&text);
    return effect;
}

static const MoteStage *stage_of(const MoteEffect *effect, uint32_t stage) {
    return &effect->stages[effect->emitters[0].first_stage + stage];
}

// Counts the instructions with this operator that lie inside exactly `depth` branches and loops. MOTE_OP_COUNT counts
// all but those that close a block.
static int count_at_depth(const MoteProgram *program, MoteOp op, int depth) {
    int count = 0;
    for (uint32_t i = 0; i < program->instruction_count; i++) {
        MoteOp found = program->instructions[i].op;
        count += depth == 0 && (found == op || op == MOTE_OP_COUNT);
        depth += (found == MOTE_OP_end) - (found == MOTE_OP_if || found == MOTE_OP_loop);
    }
    return count;
}

static const char *const SPAWNERS[] = {
    "EmitterState(duration: 0.1); SpawnBurst(count: 16);",
    "EmitterState(duration: User.u, loops: 3, delay: 1); SpawnRate(rate: User.u);",
    "EmitterState(); ScaleSpawnByDistance(); SpawnPerDistance(); SpawnBurst(count: random(1, 9), time: User.u);",
};

// A back end relies on this form to leave finished emitters out.
START_TEST(a_finished_emitter_runs_only_one_test) {
    MoteEffect *effect = compile_stage("emitter_update", SPAWNERS[_i]);
    const MoteProgram *body = &stage_of(effect, MOTE_EMITTER_UPDATE)->body;
    ck_assert_int_eq(count_at_depth(body, MOTE_OP_COUNT, 0), 4);
    ck_assert_int_eq(body->instructions[3].op, MOTE_OP_if);
    ck_assert_int_eq(count_at_depth(body, MOTE_OP_else, 1), 0);
    mote_effect_destroy(effect);
}
END_TEST

START_TEST(an_emitters_own_values_go_on_after_it_has_finished) {
    Play play = play_begin(source_text("emitter E { emitter_update { float Emitter.Steps; Emitter.Steps += 1;"
                                       "    EmitterState(duration: 2); SpawnRate(rate: 3); } }"),
                           configurations_all().items[0]);
    play_steps(&play, 5, 1);
    ck_assert_double_eq(play_read_value(&play, "E", "Steps", (MoteType){MOTE_FLOAT, 1}).at[0], 5);
    ck_assert_uint_eq(play_counts(&play, "E").born, 6);
    play_end(&play);
}
END_TEST

START_TEST(work_sinks_into_its_branch_but_not_into_a_loop_or_out_of_the_setup) {
    MoteEffect *effect =
        compile_stage("particle_update", "float a = sin(Particles.Age); float b = cos(Particles.Age);"
                                         "float c = exp(User.u); float d = log(Particles.Age);"
                                         "if (Particles.Age > 1) {"
                                         "    Particles.Rotation = tan(a * c + d);"
                                         "    for (int i = 0; i < Particles.ID; i++) Particles.Frame += b; }"
                                         "Particles.Mass = d;");
    const MoteStage *stage = stage_of(effect, MOTE_PARTICLE_UPDATE);
    ck_assert_int_eq(count_at_depth(&stage->body, MOTE_OP_sin, 1), 1);
    ck_assert_int_eq(count_at_depth(&stage->body, MOTE_OP_cos, 1), 1);
    ck_assert_int_eq(count_at_depth(&stage->body, MOTE_OP_log, 0), 1);
    ck_assert_int_eq(count_at_depth(&stage->setup, MOTE_OP_exp, 0), 1);
    mote_effect_destroy(effect);
}
END_TEST

START_TEST(a_test_that_an_outer_branch_has_decided_is_folded) {
    MoteEffect *effect =
        compile_stage("particle_update", "bool old = Particles.Age > 1;"
                                         "if (old) { Particles.Mass = sin(Particles.Age);"
                                         "           if (!old) Particles.Mass = cos(Particles.Age); }");
    const MoteProgram *body = &stage_of(effect, MOTE_PARTICLE_UPDATE)->body;
    ck_assert_int_eq(count_at_depth(body, MOTE_OP_sin, 1), 1);
    ck_assert_int_eq(count_at_depth(body, MOTE_OP_if, 1) + count_at_depth(body, MOTE_OP_cos, 1), 0);
    mote_effect_destroy(effect);
}
END_TEST

START_TEST(a_collider_leaves_the_owners_motion_out_of_the_setup) {
    MoteEffect *effect =
        compile_stage("particle_update", "Gravity(); SolveForcesAndVelocity(); CollidePlane(local: true);");
    const MoteStage *stage = stage_of(effect, MOTE_PARTICLE_UPDATE);
    ck_assert_int_eq(count_at_depth(&stage->setup, MOTE_OP_atan2, 0), 0);
    ck_assert_uint_lt(stage->setup.instruction_count, 90);
    ck_assert_int_lt(count_at_depth(&stage->body, MOTE_OP_COUNT, 0), 40);
    mote_effect_destroy(effect);
}
END_TEST

// Random programs whose branches repeat a few tests, and whose values are used far from where they are computed

static void write_statements(Text *text, Dice *dice, int depth, bool in_emitter) {
    static const char *const values[] = {"a", "b", "c", "-a", "-b", "StackContext.X", "StackContext.Y", "Engine.Time"};
    static const char *const targets[] = {"a", "b", "c", "a", "b", "StackContext.X", "StackContext.Y"};
    static const char *const tests[] = {"p", "!p", "p", "q", "!q", "p && q", "a < b", "StackContext.Z"};
    static const char *const functions[] = {"sin", "frac", "", "-"};
    for (int count = 1 + dice_below(dice, 4); count > 0; count--) {
        const char *test = DICE_PICK(dice, tests);
        const char *target = DICE_PICK(dice, targets);
        const char *first = DICE_PICK(dice, values);
        const char *second = DICE_PICK(dice, values);
        int kind = dice_below(dice, depth < 3 ? 10 : 6);
        if (kind < 3) {
            text_print(text, "%s = %s(%s %c %s);", target, DICE_PICK(dice, functions), first, "+-*"[kind], second);
        } else if (kind == 3) {
            text_print(text, "%s = %s ? %s : cos(%s);", target, test, first, second);
        } else if (kind == 4) {
            text_print(text, "%s = %s;", dice_one_in(dice, 2) ? "q" : "StackContext.Z", test);
        } else if (kind == 5) {
            text_print(text, in_emitter ? "if (p) spawn_rate(9 * frac(%s));" : "if (frac(%s) > 0.95) kill;", first);
        } else {
            text_print(text, kind == 6 ? "for (int i = 0; i < (%s ? 2 : 1); i++) {" : "if (%s) {", test);
            write_statements(text, dice, depth + 1, in_emitter);
            if (kind == 7) {
                text_print(text, "} else {");
                write_statements(text, dice, depth + 1, in_emitter);
            }
            text_print(text, "}");
        }
    }
}

static void write_stage(Text *text, Dice *dice, bool in_emitter) {
    text_print(text,
               "%s { float StackContext.X; float StackContext.Y; bool StackContext.Z;"
               "float a = random(); float b = StackContext.X; float c = 1; bool q = a < 0.5; bool p = %s;",
               in_emitter ? "emitter_update" : "particle_update", in_emitter ? "Engine.Step < 5" : "random() < 0.5");
    if (in_emitter) {
        text_print(text, "if (p) { spawn(3); if (Engine.Step == 4) finish;");
        write_statements(text, dice, 0, true);
        write_statements(text, dice, 0, true);
        text_print(text, "}");
    }
    write_statements(text, dice, in_emitter ? 2 : 0, in_emitter);
    text_print(text, "if (%sp) StackContext.Y = tan(c); }\n", in_emitter ? "" : "!");
}

START_TEST(branching_programs_give_the_same_bits_without_the_optimizer) {
    for (uint64_t seed = 0; seed < 300; seed++) {
        Text text = {0};
        Dice dice = {seed};
        text_print(&text, "emitter E {\n");
        write_stage(&text, &dice, true);
        write_stage(&text, &dice, false);
        text_print(&text, "}");
        MoteCompileDesc source = source_text(text.data);
        uint64_t hash = play_to_hash(source, 8, 0.25f);
        source.skip_optimizer = true;
        ck_assert_msg(hash == play_to_hash(source, 8, 0.25f), "seed %d", (int)seed);
        text_release(&text);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_finished_emitter_runs_only_one_test, 0, COUNT(SPAWNERS));
    tcase_add_test(tests, an_emitters_own_values_go_on_after_it_has_finished);
    tcase_add_test(tests, work_sinks_into_its_branch_but_not_into_a_loop_or_out_of_the_setup);
    tcase_add_test(tests, a_test_that_an_outer_branch_has_decided_is_folded);
    tcase_add_test(tests, a_collider_leaves_the_owners_motion_out_of_the_setup);
    tcase_add_test(tests, branching_programs_give_the_same_bits_without_the_optimizer);
}
