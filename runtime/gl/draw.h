// Draws the batches of an uploaded list. Both mote_gl_scene_draw and mote_gl_paint end here.
#ifndef MOTE_RUNTIME_GL_DRAW_H
#define MOTE_RUNTIME_GL_DRAW_H

#include "runtime/gl/scene.h"

// Fails unless the description's reserved members are zero, and a context is current.
bool mote_gl_check_draw(const MoteGlDrawDesc *desc, MoteError *error);

typedef struct MoteGlDraw {
    MoteGlScene *scene;
    const MoteGlUpload *upload;
    const MoteGlDrawDesc *desc; // Its instances and its layer are not used.
    MoteGlPainter *painter;     // The painter of all batches, or NULL for the scene's painter of each.
    // The batches to draw, as mote_gl_batch numbers them. `end` is exclusive. Either all are of decals, or none.
    size_t first;
    size_t end;
} MoteGlDraw;

// It borrows the state that it needs.
bool mote_gl_draw_batches(const MoteGlDraw *draw, MoteError *error);

#endif
