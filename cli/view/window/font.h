// The printable ASCII characters, drawn side by side in cells of one size.
#ifndef MOTE_CLI_VIEW_WINDOW_FONT_H
#define MOTE_CLI_VIEW_WINDOW_FONT_H

#include <stdint.h>

enum { FIRST_GLYPH = ' ', GLYPH_COUNT = '~' - ' ' + 1 };
enum { GLYPH_WIDTH = 8, LINE_HEIGHT = 17 }; // Points.

typedef struct Font {
    int width; // Of a cell, in pixels.
    int height;
    uint8_t *coverage; // `height` rows of GLYPH_COUNT cells. For the caller to free.
} Font;

// From one of the system's fixed-width fonts, or else from a plain one that is built in. `scale` is 1 on an ordinary
// screen, and more on a dense one.
Font font_create(int scale);

#endif
