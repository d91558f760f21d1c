// Reads and decodes the image file of an embedded or external texture.
#ifndef MOTE_RUNTIME_GL_IMAGE_FILE_H
#define MOTE_RUNTIME_GL_IMAGE_FILE_H

#include "mote/gl.h"
#include "vm/memory.h"

typedef struct MoteGlImageFile {
    const char *name;    // The name of the texture's table.
    MoteTexture texture; // It begins as a copy of the effect's.
    MoteArena arena;     // It holds what reading and decoding add. The caller releases it.
} MoteGlImageFile;

// Gives the texture its `bytes`: those that the host supplied, the embedded ones, or those of the file in `folder`.
bool mote_gl_image_file_read(MoteGlImageFile *file, const MoteGlImage *supplied, const char *folder, MoteError *error);
// Returns a texture with `data` or `levels`, which has the size that the effect expects, or NULL.
const MoteTexture *mote_gl_image_file_decode(MoteGlImageFile *file, const MoteGlImageSource *source, MoteError *error);

// Gives a texture its `data` or `levels`, from its `bytes`. If the image has another `size`, it only corrects that.
// This is defined in stb.c, or in no_stb.c for a build without stb_image.
bool mote_gl_decode(MoteTexture *texture, MoteArena *arena, MoteError *error);

#endif
