// Grows a box by spheres, four at a time. Each lane keeps a box of its own, and those are merged at the end.
#include "runtime/streams/bounds_math.h"

#include "runtime/pose.h"
#include "runtime/streams/bounds_lanes_platform.h"

// Every caller passes a constant `kind`, so that no loop branches on it.
#define INLINE __attribute__((always_inline)) static inline

INLINE Floats all(float value) { return (Floats){value, value, value, value}; }
INLINE Floats three_of(const float xyz[3]) { return (Floats){xyz[0], xyz[1], xyz[2], 0}; }
INLINE Floats magnitude(Floats a) { return (Floats)((Masks)a & INT32_MAX); }

// Like fmaxf, this ignores NaN. It gives 0 if there is nothing else.
INLINE Floats largest_of(Floats x, Floats y, Floats z) {
    return floats_max(magnitude(x), floats_max(magnitude(y), floats_max(magnitude(z), all(0))));
}

INLINE Floats load(const MoteSpheres *spheres, uint32_t value, uint32_t row) {
    Floats floats;
    memcpy(&floats, spheres->values[value] + (row & spheres->masks[value]), sizeof floats);
    return floats;
}

// Returns the largest that a particle of this Size or Scale can be, at any rotation and under any stretch of its owner.
INLINE Floats extent_of(const MoteSpheres *spheres, MoteRendererKind kind, uint32_t row) {
    Floats x = load(spheres, MOTE_SHAPE_SIZE, row);
    Floats y = load(spheres, MOTE_SHAPE_SIZE + 1, row);
    if (kind == MOTE_RENDER_MESHES) {
        return largest_of(x, y, load(spheres, MOTE_SHAPE_SIZE + 2, row));
    }
    if (kind == MOTE_RENDER_DECALS) {
        return floats_hypot(x, floats_hypot(y, load(spheres, MOTE_SHAPE_SIZE + 2, row)));
    }
    // At a corner, a ribbon reaches as far as the diagonal of a square of its width.
    return floats_hypot(x, kind == MOTE_RENDER_RIBBONS ? largest_of(x, y, all(0)) : y);
}

// The axes are in the first three lanes.
typedef struct Box {
    Floats min, max;
} Box;

INLINE void store(MoteBounds *bounds, Box box) {
    memcpy(bounds->min, &box.min, sizeof bounds->min);
    memcpy(bounds->max, &box.max, sizeof bounds->max);
}

typedef Floats Choice(Floats a, Floats b);

// Returns the choice among `start` and all lanes of each axis, with X, Y and Z in the first three lanes.
INLINE Floats merge(Choice *choose, Floats x, Floats y, Floats z, const float start[3]) {
    Floats xy = choose((Floats){x[0], y[0], x[1], y[1]}, (Floats){x[2], y[2], x[3], y[3]});
    Floats zz = choose((Floats){z[0], z[0], z[1], z[1]}, (Floats){z[2], z[2], z[3], z[3]});
    Floats xyz = choose((Floats){xy[0], xy[1], zz[0], zz[1]}, (Floats){xy[2], xy[3], zz[2], zz[3]});
    return choose(xyz, three_of(start));
}

// A lane that does not count gets a radius of minus infinity, which takes no part in any box.
INLINE Box with_spheres_of_kind(const MoteBounds *bounds, const MoteSpheres *spheres, MoteRendererKind kind) {
    Floats low[3] = {all(FLT_MAX), all(FLT_MAX), all(FLT_MAX)};
    Floats high[3] = {all(-FLT_MAX), all(-FLT_MAX), all(-FLT_MAX)};
    for (uint32_t row = spheres->start, end = row + spheres->count; row < end; row += MOTE_SPHERE_LANES) {
        const Floats centre[3] = {load(spheres, 0, row), load(spheres, 1, row), load(spheres, 2, row)};
        Masks is_finite = centre[0] * 0 + centre[1] * 0 + centre[2] * 0 == 0; // Any other product with 0 is NaN.
        Masks exists = (Masks){0, 1, 2, 3} < (int32_t)(end - row);
        Floats radius = spheres->reach * extent_of(spheres, kind, row);
        radius = floats_pick(radius <= FLT_MAX, radius, all(0));
        radius =
            floats_pick(exists & is_finite & (Masks)load(spheres, MOTE_SHAPE_VISIBLE, row), radius, all(-INFINITY));
#pragma GCC unroll 3
        for (uint32_t axis = 0; axis < 3; axis++) {
            low[axis] = floats_min(centre[axis] - radius, low[axis]);
            high[axis] = floats_max(centre[axis] + radius, high[axis]);
        }
    }
    return (Box){merge(floats_min, low[0], low[1], low[2], bounds->min),
                 merge(floats_max, high[0], high[1], high[2], bounds->max)};
}

