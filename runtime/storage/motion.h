// The motion of an instance's owner.
//
// The instance words hold two poses: where the owner is at the start of the next step, and at its end. Between steps of
// the world, the end pose is the one that the host last set. The owner travels from one to the other, unless it jumps:
// a jump discards the path, so that nothing is born along it.
#ifndef MOTE_RUNTIME_STORAGE_MOTION_H
#define MOTE_RUNTIME_STORAGE_MOTION_H

#include "runtime/storage/batch.h"

// Whether steps of the world pass the instance by. Its owner then moves only by jumps.
static inline bool mote_is_suspended(const MoteInstanceState *state) {
    return state->paused || state->faulted || (bits_of(state->clock.time_scale) & INT32_MAX) == 0;
}

// Whether the end pose has exactly these bits. It does not depend on the floating-point mode.
bool mote_batch_has_pose(const MoteBatch *batch, uint32_t instance, const uint32_t pose[MOTE_POSE_WORDS]);
// Whether the start pose and the end pose differ in value.
bool mote_batch_is_moving(const MoteBatch *batch, uint32_t instance);

// Sets the start pose to the end pose, once the owner has travelled there.
void mote_batch_end_motion(MoteBatch *batch, uint32_t instance);
// Makes the owner jump to the end pose. If that moves it after its first step, it sets Engine.Owner.Teleported.
void mote_batch_jump(MoteBatch *batch, uint32_t instance);
// Sets the end pose to the target pose, if the instance has one.
void mote_batch_move_to_target(MoteBatch *batch, uint32_t instance);

// Sets Engine.Owner.Teleported and Engine.Owner.Teleports to 0.
void mote_batch_forget_jumps(MoteBatch *batch, uint32_t instance);

#endif
