// Compares and copies the poses of an instance's owner.
#include "runtime/storage/motion.h"

bool mote_batch_has_pose(const MoteBatch *batch, uint32_t instance, const uint32_t pose[MOTE_POSE_WORDS]) {
    uint32_t end[MOTE_POSE_WORDS];
    mote_get_words(batch, instance, MOTE_ENGINE_POSITION, MOTE_POSE_WORDS, end);
    return memcmp(end, pose, sizeof end) == 0;
}

bool mote_batch_is_moving(const MoteBatch *batch, uint32_t instance) {
    bool moving = false;
    for (uint32_t i = 0; i < MOTE_POSE_WORDS; i++) {
        moving |= float_of(mote_batch_column(batch, MOTE_ENGINE_PREVIOUS_POSITION + i)[instance]) !=
                  float_of(mote_batch_column(batch, MOTE_ENGINE_POSITION + i)[instance]);
    }
    return moving;
}

void mote_batch_end_motion(MoteBatch *batch, uint32_t instance) {
    for (uint32_t i = 0; i < MOTE_POSE_WORDS; i++) {
        mote_batch_column(batch, MOTE_ENGINE_PREVIOUS_POSITION + i)[instance] =
            mote_batch_column(batch, MOTE_ENGINE_POSITION + i)[instance];
    }
    batch->states[instance].moving = false;
}

void mote_batch_jump(MoteBatch *batch, uint32_t instance) {
    uint64_t step = batch->states[instance].clock.step;
    uint32_t start[MOTE_POSE_WORDS];
    mote_get_words(batch, instance, MOTE_ENGINE_PREVIOUS_POSITION, MOTE_POSE_WORDS, start);
    if (step > 0 && !mote_batch_has_pose(batch, instance, start)) {
        batch->cold[instance].step_after_jump = step + 1;
        if (batch->reads_jumps) {
            mote_batch_column(batch, MOTE_ENGINE_TELEPORTED)[instance] = UINT32_MAX;
        }
    }
    if (batch->states[instance].times_poses) {
        mote_get_words(batch, instance, MOTE_ENGINE_POSITION, MOTE_POSE_WORDS, batch->cold[instance].frame_pose);
    }
    mote_batch_end_motion(batch, instance);
}

void mote_batch_move_to_target(MoteBatch *batch, uint32_t instance) {
    if (batch->states[instance].has_target) {
        MoteColdState *cold = &batch->cold[instance];
        mote_set_words(batch, instance, MOTE_ENGINE_POSITION, MOTE_POSE_WORDS, cold->target_pose);
        memcpy(cold->frame_pose, cold->target_pose, sizeof cold->frame_pose);
        batch->states[instance].has_target = false;
        batch->states[instance].moving = true;
    }
}

void mote_batch_forget_jumps(MoteBatch *batch, uint32_t instance) {
    mote_batch_column(batch, MOTE_ENGINE_TELEPORTED)[instance] = 0;
    mote_batch_column(batch, MOTE_ENGINE_TELEPORTS)[instance] = 0;
}
