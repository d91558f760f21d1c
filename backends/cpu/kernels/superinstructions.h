// The handlers of the arithmetic superinstructions (see MoteFusedShape), generated from one template.
//
// There is a handler for every way to combine up to three additions, subtractions and products: about 550 in all. A
// quotient follows only a single operation, and a root only a squared length, since no others gain as much as 5%.
// A build without MOTE_FUSION has only a few of each shape, and so does static analysis.
#ifndef MOTE_BACKENDS_CPU_KERNELS_SUPERINSTRUCTIONS_H
#define MOTE_BACKENDS_CPU_KERNELS_SUPERINSTRUCTIONS_H

// A source in both of its forms. The compiler drops the form that an operation does not use.
typedef struct FusedSource {
    const uint32_t *words;
    Lf uniform;
} FusedSource;

typedef struct FusedSources {
    FusedSource a, b, c, d;
} FusedSources;

TEMPLATE FusedSource fused_source(const MoteCpuInstruction *ip, const MoteMachine *machine, int number) {
    const uint32_t *words = machine->registers[ip->sources[number]];
    return (FusedSource){words, lane_from_bits(lane_load(words))};
}

TEMPLATE FusedSources fused_sources(const MoteCpuInstruction *ip, const MoteMachine *machine) {
    return (FusedSources){fused_source(ip, machine, 0), fused_source(ip, machine, 1), fused_source(ip, machine, 2),
                          fused_source(ip, machine, 3)};
}

TEMPLATE Lf varying_at(FusedSource source, size_t lane) { return lane_from_bits(lane_load(source.words + lane)); }

TEMPLATE Lf compute(MoteFusedOp op, Lf x, Lf y) {
    switch (op) {
    case MOTE_FUSED_ADD:
    case MOTE_FUSED_ADD_UNIFORM: return op_add(x, y);
    case MOTE_FUSED_MUL:
    case MOTE_FUSED_MUL_UNIFORM: return op_mul(x, y);
    case MOTE_FUSED_SQUARE: return op_mul(x, x);
    case MOTE_FUSED_SUM_OF_SQUARES: return op_add(op_mul(x, x), op_mul(y, y));
    case MOTE_FUSED_ADD_SQUARE: return op_add(x, op_mul(y, y));
    case MOTE_FUSED_SUB: return op_sub(x, y);
    case MOTE_FUSED_RSUB:
    case MOTE_FUSED_RSUB_UNIFORM: return op_sub(y, x);
    default: return x;
    }
}

// Applies an operation to the running value and a source. A source that the operation ignores is never loaded, because
// it may be a uniform register or none at all.
TEMPLATE Lf apply_fused(MoteFusedOp op, Lf x, FusedSource source, size_t lane) {
    switch (op) {
    case MOTE_FUSED_NONE: return x;
    case MOTE_FUSED_SQUARE:
    case MOTE_FUSED_ADD_UNIFORM:
    case MOTE_FUSED_MUL_UNIFORM:
    case MOTE_FUSED_RSUB_UNIFORM: return compute(op, x, source.uniform);
    default: return compute(op, x, varying_at(source, lane));
    }
}

TEMPLATE Li evaluate(bool is_tree, MoteFusedOp first, MoteFusedOp second, MoteFusedOp third,
                     const FusedSources *sources, size_t lane) {
    Lf x = apply_fused(first, varying_at(sources->a, lane), sources->b, lane);
    if (is_tree) {
        return lane_bits(compute(third, x, apply_fused(second, varying_at(sources->c, lane), sources->d, lane)));
    }
    return lane_bits(apply_fused(third, apply_fused(second, x, sources->c, lane), sources->d, lane));
}

TEMPLATE const MoteCpuInstruction *run_fused(const MoteCpuInstruction *ip, MoteMachine *machine, MoteFusedShape shape,
                                             MoteFusedOp a, MoteFusedOp b, MoteFusedOp c) {
    FusedSources sources = fused_sources(ip, machine);
    uint32_t *to = result_of(ip, machine, 0);
    if (shape == MOTE_SHAPE_SEQUENCE || shape == MOTE_SHAPE_TREE) {
        EACH_VECTOR_UNROLLED(lane, lane_store(to + lane, evaluate(shape == MOTE_SHAPE_TREE, a, b, c, &sources, lane)));
        return mote_run_next(ip, machine);
    }
    // If a quotient or root has only one result, the second store overwrites the first.
    Source other = source_of(ip, machine, 2);
    uint32_t *sequence = result_of(ip, machine, ip->result_count - 1U);
    EACH_VECTOR(lane) {
        Lf x = lane_from_bits(evaluate(false, a, b, c, &sources, lane));
        Lf s = lane_from_bits(fetch(other, lane));
        lane_store(sequence + lane, lane_bits(x));
        x = shape == MOTE_SHAPE_DIVIDEND ? op_div(x, s) : shape == MOTE_SHAPE_DIVISOR ? op_div(s, x) : op_sqrt(x);
        lane_store(to + lane, lane_bits(x));
    }
    return mote_run_next(ip, machine);
}

