// A mesh renderer's triangles, for a host that instances them.
#include "mote/streams.h"

#include "backends/packing/packing.h"
#include "vm/mesh.h"

static float mesh_value(const MoteTable *mesh, uint32_t vertex, uint32_t column, uint32_t component) {
    size_t slot = mesh->layout.variables[column + vertex % 3].slot + component;
    return float_of(mesh->data[slot * mesh->capacity + vertex / 3]);
}

size_t mote_renderer_mesh(const MoteEffect *effect, uint32_t renderer, MoteMeshVertex *vertices, size_t capacity) {
    const MoteRenderer *found = mote_effect_renderer(effect, renderer);
    if (!found || found->kind != MOTE_RENDER_MESHES) {
        return 0;
    }
    const MoteTable *mesh = mote_effect_table(effect, found->mesh);
    uint32_t count = 3 * (mesh ? mesh->capacity : PACK_CUBE_TRIANGLES);
    for (uint32_t i = 0; count <= capacity && i < count; i++) {
        MoteMeshVertex *vertex = &vertices[i];
        for (uint32_t c = 0; c < 3; c++) {
            vertex->position[c] = mesh ? mesh_value(mesh, i, MOTE_MESH_POSITION, c) : pack_cube_value(i, c);
            vertex->normal[c] =
                mesh ? mesh_value(mesh, i, MOTE_MESH_NORMAL, c) : pack_cube_value(i, PACK_MESH_NORMAL + c);
        }
        for (uint32_t c = 0; c < 2; c++) {
            vertex->uv[c] = mesh ? mesh_value(mesh, i, MOTE_MESH_UV, c) : pack_cube_value(i, PACK_MESH_UV + c);
        }
    }
    return count;
}
