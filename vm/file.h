// The .mtfx file format, as docs/file-format.md describes it.
#ifndef MOTE_VM_FILE_H
#define MOTE_VM_FILE_H

#include "vm/effect.h"

// Fills in the stored members of a zeroed effect, with memory from its arena. They cannot be trusted until
// mote_effect_link has verified them. Baked textures still point into `bytes`, until mote_unpack_textures.
bool mote_effect_read(MoteEffect *effect, const void *bytes, size_t size, MoteError *error);

// Writes the effect in the format of its version. It changes nothing of the effect, but takes scratch memory from its
// arena.
bool mote_effect_write(MoteEffect *effect, MoteBytes *bytes, MoteError *error);

#endif
