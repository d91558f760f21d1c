// Tests textures from PNG, JPEG, TGA and HDR files, both intact and truncated.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <stb_image_write.h>

#include "tests/support/play.h"
#include "tests/support/suite.h"
#include "tests/support/text.h"

enum { WIDTH = 16, HEIGHT = 8, TEXELS = WIDTH * HEIGHT };

typedef enum Format { PNG, TGA, JPEG, HDR, FORMATS } Format;

static const char *const NAMES[FORMATS] = {"picture.png", "picture.TGA", "picture.jpg", "picture.hdr"};

// Red grows to the right, green downward, and alpha along the diagonal.
static int level(int texel, int channel) {
    int x = texel % WIDTH;
    int y = texel / WIDTH;
    return (const int[]){x * 17, y * 30, 128, 255 - 8 * (x + y)}[channel];
}

static void append_bytes(void *context, void *bytes, int size) { text_add(context, bytes, (size_t)size); }

static Text write_image(Format format) {
    uint8_t bytes[4 * TEXELS];
    float floats[4 * TEXELS];
    for (int i = 0; i < 4 * TEXELS; i++) {
        bytes[i] = (uint8_t)level(i / 4, i % 4);
        floats[i] = (float)bytes[i] / 16;
    }
    Text file = {0};
    switch (format) {
    case PNG: stbi_write_png_to_func(append_bytes, &file, WIDTH, HEIGHT, 4, bytes, 0); break;
    case TGA: stbi_write_tga_to_func(append_bytes, &file, WIDTH, HEIGHT, 4, bytes); break;
    case JPEG: stbi_write_jpg_to_func(append_bytes, &file, WIDTH, HEIGHT, 4, bytes, 100); break;
    default: stbi_write_hdr_to_func(append_bytes, &file, WIDTH, HEIGHT, 4, floats);
    }
    return file;
}

static bool open_image(void *context, const char *path, const void **contents, size_t *size, MoteError *error) {
    (void)path;
    (void)error;
    *contents = ((Text *)context)->data;
    *size = ((Text *)context)->size;
    return true;
}

static void close_image(void *context, const void *contents, size_t size) {
    (void)context;
    (void)contents;
    (void)size;
}

static MoteCompileDesc source_with_image(Text *text, Format format, const char *settings, Text *file) {
    text_print(text,
               "target Copy(size: int2(16, 8));\n"
               "texture Picture(file: \"%s\"%s);\n"
               "emitter E { stage Load(over: Copy) { Copy.Color = Picture.sample(Engine.CellUV); } }",
               NAMES[format], settings);
    MoteCompileDesc source = source_text(text->data);
    source.files = (MoteFiles){open_image, close_image, file};
    return source;
}

static double expected_value(Format format, bool srgb, int texel, int channel) {
    double value = level(texel, channel) / 255.0;
    if (channel == 3) {
        return format >= JPEG ? 1 : value; // Alpha is linear, and JPEG and HDR have none.
    }
    if (format == HDR) {
        return level(texel, channel) / 16.0; // All channels of an HDR image are linear.
    }
    double decoded = value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
    return srgb ? decoded : value;
}

START_TEST(a_texture_holds_the_linear_colours_of_its_file) {
    Format format = (Format)(_i / 2);
    bool srgb = _i % 2 == 0;
    Text file = write_image(format);
    Text text = {0};
    Play play =
        play_begin(source_with_image(&text, format, srgb ? "" : ", srgb: false", &file), configuration_fastest());
    play_steps(&play, 1, 1);
    Values colors = play_read(&play, "Copy", "Color");
    for (int i = 0; i < 4 * TEXELS; i++) {
        ck_assert_double_eq_tol(colors.at[i], expected_value(format, srgb, i / 4, i % 4), format == JPEG ? 0.03 : 1e-6);
    }
    play_end(&play);
    text_release(&text);
    text_release(&file);
}
END_TEST

START_TEST(an_image_that_is_cut_short_names_its_file_and_line) {
    Text file = write_image((Format)_i);
    Text text = {0};
    MoteCompileDesc source = source_with_image(&text, (Format)_i, "", &file);
    for (file.size -= 20; file.size > 0; file.size = file.size * 7 / 8) {
        Diagnostics *diagnostics = compile_diagnostics(source);
        ck_assert_msg(!diagnostics->compiled, "the first %zu bytes of %s pass for an image", file.size, NAMES[_i]);
        ck_assert_uint_eq(diagnostics->items[0].line, 2);
        ck_assert_ptr_nonnull(strstr(diagnostics->items[0].message, NAMES[_i]));
        free(diagnostics);
    }
    text_release(&text);
    text_release(&file);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_texture_holds_the_linear_colours_of_its_file, 0, 2 * FORMATS);
    tcase_add_loop_test(tests, an_image_that_is_cut_short_names_its_file_and_line, 0, FORMATS);
}
