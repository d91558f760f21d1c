// Render.Visible drops records. Each renderer here has a twin that draws everything, and what it packs must be its
// twin's records without the invisible ones.
#include "tests/runtime/streams/kit.h"

#define TWINS(kind, settings, body)                                                                                    \
    "    render " kind "(" settings ") { " body " bool Render.Shown = Particles.Shown; }\n"                            \
    "    render " kind "(" settings ") { " body " Render.Visible = Particles.Shown; }\n"

static const char TWINNED[] =
    "user float odds = 0.6;\n"
    "emitter A(capacity: 2000) {\n"
    "    emitter_update { spawn_rate(30 * Engine.Seed); spawn(Engine.Seed / 2); }\n"
    "    particle_spawn {\n"
    "        Particles.Position = round(random(float3(-4), float3(4)));\n"
    "        Particles.Scale.x = random(-1, 1);\n"
    "        bool Particles.Shown = true;\n"
    "    }\n"
    "    particle_update { Particles.Shown = random() < User.odds; if (random() < 0.02) kill; }\n" TWINS("sprites", "",
                                                                                                         "")
        TWINS("sprites", "sort: depth", "Render.Size = Engine.ExecIndex;") TWINS("meshes", "sort: age", "")
    // This program is long enough to be sliced, and computes its visibility.
    "    render sprites { bool Render.Shown = Particles.ID % 3 == 1; }\n"
    "    render sprites { Render.Color.rgb = curl_noise(Render.Position) + curl_noise(2 * Render.Position);\n"
    "                     Render.Visible = Particles.ID % 3 == 1; }\n"
    "}\n";

static void check_twins(Play *play, uint32_t renderer, MoteForm form) {
    MoteField fields[] = {
        {.stream = "Shown"}, {.stream = form ? "Vertex.Position" : "Transform.Columns"}, {.stream = "Instance.Index"}};
    const MoteRecordLayout layout = {fields, COUNT(fields), .form = form};
    Output all = pack_bytes(play, (MotePackDesc){play->effect, renderer, .layout = &layout});
    size_t vertices = all.packed.record_count / all.packed.particle_count;
    size_t indices = all.packed.index_count / all.packed.particle_count;
    size_t size = vertices * all.packed.stride;
    unsigned char *records = malloc(all.packed.records_size);
    uint32_t *triangles = malloc(all.packed.indices_size + 1);
    size_t shown = 0;
    for (size_t i = 0; i < all.packed.particle_count; i++) {
        memcpy(records + shown * size, all.records + i * size, size);
        for (size_t k = 0; k < indices; k++) {
            triangles[shown * indices + k] = output_index(all, i * indices + k) - (uint32_t)((i - shown) * vertices);
        }
        shown += output_float(all, i * vertices, 0) != 0;
    }
    fields[0].stream = "Visible";
    Output some = pack_bytes(play, (MotePackDesc){play->effect, renderer + 1, .layout = &layout});
    ck_assert_uint_eq(some.packed.particle_count, shown);
    ck_assert(some.packed.record_count == shown * vertices && some.packed.index_count == shown * indices);
    ck_assert_msg(memcmp(some.records, records, shown * size) == 0 &&
                      memcmp(some.indices, triangles, shown * indices * sizeof *triangles) == 0,
                  "renderer %u in form %d on %s", renderer, (int)form, play->name);
    free(records);
    free(triangles);
}

static void check_all_twins(Play *play, void *context) {
    (void)context;
    static const uint32_t counts[] = {3, 600, 40};
    static const double odds[] = {0.6, 0, 1};
    MoteInstance instances[COUNT(counts)];
    for (size_t i = 0; i < COUNT(counts); i++) {
        instances[i] = world_add(play->world, play->effect, counts[i]);
    }
    for (size_t step = 0; step < COUNT(odds); step++) {
        for (size_t i = 0; i < COUNT(counts); i++) {
            play->instance = instances[i];
            play_set(play, "odds", odds[step]);
        }
        play_steps(play, 1, FRAME);
        for (uint32_t renderer = 0; renderer < 8; renderer += 2) {
            check_twins(play, renderer, MOTE_FORM_INSTANCED);
            check_twins(play, renderer, step == 0 ? MOTE_FORM_EXPANDED : MOTE_FORM_INSTANCED);
        }
    }
}

