// The lane primitives for AVX-512 with its F and DQ parts.
#ifndef MOTE_OPCODES_LANES_AVX512_H
#define MOTE_OPCODES_LANES_AVX512_H

#include <immintrin.h>

enum { LANE_COUNT = 16 };

#include "opcodes/lanes_vector.h"

LANE_FN uint32_t lane_to_flags(Li mask) { return _mm512_movepi32_mask((__m512i)mask); }
LANE_FN bool lane_any(Li mask) { return lane_to_flags(mask) != 0; }
LANE_FN Li lane_gather(const uint32_t *words, const uint32_t *rows) {
    return (Li){words[rows[0]],  words[rows[1]],  words[rows[2]],  words[rows[3]], words[rows[4]],  words[rows[5]],
                words[rows[6]],  words[rows[7]],  words[rows[8]],  words[rows[9]], words[rows[10]], words[rows[11]],
                words[rows[12]], words[rows[13]], words[rows[14]], words[rows[15]]};
}
LANE_FN Lf lane_sqrt(Lf a) { return _mm512_sqrt_ps(a); }
LANE_FN Lf lane_floor(Lf a) { return _mm512_floor_ps(a); }

// This merges into `a`, because on some processors the zeroing form has a false dependency on its destination.
LANE_FN Li lane_compress(Li a, uint32_t flags) {
    return (Li)_mm512_mask_compress_epi32((__m512i)a, (__mmask16)flags, (__m512i)a);
}

LANE_FN Li lane_flagged_numbers(uint32_t flags) { return lane_compress(lane_numbers(), flags); }
LANE_FN uint32_t lane_flag_at_most(Lf a, Lf b) { return _mm512_cmp_ps_mask(a, b, _CMP_LE_OS); }

LANE_FN void lane_stream(uint32_t *words, Li a) { _mm512_stream_si512((void *)words, (__m512i)a); }
LANE_FN void lane_end_streaming(void) { _mm_sfence(); }

#endif
