// Applies a pose as a transform. Both the runtime and mote-gl use this.
#ifndef MOTE_RUNTIME_POSE_H
#define MOTE_RUNTIME_POSE_H

#include "mote/world.h"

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
