// Tests the streams of lights and decals against arithmetic, and their place in bounds and in draw lists.
#include <xxhash.h>

#include "mote/interpolation.h"
#include "tests/runtime/streams/scene.h"

enum { OWNED = 40, POSES = 12 };
#define HALF_TURN 3.14159265358979

static MoteCompileDesc volumes_source(void) {
    return source_file(MOTE_SOURCE_DIR "/tests/runtime/streams/volumes.mote");
}

static Output pack(Play *play, const char *material, const char *streams) {
    return pack_floats(play, material, MOTE_FORM_INSTANCED, streams);
}

#define assert_near(actual, expected)                                                                                  \
    ck_assert_double_le(length(minus(actual, expected)), 2e-4 * (1 + length(expected)))

// Defaults

// A decal that faces +X has its width along -Z, and its height along +Y.
static void check_defaults(Play *play, void *context) {
    (void)context;
    play_steps(play, 1, FRAME);
    assert_record(pack(play, "lights", ""), 0, 1, 2, 3, 4, 0.5, 0.25, 2, 0.75, 5, 0, 0, HALF_TURN, HALF_TURN);
    assert_record(pack(play, "lights", "Transform.Columns Flipbook.Frame"), 0, 0, 0, -8, 0, 8, 0, 8, 0, 0, 1, 2, 3, 0);
    assert_record(pack(play, "decals", ""), 0, 1, 2, 3, 4, 2, 4, 0, 5, 0, 0, 0.5, 0.25, 2, 0.75, 6.25);
    assert_record(pack(play, "decals", "Transform.Columns"), 0, 0, 0, -4, 0, 2, 0, 4, 0, 0, 1, 2, 3);
    assert_record(pack(play, "decals", "WorldToDecal.Rows"), 0, 0, 0, -0.25, 0.75, 0, 0.5, 0, -1, 0.25, 0, 0, -0.25);
    assert_record(pack(play, "decals", "WorldToDecal.Columns"), 0, 0, 0, 0.25, 0, 0.5, 0, -0.25, 0, 0, 0.75, -1, -0.25);
    assert_record(pack(play, "decals", "Decal.Orientation Decal.Scale"), 0, 0, sqrt(0.5), 0, sqrt(0.5), 4, 2, 4);
    assert_record(pack(play, "decals", "Decal.Rect Decal.NextRect Flipbook.Blend"), 0, 0.5, 0.5, 0.25, 0.5, 0.75, 0.5,
                  0.25, 0.5, 0.25);
    assert_record(pack(play, "flat decals", "WorldToDecal.Z"), 0, 0, 0, 0, 1);

    Output far_first = pack(play, "far lights", "Position.z");
    ck_assert_uint_eq(far_first.packed.record_count, 2);
    assert_record(far_first, 0, 1);
    assert_record(far_first, 1, 3);
}

START_TEST(streams_start_from_the_attributes) {
    play_on(configurations_main(), volumes_source(), check_defaults, NULL);
}
END_TEST

START_TEST(what_a_kind_does_not_have_is_refused) {
    MoteError error;
    Play play = play_begin(volumes_source(), configuration_fastest());
    MoteRecordLayout layout = {&(MoteField){.stream = "Position"}, 1, .form = MOTE_FORM_EXPANDED};
    for (uint32_t renderer = 0; renderer < 2; renderer++) {
        MotePackDesc desc = {play.effect, renderer, .layout = &layout};
        assert_refused(mote_world_measure_pack(play.world, &desc, NULL, &error), MOTE_ERROR_ARGUMENT,
                       "of Placed has no vertices");
    }
    layout = (MoteRecordLayout){&(MoteField){.stream = "Decal.Rect"}, .field_count = 1};
    assert_refused(mote_world_measure_pack(play.world, &(MotePackDesc){play.effect, .layout = &layout}, NULL, &error),
                   MOTE_ERROR_ARGUMENT, "'render lights' of Placed has no stream 'Decal.Rect'");
    play_end(&play);
}
END_TEST

// Owners

static Vector rotate(Vector xyz, double w, Vector a) {
    return plus(a, times(cross(xyz, plus(cross(xyz, a), times(a, w))), 2 / (dot(xyz, xyz) + w * w)));
}

static Vector from_owner(const MotePose *pose, Vector a) {
    Vector scaled = {a.x * pose->scale[0], a.y * pose->scale[1], a.z * pose->scale[2]};
    return rotate(vector_of(pose->rotation), pose->rotation[3], scaled);
}

static Vector row_of(Values values, size_t row) {
    const double *at = values.at + row * values.width;
    return (Vector){at[0], at[1], values.width > 2 ? at[2] : 0};
}

