// The order of a draw list, checked pair by pair against the depths of its records.
#include <xxhash.h>

#include "tests/runtime/streams/scene.h"

enum { MAX_DRAWN = 1024, HOST_DEPTHS = 5 };

static const double SLACK = 1e-4; // For the rounding of depths.

static const MoteField FIELDS[] = {
    {.stream = "Position"}, {.stream = "Tag", .format = MOTE_FORMAT_INT}, {.stream = "Ribbon.Joined"}};
static const MoteRecordLayout LAYOUT = {.fields = FIELDS, .field_count = COUNT(FIELDS)};

// A blended particle, as a host finds it in a list.
typedef struct Drawn {
    const MoteDrawBatch *batch;
    const MoteRenderer *renderer;
    uint32_t seed;
    double own_depth; // For a ribbon's point, this and the age are those of its first point.
    double age;
    double depth; // The depth that should place it among others.
} Drawn;

static double depth_of(const MoteView *view, Vector position) {
    return dot(minus(position, vector_of(view->camera.position)), vector_of(view->camera.forward));
}

static double age_of(Scene *scene, uint32_t tag) {
    float ages[64];
    if (!mote_instance_read(scene->world, scene->instances[tag / 100],
                            mote_effect_renderer(scene->effects[0], 0)->table, "Age", ages, sizeof ages, NULL)) {
        ck_abort_msg("no ages");
    }
    return ages[tag % 100];
}

static size_t read_list(Scene *scene, const MoteView *view, Drawn *drawn) {
    const MoteDrawList *list = scene_pack(scene, view);
    ck_assert_uint_le(list->particle_count, MAX_DRAWN);
    size_t count = 0;
    for (const MoteDrawBatch *batch = list->batches + list->opaque_count; batch < list->batches + list->batch_count;
         batch++) {
        Output output = batch_output(batch);
        for (size_t i = 0; i < batch->record_count; i++, count++) {
            uint32_t tag = output_word(output, i, 3);
            drawn[count] = i > 0 && output_float(output, i - 1, 4) != 0
                               ? drawn[count - 1]
                               : (Drawn){batch, mote_effect_renderer(batch->effect, batch->renderer), tag / 100,
                                         depth_of(view, output_vector(output, i, 0)), .age = age_of(scene, tag)};
        }
        if (output_float(output, batch->record_count - 1, 4) != 0) {
            ck_abort_msg("a batch ends within a ribbon");
        }
    }
    return count;
}

static bool are_together(const Drawn *a, const Drawn *b) { return a->renderer == b->renderer && a->seed == b->seed; }

static void find_depths(Scene *scene, const MoteView *view, Drawn *drawn, size_t count) {
    double centres[SCENE_INSTANCES];
    ck_assert(mote_world_set_camera(scene->world, &view->camera));
    for (size_t i = 0; i < SCENE_INSTANCES; i++) {
        MoteBounds box;
        ck_assert(mote_instance_bounds(scene->world, scene->instances[i], &box, NULL));
        centres[i] = depth_of(view, times(plus(vector_of(box.min), vector_of(box.max)), 0.5));
    }
    for (Drawn *one = drawn; one < drawn + count; one++) {
        double nearest = one->own_depth;
        double farthest = one->own_depth;
        for (const Drawn *other = drawn; one->renderer->sort == MOTE_SORT_AGE && other < drawn + count; other++) {
            nearest = are_together(one, other) ? fmin(nearest, other->own_depth) : nearest;
            farthest = are_together(one, other) ? fmax(farthest, other->own_depth) : farthest;
        }
        one->depth = view->order == MOTE_ORDER_INSTANCES ? centres[one->seed] : (nearest + farthest) / 2;
    }
}

// Returns what is wrong with drawing `a` before `b`, or NULL.
static const char *fault_of_pair(const MoteView *view, const Drawn *a, const Drawn *b) {
    bool commute = a->renderer->blend == MOTE_BLEND_ADDITIVE && b->renderer->blend == MOTE_BLEND_ADDITIVE;
    MoteSort sort = are_together(a, b) ? a->renderer->sort : MOTE_SORT_NONE;
    if (!commute && a->depth < b->depth - view->depth_tolerance - SLACK) {
        return "the nearer comes first";
    }
    if ((sort == MOTE_SORT_DEPTH && a->own_depth < b->own_depth - SLACK) ||
        (sort == MOTE_SORT_AGE && a->age < b->age)) {
        return "the renderer's own sort is broken";
    }
    bool is_late = view->order == MOTE_ORDER_INSTANCES && a->seed == b->seed && a->batch->renderer > b->batch->renderer;
    return is_late ? "an instance's renderers are out of file order" : NULL;
}

