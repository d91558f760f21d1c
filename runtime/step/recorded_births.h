// The births of an emitter whose device runs ahead (see step/run_ahead.h).
#ifndef MOTE_RUNTIME_STEP_RECORDED_BIRTHS_H
#define MOTE_RUNTIME_STEP_RECORDED_BIRTHS_H

#include "runtime/step/step.h"
#include "runtime/storage/run_ahead.h"

// Records an emitter's particle_spawn. Returns false as mote_ahead_execute does.
bool mote_ahead_record_births(MoteStep *step, uint32_t emitter);
// Notes how many births the emitter's events ask for, just before they are granted.
void mote_ahead_note_births(const MoteStep *step, uint32_t emitter);

#endif