// The words of DECAL_STREAMS.
#define DECAL_STREAMS "Transform.Columns WorldToDecal.Rows Decal.Orientation Decal.Scale Size Depth"
enum { ORIGIN = 9, INVERSE = 12, ORIENTATION = 24, SCALE = 28, SIZE = 31 };

// Both the inverse and the orientation with its scale must say what the transform says.
static void check_decal(Output decals, size_t i) {
    Vector origin = output_vector(decals, i, ORIGIN);
    Vector xyz = output_vector(decals, i, ORIENTATION);
    double w = output_float(decals, i, ORIENTATION + 3);
    ck_assert_double_eq_tol(dot(xyz, xyz) + w * w, 1, 1e-5);
    for (size_t axis = 0; axis < 3; axis++) {
        Vector own = {axis == 0, axis == 1, axis == 2};
        Vector edge = output_vector(decals, i, 3 * axis);
        assert_near(times(rotate(xyz, w, own), output_float(decals, i, SCALE + axis)), edge);
        ck_assert_double_eq_tol(output_float(decals, i, SIZE + axis), length(edge), 1e-4);
        for (size_t row = 0; length(edge) > 0.01 && row < 3; row++) {
            double place = dot(output_vector(decals, i, INVERSE + 4 * row), plus(origin, edge)) +
                           output_float(decals, i, INVERSE + 4 * row + 3);
            ck_assert(output_float(decals, i, SIZE + row) < 0.01 || fabs(place - (row == axis)) < 2e-3);
        }
    }
}

static void check_under_pose(Play *play, const MotePose *pose) {
    Values places = play_read(play, "Owned", "Position");
    Values sizes = play_read(play, "Owned", "Size");
    Values axes = play_read(play, "Owned", "Axis");
    double largest = fmaxf(fabsf(pose->scale[0]), fmaxf(fabsf(pose->scale[1]), fabsf(pose->scale[2])));
    Output lights = pack(play, "owned lights", "Position Radius Axis");
    for (size_t i = 0; i < OWNED; i++) {
        assert_near(output_vector(lights, i, 0), plus(vector_of(pose->position), from_owner(pose, row_of(places, i))));
        ck_assert_double_eq_tol(output_float(lights, i, 3), row_of(sizes, i).x * largest, 1e-5);
        assert_near(output_vector(lights, i, 4), from_owner(pose, row_of(axes, i)));
    }
    Vector sprites[OWNED][3];
    Output output = pack(play, "owned sprites", "Transform.Columns");
    for (size_t i = 0; i < (size_t)3 * OWNED; i++) {
        sprites[i / 3][i % 3] = output_vector(output, i / 3, 3 * (i % 3));
    }
    output = pack(play, "owned decals", DECAL_STREAMS);
    for (size_t i = 0; i < OWNED; i++) {
        // The box reaches as far from its plane as the owner takes the front of the unscaled box.
        Vector front = from_owner(pose, times(unit(row_of(axes, i)), row_of(sizes, i).x));
        assert_near(output_vector(output, i, 0), sprites[i][0]);
        assert_near(output_vector(output, i, 3), sprites[i][1]);
        assert_near(output_vector(output, i, 6), times(sprites[i][2], dot(front, sprites[i][2])));
        check_decal(output, i);
    }
}

static void check_owners(Play *play, void *context) {
    uint64_t *expected = context;
    uint64_t hash = 0;
    Dice dice = {3};
    play_steps(play, 1, FRAME);
    for (int i = 0; i < POSES; i++) {
        MotePose pose = random_pose(&dice);
        mote_instance_set_pose(play->world, play->instance, &pose);
        check_under_pose(play, &pose);
        Output decals = pack(play, "owned decals", DECAL_STREAMS " Axis Decal.NextRect");
        hash = XXH3_64bits_withSeed(decals.records, decals.packed.records_size, hash);
    }
    *expected = *expected ? *expected : hash;
    ck_assert_msg(hash == *expected, "%s packs other bytes than the reference", play->name);
}

START_TEST(lights_and_decals_follow_any_owner_with_the_same_bytes_everywhere) {
    play_everywhere(volumes_source(), check_owners, &(uint64_t){0});
}
END_TEST

// Bounds and views

static const char LAMP[] = "emitter Lamp {\n"
                           "    emitter_update { if (Engine.Step == 1) spawn(1); }\n"
                           "    particle_update { Particles.Position.x += 1; }\n"
                           "    render lights { Render.Radius = 3; }\n"
                           "    render sprites { Render.Size = 0; }\n"
                           "}\n";

