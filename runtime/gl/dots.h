// Dots stand in for particles where an effect has no renderer.
#ifndef MOTE_RUNTIME_GL_DOTS_H
#define MOTE_RUNTIME_GL_DOTS_H

#include "mote/gl.h"

extern const MoteRenderer MOTE_GL_DOTS;

// Writes the records of a MOTE_GL_DOTS pass for one emitter's particles. `scratch` holds 7 floats for each particle.
bool mote_gl_pack_dots(MoteWorld *world, MoteInstance instance, uint32_t table, const MoteGlDrawDesc *desc,
                       float *scratch, float *records, MoteError *error);

#endif
