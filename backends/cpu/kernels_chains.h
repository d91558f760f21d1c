// The handlers of chains and forks: one for every way to link up to three additions, subtractions and products.
// Part of kernels.h.
#ifndef MOTE_BACKENDS_CPU_KERNELS_CHAINS_H
#define MOTE_BACKENDS_CPU_KERNELS_CHAINS_H

typedef struct Link {
    const uint32_t *words;
    Lf uniform;
} Link;

TEMPLATE Link link_at(const MoteStep *step, const MoteMachine *machine, int number) {
    const uint32_t *words = machine->registers[step->sources[number]];
    return (Link){words, lane_from_bits(lane_load(words))};
}

TEMPLATE Lf varying_at(Link link, size_t lane) { return lane_from_bits(lane_load(link.words + lane)); }

TEMPLATE Lf join(MoteLink kind, Lf x, Lf y) {
    switch (kind) {
    case MOTE_LINK_ADD:
    case MOTE_LINK_ADD_UNIFORM: return op_add(x, y);
    case MOTE_LINK_MUL:
    case MOTE_LINK_MUL_UNIFORM: return op_mul(x, y);
    case MOTE_LINK_SQUARE: return op_mul(x, x);
    case MOTE_LINK_SQUARES: return op_add(op_mul(x, x), op_mul(y, y));
    case MOTE_LINK_ADD_SQUARE: return op_add(x, op_mul(y, y));
    case MOTE_LINK_SUB: return op_sub(x, y);
    case MOTE_LINK_FROM:
    case MOTE_LINK_FROM_UNIFORM: return op_sub(y, x);
    default: return x;
    }
}

TEMPLATE Lf follow(MoteLink kind, Lf x, Link link, size_t lane) {
    if (kind == MOTE_LINK_NONE) {
        return x;
    }
    return join(kind, x, kind >= MOTE_LINK_ADD_UNIFORM ? link.uniform : varying_at(link, lane));
}

typedef struct Links {
    Link a, b, c, d;
} Links;

TEMPLATE Links links_of(const MoteStep *step, const MoteMachine *machine) {
    return (Links){link_at(step, machine, 0), link_at(step, machine, 1), link_at(step, machine, 2),
                   link_at(step, machine, 3)};
}

TEMPLATE Li combine(bool fork, MoteLink first, MoteLink second, MoteLink third, const Links *links, size_t lane) {
    Lf x = follow(first, varying_at(links->a, lane), links->b, lane);
    if (fork) {
        return lane_bits(join(third, x, follow(second, varying_at(links->c, lane), links->d, lane)));
    }
    return lane_bits(follow(third, follow(second, x, links->c, lane), links->d, lane));
}

TEMPLATE const MoteStep *run_links(const MoteStep *step, MoteMachine *machine, bool fork, MoteLink first,
                                   MoteLink second, MoteLink third) {
    Links links = links_of(step, machine);
    uint32_t *to = result_of(step, machine, 0);
    IN_TURNS(lane, lane_store(to + lane, combine(fork, first, second, third, &links, lane)));
    return mote_step_on(step, machine);
}

TEMPLATE const MoteStep *run_ending(const MoteStep *step, MoteMachine *machine, MoteLink first, MoteLink second,
                                    MoteLink third, MoteEnding ending) {
    Links links = links_of(step, machine);
    Source other = source_of(step, machine, second == MOTE_LINK_NONE ? 2 : 3);
    uint32_t *to = result_of(step, machine, 0);
    uint32_t *kept = result_of(step, machine, step->result_count - 1U);
    EACH_VECTOR(lane) {
        Lf x = lane_from_bits(combine(false, first, second, third, &links, lane));
        Lf s = lane_from_bits(fetch(other, lane));
        lane_store(kept + lane, lane_bits(x));
        x = ending == MOTE_ENDING_OVER ? op_div(x, s) : ending == MOTE_ENDING_UNDER ? op_div(s, x) : op_sqrt(x);
        lane_store(to + lane, lane_bits(x));
    }
    return mote_step_on(step, machine);
}

