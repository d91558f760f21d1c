// Uploads images to OpenGL, with their mip levels.
#ifndef MOTE_RUNTIME_GL_TEXTURE_H
#define MOTE_RUNTIME_GL_TEXTURE_H

#include "runtime/gl/pass.h"

// Returns the key of the texture that the pass makes of an image whose hash is `contents`.
MoteGlKey mote_gl_texture_key(const MoteGlPass *pass, uint64_t contents);
MoteGlSampling mote_gl_texture_sampling(const MoteGlPass *pass, const MoteGlResource *texture);

bool mote_gl_check_texture_size(const char *name, const uint32_t size[2], MoteError *error);
// Returns whether the bound texture has that mip level. One that OpenGL could not allocate is missing.
bool mote_gl_has_level(GLint index);

// Fills `texture`, and leaves it bound. The texels are `rgba`, four floats for each, or else those of `image`. It needs
// the state of MOTE_GL_STATE_OBJECTS and MOTE_GL_STATE_UNPACK.
bool mote_gl_texture_upload(MoteGlResource *texture, MoteGlCache *cache, const MoteGlPass *pass,
                            const MoteTexture *image, const float *rgba, MoteError *error);

#endif
