// Tests of binding shared assets to worlds and instances.
#include "mote/streams.h"
#include "tests/runtime/assets/kit.h"

// Against private copies. One world shares assets, and its twin gives each instance a copy of what it should read.

enum { MEMBERS = 9, SAMPLES = 3 };

typedef struct Member {
    MoteInstance handle; // It is the same in both worlds.
    const Sample *own[READER_ASSETS];
} Member;

typedef struct Twins {
    Play *shared;
    Play copied;
    Dice dice;
    Sample samples[READER_ASSETS][SAMPLES];
    const Sample *of_world[READER_ASSETS];
    Member members[MEMBERS];
} Twins;

static void set_copy(MoteWorld *world, MoteInstance instance, uint32_t table, const Sample *sample) {
    MoteError error = {0};
    assert_done(mote_instance_set_asset(world, instance, table, sample ? sample->size : NULL,
                                        sample ? sample->rows : NULL, &error));
}

static void change_at_random(Twins *twins) {
    Dice *dice = &twins->dice;
    MoteWorld *world = twins->shared->world;
    const MoteEffect *effect = twins->shared->effect;
    uint32_t table = (uint32_t)dice_below(dice, READER_ASSETS);
    const char *name = mote_effect_table(effect, table)->name;
    const Sample *sample = dice_one_in(dice, 4) ? NULL : &DICE_PICK(dice, twins->samples[table]);
    Member *member = &DICE_PICK(dice, twins->members);
    int choice = mote_instance_is_valid(world, member->handle) ? dice_below(dice, 10) : 0;
    if (choice == 0) {
        uint32_t seed = dice_bits(dice);
        mote_instance_destroy(world, member->handle);
        mote_instance_destroy(twins->copied.world, member->handle);
        *member = (Member){.handle = world_add(world, effect, seed)};
        world_add(twins->copied.world, effect, seed);
    } else if (choice < 3) {
        twins->of_world[table] = sample;
        bind_world(world, name, sample ? sample->asset : NULL);
    } else if (choice < 5) {
        member->own[table] = sample;
        set_copy(world, member->handle, table, sample);
    } else {
        member->own[table] = sample;
        bind_instance(world, member->handle, name, sample ? sample->asset : NULL);
    }
}

static void update_copies(Twins *twins) {
    for (const Member *member = twins->members; member < twins->members + MEMBERS; member++) {
        for (uint32_t table = 0; member->handle.generation > 0 && table < READER_ASSETS; table++) {
            set_copy(twins->copied.world, member->handle, table,
                     member->own[table] ? member->own[table] : twins->of_world[table]);
        }
    }
}

static Snapshot pack_expanded(const Play *play) {
    const MoteField fields[] = {{.stream = "Vertex.Position"}, {.stream = "Vertex.UV"}, {.stream = "Color"}};
    MotePackDesc desc = {.effect = play->effect, .layout = &(MoteRecordLayout){fields, 3, .form = MOTE_FORM_EXPANDED}};
    MotePacked packed;
    MoteError error = {0};
    assert_done(mote_world_measure_pack(play->world, &desc, &packed, &error));
    Snapshot records = {malloc(packed.records_size + 1), packed.records_size};
    desc.records = (MoteDestination){.memory = records.bytes, .size = records.size};
    assert_done(mote_world_pack(play->world, &desc, &packed, &error));
    return records;
}

static void assert_same_values(Twins *twins, const char *table, const char *name) {
    Values shared = play_read(twins->shared, table, name);
    Values copied = play_read(&twins->copied, table, name);
    ck_assert_uint_eq(shared.rows, copied.rows);
    ck_assert(shared.rows == 0 || memcmp(shared.at, copied.at, shared.rows * shared.width * sizeof(double)) == 0);
}

// Returns the number of bytes that were packed.
static size_t compare_twins(Twins *twins) {
    for (const Member *member = twins->members; member < twins->members + MEMBERS; member++) {
        twins->shared->instance = twins->copied.instance = member->handle;
        if (member->handle.generation > 0) {
            assert_same_values(twins, "Sparks", "Position");
            assert_same_values(twins, "Dust", "Position");
            assert_same_values(twins, "Heat", "Value");
            MoteBounds bounds[2];
            ck_assert(mote_instance_bounds(twins->shared->world, member->handle, &bounds[0], NULL));
            ck_assert(mote_instance_bounds(twins->copied.world, member->handle, &bounds[1], NULL));
            ck_assert_mem_eq(&bounds[0], &bounds[1], sizeof *bounds);
        }
    }
    Snapshot shared = pack_expanded(twins->shared);
    Snapshot copied = pack_expanded(&twins->copied);
    ck_assert(shared.size == copied.size && memcmp(shared.bytes, copied.bytes, shared.size) == 0);
    free(shared.bytes);
    free(copied.bytes);
    return shared.size;
}

