// The superinstructions that contain a comparison. A test turns it into the machine's `flags`, for control flow and
// `kill`. A select returns its third source where the first two compare true, and its fourth elsewhere.
#ifndef MOTE_BACKENDS_CPU_KERNELS_COMPARISONS_H
#define MOTE_BACKENDS_CPU_KERNELS_COMPARISONS_H

typedef Li Comparison(Li a, Li b);

// Returns the flags of `count` lanes from `first` on. `count` is at most 64.
TEMPLATE uint64_t test_word(Comparison *compare, Source a, Source b, size_t first, size_t count) {
    uint64_t word = 0;
    a.words += first & a.index_mask;
    b.words += first & b.index_mask;
#pragma GCC unroll 8
    for (size_t lane = 0; lane < count; lane += LANE_COUNT) {
        word |= (uint64_t)lane_to_flags(compare(fetch(a, lane), fetch(b, lane))) << lane;
    }
    return word;
}

// The first two loops are specialised for two varying sources, and for a varying and a uniform one.
TEMPLATE const MoteCpuInstruction *run_test(const MoteCpuInstruction *ip, MoteMachine *machine, Comparison *compare) {
    Source a = source_of(ip, machine, 0);
    Source b = source_of(ip, machine, 1);
    size_t lanes = machine->block.lanes;
    size_t first = 0;
    for (; a.index_mask && b.index_mask && first + 64 <= lanes; first += 64) {
        machine->flags.words[first / 64] =
            test_word(compare, (Source){a.words, SIZE_MAX}, (Source){b.words, SIZE_MAX}, first, 64);
    }
    for (; a.index_mask && first + 64 <= lanes; first += 64) {
        machine->flags.words[first / 64] =
            test_word(compare, (Source){a.words, SIZE_MAX}, (Source){b.words, 0}, first, 64);
    }
    for (; first < lanes; first += MOTE_GROUP_LANES) {
        machine->flags.groups[first / MOTE_GROUP_LANES] = (uint16_t)test_word(compare, a, b, first, MOTE_GROUP_LANES);
    }
    return ip;
}

TEMPLATE const MoteCpuInstruction *run_select(const MoteCpuInstruction *ip, MoteMachine *machine, Comparison *compare) {
    Source a = source_of(ip, machine, 0);
    Source b = source_of(ip, machine, 1);
    Source yes = source_of(ip, machine, 2);
    Source no = source_of(ip, machine, 3);
    uint32_t *to = result_of(ip, machine, 0);
    EACH_VECTOR(lane) {
        lane_store(to + lane,
                   lane_int_pick(compare(fetch(a, lane), fetch(b, lane)), fetch(yes, lane), fetch(no, lane)));
    }
    return mote_run_next(ip, machine);
}

LANE_FN Li compare_bool(Li a, Li b) {
    (void)b;
    return a;
}

HANDLER(test_bool) { return run_test(ip, machine, compare_bool); }

// clang-format off
// A comparison that is not listed here works too, but is not fused.
#define ALL_COMPARISONS \
    COMPARISON(lt, B_FF) COMPARISON(le, B_FF) COMPARISON(gt, B_FF) COMPARISON(ge, B_FF) \
    COMPARISON(eq, B_FF) COMPARISON(ne, B_FF) \
    COMPARISON(int_lt, B_II) COMPARISON(int_le, B_II) COMPARISON(int_gt, B_II) COMPARISON(int_ge, B_II) \
    COMPARISON(int_eq, B_II) COMPARISON(int_ne, B_II)

#define COMPARISON(name, signature) \
    LANE_FN Li compare_##name(Li a, Li b) { APPLY_##signature(op_##name, &a, &a, &b); return a; } \
    HANDLER(test_##name) { return run_test(ip, machine, compare_##name); } \
    HANDLER(select_##name) { return run_select(ip, machine, compare_##name); }
ALL_COMPARISONS
#undef COMPARISON
// clang-format on

#endif
