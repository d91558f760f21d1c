// Tests the output of the IR's passes, as the printer shows it, and that the validator catches each broken rule.
#include <stdio.h>

#include "backends/cpu/ir/ir.h"
#include "tests/backends/cpu/rig.h"
#include "tests/support/suite.h"

typedef struct Built {
    Rig rig;
    MoteIr variants[MOTE_IR_VARIANT_COUNT];
} Built;

static Built build(Rig rig) {
    Built built = {.rig = rig};
    rig_link(&rig);
    ck_assert(mote_ir_build(built.variants, rig.effect, rig.stage, &rig.effect->arena.allocator, NULL, NULL));
    return built;
}

static void release(Built *built) {
    for (int i = 0; i < MOTE_IR_VARIANT_COUNT; i++) {
        mote_ir_release(&built->variants[i]);
    }
    rig_end(&built->rig);
}

static void assert_prints(const MoteIr *ir, const char *expected) {
    ck_assert_pstr_eq(mote_ir_validate(ir), NULL);
    MoteBytes text = mote_ir_print(ir);
    ck_assert_str_eq((const char *)text.data, expected);
    mote_bytes_release(&text);
}

START_TEST(copies_and_dead_code_are_removed_and_instance_values_are_invariant) {
    Rig rig = rig_begin(OVER_PARTICLES);
    MoteOperand drop = rig_value(&rig, MOTE_FLOAT, MOTE_OP_mul, rig_float(&rig, 2), mote_operand(MOTE_SPACE_USER, 0));
    MoteOperand copy = rig_value(&rig, MOTE_FLOAT, MOTE_OP_mov, rig_slot(&rig, 0), 0);
    MoteOperand lower = rig_value(&rig, MOTE_FLOAT, MOTE_OP_sub, copy, drop);
    rig_add(&rig, MOTE_OP_mov, rig_slot(&rig, 0), lower, 0);
    rig_value(&rig, MOTE_FLOAT, MOTE_OP_sin, lower, 0);
    Built built = build(rig);
    char expected[256];
    snprintf(expected, sizeof expected,
             "i1 = mul #0x40000000, instance[%u]\n"
             "i8 = neg i1\n"
             "element[0] = add element[0], i8\n",
             rig.effect->user_slot);
    assert_prints(&built.variants[MOTE_IR_SINGLE], expected);
    snprintf(expected, sizeof expected,
             "v8 = broadcast instance[%u]\n"
             "v1 = mul #0x40000000, v8\n"
             "element[0] = sub element[0], v1\n",
             rig.effect->user_slot);
    assert_prints(&built.variants[MOTE_IR_MIXED], expected);
    assert_prints(&built.variants[MOTE_IR_HOST], "");
    release(&built);
}
END_TEST

// The positions of the nodes that build_branch_and_loop gives.
enum { AT_GT, AT_IF, AT_ADD, AT_MASK, AT_BLEND, AT_ELSE, AT_KILL, AT_END_IF, AT_LOOP, AT_BREAK, AT_END_LOOP };

static Built build_branch_and_loop(void) {
    Rig rig = rig_begin(OVER_PARTICLES);
    rig_add(&rig, MOTE_OP_if, 0, rig_value(&rig, MOTE_BOOL, MOTE_OP_gt, rig_slot(&rig, 0), rig_float(&rig, 0)), 0);
    rig_add(&rig, MOTE_OP_add, rig_slot(&rig, 1), rig_slot(&rig, 1), rig_slot(&rig, 0));
    rig_add(&rig, MOTE_OP_else, 0, 0, 0);
    rig_add(&rig, MOTE_OP_kill, 0, rig_bool(&rig, true), 0);
    rig_add(&rig, MOTE_OP_end, 0, 0, 0);
    rig_add(&rig, MOTE_OP_loop, 0, 0, 0);
    rig_add(&rig, MOTE_OP_break, 0, rig_slot(&rig, BOOL_SLOT), 0);
    rig_add(&rig, MOTE_OP_end, 0, 0, 0);
    return build(rig);
}

START_TEST(a_write_under_divergent_control_flow_is_blended) {
    Built built = build_branch_and_loop();
    assert_prints(&built.variants[MOTE_IR_SINGLE], "v1 = gt element[0], #0\n"
                                                   "if v1 divergent\n"
                                                   "  v7 = add element[1], element[0]\n"
                                                   "  v8 = mask\n"
                                                   "  element[1] = mov_if v8, v7, element[1]\n"
                                                   "else divergent\n"
                                                   "  kill #-1\n"
                                                   "end\n"
                                                   "loop divergent\n"
                                                   "  break element[9]\n"
                                                   "end\n");
    release(&built);
}
END_TEST

