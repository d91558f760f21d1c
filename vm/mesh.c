// Computes the derived columns of a mesh: the normals of its faces, and the alias table that picks a face by its area.
#include "vm/mesh.h"

#include <math.h>

#include "opcodes/dialect_c.h"
#include "vm/effect.h"

#define SLOT(member) (offsetof(MoteTriangle, member) / sizeof(uint32_t))

enum {
    SURFACE = sizeof(MoteTriangle) / sizeof(uint32_t),
    JOINTS = SURFACE + 1,
    WEIGHTS = JOINTS + 3 * 4,
    COLORS = WEIGHTS + 3 * 4,
    MOTIONS = COLORS + 3 * 4,
};

static const MoteVariable COLUMNS[MOTE_MESH_COLUMN_COUNT] = {
    {"Position0", {MOTE_FLOAT, 3}, SLOT(positions[0])},
    {"Position1", {MOTE_FLOAT, 3}, SLOT(positions[1])},
    {"Position2", {MOTE_FLOAT, 3}, SLOT(positions[2])},
    {"Normal0", {MOTE_FLOAT, 3}, SLOT(normals[0])},
    {"Normal1", {MOTE_FLOAT, 3}, SLOT(normals[1])},
    {"Normal2", {MOTE_FLOAT, 3}, SLOT(normals[2])},
    {"UV0", {MOTE_FLOAT, 2}, SLOT(uvs[0])},
    {"UV1", {MOTE_FLOAT, 2}, SLOT(uvs[1])},
    {"UV2", {MOTE_FLOAT, 2}, SLOT(uvs[2])},
    {"Share", {MOTE_FLOAT, 1}, SLOT(reserved[0])},
    {"Alias", {MOTE_INT, 1}, SLOT(reserved[1])},
    {"Surface", {MOTE_INT, 1}, SURFACE},
    {"Joints0", {MOTE_INT, 4}, JOINTS},
    {"Joints1", {MOTE_INT, 4}, JOINTS + 4},
    {"Joints2", {MOTE_INT, 4}, JOINTS + 8},
    {"Weights0", {MOTE_FLOAT, 4}, WEIGHTS},
    {"Weights1", {MOTE_FLOAT, 4}, WEIGHTS + 4},
    {"Weights2", {MOTE_FLOAT, 4}, WEIGHTS + 8},
    {"Color0", {MOTE_FLOAT, 4}, COLORS},
    {"Color1", {MOTE_FLOAT, 4}, COLORS + 4},
    {"Color2", {MOTE_FLOAT, 4}, COLORS + 8},
    {"Motion0", {MOTE_FLOAT, 3}, MOTIONS},
    {"Motion1", {MOTE_FLOAT, 3}, MOTIONS + 3},
    {"Motion2", {MOTE_FLOAT, 3}, MOTIONS + 6},
};

const MoteVariable *mote_mesh_columns(void) { return COLUMNS; }

typedef struct Mesh {
    uint32_t *data;
    uint32_t rows;
    size_t stride;
    double mean_area;
} Mesh;

static uint32_t *word_at(const Mesh *mesh, uint32_t row, uint32_t column, uint32_t component) {
    return mesh->data + (COLUMNS[column].slot + component) * mesh->stride + row;
}

// Returns the face's area, or 0 unless its corners are finite. The length of `normal` is twice the area.
static double measure_face(const Mesh *mesh, uint32_t row, double normal[3]) {
    double edges[2][3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        double first = float_of(*word_at(mesh, row, MOTE_MESH_POSITION, axis));
        edges[0][axis] = float_of(*word_at(mesh, row, MOTE_MESH_POSITION + 1, axis)) - first;
        edges[1][axis] = float_of(*word_at(mesh, row, MOTE_MESH_POSITION + 2, axis)) - first;
    }
    double square = 0;
    for (uint32_t axis = 0; axis < 3; axis++) {
        normal[axis] =
            edges[0][(axis + 1) % 3] * edges[1][(axis + 2) % 3] - edges[0][(axis + 2) % 3] * edges[1][(axis + 1) % 3];
        square += normal[axis] * normal[axis];
    }
    return isfinite(square) ? sqrt(square) / 2 : 0;
}

// Returns the face's area.
static double fill_normals(const Mesh *mesh, uint32_t row) {
    double normal[3];
    double area = measure_face(mesh, row, normal);
    for (uint32_t column = MOTE_MESH_NORMAL; area > 0 && column < MOTE_MESH_UV; column++) {
        bool is_zero = true;
        for (uint32_t axis = 0; axis < 3; axis++) {
            is_zero &= float_of(*word_at(mesh, row, column, axis)) == 0;
        }
        for (uint32_t axis = 0; is_zero && axis < 3; axis++) {
            *word_at(mesh, row, column, axis) = bits_of((float)(normal[axis] / (2 * area) + 0.0));
        }
    }
    return area;
}

// The alias table

// A face, with its area as a multiple of the mean.
typedef struct Face {
    uint32_t row;
    double weight;
} Face;

// Returns the first face from `row` on whose area is above the mean, or with `is_large` false is not. If there is none,
// the returned row is `mesh->rows`.
static Face next_face(const Mesh *mesh, uint32_t row, bool is_large) {
    for (; row < mesh->rows; row++) {
        double normal[3];
        double weight = measure_face(mesh, row, normal) / mesh->mean_area;
        if ((weight > 1) == is_large) {
            return (Face){row, weight};
        }
    }
    return (Face){mesh->rows, 0};
}

// Every row is picked equally often, so a small face hands the rest of its picks to a large one.
static void set_alias(const Mesh *mesh, Face small, Face *large) {
    *word_at(mesh, small.row, MOTE_MESH_SHARE, 0) = bits_of((float)small.weight);
    *word_at(mesh, small.row, MOTE_MESH_ALIAS, 0) = large->row;
    large->weight -= 1 - small.weight;
}

// Sweeps once over the small faces and once over the large ones, so it needs no work lists. A large face that falls
// below the mean is paired with the next large one.
static void pair_faces(const Mesh *mesh) {
    Face large = next_face(mesh, 0, true);
    Face small = next_face(mesh, 0, false);
    while (large.row < mesh->rows && small.row < mesh->rows) {
        set_alias(mesh, small, &large);
        small = next_face(mesh, small.row + 1, false);
        while (large.row < mesh->rows && large.weight < 1) {
            Face spent = large;
            large = next_face(mesh, spent.row + 1, true);
            if (large.row < mesh->rows) {
                set_alias(mesh, spent, &large);
            }
        }
    }
}

double mote_mesh_complete(uint32_t *data, uint32_t rows, size_t stride) {
    Mesh mesh = {.rows = rows, .stride = stride};
    mesh.data = data;
    double total = 0;
    for (uint32_t row = 0; row < rows; row++) {
        total += fill_normals(&mesh, row);
        *word_at(&mesh, row, MOTE_MESH_SHARE, 0) = bits_of(1);
        *word_at(&mesh, row, MOTE_MESH_ALIAS, 0) = row;
    }
    if (total > 0) {
        mesh.mean_area = total / rows;
        pair_faces(&mesh);
    }
    return total;
}
