// An orbit camera. It computes in doubles, so that no finite particle position overflows.
#include "cli/view/scene/camera.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#define DEGREE (M_PI / 180)
#define NEAR_PLANE 0.01 // The distance to the near plane, as a fraction of the distance to the target.

CameraAxes camera_axes(const Camera *camera) {
    double sin_yaw = sin(camera->yaw * DEGREE);
    double cos_yaw = cos(camera->yaw * DEGREE);
    double sin_pitch = sin(camera->pitch * DEGREE);
    double cos_pitch = cos(camera->pitch * DEGREE);
    return (CameraAxes){{[RIGHT] = {cos_yaw, 0, -sin_yaw},
                         [UP] = {-sin_yaw * sin_pitch, cos_pitch, -cos_yaw * sin_pitch},
                         [BACK] = {sin_yaw * cos_pitch, sin_pitch, cos_yaw * cos_pitch}}};
}

static double dot(const double a[3], const double b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

double camera_slope(const Camera *camera) { return camera->fov > 0 ? tan(camera->fov * DEGREE / 2) : 0.5; }

void camera_move_to(Camera *camera, const float position[3]) {
    double back[3] = {position[0] - camera->target[0], position[1] - camera->target[1],
                      position[2] - camera->target[2]};
    camera->distance = sqrt(dot(back, back));
    camera->yaw = atan2(back[0], back[2]) / DEGREE;
    camera->pitch = atan2(back[1], hypot(back[0], back[2])) / DEGREE;
    if (camera->distance == 0) {
        camera->distance = 1;
        camera->target[2] -= 1;
    }
}

void camera_pan(Camera *camera, double right, double up) {
    CameraAxes axes = camera_axes(camera);
    double height = 2 * camera->distance * camera_slope(camera);
    for (int axis = 0; axis < 3; axis++) {
        camera->target[axis] += height * (right * axes.of[RIGHT][axis] + up * axes.of[UP][axis]);
    }
}

void camera_matrices(const Camera *camera, double aspect, float view[16], float projection[16]) {
    assert(aspect > 0);
    CameraAxes axes = camera_axes(camera);
    memset(view, 0, 16 * sizeof(float));
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            view[4 * column + row] = (float)axes.of[row][column];
        }
        view[12 + row] = (float)(-dot(axes.of[row], camera->target) - (row == BACK ? camera->distance : 0));
    }
    view[15] = 1;

    memset(projection, 0, 16 * sizeof(float));
    double scale = 1 / (camera_slope(camera) * (camera->fov > 0 ? 1 : camera->distance));
    projection[0] = (float)(scale / aspect);
    projection[5] = (float)scale;
    if (camera->fov > 0) {
        // The far plane is at infinity. The factor is just short of -1, so that rounding cannot clip anything.
        projection[10] = -0.999999f;
        projection[11] = -1;
        projection[14] = (float)(-2 * NEAR_PLANE * camera->distance);
    } else {
        projection[10] = (float)(-1 / (10 * (camera->distance + camera->depth_radius)));
        projection[15] = 1;
    }
}
