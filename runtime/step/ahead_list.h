// Begins, submits and awaits a batch's command list (see step/run_ahead.h).
#ifndef MOTE_RUNTIME_STEP_AHEAD_LIST_H
#define MOTE_RUNTIME_STEP_AHEAD_LIST_H

#include "runtime/step/step.h"
#include "runtime/storage/run_ahead.h"

static inline const MoteListFunctions *mote_lists_of(const MoteStep *step) {
    return step->batch->backend->functions->lists;
}

// Begins to record a list for the active instances.
bool mote_ahead_begin_list(MoteStep *step, bool is_single);
// Submits what has been recorded, or nothing unless it `is_recorded`. Returns whether the list is on its way.
bool mote_ahead_end_list(MoteStep *step, bool is_recorded);
// Whether the step is to pause. One that `yields` does so the first time that each list would make it wait.
bool mote_ahead_must_yield(MoteStep *step);

// Stands in for mote_dispatch_run and the scatter sums of the step's run, which it records or replays. Returns false if
// a call fails, if recording gives up, or if the step pauses for the device.
bool mote_ahead_execute(MoteStep *step);

static inline bool mote_ahead_is_awaited(const MoteBatch *batch) {
    return batch->ahead && batch->ahead->state == MOTE_AHEAD_SUBMITTED;
}

#endif
