// Reads the pictures that the command writes, and measures what they show.
#ifndef MOTE_TESTS_CLI_VIEW_IMAGE_H
#define MOTE_TESTS_CLI_VIEW_IMAGE_H

#include <stdbool.h>
#include <stdint.h>

#include "tests/cli/commands/shell.h"

// With these flags a picture is 64 pixels and 2 metres square, with the origin at its centre. Its pixels hold exactly
// the colours that were drawn.
#define PLAIN_VIEW "--size 64x64 --fov 0 --camera 0,0,2 --look-at 0,0,0 --tone clip --bloom 0 --background 0,0,0"

// The pixels stay valid until the test ends.
typedef struct Image {
    int width;
    int height;
    int channels;    // The number of channels in the file.
    uint8_t *pixels; // RGBA bytes, with the top row first.
    int end;         // For a frame of an animation, the time at which it ends, in milliseconds.
} Image;

// Adds the shell's fixture, and one that frees the images.
void image_add_fixture(TCase *tests);

Image image_create(int width, int height);
Image image_read_png(const char *path);
// Reads up to `capacity` frames, and returns the number of frames in the file.
int image_read_webp(const char *path, Image *frames, int capacity);
void image_write_png(const char *path, int width, int height, const uint8_t *rgba);

// Runs `mote render` on `source` for one step, unless `flags` says otherwise, and returns the picture.
Image render_source(const char *source, const char *flags);

// A linear colour, as an effect would write it.
typedef struct Color {
    double r, g, b, a;
} Color;

Color pixel_at(Image image, int x, int y);
// Returns the colour at a position in metres, in a picture drawn with PLAIN_VIEW.
Color color_at(Image image, double x, double y);
// Checks that red, green and blue are each within 0.02 of the expected value.
#define expect_color(color, r, g, b) expect_color_at_line(color, (Color){r, g, b, 1}, __FILE__, __LINE__)
void expect_color_at_line(Color color, Color expected, const char *file, int line);

// The pixels in which one channel is clearly lit.
typedef struct LitRegion {
    int count;
    int left, top, right, bottom; // The bounds. `right` and `bottom` are exclusive.
    double x, y;                  // The centroid.
} LitRegion;

enum { RED, GREEN, BLUE, ALPHA };

LitRegion lit_region(Image image, int channel);
// Returns the sum of all pixels' linear red.
double total_red(Image image);
// Returns the largest difference in any channel of any pixel. The images must have the same size.
int image_difference(Image a, Image b);

#endif