static void check_order(Scene *scene, const MoteView *view) {
    static Drawn drawn[MAX_DRAWN];
    size_t count = read_list(scene, view, drawn);
    ck_assert_uint_gt(count, 500);
    find_depths(scene, view, drawn, count);
    for (size_t i = 0; i < count; i++) {
        for (size_t later = i + 1; later < count; later++) {
            const char *fault = fault_of_pair(view, &drawn[i], &drawn[later]);
            if (fault) {
                ck_abort_msg("particles %zu and %zu: %s", i, later, fault);
            }
        }
        for (const float *depth = view->host_depths; depth < view->host_depths + view->host_depth_count; depth++) {
            bool is_first = drawn[i].batch->sort_key < mote_sort_key(false, *depth);
            if (fabs(drawn[i].depth - *depth) > SLACK && is_first != (drawn[i].depth > *depth)) {
                ck_abort_msg("particle %zu at %g is on the wrong side of the host's %g", i, drawn[i].depth,
                             (double)*depth);
            }
        }
    }
}

START_TEST(blended_particles_are_ordered_among_themselves_and_the_hosts_geometry) {
    static const float tolerances[] = {0, 0, 0.3f, 4, INFINITY};
    Scene scene = scene_begin(configuration_fastest(), NULL);
    Dice dice = {1};
    for (size_t round = 0; round < 30; round++) {
        float depths[HOST_DEPTHS];
        for (size_t i = 0; i < HOST_DEPTHS; i++) {
            depths[i] = dice_between(&dice, -15, 15);
        }
        check_order(&scene, &(MoteView){random_camera(&dice), .all_instances = true, .layout = &LAYOUT,
                                        .order = round % 2 ? MOTE_ORDER_INSTANCES : MOTE_ORDER_PARTICLES,
                                        .depth_tolerance = tolerances[round % COUNT(tolerances)], .host_depths = depths,
                                        .host_depth_count = round % 3 ? HOST_DEPTHS : 0});
    }
    scene_end(&scene);
}
END_TEST

static void keep_additive(void *context, const MoteEffect *effect, uint32_t renderer, MoteDrawStyle *style) {
    (void)context;
    style->skip = mote_effect_renderer(effect, renderer)->blend != MOTE_BLEND_ADDITIVE;
}

START_TEST(looser_orders_give_fewer_batches) {
    enum { FEWEST = SCENE_EFFECTS * SCENE_RENDERERS };
    Scene scene = scene_begin(configuration_fastest(), NULL);
    MoteView view = {.all_instances = true, .layout = &LAYOUT};
    size_t exact = scene_pack(&scene, &view)->batch_count;
    view.depth_tolerance = 2;
    ck_assert_uint_lt(2 * scene_pack(&scene, &view)->batch_count, exact);
    view.depth_tolerance = INFINITY;
    ck_assert_uint_eq(scene_pack(&scene, &view)->batch_count, FEWEST);
    view.depth_tolerance = 0;
    view.order = MOTE_ORDER_INSTANCES;
    ck_assert_uint_le(scene_pack(&scene, &view)->batch_count, (size_t)SCENE_INSTANCES * SCENE_RENDERERS);
    view.order = MOTE_ORDER_EFFECTS;
    ck_assert_uint_eq(scene_pack(&scene, &view)->batch_count, FEWEST);

    // Light adds up in any order, so even the exact order needs only one batch for each additive renderer.
    view.order = MOTE_ORDER_PARTICLES;
    view.choose_style = keep_additive;
    ck_assert_uint_eq(scene_pack(&scene, &view)->batch_count, (size_t)2 * SCENE_EFFECTS);
    scene_end(&scene);
}
END_TEST

// Returns a sum over the records, or over the triangles with their vertices, which does not depend on their order.
static uint64_t sum_of(Output output) {
    size_t stride = output.packed.stride;
    uint64_t sum = 0;
    for (size_t i = 0; i < output.packed.record_count; i++) {
        sum += XXH3_64bits(output.records + i * stride, stride);
    }
    for (size_t first = 0; first < output.packed.index_count; first += 3) {
        uint64_t hash = 1;
        for (size_t i = first; i < first + 3; i++) {
            hash = XXH3_64bits_withSeed(output.records + output_index(output, i) * stride, stride, hash);
        }
        sum += hash;
    }
    return sum;
}

