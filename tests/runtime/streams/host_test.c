// Tests how packing treats the host's buffers, the world's state and memory, and what a render program sees.
#include "tests/runtime/player/ledger.h"
#include "tests/runtime/streams/kit.h"

static void check_small_buffers(Play *play, void *context) {
    (void)context;
    play_set_all(play, "positions", (double[9]){0}, 9);
    play_steps(play, 1, FRAME);
    MoteRecordLayout layout = {&(MoteField){.stream = "Color"}, .field_count = 1};
    unsigned char untouched[2][200];
    unsigned char bytes[2][200];
    memset(untouched, 7, sizeof untouched);
    memset(bytes, 7, sizeof bytes);
    MoteError error;
    assert_refused(mote_instance_pack(play->world, play->instance, 0, &layout, bytes, 47, &error), MOTE_ERROR_ARGUMENT,
                   "the records need 48 bytes, but the buffer has room for 47");
    assert_refused(mote_instance_pack(play->world, play->instance, 0, &layout, NULL, 48, &error), MOTE_ERROR_ARGUMENT,
                   "has room for 0");

    layout.form = MOTE_FORM_EXPANDED;
    MotePackDesc desc = {play->effect, 0, &layout, .records = {bytes[0], .size = 192},
                         .indices = {bytes[1], .size = 71}};
    MotePacked packed;
    assert_refused(mote_world_pack(play->world, &desc, &packed, &error), MOTE_ERROR_ARGUMENT, "the indices need 72");
    ck_assert(packed.records_size == 192 && packed.indices_size == 72);
    desc.indices = (MoteDestination){0};
    for (size_t offset = 1; offset != 0; offset = offset == 1 ? SIZE_MAX : 0) {
        desc.records.offset = offset;
        assert_refused(mote_world_pack(play->world, &desc, NULL, &error), MOTE_ERROR_ARGUMENT, "the records need 192");
    }
    ck_assert_mem_eq(bytes, untouched, sizeof bytes);

    ck_assert_uint_eq(mote_instance_pack(play->world, play->instance, 0, &layout, bytes, 192, &error), 12);
    ck_assert_mem_eq((char *)bytes + 192, untouched, sizeof bytes - 192);
}

START_TEST(a_buffer_that_is_too_small_is_reported_and_left_alone) {
    play_on(configurations_main(), placed_source(), check_small_buffers, NULL);
}
END_TEST