// clang-format off
// ALL_SUPERINSTRUCTIONS expands to SUPERINSTRUCTION(shape, first, second, third) for each one that the build has.
#define SEQUENCE(a, b, c) SUPERINSTRUCTION(SEQUENCE, a, b, c)
#define TREE(a, b, join) SUPERINSTRUCTION(TREE, a, b, join)
#define WITH_ROOT(a, b, c) SEQUENCE(a, b, c) SUPERINSTRUCTION(ROOT, a, b, c)
#define WITH_QUOTIENTS(a) \
    SEQUENCE(a, NONE, NONE) SUPERINSTRUCTION(DIVIDEND, a, NONE, NONE) SUPERINSTRUCTION(DIVISOR, a, NONE, NONE)
// A sum or product of two different operations needs only one of its two orders.
#define TREES(a, b) TREE(a, b, ADD) TREE(a, b, SUB) TREE(b, a, SUB) TREE(a, b, MUL)

#if MOTE_FUSION && !defined(__clang_analyzer__)
#define THIRDS(EACH, a, b) \
    EACH(a, b, NONE) EACH(a, b, ADD) EACH(a, b, SUB) EACH(a, b, MUL) EACH(a, b, RSUB) \
    EACH(a, b, ADD_UNIFORM) EACH(a, b, MUL_UNIFORM) EACH(a, b, RSUB_UNIFORM)
#define STARTING_WITH(a) \
    WITH_QUOTIENTS(a) THIRDS(SEQUENCE, a, ADD) THIRDS(SEQUENCE, a, SUB) THIRDS(SEQUENCE, a, MUL) \
    THIRDS(SEQUENCE, a, RSUB) THIRDS(SEQUENCE, a, ADD_UNIFORM) THIRDS(SEQUENCE, a, MUL_UNIFORM) \
    THIRDS(SEQUENCE, a, RSUB_UNIFORM) TREE(a, a, ADD) TREE(a, a, SUB) TREE(a, a, MUL)
#define TREES_WITH_UNIFORMS(a) TREES(a, ADD_UNIFORM) TREES(a, MUL_UNIFORM) TREES(a, RSUB_UNIFORM)
#define ALL_SUPERINSTRUCTIONS \
    STARTING_WITH(ADD) TREES(ADD, SUB) TREES(ADD, MUL) TREES_WITH_UNIFORMS(ADD) TREES(ADD, SQUARE) \
    STARTING_WITH(SUB) TREES(SUB, MUL) TREES_WITH_UNIFORMS(SUB) TREES(SUB, SQUARE) \
    STARTING_WITH(MUL) TREES_WITH_UNIFORMS(MUL) TREES(MUL, SQUARE) \
    STARTING_WITH(ADD_UNIFORM) TREES(ADD_UNIFORM, MUL_UNIFORM) TREES(ADD_UNIFORM, RSUB_UNIFORM) \
    TREES(ADD_UNIFORM, SQUARE) \
    STARTING_WITH(MUL_UNIFORM) TREES(MUL_UNIFORM, RSUB_UNIFORM) TREES(MUL_UNIFORM, SQUARE) \
    STARTING_WITH(RSUB_UNIFORM) TREES(RSUB_UNIFORM, SQUARE) \
    STARTING_WITH(SQUARE) THIRDS(WITH_ROOT, SUM_OF_SQUARES, ADD_SQUARE)
#else
#define ALL_SUPERINSTRUCTIONS \
    WITH_QUOTIENTS(ADD) SEQUENCE(SUB, NONE, NONE) SEQUENCE(MUL, NONE, NONE) SEQUENCE(SQUARE, NONE, NONE) \
    SEQUENCE(ADD_UNIFORM, NONE, NONE) SEQUENCE(MUL_UNIFORM, NONE, NONE) SEQUENCE(RSUB_UNIFORM, NONE, NONE) \
    SEQUENCE(ADD_UNIFORM, MUL_UNIFORM, NONE) SEQUENCE(MUL, ADD, NONE) SEQUENCE(MUL, ADD, RSUB) \
    TREES(SUB, MUL_UNIFORM) TREE(SQUARE, SQUARE, ADD) WITH_ROOT(SUM_OF_SQUARES, ADD_SQUARE, NONE)
#endif

#define SUPERINSTRUCTION(shape, a, b, c) \
    HANDLER(fused_##shape##_##a##_##b##_##c) { \
        return run_fused(ip, machine, MOTE_SHAPE_##shape, MOTE_FUSED_##a, MOTE_FUSED_##b, MOTE_FUSED_##c); \
    }
ALL_SUPERINSTRUCTIONS
#undef SUPERINSTRUCTION
// clang-format on

#endif
