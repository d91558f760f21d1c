// The inverses of the sine, cosine and tangent, in radians. Each folds its argument into a short interval by symmetry,
// and evaluates a polynomial that is fitted as those of exponential.h are. Include trigonometry.h first.
#ifndef MOTE_OPCODES_INVERSE_TRIGONOMETRY_H
#define MOTE_OPCODES_INVERSE_TRIGONOMETRY_H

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
    Lf angle =
        lane_atan_to_one(QUOTIENT(lane_pick(steep, lane_float(1.0F), size), lane_pick(steep, size, lane_float(1.0F))));
    return lane_with_sign(lane_pick(steep, lane_add_quarters(lane_float(1.0F), op_neg(angle)), angle), a);
}

LANE_FN Lf op_atan2(Lf a, Lf b) {
    Lf rise = op_abs(a);
    Lf run = op_abs(b);
    Li steep = lane_less(run, rise);
    Lf ratio = QUOTIENT(lane_pick(steep, run, rise), lane_pick(steep, rise, run));

    // Two zeros lie on the axis and two infinities on the diagonal, but either pair divides to NaN.
    Lf tie = lane_pick(lane_equal(rise, lane_float(0.0F)), lane_float(0.0F), lane_float(1.0F));
    Lf angle = lane_atan_to_one(lane_pick(lane_equal(rise, run), tie, ratio));

    // The sign bit tells -0 from 0. That of a NaN does no harm, since the angle is NaN already.
    Li behind = lane_negative(lane_bits(b));
    Lf quarters = lane_pick(steep, lane_float(1.0F), lane_pick(behind, lane_float(2.0F), lane_float(0.0F)));
    return lane_with_sign(lane_add_quarters(quarters, lane_flip(angle, steep ^ behind)), a);
}

#endif
