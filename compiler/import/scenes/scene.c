// The steps of importing a scene, and its tree of nodes.
#include "compiler/import/scenes/scene.h"

#include <math.h>

void mote_refuse_scene(Scene *scene, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *cause = mote_format_list(scene->heap, format, arguments);
    va_end(arguments);
    mote_import_error(scene->import, "%s", cause);
    longjmp(scene->refusal, 1);
}

Affine mote_scene_transform(Scene *scene, const struct aiMatrix4x4 *matrix) {
    Affine transform = {{{matrix->a1, matrix->a2, matrix->a3, matrix->a4 * scene->unit},
                         {matrix->b1, matrix->b2, matrix->b3, matrix->b4 * scene->unit},
                         {matrix->c1, matrix->c2, matrix->c3, matrix->c4 * scene->unit}}};
    for (int i = 0; i < 12; i++) {
        if (!isfinite(transform.rows[i / 4][i % 4])) {
            mote_refuse_scene(scene, "the transform of a node or a bone is not finite");
        }
    }
    return transform;
}

static void add_parts(Scene *scene, const SceneNode *node) {
    for (uint32_t i = 0; i < node->source->mNumMeshes; i++) {
        const struct aiMesh *mesh = scene->source->mMeshes[node->source->mMeshes[i]];
        ScenePart part = {.mesh = mesh, .node = node->index, .surface = mesh->mMaterialIndex};
        mote_push(scene->heap, &scene->parts, mote_copy(scene->heap, &part, sizeof part));
    }
}

static void add_subtree(Scene *scene, const struct aiNode *source, Affine rest, const SceneNode *parent,
                        uint32_t depth) {
    if (depth > MAX_NODE_DEPTH) {
        mote_refuse_scene(scene, "its nodes are nested deeper than the limit of %d", MAX_NODE_DEPTH);
    }
    SceneNode *node = mote_new(scene->heap, sizeof *node);
    *node = (SceneNode){.source = source,
                        .index = scene->nodes.count,
                        .name = source->mName.data,
                        .rig = {rest, parent ? parent->index : MOTE_NONE, MOTE_NONE},
                        .world = parent ? mote_affine_multiply(parent->world, rest) : rest,
                        .geometric = AFFINE_IDENTITY};
    mote_push(scene->heap, &scene->nodes, node);
    SceneNode **first = (SceneNode **)mote_name_entry(scene->heap, &scene->node_of, node->name);
    *first = *first ? *first : node;
    (*first)->shares_name = *first != node;
    add_parts(scene, node);
    for (uint32_t i = 0; i < source->mNumChildren; i++) {
        const struct aiNode *child = source->mChildren[i];
        add_subtree(scene, child, mote_scene_transform(scene, &child->mTransformation), node, depth + 1);
    }
}

void mote_list_nodes(Scene *scene, const Affine *axes) {
    const struct aiNode *root = scene->source->mRootNode;
    add_subtree(scene, root, axes ? *axes : mote_scene_transform(scene, &root->mTransformation), NULL, 0);
}

uint32_t mote_find_scene_node(const Scene *scene, const struct aiString *name) {
    const SceneNode *node = mote_find_name(&scene->node_of, name->data);
    if (node && node->shares_name) {
        mote_import_warning(scene->import, "several nodes are named '%s', and only the first moves; rename the others",
                            mote_storable_name(scene->heap, node->name));
    }
    return node ? node->index : MOTE_NONE;
}

static bool import_scene(Scene *scene) {
    if (scene->is_fbx) {
        mote_load_fbx(scene);
    } else {
        mote_load_gltf(scene);
    }
    mote_mark_animated_nodes(scene);
    mote_bind_parts(scene);
    if (scene->import->table->kind == MOTE_TABLE_POINTS) {
        return mote_store_scene_points(scene);
    }
    if (!mote_store_scene_mesh(scene)) {
        return false;
    }
    mote_name_surfaces(scene->import, scene->surface_names);
    mote_store_joints(scene);
    return true;
}

bool mote_import_scene(const Import *import) {
    Scene scene = {.import = import,
                   .heap = &import->compiler->import_heap,
                   .is_fbx = mote_has_extension(import->path, ".fbx"),
                   .unit = 1};
    if (setjmp(scene.refusal) != 0) {
        return false;
    }
    return import_scene(&scene);
}
