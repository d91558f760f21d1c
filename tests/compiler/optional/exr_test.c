// Tests textures from OpenEXR files, which are written with the library's encoder.
#include <openexr.h>
#include <stdlib.h>
#include <string.h>

#include "tests/compiler/asset_kit.h"
#include "tests/support/suite.h"

enum { WIDTH = 20, HEIGHT = 37, TILE = 16, MAX_CHANNELS = 5, MAX_FILE_SIZE = 1 << 16 };
enum { ZERO = -1, ONE = -2 }; // These stand for a channel that the file lacks.

typedef struct Case {
    const char *names[MAX_CHANNELS]; // They are sorted, as in a file.
    int sources[4];                  // The index of the name that gives each of red, green, blue and alpha.
    exr_compression_t compression;
    exr_pixel_type_t type;
    bool is_tiled;
    int shift; // The data window lies this far right of and above the display window.
    const char *warning;
} Case;

static const Case CASES[] = {
    {{"A", "B", "G", "R"}, {3, 2, 1, 0}, EXR_COMPRESSION_ZIP, EXR_PIXEL_HALF, false, 0, NULL},
    {{"B", "G", "R"}, {2, 1, 0, ONE}, EXR_COMPRESSION_NONE, EXR_PIXEL_FLOAT, false, 3, NULL},
    {{"A", "B", "G", "R", "Z"}, {3, 2, 1, 0}, EXR_COMPRESSION_ZIPS, EXR_PIXEL_FLOAT, true, -3, NULL},
    {{"G", "R"}, {1, 0, ZERO, ONE}, EXR_COMPRESSION_RLE, EXR_PIXEL_HALF, true, 0, NULL},
    {{"A", "Y"}, {1, 1, 1, 0}, EXR_COMPRESSION_ZIP, EXR_PIXEL_HALF, false, 0, NULL},
    {{"Z"}, {0, 0, 0, ONE}, EXR_COMPRESSION_ZIP, EXR_PIXEL_FLOAT, false, 0, NULL},
    {{"P.X", "P.Y", "P.Z"}, {0, 1, 2, ONE}, EXR_COMPRESSION_ZIP, EXR_PIXEL_FLOAT, false, 0, NULL},
    {{"V.AO.R", "V.Combined.B", "V.Combined.G", "V.Combined.R"},
     {3, 2, 1, ONE},
     EXR_COMPRESSION_ZIP,
     EXR_PIXEL_HALF,
     false,
     0,
     "left out, such as 'V.AO.R'"},
};

// Every value is exact as a half, and some are negative or above 1.
static float value_of(int channel, int x, int y) { return (float)(channel * 100 + y * 2 - x) / 4; }

typedef struct Output {
    char bytes[MAX_FILE_SIZE];
    size_t size;
} Output;

static int64_t write_bytes(exr_const_context_t context, void *user, const void *bytes, uint64_t size, uint64_t offset,
                           exr_stream_error_func_ptr_t report) {
    (void)context;
    (void)report;
    Output *output = user;
    ck_assert_uint_le(offset + size, MAX_FILE_SIZE);
    memcpy(output->bytes + offset, bytes, size);
    output->size = offset + size > output->size ? offset + size : output->size;
    return (int64_t)size;
}

#define SUCCEED(call) ck_assert_int_eq(call, EXR_ERR_SUCCESS)

static void write_chunk(exr_context_t context, const exr_chunk_info_t *chunk, int left, int top) {
    float planes[MAX_CHANNELS][WIDTH * HEIGHT];
    exr_encode_pipeline_t pipeline = EXR_ENCODE_PIPELINE_INITIALIZER;
    SUCCEED(exr_encoding_initialize(context, 0, chunk, &pipeline));
    for (int i = 0; i < pipeline.channel_count; i++) {
        for (int at = 0; at < chunk->width * chunk->height; at++) {
            planes[i][at] = value_of(i, left + at % chunk->width, top + at / chunk->width);
        }
        exr_coding_channel_info_t *channel = &pipeline.channels[i];
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = sizeof(float);
        channel->user_line_stride = chunk->width * (int32_t)sizeof(float);
        channel->encode_from_ptr = (const uint8_t *)planes[i];
    }
    SUCCEED(exr_encoding_choose_default_routines(context, 0, &pipeline));
    SUCCEED(exr_encoding_run(context, 0, &pipeline));
    SUCCEED(exr_encoding_destroy(context, &pipeline));
}

