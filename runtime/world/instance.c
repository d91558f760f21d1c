// Creates and destroys instances, and applies what the host sets between steps.
#include "runtime/pose.h"
#include "runtime/storage/instances.h"
#include "runtime/storage/motion.h"
#include "runtime/storage/step_count.h"
#include "runtime/world/budgeting.h"
#include "runtime/world/losses.h"

enum { DEFAULT_MAX_FIXED_STEPS = 4 };

// Sets the end pose. The owner jumps there if it teleports, or moves while it is suspended. `handle` may be NULL.
static void set_pose(const MoteHandleSlot *handle, const MotePose *pose, bool teleports) {
    if (!handle) {
        return;
    }
    MoteBatch *batch = handle->batch;
    uint32_t instance = handle->instance;
    bool is_suspended = mote_is_suspended(&batch->states[instance]);
    uint32_t before[MOTE_POSE_WORDS];
    if (is_suspended) {
        mote_get_words(batch, instance, MOTE_ENGINE_POSITION, MOTE_POSE_WORDS, before);
    }
    const MotePose whole = mote_pose_with_defaults(pose);
    mote_set_words(batch, instance, MOTE_ENGINE_POSITION, 3, whole.position);
    mote_set_words(batch, instance, MOTE_ENGINE_ROTATION, 4, whole.rotation);
    mote_set_words(batch, instance, MOTE_ENGINE_SCALE, 3, whole.scale);
    mote_set_words(batch, instance, MOTE_ENGINE_VELOCITY, 3, whole.velocity);
    batch->states[instance].moving = true;
    if (teleports || (is_suspended && !mote_batch_has_pose(batch, instance, before))) {
        mote_batch_jump(batch, instance);
    }
}

void mote_instance_set_pose(MoteWorld *world, MoteInstance instance, const MotePose *pose) {
    set_pose(mote_handles_find(&world->handles, instance), pose, false);
}

void mote_instance_teleport(MoteWorld *world, MoteInstance instance, const MotePose *pose) {
    set_pose(mote_handles_find(&world->handles, instance), pose, true);
}

// Creating and destroying

static bool check_seconds(float seconds, const char *name, MoteError *error) {
    return mote_is_finite_nonnegative(seconds) ||
           mote_fail(error, MOTE_ERROR_ARGUMENT, "%s is %g; it must be finite and not negative", name, (double)seconds);
}

static bool read_desc(const MoteInstanceDesc *desc, MoteStepSettings *settings, MoteError *error) {
    if (!mote_check_reserved(desc->reserved, sizeof desc->reserved, "MoteInstanceDesc", error) ||
        !check_seconds(desc->warm_up, "warm_up", error) || !check_seconds(desc->warm_up_step, "warm_up_step", error) ||
        !check_seconds(desc->fixed_step, "fixed_step", error)) {
        return false;
    }
    if (desc->max_fixed_steps > MOTE_MAX_STEPS_AT_ONCE) {
        return mote_fail(error, MOTE_ERROR_LIMIT, "max_fixed_steps is %u; the limit is %d", desc->max_fixed_steps,
                         MOTE_MAX_STEPS_AT_ONCE);
    }
    if (desc->step_poses > MOTE_POSES_TIMED) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT,
                         "step_poses is %u; it must be MOTE_POSES_SHARED or MOTE_POSES_TIMED", desc->step_poses);
    }
    *settings = (MoteStepSettings){0, 0, desc->max_fixed_steps ? desc->max_fixed_steps : DEFAULT_MAX_FIXED_STEPS};
    if (desc->warm_up > 0) {
        float default_step = desc->fixed_step > 0 ? desc->fixed_step : MOTE_DEFAULT_CATCH_UP_STEP;
        settings->warm_up_step = desc->warm_up_step > 0 ? desc->warm_up_step : default_step;
        double steps = mote_count_steps(desc->warm_up, settings->warm_up_step);
        if (steps > MOTE_MAX_STEPS_AT_ONCE) {
            return mote_fail(error, MOTE_ERROR_LIMIT, "the warm-up takes %.0f steps; the limit is %d", steps,
                             MOTE_MAX_STEPS_AT_ONCE);
        }
        settings->warm_up_steps = (uint32_t)steps;
    }
    return true;
}

static MoteInstance create(MoteWorld *world, const MoteEffect *effect, const MoteInstanceDesc *desc, MoteError *error) {
    MoteStepSettings settings;
    uint32_t index = mote_handles_first_free(&world->handles);
    bool is_admitted = read_desc(desc, &settings, error) && (!effect || mote_budget_admit(world, effect, desc, error));
    MoteBatch *batch = is_admitted ? mote_world_require_batch(world, effect, error) : NULL;
    if (!batch || !mote_handles_reserve(&world->handles, &world->context.heap, index + 1, error) ||
        !mote_batch_reserve(batch, batch->count + 1, error)) {
        return (MoteInstance){0};
    }
    uint32_t instance = mote_batch_add(batch);
    if (!mote_batch_reserve_grids(batch, instance, error) || !mote_batch_clear_grids(batch, instance, error)) {
        mote_batch_remove(batch, instance);
        return (MoteInstance){0};
    }
    mote_batch_list_occupy(&world->batches, batch);
    MoteHandleSlot *handle = mote_handles_acquire(&world->handles, index, batch, instance);
    handle->budget.priority = desc->priority;
    mote_batch_column(batch, MOTE_ENGINE_LOD_DISTANCE)[instance] = bits_of(desc->lod_distance);
    batch->states[instance].clock.fixed_step = desc->fixed_step > 0 ? desc->fixed_step : 0;
    batch->states[instance].times_poses = desc->fixed_step > 0 && desc->step_poses == MOTE_POSES_TIMED;
    batch->cold[instance].settings = settings;
    mote_batch_column(batch, MOTE_ENGINE_SEED)[instance] = desc->seed;
    set_pose(handle, &desc->pose, true);
    return (MoteInstance){index, handle->generation};
}

