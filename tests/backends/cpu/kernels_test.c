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

START_TEST(an_operator_gives_the_bits_of_its_scalar_body) {
    const MoteSignature *signature = &mote_op_info((MoteOp)_i)->signature;
    ck_assert(mote_op_is_pure((MoteOp)_i));
    for (uint32_t uniforms = 0; uniforms < 4; uniforms++) {
        Rig rig = rig_begin(OVER_PARTICLES);
        rig_add(&rig, (MoteOp)_i, rig_own(&rig, first_slot(signature->result.kind)),
                source_for(signature->sources[0], 0, uniforms & 1U),
                source_for(signature->sources[1], 1, uniforms & 2U));
        rig_link(&rig);
        Crowd crowd = {
            .seed = uniforms, .instances = 6, .fewest = 257, .most = uniforms == 0 ? 3000 : 300, .any_bits = true};
        rig_check(&rig, crowd, 1);
        rig_end(&rig);
    }
}
END_TEST

// `way` picks one of three operators, and which side the other value stands on.
static MoteOperand link_with(Rig *rig, MoteOperand value, MoteOperand other, uint32_t way) {
    return rig_value(rig, MOTE_FLOAT, (MoteOp)(MOTE_OP_add + way % 3), way / 3 % 2 ? other : value,
                     way / 3 % 2 ? value : other);
}

enum { LINK_WAYS = 13 }; // The other value is varying in the first six, uniform in the next six, and then the same.

static MoteOperand link_slot(Rig *rig, MoteOperand value, uint32_t slot, uint32_t way) {
    if (way == LINK_WAYS - 1) {
        return rig_value(rig, MOTE_FLOAT, MOTE_OP_mul, value, value);
    }
    return link_with(rig, value, mote_operand(way < 6 ? MOTE_SPACE_ELEMENT : MOTE_SPACE_USER, slot), way);
}

static void fold(Rig *rig, MoteOperand value) {
    MoteOperand sum = rig_own(rig, INT_SLOT);
    // Scaled so that a change in the last bit of most values shows.
    MoteOperand scaled = rig_value(rig, MOTE_FLOAT, MOTE_OP_div, value, rig_float(rig, 0x1p-24F));
    rig_add(rig, MOTE_OP_mix, sum, sum, rig_value(rig, MOTE_INT, MOTE_OP_to_int, scaled, 0));
}

// Of a chain of two links; the second is left out where it is LINK_WAYS. In half of the ways its value is used again.
static void fold_endings(Rig *rig, uint32_t first, uint32_t second) {
    for (uint32_t turn = 0; turn < 10; turn++) {
        uint32_t way = turn / 2;
        MoteOperand x = link_slot(rig, rig_own(rig, 0), 1, first);
        x = second < LINK_WAYS ? link_slot(rig, x, 2, second) : x;
        MoteOperand other = mote_operand(way % 2 ? MOTE_SPACE_ELEMENT : MOTE_SPACE_USER, 3);
        fold(rig, way == 4 ? rig_value(rig, MOTE_FLOAT, MOTE_OP_sqrt, x, 0)
                           : rig_value(rig, MOTE_FLOAT, MOTE_OP_div, way < 2 ? x : other, way < 2 ? other : x));
        if (turn % 2) {
            fold(rig, x);
        }
    }
}

static MoteOperand link_three(Rig *rig, uint32_t first, uint32_t second, uint32_t third) {
    return link_slot(rig, link_slot(rig, link_slot(rig, rig_own(rig, 0), 1, first), 2, second), 3, third);
}

START_TEST(every_chain_and_fork_rounds_as_its_operators_do) {
    Rig rig = rig_begin(OVER_PARTICLES);
    MoteOperand head = rig_own(&rig, 0);
    uint32_t first = (uint32_t)_i;
    fold(&rig, link_slot(&rig, head, 1, first));
    fold_endings(&rig, first, LINK_WAYS);
    for (uint32_t second = 0; second < LINK_WAYS; second++) {
        fold_endings(&rig, first, second);
        fold(&rig, link_slot(&rig, link_slot(&rig, head, 1, first), 2, second));
        for (uint32_t third = 0; third < LINK_WAYS; third++) {
            fold(&rig, link_three(&rig, first, second, third));
            fold(&rig, rig_value(&rig, MOTE_FLOAT, MOTE_OP_sqrt, link_three(&rig, first, second, third), 0));
        }
        for (uint32_t join = 0; join < 6; join++) {
            MoteOperand left = link_slot(&rig, head, 1, first);
            fold(&rig, link_with(&rig, left, link_slot(&rig, rig_own(&rig, 2), 3, second), join));
        }
    }
    rig_link(&rig);
    rig_check(&rig, (Crowd){.seed = first, .instances = 1, .fewest = 100, .most = 200}, 1);
    rig_end(&rig);
}
END_TEST

