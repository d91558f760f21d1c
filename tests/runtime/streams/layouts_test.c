// Tests the bytes of a record in each layout and format.
#include <float.h>

#include "tests/runtime/streams/kit.h"

static Output pack_fields(Play *play, const MoteField *fields, size_t count, uint32_t stride) {
    MotePackDesc desc = pack_desc(play, "camera");
    desc.layout = &(MoteRecordLayout){fields, (uint32_t)count, stride, .form = MOTE_FORM_INSTANCED};
    return pack_bytes(play, desc);
}

static void place_one(Play *play) {
    PLACE(play, "positions", 1, 2, 3);
    PLACE(play, "aims", 4, 5, 6);
    PLACE(play, "sizes", 0.5, -2, 7);
    PLACE(play, "colors", 1, 0.2, 0, 0.6);
    PLACE(play, "numbers", 9.25);
    PLACE(play, "keys", -3);
    play_steps(play, 1, FRAME);
}

static void check_own_layout(Play *play, void *context) {
    (void)context;
    place_one(play);
    Output output = pack_bytes(play, pack_desc(play, "camera"));
    ck_assert_uint_eq(output.packed.stride, 4UL * (17 + 1 + 1 + 16 + 3 + 3 + 1));
    assert_record(output, 0, 1, 2, 3, 4, 5, 6, 0.5, -2, 0, -4, -5, -6, 1, 0.2, 0, 0.6, 9.25);
    ck_assert_int_eq((int32_t)output_word(output, 0, 17), -3);
    ck_assert_uint_eq(output_word(output, 0, 18), 1);
    for (size_t i = 0; i < 16; i++) {
        ck_assert_float_eq(output_float(output, 0, 19 + i), i % 5 == 0);
    }
}

START_TEST(with_no_layout_all_streams_come_in_order) { play_everywhere(placed_source(), check_own_layout, NULL); }
END_TEST

static void check_hosts_layout(Play *play, void *context) {
    (void)context;
    place_one(play);
    const MoteField fields[] = {{"Key", MOTE_FORMAT_FLOAT, 20},      {"Color.bgra", MOTE_FORMAT_UNORM8, 1},
                                {"Size.yx", MOTE_FORMAT_HALF, 6},    {"Odd", MOTE_FORMAT_UNORM8, 11},
                                {"Velocity.z", MOTE_FORMAT_INT, 12}, {"Size", MOTE_FORMAT_SNORM8, 26}};
    const unsigned char placed[32] = {0, 0, 51, 255, 153, 0, 0x00, 0xc0, 0x00, 0x38, 0, 255, 6,  0,
                                      0, 0, 0,  0,   0,   0, 0,    0,    0x40, 0xc0, 0, 0,   64, 0x81};
    Output output = pack_fields(play, fields, COUNT(fields), sizeof placed);
    ck_assert_uint_eq(output.packed.records_size, sizeof placed);
    ck_assert_mem_eq(output.records, placed, sizeof placed);

    const unsigned char tight[] = {0,   0, 0x40, 0xc0, 0, 51, 255, 153, 0x00, 0xc0, 0x00, 0x38,
                                   255, 0, 0,    0,    6, 0,  0,   0,   64,   0x81, 0,    0};
    output = pack_fields(play, fields, COUNT(fields), 0);
    ck_assert_uint_eq(output.packed.records_size, sizeof tight);
    ck_assert_mem_eq(output.records, tight, sizeof tight);
}

START_TEST(fields_lie_where_the_host_puts_them) { play_everywhere(placed_source(), check_hosts_layout, NULL); }
END_TEST

static void check_unity_layout(Play *play, void *context) {
    (void)context;
    PLACE(play, "turns", 0, 0, 1, 1); // A quarter turn about Z.
    place_one(play);
    MotePackDesc desc = pack_desc(play, "wedge");
    desc.layout = mote_unity_layout(false);
    Output output = pack_bytes(play, desc);
    ck_assert_uint_eq(output.packed.stride, 56);
    assert_record(output, 0, 0, 0.5, 0, 2, 0, 0, 0, 0, 7, 1, 2, 3);
    ck_assert_uint_eq(output_word(output, 0, 12), 153U << 24U | 51U << 8U | 255U);
    ck_assert_float_eq(output_float(output, 0, 13), 0.25f);

    desc.layout = mote_unity_layout(true);
    assert_record(pack_bytes(play, desc), 0, 0, 2, 0, 1, 0.5, 0, 0, 2, 0, 0, 7, 3);
}

