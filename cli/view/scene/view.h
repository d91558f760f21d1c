// How play and render look at an effect: the flags that they share, and drawing by them.
#ifndef MOTE_CLI_VIEW_SCENE_VIEW_H
#define MOTE_CLI_VIEW_SCENE_VIEW_H

#include "cli/view/scene/framing.h"
#include "mote/gl.h"

typedef struct Extent {
    uint32_t width;
    uint32_t height;
} Extent;

typedef struct View {
    Extent size;
    uint32_t samples;
    MoteGlLook look;
    MoteForm form;
    StringList material_names;
    StringList material_paths;

    Camera camera;
    double zoom;
    VectorFlag position;
    VectorFlag target;
} View;

// The defaults of all but a sheet.
View view_default(void);
// Changes what the flags name. It reads no file.
void view_parse(View *view, const Arguments *arguments);
void view_release(View *view);

// A flag's "640x360", each from 1 to `max`; or `fallback` if it was not given.
Extent flag_size(const Arguments *arguments, const char *name, uint32_t max, Extent fallback);

// For the camera's angles and the picture's shape as they are.
Framing view_begin_framing(const View *view);
// Places the camera by the flags, and where they are silent, by the framing.
void view_frame(View *view, const Framing *framing);

// The rest need an OpenGL context.

// Reads the materials afresh. NULL on failure.
MoteGlPainter *view_create_painter(const View *view, const MoteEffect *effect, MoteError *error);
MoteGlFilm *view_create_film(const View *view);
// Draws all instances onto the film.
bool view_draw(const View *view, MoteGlFilm *film, MoteGlPainter *painter, const Simulation *simulation,
               MoteError *error);

#endif
