// The meshes that --show draws among the particles, for lights and decals to fall on. Every function needs a current
// OpenGL context.
#ifndef MOTE_CLI_VIEW_SCENE_SCENERY_H
#define MOTE_CLI_VIEW_SCENE_SCENERY_H

#include "cli/view/scene/scene.h"
#include "mote/gl.h"

typedef struct Scenery {
    const Scene *scene;
    const StringList *names;
    uint32_t program;
    uint32_t vertex_array;
    struct ShownMesh *meshes; // One for each name in each placement.
    size_t count;
} Scenery;

// It fails if no effect has a mesh of one of the names. Both arguments must outlive the result.
Scenery scenery_create(const Scene *scene, const StringList *names);
void scenery_destroy(const Scenery *scenery);

// Has the meshes read again before they are next drawn, as after a reload.
void scenery_forget_meshes(const Scenery *scenery);
// Draws the meshes as they are at the scene's present step, in the light of the uploaded list of `lights`.
bool scenery_draw(const Scenery *scenery, const MoteGlScene *lights, const MoteGlDrawDesc *desc, MoteError *error);

#endif
