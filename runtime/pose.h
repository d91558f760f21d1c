// Completes a pose, and applies it as a transform. Both the runtime and mote-gl use this.
#ifndef MOTE_RUNTIME_POSE_H
#define MOTE_RUNTIME_POSE_H

#include <string.h>

#include "mote/world.h"

// It looks only at the bits, so the host's floating-point mode does not matter.
static inline bool mote_are_all_zero(const float *values, size_t count) {
    uint32_t any = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = 0;
        memcpy(&bits, &values[i], sizeof bits);
        any |= bits << 1U;
    }
    return any == 0;
}

// Fills in the defaults of a pose from the host, which may be NULL.
static inline MotePose mote_pose_with_defaults(const MotePose *given) {
    static const MotePose identity = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
    MotePose pose = given ? *given : identity;
    if (mote_are_all_zero(pose.rotation, 4)) {
        memcpy(pose.rotation, identity.rotation, sizeof pose.rotation);
    }
    if (mote_are_all_zero(pose.scale, 3)) {
        memcpy(pose.scale, identity.scale, sizeof pose.scale);
    }
    return pose;
}

// Transforms a point from the owner's space to world space. The pose must have its defaults filled in.
static inline void mote_pose_apply(const MotePose *pose, float point[3]) {
    const float *q = pose->rotation;
    float v[3];
    float twice_cross[3];
    for (uint32_t i = 0; i < 3; i++) {
        v[i] = point[i] * pose->scale[i];
    }
    for (uint32_t i = 0; i < 3; i++) {
        twice_cross[i] = 2 * (q[(i + 1) % 3] * v[(i + 2) % 3] - q[(i + 2) % 3] * v[(i + 1) % 3]);
    }
    for (uint32_t i = 0; i < 3; i++) {
        float turn = q[(i + 1) % 3] * twice_cross[(i + 2) % 3] - q[(i + 2) % 3] * twice_cross[(i + 1) % 3];
        point[i] = pose->position[i] + (v[i] + q[3] * twice_cross[i] + turn);
    }
}

#endif
