// The circular functions and their inverses, in radians. The polynomials are fitted as those of exponential.h are,
// and that file must be included first.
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

    // NOLINTNEXTLINE(misc-redundant-expression): it turns infinity and NaN into NaN.
    Lf flaw = size - size;
    LaneAngle angle = {(turn + 0x20000000U) >> 30U, lane_to_float(turn << 2U) * (LANE_RIGHT_ANGLE * 0x1p-32F) + flaw};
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
    return lane_flip(lane_pick(odd, cosine, sine) / lane_pick(odd, sine, cosine), lane_bits(a) ^ odd);
}

// Inverses

// Returns asin(size). Where `steep`, which is size > 1 / 2, it returns acos(size) / 2 instead: the angle whose sine is
// sqrt((1 - size) / 2). So the polynomial is only evaluated for sines up to 1 / 2.
LANE_FN Lf lane_folded_asin(Lf size, Li steep) {
    Lf z = lane_pick(steep, (1.0F - size) * 0.5F, size * size);
    Lf s = lane_pick(steep, lane_sqrt(z), size);
    Lf high = 0x1.7489e6p-5F + z * (0x1.8bb842p-6F + z * 0x1.59c9d8p-5F);
    return s + (s * z) * (0x1.5555cap-3F + z * (0x1.33016cp-4F + z * high));
}

// quarters * pi / 2 + angle, where `quarters` is 0, 1 or 2.
LANE_FN Lf lane_add_quarters(Lf quarters, Lf angle) {
    return quarters * LANE_RIGHT_ANGLE + (angle + quarters * LANE_RIGHT_ANGLE_TAIL);
}

LANE_FN Lf op_asin(Lf a) {
    Li steep = lane_less(lane_float(0.5F), op_abs(a));
    Lf angle = lane_folded_asin(op_abs(a), steep);
    return lane_with_sign(lane_pick(steep, lane_add_quarters(lane_float(1.0F), angle * -2.0F), angle), a);
}

LANE_FN Lf op_acos(Lf a) {
    Li steep = lane_less(lane_float(0.5F), op_abs(a));
    Lf angle = lane_flip(lane_folded_asin(op_abs(a), steep), lane_bits(a));
    Lf end = lane_pick(lane_less(a, lane_float(0.0F)), lane_float(2.0F), lane_float(0.0F));
    return lane_add_quarters(lane_pick(steep, end, lane_float(1.0F)), lane_pick(steep, angle + angle, op_neg(angle)));
}

// `t` is from 0 to 1. The last coefficient is raised a little, so that 1 gives the float nearest to pi / 4.
LANE_FN Lf lane_atan_to_one(Lf t) {
    // Even and odd terms are summed apart, which halves the chain of operations that wait for each other.
    Lf z = t * t;
    Lf w = z * z;
    Lf even = -0x1.5554dcp-2F + w * (-0x1.230a9ap-3F + w * (-0x1.355278p-4F + w * -0x1.0c2082p-6F));
    Lf odd = 0x1.9978ecp-3F + w * (0x1.b4df24p-4F + w * (0x1.61f41ep-5F + w * 0x1.7ebbf2p-9F));
    return t + (t * z) * (even + z * odd);
}

LANE_FN Lf op_atan(Lf a) {
    Lf size = op_abs(a);
    Li steep = lane_less(lane_float(1.0F), size);
    Lf angle = lane_atan_to_one(lane_pick(steep, lane_float(1.0F), size) / lane_pick(steep, size, lane_float(1.0F)));
    return lane_with_sign(lane_pick(steep, lane_add_quarters(lane_float(1.0F), op_neg(angle)), angle), a);
}

LANE_FN Lf op_atan2(Lf a, Lf b) {
    Lf rise = op_abs(a);
    Lf run = op_abs(b);
    Li steep = lane_less(run, rise);
    Lf ratio = lane_pick(steep, run, rise) / lane_pick(steep, rise, run);

    // Two zeros lie on the axis and two infinities on the diagonal, but either pair divides to NaN.
    Lf tie = lane_pick(lane_equal(rise, lane_float(0.0F)), lane_float(0.0F), lane_float(1.0F));
    Lf angle = lane_atan_to_one(lane_pick(lane_equal(rise, run), tie, ratio));

    // The sign bit tells -0 from 0. That of a NaN does no harm, since the angle is NaN already.
    Li behind = lane_negative(lane_bits(b));
    Lf quarters = lane_pick(steep, lane_float(1.0F), lane_pick(behind, lane_float(2.0F), lane_float(0.0F)));
    return lane_with_sign(lane_add_quarters(quarters, lane_flip(angle, steep ^ behind)), a);
}

#endif
