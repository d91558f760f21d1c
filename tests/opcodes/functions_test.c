// Tests the arithmetic operators against their definitions, computed in double precision or with plain C arithmetic.
//
// With MOTE_THOROUGH set, the sweeps take a few minutes and print the figures of docs/functions.md.
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/operators.h"
#include "tests/support/suite.h"

static const double PI = 3.14159265358979323846;

static bool thorough(void) { return getenv("MOTE_THOROUGH") != NULL; }

// Tells the zeros apart, and takes all NaNs as one value.
static bool same(float a, float b) { return bits_of(a) == bits_of(b) || (isnan(a) && isnan(b)); }

static void expect_float(MoteOp op, float a, float b, float expected) {
    float result = on_floats(op, a, b);
    REQUIRE(same(result, expected), "%s(%a, %a) is %a, not %a", name_of(op), a, b, result, expected);
}

static int64_t truth(bool value) { return value ? -1 : 0; }

// Inputs

// clang-format off
static const uint32_t EDGE_INTS[] = {
    0, 1, 2, 3, 7, 31, 32, 33, 0xffff, 0x10000, 0x1000001, 0x1000003, 0x40000000, 0x7ffffffe, 0x7fffffff, 0x80000000,
};
// clang-format on

enum { EDGE_INT_COUNT = 2 * COUNT(EDGE_INTS) };

static uint32_t edge_int(int index) { return index % 2 ? 0U - EDGE_INTS[index / 2] : EDGE_INTS[index / 2]; }

static void for_float_pairs(void (*check)(float a, float b)) {
    for (int i = 0; i < EDGE_FLOAT_COUNT * EDGE_FLOAT_COUNT; i++) {
        check(edge_float(i / EDGE_FLOAT_COUNT), edge_float(i % EDGE_FLOAT_COUNT));
    }
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        float any = float_of(draw(&seed));
        check(any, float_of(draw(&seed)));
        float everyday = draw_between(&seed, -20, 20);
        check(everyday, draw_between(&seed, -20, 20));
    }
}

static void for_int_pairs(void (*check)(uint32_t a, uint32_t b)) {
    for (int i = 0; i < EDGE_INT_COUNT * EDGE_INT_COUNT; i++) {
        check(edge_int(i / EDGE_INT_COUNT), edge_int(i % EDGE_INT_COUNT));
    }
    for (uint32_t i = 0; i < 41 * 41; i++) {
        check(i / 41 - 20, i % 41 - 20);
    }
    uint64_t seed = 2;
    for (uint32_t i = 0; i < 20000; i++) {
        uint32_t a = draw(&seed);
        check(a, draw(&seed) >> (i % 32));
    }
}

// Exact operators

static void check_float_arithmetic(float a, float b) {
    // A double has enough bits that rounding twice gives the same float as rounding once.
    expect_float(MOTE_OP_add, a, b, (float)((double)a + b));
    expect_float(MOTE_OP_sub, a, b, (float)((double)a - b));
    expect_float(MOTE_OP_mul, a, b, (float)((double)a * b));
    expect_float(MOTE_OP_div, a, b, (float)((double)a / b));
    expect_float(MOTE_OP_sqrt, a, 0, (float)sqrt((double)a));
    expect_float(MOTE_OP_neg, a, 0, -a);
    expect_float(MOTE_OP_abs, a, 0, fabsf(a));
}

START_TEST(float_arithmetic_is_correctly_rounded) { for_float_pairs(check_float_arithmetic); }
END_TEST

static void check_choices(float a, float b) {
    expect_float(MOTE_OP_min, a, b, a == b ? b : fminf(isnan(a) ? b : a, isnan(b) ? a : b));
    expect_float(MOTE_OP_max, a, b, a == b ? b : fmaxf(isnan(a) ? b : a, isnan(b) ? a : b));
    expect_float(MOTE_OP_saturate, a, 0, a >= 1 ? 1 : a > 0 ? a : 0);
    expect_float(MOTE_OP_step, a, b, b >= a ? 1 : 0);
    expect_word(MOTE_OP_sign, bits_of(a), 0, (a > 0) - (a < 0));
}

