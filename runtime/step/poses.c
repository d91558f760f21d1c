// Gives each fixed step its end pose, in either way of MoteStepPoses.
//
//   frames        |-------|-------|-------|      The host sets a pose at the end of each frame.
//   fixed steps   |---------|---------|-----
//
// With shared poses, the last step of a frame ends at that frame's pose. With timed poses, each step ends at the pose
// between those of the two frames around it, so the rest of a frame's path is left for the next step.
#include "runtime/step/poses.h"

enum { ROTATION = MOTE_ENGINE_ROTATION - MOTE_ENGINE_POSITION };

static bool is_rotation(uint32_t word) { return word - ROTATION < 4; }

static void normalize(float *quaternion) {
    float length = sqrtf(quaternion[0] * quaternion[0] + quaternion[1] * quaternion[1] + quaternion[2] * quaternion[2] +
                         quaternion[3] * quaternion[3]);
    for (uint32_t i = 0; length > 0 && i < 4; i++) {
        quaternion[i] /= length;
    }
}

// A path between two poses. The sign of the second rotation is chosen so that it takes the shorter arc.
typedef struct Path {
    float from[MOTE_POSE_WORDS];
    float to[MOTE_POSE_WORDS];
    bool rotates;
} Path;

static Path path_between(const uint32_t *from, const uint32_t *to) {
    Path path = {.rotates = false};
    float dot = 0;
    for (uint32_t i = 0; i < MOTE_POSE_WORDS; i++) {
        path.from[i] = float_of(from[i]);
        path.to[i] = float_of(to[i]);
        dot += is_rotation(i) ? path.from[i] * path.to[i] : 0;
    }
    for (uint32_t i = ROTATION; is_rotation(i); i++) {
        path.to[i] = dot < 0 ? -path.to[i] : path.to[i];
        path.rotates |= path.to[i] != path.from[i];
    }
    return path;
}

// Moves the end pose an equal part of the way to the target, so that births are spread evenly over all the steps that
// are due. The rotation is a normalised linear interpolation.
static void set_shared_pose(MoteBatch *batch, uint32_t instance) {
    uint32_t start[MOTE_POSE_WORDS];
    mote_get_words(batch, instance, MOTE_ENGINE_PREVIOUS_POSITION, MOTE_POSE_WORDS, start);
    Path path = path_between(start, batch->cold[instance].target_pose);
    float pose[MOTE_POSE_WORDS];
    for (uint32_t i = 0; i < MOTE_POSE_WORDS; i++) {
        pose[i] = path.from[i] + (path.to[i] - path.from[i]) / (float)(batch->states[instance].steps_due + 1);
    }
    if (path.rotates) {
        normalize(pose + ROTATION);
    }
    mote_set_words(batch, instance, MOTE_ENGINE_POSITION, MOTE_POSE_WORDS, pose);
}

// Spherical linear interpolation by bisection, which overwrites `from` and `to`. It needs only square roots, so its
// bits do not depend on the C library. The arc that is left after the halvings is straight to a float's precision.
static void slerp(float *from, float *to, double fraction, float *result) {
    enum { HALVINGS = 7 };
    for (uint32_t halving = 0; halving < HALVINGS; halving++) {
        bool is_in_second_half = fraction >= 0.5;
        float *middle = is_in_second_half ? from : to;
        for (uint32_t i = 0; i < 4; i++) {
            middle[i] = from[i] + to[i];
        }
        normalize(middle);
        fraction = 2 * fraction - is_in_second_half;
    }
    for (uint32_t i = 0; i < 4; i++) {
        result[i] = from[i] + (to[i] - from[i]) * (float)fraction;
    }
    normalize(result);
}

// Sets the end pose to where the owner is in the frame when this step ends, if it moves and turns at a constant speed.
static void set_timed_pose(MoteBatch *batch, uint32_t instance) {
    const MoteInstanceState *state = &batch->states[instance];
    const MoteColdState *cold = &batch->cold[instance];
    double seconds_left = state->steps_due * (double)state->clock.fixed_step + state->clock.accumulator;
    double fraction = 1 - seconds_left / cold->frame_seconds;
    Path path = path_between(cold->frame_pose, cold->target_pose);
    float pose[MOTE_POSE_WORDS];
    for (uint32_t i = 0; i < MOTE_POSE_WORDS; i++) {
        pose[i] = (float)(path.from[i] + ((double)path.to[i] - path.from[i]) * fraction);
    }
    if (path.rotates) {
        slerp(path.from + ROTATION, path.to + ROTATION, fraction, pose + ROTATION);
    }
    mote_set_words(batch, instance, MOTE_ENGINE_POSITION, MOTE_POSE_WORDS, pose);
}

void mote_poses_skip_frame(MoteBatch *batch, uint32_t instance) {
    // With timed poses, the path up to the last frame was travelled before the suspension, so it can wait.
    if (!batch->states[instance].times_poses ||
        !mote_batch_has_pose(batch, instance, batch->cold[instance].frame_pose)) {
        mote_batch_jump(batch, instance);
    }
}

void mote_poses_begin_frame(MoteBatch *batch, uint32_t instance, double accumulator) {
    MoteInstanceState *state = &batch->states[instance];
    MoteColdState *cold = &batch->cold[instance];
    // Time that was lost in catching up is left out, so the steps that remain cover the path without a gap.
    cold->frame_seconds = state->steps_due * (double)state->clock.fixed_step + state->clock.accumulator - accumulator;
    if (state->times_poses ? mote_batch_has_pose(batch, instance, cold->frame_pose)
                           : state->steps_due < 2 || !mote_batch_is_moving(batch, instance)) {
        return;
    }
    mote_get_words(batch, instance, MOTE_ENGINE_POSITION, MOTE_POSE_WORDS, cold->target_pose);
    state->has_target = true;
    if (state->steps_due == 0) {
        mote_batch_move_to_target(batch, instance);
    }
}

void mote_poses_begin_step(MoteBatch *batch, uint32_t instance) {
    MoteInstanceState *state = &batch->states[instance];
    assert(state->has_target);
    state->moving = true;
    if (state->times_poses) {
        set_timed_pose(batch, instance);
    } else if (state->steps_due > 0) {
        set_shared_pose(batch, instance);
    } else {
        mote_batch_move_to_target(batch, instance);
    }
}
