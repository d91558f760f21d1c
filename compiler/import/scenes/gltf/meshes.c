// Copies the meshes and skins of a glTF file.
#include "compiler/import/scenes/gltf/gltf.h"

enum { MODE_POINTS = 0, MODE_TRIANGLES = 4, MODE_TRIANGLE_FAN = 6, MAX_WEIGHT_SETS = 8 };
// What Assimp allocates for a vertex, for an index, and for each joint of each primitive.
enum { BYTES_PER_VERTEX = 160, BYTES_PER_INDEX = 48, BYTES_PER_BONE = 1280 };

static const char DRACO[] = "KHR_draco_mesh_compression";

// The state of copying one primitive.
typedef struct PrimitiveCopy {
    Gltf *gltf;
    Element source;
    Element draco; // Its `json` is NULL unless the primitive is compressed.
    json_t *copy;
    json_t *attributes;
    json_t *draco_attributes;
    uint32_t vertex_count;
} PrimitiveCopy;

static bool has_attribute(Element primitive, const char *name) {
    return json_object_get(json_object_get(primitive.json, "attributes"), name) != NULL;
}

// Returns an accessor of zeros if the primitive lacks the attribute.
static Accessor copy_attribute(PrimitiveCopy *primitive, Usage usage) {
    Gltf *gltf = primitive->gltf;
    if (!has_attribute(primitive->source, usage.key)) {
        return (Accessor){0};
    }
    Element attributes = mote_gltf_member(primitive->source, "attributes");
    uint32_t draco_id = mote_gltf_number(gltf, mote_gltf_member(primitive->draco, "attributes"), usage.key, MOTE_NONE);
    Accessor accessor = draco_id == MOTE_NONE ? mote_gltf_copy_accessor(gltf, attributes, usage)
                                              : mote_gltf_declare_accessor(gltf, attributes, usage);
    if (draco_id != MOTE_NONE) {
        mote_gltf_set(gltf, primitive->draco_attributes, usage.key, json_integer(draco_id));
    }
    if (primitive->vertex_count > 0 && accessor.count != primitive->vertex_count) {
        mote_refuse_scene(gltf->scene, "%s has %u positions, but %u of %s", primitive->source.name,
                          primitive->vertex_count, accessor.count, usage.key);
    }
    primitive->vertex_count = accessor.count;
    mote_gltf_set(gltf, primitive->attributes, usage.key, json_integer(accessor.index));
    return accessor;
}

static void copy_weights(PrimitiveCopy *primitive, uint32_t joint_count) {
    Scene *scene = primitive->gltf->scene;
    for (uint32_t set = 0; set < MAX_WEIGHT_SETS; set++) {
        const char *joints = mote_format(scene->heap, "JOINTS_%u", set);
        const char *weights = mote_format(scene->heap, "WEIGHTS_%u", set);
        if (!has_attribute(primitive->source, joints) || !has_attribute(primitive->source, weights)) {
            return;
        }
        copy_attribute(primitive, (Usage){weights, 4, 4, GLTF_FLOAT});
        double largest = copy_attribute(primitive, (Usage){joints, 4, 4, GLTF_UNSIGNED_SHORT}).largest;
        if (largest >= joint_count) {
            mote_import_warning(scene->import, "in %s, the weights of joint %.0f are left out, since its skin has %u",
                                primitive->source.name, largest, joint_count);
        }
    }
}

