// Images in memory, and writing them as PNG, WebP or animated WebP. Every file is replaced atomically.
#ifndef MOTE_CLI_VIEW_RENDER_BITMAP_H
#define MOTE_CLI_VIEW_RENDER_BITMAP_H

#include "cli/view/scene/view.h"

typedef struct Bitmap {
    Extent size;
    uint8_t *pixels; // RGBA bytes, with the top row first. The caller frees them.
} Bitmap;

// Creates a transparent bitmap.
Bitmap bitmap_create(Extent size);
// Copies `part` into `bitmap`. The part must lie wholly inside.
void bitmap_paste(Bitmap *bitmap, const Bitmap *part, uint32_t left, uint32_t top);

typedef struct ImageEncoding {
    bool has_alpha;
    int quality; // The WebP quality, from 0 to 100, where 100 is lossless.
} ImageEncoding;

// Writes WebP if `path` ends in ".webp", and otherwise PNG.
void bitmap_write(const Bitmap *bitmap, const char *path, ImageEncoding encoding);

typedef struct Animation {
    struct WebPAnimEncoder *encoder;
    ImageEncoding encoding;
    int milliseconds; // The start time of the next frame, rounded as WebP stores it.
    double seconds;   // The exact start time of the next frame.
} Animation;

Animation animation_begin(Extent size, ImageEncoding encoding);
void animation_add(Animation *animation, const Bitmap *frame, double seconds_shown);
// Writes the animation to `path`, and releases the encoder.
void animation_end(Animation *animation, const char *path);

#endif
