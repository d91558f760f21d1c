// Pictures in memory, and writing them as PNG or WebP. A file is replaced whole or not at all.
#ifndef MOTE_CLI_VIEW_RENDER_BITMAP_H
#define MOTE_CLI_VIEW_RENDER_BITMAP_H

#include "cli/view/scene/view.h"

typedef struct Picture {
    Size size;
    uint8_t *pixels; // RGBA, the top row first. For the caller to free.
} Picture;

// It starts transparent.
Picture picture_create(Size size);
// `part` must fit.
void picture_paste(Picture *picture, const Picture *part, uint32_t left, uint32_t top);

typedef struct Encoding {
    bool has_alpha;
    int quality; // Of WebP: 100 is lossless.
} Encoding;

// In the format that `path` ends in.
void picture_write(const Picture *picture, const char *path, Encoding encoding);

typedef struct Animation {
    struct WebPAnimEncoder *encoder;
    Encoding encoding;
    int milliseconds; // When the next frame starts.
    double seconds;   // The same, unrounded.
} Animation;

Animation animation_begin(Size size, Encoding encoding);
void animation_add(Animation *animation, const Picture *frame, double seconds_shown);
// Writes it, and releases it.
void animation_end(Animation *animation, const char *path);

#endif
