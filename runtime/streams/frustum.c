// Finds a view's camera and frustum from its matrices. Each plane is a sum of two rows of their product.
#include "mote/view.h"

#include "vm/float_mode.h"

enum { X, Y, Z, W };

// Writes the plane where `w` times a point's clip-space w, plus `sign` times its coordinate `row`, is zero. The rows of
// the projection are added first, so that a far plane at infinity has a normal of exactly zero.
static void find_plane(float plane[4], const float world_to_camera[16], const float projection[16], double w,
                       double sign, size_t row) {
    for (size_t column = 0; column < 4; column++) {
        double sum = 0;
        for (size_t k = 0; k < 4; k++) {
            sum += (w * projection[4 * k + W] + sign * projection[4 * k + row]) * world_to_camera[4 * column + k];
        }
        plane[column] = (float)sum;
    }
}

void mote_view_set_matrices(MoteView *view, const float world_to_camera[16], const float projection[16],
                            MoteClipDepth depth) {
    MoteFloatMode mode = mote_float_mode_enter();
    bool starts_at_zero = depth == MOTE_CLIP_ZERO_TO_ONE || depth == MOTE_CLIP_ONE_TO_ZERO;
    for (size_t row = X; row <= Z; row++) {
        find_plane(view->frustum.planes[2 * row], world_to_camera, projection, row == Z && starts_at_zero ? 0 : 1, 1,
                   row);
        find_plane(view->frustum.planes[2 * row + 1], world_to_camera, projection, 1, -1, row);
    }
    // Along the line of sight, a perspective's w rises, and so does any depth that is not reversed.
    bool is_orthographic = projection[4 * Z + W] == 0;
    bool is_reversed = depth == MOTE_CLIP_ONE_TO_ZERO || depth == MOTE_CLIP_ONE_TO_MINUS_ONE;
    bool looks_along_z = is_orthographic ? (projection[4 * Z + Z] > 0) != is_reversed : projection[4 * Z + W] > 0;
    const float *offset = &world_to_camera[(size_t)4 * W];
    view->camera = (MoteCamera){.orthographic = is_orthographic};
    for (size_t axis = X; axis <= Z; axis++) {
        const float *column = &world_to_camera[4 * axis];
        view->camera.position[axis] = -(column[X] * offset[X] + column[Y] * offset[Y] + column[Z] * offset[Z]);
        view->camera.up[axis] = column[Y];
        view->camera.forward[axis] = looks_along_z ? column[Z] : -column[Z];
    }
    mote_float_mode_leave(mode);
}
