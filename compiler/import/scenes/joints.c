// Binds the parts of a scene to joints, so that one skinned mesh stands for all of them.
//
// In the file, a vertex v is at `world * offset * v`, where `world` is the transform of a bone's node and `offset`
// comes with the bone. The asset stores `placement * v`, so the bone's joint has the inverse bind matrix `offset *
// inverse(placement)`. Parts share a joint where that matrix is the same, and a part's placement is chosen so that it
// is.
#include "compiler/import/scenes/scene.h"
#include "opcodes/dialect_c.h"
#include "vm/fixed_columns.h"

enum { MAX_JOINTS = 1 << 16 };

static SceneJoint *joint_at(const Scene *scene, uint32_t index) { return scene->joints.items[index]; }

// Returns the joint that follows a node with this inverse bind matrix, which is added if there is none.
static uint32_t require_joint(Scene *scene, uint32_t node, Affine inverse_bind) {
    List **known = (List **)mote_map_entry(scene->heap, &scene->joints_of, &node, sizeof node);
    *known = *known ? *known : mote_new(scene->heap, sizeof **known);
    for (uint32_t i = 0; i < (*known)->count; i++) {
        const SceneJoint *joint = (*known)->items[i];
        if (mote_affine_is_near(joint->inverse_bind, inverse_bind)) {
            return joint->index;
        }
    }
    if (scene->joints.count == MAX_JOINTS) {
        mote_refuse_scene(scene, "it has more joints than the limit of %d", MAX_JOINTS);
    }
    SceneJoint *joint = mote_new(scene->heap, sizeof *joint);
    *joint = (SceneJoint){scene->joints.count, node, inverse_bind};
    mote_push(scene->heap, *known, joint);
    mote_push(scene->heap, &scene->joints, joint);
    if (node != MOTE_NONE && (*known)->count == 1) {
        mote_scene_node(scene, node)->rig.joint = joint->index;
    }
    return joint->index;
}

uint32_t mote_static_joint(Scene *scene) { return require_joint(scene, MOTE_NONE, AFFINE_IDENTITY); }

// Skinned parts

static SceneNode *node_of_bone(Scene *scene, const struct aiBone *bone) {
    uint32_t node = mote_find_scene_node(scene, &bone->mName);
    if (node == MOTE_NONE) {
        mote_refuse_scene(scene, "its bone '%s' is not in the scene",
                          mote_storable_name(scene->heap, bone->mName.data));
    }
    return mote_scene_node(scene, node);
}

static Affine offset_of_bone(Scene *scene, const ScenePart *part, const struct aiBone *bone) {
    Affine offset = mote_scene_transform(scene, &bone->mOffsetMatrix);
    offset = mote_affine_multiply(offset, mote_scene_node(scene, part->node)->geometric);
    return mote_affine_multiply(mote_affine_invert(node_of_bone(scene, bone)->geometric), offset);
}

// glTF ignores the node of a skinned mesh. Its vertices stay as they are, so that an engine's skinning matrices fit
// them.
static Affine place_skinned_part(Scene *scene, const ScenePart *part) {
    Affine placement = scene->is_fbx ? mote_scene_node(scene, part->node)->world : AFFINE_IDENTITY;
    for (uint32_t i = 0; i < part->mesh->mNumBones; i++) {
        uint32_t joint = node_of_bone(scene, part->mesh->mBones[i])->rig.joint;
        if (joint != MOTE_NONE) {
            Affine shared = mote_affine_multiply(mote_affine_invert(joint_at(scene, joint)->inverse_bind),
                                                 offset_of_bone(scene, part, part->mesh->mBones[i]));
            placement = mote_affine_is_near(shared, placement) ? placement : shared;
            break;
        }
    }
    return mote_affine_determinant(placement) != 0 ? placement : AFFINE_IDENTITY;
}

static void bind_skinned_part(Scene *scene, ScenePart *part) {
    part->placement = place_skinned_part(scene, part);
    part->joints = mote_new_array(scene->heap, part->mesh->mNumBones, sizeof *part->joints);
    Affine unplace = mote_affine_invert(part->placement);
    for (uint32_t i = 0; i < part->mesh->mNumBones; i++) {
        const struct aiBone *bone = part->mesh->mBones[i];
        part->joints[i] = require_joint(scene, node_of_bone(scene, bone)->index,
                                        mote_affine_multiply(offset_of_bone(scene, part, bone), unplace));
    }
}

// Rigid parts

// Returns the nearest node, from that of the part upwards, that is a joint or is animated, or NULL. `relative` receives
// the transform from the part's space to that node's, or to the scene's.
static const SceneNode *find_carrier(const Scene *scene, const ScenePart *part, Affine *relative) {
    *relative = AFFINE_IDENTITY;
    for (uint32_t index = part->node; index != MOTE_NONE;) {
        const SceneNode *node = mote_scene_node(scene, index);
        if (node->rig.joint != MOTE_NONE || node->is_animated) {
            return node;
        }
        *relative = mote_affine_multiply(node->rig.rest, *relative);
        index = node->rig.parent;
    }
    return NULL;
}

