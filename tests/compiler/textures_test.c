// Tests the three ways to store a texture, loading with 8-bit texels, and importing a file alone.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/compiler/asset_kit.h"
#include "tests/support/play.h"
#include "tests/support/suite.h"

enum { WIDTH = 32, HEIGHT = 24, TEXELS = WIDTH * HEIGHT, CHANNELS = 4, TGA_HEADER_SIZE = 18, STORAGE_COUNT = 3 };

static const char DRAWN[] = "emitter E { emitter_update { spawn(1); } particle_spawn { Particles.Size = A.Size; }"
                            "            render sprites(texture: A); }";
static const char SAMPLED[] = "emitter E { particle_spawn { Particles.Color = A.sample(0.5); } }";

// Every channel has all 256 levels, each in an order of its own.
static uint8_t level(int texel, int channel) { return (uint8_t)(texel * (2 * channel + 3) + 50 * channel); }

static float expected_value(int texel, int channel, bool srgb) {
    double x = level(texel, channel) / 255.0;
    return (float)(!srgb || channel == 3 ? x : x <= 0.04045 ? x / 12.92 : pow((x + 0.055) / 1.055, 2.4));
}

// An uncompressed TGA image, whose pixels are BGRA from the top left.
static File image_file(void) {
    static char bytes[TGA_HEADER_SIZE + TEXELS * CHANNELS] = {[2] = 2, [12] = WIDTH, [14] = HEIGHT, [16] = 32, 0x28};
    for (int i = 0; i < TEXELS * CHANNELS; i++) {
        bytes[TGA_HEADER_SIZE + i] = (char)level(i / CHANNELS, (const int[]){2, 1, 0, 3}[i % CHANNELS]);
    }
    return (File){"texture", "art/glow.tga", bytes, sizeof bytes};
}

static void assert_texels(const MoteTexture *texture, bool srgb) {
    static float rgba[TEXELS * CHANNELS];
    ck_assert(texture->size[0] == WIDTH && texture->size[1] == HEIGHT);
    ck_assert(mote_texture_read(texture, 0, 5, rgba) && mote_texture_read(texture, 5, TEXELS - 5, rgba + 20));
    for (int i = 0; i < TEXELS * CHANNELS; i++) {
        ck_assert_float_eq(rgba[i], expected_value(i / CHANNELS, i % CHANNELS, srgb));
        ck_assert(!texture->levels || texture->levels[i] == level(i / CHANNELS, i % CHANNELS));
    }
    ck_assert(!mote_texture_read(texture, 1, TEXELS, rgba) && !mote_texture_read(texture, SIZE_MAX, 2, rgba));
}

typedef struct Build {
    File file;
    Text text;
    MoteCompileDesc source;
} Build;

static void begin_build(Build *build, const char *settings, const char *rest, MoteTextureStorage storage) {
    *build = (Build){.file = image_file()};
    build->source = source_with(&build->text, &build->file, "");
    build->text.size = 0;
    text_print(&build->text, "texture A(file: \"%s\"%s); %s", build->file.name, settings, rest);
    build->source.source = build->text.data;
    build->source.source_size = build->text.size;
    build->source.textures = storage;
}

static MoteEffect *load(const char *settings, const char *rest, MoteTextureStorage storage, bool keep_8_bit) {
    Build build;
    begin_build(&build, settings, rest, storage);
    MoteBytes bytes = compile_bytes(build.source);
    MoteEffect *effect = mote_effect_load_with(bytes.data, bytes.size, &(MoteLoadDesc){.keep_8_bit = keep_8_bit}, NULL);
    ck_assert_ptr_nonnull(effect);
    memset(bytes.data, 0, bytes.size); // The effect may not point into its file.
    mote_bytes_release(&bytes);
    text_release(&build.text);
    return effect;
}

// Storage

