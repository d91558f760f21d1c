// Vector arithmetic in double precision, with which tests compute what an owner makes of a shape.
#ifndef MOTE_TESTS_COMPILER_STOCK_PLACEMENT_H
#define MOTE_TESTS_COMPILER_STOCK_PLACEMENT_H

#include <math.h>

#include "tests/support/play.h"

#define PI 3.14159265358979323846
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))

typedef struct Vector {
    double x, y, z;
} Vector;

static inline Vector row_of(Values values, size_t row) {
    const double *at = values.at + row * values.width;
    return (Vector){at[0], at[1], at[2]};
}

static inline Vector times(Vector v, double k) { return (Vector){v.x * k, v.y * k, v.z * k}; }
static inline Vector plus(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vector minus(Vector a, Vector b) { return plus(a, times(b, -1)); }
static inline double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double length(Vector v) { return sqrt(dot(v, v)); }
static inline Vector unit(Vector v) { return times(v, 1 / length(v)); }

static inline Vector cross(Vector a, Vector b) {
    return (Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Rodrigues' formula. The length of `turn` is the angle.
static inline Vector turned(Vector turn, Vector v) {
    double angle = length(turn);
    Vector axis = angle > 0 ? unit(turn) : turn;
    Vector along = times(axis, dot(axis, v));
    return plus(along, plus(times(minus(v, along), cos(angle)), times(cross(axis, v), sin(angle))));
}

typedef struct Placement {
    Vector position;
    Vector turn;
    Vector scale;
} Placement;

static inline Vector placed_vector(const Placement *owner, Vector v) {
    return turned(owner->turn, (Vector){v.x * owner->scale.x, v.y * owner->scale.y, v.z * owner->scale.z});
}

static inline Vector placed(const Placement *owner, Vector p) { return plus(owner->position, placed_vector(owner, p)); }

static inline MotePose pose_of(Placement owner) {
    double angle = length(owner.turn);
    Vector q = times(owner.turn, angle > 0 ? sin(angle / 2) / angle : 0);
    return (MotePose){.position = {(float)owner.position.x, (float)owner.position.y, (float)owner.position.z},
                      .rotation = {(float)q.x, (float)q.y, (float)q.z, (float)cos(angle / 2)},
                      .scale = {(float)owner.scale.x, (float)owner.scale.y, (float)owner.scale.z}};
}

static inline void teleport_to(Play *play, Placement owner) {
    MotePose pose = pose_of(owner);
    mote_instance_teleport(play->world, play->instance, &pose);
}

static inline void move_to(Play *play, Placement owner) {
    MotePose pose = pose_of(owner);
    mote_instance_set_pose(play->world, play->instance, &pose);
}

static inline void set_vector(Play *play, const char *parameter, Vector v) {
    play_set_all(play, parameter, (const double[]){v.x, v.y, v.z}, 3);
}

#define assert_near(actual, expected, tolerance)                                                                       \
    do {                                                                                                               \
        Vector is = (actual);                                                                                          \
        Vector wanted = (expected);                                                                                    \
        ck_assert_msg(length(minus(is, wanted)) <= (tolerance), "%s is (%g, %g, %g), not (%g, %g, %g)", #actual, is.x, \
                      is.y, is.z, wanted.x, wanted.y, wanted.z);                                                       \
    } while (0)

#endif
