// The arithmetic of bounds: a box grows to hold a sphere around each particle, or a box in the owner's space.
#ifndef MOTE_RUNTIME_STREAMS_BOUNDS_MATH_H
#define MOTE_RUNTIME_STREAMS_BOUNDS_MATH_H

#include "mote/world.h"
#include "runtime/storage/bounds_plan.h"

enum { MOTE_SPHERE_LANES = 4 };

// One instance's particles. Value v of a row is `values[v][row & masks[v]]`. A column has a mask of all ones, and
// can be read up to a multiple of MOTE_SPHERE_LANES rows. A constant has a mask of 0, and is repeated in that many.
typedef struct MoteSpheres {
    const uint32_t *values[MOTE_SHAPE_VALUES];
    uint32_t masks[MOTE_SHAPE_VALUES];
    uint32_t start; // The first row.
    uint32_t count;
    MoteRendererKind kind;
    float reach; // The radius of a particle whose size is 1.
} MoteSpheres;

// A small instance has one cache line in each column, which the processor's own prefetcher cannot foresee.
static inline void mote_spheres_prefetch(const MoteSpheres *spheres, uint32_t row) {
#pragma GCC unroll 6
    for (uint32_t value = 0; value < MOTE_SHAPE_VISIBLE; value++) {
        __builtin_prefetch(spheres->values[value] + (row & spheres->masks[value]));
    }
}

// Particles that are invisible, or whose centre is not finite, are left out. A radius that is not finite counts as 0.
void mote_bounds_add_spheres(MoteBounds *bounds, const MoteSpheres *spheres);
// These two take sprites and a box that are in the space of an owner.
void mote_bounds_add_local_spheres(MoteBounds *bounds, const MoteSpheres *spheres, const MotePose *owner);
void mote_bounds_add_local_box(MoteBounds *bounds, const MoteBox *box, const MotePose *owner);

#endif
