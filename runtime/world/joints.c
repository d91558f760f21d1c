// The calls that set joints and the poses of assets.
#include "runtime/world/joints.h"

#include <stdio.h>

#include "mote/level.h"
#include "runtime/pose.h"
#include "runtime/storage/bindings.h"
#include "runtime/storage/private_copy.h"
#include "runtime/world/losses.h"
#include "vm/fixed_columns.h"
#include "vm/parts.h"

// Transforms

MoteTransform mote_transform_from_pose(const MotePose *pose) {
    MoteFloatMode mode = mote_float_mode_enter();
    MotePose turned = mote_pose_with_defaults(pose);
    MoteTransform transform;
    for (uint32_t row = 0; row < 3; row++) {
        transform.rows[row][3] = turned.position[row];
        turned.position[row] = 0;
    }
    for (uint32_t column = 0; column < 3; column++) {
        float axis[3] = {0};
        axis[column] = 1;
        mote_pose_apply(&turned, axis);
        for (uint32_t row = 0; row < 3; row++) {
            transform.rows[row][column] = axis[row];
        }
    }
    mote_float_mode_leave(mode);
    return transform;
}

MoteTransform mote_transform_multiply(const MoteTransform *first, const MoteTransform *second) {
    MoteFloatMode mode = mote_float_mode_enter();
    MoteTransform product;
    for (uint32_t row = 0; row < 3; row++) {
        const float *left = first->rows[row];
        for (uint32_t column = 0; column < 4; column++) {
            product.rows[row][column] = left[0] * second->rows[0][column] + left[1] * second->rows[1][column] +
                                        left[2] * second->rows[2][column] + (column == 3 ? left[3] : 0);
        }
    }
    mote_float_mode_leave(mode);
    return product;
}

// Rows

// Writes the joints as the present state. They move from the previous state of `old`, which may be the same rows, if
// there are as many there and the host has set them.
static void write_joints(uint32_t *words, size_t stride, MoteJointChange change, MoteAssetRows old,
                         uint32_t old_count) {
    bool moves = !change.teleports && old_count == change.count && old.words[MOTE_JOINT_IS_POSED * old.stride];
    for (size_t row = 0; row < change.count; row++) {
        for (size_t slot = 0; slot < MOTE_JOINT_PREVIOUS; slot++) {
            uint32_t word = mote_word_from_host(&change.joints[row], slot, MOTE_FLOAT);
            size_t previous = MOTE_JOINT_PREVIOUS + slot;
            words[slot * stride + row] = word;
            words[previous * stride + row] = moves ? old.words[previous * old.stride + row] : word;
        }
        words[MOTE_JOINT_IS_POSED * stride + row] = change.is_posed ? UINT32_MAX : 0;
    }
}

MoteAssetName *mote_hold_joints_name(MoteAssetLibrary *library, const char *owner, MoteError *error) {
    char text[MOTE_MAX_NAME + sizeof ".Joints"];
    snprintf(text, sizeof text, "%s.%s", owner, mote_part_word(MOTE_TABLE_JOINTS));
    return mote_check_asset_name(text, error) ? mote_library_hold_name(library, text, error) : NULL;
}

bool mote_set_world_joints(MoteAssetLibrary *library, MoteAssetName *name, MoteJointChange change, MoteError *error) {
    if (change.count == 0) {
        mote_moving_clear(library, name);
        return true;
    }
    uint32_t *words = mote_moving_reserve(library, name, MOTE_TABLE_JOINTS, change.count, error);
    if (words) {
        uint32_t old_count = mote_name_has_moving_rows(name) ? name->moving.table.capacity : 0;
        write_joints(words, change.count, change, (MoteAssetRows){name->moving.words, old_count}, old_count);
        mote_moving_commit(library, name, MOTE_TABLE_JOINTS, change.count);
    }
    return words != NULL;
}

bool mote_set_instance_joints(MoteStore *store, uint32_t instance, MoteJointChange change, MoteError *error) {
    if (change.count == 0) {
        mote_bind_source(store, instance, NULL);
        return true;
    }
    if (!mote_pool_reserve(&store->pool, instance, change.count, error)) {
        return false;
    }
    uint32_t old_count = mote_asset_is_replaced(store, instance) ? store->pool.rows[instance] : 0;
    mote_pool_assign(&store->pool, instance, change.count);
    mote_bind_copy(store, instance, (uint32_t[]){change.count, 1, 1});
    MoteMovingView rows = mote_copy_edit(store, instance);
    write_joints(rows.words, rows.stride, change, (MoteAssetRows){rows.words, rows.stride}, old_count);
    return true;
}

