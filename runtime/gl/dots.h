// Dots stand in for particles where an effect has no renderer.
#ifndef MOTE_RUNTIME_GL_DOTS_H
#define MOTE_RUNTIME_GL_DOTS_H

#include "mote/gl.h"

extern const MoteRenderer MOTE_GL_DOTS;

// Writes the records of a pass of MOTE_GL_DOTS, for the particles of one emitter. `scratch` has room for 7 floats each.
bool mote_gl_pack_dots(MoteWorld *world, MoteInstance instance, uint32_t table, const MoteGlDrawDesc *desc,
                       float *scratch, float *records, MoteError *error);

#endif
