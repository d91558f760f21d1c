// The sine, cosine and tangent, in radians. An angle is reduced to the nearest quarter turn (Cody-Waite for small
// angles, Payne-Hanek for large ones), and a polynomial is evaluated on the rest. The polynomials are fitted as those
// of exponential.h are, and that file must be included first.
#ifndef MOTE_OPCODES_TRIGONOMETRY_H
#define MOTE_OPCODES_TRIGONOMETRY_H

// The float nearest to pi / 2, and the difference between it and pi / 2.
#define LANE_RIGHT_ANGLE 0x1.921fb6p0F
#define LANE_RIGHT_ANGLE_TAIL (-0x1.777a5cp-25F)

// `a`, negated where the top bit of `word` is set.
LANE_FN Lf lane_flip(Lf a, Li word) { return lane_from_bits(lane_bits(a) ^ (word & LANE_SIGN)); }

// The angle quarters * pi / 2 + rest. Only the low two bits of `quarters` count, and `rest` is within 0.797 of zero.
typedef struct LaneAngle {
    Li quarters;
    Lf rest;
} LaneAngle;

// Word `index`, from 0 to 5, of the binary fraction 1 / (2 pi), with 32 zeros put in front.
LANE_FN Li lane_turn_word(Li index) {
    Li odd = 0U - (index & 1U);
    Li low = lane_int_pick(odd, lane_int(0x28be60dbU), lane_int(0U));
    Li middle = lane_int_pick(odd, lane_int(0x7f09d5f4U), lane_int(0x9391054aU));
    Li high = lane_int_pick(odd, lane_int(0x36d8a566U), lane_int(0x7d4d3770U));
    return lane_int_pick(lane_int_less(index, lane_int(2U)), low,
                         lane_int_pick(lane_int_less(index, lane_int(4U)), middle, high));
}

// Reduces any angle from 1 up, to within 2^-32 of a turn. The angle is a whole number times a power of two, so the
// leading bits of 1 / (2 pi) make only whole turns, and the 64 after them are all that matter.
LANE_FN LaneAngle lane_reduce_far(Lf size) {
    Li mantissa = (lane_bits(size) & 0x007fffffU) | 0x00800000U;
    Li skipped = (lane_bits(size) >> 23U) - (127U + 23U - 32U);
    Li index = skipped >> 5U;
    Li shift = skipped & 31U;
    Li second = lane_turn_word(index + 1U);
    Li third = lane_turn_word(index + 2U);
    Li high = (lane_turn_word(index) << shift) | ((second >> 1U) >> (31U - shift));
    Li low = (second << shift) | ((third >> 1U) >> (31U - shift));
    Li turn = mantissa * high + op_mul_high(mantissa, low);

    // NOLINTNEXTLINE(misc-redundant-expression): the difference is NaN for infinity and NaN, and otherwise 0.
    Lf nan_unless_finite = size - size;
    LaneAngle angle = {(turn + 0x20000000U) >> 30U,
                       lane_to_float(turn << 2U) * (LANE_RIGHT_ANGLE * 0x1p-32F) + nan_unless_finite};
    return angle;
}

// `size` is not negative.
LANE_FN LaneAngle lane_reduce(Lf size) {
    // pi / 2 is taken in four parts. The first three have eight bits, so their products are exact up to 2^16 quarters.
    Lf rounded = size * 0x1.45f306p-1F + LANE_ROUNDER;
    Lf whole = rounded - LANE_ROUNDER;
    Lf rest = (size - whole * 0x1.92p0F) - whole * 0x1.fcp-12F;
    LaneAngle angle = {lane_bits(rounded), (rest + whole * 0x1.58p-21F) - whole * 0x1.10b462p-30F};
    Li distant = lane_less(lane_float(102400.0F), size);
    if (lane_any(distant)) {
        LaneAngle exact = lane_reduce_far(size);
        angle.quarters = lane_int_pick(distant, exact.quarters, angle.quarters);
        angle.rest = lane_pick(distant, exact.rest, angle.rest);
    }
    return angle;
}

LANE_FN Lf lane_sin_near_zero(Lf r) {
    Lf z = r * r;
    return r + (r * z) * (-0x1.555544p-3F + z * (0x1.1106bap-7F + z * -0x1.9915ccp-13F));
}

// The result is never above 1, since what is added to 1 is never positive.
LANE_FN Lf lane_cos_near_zero(Lf r) {
    Lf z = r * r;
    return 1.0F + z * (-0.5F + z * (0x1.55554ap-5F + z * (-0x1.6c0c08p-10F + z * 0x1.99d8bep-16F)));
}

LANE_FN Lf lane_sin_of(Li quarters, Lf rest) {
    Li odd = 0U - (quarters & 1U);
    return lane_flip(lane_pick(odd, lane_cos_near_zero(rest), lane_sin_near_zero(rest)), quarters << 30U);
}

LANE_FN Lf op_sin(Lf a) {
    LaneAngle angle = lane_reduce(op_abs(a));
    return lane_flip(lane_sin_of(angle.quarters, angle.rest), lane_bits(a));
}

LANE_FN Lf op_cos(Lf a) {
    LaneAngle angle = lane_reduce(op_abs(a));
    return lane_sin_of(angle.quarters + 1U, angle.rest);
}

LANE_FN Lf op_tan(Lf a) {
    LaneAngle angle = lane_reduce(op_abs(a));
    Li odd = 0U - (angle.quarters & 1U);
    Lf sine = lane_sin_near_zero(angle.rest);
    Lf cosine = lane_cos_near_zero(angle.rest);
    return lane_flip(QUOTIENT(lane_pick(odd, cosine, sine), lane_pick(odd, sine, cosine)), lane_bits(a) ^ odd);
}

#endif
