// Affine transforms in double precision. They use only the operations that IEEE 754 rounds exactly, so they give the
// same bits on every machine.
#ifndef MOTE_COMPILER_IMPORT_AFFINE_H
#define MOTE_COMPILER_IMPORT_AFFINE_H

#include "mote/effect.h"

// The rows of a 3x4 matrix, whose last column is the translation.
typedef struct Affine {
    double rows[3][4];
} Affine;

#define AFFINE_IDENTITY ((Affine){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})

// Returns the transform that scales, then rotates by a unit quaternion in the order x, y, z, w, and then translates.
Affine mote_affine_compose(const double translation[3], const double rotation[4], const double scale[3]);
// Returns the transform that applies `b` and then `a`.
Affine mote_affine_multiply(Affine a, Affine b);
// Returns the inverse, or the identity if there is none.
Affine mote_affine_invert(Affine a);
double mote_affine_determinant(Affine a);
// Returns whether two transforms differ by no more than the rounding errors of an exporter.
bool mote_affine_is_near(Affine a, Affine b);
// Returns the transform for the normals of what `a` transforms. It does not keep their length.
Affine mote_affine_for_normals(Affine a);
void mote_affine_apply(const Affine *a, const double point[3], double result[3]);

Affine mote_affine_widen(const MoteTransform *transform);
MoteTransform mote_affine_narrow(Affine a);

#endif
