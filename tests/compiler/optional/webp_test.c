// Tests textures from WebP files.
#include <string.h>
#include <webp/encode.h>

#include "tests/compiler/asset_kit.h"
#include "tests/support/suite.h"

// The level 188 is 0.5029 once it is decoded from sRGB, and an alpha of 51 is 0.2.
static const uint8_t PIXELS[] = {255, 0, 0, 255, 0, 188, 0, 51, 0, 0, 255, 255, 188, 188, 188, 255};

START_TEST(a_lossless_image_is_exact_and_is_refused_if_it_is_cut_short) {
    uint8_t *bytes = NULL;
    size_t size = WebPEncodeLosslessRGBA(PIXELS, 2, 2, 8, &bytes);
    File file = {"texture", "a.webp", (const char *)bytes, size};
    assert_holds(file, "2x2x1 float4 Color 1,0,0,1 0,0.5029,0,0.2 0,0,1,1 0.5029,0.5029,0.5029,1");
    for (file.size = 16; file.size + 2 < size; file.size++) {
        ck_assert(!try_import(file, "a WebP image that is cut short"));
    }
    WebPFree(bytes);
}
END_TEST

START_TEST(a_lossy_image_is_near_whatever_its_extension) {
    uint8_t *bytes = NULL;
    size_t size = WebPEncodeRGBA(PIXELS + 4, 1, 1, 4, 100, &bytes);
    MoteEffect *effect = import((File){"texture", "a.png", (const char *)bytes, size});
    for (uint32_t i = 0; i < 4; i++) {
        ck_assert_double_eq_tol(value_at(mote_effect_table(effect, 0), i, 0), ((double[]){0, 0.5029, 0, 0.2})[i], 0.02);
    }
    mote_effect_destroy(effect);
    WebPFree(bytes);
}
END_TEST

START_TEST(an_animation_is_refused_by_name) {
    File file = {"texture", "a.webp", BYTES("RIFF\x16\0\0\0WEBPVP8X\x0a\0\0\0\2\0\0\0\0\0\0\0\0\0")};
    ck_assert(!try_import(file, "an animated WebP image"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_lossless_image_is_exact_and_is_refused_if_it_is_cut_short);
    tcase_add_test(tests, a_lossy_image_is_near_whatever_its_extension);
    tcase_add_test(tests, an_animation_is_refused_by_name);
}
