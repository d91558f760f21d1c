// The arithmetic of affine transforms.
#include "compiler/import/affine.h"

#include <math.h>

Affine mote_affine_compose(const double translation[3], const double rotation[4], const double scale[3]) {
    double x = rotation[0];
    double y = rotation[1];
    double z = rotation[2];
    double w = rotation[3];
    Affine a = {{{1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), translation[0]},
                 {2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), translation[1]},
                 {2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), translation[2]}}};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            a.rows[row][column] *= scale[column];
        }
    }
    return a;
}

Affine mote_affine_multiply(Affine a, Affine b) {
    Affine product;
    for (int row = 0; row < 3; row++) {
        const double *left = a.rows[row];
        for (int column = 0; column < 4; column++) {
            product.rows[row][column] = left[0] * b.rows[0][column] + left[1] * b.rows[1][column] +
                                        left[2] * b.rows[2][column] + (column == 3 ? left[3] : 0);
        }
    }
    return product;
}

static double cofactor(const Affine *a, int row, int column) {
    const double *next = a->rows[(row + 1) % 3];
    const double *last = a->rows[(row + 2) % 3];
    return next[(column + 1) % 3] * last[(column + 2) % 3] - next[(column + 2) % 3] * last[(column + 1) % 3];
}

double mote_affine_determinant(Affine a) {
    return a.rows[0][0] * cofactor(&a, 0, 0) + a.rows[0][1] * cofactor(&a, 0, 1) + a.rows[0][2] * cofactor(&a, 0, 2);
}

Affine mote_affine_invert(Affine a) {
    double determinant = mote_affine_determinant(a);
    if (!isnormal(determinant)) {
        return AFFINE_IDENTITY;
    }
    Affine inverse = {0};
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            inverse.rows[i][j] = cofactor(&a, j, i) / determinant;
            inverse.rows[i][3] -= inverse.rows[i][j] * a.rows[j][3];
        }
    }
    return inverse;
}

bool mote_affine_is_near(Affine a, Affine b) {
    bool is_near = true;
    for (int row = 0; row < 3; row++) {
        const double *left = a.rows[row];
        double tolerance = 1e-4 * (fabs(left[0]) + fabs(left[1]) + fabs(left[2]) + fabs(left[3]));
        for (int column = 0; column < 4; column++) {
            is_near &= fabs(left[column] - b.rows[row][column]) <= tolerance;
        }
    }
    return is_near;
}

// The matrix of cofactors is the inverse transpose times the determinant, and it also exists where the inverse does
// not.
Affine mote_affine_for_normals(Affine a) {
    double sign = mote_affine_determinant(a) < 0 ? -1 : 1;
    Affine normals = {0};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            normals.rows[row][column] = sign * cofactor(&a, row, column);
        }
    }
    return normals;
}

void mote_affine_apply(const Affine *a, const double point[3], double result[3]) {
    for (int row = 0; row < 3; row++) {
        const double *left = a->rows[row];
        result[row] = left[0] * point[0] + left[1] * point[1] + left[2] * point[2] + left[3];
    }
}

Affine mote_affine_widen(const MoteTransform *transform) {
    Affine a;
    for (int i = 0; i < 12; i++) {
        a.rows[i / 4][i % 4] = transform->rows[i / 4][i % 4];
    }
    return a;
}

MoteTransform mote_affine_narrow(Affine a) {
    MoteTransform transform;
    for (int i = 0; i < 12; i++) {
        transform.rows[i / 4][i % 4] = (float)a.rows[i / 4][i % 4];
    }
    return transform;
}
