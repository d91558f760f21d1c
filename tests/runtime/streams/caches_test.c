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

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_layout_may_change_in_place);
    tcase_add_test(tests, taking_turns_with_many_layouts_stops_allocating);
    tcase_add_test(tests, all_instances_come_by_rising_handle_however_they_come_and_go);
}