START_TEST(unitys_record_has_a_transform_a_colour_and_a_frame) {
    play_everywhere(placed_source(), check_unity_layout, NULL);
}
END_TEST

// Formats

enum { HALVES = 0x7c00, SAMPLES = 3 * HALVES };

static double half_value(uint32_t bits) {
    return bits < 0x400 ? ldexp(bits, -24) : ldexp(0x400 + bits % 0x400, (int)(bits / 0x400) - 25);
}

// Checks the values just below, at and just above the midpoint of each two adjacent half floats, with both signs.
static void check_halves(Play *play, void *context) {
    (void)context;
    double *numbers = calloc(3UL * SAMPLES, sizeof *numbers);
    for (uint32_t i = 0; i < SAMPLES; i++) {
        float middle = (float)((half_value(i / 3) + half_value(i / 3 + 1)) / 2);
        numbers[3UL * i] = i % 3 == 1 ? middle : nextafterf(middle, i % 3 == 0 ? 0 : INFINITY);
        numbers[3UL * i + 1] = -numbers[3UL * i];
    }
    play_set_all(play, "positions", numbers, 3UL * SAMPLES);
    free(numbers);
    play_steps(play, 1, FRAME);
    Output output = pack_fields(play, &(MoteField){"Position.xy", MOTE_FORMAT_HALF, 0}, 1, 0);
    for (uint32_t i = 0; i < SAMPLES; i++) {
        uint32_t nearest = i / 3 + (i % 3 == 1 ? i / 3 % 2 : i % 3 / 2);
        if (output_word(output, i, 0) != ((nearest | 0x8000U) << 16U | nearest)) {
            ck_abort_msg("%s: sample %u gives %08x, not %04x", play->name, i, output_word(output, i, 0), nearest);
        }
    }
}

START_TEST(halves_round_to_the_nearest_and_ties_to_even) {
    play_on(configurations_main(), placed_source(), check_halves, NULL);
}
END_TEST

typedef struct Conversion {
    float value;
    uint32_t as_float;
    uint16_t as_half;
    uint8_t as_unorm;
    int8_t as_snorm;
    int32_t as_int;
} Conversion;

static void check_extremes(Play *play, void *context) {
    static const Conversion rows[] = {
        {0.0f, 0, 0, 0, 0, 0},
        {-0.0f, 0x80000000U, 0x8000, 0, 0, 0},
        {0x1p-149f, 1, 0, 0, 0, 0},
        {0.25f, 0x3e800000, 0x3400, 64, 32, 0},
        {-0.75f, 0xbf400000U, 0xba00, 0, -95, 0},
        {1.0f, 0x3f800000, 0x3c00, 255, 127, 1},
        {-2.5f, 0xc0200000U, 0xc100, 0, -127, -2},
        {65504.0f, 0x477fe000, 0x7bff, 255, 127, 65504},
        {FLT_MAX, 0x7f7fffff, 0x7c00, 255, 127, INT32_MAX},
        {-INFINITY, 0xff800000U, 0xfc00, 0, -127, INT32_MIN},
        {NAN, 0x7fc00000, 0x7e00, 0, 0, 0},
        {-NAN, 0x7fc00000, 0x7e00, 0, 0, 0},
    };
    (void)context;
    double positions[3 * COUNT(rows)] = {0};
    for (size_t i = 0; i < COUNT(rows); i++) {
        positions[3 * i] = -rows[i].value; // The effect negates each aim to get Axis, so it computes these values.
    }
    play_set_all(play, "positions", positions, COUNT(positions));
    play_set_all(play, "aims", positions, COUNT(positions));
    play_steps(play, 1, FRAME);
    MoteField fields[MOTE_FORMAT_INT + 1];
    for (MoteFormat format = 0; format <= MOTE_FORMAT_INT; format++) {
        fields[format] = (MoteField){"Axis.x", format, 0};
    }
    Output output = pack_fields(play, fields, COUNT(fields), 0);
    for (size_t i = 0; i < COUNT(rows); i++) {
        ck_assert_msg(memcmp(output.records + 12 * i, &rows[i].as_float, 12) == 0, "%s: %g gives %08x %08x %08x",
                      play->name, (double)rows[i].value, output_word(output, i, 0), output_word(output, i, 1),
                      output_word(output, i, 2));
    }
}

START_TEST(formats_clamp_and_have_one_nan) { play_everywhere(placed_source(), check_extremes, NULL); }
END_TEST

