// What the host can read of an instance between steps.
#include "runtime/world/attributes.h"
#include "runtime/world/losses.h"

MoteInstanceStatus mote_instance_status(const MoteWorld *world, MoteInstance instance) {
    const MoteHandleSlot *handle = mote_handles_find(&world->handles, instance);
    if (!handle) {
        return (MoteInstanceStatus){0};
    }
    const MoteInstanceState *state = &handle->batch->states[handle->instance];
    MoteInstanceStatus status = {.step = state->clock.step,
                                 .finished_step = state->clock.finished_step,
                                 .time = state->clock.time,
                                 .blend = 1,
                                 .stopped =
                                     mote_batch_column(handle->batch, MOTE_ENGINE_STOPPED)[handle->instance] != 0,
                                 .paused = state->paused,
                                 .finished = state->clock.finished_step > 0,
                                 .faulted = state->faulted,
                                 .seed = mote_batch_column(handle->batch, MOTE_ENGINE_SEED)[handle->instance]};
    if (bits_of(state->clock.fixed_step) != 0) {
        MoteFloatMode mode = mote_float_mode_enter();
        // `volatile` keeps the compiler from moving the division past the change of mode.
        volatile float blend = (float)(state->clock.accumulator / state->clock.fixed_step);
        mote_float_mode_leave(mode);
        status.blend = blend;
    }
    return status;
}

MotePose mote_instance_pose(const MoteWorld *world, MoteInstance instance) {
    const MoteHandleSlot *handle = mote_handles_find(&world->handles, instance);
    MotePose pose = {0};
    if (handle) {
        const MoteBatch *batch = handle->batch;
        mote_value_to_host(pose.position, batch, handle->instance, MOTE_ENGINE_POSITION, (MoteType){MOTE_FLOAT, 3});
        mote_value_to_host(pose.rotation, batch, handle->instance, MOTE_ENGINE_ROTATION, (MoteType){MOTE_FLOAT, 4});
        mote_value_to_host(pose.scale, batch, handle->instance, MOTE_ENGINE_SCALE, (MoteType){MOTE_FLOAT, 3});
        mote_value_to_host(pose.velocity, batch, handle->instance, MOTE_ENGINE_VELOCITY, (MoteType){MOTE_FLOAT, 3});
    }
    return pose;
}

MoteCounts mote_instance_counts(const MoteWorld *world, MoteInstance instance, uint32_t table) {
    const MoteHandleSlot *handle = mote_handles_find(&world->handles, instance);
    if (!handle || table >= handle->batch->effect->table_count) {
        return (MoteCounts){0};
    }
    const MoteStore *store = &handle->batch->stores[table];
    const MoteTableState *state = &store->states[handle->instance];
    uint32_t rows = mote_store_has_pool(store) ? store->pool.rows[handle->instance] : state->pending.count;
    uint64_t born = mote_store_is_emitter(store) ? state->emitter.born : 0;
    return (MoteCounts){.rows = rows, .born = born, .dropped = state->dropped};
}

static bool fail_too_small(const char *name, const char *owner, uint64_t needed, size_t size, MoteError *error) {
    return mote_fail(error, MOTE_ERROR_ARGUMENT, "'%s' of %s takes %llu bytes, and there is room for %zu", name, owner,
                     (unsigned long long)needed, size);
}

bool mote_instance_read_value(const MoteWorld *world, MoteInstance instance, uint32_t table, const char *name,
                              void *value, size_t size, MoteError *error) {
    const MoteHandleSlot *handle = mote_handles_require(&world->handles, instance, error);
    if (!handle ||
        (table != MOTE_NONE && !mote_require_store(handle, table, mote_store_is_emitter, "an emitter", error))) {
        return false;
    }
    const MoteEffect *effect = handle->batch->effect;
    const MoteEmitter *emitter = table == MOTE_NONE ? NULL : &effect->emitters[effect->tables[table].emitter];
    const char *owner = emitter ? effect->tables[table].name : "System";
    const MoteVariable *variable = mote_layout_find(emitter ? &emitter->values : &effect->system, name);
    if (!variable) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "%s has no value '%s'", owner, name);
    }
    if (size < variable->type.width * sizeof(uint32_t)) {
        return fail_too_small(name, owner, variable->type.width * sizeof(uint32_t), size, error);
    }
    uint32_t slot = (emitter ? emitter->values_slot : effect->system_slot) + variable->slot;
    mote_value_to_host(value, handle->batch, handle->instance, slot, variable->type);
    return true;
}

static bool is_simulated(const MoteStore *store) { return mote_table_is(store->table, MOTE_TRAIT_SIMULATED); }

bool mote_instance_read(MoteWorld *world, MoteInstance instance, uint32_t table, const char *name, void *values,
                        size_t size, MoteError *error) {
    const MoteHandleSlot *handle = mote_handles_require(&world->handles, instance, error);
    const MoteStore *store = mote_require_store(handle, table, is_simulated, "an emitter, grid or target", error);
    MoteType type;
    if (!store) {
        return false;
    }
    if (!mote_table_find_attribute(store->table, name, &type)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "%s stores no '%s'", store->table->name, name);
    }
    uint64_t needed = (uint64_t)store->pool.rows[handle->instance] * type.width * sizeof(uint32_t);
    if (size < needed) {
        return fail_too_small(name, store->table->name, needed, size, error);
    }
    MoteFloatMode mode = mote_float_mode_enter();
    return mote_world_leave(world, mode, mote_attribute_read(store, handle->instance, name, type, values, error),
                            error);
}
