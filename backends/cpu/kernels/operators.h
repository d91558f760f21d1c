// The handlers of the operators that only compute. Those of the pure operators are generated from opcodes/ops.def.
#ifndef MOTE_BACKENDS_CPU_KERNELS_OPERATORS_H
#define MOTE_BACKENDS_CPU_KERNELS_OPERATORS_H

// A light operator on scalars gets an unrolled loop for each common combination of varying and uniform sources.
#define IS_LIGHT(signature, cost) (LANE_COUNT > 1 && (cost) <= MOTE_COST_LIGHT && !__builtin_strchr(#signature, '3'))

// A signature's name is its result, an underscore and its sources, where a `3` marks a float3. The handler loads three
// words, and the compiler drops the unused loads. The words are either one float3 or up to two scalars, so a signature
// that has a float3 source must have no other source.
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
        Source a = source_of(ip, machine, 0);                                                                          \
        Source b = source_of(ip, machine, 1);                                                                          \
        Source c = source_of(ip, machine, 2);                                                                          \
        uint32_t *to[] = {result_of(ip, machine, 0), result_of(ip, machine, 1), result_of(ip, machine, 2)};            \
        Li u = fetch(b, 0);                                                                                            \
        if (!IS_LIGHT(signature, cost) || !a.index_mask) {                                                             \
            EACH_VECTOR(lane) { apply_##name(to, lane, fetch(a, lane), fetch(b, lane), fetch(c, lane)); }              \
        } else if (#signature[3] && b.index_mask) {                                                                    \
            EACH_VECTOR_UNROLLED(lane,                                                                                 \
                                 apply_##name(to, lane, lane_load(a.words + lane), lane_load(b.words + lane), u));     \
        } else {                                                                                                       \
            EACH_VECTOR_UNROLLED(lane, apply_##name(to, lane, lane_load(a.words + lane), u, u));                       \
        }                                                                                                              \
        return mote_run_next(ip, machine);                                                                             \
    }
#include "opcodes/ops.def"

HANDLER(run_mov) {
    Source from = source_of(ip, machine, 0);
    uint32_t *to = result_of(ip, machine, 0);
    Li first = fetch(from, 0);
    if (from.index_mask) {
        EACH_VECTOR_UNROLLED(lane, lane_store(to + lane, lane_load(from.words + lane)));
    } else if (ip->index_mask) {
        EACH_VECTOR_UNROLLED(lane, lane_store(to + lane, first));
    } else {
        lane_store(to, first);
    }
    return mote_run_next(ip, machine);
}

// Where `test` is true, returns the operand (for `mov`), or the old value plus or minus the operand.
TEMPLATE Li change_if(MoteOp op, Li test, Li operand, Li old) {
    Lf x = lane_from_bits(old);
    Lf y = lane_from_bits(operand);
    return lane_int_pick(test, op == MOTE_OP_mov ? operand : lane_bits(op == MOTE_OP_add ? op_add(x, y) : op_sub(x, y)),
                         old);
}

TEMPLATE const MoteCpuInstruction *run_change_if(const MoteCpuInstruction *ip, MoteMachine *machine, MoteOp op) {
    Source test = source_of(ip, machine, 0);
    Source operand = source_of(ip, machine, 1);
    Source old = source_of(ip, machine, 2);
    uint32_t *to = result_of(ip, machine, 0);
    if (test.index_mask & operand.index_mask & old.index_mask) {
        EACH_VECTOR_UNROLLED(
            lane, lane_store(to + lane, change_if(op, lane_load(test.words + lane), lane_load(operand.words + lane),
                                                  lane_load(old.words + lane))));
    } else if (op == MOTE_OP_mov && (test.index_mask & old.index_mask)) {
        Li uniform = fetch(operand, 0);
        EACH_VECTOR_UNROLLED(lane, lane_store(to + lane, change_if(op, lane_load(test.words + lane), uniform,
                                                                   lane_load(old.words + lane))));
    } else {
        EACH_VECTOR(lane) {
            lane_store(to + lane, change_if(op, fetch(test, lane), fetch(operand, lane), fetch(old, lane)));
        }
    }
    return mote_run_next(ip, machine);
}

HANDLER(run_mov_if) { return run_change_if(ip, machine, MOTE_OP_mov); }
HANDLER(run_add_if) { return run_change_if(ip, machine, MOTE_OP_add); }
HANDLER(run_sub_if) { return run_change_if(ip, machine, MOTE_OP_sub); }

HANDLER(run_mask) {
    const uint16_t *mask = mote_machine_mask(machine, ip->level)->groups;
    uint32_t *to = result_of(ip, machine, 0);
    for (size_t first = 0, lanes = machine->block.lanes; first < lanes; first += MOTE_GROUP_LANES) {
        uint32_t flags = mask[first / MOTE_GROUP_LANES];
#pragma GCC unroll 4
        for (size_t lane = 0; lane < MOTE_GROUP_LANES; lane += LANE_COUNT) {
            lane_store(to + first + lane, lane_from_flags(flags >> lane));
        }
    }
    return mote_run_next(ip, machine);
}

HANDLER(run_curve) {
    MoteCurveColumn curve = machine->dispatch->effect->curve_columns[ip->curve];
    Source times = source_of(ip, machine, 0);
    uint32_t *to = result_of(ip, machine, 0);
    EACH_VECTOR(lane) {
        Lf value = op_curve(curve.times, curve.values, curve.key_count, lane_from_bits(fetch(times, lane)));
        lane_store(to + lane, lane_bits(value));
    }
    return mote_run_next(ip, machine);
}

#endif
