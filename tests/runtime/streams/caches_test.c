// What packing keeps from one call to the next never shows in its results.
#include "tests/runtime/streams/kit.h"

static const char SOURCE[] = "emitter A {\n"
                             "    emitter_update { spawn(Engine.Step == 1 ? 1 : 0); }\n"
                             "    particle_spawn { Particles.Position = float3(Engine.Seed, 0.5, 3); }\n"
                             "    render sprites { }\n"
                             "}\n";

static Output pack_with(Play *play, const MoteRecordLayout *layout) {
    return pack_bytes(play, (MotePackDesc){play->effect, .layout = layout});
}

START_TEST(a_layout_may_change_in_place) {
    MoteError error;
    Play play = play_begin(source_text(SOURCE), configuration_fastest());
    play_steps(&play, 1, FRAME);
    char name[] = "Position.y";
    MoteField field = {.stream = name};
    MoteRecordLayout layout = {&field, .field_count = 1, .stride = 8};
    assert_record(pack_with(&play, &layout), 0, 0.5, 0);
    name[9] = 'z';
    assert_record(pack_with(&play, &layout), 0, 3, 0);
    field.offset = 4;
    assert_record(pack_with(&play, &layout), 0, 0, 3);
    field.format = MOTE_FORMAT_INT;
    ck_assert_uint_eq(output_word(pack_with(&play, &layout), 0, 1), 3);
    layout.stride = 12;
    ck_assert_uint_eq(pack_with(&play, &layout).packed.stride, 12);
    layout.form = MOTE_FORM_EXPANDED;
    ck_assert_uint_eq(pack_with(&play, &layout).packed.record_count, 4);

    MotePackDesc desc = {play.effect, .layout = &layout};
    field.stream = NULL;
    assert_refused(mote_world_measure_pack(play.world, &desc, NULL, &error), MOTE_ERROR_ARGUMENT, "names no stream");
    field.stream = name;
    layout.reserved[1] = 1;
    assert_refused(mote_world_measure_pack(play.world, &desc, NULL, &error), MOTE_ERROR_ARGUMENT, "reserved");
    play_end(&play);
}
END_TEST

START_TEST(taking_turns_with_many_layouts_stops_allocating) {
    enum { LAYOUTS = 11 };
    Ledger ledger = {0};
    MoteEffect *effect = compile_effect(source_text(SOURCE));
    Play play = {.world = world_with_ledger(&ledger, 0), .effect = effect};
    world_add(play.world, effect, 7);
    world_steps(play.world, 1);
    size_t calls = 0;
    for (uint32_t i = 0; i < 3 * LAYOUTS; i++) {
        calls = i == 2 * LAYOUTS ? ledger.calls : calls;
        MoteField field = {"Position.x", .offset = 4 * (i % LAYOUTS)};
        ck_assert(
            output_float(pack_with(&play, &(MoteRecordLayout){&field, 1, .stride = 4 * LAYOUTS}), 0, i % LAYOUTS) == 7);
    }
    ck_assert_uint_eq(ledger.calls, calls);
    mote_world_destroy(play.world);
    ck_assert_uint_eq(ledger.bytes, 0);
    mote_effect_destroy(effect);
}
END_TEST

START_TEST(all_instances_come_by_rising_handle_however_they_come_and_go) {
    enum { MEMBERS = 24 };
    Play play = play_begin(source_text(SOURCE), configuration_fastest());
    MoteEffect *other = compile_effect(source_text(SOURCE));
    const MoteRecordLayout layout = {&(MoteField){.stream = "Instance.Index"}, .field_count = 1};
    MoteInstance members[MEMBERS] = {play.instance};
    Snapshot early = save_world(play.world);
    Dice dice = {4};
    for (int round = 0; round < 200; round++) {
        MoteInstance *member = &DICE_PICK(&dice, members);
        mote_instance_destroy(play.world, *member);
        *member = dice_one_in(&dice, 4) ? (MoteInstance){0}
                                        : world_add(play.world, dice_one_in(&dice, 2) ? other : play.effect, 0);
        ck_assert(round % 70 != 69 || mote_world_restore(play.world, early.bytes, early.size, NULL));
        world_steps(play.world, 1);
        MoteInstance expected[MEMBERS + 1];
        Output output = pack_with(&play, &layout);
        ck_assert_uint_eq(output.packed.record_count,
                          mote_world_list_instances(play.world, play.effect, expected, COUNT(expected)));
        for (size_t i = 0; i < output.packed.record_count; i++) {
            assert_record(output, i, expected[i].index);
        }
    }
    free(early.bytes);
    play_end(&play);
    mote_effect_destroy(other);
}
END_TEST

