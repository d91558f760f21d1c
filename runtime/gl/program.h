// Shader programs.
#ifndef MOTE_RUNTIME_GL_PROGRAM_H
#define MOTE_RUNTIME_GL_PROGRAM_H

#include <epoxy/gl.h>

#include "mote/base.h"

// The files in shaders/, each followed by a zero byte.
extern const unsigned char mote_gl_particle_vert[], mote_gl_particle_frag[], mote_gl_lights_glsl[],
    mote_gl_decal_glsl[];
extern const unsigned char mote_gl_screen_vert[], mote_gl_bloom_frag[], mote_gl_develop_frag[];

// A shader's text, in the order in which it is joined. Only `body` is required.
typedef struct MoteGlSource {
    const char *head;
    const unsigned char *body;
    const char *material; // Its lines are counted from 1 in messages.
} MoteGlSource;

// Compiles and links a program. On failure it returns 0, with `name` and the driver's log in the error.
GLuint mote_gl_link(const char *name, MoteGlSource vertex, MoteGlSource fragment, MoteError *error);

// OpenGL takes an offset into a buffer as a pointer.
static inline const void *mote_gl_offset(uintptr_t bytes) {
    return (const void *)bytes; // NOLINT(performance-no-int-to-ptr)
}

#endif
