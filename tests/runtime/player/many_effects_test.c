// Tests of worlds that hold many effects, most of them idle and with the same code.
#include "runtime/world/world.h"
#include "tests/runtime/player/kit.h"

enum { EFFECTS = 60, CODES = 3 };

typedef struct Catalog {
    MoteEffect *effects[EFFECTS]; // Effect i has code i % CODES.
} Catalog;

static Catalog catalog_load(void) {
    static const char *const sources[CODES] = {"emitter A { emitter_update { spawn(1); } }",
                                               "emitter B { emitter_update { spawn(2); } }",
                                               "emitter C { emitter_update { spawn(3); } }"};
    Catalog catalog;
    for (size_t code = 0; code < CODES; code++) {
        MoteBytes mtfx = compile_bytes(source_text(sources[code]));
        for (size_t i = code; i < EFFECTS; i += CODES) {
            catalog.effects[i] = mote_effect_load(mtfx.data, mtfx.size, NULL, NULL);
        }
        mote_bytes_release(&mtfx);
    }
    return catalog;
}

static void catalog_release(Catalog *catalog) {
    for (size_t i = 0; i < EFFECTS; i++) {
        mote_effect_destroy(catalog->effects[i]);
    }
}

static MoteWorld *world_of(const Catalog *catalog, size_t count) {
    MoteWorld *world = mote_world_create(&(MoteWorldDesc){.thread_count = 1}, NULL);
    for (size_t i = 0; i < count; i++) {
        ck_assert(mote_world_add_effect(world, catalog->effects[i], NULL));
    }
    return world;
}

// The effect of a saved instance is the one with the same code and as many earlier effects with that code, or else the
// last with that code.
START_TEST(a_snapshot_tells_equal_effects_apart_by_their_order) {
    Catalog catalog = catalog_load();
    MoteWorld *saved = world_of(&catalog, EFFECTS - 1);
    MoteInstance instances[EFFECTS - 1];
    for (uint32_t i = EFFECTS - 1; i-- > CODES;) {
        instances[i] = world_add(saved, catalog.effects[i], i);
    }
    mote_world_remove_effect(saved, catalog.effects[0]);
    ck_assert(mote_world_reload(saved, catalog.effects[1], catalog.effects[EFFECTS - 1], NULL));
    world_steps(saved, 2);
    Snapshot snapshot = save_world(saved);
    MoteWorld *restored = world_of(&catalog, EFFECTS / 2);
    ck_assert(mote_world_restore(restored, snapshot.bytes, snapshot.size, NULL));
    ck_assert_uint_eq(world_hash(restored), world_hash(saved));
    for (size_t i = CODES; i < EFFECTS - 1; i++) {
        size_t expected =
            i % CODES == 2 ? i + CODES : i - CODES; // Code 2 has gained an effect, and the others lost one.
        expected = expected < EFFECTS / 2 ? expected : EFFECTS / 2 - CODES + i % CODES;
        ck_assert_ptr_eq(mote_instance_effect(restored, instances[i]), catalog.effects[expected]);
    }
    free(snapshot.bytes);
    mote_world_destroy(saved);
    mote_world_destroy(restored);
    catalog_release(&catalog);
}

// Idle batches lose the parts that these calls use, so a call that visits one crashes.
START_TEST(calls_on_the_whole_world_leave_idle_effects_alone) {
    Catalog catalog = catalog_load();
    MoteWorld *world = world_of(&catalog, EFFECTS);
    const MoteEffect *playing = catalog.effects[EFFECTS / 2];
    mote_instance_destroy(world, world_add(world, catalog.effects[0], 0));
    world_add(world, playing, 0);
    world_steps(world, 1);
    ck_assert(mote_world_trim(world, NULL));
    MoteBatch *intact = calloc(EFFECTS, sizeof *intact);
    for (size_t i = 0; i < EFFECTS; i++) {
        MoteBatch *batch = mote_batch_list_find(&world->batches, catalog.effects[i]);
        intact[i] = *batch;
        if (batch->effect != playing) {
            batch->snapshot = NULL;
            batch->mappings = NULL;
            batch->context = NULL;
        }
    }
    Snapshot snapshot = save_world(world);
    uint64_t hash = world_hash(world);
    mote_world_set_profiling(world, true);
    world_steps(world, 1);
    ck_assert(mote_world_shift_origin(world, (float[]){1, 2, 3}, NULL) && mote_world_trim(world, NULL));
    ck_assert(mote_world_restore(world, snapshot.bytes, snapshot.size, NULL));
    ck_assert_uint_eq(world_hash(world), hash);
    for (size_t i = 0; i < EFFECTS; i++) {
        MoteBatch *batch = mote_batch_list_find(&world->batches, catalog.effects[i]);
        batch->snapshot = intact[i].snapshot;
        batch->mappings = intact[i].mappings;
        batch->context = intact[i].context;
    }
    free(intact);
    free(snapshot.bytes);
    mote_world_destroy(world);
    catalog_release(&catalog);
}

START_TEST(an_idle_effect_is_profiled_and_trimmed_once_it_plays) {
    Catalog catalog = catalog_load();
    MoteWorld *world = world_of(&catalog, 2);
    ck_assert(mote_world_trim(world, NULL));
    mote_world_set_profiling(world, true);
    MoteInstance instance = world_add(world, catalog.effects[1], 0);
    world_steps(world, 200);
    MoteProfileEntry entries[32];
    double seconds = 0;
    for (size_t i = mote_world_read_profile(world, catalog.effects[1], entries, 32); i-- > 0;) {
        seconds += entries[i].seconds;
    }
    ck_assert(seconds > 0 && mote_world_read_profile(world, catalog.effects[0], NULL, 0) > 0);
    mote_instance_destroy(world, instance);
    world_steps(world, 1);
    size_t before = mote_world_memory(world);
    ck_assert(mote_world_trim(world, NULL));
    ck_assert_uint_lt(mote_world_memory(world), before - 400 * sizeof(uint32_t));
    mote_world_destroy(world);
    catalog_release(&catalog);
}

START_TEST(the_instances_of_one_effect_are_listed_by_rising_index) {
    Catalog catalog = catalog_load();
    MoteWorld *world = world_of(&catalog, 3);
    MoteInstance made[10];
    for (size_t i = 0; i < 10; i++) {
        made[i] = world_add(world, catalog.effects[i % 2], 0);
    }
    mote_instance_destroy(world, made[0]);
    MoteInstance listed[4] = {{0}};
    ck_assert_uint_eq(mote_world_list_instances(world, catalog.effects[0], listed, 3), 4);
    ck_assert_mem_eq(listed, ((MoteInstance[]){made[2], made[4], made[6], {0}}), sizeof listed);
    ck_assert_uint_eq(mote_world_list_instances(world, catalog.effects[1], NULL, 0), 5);
    ck_assert_uint_eq(mote_world_list_instances(world, catalog.effects[2], listed, 4), 0);
    ck_assert_uint_eq(mote_world_list_instances(world, catalog.effects[3], listed, 4), 0);
    mote_world_destroy(world);
    catalog_release(&catalog);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_snapshot_tells_equal_effects_apart_by_their_order);
    tcase_add_test(tests, calls_on_the_whole_world_leave_idle_effects_alone);
    tcase_add_test(tests, an_idle_effect_is_profiled_and_trimmed_once_it_plays);
    tcase_add_test(tests, the_instances_of_one_effect_are_listed_by_rising_index);
}
