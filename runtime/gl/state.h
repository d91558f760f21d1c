// Borrowing the host's OpenGL context. A call of mote-gl saves the groups of state that it depends on, gives them the
// values that it needs, and restores them before it returns.
//
// Nothing in mote-gl calls glGetError, because that would clear errors that are the host's. A failure is found by
// asking the object concerned for its size or status.
#ifndef MOTE_RUNTIME_GL_STATE_H
#define MOTE_RUNTIME_GL_STATE_H

#include <epoxy/gl.h>

#include "mote/base.h"

// A set of flags for the state that a context has beyond that of OpenGL 3.3 core.
typedef uint32_t MoteGlFeatures;

// Fails unless a context is current and is new enough.
bool mote_gl_check_context(MoteError *error);
// Searches the context's extensions, which is too slow to repeat in each frame.
MoteGlFeatures mote_gl_find_features(void);

// The groups of state. The borrower may change what a comment calls free, and nothing else.
enum {
    // Texture unit 0 is active, and units 0 and 1 have no sampler. Their 2D textures are free, as are the vertex array
    // and the array buffer.
    MOTE_GL_STATE_OBJECTS = 1 << 0,
    // The framebuffers, the renderbuffer and the first viewport are free.
    MOTE_GL_STATE_FRAMEBUFFERS = 1 << 1,
    // Pixels are read from, or written to, tightly packed host memory.
    MOTE_GL_STATE_UNPACK = 1 << 2,
    MOTE_GL_STATE_PACK = 1 << 3,
    // Clearing and drawing write every channel. The depth mask is free.
    MOTE_GL_STATE_WRITES = 1 << 4,
    // Triangles are filled on both sides, and blending is for premultiplied alpha. The program, the depth test and its
    // function, and whether draw buffer 0 blends are free.
    MOTE_GL_STATE_PIPELINE = 1 << 5,
    // What a host chooses for a whole render target is at OpenGL's defaults: sRGB encoding, dithering,
    // multisampling, depth range and depth clamp.
    MOTE_GL_STATE_CONVENTIONS = 1 << 6,
    // The scissor and stencil tests are off.
    MOTE_GL_STATE_CLIPPING = 1 << 7,
    // Clip control is at OpenGL's default.
    MOTE_GL_STATE_CLIP_SPACE = 1 << 8,

    MOTE_GL_STATE_TARGET = MOTE_GL_STATE_CONVENTIONS | MOTE_GL_STATE_CLIPPING | MOTE_GL_STATE_CLIP_SPACE,
    MOTE_GL_STATE_DRAWING = MOTE_GL_STATE_OBJECTS | MOTE_GL_STATE_WRITES | MOTE_GL_STATE_PIPELINE,
};

enum { MOTE_GL_MAX_STATE_ROWS = 96, MOTE_GL_STATE_WIDTH = 4 };

typedef struct MoteGlSavedState {
    MoteGlFeatures features;
    uint32_t count;
    struct {
        uint32_t row;
        GLdouble values[MOTE_GL_STATE_WIDTH];
    } entries[MOTE_GL_MAX_STATE_ROWS];
} MoteGlSavedState;

// These come in pairs, which may nest.
void mote_gl_state_borrow(MoteGlSavedState *saved, MoteGlFeatures features, uint32_t groups);
void mote_gl_state_restore(const MoteGlSavedState *saved);

// Returns whether clip control puts the nearest depth of clip space at 0, and not at -1.
bool mote_gl_clips_at_zero(MoteGlFeatures features);
// Sets the first viewport alone, whereas glViewport sets all of them.
void mote_gl_set_viewport(MoteGlFeatures features, GLsizei width, GLsizei height);

#endif
