// Flattens the parts of a scene into the rows of a mesh or of a point cloud.
#include <math.h>

#include "compiler/import/faces.h"
#include "compiler/import/scenes/scene.h"
#include "opcodes/dialect_c.h"

// Vertices

static void place_vertex(Scene *scene, const ScenePart *part, const Affine *for_normals, uint32_t index,
                         Corner *vertex) {
    const struct aiMesh *mesh = part->mesh;
    struct aiVector3D from = mesh->mVertices[index];
    double position[3];
    mote_affine_apply(&part->placement, (double[]){from.x * scene->unit, from.y * scene->unit, from.z * scene->unit},
                      position);
    double normal[3];
    from = mesh->mNormals ? mesh->mNormals[index] : (struct aiVector3D){0};
    mote_affine_apply(for_normals, (double[]){from.x, from.y, from.z}, normal);
    bool has_normal = mote_scale_to_unit(normal, 3);
    for (int axis = 0; axis < 3; axis++) {
        vertex->position[axis] = (float)(position[axis] + 0.0);
        vertex->normal[axis] = has_normal ? (float)(normal[axis] + 0.0) : 0;
        if (!isfinite(vertex->position[axis])) {
            mote_refuse_scene(scene, "a vertex of the node '%s' is not finite",
                              mote_storable_name(scene->heap, mote_scene_node(scene, part->node)->name));
        }
    }
}

// glTF's colours are linear by definition.
static void color_vertex(const Scene *scene, const ScenePart *part, uint32_t index, Corner *vertex) {
    struct aiColor4D from = part->mesh->mColors[0] ? part->mesh->mColors[0][index] : (struct aiColor4D){1, 1, 1, 1};
    mote_color_corner(vertex, (double[]){from.r, from.g, from.b, part->lacks_alpha ? 1 : from.a},
                      scene->is_fbx && scene->import->settings.srgb);
}

// Returns the vertices of a part in the asset's space, with no weights. They last until the next call.
static Corner *read_vertices(Scene *scene, const ScenePart *part) {
    const struct aiMesh *mesh = part->mesh;
    Heap *scratch = &scene->import->compiler->file_heap; // Assimp has no more use for the file.
    mote_arena_release(&scratch->arena);
    Corner *vertices = mote_new_array(scratch, mesh->mNumVertices, sizeof *vertices);
    Affine for_normals = mote_affine_for_normals(part->placement);
    for (uint32_t i = 0; i < mesh->mNumVertices; i++) {
        place_vertex(scene, part, &for_normals, i, &vertices[i]);
        color_vertex(scene, part, i, &vertices[i]);
        if (mesh->mTextureCoords[0]) {
            vertices[i].uv[0] = mesh->mTextureCoords[0][i].x;
            vertices[i].uv[1] = mesh->mTextureCoords[0][i].y;
        }
    }
    if (mesh->mNumAnimMeshes > 0) {
        mote_import_warning(scene->import, "morph targets are left out");
    }
    return vertices;
}

// Weights

// Inserts a weight among those of a vertex, which are in descending order. Returns the one that no longer fits, or 0.
static float insert_weight(Corner *vertex, uint32_t joint, float weight) {
    for (int i = 0; i < INFLUENCES; i++) {
        if (weight > vertex->weights[i]) {
            uint32_t displaced_joint = vertex->joints[i];
            float displaced_weight = vertex->weights[i];
            vertex->joints[i] = joint;
            vertex->weights[i] = weight;
            joint = displaced_joint;
            weight = displaced_weight;
        }
    }
    return weight;
}

static void add_weights(Scene *scene, const ScenePart *part, uint32_t bone, Corner *vertices) {
    const struct aiBone *source = part->mesh->mBones[bone];
    for (uint32_t i = 0; i < source->mNumWeights; i++) {
        struct aiVertexWeight entry = source->mWeights[i];
        if (entry.mVertexId >= part->mesh->mNumVertices || !isfinite(entry.mWeight)) {
            mote_refuse_scene(scene, "a weight of its skin is not finite, or has no vertex");
        }
        if (insert_weight(&vertices[entry.mVertexId], part->joints[bone], entry.mWeight) > 0) {
            mote_import_warning(scene->import, "a vertex with more than %d weights keeps the largest %d", INFLUENCES,
                                INFLUENCES);
        }
    }
}

