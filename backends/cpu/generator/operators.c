// Defines the light operators a second time, in vector primitives. Each must give the bits of its body in
// opcodes/arithmetic.h, except that any NaN may stand for any other. An operator with no definition here is left to the
// interpreter, so the elementary functions and the noise stay written once.
#include "backends/cpu/generator/operators.h"

#include <math.h>

#define SIGN_BIT 0x80000000U

enum { MAX_CURVE_KEYS = 12 }; // The search of a longer curve is not unrolled.

typedef MoteVectorBuilder Builder;
typedef uint32_t Value;
typedef Value Expansion(Builder *code, Value a, Value b);

#define DO(op, a, b) mote_vector_op(code, MOTE_V_##op, a, b)
#define INT(bits) mote_vector_constant(code, bits)
#define FLOAT(value) mote_vector_constant(code, bits_of(value))

// Defines expand_<name>, whose body is one expression of `a` and perhaps `b`.
#define EXPANSION(name, value)                                                                                         \
    static Value expand_##name(Builder *code, Value a, Value b) {                                                      \
        (void)b;                                                                                                       \
        return value;                                                                                                  \
    }

// MIN and MAX give b if either source is NaN. That is right unless b is NaN, which a constant rarely is.
static Value unless_nan(Builder *code, Value result, Value a, Value b) {
    const MoteVectorNode *node = &code->code.nodes[b];
    bool is_number = mote_vector_is_constant(code, b, node->index) && !isnan(float_of(node->index));
    return is_number ? result : mote_vector_select(code, DO(EQUAL, b, b), result, a);
}

static Value expand_sign(Builder *code, Value a, Value b) {
    (void)b;
    Value negative = DO(LESS, a, FLOAT(0));
    return DO(INT_SUB, negative, DO(LESS, FLOAT(0), a));
}

static Value expand_to_int(Builder *code, Value a, Value b) {
    (void)b;
    Value whole = DO(TO_INT, DO(MAX, a, FLOAT(-0x1p31F)), 0);
    Value is_too_high = DO(AT_MOST, FLOAT(0x1p31F), a);
    Value saturated = mote_vector_select(code, is_too_high, INT(INT32_MAX), whole);
    return DO(AND, saturated, DO(EQUAL, a, a));
}

static Value scramble(Builder *code, Value x, uint32_t shift) { return DO(XOR, x, DO(SHIFT_RIGHT, x, INT(shift))); }

static Value expand_hash(Builder *code, Value a, Value b) {
    (void)b;
    Value x = scramble(code, DO(INT_ADD, a, INT(0x68e31da4U)), 16);
    x = scramble(code, DO(INT_MUL, x, INT(0x21f0aaadU)), 15);
    return scramble(code, DO(INT_MUL, x, INT(0x735a2d97U)), 15);
}

// The second source of `mix`, `random` and the shifts is nearly always a constant.
static Value with_constant(Builder *code, MotePrimitive op, Value b, uint32_t bits) {
    uint32_t known = code->code.nodes[b].index;
    return mote_vector_is_constant(code, b, known) ? INT(op == MOTE_V_AND ? known & bits : known * bits)
                                                   : mote_vector_op(code, op, b, INT(bits));
}

EXPANSION(mix, expand_hash(code, DO(INT_ADD, a, with_constant(code, MOTE_V_INT_MUL, b, 0x9e3779b9U)), 0))

static Value expand_random(Builder *code, Value a, Value b) {
    Value key = expand_mix(code, a, b);
    Value whole = DO(TO_FLOAT, DO(SHIFT_RIGHT, key, INT(8)), 0);
    return DO(MUL, whole, FLOAT(0x1p-24F));
}

static Value expand_mul_high(Builder *code, Value a, Value b) {
    Value half = INT(16);
    Value mask = INT(0xffffU);
    Value a_low = DO(AND, a, mask);
    Value b_low = DO(AND, b, mask);
    Value a_high = DO(SHIFT_RIGHT, a, half);
    Value b_high = DO(SHIFT_RIGHT, b, half);
    Value carry = DO(SHIFT_RIGHT, DO(INT_MUL, a_low, b_low), half);
    Value cross = DO(INT_ADD, carry, DO(INT_MUL, a_high, b_low));
    Value other = DO(AND, cross, mask);
    other = DO(INT_ADD, other, DO(INT_MUL, a_low, b_high));
    Value high = DO(INT_MUL, a_high, b_high);
    high = DO(INT_ADD, high, DO(SHIFT_RIGHT, cross, half));
    return DO(INT_ADD, high, DO(SHIFT_RIGHT, other, half));
}

