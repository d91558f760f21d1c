// Marks instances as faulted, and takes them out of a step.
#include "runtime/step/step.h"

#include "runtime/storage/instances.h"
#include "runtime/storage/motion.h"
#include "runtime/storage/run_ahead.h"
#include "runtime/world/losses.h"
#include "runtime/world/notices.h"

void mote_step_fault(MoteStep *step, uint32_t instance, const MoteStage *stage, MoteFaultCause cause) {
    assert(instance < step->batch->count && cause != MOTE_CAUSE_NONE);
    MoteBatch *batch = step->batch;
    if (step->is_ahead) {
        batch->ahead->has_given_up = true;
    } else if (!batch->states[instance].faulted) {
        batch->states[instance].faulted = true;
        batch->cold[instance].cause = (uint8_t)cause;
        batch->cold[instance].fault_stage = stage->index;
        step->needs_pruning = true;
    }
}

static void report_error(MoteStep *step) {
    if (!step->errors->failed && step->errors->host) {
        *step->errors->host = step->errors->last;
    }
    step->errors->failed = true;
}

void mote_step_fault_on_error(MoteStep *step, uint32_t instance, const MoteStage *stage) {
    assert(!mote_step_is_in_job(step));
    MoteFaultCause cause = MOTE_CAUSE_MEMORY_LIMIT;
    if (step->errors->last.status != MOTE_ERROR_LIMIT) {
        report_error(step);
        cause = step->errors->last.status == MOTE_ERROR_MEMORY ? MOTE_CAUSE_ALLOCATOR : MOTE_CAUSE_DEVICE;
    }
    step->batch->auto_placement.avoids_device |= cause == MOTE_CAUSE_DEVICE;
    mote_step_fault(step, instance, stage, cause);
}

void mote_step_fault_all_on_error(MoteStep *step, const MoteDispatch *dispatch) {
    for (uint32_t i = 0; i < dispatch->range_count; i++) {
        mote_step_fault_on_error(step, dispatch->ranges[i].instance, dispatch->stage);
    }
}

void mote_step_prune(MoteStep *step) {
    if (step->is_ahead) {
        return;
    }
    if (mote_world_has_losses(step->world)) {
        mote_world_fault_lost(step->world, step->errors->failed ? NULL : step->errors->host);
        step->errors->failed = step->needs_pruning = true;
    }
    if (!step->needs_pruning) {
        return;
    }
    MoteBatch *batch = step->batch;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < step->count; i++) {
        uint32_t instance = step->active[i].instance;
        if (!batch->states[instance].faulted) {
            step->active[kept++] = step->active[i];
            continue;
        }
        mote_batch_clear_instance(batch, instance);
        mote_batch_stop(batch, instance);
        mote_batch_move_to_target(batch, instance);
        mote_batch_end_motion(batch, instance);
        batch->states[instance].stepping = false;
        mote_notices_flag(step->world, batch, instance)->faulted_step = batch->states[instance].clock.step;
    }
    step->count = kept;
    step->needs_pruning = false;
    step->has_faulted_instances = true;
}

// Only pools that are mostly empty are trimmed, because the others would just have to grow again.
bool mote_step_trim_after_faults(MoteStep *step) {
    if (step->has_faulted_instances && mote_step_is_in_job(step)) {
        return false;
    }
    const MoteBatch *batch = step->batch;
    for (uint32_t i = 0; step->has_faulted_instances && i < batch->effect->table_count; i++) {
        MotePool *pool = &batch->stores[i].pool;
        if (pool->used < pool->stride / 4 && !mote_pool_trim(pool, &step->errors->last) &&
            step->errors->last.status != MOTE_ERROR_LIMIT) {
            report_error(step);
        }
    }
    step->has_faulted_instances = false;
    return true;
}
