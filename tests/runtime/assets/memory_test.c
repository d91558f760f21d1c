// Tests that assets are not copied, and that every allocation for them may fail.
#include "tests/runtime/assets/kit.h"

enum { MEGABYTE = 1000 * 1000, SIDE_OF_2_MB = 56 };

START_TEST(six_hundred_instances_of_one_large_field_add_little) {
    MoteEffect *effect = compile_effect(source_text(PROBE));
    MoteAsset *field = uniform_field(SIDE_OF_2_MB, 5, NULL);
    ck_assert_uint_gt(mote_asset_memory(field), (size_t)2 * MEGABYTE);
    Ledger ledger = {0};
    MoteWorld *world = world_with_ledger(&ledger, 0);
    ck_assert(mote_world_add_effect(world, effect, NULL));
    size_t empty = ledger.bytes;
    bind_world(world, "Wind", _i ? field : NULL);
    MoteInstance instance = {0};
    for (uint32_t i = 0; i < 600; i++) {
        instance = world_add(world, effect, i);
        bind_instance(world, instance, "Wind", _i ? NULL : field);
    }
    ck_assert_float_eq(probe(world, instance), 5);
    ck_assert_uint_lt(ledger.bytes - empty, MEGABYTE);
    ck_assert_uint_lt(mote_world_snapshot_size(world), MEGABYTE / 4);
    mote_world_destroy(world);
    mote_asset_release(field);
    mote_effect_destroy(effect);
}

START_TEST(a_steady_frame_with_mixed_bindings_allocates_nothing) {
    MoteEffect *effect = compile_effect(source_text(PROBE));
    MoteAsset *fields[] = {NULL, uniform_field(1, 2, NULL), uniform_field(1, 3, NULL)};
    Ledger ledger = {0};
    MoteWorld *world = world_with_ledger(&ledger, 0);
    ck_assert(mote_world_add_asset(world, fields[1], NULL) && mote_world_add_asset(world, fields[2], NULL));
    MoteInstance instances[2] = {{0}};
    size_t calls = 0;
    for (uint32_t frame = 0; frame < 30; frame++) {
        calls = frame == 10 ? ledger.calls : calls;
        mote_instance_destroy(world, instances[frame % 2]);
        instances[frame % 2] = world_add(world, effect, frame);
        bind_instance(world, instances[frame % 2], "Wind", fields[frame % 3]);
        ck_assert_float_eq(probe(world, instances[frame % 2]), (float)(frame % 3 + 1));
    }
    ck_assert_uint_eq(ledger.calls, calls);
    mote_world_destroy(world);
    mote_asset_release(fields[1]);
    mote_asset_release(fields[2]);
    mote_effect_destroy(effect);
}

START_TEST(a_world_does_not_copy_the_assets_of_an_effect) {
    static const char *const sources[] = {"texture T(file: \"examples/checker.png\");", "texture T;",
                                          "field F(size: int3(2, 1, 1)) { float3 Value = { float3(1), float3(2) }; }",
                                          "field F;"};
    size_t bytes[2];
    for (int i = 0; i < 2; i++) {
        MoteCompileDesc source = source_text(sources[2 * _i + i]);
        source.path = MOTE_SOURCE_DIR "/a.mote";
        MoteEffect *effect = compile_effect(source);
        Ledger ledger = {0};
        MoteWorld *world = world_with_ledger(&ledger, 0);
        world_add(world, effect, 0);
        world_steps(world, 1);
        bytes[i] = ledger.peak;
        mote_world_destroy(world);
        mote_effect_destroy(effect);
    }
    ck_assert_uint_eq(bytes[0], bytes[1]);
}

// Failing allocations

enum { CALL_COUNT = 8 };

typedef struct Script {
    MoteWorld *world;
    MoteEffect *effects[2];
    MoteAssetDesc desc;
    MoteAsset *asset;
    MoteInstance instance;
    Snapshot snapshot;
} Script;

static bool make_call(Script *script, int call, MoteError *error) {
    MoteWorld *world = script->world;
    switch (call) {
    case 0: return (script->asset = mote_asset_create(&script->desc, error));
    case 1: return mote_world_add_asset(world, script->asset, error);
    case 2: return (script->instance = mote_instance_create(world, script->effects[0], NULL, error)).generation > 0;
    case 3: return mote_instance_bind_asset(world, script->instance, "Ends", script->asset, error);
    case 4: return mote_world_bind_asset(world, "Unused", script->asset, error);
    case 5: return mote_world_reload(world, script->effects[0], script->effects[1], error);
    case 6: return mote_world_bind_asset(world, "Unused", NULL, error);
    default: return mote_world_restore(world, script->snapshot.bytes, script->snapshot.size, error);
    }
}

// A call that fails must change nothing, and succeed when it is repeated. Returns the hash at the end.
static uint64_t run_script(Script *script, Ledger *ledger) {
    size_t failing_call = ledger->failing_call;
    ledger->failing_call = 0;
    script->world = world_with_ledger(ledger, 0);
    script->desc.allocator = ledger_allocator(ledger);
    ledger->failing_call = failing_call > 0 ? ledger->calls + failing_call : 0;
    for (int call = 0; call < CALL_COUNT; call++) {
        Snapshot before = save_world(script->world);
        MoteError error;
        if (!make_call(script, call, &error)) {
            Snapshot after = save_world(script->world);
            ck_assert(error.status == MOTE_ERROR_MEMORY && after.size == before.size);
            ck_assert_mem_eq(after.bytes, before.bytes, before.size);
            free(after.bytes);
            assert_done(make_call(script, call, &error));
        }
        free(script->snapshot.bytes);
        script->snapshot = before;
    }
    ck_assert_ptr_eq(mote_world_asset(script->world, "Unused"), script->asset);
    uint64_t hash = world_hash(script->world);
    mote_world_destroy(script->world);
    mote_asset_release(script->asset);
    ck_assert_uint_eq(ledger->bytes, 0);
    return hash;
}

START_TEST(every_allocation_may_fail) {
    const MoteVariable columns[] = {{"c", {MOTE_INT, 1}, 0}, {"a", {MOTE_FLOAT, 1}, 0}, {"b", {MOTE_FLOAT, 1}, 0}};
    static const float rows[3000 * 3];
    Script script = {.effects = {compile_effect(source_text("points Ends { float a = { 1 }; }")),
                                 compile_effect(source_text("points Ends { float b = { 1 }; }"))},
                     .desc = {MOTE_TABLE_POINTS, {3000, 1, 1}, rows, columns, .column_count = 3}};
    uint64_t expected = run_script(&script, &(Ledger){0});
    size_t call = 0;
    for (bool has_failed = true; has_failed;) {
        Ledger ledger = {.failing_call = ++call};
        ck_assert_uint_eq(run_script(&script, &ledger), expected);
        has_failed = ledger_has_failed(&ledger);
    }
    ck_assert_uint_gt(call, 20);
    free(script.snapshot.bytes);
    mote_effect_destroy(script.effects[0]);
    mote_effect_destroy(script.effects[1]);
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, six_hundred_instances_of_one_large_field_add_little, 0, 2);
    tcase_add_loop_test(tests, a_world_does_not_copy_the_assets_of_an_effect, 0, 2);
    tcase_add_test(tests, a_steady_frame_with_mixed_bindings_allocates_nothing);
    tcase_add_test(tests, every_allocation_may_fail);
}
