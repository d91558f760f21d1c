// A list of triangles. The renderer draws it, and effects read it as a shared asset.
#ifndef ARENA_MESH_H
#define ARENA_MESH_H

#include <mote/mote.h>

#include "vector.h"

// What a triangle is made of. scene.frag and impact.mote have the same numbers.
typedef enum Surface { PAVING, STONE, BRONZE, CINDER, SKY } Surface;

typedef struct Vertex {
    Vector position;
    Vector normal;
    int32_t surface;
    int32_t joints[2];
    float blend; // The weight of the second joint.
} Vertex;

enum { MAX_VERTICES = 3 * 4096 };

typedef struct Mesh {
    Vertex vertices[MAX_VERTICES];
    uint32_t vertex_count;
} Mesh;

// The corners run anticlockwise as seen from the front.
void mesh_add_quad(Mesh *mesh, const Vertex corners[4]);
void mesh_add_flat_quad(Mesh *mesh, Surface surface, const Vector corners[4]);
void mesh_add_box(Mesh *mesh, Surface surface, Vector min, Vector max);

// Makes the mesh what every effect of the world knows by that name.
void mesh_bind(const Mesh *mesh, MoteWorld *world, const char *name);

#endif