static void against_copies(Play *play, void *context) {
    size_t *memory = context;
    Twins *twins = calloc(1, sizeof *twins);
    *twins = (Twins){play, play_begin_effect(play->effect, configuration_fastest()), .dice = {14}};
    twins->members[0].handle = play->instance;
    for (uint32_t i = 0; i < READER_ASSETS * SAMPLES; i++) {
        sample_init(&twins->samples[i / SAMPLES][i % SAMPLES], mote_effect_table(play->effect, i / SAMPLES),
                    &twins->dice);
    }
    size_t packed = 0;
    for (int round = 0; round < 12; round++) {
        for (int i = 0; i < 10; i++) {
            change_at_random(twins);
        }
        update_copies(twins);
        world_steps(play->world, 3);
        world_steps(twins->copied.world, 3);
        packed += compare_twins(twins);
    }
    ck_assert_uint_gt(packed, 1000000);
    *memory = *memory > 0 ? *memory : mote_world_memory(play->world);
    ck_assert_uint_eq(mote_world_memory(play->world), *memory);
    for (uint32_t i = 0; i < READER_ASSETS * SAMPLES; i++) {
        mote_asset_release(twins->samples[i / SAMPLES][i % SAMPLES].asset);
    }
    play_end(&twins->copied);
    free(twins);
}

START_TEST(any_mix_of_bindings_plays_like_private_copies_on_every_back_end) {
    size_t memory = 0;
    play_on(configurations_main(), reader_source(), against_copies, &memory);
}

// Each of several effects has instances with different bindings, so that they meet in the parallel part of a step.
static void play_several_effects(Play *play, void *context) {
    MoteEffect *const *effects = context;
    Dice dice = {3};
    Sample sample;
    for (uint32_t i = 0; i < 3 * MEMBERS; i++) {
        const MoteTable *table = mote_effect_table(effects[0], i % READER_ASSETS);
        sample_init(&sample, table, &dice);
        bind_instance(play->world, world_add(play->world, effects[i % 3], i), table->name, sample.asset);
        if (i % 5 == 0) {
            bind_world(play->world, table->name, sample.asset);
        }
        mote_asset_release(sample.asset);
        world_steps(play->world, 1);
    }
}

START_TEST(effects_with_mixed_bindings_step_alike_on_any_number_of_threads) {
    MoteEffect *effects[3];
    for (size_t i = 0; i < 3; i++) {
        effects[i] = compile_effect(reader_source());
    }
    play_on(configurations_on_processor(), source_text("emitter Idle {}"), play_several_effects, effects);
    for (size_t i = 0; i < 3; i++) {
        mote_effect_destroy(effects[i]);
    }
}

// In each effect, the instance that reads the effect's own field runs first, and is small. The run of the other then
// needs memory for tombstones, which a job cannot give it.
START_TEST(a_stage_that_a_job_leaves_half_done_runs_once_for_each_instance) {
    enum { EFFECTS = 4 };
    MoteCompileDesc source = source_text(
        PROBE_FIELD "emitter E(capacity: 100) {"
                    "    emitter_update { if (Engine.Step == 1) spawn(int(Wind[int3(0, 0, 0)].x)); }"
                    "    particle_spawn { float Particles.Sum = 0; }"
                    "    stage Late(iterations: Engine.Step / 5) {"
                    "        Particles.Sum += Wind[int3(Particles.ID, 0, 0)].x; if (Particles.ID == 50) kill; } }");
    Play play = play_begin(source_text("emitter Idle {}"),
                           (Configuration){BACKEND_CPU, .thread_count = 2, .thresholds = THRESHOLDS_LOW});
    MoteAsset *field = uniform_field(1, 100, NULL);
    MoteEffect *effects[EFFECTS];
    MoteInstance instances[EFFECTS][2];
    for (size_t i = 0; i < EFFECTS; i++) {
        effects[i] = compile_effect(source);
        instances[i][0] = world_add(play.world, effects[i], 0);
        instances[i][1] = world_add(play.world, effects[i], 0);
        bind_instance(play.world, instances[i][1], "Wind", field);
    }
    world_steps(play.world, 7);
    for (size_t i = 0; i < (size_t)2 * EFFECTS; i++) {
        play.effect = effects[i / 2];
        play.instance = instances[i / 2][i % 2];
        Values sums = play_read(&play, "E", "Sum");
        ck_assert_uint_eq(sums.rows, i % 2 ? 99 : 1);
        ck_assert_double_eq(sums.at[0], i % 2 ? 300 : 3);
    }
    play_end(&play);
    mote_asset_release(field);
    for (size_t i = 0; i < EFFECTS; i++) {
        mote_effect_destroy(effects[i]);
    }
}