// Records are written in squares of 4 or 8 words, which look for NaNs in passing. An int may have the bits of one.
static void check_lone_nan(Play *play, void *context) {
    (void)context;
    enum { ROWS = 45, MAX_WIDTH = 11 };
    for (uint32_t width = 3; width <= MAX_WIDTH; width++) {
        play_restart(play, 0);
        play_set(play, "odd", 4 * width);
        play_steps(play, 1, FRAME);
        MoteField fields[MAX_WIDTH];
        for (uint32_t word = 0; word < width; word++) {
            fields[word] =
                word == width - 2 ? (MoteField){"F", MOTE_FORMAT_FLOAT, 0} : (MoteField){"N", MOTE_FORMAT_INT, 0};
        }
        Output output = pack_fields(play, fields, width, 0);
        for (uint32_t i = 0; i < ROWS * width; i++) {
            uint32_t expected = i % width != width - 2 ? UINT32_MAX : i / width == 4 * width ? 0x7fc00000 : 0x3f800000;
            if (output_word(output, i / width, i % width) != expected) {
                ck_abort_msg("%s: word %u of records of %u is wrong", play->name, i, width);
            }
        }
    }
}

START_TEST(one_nan_among_many_words_is_found) {
    play_on(
        configurations_on_processor(),
        source_text(
            "user int odd = 0;\n"
            "emitter E(capacity: 45) {\n"
            "    emitter_update { spawn(45); }\n"
            "    particle_spawn {\n"
            "        float Particles.F = sqrt(Particles.ID == User.odd ? -1.0 : 1.0);\n"
            "        int Particles.N = -1 | Particles.ID;\n"
            "    }\n"
            "    render sprites(material: \"camera\") { float Render.F = Particles.F; int Render.N = Particles.N; }\n"
            "}"),
        check_lone_nan, NULL);
}
END_TEST

static void check_bytes(Play *play, void *context) {
    (void)context;
    double positions[256][3];
    for (int i = 0; i < 256; i++) {
        positions[i][0] = (i - 0.49) / 255;
        positions[i][1] = (i + 0.49) / 255;
        positions[i][2] = (i - 128 + (i % 2 ? 0.49 : -0.49)) / 127;
    }
    play_set_all(play, "positions", (double *)positions, sizeof positions / sizeof(double));
    play_steps(play, 1, FRAME);
    const MoteField fields[] = {{"Position.xy", MOTE_FORMAT_UNORM8, 0}, {"Position.z", MOTE_FORMAT_SNORM8, 0}};
    Output output = pack_fields(play, fields, COUNT(fields), 0);
    for (uint32_t i = 0; i < 256; i++) {
        ck_assert_uint_eq(output_word(output, i, 0), i | i << 8U | (i == 0 ? 0x81 : i ^ 0x80U) << 16U);
    }
}

START_TEST(bytes_round_to_the_nearest) { play_on(configurations_main(), placed_source(), check_bytes, NULL); }
END_TEST

// Names and mistakes

START_TEST(streams_are_found_by_name_and_swizzle) {
    MoteEffect *effect =
        compile_effect(source_text("emitter A { render sprites { int2 Render.Flipbook.Frame = 1; } }"));
    const MoteRenderer *renderer = mote_effect_renderer(effect, 0);
    static const struct {
        const char *name;
        const char *type;
    } rows[] = {{"Color", "float4"},
                {"Color.rgb", "float3"},
                {"Size.xxyy", "float4"},
                {"Frame.x", "float"},
                {"Transform.X.z", "float"},
                {"Instance.Index", "int"},
                {"Flipbook.Frame", "int2"},
                {"Size.z", NULL},
                {"Color.xg", NULL},
                {"Color.rgbar", NULL},
                {"Color.", NULL},
                {"Transform.Rows.x", NULL},
                {"Transform", NULL},
                {"Orientation", NULL},
                {"Vertex.UV", NULL},
                {"color", NULL},
                {".x", NULL},
                {"", NULL}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        MoteType type;
        bool found = mote_renderer_find_stream(renderer, MOTE_FORM_INSTANCED, rows[i].name, &type);
        ck_assert_msg(rows[i].type ? found && strcmp(mote_type_name(type), rows[i].type) == 0 : !found, "%s",
                      rows[i].name);
    }
    ck_assert(mote_renderer_find_stream(renderer, MOTE_FORM_EXPANDED, "Vertex.UV", NULL));
    mote_effect_destroy(effect);
}
END_TEST