static void copy_faces(PrimitiveCopy *primitive, uint32_t mode) {
    Gltf *gltf = primitive->gltf;
    uint32_t count = primitive->vertex_count;
    if (mode != MODE_POINTS && json_object_get(primitive->source.json, "indices")) {
        // Assimp loses Draco's indices unless it has to narrow them.
        if (primitive->draco.json && primitive->vertex_count > UINT16_MAX) {
            mote_refuse_scene(gltf->scene,
                              "%s has more than the %d vertices that can be read from Draco; export it uncompressed",
                              primitive->source.name, UINT16_MAX);
        }
        Usage usage = {"indices", 1, 1, primitive->draco.json ? GLTF_UNSIGNED_SHORT : GLTF_UNSIGNED_INT};
        Accessor indices = primitive->draco.json ? mote_gltf_declare_accessor(gltf, primitive->source, usage)
                                                 : mote_gltf_copy_accessor(gltf, primitive->source, usage);
        if (indices.largest >= primitive->vertex_count) {
            mote_refuse_scene(gltf->scene, "%s has the vertex index %.0f, but there are %u, counted from 0",
                              primitive->source.name, indices.largest, primitive->vertex_count);
        }
        mote_gltf_set(gltf, primitive->copy, "indices", json_integer(indices.index));
        count = indices.count;
    }
    if (mode != MODE_POINTS && (count < 3 || (mode == MODE_TRIANGLES && count % 3 != 0))) {
        mote_refuse_scene(gltf->scene, "%s has %u corners, which do not make whole triangles", primitive->source.name,
                          count);
    }
    mote_gltf_set(gltf, primitive->copy, "mode", json_integer(mode));
    mote_gltf_expect_memory(gltf,
                            (uint64_t)primitive->vertex_count * BYTES_PER_VERTEX + (uint64_t)count * BYTES_PER_INDEX);
}

static void begin_draco(PrimitiveCopy *primitive) {
    Gltf *gltf = primitive->gltf;
    uint32_t view = mote_gltf_add_view(gltf, mote_gltf_view(gltf, primitive->draco));
    json_t *extensions = mote_gltf_set(gltf, primitive->copy, "extensions", json_object());
    json_t *draco = mote_gltf_set(gltf, extensions, DRACO, json_pack("{si}", "bufferView", (int)view));
    primitive->draco_attributes = mote_gltf_set(gltf, draco, "attributes", json_object());
    mote_gltf_set(gltf, gltf->output, "extensionsUsed", json_pack("[s]", DRACO));
    mote_gltf_set(gltf, gltf->output, "extensionsRequired", json_pack("[s]", DRACO));
}

// A primitive without a material has the number after those of the materials.
static uint32_t surface_of(Gltf *gltf, Element primitive) {
    const json_t *material = json_object_get(primitive.json, "material");
    if (material) {
        return mote_gltf_index(gltf, primitive, material, "materials");
    }
    uint32_t surface = (uint32_t)json_array_size(json_object_get(gltf->input, "materials"));
    if (gltf->scene->surface_names.count == surface) {
        mote_push(gltf->scene->heap, &gltf->scene->surface_names, (char *)"");
    }
    return surface;
}

// Returns the mode that a primitive has in the output, or MOTE_NONE if it is left out.
static uint32_t choose_mode(Gltf *gltf, Element source, bool is_compressed) {
    const Import *import = gltf->scene->import;
    uint32_t mode = mote_gltf_number(gltf, source, "mode", MODE_TRIANGLES);
    if (mode > MODE_TRIANGLE_FAN) {
        mote_refuse_scene(gltf->scene, "%s has the unknown mode %u", source.name, mode);
    }
    if (!has_attribute(source, "POSITION")) {
        mote_import_warning(import, "primitives without positions are left out");
        return MOTE_NONE;
    }
    if (import->table->kind == MOTE_TABLE_POINTS && !is_compressed) {
        return MODE_POINTS;
    }
    if (mode < MODE_TRIANGLES) {
        mote_import_warning(import, "lines and points are left out");
        return MOTE_NONE;
    }
    return mode;
}

static void copy_primitive(Gltf *gltf, Element source, uint32_t joint_count, json_t *mesh, List *primitives) {
    PrimitiveCopy primitive = {gltf, source, .draco = mote_gltf_member(mote_gltf_member(source, "extensions"), DRACO)};
    uint32_t mode = choose_mode(gltf, source, primitive.draco.json != NULL);
    if (mode == MOTE_NONE) {
        return;
    }
    if (json_array_size(json_object_get(source.json, "targets")) > 0) {
        mote_import_warning(gltf->scene->import, "morph targets are left out");
    }
    primitive.copy = mote_gltf_append(gltf, mesh, "primitives", json_object());
    primitive.attributes = mote_gltf_set(gltf, primitive.copy, "attributes", json_object());
    if (primitive.draco.json) {
        begin_draco(&primitive);
    }
    copy_attribute(&primitive, (Usage){"POSITION", 3, 3, GLTF_FLOAT});
    copy_attribute(&primitive, (Usage){"NORMAL", 3, 3, GLTF_FLOAT});
    copy_attribute(&primitive, (Usage){"TEXCOORD_0", 2, 2, GLTF_FLOAT});
    Primitive note = {surface_of(gltf, source),
                      copy_attribute(&primitive, (Usage){"COLOR_0", 3, 4, GLTF_FLOAT}).width == 3};
    mote_push(gltf->scene->heap, primitives, mote_copy(gltf->scene->heap, &note, sizeof note));
    if (joint_count > 0) {
        copy_weights(&primitive, joint_count);
        mote_gltf_expect_memory(gltf, (uint64_t)joint_count * BYTES_PER_BONE);
    }
    copy_faces(&primitive, mode);
}

