// Enforces the host's work limit: it charges each instance for the work that is known before a run (see vm/work.h).
//
// The budgets are in the batch's scratch, so they last for one step, pack or reload of one batch. What an instance is
// charged depends on its own state alone, and never on other instances or on what happens to be cached.
#ifndef MOTE_RUNTIME_STEP_WORK_H
#define MOTE_RUNTIME_STEP_WORK_H

#include "runtime/storage/batch.h"
#include "vm/work.h"

// Returns the work that an instance starts with. A world that has no limit may still count work for its budget.
static inline uint64_t mote_work_allowance(const MoteContext *context) {
    return context->work_limit > 0 ? context->work_limit : INT64_MAX;
}

// Returns each instance's budget, or NULL if the world counts no work.
static inline uint64_t *mote_work_left(const MoteBatch *batch) {
    return batch->context->work_limit > 0 || batch->context->counts_work ? batch->scratch.work_left : NULL;
}

static inline void mote_work_reset(const MoteBatch *batch, uint32_t instance) {
    if (mote_work_left(batch)) {
        batch->scratch.work_left[instance] = mote_work_allowance(batch->context);
    }
}

// Takes work from an instance's budget. Returns false if less is left.
bool mote_work_charge(const MoteBatch *batch, uint32_t instance, uint64_t work);

// Charges the instances of a dispatch that is about to run. The ranges of those that cannot afford it get a fault, and
// move behind the others, which keep their order. Returns the number of ranges that may run.
uint32_t mote_work_admit(const MoteBatch *batch, const MoteDispatch *dispatch);

#endif
