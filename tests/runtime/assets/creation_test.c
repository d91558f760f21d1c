// Tests of creating shared assets, of their hashes, and of their references.
#include <pthread.h>

#include "tests/runtime/assets/kit.h"

static const MoteVariable WEIGHT = {"weight", {MOTE_FLOAT, 1}, 0};

static uint64_t hash_of(MoteAssetDesc desc) {
    MoteAsset *asset = create_asset(desc);
    uint64_t hash = mote_asset_hash(asset);
    mote_asset_release(asset);
    return hash;
}

START_TEST(rows_become_columns) {
    const MoteVariable columns[] = {{"uv", {MOTE_FLOAT, 2}, 99}, {"on", {MOTE_BOOL, 1}, 99}};
    const uint32_t rows[] = {1, 2, 7, 3, 4, 0};
    MoteAsset *asset = create_asset((MoteAssetDesc){MOTE_TABLE_POINTS, {2, 1, 1}, rows, columns, .column_count = 2});
    const MoteTable *table = mote_asset_table(asset);
    ck_assert(table->kind == MOTE_TABLE_POINTS && table->capacity == 2 && table->layout.slot_count == 3);
    ck_assert_uint_eq(mote_layout_find(&table->layout, "on")->slot, 2);
    ck_assert(memcmp(table->data, (uint32_t[]){1, 3, 2, 4, UINT32_MAX, 0}, sizeof rows) == 0);
    mote_asset_release(asset);
}

START_TEST(a_table_gives_the_asset_that_its_rows_give) {
    MoteEffect *effect = compile_effect(reader_source());
    const MoteTriangle triangle = {.positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, .reserved = {5, 6}};
    const MoteAssetDesc descs[] = {{MOTE_TABLE_TEXTURE, {1, 1, 1}, .rows = (float[]){1, 0.5f, 0.25f, 1}},
                                   {MOTE_TABLE_FIELD, {2, 1, 1}, .rows = (float[]){1, 2, 3, 4, 5, 6}},
                                   {MOTE_TABLE_MESH, {1, 1, 1}, .rows = &triangle}};
    MoteError error = {0};
    MoteAsset *asset = mote_asset_create_from_table(mote_effect_table(effect, (uint32_t)_i), NULL, &error);
    assert_done(asset);
    mote_effect_destroy(effect);
    ck_assert_uint_eq(mote_asset_hash(asset), hash_of(descs[_i]));
    ck_assert_int_eq(mote_asset_table(asset)->kind, descs[_i].kind);
    mote_asset_release(asset);
}

START_TEST(a_texture_is_the_same_however_it_is_stored) {
    MoteCompileDesc source =
        source_text("texture T(file: \"examples/checker.png\"); emitter E { render sprites(texture: T) {} }");
    source.path = MOTE_SOURCE_DIR "/a.mote";
    MoteEffect *baked = compile_effect(source);
    MoteAsset *asset = mote_asset_create_from_table(mote_effect_table(baked, 0), NULL, NULL);
    source.textures = (MoteTextureStorage)_i;
    MoteBytes mtfx = compile_bytes(source);
    MoteEffect *effect = mote_effect_load_with(mtfx.data, mtfx.size, &(MoteLoadDesc){.keep_8_bit = true}, NULL);
    const MoteTexture *texture = mote_effect_texture(effect, 0);
    const MoteTable *table = mote_effect_table(effect, 0);
    ck_assert(mote_asset_texture(asset)->hash == texture->hash);
    MoteError error;
    assert_refused(mote_asset_create_from_table(table, NULL, &error), MOTE_ERROR_ARGUMENT, "no `data`");
    if (source.textures == MOTE_TEXTURE_BAKED) {
        MoteAsset *widened = mote_asset_create_from_texture(texture, NULL, NULL);
        ck_assert_uint_eq(mote_asset_hash(widened), mote_asset_hash(asset));
        mote_asset_release(widened);
    } else {
        assert_refused(mote_asset_create_from_texture(texture, NULL, &error), MOTE_ERROR_ARGUMENT, "decode");
    }

    Play play = play_begin_effect(effect, configuration_fastest());
    uint64_t hash = play_hash(&play);
    bind_instance(play.world, play.instance, "T", asset);
    ck_assert_uint_eq(play_hash(&play), hash);
    float *texels = malloc(table->capacity * sizeof(float[4]));
    ck_assert(mote_texture_read(mote_asset_texture(asset), 0, table->capacity, texels));
    for (int is_changed = 0; is_changed < 2; is_changed++) {
        texels[5] += (float)is_changed;
        assert_done(mote_instance_set_asset(play.world, play.instance, 0, table->size, texels, &error));
        ck_assert_int_eq(play_hash(&play) != hash, is_changed);
    }
    free(texels);
    play_end(&play);
    mote_asset_release(asset);
    mote_bytes_release(&mtfx);
    mote_effect_destroy(effect);
    mote_effect_destroy(baked);
}

