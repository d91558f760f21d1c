// Implements the helpers that the tests of shared assets share.
#include "tests/runtime/assets/kit.h"

MoteCompileDesc reader_source(void) { return source_file(MOTE_SOURCE_DIR "/tests/runtime/assets/reader.mote"); }

MoteAsset *create_asset(MoteAssetDesc desc) {
    MoteError error = {0};
    MoteAsset *asset = mote_asset_create(&desc, &error);
    assert_done(asset);
    return asset;
}

void sample_init(Sample *sample, const MoteTable *table, Dice *dice) {
    for (uint32_t axis = 0; axis < 3; axis++) {
        int count = table->dimensions == 1 ? dice_below(dice, MAX_SAMPLE_ROWS) : 1 + dice_below(dice, 3);
        sample->size[axis] = axis < table->dimensions ? (uint32_t)count : 1;
    }
    for (size_t i = 0; i < sizeof sample->rows / sizeof *sample->rows; i++) {
        sample->rows[i] = dice_between(dice, -2, 2);
    }
    sample->asset = create_asset((MoteAssetDesc){.kind = table->kind,
                                                 .size = {sample->size[0], sample->size[1], sample->size[2]},
                                                 .rows = sample->rows,
                                                 .columns = table->layout.variables,
                                                 .column_count = table->layout.variable_count});
}

MoteAsset *uniform_field(uint32_t side, float value, Ledger *ledger) {
    size_t count = (size_t)side * side * side;
    float *rows = calloc(count, 3 * sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        rows[3 * i] = value;
    }
    MoteAsset *asset =
        create_asset((MoteAssetDesc){.kind = MOTE_TABLE_FIELD,
                                     .size = {side, side, side},
                                     .rows = rows,
                                     .allocator = ledger ? ledger_allocator(ledger) : (MoteAllocator){0}});
    free(rows);
    return asset;
}

void bind_world(MoteWorld *world, const char *name, MoteAsset *asset) {
    MoteError error = {0};
    assert_done(mote_world_bind_asset(world, name, asset, &error));
}

void bind_instance(MoteWorld *world, MoteInstance instance, const char *name, MoteAsset *asset) {
    MoteError error = {0};
    assert_done(mote_instance_bind_asset(world, instance, name, asset, &error));
}

float probe(MoteWorld *world, MoteInstance instance) {
    world_steps(world, 1);
    uint32_t table = mote_effect_find_table(mote_instance_effect(world, instance), "E");
    float by_particle = -1;
    float by_system = -2;
    MoteError error = {0};
    assert_done(mote_instance_read(world, instance, table, "Seen", &by_particle, sizeof by_particle, &error));
    assert_done(mote_instance_read_value(world, instance, MOTE_NONE, "Seen", &by_system, sizeof by_system, &error));
    ck_assert_float_eq(by_particle, by_system);
    return by_particle;
}
