// The part of a step that appends newborn particles.
#ifndef MOTE_RUNTIME_STEP_BIRTHS_H
#define MOTE_RUNTIME_STEP_BIRTHS_H

#include "runtime/step/step.h"

// Repacks the emitters' pools where that is due. It comes before any particle stage of a round.
void mote_step_defragment(MoteStep *step);
// Grants the births that the emitter's requests, records and events ask for, and runs particle_spawn. It can pause.
bool mote_step_spawn(MoteStep *step, uint32_t emitter);
// Brings each instance within the capacity after particle_update. Particles can be left over because births took the
// room of some that were about to expire and that stage has prolonged their lives, or because `replace_oldest` has put
// off removing them.
void mote_step_remove_surplus(MoteStep *step, uint32_t emitter);

#endif
