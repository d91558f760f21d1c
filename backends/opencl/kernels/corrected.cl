// Correctly rounded division and square root, for a device whose own are not (see CORRECTS_ROUNDING in dialect.cl).
//
// Each takes the device's result on the significands as an estimate, and corrects it by the exact integer remainder.
// The estimate only has to be near: a worse one takes more steps, and gives the same bits.
#ifdef CORRECTS_ROUNDING

// A finite magnitude other than zero, as significand * 2^(exponent - 150). The significand has bit 23 set.
typedef struct Unpacked {
    uint significand;
    int exponent;
} Unpacked;

LANE_FN Unpacked unpack_magnitude(uint magnitude) {
    int shift = max((int)clz(magnitude) - 8, 0);
    Unpacked unpacked = {(magnitude << shift & 0x7fffffU) | 0x800000U, max((int)(magnitude >> 23U), 1) - shift};
    return unpacked;
}

// Rounds (significand + a fraction) * 2^(exponent - 151) to the nearest float, ties to even. The significand has bit 24
// set, so one bit more than a float.
LANE_FN uint round_magnitude(uint significand, bool has_fraction, int exponent) {
    uint dropped = (uint)clamp(2 - exponent, 1, 27);
    uint kept = significand >> dropped;
    uint rest = (significand & ((1U << dropped) - 1)) * 2 + has_fraction;
    kept += rest + (kept & 1U) > 1U << dropped;
    return exponent > 254 ? 0x7f800000U : ((uint)max(exponent - 1, 0) << 23U) + kept;
}

LANE_FN float corrected_quotient(float a, float b) {
    uint sign = (as_uint(a) ^ as_uint(b)) & 0x80000000U;
    uint above = as_uint(a) & 0x7fffffffU;
    uint below = as_uint(b) & 0x7fffffffU;
    if (above - 1 >= 0x7f7fffffU || below - 1 >= 0x7f7fffffU) { // One of them is zero, infinite or NaN.
        bool is_nan = above > 0x7f800000U || below > 0x7f800000U || above == below;
        return as_float(is_nan ? 0x7fc00000U : above > below ? sign | 0x7f800000U : sign);
    }
    Unpacked x = unpack_magnitude(above);
    Unpacked y = unpack_magnitude(below);
    uint is_less = x.significand < y.significand;
    uint dividend = x.significand << is_less;
    uint quotient = (uint)((float)dividend / (float)y.significand * 0x1p24F);
    long rest = ((long)dividend << 24U) - (long)quotient * y.significand;
    for (; rest < 0; rest += y.significand) {
        quotient--;
    }
    for (; rest >= y.significand; rest -= y.significand) {
        quotient++;
    }
    return as_float(sign | round_magnitude(quotient, rest != 0, x.exponent - y.exponent + 127 - (int)is_less));
}

LANE_FN float corrected_root(float a) {
    uint bits = as_uint(a);
    if (bits - 1 >= 0x7f7fffffU) { // It is zero, infinite, NaN or negative.
        return as_float(bits << 1U == 0 || bits == 0x7f800000U ? bits : 0x7fc00000U);
    }
    Unpacked x = unpack_magnitude(bits);
    uint square = x.significand << (2 - (x.exponent & 1)); // This leaves an even power of two.
    uint root = (uint)(sqrt((float)square) * 0x1p12F);
    long rest = ((long)square << 24U) - (long)root * root;
    for (; rest < 0; rest += 2 * root + 1) {
        root--;
    }
    for (; rest > 2 * root; root++) {
        rest -= 2 * root + 1;
    }
    return as_float(round_magnitude(root, rest != 0, (x.exponent + 127) >> 1));
}

#endif