START_TEST(a_drawn_texture_is_stored_as_asked) {
    MoteTextureStorage storage = (MoteTextureStorage)(_i % STORAGE_COUNT);
    bool srgb = _i < STORAGE_COUNT;
    const char *settings = srgb ? "" : ", srgb: false";
    MoteEffect *effect = load(settings, DRAWN, storage, false);
    MoteEffect *baked = load(settings, DRAWN, MOTE_TEXTURE_BAKED, true);
    const MoteTexture *texture = mote_effect_texture(effect, 0);
    File file = image_file();
    ck_assert(texture->storage == storage && texture->size[0] == WIDTH && texture->size[1] == HEIGHT);
    ck_assert_uint_eq(texture->hash, mote_effect_texture(baked, 0)->hash);
    ck_assert_str_eq(texture->path, ((const char *[]){"", "glow.tga", "art/glow.tga"})[storage]);
    ck_assert_uint_eq(texture->byte_count, storage == MOTE_TEXTURE_EMBEDDED ? file.size : 0);
    ck_assert(storage == MOTE_TEXTURE_EMBEDDED ? memcmp(texture->bytes, file.bytes, file.size) == 0 : !texture->bytes);
    ck_assert_ptr_eq(texture->data, mote_effect_table(effect, 0)->data);
    ck_assert_int_eq(mote_effect_color_space(effect, 0), srgb ? MOTE_COLOR_AS_TAGGED : MOTE_COLOR_LINEAR);
    if (storage == MOTE_TEXTURE_BAKED) {
        assert_texels(texture, srgb);
    } else {
        ck_assert(texture->srgb == srgb && !texture->data && !mote_texture_read(texture, 0, 1, (float[4]){0}));
    }
    ck_assert(!mote_effect_texture(effect, 1) && !mote_effect_texture(effect, MOTE_NONE));
    mote_effect_destroy(effect);
    mote_effect_destroy(baked);
}
END_TEST

START_TEST(a_texture_that_a_program_reads_stays_baked_as_floats) {
    MoteEffect *effect = load("", SAMPLED, (MoteTextureStorage)_i, true);
    const MoteTexture *texture = mote_effect_texture(effect, 0);
    ck_assert(texture->storage == MOTE_TEXTURE_BAKED && !texture->levels && mote_effect_table(effect, 0)->data);
    assert_texels(texture, true);
    mote_effect_destroy(effect);
}
END_TEST

START_TEST(the_hash_tells_images_apart) {
    MoteEffect *decoded = load("", DRAWN, MOTE_TEXTURE_EXTERNAL, false);
    MoteEffect *linear = load(", srgb: false", DRAWN, MOTE_TEXTURE_EXTERNAL, false);
    MoteEffect *other =
        compile_effect(source_text("texture A(size: int2(2, 1)) { float4 Color = { 0, 1 }; }"
                                   "texture B(size: int2(1, 2)) { float4 Color = { 0, 1 }; }"
                                   "texture C(size: int2(1, 2), edge: wrap) { float4 Color = { 0, 1 }; }"
                                   "texture D(size: int2(1, 2), storage: external, path: \"d\");"
                                   "texture E(size: int2(1, 2), storage: external, path: \"e\");"));
    ck_assert_uint_ne(mote_effect_texture(decoded, 0)->hash, mote_effect_texture(linear, 0)->hash);
    ck_assert_uint_ne(mote_effect_texture(other, 0)->hash, mote_effect_texture(other, 1)->hash);
    ck_assert_uint_eq(mote_effect_texture(other, 1)->hash, mote_effect_texture(other, 2)->hash);
    ck_assert_uint_ne(mote_effect_texture(other, 3)->hash, mote_effect_texture(other, 4)->hash);
    mote_effect_destroy(decoded);
    mote_effect_destroy(linear);
    mote_effect_destroy(other);
}
END_TEST

START_TEST(a_snapshot_restores_into_every_storage) {
    MoteEffect *baked = load("", DRAWN, MOTE_TEXTURE_BAKED, false);
    MoteEffect *other = load("", DRAWN, (MoteTextureStorage)_i, true);
    Play first = play_begin_effect(baked, configurations_all().items[0]);
    Play second = play_begin_effect(other, configurations_all().items[0]);
    play_steps(&first, 3, 0.1f);
    play_steps(&second, 3, 0.1f);
    ck_assert_uint_eq(play_hash(&first), play_hash(&second));

    static char snapshot[4096];
    play_steps(&first, 2, 0.1f);
    size_t size = mote_instance_save(first.world, first.instance, snapshot, sizeof snapshot, NULL);
    ck_assert(mote_instance_restore(second.world, second.instance, snapshot, size, NULL));
    ck_assert_uint_eq(play_hash(&first), play_hash(&second));
    play_end(&first);
    play_end(&second);
    mote_effect_destroy(baked);
    mote_effect_destroy(other);
}
END_TEST

