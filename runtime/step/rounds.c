// The order of the stages in a step.
//
// In one step of the world, an instance may take no step, one or several: it can be paused, warm up, or catch up with a
// fixed step. So each batch runs in rounds, and in each round every instance that is due another step takes it. A round
// runs each stage once for all of those instances, in this order:
//
//   system_spawn and emitter_spawn   only for instances in their first step
//   system_update
//   emitter_update                   for every emitter, which gives its spawn requests
//   then, emitter by emitter:        births (particle_spawn), particle_update and the simulation stages
#include "runtime/step/rounds.h"

#include "runtime/step/births.h"
#include "runtime/step/clocks.h"
#include "runtime/step/parts.h"
#include "runtime/step/run_ahead.h"
#include "runtime/step/simulation.h"
#include "runtime/step/spawn_requests.h"
#include "runtime/step/stages.h"
#include "runtime/step/work.h"
#include "runtime/storage/history.h"
#include "runtime/storage/instances.h"
#include "runtime/storage/motion.h"
#include "runtime/world/notices.h"

// The end of a step

// Hands the records that the effect sent to the host, and discards the host's records, which this step has seen.
static void exchange_records(MoteStep *step, uint32_t instance) {
    MoteBatch *batch = step->batch;
    for (uint32_t table = 0; table < batch->effect->table_count; table++) {
        MoteStore *store = &batch->stores[table];
        if (!mote_store_is_event(store)) {
            continue;
        }
        MoteTableState *state = &store->states[instance];
        if (state->outgoing.count > 0 &&
            !mote_notices_add_records(step->world, batch, instance, table, &step->errors->last)) {
            mote_step_fault_on_error(step, instance, &batch->effect->stages[MOTE_STAGE_SYSTEM_UPDATE]);
        }
        mote_fifo_clear(&store->fifos, &state->outgoing);
        mote_fifo_clear(&store->fifos, &state->pending);
    }
}

// Whether any instance has records that it has sent or is to receive.
static bool has_records(const MoteBatch *batch) {
    bool found = false;
    for (uint32_t i = 0; batch->has_events && i < batch->effect->table_count; i++) {
        found |= mote_store_is_event(&batch->stores[i]) && mote_fifo_set_items(&batch->stores[i].fifos) > 0;
    }
    return found;
}

// It pauses in a job, because the batches share the notices' memory.
static bool exchange_all_records(MoteStep *step) {
    if (!has_records(step->batch)) {
        return true;
    }
    if (mote_step_is_in_job(step)) {
        return false;
    }
    for (uint32_t i = 0; i < step->count; i++) {
        if (!step->batch->states[step->active[i].instance].warming_up) {
            exchange_records(step, step->active[i].instance);
        }
    }
    return true;
}

// An instance is finished when no emitter is alive and no record is pending. Records that the host sent before the
// first step stay pending through the warm-up.
static bool is_finished(const MoteBatch *batch, uint32_t instance) {
    for (uint32_t i = 0; i < batch->effect->emitter_count; i++) { // This touches far less memory than the next loop.
        if (mote_emitter_store(batch, i)->pool.rows[instance] > 0) {
            return false;
        }
    }
    for (uint32_t i = 0; i < batch->effect->emitter_count; i++) {
        if (mote_emitter_is_alive(mote_emitter_store(batch, i), instance)) {
            return false;
        }
    }
    for (uint32_t i = 0; batch->has_events && i < batch->effect->table_count; i++) {
        if (batch->stores[i].states[instance].pending.count > 0) {
            return false;
        }
    }
    return true;
}

// Records that the instance has finished, notifies the host, and frees its emitters' empty spans.
static void mark_finished(MoteWorld *world, MoteBatch *batch, uint32_t instance) {
    batch->states[instance].clock.finished_step = batch->states[instance].clock.step;
    mote_notices_flag(world, batch, instance)->finished_step = batch->states[instance].clock.step;
    for (uint32_t i = 0; i < batch->effect->emitter_count; i++) {
        mote_pool_unassign(&mote_emitter_store(batch, i)->pool, instance);
    }
}

// Ends the instance's step, and returns whether it is due another.
static bool end_instance_step(MoteWorld *world, MoteBatch *batch, uint32_t instance) {
    assert(batch->states[instance].stepping && !batch->states[instance].faulted);
    MoteInstanceState *state = &batch->states[instance];
    state->stepping = false;
    if (state->moving) {
        mote_batch_end_motion(batch, instance);
    }
    if (state->has_target && state->steps_due == 0) {
        mote_batch_move_to_target(batch, instance);
    }
    if (batch->reads_jumps) {
        mote_batch_column(batch, MOTE_ENGINE_TELEPORTED)[instance] = 0;
    }
    for (uint32_t i = 0; state->has_new_tables && i < batch->effect->table_count; i++) {
        batch->stores[i].states[instance].is_new = false;
    }
    state->has_new_tables = false;
    if (batch->context->counts_work) {
        world->handles.slots[state->handle].budget.work =
            mote_work_allowance(batch->context) - batch->scratch.work_left[instance];
    }
    if (!is_finished(batch, instance)) {
        state->clock.finished_step = 0;
    } else if (state->clock.finished_step == 0) {
        mark_finished(world, batch, instance);
    }
    if (state->warming_up && state->clock.step < batch->cold[instance].settings.warm_up_steps) {
        return true;
    }
    state->warming_up = false;
    return state->steps_due > 0;
}

