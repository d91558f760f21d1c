// Loads an FBX file, and converts it to metres with Y up, as its global settings direct.
#include <math.h>
#include <stdlib.h>

#include "compiler/import/scanner.h"
#include "compiler/import/scenes/scene.h"

// Assimp has no allocation hooks, so its memory is estimated from the size of the file, whose arrays may be compressed.
enum { BYTES_PER_FILE_BYTE = 16, FIXED_BYTES = 1 << 20, OLDEST_VERSION = 7100 };

static const char BINARY_MAGIC[] = "Kaydara FBX Binary  \0\x1a";
static const char PIVOT_TAG[] = "_$AssimpFbx$_";

// Returns the version that the file states, or 0 if it is not FBX. Text must also reach the end of its connections.
static uint64_t read_version(const MemoryFile *file) {
    const char *bytes = file->bytes;
    if (file->size >= sizeof BINARY_MAGIC + 4 && memcmp(bytes, BINARY_MAGIC, sizeof BINARY_MAGIC) == 0) {
        return mote_load_bytes(bytes + sizeof BINARY_MAGIC, 4, false);
    }
    const char *key = strstr(bytes, "FBXVersion:");
    const char *connections = key ? strstr(key, "Connections:") : NULL;
    return connections && strchr(connections, '}') ? strtoull(key + strlen("FBXVersion:"), NULL, 10) : 0;
}

static void run_assimp(Scene *scene) {
    Scanner text = mote_begin_scanning(scene->import);
    MemoryFile *file = mote_new(scene->heap, sizeof *file);
    *file = (MemoryFile){text.at, (size_t)(text.end - text.at)};
    uint64_t version = read_version(file);
    if (version == 0) {
        mote_refuse_scene(scene, "it is not an FBX file, or is damaged or cut short");
    }
    if (version < OLDEST_VERSION) {
        mote_refuse_scene(scene, "it is older than FBX 2011; export it again in a later version");
    }
    mote_charge_for_import(scene->import->compiler, (uint64_t)file->size * BYTES_PER_FILE_BYTE + FIXED_BYTES);
    Map *files = mote_new(scene->heap, sizeof *files);
    *mote_name_entry(scene->heap, files, "scene.fbx") = file;
    mote_run_assimp(scene, "scene.fbx", files);
}

static double read_setting(const Scene *scene, const char *name, double otherwise) {
    const struct aiMetadata *settings = scene->source->mMetaData;
    for (uint32_t i = 0; settings && i < settings->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &settings->mValues[i];
        if (!mote_streq(settings->mKeys[i].data, name)) {
            continue;
        }
        switch (entry->mType) {
        case AI_INT32: return *(const int32_t *)entry->mData;
        case AI_FLOAT: return *(const float *)entry->mData;
        case AI_DOUBLE: return *(const double *)entry->mData;
        default: break;
        }
    }
    return otherwise;
}

// Returns the transform that takes the file's right, up and front to X, Y and Z.
static Affine read_axes(const Scene *scene) {
    static const char *const names[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    Affine axes = {0};
    for (int row = 0; row < 3; row++) {
        double sign = read_setting(scene, names[row][1], 1) < 0 ? -1 : 1;
        for (int column = 0; column < 3; column++) {
            axes.rows[row][column] = read_setting(scene, names[row][0], row) == column ? sign : 0;
        }
    }
    if (mote_affine_determinant(axes) == 0) {
        mote_import_warning(scene->import, "its settings do not name three axes, so the axes are kept as they are");
        return AFFINE_IDENTITY;
    }
    return axes;
}

// Finds the chain of pivots that ends in a node.
static void find_pivots(const Scene *scene, SceneNode *node) {
    const char *prefix = mote_format(scene->heap, "%s%s", node->name, PIVOT_TAG);
    for (uint32_t above = node->rig.parent; above != MOTE_NONE;) {
        const SceneNode *pivot = mote_scene_node(scene, above);
        if (above + node->pivot_count + 1 != node->index || strncmp(pivot->name, prefix, strlen(prefix)) != 0) {
            break;
        }
        if (strstr(pivot->name + strlen(prefix), "Geometric")) {
            node->geometric = mote_affine_multiply(pivot->rig.rest, node->geometric);
        }
        node->pivot_count++;
        above = pivot->rig.parent;
    }
}

void mote_load_fbx(Scene *scene) {
    run_assimp(scene);
    scene->unit = read_setting(scene, "UnitScaleFactor", 1) / 100;
    if (!(scene->unit > 0 && isfinite(scene->unit))) {
        mote_refuse_scene(scene, "its UnitScaleFactor is not a positive number");
    }
    Affine axes = read_axes(scene);
    mote_list_nodes(scene, &axes);
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        find_pivots(scene, mote_scene_node(scene, i));
    }
    for (uint32_t i = 0; i < scene->source->mNumMaterials; i++) {
        struct aiString name = {0};
        aiGetMaterialString(scene->source->mMaterials[i], AI_MATKEY_NAME, &name);
        bool is_default = mote_streq(name.data, AI_DEFAULT_MATERIAL_NAME);
        mote_push(scene->heap, &scene->surface_names, mote_format(scene->heap, "%s", is_default ? "" : name.data));
    }
}
