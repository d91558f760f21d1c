// Tests textures from the formats that stb_image decodes, both intact and damaged, and the formats that are refused.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <stb_image.h>
#include <stb_image_write.h>

#include "tests/compiler/asset_kit.h"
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

START_TEST(the_settings_of_a_host_that_uses_stb_image_change_nothing) {
    Text file = write_image((Format)_i);
    Text text = {0};
    MoteCompileDesc source = source_with_image(&text, (Format)_i, "", &file);
    MoteBytes before = compile_bytes(source);
    stbi_set_flip_vertically_on_load(1);
    stbi_set_flip_vertically_on_load_thread(1);
    MoteBytes after = compile_bytes(source);
    ck_assert(before.size == after.size && memcmp(before.data, after.data, before.size) == 0);
    mote_bytes_release(&before);
    mote_bytes_release(&after);
    text_release(&text);
    text_release(&file);
}
END_TEST

// Each image has one column and two rows.
static const struct {
    File file;
    const char *holds;
} LESSER_FORMATS[] = {
    {{"texture", "a.pgm", BYTES("P5 1 2 255 \xbc\0")}, "1x2x1 float4 Color 0.5029,0.5029,0.5029,1 0,0,0,1"},
    {{"texture", "a.pgm", BYTES("P5 1 2 65535 \x80\0\xff\xff")}, "1x2x1 float4 Color 0.214,0.214,0.214,1 1,1,1,1"},
    // Its height is -2, so its top row comes first.
    {{"texture", "a.bmp",
      BYTES("BM>\0\0\0\0\0\0\0\x36\0\0\0(\0\0\0\1\0\0\0\xfe\xff\xff\xff\1\0\x18\0"
            "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
            "\0\0\xff\0"
            "\xff\0\0\0")},
     "1x2x1 float4 Color 1,0,0,1 0,0,1,1"},
};

START_TEST(grey_16_bit_and_top_down_images_are_read) {
    assert_holds(LESSER_FORMATS[_i].file, LESSER_FORMATS[_i].holds);
}
END_TEST

static const struct {
    File file;
    const char *cause;
} REFUSED[] = {
    {{"texture", "a.png", BYTES("II*\0\x08\0\0\0")}, "its format is TIFF"},
    {{"texture", "a.dds", BYTES("DDS |\0\0\0")}, "its format is DDS"},
    {{"texture", "a.ktx2", BYTES("\xabKTX 20\xbb\r\n\x1a\n")}, "its format is KTX2"},
    {{"texture", "a.jpg",
      BYTES("\0\0\0\x1c"
            "ftypavif")},
     "its format is AVIF"},
    {{"texture", "a.jpg", BYTES("\x89PNG\r\n\x1a\n")}, "a damaged PNG image"},
    {{"texture", "a.tga", BYTES("text")}, "a damaged TGA image"},
    {{"texture", "a.png", BYTES("")}, "no PNG, JPEG, WebP, TGA, HDR or EXR image"},
    {{"texture", "a.pgm", BYTES("P5 8193 8192 255 ")}, "its size is 8193 x 8192"},
};

START_TEST(the_format_of_a_refused_image_is_named) { ck_assert(!try_import(REFUSED[_i].file, REFUSED[_i].cause)); }
END_TEST

// The header promises 64 MiB of texels, and the compiled file needs 256 MiB. If they were decoded, the error would be
// that the file is cut short.
START_TEST(an_image_past_the_memory_limit_is_refused_before_it_is_decoded) {
    File file = {"texture", "huge.pgm", BYTES("P5 8192 8192 255 ")};
    Text text = {0};
    MoteCompileDesc source = source_with(&text, &file, "");
    source.memory_limit = 200 << 20;
    MoteError error;
    ck_assert(!mote_compile(&source, &(MoteBytes){0}, &error));
    ck_assert_int_eq(error.status, MOTE_ERROR_LIMIT);
    ck_assert_str_eq(error.message, "compiling needs more memory than the limit of 200 MiB, to import 'huge.pgm'");
    text_release(&text);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_settings_of_a_host_that_uses_stb_image_change_nothing, 0, FORMATS);
    tcase_add_loop_test(tests, grey_16_bit_and_top_down_images_are_read, 0, COUNT(LESSER_FORMATS));
    tcase_add_loop_test(tests, the_format_of_a_refused_image_is_named, 0, COUNT(REFUSED));
    tcase_add_test(tests, an_image_past_the_memory_limit_is_refused_before_it_is_decoded);
    tcase_add_loop_test(tests, a_texture_holds_the_linear_colours_of_its_file, 0, 2 * FORMATS);
    tcase_add_loop_test(tests, an_image_that_is_cut_short_names_its_file_and_line, 0, FORMATS);
}
