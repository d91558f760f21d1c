// Every kernel, on every instruction set that this machine has, gives the bits of the scalar operator bodies.
#include "tests/backends/cpu/rig.h"
#include "tests/support/suite.h"

static uint32_t first_slot(MoteOperandKind kind) {
    return kind == MOTE_KIND_FLOAT ? FLOAT_SLOT : kind == MOTE_KIND_INT ? INT_SLOT : BOOL_SLOT;
}

static MoteOperand source_for(MoteOperandRule rule, uint32_t number, bool uniform) {
    uint32_t slot = first_slot(rule.kind) + (rule.kind == MOTE_KIND_BOOL ? 0 : number);
    return rule.width == 0 ? 0 : mote_operand(uniform ? MOTE_SPACE_USER : MOTE_SPACE_ELEMENT, slot);
}

// Returns the pure operator with this index, counting only those that give a bool if `predicates` is set. Past the last
// one it returns MOTE_OP_COUNT.
static MoteOp pure_operator(int index, bool predicates) {
    MoteOp op = 0;
    for (; op < MOTE_OP_COUNT; op++) {
        bool counts = mote_op_is_pure(op) && (!predicates || mote_op_info(op)->signature.result.kind == MOTE_KIND_BOOL);
        if (counts && index-- == 0) {
            break;
        }
    }
    return op;
}

static int count_pure_operators(bool predicates) {
    int count = 0;
    while (pure_operator(count, predicates) != MOTE_OP_COUNT) {
        count++;
    }
    return count;
}

START_TEST(no_released_pure_operator_is_left_out) {
    ck_assert_int_ge(count_pure_operators(false), 71);
    ck_assert_int_ge(count_pure_operators(true), 16);
}
END_TEST

START_TEST(an_operator_gives_the_bits_of_its_scalar_body) {
    MoteOp op = pure_operator(_i, false);
    const MoteSignature *signature = &mote_op_info(op)->signature;
    for (uint32_t uniforms = 0; uniforms < 4; uniforms++) {
        Rig rig = rig_begin(OVER_PARTICLES);
        rig_add(&rig, op, rig_slot(&rig, first_slot(signature->result.kind)),
                source_for(signature->sources[0], 0, uniforms & 1U),
                source_for(signature->sources[1], 1, uniforms & 2U));
        rig_link(&rig);
        Population population = {.seed = uniforms,
                                 .instances = 6,
                                 .min_count = 257,
                                 .max_count = uniforms == 0 ? 3000 : 300,
                                 .any_bits = true};
        rig_check(&rig, population, 1);
        rig_end(&rig);
    }
}
END_TEST

// `way` selects the operator (add, sub or mul), and the side of the other value.
static MoteOperand combine(Rig *rig, MoteOperand value, MoteOperand other, uint32_t way) {
    static const MoteOp ops[] = {MOTE_OP_add, MOTE_OP_sub, MOTE_OP_mul};
    return rig_value(rig, MOTE_FLOAT, ops[way % 3], way / 3 % 2 ? other : value, way / 3 % 2 ? value : other);
}

// The other value is varying in the first six ways and uniform in the next six. The last way squares the value.
enum { OPERATION_WAYS = 13 };

static MoteOperand combine_with_slot(Rig *rig, MoteOperand value, uint32_t slot, uint32_t way) {
    if (way == OPERATION_WAYS - 1) {
        return rig_value(rig, MOTE_FLOAT, MOTE_OP_mul, value, value);
    }
    return combine(rig, value, mote_operand(way < 6 ? MOTE_SPACE_ELEMENT : MOTE_SPACE_USER, slot), way);
}

static void fold(Rig *rig, MoteOperand value) {
    MoteOperand sum = rig_slot(rig, INT_SLOT);
    // The value is scaled so that a change in its last bit usually shows.
    MoteOperand scaled = rig_value(rig, MOTE_FLOAT, MOTE_OP_div, value, rig_float(rig, 0x1p-24F));
    rig_add(rig, MOTE_OP_mix, sum, sum, rig_value(rig, MOTE_INT, MOTE_OP_to_int, scaled, 0));
}