static void check_contents(Scene *scene, const MoteView *view) {
    const MoteDrawList *list = scene_pack(scene, view);
    ck_assert(mote_world_set_camera(scene->world, &view->camera));
    for (uint32_t i = 0; i < SCENE_EFFECTS * SCENE_RENDERERS; i++) {
        MotePackDesc desc = {scene->effects[i / SCENE_RENDERERS], i % SCENE_RENDERERS, .layout = view->layout};
        Output expected = pack_bytes(&(Play){.world = scene->world}, desc);
        uint64_t sum = 0;
        for (const MoteDrawBatch *batch = list->batches; batch < list->batches + list->batch_count; batch++) {
            bool is_its = batch->effect == desc.effect && batch->renderer == desc.renderer;
            sum += is_its ? sum_of(batch_output(batch)) : 0;
            if (is_its && (view->order == MOTE_ORDER_EFFECTS || batch->blend == MOTE_BLEND_OPAQUE)) {
                ck_assert_uint_eq(batch->record_count, expected.packed.record_count);
                ck_assert(memcmp(batch->records, expected.records, expected.packed.records_size) == 0);
            }
        }
        ck_assert_msg(sum != 0 && sum == sum_of(expected), "renderer %u in order %d", desc.renderer, (int)view->order);
    }
}

START_TEST(a_list_holds_the_records_and_triangles_that_packing_gives) {
    static const MoteField vertex[] = {
        {.stream = "Vertex.Position"}, {"Color", .format = MOTE_FORMAT_UNORM8}, {.stream = "Tag"}};
    const MoteRecordLayout layouts[] = {
        {0}, {vertex, COUNT(vertex), .form = MOTE_FORM_EXPANDED}, {.fields = vertex + 2, .field_count = 1}};
    Scene scene = scene_begin(configuration_fastest(), NULL);
    Dice dice = {2};
    for (MoteDrawOrder order = MOTE_ORDER_PARTICLES; order <= MOTE_ORDER_EFFECTS; order++) {
        for (size_t i = 0; i < COUNT(layouts); i++) {
            check_contents(&scene, &(MoteView){random_camera(&dice), .all_instances = true, .layout = &layouts[i],
                                               .order = order});
        }
    }
    scene_end(&scene);
}
END_TEST

START_TEST(whole_effects_come_near_to_far_if_opaque_and_far_to_near_if_blended) {
    Scene scene = scene_begin(configuration_fastest(), NULL);
    static const float depths[SCENE_EFFECTS] = {20, 30, 10};
    for (size_t i = 0; i < SCENE_INSTANCES; i++) {
        mote_instance_teleport(scene.world, scene.instances[i],
                               &(MotePose){.position = {0, 0, -depths[i % SCENE_EFFECTS]}});
    }
    world_steps(scene.world, 1);
    const MoteDrawList *list = scene_pack(&scene, &(MoteView){.all_instances = true, .order = MOTE_ORDER_EFFECTS});
    static const size_t near_to_far[] = {2, 0, 1};
    static const uint32_t blended[] = {0, 1, 3, 4, 5, 6};
    for (size_t i = 0; i < SCENE_EFFECTS; i++) {
        float depth = depths[near_to_far[i]];
        ck_assert_ptr_eq(list->batches[i].effect, scene.effects[near_to_far[i]]);
        ck_assert(mote_sort_key(true, depth - 1) < list->batches[i].sort_key);
        ck_assert(mote_sort_key(true, depth + 1) > list->batches[i].sort_key);
        for (size_t k = 0; k < COUNT(blended); k++) {
            const MoteDrawBatch *batch = &list->batches[list->batch_count - (i + 1) * COUNT(blended) + k];
            ck_assert(batch->effect == scene.effects[near_to_far[i]] && batch->renderer == blended[k]);
            ck_assert(mote_sort_key(false, depth + 1) < batch->sort_key &&
                      batch->sort_key < mote_sort_key(false, depth - 1));
        }
    }
    ck_assert(mote_sort_key(true, INFINITY) < mote_sort_key(false, INFINITY));
    scene_end(&scene);
}
END_TEST