START_TEST(every_storage_survives_disassembly) {
    Build build;
    begin_build(&build, ", srgb: true, edge: wrap", DRAWN, (MoteTextureStorage)_i);
    assert_survives_disassembly(build.source);
    text_release(&build.text);
}
END_TEST

static const struct {
    const char *source_folder;
    const char *root;
    const char *path; // NULL for an error.
} ROOTS[] = {
    {NULL, "art", "glow.tga"},
    {NULL, "./out//fx/", "../../art/glow.tga"},
    {NULL, "ar", "../art/glow.tga"},
    {NULL, "", "art/glow.tga"},
    {"/game/fx", NULL, "art/glow.tga"},
    {"/game/fx", "/", "game/fx/art/glow.tga"},
    {"/game/fx/..", "/game/art", "glow.tga"},
    {"../fx", "../out", "../fx/art/glow.tga"},
    {"/game", "out", "/game/art/glow.tga"},
    {NULL, "../out", NULL},
    {NULL, "/out", NULL},
    {"a\tb", ".", NULL},
};

START_TEST(an_external_path_starts_at_the_texture_root) {
    Build build;
    begin_build(&build, "", DRAWN, MOTE_TEXTURE_EXTERNAL);
    build.source.source_folder = ROOTS[_i].source_folder;
    build.source.texture_root = ROOTS[_i].root;
    MoteError error;
    if (ROOTS[_i].path) {
        MoteEffect *effect = compile_effect(build.source);
        ck_assert_str_eq(mote_effect_texture(effect, 0)->path, ROOTS[_i].path);
        mote_effect_destroy(effect);
    } else {
        ck_assert(!mote_compile(&build.source, &(MoteBytes){0}, &error) && error.status == MOTE_ERROR_SOURCE);
    }
    build.source.textures = MOTE_TEXTURE_EXTERNAL + 1;
    ck_assert(!mote_compile(&build.source, &(MoteBytes){0}, &error) && error.status == MOTE_ERROR_ARGUMENT);
    text_release(&build.text);
}
END_TEST

// The section holds a flag for "baked", the storage, and the length of the path.
static const struct {
    MoteTextureStorage storage;
    uint32_t word;
    uint32_t value;
    const char *reason;
} DAMAGE[] = {
    {MOTE_TEXTURE_BAKED, 0, 2, "there is no flag 2"},
    {MOTE_TEXTURE_BAKED, 1, 257, "there is no palette size 257"},
    {MOTE_TEXTURE_EXTERNAL, 1, MOTE_TEXTURE_BAKED, "a baked texture has no texels"},
    {MOTE_TEXTURE_EXTERNAL, 1, MOTE_TEXTURE_EMBEDDED, "an embedded texture has no bytes"},
    {MOTE_TEXTURE_EXTERNAL, 1, 3, "there is no storage 3"},
    {MOTE_TEXTURE_EMBEDDED, 1, MOTE_TEXTURE_EXTERNAL, "a path, and no bytes"},
    {MOTE_TEXTURE_EMBEDDED, 8, 1 << 30, "shorter than its contents"},
};

START_TEST(the_loader_checks_how_a_texture_is_stored) {
    Build build;
    begin_build(&build, "", DRAWN, DAMAGE[_i].storage);
    MoteBytes bytes = compile_bytes(build.source);
    assert_damage_is_refused(bytes, "IMGS", DAMAGE[_i].word, DAMAGE[_i].value, DAMAGE[_i].reason);
    mote_bytes_release(&bytes);
    text_release(&build.text);
}
END_TEST

// Loading

START_TEST(eight_bit_texels_can_stay_eight_bit) {
    bool srgb = _i == 0;
    MoteEffect *wide = load(srgb ? "" : ", srgb: false", DRAWN, MOTE_TEXTURE_BAKED, false);
    MoteEffect *narrow = load(srgb ? "" : ", srgb: false", DRAWN, MOTE_TEXTURE_BAKED, true);
    const MoteTexture *texture = mote_effect_texture(narrow, 0);
    ck_assert(texture->levels && texture->srgb == srgb && !texture->data && !mote_effect_table(narrow, 0)->data);
    assert_texels(texture, srgb);
    ck_assert_uint_lt(mote_effect_memory(narrow) + (size_t)TEXELS * 2 * CHANNELS, mote_effect_memory(wide));

    MoteBytes listings[2] = {0};
    ck_assert(mote_effect_disassemble(wide, &listings[0], NULL) && mote_effect_disassemble(narrow, &listings[1], NULL));
    ck_assert(strcmp(listings[0].data, listings[1].data) == 0);
    mote_bytes_release(&listings[0]);
    mote_bytes_release(&listings[1]);
    mote_effect_destroy(wide);
    mote_effect_destroy(narrow);
}
END_TEST