START_TEST(choices_between_floats_ignore_nan) { for_float_pairs(check_choices); }
END_TEST

static void check_rounding(float a, float b) {
    (void)b;
    expect_float(MOTE_OP_floor, a, 0, floorf(a));
    expect_float(MOTE_OP_ceil, a, 0, ceilf(a));
    expect_float(MOTE_OP_round, a, 0, rintf(a));
    expect_float(MOTE_OP_trunc, a, 0, truncf(a));
    expect_float(MOTE_OP_frac, a, 0, isfinite(a) ? fminf((float)(a - floor((double)a)), nextafterf(1, 0)) : NAN);
    expect_word(MOTE_OP_to_int, bits_of(a), 0, isnan(a) ? 0 : (int64_t)fmax(INT32_MIN, fmin(a, INT32_MAX)));
}

START_TEST(rounding_follows_c_and_stays_in_range) { for_float_pairs(check_rounding); }
END_TEST

static void check_float_comparisons(float a, float b) {
    expect_word(MOTE_OP_lt, bits_of(a), bits_of(b), truth(a < b));
    expect_word(MOTE_OP_le, bits_of(a), bits_of(b), truth(a <= b));
    expect_word(MOTE_OP_gt, bits_of(a), bits_of(b), truth(a > b));
    expect_word(MOTE_OP_ge, bits_of(a), bits_of(b), truth(a >= b));
    expect_word(MOTE_OP_eq, bits_of(a), bits_of(b), truth(a == b));
    expect_word(MOTE_OP_ne, bits_of(a), bits_of(b), truth(a != b));
}

START_TEST(float_comparisons_follow_c) { for_float_pairs(check_float_comparisons); }
END_TEST

static void check_ints(uint32_t a, uint32_t b) {
    int64_t x = (int32_t)a;
    int64_t y = (int32_t)b;
    expect_word(MOTE_OP_int_add, a, b, x + y);
    expect_word(MOTE_OP_int_sub, a, b, x - y);
    expect_word(MOTE_OP_int_mul, a, b, x * y);
    expect_word(MOTE_OP_int_div, a, b, y ? x / y : 0);
    expect_word(MOTE_OP_int_mod, a, b, y ? x % y : 0);
    expect_word(MOTE_OP_int_wrap, a, b, y > 0 ? (x % y + y) % y : 0);
    expect_word(MOTE_OP_mul_high, a, b, (int64_t)((uint64_t)a * b >> 32));
    expect_word(MOTE_OP_int_neg, a, 0, -x);
    expect_word(MOTE_OP_int_abs, a, 0, llabs(x));
    expect_word(MOTE_OP_int_min, a, b, x < y ? x : y);
    expect_word(MOTE_OP_int_max, a, b, x > y ? x : y);
    expect_word(MOTE_OP_int_sign, a, 0, (x > 0) - (x < 0));
    expect_word(MOTE_OP_int_and, a, b, a & b);
    expect_word(MOTE_OP_int_or, a, b, a | b);
    expect_word(MOTE_OP_int_xor, a, b, a ^ b);
    expect_word(MOTE_OP_int_not, a, 0, -x - 1);
    expect_word(MOTE_OP_shl, a, b, x * (INT64_C(1) << b % 32));
    expect_word(MOTE_OP_shr, a, b, (int64_t)floor(ldexp((double)x, -(int)(b % 32))));
    expect_word(MOTE_OP_int_lt, a, b, truth(x < y));
    expect_word(MOTE_OP_int_le, a, b, truth(x <= y));
    expect_word(MOTE_OP_int_gt, a, b, truth(x > y));
    expect_word(MOTE_OP_int_ge, a, b, truth(x >= y));
    expect_word(MOTE_OP_int_eq, a, b, truth(x == y));
    expect_word(MOTE_OP_int_ne, a, b, truth(x != y));
    expect_word(MOTE_OP_to_float, a, 0, bits_of((float)x));
}

START_TEST(ints_give_the_low_bits_of_the_true_result) { for_int_pairs(check_ints); }
END_TEST