// Precedence and lifetime

START_TEST(an_instance_comes_before_its_world_and_that_before_the_effect) {
    Play play = play_begin(source_text(PROBE), configuration_fastest());
    MoteWorld *world = play.world;
    MoteAsset *two = uniform_field(2, 2, NULL);
    MoteAsset *three = uniform_field(3, 3, NULL);
    uint32_t wind = mote_effect_find_table(play.effect, "Wind");
    ck_assert(probe(world, play.instance) == 1 && !mote_instance_asset(world, play.instance, wind));
    bind_instance(world, play.instance, "Wind", three);
    bind_world(world, "Wind", two);
    MoteInstance later = world_add(world, play.effect, 1);
    ck_assert(probe(world, play.instance) == 3 && probe(world, later) == 2);
    ck_assert(mote_instance_asset(world, play.instance, wind) == three &&
              mote_instance_asset(world, later, wind) == two);
    ck_assert(mote_world_asset(world, "Wind") == two && !mote_world_asset(world, "E") &&
              !mote_world_asset(world, NULL));
    ck_assert(!mote_instance_asset(world, later, wind + 1) && !mote_instance_asset(world, (MoteInstance){0}, wind));
    ck_assert_uint_eq(mote_instance_counts(world, play.instance, wind).rows, 27);
    ck_assert_uint_eq(mote_instance_counts(world, later, wind).rows, 8);

    ck_assert(mote_instance_restart(world, play.instance, NULL));
    ck_assert_float_eq(probe(world, play.instance), 3);
    for (int i = 0; i < 2; i++) {
        float value = i == 0 ? 1 : 4; // The first is what the effect has.
        ck_assert(mote_instance_set_asset(world, later, wind, (uint32_t[]){1, 1, 1}, (float[]){value, 0, 0}, NULL));
        ck_assert(probe(world, later) == value && !mote_instance_asset(world, later, wind));
    }
    ck_assert(mote_instance_set_asset(world, later, wind, NULL, NULL, NULL));
    bind_instance(world, play.instance, "Wind", NULL);
    ck_assert(probe(world, play.instance) == 2 && probe(world, later) == 2);

    bind_instance(world, later, "Wind", two);
    bind_world(world, "Wind", NULL);
    ck_assert(probe(world, play.instance) == 1 && probe(world, later) == 2);
    mote_asset_release(two);
    mote_asset_release(three);
    play_end(&play);
}

START_TEST(bindings_reach_later_effects_and_outlast_reloads) {
    MoteWorld *world = mote_world_create(NULL, NULL);
    MoteEffect *first = compile_effect(source_text(PROBE));
    MoteEffect *second = compile_effect(source_text("event First {}" PROBE));
    MoteEffect *scalar = compile_effect(source_text("field Wind(size: int3(1, 1, 1)) { float Value = { 9 }; }"));
    MoteAsset *two = uniform_field(1, 2, NULL);
    MoteAsset *three = uniform_field(2, 3, NULL);
    bind_world(world, "Wind", two);
    MoteInstance follower = world_add(world, first, 0);
    MoteInstance pinned = world_add(world, first, 0);
    bind_instance(world, pinned, "Wind", three);
    mote_asset_release(three);
    MoteError error;
    assert_refused(mote_world_reload(world, first, scalar, &error), MOTE_ERROR_ARGUMENT, "that the world binds");
    assert_done(mote_world_reload(world, first, second, &error));
    ck_assert(probe(world, follower) == 2 && probe(world, pinned) == 3);
    bind_world(world, "Wind", NULL);
    ck_assert(probe(world, follower) == 1 && probe(world, pinned) == 3);
    assert_done(mote_world_reload(world, second, scalar, &error));
    ck_assert_ptr_null(mote_instance_asset(world, pinned, 0));
    mote_world_destroy(world);
    mote_asset_release(two);
    mote_effect_destroy(first);
    mote_effect_destroy(second);
    mote_effect_destroy(scalar);
}

// Layouts

