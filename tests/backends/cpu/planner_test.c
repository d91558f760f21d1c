// Tests the planner's optimisations on the plans themselves, and the limits on loop passes.
#include "backends/cpu/kernels/kernels.h"
#include "tests/backends/cpu/code_table.h"
#include "tests/backends/cpu/rig.h"
#include "tests/support/suite.h"

static MoteCpuPlan plan_of(Rig *rig, MoteIrVariant kind) {
    MoteCpuPlan plans[MOTE_IR_VARIANT_COUNT] = {0};
    MoteInternTable code = code_table_in(&rig->effect->arena);
    ck_assert(mote_cpu_plan(plans, rig->effect, rig->stage, &mote_cpu_kernels(MOTE_ISA_SCALAR)->handlers, &code,
                            &rig->effect->arena));
    return plans[kind];
}

// Counts the instructions of the body that have a varying result.
static int varying_instructions(const MoteCpuPlan *plan) {
    int count = 0;
    for (uint32_t i = plan->body_start; i < plan->instruction_count; i++) {
        count += plan->instructions[i].index_mask != 0;
    }
    return count;
}

static const MoteOperand DELTA_TIME = (uint32_t)MOTE_SPACE_ENGINE << MOTE_OFFSET_BITS | MOTE_ENGINE_DELTA_TIME;

START_TEST(an_attribute_is_updated_in_place_by_one_instruction) {
    Rig rig = rig_begin(IN_UPDATE);
    MoteOperand fall = rig_value(&rig, MOTE_FLOAT, MOTE_OP_mul, rig_float(&rig, 9.81F), DELTA_TIME);
    MoteOperand copy = rig_value(&rig, MOTE_FLOAT, MOTE_OP_mov, rig_slot(&rig, 0), 0);
    MoteOperand fallen = rig_value(&rig, MOTE_FLOAT, MOTE_OP_sub, copy, fall);
    MoteOperand slowed = rig_value(&rig, MOTE_FLOAT, MOTE_OP_mul, fallen, mote_operand(MOTE_SPACE_USER, 0));
    rig_add(&rig, MOTE_OP_mov, rig_slot(&rig, 0), slowed, 0);
    rig_link(&rig);
    MoteCpuPlan plan = plan_of(&rig, MOTE_IR_SINGLE);
    ck_assert_uint_eq(plan.instruction_count - plan.body_start, 2); // The second is the stop.
    ck_assert_uint_eq(plan.register_count - plan.uniform_count, 1);
    rig_end(&rig);
}
END_TEST

START_TEST(stages_that_differ_only_in_constants_share_their_instructions) {
    MoteInternTable code = {.allocator = mote_allocator_or_default(NULL)};
    Rig rigs[3];
    MoteCpuPlan plans[3][MOTE_IR_VARIANT_COUNT] = {0};
    for (int i = 0; i < 3; i++) {
        Rig *rig = &rigs[i];
        *rig = rig_begin(OVER_PARTICLES);
        rig_add(rig, i < 2 ? MOTE_OP_mul : MOTE_OP_add, rig_slot(rig, 0), rig_slot(rig, 1),
                rig_float(rig, 2 + (float)i));
        rig_link(rig);
        ck_assert(mote_cpu_plan(plans[i], rig->effect, rig->stage, &mote_cpu_kernels(MOTE_ISA_SCALAR)->handlers, &code,
                                &rig->effect->arena));
    }
    ck_assert_ptr_eq(plans[0][MOTE_IR_SINGLE].instructions, plans[1][MOTE_IR_SINGLE].instructions);
    ck_assert_ptr_ne(plans[0][MOTE_IR_SINGLE].instructions, plans[2][MOTE_IR_SINGLE].instructions);
    for (int i = 0; i < 3; i++) {
        ck_assert(plans[i][MOTE_IR_SINGLE].instructions->run != NULL); // It has outlived the earlier stages.
        for (int variant = 0; variant < MOTE_IR_VARIANT_COUNT; variant++) {
            mote_intern_release(&code, plans[i][variant].instructions);
        }
        rig_end(&rigs[i]);
    }
    ck_assert(code.count == 0 && code.buckets == NULL);
}
END_TEST

