// Checks the test of one segment against one triangle. The oracle solves for the crossing by Cramer's rule in 128-bit
// integers, so it shares neither code nor method with opcodes/crossing.h.
#include <stdlib.h>

#include "tests/backends/raycast/meshes.h"
#include "tests/support/operators.h"
#include "tests/support/suite.h"

__extension__ typedef __int128 Wide;

enum { A, B, C, FROM, TO, POINT_COUNT };

// Each coordinate is a whole number below 2^39 that a float holds exactly.
typedef struct Case {
    int64_t points[POINT_COUNT][3];
} Case;

// The determinant of three differences of points, each of which is given by its head and its tail.
static Wide determinant(const Case *test, const int vectors[3][2]) {
    Wide m[3][3];
    for (int i = 0; i < 9; i++) {
        m[i / 3][i % 3] = test->points[vectors[i / 3][0]][i % 3] - test->points[vectors[i / 3][1]][i % 3];
    }
    return m[0][0] * (m[1][1] * m[2][2] - m[1][2] * m[2][1]) - m[0][1] * (m[1][0] * m[2][2] - m[1][2] * m[2][0]) +
           m[0][2] * (m[1][0] * m[2][1] - m[1][1] * m[2][0]);
}

// Solves FROM - A = u (B - A) + v (C - A) + t (FROM - TO). Returns the side, or 0 for a miss.
static int solve(const Case *test, double *fraction) {
    Wide whole = determinant(test, (const int[3][2]){{B, A}, {C, A}, {FROM, TO}});
    int side = (whole > 0) - (whole < 0);
    Wide u = side * determinant(test, (const int[3][2]){{FROM, A}, {C, A}, {FROM, TO}});
    Wide v = side * determinant(test, (const int[3][2]){{B, A}, {FROM, A}, {FROM, TO}});
    Wide t = side * determinant(test, (const int[3][2]){{B, A}, {C, A}, {FROM, A}});
    whole *= side;
    bool hits = side != 0 && u >= 0 && v >= 0 && u + v <= whole && t >= 0 && t <= whole;
    *fraction = hits ? (double)t / (double)whole : 1;
    return hits ? side : 0;
}

static int64_t whole_number(Dice *dice, int bits) {
    return (int64_t)dice_between(dice, -ldexpf(1, bits) - 1, ldexpf(1, bits) + 1);
}

// The triangle, its distance from the origin and the two parts of the segment each have a size of their own. The
// segment often passes a corner or an edge, as nearly as floats allow.
static Case random_case(Dice *dice) {
    static const int BITS[] = {0, 1, 3, 10, 20, 23, 30, 36};
    int size = DICE_PICK(dice, BITS);
    int distance = DICE_PICK(dice, BITS);
    int lengths[2] = {DICE_PICK(dice, BITS), 0};
    lengths[1] = DICE_PICK(dice, BITS);
    double u = dice_one_in(dice, 3) ? dice_below(dice, 3) / 2.0 : dice_between(dice, 0, 1);
    double v = (1 - u) * (dice_one_in(dice, 2) ? (float)dice_below(dice, 2) : dice_between(dice, 0, 1.2F));
    Case test;
    for (int axis = 0; axis < 3; axis++) {
        double at[POINT_COUNT];
        int64_t center = whole_number(dice, distance);
        for (int corner = A; corner <= C; corner++) {
            at[corner] = (float)(center + whole_number(dice, size));
        }
        double target = at[A] + u * (at[B] - at[A]) + v * (at[C] - at[A]);
        double along = dice_between(dice, -2, 2);
        at[FROM] = target - ldexp(along, lengths[0]);
        at[TO] = target + ldexp(along, lengths[1]);
        for (int point = 0; point < POINT_COUNT; point++) {
            test.points[point][axis] = (int64_t)rintf((float)at[point]);
        }
    }
    return test;
}

