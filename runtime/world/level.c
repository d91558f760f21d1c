// Visits all joints and colliders of a world: its own, and those of its instances.
#include "runtime/world/level.h"

#include "runtime/storage/bindings.h"
#include "runtime/storage/private_copy.h"
#include "runtime/world/joints.h"
#include "vm/fixed_columns.h"
#include "vm/parts.h"

void mote_level_end_step(MoteWorld *world) {
    for (MoteLink *link = world->context.library.moving; link; link = link->next) {
        MoteAssetName *name = mote_moving_name_at(link);
        if (name->moving.is_changed) {
            mote_moving_settle(mote_moving_edit(name));
            name->moving.is_changed = false;
        }
    }
    for (uint32_t i = 0; i < world->batches.occupied_count; i++) {
        if (world->batches.occupied[i]->has_moving_copies) {
            mote_batch_settle_copies(world->batches.occupied[i]);
        }
    }
}

// Origin shifts

static const MoteTransform IDENTITY = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
static const MoteJointChange DEFAULT_JOINT = {.joints = &IDENTITY, .count = 1};

static bool pose_world_bindings(MoteAssetLibrary *library, MoteError *error) {
    bool posed = true;
    for (MoteLink *link = library->bound; posed && link; link = link->next) {
        const MoteAssetName *owner = MOTE_CONTAINER(link, MoteAssetName, in_bound);
        if (!mote_can_have_part(owner->held->asset->table.kind, MOTE_TABLE_JOINTS)) {
            continue;
        }
        MoteAssetName *name = mote_hold_joints_name(library, owner->text, error);
        posed = name && (mote_name_has_moving_rows(name) || mote_set_world_joints(library, name, DEFAULT_JOINT, error));
        if (name) {
            mote_library_drop_name(library, name);
        }
    }
    return posed;
}

typedef bool JointsVisitor(MoteStore *joints, uint32_t instance, const float origin[3], MoteError *error);

// Stops at the first visit that fails.
static bool visit_instances(MoteWorld *world, JointsVisitor *visit, const float origin[3], MoteError *error) {
    bool visited = true;
    for (uint32_t i = 0; i < world->batches.occupied_count; i++) {
        MoteBatch *batch = world->batches.occupied[i];
        for (MoteStore *store = batch->stores; store < batch->stores + batch->effect->table_count; store++) {
            for (uint32_t instance = 0; store->table->kind == MOTE_TABLE_JOINTS && instance < batch->count;
                 instance++) {
                visited = visited && visit(store, instance, origin, error);
            }
        }
    }
    return visited;
}

static bool pose_instance_binding(MoteStore *joints, uint32_t instance, const float origin[3], MoteError *error) {
    (void)origin;
    bool has_joints = joints->asset.bindings[instance].source != &joints->asset.own;
    return has_joints || !mote_store_asset(mote_store_owner(joints), instance) ||
           mote_set_instance_joints(joints, instance, DEFAULT_JOINT, error);
}

static bool shift_instance(MoteStore *joints, uint32_t instance, const float origin[3], MoteError *error) {
    (void)error;
    if (mote_asset_is_replaced(joints, instance) && joints->pool.rows[instance] > 0) {
        mote_moving_shift(mote_copy_edit(joints, instance), origin);
    }
    return true;
}

static bool is_default_joint(MoteAssetRows rows, uint32_t count) {
    bool is_default = count == 1;
    for (uint32_t slot = 0; is_default && slot < MOTE_JOINT_SLOTS; slot++) {
        is_default = rows.words[slot * rows.stride] == mote_default_word(MOTE_TABLE_JOINTS, slot);
    }
    return is_default;
}

static bool drop_default_joint(MoteStore *joints, uint32_t instance, const float origin[3], MoteError *error) {
    (void)origin;
    (void)error;
    if (is_default_joint(mote_store_host_rows(joints, instance), joints->pool.rows[instance])) {
        mote_bind_source(joints, instance, NULL);
    }
    return true;
}

// The joints that were added are dropped again if nothing has moved them, which is also how a failure is undone.
bool mote_level_shift_origin(MoteWorld *world, const float origin[3], MoteError *error) {
    MoteAssetLibrary *library = &world->context.library;
    bool can_shift =
        pose_world_bindings(library, error) && visit_instances(world, pose_instance_binding, origin, error);
    if (can_shift) {
        visit_instances(world, shift_instance, origin, NULL);
    }
    visit_instances(world, drop_default_joint, origin, NULL);
    for (MoteLink *link = library->moving, *next = NULL; link; link = next) {
        next = link->next;
        MoteMovingView view = mote_moving_edit(mote_moving_name_at(link));
        if (can_shift) {
            mote_moving_shift(view, origin);
        }
        if (view.table->kind == MOTE_TABLE_JOINTS &&
            is_default_joint((MoteAssetRows){view.words, view.stride}, view.rows)) {
            mote_moving_clear(library, mote_moving_name_at(link));
        }
    }
    return can_shift;
}
