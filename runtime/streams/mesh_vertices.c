// A mesh renderer's triangles, for a host that instances them.
#include "mote/streams.h"

#include "backends/packing/packing.h"
#include "vm/mesh.h"

// Returns float number `which` of a MoteMeshVertex: the position, the normal, and then the UV.
static float vertex_value(const MoteTable *mesh, uint32_t vertex, uint32_t which) {
    size_t slot = mesh->layout.variables[MOTE_MESH_POSITION + which / 3 * 3 + vertex % 3].slot + which % 3;
    return float_of(mesh->data[slot * mesh->capacity + vertex / 3]);
}

// With no mesh, it gives the cube.
static size_t write_vertices(const MoteTable *mesh, MoteMeshVertex *vertices, size_t capacity) {
    uint32_t count = 3 * (mesh ? mesh->capacity : PACK_CUBE_TRIANGLES);
    for (uint32_t i = 0; count <= capacity && i < count; i++) {
        float values[PACK_MESH_FLOATS];
        _Static_assert(sizeof values == sizeof *vertices,
                       "a vertex has the floats that packing uses, in the same order");
        for (uint32_t which = 0; which < PACK_MESH_FLOATS; which++) {
            values[which] = mesh ? vertex_value(mesh, i, which) : pack_cube_value(i, which);
        }
        memcpy(&vertices[i], values, sizeof values);
    }
    return count;
}

size_t mote_table_mesh(const MoteTable *mesh, MoteMeshVertex *vertices, size_t capacity) {
    return mesh && mesh->kind == MOTE_TABLE_MESH ? write_vertices(mesh, vertices, capacity) : 0;
}

size_t mote_renderer_mesh(const MoteEffect *effect, uint32_t renderer, MoteMeshVertex *vertices, size_t capacity) {
    const MoteRenderer *found = mote_effect_renderer(effect, renderer);
    return found && found->kind == MOTE_RENDER_MESHES
               ? write_vertices(mote_effect_table(effect, found->mesh), vertices, capacity)
               : 0;
}
