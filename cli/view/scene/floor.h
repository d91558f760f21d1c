// A grey floor for lights and decals to fall on. It is a disc that fades into the background, and is not seen from
// below.
#ifndef MOTE_CLI_VIEW_SCENE_FLOOR_H
#define MOTE_CLI_VIEW_SCENE_FLOOR_H

#include "cli/view/scene/camera.h"
#include "mote/gl.h"

typedef struct Floor {
    uint32_t program;
    uint32_t vertex_array;
} Floor;

Floor floor_create(void);
void floor_destroy(const Floor *floor);

// Draws it at that height around the camera's target, in the light of the scene's uploaded list.
bool floor_draw(const Floor *floor, float height, const Camera *camera, const MoteGlScene *scene,
                const MoteGlDrawDesc *desc, MoteError *error);

#endif
