// The handlers of the operators that only compute. Part of kernels.h.
#ifndef MOTE_BACKENDS_CPU_KERNELS_OPERATORS_H
#define MOTE_BACKENDS_CPU_KERNELS_OPERATORS_H

// With all that it calls inlined, so that no vector is passed through memory.
#define HANDLER(name) __attribute__((flatten)) static const MoteStep *name(const MoteStep *step, MoteMachine *machine)

// Called only with constants for its choices, so that they all vanish.
#if defined(MOTE_SANITIZED) || !defined(__OPTIMIZE__)
#define TEMPLATE static inline
#else
#define TEMPLATE __attribute__((always_inline)) static inline
#endif

typedef struct Source {
    const uint32_t *words;
    size_t reach;
} Source;

LANE_FN Source source_of(const MoteStep *step, const MoteMachine *machine, int number) {
    return (Source){machine->registers[step->sources[number]], (size_t)(ptrdiff_t)step->source_reach[number]};
}
LANE_FN Li fetch(Source source, size_t lane) { return lane_load(source.words + (lane & source.reach)); }
LANE_FN uint32_t *result_of(const MoteStep *step, const MoteMachine *machine, size_t number) {
    return machine->registers[step->results[number]];
}

// One vector of them where the result is uniform.
#define EACH_VECTOR(lane)                                                                                              \
    for (size_t lane = 0, last = (machine->block.lanes - 1) & (size_t)(ptrdiff_t)step->reach; lane <= last;            \
         lane += LANE_COUNT)

// The flags of the vector at `lane`, in the low bits.
LANE_FN uint32_t flags_at(const uint16_t *groups, size_t lane) {
    return (uint32_t)groups[lane / MOTE_GROUP_LANES] >> lane % MOTE_GROUP_LANES;
}

// A bit for each group of the mask that has a running lane. Late in a loop they are few, and a branch for each group
// would often be guessed wrong.
LANE_FN uint32_t busy_groups(const MoteMask *mask) {
    uint32_t busy = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < MOTE_BLOCK_LANES / 64; i++) {
        uint64_t low_bits = 0x7fff7fff7fff7fffU;
        uint64_t top_bits = (((mask->words[i] & low_bits) + low_bits) | mask->words[i]) & ~low_bits;
        busy |= (uint32_t)((top_bits >> 15U) * 0x1000200040008000U >> 60U) << 4 * i;
    }
    return busy;
}

#define EACH_BUSY_GROUP(first, mask)                                                                                   \
    for (size_t busy = busy_groups(mask), first = 0;                                                                   \
         busy != 0 && (first = (size_t)__builtin_ctzll(busy) * MOTE_GROUP_LANES, true); busy &= busy - 1)

#define EACH_BUSY_VECTOR(lane, mask)                                                                                   \
    EACH_BUSY_GROUP(first, mask)                                                                                       \
    _Pragma("GCC unroll 2") for (size_t k = 0, lane = first; k < MOTE_GROUP_LANES; k += LANE_COUNT, lane += LANE_COUNT)

// Counting the turns of a loop costs as much as a light operator does, so they do several vectors in one.
#ifdef MOTE_SANITIZED
enum { TURN_LANES = LANE_COUNT };
#else
enum { TURN_LANES = LANE_COUNT > 1 ? 4 * LANE_COUNT : 1 };
#endif

// Keeps one index for all sources. The compiler would give each a second pointer, and save registers to make room.
LANE_FN size_t opaque(size_t index) {
    __asm__("" : "+r"(index));
    return index;
}

// Runs the statement that follows `lane` for each vector of the block.
#define IN_TURNS(lane, ...)                                                                                            \
    do {                                                                                                               \
        const size_t lanes = machine->block.lanes;                                                                     \
        size_t turn = 0;                                                                                               \
        for (; turn < lanes / TURN_LANES * TURN_LANES; turn = opaque(turn + TURN_LANES)) {                             \
            _Pragma("GCC unroll 4") for (size_t k = 0; k < TURN_LANES; k += LANE_COUNT) {                              \
                size_t lane = turn + k;                                                                                \
                __VA_ARGS__;                                                                                           \
            }                                                                                                          \
        }                                                                                                              \
        for (size_t lane = turn; MOTE_GROUP_LANES % TURN_LANES != 0 && lane < lanes;                                   \
             lane = opaque(lane + LANE_COUNT)) {                                                                       \
            __VA_ARGS__;                                                                                               \
        }                                                                                                              \
    } while (false)

// A light operator on scalars is worth a loop for each of the usual ways in which its sources vary.
#define IS_LIGHT(signature, cost) (LANE_COUNT > 1 && (cost) <= MOTE_COST_LIGHT && !__builtin_strchr(#signature, '3'))

