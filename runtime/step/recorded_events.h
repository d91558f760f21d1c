// The events that a device has listed for a run (see step/run_ahead.h).
#ifndef MOTE_RUNTIME_STEP_RECORDED_EVENTS_H
#define MOTE_RUNTIME_STEP_RECORDED_EVENTS_H

#include "runtime/step/step.h"
#include "runtime/storage/run_ahead.h"

// Fills in MoteWorkScratch.fired from the run that was last replayed. Each sender's `first_index` is that of its first
// element that ran.
bool mote_ahead_list_events(MoteStep *step, const MoteRange *senders);

#endif
