// The exact operators, over the lane types of whichever target was included first.
#ifndef MOTE_OPCODES_ARITHMETIC_H
#define MOTE_OPCODES_ARITHMETIC_H

#define LANE_SIGN 0x80000000U

typedef struct Lf3 {
    Lf x, y, z;
} Lf3;

LANE_FN Li lane_is_nan(Lf a) { return ~lane_equal(a, a); }
LANE_FN Lf lane_with_sign(Lf magnitude, Lf source) {
    return lane_from_bits((lane_bits(magnitude) & ~LANE_SIGN) | (lane_bits(source) & LANE_SIGN));
}

// Floats

LANE_FN Lf op_add(Lf a, Lf b) { return a + b; }
LANE_FN Lf op_sub(Lf a, Lf b) { return a - b; }
LANE_FN Lf op_mul(Lf a, Lf b) { return a * b; }
LANE_FN Lf op_div(Lf a, Lf b) { return QUOTIENT(a, b); }
LANE_FN Lf op_sqrt(Lf a) { return lane_sqrt(a); }
LANE_FN Lf op_neg(Lf a) { return lane_from_bits(lane_bits(a) ^ LANE_SIGN); }
LANE_FN Lf op_abs(Lf a) { return lane_from_bits(lane_bits(a) & ~LANE_SIGN); }
LANE_FN Lf op_min(Lf a, Lf b) { return lane_pick(lane_less(a, b) | lane_is_nan(b), a, b); }
LANE_FN Lf op_max(Lf a, Lf b) { return lane_pick(lane_less(b, a) | lane_is_nan(b), a, b); }
LANE_FN Li op_sign(Lf a) { return lane_less(a, lane_float(0.0F)) - lane_less(lane_float(0.0F), a); }
LANE_FN Lf op_step(Lf a, Lf b) { return lane_pick(lane_at_most(a, b), lane_float(1.0F), lane_float(0.0F)); }

LANE_FN Lf op_saturate(Lf a) {
    Lf positive = lane_pick(lane_less(lane_float(0.0F), a), a, lane_float(0.0F));
    return lane_pick(lane_less(positive, lane_float(1.0F)), positive, lane_float(1.0F));
}

LANE_FN Lf op_floor(Lf a) { return lane_floor(a); }
LANE_FN Lf op_ceil(Lf a) { return op_neg(lane_floor(op_neg(a))); }
LANE_FN Lf op_trunc(Lf a) { return lane_with_sign(lane_floor(op_abs(a)), a); }

LANE_FN Lf op_round(Lf a) {
    // Floats from 2^23 up have no fraction, so the sum is rounded to a whole number, ties to even.
    Lf size = op_abs(a);
    return lane_pick(lane_less(size, lane_float(0x1p23F)), lane_with_sign((size + 0x1p23F) - 0x1p23F, a), a);
}

LANE_FN Lf op_frac(Lf a) {
    // Just below a whole number, the difference would round up to 1.
    Lf fraction = a - lane_floor(a);
    return lane_pick(lane_equal(fraction, lane_float(1.0F)), lane_float(0x1.fffffep-1F), fraction);
}

LANE_FN Li op_lt(Lf a, Lf b) { return lane_less(a, b); }
LANE_FN Li op_le(Lf a, Lf b) { return lane_at_most(a, b); }
LANE_FN Li op_gt(Lf a, Lf b) { return lane_less(b, a); }
LANE_FN Li op_ge(Lf a, Lf b) { return lane_at_most(b, a); }
LANE_FN Li op_eq(Lf a, Lf b) { return lane_equal(a, b); }
LANE_FN Li op_ne(Lf a, Lf b) { return ~lane_equal(a, b); }

// Ints

LANE_FN Li lane_negative(Li a) { return lane_int_less(a, lane_int(0U)); }
LANE_FN Li lane_negate_where(Li mask, Li a) { return (a ^ mask) - mask; }

LANE_FN Li op_int_add(Li a, Li b) { return a + b; }
LANE_FN Li op_int_sub(Li a, Li b) { return a - b; }
LANE_FN Li op_int_mul(Li a, Li b) { return a * b; }
LANE_FN Li op_int_neg(Li a) { return 0U - a; }
LANE_FN Li op_int_abs(Li a) { return lane_negate_where(lane_negative(a), a); }
LANE_FN Li op_int_min(Li a, Li b) { return lane_int_pick(lane_int_less(a, b), a, b); }
LANE_FN Li op_int_max(Li a, Li b) { return lane_int_pick(lane_int_less(b, a), a, b); }
LANE_FN Li op_int_sign(Li a) { return lane_negative(a) - lane_int_less(lane_int(0U), a); }

LANE_FN Li op_int_div(Li a, Li b) {
    // Dividing magnitudes cannot trap, as INT_MIN / -1 would.
    Li by_zero = lane_int_equal(b, lane_int(0U));
    Li quotient = op_int_abs(a) / (op_int_abs(b) | by_zero);
    return lane_negate_where(lane_negative(a ^ b), quotient) & ~by_zero;
}