START_TEST(logic_follows_its_truth_tables) {
    for (int row = 0; row < 4; row++) {
        bool p = row / 2;
        bool q = row % 2;
        uint32_t a = (uint32_t)truth(p);
        uint32_t b = (uint32_t)truth(q);
        expect_word(MOTE_OP_and, a, b, truth(p && q));
        expect_word(MOTE_OP_or, a, b, truth(p || q));
        expect_word(MOTE_OP_xor, a, b, truth(p != q));
        expect_word(MOTE_OP_not, a, 0, truth(!p));
    }
}
END_TEST

static void check_remainder(float a, float b) { expect_float(MOTE_OP_fmod, a, b, (float)fmod((double)a, (double)b)); }

START_TEST(fmod_is_exact) {
    for_float_pairs(check_remainder);

    // Beside a multiple of the divisor, the rounded quotient can be one too many.
    uint64_t seed = 3;
    for (uint32_t i = 0; i < 100000; i++) {
        float divisor = float_of(draw(&seed));
        float multiple = divisor * (float)(draw(&seed) >> (i % 32));
        check_remainder(float_of(bits_of(multiple) + i % 3 - 1), divisor);
    }
}
END_TEST

// Elementary functions

// Returns the error in units of the spacing of floats at `exact`. Infinity counts as the next float after the largest.
static double ulp_error(float result, double exact) {
    if (same(result, (float)exact) && !isfinite(result)) {
        return 0;
    }
    if (isnan(result) || isnan(exact)) {
        return INFINITY;
    }
    double spacing = fmaxf(float_of(bits_of((float)(fabs(exact) * (1 - 0x1p-25))) & 0x7f800000U), FLT_MIN) * 0x1p-23;
    return fabs((isinf(result) ? copysign(0x1p128, result) : result) - exact) / fmin(spacing, 0x1p104);
}

typedef struct ErrorBound {
    MoteOp op;
    double (*exact)(double);
    float range;  // The largest magnitude of input that the bound covers.
    bool in_ulps; // Whether `limit` is in ulps. Otherwise it bounds the absolute error.
    double limit;
} ErrorBound;

// clang-format off
static const ErrorBound ERROR_BOUNDS[] = {
    {MOTE_OP_exp,  exp,  FLT_MAX, true,  1.1},
    {MOTE_OP_exp2, exp2, FLT_MAX, true,  1.3},
    {MOTE_OP_log,  log,  FLT_MAX, true,  1.0},
    {MOTE_OP_log2, log2, FLT_MAX, true,  2.0},
    {MOTE_OP_sin,  sin,  100,     true,  2.5},
    {MOTE_OP_cos,  cos,  100,     true,  2.7},
    {MOTE_OP_sin,  sin,  FLT_MAX, false, 1.3e-7},
    {MOTE_OP_cos,  cos,  FLT_MAX, false, 1.3e-7},
    {MOTE_OP_tan,  tan,  250,     true,  4.5},
    {MOTE_OP_asin, asin, FLT_MAX, true,  2.5},
    {MOTE_OP_acos, acos, FLT_MAX, true,  1.4},
    {MOTE_OP_atan, atan, FLT_MAX, true,  2.5},
};
// clang-format on

// Checks the errors at `size` and `-size`, and returns the largest of those two and `worst`.
static double check_bound(const ErrorBound *bound, float size, double worst) {
    for (int side = 0; side < 2; side++) {
        float x = side ? -size : size;
        float result = on_floats(bound->op, x, 0);
        double exact = bound->exact(x);
        double error = bound->in_ulps ? ulp_error(result, exact) : fabs(result - exact);
        REQUIRE(error <= bound->limit, "%s(%a) is %a, off by %g", name_of(bound->op), x, result, error);
        REQUIRE(fabs(result - exact) <= 1e-6 || ulp_error(result, exact) <= 4,
                "%s(%a) is %a, beyond what the language allows", name_of(bound->op), x, result);
        worst = error > worst ? error : worst;
    }
    return worst;
}

