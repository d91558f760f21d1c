// The objects behind mote/gl.h. Every painter belongs to a scene, which is its own if the host names none.
#ifndef MOTE_RUNTIME_GL_SCENE_H
#define MOTE_RUNTIME_GL_SCENE_H

#include "runtime/gl/depths.h"
#include "runtime/gl/pass.h"
#include "runtime/gl/upload.h"

struct MoteGlPainter {
    MoteAllocator allocator;
    MoteGlScene *scene;
    const MoteEffect *effect;
    MoteGlPass *passes; // One for each renderer, or a single pass of dots if there is none.
    uint32_t pass_count;

    // These members are for mote_gl_paint, which leaves the scene's upload alone.
    MoteDrawList *list;
    MoteGlUpload upload;
    float *dots;
};

struct MoteGlScene {
    MoteGlCache cache;
    MoteGlFeatures features;
    MoteGlUpload upload;
    MoteGlDepths depths;
    GLfloat ambient[3];
    MoteGlPainter **painters; // They are sorted by the address of their effect, and then from the newest to the oldest.
    size_t painter_count;
    bool is_destroyed; // The host has let go of it, so it ends with its last painter.
};

bool mote_gl_scene_add(MoteGlScene *scene, MoteGlPainter *painter, MoteError *error);
// This may destroy the scene.
void mote_gl_scene_remove(MoteGlScene *scene, const MoteGlPainter *painter);
// Returns the newest painter of the effect, or NULL.
MoteGlPainter *mote_gl_scene_find(const MoteGlScene *scene, const MoteEffect *effect);

#endif
