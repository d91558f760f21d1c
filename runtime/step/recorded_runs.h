// The step's current run in a command list (see step/run_ahead.h).
#ifndef MOTE_RUNTIME_STEP_RECORDED_RUNS_H
#define MOTE_RUNTIME_STEP_RECORDED_RUNS_H

#include "runtime/step/step.h"
#include "runtime/storage/run_ahead.h"

bool mote_ahead_record_run(MoteStep *step);
bool mote_ahead_replay_run(MoteStep *step);
// Gives up recording unless the host knows all that the stage's setup reads, and the value of `operand`, which may be
// 0.
void mote_ahead_require_inputs(MoteStep *step, const MoteStage *stage, MoteOperand operand);

// Reports that the results of the run cannot be right, and returns false.
bool mote_ahead_fail_as_wrong(const MoteStep *step);

#endif
