// The part of a step that divides the owner's path among the fixed steps of one frame, which is one step of the world.
#ifndef MOTE_RUNTIME_STEP_POSES_H
#define MOTE_RUNTIME_STEP_POSES_H

#include "runtime/storage/motion.h"

// Discards the path of an owner that has moved for a frame in which its instance is suspended.
void mote_poses_skip_frame(MoteBatch *batch, uint32_t instance);
// Makes the pose that was last set the target, unless the steps that are due can simply end there. `accumulator` is
// that of the clock before this frame was added.
void mote_poses_begin_frame(MoteBatch *batch, uint32_t instance, double accumulator);
// Sets the end pose of the step that an instance with a target is beginning.
void mote_poses_begin_step(MoteBatch *batch, uint32_t instance);

#endif
