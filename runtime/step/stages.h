// Runs stages for the active instances of a step.
#ifndef MOTE_RUNTIME_STEP_STAGES_H
#define MOTE_RUNTIME_STEP_STAGES_H

#include "runtime/step/step.h"

// Runs a system or emitter stage for `count` instances, which may be 0. `sink` receives its spawn requests, or is NULL.
void mote_step_run_on_host(MoteStep *step, const MoteStage *stage, MoteRange *ranges, uint32_t count,
                           const MoteSpawnSink *sink);
// Runs a stage over particles or cells once, and then applies its events, scatters and deaths. There may be no ranges.
void mote_step_run(MoteStep *step, const MoteDispatch *wanted, const MoteStageData *data);
// Runs particle_update. It must follow mote_step_spawn, which records how many particles are not newborn.
void mote_step_update_particles(MoteStep *step, uint32_t emitter);
// Runs the emitter's simulation stages, with their repeats and iterations.
void mote_step_simulate(MoteStep *step, uint32_t emitter);

#endif
