// What OpenCL C must supply so that operator bodies, written in the common subset of C11 and OpenCL C, compile.

// Fusing a multiply and an add would change the bits.
#pragma OPENCL FP_CONTRACT OFF

#define uint32_t uint
#define int32_t int
#define uint64_t ulong
#define int64_t long

#define LANE_FN static inline
#define GLOBAL global

#define bits_of as_uint
#define float_of as_float
#define floor_of floor
#define floorf floor
#define highest_bit(bits) (31U - clz((uint)(bits)))

// The host defines this for a device that does not round these two correctly by itself.
#ifdef CORRECTS_ROUNDING
#define QUOTIENT corrected_quotient
#define sqrtf corrected_root
#else
#define QUOTIENT(a, b) ((a) / (b))
#define sqrtf sqrt
#endif

// Rounds to the nearest whole number, ties to even. It avoids `rint`, because PoCL 3.1 drops the code around a `rint`
// of a constant beyond the range of an int.
LANE_FN float round_of(float value) {
    float size = fabs(value);
    return size < 0x1p23F ? copysign((size + 0x1p23F) - 0x1p23F, value) : value;
}
