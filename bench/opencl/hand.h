// The host's side of the hand-written kernels. Any failure ends the program with a message.
#ifndef MOTE_BENCH_OPENCL_HAND_H
#define MOTE_BENCH_OPENCL_HAND_H

#include <stdint.h>

typedef struct HandKernels HandKernels;

// Uses the device whose name is part of `backend_name`. The capacity is somewhat more than `count` particles.
HandKernels *hand_create(const char *backend_name, uint32_t count);
void hand_destroy(HandKernels *hand);

// Positions have three floats each.
void hand_write_positions(HandKernels *hand, const float *positions, uint32_t count);
void hand_read_positions(HandKernels *hand, float *positions);
uint32_t hand_count(const HandKernels *hand);

void hand_step_attractor(HandKernels *hand, float seconds);
void hand_step_fountain(HandKernels *hand, float seconds);
void hand_wait(HandKernels *hand);

#endif
