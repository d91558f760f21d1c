// The lane primitives over one plain C value. The reference back end, the constant folder, the interpreter's scalar
// kernels and the OpenCL kernels all use them.
//
// Every target supplies these names. Lf is a float. Li is an unsigned 32-bit word, so that it wraps, and holds
// an int in two's complement or a bool as all ones or all zeros. Both take C's infix operators, also with a scalar
// literal on one side; a comparison must go through a primitive, since vectors and scalars disagree on what true is.
#ifndef MOTE_OPCODES_LANES_SCALAR_H
#define MOTE_OPCODES_LANES_SCALAR_H

#include "opcodes/dialect_c.h"

typedef float Lf;
typedef uint32_t Li;

LANE_FN Lf lane_float(float value) { return value; }
LANE_FN Li lane_int(uint32_t value) { return value; }
LANE_FN Li lane_bits(Lf a) { return bits_of(a); }
LANE_FN Lf lane_from_bits(Li a) { return float_of(a); }

LANE_FN Li lane_less(Lf a, Lf b) { return a < b ? ~0U : 0U; }
LANE_FN Li lane_at_most(Lf a, Lf b) { return a <= b ? ~0U : 0U; }
LANE_FN Li lane_equal(Lf a, Lf b) { return a == b ? ~0U : 0U; }
LANE_FN Li lane_int_less(Li a, Li b) { return (int32_t)a < (int32_t)b ? ~0U : 0U; }
LANE_FN Li lane_int_equal(Li a, Li b) { return a == b ? ~0U : 0U; }

// `mask` is a bool.
LANE_FN Lf lane_pick(Li mask, Lf yes, Lf no) { return mask ? yes : no; }
LANE_FN Li lane_int_pick(Li mask, Li yes, Li no) { return mask ? yes : no; }
LANE_FN bool lane_any(Li mask) { return mask != 0; }

// `count` is below 32.
LANE_FN Li lane_shift_signed(Li a, Li count) { return (Li)((int32_t)a >> count); }
LANE_FN Lf lane_to_float(Li a) { return (float)(int32_t)a; }
// `a` must not be NaN, and must fit in an int.
LANE_FN Li lane_truncate(Lf a) { return (Li)(int32_t)a; }
LANE_FN Lf lane_sqrt(Lf a) { return sqrtf(a); }
LANE_FN Lf lane_floor(Lf a) { return floorf(a); }

// The remaining primitives are for the interpreter, which keeps lanes in memory and masks as one bit for each lane. Of
// the operators, only `raycast` needs some.

enum { LANE_COUNT = 1 };

LANE_FN Li lane_load(GLOBAL const uint32_t *words) { return *words; }
LANE_FN void lane_store(uint32_t *words, Li a) { *words = a; }
// Lane k is words[rows[k]]. Targets use single loads, because many processors' gather instructions are slower.
LANE_FN Li lane_gather(const uint32_t *words, const uint32_t *rows) { return words[*rows]; }
// Lane k is k.
LANE_FN Li lane_numbers(void) { return 0; }

// A non-temporal store, which bypasses the cache where the processor can. `words` must be aligned as a vector. Other
// threads see the store after the next lane_end_streaming.
LANE_FN void lane_stream(uint32_t *words, Li a) { lane_store(words, a); }
LANE_FN void lane_end_streaming(void) {}

// Lane k is bit k. Bits past the last lane are ignored.
LANE_FN uint32_t lane_to_flags(Li mask) { return mask >> 31U; }
LANE_FN Li lane_from_flags(uint32_t flags) { return 0U - (flags & 1U); }

// These two are lane_to_flags(lane_at_most(a, b)) and lane_compress(lane_numbers(), flags), in fewer instructions.
LANE_FN uint32_t lane_flag_at_most(Lf a, Lf b) { return a <= b; }
LANE_FN Li lane_flagged_numbers(uint32_t flags) {
    (void)flags;
    return 0;
}

// Moves the flagged lanes to the front, in order. The other lanes are then unspecified.
LANE_FN Li lane_compress(Li a, uint32_t flags) {
    (void)flags;
    return a;
}

#endif