START_TEST(a_length_is_one_instruction) {
    Rig rig = rig_begin(OVER_PARTICLES);
    MoteOperand sum = rig_value(&rig, MOTE_FLOAT, MOTE_OP_mul, rig_slot(&rig, 0), rig_slot(&rig, 0));
    for (uint32_t i = 1; i < 3; i++) {
        MoteOperand square = rig_value(&rig, MOTE_FLOAT, MOTE_OP_mul, rig_slot(&rig, i), rig_slot(&rig, i));
        sum = rig_value(&rig, MOTE_FLOAT, MOTE_OP_add, sum, square);
    }
    rig_add(&rig, MOTE_OP_sqrt, rig_slot(&rig, 3), sum, 0);
    rig_link(&rig);
    MoteCpuPlan plan = plan_of(&rig, MOTE_IR_SINGLE);
    ck_assert_int_eq(varying_instructions(&plan), 1);
    rig_end(&rig);
}
END_TEST

// The table of a build without MOTE_FUSION lacks this sequence, so each of its operations stays an instruction.
START_TEST(only_superinstructions_that_the_build_has_are_selected) {
    Rig rig = rig_begin(OVER_PARTICLES);
    MoteOperand value = rig_slot(&rig, 0);
    for (uint32_t i = 1; i <= 3; i++) {
        value = rig_value(&rig, MOTE_FLOAT, MOTE_OP_sub, value, rig_slot(&rig, i));
    }
    rig_add(&rig, MOTE_OP_mov, rig_slot(&rig, 4), value, 0);
    rig_link(&rig);
    MoteCpuPlan plan = plan_of(&rig, MOTE_IR_SINGLE);
    ck_assert_int_eq(varying_instructions(&plan), MOTE_FUSION ? 1 : 3);
    rig_check(&rig, (Population){.instances = 1, .min_count = 100, .max_count = 100}, 1);
    rig_end(&rig);
}
END_TEST

START_TEST(registers_are_reused) {
    Rig rig = rig_begin(OVER_PARTICLES);
    MoteOperand value = rig_slot(&rig, 0);
    for (int i = 0; i < 1000; i++) {
        value = rig_value(&rig, MOTE_FLOAT, MOTE_OP_sin, value, 0);
    }
    rig_add(&rig, MOTE_OP_mov, rig_slot(&rig, 1), value, 0);
    rig_link(&rig);
    MoteCpuPlan plan = plan_of(&rig, MOTE_IR_SINGLE);
    ck_assert_uint_eq(plan.register_count, 3);
    ck_assert_int_eq(varying_instructions(&plan), 1000);
    rig_end(&rig);
}
END_TEST

START_TEST(thousands_of_live_values_get_shorter_blocks) {
    enum { VALUES = 5000 };
    Rig rig = rig_begin(OVER_PARTICLES);
    MoteOperand value = rig_slot(&rig, INT_SLOT);
    for (int i = 0; i < VALUES; i++) {
        value = rig_value(&rig, MOTE_INT, MOTE_OP_hash, value, 0);
    }
    for (uint32_t i = 0; i < VALUES; i++) {
        rig_add(&rig, MOTE_OP_mix, rig_slot(&rig, INT_SLOT), rig_slot(&rig, INT_SLOT), value - i);
    }
    rig_link(&rig);
    MoteCpuPlan plan = plan_of(&rig, MOTE_IR_MIXED);
    ck_assert_uint_le((size_t)plan.register_count * plan.lanes * sizeof(uint32_t), 1U << 20U);
    rig_check(&rig, (Population){.instances = 10, .min_count = 1, .max_count = 50}, 1);
    rig_end(&rig);
}
END_TEST

