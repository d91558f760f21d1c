// Powers, logarithms and the remainder, built from exact operations so that every target gives the same bits.
//
// Each polynomial is a minimax fit of the relative error, rounded to floats one coefficient at a time, with the later
// ones fitted again. The constants and the order of the operations are part of a released operator's definition.
#ifndef MOTE_OPCODES_EXPONENTIAL_H
#define MOTE_OPCODES_EXPONENTIAL_H

#define LANE_INFINITY 0x7f800000U
#define LANE_NAN 0x7fc00000U

// Adding this to a float within 2^22 of zero rounds it to a whole number, which the sum holds in its low bits.
#define LANE_ROUNDER 0x1.8p23F
#define LANE_ROUNDER_BITS 0x4b400000U

// ln 2 in two parts. The head has twelve bits, so its product with another twelve is exact.
#define LANE_LN2_HEAD 0x1.62ep-1F
#define LANE_LN2_TAIL 0x1.0bfbe8p-15F
#define LANE_LOG2_E 0x1.715476p0F

LANE_FN Lf lane_infinity(void) { return lane_from_bits(lane_int(LANE_INFINITY)); }
LANE_FN Lf lane_nan(void) { return lane_from_bits(lane_int(LANE_NAN)); }

// The leading twelve bits of `a`. The rest has at most twelve too, so any product of two such parts is exact.
LANE_FN Lf lane_head(Lf a) { return lane_from_bits(lane_bits(a) & 0xfffff000U); }

// Clamps `a` between -limit and limit. NaN stays NaN.
LANE_FN Lf lane_limit(Lf a, float limit) {
    Lf capped = lane_pick(lane_less(lane_float(limit), a), lane_float(limit), a);
    return lane_pick(lane_less(capped, lane_float(-limit)), lane_float(-limit), capped);
}

// Exponentials

// a * 2^n, where `rounded` is n + LANE_ROUNDER and n is within 200 of zero. Two factors reach the denormals and
// infinity, and only the second product rounds.
LANE_FN Lf lane_scale(Lf a, Lf rounded) {
    Li exponents = lane_bits(rounded) - (LANE_ROUNDER_BITS - 2U * 127U);
    Li first = exponents >> 1U;
    return (a * lane_from_bits(first << 23U)) * lane_from_bits((exponents - first) << 23U);
}

LANE_FN Lf op_exp2(Lf a) {
    Lf x = lane_limit(a, 160.0F);
    Lf rounded = x + LANE_ROUNDER;
    Lf r = x - (rounded - LANE_ROUNDER);
    Lf high = 0x1.3b2dd2p-7F + r * (0x1.5f0948p-10F + r * 0x1.417aap-13F);
    Lf slope = 0x1.62e43p-1F + r * (0x1.ebfbdcp-3F + r * (0x1.c6af7ap-5F + r * high));
    return lane_scale(1.0F + r * slope, rounded);
}

LANE_FN Lf op_exp(Lf a) {
    Lf x = lane_limit(a, 110.0F);
    Lf rounded = x * LANE_LOG2_E + LANE_ROUNDER;
    Lf whole = rounded - LANE_ROUNDER;
    Lf r = (x - whole * LANE_LN2_HEAD) - whole * LANE_LN2_TAIL;
    Lf high = 0x1.5558bp-5F + r * (0x1.12398ap-7F + r * 0x1.6a4d7p-10F);
    Lf bend = 0x1.fffffcp-2F + r * (0x1.555492p-3F + r * high);
    return lane_scale(1.0F + (r + (r * r) * bend), rounded);
}

// Logarithms

// The number mantissa * 2^exponent.
typedef struct LaneFactors {
    Lf mantissa;
    Lf exponent;
} LaneFactors;

// Factors a positive, finite `a` so that the mantissa lies in the octave from the float whose bits are `lowest`.
LANE_FN LaneFactors lane_factor(Lf a, uint32_t lowest) {
    Li denormal = lane_less(a, lane_float(0x1p-126F));
    Li above = lane_bits(a * lane_pick(denormal, lane_float(0x1p24F), lane_float(1.0F))) - lowest;
    LaneFactors factors = {lane_from_bits((above & 0x007fffffU) + lowest),
                           lane_to_float(lane_shift_signed(above, lane_int(23U)) - (denormal & 24U))};
    return factors;
}

#define LANE_ROOT_HALF_BITS 0x3f3504f3U

