// Meshes and segments for the tests of `raycast`, and its answer by brute force.
#ifndef MOTE_TESTS_BACKENDS_RAYCAST_MESHES_H
#define MOTE_TESTS_BACKENDS_RAYCAST_MESHES_H

#include "mote/effect.h"
#include "opcodes/lanes_scalar.h"
#include "opcodes/operators.h"
#include "opcodes/raycast.h"
#include "tests/support/dice.h"

typedef struct Mesh {
    MoteTriangle *triangles; // The caller frees them.
    uint32_t count;
} Mesh;

typedef enum MeshKind {
    MESH_SOUP,        // Triangles of many sizes, anywhere.
    MESH_LATTICE,     // Corners at a few whole numbers, so that many triangles touch, overlap or have no area.
    MESH_BLOB,        // A closed and concave surface around the origin, from 1 to 3 away.
    MESH_FAR_BLOB,    // The same around FAR_AWAY on each axis, where floats are coarse.
    MESH_IDENTICAL,   // One triangle many times.
    MESH_EXPONENTIAL, // Triangles that grow and move out by a fixed ratio, over the whole range of floats.
    MESH_WILD,        // Any bits at all, with infinities and NaNs.
    MESH_KIND_COUNT
} MeshKind;

enum { FAR_AWAY = 30000 };

// The mesh has about `count` triangles.
Mesh mesh_create(MeshKind kind, uint32_t count, Dice *dice);
// Returns a segment that is likely to meet the mesh, and often does so at a corner or an edge.
LineSegment mesh_aim(Mesh mesh, Dice *dice);

// Tests each triangle by itself, with no hierarchy.
Crossing mesh_brute_force(Mesh mesh, LineSegment segment);
// Fails the test unless the two have the same bits.
void assert_same_crossing(Crossing found, Crossing expected, LineSegment segment, const char *where);

#endif