MoteInstance mote_instance_create(MoteWorld *world, const MoteEffect *effect, const MoteInstanceDesc *desc,
                                  MoteError *error) {
    static const MoteInstanceDesc defaults;
    MoteFloatMode mode = mote_float_mode_enter();
    MoteInstance instance = create(world, effect, desc ? desc : &defaults, error);
    mote_world_leave(world, mode, true, NULL);
    assert(!mote_world_validate_sampled(&world->handles, world->batches.first, instance.index));
    return instance;
}

void mote_instance_destroy(MoteWorld *world, MoteInstance instance) {
    MoteHandleSlot *handle = mote_handles_find(&world->handles, instance);
    if (handle) {
        mote_batch_remove(handle->batch, handle->instance);
        uint32_t moved = handle->batch->states[handle->instance].handle; // The last instance has filled the gap.
        world->handles.slots[moved].instance = handle->instance;
        mote_handles_release(&world->handles, instance.index);
        assert(!mote_world_validate_sampled(&world->handles, world->batches.first, instance.index));
    }
}

bool mote_instance_is_valid(const MoteWorld *world, MoteInstance instance) {
    return mote_handles_find(&world->handles, instance) != NULL;
}

const MoteEffect *mote_instance_effect(const MoteWorld *world, MoteInstance instance) {
    const MoteHandleSlot *handle = mote_handles_find(&world->handles, instance);
    return handle ? handle->batch->effect : NULL;
}

// Control

void mote_instance_stop(MoteWorld *world, MoteInstance instance) {
    const MoteHandleSlot *handle = mote_handles_find(&world->handles, instance);
    if (handle) {
        mote_batch_stop(handle->batch, handle->instance);
    }
}

static bool restart(MoteBatch *batch, uint32_t instance, MoteError *error) {
    mote_batch_clear_instance(batch, instance);
    for (uint32_t i = 0; i < batch->effect->table_count; i++) {
        batch->stores[i].states[instance] = (MoteTableState){0};
    }
    MoteInstanceState *state = &batch->states[instance];
    MoteInstanceClock clock = {.time_scale = state->clock.time_scale, .fixed_step = state->clock.fixed_step};
    *state = (MoteInstanceState){
        .clock = clock, .handle = state->handle, .paused = state->paused, .times_poses = state->times_poses};
    batch->cold[instance] = (MoteColdState){.settings = batch->cold[instance].settings};
    mote_batch_column(batch, MOTE_ENGINE_STOPPED)[instance] = 0;
    mote_batch_column(batch, MOTE_ENGINE_DELTA_TIME)[instance] = 0;
    mote_batch_publish_clock(batch, instance);
    mote_batch_forget_jumps(batch, instance);
    mote_batch_jump(batch, instance);
    return mote_batch_clear_grids(batch, instance, error);
}

bool mote_instance_restart(MoteWorld *world, MoteInstance instance, MoteError *error) {
    MoteHandleSlot *handle = mote_handles_require(&world->handles, instance, error);
    MoteFloatMode mode = mote_float_mode_enter();
    if (!handle || !mote_batch_reserve_grids(handle->batch, handle->instance, error)) {
        return mote_world_leave(world, mode, false, error);
    }
    mote_discard_past(handle);
    bool restarted = restart(handle->batch, handle->instance, error);
    assert(!mote_world_validate_sampled(&world->handles, world->batches.first, instance.index));
    return mote_world_leave(world, mode, restarted, error);
}

void mote_instance_set_paused(MoteWorld *world, MoteInstance instance, bool paused) {
    const MoteHandleSlot *handle = mote_handles_find(&world->handles, instance);
    if (handle) {
        handle->batch->states[handle->instance].paused = paused;
    }
}

bool mote_instance_set_time_scale(MoteWorld *world, MoteInstance instance, float scale) {
    const MoteHandleSlot *handle = mote_handles_find(&world->handles, instance);
    if (!handle || !mote_is_finite_nonnegative(scale)) {
        return false;
    }
    handle->batch->states[handle->instance].clock.time_scale = scale;
    return true;
}

static void set_word(MoteWorld *world, MoteInstance instance, uint32_t slot, uint32_t word) {
    const MoteHandleSlot *handle = mote_handles_find(&world->handles, instance);
    if (handle) {
        mote_batch_column(handle->batch, slot)[handle->instance] = word;
    }
}

void mote_instance_set_seed(MoteWorld *world, MoteInstance instance, uint32_t seed) {
    set_word(world, instance, MOTE_ENGINE_SEED, seed);
}

void mote_instance_set_quality(MoteWorld *world, MoteInstance instance, int32_t level) {
    set_word(world, instance, MOTE_ENGINE_QUALITY_LEVEL, (uint32_t)level);
}

void mote_instance_set_lod_distance(MoteWorld *world, MoteInstance instance, float metres) {
    set_word(world, instance, MOTE_ENGINE_LOD_DISTANCE, bits_of(metres));
}

void mote_instance_set_spawn_scale(MoteWorld *world, MoteInstance instance, float scale) {
    set_word(world, instance, MOTE_ENGINE_SPAWN_COUNT_SCALE, bits_of(scale));
}