// Calls CHAIN, FORK and ENDING for each one that the planner makes. A first link is
// never FROM, which is SUB with its sources swapped, and the sides of a fork's sum or product are in rising order.
// clang-format off
#define ROOTED(a, b, c) CHAIN(a, b, c) ENDING(a, b, c, ROOT)
#define SHORT(a, b) ROOTED(a, b, NONE) ENDING(a, b, NONE, OVER) ENDING(a, b, NONE, UNDER)
#define THIRDS(a, b) \
    SHORT(a, b) ROOTED(a, b, ADD) ROOTED(a, b, SUB) ROOTED(a, b, MUL) ROOTED(a, b, FROM) \
    ROOTED(a, b, ADD_UNIFORM) ROOTED(a, b, MUL_UNIFORM) ROOTED(a, b, FROM_UNIFORM)
#define BEGINNING_WITH(a) \
    SHORT(a, NONE) THIRDS(a, ADD) THIRDS(a, SUB) THIRDS(a, MUL) THIRDS(a, FROM) \
    THIRDS(a, ADD_UNIFORM) THIRDS(a, MUL_UNIFORM) THIRDS(a, FROM_UNIFORM) \
    FORK(a, a, ADD) FORK(a, a, SUB) FORK(a, a, MUL)
#define PAIR(a, b) FORK(a, b, ADD) FORK(a, b, SUB) FORK(b, a, SUB) FORK(a, b, MUL)
#if MOTE_FUSION && !defined(__clang_analyzer__)
#define ALL_CHAINS_AND_FORKS \
    BEGINNING_WITH(ADD) PAIR(ADD, SUB) PAIR(ADD, MUL) PAIR(ADD, ADD_UNIFORM) PAIR(ADD, MUL_UNIFORM) PAIR(ADD, FROM_UNIFORM) \
    BEGINNING_WITH(SUB) PAIR(SUB, MUL) PAIR(SUB, ADD_UNIFORM) PAIR(SUB, MUL_UNIFORM) PAIR(SUB, FROM_UNIFORM) \
    BEGINNING_WITH(MUL) PAIR(MUL, ADD_UNIFORM) PAIR(MUL, MUL_UNIFORM) PAIR(MUL, FROM_UNIFORM) \
    BEGINNING_WITH(ADD_UNIFORM) PAIR(ADD_UNIFORM, MUL_UNIFORM) PAIR(ADD_UNIFORM, FROM_UNIFORM) \
    BEGINNING_WITH(MUL_UNIFORM) PAIR(MUL_UNIFORM, FROM_UNIFORM) \
    BEGINNING_WITH(FROM_UNIFORM) \
    BEGINNING_WITH(SQUARE) PAIR(ADD, SQUARE) PAIR(SUB, SQUARE) PAIR(MUL, SQUARE) \
    PAIR(ADD_UNIFORM, SQUARE) PAIR(MUL_UNIFORM, SQUARE) PAIR(FROM_UNIFORM, SQUARE) \
    THIRDS(SQUARES, ADD_SQUARE)
#else
#define ALL_CHAINS_AND_FORKS \
    SHORT(ADD, NONE) CHAIN(SUB, NONE, NONE) CHAIN(MUL, NONE, NONE) CHAIN(SQUARE, NONE, NONE) \
    CHAIN(ADD_UNIFORM, NONE, NONE) CHAIN(MUL_UNIFORM, NONE, NONE) CHAIN(FROM_UNIFORM, NONE, NONE) \
    CHAIN(ADD_UNIFORM, MUL_UNIFORM, NONE) SHORT(MUL, ADD) ROOTED(MUL, ADD, FROM) \
    PAIR(SUB, MUL_UNIFORM) FORK(SQUARE, SQUARE, ADD) ROOTED(SQUARES, ADD_SQUARE, NONE)
#endif

#define CHAIN(a, b, c) \
    HANDLER(chain_##a##_##b##_##c) { return run_links(step, machine, false, MOTE_LINK_##a, MOTE_LINK_##b, MOTE_LINK_##c); }
#define FORK(a, b, c) \
    HANDLER(fork_##a##_##b##_##c) { return run_links(step, machine, true, MOTE_LINK_##a, MOTE_LINK_##b, MOTE_LINK_##c); }
#define ENDING(a, b, c, d) \
    HANDLER(ending_##a##_##b##_##c##_##d) { \
        return run_ending(step, machine, MOTE_LINK_##a, MOTE_LINK_##b, MOTE_LINK_##c, MOTE_ENDING_##d); \
    }
ALL_CHAINS_AND_FORKS
#undef ENDING
#undef CHAIN
#undef FORK
// clang-format on

#endif
