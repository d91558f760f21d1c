// Mip levels for flipbooks, in which no tile takes colour from another.
//
// A level has the size that OpenGL expects, and the same grid of tiles as the full picture. A tile owns the texels that
// lie wholly inside it, or the one at its centre if there are none, and these hold all of its picture. particle.frag
// finds them by the same rule, and reads no others.
#ifndef MOTE_RUNTIME_GL_FLIPBOOK_H
#define MOTE_RUNTIME_GL_FLIPBOOK_H

#include <stdint.h>

enum { MOTE_GL_CHANNELS = 4 };

typedef struct MoteGlLevel {
    uint32_t size[2];
    float *texels; // Rows of RGBA.
} MoteGlLevel;

// Returns the last level that has a texel for each tile.
int mote_gl_last_level(const uint32_t size[2], const uint32_t tiles[2]);
// Writes the level after `from`, which must not be the last, to `texels`.
MoteGlLevel mote_gl_next_level(MoteGlLevel from, const uint32_t tiles[2], float *texels);

#endif
