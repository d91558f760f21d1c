// The lights of a draw list, as the uniforms of shaders/lights.glsl. Every lit fragment loops over all of them.
#ifndef MOTE_RUNTIME_GL_LIGHTS_H
#define MOTE_RUNTIME_GL_LIGHTS_H

#include <epoxy/gl.h>

#include "mote/gl.h"

typedef struct MoteGlLight {
    GLfloat position[3], radius;
    GLfloat color[3], cone_offset;
    GLfloat scaled_axis[3], unused;
} MoteGlLight;

typedef struct MoteGlLights {
    MoteGlLight lights[MOTE_GL_MAX_LIGHTS];
    GLsizei count;
    GLfloat unit; // The length of the list's unit, in metres.
} MoteGlLights;

// The layout that lights must be packed in.
const MoteRecordLayout *mote_gl_light_layout(void);

// Takes the list's lights, or if there are too many, those that matter most to its camera.
bool mote_gl_gather_lights(MoteGlLights *lights, const MoteDrawList *list, MoteError *error);
// Sets the uniforms of the program, which must be in use.
void mote_gl_set_lights(GLuint program, const MoteGlLights *lights, const GLfloat ambient[3]);

#endif
