// The lane primitives that are the same for every vector instruction set. lanes_scalar.h says what each one means.
// The file of an instruction set defines LANE_COUNT, includes this one, and adds the rest.
#ifndef MOTE_OPCODES_LANES_VECTOR_H
#define MOTE_OPCODES_LANES_VECTOR_H

#include "opcodes/dialect_c.h"

typedef float Lf __attribute__((vector_size(4 * LANE_COUNT)));
typedef uint32_t Li __attribute__((vector_size(4 * LANE_COUNT)));
typedef int32_t LaneSigned __attribute__((vector_size(4 * LANE_COUNT)));

LANE_FN Li lane_bits(Lf a) { return (Li)a; }
LANE_FN Lf lane_from_bits(Li a) { return (Lf)a; }
LANE_FN Li lane_int(uint32_t value) { return (Li){0} + value; }
LANE_FN Lf lane_float(float value) { return lane_from_bits(lane_int(bits_of(value))); }

LANE_FN Li lane_less(Lf a, Lf b) { return (Li)(a < b); }
LANE_FN Li lane_at_most(Lf a, Lf b) { return (Li)(a <= b); }
LANE_FN Li lane_equal(Lf a, Lf b) { return (Li)(a == b); }
LANE_FN Li lane_int_less(Li a, Li b) { return (Li)((LaneSigned)a < (LaneSigned)b); }
LANE_FN Li lane_int_equal(Li a, Li b) { return (Li)(a == b); }

LANE_FN Li lane_int_pick(Li mask, Li yes, Li no) { return (yes & mask) | (no & ~mask); }
LANE_FN Lf lane_pick(Li mask, Lf yes, Lf no) { return (Lf)lane_int_pick(mask, (Li)yes, (Li)no); }

LANE_FN Li lane_shift_signed(Li a, Li count) { return (Li)((LaneSigned)a >> (LaneSigned)count); }
LANE_FN Lf lane_to_float(Li a) { return __builtin_convertvector((LaneSigned)a, Lf); }
LANE_FN Li lane_truncate(Lf a) { return (Li) __builtin_convertvector(a, LaneSigned); }

typedef uint32_t LaneWords __attribute__((vector_size(4 * LANE_COUNT), aligned(4), may_alias));

LANE_FN Li lane_load(const uint32_t *words) { return *(const LaneWords *)words; }
LANE_FN void lane_store(uint32_t *words, Li a) { *(LaneWords *)words = a; }

LANE_FN Li lane_numbers(void) {
    static const uint32_t numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return lane_load(numbers);
}

LANE_FN Li lane_from_flags(uint32_t flags) {
    Li own = lane_int(1U) << lane_numbers();
    return lane_int_equal(own & flags, own);
}

#endif