// Begins `for (int i = 0; i < bound; i++)`, and returns i.
static MoteOperand begin_for(Rig *rig, MoteOperand bound) {
    MoteOperand counter = rig_value(rig, MOTE_INT, MOTE_OP_mov, rig_int(rig, 0), 0);
    rig_add(rig, MOTE_OP_loop, 0, 0, 0);
    rig_add(rig, MOTE_OP_while, 0, rig_value(rig, MOTE_BOOL, MOTE_OP_int_lt, counter, bound), 0);
    return counter;
}

static void end_for(Rig *rig, MoteOperand counter) {
    rig_add(rig, MOTE_OP_int_add, counter, counter, rig_int(rig, 1));
    rig_add(rig, MOTE_OP_end, 0, 0, 0);
}

START_TEST(a_loop_over_all_particles_reads_each_once_for_the_block) {
    Rig rig = rig_begin(OVER_PARTICLES);
    MoteOperand other = begin_for(&rig, mote_operand(MOTE_SPACE_TABLE_INFO, MOTE_INFO_ROWS));
    MoteOperand mass = rig_value(&rig, MOTE_FLOAT, MOTE_OP_read, rig_column(TABLE_PARTICLES, 1), other);
    rig_add(&rig, MOTE_OP_add, rig_slot(&rig, 0), rig_slot(&rig, 0), mass);
    end_for(&rig, other);
    rig_link(&rig);
    MoteCpuPlan plan = plan_of(&rig, MOTE_IR_SINGLE);
    ck_assert_int_eq(varying_instructions(&plan), 1);
    ck_assert_uint_eq(plan.levels, 1);
    rig_end(&rig);
}
END_TEST

START_TEST(varying_values_propagate_through_any_number_of_loop_passes) {
    enum { STAGES = 40 };
    Rig rig = rig_begin(OVER_PARTICLES);
    MoteOperand last = 0;
    for (int i = 0; i < STAGES; i++) {
        last = rig_value(&rig, MOTE_INT, MOTE_OP_mov, rig_int(&rig, 0), 0);
    }
    MoteOperand counter = begin_for(&rig, rig_int(&rig, STAGES));
    for (uint32_t i = 0; i < STAGES; i++) {
        rig_add(&rig, MOTE_OP_hash, last - i, i + 1 < STAGES ? last - i - 1 : rig_slot(&rig, INT_SLOT), 0);
    }
    end_for(&rig, counter);
    rig_add(&rig, MOTE_OP_mov, rig_slot(&rig, INT_SLOT), last, 0);
    rig_link(&rig);
    rig_check(&rig, (Population){.instances = 1, .min_count = 100, .max_count = 100}, 1);
    rig_end(&rig);
}
END_TEST

START_TEST(the_pass_limit_of_an_element_is_exact) {
    Rig rig = rig_begin(OVER_PARTICLES);
    // All elements run the first loop together. In the second loop, the first element makes the most passes.
    end_for(&rig, begin_for(&rig, rig_int(&rig, MOTE_MAX_LOOP_PASSES - 10)));
    MoteOperand index = mote_operand(MOTE_SPACE_ENGINE, MOTE_ENGINE_EXEC_INDEX);
    end_for(&rig, begin_for(&rig, rig_value(&rig, MOTE_INT, MOTE_OP_int_sub, rig_int(&rig, 10 + (uint32_t)_i), index)));
    rig_link(&rig);
    Outcome outcome = rig_check(&rig, (Population){.instances = 1, .min_count = 2, .max_count = 2}, 1);
    ck_assert_uint_eq(outcome.faults[MOTE_FAULT_LOOP], (uint32_t)_i);
    rig_end(&rig);
}
END_TEST