// The caller frees the result.
static Output *write_exr(const Case *test) {
    Output *output = calloc(1, sizeof *output);
    exr_context_initializer_t settings = EXR_DEFAULT_CONTEXT_INITIALIZER;
    settings.user_data = output;
    settings.write_fn = write_bytes;
    exr_context_t context = NULL;
    exr_attr_box2i_t data = {{.x = 5, .y = 7}, {.x = 4 + WIDTH, .y = 6 + HEIGHT}};
    exr_attr_box2i_t display = {{.x = data.min.x - test->shift, .y = data.min.y + test->shift},
                                {.x = data.max.x - test->shift, .y = data.max.y + test->shift}};
    SUCCEED(exr_start_write(&context, "a.exr", EXR_WRITE_FILE_DIRECTLY, &settings));
    SUCCEED(exr_add_part(context, NULL, test->is_tiled ? EXR_STORAGE_TILED : EXR_STORAGE_SCANLINE, &(int){0}));
    SUCCEED(exr_initialize_required_attr(context, 0, &display, &data, 1, &(exr_attr_v2f_t){.x = 0}, 1,
                                         EXR_LINEORDER_INCREASING_Y, test->compression));
    for (int i = 0; i < MAX_CHANNELS && test->names[i]; i++) {
        SUCCEED(exr_add_channel(context, 0, test->names[i], test->type, EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1));
    }
    if (test->is_tiled) {
        SUCCEED(exr_set_tile_descriptor(context, 0, TILE, TILE, EXR_TILE_ONE_LEVEL, EXR_TILE_ROUND_DOWN));
    }
    SUCCEED(exr_write_header(context));
    exr_chunk_info_t chunk;
    for (int y = 0; y < HEIGHT; y += chunk.height) {
        for (int x = 0; x < WIDTH; x += chunk.width) {
            SUCCEED(test->is_tiled ? exr_write_tile_chunk_info(context, 0, x / TILE, y / TILE, 0, 0, &chunk)
                                   : exr_write_scanline_chunk_info(context, 0, data.min.y + y, &chunk));
            write_chunk(context, &chunk, x, y);
        }
    }
    SUCCEED(exr_finish(&context));
    return output;
}

// A texel outside the data window is transparent black.
static double expected_value(const Case *test, int channel, int texel) {
    int x = texel % WIDTH - test->shift;
    int y = texel / WIDTH + test->shift;
    int source = test->sources[channel];
    if (x < 0 || x >= WIDTH || y < 0 || y >= HEIGHT || source == ZERO) {
        return 0;
    }
    return source == ONE ? 1 : value_of(source, x, y);
}

START_TEST(a_texture_holds_the_display_window_of_its_colour_channels) {
    Output *output = write_exr(&CASES[_i]);
    File file = {"texture", "a.exr", output->bytes, output->size};
    assert_warns(file, CASES[_i].warning);
    MoteEffect *effect = import(file);
    const MoteTable *table = mote_effect_table(effect, 0);
    ck_assert(table->size[0] == WIDTH && table->size[1] == HEIGHT);
    int wrong = 0;
    for (int i = 0; i < 4 * WIDTH * HEIGHT; i++) {
        wrong += value_at(table, (uint32_t)i % 4, (uint32_t)i / 4) != expected_value(&CASES[_i], i % 4, i / 4);
    }
    ck_assert_int_eq(wrong, 0);
    mote_effect_destroy(effect);
    for (file.size -= 1; file.size > 4; file.size = file.size * 3 / 4) {
        ck_assert(!try_import(file, "a damaged OpenEXR image"));
    }
    free(output);
}
END_TEST

// The library is left through longjmp, so a sanitizer would find any memory that it did not take from the compiler.
START_TEST(the_memory_limit_can_end_decoding_anywhere) {
    Output *output = write_exr(&CASES[0]);
    File file = {"texture", "a.exr", output->bytes, output->size};
    Text text = {0};
    MoteCompileDesc source = source_with(&text, &file, "");
    MoteBytes bytes;
    MoteError error;
    int refusals = 0;
    for (source.memory_limit = 1; !mote_compile(&source, &bytes, &error); source.memory_limit += 1024) {
        ck_assert_int_eq(error.status, MOTE_ERROR_LIMIT);
        refusals += strstr(error.message, "a.exr") != NULL;
    }
    ck_assert_int_gt(refusals, 10);
    mote_bytes_release(&bytes);
    text_release(&text);
    free(output);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_texture_holds_the_display_window_of_its_colour_channels, 0, COUNT(CASES));
    tcase_add_test(tests, the_memory_limit_can_end_decoding_anywhere);
}