INLINE Box with_spheres(const MoteBounds *bounds, const MoteSpheres *spheres) {
    switch (spheres->kind) {
    case MOTE_RENDER_MESHES: return with_spheres_of_kind(bounds, spheres, MOTE_RENDER_MESHES);
    case MOTE_RENDER_RIBBONS: return with_spheres_of_kind(bounds, spheres, MOTE_RENDER_RIBBONS);
    case MOTE_RENDER_DECALS: return with_spheres_of_kind(bounds, spheres, MOTE_RENDER_DECALS);
    default: return with_spheres_of_kind(bounds, spheres, MOTE_RENDER_SPRITES); // A light has a height of 0.
    }
}

// `owner` may be NULL.
static void add_one_by_one(MoteBounds *bounds, const MoteSpheres *spheres, float reach, const MotePose *owner) {
    uint32_t words[MOTE_SHAPE_VALUES + MOTE_SPHERE_LANES] = {0};
    MoteSpheres one = {.count = 1, .kind = spheres->kind, .reach = reach};
    for (uint32_t row = spheres->start; row < spheres->start + spheres->count; row++) {
        for (uint32_t value = 0; value < MOTE_SHAPE_VALUES; value++) {
            words[value] = spheres->values[value][row & spheres->masks[value]];
            one.values[value] = &words[value];
        }
        if (owner) {
            float centre[3] = {float_of(words[0]), float_of(words[1]), float_of(words[2])};
            mote_pose_apply(owner, centre);
            memcpy(words, centre, sizeof centre);
        }
        store(bounds, with_spheres(bounds, &one));
    }
}

// Only the order of the particles decides between the two zeros, and only a minimum can be the negative one.
void mote_bounds_add_spheres(MoteBounds *bounds, const MoteSpheres *spheres) {
    Box grown = with_spheres(bounds, spheres);
    Masks is_new_zero = (grown.min == 0) & (three_of(bounds->min) != 0);
    if (is_new_zero[0] | is_new_zero[1] | is_new_zero[2]) {
        add_one_by_one(bounds, spheres, spheres->reach, NULL);
    } else {
        store(bounds, grown);
    }
}

void mote_bounds_add_local_spheres(MoteBounds *bounds, const MoteSpheres *spheres, const MotePose *owner) {
    float largest = fmaxf(fabsf(owner->scale[0]), fmaxf(fabsf(owner->scale[1]), fabsf(owner->scale[2])));
    add_one_by_one(bounds, spheres, spheres->reach * largest, owner);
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
        float direction[3] = {0, 0, 0};
        direction[own] = 1;
        mote_pose_apply(&unmoved, direction);
        for (uint32_t axis = 0; axis < 3; axis++) {
            low[axis] += fminf(direction[axis] * box->min[own], direction[axis] * box->max[own]);
            high[axis] += fmaxf(direction[axis] * box->min[own], direction[axis] * box->max[own]);
        }
    }
    for (uint32_t axis = 0; axis < 3; axis++) {
        bounds->min[axis] = fminf(low[axis], bounds->min[axis]);
        bounds->max[axis] = fmaxf(high[axis], bounds->max[axis]);
    }
}
