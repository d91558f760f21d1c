// Tests the statistics of the operators for random numbers and noise.
#include <math.h>
#include <stdlib.h>

#include "tests/support/operators.h"
#include "tests/support/suite.h"

// Random numbers

static int compare_words(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

START_TEST(hash_gives_no_two_inputs_the_same_result) {
    // A function picked at random would have about 18 collisions among this many.
    enum { INPUTS = 400000 };
    uint32_t *results = malloc(INPUTS * sizeof *results);
    ck_assert_ptr_nonnull(results);
    for (uint32_t i = 0; i < INPUTS; i++) {
        results[i] = on_words(MOTE_OP_hash, i * 10007U, 0);
    }
    qsort(results, INPUTS, sizeof *results, compare_words);
    for (int i = 1; i < INPUTS; i++) {
        REQUIRE(results[i] != results[i - 1], "%#x comes twice", results[i]);
    }
    free(results);
}
END_TEST

// Small inputs are used because IDs and counters are small, and weak hashes do worst on them.
static void check_avalanche(MoteOp op, uint32_t flip_a, uint32_t flip_b) {
    enum { TRIALS = 4096 };
    uint64_t seed = 5;
    uint32_t flips[32] = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        uint32_t a = draw(&seed) >> 12;
        uint32_t b = draw(&seed) >> 24;
        uint32_t change = on_words(op, a, b) ^ on_words(op, a ^ flip_a, b ^ flip_b);
        for (int bit = 0; bit < 32; bit++) {
            flips[bit] += change >> bit & 1;
        }
    }
    for (int bit = 0; bit < 32; bit++) {
        REQUIRE(fabs((double)flips[bit] / TRIALS - 0.5) < 0.04, "%s: flipping (%#x, %#x) flips bit %d %u times",
                name_of(op), flip_a, flip_b, bit, flips[bit]);
    }
}

START_TEST(each_input_bit_flips_each_hashed_bit_half_the_time) {
    for (int bit = 0; bit < 32; bit++) {
        check_avalanche(MOTE_OP_hash, 1U << bit, 0);
        check_avalanche(MOTE_OP_mix, 1U << bit, 0);
        check_avalanche(MOTE_OP_mix, 0, 1U << bit);
    }
}
END_TEST

START_TEST(neighboring_draws_fill_the_unit_cube_evenly) {
    enum { SIDE = 8, CELLS = SIDE * SIDE * SIDE, EACH = 200 };
    int counts[CELLS] = {0};
    for (uint32_t point = 0; point < CELLS * EACH; point++) {
        int cell = 0;
        for (uint32_t axis = 0; axis < 3; axis++) {
            // By `_i`, a point is three draws of one key, the same draw of three keys, or part of one key's long
            // sequence.
            uint32_t keys[] = {point, 3 * point + axis, 7};
            uint32_t numbers[] = {axis, 0, 3 * point + axis};
            float value = float_of(on_words(MOTE_OP_random, keys[_i], numbers[_i]));
            REQUIRE(value >= 0 && value < 1, "a draw is %a", value);
            cell = cell * SIDE + (int)(value * SIDE);
        }
        counts[cell]++;
    }
    double chi_squared = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        chi_squared += (counts[cell] - EACH) * (counts[cell] - EACH) / (double)EACH;
    }
    ck_assert_double_eq_tol(chi_squared, CELLS - 1, 4 * sqrt(2.0 * (CELLS - 1))); // Four standard deviations.
}
END_TEST

START_TEST(the_extreme_draws_are_zero_and_just_below_one) {
    // These keys were found by running the hash backward. The first two checks tell whether they are still the
    // extremes.
    expect_word(MOTE_OP_mix, 0x971ce25cU, 0, 0);
    expect_word(MOTE_OP_mix, 0x6d4617c8U, 0, UINT32_MAX);
    expect_word(MOTE_OP_random, 0x971ce25cU, 0, bits_of(0));
    expect_word(MOTE_OP_random, 0x6d4617c8U, 0, bits_of(nextafterf(1, 0)));
}
END_TEST

// Noise

typedef struct Point {
    float at[3];
} Point;

// Evaluates `op` at a point. The result of `noise` is the first component.
static Point field_at(MoteOp op, Point point) {
    uint32_t source[3];
    uint32_t result[3] = {0};
    memcpy(source, point.at, sizeof source);
    mote_op_evaluate(op, result, source, source);
    memcpy(point.at, result, sizeof result);
    return point;
}