static const char *const NO_LEVELS[] = {
    "0.5", "2", "-0.0", "0.0 / 0", "float4(0.2, 0.21586050, 0, 1)", "float4(0, 0, 0, 0.21586050)"};

START_TEST(other_texels_stay_floats) {
    Text text = {0};
    text_print(&text, "texture A(size: int2(2, 1)) { float4 Color = { 1, %s }; }", NO_LEVELS[_i]);
    MoteBytes bytes = compile_bytes(source_text(text.data));
    MoteEffect *effect = mote_effect_load_with(bytes.data, bytes.size, &(MoteLoadDesc){.keep_8_bit = true}, NULL);
    ck_assert(mote_effect_table(effect, 0)->data && !mote_effect_texture(effect, 0)->levels);
    ck_assert_ptr_null(mote_effect_load_with(bytes.data, bytes.size, &(MoteLoadDesc){.reserved[7] = 1}, NULL));
    mote_effect_destroy(effect);
    mote_bytes_release(&bytes);
    text_release(&text);
}
END_TEST

// Importing

START_TEST(an_image_imported_alone_is_what_baking_gives) {
    bool srgb = _i % 2 == 0;
    bool keep_8_bit = _i >= 2;
    File file = image_file();
    MoteImportDesc desc = {MOTE_TABLE_TEXTURE, .bytes = file.bytes, .size = file.size,
                           .color_space = srgb ? MOTE_COLOR_AS_TAGGED : MOTE_COLOR_LINEAR, .keep_8_bit = keep_8_bit};
    MoteImportedAsset *asset = mote_import(&desc, NULL);
    MoteEffect *effect = load(srgb ? "" : ", srgb: false", DRAWN, MOTE_TEXTURE_EXTERNAL, false);
    ck_assert(!asset->table.data == keep_8_bit && !asset->texture.levels == !keep_8_bit);
    ck_assert_uint_eq(asset->texture.hash, mote_effect_texture(effect, 0)->hash);
    assert_texels(&asset->texture, srgb);
    mote_effect_destroy(effect);
    mote_imported_asset_destroy(asset);
}
END_TEST

static void keep_text(void *context, const MoteDiagnostic *diagnostic) { text_print(context, "%s", diagnostic->text); }

START_TEST(other_assets_are_imported_by_their_extension) {
    static const char obj[] = "v 0 0 0\nv 2 0 0\nv 0 3 0\nf 1 2 3\nf 1 2\n";
    Text messages = {0};
    MoteImportDesc desc = {MOTE_TABLE_MESH, "wedge.obj", BYTES(obj), .report = keep_text, .report_context = &messages};
    MoteImportedAsset *mesh = mote_import(&desc, NULL);
    ck_assert(mesh->table.capacity == 1 && value_at(&mesh->table, 3, 0) == 2 && value_at(&mesh->table, 7, 0) == 3);
    ck_assert_ptr_eq(strstr(messages.data, "warning: in 'wedge.obj': "), messages.data);
    desc.kind = MOTE_TABLE_POINTS;
    MoteImportedAsset *points = mote_import(&desc, NULL);
    ck_assert(points->table.capacity == 3 && value_at(&points->table, 1, 2) == 3);
    MoteImportedAsset *log = mote_import(&(MoteImportDesc){MOTE_TABLE_MESH, .path = EXAMPLE("meshes/log.obj")}, NULL);
    ck_assert(log && log->table.capacity > 0);
    mote_imported_asset_destroy(mesh);
    mote_imported_asset_destroy(points);
    mote_imported_asset_destroy(log);
    text_release(&messages);
}
END_TEST

static void assert_import_fails(MoteImportDesc desc, MoteStatus status, const char *start) {
    MoteError error = {0};
    ck_assert_ptr_null(mote_import(&desc, &error));
    ck_assert_msg(error.status == status && strstr(error.message, start) == error.message, "%s", error.message);
}