START_TEST(the_pass_budget_of_a_range_is_exact) {
    Rig rig = rig_begin(OVER_PARTICLES);
    end_for(&rig, begin_for(&rig, mote_operand(MOTE_SPACE_ENGINE, MOTE_ENGINE_EXEC_INDEX)));
    rig_link(&rig);
    Population population = {
        .instances = 1, .min_count = 1000, .max_count = 1000, .pass_budget = 999 * 1000 / 2 - (uint32_t)_i};
    ck_assert_uint_eq(rig_check(&rig, population, 1).faults[MOTE_FAULT_BUDGET], (uint32_t)_i);
    rig_end(&rig);
}
END_TEST

START_TEST(an_endless_loop_faults_its_instance_alone) {
    Rig rig = rig_begin(_i ? ON_HOST : OVER_PARTICLES);
    MoteOperand outer = begin_for(&rig, rig_int(&rig, 3));
    rig_add(&rig, MOTE_OP_if, 0, mote_operand(MOTE_SPACE_USER, BOOL_SLOT), 0);
    rig_add(&rig, MOTE_OP_loop, 0, 0, 0);
    rig_add(&rig, MOTE_OP_loop, 0, 0, 0);
    for (int i = 0; i < 3; i++) {
        rig_add(&rig, MOTE_OP_end, 0, 0, 0);
    }
    rig_add(&rig, MOTE_OP_hash, rig_slot(&rig, INT_SLOT), rig_slot(&rig, INT_SLOT), 0);
    end_for(&rig, outer);
    rig_link(&rig);
    Outcome outcome =
        rig_check(&rig, (Population){.instances = 12, .min_count = 1, .max_count = 20, .pass_budget = 10000}, 1);
    ck_assert_uint_gt(outcome.faults[MOTE_FAULT_BUDGET], 0);
    ck_assert_uint_gt(outcome.faults[MOTE_FAULT_NONE], 0);
    rig_end(&rig);
}
END_TEST

START_TEST(a_branch_that_no_lane_takes_is_not_run) {
    Rig rig = rig_begin(OVER_PARTICLES);
    rig_add(&rig, MOTE_OP_if, 0, rig_value(&rig, MOTE_BOOL, MOTE_OP_gt, rig_slot(&rig, 0), rig_float(&rig, 100)), 0);
    rig_add(&rig, MOTE_OP_curl_noise, rig_slot(&rig, 3), rig_slot(&rig, 0), 0);
    rig_add(&rig, MOTE_OP_else, 0, 0, 0);
    rig_add(&rig, MOTE_OP_curl_noise, rig_slot(&rig, 0), rig_slot(&rig, 3), 0);
    rig_add(&rig, MOTE_OP_end, 0, 0, 0);
    rig_link(&rig);
    double profile[6] = {0};
    rig_check(&rig, (Population){.instances = 1, .min_count = 20000, .max_count = 20000, .profile = profile}, 1);
    ck_assert(profile[2] == 0);
    ck_assert(profile[4] > 0);
    rig_end(&rig);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, an_attribute_is_updated_in_place_by_one_instruction);
    tcase_add_test(tests, stages_that_differ_only_in_constants_share_their_instructions);
    tcase_add_test(tests, a_length_is_one_instruction);
    tcase_add_test(tests, only_superinstructions_that_the_build_has_are_selected);
    tcase_add_test(tests, registers_are_reused);
    tcase_add_test(tests, thousands_of_live_values_get_shorter_blocks);
    tcase_add_test(tests, a_loop_over_all_particles_reads_each_once_for_the_block);
    tcase_add_test(tests, varying_values_propagate_through_any_number_of_loop_passes);
    tcase_add_loop_test(tests, the_pass_limit_of_an_element_is_exact, 0, 2);
    tcase_add_loop_test(tests, the_pass_budget_of_a_range_is_exact, 0, 2);
    tcase_add_loop_test(tests, an_endless_loop_faults_its_instance_alone, 0, 2);
    tcase_add_test(tests, a_branch_that_no_lane_takes_is_not_run);
}