// Checks quotients and roots of a sequence of two operations, or of one if `second` is OPERATION_WAYS. In half of the
// cases, the sequence's value is read again.
static void fold_quotients_and_roots(Rig *rig, uint32_t first, uint32_t second) {
    for (uint32_t variant = 0; variant < 10; variant++) {
        uint32_t way = variant / 2;
        MoteOperand x = combine_with_slot(rig, rig_slot(rig, 0), 1, first);
        x = second < OPERATION_WAYS ? combine_with_slot(rig, x, 2, second) : x;
        MoteOperand other = mote_operand(way % 2 ? MOTE_SPACE_ELEMENT : MOTE_SPACE_USER, 3);
        fold(rig, way == 4 ? rig_value(rig, MOTE_FLOAT, MOTE_OP_sqrt, x, 0)
                           : rig_value(rig, MOTE_FLOAT, MOTE_OP_div, way < 2 ? x : other, way < 2 ? other : x));
        if (variant % 2) {
            fold(rig, x);
        }
    }
}

static MoteOperand sequence_of_three(Rig *rig, uint32_t first, uint32_t second, uint32_t third) {
    return combine_with_slot(rig, combine_with_slot(rig, combine_with_slot(rig, rig_slot(rig, 0), 1, first), 2, second),
                             3, third);
}

START_TEST(every_superinstruction_rounds_as_its_operators_do) {
    Rig rig = rig_begin(OVER_PARTICLES);
    MoteOperand head = rig_slot(&rig, 0);
    uint32_t first = (uint32_t)_i;
    fold(&rig, combine_with_slot(&rig, head, 1, first));
    fold_quotients_and_roots(&rig, first, OPERATION_WAYS);
    for (uint32_t second = 0; second < OPERATION_WAYS; second++) {
        fold_quotients_and_roots(&rig, first, second);
        fold(&rig, combine_with_slot(&rig, combine_with_slot(&rig, head, 1, first), 2, second));
        for (uint32_t third = 0; third < OPERATION_WAYS; third++) {
            fold(&rig, sequence_of_three(&rig, first, second, third));
            fold(&rig, rig_value(&rig, MOTE_FLOAT, MOTE_OP_sqrt, sequence_of_three(&rig, first, second, third), 0));
        }
        for (uint32_t join = 0; join < 6; join++) {
            MoteOperand left = combine_with_slot(&rig, head, 1, first);
            fold(&rig, combine(&rig, left, combine_with_slot(&rig, rig_slot(&rig, 2), 3, second), join));
        }
    }
    rig_link(&rig);
    rig_check(&rig, (Population){.seed = first, .instances = 1, .min_count = 100, .max_count = 200}, 1);
    rig_end(&rig);
}
END_TEST

// Computes the squared length of the first three slots. If `reversed`, the last square is the left side of the last
// sum.
static MoteOperand squared_length(Rig *rig, bool reversed) {
    MoteOperand squares[3];
    for (uint32_t i = 0; i < 3; i++) {
        squares[i] = rig_value(rig, MOTE_FLOAT, MOTE_OP_mul, rig_slot(rig, i), rig_slot(rig, i));
    }
    MoteOperand two = rig_value(rig, MOTE_FLOAT, MOTE_OP_add, squares[0], squares[1]);
    return rig_value(rig, MOTE_FLOAT, MOTE_OP_add, reversed ? squares[2] : two, reversed ? two : squares[2]);
}

