// Tests that an image's own tags decide whether it is decoded from sRGB, unless its declaration does.
#include <stdlib.h>
#include <string.h>

#include <stb_image_write.h>

#include "tests/compiler/asset_kit.h"
#include "tests/support/suite.h"

// The level 128 of 255, as it is and decoded from sRGB.
#define LINEAR "1x1x1 float4 Color 0.502,0.502,0.502,1"
#define SRGB "1x1x1 float4 Color 0.2159,0.2159,0.2159,1"

typedef struct Chunk {
    const char *type; // For "iCCP", the bytes are just the profile's tone curve.
    const char *bytes;
    size_t size;
} Chunk;

static void append_bytes(void *context, void *bytes, int size) { text_add(context, bytes, (size_t)size); }

static void add_big_endian(Text *text, size_t number, int size) {
    while (size-- > 0) {
        text_add(text, &(uint8_t){(uint8_t)(number >> (8 * size))}, 1);
    }
}

// Writes an ICC profile whose one tag is the tone curve of green.
static Text write_profile(Chunk curve) {
    Text profile = {0};
    text_add(&profile, (char[128]){0}, 128);
    text_add(&profile, BYTES("\0\0\0\1gTRC\0\0\0\x90"));
    add_big_endian(&profile, curve.size, 4);
    text_add(&profile, curve.bytes, curve.size);
    return profile;
}

// A profile goes into one uncompressed block of a zlib stream. Checksums are left at zero, since stb_image skips them.
static void add_chunk(Text *png, Chunk chunk) {
    Text contents = {0};
    if (strcmp(chunk.type, "iCCP") == 0) {
        Text profile = write_profile(chunk);
        text_add(&contents, BYTES("name\0\0\x78\x01\x01"));
        text_add(&contents, (uint8_t[]){(uint8_t)profile.size, 0, (uint8_t)~profile.size, 0xff}, 4);
        text_add(&contents, profile.data, profile.size);
        add_big_endian(&contents, 0, 4);
        text_release(&profile);
    } else {
        text_add(&contents, chunk.bytes, chunk.size);
    }
    add_big_endian(png, contents.size, 4);
    text_add(png, chunk.type, 4);
    text_add(png, contents.data, contents.size);
    add_big_endian(png, 0, 4);
    text_release(&contents);
}

static Text write_png(const Chunk chunks[2]) {
    enum { HEADER_SIZE = 33 };
    Text plain = {0};
    Text png = {0};
    stbi_write_png_to_func(append_bytes, &plain, 1, 1, 1, "\x80", 0);
    text_add(&png, plain.data, HEADER_SIZE);
    for (int i = 0; i < 2 && chunks[i].type; i++) {
        add_chunk(&png, chunks[i]);
    }
    text_add(&png, plain.data + HEADER_SIZE, plain.size - HEADER_SIZE);
    text_release(&plain);
    return png;
}

#define GAMMA_1                                                                                                        \
    { "gAMA", BYTES("\0\x01\x86\xa0") }
#define GAMMA_2_2                                                                                                      \
    { "gAMA", BYTES("\0\0\xb1\x8f") }
#define IDENTITY                                                                                                       \
    { "iCCP", BYTES("curv\0\0\0\0\0\0\0\0") }