LANE_FN Li op_int_mod(Li a, Li b) { return (a - op_int_div(a, b) * b) & ~lane_int_equal(b, lane_int(0U)); }

LANE_FN Li op_int_wrap(Li a, Li b) {
    // Coordinates are rarely more than one period outside, which needs no division.
    Li wrapped = a + (lane_negative(a) & b) - (~lane_int_less(a, b) & b);
    Li valid = lane_int_less(lane_int(0U), b);
    if (lane_any(valid & (lane_negative(wrapped) | ~lane_int_less(wrapped, b)))) {
        Li rest = op_int_mod(a, b);
        wrapped = rest + (lane_negative(rest) & b);
    }
    return wrapped & valid;
}

LANE_FN Li op_mul_high(Li a, Li b) {
    Li cross = (a >> 16U) * (b & 0xffffU) + (((a & 0xffffU) * (b & 0xffffU)) >> 16U);
    Li other = (a & 0xffffU) * (b >> 16U) + (cross & 0xffffU);
    return (a >> 16U) * (b >> 16U) + (cross >> 16U) + (other >> 16U);
}

LANE_FN Li op_int_and(Li a, Li b) { return a & b; }
LANE_FN Li op_int_or(Li a, Li b) { return a | b; }
LANE_FN Li op_int_xor(Li a, Li b) { return a ^ b; }
LANE_FN Li op_int_not(Li a) { return ~a; }
LANE_FN Li op_shl(Li a, Li b) { return a << (b & 31U); }
LANE_FN Li op_shr(Li a, Li b) { return lane_shift_signed(a, b & 31U); }

LANE_FN Li op_int_lt(Li a, Li b) { return lane_int_less(a, b); }
LANE_FN Li op_int_le(Li a, Li b) { return ~lane_int_less(b, a); }
LANE_FN Li op_int_gt(Li a, Li b) { return lane_int_less(b, a); }
LANE_FN Li op_int_ge(Li a, Li b) { return ~lane_int_less(a, b); }
LANE_FN Li op_int_eq(Li a, Li b) { return lane_int_equal(a, b); }
LANE_FN Li op_int_ne(Li a, Li b) { return ~lane_int_equal(a, b); }

// Bools

LANE_FN Li op_and(Li a, Li b) { return a & b; }
LANE_FN Li op_or(Li a, Li b) { return a | b; }
LANE_FN Li op_xor(Li a, Li b) { return a ^ b; }
LANE_FN Li op_not(Li a) { return ~a; }

// Conversions

LANE_FN Lf op_to_float(Li a) { return lane_to_float(a); }

LANE_FN Li op_to_int(Lf a) {
    Li fits = lane_less(op_abs(a), lane_float(0x1p31F));
    Li high = lane_at_most(lane_float(0x1p31F), a);
    Li low = lane_at_most(a, lane_float(-0x1p31F));
    return lane_truncate(lane_pick(fits, a, lane_float(0.0F))) | (high & ~LANE_SIGN) | (low & LANE_SIGN);
}

// Random numbers

// A bijection in which every input bit reaches every output bit. The multipliers and shifts are the best found for
// this shape by the Hash Function Prospector project; the offset keeps zero from mapping to itself.
LANE_FN Li op_hash(Li a) {
    Li x = a + 0x68e31da4U;
    x = (x ^ (x >> 16U)) * 0x21f0aaadU;
    x = (x ^ (x >> 15U)) * 0x735a2d97U;
    return x ^ (x >> 15U);
}

LANE_FN Li op_mix(Li a, Li b) { return op_hash(a + b * 0x9e3779b9U); }
LANE_FN Lf op_random(Li a, Li b) { return lane_to_float(op_mix(a, b) >> 8U) * 0x1p-24F; }

// Curves

// `times` must never decrease. Where two are equal, the curve jumps to the later key.
LANE_FN Lf op_curve(GLOBAL const float *times, GLOBAL const float *values, uint32_t count, Lf t) {
    Lf from_time = lane_float(times[0]);
    Lf to_time = from_time;
    Lf from = lane_float(values[0]);
    Lf to = from;
    for (uint32_t key = 0; key < count; key++) {
        Li reached = lane_at_most(lane_float(times[key]), t);
        if (!lane_any(reached)) {
            break;
        }
        uint32_t next = key + 1 < count ? key + 1 : key;
        from_time = lane_pick(reached, lane_float(times[key]), from_time);
        to_time = lane_pick(reached, lane_float(times[next]), to_time);
        from = lane_pick(reached, lane_float(values[key]), from);
        to = lane_pick(reached, lane_float(values[next]), to);
    }
    Li between = lane_less(from_time, t) & lane_less(t, to_time);
    return lane_pick(between, from + (to - from) * QUOTIENT(t - from_time, to_time - from_time), from);
}

#endif