START_TEST(a_hash_covers_all_that_a_program_can_see) {
    const MoteVariable value = {"Value", {MOTE_FLOAT, 1}, 0};
    const MoteVariable count = {"Value", {MOTE_INT, 1}, 0};
    const uint32_t rows[] = {1, 2};
    const uint64_t hashes[] = {
        hash_of((MoteAssetDesc){MOTE_TABLE_FIELD, {2, 1, 1}, rows, &value, .column_count = 1}),
        hash_of((MoteAssetDesc){MOTE_TABLE_FIELD, {1, 2, 1}, rows, &value, .column_count = 1}),
        hash_of((MoteAssetDesc){MOTE_TABLE_FIELD, {2, 1, 1}, rows, &count, .column_count = 1}),
        hash_of((MoteAssetDesc){MOTE_TABLE_FIELD, {2, 1, 1}, (uint32_t[]){1, 3}, &value, .column_count = 1}),
        hash_of((MoteAssetDesc){MOTE_TABLE_POINTS, {2, 1, 1}, rows, &value, .column_count = 1}),
        hash_of((MoteAssetDesc){MOTE_TABLE_POINTS, {2, 1, 1}, rows, &WEIGHT, .column_count = 1}),
    };
    for (size_t i = 0; i < sizeof hashes / sizeof *hashes; i++) {
        for (size_t k = 0; k < i; k++) {
            ck_assert_uint_ne(hashes[i], hashes[k]);
        }
    }
    const uint32_t nans[] = {0x7fc00000, 0xffc12345};
    ck_assert_uint_eq(hash_of((MoteAssetDesc){MOTE_TABLE_FIELD, {1, 1, 1}, &nans[0], &value, .column_count = 1}),
                      hash_of((MoteAssetDesc){MOTE_TABLE_FIELD, {1, 1, 1}, &nans[1], &value, .column_count = 1}));
}

START_TEST(a_wrong_description_is_refused) {
    static const float rows[16];
    const MoteVariable twice[] = {WEIGHT, WEIGHT};
    const struct {
        MoteAssetDesc desc;
        MoteStatus status;
        const char *words;
    } cases[] = {
        {{MOTE_TABLE_GRID, {1, 1, 1}, .rows = rows}, MOTE_ERROR_ARGUMENT, "must be a texture, field"},
        {{MOTE_TABLE_ARRAY, {1, 1, 1}, .rows = rows}, MOTE_ERROR_ARGUMENT, "must be a texture, field"},
        {{(MoteTableKind)77, {1, 1, 1}, .rows = rows}, MOTE_ERROR_ARGUMENT, "must be a texture, field"},
        {{MOTE_TABLE_TEXTURE, {1, 1, 1}, .rows = NULL}, MOTE_ERROR_ARGUMENT, "are NULL"},
        {{MOTE_TABLE_TEXTURE, {1, 1, 2}, .rows = rows}, MOTE_ERROR_ARGUMENT, "the size 1 x 1 x 2"},
        {{MOTE_TABLE_FIELD, {1, 0, 1}, .rows = rows}, MOTE_ERROR_ARGUMENT, "at least 1 in each"},
        {{MOTE_TABLE_FIELD, {1 << 16, 1 << 16, 1 << 16}, .rows = rows}, MOTE_ERROR_LIMIT, "limit"},
        {{MOTE_TABLE_POINTS, {1, 1, 1}, .rows = rows}, MOTE_ERROR_ARGUMENT, "at least one column"},
        {{MOTE_TABLE_POINTS, {1, 1, 1}, rows, NULL, .column_count = 1}, MOTE_ERROR_ARGUMENT, "at least one column"},
        {{MOTE_TABLE_POINTS, {1, 1, 1}, rows, twice, .column_count = 2}, MOTE_ERROR_ARGUMENT, "two columns"},
        {{MOTE_TABLE_POINTS, {1, 1, 1}, rows, &(MoteVariable){"a", {MOTE_BOOL, 2}, 0}, .column_count = 1},
         MOTE_ERROR_ARGUMENT,
         "column 0"},
        {{MOTE_TABLE_FIELD, {1, 1, 1}, rows, &WEIGHT, .column_count = 1}, MOTE_ERROR_ARGUMENT, "just a 'Value'"},
        {{MOTE_TABLE_MESH, {1, 1, 1}, rows, &WEIGHT, .column_count = 1}, MOTE_ERROR_ARGUMENT, "a mesh triangles"},
        {{MOTE_TABLE_FIELD, {1, 1, 1}, rows, .reserved = {0, 1}}, MOTE_ERROR_ARGUMENT, "reserved"},
    };
    MoteError error;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_refused(mote_asset_create(&cases[i].desc, &error), cases[i].status, cases[i].words);
    }
    assert_refused(mote_asset_create(NULL, &error), MOTE_ERROR_ARGUMENT, "NULL");
    assert_refused(mote_asset_create_from_table(NULL, NULL, &error), MOTE_ERROR_ARGUMENT, "NULL");
}