static void read_columns_by_name(Play *play, void *context) {
    const MoteVariable a = {"a", {MOTE_FLOAT, 1}, 0};
    const MoteVariable b = {"b", {MOTE_FLOAT, 2}, 0};
    const MoteVariable c = {"c", {MOTE_INT, 1}, 0};
    const MoteVariable orders[][3] = {{a, b, c}, {c, b, a}};
    static const float rows[] = {1, 2, 3, 4, 5, 6, 7, 8};
    static const double expected[][3] = {{5, 6, 7}, {8, 6, 7}};
    (void)context;
    for (size_t i = 0; i < 2; i++) {
        MoteAsset *asset =
            create_asset((MoteAssetDesc){MOTE_TABLE_POINTS, {2, 1, 1}, rows, orders[i], .column_count = 3});
        bind_world(play->world, "P", asset);
        ck_assert_ptr_eq(mote_instance_asset(play->world, play->instance, 0), asset);
        mote_asset_release(asset);
        world_steps(play->world, 1);
        ck_assert_mem_eq(play_read(play, "E", "Seen").at, expected[i], sizeof *expected);
    }
}

START_TEST(a_point_cloud_may_have_more_columns_in_any_order) {
    play_on(configurations_main(),
            source_text("points P { float a = { 0 }; float2 b = { float2(0) }; }"
                        "emitter E(capacity: 1) { emitter_update { spawn(1); } particle_update {"
                        "    float3 Particles.Seen = float3(P[Particles.ID + 1].a, P[Particles.ID + 1].b); } }"),
            read_columns_by_name, NULL);
}

START_TEST(an_asset_that_does_not_fit_is_refused_and_changes_nothing) {
    Play play = play_begin(reader_source(), configuration_fastest());
    MoteWorld *world = play.world;
    static const float rows[8];
    const MoteVariable position = {"position", {MOTE_FLOAT, 3}, 0};
    const MoteVariable value = {"Value", {MOTE_FLOAT, 1}, 0};
    MoteAsset *cloud = create_asset((MoteAssetDesc){MOTE_TABLE_POINTS, {1, 1, 1}, rows, &position, .column_count = 1});
    MoteAsset *scalar = create_asset((MoteAssetDesc){MOTE_TABLE_FIELD, {1, 1, 2}, rows, &value, .column_count = 1});
    const struct {
        const char *name;
        MoteAsset *asset;
        const char *words;
    } cases[] = {{"Shard", cloud, "the kind of 'Shard' is mesh, and that of the asset is points"},
                 {"Ends", cloud, "needs the column 'float weight', and the asset has none"},
                 {"Wind", scalar, "needs the column 'float3 Value', and the asset has it as float"},
                 {"", cloud, "no table can have the name"},
                 {NULL, cloud, "NULL"}};
    uint64_t before = world_hash(world);
    MoteError error;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_refused(mote_world_bind_asset(world, cases[i].name, cases[i].asset, &error), MOTE_ERROR_ARGUMENT,
                       cases[i].words);
        assert_refused(mote_instance_bind_asset(world, play.instance, cases[i].name, cases[i].asset, &error),
                       MOTE_ERROR_ARGUMENT, cases[i].words);
        ck_assert(!mote_world_asset(world, cases[i].name) && world_hash(world) == before);
    }
    assert_refused(mote_instance_bind_asset(world, play.instance, "Heat", scalar, &error), MOTE_ERROR_ARGUMENT,
                   "no texture, field, mesh or point cloud 'Heat'");
    assert_refused(mote_world_add_asset(world, NULL, &error), MOTE_ERROR_ARGUMENT, "NULL");

    MoteEffect *flat = compile_effect(source_text("field Flat(size: int2(1, 1)) { float Value = { 0 }; }"));
    bind_world(world, "Flat", scalar);
    assert_refused(mote_world_add_effect(world, flat, &error), MOTE_ERROR_ARGUMENT, "cannot have the size 1 x 1 x 2");
    bind_world(world, "Flat", NULL);
    assert_done(mote_world_add_effect(world, flat, &error));
    play_end(&play);
    mote_effect_destroy(flat);
    mote_asset_release(cloud);
    mote_asset_release(scalar);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, any_mix_of_bindings_plays_like_private_copies_on_every_back_end);
    tcase_add_test(tests, effects_with_mixed_bindings_step_alike_on_any_number_of_threads);
    tcase_add_test(tests, a_stage_that_a_job_leaves_half_done_runs_once_for_each_instance);
    tcase_add_test(tests, an_instance_comes_before_its_world_and_that_before_the_effect);
    tcase_add_test(tests, bindings_reach_later_effects_and_outlast_reloads);
    tcase_add_test(tests, a_point_cloud_may_have_more_columns_in_any_order);
    tcase_add_test(tests, an_asset_that_does_not_fit_is_refused_and_changes_nothing);
}