static void bind_rigid_part(Scene *scene, ScenePart *part) {
    const SceneNode *carrier = find_carrier(scene, part, &part->placement);
    if (!carrier) {
        return;
    }
    if (scene->joints.count == 0) {
        mote_static_joint(scene); // Joint 0 is the pose of a level, whose doors must not take it.
    }
    uint32_t joint = carrier->rig.joint;
    joint = joint != MOTE_NONE ? joint : require_joint(scene, carrier->index, mote_affine_invert(carrier->world));
    part->joints = mote_copy(scene->heap, &joint, sizeof joint);
    part->placement = mote_affine_multiply(mote_affine_invert(joint_at(scene, joint)->inverse_bind), part->placement);
}

// The skins come first, so that their joints have the numbers that the file gives them.
void mote_bind_parts(Scene *scene) {
    for (uint32_t i = 0; i < scene->parts.count; i++) {
        ScenePart *part = scene->parts.items[i];
        if (part->mesh->mNumBones > 0) {
            bind_skinned_part(scene, part);
        }
    }
    for (uint32_t i = 0; i < scene->parts.count; i++) {
        ScenePart *part = scene->parts.items[i];
        if (part->mesh->mNumBones == 0) {
            bind_rigid_part(scene, part);
        }
    }
}

// The results

static uint32_t parent_of_joint(const Scene *scene, const SceneJoint *joint) {
    uint32_t above = joint->node == MOTE_NONE ? MOTE_NONE : mote_scene_node(scene, joint->node)->rig.parent;
    while (above != MOTE_NONE && mote_scene_node(scene, above)->rig.joint == MOTE_NONE) {
        above = mote_scene_node(scene, above)->rig.parent;
    }
    return above == MOTE_NONE ? MOTE_NONE : mote_scene_node(scene, above)->rig.joint;
}

static void store_skeleton(Scene *scene) {
    size_t rows = scene->joints.count;
    MoteTable *skeleton = mote_new(&scene->import->compiler->heap, sizeof *skeleton);
    *skeleton = (MoteTable){.name = "", .kind = MOTE_TABLE_SKELETON, .emitter = MOTE_NONE};
    Import import = {.compiler = scene->import->compiler, .table = skeleton};
    MoteLayout columns = mote_fixed_columns(MOTE_TABLE_SKELETON);
    uint32_t *data = mote_allocate_asset(&import, 1, (uint32_t[]){scene->joints.count, 1, 1}, columns.variables,
                                         columns.variable_count);
    for (uint32_t row = 0; row < rows; row++) {
        Affine bind = mote_affine_invert(joint_at(scene, row)->inverse_bind);
        for (size_t axis = 0; axis < 3; axis++) {
            data[(MOTE_SKELETON_POSITION + axis) * rows + row] = bits_of((float)bind.rows[axis][3]);
        }
        data[MOTE_SKELETON_PARENT * rows + row] = parent_of_joint(scene, joint_at(scene, row));
    }
    mote_skeleton_complete(data, scene->joints.count, rows);
    mote_complete_asset(skeleton, NULL);
    scene->import->table->skeleton = skeleton;
}

static void describe_joints(Scene *scene, MoteImportedAsset *asset) {
    Heap *heap = &scene->import->compiler->heap;
    MoteImportedJoint *joints = mote_new_array(heap, scene->joints.count, sizeof *joints);
    uint32_t *joint_nodes = mote_new_array(heap, scene->joints.count, sizeof *joint_nodes);
    for (uint32_t i = 0; i < scene->joints.count; i++) {
        const SceneJoint *joint = joint_at(scene, i);
        const char *name = joint->node == MOTE_NONE ? "" : mote_scene_node(scene, joint->node)->name;
        joints[i] = (MoteImportedJoint){mote_storable_name(heap, name), parent_of_joint(scene, joint),
                                        mote_affine_narrow(joint->inverse_bind)};
        joint_nodes[i] = joint->node;
    }
    RigNode *nodes = mote_new_array(heap, scene->nodes.count, sizeof *nodes);
    for (uint32_t i = 0; i < scene->nodes.count; i++) {
        nodes[i] = mote_scene_node(scene, i)->rig;
    }
    MoteRig rig = {nodes, scene->nodes.count, joint_nodes, mote_store_clips(scene)};
    asset->joints = joints;
    asset->joint_count = scene->joints.count;
    asset->rig = mote_copy(heap, &rig, sizeof rig);
}

void mote_store_joints(Scene *scene) {
    if (scene->joints.count > 0) {
        store_skeleton(scene);
    }
    if (scene->joints.count > 0 && scene->import->asset) {
        describe_joints(scene, scene->import->asset);
    }
}