EXPANSION(neg, DO(XOR, a, INT(SIGN_BIT)))
EXPANSION(abs, DO(AND, a, INT(~SIGN_BIT)))
EXPANSION(min, unless_nan(code, DO(MIN, a, b), a, b))
EXPANSION(max, unless_nan(code, DO(MAX, a, b), a, b))
EXPANSION(saturate, DO(MIN, DO(MAX, a, FLOAT(0)), FLOAT(1)))
EXPANSION(step, DO(AND, DO(AT_MOST, a, b), FLOAT(1)))
EXPANSION(frac, DO(MIN, FLOAT(0x1.fffffep-1F), DO(SUB, a, DO(FLOOR, a, 0))))
EXPANSION(int_neg, DO(INT_SUB, INT(0), a))
EXPANSION(int_sign, DO(INT_MIN, DO(INT_MAX, a, INT(UINT32_MAX)), INT(1)))
EXPANSION(shl, DO(SHIFT_LEFT, a, with_constant(code, MOTE_V_AND, b, 31)))
EXPANSION(shr, DO(SHIFT_SIGNED, a, with_constant(code, MOTE_V_AND, b, 31)))
EXPANSION(not, mote_vector_not(code, a))

// An operator is either an expansion, or one primitive whose sources may be swapped and whose result may be inverted.
typedef struct Definition {
    MotePrimitive primitive; // MOTE_V_LOAD if it is none.
    bool swaps;
    bool inverts;
    Expansion *expand;
    uint8_t size; // The primitives of an expansion that has more than two.
} Definition;

static const Definition DEFINITIONS[MOTE_IR_OP_COUNT] = {
    [MOTE_IR_add] = {.primitive = MOTE_V_ADD},
    [MOTE_IR_sub] = {.primitive = MOTE_V_SUB},
    [MOTE_IR_mul] = {.primitive = MOTE_V_MUL},
    [MOTE_IR_div] = {.primitive = MOTE_V_DIV},
    [MOTE_IR_sqrt] = {.primitive = MOTE_V_SQRT},
    [MOTE_IR_neg] = {.expand = expand_neg},
    [MOTE_IR_abs] = {.expand = expand_abs},
    [MOTE_IR_min] = {.expand = expand_min, .size = 3},
    [MOTE_IR_max] = {.expand = expand_max, .size = 3},
    [MOTE_IR_sign] = {.expand = expand_sign, .size = 3},
    [MOTE_IR_saturate] = {.expand = expand_saturate},
    [MOTE_IR_step] = {.expand = expand_step},
    [MOTE_IR_floor] = {.primitive = MOTE_V_FLOOR},
    [MOTE_IR_ceil] = {.primitive = MOTE_V_CEIL},
    [MOTE_IR_round] = {.primitive = MOTE_V_ROUND},
    [MOTE_IR_trunc] = {.primitive = MOTE_V_TRUNC},
    [MOTE_IR_frac] = {.expand = expand_frac, .size = 3},
    [MOTE_IR_hash] = {.expand = expand_hash, .size = 9},
    [MOTE_IR_mix] = {.expand = expand_mix, .size = 10},
    [MOTE_IR_random] = {.expand = expand_random, .size = 13},
    [MOTE_IR_int_add] = {.primitive = MOTE_V_INT_ADD},
    [MOTE_IR_int_sub] = {.primitive = MOTE_V_INT_SUB},
    [MOTE_IR_int_mul] = {.primitive = MOTE_V_INT_MUL},
    [MOTE_IR_mul_high] = {.expand = expand_mul_high, .size = 16},
    [MOTE_IR_int_neg] = {.expand = expand_int_neg},
    [MOTE_IR_int_abs] = {.primitive = MOTE_V_INT_ABS},
    [MOTE_IR_int_min] = {.primitive = MOTE_V_INT_MIN},
    [MOTE_IR_int_max] = {.primitive = MOTE_V_INT_MAX},
    [MOTE_IR_int_sign] = {.expand = expand_int_sign},
    [MOTE_IR_int_and] = {.expand = mote_vector_and},
    [MOTE_IR_int_or] = {.primitive = MOTE_V_OR},
    [MOTE_IR_int_xor] = {.primitive = MOTE_V_XOR},
    [MOTE_IR_int_not] = {.expand = expand_not},
    [MOTE_IR_shl] = {.expand = expand_shl},
    [MOTE_IR_shr] = {.expand = expand_shr},
    [MOTE_IR_lt] = {.primitive = MOTE_V_LESS},
    [MOTE_IR_le] = {.primitive = MOTE_V_AT_MOST},
    [MOTE_IR_gt] = {.primitive = MOTE_V_LESS, .swaps = true},
    [MOTE_IR_ge] = {.primitive = MOTE_V_AT_MOST, .swaps = true},
    [MOTE_IR_eq] = {.primitive = MOTE_V_EQUAL},
    [MOTE_IR_ne] = {.primitive = MOTE_V_EQUAL, .inverts = true},
    [MOTE_IR_int_lt] = {.primitive = MOTE_V_INT_GREATER, .swaps = true},
    [MOTE_IR_int_le] = {.primitive = MOTE_V_INT_GREATER, .inverts = true},
    [MOTE_IR_int_gt] = {.primitive = MOTE_V_INT_GREATER},
    [MOTE_IR_int_ge] = {.primitive = MOTE_V_INT_GREATER, .swaps = true, .inverts = true},
    [MOTE_IR_int_eq] = {.primitive = MOTE_V_INT_EQUAL},
    [MOTE_IR_int_ne] = {.primitive = MOTE_V_INT_EQUAL, .inverts = true},
    [MOTE_IR_and] = {.expand = mote_vector_and},
    [MOTE_IR_or] = {.primitive = MOTE_V_OR},
    [MOTE_IR_xor] = {.primitive = MOTE_V_XOR},
    [MOTE_IR_not] = {.expand = expand_not},
    [MOTE_IR_to_float] = {.primitive = MOTE_V_TO_FLOAT},
    [MOTE_IR_to_int] = {.expand = expand_to_int, .size = 6},
};

