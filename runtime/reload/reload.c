// Replaces the effect of running instances (hot reloading).
//
// It builds a new batch beside the old one, with the same instance indices, and migrates whatever matches by name and
// type. The batches are swapped only when nothing can fail any more, so a failed reload changes nothing.
#include "runtime/reload/records.h"
#include "runtime/reload/tables.h"
#include "runtime/step/dispatch.h"
#include "runtime/step/work.h"
#include "runtime/storage/instances.h"
#include "runtime/storage/motion.h"
#include "runtime/world/fault_reason.h"
#include "runtime/world/losses.h"

// Instance words

static void copy_slot(const MoteReload *reload, uint32_t to, uint32_t from) {
    memcpy(mote_batch_column(reload->new, to), mote_batch_column(reload->old, from),
           reload->old->count * sizeof(uint32_t));
}

// Points a fault at the same stage of the new effect. If there is none, the new batch keeps the old stage's name.
static bool migrate_fault(const MoteReload *reload, MoteColdState *cold) {
    char name[MOTE_STAGE_NAME_SIZE];
    if (cold->fault_stage != MOTE_NONE) {
        const MoteStage *stage = &reload->old->effect->stages[cold->fault_stage];
        cold->fault_stage = mote_reload_match_stage(reload, stage);
        mote_stage_full_name(reload->old->effect, stage, name);
        cold->former_stage = cold->fault_stage == MOTE_NONE ? name : NULL;
    }
    if (!cold->former_stage) {
        return true;
    }
    cold->former_stage = mote_arena_copy_string(&reload->new->arena, cold->former_stage);
    return cold->former_stage || mote_heap_fail(&reload->new->context->heap, reload->error);
}

static bool copy_instances(const MoteReload *reload) {
    reload->new->packs.has_foreign_rows = true;
    const MoteBatch *old = reload->old;
    if (!mote_batch_reserve(reload->new, old->count, reload->error)) {
        return false;
    }
    for (uint32_t instance = 0; instance < old->count; instance++) {
        mote_batch_add(reload->new);
        mote_work_reset(reload->new, instance);
        reload->new->states[instance] = old->states[instance];
        reload->new->cold[instance] = old->cold[instance];
        reload->new->cold[instance].history = 0;
        reload->new->cold[instance].seconds_waited = reload->new->reads_frame ? old->cold[instance].seconds_waited : 0;
        if (old->states[instance].faulted && !migrate_fault(reload, &reload->new->cold[instance])) {
            return false;
        }
    }
    for (uint32_t slot = 0; slot < MOTE_ENGINE_COUNT; slot++) {
        if (mote_engine_value(slot)->stages != MOTE_READ_IN_STEP) {
            copy_slot(reload, slot, slot);
        }
    }
    for (uint32_t instance = 0; instance < old->count && !reload->new->reads_jumps; instance++) {
        mote_batch_forget_jumps(reload->new, instance);
    }
    return true;
}

// A parameter that still has its old default takes the new one, so that an edit to a default takes effect.
static void copy_parameter(const MoteReload *reload, const MoteVariable *to, MoteNameIndex old_parameters) {
    const MoteEffect *old = reload->old->effect;
    const MoteVariable *from = mote_lookup_variable(old_parameters, to->name, to->type);
    for (uint32_t instance = 0; from && instance < reload->old->count; instance++) {
        bool is_default = true;
        for (uint32_t slot = from->slot; slot < from->slot + from->type.width; slot++) {
            is_default &= mote_batch_column(reload->old, old->user_slot + slot)[instance] == old->user_defaults[slot];
        }
        for (uint32_t c = 0; !is_default && c < to->type.width; c++) {
            mote_batch_column(reload->new, reload->new->effect->user_slot + to->slot + c)[instance] =
                mote_batch_column(reload->old, old->user_slot + from->slot + c)[instance];
        }
    }
}

static bool copy_parameters(MoteReload *reload) {
    const MoteLayout *parameters = &reload->new->effect->user;
    MoteNameIndex old_parameters = mote_index_variables(&reload->old->effect->user, &reload->arena);
    for (uint32_t i = 0; old_parameters.items && i < parameters->variable_count; i++) {
        copy_parameter(reload, &parameters->variables[i], old_parameters);
    }
    return old_parameters.items || mote_fail_memory(reload->error);
}