START_TEST(invisible_sprites_and_meshes_are_dropped) {
    play_on(configurations_main(), source_text(TWINNED), check_all_twins, NULL);
}
END_TEST

static const char GAPS[] =
    "emitter A {\n"
    "    emitter_update { spawn(9); }\n"
    "    particle_spawn { Particles.Position = float3(Particles.ID, 0, Particles.ID < 4 ? -1 : -5); Particles.Size = "
    "2; }\n"
    "    render ribbons(material: \"gaps\") { Render.Visible = Particles.ID != 0 && Particles.ID != 3 && Particles.ID "
    "!= 7; }\n"
    "    render ribbons(material: \"far\", sort: depth) { Render.Visible = Particles.ID != 3; }\n"
    "    render sprites(material: \"never\") { Render.Visible = false; }\n"
    "    render sprites(material: \"own\") { int Render.Visible = 0; }\n"
    "}\n";

static void check_gaps(Play *play, void *context) {
    (void)context;
    play_steps(play, 1, FRAME);
    Output points = pack_floats(play, "gaps", MOTE_FORM_INSTANCED, "Position.x U Ribbon.Joined");
    static const double expected[][3] = {{1, 0.125, 1}, {2, 0.25, 0}, {4, 0.5, 1},
                                         {5, 0.625, 1}, {6, 0.75, 0}, {8, 1, 0}};
    ck_assert_uint_eq(points.packed.record_count, COUNT(expected));
    for (size_t i = 0; i < COUNT(expected); i++) {
        assert_floats(__LINE__, points, i, expected[i], 3);
    }
    // Three legs are left, each 1 long and 2 wide.
    ck_assert(mote_world_set_camera(play->world, &(MoteCamera){.orthographic = true}));
    Output vertices = pack_floats(play, "gaps", MOTE_FORM_EXPANDED, "Vertex.Position");
    double area = 0;
    for (size_t i = 0; i < vertices.packed.index_count / 3; i++) {
        area += output_triangle_area(vertices, i).z;
    }
    ck_assert_double_eq_tol(area, 6, 1e-5);

    static const double far_first[] = {4, 5, 6, 7, 8, 0, 1, 2};
    points = pack_floats(play, "far", MOTE_FORM_INSTANCED, "Position.x");
    for (size_t i = 0; i < COUNT(far_first); i++) {
        assert_record(points, i, far_first[i]);
    }
    ck_assert_uint_eq(pack_bytes(play, pack_desc(play, "never")).packed.record_count, 0);
    ck_assert_uint_eq(pack_bytes(play, pack_desc(play, "own")).packed.record_count, 9);
}

START_TEST(an_invisible_point_cuts_its_ribbon) { play_everywhere(source_text(GAPS), check_gaps, NULL); }
END_TEST

START_TEST(measuring_is_an_upper_bound_and_a_buffer_need_hold_only_what_is_drawn) {
    MoteError error;
    MotePacked packed;
    Play play = play_begin(source_text(GAPS), configuration_fastest());
    play_steps(&play, 1, FRAME);
    float xs[6] = {0};
    const MoteRecordLayout layout = {&(MoteField){.stream = "Position.x"}, .field_count = 1};
    MotePackDesc desc = {play.effect, 0, &layout, .records = {.memory = xs, .size = sizeof xs - 1}};
    assert_done(mote_world_measure_pack(play.world, &desc, &packed, &error));
    ck_assert_uint_eq(packed.record_count, 9);
    assert_refused(mote_world_pack(play.world, &desc, &packed, &error), MOTE_ERROR_ARGUMENT, "need 24 bytes");
    ck_assert(packed.records_size == sizeof xs && xs[0] == 0);
    ck_assert_uint_eq(mote_instance_pack(play.world, play.instance, 0, &layout, xs, sizeof xs, &error), 6);
    ck_assert(xs[5] == 8);
    play_end(&play);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, invisible_sprites_and_meshes_are_dropped);
    tcase_add_test(tests, an_invisible_point_cuts_its_ribbon);
    tcase_add_test(tests, measuring_is_an_upper_bound_and_a_buffer_need_hold_only_what_is_drawn);
}
