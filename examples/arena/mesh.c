// Builds meshes from quads, and hands them to Mote.
#include "mesh.h"

#include <stdlib.h>
#include <string.h>

#include "support.h"

void mesh_add_quad(Mesh *mesh, const Vertex corners[4]) {
    static const int order[] = {0, 1, 2, 0, 2, 3};
    check(mesh->vertex_count + COUNT_OF(order) <= MAX_VERTICES, "a mesh has too many triangles");
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        mesh->vertices[mesh->vertex_count++] = corners[order[i]];
    }
}

void mesh_add_flat_quad(Mesh *mesh, Surface surface, const Vector corners[4]) {
    Vector normal = perpendicular(toward(corners[0], corners[2]), toward(corners[1], corners[3]));
    Vertex vertices[4];
    for (size_t i = 0; i < 4; i++) {
        vertices[i] = (Vertex){corners[i], normal, .surface = (int32_t)surface};
    }
    mesh_add_quad(mesh, vertices);
}

void mesh_add_box(Mesh *mesh, Surface surface, Vector min, Vector max) {
    // The bits of a corner's number choose its x, y and z.
    static const int faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    for (size_t face = 0; face < 6; face++) {
        Vector corners[4];
        for (size_t i = 0; i < 4; i++) {
            int bits = faces[face][i];
            corners[i] = (Vector){bits & 1 ? max.x : min.x, bits & 2 ? max.y : min.y, bits & 4 ? max.z : min.z};
        }
        mesh_add_flat_quad(mesh, surface, corners);
    }
}

void mesh_bind(const Mesh *mesh, MoteWorld *world, const char *name) {
    uint32_t count = mesh->vertex_count / 3;
    MoteTriangle *triangles = allocate_zeroed(count * sizeof *triangles);
    MoteTriangleSkin *skins = allocate_zeroed(count * sizeof *skins);
    int32_t *surfaces = allocate_zeroed(count * sizeof *surfaces);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const Vertex *vertex = &mesh->vertices[i];
        memcpy(triangles[i / 3].positions[i % 3], &vertex->position, sizeof vertex->position);
        memcpy(triangles[i / 3].normals[i % 3], &vertex->normal, sizeof vertex->normal);
        memcpy(skins[i / 3].joints[i % 3], vertex->joints, sizeof vertex->joints);
        skins[i / 3].weights[i % 3][0] = 1 - vertex->blend;
        skins[i / 3].weights[i % 3][1] = vertex->blend;
        surfaces[i / 3] = vertex->surface;
    }
    MoteError error;
    MoteAssetDesc desc = {MOTE_TABLE_MESH, {count, 1, 1}, triangles, .surfaces = surfaces, .skins = skins};
    MoteAsset *asset = mote_asset_create(&desc, &error);
    check(asset && mote_world_bind_asset(world, name, asset, &error), error.message);
    mote_asset_release(asset); // The world has its own reference.
    free(triangles);
    free(skins);
    free(surfaces);
}