START_TEST(a_bad_layout_is_refused_with_its_reason) {
    static const struct {
        MoteField fields[2];
        uint32_t stride;
        const char *reason;
    } rows[] = {
        {{{"Size", 0, 0}, {"Colour", 0, 8}}, 32, "'render sprites' of Placed has no stream 'Colour'"},
        {{{"Size", 0, 0}, {NULL, 0, 8}}, 32, "field 1 of the layout names no stream"},
        {{{"Size", 0, 0}, {"Vertex.UV", 0, 8}}, 32, "needs MOTE_FORM_EXPANDED"},
        {{{"Size", 0, 0}, {"Color", (MoteFormat)5, 8}}, 32, "no MoteFormat"},
        {{{"Size", 0, 0}, {"Color", MOTE_FORMAT_HALF, 9}}, 32, "needs a multiple of 2"},
        {{{"Size", 0, 0}, {"Color", 0, 20}}, 32, "'Color' ends at byte 36, past the stride of 32"},
        {{{"Size", 0, 0}, {"Color", 0, UINT32_MAX - 3}}, 32, "past the stride"},
        {{{"Size", 0, 0}, {"Odd", MOTE_FORMAT_UNORM8, 7}}, 32, "'Size' and 'Odd' overlap at byte 7"},
        {{{"Odd", MOTE_FORMAT_UNORM8, 7}, {"Size", 0, 0}}, 32, "'Size' and 'Odd' overlap at byte 7"},
        {{{"Size", 0, 0}, {"Frame", 0, 8}}, 14, "a multiple of 4"},
        {{{"Size", 0, 0}, {"Frame", 0, 8}}, MOTE_MAX_RECORD_SIZE + 4, "up to 262144"},
    };
    Play play = play_begin(placed_source(), configuration_fastest());
    MoteError error;
    MotePackDesc desc = pack_desc(&play, "camera");
    MoteRecordLayout layout;
    desc.layout = &layout;
    for (size_t i = 0; i < COUNT(rows); i++) {
        layout = (MoteRecordLayout){rows[i].fields, 2, .stride = rows[i].stride};
        assert_refused(mote_world_pack(play.world, &desc, NULL, &error), MOTE_ERROR_ARGUMENT, rows[i].reason);
    }
    layout = (MoteRecordLayout){.field_count = 1};
    assert_refused(mote_world_pack(play.world, &desc, NULL, &error), MOTE_ERROR_ARGUMENT, "`fields` is NULL");
    layout = (MoteRecordLayout){.form = (MoteForm)2};
    assert_refused(mote_world_pack(play.world, &desc, NULL, &error), MOTE_ERROR_ARGUMENT, "no MoteForm");
    layout = (MoteRecordLayout){.stride = 16};
    assert_refused(mote_world_pack(play.world, &desc, NULL, &error), MOTE_ERROR_ARGUMENT, "'Velocity' ends at byte 24");
    layout = (MoteRecordLayout){.reserved = {0, 1}};
    assert_refused(mote_world_pack(play.world, &desc, NULL, &error), MOTE_ERROR_ARGUMENT, "reserved");
    play_end(&play);
}
END_TEST

static void check_longest_record(Play *play, void *context) {
    (void)context;
    place_one(play);
    Output output = pack_fields(play, &(MoteField){"Frame", 0, MOTE_MAX_RECORD_SIZE - 4}, 1, MOTE_MAX_RECORD_SIZE);
    ck_assert_float_eq(output_float(output, 0, MOTE_MAX_RECORD_SIZE / 4 - 1), 9.25f);
    ck_assert(output.records[0] == 0 && memcmp(output.records, output.records + 1, MOTE_MAX_RECORD_SIZE - 5) == 0);
}

START_TEST(a_record_may_be_as_long_as_the_limit) {
    play_on(configurations_main(), placed_source(), check_longest_record, NULL);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, with_no_layout_all_streams_come_in_order);
    tcase_add_test(tests, fields_lie_where_the_host_puts_them);
    tcase_add_test(tests, unitys_record_has_a_transform_a_colour_and_a_frame);
    tcase_add_test(tests, halves_round_to_the_nearest_and_ties_to_even);
    tcase_add_test(tests, formats_clamp_and_have_one_nan);
    tcase_add_test(tests, one_nan_among_many_words_is_found);
    tcase_add_test(tests, bytes_round_to_the_nearest);
    tcase_add_test(tests, streams_are_found_by_name_and_swizzle);
    tcase_add_test(tests, a_bad_layout_is_refused_with_its_reason);
    tcase_add_test(tests, a_record_may_be_as_long_as_the_limit);
}
