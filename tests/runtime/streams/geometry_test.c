// Tests derived streams and the expanded form against figures that were computed independently.
#include "tests/runtime/streams/kit.h"

#define AXES "Transform.X Transform.Y Transform.Z"

static const double QUARTER_TURN = 1.5707963267948966;
static const double ROOT_HALF = 0.7071067811865476;

static void look(Play *play, MoteCamera camera) { ck_assert(mote_world_set_camera(play->world, &camera)); }

static void assert_indices(Output output, const uint32_t *expected, size_t count) {
    ck_assert_uint_eq(output.packed.index_count, count);
    for (size_t i = 0; i < count; i++) {
        ck_assert_uint_eq(output_index(output, i), expected[i]);
    }
}

// Sprites

static void facing_the_camera(Play *play, void *context) {
    (void)context;
    PLACE(play, "positions", 1, 2, 3, 0, 0, 0);
    PLACE(play, "sizes", 2, 4, 0, 2, 4, 0);
    PLACE(play, "turns", 0, 0, 0, 0, QUARTER_TURN, 0, 0, 0);
    play_steps(play, 1, FRAME);
    Output output = pack_floats(play, "camera", MOTE_FORM_INSTANCED, "Transform.Columns");
    assert_record(output, 0, 2, 0, 0, 0, 4, 0, 0, 0, 1, 1, 2, 3);
    assert_record(output, 1, 0, 2, 0, -4, 0, 0, 0, 0, 1, 0, 0, 0); // Counter-clockwise.

    look(play, (MoteCamera){.forward = {1e30f, 0, 0}, .up = {5, 1e-3f, 0}});
    assert_record(pack_floats(play, "camera", MOTE_FORM_INSTANCED, AXES), 0, 0, 0, 2, 0, 4, 0, -1, 0, 0);
    look(play, (MoteCamera){.forward = {0, -1, 0}}); // Straight down, with -Z at the top of the screen.
    assert_record(pack_floats(play, "camera", MOTE_FORM_INSTANCED, AXES), 0, 2, 0, 0, 0, 0, -4, 0, 1, 0);
}

