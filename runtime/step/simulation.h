// Runs an emitter's simulation stages, with their repeats and iterations.
#ifndef MOTE_RUNTIME_STEP_SIMULATION_H
#define MOTE_RUNTIME_STEP_SIMULATION_H

#include "runtime/step/step.h"

// It can pause.
bool mote_step_simulate(MoteStep *step, uint32_t emitter);

#endif
