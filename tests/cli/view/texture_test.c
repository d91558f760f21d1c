// Tests of where mote-gl gets its textures from, and of how it shares them.
#include <stdio.h>

#include "mote/assets.h"
#include "tests/cli/view/scene_fixture.h"
#include "tests/runtime/player/ledger.h"

#define SPRITE(file, settings)                                                                                         \
    "texture Skin(file: \"" file "\"); emitter A { emitter_update { if (Engine.Step == 1) spawn(1); }"                 \
    "render sprites(texture: Skin" settings ") { Render.Size = 2; } }"

static const char SOURCE[] = SPRITE("skin.png", "");

// The top left is red, the top right green at half its light, the bottom left half transparent blue, and the rest
// clear.
static const uint8_t SKIN[] = {255, 0, 0, 255, 0, 188, 0, 255, 0, 0, 255, 128, 255, 255, 255, 0};

static void write_skin(void) { image_write_png("skin.png", 2, 2, SKIN); }

static void expect_skin(Image image) {
    expect_color(pixel_at(image, 0, 0), 1, 0, 0);
    expect_color(pixel_at(image, 15, 0), 0, 0.5, 0);
    expect_color(pixel_at(image, 0, 15), 0, 0, 0.5);
    expect_color(pixel_at(image, 15, 15), 0, 0, 0);
}

// Adds an effect, and draws it without the earlier ones.
static Image draw_alone(SceneFixture *fixture, MoteEffect *effect, const MoteGlImageSource *images) {
    scene_add_effect(fixture, effect, &(MoteGlPainterDesc){.images = images});
    fixture->view.all_instances = false;
    fixture->view.instances = &fixture->instances[fixture->count - 1];
    fixture->view.instance_count = 1;
    Image image = scene_picture(fixture);
    mote_gl_painter_destroy(fixture->painters[fixture->count - 1]); // The next effect must load its own texture.
    fixture->painters[fixture->count - 1] = NULL;
    return image;
}

// The files have each number of channels and each size of sample. The second is larger than a strip of an upload.
static const char *const SOURCES[] = {
    SOURCE,
    SPRITE("examples/textures/glow.png", ", blend: additive"),
    SPRITE("examples/textures/glow.png", ", flipbook: int2(2, 3), blend: premultiplied"),
    SPRITE("grey.pgm", ""),
    SPRITE("deep.ppm", ""),
    SPRITE("light.hdr", ""),
    "texture Skin(file: \"skin.png\", srgb: false); emitter A { emitter_update { if (Engine.Step == 1) spawn(1); }"
    "render sprites(texture: Skin) { } }",
};

static void write_images(void) {
    write_skin();
    write_file("grey.pgm", "P5 2 1 255\n\x40\xc0");
    write_file("deep.ppm", "P6 1 1 65535\n\xf0\x01\x80\x02\x20\x03");
    write_file("light.hdr", "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n\xc0\x80\x20\x80");
}

START_TEST(every_storage_gives_the_same_picture) {
    write_images();
    SceneFixture fixture = scene_begin(NULL);
    Image baked = draw_alone(&fixture, build_effect(SOURCES[_i], MOTE_TEXTURE_BAKED, false), NULL);
    ck_assert_int_gt(lit_region(baked, RED).count, 0);
    if (_i == 0) {
        expect_skin(baked);
    }
    for (MoteTextureStorage storage = MOTE_TEXTURE_BAKED; storage <= MOTE_TEXTURE_EXTERNAL; storage++) {
        ck_assert_int_eq(image_difference(draw_alone(&fixture, build_effect(SOURCES[_i], storage, true), NULL), baked),
                         0);
    }
    scene_end(&fixture);
}
END_TEST

START_TEST(on_request_8_bit_images_stay_8_bit) {
    write_images();
    SceneFixture fixture = scene_begin(&(MoteGlSceneDesc){.keep_8_bit = true});
    const GlCalls *calls = watch_gl_calls();
    Image wide = draw_alone(&fixture, build_effect(SOURCES[_i], MOTE_TEXTURE_BAKED, false), NULL);
    ck_assert_int_eq(calls->texture_format, GL_RGBA16F);
    MoteEffect *effect = build_effect(SOURCES[_i], MOTE_TEXTURE_BAKED, true);
    ck_assert_int_le(image_difference(draw_alone(&fixture, effect, NULL), wide), 4);
    ck_assert_int_eq(calls->texture_format, GL_SRGB8_ALPHA8);
    // The grey image has no alpha to multiply by, so OpenGL is given the effect's own bytes.
    const MoteTexture *texture = mote_effect_texture(effect, mote_effect_find_table(effect, "Skin"));
    ck_assert_int_eq(calls->texels == texture->levels, _i == 3);
    scene_end(&fixture);
}
END_TEST

