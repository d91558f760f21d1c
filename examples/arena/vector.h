// The little vector arithmetic that the arena needs.
#ifndef ARENA_VECTOR_H
#define ARENA_VECTOR_H

#include <math.h>

#define PI 3.14159265f

typedef struct Vector {
    float x, y, z;
} Vector;

// Spreads a vector into the braces of an array.
#define XYZ(v) (v).x, (v).y, (v).z

static inline Vector add_scaled(Vector a, Vector b, float scale) {
    return (Vector){a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale};
}

static inline Vector toward(Vector from, Vector to) { return add_scaled(to, from, -1); }

static inline Vector normalized(Vector a) { return add_scaled((Vector){0}, a, 1 / hypotf(a.x, hypotf(a.y, a.z))); }

static inline Vector perpendicular(Vector a, Vector b) {
    return normalized((Vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x});
}

#endif