// Of the first three slots. Where it is `reversed`, the last square comes first in the last sum.
static MoteOperand squared_length(Rig *rig, bool reversed) {
    MoteOperand squares[3];
    for (uint32_t i = 0; i < 3; i++) {
        squares[i] = rig_value(rig, MOTE_FLOAT, MOTE_OP_mul, rig_own(rig, i), rig_own(rig, i));
    }
    MoteOperand two = rig_value(rig, MOTE_FLOAT, MOTE_OP_add, squares[0], squares[1]);
    return rig_value(rig, MOTE_FLOAT, MOTE_OP_add, reversed ? squares[2] : two, reversed ? two : squares[2]);
}

START_TEST(a_squared_length_rounds_as_its_operators_do) {
    Rig rig = rig_begin(OVER_PARTICLES);
    for (uint32_t way = 0; way <= LINK_WAYS; way++) {
        for (int rooted = 0; rooted < 2; rooted++) {
            MoteOperand x = squared_length(&rig, _i);
            x = way < LINK_WAYS ? link_slot(&rig, x, 3, way) : x;
            fold(&rig, rooted ? rig_value(&rig, MOTE_FLOAT, MOTE_OP_sqrt, x, 0) : x);
        }
    }
    fold(&rig, rig_value(&rig, MOTE_FLOAT, MOTE_OP_div, rig_own(&rig, 3), squared_length(&rig, _i)));
    rig_link(&rig);
    rig_check(&rig, (Crowd){.instances = 1, .fewest = 100, .most = 200}, 1);
    rig_end(&rig);
}
END_TEST

START_TEST(a_quotient_is_not_taken_before_its_divisor_is_ready) {
    Rig rig = rig_begin(OVER_PARTICLES);
    MoteOperand x = link_slot(&rig, rig_own(&rig, 0), 1, 0);
    rig_add(&rig, MOTE_OP_sin, rig_own(&rig, 2), x, 0);
    rig_add(&rig, MOTE_OP_mov, rig_own(&rig, 3), rig_value(&rig, MOTE_FLOAT, MOTE_OP_div, x, rig_own(&rig, 2)), 0);
    rig_link(&rig);
    rig_check(&rig, (Crowd){.instances = 1, .fewest = 100, .most = 200}, 1);
    rig_end(&rig);
}
END_TEST

START_TEST(a_comparison_decides_the_same_inside_a_select_or_a_branch) {
    MoteOp op = (MoteOp)_i;
    const MoteSignature *signature = &mote_op_info(op)->signature;
    Rig rig = rig_begin(OVER_PARTICLES);
    for (uint32_t uniforms = 0; uniforms < 3; uniforms++) {
        MoteOperand a = source_for(signature->sources[0], 0, uniforms & 1U);
        MoteOperand b = source_for(signature->sources[1], 1, uniforms & 2U);
        MoteOperand sum = rig_own(&rig, INT_SLOT + 2);
        rig_add(&rig, MOTE_OP_mov_if, rig_own(&rig, 2 + uniforms), rig_value(&rig, MOTE_BOOL, op, a, b),
                rig_own(&rig, 5));
        rig_add(&rig, MOTE_OP_if, 0, rig_value(&rig, MOTE_BOOL, op, a, b), 0);
        rig_add(&rig, MOTE_OP_mix, sum, sum, rig_int(&rig, uniforms));
        rig_add(&rig, MOTE_OP_end, 0, 0, 0);
    }
    rig_link(&rig);
    rig_check(&rig, (Crowd){.instances = 4, .fewest = 257, .most = 1500, .any_bits = true}, 1);
    rig_end(&rig);
}
END_TEST

