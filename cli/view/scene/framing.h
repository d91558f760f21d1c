// Finding the nearest place from which a camera sees all of some particles, without turning it.
#ifndef MOTE_CLI_VIEW_SCENE_FRAMING_H
#define MOTE_CLI_VIEW_SCENE_FRAMING_H

#include "cli/simulation/simulation.h"
#include "cli/view/scene/camera.h"

enum { FRAMING_PLANES = 10 };

// The six faces of a box that is turned as the camera is, and then the four sides of its view. Each is pushed out
// until all particles are behind it.
typedef struct Framing {
    CameraAxes axes;
    double slopes[2]; // Of the sides, to the right and upward.
    double normals[FRAMING_PLANES][3];
    double offsets[FRAMING_PLANES];
} Framing;

// `aspect` is the picture's width over its height.
Framing framing_begin(const Camera *camera, double aspect);
// Adds the particles of all instances, as they are now.
void framing_add(Framing *framing, const Simulation *simulation);
// Aims the camera at their middle, or at `target` if that is not NULL, and sets its distance.
void framing_apply(const Framing *framing, const float *target, Camera *camera);

#endif