// The stage reads the next cell along x, wrapping around.
static Built build_stencil(void) {
    Rig rig = rig_begin(OVER_GRID);
    MoteOperand cell = mote_operand(MOTE_SPACE_ENGINE, MOTE_ENGINE_CELL);
    MoteOperand next = rig_value(&rig, MOTE_INT, MOTE_OP_int_add, cell, rig_int(&rig, 1));
    MoteOperand x = rig_value(&rig, MOTE_INT, MOTE_OP_int_wrap, next, rig_int(&rig, GRID_X));
    MoteOperand y = rig_value(&rig, MOTE_INT, MOTE_OP_int_mul, cell + 1, rig_int(&rig, GRID_X));
    MoteOperand z = rig_value(&rig, MOTE_INT, MOTE_OP_int_mul, cell + 2, rig_int(&rig, GRID_X * GRID_Y));
    MoteOperand row = rig_value(&rig, MOTE_INT, MOTE_OP_int_add, rig_value(&rig, MOTE_INT, MOTE_OP_int_add, x, y), z);
    MoteOperand value = rig_value(&rig, MOTE_FLOAT, MOTE_OP_read, rig_column(TABLE_GRID, 0), row);
    rig_add(&rig, MOTE_OP_curve, rig_slot(&rig, 1), mote_operand(MOTE_SPACE_CURVE, 0), value);
    return build(rig);
}

START_TEST(a_read_of_an_adjacent_cell_becomes_a_stencil) {
    Built built = build_stencil();
    char expected[256];
    snprintf(expected, sizeof expected,
             "v7 = stencil #1, #0, #0, instance[%u] column 11 edge wrap, clamp, clamp\n"
             "element[1] = curve v7 curve 0\n",
             mote_start_slot(built.rig.effect, TABLE_GRID));
    assert_prints(&built.variants[MOTE_IR_SINGLE], expected);
    release(&built);
}
END_TEST

// Breaks one rule, and returns what the validator must say, or NULL after the last rule.
static const char *break_rule(int rule, MoteIr *ir) {
    MoteIrNode *nodes = ir->nodes;
    MoteIrValue *sum = &ir->values[nodes[AT_ADD].results[0]];
    switch (rule) {
    case 0: nodes[AT_ADD].op = MOTE_IR_OP_COUNT; return "a node has an opcode that the IR does not use";
    case 1: nodes[AT_KILL].op = MOTE_IR_emit; return "a node has an opcode that the IR does not use";
    case 2: nodes[AT_ADD].origin.count = 99; return "a node has more sources, results or origins than fit";
    case 3: nodes[AT_ADD].source_count = 1; return "a node has the wrong number of sources or results";
    case 4: nodes[AT_MASK].result_count = 0; return "a node has the wrong number of sources or results";
    case 5: nodes[AT_ADD].sources[0] = ir->value_count; return "an operand names no value";
    case 6: nodes[AT_ADD].results[0] = 0; return "an operand names no value";
    case 7: sum->last = AT_ADD; return "a value is used outside its live range";
    case 8: sum->invariant = true; return "a varying value is block-invariant";
    case 9: sum->storage = MOTE_STORAGE_INSTANCE; return "a node writes a read-only value";
    case 10: sum->varying = false; return "a uniform value is computed from a varying one";
    case 11: nodes[AT_IF].divergent = false; return "control flow on a varying value is not divergent";
    case 12: nodes[AT_LOOP].divergent = false; return "control flow on a varying value is not divergent";
    case 13: nodes[AT_LOOP].op = MOTE_IR_end; return "an 'else' or 'end' has nothing to close";
    case 14: nodes[AT_END_LOOP].op = MOTE_IR_else; return "an 'else' or 'end' has nothing to close";
    case 15: nodes[AT_IF].nesting.partner = AT_END_IF; return "the nesting is out of date";
    case 16: nodes[AT_KILL].nesting.scope = AT_IF; return "the nesting is out of date";
    case 17: nodes[AT_KILL].op = MOTE_IR_break; return "a 'while' or 'break' is not in its loop";
    case 18: ir->node_count = AT_END_LOOP; return "an 'if', 'else' or 'loop' has no 'end'";
    default: return NULL;
    }
}

START_TEST(the_validator_names_each_broken_rule) {
    const char *expected = "";
    for (int rule = 0; expected != NULL; rule++) {
        Built built = build_branch_and_loop();
        expected = break_rule(rule, &built.variants[MOTE_IR_SINGLE]);
        ck_assert_pstr_eq(mote_ir_validate(&built.variants[MOTE_IR_SINGLE]), expected);
        release(&built);
    }
}
END_TEST

START_TEST(the_validator_checks_stencils) {
    Built built = build_stencil();
    MoteIr *ir = &built.variants[MOTE_IR_SINGLE];
    MoteIrNode *stencil = &ir->nodes[0];
    ir->values[stencil->sources[3]].varying = true;
    ir->values[stencil->sources[3]].invariant = false;
    ck_assert_pstr_eq(mote_ir_validate(ir), "a stencil has a varying source");
    stencil->columns[0] = ir->effect->column_count;
    ck_assert_pstr_eq(mote_ir_validate(ir), "a node reads a column that does not exist");
    release(&built);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, copies_and_dead_code_are_removed_and_instance_values_are_invariant);
    tcase_add_test(tests, a_write_under_divergent_control_flow_is_blended);
    tcase_add_test(tests, a_read_of_an_adjacent_cell_becomes_a_stencil);
    tcase_add_test(tests, the_validator_names_each_broken_rule);
    tcase_add_test(tests, the_validator_checks_stencils);
}
