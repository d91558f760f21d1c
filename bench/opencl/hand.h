// The host's side of the hand-written kernels. Any failure ends the program with a message.
#ifndef MOTE_BENCH_OPENCL_HAND_H
#define MOTE_BENCH_OPENCL_HAND_H

#include <stdint.h>

typedef struct Hand Hand;

// On the device whose name is part of `backend_name`, with room for somewhat more than `count` particles.
Hand *hand_create(const char *backend_name, uint32_t count);
void hand_destroy(Hand *hand);

// Positions have three floats each.
void hand_write_positions(Hand *hand, const float *positions, uint32_t count);
void hand_read_positions(Hand *hand, float *positions);
uint32_t hand_count(const Hand *hand);

void hand_step_attractor(Hand *hand, float seconds);
void hand_step_fountain(Hand *hand, float seconds);
void hand_wait(Hand *hand);

#endif