START_TEST(effects_share_a_texture_and_the_last_frees_it) {
    write_skin();
    output_of(shell("cp skin.png copy.png"));
    SceneFixture fixture = scene_begin(NULL);
    int before = count_gl_textures();
    const GlCalls *calls = watch_gl_calls();
    scene_add_effect(&fixture, build_effect(SOURCE, (MoteTextureStorage)_i, false), NULL);
    scene_add_effect(&fixture, build_effect(SPRITE("copy.png", ", sort: age"), (MoteTextureStorage)_i, true), NULL);
    ck_assert(calls->texture_uploads == 1 && count_gl_textures() == before + 1);

    mote_instance_destroy(fixture.gl.world, fixture.instances[0]);
    mote_gl_painter_destroy(fixture.painters[0]);
    expect_skin(scene_picture(&fixture));
    mote_gl_painter_destroy(fixture.painters[1]);
    ck_assert_int_eq(count_gl_textures(), before);
    fixture.painters[0] = fixture.painters[1] = NULL;
    scene_end(&fixture);
}
END_TEST

START_TEST(one_image_is_prepared_anew_for_another_blend_mode) {
    write_skin();
    SceneFixture fixture = scene_begin(NULL);
    scene_add(&fixture, SOURCE);
    Image image =
        draw_alone(&fixture, build_effect(SPRITE("skin.png", ", blend: opaque"), MOTE_TEXTURE_BAKED, false), NULL);
    expect_color(pixel_at(image, 0, 15), 0, 0, 1);
    expect_color(pixel_at(image, 15, 15), 1, 1, 1);
    scene_end(&fixture);
}
END_TEST

static bool supply(void *context, const char *name, const MoteTexture *texture, MoteGlImage *image, MoteError *error) {
    (void)error;
    ck_assert_str_eq(name, "Skin");
    ck_assert_uint_eq(texture->size[0], 2);
    *image = *(const MoteGlImage *)context;
    return true;
}

static void expect_no_painter(const MoteEffect *effect, const MoteGlImageSource *images, MoteStatus status,
                              const char *message) {
    MoteError error;
    ck_assert_ptr_null(mote_gl_painter_create(effect, &(MoteGlPainterDesc){.images = images}, &error));
    expect_contains(error.message, message);
    ck_assert_int_eq(error.status, status);
}

// The host's texture is one texel of (0.5, 0.25, 0) at half alpha, and has no mip levels.
START_TEST(the_host_supplies_its_own_texture_for_any_storage) {
    write_skin();
    MoteEffect *effects[] = {build_effect(SOURCE, (MoteTextureStorage)_i, false),
                             build_effect(SPRITE("skin.png", ", flipbook: int2(2, 1)"), (MoteTextureStorage)_i, false)};
    ck_assert_int_eq(remove("skin.png"), 0);
    SceneFixture fixture = scene_begin(NULL);
    MoteGlImage own = {.texture = 200};
    MoteGlImageSource images = {.supply = supply, .context = &own};
    expect_no_painter(effects[0], &images, MOTE_ERROR_ARGUMENT, "the host's texture 200 for Skin is no GL_TEXTURE_2D");

    glGenTextures(1, &own.texture);
    glBindTexture(GL_TEXTURE_2D, own.texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA16F, 1, 1, 0, GL_RGBA, GL_FLOAT, (const float[]){0.5f, 0.25f, 0, 0.5f});
    const GlCalls *calls = watch_gl_calls();
    expect_color(color_at(draw_alone(&fixture, effects[0], &images), 0, 0), 0.25, 0.125, 0);
    own.is_premultiplied = true;
    expect_color(color_at(draw_alone(&fixture, effects[1], &images), 0, 0), 0.5, 0.25, 0);
    ck_assert(calls->texture_uploads == 0 && glIsTexture(own.texture));
    scene_end(&fixture);
}
END_TEST

static const MoteTexture *decode(void *context, const MoteTexture *file, MoteError *error) {
    (void)error;
    ck_assert(file->srgb && file->byte_count == 6 && memcmp(file->bytes, "secret", 6) == 0);
    return context;
}

