// Finds the nearest position from which a camera sees all of a set of particles, without turning the camera.
#ifndef MOTE_CLI_VIEW_SCENE_FRAMING_H
#define MOTE_CLI_VIEW_SCENE_FRAMING_H

#include "cli/view/scene/camera.h"
#include "cli/view/scene/scene.h"

enum { FRAMING_PLANES = 10 };

// Ten bounding planes: the six faces of a box that is aligned with the camera, and then the four sides of the view
// frustum. Each plane is pushed outward until all particles are behind it.
typedef struct Framing {
    CameraAxes axes;
    double slopes[2]; // The horizontal and vertical slopes of the frustum's sides.
    double normals[FRAMING_PLANES][3];
    // The largest dot product of each normal with a particle, or -INFINITY before the first.
    double offsets[FRAMING_PLANES];
} Framing;

// `aspect` is the picture's width divided by its height.
Framing framing_begin(const Camera *camera, double aspect);
// Adds the particles of all instances, as they are now.
void framing_add(Framing *framing, const Scene *scene);
// Aims the camera at the centre of the particles, or at `target` if that is not NULL, and sets the camera's distance.
void framing_apply(const Framing *framing, const float *target, Camera *camera);

#endif