START_TEST(an_import_says_why_it_fails) {
    File file = image_file();
    MoteImportDesc image = {MOTE_TABLE_TEXTURE, "a.tga", file.bytes, .size = file.size / 2};
    assert_import_fails(image, MOTE_ERROR_SOURCE, "cannot read 'a.tga': it is a TGA image that is cut short");
    image.memory_limit = 1000;
    assert_import_fails(image, MOTE_ERROR_LIMIT, "compiling needs more memory");
    image.reserved[0] = 1;
    assert_import_fails(image, MOTE_ERROR_ARGUMENT, "");
    assert_import_fails((MoteImportDesc){MOTE_TABLE_MESH, .path = "absent.obj"}, MOTE_ERROR_SOURCE, "cannot read");
    assert_import_fails((MoteImportDesc){.kind = MOTE_TABLE_FIELD}, MOTE_ERROR_ARGUMENT, "an import needs bytes");
    assert_import_fails((MoteImportDesc){.path = "a.png"}, MOTE_ERROR_ARGUMENT, "only a texture");
}
END_TEST

// Memory

typedef struct Rations {
    int left; // The allocations that succeed before one fails.
    size_t held;
} Rations;

static void *allocate_rationed(void *context, size_t size, size_t alignment) {
    Rations *rations = context;
    void *memory = rations->left-- != 0 ? aligned_alloc(alignment, size) : NULL;
    rations->held += memory ? size : 0;
    return memory;
}

static void release_rationed(void *context, void *memory, size_t size) {
    ((Rations *)context)->held -= size;
    free(memory);
}

static bool import_build_and_load(const Build *build, MoteAllocator allocator, MoteError *error) {
    MoteImportDesc png = {MOTE_TABLE_TEXTURE, EXAMPLE("checker.png"), .allocator = allocator};
    MoteCompileDesc source = build->source;
    source.allocator = allocator;
    MoteBytes bytes = {0};
    MoteImportedAsset *asset = mote_import(&png, error);
    MoteEffect *effect =
        asset && mote_compile(&source, &bytes, error)
            ? mote_effect_load_with(bytes.data, bytes.size, &(MoteLoadDesc){allocator, .keep_8_bit = true}, error)
            : NULL;
    bool succeeded = effect != NULL;
    mote_effect_destroy(effect);
    mote_bytes_release(&bytes);
    mote_imported_asset_destroy(asset);
    return succeeded;
}

START_TEST(every_allocation_may_fail) {
    Build build;
    begin_build(&build, "", DRAWN, (MoteTextureStorage)_i);
    for (int allowed = 0;; allowed++) {
        Rations rations = {.left = allowed};
        MoteError error = {0};
        bool succeeded =
            import_build_and_load(&build, (MoteAllocator){allocate_rationed, release_rationed, &rations}, &error);
        ck_assert_uint_eq(rations.held, 0);
        if (rations.left >= 0) {
            ck_assert_msg(succeeded, "%s", error.message);
            break;
        }
        ck_assert_msg(!succeeded && error.status == MOTE_ERROR_MEMORY, "%d: %s", allowed, error.message);
    }
    text_release(&build.text);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_drawn_texture_is_stored_as_asked, 0, 2 * STORAGE_COUNT);
    tcase_add_loop_test(tests, a_texture_that_a_program_reads_stays_baked_as_floats, 0, STORAGE_COUNT);
    tcase_add_test(tests, the_hash_tells_images_apart);
    tcase_add_loop_test(tests, a_snapshot_restores_into_every_storage, 0, STORAGE_COUNT);
    tcase_add_loop_test(tests, every_storage_survives_disassembly, 0, STORAGE_COUNT);
    tcase_add_loop_test(tests, an_external_path_starts_at_the_texture_root, 0, COUNT(ROOTS));
    tcase_add_loop_test(tests, the_loader_checks_how_a_texture_is_stored, 0, COUNT(DAMAGE));
    tcase_add_loop_test(tests, eight_bit_texels_can_stay_eight_bit, 0, 2);
    tcase_add_loop_test(tests, other_texels_stay_floats, 0, COUNT(NO_LEVELS));
    tcase_add_loop_test(tests, an_image_imported_alone_is_what_baking_gives, 0, 4);
    tcase_add_test(tests, other_assets_are_imported_by_their_extension);
    tcase_add_test(tests, an_import_says_why_it_fails);
    tcase_add_loop_test(tests, every_allocation_may_fail, 0, STORAGE_COUNT);
}
