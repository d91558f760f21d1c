// Reading the pictures that the command makes, and asking what they show.
#ifndef MOTE_TESTS_CLI_VIEW_IMAGE_H
#define MOTE_TESTS_CLI_VIEW_IMAGE_H

#include <stdbool.h>
#include <stdint.h>

#include "tests/cli/commands/shell.h"

// With these flags a picture is 64 pixels to 2 metres each way, has the origin in its middle, and its levels are just
// the colours that were drawn.
#define PLAIN_VIEW "--size 64x64 --fov 0 --camera 0,0,2 --look-at 0,0,0 --tone clip --bloom 0 --background 0,0,0"

// The pixels last until the test ends.
typedef struct Image {
    int width;
    int height;
    int channels;    // In the file.
    uint8_t *pixels; // RGBA, the top row first.
    int end;         // Of a frame of an animation, in milliseconds.
} Image;

// The shell's fixture, and one for the images.
void image_add_fixture(TCase *tests);

Image image_create(int width, int height);
Image image_read_png(const char *path);
// Returns how many frames there are.
int image_read_webp(const char *path, Image *frames, int capacity);
void image_write_png(const char *path, int width, int height, const uint8_t *rgba);

// Runs `mote render` on that source with those flags.
Image render_source(const char *source, const char *flags);

// Linear, as the effect would say it.
typedef struct Color {
    double r, g, b, a;
} Color;

Color pixel_at(Image image, int x, int y);
// At a place in metres, in a PLAIN_VIEW.
Color color_at(Image image, double x, double y);
// Within 0.02 in each channel.
#define expect_color(color, r, g, b) expect_color_at_line(color, (Color){r, g, b, 1}, __FILE__, __LINE__)
void expect_color_at_line(Color color, Color expected, const char *file, int line);

// The pixels in which one channel is clearly lit.
typedef struct LitRegion {
    int count;
    int left, top, right, bottom; // The last two are one past it.
    double x, y;                  // Its middle.
} LitRegion;

enum { RED, GREEN, BLUE, ALPHA };

LitRegion lit_region(Image image, int channel);
// The largest difference in any level. They are of one size.
int image_difference(Image a, Image b);

#endif
