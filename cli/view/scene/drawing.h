// Draws a scene through mote-gl, as one draw list. Every function needs a current OpenGL context.
#ifndef MOTE_CLI_VIEW_SCENE_DRAWING_H
#define MOTE_CLI_VIEW_SCENE_DRAWING_H

#include "cli/view/scene/floor.h"
#include "cli/view/scene/scenery.h"
#include "cli/view/scene/view.h"

typedef struct Drawing {
    const View *view;
    const Scene *scene;
    MoteGlScene *shared;
    MoteGlPainter **painters; // One for each of the scene's files.
    MoteDrawList *list;
    Floor floor;
    Scenery scenery;
} Drawing;

// The view and the scene must outlive the result.
Drawing drawing_begin(const View *view, const Scene *scene);
void drawing_end(Drawing *drawing);

// Warns of each --material that no renderer has.
void drawing_check_materials(const Drawing *drawing);
// Reads the files of materials and images again on every call. Returns NULL on failure.
MoteGlPainter *drawing_create_painter(const Drawing *drawing, const EffectFile *file, MoteError *error);
MoteGlFilm *drawing_create_film(const View *view);

// Draws all instances onto the film.
bool drawing_draw(const Drawing *drawing, MoteGlFilm *film, MoteError *error);

#endif