// ln m, for m within half an octave of 1. With s = (m - 1) / (m + 1) it is 2s + 2s^3/3 + ..., and 2s = f - s * f,
// which leaves the exact f as the leading term.
LANE_FN Lf lane_log_near_one(Lf m) {
    Lf f = m - 1.0F;
    Lf s = QUOTIENT(f, m + 1.0F);
    Lf z = s * s;
    return f - s * (f - z * (0x1.55557ap-1F + z * (0x1.995ed6p-2F + z * 0x1.31e088p-2F)));
}

// `logarithm` where `a` is positive and finite, and what C gives elsewhere.
LANE_FN Lf lane_log_edges(Lf a, Lf logarithm) {
    Li positive = lane_less(lane_float(0.0F), a);
    Li outside = ~(positive & lane_less(a, lane_infinity()));
    if (lane_any(outside)) {
        Lf edge = lane_pick(lane_equal(a, lane_float(0.0F)), op_neg(lane_infinity()), lane_nan());
        return lane_pick(outside, lane_pick(positive, a, edge), logarithm);
    }
    return logarithm;
}

LANE_FN Lf op_log(Lf a) {
    LaneFactors x = lane_factor(a, LANE_ROOT_HALF_BITS);
    return lane_log_edges(a, x.exponent * LANE_LN2_HEAD + (lane_log_near_one(x.mantissa) + x.exponent * LANE_LN2_TAIL));
}

LANE_FN Lf op_log2(Lf a) {
    LaneFactors x = lane_factor(a, LANE_ROOT_HALF_BITS);
    return lane_log_edges(a, x.exponent + lane_log_near_one(x.mantissa) * LANE_LOG2_E);
}

// Powers

// The number head + tail, which has more bits than one float holds.
typedef struct LaneSum {
    Lf head;
    Lf tail;
} LaneSum;

// log2 of a positive, finite `a` to about 31 bits, twelve of them in the head. A power needs that many, because the
// first seven may all go to its exponent.
LANE_FN LaneSum lane_wide_log2(Lf a) {
    // The series is taken about 1 or the root of 2, whichever is nearer. That keeps all but its first term so small
    // that plain floats will do for them.
    LaneFactors x = lane_factor(a, 0x3f5744fdU); // From 2^(-1/4).
    Li upper = lane_less(lane_float(0x1.306fep0F), x.mantissa);
    Lf center = lane_pick(upper, lane_float(0x1.6a09e6p0F), lane_float(1.0F));
    Lf coarse = x.exponent + lane_pick(upper, lane_float(0.5F), lane_float(0.0F));
    Lf center_error = lane_pick(upper, lane_float(-0x1.a82ebcp-26F), lane_float(0.0F));

    // s = difference / sum, with what the division loses recovered from exact products.
    Lf difference = x.mantissa - center;
    Lf sum = x.mantissa + center;
    Lf sum_head = lane_head(sum);
    Lf sum_tail = x.mantissa - (sum_head - center);
    Lf s = QUOTIENT(difference, sum);
    Lf s_head = lane_head(s);
    Lf s_tail = QUOTIENT((difference - s_head * sum_head) - s_head * sum_tail, sum);

    // The first term is s * 2 / ln 2, with that constant in two parts as well.
    Lf z = s * s;
    Lf later = (s * z) * (0x1.ec709ep-1F + z * (0x1.2774fcp-1F + z * 0x1.aa45dep-2F));
    Lf major = s_head * 0x1.716p1F;
    Lf minor = ((s_tail * 0x1.715476p1F - s_head * 0x1.7135a8p-12F) + center_error) + later;
    Lf head = lane_head(coarse + (major + minor));
    LaneSum logarithm = {head, ((coarse - head) + major) + minor};
    return logarithm;
}

// 2^(head + tail). The last addition makes nearly all of the error, so a result that a float can hold, such as 10^3,
// comes out exact.
LANE_FN Lf lane_wide_exp2(Lf head, Lf tail) {
    Lf total = head + tail;
    Lf rounded = lane_limit(total, 160.0F) + LANE_ROUNDER;
    Lf fraction = head - (rounded - LANE_ROUNDER);
    Lf r = fraction + tail;
    Lf r_head = lane_head(r);
    Lf r_tail = (fraction - r_head) + tail;

    Lf high = 0x1.3b2de8p-7F + r * (0x1.5f0478p-10F + r * 0x1.41641ep-13F);
    Lf bend = 0x1.ebfbdcp-3F + r * (0x1.c6af88p-5F + r * high);
    Lf major = r_head * LANE_LN2_HEAD;
    Lf minor = (r_tail * LANE_LN2_HEAD + r * LANE_LN2_TAIL) + (r * r) * bend;
    Lf sum = 1.0F + major;
    Lf power = sum + (((1.0F - sum) + major) + minor);

    // Past the limit, r is not a fraction, but the scale alone gives zero or infinity.
    return lane_scale(lane_pick(lane_less(lane_float(160.0F), op_abs(total)), lane_float(1.0F), power), rounded);
}