static void facing_along_velocity(Play *play, void *context) {
    (void)context;
    PLACE(play, "positions", 0, 0, 0, 0, 5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    PLACE(play, "aims", 7, 0, 0, 7, 0, 0, 0, 0, 0, 0, 0, 2, NAN, 0, 0);
    PLACE(play, "sizes", 2, 4, 0, 1, 1, 0, 1, 1, 0, 1, 1, 0, 1, 1, 0);
    play_steps(play, 1, FRAME);
    look(play, (MoteCamera){.position = {0, 0, 5}});
    Output output = pack_floats(play, "velocity", MOTE_FORM_INSTANCED, AXES);
    assert_record(output, 0, 0, -2, 0, 4, 0, 0, 0, 0, 1);
    assert_record(output, 1, 0, -ROOT_HALF, -ROOT_HALF, 1, 0, 0, 0, -ROOT_HALF, ROOT_HALF);
    for (size_t without_direction = 2; without_direction < 5; without_direction++) {
        assert_record(output, without_direction, 1, 0, 0, 0, 1, 0, 0, 0, 1);
    }
    look(play, (MoteCamera){.position = {0, 0, 5}, .orthographic = true});
    assert_record(pack_floats(play, "velocity", MOTE_FORM_INSTANCED, AXES), 1, 0, -1, 0, 1, 0, 0, 0, 0, 1);
}

static void facing_along_an_axis(Play *play, void *context) {
    (void)context;
    PLACE(play, "positions", 0, 0, 0, 0, 0, 0, 0, 0, 0);
    PLACE(play, "aims", 0, -3, 0, -1, 0, 0, 0, 0, 0);
    PLACE(play, "sizes", 2, 4, 0, 2, 4, 0, 2, 4, 0);
    play_steps(play, 1, FRAME);
    Output output = pack_floats(play, "axis", MOTE_FORM_INSTANCED, AXES);
    assert_record(output, 0, 2, 0, 0, 0, 0, -4, 0, 1, 0);
    assert_record(output, 1, 0, 0, -2, 0, 4, 0, 1, 0, 0);
    assert_record(output, 2, 2, 0, 0, 0, 4, 0, 0, 0, 1);
}

static void flipbook_frames(Play *play, void *context) {
    (void)context;
    PLACE(play, "numbers", 2.25, 7.5, 8, 8003.75, -0.25, -1e-9, NAN, -INFINITY);
    play_set_all(play, "positions", (double[24]){0}, 24);
    play_steps(play, 1, FRAME);
    Output output = pack_floats(play, "camera", MOTE_FORM_INSTANCED,
                                "Flipbook.Frame Flipbook.Next Flipbook.Blend Flipbook.Wrapped");
    assert_record(output, 0, 2, 3, 0.25, 2.25);
    assert_record(output, 1, 7, 0, 0.5, 7.5);
    assert_record(output, 2, 0, 1, 0, 0);
    assert_record(output, 3, 3, 4, 0.75, 3.75);
    assert_record(output, 4, 7, 0, 0.75, 7.75);
    assert_record(output, 5, 7, 0, 1, 0);
    assert_record(output, 6, 0, 1, 0, 0);
    assert_record(output, 7, 0, 1, 0, 0);
}

static const char LOOPS[] = "user float rate = 6;\n"
                            "user int frames = 6;\n"
                            "emitter Flames {\n"
                            "    emitter_update { spawn(6); finish; }\n"
                            "    particle_spawn { Particles.Frame = Particles.ID; }\n"
                            "    particle_update { SubUVAnimation(frames: User.frames, rate: User.rate); }\n"
                            "    render sprites(material: \"plain\", flipbook: int2(4, 4)) { }\n"
                            "    render meshes(material: \"shifted\", flipbook: int2(4, 4)) { Render.Frame += 8; }\n"
                            "    render sprites(material: \"replaced\", flipbook: int2(4, 4)) { Render.Frame = 5.5; }\n"
                            "}\n";

static void looping_flipbooks(Play *play, void *context) {
    (void)context;
    static const struct { int frames, rate; } loops[] = {{6, 2}, {6, -2}, {3, 2}, {1, 2}, {8, -2}};
    const char *streams = "Flipbook.Frame Flipbook.Next Flipbook.Blend";
    for (size_t i = 0; i < COUNT(loops); i++) {
        int frames = loops[i].frames;
        play_restart(play, 0);
        play_set(play, "frames", frames);
        play_set(play, "rate", loops[i].rate);
        play_steps(play, 1, 0.25f);
        for (size_t first = 0; first < 6; first++) {
            int frame = ((int)first + frames - (loops[i].rate < 0)) % frames;
            int next = (frame + 1) % frames;
            assert_record(pack_floats(play, "plain", MOTE_FORM_INSTANCED, streams), first, frame, next, 0.5);
            assert_record(pack_floats(play, "shifted", MOTE_FORM_INSTANCED, streams), first, frame + 8, next + 8, 0.5);
            assert_record(pack_floats(play, "replaced", MOTE_FORM_INSTANCED, streams), first, 5, 6, 0.5);
        }
    }
    play_set(play, "rate", 0); // The first particle was on the last frame of its loop, and returns to frame 0.
    play_steps(play, 1, 0.25f);
    assert_record(pack_floats(play, "plain", MOTE_FORM_INSTANCED, streams), 0, 0, 1, 0);
}

START_TEST(a_loop_blends_from_its_last_frame_to_its_first) {
    play_on(configurations_main(), source_text(LOOPS), looping_flipbooks, NULL);
}
END_TEST

static void sprite_vertices(Play *play, void *context) {
    (void)context;
    PLACE(play, "positions", 0, 0, 0, 10, 20, 30);
    PLACE(play, "sizes", 1, 1, 0, 2, 4, 0);
    PLACE(play, "numbers", 0, 3.5);
    play_steps(play, 1, FRAME);
    Output output = pack_floats(play, "camera", MOTE_FORM_EXPANDED,
                                "Vertex.Position Vertex.Normal Vertex.UV Vertex.FrameUV Vertex.NextUV Frame");
    ck_assert_uint_eq(output.packed.particle_count, 2);
    ck_assert_uint_eq(output.packed.record_count, 8);
    assert_record(output, 4, 9, 18, 30, 0, 0, 1, 0, 1, 0.75, 0.5, 0, 1, 3.5);
    assert_record(output, 5, 11, 18, 30, 0, 0, 1, 1, 1, 1, 0.5, 0.25, 1, 3.5);
    assert_record(output, 6, 9, 22, 30, 0, 0, 1, 0, 0, 0.75, 0, 0, 0.5, 3.5);
    assert_record(output, 7, 11, 22, 30, 0, 0, 1, 1, 0, 1, 0, 0.25, 0.5, 3.5);
    assert_indices(output, (uint32_t[]){0, 1, 2, 2, 1, 3, 4, 5, 6, 6, 5, 7}, 12);

    MotePackDesc desc = pack_desc(play, "camera");
    desc.layout = &(MoteRecordLayout){.form = MOTE_FORM_EXPANDED};
    desc.short_indices = true;
    desc.first_vertex = 65528;
    const uint16_t last[] = {65532, 65533, 65534, 65534, 65533, 65535};
    ck_assert_mem_eq(pack_bytes(play, desc).indices + sizeof last, last, sizeof last);
    MoteError error;
    desc.first_vertex++;
    assert_refused(mote_world_pack(play->world, &desc, NULL, &error), MOTE_ERROR_LIMIT, "short indices end at 65535");
}

// Meshes

static void mesh_vertices(Play *play, void *context) {
    (void)context;
    PLACE(play, "positions", 10, 20, 30, 0, 0, 0);
    PLACE(play, "sizes", 1, 2, 2, 1, 1, 1);
    PLACE(play, "turns", 2, 2, 2, 2, 0, 0, 0, 0); // The first turns X to Y, Y to Z and Z to X. The second is no turn.
    play_steps(play, 1, FRAME);
    Output output = pack_floats(play, "wedge", MOTE_FORM_EXPANDED, "Vertex.Position Vertex.Normal Vertex.UV");
    assert_record(output, 0, 10, 20, 30, 1, 0, 0, 0, 1);
    assert_record(output, 1, 10, 21, 30, 1, 0, 0, 1, 1);
    assert_record(output, 2, 10, 20, 32, 1, 0, 0, 0, 0);
    // The normal of the scaled plane x + y / 2 - z / 2 = 1.
    assert_record(output, 4, 8, 20, 30, -1 / sqrt(6), 2 / sqrt(6), 1 / sqrt(6), 1, 1);
    assert_record(output, 10, 0, 0, -1);
    assert_indices(output, (uint32_t[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, 12);
}

static void meshes_of_different_sizes(Play *play, void *context) {
    (void)context;
    PLACE(play, "positions", 5, 0, 0);
    play_add_instance(play, 1);
    MoteTriangle triangles[3] = {[2] = {.positions = {{0, 0, 7}, {1, 0, 7}, {0, 1, 7}}}};
    uint32_t table = mote_effect_find_table(play->effect, "Wedge");
    MoteError error;
    assert_done(mote_instance_set_asset(play->world, play->instance, table, (uint32_t[]){3, 1, 1}, triangles, &error));
    play_steps(play, 1, FRAME);
    Output output = pack_floats(play, "wedge", MOTE_FORM_EXPANDED, "Vertex.Position Instance.Index");
    ck_assert_uint_eq(output.packed.record_count, 18);
    assert_record(output, 1, 6, 0, 0, 0);
    for (size_t spare = 6; spare < 9; spare++) {
        assert_record(output, spare, 5, 0, 0, 0);
    }
    assert_record(output, 16, 1, 0, 7, 1);
}

static void the_cube(Play *play, void *context) {
    (void)context;
    play_steps(play, 1, FRAME);
    Output output = pack_floats(play, "cube", MOTE_FORM_EXPANDED, "Vertex.Position Vertex.Normal");
    ck_assert_uint_eq(output.packed.index_count, 36);
    double areas[3][2] = {{0}};
    for (size_t vertex = 0; vertex < 36; vertex++) {
        Vector twice_area = times(output_triangle_area(output, vertex / 3), 2);
        ck_assert(length(minus(twice_area, output_vector(output, vertex, 3))) == 0);
        for (size_t axis = 0; axis < 3; axis++) {
            double normal = output_float(output, vertex, 3 + axis);
            double position = output_float(output, vertex, axis);
            ck_assert(fabs(position) == 0.5 && normal * position >= 0);
            areas[axis][normal > 0] += fabs(normal) / 6;
        }
    }
    for (size_t face = 0; face < 6; face++) {
        ck_assert_double_eq_tol(areas[face / 2][face % 2], 1, 1e-9);
    }
}

// Ribbons

static void ribbon_vertices(Play *play, void *context) {
    (void)context;
    PLACE(play, "positions", 0, 0, 0, 9, 9, 9, 1, 0, 0, 1, 1, 0);
    PLACE(play, "keys", 4, -4, 4, 4);
    PLACE(play, "sizes", 2, 9, 0, 2, 9, 0, 2, 9, 0, 4, 9, 0);
    play_steps(play, 1, FRAME);
    look(play, (MoteCamera){.orthographic = true});
    Output output = pack_floats(play, "ribbons", MOTE_FORM_INSTANCED, "Index U Twice Ribbon.Joined " AXES);
    assert_record(output, 0, 1, 0, 0, 0, 0, 0, 0);
    assert_record(output, 1, 0, 0, 0, 1, 0, -2, 0, 1, 0, 0, 0, 0, 1);
    // The corner is mitred, so its side spans the full width of both legs.
    assert_record(output, 2, 2, 0.5, 1, 1, 2, -2, 0, ROOT_HALF, ROOT_HALF, 0, 0, 0, 1);
    assert_record(output, 3, 3, 1, 2, 0, 4, 0, 0, 0, 1, 0, 0, 0, 1);

    output = pack_floats(play, "ribbons", MOTE_FORM_EXPANDED, "Vertex.Position Vertex.UV");
    assert_record(output, 2, 0, 1, 0, 0, 0);
    assert_record(output, 3, 0, -1, 0, 0, 1);
    assert_record(output, 6, -1, 1, 0, 1, 0);
    assert_record(output, 7, 3, 1, 0, 1, 1);
    assert_indices(output, (uint32_t[]){0, 0, 0, 0, 0, 0, 2, 3, 4, 4, 3, 5, 4, 5, 6, 6, 5, 7, 6, 6, 6, 6, 6, 6}, 24);
    ck_assert_double_eq_tol(output_triangle_area(output, 3).z, 2, 1e-5); // The leg is just long enough for its mitre.
}

// Both forms

// Expanding each instanced record as a vertex shader would must give the expanded vertices, including custom streams.
static void forms_agree(Play *play, void *context) {
    (void)context;
    play_steps(play, 8, FRAME);
    look(play, (MoteCamera){.position = {3, 4, 9}, .forward = {-1, -1, -3}});
    Output instanced = pack_floats(play, "plain", MOTE_FORM_INSTANCED, "Position Transform.X Transform.Y Noise");
    size_t count = instanced.packed.record_count;
    ck_assert_uint_gt(count, 30);
    float(*records)[12] = memcpy(malloc(count * sizeof *records), instanced.records, count * sizeof *records);
    Output expanded = pack_floats(play, "plain", MOTE_FORM_EXPANDED, "Vertex.Position Noise");
    for (size_t vertex = 0; vertex < 4 * count; vertex++) {
        const float *record = records[vertex / 4];
        double x = vertex % 2 == 0 ? -0.5 : 0.5;
        double y = vertex % 4 < 2 ? -0.5 : 0.5;
        assert_record(expanded, vertex, record[0] + x * record[3] + y * record[6],
                      record[1] + x * record[4] + y * record[7], record[2] + x * record[5] + y * record[8], record[9],
                      record[10], record[11]);
    }
    free(records);
}

START_TEST(instanced_and_expanded_sprites_have_the_same_corners) {
    play_everywhere(lively_source(), forms_agree, NULL);
}
END_TEST

static Scenario *const SCENARIOS[] = {
    facing_the_camera, facing_along_velocity, facing_along_an_axis,      flipbook_frames,
    sprite_vertices,   mesh_vertices,         meshes_of_different_sizes, the_cube,
    ribbon_vertices,
};

START_TEST(derived_streams_have_the_expected_values) {
    play_on(configurations_main(), placed_source(), SCENARIOS[_i], NULL);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, derived_streams_have_the_expected_values, 0, (int)COUNT(SCENARIOS));
    tcase_add_test(tests, a_loop_blends_from_its_last_frame_to_its_first);
    tcase_add_test(tests, instanced_and_expanded_sprites_have_the_same_corners);
}