START_TEST(functions_keep_their_stated_accuracy) {
    const ErrorBound *bound = &ERROR_BOUNDS[_i];
    uint32_t busy_stride = thorough() ? 1 : 4001;
    uint32_t other_stride = thorough() ? 251 : 100003;
    double worst = 0;
    for (uint32_t bits = 0; bits <= bits_of(bound->range);) {
        float x = float_of(bits);
        worst = check_bound(bound, x, worst);
        bits += x >= 0x1p-4F && x < 256 ? busy_stride : other_stride;
    }

    // Beside a multiple of pi / 2, a reduced angle has the fewest good bits.
    for (int quarters = 1; quarters < 70000 && quarters * PI / 2 < bound->range; quarters += 1 + quarters / 1000) {
        worst = check_bound(bound, (float)(quarters * PI / 2), worst);
    }
    if (thorough()) {
        printf("%s to %g: %.3g%s\n", name_of(bound->op), bound->range, worst, bound->in_ulps ? " ulp" : "");
    }
}
END_TEST

// Where C's result is zero, infinite or NaN, the operator's must be the same, including the sign of a zero or infinity.
static double check_against(MoteOp op, float a, float b, double exact, double limit) {
    if (exact == 0 || !isfinite(exact)) {
        expect_float(op, a, b, (float)exact);
    }
    float result = on_floats(op, a, b);
    double error = ulp_error(result, exact);
    REQUIRE(error <= limit && (isnan(exact) || !signbit(result) == !signbit(exact)), "%s(%a, %a) is %a, not %a",
            name_of(op), a, b, result, exact);
    return error;
}

START_TEST(functions_follow_c_at_the_edges) {
    const ErrorBound *bound = &ERROR_BOUNDS[_i];
    for (int i = 0; i < EDGE_FLOAT_COUNT; i++) {
        float x = edge_float(i);
        if (!isfinite(x) || (bound->in_ulps && fabsf(x) <= bound->range)) {
            check_against(bound->op, x, 0, bound->exact(x), bound->limit);
        }
    }
}
END_TEST

static double check_pow(float a, float b) { return check_against(MOTE_OP_pow, a, b, pow((double)a, (double)b), 2.5); }
static double check_atan2(float a, float b) {
    return check_against(MOTE_OP_atan2, a, b, atan2((double)a, (double)b), 3.0);
}

static void check_pow_and_atan2(float a, float b) {
    // Signaling NaNs are an error to some libraries, even in pow(a, 0).
    a = isnan(a) ? copysignf(NAN, a) : a;
    b = isnan(b) ? copysignf(NAN, b) : b;
    check_pow(a, b);
    check_pow(a, rintf(b));
    check_atan2(a, b);
}

START_TEST(pow_and_atan2_follow_c_at_the_edges) { for_float_pairs(check_pow_and_atan2); }
END_TEST

START_TEST(pow_and_atan2_keep_their_stated_accuracy) {
    uint64_t seed = 4;
    double worst_pow = 0;
    double worst_atan2 = 0;
    for (int i = thorough() ? 50000000 : 100000; i > 0; i--) {
        // Bases near 1 take the largest exponents, which magnify the error of the logarithm most.
        float base = i % 2 ? float_of(draw(&seed) % bits_of(INFINITY)) : draw_between(&seed, 0.5, 2);
        worst_pow = fmax(worst_pow, check_pow(base, (float)(draw_between(&seed, -152, 130) / log2((double)base))));
        float rise = draw_between(&seed, -4, 4);
        worst_atan2 = fmax(worst_atan2, check_atan2(rise, draw_between(&seed, -4, 4)));
    }
    if (thorough()) {
        printf("pow: %.3g ulp\natan2: %.3g ulp\n", worst_pow, worst_atan2);
    }
}
END_TEST

START_TEST(everyday_values_are_exact) {
    expect_float(MOTE_OP_exp, 0, 0, 1);
    expect_float(MOTE_OP_log, 1, 0, 0);
    expect_float(MOTE_OP_sin, 0, 0, 0);
    expect_float(MOTE_OP_cos, 0, 0, 1);
    expect_float(MOTE_OP_sin, (float)(PI / 2), 0, 1);
    expect_float(MOTE_OP_cos, (float)PI, 0, -1);
    expect_float(MOTE_OP_asin, 1, 0, (float)(PI / 2));
    expect_float(MOTE_OP_acos, -1, 0, (float)PI);
    expect_float(MOTE_OP_acos, 0, 0, (float)(PI / 2));
    expect_float(MOTE_OP_atan, 1, 0, (float)(PI / 4));
    expect_float(MOTE_OP_atan, INFINITY, 0, (float)(PI / 2));
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            expect_float(MOTE_OP_atan2, (float)y, (float)x, (float)atan2(y, x));
        }
    }
    for (int n = -149; n <= 127; n++) {
        expect_float(MOTE_OP_exp2, (float)n, 0, ldexpf(1, n));
        expect_float(MOTE_OP_log2, ldexpf(1, n), 0, (float)n);
        expect_float(MOTE_OP_pow, 2, (float)n, ldexpf(1, n));
    }
}
END_TEST

