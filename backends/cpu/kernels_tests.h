// The handlers that take in a comparison: tests, which turn it into flags for control flow, and selects.
// Part of kernels.h.
#ifndef MOTE_BACKENDS_CPU_KERNELS_TESTS_H
#define MOTE_BACKENDS_CPU_KERNELS_TESTS_H

typedef Li Comparison(Li a, Li b);

// The flags of `count` lanes from `first` on, which is at most 64.
TEMPLATE uint64_t test_word(Comparison *compare, Source a, Source b, size_t first, size_t count) {
    uint64_t word = 0;
    a.words += first & a.reach;
    b.words += first & b.reach;
#pragma GCC unroll 8
    for (size_t lane = 0; lane < count; lane += LANE_COUNT) {
        word |= (uint64_t)lane_to_flags(compare(fetch(a, lane), fetch(b, lane))) << lane;
    }
    return word;
}

TEMPLATE const MoteStep *run_test(const MoteStep *step, MoteMachine *machine, Comparison *compare) {
    Source a = source_of(step, machine, 0);
    Source b = source_of(step, machine, 1);
    size_t lanes = machine->block.lanes;
    size_t first = 0;
    for (; a.reach && b.reach && first + 64 <= lanes; first += 64) {
        machine->flags.words[first / 64] =
            test_word(compare, (Source){a.words, SIZE_MAX}, (Source){b.words, SIZE_MAX}, first, 64);
    }
    for (; a.reach && first + 64 <= lanes; first += 64) {
        machine->flags.words[first / 64] =
            test_word(compare, (Source){a.words, SIZE_MAX}, (Source){b.words, 0}, first, 64);
    }
    for (; first < lanes; first += MOTE_GROUP_LANES) {
        machine->flags.groups[first / MOTE_GROUP_LANES] = (uint16_t)test_word(compare, a, b, first, MOTE_GROUP_LANES);
    }
    return step;
}

TEMPLATE const MoteStep *run_select(const MoteStep *step, MoteMachine *machine, Comparison *compare) {
    Source a = source_of(step, machine, 0);
    Source b = source_of(step, machine, 1);
    Source yes = source_of(step, machine, 2);
    Source no = source_of(step, machine, 3);
    uint32_t *to = result_of(step, machine, 0);
    EACH_VECTOR(lane) {
        lane_store(to + lane,
                   lane_int_pick(compare(fetch(a, lane), fetch(b, lane)), fetch(yes, lane), fetch(no, lane)));
    }
    return mote_step_on(step, machine);
}

LANE_FN Li compare_bool(Li a, Li b) {
    (void)b;
    return a;
}

HANDLER(test_bool) { return run_test(step, machine, compare_bool); }

// clang-format off
#define ALL_COMPARISONS \
    COMPARISON(lt, B_FF) COMPARISON(le, B_FF) COMPARISON(gt, B_FF) COMPARISON(ge, B_FF) \
    COMPARISON(eq, B_FF) COMPARISON(ne, B_FF) \
    COMPARISON(int_lt, B_II) COMPARISON(int_le, B_II) COMPARISON(int_gt, B_II) COMPARISON(int_ge, B_II) \
    COMPARISON(int_eq, B_II) COMPARISON(int_ne, B_II)

#define COMPARISON(name, signature) \
    LANE_FN Li compare_##name(Li a, Li b) { APPLY_##signature(op_##name, &a, &a, &b); return a; } \
    HANDLER(test_##name) { return run_test(step, machine, compare_##name); } \
    HANDLER(select_##name) { return run_select(step, machine, compare_##name); }
ALL_COMPARISONS
#undef COMPARISON
// clang-format on

#endif
