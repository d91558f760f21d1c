// An immediate-mode overlay of text and filled rectangles. Coordinates are in points, from the window's top left
// corner.
#ifndef MOTE_CLI_VIEW_WINDOW_OVERLAY_H
#define MOTE_CLI_VIEW_WINDOW_OVERLAY_H

#include <epoxy/gl.h>
#include <stddef.h>

#include "cli/view/window/font.h"

typedef struct Rect {
    int x;
    int y;
    int width;
    int height;
} Rect;

typedef struct Overlay {
    GLuint program;
    GLuint vertex_array;
    GLuint buffer;
    GLuint glyphs;      // The texture of the glyph atlas.
    struct Quad *quads; // The quads that the next overlay_draw will draw.
    size_t count;
    size_t capacity;
} Overlay;

// `scale` is the number of pixels in a point.
Overlay overlay_create(int scale);
void overlay_destroy(Overlay *overlay);

// Colours are 0xRRGGBBAA, in sRGB.
void overlay_rect(Overlay *overlay, Rect rect, uint32_t color);
// Adds text that wraps at the width of `rect`, and returns the text's height. A character beyond ASCII shows as a
// question mark.
int overlay_text(Overlay *overlay, Rect rect, uint32_t color, const char *text);

// Draws the quads that were added since the last call, over the whole viewport.
void overlay_draw(Overlay *overlay, int window_width, int window_height);

#endif
