// Lets a device run ahead of the host, so that a step waits for it only once.
//
// The host's bookkeeping needs the outcome of each run: counts, events and faults. On a device, the parts of a round
// are therefore gone through twice. First they are recorded in a command list (see vm/command_list.h), with upper
// bounds for what is not known yet, and without changing the state. When the device has run the list, the step replays
// them: it takes the same path as on the processor, but finds each run's outcome in the list's results. Counts, faults,
// queues and the count of memory thus come from one piece of code on every back end.
//
// Instances do not affect each other, so it does no harm that the device goes on with one that the replay faults.
//
// A list ends before a part that needs the host: births that need a larger pool or that find their emitter full, a
// setup that reads a count which only the device knows, or work that may pass the limit. A new list begins there. If it
// cannot take that part either, each run of the part is a list of its own.
#ifndef MOTE_RUNTIME_STEP_RUN_AHEAD_H
#define MOTE_RUNTIME_STEP_RUN_AHEAD_H

#include "runtime/step/step.h"
#include "runtime/storage/run_ahead.h"

// Submits a list that begins with the step's next part, unless that is in one already.
void mote_ahead_submit(MoteStep *step);
// Comes before each part of the particles. It can pause.
bool mote_ahead_begin_part(MoteStep *step);
// Follows the last part.
void mote_ahead_end_round(MoteStep *step);

#endif
