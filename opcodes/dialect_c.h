// What C must supply so that operator bodies, written in the common subset of C11 and OpenCL C, compile.
#ifndef MOTE_OPCODES_DIALECT_C_H
#define MOTE_OPCODES_DIALECT_C_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if FLT_EVAL_METHOD != 0 || defined(__FAST_MATH__)
#error "Mote needs every float operation rounded to single precision: no x87, no fast-math"
#endif

#define LANE_FN static inline
#define GLOBAL // The address space of buffers.
// Every division of floats is written with this, so that a device can replace it. It takes lanes too.
#define QUOTIENT(a, b) ((a) / (b))

static inline uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float float_of(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float floor_of(float value) { return floorf(value); }
static inline float round_of(float value) { return rintf(value); }

// Returns the number of the highest bit that is set. There must be one.
static inline uint32_t highest_bit(uint32_t bits) { return 31U - (uint32_t)__builtin_clz(bits); }

#endif
