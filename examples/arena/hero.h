// The hero: a skinned figure that walks round the courtyard. Its whole pose follows from the time.
#ifndef ARENA_HERO_H
#define ARENA_HERO_H

#include "mesh.h"

// The joints of the right side follow those of the left, in the same order.
enum { PELVIS, CHEST, HEAD, THIGH, SHIN, FOOT, ARM, FOREARM, SIDE_JOINTS = 5, JOINTS = THIGH + 2 * SIDE_JOINTS };

#define FOOTSTEP_SECONDS 0.6f // A foot lands at each multiple of this, the left one first.

typedef struct HeroPose {
    MotePose root;                // On the ground, facing +Z.
    MoteTransform joints[JOINTS]; // From the mesh at rest to the world.
} HeroPose;

void hero_build(Mesh *mesh);
HeroPose hero_pose(float time);

#endif
