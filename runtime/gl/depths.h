// A copy of the bound framebuffer's depths, which decals read while they are drawn into that framebuffer.
#ifndef MOTE_RUNTIME_GL_DEPTHS_H
#define MOTE_RUNTIME_GL_DEPTHS_H

#include "runtime/gl/state.h"

// A zeroed copy is empty.
typedef struct MoteGlDepths {
    GLuint texture;
    GLuint framebuffer;
    GLint format;
    GLint width, height;
    GLfloat map[2]; // The factor and the offset that take a stored depth to the one that the projection gave.
} MoteGlDepths;

// Copies the depths within the viewport, and leaves the texture bound to unit 1. It needs the state of
// MOTE_GL_STATE_OBJECTS and MOTE_GL_STATE_UNPACK, and the conventions that the depths were drawn with.
bool mote_gl_copy_depths(MoteGlDepths *depths, MoteGlFeatures features, MoteError *error);
void mote_gl_depths_release(MoteGlDepths *depths);

#endif