// Rounds

// Runs system_spawn or emitter_spawn for the instances that are in their first step.
static void run_spawn_stage(MoteStep *step, const MoteStage *stage) {
    MoteRange *ranges = step->batch->scratch.ranges;
    uint32_t count = 0;
    for (uint32_t i = 0; stage->body.instruction_count > 0 && i < step->count; i++) {
        ranges[count] = step->active[i];
        count += step->batch->states[ranges[count].instance].clock.step == 1;
    }
    mote_step_run_on_host(step, stage, ranges, count);
}

// It can pause.
static bool run_system_stages(MoteStep *step) {
    const MoteEffect *effect = step->batch->effect;
    if (step->batch->context->interpolation != 0 && !mote_history_record(step->batch, step->active, step->count)) {
        return false;
    }
    if (step->has_first_steps) {
        run_spawn_stage(step, &effect->stages[MOTE_STAGE_SYSTEM_SPAWN]);
        for (uint32_t i = 0; i < effect->emitter_count; i++) {
            run_spawn_stage(step, mote_emitter_stage(effect, i, MOTE_EMITTER_SPAWN));
        }
        step->has_first_steps = false;
    }
    mote_step_run_on_host(step, &effect->stages[MOTE_STAGE_SYSTEM_UPDATE], step->active, step->count);
    return true;
}

static bool update_particles(MoteStep *step, uint32_t emitter) {
    if (!mote_step_update_particles(step, emitter)) {
        return false;
    }
    mote_step_remove_surplus(step, emitter);
    return true;
}

// A device's operations can fail, which a job cannot deal with. So it can pause.
static bool keep_up_pools(MoteStep *step) {
    if (step->batch->ahead && mote_step_is_in_job(step)) {
        return false;
    }
    mote_step_defragment(step);
    return true;
}

// Runs the step's next part. It can pause.
static bool run_part(MoteStep *step) {
    static bool (*const particle_parts[MOTE_PART_KINDS])(MoteStep *, uint32_t) = {mote_step_spawn, update_particles,
                                                                                  mote_step_simulate};
    const MoteEffect *effect = step->batch->effect;
    uint32_t part = step->part;
    if (part < mote_upkeep_part(effect)) {
        return part == 0 ? run_system_stages(step) : mote_step_update_emitter(step, part - 1);
    }
    if (part == mote_upkeep_part(effect)) {
        return keep_up_pools(step);
    }
    return (!step->batch->ahead || mote_ahead_begin_part(step)) &&
           particle_parts[mote_part_kind(effect, part)](step, mote_part_emitter(effect, part));
}

void mote_step_submit_particles(MoteStep *step) {
    const MoteEffect *effect = step->batch->effect;
    if (step->part == mote_upkeep_part(effect) && effect->emitter_count > 0) {
        keep_up_pools(step);
        step->part++;
        mote_ahead_submit(step);
    }
}

// It can pause.
static bool run_round(MoteStep *step) {
    for (; step->part < mote_part_count(step->batch->effect); step->part++) {
        if (!run_part(step)) {
            return false;
        }
    }
    if (step->batch->ahead) {
        mote_ahead_end_round(step);
    }
    if (!exchange_all_records(step)) {
        return false;
    }
    mote_step_prune(step);
    step->part = 0;
    return true;
}

// Ends the step of each active instance, and begins the next of those that are due another. The new list overwrites the
// old one, which is safe because it never gets ahead of the loop.
static void end_round(MoteStep *step) {
    MoteBatch *batch = step->batch;
    uint32_t count = step->count;
    step->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t instance = step->active[i].instance;
        if (end_instance_step(step->world, batch, instance)) {
            mote_clocks_begin_step(step, instance);
        }
    }
    mote_profile_charge(mote_active_profile(batch), batch->backend, &batch->effect->stages[MOTE_STAGE_SYSTEM_UPDATE]);
}

bool mote_step_run_rounds(MoteStep *step) {
    mote_profile_resume(mote_active_profile(step->batch));
    if (!step->has_begun) {
        mote_clocks_begin_all(step);
    }
    while (step->count > 0 || step->part > 0) {
        if (!run_round(step)) {
            return false;
        }
        end_round(step);
    }
    return mote_step_trim_after_faults(step);
}