// Attributes that are stored, but constant

#define TINTED(red)                                                                                                    \
    "emitter A {\n"                                                                                                    \
    "    emitter_update { spawn(3); }\n"                                                                               \
    "    particle_spawn {\n"                                                                                           \
    "        Particles.Position = 1; Particles.Velocity = 2; Particles.Size = 3; Particles.Rotation = 4;\n"            \
    "        Particles.Color = float4(" red ", 0.5, 0.25, 1); Particles.Frame = 5; Particles.Lifetime = 9;\n"          \
    "    }\n"                                                                                                          \
    "    particle_update {\n"                                                                                          \
    "        Particles.Color = Particles.Initial.Color * float4(1, 1, 1, 1 - Particles.NormalizedAge);\n"              \
    "        if (Particles.ID == 1) Particles.Size.y = 6;\n"                                                           \
    "        Particles.Velocity = Particles.Initial.Position;\n"                                                       \
    "    }\n"                                                                                                          \
    "    stage Later { Particles.Frame = Particles.Size.y; Particles.Rotation = 7; }\n"                                \
    "    render sprites { }\n"                                                                                         \
    "}\n"

static void assert_packs_its_attributes(Play *play) {
    static const char *const names[] = {"Position", "Velocity", "Size", "Rotation", "Color", "Frame"};
    for (size_t i = 0; i < COUNT(names); i++) {
        Values values = play_read(play, "A", names[i]);
        Output output = pack_with(play, &(MoteRecordLayout){&(MoteField){.stream = names[i]}, .field_count = 1});
        ck_assert(values.rows >= 3 && output.packed.record_count == values.rows);
        for (size_t row = 0; row < values.rows; row++) {
            assert_floats(__LINE__, output, row, values.at + row * values.width, values.width);
        }
    }
}

START_TEST(attributes_are_packed_as_they_are_however_they_came_to_be) {
    MoteError error;
    MoteEffect *replacement = compile_effect(source_text(TINTED("0.125")));
    Play play = play_begin(source_text(TINTED("0.75")), configuration_fastest());
    play_steps(&play, 2, FRAME);
    assert_packs_its_attributes(&play);
    assert_done(mote_world_shift_origin(play.world, (float[]){10, 20, 30}, &error));
    play_steps(&play, 1, FRAME);
    assert_packs_its_attributes(&play);

    // The older particles keep a red that the new code never writes.
    assert_done(mote_world_reload(play.world, play.effect, replacement, &error));
    play.effect = replacement;
    play_steps(&play, 1, FRAME);
    ck_assert(play_read(&play, "A", "Color").at[0] == 0.75);
    assert_packs_its_attributes(&play);

    Play other = play_begin_effect(replacement, configuration_fastest());
    play_steps(&other, 1, FRAME);
    assert_packs_its_attributes(&other);
    Snapshot snapshot = _i == 0 ? save_instance(play.world, play.instance) : save_world(play.world);
    assert_done(_i == 0 ? mote_instance_restore(other.world, other.instance, snapshot.bytes, snapshot.size, &error)
                        : mote_world_restore(other.world, snapshot.bytes, snapshot.size, &error));
    assert_packs_its_attributes(&other);
    free(snapshot.bytes);
    play_end(&other);
    play_end(&play);
    mote_effect_destroy(replacement);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, attributes_are_packed_as_they_are_however_they_came_to_be, 0, 2);
    tcase_add_test(tests, a_layout_may_change_in_place);
    tcase_add_test(tests, taking_turns_with_many_layouts_stops_allocating);
    tcase_add_test(tests, all_instances_come_by_rising_handle_however_they_come_and_go);
}
