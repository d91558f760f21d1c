// An orbit camera, which looks at a target point from a given distance and direction. Y is up.
#ifndef MOTE_CLI_VIEW_SCENE_CAMERA_H
#define MOTE_CLI_VIEW_SCENE_CAMERA_H

typedef struct Camera {
    double target[3];
    double distance;
    double yaw;          // The angle to the right around the target, in degrees.
    double pitch;        // The elevation in degrees. With a yaw and a pitch of 0, the camera looks along -Z.
    double fov;          // The vertical field of view in degrees, or 0 for an orthographic camera.
    double depth_radius; // The distance in front of the target, and behind it, within which there is anything to see.
} Camera;

enum { RIGHT, UP, BACK };

// The camera's unit axes in world space, indexed by RIGHT, UP and BACK.
typedef struct CameraAxes {
    double of[3][3];
} CameraAxes;

CameraAxes camera_axes(const Camera *camera);
// Returns half the picture's height at a distance of 1. The height of an orthographic picture equals the distance to
// the target.
double camera_slope(const Camera *camera);

// Moves the camera to `position`, and keeps its target.
void camera_move_to(Camera *camera, const float position[3]);
// Moves the camera and its target sideways. The distances are fractions of the picture's height.
void camera_pan(Camera *camera, double right, double up);

// Computes column-major matrices for OpenGL. `aspect` is the picture's width divided by its height.
void camera_matrices(const Camera *camera, double aspect, float view[16], float projection[16]);

#endif
