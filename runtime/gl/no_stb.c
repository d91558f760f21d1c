// Stands in for stb.c in a build without stb_image.
#include "runtime/gl/image_file.h"
#include "vm/error.h"

bool mote_gl_decode(MoteTexture *texture, MoteArena *arena, MoteError *error) {
    (void)texture;
    (void)arena;
    return mote_fail(error, MOTE_ERROR_UNSUPPORTED,
                     "this mote-gl was built without stb_image, so it needs MoteGlImageSource.decode");
}