// Only an operator with one source has a wide one, so `b` is the second word. What is not used is never loaded.
// A signature is its result, an underscore, and its sources.
#define MOTE_PURE(number, name, mnemonic, signature, cost, meaning)                                                    \
    TEMPLATE void apply_##name(uint32_t *const *to, size_t lane, Li a, Li b, Li c) {                                   \
        Li words[] = {a, b, c};                                                                                        \
        Li results[] = {a, b, c};                                                                                      \
        APPLY_##signature(op_##name, results, words, words + 1);                                                       \
        lane_store(to[0] + lane, results[0]);                                                                          \
        if (#signature[1] == '3') {                                                                                    \
            lane_store(to[1] + lane, results[1]);                                                                      \
            lane_store(to[2] + lane, results[2]);                                                                      \
        }                                                                                                              \
    }                                                                                                                  \
    HANDLER(run_##name) {                                                                                              \
        Source a = source_of(step, machine, 0);                                                                        \
        Source b = source_of(step, machine, 1);                                                                        \
        Source c = source_of(step, machine, 2);                                                                        \
        uint32_t *to[] = {result_of(step, machine, 0), result_of(step, machine, 1), result_of(step, machine, 2)};      \
        Li u = fetch(b, 0);                                                                                            \
        if (!IS_LIGHT(signature, cost) || !a.reach) {                                                                  \
            EACH_VECTOR(lane) { apply_##name(to, lane, fetch(a, lane), fetch(b, lane), fetch(c, lane)); }              \
        } else if (#signature[3] && b.reach) {                                                                         \
            IN_TURNS(lane, apply_##name(to, lane, lane_load(a.words + lane), lane_load(b.words + lane), u));           \
        } else {                                                                                                       \
            IN_TURNS(lane, apply_##name(to, lane, lane_load(a.words + lane), u, u));                                   \
        }                                                                                                              \
        return mote_step_on(step, machine);                                                                            \
    }
#include "opcodes/ops.def"

HANDLER(run_mov) {
    Source from = source_of(step, machine, 0);
    uint32_t *to = result_of(step, machine, 0);
    Li first = fetch(from, 0);
    if (from.reach) {
        IN_TURNS(lane, lane_store(to + lane, lane_load(from.words + lane)));
    } else if (step->reach) {
        IN_TURNS(lane, lane_store(to + lane, first));
    } else {
        lane_store(to, first);
    }
    return mote_step_on(step, machine);
}

TEMPLATE Li change_if(MoteOp op, Li test, Li operand, Li old) {
    Lf x = lane_from_bits(old);
    Lf y = lane_from_bits(operand);
    return lane_int_pick(test, op == MOTE_OP_mov ? operand : lane_bits(op == MOTE_OP_add ? op_add(x, y) : op_sub(x, y)),
                         old);
}

TEMPLATE const MoteStep *run_change_if(const MoteStep *step, MoteMachine *machine, MoteOp op) {
    Source test = source_of(step, machine, 0);
    Source operand = source_of(step, machine, 1);
    Source old = source_of(step, machine, 2);
    uint32_t *to = result_of(step, machine, 0);
    if (test.reach & operand.reach & old.reach) {
        IN_TURNS(lane, lane_store(to + lane, change_if(op, lane_load(test.words + lane),
                                                       lane_load(operand.words + lane), lane_load(old.words + lane))));
    } else {
        EACH_VECTOR(lane) {
            lane_store(to + lane, change_if(op, fetch(test, lane), fetch(operand, lane), fetch(old, lane)));
        }
    }
    return mote_step_on(step, machine);
}

HANDLER(run_mov_if) { return run_change_if(step, machine, MOTE_OP_mov); }
HANDLER(run_add_if) { return run_change_if(step, machine, MOTE_OP_add); }
HANDLER(run_sub_if) { return run_change_if(step, machine, MOTE_OP_sub); }

HANDLER(run_mask) {
    const uint16_t *mask = mote_machine_mask(machine, step->level)->groups;
    uint32_t *to = result_of(step, machine, 0);
    EACH_VECTOR(lane) { lane_store(to + lane, lane_from_flags(flags_at(mask, lane))); }
    return mote_step_on(step, machine);
}

HANDLER(run_curve) {
    MoteCurveColumn curve = machine->dispatch->effect->curve_columns[step->arguments[0]];
    Source times = source_of(step, machine, 0);
    uint32_t *to = result_of(step, machine, 0);
    EACH_VECTOR(lane) {
        Lf value = op_curve(curve.times, curve.values, curve.key_count, lane_from_bits(fetch(times, lane)));
        lane_store(to + lane, lane_bits(value));
    }
    return mote_step_on(step, machine);
}

#endif
