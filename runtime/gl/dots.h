// Dots stand in for particles where an effect has no renderer.
#ifndef MOTE_RUNTIME_GL_DOTS_H
#define MOTE_RUNTIME_GL_DOTS_H

#include "mote/gl.h"

extern const MoteRenderer MOTE_GL_DOTS;

// Writes the records of a MOTE_GL_DOTS pass for all particles of the instances in `desc` to `records`, which is a
// growable array, and their number to `count`.
bool mote_gl_pack_dots(MoteWorld *world, const MoteGlDrawDesc *desc, const MoteAllocator *allocator, float **records,
                       size_t *count, MoteError *error);

#endif