static void weigh_vertices(Scene *scene, const ScenePart *part, Corner *vertices) {
    for (uint32_t bone = 0; bone < part->mesh->mNumBones; bone++) {
        add_weights(scene, part, bone, vertices);
    }
    bool is_carried = part->mesh->mNumBones == 0 && part->joints;
    for (Corner *vertex = vertices; vertex < vertices + part->mesh->mNumVertices; vertex++) {
        if (vertex->weights[0] == 0) {
            insert_weight(vertex, is_carried ? *part->joints : mote_static_joint(scene), 1);
        }
        double sum = (double)vertex->weights[0] + vertex->weights[1] + vertex->weights[2] + vertex->weights[3];
        for (int i = 0; i < INFLUENCES; i++) {
            vertex->weights[i] = (float)(vertex->weights[i] / sum);
        }
    }
}

// Meshes

static bool add_faces(Scene *scene, const ScenePart *part, Faces *faces) {
    Corner *vertices = read_vertices(scene, part);
    if (scene->joints.count > 0) {
        weigh_vertices(scene, part, vertices);
    }
    bool is_mirrored = mote_affine_determinant(part->placement) < 0;
    faces->surface = part->surface;
    for (const struct aiFace *face = part->mesh->mFaces; face < part->mesh->mFaces + part->mesh->mNumFaces; face++) {
        for (uint32_t i = 0; i < face->mNumIndices; i++) {
            uint32_t index = face->mIndices[is_mirrored && i > 0 ? face->mNumIndices - i : i];
            if (index >= part->mesh->mNumVertices) {
                mote_refuse_scene(scene, "a face has the vertex index %u, but there are %u", index,
                                  part->mesh->mNumVertices);
            }
            *mote_add_corner(faces) = vertices[index];
        }
        if (!mote_end_face(faces)) {
            return false;
        }
    }
    return true;
}

bool mote_store_scene_mesh(Scene *scene) {
    Faces faces = {.import = scene->import, .keeps_all_columns = scene->joints.count > 0};
    for (uint32_t i = 0; i < scene->parts.count; i++) {
        faces.keeps_all_columns |= ((const ScenePart *)scene->parts.items[i])->mesh->mColors[0] != NULL;
    }
    for (uint32_t i = 0; i < scene->parts.count; i++) {
        if (!add_faces(scene, scene->parts.items[i], &faces)) {
            return false;
        }
    }
    return mote_end_mesh(&faces);
}

// Points

// Assimp gives each corner of an FBX face a vertex of its own, so there only the first at each position is kept.
static void add_points(Scene *scene, const ScenePart *part, Map *positions, List *points) {
    Corner *vertices = read_vertices(scene, part);
    for (Corner *vertex = vertices; vertex < vertices + part->mesh->mNumVertices; vertex++) {
        void *unique = NULL;
        void **point =
            scene->is_fbx ? mote_map_entry(scene->heap, positions, vertex->position, sizeof vertex->position) : &unique;
        if (!*point) {
            vertex->uv[1] = 1 - vertex->uv[1];
            *point = mote_copy(scene->heap, vertex, sizeof *vertex);
            mote_push(scene->heap, points, *point);
        }
    }
}

bool mote_store_scene_points(Scene *scene) {
    static const MoteVariable columns[] = {{"position", {MOTE_FLOAT, 3}, 0},
                                           {"normal", {MOTE_FLOAT, 3}, 0},
                                           {"uv", {MOTE_FLOAT, 2}, 0},
                                           {"color", {MOTE_FLOAT, 4}, 0}};
    enum { COLUMNS = sizeof columns / sizeof *columns };
    Map positions = {0};
    List points = {0};
    for (uint32_t i = 0; i < scene->parts.count && points.count <= MOTE_MAX_ROWS; i++) {
        add_points(scene, scene->parts.items[i], &positions, &points);
    }
    if (points.count == 0) {
        mote_refuse_scene(scene, "it has no vertices");
    }
    uint32_t *data = mote_allocate_asset(scene->import, 1, (uint32_t[]){points.count, 1, 1}, columns, COLUMNS);
    for (uint32_t row = 0; data && row < points.count; row++) {
        const Corner *point = points.items[row];
        const float *const values[COLUMNS] = {point->position, point->normal, point->uv, point->color};
        for (size_t column = 0, slot = 0; column < COLUMNS; column++) {
            for (uint32_t i = 0; i < columns[column].type.width; i++) {
                data[slot++ * points.count + row] = bits_of(values[column][i]);
            }
        }
    }
    for (size_t column = 1; column < COLUMNS; column++) {
        mote_make_column_optional(scene->import, columns[column].name);
    }
    return data != NULL;
}
