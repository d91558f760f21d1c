// A camera that circles a point, with Y up.
#ifndef MOTE_CLI_VIEW_SCENE_CAMERA_H
#define MOTE_CLI_VIEW_SCENE_CAMERA_H

typedef struct Camera {
    double target[3];
    double distance;
    double yaw;          // Degrees to the right, around the target. With 0 for both, it looks along -Z.
    double pitch;        // Degrees upward.
    double fov;          // Degrees from top to bottom, or 0 for orthographic.
    double depth_radius; // How far before and behind the target there is anything to see.
} Camera;

enum { RIGHT, UP, BACK };

typedef struct CameraAxes {
    double of[3][3];
} CameraAxes;

CameraAxes camera_axes(const Camera *camera);
// Half the picture's height, at a distance of 1. An orthographic picture is as high as its target is far.
double camera_slope(const Camera *camera);

// Moves it to `position`, with the same target.
void camera_move_to(Camera *camera, const float position[3]);
// Slides it and its target, by parts of the picture's height.
void camera_pan(Camera *camera, double right, double up);

void camera_matrices(const Camera *camera, double aspect, float view[16], float projection[16]);

#endif
