// Frustums, and the conversion of a view to the host's axes, handedness and unit.
#include "tests/runtime/streams/scene.h"

enum { SPACES = 48 };

static void assert_near(Vector got, Vector expected, double size, const char *what) {
    if (!(length(minus(got, expected)) <= 2e-4 * size)) {
        ck_abort_msg("%s is (%g, %g, %g), not (%g, %g, %g)", what, got.x, got.y, got.z, expected.x, expected.y,
                     expected.z);
    }
}

static void store(float xyz[3], Vector a) {
    xyz[0] = (float)a.x;
    xyz[1] = (float)a.y;
    xyz[2] = (float)a.z;
}

// Spaces

static MoteHostSpace space_number(int number) {
    int right = number % 3;
    int up = (right + 1 + number / 3 % 2) % 3;
    int signs = number / 6;
    return (MoteHostSpace){(MoteDirection)(MOTE_PLUS_X + 2 * right + signs % 2),
                           (MoteDirection)(MOTE_PLUS_X + 2 * up + signs / 2 % 2),
                           (MoteDirection)(MOTE_PLUS_X + 2 * (3 - right - up) + signs / 4),
                           .units_per_metre = number % 5 == 0 ? 1 : 0.25f * (float)(1 << number % 9),
                           .winding = (MoteWinding)(number / 2 % 3)};
}