// Skins

// Inverse bind matrices are optional in glTF, but not to Assimp.
static Accessor copy_inverse_binds(Gltf *gltf, Element skin, uint32_t count) {
    if (json_object_get(skin.json, "inverseBindMatrices")) {
        return mote_gltf_copy_accessor(gltf, skin, (Usage){"inverseBindMatrices", 16, 16, GLTF_FLOAT});
    }
    Numbers matrices = {mote_new_array(&gltf->scratch, count, 16 * sizeof(double)), count, 16};
    for (size_t i = 0; i < (size_t)count * 16; i++) {
        matrices.values[i] = i % 16 % 5 == 0;
    }
    return mote_gltf_add_accessor(gltf, matrices, GLTF_FLOAT);
}

// Returns the number of joints.
static uint32_t copy_skin(Gltf *gltf, Element skin, json_t *node) {
    const json_t *joints = json_object_get(skin.json, "joints");
    uint32_t count = (uint32_t)json_array_size(joints);
    if (count == 0) {
        mote_refuse_scene(gltf->scene, "%s has no joints", skin.name);
    }
    Accessor matrices = copy_inverse_binds(gltf, skin, count);
    if (matrices.count < count) {
        mote_refuse_scene(gltf->scene, "%s has %u joints, but %u inverse bind matrices", skin.name, count,
                          matrices.count);
    }
    mote_gltf_set(gltf, node, "skin", json_integer(mote_gltf_next_index(gltf, "skins")));
    json_t *copy =
        mote_gltf_append(gltf, gltf->output, "skins", json_pack("{si}", "inverseBindMatrices", (int)matrices.index));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t joint = mote_gltf_index(gltf, skin, json_array_get(joints, i), "nodes");
        if (!gltf->is_in_scene[joint]) {
            mote_refuse_scene(gltf->scene, "joint %u of %s is not in the scene", i, skin.name);
        }
        mote_gltf_append(gltf, copy, "joints", json_integer(joint));
    }
    return count;
}

void mote_gltf_copy_mesh(Gltf *gltf, uint32_t node, json_t *copy) {
    Element source = mote_gltf_element(gltf, "nodes", node);
    if (!json_object_get(source.json, "mesh")) {
        return;
    }
    if (mote_gltf_member(mote_gltf_member(source, "extensions"), "EXT_mesh_gpu_instancing").json) {
        mote_import_warning(gltf->scene->import, "the copies of EXT_mesh_gpu_instancing are left out");
    }
    bool has_skin = json_object_get(source.json, "skin") != NULL;
    uint32_t joint_count = has_skin ? copy_skin(gltf, mote_gltf_follow(gltf, source, "skin", "skins"), copy) : 0;
    Element mesh = mote_gltf_follow(gltf, source, "mesh", "meshes");
    const json_t *primitives = json_object_get(mesh.json, "primitives");
    mote_gltf_set(gltf, copy, "mesh", json_integer(mote_gltf_next_index(gltf, "meshes")));
    json_t *mesh_copy = mote_gltf_append(gltf, gltf->output, "meshes", json_object());
    for (size_t i = 0; i < json_array_size(primitives); i++) {
        copy_primitive(gltf, (Element){json_array_get(primitives, i), mesh.name}, joint_count, mesh_copy,
                       &gltf->primitives[node]);
    }
}