START_TEST(bounds_reach_a_lights_radius_and_a_decals_corners) {
    static const char DECAL[] = "emitter A { emitter_update { spawn(1); } particle_spawn { Particles.Position.x = 1; }"
                                "render decals { Render.Size = float2(2, 4); Render.Depth = 4; } }";
    Play play = play_begin(source_text(_i ? DECAL : LAMP), configuration_fastest());
    play_steps(&play, 1, FRAME);
    MoteBounds bounds;
    ck_assert(mote_instance_bounds(play.world, play.instance, &bounds, NULL));
    assert_near(vector_of(bounds.min), ((Vector){-2, -3, -3}));
    assert_near(vector_of(bounds.max), ((Vector){4, 3, 3}));
    play_end(&play);
}
END_TEST

START_TEST(a_light_is_interpolated_and_is_culled_only_beyond_its_radius) {
    MoteError error;
    Play play = play_begin(source_text(LAMP), configuration_fastest());
    MoteDrawList *list = mote_draw_list_create(NULL, NULL);
    mote_world_set_interpolation(play.world, MOTE_INTERPOLATE_PARTICLES);
    play_steps(&play, 2, FRAME);
    mote_world_set_blend(play.world, 0.25f);
    MoteView view = {.all_instances = true, .interpolate = true, .frustum.planes[0] = {1, 0, 0, -4.2f}};
    assert_done(mote_world_pack_view(play.world, &view, list, &error));
    ck_assert(list->batch_count == 1 && list->light_batch_count == 1 && list->decal_batch_count == 0);
    assert_record(batch_output(list->light_batches), 0, 1.25, 0, 0, 3);
    view.frustum.planes[0][3] = -4.3f;
    assert_done(mote_world_pack_view(play.world, &view, list, &error));
    ck_assert(list->batch_count == 0 && list->light_batch_count == 0);
    mote_draw_list_destroy(list);
    play_end(&play);
}
END_TEST

// The host is left-handed, with Y to the right, Z up and X forward, in centimetres. The decal looks along Mote's -X,
// which is a quarter turn from the host's forward toward its -Y.
START_TEST(a_view_lists_them_apart_in_their_own_layouts_and_in_the_hosts_space) {
    MoteError error;
    Play play = play_begin(volumes_source(), configuration_fastest());
    MoteDrawList *list = mote_draw_list_create(NULL, NULL);
    play_steps(&play, 1, FRAME);
    const MoteField vertex[] = {{.stream = "Vertex.Position"}};
    const MoteField decal[] = {{.stream = "Depth"},
                               {.stream = "Transform.Z"},
                               {.stream = "Decal.Orientation"},
                               {.stream = "Decal.Scale"},
                               {.stream = "WorldToDecal.X"}};
    MoteView view = {.space = {MOTE_PLUS_Y, MOTE_PLUS_Z, MOTE_PLUS_X, .units_per_metre = 100},
                     .all_instances = true,
                     .layout = &(MoteRecordLayout){vertex, 1, .form = MOTE_FORM_EXPANDED},
                     .decal_layout = &(MoteRecordLayout){decal, .field_count = COUNT(decal)}};
    assert_done(mote_world_pack_view(play.world, &view, list, &error));
    ck_assert(list->batch_count == 1 && list->light_batch_count == 3 && list->decal_batch_count == 3);
    for (uint32_t i = 0; i < 3; i++) {
        ck_assert(list->light_batches[i].renderer == 2 * i && list->decal_batches[i].renderer == 2 * i + 1);
    }
    assert_record(batch_output(list->light_batches), 0, -300, 100, 200, 400, 0.5, 0.25, 2, 0.75, 0, 5, 0, HALF_TURN);
    assert_record(batch_output(list->decal_batches), 0, 400, 0, 400, 0, 0, 0, -sqrt(0.5), sqrt(0.5), 400, 400, 200,
                  0.0025, 0, 0, 0.75);
    mote_draw_list_destroy(list);
    play_end(&play);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, streams_start_from_the_attributes);
    tcase_add_test(tests, what_a_kind_does_not_have_is_refused);
    tcase_add_test(tests, lights_and_decals_follow_any_owner_with_the_same_bytes_everywhere);
    tcase_add_loop_test(tests, bounds_reach_a_lights_radius_and_a_decals_corners, 0, 2);
    tcase_add_test(tests, a_light_is_interpolated_and_is_culled_only_beyond_its_radius);
    tcase_add_test(tests, a_view_lists_them_apart_in_their_own_layouts_and_in_the_hosts_space);
}