START_TEST(a_squared_length_rounds_as_its_operators_do) {
    Rig rig = rig_begin(OVER_PARTICLES);
    for (uint32_t way = 0; way <= OPERATION_WAYS; way++) {
        for (int rooted = 0; rooted < 2; rooted++) {
            MoteOperand x = squared_length(&rig, _i);
            x = way < OPERATION_WAYS ? combine_with_slot(&rig, x, 3, way) : x;
            fold(&rig, rooted ? rig_value(&rig, MOTE_FLOAT, MOTE_OP_sqrt, x, 0) : x);
        }
    }
    fold(&rig, rig_value(&rig, MOTE_FLOAT, MOTE_OP_div, rig_slot(&rig, 3), squared_length(&rig, _i)));
    rig_link(&rig);
    rig_check(&rig, (Population){.instances = 1, .min_count = 100, .max_count = 200}, 1);
    rig_end(&rig);
}
END_TEST

START_TEST(a_division_is_not_fused_before_its_divisor_is_ready) {
    Rig rig = rig_begin(OVER_PARTICLES);
    MoteOperand x = combine_with_slot(&rig, rig_slot(&rig, 0), 1, 0);
    rig_add(&rig, MOTE_OP_sin, rig_slot(&rig, 2), x, 0);
    rig_add(&rig, MOTE_OP_mov, rig_slot(&rig, 3), rig_value(&rig, MOTE_FLOAT, MOTE_OP_div, x, rig_slot(&rig, 2)), 0);
    rig_link(&rig);
    rig_check(&rig, (Population){.instances = 1, .min_count = 100, .max_count = 200}, 1);
    rig_end(&rig);
}
END_TEST

START_TEST(a_comparison_decides_the_same_inside_a_select_or_a_branch) {
    MoteOp op = pure_operator(_i, true);
    const MoteSignature *signature = &mote_op_info(op)->signature;
    Rig rig = rig_begin(OVER_PARTICLES);
    for (uint32_t uniforms = 0; uniforms < 3; uniforms++) {
        MoteOperand a = source_for(signature->sources[0], 0, uniforms & 1U);
        MoteOperand b = source_for(signature->sources[1], 1, uniforms & 2U);
        MoteOperand sum = rig_slot(&rig, INT_SLOT + 2);
        rig_add(&rig, MOTE_OP_mov_if, rig_slot(&rig, 2 + uniforms), rig_value(&rig, MOTE_BOOL, op, a, b),
                rig_slot(&rig, 5));
        rig_add(&rig, MOTE_OP_if, 0, rig_value(&rig, MOTE_BOOL, op, a, b), 0);
        rig_add(&rig, MOTE_OP_mix, sum, sum, rig_int(&rig, uniforms));
        rig_add(&rig, MOTE_OP_end, 0, 0, 0);
    }
    rig_link(&rig);
    rig_check(&rig, (Population){.instances = 4, .min_count = 257, .max_count = 1500, .any_bits = true}, 1);
    rig_end(&rig);
}
END_TEST

START_TEST(survivors_keep_their_order_however_many_die) {
    static const float limits[] = {-5, -3.98F, -3, 0, 3.98F, 5}; // Values lie between -4 and 4.
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        Rig rig = rig_begin((RigStage)_i);
        MoteOperand value = rig_slot(&rig, 3);
        if (rig.kind == AT_BIRTH) {
            MoteOperand draw = rig_value(&rig, MOTE_FLOAT, MOTE_OP_random, rig_slot(&rig, ID_SLOT), rig_int(&rig, 0));
            value = rig_value(&rig, MOTE_FLOAT, MOTE_OP_mul, draw, rig_float(&rig, 8));
            value = rig_value(&rig, MOTE_FLOAT, MOTE_OP_sub, value, rig_float(&rig, 4));
        }
        rig_add(&rig, MOTE_OP_kill, 0, rig_value(&rig, MOTE_BOOL, MOTE_OP_lt, value, rig_float(&rig, limits[i])), 0);
        rig_link(&rig);
        uint32_t killed =
            rig_check(&rig, (Population){.seed = i, .instances = 3, .min_count = 1500, .max_count = 3000}, 1).killed;
        killed += rig_check(&rig, (Population){.seed = i, .instances = 100, .min_count = 1, .max_count = 70}, 1).killed;
        killed +=
            rig_check(&rig,
                      (Population){.seed = i, .instances = 40, .min_count = 1, .max_count = 300, .scattered = true}, 1)
                .killed;
        ck_assert_int_eq(killed > 0, i > 0);
        rig_end(&rig);
    }
}
END_TEST

