// The baselines, which are hand-written in AVX2. They do the same arithmetic as the effects, and so use no fused
// multiply-add.
//
// Each baseline starts from the state of the player's scene and takes one step beside the player. It ends the program
// unless the two agree.
#ifndef MOTE_BENCH_HAND_HAND_H
#define MOTE_BENCH_HAND_HAND_H

#include "bench/bench.h"

WorkloadFactory hand_fountain, hand_packed_fountain, hand_sparks, hand_attractor, hand_nbody, hand_smoke, hand_boids,
    hand_diffusion;

#endif
