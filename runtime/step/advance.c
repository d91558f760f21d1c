// Steps a world: the clock of each instance, and the order of the stages.
//
// In one step of the world, an instance may take no step, one or several: it can be paused, warm up, or catch up with a
// fixed step. So each batch runs in rounds, and in each round every instance that is due another step takes it. A round
// runs each stage once for all of those instances, in this order:
//
//   system_spawn and emitter_spawn   only for instances in their first step
//   system_update
//   emitter_update                   for every emitter, which gives its spawn requests
//   then, emitter by emitter:        births (particle_spawn), particle_update and the simulation stages
#include "runtime/step/births.h"
#include "runtime/step/poses.h"
#include "runtime/step/spawn_requests.h"
#include "runtime/step/stages.h"
#include "runtime/step/work.h"
#include "runtime/storage/instances.h"
#include "runtime/world/losses.h"
#include "runtime/world/notices.h"

// Clocks

static float scale_time(const MoteInstanceState *state, float seconds) {
    float product = seconds * state->clock.time_scale;
    return product < FLT_MAX ? product : FLT_MAX;
}

// Adds `seconds` to a fixed-step instance's accumulator, and returns the number of steps that are due.
static uint32_t count_due_steps(MoteBatch *batch, uint32_t instance, float seconds) {
    MoteInstanceState *state = &batch->states[instance];
    if (state->clock.fixed_step == 0) {
        return 1;
    }
    state->clock.accumulator += seconds;
    if (state->clock.accumulator < state->clock.fixed_step) {
        return 0;
    }
    double rest = fmod(state->clock.accumulator, state->clock.fixed_step);
    double steps = rint((state->clock.accumulator - rest) / state->clock.fixed_step);
    uint32_t limit = batch->cold[instance].settings.max_fixed_steps;
    state->clock.accumulator = rest;
    return steps < limit ? (uint32_t)steps : limit;
}

// Decides how many steps the instance takes in this step of the world, and returns whether it takes any.
static bool schedule(MoteBatch *batch, uint32_t instance, float seconds) {
    MoteInstanceState *state = &batch->states[instance];
    if (state->paused || state->faulted || !(scale_time(state, seconds) > 0)) {
        if (state->moving) {
            mote_poses_skip_frame(batch, instance);
        }
        return false;
    }
    double accumulator = state->clock.accumulator;
    uint32_t due = state->steps_due = count_due_steps(batch, instance, scale_time(state, seconds));
    if (state->clock.step == 0 && batch->cold[instance].settings.warm_up_steps > 0) {
        state->warming_up = true;
        mote_batch_jump(batch, instance);
        return true;
    }
    if (due > 1 || state->times_poses) {
        mote_poses_begin_frame(batch, instance, accumulator);
    }
    return due > 0;
}

// Advances the instance's clock, and appends the instance to the active ones.
static inline void begin_instance_step(MoteStep *step, uint32_t instance, float world_seconds) {
    assert(step->count < step->batch->count && !step->batch->states[instance].stepping);
    MoteBatch *batch = step->batch;
    MoteInstanceState *state = &batch->states[instance];
    float seconds = state->clock.fixed_step > 0 ? state->clock.fixed_step : scale_time(state, world_seconds);
    if (state->warming_up) {
        seconds = batch->cold[instance].settings.warm_up_step;
    } else {
        state->steps_due--;
    }
    if (state->has_target) {
        mote_poses_begin_step(batch, instance);
    }
    if (batch->reads_jumps && mote_batch_column(batch, MOTE_ENGINE_TELEPORTED)[instance]) {
        mote_batch_column(batch, MOTE_ENGINE_TELEPORTS)[instance]++;
    }
    state->clock.step++;
    state->clock.time += seconds;
    state->passes_left = batch->context->loop_pass_limit;
    mote_work_reset(batch, instance);
    state->stepping = true;
    mote_batch_column(batch, MOTE_ENGINE_DELTA_TIME)[instance] = bits_of(seconds);
    mote_batch_publish_clock(batch, instance);
    if (batch->reads_counts) {
        mote_batch_publish_counts(batch, instance);
    }
    step->has_first_steps |= state->clock.step == 1;
    step->active[step->count++] = (MoteRange){.instance = instance, .passes_left = UINT64_MAX};
}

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
        if (state->outgoing.count > 0 && !mote_notices_add_records(step->world, batch, instance, table, &step->error)) {
            mote_step_fault_on_error(step, instance, &batch->effect->stages[MOTE_STAGE_SYSTEM_UPDATE]);
        }
        mote_fifo_clear(&store->fifos, &state->outgoing);
        mote_fifo_clear(&store->fifos, &state->pending);
    }
}