static Vector direction_of(MoteDirection direction) {
    static const Vector all[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    return all[direction - MOTE_PLUS_X];
}

static Vector turn_to_host(const MoteHostSpace *space, Vector a) {
    return plus(plus(times(direction_of(space->right), a.x), times(direction_of(space->up), a.y)),
                times(direction_of(space->forward), -a.z));
}

static Vector to_host(const MoteHostSpace *space, Vector a) {
    return times(turn_to_host(space, a), space->units_per_metre);
}

// Returns 1 if the cross product of a front's edges points along its normal, and -1 if against it.
static double winding_sign(const MoteHostSpace *space) {
    double handedness = -dot(cross(direction_of(space->right), direction_of(space->up)), direction_of(space->forward));
    return space->winding == MOTE_WINDING_DEFAULT     ? 1
           : space->winding == MOTE_WINDING_CLOCKWISE ? -handedness
                                                      : handedness;
}

static Vector rotate(Vector xyz, double w, Vector a) {
    return plus(a, times(cross(xyz, plus(cross(xyz, a), times(a, w))), 2));
}

// The units are powers of two, so both views have exactly the same camera, culling and order.
static MoteView view_in(const MoteHostSpace *space, MoteView view, float *host_depth) {
    store(view.camera.position, to_host(space, vector_of(view.camera.position)));
    store(view.camera.forward, turn_to_host(space, vector_of(view.camera.forward)));
    store(view.camera.up, turn_to_host(space, vector_of(view.camera.up)));
    store(view.frustum.planes[0], turn_to_host(space, vector_of(view.frustum.planes[0])));
    view.frustum.planes[0][3] *= space->units_per_metre;
    view.depth_tolerance *= space->units_per_metre;
    *host_depth = view.host_depths[0] * space->units_per_metre;
    view.host_depths = host_depth;
    view.space = *space;
    return view;
}

enum { VERTEX = 0, NORMAL = 3, AXES = 6, ORIGIN = 15, POSITION = 18, HEIGHT = 21, OTHERS = 22 };

static void choose_layout(void *context, const MoteEffect *effect, uint32_t renderer, MoteDrawStyle *style) {
#define COMMON                                                                                                         \
    {.stream = "Vertex.Position"}, {.stream = "Vertex.Normal"}, {.stream = "Transform.Columns"},                       \
        {.stream = "Position"}, {                                                                                      \
        .stream = "Position.y"                                                                                         \
    }
    static const MoteField flat[] = {COMMON, {.stream = "Size"}, {.stream = "Velocity"}, {.stream = "Axis"}};
    static const MoteField solid[] = {COMMON, {.stream = "Scale"}, {.stream = "Orientation"}};
    static const MoteRecordLayout layouts[] = {[MOTE_RENDER_SPRITES] = {flat, 8, .form = MOTE_FORM_EXPANDED},
                                               [MOTE_RENDER_MESHES] = {solid, 7, .form = MOTE_FORM_EXPANDED},
                                               [MOTE_RENDER_RIBBONS] = {flat, 6, .form = MOTE_FORM_EXPANDED}};
    (void)context;
    style->layout = &layouts[mote_effect_renderer(effect, renderer)->kind];
}

static Vector by_axes(Output output, size_t record, Vector a) {
    return plus(
        plus(times(output_vector(output, record, AXES), a.x), times(output_vector(output, record, AXES + 3), a.y)),
        times(output_vector(output, record, AXES + 6), a.z));
}

static Vector by_scale_and_orientation(Output output, size_t record, Vector a) {
    Vector scale = output_vector(output, record, OTHERS);
    return rotate(output_vector(output, record, OTHERS + 3), output_float(output, record, OTHERS + 6),
                  (Vector){a.x * scale.x, a.y * scale.y, a.z * scale.z});
}

static void check_record(const MoteHostSpace *space, MoteRendererKind kind, Output own, Output host, size_t i) {
    double unit = space->units_per_metre;
#define SAME(word, factor)                                                                                             \
    assert_near(output_vector(host, i, word), times(turn_to_host(space, output_vector(own, i, word)), factor), factor, \
                #word)
    SAME(VERTEX, unit);
    SAME(NORMAL, 1);
    SAME(ORIGIN, unit);
    SAME(POSITION, unit);
    assert_near((Vector){.x = output_float(host, i, HEIGHT)}, (Vector){.x = output_float(host, i, POSITION + 1)}, 0,
                "a swizzle");
    if (kind == MOTE_RENDER_MESHES) { // Either form takes a point of the converted mesh to the converted place.
        Vector point = {0.3, -0.5, 0.9};
        assert_near(by_axes(host, i, to_host(space, point)), to_host(space, by_axes(own, i, point)), unit, "a matrix");
        assert_near(by_scale_and_orientation(host, i, to_host(space, point)),
                    to_host(space, by_scale_and_orientation(own, i, point)), unit, "a scale and orientation");
        return;
    }
    SAME(AXES, unit);
    SAME(AXES + 3, kind == MOTE_RENDER_SPRITES ? unit : 1);
    SAME(AXES + 6, 1);
    assert_near((Vector){output_float(host, i, OTHERS), output_float(host, i, OTHERS + 1), 0},
                times((Vector){output_float(own, i, OTHERS), output_float(own, i, OTHERS + 1), 0}, unit), unit, "Size");
    if (kind == MOTE_RENDER_SPRITES) {
        SAME(OTHERS + 2, unit);
        SAME(OTHERS + 5, 1);
    }
}

static void check_batch(const MoteHostSpace *space, const MoteDrawBatch *own, const MoteDrawBatch *host) {
    if (own->effect != host->effect || own->renderer != host->renderer || own->record_count != host->record_count) {
        ck_abort_msg("the batches differ");
    }
    for (size_t i = 0; i < own->record_count; i++) {
        check_record(space, mote_effect_renderer(own->effect, own->renderer)->kind, batch_output(own),
                     batch_output(host), i);
    }
    double square = (double)space->units_per_metre * space->units_per_metre;
    for (size_t i = 0; i < own->index_count / 3; i++) {
        Vector area = turn_to_host(space, output_triangle_area(batch_output(own), i));
        assert_near(output_triangle_area(batch_output(host), i), times(area, square * winding_sign(space)), square,
                    "a front");
    }
}

START_TEST(a_view_is_the_same_in_every_space) {
    Scene scene = scene_begin(configuration_fastest(), NULL);
    Scene converted = {.world = scene.world, .list = mote_draw_list_create(NULL, NULL)};
    Dice dice = {5};
    for (int number = 0; number < SPACES; number++) {
        MoteHostSpace space = space_number(number);
        MoteView view = {random_camera(&dice),
                         {{{0.5f, -1, 0.25f, -4}}},
                         .all_instances = true,
                         .choose_style = choose_layout,
                         .order = (MoteDrawOrder)dice_below(&dice, 3),
                         .depth_tolerance = 2,
                         .host_depths = &(float){1.5f},
                         .host_depth_count = 1};
        const MoteDrawList *own = scene_pack(&scene, &view);
        float host_depth = 0;
        view = view_in(&space, view, &host_depth);
        const MoteDrawList *host = scene_pack(&converted, &view);
        ck_assert(own->instance_count < SCENE_INSTANCES && own->batch_count >= SCENE_RENDERERS);
        ck_assert(own->instance_count == host->instance_count && own->batch_count == host->batch_count);
        for (size_t i = 0; i < own->batch_count; i++) {
            check_batch(&space, &own->batches[i], &host->batches[i]);
        }
    }
    mote_draw_list_destroy(converted.list);
    scene_end(&scene);
}
END_TEST

START_TEST(constants_and_all_streams_are_converted_before_their_format) {
    static const char source[] =
        "emitter A { emitter_update { spawn(1); }\n"
        "    render sprites { Render.Position = float3(1, 2, 3); Render.Size = float2(0.5, 0.25);\n"
        "                     float3 Render.Own = float3(4, 5, 6); } }\n";
    Play play = play_begin(source_text(source), configuration_fastest());
    play_steps(&play, 1, FRAME);
    Scene scene = {.world = play.world, .list = mote_draw_list_create(NULL, NULL)};
    MoteView view = {.space = {MOTE_PLUS_Y, MOTE_PLUS_Z, MOTE_PLUS_X, .units_per_metre = 100}, .all_instances = true};
    assert_record(batch_output(scene_pack(&scene, &view)->batches), 0, -300, 100, 200, 0, 0, 0, 50, 25, 0, 0, 0, 1, 1,
                  1, 1, 1, 0, 4, 5, 6);
    view.layout = &(MoteRecordLayout){&(MoteField){"Position.x", .format = MOTE_FORMAT_INT}, .field_count = 1};
    ck_assert_int_eq((int32_t)output_word(batch_output(scene_pack(&scene, &view)->batches), 0, 0), -300);
    mote_draw_list_destroy(scene.list);
    play_end(&play);
}
END_TEST

static Vector by_pose(const MotePose *pose, Vector a) {
    Vector scaled = {a.x * pose->scale[0], a.y * pose->scale[1], a.z * pose->scale[2]};
    return plus(vector_of(pose->position), rotate(vector_of(pose->rotation), pose->rotation[3], scaled));
}

START_TEST(poses_meshes_and_the_matrix_follow_the_space) {
    Dice dice = {6};
    for (int number = 0; number < SPACES; number++) {
        MoteHostSpace space = space_number(number);
        Vector point = {0.3, -0.5, 0.9};
        float m[16];
        ck_assert(mote_space_matrix(&space, m) && m[15] == 1 && length(vector_of(m + 12)) == 0);
        assert_near(plus(plus(times(vector_of(m), point.x), times(vector_of(m + 4), point.y)),
                         times(vector_of(m + 8), point.z)),
                    to_host(&space, point), 1, "the matrix");

        MotePose given = random_pose(&dice);
        store(given.velocity, to_host(&space, point));
        MotePose own = given;
        ck_assert(mote_space_import_pose(&space, &own));
        assert_near(to_host(&space, by_pose(&own, point)), by_pose(&given, to_host(&space, point)),
                    space.units_per_metre, "a pose");
        assert_near(vector_of(own.velocity), point, 1, "a velocity");

        MoteMeshVertex v[3] = {
            {{0, 0, 1}, {0, 0, 1}, {0, 0}}, {{1, 0, 1}, {0, 0, 1}, {1, 0}}, {{0, 1, 1}, {0, 0, 1}, {0, 1}}};
        ck_assert(mote_space_export_mesh(&space, v, 3));
        for (size_t i = 0; i < 3; i++) {
            assert_near(vector_of(v[i].position), to_host(&space, (Vector){v[i].uv[0], v[i].uv[1], 1}), 1, "a vertex");
        }
        Vector area = cross(minus(vector_of(v[1].position), vector_of(v[0].position)),
                            minus(vector_of(v[2].position), vector_of(v[0].position)));
        assert_near(unit(area), times(vector_of(v[0].normal), winding_sign(&space)), 1, "a front");
    }
    const MoteHostSpace flat = {.up = MOTE_PLUS_Z};
    ck_assert(!mote_space_matrix(&flat, (float[16]){0}) && !mote_space_import_pose(&flat, &(MotePose){0}) &&
              !mote_space_export_mesh(&flat, NULL, 0));
}
END_TEST

// Frustums

typedef struct Lens {
    Vector eye, right, up, forward;
    bool is_orthographic;
    double near, far;
} Lens;

// The lens sees x and y within 0.5 of the depth, or within 6 if it is orthographic. `hand` is the sign of the camera's
// Z along `forward`.
static MoteView view_through(const Lens *lens, MoteClipDepth clip, double hand) {
    static const double ends[][2] = {{-1, 1}, {0, 1}, {1, 0}, {1, -1}};
    float camera[16] = {[15] = 1};
    const Vector rows[] = {lens->right, lens->up, times(lens->forward, hand)};
    for (size_t i = 0; i < 3; i++) {
        camera[i] = (float)rows[i].x;
        camera[4 + i] = (float)rows[i].y;
        camera[8 + i] = (float)rows[i].z;
        camera[12 + i] = (float)-dot(rows[i], lens->eye);
    }
    // The clip depth is a + b * t, where t is the depth or its reciprocal.
    double t0 = lens->is_orthographic ? lens->near : 1 / lens->near;
    double t1 = lens->is_orthographic ? lens->far : 1 / lens->far;
    double b = (ends[clip][1] - ends[clip][0]) / (t1 - t0);
    double a = ends[clip][0] - b * t0;
    float flat[16] = {[0] = 1.0f / 6, [5] = 1.0f / 6, [10] = (float)(b * hand), [14] = (float)a, [15] = 1};
    float deep[16] = {[0] = 2, [5] = 2, [10] = (float)(a * hand), [11] = (float)hand, [14] = (float)b};
    MoteView view = {.all_instances = true};
    mote_view_set_matrices(&view, camera, lens->is_orthographic ? flat : deep, clip);
    return view;
}

// Whether all corners of the box are beyond one side of what the lens sees.
static bool is_hidden(const Lens *lens, MoteBounds box) {
    unsigned beyond = ~0U;
    for (unsigned i = 0; i < 8; i++) {
        Vector corner = {(i & 1U ? box.max : box.min)[0], (i & 2U ? box.max : box.min)[1],
                         (i & 4U ? box.max : box.min)[2]};
        Vector offset = minus(corner, lens->eye);
        double depth = dot(offset, lens->forward);
        double x = dot(offset, lens->right);
        double y = dot(offset, lens->up);
        double reach = lens->is_orthographic ? 6 : depth / 2;
        const bool sides[] = {(depth < lens->near), (depth > lens->far), (x < -reach),
                              (x > reach),          (y < -reach),        (y > reach)};
        for (unsigned side = 0; side < COUNT(sides); side++) {
            beyond &= sides[side] ? ~0U : ~(1U << side);
        }
    }
    return (beyond & 63U) != 0 && box.min[0] <= box.max[0];
}

START_TEST(a_frustum_from_any_projection_culls_what_lies_beyond_a_side) {
    Scene scene = scene_begin(configuration_fastest(), NULL);
    Dice dice = {7};
    size_t culled = 0;
    enum { ROUNDS = 96 };
    for (int round = 0; round < ROUNDS; round++) {
        MoteCamera camera = random_camera(&dice);
        Lens lens = {vector_of(camera.position), .forward = vector_of(camera.forward),
                     .is_orthographic = round % 3 == 0, .near = dice_between(&dice, 1, 8),
                     .far = round % 3 == 1 ? INFINITY : dice_between(&dice, 9, 14)};
        lens.right = unit(cross(lens.forward, vector_of(camera.up)));
        lens.up = cross(lens.right, lens.forward);
        MoteView view = view_through(&lens, (MoteClipDepth)(round % 4), round / 12 % 2 ? 1 : -1);
        assert_near(vector_of(view.camera.position), lens.eye, 1, "the eye");
        assert_near(vector_of(view.camera.forward), lens.forward, 1, "forward");
        assert_near(vector_of(view.camera.up), lens.up, 1, "up");
        ck_assert(view.camera.orthographic == lens.is_orthographic);

        MoteInstance seen[SCENE_INSTANCES];
        MoteView unculled = {view.camera, .instances = seen};
        for (size_t i = 0; i < SCENE_INSTANCES; i++) {
            MoteBounds box;
            ck_assert(mote_instance_bounds(scene.world, scene.instances[i], &box, NULL));
            seen[unculled.instance_count] = scene.instances[i];
            unculled.instance_count += !is_hidden(&lens, box);
        }
        culled += SCENE_INSTANCES - unculled.instance_count;
        view.order = unculled.order = MOTE_ORDER_INSTANCES;
        uint64_t expected = list_hash(scene_pack(&scene, &unculled));
        ck_assert_msg(list_hash(scene_pack(&scene, &view)) == expected, "round %d", round);
    }
    ck_assert(culled > (size_t)3 * ROUNDS && culled < (size_t)(SCENE_INSTANCES - 3) * ROUNDS);
    scene_end(&scene);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_view_is_the_same_in_every_space);
    tcase_add_test(tests, constants_and_all_streams_are_converted_before_their_format);
    tcase_add_test(tests, poses_meshes_and_the_matrix_follow_the_space);
    tcase_add_test(tests, a_frustum_from_any_projection_culls_what_lies_beyond_a_side);
}