// Scaling an axis by a power of two changes no answer.
static Crossing cross_scaled(const Case *test, const int exponents[3]) {
    MoteTriangle triangle;
    LineSegment segment;
    for (int axis = 0; axis < 3; axis++) {
        for (int corner = A; corner <= C; corner++) {
            triangle.positions[corner][axis] = ldexpf((float)test->points[corner][axis], exponents[axis]);
        }
        segment.from.at[axis] = ldexpf((float)test->points[FROM][axis], exponents[axis]);
        segment.to.at[axis] = ldexpf((float)test->points[TO][axis], exponents[axis]);
    }
    return mesh_brute_force((Mesh){&triangle, 1}, segment);
}

START_TEST(crossings_are_those_of_exact_arithmetic) {
    enum { CASES = 100000 };
    static const int EXPONENTS[] = {-149, -130, -80, -60, -45, -20, 0, 10, 40, 87};
    Dice dice = {(uint64_t)_i};
    int hits = 0;
    for (int i = 0; i < CASES; i++) {
        Case test = random_case(&dice);
        int exponents[3] = {0};
        for (int axis = 0; _i > 0 && axis < 3; axis++) {
            exponents[axis] = _i == 1 && axis > 0 ? exponents[0] : DICE_PICK(&dice, EXPONENTS);
        }
        double fraction;
        int side = solve(&test, &fraction);
        Crossing found = cross_scaled(&test, exponents);
        REQUIRE((int)found.side == side && fabs(found.fraction - fraction) < 2e-5,
                "case %d gives side %g at %.9g, not %d at %.9g", i, found.side, found.fraction, side, fraction);
        hits += side != 0;
    }
    ck_assert_int_gt(hits, CASES / 5);
    ck_assert_int_lt(hits, CASES * 4 / 5);
}
END_TEST

// The triangle lies in the plane x + y = 0, and is as large as floats allow.
START_TEST(the_smallest_step_crosses_the_largest_triangle) {
    const float least = 0x1p-149F;
    MoteTriangle triangle = {
        .positions = {{-FLT_MAX, FLT_MAX, -FLT_MAX}, {FLT_MAX, -FLT_MAX, -FLT_MAX}, {0, 0, FLT_MAX}}};
    Mesh mesh = {&triangle, 1};
    LineSegment through = {{{least, 0, 0}}, {{0, -3 * least, 0}}};
    assert_same_crossing(mesh_brute_force(mesh, through), (Crossing){0.25F, 0, -1}, through, "through");
    LineSegment short_of = {{{2 * least, 0, 0}}, {{0, least, 0}}};
    assert_same_crossing(mesh_brute_force(mesh, short_of), (Crossing){1, MOTE_NOT_FOUND, 0}, short_of, "short of");
}
END_TEST

// The path goes from inside to outside by way of a point that is on the surface or next to it, so the two segments must
// agree about that point.
START_TEST(no_path_leaves_a_closed_mesh_unnoticed) {
    float center = _i == 0 ? 0 : FAR_AWAY;
    Dice dice = {7};
    Mesh mesh = mesh_create(_i == 0 ? MESH_BLOB : MESH_FAR_BLOB, 60, &dice);
    for (int i = 0; i < 5000; i++) {
        const MoteTriangle *triangle = &mesh.triangles[dice_below(&dice, (int)mesh.count)];
        float share = dice_one_in(&dice, 2) ? 0 : dice_between(&dice, 0, 1);
        Point path[3];
        for (int axis = 0; axis < 3; axis++) {
            float on_edge = triangle->positions[0][axis] * (1 - share) + triangle->positions[1][axis] * share;
            path[0].at[axis] = center + dice_between(&dice, -0.3F, 0.3F);
            path[1].at[axis] = dice_one_in(&dice, 2) ? on_edge : nextafterf(on_edge, dice_between(&dice, -1e9F, 1e9F));
            path[2].at[axis] = center + 8 * (on_edge - center) + dice_between(&dice, -1, 1);
        }
        REQUIRE(mesh_brute_force(mesh, (LineSegment){path[0], path[1]}).side != 0 ||
                    mesh_brute_force(mesh, (LineSegment){path[1], path[2]}).side != 0,
                "path %d leaks", i);
    }
    free(mesh.triangles);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, crossings_are_those_of_exact_arithmetic, 0, 3);
    tcase_add_test(tests, the_smallest_step_crosses_the_largest_triangle);
    tcase_add_loop_test(tests, no_path_leaves_a_closed_mesh_unnoticed, 0, 2);
}
