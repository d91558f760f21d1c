// The part of a step that delivers `emit` and `send` events.
#ifndef MOTE_RUNTIME_STEP_EVENTS_H
#define MOTE_RUNTIME_STEP_EVENTS_H

#include "runtime/step/step.h"

// Delivers the events in the outbox of the step's run, which has been executed. The pool must still have its row counts
// from before the run. Returns false if a call fails; in a job, delivery then goes on when this is called again.
bool mote_step_deliver_events(MoteStep *step);

#endif
