// The signed volume of a tetrahedron in exact arithmetic, for any finite corners. This is the `orient3d` predicate of
// computational geometry.
//
// The volume is a sum of 24 products of three coordinates. A float is an integer times a power of two, so the products
// are added in one long fixed-point number that spans all their exponents. It needs neither doubles nor fused
// multiplication, and nothing overflows or underflows.
#ifndef MOTE_OPCODES_EXACT_VOLUME_H
#define MOTE_OPCODES_EXACT_VOLUME_H

// The digits are signed, and have 64 bits each, so that carries can wait until the end.
enum { DIGIT_BITS = 24, DIGIT_BASE = 1 << DIGIT_BITS, VOLUME_DIGITS = 35 };

typedef struct Point {
    float at[3];
} Point;

// A volume is `value * DIGIT_BASE ^ digit`, in a unit that all volumes share. The value has the exact sign, and is
// rounded to a float.
typedef struct Volume {
    float value;
    uint32_t digit;
} Volume;

// A float is `significand * 2 ^ (exponent - 149)`.
LANE_FN uint32_t exponent_of(float value) {
    uint32_t field = bits_of(value) >> 23U & 0xffU;
    return field - (field != 0);
}

LANE_FN int64_t significand_of(float value) {
    int64_t size = (bits_of(value) & 0x7fffffffU) - (exponent_of(value) << 23U);
    return bits_of(value) >> 31U ? -size : size;
}

LANE_FN void add_product(int64_t *digits, float x, float y, float z) {
    uint32_t exponent = exponent_of(x) + exponent_of(y) + exponent_of(z);
    uint32_t first = exponent / DIGIT_BITS;
    int64_t left = significand_of(x) * significand_of(y);
    int64_t right = significand_of(z) * (1 << exponent % DIGIT_BITS);
    int64_t left_low = left & (DIGIT_BASE - 1);
    int64_t right_low = right & (DIGIT_BASE - 1);
    digits[first] += left_low * right_low;
    digits[first + 1] += left_low * (right >> DIGIT_BITS) + (left >> DIGIT_BITS) * right_low;
    digits[first + 2] += (left >> DIGIT_BITS) * (right >> DIGIT_BITS);
}

// Carries so that each digit is at most half the base in size. The highest that is not zero then has the sum's sign.
LANE_FN Volume round_digits(int64_t *digits) {
    int64_t carry = 0;
    uint32_t highest = 1;
    for (uint32_t i = 0; i < VOLUME_DIGITS; i++) {
        int64_t sum = digits[i] + carry;
        carry = (sum + DIGIT_BASE / 2) >> DIGIT_BITS;
        digits[i] = sum - carry * DIGIT_BASE;
        highest = digits[i] != 0 && i > 0 ? i : highest;
    }
    Volume volume = {(float)(digits[highest] * DIGIT_BASE + digits[highest - 1]), highest - 1};
    return volume;
}

// Whether the four points share a coordinate, as a particle that slides on a floor does with the floor's corners.
LANE_FN bool lie_level(const Point *points) {
    bool are_level = false;
    for (uint32_t axis = 0; axis < 3; axis++) {
        float level = points[0].at[axis];
        are_level |= points[1].at[axis] == level && points[2].at[axis] == level && points[3].at[axis] == level;
    }
    return are_level;
}

// Returns dot(cross(b - a, c - a), d - a), which is positive if a, b and c run anticlockwise as seen from d.
LANE_FN Volume exact_volume(Point a, Point b, Point c, Point d) {
    Point points[4] = {a, b, c, d};
    if (lie_level(points)) {
        Volume zero = {0.0F, 0};
        return zero;
    }
    // The volume is the alternating sum of the four determinants of three points each.
    int64_t digits[VOLUME_DIGITS] = {0};
    for (uint32_t left_out = 0; left_out < 4; left_out++) {
        for (uint32_t i = 0; i < 3; i++) {
            const Point *p = &points[(left_out + 1 + i) % 4];
            const Point *q = &points[(left_out + 1 + (i + 1) % 3) % 4];
            const Point *r = &points[(left_out + 1 + (i + 2) % 3) % 4];
            float x = left_out % 2 == 0 ? p->at[0] : -p->at[0];
            add_product(digits, x, q->at[1], r->at[2]);
            add_product(digits, -x, r->at[1], q->at[2]);
        }
    }
    return round_digits(digits);
}

// Returns the size of a volume as a multiple of `DIGIT_BASE ^ digit`. That digit must not be below the volume's.
LANE_FN float volume_size(Volume volume, uint32_t digit) {
    float size = volume.value < 0.0F ? -volume.value : volume.value;
    for (uint32_t i = volume.digit; i < digit; i++) {
        size *= 0x1p-24F;
    }
    return size;
}

#endif