START_TEST(searches_find_what_the_reference_finds) {
    // The radii range from less than a cell, through more matches than a list holds, to everything.
    static const float radii[] = {0, 0.7F, 1.5F, 5, 1e30F, INFINITY, -1, NAN};
    Rig rig = rig_begin(OVER_PARTICLES);
    MoteOperand table = mote_operand(MOTE_SPACE_TABLE, TABLE_NEIGHBORS);
    MoteOperand sum = rig_slot(&rig, INT_SLOT);
    // Most particles search around their own position. Where the divisor rounds to 0, z is not finite.
    MoteOperand divisor = rig_value(
        &rig, MOTE_FLOAT, MOTE_OP_saturate,
        rig_value(&rig, MOTE_FLOAT, MOTE_OP_abs, rig_value(&rig, MOTE_FLOAT, MOTE_OP_round, rig_slot(&rig, 3), 0), 0),
        0);
    MoteOperand query = rig_value(&rig, MOTE_FLOAT, MOTE_OP_mov, rig_slot(&rig, 0), 0);
    rig_value(&rig, MOTE_FLOAT, MOTE_OP_mov, rig_slot(&rig, 1), 0);
    rig_value(&rig, MOTE_FLOAT, MOTE_OP_div, rig_slot(&rig, 2), divisor);
    rig_value(&rig, MOTE_FLOAT, MOTE_OP_mov, rig_float(&rig, radii[_i]), 0);
    rig_add(&rig, MOTE_OP_nearest, rig_slot(&rig, INT_SLOT + 1), table, query);
    rig_add(&rig, MOTE_OP_add, query, query, rig_slot(&rig, 4));
    rig_add(&rig, MOTE_OP_nearest, rig_slot(&rig, INT_SLOT + 2), table, query);
    MoteOperand index = rig_value(&rig, MOTE_INT, MOTE_OP_mov, rig_int(&rig, MOTE_NONE), 0);
    rig_add(&rig, MOTE_OP_loop, 0, 0, 0);
    rig_add(&rig, MOTE_OP_within, index, table, query);
    rig_add(&rig, MOTE_OP_while, 0, rig_value(&rig, MOTE_BOOL, MOTE_OP_int_ge, index, rig_int(&rig, 0)), 0);
    rig_add(&rig, MOTE_OP_mix, sum, sum, index);
    rig_add(&rig, MOTE_OP_end, 0, 0, 0);
    rig_link(&rig);
    // The first population has a dense table, the last has a hash table, and the second has some of each.
    rig_check(&rig, (Population){.instances = 1, .min_count = 600, .max_count = 700}, 1);
    rig_check(&rig, (Population){.instances = 30, .min_count = 1, .max_count = 130, .scattered = true}, 1);
    rig_check(&rig, (Population){.instances = 1, .min_count = 400, .max_count = 500, .any_bits = true}, 1);
    rig_end(&rig);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, searches_find_what_the_reference_finds, 0, 8);
    tcase_add_loop_test(tests, an_operator_gives_the_bits_of_its_scalar_body, 0, count_pure_operators(false));
    tcase_add_test(tests, no_released_pure_operator_is_left_out);
    tcase_add_loop_test(tests, every_superinstruction_rounds_as_its_operators_do, 0, OPERATION_WAYS);
    tcase_add_loop_test(tests, a_squared_length_rounds_as_its_operators_do, 0, 2);
    tcase_add_test(tests, a_division_is_not_fused_before_its_divisor_is_ready);
    tcase_add_loop_test(tests, a_comparison_decides_the_same_inside_a_select_or_a_branch, 0,
                        count_pure_operators(true));
    tcase_add_loop_test(tests, survivors_keep_their_order_however_many_die, AT_BIRTH, OVER_PARTICLES + 1);
}
