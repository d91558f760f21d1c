// The arithmetic of bounds: a box grows to hold a sphere around each particle, or a box in the owner's space.
#ifndef MOTE_RUNTIME_STREAMS_BOUNDS_MATH_H
#define MOTE_RUNTIME_STREAMS_BOUNDS_MATH_H

#include "mote/world.h"
#include "runtime/storage/bounds_plan.h"

enum { MOTE_SPHERE_GROUP = 8 }; // The number of particles that are tested against a box at once.

// One instance's particles. Value v of a row is `values[v][row & masks[v]]`. The mask of a column is all ones. A
// constant has a mask of 0, and is repeated MOTE_SPHERE_GROUP times.
typedef struct MoteSpheres {
    const uint32_t *values[MOTE_SHAPE_VALUES];
    uint32_t masks[MOTE_SHAPE_VALUES];
    uint32_t count;
    MoteRendererKind kind;
    float reach; // The radius of a particle whose size is 1.
} MoteSpheres;

// Particles that are invisible, or whose centre is not finite, are left out. A radius that is not finite counts as 0.
void mote_bounds_add_spheres(MoteBounds *bounds, const MoteSpheres *spheres);
// These two take sprites and a box that are in the space of an owner.
void mote_bounds_add_local_spheres(MoteBounds *bounds, const MoteSpheres *spheres, const MotePose *owner);
void mote_bounds_add_local_box(MoteBounds *bounds, const MoteBox *box, const MotePose *owner);

#endif
