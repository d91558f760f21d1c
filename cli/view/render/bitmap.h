// Pictures in memory, and writing them as PNG or WebP. A file is replaced whole or not at all.
#ifndef MOTE_CLI_VIEW_RENDER_BITMAP_H
#define MOTE_CLI_VIEW_RENDER_BITMAP_H

#include "cli/view/scene/view.h"

typedef struct Bitmap {
    Extent size;
    uint8_t *pixels; // RGBA, the top row first. For the caller to free.
} Bitmap;

// It starts transparent.
Bitmap bitmap_create(Extent size);
// `part` must fit.
void bitmap_paste(Bitmap *bitmap, const Bitmap *part, uint32_t left, uint32_t top);

typedef struct ImageEncoding {
    bool has_alpha;
    int quality; // Of WebP: 100 is lossless.
} ImageEncoding;

// In the format that `path` ends in.
void bitmap_write(const Bitmap *bitmap, const char *path, ImageEncoding encoding);

typedef struct Animation {
    struct WebPAnimEncoder *encoder;
    ImageEncoding encoding;
    int milliseconds; // When the next frame starts.
    double seconds;   // The same, unrounded.
} Animation;

Animation animation_begin(Extent size, ImageEncoding encoding);
void animation_add(Animation *animation, const Bitmap *frame, double seconds_shown);
// Writes it, and releases it.
void animation_end(Animation *animation, const char *path);

#endif