// Runs a spawn stage of the new effect for the instances that are past their first step, so that new System or Emitter
// values get their initial values. The values that migrate overwrite the rest afterwards.
static bool run_spawn_stage(const MoteReload *reload, const MoteStage *stage) {
    MoteBatch *batch = reload->new;
    MoteRange *ranges = batch->scratch.ranges;
    uint32_t count = 0;
    for (uint32_t instance = 0; instance < batch->count; instance++) {
        ranges[count] = (MoteRange){.instance = instance, .passes_left = batch->context->loop_pass_limit};
        count += batch->states[instance].clock.step > 0 && !batch->states[instance].faulted;
    }
    MoteDispatch dispatch = mote_dispatch_for(batch, stage, ranges, count);
    return count == 0 || (mote_dispatch_require_work(batch, &dispatch, reload->error) &&
                          mote_dispatch_on_host(batch, &dispatch, NULL, reload->error) &&
                          mote_dispatch_require_no_fault(&dispatch, reload->error));
}

static bool migrate_values(MoteReload *reload, const MoteStage *spawn, const MoteLayout *to, uint32_t to_slot,
                           const MoteLayout *from, uint32_t from_slot) {
    const uint32_t *slots = run_spawn_stage(reload, spawn) ? mote_reload_match_slots(reload, to, from) : NULL;
    for (uint32_t slot = 0; slots && slot < to->slot_count; slot++) {
        if (slots[slot] != MOTE_NONE) {
            copy_slot(reload, to_slot + slot, from_slot + slots[slot]);
        }
    }
    return slots != NULL;
}

// Each remainder goes to the `spawn_rate` at the same position in the emitter.
static void copy_remainders(const MoteReload *reload, const MoteStore *to, const MoteStore *from) {
    uint32_t count = mote_min(to->emitter.rate_count, from->emitter.rate_count);
    for (uint32_t instance = 0; instance < reload->old->count; instance++) {
        memcpy(mote_remainders(reload->new, instance) + to->emitter.first_rate,
               mote_remainders(reload->old, instance) + from->emitter.first_rate, count * sizeof(double));
    }
}

static bool migrate_emitter(MoteReload *reload, uint32_t index) {
    static const MoteEmitter none;
    const MoteEffect *effect = reload->new->effect;
    const MoteEmitter *emitter = &effect->emitters[index];
    const MoteStore *from = reload->old_stores[emitter->table];
    const MoteEmitter *old = from ? &reload->old->effect->emitters[from->table->emitter] : &none;
    if (from) {
        copy_remainders(reload, &reload->new->stores[emitter->table], from);
    }
    return migrate_values(reload, mote_emitter_stage(effect, index, MOTE_EMITTER_SPAWN), &emitter->values,
                          emitter->values_slot, &old->values, old->values_slot);
}

// The whole batch

static bool migrate(MoteReload *reload) {
    const MoteEffect *effect = reload->new->effect;
    const MoteEffect *old = reload->old->effect;
    if (!mote_reload_match_tables(reload) || !copy_instances(reload) || !copy_parameters(reload) ||
        !mote_batch_map(reload->old, MOTE_NONE, reload->error) || !mote_reload_tables(reload)) {
        return false;
    }
    for (uint32_t instance = 0; instance < reload->new->count; instance++) {
        mote_batch_publish_counts(reload->new, instance);
    }
    bool migrated = migrate_values(reload, &effect->stages[MOTE_STAGE_SYSTEM_SPAWN], &effect->system,
                                   effect->system_slot, &old->system, old->system_slot);
    for (uint32_t i = 0; migrated && i < effect->emitter_count; i++) {
        migrated = migrate_emitter(reload, i);
    }
    return migrated;
}

static bool reload_batch(MoteWorld *world, MoteBatch *batch, const MoteEffect *replacement, MoteError *error) {
    MoteReload reload = {.old = batch, .arena.allocator = world->context.heap.uncounted, .error = error};
    reload.new = mote_world_create_batch(world, replacement, (MotePlacement)batch->placement, error);
    if (!reload.new) {
        return false;
    }
    bool migrated = migrate(&reload) && mote_reload_records(&reload, world);
    mote_batch_unmap(reload.old);
    mote_batch_unmap(reload.new);
    mote_arena_release(&reload.arena);
    if (migrated) {
        for (uint32_t instance = 0; instance < reload.new->count; instance++) {
            world->handles.slots[reload.new->states[instance].handle].batch = reload.new;
        }
        mote_batch_list_replace(&world->batches, batch, reload.new);
    }
    mote_batch_destroy(migrated ? reload.old : reload.new);
    return migrated;
}

bool mote_world_reload(MoteWorld *world, const MoteEffect *effect, const MoteEffect *replacement, MoteError *error) {
    MoteBatch *batch = mote_batch_list_find(&world->batches, effect);
    if (!batch) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the effect to be replaced is not in this world");
    }
    if (!replacement || mote_batch_list_find(&world->batches, replacement)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the replacement is %s",
                         replacement ? "already in this world" : "NULL");
    }
    MoteFloatMode mode = mote_float_mode_enter();
    bool reloaded = reload_batch(world, batch, replacement, error);
    assert(!mote_world_validate(&world->handles, world->batches.first));
    return mote_world_leave(world, mode, reloaded, error);
}
