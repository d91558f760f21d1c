// Tests that packing and bounds compute only the streams that they need, and that large instances go in pieces.
#include "tests/runtime/streams/kit.h"
#include "tests/support/text.h"

// Each stream is a known function of the particle's index i. `Endless` passes the limit of loop passes.
static const char TANGLED[] =
    "user int count = 40;"
    "emitter E(capacity: 600000) {"
    "    emitter_update { spawn(User.count); finish; }"
    "    particle_spawn { Particles.Position.x = Particles.ID; }"
    "    render sprites(material: \"tangled\") {"
    "        float Render.Sum = 0;"
    "        for (int k = 0; k < 9; k++) { if (k == Particles.ID % 5) break; Render.Sum += k; }"
    "        int Render.Index = E.find(Particles.ID) + Engine.ExecIndex;"
    "        if (Particles.ID % 2 == 0) { Render.Position.y = Render.Sum; } else { Render.Position.y = sin(0 * "
    "Render.Sum); }"
    "        float Render.Endless = 0;"
    "        for (int k = 0; k >= 0; k++) Render.Endless += 1;"
    "    }"
    "    render ribbons(material: \"tapered\") {"
    "        Render.Size = 2 * Render.U;"
    "        float Render.Endless = 0;"
    "        for (int k = 0; k >= 0; k++) Render.Endless += 1;"
    "    }"
    "    render sprites(material: \"plain\") { Render.Position.z = Engine.ExecIndex + E[Engine.ExecIndex / 2].ID; }"
    "}";

static void check_slices(Play *play, void *context) {
    (void)context;
    play_steps(play, 1, FRAME);
    Output sprites = pack_floats(play, "tangled", MOTE_FORM_INSTANCED, "Position.xy Index");
    for (int i = 0; i < 40; i++) {
        int sum = i % 5 * (i % 5 - 1) / 2;
        assert_record(sprites, (size_t)i, i, i % 2 == 0 ? sum : 0, 2 * i);
    }
    Output ribbon = pack_floats(play, "tapered", MOTE_FORM_INSTANCED, "Size.x");
    for (int i = 0; i < 40; i++) {
        assert_record(ribbon, (size_t)i, 2.0 * i / 39);
    }
    MoteError error;
    MoteBounds bounds;
    assert_done(mote_instance_bounds(play->world, play->instance, &bounds, &error));
    ck_assert_float_ge(bounds.max[2], 39 + 19);

    static char records[1 << 14];
    assert_refused(mote_instance_pack(play->world, play->instance, 0, NULL, records, sizeof records, &error),
                   MOTE_ERROR_LIMIT, "loop passes");
}

// The first instance needs two pieces, and the second lies after it in the records.
static void check_pieces(Play *play, void *context) {
    (void)context;
    static const uint32_t counts[] = {400003, 21};
    mote_instance_destroy(play->world, play->instance);
    for (size_t i = 0; i < COUNT(counts); i++) {
        play_add_instance(play, 0);
        play_set(play, "count", counts[i]);
    }
    play_steps(play, 1, FRAME);
    Output output = pack_floats(play, "plain", MOTE_FORM_EXPANDED, "Position");
    ck_assert_uint_eq(output.packed.particle_count, counts[0] + counts[1]);
    size_t wrong = 0;
    for (uint32_t particle = 0; particle < output.packed.particle_count; particle++) {
        uint32_t i = particle < counts[0] ? particle : particle - counts[0];
        uint32_t sum = i + i / 2;
        wrong += output_float(output, 4 * (size_t)particle + 3, 0) != (float)i;
        wrong += output_float(output, 4 * (size_t)particle + 3, 2) != (float)sum;
        wrong += output_index(output, 6 * (size_t)particle + 5) != 4 * particle + 3;
    }
    ck_assert_uint_eq(wrong, 0);
}

START_TEST(a_slice_gives_its_streams_and_skips_the_others) {
    play_on(configurations_main(), source_text(TANGLED), check_slices, NULL);
}

START_TEST(pieces_join_up_to_the_whole) { play_on(configurations_main(), source_text(TANGLED), check_pieces, NULL); }

// All streams of all particles would take 1.6 GB.
START_TEST(a_hundred_custom_streams_need_little_scratch) {
    enum { PARTICLES = 1000000, MOST_SCRATCH = 32 << 20 };
    Text text = {0};
    text_print(&text,
               "emitter E(capacity: %d) { emitter_update { spawn(%d); finish; }"
               "particle_spawn { float Particles.X = Particles.ID; }"
               "render %s { Render.Position.x = 2 * Particles.X; Render.Size = 0;",
               PARTICLES, PARTICLES, _i == 0 ? "sprites" : "ribbons");
    for (int i = 0; i < 100; i++) {
        text_print(&text, "float4 Render.S%d = Particles.X + %d;", i, i);
    }
    text_print(&text, "} }");
    MoteEffect *effect = compile_effect(source_text(text.data));
    Ledger ledger = {0};
    MoteWorld *world = world_with_ledger(&ledger, 64 << 20);
    MoteInstance instance = world_add(world, effect, 0);
    world_steps(world, 1);
    size_t before = ledger.peak = ledger.bytes;

    MoteError error;
    MoteBounds bounds;
    assert_done(mote_instance_bounds(world, instance, &bounds, &error));
    ck_assert(bounds.min[0] == 0 && bounds.max[0] == 2 * (PARTICLES - 1));
    if (_i == 0) {
        static float positions[PARTICLES][3];
        MoteRecordLayout layout = {.fields = &(MoteField){.stream = "Position"}, .field_count = 1};
        assert_done(mote_instance_pack(world, instance, 0, &layout, positions, sizeof positions, &error) == PARTICLES);
        ck_assert_float_eq(positions[PARTICLES - 1][0], bounds.max[0]);
    }
    ck_assert_uint_lt(ledger.peak - before, MOST_SCRATCH);
    mote_world_destroy(world);
    ck_assert_uint_eq(ledger.bytes, 0);
    mote_effect_destroy(effect);
    text_release(&text);
}

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_slice_gives_its_streams_and_skips_the_others);
    tcase_add_test(tests, pieces_join_up_to_the_whole);
    tcase_add_loop_test(tests, a_hundred_custom_streams_need_little_scratch, 0, 2);
}
