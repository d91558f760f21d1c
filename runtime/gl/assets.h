// Loads a renderer's texture and mesh into OpenGL objects.
#ifndef MOTE_RUNTIME_GL_ASSETS_H
#define MOTE_RUNTIME_GL_ASSETS_H

#include "runtime/gl/pass.h"

// Gives the pass its mesh, and its texture unless that is a target. Its vertex array is bound.
bool mote_gl_pass_load_assets(MoteGlPass *pass, const MoteEffect *effect, uint32_t renderer,
                              const MoteAllocator *allocator, MoteError *error);
// Makes one instance's target the texture. `texels` has room for it.
bool mote_gl_pass_load_target(MoteGlPass *pass, MoteWorld *world, MoteInstance instance, float *texels,
                              MoteError *error);

#endif
