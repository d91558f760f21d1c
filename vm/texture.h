// Textures: the values of 8-bit levels, the hash of an image, and the forms in which a file and memory hold texels.
#ifndef MOTE_VM_TEXTURE_H
#define MOTE_VM_TEXTURE_H

#include <math.h>

#include "vm/archive.h"
#include "vm/effect.h"

enum { MOTE_CHANNELS = 4, MOTE_ALPHA = 3 };

// Returns the linear value of a colour level from 0 to 1.
static inline double mote_decode_color(double level, bool srgb) {
    if (!srgb) {
        return level;
    }
    return level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4);
}

// Returns the value for MoteTexture.hash. Without texels, the best that it can go by is the file or the path.
uint64_t mote_texture_hash(const MoteTexture *texture);
// Returns whether `rgba`, which has four floats for each of the texture's texels, is the same image. It compares
// hashes, so the answer does not depend on how the texture is stored.
bool mote_texture_equals(const MoteTexture *texture, const void *rgba);
// Returns the columns of floats for a texture that has `levels`, or NULL if there is no memory.
uint32_t *mote_widen_levels(const MoteTexture *texture, MoteArena *arena);

// Returns whether a program of the linked effect reads the table's rows.
bool mote_table_is_read(const MoteEffect *effect, uint32_t table);

// Serializes the columns of a baked texture of `count` texels. Reading only checks them and points `bytes` at them,
// because the form that they get in memory depends on the programs, which come later in the file.
void mote_archive_texels(MoteArchive *archive, MoteTexture *texture, uint32_t count);
// Gives each baked texture of a linked effect its `data` or `levels`, and its hash. The file must still be in memory.
bool mote_unpack_textures(MoteEffect *effect, bool keep_8_bit, MoteError *error);

#endif
