// Grows a box by spheres, one at a time and in the order of their rows.
//
// Once a box holds a few particles of a large instance, it already holds most of the others. So groups of particles are
// first tested against it in a loop that compiles to SIMD instructions, and only a group that reaches outside is added.
#include "runtime/streams/bounds_math.h"

#include "runtime/pose.h"

// Every caller passes a constant `kind`, so that no loop branches on it.
#define INLINE __attribute__((always_inline)) static inline

INLINE float larger(float a, float b) { return a > b ? a : b; }
INLINE float smaller(float a, float b) { return a < b ? a : b; }

// Like fmaxf, this ignores NaN. It gives 0 if there is nothing else.
INLINE float largest_of(float x, float y, float z) { return larger(fabsf(x), larger(fabsf(y), larger(fabsf(z), 0))); }

// Returns the largest that a particle of this Size or Scale can be, at any rotation and under any stretch of its owner.
INLINE float extent_of(MoteRendererKind kind, float x, float y, float z) {
    if (kind == MOTE_RENDER_MESHES) {
        return largest_of(x, y, z);
    }
    // At a corner, a ribbon reaches as far as the diagonal of a square of its width.
    y = kind == MOTE_RENDER_RIBBONS ? largest_of(x, y, 0) : y;
    return (float)sqrt((double)x * x + (double)y * y);
}

// `lane` must be 0, unless `row` begins a group.
INLINE float value_of(const MoteSpheres *spheres, uint32_t value, uint32_t row, size_t lane) {
    return float_of((spheres->values[value] + (row & spheres->masks[value]))[lane]);
}

INLINE float radius_of(const MoteSpheres *spheres, MoteRendererKind kind, uint32_t row, size_t lane) {
    return spheres->reach * extent_of(kind, value_of(spheres, MOTE_SHAPE_SIZE, row, lane),
                                      value_of(spheres, MOTE_SHAPE_SIZE + 1, row, lane),
                                      value_of(spheres, MOTE_SHAPE_SIZE + 2, row, lane));
}

INLINE void add_sphere(MoteBounds *bounds, const float centre[3], float radius) {
    if (centre[0] * 0 + centre[1] * 0 + centre[2] * 0 != 0) { // A product with 0 is NaN unless the factor is finite.
        return;
    }
    radius = isfinite(radius) ? radius : 0;
#pragma GCC unroll 3
    for (uint32_t axis = 0; axis < 3; axis++) {
        bounds->min[axis] = smaller(centre[axis] - radius, bounds->min[axis]);
        bounds->max[axis] = larger(centre[axis] + radius, bounds->max[axis]);
    }
}

INLINE void add_rows(MoteBounds *bounds, const MoteSpheres *spheres, MoteRendererKind kind, uint32_t first,
                     uint32_t end) {
    MoteBounds box = *bounds;
    for (uint32_t row = first; row < end; row++) {
        const float centre[3] = {value_of(spheres, 0, row, 0), value_of(spheres, 1, row, 0),
                                 value_of(spheres, 2, row, 0)};
        if (spheres->values[MOTE_SHAPE_VISIBLE][row & spheres->masks[MOTE_SHAPE_VISIBLE]]) {
            add_sphere(&box, centre, radius_of(spheres, kind, row, 0));
        }
    }
    *bounds = box;
}

INLINE bool holds_group(const MoteBounds *bounds, const MoteSpheres *spheres, MoteRendererKind kind, uint32_t row) {
    uint32_t holds = UINT32_MAX;
#pragma GCC unroll 1 // Unrolling it first would keep GCC from vectorising it.
    for (size_t lane = 0; lane < MOTE_SPHERE_GROUP; lane++) {
        float radius = radius_of(spheres, kind, row, lane);
#pragma GCC unroll 3
        for (uint32_t axis = 0; axis < 3; axis++) {
            float centre = value_of(spheres, axis, row, lane);
            holds &= centre - radius >= bounds->min[axis] ? UINT32_MAX : 0;
            holds &= centre + radius <= bounds->max[axis] ? UINT32_MAX : 0;
        }
    }
    return holds != 0;
}

INLINE void add_spheres(MoteBounds *bounds, const MoteSpheres *spheres, MoteRendererKind kind) {
    enum { FEW = 8 * MOTE_SPHERE_GROUP }; // Among this many, too few groups would pass the test.
    uint32_t row = 0;
    for (; spheres->count > FEW && row + MOTE_SPHERE_GROUP <= spheres->count; row += MOTE_SPHERE_GROUP) {
        if (!holds_group(bounds, spheres, kind, row)) {
            add_rows(bounds, spheres, kind, row, row + MOTE_SPHERE_GROUP);
        }
    }
    add_rows(bounds, spheres, kind, row, spheres->count);
}

void mote_bounds_add_spheres(MoteBounds *bounds, const MoteSpheres *spheres) {
    switch (spheres->kind) {
    case MOTE_RENDER_MESHES: add_spheres(bounds, spheres, MOTE_RENDER_MESHES); break;
    case MOTE_RENDER_RIBBONS: add_spheres(bounds, spheres, MOTE_RENDER_RIBBONS); break;
    default: add_spheres(bounds, spheres, MOTE_RENDER_SPRITES);
    }
}

void mote_bounds_add_local_spheres(MoteBounds *bounds, const MoteSpheres *spheres, const MotePose *owner) {
    MoteSpheres scaled = *spheres;
    scaled.reach *= largest_of(owner->scale[0], owner->scale[1], owner->scale[2]);
    for (uint32_t row = 0; row < spheres->count; row++) {
        float centre[3] = {value_of(spheres, 0, row, 0), value_of(spheres, 1, row, 0), value_of(spheres, 2, row, 0)};
        mote_pose_apply(owner, centre);
        add_sphere(bounds, centre, radius_of(&scaled, MOTE_RENDER_SPRITES, row, 0));
    }
}

// This is Arvo's method: along each axis of the world, each axis of the owner adds the lower and the higher of its
// ends.
void mote_bounds_add_local_box(MoteBounds *bounds, const MoteBox *box, const MotePose *owner) {
    MotePose unmoved = *owner;
    float low[3];
    float high[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        low[axis] = high[axis] = owner->position[axis];
        unmoved.position[axis] = 0;
    }
    for (uint32_t own = 0; own < 3; own++) {
        float direction[3] = {own == 0, own == 1, own == 2};
        mote_pose_apply(&unmoved, direction);
        for (uint32_t axis = 0; axis < 3; axis++) {
            low[axis] += smaller(direction[axis] * box->min[own], direction[axis] * box->max[own]);
            high[axis] += larger(direction[axis] * box->min[own], direction[axis] * box->max[own]);
        }
    }
    for (uint32_t axis = 0; axis < 3; axis++) {
        bounds->min[axis] = smaller(low[axis], bounds->min[axis]);
        bounds->max[axis] = larger(high[axis], bounds->max[axis]);
    }
}
