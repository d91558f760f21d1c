// The part of a step that collects spawn requests.
#ifndef MOTE_RUNTIME_STEP_SPAWN_REQUESTS_H
#define MOTE_RUNTIME_STEP_SPAWN_REQUESTS_H

#include "runtime/step/step.h"

// Runs emitter_update, and queues its spawn requests for mote_step_spawn. It can pause.
bool mote_step_update_emitter(MoteStep *step, uint32_t emitter);

#endif