START_TEST(an_asset_lasts_until_its_last_use_ends) {
    Ledger ledger = {0};
    Play play = play_begin(source_text(PROBE), configuration_fastest());
    MoteAsset *asset = uniform_field(8, 5, &ledger);
    ck_assert_uint_ge(mote_asset_memory(asset), sizeof(float[8][8][8][3]));
    ck_assert_uint_le(mote_asset_memory(asset), ledger.bytes);
    MoteInstance other = world_add(play.world, play.effect, 1);
    ck_assert(mote_world_add_asset(play.world, asset, NULL) && mote_world_add_asset(play.world, asset, NULL));
    bind_world(play.world, "Wind", asset);
    bind_world(play.world, "Unused", asset);
    bind_instance(play.world, other, "Wind", asset);
    ck_assert_ptr_eq(mote_asset_retain(asset), asset);
    mote_asset_release(asset);
    mote_asset_release(asset);
    // Each of the four uses is the last in one run of this test.
    for (int use = _i; use < _i + 4; use++) {
        ck_assert_uint_gt(ledger.bytes, 0);
        switch (use % 4) {
        case 0: mote_world_remove_asset(play.world, asset); break;
        case 1: bind_world(play.world, "Wind", NULL); break;
        case 2: bind_world(play.world, "Unused", NULL); break;
        default: mote_instance_destroy(play.world, other); break;
        }
    }
    ck_assert_uint_eq(ledger.bytes, 0);
    play_end(&play);
}

typedef struct Player {
    const MoteEffect *effect;
    MoteAsset *asset; // The thread's own reference.
    float seen;
} Player;

static void *play_in_own_worlds(void *argument) {
    Player *player = argument;
    for (int round = 0; round < 200; round++) {
        MoteWorld *world = mote_world_create(&(MoteWorldDesc){.thread_count = 1}, NULL);
        MoteInstance instance = mote_instance_create(world, player->effect, NULL, NULL);
        float seen = 0;
        mote_world_bind_asset(world, "Wind", player->asset, NULL);
        mote_world_step(world, FRAME, NULL);
        mote_instance_read_value(world, instance, MOTE_NONE, "Seen", &seen, sizeof seen, NULL);
        player->seen += seen;
        for (int i = 0; i < 1000; i++) {
            mote_asset_release(mote_asset_retain(player->asset));
        }
        mote_world_destroy(world);
    }
    mote_asset_release(player->asset);
    return NULL;
}

START_TEST(worlds_on_several_threads_share_an_asset) {
    enum { THREADS = 3 };
    Ledger ledger = {0};
    MoteEffect *effect = compile_effect(source_text(PROBE));
    MoteAsset *asset = uniform_field(2, 5, &ledger);
    Player players[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        players[i] = (Player){effect, mote_asset_retain(asset), 0};
        ck_assert_int_eq(pthread_create(&threads[i], NULL, play_in_own_worlds, &players[i]), 0);
    }
    mote_asset_release(asset);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        ck_assert_float_eq(players[i].seen, 200 * 5);
    }
    ck_assert_uint_eq(ledger.bytes, 0);
    mote_effect_destroy(effect);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, rows_become_columns);
    tcase_add_loop_test(tests, a_table_gives_the_asset_that_its_rows_give, 0, 3);
    tcase_add_loop_test(tests, a_texture_is_the_same_however_it_is_stored, 0, 3);
    tcase_add_test(tests, a_hash_covers_all_that_a_program_can_see);
    tcase_add_test(tests, a_wrong_description_is_refused);
    tcase_add_loop_test(tests, an_asset_lasts_until_its_last_use_ends, 0, 4);
    tcase_add_test(tests, worlds_on_several_threads_share_an_asset);
}
