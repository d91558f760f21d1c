// The arithmetic of interpolation. It always runs on the host, so every back end draws the same bits.
#ifndef MOTE_RUNTIME_STREAMS_HISTORY_MATH_H
#define MOTE_RUNTIME_STREAMS_HISTORY_MATH_H

#include "runtime/storage/history_plan.h"
#include "runtime/storage/staging.h"

// Interpolates two floats linearly. If they are equal, or the result is not finite, it gives the bits of the second.
static inline uint32_t mote_blend_word(uint32_t previous, uint32_t current, float blend) {
    float change = float_of(current) - float_of(previous);
    float between = float_of(previous) + change * blend;
    uint32_t moves = (change != 0 ? UINT32_MAX : 0) & (fabsf(between) <= FLT_MAX ? UINT32_MAX : 0);
    return (bits_of(between) & moves) | (current & ~moves);
}

// Moves `pose` back toward `previous`.
void mote_blend_pose(uint32_t pose[MOTE_POSE_WORDS], const uint32_t previous[MOTE_POSE_WORDS], float blend);

// One instance's particles of a track.
typedef struct MoteBlendJob {
    const MoteTrack *track;
    const MoteHostRows *rows; // All the track's columns, which receive the result.
    uint32_t range;
    const uint32_t *previous; // The same columns before the step, one after another.
    uint32_t previous_count;
    float blend;
    float lag; // The seconds from the moment that is drawn to the end of the step.
} MoteBlendJob;

void mote_blend_particles(const MoteBlendJob *job);

#endif
