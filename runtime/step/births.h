// The part of a step that appends newborn particles.
#ifndef MOTE_RUNTIME_STEP_BIRTHS_H
#define MOTE_RUNTIME_STEP_BIRTHS_H

#include "runtime/step/step.h"

// Grants the births that the emitter's requests, records and events ask for, and runs particle_spawn.
void mote_step_spawn(MoteStep *step, uint32_t emitter);

#endif
