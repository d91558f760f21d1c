#include "tests/backends/raycast/meshes.h"

#include <stdlib.h>

#include "tests/support/operators.h"

// Meshes

static float wild_float(Dice *dice) {
    return dice_one_in(dice, 4) ? edge_float(dice_below(dice, EDGE_FLOAT_COUNT)) : float_of(dice_bits(dice));
}

// `share` goes from 0 to 1 through the mesh.
static MoteTriangle loose_triangle(MeshKind kind, float share, Dice *dice) {
    static const float SLANTED[9] = {-1, 0, 0.25F, 2, 0.5F, -1, 0, 1, 3};
    float center[3];
    for (int axis = 0; axis < 3; axis++) {
        center[axis] = dice_between(dice, -8, 8);
    }
    float size = exp2f(dice_between(dice, -4, 2));
    MoteTriangle triangle = {0};
    for (int i = 0; i < 9; i++) {
        float *at = &triangle.positions[i / 3][i % 3];
        switch (kind) {
        case MESH_SOUP: *at = center[i % 3] + dice_between(dice, -size, size); break;
        case MESH_LATTICE: *at = floorf(center[i % 3] / 3) + (float)dice_below(dice, 3); break;
        case MESH_IDENTICAL: *at = SLANTED[i]; break;
        case MESH_EXPONENTIAL: *at = (SLANTED[i] + 2) * exp2f(270 * share - 145); break;
        default: *at = wild_float(dice);
        }
    }
    return triangle;
}

// A corner of the blob is a point on a cube, moved along its direction by an amount that depends on the point alone.
static void place_on_blob(float corner[3], const int on_cube[3], float center) {
    Dice dice = {(uint64_t)((on_cube[0] * 4096 + on_cube[1]) * (int64_t)4096 + on_cube[2])};
    float length = sqrtf((float)(on_cube[0] * on_cube[0] + on_cube[1] * on_cube[1] + on_cube[2] * on_cube[2]));
    float radius = dice_between(&dice, 1.5F, 3);
    for (int axis = 0; axis < 3; axis++) {
        corner[axis] = center + (float)on_cube[axis] / length * radius;
    }
}

static Mesh blob_create(uint32_t count, float center) {
    static const int QUAD[6][2] = {{0, 0}, {1, 0}, {0, 1}, {1, 0}, {1, 1}, {0, 1}};
    int side = 2 + (int)sqrtf((float)count / 12);
    Mesh mesh = {.count = (uint32_t)(12 * side * side)};
    mesh.triangles = calloc(mesh.count, sizeof *mesh.triangles);
    ck_assert_ptr_nonnull(mesh.triangles);
    for (int i = 0; i < 3 * (int)mesh.count; i++) {
        int face = i / 6 % 6;
        int square = i / 36;
        int on_cube[3];
        on_cube[face / 2] = face % 2 ? side : -side;
        on_cube[(face / 2 + 1) % 3] = 2 * (square % side + QUAD[i % 6][0]) - side;
        on_cube[(face / 2 + 2) % 3] = 2 * (square / side + QUAD[i % 6][1]) - side;
        place_on_blob(mesh.triangles[i / 3].positions[i % 3], on_cube, center);
    }
    return mesh;
}

Mesh mesh_create(MeshKind kind, uint32_t count, Dice *dice) {
    if (kind == MESH_BLOB || kind == MESH_FAR_BLOB) {
        return blob_create(count, kind == MESH_BLOB ? 0 : FAR_AWAY);
    }
    Mesh mesh = {calloc(count, sizeof *mesh.triangles), count};
    ck_assert_ptr_nonnull(mesh.triangles);
    for (uint32_t i = 0; i < count; i++) {
        mesh.triangles[i] = loose_triangle(kind, (float)i / (float)count, dice);
    }
    return mesh;
}

// Segments

// Returns a corner, the middle of an edge, or a point inside.
static Point point_on(const MoteTriangle *triangle, Dice *dice) {
    static const float WEIGHTS[][3] = {{1, 0, 0}, {0.5F, 0.5F, 0}, {0.5F, 0.25F, 0.25F}, {0.1F, 0.3F, 0.6F}};
    const float *weights = DICE_PICK(dice, WEIGHTS);
    int first = dice_below(dice, 3);
    Point point = {{0}};
    for (int i = 0; i < 9; i++) {
        point.at[i % 3] += weights[i / 3] * triangle->positions[(first + i / 3) % 3][i % 3];
    }
    return point;
}

LineSegment mesh_aim(Mesh mesh, Dice *dice) {
    static const float REACHES[] = {0, 1, 1, 1, 2, 0.5F, 0x1p-12F, 0x1p20F};
    const MoteTriangle *triangle = &mesh.triangles[dice_below(dice, (int)mesh.count)];
    Point target = point_on(triangle, dice);
    Point other = point_on(&mesh.triangles[dice_below(dice, (int)mesh.count)], dice);
    float size = fabsf(triangle->positions[0][0] - triangle->positions[1][0]);
    float before = DICE_PICK(dice, REACHES);
    float after = DICE_PICK(dice, REACHES);
    bool joins_points = dice_one_in(dice, 3);
    LineSegment segment;
    for (int axis = 0; axis < 3; axis++) {
        float along = joins_points ? target.at[axis] - other.at[axis] : size * (float)(dice_below(dice, 5) - 2);
        segment.from.at[axis] = target.at[axis] - along * before;
        segment.to.at[axis] = dice_one_in(dice, 100) ? wild_float(dice) : target.at[axis] + along * after;
    }
    return segment;
}

// Answers

Crossing mesh_brute_force(Mesh mesh, LineSegment segment) {
    Crossing first = {1, MOTE_NOT_FOUND, 0};
    for (int axis = 0; axis < 3; axis++) {
        mesh.count = isfinite(segment.to.at[axis] - segment.from.at[axis]) ? mesh.count : 0;
    }
    for (uint32_t row = 0; row < mesh.count; row++) {
        uint32_t leaf[TRIANGLE_WORDS] = {row};
        memcpy(leaf + TRIANGLE_CORNERS, mesh.triangles[row].positions, sizeof mesh.triangles[row].positions);
        bool is_finite = true;
        for (int i = TRIANGLE_CORNERS; i < TRIANGLE_WORDS; i++) {
            is_finite &= isfinite(float_of(leaf[i])) != 0;
        }
        if (is_finite) {
            cross_leaf(&first, &segment, leaf, 1);
        }
    }
    return first;
}

void assert_same_crossing(Crossing found, Crossing expected, LineSegment segment, const char *where) {
    const float *from = segment.from.at;
    const float *to = segment.to.at;
    REQUIRE(bits_of(found.fraction) == bits_of(expected.fraction) && found.triangle == expected.triangle &&
                found.side == expected.side,
            "%s: (%a, %a, %a) to (%a, %a, %a) crosses triangle %d at %a from side %g, not %d at %a from %g", where,
            from[0], from[1], from[2], to[0], to[1], to[2], (int)found.triangle, found.fraction, found.side,
            (int)expected.triangle, expected.fraction, expected.side);
}
