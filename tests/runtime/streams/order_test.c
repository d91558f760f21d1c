// Tests the order of drawing, and ribbons, against a model that sorts the attributes with qsort.
#include "tests/runtime/streams/kit.h"

enum { MAX_POINTS = 20000 };

typedef struct Point {
    double keys[4]; // The sort key (NaN is last), the instance, the ribbon and the particle's index.
    double id;
    double age;
    double depth;
} Point;

typedef struct Model {
    Point points[MAX_POINTS];
    size_t count;
} Model;

static int compare_points(const void *first, const void *second) {
    const double *a = ((const Point *)first)->keys;
    const double *b = ((const Point *)second)->keys;
    for (int i = 0; i < 4; i++) {
        if (a[i] != b[i] && !(isnan(a[i]) && isnan(b[i]))) {
            return a[i] < b[i] || isnan(b[i]) ? -1 : 1;
        }
    }
    return 0;
}

static bool same_ribbon(const Point *a, const Point *b) { return a->keys[1] == b->keys[1] && a->keys[2] == b->keys[2]; }

static void add_instance(Model *model, Play *play, const MoteRenderer *renderer) {
    Values ids = play_read(play, "Lively", "ID");
    Values ages = play_read(play, "Lively", "Age");
    Values ribbons = play_read(play, "Lively", "Ribbon");
    Values positions = play_read(play, "Lively", "Position");
    Values wild = play_read(play, "Lively", "Wild");
    ck_assert_uint_le(model->count + ids.rows, MAX_POINTS);
    double owner = mote_instance_pose(play->world, play->instance).position[2];
    for (size_t i = 0; i < ids.rows; i++) {
        bool is_ribbon = renderer->kind == MOTE_RENDER_RIBBONS;
        double z = positions.at[3 * i + 2] + owner + (!is_ribbon && fmod(ids.at[i], 5) == 0 ? wild.at[i] : 0);
        model->points[model->count++] =
            (Point){{0, play->instance.index, is_ribbon ? ribbons.at[i] : 0, (double)i}, ids.at[i], ages.at[i], -z};
    }
}

static void draw_model(Model *model, Play *play, const LivelyWorld *lively, const MoteRenderer *renderer) {
    model->count = 0;
    for (size_t i = 0; i < COUNT(lively->members); i++) {
        play->instance = lively->members[i];
        if (mote_instance_is_valid(play->world, play->instance)) {
            add_instance(model, play, renderer);
        }
    }
    qsort(model->points, model->count, sizeof(Point), compare_points);
    for (Point *point = model->points; renderer->sort != MOTE_SORT_NONE && point < model->points + model->count;
         point++) {
        bool follows = renderer->kind == MOTE_RENDER_RIBBONS && point > model->points && same_ribbon(point - 1, point);
        point->keys[0] = follows ? point[-1].keys[0] : renderer->sort == MOTE_SORT_AGE ? -point->age : -point->depth;
    }
    qsort(model->points, model->count, sizeof(Point), compare_points);
}

static void check_ribbons(const Model *model, Play *play, const char *material) {
    Output output = pack_floats(play, material, MOTE_FORM_EXPANDED, "U Ribbon.Joined");
    for (size_t head = 0, end = 0; head < model->count; head = end) {
        while (end < model->count && same_ribbon(&model->points[head], &model->points[end])) {
            end++;
        }
        for (size_t i = head; i < end; i++) {
            bool joined = i + 1 < end;
            assert_record(output, 2 * i, i > head ? (double)(i - head) / (double)(end - 1 - head) : 0, joined);
            uint32_t touched = 0; // A bit for each vertex from this point's first on.
            for (size_t corner = 0; corner < 6; corner++) {
                size_t ahead = output_index(output, 6 * i + corner) - 2 * i;
                touched |= 1U << (ahead < 4 ? ahead : 4);
            }
            if (touched != (joined ? 0xfU : 1)) {
                ck_abort_msg("%s: the triangles of point %zu touch the vertices %x", play->name, i, touched);
            }
        }
    }
}