START_TEST(survivors_keep_their_order_however_many_die) {
    static const float limits[] = {-5, -3.98F, -3, 0, 3.98F, 5}; // Values lie between -4 and 4.
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        Rig rig = rig_begin((RigStage)_i);
        MoteOperand value = rig_own(&rig, 3);
        if (rig.kind == AT_BIRTH) {
            MoteOperand draw = rig_value(&rig, MOTE_FLOAT, MOTE_OP_random, rig_own(&rig, ID_SLOT), rig_int(&rig, 0));
            value = rig_value(&rig, MOTE_FLOAT, MOTE_OP_mul, draw, rig_float(&rig, 8));
            value = rig_value(&rig, MOTE_FLOAT, MOTE_OP_sub, value, rig_float(&rig, 4));
        }
        rig_add(&rig, MOTE_OP_kill, 0, rig_value(&rig, MOTE_BOOL, MOTE_OP_lt, value, rig_float(&rig, limits[i])), 0);
        rig_link(&rig);
        uint32_t killed = rig_check(&rig, (Crowd){.seed = i, .instances = 3, .fewest = 1500, .most = 3000}, 1).killed;
        killed += rig_check(&rig, (Crowd){.seed = i, .instances = 100, .fewest = 1, .most = 70}, 1).killed;
        killed +=
            rig_check(&rig, (Crowd){.seed = i, .instances = 40, .fewest = 1, .most = 300, .scattered = true}, 1).killed;
        ck_assert_int_eq(killed > 0, i > 0);
        rig_end(&rig);
    }
}
END_TEST

START_TEST(searches_find_what_the_reference_finds) {
    // From less than a cell, by way of more than a list holds, to everything.
    static const float radii[] = {0, 0.7F, 1.5F, 5, 1e30F, INFINITY, -1, NAN};
    Rig rig = rig_begin(OVER_PARTICLES);
    MoteOperand table = mote_operand(MOTE_SPACE_TABLE, TABLE_NEIGHBORS);
    MoteOperand sum = rig_own(&rig, INT_SLOT);
    // Most ask about their own place. Where the divisor rounds to 0, z is not finite.
    MoteOperand divisor = rig_value(
        &rig, MOTE_FLOAT, MOTE_OP_saturate,
        rig_value(&rig, MOTE_FLOAT, MOTE_OP_abs, rig_value(&rig, MOTE_FLOAT, MOTE_OP_round, rig_own(&rig, 3), 0), 0),
        0);
    MoteOperand query = rig_value(&rig, MOTE_FLOAT, MOTE_OP_mov, rig_own(&rig, 0), 0);
    rig_value(&rig, MOTE_FLOAT, MOTE_OP_mov, rig_own(&rig, 1), 0);
    rig_value(&rig, MOTE_FLOAT, MOTE_OP_div, rig_own(&rig, 2), divisor);
    rig_value(&rig, MOTE_FLOAT, MOTE_OP_mov, rig_float(&rig, radii[_i]), 0);
    rig_add(&rig, MOTE_OP_nearest, rig_own(&rig, INT_SLOT + 1), table, query);
    rig_add(&rig, MOTE_OP_add, query, query, rig_own(&rig, 4));
    rig_add(&rig, MOTE_OP_nearest, rig_own(&rig, INT_SLOT + 2), table, query);
    MoteOperand index = rig_value(&rig, MOTE_INT, MOTE_OP_mov, rig_int(&rig, MOTE_NONE), 0);
    rig_add(&rig, MOTE_OP_loop, 0, 0, 0);
    rig_add(&rig, MOTE_OP_within, index, table, query);
    rig_add(&rig, MOTE_OP_while, 0, rig_value(&rig, MOTE_BOOL, MOTE_OP_int_ge, index, rig_int(&rig, 0)), 0);
    rig_add(&rig, MOTE_OP_mix, sum, sum, index);
    rig_add(&rig, MOTE_OP_end, 0, 0, 0);
    rig_link(&rig);
    // The first has a dense table, the last a hash table, and the second some of each.
    rig_check(&rig, (Crowd){.instances = 1, .fewest = 600, .most = 700}, 1);
    rig_check(&rig, (Crowd){.instances = 30, .fewest = 1, .most = 130, .scattered = true}, 1);
    rig_check(&rig, (Crowd){.instances = 1, .fewest = 400, .most = 500, .any_bits = true}, 1);
    rig_end(&rig);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, searches_find_what_the_reference_finds, 0, 8);
    tcase_add_loop_test(tests, an_operator_gives_the_bits_of_its_scalar_body, MOTE_OP_add, MOTE_OP_COUNT);
    tcase_add_loop_test(tests, every_chain_and_fork_rounds_as_its_operators_do, 0, LINK_WAYS);
    tcase_add_loop_test(tests, a_squared_length_rounds_as_its_operators_do, 0, 2);
    tcase_add_test(tests, a_quotient_is_not_taken_before_its_divisor_is_ready);
    tcase_add_loop_test(tests, a_comparison_decides_the_same_inside_a_select_or_a_branch, MOTE_OP_lt,
                        MOTE_OP_int_ne + 1);
    tcase_add_loop_test(tests, survivors_keep_their_order_however_many_die, AT_BIRTH, OVER_PARTICLES + 1);
}