// What C gives for pow(a, b), from `power`, which is |a|^b where a is finite and not zero.
LANE_FN Lf lane_pow_edges(Lf a, Lf b, Lf power) {
    Li zero = lane_equal(a, lane_float(0.0F));
    Li extreme = zero | lane_equal(op_abs(a), lane_infinity());
    Lf limit = lane_pick(zero ^ lane_less(b, lane_float(0.0F)), lane_float(0.0F), lane_infinity());
    Li whole = lane_equal(lane_floor(b), b);
    Li odd = whole & lane_less(lane_floor(b * 0.5F), b * 0.5F);
    Li undefined = lane_is_nan(a) | lane_is_nan(b) | (lane_less(a, lane_float(0.0F)) & ~extreme & ~whole);
    Li one = lane_equal(a, lane_float(1.0F)) | lane_equal(b, lane_float(0.0F));
    Lf result = lane_from_bits(lane_bits(lane_pick(extreme, limit, power)) | (lane_bits(a) & odd & LANE_SIGN));
    return lane_pick(one, lane_float(1.0F), lane_pick(undefined, lane_nan(), result));
}

LANE_FN Lf op_pow(Lf a, Lf b) {
    // The exponent is clamped so that the products below cannot overflow. No result changes, because even the floats
    // next to 1 give zero or infinity when raised to the power 2^32.
    Lf y = lane_limit(b, 0x1p32F);
    Lf y_head = lane_head(y);
    LaneSum logarithm = lane_wide_log2(op_abs(a));
    Lf power = lane_wide_exp2(y_head * logarithm.head, (y - y_head) * logarithm.head + y * logarithm.tail);
    if (lane_any(~(lane_less(lane_float(0.0F), a) & lane_less(a, lane_infinity())) | lane_is_nan(b))) {
        power = lane_pow_edges(a, b, power);
    }

    // pow(a, 1) and pow(a, 2) have exactly the bits of a and a * a, so the effect compiler may simplify them.
    Li square = lane_equal(b, lane_float(2.0F));
    Lf product = a * lane_pick(square, a, lane_float(1.0F));
    return lane_pick(square | lane_equal(b, lane_float(1.0F)), product, power);
}

// Remainders

// The exact remainder, for a finite divisor and 0 <= rest < 4096 * divisor. The quotient has twelve bits, so both
// products are exact. It is one too many where the division rounded up to a whole number.
LANE_FN Lf lane_short_remainder(Lf rest, Lf divisor) {
    Lf quotient = lane_floor(QUOTIENT(rest, divisor));
    Lf head = lane_head(divisor);
    Lf left = (rest - quotient * head) - quotient * (divisor - head);
    return left + lane_pick(lane_less(left, lane_float(0.0F)), divisor, lane_float(0.0F));
}

LANE_FN Lf op_fmod(Lf a, Lf b) {
    Li defined = lane_less(op_abs(a), lane_infinity()) & lane_less(lane_float(0.0F), op_abs(b));
    Li divides = defined & lane_at_most(op_abs(b), op_abs(a));
    Lf rest = lane_pick(divides, op_abs(a), lane_float(0.0F));
    Lf divisor = lane_pick(divides, op_abs(b), lane_float(1.0F));

    // Long division in base 4096: at most 23 passes up and as many down, and none for a quotient below 4096. A lane
    // that is waiting for other lanes takes the same remainder again, which changes nothing.
    Lf multiple = divisor;
    for (Li grow = lane_at_most(multiple * 0x1p12F, rest); lane_any(grow);
         grow = lane_at_most(multiple * 0x1p12F, rest)) {
        multiple = lane_pick(grow, multiple * 0x1p12F, multiple);
    }
    while (lane_any(lane_less(divisor, multiple))) {
        rest = lane_short_remainder(rest, multiple);
        multiple = lane_pick(lane_less(divisor, multiple), multiple * 0x1p-12F, multiple);
    }
    rest = lane_short_remainder(rest, divisor);
    return lane_pick(divides, lane_with_sign(rest, a), lane_pick(defined, a, lane_nan()));
}

#endif