static const struct {
    Chunk chunks[2];
    const char *holds;
    const char *warning;
} TAGS[] = {
    {{{0}}, SRGB, NULL},
    {{GAMMA_1}, LINEAR, NULL},
    {{GAMMA_2_2}, SRGB, NULL},
    {{{"gAMA", BYTES("\0\0\xd9\x04")}}, SRGB, "neither sRGB nor linear"}, // A gamma of 1.8.
    {{GAMMA_1, {"sRGB", BYTES("\0")}}, SRGB, NULL},
    {{GAMMA_2_2, {"cICP", BYTES("\1\x08\0\1")}}, LINEAR, NULL},
    {{IDENTITY, {"cICP", BYTES("\1\x0d\0\1")}}, SRGB, NULL},
    {{{"cICP", BYTES("\x09\x10\0\1")}}, SRGB, "neither sRGB nor linear"}, // The PQ curve.
    {{GAMMA_2_2, IDENTITY}, LINEAR, NULL},
    {{{"iCCP", BYTES("curv\0\0\0\0\0\0\0\1\1\0")}}, LINEAR, NULL},
    {{{"iCCP", BYTES("curv\0\0\0\0\0\0\0\1\2\x33")}}, SRGB, NULL},
    {{{"iCCP", BYTES("curv\0\0\0\0\0\0\0\2\0\0\xff\xff")}}, LINEAR, NULL},
    {{{"iCCP", BYTES("curv\0\0\0\0\0\0\0\3\0\0\x36\xcb\xff\xff")}}, SRGB, NULL},
    {{{"iCCP", BYTES("para\0\0\0\0\0\0\0\0\0\1\0\0")}}, LINEAR, NULL},
    // The five parameters of sRGB: 2.4, 1 / 1.055, 0.055 / 1.055, 1 / 12.92 and 0.04045.
    {{GAMMA_1, {"iCCP", BYTES("para\0\0\0\0\0\3\0\0\0\2\x66\x66\0\0\xf2\xa7\0\0\x0d\x59\0\0\x13\xd0\0\0\x0a\x5b")}},
     SRGB,
     NULL},
    {{{"iCCP", BYTES("junk")}}, SRGB, "does not tell whether it is linear"},
    {{{"iCCP", BYTES("junk")}, GAMMA_1}, LINEAR, NULL},
};

START_TEST(a_png_is_decoded_as_it_is_tagged) {
    Text png = write_png(TAGS[_i].chunks);
    File file = {"texture", "a.png", png.data, png.size};
    assert_warns(file, TAGS[_i].warning);
    assert_holds(file, TAGS[_i].holds);
    text_release(&png);
}
END_TEST

START_TEST(a_jpeg_with_a_linear_profile_is_not_decoded) {
    Text plain = {0};
    Text jpeg = {0};
    Text profile = write_profile((Chunk)IDENTITY);
    stbi_write_jpg_to_func(append_bytes, &plain, 1, 1, 1, "\x80", 100);
    text_add(&jpeg, BYTES("\xff\xd8\xff\xfe\0\3!\xff\xe2")); // A comment comes before the profile.
    add_big_endian(&jpeg, 16 + profile.size, 2);
    text_add(&jpeg, BYTES("ICC_PROFILE\0\1\1"));
    text_add(&jpeg, profile.data, profile.size);
    text_add(&jpeg, plain.data + 2, plain.size - 2);
    assert_holds((File){"texture", "a.jpg", plain.data, plain.size}, SRGB);
    assert_holds((File){"texture", "a.jpg", jpeg.data, jpeg.size}, LINEAR);
    text_release(&profile);
    text_release(&jpeg);
    text_release(&plain);
}
END_TEST

START_TEST(the_declaration_overrides_the_tags) {
    Text png = write_png((const Chunk[2]){GAMMA_1});
    File file = {"texture", "a.png", png.data, png.size};
    Text text = {0};
    MoteEffect *effect = compile_effect(source_with(&text, &file, "texture B(file: \"a.png\", srgb: true);"));
    ck_assert_double_eq_tol(value_at(mote_effect_table(effect, mote_effect_find_table(effect, "B")), 0, 0), 0.2159,
                            1e-4);
    mote_effect_destroy(effect);
    text_release(&text);
    text_release(&png);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_png_is_decoded_as_it_is_tagged, 0, COUNT(TAGS));
    tcase_add_test(tests, a_jpeg_with_a_linear_profile_is_not_decoded);
    tcase_add_test(tests, the_declaration_overrides_the_tags);
}
