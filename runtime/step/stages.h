// Runs stages for the active instances of a step.
#ifndef MOTE_RUNTIME_STEP_STAGES_H
#define MOTE_RUNTIME_STEP_STAGES_H

#include "runtime/step/step.h"

// Runs a system or emitter stage for `count` instances, which may be 0.
void mote_step_run_on_host(MoteStep *step, const MoteStage *stage, MoteRange *ranges, uint32_t count);
// These are its two halves. The first changes only what the program writes, the budgets of work, and the ranges. `sink`
// receives the spawn requests.
MoteDispatch mote_step_begin_on_host(MoteStep *step, const MoteStage *stage, MoteRange *ranges, uint32_t count,
                                     const MoteSpawnSink *sink);
void mote_step_end_on_host(MoteStep *step, const MoteDispatch *dispatch);

// Makes a stage over particles or cells the step's run, and returns its data for the caller to complete. The ranges are
// the first `count` of the scratch, which may be 0.
MoteStageData *mote_step_begin_run(MoteStep *step, const MoteStage *stage, uint32_t count);
// Executes the step's run, if it has one, and then applies its events, scatters and deaths. It can pause.
bool mote_step_finish_run(MoteStep *step);

// Lists the ranges of the active instances that have rows in a pool in the scratch, and returns their number.
uint32_t mote_step_list_ranges(const MoteStep *step, const MotePool *pool, const uint32_t *old_counts);

// Runs particle_update, after mote_step_spawn. It can pause.
bool mote_step_update_particles(MoteStep *step, uint32_t emitter);

#endif
