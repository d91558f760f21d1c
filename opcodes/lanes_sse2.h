// The lane primitives for SSE2, which every x86-64 processor has.
#ifndef MOTE_OPCODES_LANES_SSE2_H
#define MOTE_OPCODES_LANES_SSE2_H

#include <emmintrin.h>

enum { LANE_COUNT = 4 };

#include "opcodes/lanes_vector.h"

LANE_FN uint32_t lane_to_flags(Li mask) { return (uint32_t)_mm_movemask_ps((__m128)mask); }
LANE_FN bool lane_any(Li mask) { return lane_to_flags(mask) != 0; }
LANE_FN Li lane_gather(const uint32_t *words, const uint32_t *rows) {
    return (Li){words[rows[0]], words[rows[1]], words[rows[2]], words[rows[3]]};
}
LANE_FN Lf lane_sqrt(Lf a) { return _mm_sqrt_ps(a); }

// SSE2 cannot round down. Floats from 2^23 up are whole already, and the sign is copied for the sake of -0.
LANE_FN Lf lane_floor(Lf a) {
    Lf whole = _mm_cvtepi32_ps(_mm_cvttps_epi32(a));
    Lf below = whole - lane_pick(lane_less(a, whole), lane_float(1.0F), lane_float(0.0F));
    Li sign = lane_bits(a) & 0x80000000U;
    Li small = lane_less(lane_from_bits(lane_bits(a) ^ sign), lane_float(0x1p23F));
    return lane_pick(small, lane_from_bits(lane_bits(below) | sign), a);
}

// SSE2 has no variable shuffle, so each lane that is dropped pulls the lanes behind it one place forward.
LANE_FN Li lane_compress(Li a, uint32_t flags) {
    for (uint32_t lane = LANE_COUNT - 1; flags != 15U && lane-- > 0;) {
        Li pulled = lane_from_flags(((flags >> lane) & 1U) ? 0 : ~0U << lane);
        a = lane_int_pick(pulled, (Li)_mm_srli_si128((__m128i)a, 4), a);
    }
    return a;
}

LANE_FN Li lane_flagged_numbers(uint32_t flags) { return lane_compress(lane_numbers(), flags); }
LANE_FN uint32_t lane_flag_at_most(Lf a, Lf b) { return lane_to_flags(lane_at_most(a, b)); }

LANE_FN void lane_stream(uint32_t *words, Li a) { _mm_stream_si128((void *)words, (__m128i)a); }
LANE_FN void lane_end_streaming(void) { _mm_sfence(); }

#endif
