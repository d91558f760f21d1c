// The clocks of instances: how many steps each is due, and how long they are.
#ifndef MOTE_RUNTIME_STEP_CLOCKS_H
#define MOTE_RUNTIME_STEP_CLOCKS_H

#include "runtime/step/step.h"

// Returns the instance's seconds for those of the world.
static inline float mote_scale_time(const MoteInstanceState *state, float seconds) {
    float product = seconds * state->clock.time_scale;
    return product < FLT_MAX ? product : FLT_MAX;
}

// Begins the first step of each instance that is due any in this step of the world.
void mote_clocks_begin_all(MoteStep *step);
// Begins the first step of one instance, even if it is paused. Unless it has a fixed step, it takes `count` steps of
// the step's seconds.
void mote_clocks_begin_one(MoteStep *step, uint32_t instance, uint32_t count);
// Advances the instance's clock by one step, and appends the instance to the active ones.
void mote_clocks_begin_step(MoteStep *step, uint32_t instance);

#endif
