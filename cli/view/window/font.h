// A glyph atlas: the printable ASCII characters, side by side in cells of equal size.
#ifndef MOTE_CLI_VIEW_WINDOW_FONT_H
#define MOTE_CLI_VIEW_WINDOW_FONT_H

#include <stdint.h>

enum { FIRST_GLYPH = ' ', GLYPH_COUNT = '~' - ' ' + 1 };
enum { GLYPH_WIDTH = 8, LINE_HEIGHT = 17 }; // The size of a cell, in points.

typedef struct Font {
    int width;         // The width of a cell, in pixels.
    int height;        // The height of a cell, in pixels.
    uint8_t *coverage; // The atlas, with one byte for each pixel and GLYPH_COUNT cells in a row. The caller frees it.
} Font;

// Rasterises one of the system's fixed-width fonts, or else a plain built-in font. `scale` is the number of pixels in a
// point, which is more than 1 on a high-density screen.
Font font_create(int scale);

#endif
