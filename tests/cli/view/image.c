// Reads the pictures that the command writes, and measures what they show.
#include "tests/cli/view/image.h"

#include <math.h>
#include <stb_image.h>
#include <stb_image_write.h>
#include <stdlib.h>
#include <string.h>
#include <webp/demux.h>

#include "tests/support/text.h"

// Each test runs in its own process, so no two tests share these globals.
static uint8_t *retained[8192];
static int retained_count;

static void release_images(void) {
    while (retained_count > 0) {
        free(retained[--retained_count]);
    }
}

void image_add_fixture(TCase *tests) {
    shell_add_fixture(tests);
    tcase_add_checked_fixture(tests, NULL, release_images);
}

static size_t size_of(Image image) { return 4 * (size_t)image.width * (size_t)image.height; }

Image image_create(int width, int height) {
    Image image = {width, height, .channels = 4};
    ck_assert_int_lt(retained_count, COUNT(retained));
    image.pixels = retained[retained_count++] = calloc(size_of(image), 1);
    ck_assert_ptr_nonnull(image.pixels);
    return image;
}

Image image_read_png(const char *path) {
    int width = 0;
    int height = 0;
    int channels = 0;
    uint8_t *pixels = stbi_load(path, &width, &height, &channels, 4);
    ck_assert_msg(pixels && !stbi_is_16_bit(path), "%s is no 8-bit picture", path);
    Image image = image_create(width, height);
    image.channels = channels;
    memcpy(image.pixels, pixels, size_of(image));
    stbi_image_free(pixels);
    return image;
}

int image_read_webp(const char *path, Image *frames, int capacity) {
    Text file = text_read_file(path);
    WebPAnimDecoder *decoder = WebPAnimDecoderNew(&(WebPData){(const uint8_t *)file.data, file.size}, NULL);
    WebPAnimInfo info = {0};
    ck_assert(decoder && WebPAnimDecoderGetInfo(decoder, &info));
    for (int i = 0; i < capacity && WebPAnimDecoderHasMoreFrames(decoder); i++) {
        uint8_t *pixels = NULL;
        frames[i] = image_create((int)info.canvas_width, (int)info.canvas_height);
        ck_assert(WebPAnimDecoderGetNext(decoder, &pixels, &frames[i].end));
        memcpy(frames[i].pixels, pixels, size_of(frames[i]));
    }
    WebPAnimDecoderDelete(decoder);
    text_release(&file);
    return (int)info.frame_count;
}

void image_write_png(const char *path, int width, int height, const uint8_t *rgba) {
    ck_assert(stbi_write_png(path, width, height, 4, rgba, 0));
}

Image render_source(const char *source, const char *flags) {
    write_file("a.mote", source);
    output_of(shell("mote render a.mote -o a.png --steps 1 %s", flags));
    return image_read_png("a.png");
}

static double decode_srgb(uint8_t level) {
    double value = level / 255.0;
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

Color pixel_at(Image image, int x, int y) {
    ck_assert(x >= 0 && x < image.width && y >= 0 && y < image.height);
    const uint8_t *pixel = image.pixels + 4 * (size_t)(y * image.width + x);
    return (Color){decode_srgb(pixel[RED]), decode_srgb(pixel[GREEN]), decode_srgb(pixel[BLUE]), pixel[ALPHA] / 255.0};
}

Color color_at(Image image, double x, double y) {
    return pixel_at(image, (int)((1 + x) * image.width / 2), (int)((1 - y) * image.height / 2));
}

void expect_color_at_line(Color color, Color expected, const char *file, int line) {
    ck_assert_msg(fmax(fmax(fabs(color.r - expected.r), fabs(color.g - expected.g)), fabs(color.b - expected.b)) < 0.02,
                  "%s:%d: the colour is %.3f, %.3f, %.3f, but should be %.3f, %.3f, %.3f", file, line, color.r, color.g,
                  color.b, expected.r, expected.g, expected.b);
}

LitRegion lit_region(Image image, int channel) {
    LitRegion region = {.left = image.width, .top = image.height};
    for (int i = 0; i < image.width * image.height; i++) {
        int x = i % image.width;
        int y = i / image.width;
        if (image.pixels[4 * i + channel] >= 100) {
            region.count++;
            region.x += (x + 0.5 - region.x) / region.count;
            region.y += (y + 0.5 - region.y) / region.count;
            region.left = x < region.left ? x : region.left;
            region.top = y < region.top ? y : region.top;
            region.right = x >= region.right ? x + 1 : region.right;
            region.bottom = y + 1;
        }
    }
    return region;
}

double total_red(Image image) {
    double sum = 0;
    for (int i = 0; i < image.width * image.height; i++) {
        sum += pixel_at(image, i % image.width, i / image.width).r;
    }
    return sum;
}

int image_difference(Image a, Image b) {
    ck_assert(a.width == b.width && a.height == b.height);
    int largest = 0;
    for (size_t i = 0; i < size_of(a); i++) {
        int difference = abs(a.pixels[i] - b.pixels[i]);
        largest = difference > largest ? difference : largest;
    }
    return largest;
}
