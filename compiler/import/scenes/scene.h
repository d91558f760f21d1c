// Imports glTF and FBX files through Assimp.
//
// Each format hands Assimp files in memory, and then corrects the scene that comes back. From there on both are treated
// alike: the meshes are bound to joints, and flattened into one table. Assimp's post-processing is not used.
//
// A flaw in the file ends the import through mote_refuse_scene, so no function here returns a status. Whatever a
// library has allocated is registered with mote_hold_for_import.
#ifndef MOTE_COMPILER_IMPORT_SCENES_SCENE_H
#define MOTE_COMPILER_IMPORT_SCENES_SCENE_H

#include <assimp/scene.h>

#include "compiler/import/import.h"
#include "compiler/import/rig.h"

enum { MAX_NODE_DEPTH = 1024 };

typedef struct SceneNode {
    const struct aiNode *source;
    uint32_t index;
    const char *name; // The name that the artist knows.
    RigNode rig;
    Affine world; // From the node's space to the scene's, at rest.
    bool is_animated;
    bool shares_name; // A later node has the same name in Assimp's scene.

    // Assimp spreads an FBX node that has pivots over a chain of nodes, of which the last has its name.
    uint32_t pivot_count; // For that last node, the number of the others, which come just before it.
    Affine geometric;     // The part of `world` that FBX applies to a node's mesh, and not to its children or clusters.
} SceneNode;

// A mesh of one material, at one node.
typedef struct ScenePart {
    const struct aiMesh *mesh;
    uint32_t node;
    uint32_t surface;
    bool lacks_alpha;

    // mote_bind_parts fills in these members.
    Affine placement; // From the mesh's space to the asset's.
    uint32_t *joints; // The joint for each of the mesh's bones. Without bones, the one that the mesh follows, or NULL.
} ScenePart;

typedef struct SceneJoint {
    uint32_t index;
    uint32_t node; // It is MOTE_NONE for the joint of all that never moves.
    Affine inverse_bind;
} SceneJoint;

typedef struct Scene {
    const Import *import;
    Heap *heap; // It lasts until the end of the import.
    jmp_buf refusal;
    bool is_fbx;

    const struct aiScene *source;
    double unit;   // The metres in a unit of the file. Every transform here is already in metres.
    List nodes;    // The SceneNodes, each before its children.
    Map node_of;   // The first SceneNode with each name in Assimp's scene.
    List parts;    // The SceneParts, in the order of their nodes.
    List joints;   // The SceneJoints.
    Map joints_of; // For the index of a node, a List of its SceneJoints.
    List surface_names;
} Scene;

static inline SceneNode *mote_scene_node(const Scene *scene, uint32_t index) { return scene->nodes.items[index]; }

// scene.c

// Reports an error like mote_import_error, and ends the import.
MOTE_PRINTF(2) _Noreturn void mote_refuse_scene(Scene *scene, const char *format, ...);
// Converts one of Assimp's matrices to metres.
Affine mote_scene_transform(Scene *scene, const struct aiMatrix4x4 *matrix);
// Lists the nodes and parts of `source`. `axes` replaces the transform of its root, unless it is NULL.
void mote_list_nodes(Scene *scene, const Affine *axes);
// Returns the node that a bone or a channel names, or MOTE_NONE.
uint32_t mote_find_scene_node(const Scene *scene, const struct aiString *name);

// assimp.c

typedef struct MemoryFile {
    const void *bytes;
    size_t size;
} MemoryFile;

// Sets `source` to what Assimp makes of a document. `files` has the MemoryFile for each name that it may open.
void mote_run_assimp(Scene *scene, const char *document, Map *files);

// fbx.c and gltf/gltf.c. These fill in `source`, the nodes, the parts and the names of the surfaces.

void mote_load_fbx(Scene *scene);
void mote_load_gltf(Scene *scene);

// joints.c

// Chooses the joints, and gives each part its own and its placement.
void mote_bind_parts(Scene *scene);
// Returns the joint that never moves, which is added if there is none yet.
uint32_t mote_static_joint(Scene *scene);
// Gives the table its skeleton, and the imported asset its joints and rig.
void mote_store_joints(Scene *scene);

// clips.c

void mote_mark_animated_nodes(Scene *scene);
// Gives the imported asset its clips, and returns their channels as a MoteRig holds them.
const Channel *const *mote_store_clips(Scene *scene);

// geometry.c

bool mote_store_scene_mesh(Scene *scene);
bool mote_store_scene_points(Scene *scene);

#endif
