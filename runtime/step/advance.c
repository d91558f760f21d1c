// Advances one instance outside the steps of the world.
#include "runtime/step/clocks.h"
#include "runtime/step/rounds.h"
#include "runtime/storage/step_count.h"
#include "runtime/world/losses.h"
#include "runtime/world/notices.h"

static bool advance(MoteWorld *world, MoteHandleSlot *handle, float seconds, float max_step, MoteError *error) {
    if (!mote_is_finite_nonnegative(seconds) || !mote_is_finite_nonnegative(max_step)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT,
                         "advancing by %g seconds in steps of %g is refused: both must be finite and not negative",
                         (double)seconds, (double)max_step);
    }
    const MoteInstanceState *state = &handle->batch->states[handle->instance];
    float own_seconds = mote_scale_time(state, seconds);
    if (state->faulted || !(own_seconds > 0)) {
        return true;
    }
    bool is_fixed = state->clock.fixed_step > 0;
    double count = is_fixed ? floor((state->clock.accumulator + own_seconds) / state->clock.fixed_step)
                            : mote_count_steps(own_seconds, max_step > 0 ? max_step : MOTE_DEFAULT_CATCH_UP_STEP);
    if (count > MOTE_MAX_STEPS_AT_ONCE) {
        return mote_fail(error, MOTE_ERROR_LIMIT, "advancing by %g seconds takes %.0f steps; the limit is %d",
                         (double)seconds, count, MOTE_MAX_STEPS_AT_ONCE);
    }

    mote_notices_free_polled(world);
    const MoteHandleSlot before = *handle;
    MoteStepErrors errors = {.host = error};
    MoteStep step = mote_step_for(world, handle->batch, is_fixed ? seconds : (float)(seconds / count), &errors);
    step.is_advance = true;
    mote_clocks_begin_one(&step, handle->instance, (uint32_t)count);
    mote_step_run_rounds(&step);
    mote_step_generate_code(world);
    world->budget.knows_work = false;
    handle->keeps_ending |=
        handle->finished_step != before.finished_step || handle->faulted_step != before.faulted_step;
    assert(!mote_world_validate_sampled(&world->handles, world->batches.first, state->handle));
    return !errors.failed;
}

bool mote_instance_advance(MoteWorld *world, MoteInstance instance, float seconds, float max_step, MoteError *error) {
    MoteHandleSlot *handle = mote_handles_require(&world->handles, instance, error);
    MoteFloatMode mode = mote_float_mode_enter();
    return mote_world_leave(world, mode, handle && advance(world, handle, seconds, max_step, error), error);
}
