// Takes the instances of one batch through their steps.
#ifndef MOTE_RUNTIME_STEP_ROUNDS_H
#define MOTE_RUNTIME_STEP_ROUNDS_H

#include "runtime/step/step.h"

static inline MoteStep mote_step_for(MoteWorld *world, MoteBatch *batch, float seconds, MoteStepErrors *errors) {
    return (MoteStep){
        .world = world, .batch = batch, .errors = errors, .seconds = seconds, .active = batch->scratch.active};
}

// Takes all steps that are due, after it has chosen the instances if that is still to be done. It can pause.
bool mote_step_run_rounds(MoteStep *step);
// If a step on a device has paused for its heap to open, just before its particles, this submits those to the device.
void mote_step_submit_particles(MoteStep *step);

#endif
