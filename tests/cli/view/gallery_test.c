// Tests of the gallery. Every example draws something, and each texture matches what its source renders.
#include <glob.h>
#include <string.h>

#include "tests/cli/view/image.h"

START_TEST(every_example_draws_something) {
    glob_t examples;
    ck_assert_int_eq(glob("examples/*.mote", 0, NULL, &examples), 0);
    ck_assert_uint_ge(examples.gl_pathc, 12);
    for (size_t i = 0; i < examples.gl_pathc; i++) {
        const char *path = examples.gl_pathv[i];
        // These two are slow, and their steps must be short.
        const char *steps = strstr(path, "dam_break") || strstr(path, "nbody") ? "--steps 1" : "--steps 12 --dt 0.05";
        output_of(shell("mote render %s %s --size 96x96 --samples 1 --background transparent -o a.png", path, steps));
        ck_assert_msg(image_difference(image_read_png("a.png"), image_create(96, 96)) > 30, "%s shows nothing", path);
    }
    globfree(&examples);
}
END_TEST

// Steps this long reach each effect's events and collisions. tests/effects/examples_test.c covers the simulations.
START_TEST(the_gallery_has_the_bits_of_the_reference) {
    output_of(
        shell("cd examples; for effect in campfire explosion festival jellyfish lightning portal rain sword dissolve "
              "galaxy; do mote compare $effect.mote --backend cpu --steps 8 --dt 0.3; done"));
}
END_TEST

static const char *const TEXTURES[] = {"flame", "flare", "glow", "landscape", "puff", "ring"};

// Drivers round differently, and colour means nothing where alpha is nearly 0.
START_TEST(a_texture_is_what_its_source_bakes) {
    output_of(shell("examples/../scripts/gallery --into . --mote mote %s", TEXTURES[_i]));
    Image baked = image_read_png(output_of(shell("printf examples/textures/%s.png", TEXTURES[_i])));
    Image fresh = image_read_png(output_of(shell("printf %s.png", TEXTURES[_i])));
    ck_assert(baked.width == fresh.width && baked.height == fresh.height);
    int differences = 0;
    for (int i = 0; i < 4 * baked.width * baked.height; i++) {
        int difference = baked.pixels[i] - fresh.pixels[i];
        differences += difference * difference > 4 && (i % 4 == ALPHA || baked.pixels[i | ALPHA] > 8);
    }
    ck_assert_int_eq(differences, 0);
}
END_TEST

void add_tests(TCase *tests) {
    image_add_fixture(tests);
    tcase_add_test(tests, every_example_draws_something);
    tcase_add_test(tests, the_gallery_has_the_bits_of_the_reference);
    tcase_add_loop_test(tests, a_texture_is_what_its_source_bakes, 0, COUNT(TEXTURES));
}