// The calls

static bool check_joints(const char *name, const MoteTransform *joints, size_t count, uint32_t flags,
                         MoteError *error) {
    if (!mote_moving_check_rows(name, MOTE_TABLE_JOINTS, joints, count, error)) {
        return false;
    }
    for (size_t joint = 0; joint < count; joint++) {
        if (!mote_are_finite(joints[joint].rows, MOTE_JOINT_PREVIOUS)) {
            return mote_fail(error, MOTE_ERROR_ARGUMENT, "joint %zu of '%s' is not finite", joint, name);
        }
    }
    return flags <= MOTE_TELEPORT || mote_fail(error, MOTE_ERROR_ARGUMENT, "the only flag is MOTE_TELEPORT");
}

static MoteJointChange host_change(const MoteTransform *joints, size_t count, uint32_t flags) {
    return (MoteJointChange){joints, (uint32_t)count, flags & MOTE_TELEPORT, .is_posed = true};
}

static bool is_posed(const MoteAssetName *name) {
    return mote_name_has_moving_rows(name) &&
           name->moving.words[(size_t)MOTE_JOINT_IS_POSED * name->moving.table.capacity];
}

// An origin shift gives an instance a joint that the host has not set, which must not hide the world's.
static void drop_unposed_joints(const MoteAssetName *name) {
    for (MoteLink *link = name->stores; link; link = link->next) {
        MoteStore *store = MOTE_CONTAINER(link, MoteStore, asset.in_name);
        for (uint32_t instance = 0; instance < store->asset.batch->count; instance++) {
            MoteAssetRows rows = mote_store_host_rows(store, instance);
            if (store->pool.rows[instance] > 0 && !rows.words[MOTE_JOINT_IS_POSED * rows.stride]) {
                mote_bind_source(store, instance, NULL);
            }
        }
    }
}

bool mote_world_set_joints(MoteWorld *world, const char *name, const MoteTransform *joints, size_t count,
                           uint32_t flags, MoteError *error) {
    MoteAssetLibrary *library = &world->context.library;
    MoteAssetName *held =
        check_joints(name, joints, count, flags, error) ? mote_hold_joints_name(library, name, error) : NULL;
    if (!held) {
        return false;
    }
    bool was_posed = is_posed(held);
    bool is_set = mote_set_world_joints(library, held, host_change(joints, count, flags), error);
    if (is_set && count > 0 && !was_posed) {
        drop_unposed_joints(held);
    }
    mote_library_drop_name(library, held);
    return is_set;
}

bool mote_instance_set_joints(MoteWorld *world, MoteInstance instance, const char *name, const MoteTransform *joints,
                              size_t count, uint32_t flags, MoteError *error) {
    const MoteHandleSlot *handle = mote_handles_require(&world->handles, instance, error);
    if (!handle || !check_joints(name, joints, count, flags, error)) {
        return false;
    }
    uint32_t table = mote_effect_find_table(handle->batch->effect, name);
    if (table == MOTE_NONE || !mote_can_have_part(handle->batch->effect->tables[table].kind, MOTE_TABLE_JOINTS)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the effect has no mesh or texture '%s'", name);
    }
    MoteStore *store = mote_store_part(&handle->batch->stores[table], MOTE_TABLE_JOINTS);
    MoteFloatMode mode = mote_float_mode_enter();
    bool is_set = !store || mote_set_instance_joints(store, handle->instance, host_change(joints, count, flags), error);
    return mote_world_leave(world, mode, is_set, error);
}

bool mote_world_set_asset_pose(MoteWorld *world, const char *name, const MotePose *pose, uint32_t flags,
                               MoteError *error) {
    MoteTransform joint = mote_transform_from_pose(pose);
    return mote_world_set_joints(world, name, &joint, pose != NULL, flags, error);
}

bool mote_instance_set_asset_pose(MoteWorld *world, MoteInstance instance, const char *name, const MotePose *pose,
                                  uint32_t flags, MoteError *error) {
    MoteTransform joint = mote_transform_from_pose(pose);
    return mote_instance_set_joints(world, instance, name, &joint, pose != NULL, flags, error);
}
