// The lane primitives for NEON on 64-bit ARM. On 32-bit ARM, NEON flushes denormals, which changes results.
#ifndef MOTE_OPCODES_LANES_NEON_H
#define MOTE_OPCODES_LANES_NEON_H

#include <arm_neon.h>

enum { LANE_COUNT = 4 };

#include "opcodes/lanes_vector.h"

LANE_FN uint32_t lane_to_flags(Li mask) { return vaddvq_u32((uint32x4_t)((mask >> 31U) << lane_numbers())); }
LANE_FN bool lane_any(Li mask) { return vmaxvq_u32((uint32x4_t)mask) != 0; }
LANE_FN Li lane_gather(const uint32_t *words, const uint32_t *rows) {
    return (Li){words[rows[0]], words[rows[1]], words[rows[2]], words[rows[3]]};
}
LANE_FN Lf lane_sqrt(Lf a) { return (Lf)vsqrtq_f32((float32x4_t)a); }
LANE_FN Lf lane_floor(Lf a) { return (Lf)vrndmq_f32((float32x4_t)a); }

LANE_FN Li lane_compress(Li a, uint32_t flags) {
    // For each set of flags, the numbers of the flagged lanes.
    static const uint32_t orders[16][LANE_COUNT] = {
        {0, 0, 0, 0}, {0, 0, 0, 0}, {1, 0, 0, 0}, {0, 1, 0, 0}, {2, 0, 0, 0}, {0, 2, 0, 0}, {1, 2, 0, 0}, {0, 1, 2, 0},
        {3, 0, 0, 0}, {0, 3, 0, 0}, {1, 3, 0, 0}, {0, 1, 3, 0}, {2, 3, 0, 0}, {0, 2, 3, 0}, {1, 2, 3, 0}, {0, 1, 2, 3}};
    Li bytes = lane_load(orders[flags & 0xfU]) * 0x04040404U + 0x03020100U;
    return (Li)vqtbl1q_u8((uint8x16_t)a, (uint8x16_t)bytes);
}

LANE_FN Li lane_flagged_numbers(uint32_t flags) { return lane_compress(lane_numbers(), flags); }
LANE_FN uint32_t lane_flag_at_most(Lf a, Lf b) { return lane_to_flags(lane_at_most(a, b)); }

LANE_FN void lane_stream(uint32_t *words, Li a) { lane_store(words, a); }
LANE_FN void lane_end_streaming(void) {}

#endif