START_TEST(whole_powers_that_fit_a_float_are_exact) {
    for (int base = 2; base <= 4096; base++) {
        int64_t power = base;
        for (int exponent = 1; power <= 1 << 24; exponent++, power *= base) {
            expect_float(MOTE_OP_pow, (float)base, (float)exponent, (float)power);
            expect_float(MOTE_OP_pow, (float)-base, (float)exponent, (float)(exponent % 2 ? -power : power));
        }
        expect_float(MOTE_OP_pow, (float)(base * base), 0.5F, (float)base);
    }
}
END_TEST

static void check_plain_powers(float a, float b) {
    expect_float(MOTE_OP_pow, a, 0, 1);
    expect_float(MOTE_OP_pow, a, 1, a);
    expect_float(MOTE_OP_pow, a, 2, a * a);
    expect_float(MOTE_OP_pow, 1, b, 1);
}

START_TEST(powers_up_to_the_square_are_plain_products) { for_float_pairs(check_plain_powers); }
END_TEST

START_TEST(sine_and_cosine_never_pass_one) {
    for (int quarters = 0; quarters < 200; quarters++) {
        MoteOp op = quarters % 2 ? MOTE_OP_sin : MOTE_OP_cos;
        for (int step = -300; step <= 300; step++) {
            float x = (float)(quarters * PI / 2 + step * 2e-6);
            REQUIRE(fabsf(on_floats(op, x, 0)) <= 1, "%s(%a)", name_of(op), x);
        }
    }
    for (uint32_t bits = 0; bits < bits_of(INFINITY); bits += 20011) {
        float x = float_of(bits);
        REQUIRE(fabsf(on_floats(MOTE_OP_sin, x, 0)) <= 1 && fabsf(on_floats(MOTE_OP_cos, x, 0)) <= 1, "at %a", x);
    }
}
END_TEST

// Checks that `nan` gives the same result as a plain NaN in source word `place`. Words 0 to 2 are a, and word 3 is b.
static void check_nan_is_one_value(MoteOp op, int place, uint32_t nan, float others) {
    uint32_t sources[4] = {bits_of(others), bits_of(others), bits_of(others), bits_of(others)};
    uint32_t expected[MOTE_MAX_OPERAND_WIDTH];
    uint32_t result[MOTE_MAX_OPERAND_WIDTH];
    sources[place] = bits_of(NAN);
    mote_op_evaluate(op, expected, sources, sources + 3);
    sources[place] = nan;
    mote_op_evaluate(op, result, sources, sources + 3);
    MoteOperandRule rule = mote_op_info(op)->signature.result;
    for (uint32_t i = 0; i < rule.width; i++) {
        REQUIRE(rule.kind == MOTE_KIND_FLOAT ? same(float_of(result[i]), float_of(expected[i]))
                                             : result[i] == expected[i],
                "%s shows NaN %#x in place %d, beside %a", name_of(op), nan, place, others);
    }
}

START_TEST(no_result_shows_the_bits_of_a_nan) {
    static const uint32_t nans[] = {0xffc00000, 0x7fffffff, 0xffffffff, 0x7f800001, 0xff800002, 0x7fd23457};
    for (int op = 0; op < MOTE_OP_COUNT; op++) {
        const MoteOpInfo *info = mote_op_info((MoteOp)op);
        if (info->op_class != MOTE_CLASS_PURE || info->signature.sources[0].kind != MOTE_KIND_FLOAT) {
            continue;
        }
        for (int i = 0; i < 4 * COUNT(nans) * EDGE_FLOAT_COUNT; i++) {
            check_nan_is_one_value((MoteOp)op, i % 4, nans[i / 4 % COUNT(nans)], edge_float(i / 4 / COUNT(nans)));
        }
    }
}
END_TEST

