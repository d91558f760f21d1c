// Text and plain boxes over the picture. Places are in the window's points, from its top left corner.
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
    GLuint glyphs;
    struct Quad *quads; // Those that wait to be drawn.
    size_t count;
    size_t capacity;
} Overlay;

// `scale` is the pixels to a point.
Overlay overlay_create(int scale);
void overlay_destroy(Overlay *overlay);

// Colours are 0xRRGGBBAA, in sRGB.
void overlay_rect(Overlay *overlay, Rect rect, uint32_t color);
// It wraps at the width of `rect`, and returns how high it is. A character beyond ASCII shows as a question mark.
int overlay_text(Overlay *overlay, Rect rect, uint32_t color, const char *text);

// Draws what was added since the last time, over the whole viewport.
void overlay_draw(Overlay *overlay, int window_width, int window_height);

#endif