START_TEST(the_host_supplies_a_folder_a_file_or_a_decoder) {
    write_skin();
    MoteEffect *effects[4];
    for (int i = 0; i < COUNT(effects); i++) {
        effects[i] = build_effect(SOURCE, MOTE_TEXTURE_EXTERNAL, false);
    }
    output_of(shell("mkdir art; mv skin.png art; printf secret >skin.png"));
    SceneFixture fixture = scene_begin(NULL);
    expect_skin(draw_alone(&fixture, effects[0], &(MoteGlImageSource){.folder = "art"}));
    expect_skin(draw_alone(&fixture, effects[1], &(MoteGlImageSource){.folder = "art/"}));

    static const char grey[] = "P5 2 2 255\n\xbc\xbc\xbc\xbc";
    MoteGlImage file = {.bytes = grey, .byte_count = sizeof grey - 1};
    Image image = draw_alone(&fixture, effects[2], &(MoteGlImageSource){.supply = supply, .context = &file});
    expect_color(color_at(image, 0, 0), 0.5, 0.5, 0.5);

    MoteTexture decoded = {.size = {2, 2}, .srgb = true, .levels = SKIN};
    expect_no_painter(effects[3], &(MoteGlImageSource){.decode = decode}, MOTE_ERROR_FORMAT, "gave no texels");
    expect_skin(draw_alone(&fixture, effects[3], &(MoteGlImageSource){.decode = decode, .context = &decoded}));
    scene_end(&fixture);
}
END_TEST

START_TEST(an_external_file_that_is_missing_damaged_or_resized_is_named) {
    write_skin();
    MoteEffect *effect = build_effect(SOURCE, MOTE_TEXTURE_EXTERNAL, false);
    SceneFixture fixture = scene_begin(NULL);
    expect_no_painter(effect, &(MoteGlImageSource){.folder = "art"}, MOTE_ERROR_FORMAT,
                      "cannot draw the texture Skin from 'art/skin.png': No such file");
    output_of(shell("truncate -s 50 skin.png"));
    expect_no_painter(effect, NULL, MOTE_ERROR_FORMAT, "'skin.png': it is damaged");
    write_file("skin.png", "");
    expect_no_painter(effect, NULL, MOTE_ERROR_FORMAT, "'skin.png': it is damaged");
    write_file("skin.png", "RIFF....WEBPVP8L");
    expect_no_painter(effect, NULL, MOTE_ERROR_UNSUPPORTED, "need MoteGlImageSource.decode");
    image_write_png("skin.png", 4, 1, SKIN);
    expect_no_painter(effect, NULL, MOTE_ERROR_FORMAT, "it is 4 x 1, but was 2 x 2 when the effect was built");
    output_of(shell("rm skin.png; mkdir skin.png"));
    expect_no_painter(effect, NULL, MOTE_ERROR_FORMAT, "it is not a regular file");
    mote_effect_destroy(effect);
    scene_end(&fixture);
}
END_TEST

START_TEST(an_edited_external_file_is_drawn_as_it_is_now) {
    write_skin();
    SceneFixture fixture = scene_begin(NULL);
    MoteEffect *later = build_effect(SOURCE, MOTE_TEXTURE_EXTERNAL, false);
    scene_add_effect(&fixture, build_effect(SOURCE, MOTE_TEXTURE_EXTERNAL, false), NULL);
    image_write_png("skin.png", 2, 2, (const uint8_t[16]){0, 255, 255, 255});
    expect_color(pixel_at(draw_alone(&fixture, later, NULL), 0, 0), 0, 1, 1);
    scene_end(&fixture);
}
END_TEST