// Exact bits of the approximations

// Returns a digest of the results of `op` on fixed inputs, some of any size and some of everyday size.
static uint32_t digest_of(MoteOp op) {
    MoteOperandRule rule = mote_op_info(op)->signature.result;
    uint64_t seed = 12;
    uint32_t digest = 0;
    for (int i = 0; i < 20000; i++) {
        uint32_t sources[4];
        uint32_t result[MOTE_MAX_OPERAND_WIDTH];
        for (int word = 0; word < 4; word++) {
            sources[word] =
                i % 3 ? bits_of((float)(int32_t)draw(&seed) * (i % 3 == 1 ? 0x1p-31F : 0x1p-25F)) : draw(&seed);
        }
        mote_op_evaluate(op, result, sources, sources + 3);
        for (uint32_t word = 0; word < rule.width; word++) {
            bool nan = rule.kind == MOTE_KIND_FLOAT && isnan(float_of(result[word]));
            digest = (digest ^ (digest >> 15) ^ (nan ? 1 : result[word])) * 0x01000193U;
        }
    }
    return digest;
}

START_TEST(approximations_keep_their_bits) {
    // Released effects depend on these bits. An improved function is a new operator, with a new row here.
    static const struct {
        MoteOp op;
        uint32_t digest;
    } frozen[] = {
        {MOTE_OP_pow, 0xddda851a},   {MOTE_OP_exp, 0x4b145db1},        {MOTE_OP_exp2, 0xfa805f48},
        {MOTE_OP_log, 0x39835f75},   {MOTE_OP_log2, 0x67188fb2},       {MOTE_OP_sin, 0x28231263},
        {MOTE_OP_cos, 0x30197be1},   {MOTE_OP_tan, 0x7499b31a},        {MOTE_OP_asin, 0x12034f37},
        {MOTE_OP_acos, 0xb5d60648},  {MOTE_OP_atan, 0x7e549a77},       {MOTE_OP_atan2, 0x5af3b33c},
        {MOTE_OP_noise, 0xbe77b8e0}, {MOTE_OP_curl_noise, 0x465d6cf5}, {MOTE_OP_hash, 0xfea2d756},
        {MOTE_OP_mix, 0xbd39bec7},   {MOTE_OP_random, 0x4028e3aa},
    };
    for (int i = 0; i < COUNT(frozen); i++) {
        uint32_t digest = digest_of(frozen[i].op);
        ck_assert_msg(digest == frozen[i].digest, "the digest of %s is 0x%08x", name_of(frozen[i].op), digest);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, float_arithmetic_is_correctly_rounded);
    tcase_add_test(tests, choices_between_floats_ignore_nan);
    tcase_add_test(tests, rounding_follows_c_and_stays_in_range);
    tcase_add_test(tests, float_comparisons_follow_c);
    tcase_add_test(tests, ints_give_the_low_bits_of_the_true_result);
    tcase_add_test(tests, logic_follows_its_truth_tables);
    tcase_add_test(tests, fmod_is_exact);
    tcase_add_loop_test(tests, functions_keep_their_stated_accuracy, 0, COUNT(ERROR_BOUNDS));
    tcase_add_loop_test(tests, functions_follow_c_at_the_edges, 0, COUNT(ERROR_BOUNDS));
    tcase_add_test(tests, pow_and_atan2_follow_c_at_the_edges);
    tcase_add_test(tests, pow_and_atan2_keep_their_stated_accuracy);
    tcase_add_test(tests, everyday_values_are_exact);
    tcase_add_test(tests, whole_powers_that_fit_a_float_are_exact);
    tcase_add_test(tests, powers_up_to_the_square_are_plain_products);
    tcase_add_test(tests, sine_and_cosine_never_pass_one);
    tcase_add_test(tests, no_result_shows_the_bits_of_a_nan);
    tcase_add_test(tests, approximations_keep_their_bits);
}
