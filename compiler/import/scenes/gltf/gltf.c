// Copies the default scene of a glTF file with its nodes, runs Assimp on the copy, and restores the names.
#include "compiler/import/scenes/gltf/gltf.h"

#include <stdlib.h>

// Extensions that change only how a file is shaded do not matter here.
static void check_extensions(Gltf *gltf) {
    static const char *const understood[] = {
        "KHR_draco_mesh_compression", "KHR_mesh_quantization", "_materials_", "_texture_", "_lights_", "_technique"};
    const json_t *required = json_object_get(gltf->input, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        bool is_understood = !name;
        for (size_t j = 0; !is_understood && j < sizeof understood / sizeof *understood; j++) {
            is_understood = strstr(name, understood[j]) != NULL;
        }
        if (!is_understood) {
            mote_refuse_scene(gltf->scene, "it needs the extension %s; export it without",
                              mote_storable_name(gltf->scene->heap, name));
        }
    }
}

// Nodes

static uint32_t count_nodes(const Gltf *gltf) {
    return (uint32_t)json_array_size(json_object_get(gltf->input, "nodes"));
}

static json_t *copy_of_node(const Gltf *gltf, uint32_t node) {
    return json_array_get(json_object_get(gltf->output, "nodes"), node);
}

// Copies a member that is an array of numbers. If it is absent, the copy gets `otherwise`.
static void copy_vector(Gltf *gltf, Element node, const char *key, size_t width, const double *otherwise,
                        json_t *copy) {
    const json_t *vector = json_object_get(node.json, key);
    for (size_t i = 0; i < width; i++) {
        const json_t *number = json_array_get(vector, i);
        if (vector && (json_array_size(vector) != width || !json_is_number(number))) {
            mote_refuse_scene(gltf->scene, "the '%s' of %s is not %zu numbers", key, node.name, width);
        }
        mote_gltf_append(gltf, copy, key, json_real(vector ? json_number_value(number) : otherwise[i]));
    }
}

// Copies a node and its descendants, and appends its index to the array `key` of `holder`.
static void copy_subtree(Gltf *gltf, uint32_t index, json_t *holder, const char *key, uint32_t depth) {
    Element node = mote_gltf_element(gltf, "nodes", index);
    if (gltf->is_in_scene[index]) {
        mote_refuse_scene(gltf->scene, "%s is in the scene more than once", node.name);
    }
    if (depth == MAX_NODE_DEPTH) {
        mote_refuse_scene(gltf->scene, "its nodes are nested deeper than the limit of %d", MAX_NODE_DEPTH);
    }
    gltf->is_in_scene[index] = true;
    mote_gltf_append(gltf, holder, key, json_integer(index));
    json_t *copy = copy_of_node(gltf, index);
    if (json_object_get(node.json, "matrix")) {
        copy_vector(gltf, node, "matrix", 16, (const double[16]){0}, copy);
    } else {
        copy_vector(gltf, node, "translation", 3, (const double[]){0, 0, 0}, copy);
        copy_vector(gltf, node, "rotation", 4, (const double[]){0, 0, 0, 1}, copy);
        copy_vector(gltf, node, "scale", 3, (const double[]){1, 1, 1}, copy);
    }
    const json_t *children = json_object_get(node.json, "children");
    for (size_t i = 0; i < json_array_size(children); i++) {
        copy_subtree(gltf, mote_gltf_index(gltf, node, json_array_get(children, i), "nodes"), copy, "children",
                     depth + 1);
    }
}

// A file with no scenes gives all its nodes.
static void copy_all_trees(Gltf *gltf, json_t *scene) {
    bool *is_child = mote_new_array(gltf->scene->heap, count_nodes(gltf), sizeof *is_child);
    for (uint32_t i = 0; i < count_nodes(gltf); i++) {
        Element node = mote_gltf_element(gltf, "nodes", i);
        const json_t *children = json_object_get(node.json, "children");
        for (size_t j = 0; j < json_array_size(children); j++) {
            is_child[mote_gltf_index(gltf, node, json_array_get(children, j), "nodes")] = true;
        }
    }
    for (uint32_t i = 0; i < count_nodes(gltf); i++) {
        if (!is_child[i]) {
            copy_subtree(gltf, i, scene, "nodes", 0);
        }
    }
}