START_TEST(any_allocation_may_fail_while_images_and_assets_load) {
    write_images();
    GlFixture fixture = fixture_begin("");
    MoteEffect *effect = build_effect(
        "texture A(file: \"skin.png\"); texture B(file: \"grey.pgm\"); texture C(file: \"deep.ppm\");"
        "mesh M { float3 Position1 = { float3(1, 0, 0) }; float3 Position2 = { float3(0, 1, 0) }; }"
        "emitter E { emitter_update { spawn(1); } render sprites(texture: A) { } render sprites(texture: B) { }"
        "render meshes(texture: C, mesh: M) { } }",
        _i ? MOTE_TEXTURE_EXTERNAL : MOTE_TEXTURE_EMBEDDED, false);
    fixture.instance = mote_instance_create(fixture.world, effect, NULL, NULL);
    const MoteTriangle rows = {.positions = {{0, 0, 0}, {2, 0, 0}, {0, 2, 0}}};
    for (int i = 0; i < 2; i++) {
        MoteAsset *asset = mote_asset_create(
            &(MoteAssetDesc){i ? MOTE_TABLE_MESH : MOTE_TABLE_TEXTURE, {1, 1, 1}, .rows = &rows}, NULL);
        ck_assert(asset && mote_world_bind_asset(fixture.world, i ? "M" : "A", asset, NULL));
        mote_asset_release(asset);
    }
    ck_assert(mote_world_step(fixture.world, 0.25f, NULL));
    MoteGlDrawDesc draw = front_view(&fixture);
    int textures = count_gl_textures();
    bool drawn = false;
    for (size_t call = 1; !drawn; call++) {
        Ledger ledger = {.failing_call = call};
        MoteError error = {0};
        MoteGlPainterDesc desc = {.allocator = ledger_allocator(&ledger),
                                  .images = &(MoteGlImageSource){.folder = "."}};
        MoteGlPainter *painter = mote_gl_painter_create(effect, &desc, &error);
        mote_gl_film_begin(fixture.film);
        drawn = painter && mote_gl_paint(painter, fixture.world, &draw, &error);
        mote_gl_painter_destroy(painter);
        ck_assert_msg(drawn ? !ledger_has_failed(&ledger) : error.status == MOTE_ERROR_MEMORY, "%s", error.message);
        ck_assert(ledger.bytes == 0 && count_gl_textures() == textures);
    }
    fixture_end(&fixture);
    mote_effect_destroy(effect);
}
END_TEST

// The command

static Image render(const char *arguments) {
    output_of(shell("mote render %s -o out.png --steps 1 " PLAIN_VIEW " --size 16x16 --samples 1", arguments));
    return image_read_png("out.png");
}

START_TEST(the_command_draws_every_storage_and_format) {
    write_skin();
    write_file("a.mote", SOURCE);
    Image expected = render("a.mote");
    expect_skin(expected);
    output_of(shell("mote render a.mote --steps 1 " PLAIN_VIEW " --size 16x16 --quality 100 -o skin%%d.webp"));
    write_file("b.mote", SPRITE("skin1.webp", ""));
    static const char *const storages[] = {"baked", "embedded", "external"};
    output_of(shell("mkdir built; for name in a b; do mote build $name.mote --textures %s -o built/$name.mtfx; done",
                    storages[_i]));
    ck_assert_int_eq(image_difference(render("built/a.mtfx"), expected), 0);
    expect_skin(render("built/b.mtfx"));
}
END_TEST

START_TEST(the_command_searches_for_an_external_file_and_never_writes_over_it) {
    write_skin();
    write_file("a.mote", SPRITE("art/skin.png", ""));
    output_of(
        shell("mkdir art away; mv skin.png art; mote build a.mote --textures external -o a.mtfx; cp a.mtfx away"));
    expect_failure("mote render a.mtfx -o art/skin.png", 1, "will not write over 'art/skin.png'");
    expect_skin(render("away/a.mtfx"));
    output_of(shell("mv art/skin.png away"));
    expect_skin(render("away/a.mtfx"));
    expect_failure("mote render a.mtfx -o out.png", 1,
                   "cannot draw the texture Skin from 'art/skin.png': No such file");
    write_file("art/skin.png", "");
    expect_failure("mote render a.mtfx -o out.png", 1, "cannot draw the texture Skin from 'art/skin.png'");
    image_write_png("art/skin.png", 4, 1, SKIN);
    expect_failure("mote render a.mtfx -o out.png", 1, "it is 4 x 1, but was 2 x 2");
}
END_TEST

void add_tests(TCase *tests) {
    image_add_fixture(tests);
    tcase_add_loop_test(tests, every_storage_gives_the_same_picture, 0, COUNT(SOURCES));
    tcase_add_loop_test(tests, on_request_8_bit_images_stay_8_bit, 0, 4);
    tcase_add_loop_test(tests, effects_share_a_texture_and_the_last_frees_it, 0, 3);
    tcase_add_test(tests, one_image_is_prepared_anew_for_another_blend_mode);
    tcase_add_loop_test(tests, the_host_supplies_its_own_texture_for_any_storage, 0, 3);
    tcase_add_test(tests, the_host_supplies_a_folder_a_file_or_a_decoder);
    tcase_add_test(tests, an_external_file_that_is_missing_damaged_or_resized_is_named);
    tcase_add_test(tests, an_edited_external_file_is_drawn_as_it_is_now);
    tcase_add_loop_test(tests, any_allocation_may_fail_while_images_and_assets_load, 0, 2);
    tcase_add_loop_test(tests, the_command_draws_every_storage_and_format, 0, 3);
    tcase_add_test(tests, the_command_searches_for_an_external_file_and_never_writes_over_it);
}
