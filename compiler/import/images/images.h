// The parts of the image importer. A file's first bytes choose a decoder, which sets the table's size and stores its
// texels. Each decoder wraps an optional library, and has a stand-in, no_*.c, for a build without it.
#ifndef MOTE_COMPILER_IMPORT_IMAGES_IMAGES_H
#define MOTE_COMPILER_IMPORT_IMAGES_IMAGES_H

#include "compiler/import/import.h"

enum { CHANNELS = MOTE_CHANNELS, ALPHA = MOTE_ALPHA };

// texels.c

// Sets the table's size. A decoder calls it before it decodes, so that an image that cannot fit in the memory limit is
// refused for the price of its header. `is_8_bit` tells which of the two forms of storage the image will have.
bool mote_set_image_size(const Import *import, int64_t width, int64_t height, bool is_8_bit);

// Decoded pixels, row by row from the top.
typedef struct Pixels {
    const void *samples;
    uint32_t sample_size;   // 1 or 2 for levels, and 4 for linear floats.
    uint32_t channel_count; // Grey, grey and alpha, RGB, or RGBA.
    bool is_srgb;           // Levels of colour are decoded from sRGB.
} Pixels;

void mote_store_pixels(Import *import, Pixels pixels);

// color_tags.c

// Returns whether the image's levels are to be decoded from sRGB. The declaration decides if it has `srgb`, and
// otherwise the file's own tags do.
bool mote_image_is_srgb(const Import *import);

// decoder_memory.c

// Makes the functions below work for this import, on this thread. The import releases whatever a decoder does not, so
// one that runs out of memory can be left through longjmp.
void mote_begin_decoding(const Import *import);
// Returns zeroed memory.
void *mote_decoder_allocate(size_t size);
// Enlarges a block, or NULL, of which `used` bytes are in use. The rest is not zeroed.
void *mote_decoder_enlarge(void *block, size_t used, size_t size);
void mote_decoder_release(void *block);

// The decoders. `format` is the name of the format, for messages.

bool mote_decode_stb(Import *import, const char *format);
bool mote_decode_webp(Import *import, const char *format);
bool mote_decode_exr(Import *import, const char *format);

// Returns whether stb_image recognises a file that has no signature, which is how a TGA image is found.
bool mote_stb_recognizes(const Import *import);
// Decompresses a zlib stream into at most `capacity` bytes. Returns their number, or 0 on failure.
size_t mote_inflate(char *output, size_t capacity, const char *input, size_t size);

#endif
