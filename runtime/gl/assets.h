// Loads a renderer's texture and mesh into OpenGL objects.
#ifndef MOTE_RUNTIME_GL_ASSETS_H
#define MOTE_RUNTIME_GL_ASSETS_H

#include "runtime/gl/pass.h"

// Returns the number of floats of scratch memory that uploading a texture or a target takes.
size_t mote_gl_upload_floats(const MoteTable *table);

// These need the state of MOTE_GL_STATE_OBJECTS and MOTE_GL_STATE_UNPACK.

// Gives the pass its mesh and its texture. A target's texture is left empty. The pass's vertex array must be bound.
bool mote_gl_pass_load_assets(MoteGlPass *pass, const MoteEffect *effect, uint32_t renderer,
                              const MoteAllocator *allocator, MoteError *error);
// Uploads one instance's target to the pass's texture. `texels` is scratch memory of the size above.
bool mote_gl_pass_load_target(MoteGlPass *pass, MoteWorld *world, MoteInstance instance, float *texels,
                              MoteError *error);

#endif
