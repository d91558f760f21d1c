// The events of the step's run, between their finding and their delivery.
#ifndef MOTE_RUNTIME_STEP_FIRED_EVENTS_H
#define MOTE_RUNTIME_STEP_FIRED_EVENTS_H

#include "runtime/step/step.h"

// An `emit` or `send` that one element has run.
typedef struct MoteFiredEvent {
    uint32_t range; // The index of its sender.
    uint32_t row;
    uint32_t site;
    uint32_t births;
    uint32_t item; // The FIFO item that waits for its payload, or MOTE_NONE.
    // Slot s of its payload is gathered to word `first_word + s * stride` of MoteWorkScratch.words.
    uint32_t first_word;
    uint32_t stride;
    uint32_t result; // On a device, the payload is in the results of the command list instead, from this one on.
} MoteFiredEvent;

static inline bool mote_step_fail_too_many_events(const MoteStep *step) {
    return mote_fail(&step->errors->last, MOTE_ERROR_LIMIT, "the events of stage '%s' pass the limit of %d words",
                     step->run.dispatch.stage->name, INT32_MAX);
}

// Makes room for `count` more events of the step's run in MoteWorkScratch.fired.
static inline bool mote_step_reserve_events(MoteStep *step, size_t count) {
    MoteBatch *batch = step->batch;
    return count > INT32_MAX - step->run.fired_count
               ? mote_step_fail_too_many_events(step)
               : mote_heap_reserve_ahead(&batch->context->heap, &batch->work.fired, step->run.fired_count + count,
                                         sizeof *batch->work.fired, &step->errors->last);
}

#endif