START_TEST(a_wrong_call_is_refused_with_its_reason) {
    Play play = play_begin(placed_source(), configuration_fastest());
    MoteEffect *other = compile_effect(lively_source());
    char bytes[4];
    MoteError error;
    const struct {
        MotePackDesc desc;
        const char *reason;
    } rows[] = {
        {{0}, "the effect is NULL"},
        {{play.effect, .renderer = 7}, "there is no renderer 7; the effect has 7"},
        {{play.effect, .instance_count = 1}, "`instances` is NULL"},
        {{other, .instances = &play.instance, .instance_count = 1}, "instances[0] plays another effect"},
        {{play.effect, .records = {.device_buffer = bytes}}, "the back end is cpu"},
        {{play.effect, .indices = {bytes, .device_buffer = bytes}}, "both memory and a device buffer"},
        {{play.effect, .reserved = {1}}, "reserved"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        assert_refused(mote_world_pack(play.world, &rows[i].desc, NULL, &error), MOTE_ERROR_ARGUMENT, rows[i].reason);
    }
    assert_refused(mote_instance_pack(play.world, (MoteInstance){0}, 0, NULL, bytes, 4, &error), MOTE_ERROR_ARGUMENT,
                   "");

    // Having nothing to draw is no mistake, and needs no buffer.
    MotePacked packed;
    assert_done(mote_world_pack(play.world, &(MotePackDesc){.effect = other}, &packed, &error));
    assert_done(mote_world_pack(play.world, &(MotePackDesc){.effect = play.effect}, &packed, &error));
    ck_assert_uint_eq(packed.record_count, 0);
    mote_effect_destroy(other);
    play_end(&play);
}
END_TEST

// What a program sees

static void check_view(Play *play, void *context) {
    (void)context;
    MoteError error;
    play->instance = mote_instance_create(play->world, play->effect, &(MoteInstanceDesc){.fixed_step = 1}, &error);
    play_steps(play, 1, 1.75f);
    assert_record(pack_floats(play, "camera", MOTE_FORM_INSTANCED, "Eye Gaze Between"), 0, 0, 0, 0, 0, 0, -1, 1);

    ck_assert(mote_world_set_camera(play->world, &(MoteCamera){.position = {1, 2, 3}, .forward = {3, 0, 4}}));
    ck_assert(!mote_world_set_camera(play->world, &(MoteCamera){.up = {NAN}}));
    mote_world_set_blend(play->world, 0.25f);
    Output output = pack_floats(play, "camera", MOTE_FORM_INSTANCED, "Eye Gaze Between");
    assert_record(output, 0, 1, 2, 3, 0.6, 0, 0.8, 0.25);
    assert_record(output, 1, 1, 2, 3, 0.6, 0, 0.8, 0.75);
    mote_world_set_blend(play->world, NAN);
    assert_record(pack_floats(play, "camera", MOTE_FORM_INSTANCED, "Between"), 0, 0);
}

START_TEST(programs_see_the_camera_and_the_blend) { play_everywhere(placed_source(), check_view, NULL); }
END_TEST

static void check_world_space(Play *play, void *context) {
    (void)context;
    MotePose pose = {.position = {100, 0, 0}, .rotation = {0, 0, sqrtf(0.5f), sqrtf(0.5f)}, .scale = {2, 2, 2}};
    play_steps(play, 2, FRAME);
    mote_instance_teleport(play->world, play->instance, &pose);
    Values positions = play_read(play, "Lively", "Position");
    Output output = pack_floats(play, "plain", MOTE_FORM_INSTANCED, "Position");
    ck_assert(positions.rows > 10 && output.packed.record_count == positions.rows);
    for (size_t i = 0; i < positions.rows; i++) {
        const double *local = &positions.at[3 * i];
        assert_record(output, i, 100 - 2 * local[1], 2 * local[0], 2 * local[2]);
    }
}

START_TEST(streams_are_in_world_space) { play_on(configurations_main(), lively_source(), check_world_space, NULL); }
END_TEST

// Births of every kind, at every moment of a step, get their look from particle_update alone.
static const char FIRST_FRAME[] =
    "event Hit { float3 Position; }\n"
    "module Look() { Particles.Size = 0.25; Particles.Color = float4(0.5, 0, 0, 0.5); }\n"
    "emitter Before { particle_update { Look(); } render sprites { } }\n"
    "emitter Parent(capacity: 40, when_full: replace_oldest) {\n"
    "    on Hit(births: 2);\n"
    "    emitter_update { spawn(1, 0); spawn(1, 1); spawn_rate(200); }\n"
    "    particle_update { Look(); if (Particles.Age == 0) { emit Before(1); emit After(1); } }\n"
    "    render sprites { }\n"
    "}\n"
    "emitter After { particle_update { Look(); } render ribbons { } }\n";

static void check_first_frames(Play *play, void *context) {
    (void)context;
    MoteRecordLayout layout = {(MoteField[]){{.stream = "Size"}, {.stream = "Color"}}, .field_count = 2};
    for (int step = 1; step <= 12; step++) {
        play_send(play, "Hit", (double[3]){0}, 3);
        play_steps(play, 1, FRAME);
        for (uint32_t renderer = 0; renderer < 3; renderer++) {
            Output output = pack_bytes(play, (MotePackDesc){play->effect, renderer, .layout = &layout});
            ck_assert(output.packed.record_count > 0 || (renderer == 0 && step == 1));
            for (size_t i = 0; i < output.packed.record_count; i++) {
                assert_record(output, i, 0.25, 0.25, 0.5, 0, 0, 0.5);
            }
        }
    }
}

START_TEST(no_particle_is_drawn_at_its_default_size_or_colour) {
    play_everywhere(source_text(FIRST_FRAME), check_first_frames, NULL);
}
END_TEST

static const char READS_OTHERS[] =
    "user int passes = 3;\n"
    "neighbors Near(of: A, cell: 1);\n"
    "emitter A {\n"
    "    emitter_update { spawn(4 + Engine.Seed); finish; }\n"
    "    particle_spawn { Particles.Position = float3(Engine.ExecIndex, Engine.Seed, 0); }\n"
    "    render sprites {\n"
    "        float2 Render.Next = A[Engine.ExecIndex + 1].Position.xy;\n"
    "        int Render.Crowd = 0;\n"
    "        for (int j in Near.within(Particles.Position, 1.5)) Render.Crowd++;\n"
    "        for (int i = 0; i < User.passes; i++) Render.Frame += 1;\n"
    "    }\n"
    "}\n";

static void check_reading_others(Play *play, void *context) {
    (void)context;
    play_add_instance(play, 1);
    play_steps(play, 1, FRAME);
    MoteField fields[] = {{.stream = "Next"}, {.stream = "Crowd"}, {.stream = "Frame"}};
    MotePackDesc desc = {play->effect, 0, &(MoteRecordLayout){fields, .field_count = 3}, &play->instance,
                         .instance_count = 1};
    Output output = pack_bytes(play, desc);
    assert_record(output, 0, 1, 1, 2, 3);
    assert_record(output, 3, 4, 1, 3, 3);
    assert_record(output, 4, 0, 0, 2, 3);

    play_set(play, "passes", 1 << 21);
    MoteError error;
    float records[5][4] = {{7}};
    assert_refused(mote_instance_pack(play->world, play->instance, 0, desc.layout, records, sizeof records, &error),
                   MOTE_ERROR_LIMIT, "a render of A passes the limit of loop passes");
    ck_assert(records[0][0] == 7 && !mote_instance_fault(play->world, play->instance, NULL));
}

START_TEST(programs_read_others_and_an_endless_one_fails_only_the_call) {
    play_on(configurations_main(), source_text(READS_OTHERS), check_reading_others, NULL);
}
END_TEST

// An output that starts as a copy, and is then read or changed, must not be treated as a plain copy.
START_TEST(assembly_may_read_and_change_its_outputs) {
    MoteCompileDesc source = source_text("emitter A {\n"
                                         "    emitter_update { spawn 1, 0.0 }\n"
                                         "    render ribbons {\n"
                                         "        mov Render.Position, 0\n"
                                         "        mov Render.Size, 2\n"
                                         "        mov Render.Color, 1\n"
                                         "        mov Render.Size.y, 5.0\n"
                                         "        add Render.Size.x, Render.Size.y, Render.Color.x\n"
                                         "        lt bool Local.never, Render.U, 0.0\n"
                                         "        if Local.never\n"
                                         "            mov Render.U, 9.0\n"
                                         "        end\n"
                                         "    }\n"
                                         "}\n");
    source.form = MOTE_SOURCE_ASSEMBLY;
    Play play = play_begin(source, configuration_fastest());
    play_steps(&play, 2, FRAME);
    assert_record(pack_floats(&play, "", MOTE_FORM_INSTANCED, "Size Color.r U"), 1, 6, 5, 1, 1);
    play_end(&play);
}
END_TEST

// State and memory

START_TEST(packing_changes_no_state_and_a_snapshot_packs_the_same) {
    Play plays[2] = {play_begin(lively_source(), configuration_fastest()),
                     play_begin(lively_source(), configuration_fastest())};
    LivelyWorld worlds[2] = {{.max_rate = 3000}, {.max_rate = 3000}};
    uint64_t bytes = 0;
    for (uint64_t step = 0; step < 20; step++) {
        lively_step(&worlds[0], &plays[0]);
        lively_step(&worlds[1], &plays[1]);
        bytes = pack_at_random(&plays[0], &(Dice){step});
        ck_assert(world_hash(plays[0].world) == world_hash(plays[1].world));
        ck_assert_uint_eq(mote_world_memory(plays[0].world), mote_world_memory(plays[1].world));
    }
    Snapshot snapshot = save_world(plays[0].world);
    play_steps(&plays[1], 3, 2 * FRAME);
    ck_assert(mote_world_restore(plays[1].world, snapshot.bytes, snapshot.size, NULL));
    ck_assert(pack_at_random(&plays[1], &(Dice){19}) == bytes);
    free(snapshot.bytes);
    play_end(&plays[0]);
    play_end(&plays[1]);
}
END_TEST

START_TEST(any_allocation_may_fail_and_packing_again_allocates_nothing) {
    static unsigned char bytes[2][1 << 16];
    MoteEffect *effect = compile_effect(lively_source());
    MotePackDesc desc = {effect, 4, &(MoteRecordLayout){.form = MOTE_FORM_EXPANDED},
                         .records = {bytes[0], .size = sizeof *bytes}, .indices = {bytes[1], .size = sizeof *bytes}};
    size_t failures = 0;
    for (bool failed = true; failed; failures++) {
        Ledger ledger = {0};
        MoteError error = {0};
        MoteWorld *world = mote_world_create(&(MoteWorldDesc){.allocator = ledger_allocator(&ledger)}, &error);
        mote_instance_create(world, effect, NULL, &error);
        assert_done(mote_world_step(world, 0.1f, &error));

        ledger.failing_call = ledger.calls + failures + 1;
        failed = !mote_world_pack(world, &desc, NULL, &error);
        ck_assert(failed == ledger_has_failed(&ledger) && (!failed || error.status == MOTE_ERROR_MEMORY));
        ledger.failing_call = 0;
        assert_done(mote_world_pack(world, &desc, NULL, &error));
        size_t calls = ledger.calls;
        assert_done(mote_world_pack(world, &desc, NULL, &error));
        ck_assert_uint_eq(ledger.calls, calls);
        mote_world_destroy(world);
        ck_assert_uint_eq(ledger.bytes, 0);
    }
    ck_assert_uint_gt(failures, 5);
    mote_effect_destroy(effect);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_buffer_that_is_too_small_is_reported_and_left_alone);
    tcase_add_test(tests, a_wrong_call_is_refused_with_its_reason);
    tcase_add_test(tests, programs_see_the_camera_and_the_blend);
    tcase_add_test(tests, streams_are_in_world_space);
    tcase_add_test(tests, no_particle_is_drawn_at_its_default_size_or_colour);
    tcase_add_test(tests, programs_read_others_and_an_endless_one_fails_only_the_call);
    tcase_add_test(tests, assembly_may_read_and_change_its_outputs);
    tcase_add_test(tests, packing_changes_no_state_and_a_snapshot_packs_the_same);
    tcase_add_test(tests, any_allocation_may_fail_and_packing_again_allocates_nothing);
}
