// What all handlers are made of: access to sources and results, and loops over the vectors of a block.
//
// The macros expect the handler's `ip` and `machine` to be in scope. A handler must read a lane of its sources
// before it writes that lane of its results, because they may share a register.
#ifndef MOTE_BACKENDS_CPU_KERNELS_HANDLER_H
#define MOTE_BACKENDS_CPU_KERNELS_HANDLER_H

// Defines a handler. Everything that it calls is inlined, so that no vector is passed through memory.
#define HANDLER(name)                                                                                                  \
    __attribute__((flatten)) static const MoteCpuInstruction *name(const MoteCpuInstruction *ip, MoteMachine *machine)

// Marks a function that is called with constant arguments, so that inlining removes its branches. Builds with a
// sanitizer or without optimisation do not force this, because they would take minutes to compile.
#if defined(MOTE_SANITIZED) || !defined(__OPTIMIZE__)
#define TEMPLATE static inline
#else
#define TEMPLATE __attribute__((always_inline)) static inline
#endif

// A varying or uniform register. See MoteCpuInstruction for the index mask.
typedef struct Source {
    const uint32_t *words;
    size_t index_mask;
} Source;

LANE_FN Source source_of(const MoteCpuInstruction *ip, const MoteMachine *machine, int number) {
    return (Source){machine->registers[ip->sources[number]], (size_t)(ptrdiff_t)ip->source_index_masks[number]};
}
LANE_FN Li fetch(Source source, size_t lane) { return lane_load(source.words + (lane & source.index_mask)); }
LANE_FN uint32_t *result_of(const MoteCpuInstruction *ip, const MoteMachine *machine, size_t number) {
    return machine->registers[ip->results[number]];
}

// Loops over the block's vectors, with `lane` at the start of each. If the result is uniform, there is only one vector.
#define EACH_VECTOR(lane)                                                                                              \
    for (size_t lane = 0, last = (machine->block.lanes - 1) & (size_t)(ptrdiff_t)ip->index_mask; lane <= last;         \
         lane += LANE_COUNT)

// Returns the flags of the vector at `lane` in the low bits. Higher bits belong to later lanes.
LANE_FN uint32_t flags_at(const uint16_t *groups, size_t lane) {
    return (uint32_t)groups[lane / MOTE_GROUP_LANES] >> lane % MOTE_GROUP_LANES;
}

// Returns a bit for each lane group that has an active lane. Late in a loop there are few such groups, and a branch for
// each group would often be mispredicted.
LANE_FN uint32_t active_groups(const MoteLaneMask *mask) {
    uint32_t groups = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < MOTE_BLOCK_LANES / 64; i++) {
        // The sum sets the top bit of each 16-bit group that is not zero, and the product gathers those four bits.
        uint64_t low_bits = 0x7fff7fff7fff7fffU;
        uint64_t top_bits = (((mask->words[i] & low_bits) + low_bits) | mask->words[i]) & ~low_bits;
        groups |= (uint32_t)((top_bits >> 15U) * 0x1000200040008000U >> 60U) << 4 * i;
    }
    return groups;
}

// These two macros loop over the lane groups that have an active lane, and over all the vectors of those groups.
#define EACH_ACTIVE_GROUP(first, mask)                                                                                 \
    for (size_t remaining = active_groups(mask), first = 0;                                                            \
         remaining != 0 && (first = (size_t)__builtin_ctzll(remaining) * MOTE_GROUP_LANES, true);                      \
         remaining &= remaining - 1)

#define EACH_ACTIVE_VECTOR(lane, mask)                                                                                 \
    EACH_ACTIVE_GROUP(first, mask)                                                                                     \
    _Pragma("GCC unroll 2") for (size_t k = 0, lane = first; k < MOTE_GROUP_LANES; k += LANE_COUNT, lane += LANE_COUNT)

// The overhead of a loop costs as much as a light operator, so such loops are unrolled.
#ifdef MOTE_SANITIZED
enum { UNROLLED_LANES = LANE_COUNT };
#else
enum { UNROLLED_LANES = LANE_COUNT > 1 ? 4 * LANE_COUNT : 1 };
#endif

// Hides the index from the optimiser, so that all sources share it. The compiler would otherwise give each source a
// second pointer, and spill registers for them.
LANE_FN size_t opaque(size_t index) {
    __asm__("" : "+r"(index));
    return index;
}

// Runs the statement after `lane` for each vector of the block. The result must be varying.
#define EACH_VECTOR_UNROLLED(lane, ...)                                                                                \
    do {                                                                                                               \
        const size_t lanes = machine->block.lanes;                                                                     \
        size_t base = 0;                                                                                               \
        for (; base < lanes / UNROLLED_LANES * UNROLLED_LANES; base = opaque(base + UNROLLED_LANES)) {                 \
            _Pragma("GCC unroll 4") for (size_t k = 0; k < UNROLLED_LANES; k += LANE_COUNT) {                          \
                size_t lane = base + k;                                                                                \
                __VA_ARGS__;                                                                                           \
            }                                                                                                          \
        }                                                                                                              \
        for (size_t lane = base; MOTE_GROUP_LANES % UNROLLED_LANES != 0 && lane < lanes;                               \
             lane = opaque(lane + LANE_COUNT)) {                                                                       \
            __VA_ARGS__;                                                                                               \
        }                                                                                                              \
    } while (false)

#endif
