// Helpers that evaluate a pure operator, and the inputs that the tests of operators share.
#ifndef MOTE_TESTS_SUPPORT_OPERATORS_H
#define MOTE_TESTS_SUPPORT_OPERATORS_H

#include <check.h>
#include <float.h>

#include "opcodes/dialect_c.h"
#include "opcodes/opcodes.h"

#define COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))

// Check's own assertions write to a pipe each time they pass, which is too slow for a sweep.
#define REQUIRE(condition, ...) ((condition) ? (void)0 : (void)ck_abort_msg(__VA_ARGS__))

static inline const char *name_of(MoteOp op) { return mote_op_info(op)->name; }

static inline uint32_t on_words(MoteOp op, uint32_t a, uint32_t b) {
    uint32_t result;
    mote_op_evaluate(op, &result, &a, &b);
    return result;
}

static inline float on_floats(MoteOp op, float a, float b) { return float_of(on_words(op, bits_of(a), bits_of(b))); }

static inline void expect_word(MoteOp op, uint32_t a, uint32_t b, int64_t expected) {
    uint32_t result = on_words(op, a, b);
    REQUIRE(result == (uint32_t)expected, "%s(%#x, %#x) is %#x, not %#x", name_of(op), a, b, result,
            (uint32_t)expected);
}

static inline uint32_t draw(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 32);
}

static inline float draw_between(uint64_t *seed, double low, double high) {
    return (float)(low + (high - low) * draw(seed) * 0x1p-32);
}

// clang-format off
static const float EDGE_FLOATS[] = {
    0.0F, 0x1p-149F, 0x3p-149F, 0x1.fffffcp-127F, FLT_MIN, 1e-20F, 0x1p-25F, 0.1F, 0x1.fffffep-2F, 0.5F,
    0x1.fffffep-1F, 1.0F, 0x1.000002p0F, 1.5F, 2.0F, 2.5F, 3.0F, 4.0F, 7.0F, 88.7F, 88.8F, 103.9F, 104.0F, 127.0F,
    128.0F, 149.0F, 150.0F, 161.0F, 4095.0F, 4096.0F, 8388607.5F, 0x1p23F, 8388609.0F, 16777215.0F, 0x1p24F,
    0x1.fffffep30F, 0x1p31F, 0x1p32F, 1e20F, FLT_MAX, INFINITY, NAN,
};
// clang-format on

enum { EDGE_FLOAT_COUNT = 2 * COUNT(EDGE_FLOATS) };

static inline float edge_float(int index) { return index % 2 ? -EDGE_FLOATS[index / 2] : EDGE_FLOATS[index / 2]; }

#endif