static void check_order(Play *play, void *material) {
    static Model model;
    const MoteRenderer *renderer = mote_effect_renderer(play->effect, pack_desc(play, material).renderer);
    LivelyWorld lively = {.dice = {11}, .members = {play->instance}, .max_rate = 9000};
    size_t max_count = 0;
    for (int step = 0; step < 30; step++) {
        lively_step(&lively, play);
        draw_model(&model, play, &lively, renderer);
        Output output = pack_floats(play, material, MOTE_FORM_INSTANCED, "Instance.Index ID");
        ck_assert_uint_eq(output.packed.record_count, model.count);
        for (size_t i = 0; i < model.count; i++) {
            assert_record(output, i, model.points[i].keys[1], model.points[i].id);
        }
        if (renderer->kind == MOTE_RENDER_RIBBONS) {
            check_ribbons(&model, play, material);
        }
        max_count = model.count > max_count ? model.count : max_count;
    }
    ck_assert_uint_gt(max_count, 1000);
}

START_TEST(order_and_ribbons_hold_as_particles_and_instances_come_and_go) {
    static char materials[][12] = {"plain", "depth", "age", "ribbons", "far ribbons"};
    play_on(configurations_main(), lively_source(), check_order, materials[_i]);
}
END_TEST

static void assert_order(Output output, const double *expected, size_t count) {
    ck_assert_uint_eq(output.packed.record_count, count);
    for (size_t i = 0; i < count; i++) {
        assert_record(output, i, expected[i]);
    }
}

static void check_depths(Play *play, void *context) {
    (void)context;
    PLACE(play, "positions", 0, 0, NAN, 9, 0, -0.0, 0, 0, -1, 1, 0, 0, 0, 0, 1e-45, 0, 0, INFINITY, 2, 0, -1);
    play_steps(play, 1, FRAME);
    assert_order(pack_floats(play, "depth", MOTE_FORM_INSTANCED, "Index"), (double[]){2, 6, 1, 3, 4, 5, 0}, 7);
    ck_assert(mote_world_set_camera(play->world, &(MoteCamera){.position = {50, 0, 0}, .forward = {2, 0, 1}}));
    assert_order(pack_floats(play, "depth", MOTE_FORM_INSTANCED, "Index"), (double[]){5, 1, 6, 3, 4, 2, 0}, 7);
}

START_TEST(depth_runs_from_far_to_near_with_ties_by_index_and_nan_last) {
    play_everywhere(placed_source(), check_depths, NULL);
}
END_TEST

// A later `spawn` may give an earlier time of birth, so the oldest particle need not have the lowest index.
START_TEST(sorting_by_age_differs_from_index_order) {
    Play play = play_begin(source_text("emitter A { emitter_update { spawn(1, 0.5); spawn(2, 0.25); spawn(1, 0.75); }"
                                       "render sprites(sort: age) { int Render.ID = Particles.ID; } }"),
                           configuration_fastest());
    play_steps(&play, 1, FRAME);
    assert_order(pack_floats(&play, "", MOTE_FORM_INSTANCED, "ID"), (double[]){1, 2, 0, 3}, 4);
    play_end(&play);
}
END_TEST

static void check_lists(Play *play, void *context) {
    (void)context;
    MoteInstance instances[4] = {play->instance};
    for (uint32_t i = 1; i < 4; i++) {
        play_add_instance(play, i);
        instances[i] = play->instance;
    }
    play_steps(play, 1, FRAME);
    mote_instance_destroy(play->world, instances[0]);
    assert_order(pack_floats(play, "depth", MOTE_FORM_INSTANCED, "Instance.Index"), (double[]){1, 2, 3}, 3);

    MotePackDesc desc = pack_desc(play, "depth");
    desc.layout = &(MoteRecordLayout){&(MoteField){.stream = "Instance.Index"}, .field_count = 1};
    desc.instances = (MoteInstance[]){instances[3], instances[0], {99, 1}, instances[1], instances[3]};
    desc.instance_count = 5;
    MoteError error;
    assert_refused(mote_world_pack(play->world, &desc, NULL, &error), MOTE_ERROR_ARGUMENT, "[4] is in the list twice");
    desc.instance_count = 4;
    assert_order(pack_bytes(play, desc), (double[]){3, 1}, 2);
    desc.instance_count = 0;
    assert_order(pack_bytes(play, desc), NULL, 0);
}

START_TEST(instances_come_by_handle_or_as_they_are_listed) {
    play_on(configurations_main(), placed_source(), check_lists, NULL);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, order_and_ribbons_hold_as_particles_and_instances_come_and_go, 0, 5);
    tcase_add_test(tests, depth_runs_from_far_to_near_with_ties_by_index_and_nan_last);
    tcase_add_test(tests, sorting_by_age_differs_from_index_order);
    tcase_add_test(tests, instances_come_by_handle_or_as_they_are_listed);
}