static void copy_scene(Gltf *gltf) {
    Heap *heap = gltf->scene->heap;
    gltf->is_in_scene = mote_new_array(heap, count_nodes(gltf), sizeof *gltf->is_in_scene);
    gltf->primitives = mote_new_array(heap, count_nodes(gltf), sizeof *gltf->primitives);
    for (uint32_t i = 0; i < count_nodes(gltf); i++) {
        mote_gltf_append(gltf, gltf->output, "nodes", json_pack("{ss}", "name", mote_format(heap, "%u", i)));
    }
    json_t *copy = mote_gltf_append(gltf, gltf->output, "scenes", json_object());
    if (json_array_size(json_object_get(gltf->input, "scenes")) == 0) {
        copy_all_trees(gltf, copy);
        return;
    }
    Element scene = json_object_get(gltf->input, "scene")
                        ? mote_gltf_follow(gltf, (Element){gltf->input, "the file"}, "scene", "scenes")
                        : mote_gltf_element(gltf, "scenes", 0);
    const json_t *roots = json_object_get(scene.json, "nodes");
    for (size_t i = 0; i < json_array_size(roots); i++) {
        copy_subtree(gltf, mote_gltf_index(gltf, scene, json_array_get(roots, i), "nodes"), copy, "nodes", 0);
    }
}

// Assimp

static void run_assimp(Gltf *gltf) {
    Heap *heap = gltf->scene->heap;
    size_t size = json_dumpb(gltf->output, NULL, 0, JSON_COMPACT);
    char *text = mote_new(heap, size + 1);
    if (size == 0 || json_dumpb(gltf->output, text, size, JSON_COMPACT) != size) {
        longjmp(*heap->escape, ESCAPE_MEMORY);
    }
    *mote_name_entry(heap, &gltf->files, "scene.gltf") = mote_copy(heap, &(MemoryFile){text, size}, sizeof(MemoryFile));
    mote_gltf_expect_memory(gltf, size);
    mote_run_assimp(gltf->scene, "scene.gltf", &gltf->files);
}

// The root that Assimp puts above several nodes is the only one that is not named by a number.
static void restore_names_and_surfaces(Gltf *gltf) {
    Scene *scene = gltf->scene;
    uint32_t next_part = 0;
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        SceneNode *node = mote_scene_node(scene, i);
        char *end = NULL;
        uint32_t index = (uint32_t)strtoul(node->name, &end, 10);
        if (*end) {
            continue;
        }
        node->name = mote_gltf_text(mote_gltf_element(gltf, "nodes", index).json, "name");
        for (uint32_t j = 0; j < gltf->primitives[index].count && j < node->source->mNumMeshes; j++) {
            const Primitive *primitive = gltf->primitives[index].items[j];
            ScenePart *part = scene->parts.items[next_part++];
            part->surface = primitive->surface;
            part->lacks_alpha = primitive->lacks_alpha;
        }
    }
}

static void release_scratch(void *heap) { mote_arena_release(&((Heap *)heap)->arena); }

void mote_load_gltf(Scene *scene) {
    Gltf *gltf = mote_new(scene->heap, sizeof *gltf);
    *gltf = (Gltf){.scene = scene, .scratch = {{.allocator = scene->heap->arena.allocator}, scene->heap->escape}};
    *mote_hold_for_import(scene->import->compiler, release_scratch) = &gltf->scratch;
    mote_open_gltf(gltf);
    check_extensions(gltf);
    const json_t *materials = json_object_get(gltf->input, "materials");
    for (size_t i = 0; i < json_array_size(materials); i++) {
        mote_push(scene->heap, &scene->surface_names, (char *)mote_gltf_text(json_array_get(materials, i), "name"));
    }
    copy_scene(gltf);
    for (uint32_t i = 0; i < count_nodes(gltf); i++) {
        if (gltf->is_in_scene[i]) {
            mote_gltf_copy_mesh(gltf, i, copy_of_node(gltf, i));
        }
    }
    if (scene->import->table->kind == MOTE_TABLE_MESH) {
        mote_gltf_copy_animations(gltf);
    }
    run_assimp(gltf);
    mote_list_nodes(scene, NULL);
    restore_names_and_surfaces(gltf);
}