// An instance is finished when no emitter is alive and no record is pending. Records that the host sent before the
// first step stay pending through the warm-up.
static bool is_finished(const MoteBatch *batch, uint32_t instance) {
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
    mote_step_run_on_host(step, stage, ranges, count, NULL);
}

static void run_round(MoteStep *step) {
    MoteBatch *batch = step->batch;
    const MoteEffect *effect = batch->effect;
    if (step->has_first_steps) {
        run_spawn_stage(step, &effect->stages[MOTE_STAGE_SYSTEM_SPAWN]);
        for (uint32_t i = 0; i < effect->emitter_count; i++) {
            run_spawn_stage(step, mote_emitter_stage(effect, i, MOTE_EMITTER_SPAWN));
        }
        step->has_first_steps = false;
    }
    mote_step_run_on_host(step, &effect->stages[MOTE_STAGE_SYSTEM_UPDATE], step->active, step->count, NULL);
    for (uint32_t i = 0; i < effect->emitter_count; i++) {
        mote_step_update_emitter(step, i);
    }
    for (uint32_t i = 0; i < effect->emitter_count; i++) {
        bool has_surplus = mote_step_spawn(step, i);
        mote_step_update_particles(step, i);
        if (has_surplus) {
            mote_step_remove_surplus(step, i);
        }
        mote_step_simulate(step, i);
    }
    for (uint32_t i = 0; batch->has_events && i < step->count; i++) {
        if (!batch->states[step->active[i].instance].warming_up) {
            exchange_records(step, step->active[i].instance);
        }
    }
    mote_step_prune(step);
}

static void step_batch(MoteStep *step, float seconds) {
    MoteBatch *batch = step->batch;
    mote_profile_resume(mote_active_profile(batch));
    for (uint32_t instance = 0; instance < batch->count; instance++) {
        if (schedule(batch, instance, seconds)) {
            begin_instance_step(step, instance, seconds);
        }
    }
    while (step->count > 0) {
        run_round(step);
        // The next round's list overwrites this round's, which is safe because it never gets ahead of the loop.
        const MoteStep round = {.batch = batch, .active = step->active, .count = step->count};
        step->count = 0;
        for (uint32_t i = 0; i < round.count; i++) {
            uint32_t instance = mote_step_instance(&round, i);
            if (end_instance_step(step->world, batch, instance)) {
                begin_instance_step(step, instance, seconds);
            }
        }
        mote_profile_charge(mote_active_profile(batch), step->batch->backend,
                            &batch->effect->stages[MOTE_STAGE_SYSTEM_UPDATE]);
    }
    mote_step_trim_after_faults(step);
}

static bool step_world(MoteWorld *world, float seconds, MoteError *error) {
    if (!mote_is_finite_nonnegative(seconds)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT,
                         "a step of %g seconds is refused: it must be finite and not negative", (double)seconds);
    }
    MoteStep step = {.world = world, .host_error = error};
    if (seconds > 0) {
        mote_notices_clear(world);
        mote_batch_list_drop_vacant(&world->batches);
        for (uint32_t i = 0; i < world->batches.occupied_count; i++) {
            step.batch = world->batches.occupied[i];
            step.active = step.batch->scratch.active;
            step_batch(&step, seconds);
        }
    }
    assert(!mote_world_validate(&world->handles, world->batches.first));
    return !step.failed;
}

bool mote_world_step(MoteWorld *world, float seconds, MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    bool stepped = mote_world_leave(world, mode, step_world(world, seconds, error), error);
    mote_world_announce_lost(world);
    return stepped;
}
