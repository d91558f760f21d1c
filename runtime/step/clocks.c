// Decides how many steps each instance takes, and begins them.
#include "runtime/step/clocks.h"

#include "runtime/step/poses.h"
#include "runtime/step/work.h"
#include "runtime/storage/instances.h"

// Adds `seconds` to a fixed-step instance's accumulator, and returns the number of steps that are due, up to `limit`.
static uint32_t count_fixed_steps(MoteInstanceClock *clock, float seconds, uint32_t limit) {
    clock->accumulator += seconds;
    if (clock->accumulator < clock->fixed_step) {
        return 0;
    }
    double rest = fmod(clock->accumulator, clock->fixed_step);
    double steps = rint((clock->accumulator - rest) / clock->fixed_step);
    clock->accumulator = rest;
    return steps < limit ? (uint32_t)steps : limit;
}

// Gives the instance the steps that are due, and returns whether it takes any. `accumulator` is that of its clock
// before they were counted.
static bool schedule(MoteBatch *batch, uint32_t instance, uint32_t due, double accumulator) {
    MoteInstanceState *state = &batch->states[instance];
    state->steps_due = due;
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

static inline void begin_step(MoteStep *step, uint32_t instance) {
    assert(step->count < step->batch->count && !step->batch->states[instance].stepping);
    MoteBatch *batch = step->batch;
    MoteInstanceState *state = &batch->states[instance];
    float seconds = state->clock.fixed_step > 0 ? state->clock.fixed_step : mote_scale_time(state, step->seconds);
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

void mote_clocks_begin_step(MoteStep *step, uint32_t instance) { begin_step(step, instance); }

void mote_clocks_begin_all(MoteStep *step) {
    MoteBatch *batch = step->batch;
    step->has_begun = true;
    for (uint32_t instance = 0; instance < batch->count; instance++) {
        MoteInstanceState *state = &batch->states[instance];
        float seconds = mote_scale_time(state, step->seconds);
        if (state->paused || state->faulted || !(seconds > 0)) {
            if (state->moving) {
                mote_poses_skip_frame(batch, instance);
            }
            continue;
        }
        double accumulator = state->clock.accumulator;
        uint32_t due = state->clock.fixed_step > 0
                           ? count_fixed_steps(&state->clock, seconds, batch->cold[instance].settings.max_fixed_steps)
                           : 1;
        if (schedule(batch, instance, due, accumulator)) {
            begin_step(step, instance);
        }
    }
}

void mote_clocks_begin_one(MoteStep *step, uint32_t instance, uint32_t count) {
    MoteInstanceState *state = &step->batch->states[instance];
    double accumulator = state->clock.accumulator;
    step->has_begun = true;
    if (state->clock.fixed_step > 0) {
        count = count_fixed_steps(&state->clock, mote_scale_time(state, step->seconds), MOTE_MAX_STEPS_AT_ONCE);
    }
    if (schedule(step->batch, instance, count, accumulator)) {
        begin_step(step, instance);
    }
}