START_TEST(ties_keep_file_order_and_nan_comes_last) {
    static const char source[] = "emitter A {\n"
                                 "    emitter_update { spawn(4); }\n"
                                 "    particle_spawn { Particles.Position.z = Particles.ID == 0 ? sqrt(-1 - random()) "
                                 ": -1 - Particles.ID / 2; }\n"
                                 "    render sprites { int Render.Tag = Particles.ID; }\n"
                                 "    render sprites { int Render.Tag = 10 + Particles.ID; }\n"
                                 "}\n";
    static const uint32_t expected[] = {2, 3, 12, 13, 1, 11, 0, 10};
    Play play = play_begin(source_text(source), configuration_fastest());
    play_steps(&play, 1, FRAME);
    Scene scene = {.world = play.world, .list = mote_draw_list_create(NULL, NULL)};
    const MoteDrawList *list = scene_pack(&scene, &(MoteView){.all_instances = true, .layout = &LAYOUT});
    ck_assert_uint_eq(list->particle_count, COUNT(expected));
    for (size_t i = 0, count = 0; i < list->batch_count; i++) {
        for (size_t record = 0; record < list->batches[i].record_count; record++) {
            ck_assert_uint_eq(output_word(batch_output(&list->batches[i]), record, 3), expected[count++]);
        }
    }
    mote_draw_list_destroy(scene.list);
    play_end(&play);
}
END_TEST

// Each instance has one particle, which it places by its owner.
static Scene begin_pair(const char *source) {
    Scene scene = {.world = mote_world_create(NULL, NULL), .list = mote_draw_list_create(NULL, NULL)};
    static const float depths[] = {2, 100};
    for (size_t i = 0; i < COUNT(depths); i++) {
        scene.effects[i] = compile_effect(source_text(source));
        mote_instance_create(scene.world, scene.effects[i], &(MoteInstanceDesc){.pose.position[2] = -depths[i]}, NULL);
    }
    world_steps(scene.world, 1);
    return scene;
}

#define ONE_SPRITE(blend)                                                                                              \
    "emitter A(space: local) { emitter_update { spawn(1); } render sprites(blend: " blend ") { } }"

static void expect_far_glass_near(Scene *scene, const MoteView *view) {
    const MoteDrawList *list = scene_pack(scene, view);
    ck_assert_uint_eq(list->batch_count, 2);
    ck_assert(list->batches[0].effect == scene->effects[1] && list->batches[1].effect == scene->effects[0]);
    ck_assert(list->batches[0].sort_key < mote_sort_key(false, 99) &&
              mote_sort_key(false, 3) < list->batches[1].sort_key);
}

START_TEST(additive_batches_have_the_keys_of_their_own_depths) {
    Scene scene = begin_pair(ONE_SPRITE("additive"));
    for (MoteDrawOrder order = MOTE_ORDER_PARTICLES; order <= MOTE_ORDER_EFFECTS; order++) {
        expect_far_glass_near(&scene, &(MoteView){.all_instances = true, .order = order});
    }
    scene_end(&scene);
}
END_TEST

START_TEST(an_instance_with_nothing_to_draw_does_not_move_its_effect) {
    Scene scene = begin_pair(ONE_SPRITE("alpha"));
    mote_instance_create(scene.world, scene.effects[1], &(MoteInstanceDesc){.pose.position[2] = 500}, NULL);
    MoteView view = {.all_instances = true, .order = MOTE_ORDER_EFFECTS};
    expect_far_glass_near(&scene, &view);
    view.frustum.planes[0][2] = -1;
    expect_far_glass_near(&scene, &view);
    scene_end(&scene);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, blended_particles_are_ordered_among_themselves_and_the_hosts_geometry);
    tcase_add_test(tests, looser_orders_give_fewer_batches);
    tcase_add_test(tests, a_list_holds_the_records_and_triangles_that_packing_gives);
    tcase_add_test(tests, whole_effects_come_near_to_far_if_opaque_and_far_to_near_if_blended);
    tcase_add_test(tests, ties_keep_file_order_and_nan_comes_last);
    tcase_add_test(tests, additive_batches_have_the_keys_of_their_own_depths);
    tcase_add_test(tests, an_instance_with_nothing_to_draw_does_not_move_its_effect);
}