static double noise_at(Point point) { return field_at(MOTE_OP_noise, point).at[0]; }

static Point draw_point(uint64_t *seed, double reach) {
    Point point;
    for (int axis = 0; axis < 3; axis++) {
        point.at[axis] = draw_between(seed, -reach, reach);
    }
    return point;
}

static Point moved(Point point, Point direction, double distance) {
    for (int axis = 0; axis < 3; axis++) {
        point.at[axis] += (float)(direction.at[axis] * distance);
    }
    return point;
}

static double length_of(Point p) { return sqrt((double)p.at[0] * p.at[0] + p.at[1] * p.at[1] + p.at[2] * p.at[2]); }

// The axes, then diagonals of faces and of the cube.
static const Point DIRECTIONS[] = {{{1, 0, 0}},  {{0, 1, 0}}, {{0, 0, 1}},  {{1, 1, 0}},
                                   {{0, 1, -1}}, {{1, 1, 1}}, {{1, -1, 1}}, {{-1, 1, 1}}};

START_TEST(noise_is_centered_and_fills_its_range) {
    enum { POINTS = 200000 };
    uint64_t seed = 6;
    double sum = 0;
    double squares = 0;
    double lowest = 0;
    double highest = 0;
    for (int i = 0; i < POINTS; i++) {
        double value = noise_at(draw_point(&seed, 1000));
        sum += value;
        squares += value * value;
        lowest = fmin(lowest, value);
        highest = fmax(highest, value);
    }
    ck_assert_double_eq_tol(sum / POINTS, 0, 0.003);
    ck_assert_double_eq_tol(sqrt(squares / POINTS), 0.28, 0.01);
    ck_assert_msg(lowest >= -1 && lowest < -0.85 && highest > 0.85 && highest <= 1, "from %g to %g", lowest, highest);
}
END_TEST

START_TEST(noise_is_bounded_everywhere_and_zero_where_the_point_is_not_finite) {
    uint64_t seed = 7;
    for (int i = 0; i < 50000; i++) {
        Point point;
        bool finite_point = true;
        for (int axis = 0; axis < 3; axis++) {
            point.at[axis] = i % 2 ? float_of(draw(&seed)) : edge_float((int)(draw(&seed) % EDGE_FLOAT_COUNT));
            finite_point = finite_point && isfinite(point.at[axis]);
        }
        double value = noise_at(point);
        double speed = length_of(field_at(MOTE_OP_curl_noise, point));
        REQUIRE(finite_point ? fabs(value) <= 1 && speed < 10 : value == 0 && speed == 0,
                "noise %g and speed %g at (%a, %a, %a)", value, speed, point.at[0], point.at[1], point.at[2]);
    }
}
END_TEST

START_TEST(noise_varies_as_much_at_whole_coordinates_as_elsewhere) {
    double squares = 0;
    for (int i = 0; i < 8000; i++) {
        int layer = i / 400;
        Point point = {{(float)(i % 20 - 10), (float)(i / 20 % 20 - 10), (float)(layer - 10)}};
        squares += noise_at(point) * noise_at(point);
    }
    ck_assert_double_eq_tol(sqrt(squares / 8000), 0.28, 0.08);
}
END_TEST

// Returns the mean square of the change in noise over `distance`.
static double noise_change(Point direction, double distance) {
    enum { POINTS = 15000 };
    uint64_t seed = 8;
    double squares = 0;
    for (int i = 0; i < POINTS; i++) {
        Point point = draw_point(&seed, 100);
        double change = noise_at(moved(point, direction, distance / length_of(direction))) - noise_at(point);
        squares += change * change;
    }
    return squares / POINTS;
}

START_TEST(noise_changes_as_fast_in_every_direction) {
    double along_x = noise_change(DIRECTIONS[0], 0.3);
    for (int i = 1; i < COUNT(DIRECTIONS); i++) {
        ck_assert_double_eq_tol(noise_change(DIRECTIONS[i], 0.3) / along_x, 1, 0.06);
    }
}
END_TEST

