// Turns the host's arrays into the later columns of a mesh, and into its skeleton.
#include "runtime/world/mesh_asset.h"

#include "runtime/storage/values.h"
#include "vm/error.h"
#include "vm/fixed_columns.h"
#include "vm/mesh.h"

MoteLayout mote_mesh_asset_columns(uint32_t count) {
    return (MoteLayout){.variables = mote_mesh_columns(),
                        .variable_count = count > MOTE_MESH_JOINTS ? MOTE_MESH_COLUMN_COUNT : MOTE_MESH_JOINTS};
}

bool mote_mesh_asset_check(const MoteAssetDesc *desc, MoteError *error) {
    bool has_later_columns = desc->surfaces || desc->skins || desc->colors;
    if ((has_later_columns || desc->joint_count > 0) && (desc->kind != MOTE_TABLE_MESH || desc->column_count > 0)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT,
                         "only a mesh, with no `columns`, has surfaces, skins, colours or a skeleton");
    }
    if (desc->joint_count > MOTE_MAX_ROWS || (desc->joint_count > 0 && !desc->skeleton)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the skeleton is NULL, or has more joints than the limit of %d",
                         MOTE_MAX_ROWS);
    }
    for (uint32_t i = 0; i < desc->joint_count; i++) {
        const MoteJoint *joint = &desc->skeleton[i];
        if (joint->parent < -1 || joint->parent >= (int32_t)desc->joint_count || !mote_are_finite(joint->position, 3)) {
            return mote_fail(error, MOTE_ERROR_ARGUMENT,
                             "joint %u needs a finite position, and a parent that is a joint or -1", i);
        }
    }
    return true;
}

// Transposes the host's rows of `width` words into columns. `rows` may be NULL, which leaves the columns as they are.
static void write_columns(uint32_t *columns, const void *rows, size_t count, size_t width) {
    for (size_t slot = 0; rows && slot < width; slot++) {
        for (size_t row = 0; row < count; row++) {
            columns[slot * count + row] = mote_word_from_host(rows, row * width + slot, MOTE_INT);
        }
    }
}

// Returns the rows, or NULL if there is no memory.
static uint32_t *allocate_skeleton(MoteAsset *asset, uint32_t count) {
    MoteTable *skeleton = &asset->skeleton;
    MoteLayout fixed = mote_fixed_columns(MOTE_TABLE_SKELETON);
    *skeleton =
        (MoteTable){.name = "", .kind = MOTE_TABLE_SKELETON, .capacity = count, .dimensions = 1, .size = {count, 1, 1}};
    uint32_t *data = mote_layout_copy(&skeleton->layout, &fixed, &asset->arena)
                         ? mote_arena_allocate(&asset->arena, count, MOTE_SKELETON_SLOTS * sizeof *data)
                         : NULL;
    skeleton->data = data;
    asset->table.skeleton = count > 0 ? skeleton : NULL;
    return data;
}

void mote_mesh_asset_write(MoteAsset *asset, const MoteAssetDesc *desc, uint32_t *data) {
    enum { SKIN_SLOTS = sizeof(MoteTriangleSkin) / sizeof *data, COLOR_SLOTS = 3 * 4 };
    size_t count = asset->table.capacity;
    write_columns(data + mote_mesh_slot(MOTE_MESH_SURFACE) * count, desc->surfaces, count, 1);
    if (asset->table.layout.variable_count == MOTE_MESH_COLUMN_COUNT) {
        write_columns(data + mote_mesh_slot(MOTE_MESH_JOINTS) * count, desc->skins, count, SKIN_SLOTS);
        write_columns(data + mote_mesh_slot(MOTE_MESH_COLOR) * count, desc->colors, count, COLOR_SLOTS);
    }
    uint32_t *joints = allocate_skeleton(asset, desc->joint_count);
    if (joints) {
        write_columns(joints, desc->skeleton, desc->joint_count, sizeof(MoteJoint) / sizeof *joints);
        mote_skeleton_complete(joints, desc->joint_count, desc->joint_count);
    }
}

void mote_mesh_asset_copy_skeleton(MoteAsset *asset, const MoteTable *skeleton) {
    uint32_t count = skeleton ? skeleton->capacity : 0;
    uint32_t *joints = allocate_skeleton(asset, count);
    if (joints && count > 0) {
        memcpy(joints, skeleton->data, (size_t)count * MOTE_SKELETON_SLOTS * sizeof *joints);
    }
}
