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
static inline bool schedule(MoteBatch *batch, MoteInstanceState *state, uint32_t instance, uint32_t due,
                            double accumulator) {
    state->steps_due = due;
    bool warms_up = state->clock.step == 0 && batch->cold[instance].settings.warm_up_steps > 0;
    if (warms_up) {
        state->warming_up = true;
        mote_batch_jump(batch, instance);
    }
    if ((due > 1 && !warms_up) || state->times_poses) {
        mote_poses_begin_frame(batch, instance, accumulator);
    }
    return warms_up || due > 0;
}

// What beginning a step needs of the batch. It is read once for all instances, which the compiler cannot know is safe.
typedef struct StepStart {
    MoteClockColumns columns;
    MoteInstanceState *states;
    MoteRange *active;
    uint64_t passes;
    bool needs_more; // The batch counts work, or its programs read jumps, counts or Engine.Frame.
} StepStart;

static StepStart prepare_start(const MoteStep *step) {
    const MoteBatch *batch = step->batch;
    return (StepStart){mote_batch_clock_columns(batch), batch->states, step->active, batch->context->loop_pass_limit,
                       batch->reads_jumps || batch->reads_counts || batch->reads_frame || mote_work_left(batch)};
}

// Places the step in the motion of joints and colliders, as step/poses.c places it in that of the owner. That motion
// reaches back only one step of the world, so a longer fixed step begins before 0.
static void publish_frame(const MoteStep *step, uint32_t instance) {
    const MoteInstanceState *state = &step->batch->states[instance];
    double seconds = mote_scale_time(state, step->seconds);
    MoteColdState *cold = &step->batch->cold[instance];
    double fixed_step = state->clock.fixed_step;
    float frame[] = {0, 1, (float)(1 / seconds)}; // Start, End and Rate.
    if (state->warming_up || step->is_advance) {
        frame[0] = 1;
        frame[2] = 0;
    } else if (state->times_poses) {
        double end = 1 - (state->steps_due * fixed_step + state->clock.accumulator) / cold->frame_seconds;
        frame[0] = (float)(end - fixed_step / cold->frame_seconds);
        frame[1] = (float)end;
    } else if (fixed_step > 0) {
        frame[0] = float_of(mote_batch_column(step->batch, MOTE_ENGINE_FRAME_END)[instance]);
        frame[1] = 1 - (1 - mote_saturate(frame[0])) * (float)state->steps_due / (float)(state->steps_due + 1);
    } else if (state->clock.step > 1 && state->clock.step == cold->settings.warm_up_steps + 1) {
        frame[0] = 1; // The warm-up has already met the present state.
    }
    mote_set_words(step->batch, instance, MOTE_ENGINE_FRAME_START, 3, frame);
    cold->seconds_waited = 0;
}

// With shared poses, a fixed step begins where the last one ended, which is before the frames that took none.
static void begin_shared_frame(MoteBatch *batch, uint32_t instance, float seconds) {
    float *waited = &batch->cold[instance].seconds_waited;
    mote_batch_column(batch, MOTE_ENGINE_FRAME_END)[instance] = bits_of(0 - *waited / seconds);
    *waited += seconds;
}

static void publish_the_rest(const MoteStep *step, uint32_t instance) {
    MoteBatch *batch = step->batch;
    if (batch->reads_frame) {
        publish_frame(step, instance);
    }
    if (batch->reads_jumps && mote_batch_column(batch, MOTE_ENGINE_TELEPORTED)[instance]) {
        mote_batch_column(batch, MOTE_ENGINE_TELEPORTS)[instance]++;
    }
    mote_work_reset(batch, instance);
    if (batch->reads_counts) {
        mote_batch_publish_counts(batch, instance);
    }
}

// `place` is the instance's place among the active ones. The caller counts it.
static inline void advance_clock(const StepStart *start, uint32_t instance, uint32_t place, float seconds) {
    MoteInstanceState *state = &start->states[instance];
    assert(!state->stepping);
    state->clock.step++;
    state->clock.time += seconds;
    state->passes_left = start->passes;
    state->stepping = true;
    mote_publish_clock(start->columns, instance, state->clock, bits_of(seconds));
    start->active[place] = (MoteRange){.instance = instance, .passes_left = UINT64_MAX};
}

static void begin_step(MoteStep *step, const StepStart *start, uint32_t instance) {
    assert(step->count < step->batch->count);
    MoteInstanceState *state = &start->states[instance];
    float seconds = state->clock.fixed_step > 0 ? state->clock.fixed_step : mote_scale_time(state, step->seconds);
    if (state->warming_up) {
        seconds = step->batch->cold[instance].settings.warm_up_step;
    } else {
        state->steps_due--;
    }
    if (state->has_target) {
        mote_poses_begin_step(step->batch, instance);
    }
    step->has_first_steps |= state->clock.step == 0;
    advance_clock(start, instance, step->count++, seconds);
    if (start->needs_more) {
        publish_the_rest(step, instance);
    }
}

void mote_clocks_begin_step(MoteStep *step, uint32_t instance) {
    const StepStart start = prepare_start(step);
    begin_step(step, &start, instance);
}

// Begins the steps of the instances from `instance` on that need nothing but their clocks advanced, as most do. It
// calls nothing, so its loop keeps all in registers. Returns the first instance that needs more.
__attribute__((noinline)) static uint32_t begin_plain_steps(MoteStep *step, const StepStart *given, uint32_t instance) {
    const StepStart start = *given;
    const float world_seconds = step->seconds;
    uint32_t place = step->count;
    for (uint32_t count = step->batch->count; instance < count; instance++) {
        MoteInstanceState *state = &start.states[instance];
        float seconds = mote_scale_time(state, world_seconds);
        if (state->paused || state->faulted || state->warming_up || state->has_target || state->times_poses ||
            state->clock.step == 0 || state->clock.fixed_step > 0 || !(seconds > 0)) {
            break;
        }
        state->steps_due = 0;
        advance_clock(&start, instance, place++, seconds);
    }
    step->count = place;
    return instance;
}

void mote_clocks_begin_all(MoteStep *step) {
    MoteBatch *batch = step->batch;
    step->has_begun = true;
    const StepStart start = prepare_start(step);
    for (uint32_t instance = 0; instance < batch->count; instance++) {
        if (!start.needs_more && (instance = begin_plain_steps(step, &start, instance)) == batch->count) {
            break;
        }
        MoteInstanceState *state = &start.states[instance];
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
        if (batch->reads_frame && state->clock.fixed_step > 0 && !state->times_poses) {
            begin_shared_frame(batch, instance, seconds);
        }
        if (schedule(batch, state, instance, due, accumulator)) {
            begin_step(step, &start, instance);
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
    if (schedule(step->batch, state, instance, count, accumulator)) {
        mote_clocks_begin_step(step, instance);
    }
}