START_TEST(noise_is_uncorrelated_over_longer_distances) {
    // Unrelated values differ by twice their variance. A multiple of three along an axis moves the lattice onto itself.
    static const double distances[] = {1.5, 3, 3 * 256, 3 * 4096};
    for (int i = 0; i < COUNT(distances); i++) {
        ck_assert_double_eq_tol(noise_change(DIRECTIONS[i % 3], distances[i]) / (2 * 0.28 * 0.28), 1, 0.06);
    }
}
END_TEST

START_TEST(noise_and_its_curl_have_no_steps_or_creases) {
    // A step or a crease would make the second difference grow as 1 / step^2 or 1 / step.
    const double step = 0x1p-9;
    MoteOp op = _i ? MOTE_OP_curl_noise : MOTE_OP_noise;
    double limit = _i ? 400 : 50;
    uint64_t seed = 9;
    for (int line = 0; line < 4 * COUNT(DIRECTIONS); line++) {
        // Lines through the origin run along the edges and faces of cells, where coordinates tie.
        Point start = draw_point(&seed, line < COUNT(DIRECTIONS) ? 0 : 4);
        Point direction = DIRECTIONS[line % COUNT(DIRECTIONS)];
        Point before = field_at(op, moved(start, direction, -2001 * step));
        Point here = field_at(op, moved(start, direction, -2000 * step));
        for (int i = -1999; i < 2000; i++) {
            Point after = field_at(op, moved(start, direction, i * step));
            double bend = length_of(moved(moved(before, here, -2), after, 1)) / pow(step * length_of(direction), 2);
            REQUIRE(bend < limit, "%s bends by %g on line %d at step %d", name_of(op), bend, line, i);
            before = here;
            here = after;
        }
    }
}
END_TEST

START_TEST(curl_noise_has_no_divergence) {
    const double step = 0x1p-9;
    uint64_t seed = 10;
    double stretching = 0;
    for (int i = 0; i < 10000; i++) {
        Point point = draw_point(&seed, 4);
        double divergence = 0;
        for (int axis = 0; axis < 3; axis++) {
            Point ahead = field_at(MOTE_OP_curl_noise, moved(point, DIRECTIONS[axis], step));
            Point behind = field_at(MOTE_OP_curl_noise, moved(point, DIRECTIONS[axis], -step));
            double slope = (ahead.at[axis] - behind.at[axis]) / (2 * step);
            divergence += slope;
            stretching += fabs(slope) / 30000;
        }
        REQUIRE(fabs(divergence) < 0.03, "%g at (%a, %a, %a)", divergence, point.at[0], point.at[1], point.at[2]);
    }
    ck_assert_double_gt(stretching, 1); // The terms that cancel are far larger than what is left.
}
END_TEST

START_TEST(curl_noise_has_unit_speed_and_no_drift) {
    enum { POINTS = 100000 };
    uint64_t seed = 11;
    double sums[3] = {0};
    double squares[3] = {0};
    for (int i = 0; i < POINTS; i++) {
        Point flow = field_at(MOTE_OP_curl_noise, draw_point(&seed, 1000));
        for (int axis = 0; axis < 3; axis++) {
            sums[axis] += flow.at[axis];
            squares[axis] += flow.at[axis] * flow.at[axis];
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        ck_assert_double_eq_tol(sums[axis] / POINTS, 0, 0.008);
        ck_assert_double_eq_tol(sqrt(3 * squares[axis] / POINTS), 1.05, 0.02);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, hash_gives_no_two_inputs_the_same_result);
    tcase_add_test(tests, each_input_bit_flips_each_hashed_bit_half_the_time);
    tcase_add_loop_test(tests, neighboring_draws_fill_the_unit_cube_evenly, 0, 3);
    tcase_add_test(tests, the_extreme_draws_are_zero_and_just_below_one);
    tcase_add_test(tests, noise_is_centered_and_fills_its_range);
    tcase_add_test(tests, noise_is_bounded_everywhere_and_zero_where_the_point_is_not_finite);
    tcase_add_test(tests, noise_varies_as_much_at_whole_coordinates_as_elsewhere);
    tcase_add_test(tests, noise_changes_as_fast_in_every_direction);
    tcase_add_test(tests, noise_is_uncorrelated_over_longer_distances);
    tcase_add_loop_test(tests, noise_and_its_curl_have_no_steps_or_creases, 0, 2);
    tcase_add_test(tests, curl_noise_has_no_divergence);
    tcase_add_test(tests, curl_noise_has_unit_speed_and_no_drift);
}
