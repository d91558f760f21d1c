// The scenes written by hand in AVX2, with the same arithmetic as the effects and so without fused multiply-adds.
//
// Each starts from the state of the player's scene, takes one step beside it, and ends the program unless they agree.
#ifndef MOTE_BENCH_HAND_HAND_H
#define MOTE_BENCH_HAND_HAND_H

#include "bench/bench.h"

WorkloadFactory hand_fountain, hand_packed_fountain, hand_attractor, hand_nbody, hand_smoke, hand_boids, hand_diffusion;

#endif