uint32_t mote_vector_operator_size(MoteIrOp op) {
    const Definition *definition = &DEFINITIONS[op];
    return definition->size > 0 ? definition->size : definition->primitive != MOTE_V_LOAD || definition->expand;
}

uint32_t mote_vector_operator(MoteVectorBuilder *builder, MoteIrOp op, uint32_t a, uint32_t b) {
    assert(mote_vector_operator_size(op) > 0);
    const Definition *definition = &DEFINITIONS[op];
    if (definition->expand) {
        return definition->expand(builder, a, b);
    }
    Value result = mote_vector_op(builder, definition->primitive, definition->swaps ? b : a, definition->swaps ? a : b);
    return definition->inverts ? mote_vector_not(builder, result) : result;
}

// Curves

// A key costs a comparison, and four selects with their constants. A curve's components share half of that.
uint32_t mote_vector_curve_size(MoteCurveColumn curve) {
    return curve.key_count <= MAX_CURVE_KEYS ? 6 * curve.key_count : 0;
}

// Returns the entry of `numbers` for the last key before `end` that t has reached, or the first entry. If `differences`
// is set, it is the difference from that entry to the next.
static Value pick_key(Builder *code, const Value *reached, uint32_t end, const float *numbers, bool differences) {
    Value picked = 0;
    for (uint32_t key = 0; key < end; key++) {
        Value number = FLOAT(differences ? numbers[key + 1] - numbers[key] : numbers[key]);
        picked = key == 0 ? number : mote_vector_select(code, reached[key], number, picked);
    }
    return picked;
}

// The components of a curve have the same times, so value numbering leaves one search and one division for all.
uint32_t mote_vector_curve(MoteVectorBuilder *code, MoteCurveColumn curve, uint32_t t) {
    assert(mote_vector_curve_size(curve) > 0);
    uint32_t last = curve.key_count - 1;
    Value reached[MAX_CURVE_KEYS] = {0};
    for (uint32_t key = 1; key <= last; key++) {
        reached[key] = DO(AT_MOST, FLOAT(curve.times[key]), t);
    }
    Value from = pick_key(code, reached, curve.key_count, curve.values, false);
    if (last == 0) {
        return from;
    }
    Value from_time = pick_key(code, reached, last, curve.times, false);
    Value between = DO(AND_NOT, reached[last], DO(LESS, from_time, t));
    Value elapsed = DO(SUB, t, from_time);
    Value fraction = DO(DIV, elapsed, pick_key(code, reached, last, curve.times, true));
    Value change = DO(MUL, pick_key(code, reached, last, curve.values, true), fraction);
    return mote_vector_select(code, between, DO(ADD, from, change), from);
}
