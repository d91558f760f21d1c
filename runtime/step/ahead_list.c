// Takes a list through its first states, and runs the lists that have a single run.
#include "runtime/step/ahead_list.h"

#include "runtime/step/recorded_runs.h"
#include "runtime/step/work.h"

// A longer list would hold much memory, and gain nothing.
enum { MAX_COMMANDS = 1 << 16 };

bool mote_ahead_begin_list(MoteStep *step, bool is_single) {
    MoteBatch *batch = step->batch;
    MoteRunAhead *ahead = batch->ahead;
    const MoteAllocator *allocator = &batch->context->heap.uncounted;
    const uint64_t *work_left = mote_work_left(batch);
    if (!mote_reserve(allocator, &ahead->positions, batch->capacity, sizeof *ahead->positions) ||
        !mote_reserve(allocator, &ahead->saved_work, batch->capacity, sizeof *ahead->saved_work)) {
        return mote_fail_memory(&step->errors->last);
    }
    for (uint32_t i = 0; i < step->count; i++) {
        ahead->positions[step->active[i].instance] = i;
        ahead->saved_work[i] = work_left ? work_left[step->active[i].instance] : 0;
    }
    ahead->state = MOTE_AHEAD_RECORDING;
    ahead->is_single = is_single;
    ahead->has_given_up = ahead->has_yielded = false;
    ahead->run_count = ahead->next_run = 0;
    mote_lists_of(step)->begin(ahead->list);
    ahead->list->positions = ahead->positions;
    ahead->list->position_count = step->count;
    ahead->list->counts = is_single ? NULL : ahead->counts;
    return true;
}

bool mote_ahead_end_list(MoteStep *step, bool is_recorded) {
    MoteRunAhead *ahead = step->batch->ahead;
    if (!is_recorded) {
        mote_lists_of(step)->rewind(ahead->list, 0);
    }
    bool submitted = mote_lists_of(step)->submit(ahead->list, is_recorded ? &step->errors->last : NULL) && is_recorded;
    ahead->state = submitted ? MOTE_AHEAD_SUBMITTED : MOTE_AHEAD_IDLE;
    return submitted;
}

bool mote_ahead_must_yield(MoteStep *step) {
    MoteRunAhead *ahead = step->batch->ahead;
    bool yields = step->yields && !ahead->has_yielded && mote_lists_of(step)->is_pending(ahead->list);
    ahead->has_yielded = true;
    return yields;
}

bool mote_ahead_execute(MoteStep *step) {
    MoteRunAhead *ahead = step->batch->ahead;
    if (step->is_ahead) {
        ahead->has_given_up |= mote_lists_of(step)->mark(ahead->list) > MAX_COMMANDS;
        return !ahead->has_given_up && mote_ahead_record_run(step);
    }
    if (ahead->state == MOTE_AHEAD_IDLE &&
        !(mote_ahead_begin_list(step, true) && mote_ahead_end_list(step, mote_ahead_record_run(step)))) {
        return false;
    }
    if (ahead->state == MOTE_AHEAD_SUBMITTED) {
        if (mote_ahead_must_yield(step)) {
            return false;
        }
        ahead->state = MOTE_AHEAD_IDLE;
        if (!mote_lists_of(step)->finish(ahead->list, &step->errors->last)) {
            return false;
        }
    }
    return mote_ahead_replay_run(step);
}
