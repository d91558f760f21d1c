// Vectors in double precision, for computing expected values.
#ifndef MOTE_TESTS_RUNTIME_STREAMS_VECTOR_H
#define MOTE_TESTS_RUNTIME_STREAMS_VECTOR_H

#include <math.h>

typedef struct Vector {
    double x, y, z;
} Vector;

static inline Vector plus(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline Vector times(Vector a, double b) { return (Vector){a.x * b, a.y * b, a.z * b}; }
static inline Vector minus(Vector a, Vector b) { return plus(a, times(b, -1)); }
static inline double dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double length(Vector a) { return sqrt(dot(a, a)); }
static inline Vector unit(Vector a) { return times(a, 1 / length(a)); }

static inline Vector cross(Vector a, Vector b) {
    return (Vector){.x = a.y * b.z - b.y * a.z, .y = a.z * b.x - b.z * a.x, .z = a.x * b.y - b.x * a.y};
}

#endif
