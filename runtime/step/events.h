// The part of a step that delivers `emit` and `send` events.
#ifndef MOTE_RUNTIME_STEP_EVENTS_H
#define MOTE_RUNTIME_STEP_EVENTS_H

#include "runtime/step/step.h"

// Delivers the events in the outbox of a dispatch that has run. The pool must still have its row counts from before the
// run.
bool mote_step_deliver_events(MoteStep *step, const MoteDispatch *dispatch, MoteColumns outbox);

#endif
