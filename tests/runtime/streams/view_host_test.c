// What a host relies on in a view: its arguments, the life of its list, bindings, limits, memory and back ends.
#include "mote/interpolation.h"
#include "tests/runtime/streams/scene.h"

static const MoteView EVERYTHING = {.frustum = {{{0, 1, 0, 100}}}, .all_instances = true};

START_TEST(a_list_of_instances_means_just_those) {
    Scene scene = scene_begin(configuration_fastest(), NULL);
    ck_assert_uint_eq(scene_pack(&scene, &EVERYTHING)->instance_count, SCENE_INSTANCES);
    ck_assert_uint_eq(scene_pack(&scene, &(MoteView){.instances = scene.instances})->batch_count, 0);
    ck_assert_uint_eq(scene_pack(&scene, NULL)->batch_count, 0);

    mote_instance_destroy(scene.world, scene.instances[4]);
    const MoteInstance some[] = {scene.instances[5], scene.instances[4], {0}, scene.instances[3], scene.instances[4]};
    const MoteRecordLayout layout = {&(MoteField){"Tag", .format = MOTE_FORMAT_INT}, .field_count = 1};
    const MoteDrawList *list =
        scene_pack(&scene, &(MoteView){.instances = some, .instance_count = COUNT(some), .layout = &layout});
    ck_assert(list->instance_count == 2 && list->instances[0].index == 5 && list->instances[1].index == 3);
    ck_assert_uint_gt(list->particle_count, 100);
    for (size_t i = 0; i < list->particle_count; i++) {
        int32_t seed = ((const int32_t *)list->records)[i] / 100;
        ck_assert(seed == 5 || seed == 3);
    }
    scene_end(&scene);
}
END_TEST

static void spoil_style(void *context, const MoteEffect *effect, uint32_t renderer, MoteDrawStyle *style) {
    (void)context;
    (void)effect;
    style->reserved[1] = renderer;
}

START_TEST(a_wrong_view_is_refused_and_empties_the_list) {
    Scene scene = scene_begin(configuration_fastest(), NULL);
    const MoteInstance twice[] = {scene.instances[1], scene.instances[2], scene.instances[1]};
    const MoteRecordLayout sprites_only = {&(MoteField){.stream = "Rotation"}, .field_count = 1};
    const struct {
        MoteView view;
        const char *words;
    } cases[] = {
        {{.instance_count = 1}, "`instances` is NULL"},
        {{.instances = twice, .instance_count = 3}, "instances[2] is in the list twice"},
        {{.instances = twice, .instance_count = 1, .all_instances = true}, "both"},
        {{.host_depth_count = 1}, "`host_depths` is NULL"},
        {{.camera.position = {0, NAN}}, "camera is not finite"},
        {{.camera.reserved = {1}}, "MoteCamera.reserved"},
        {{.frustum.planes[4] = {0, INFINITY}}, "plane 4"},
        {{.order = (MoteDrawOrder)3}, "MoteDrawOrder"},
        {{.depth_tolerance = -1}, "depth_tolerance"},
        {{.depth_tolerance = NAN}, "depth_tolerance"},
        {{.space.up = MOTE_PLUS_Z}, "two lie on Z"},
        {{.space.right = (MoteDirection)7}, "MoteDirection"},
        {{.space.units_per_metre = -1}, "units_per_metre"},
        {{.space.units_per_metre = INFINITY}, "units_per_metre"},
        {{.space.winding = (MoteWinding)3}, "MoteWinding"},
        {{.space.reserved = {1}}, "MoteHostSpace.reserved"},
        {{.reserved = {1}}, "MoteView.reserved"},
        {{.all_instances = true, .choose_style = spoil_style}, "MoteDrawStyle.reserved"},
        {{.all_instances = true, .layout = &sprites_only}, "'render meshes' of Cloud has no stream 'Rotation'"},
    };
    MoteError error;
    for (size_t i = 0; i < COUNT(cases); i++) {
        const MoteDrawList *list = scene_pack(&scene, &EVERYTHING);
        assert_refused(mote_world_pack_view(scene.world, &cases[i].view, scene.list, &error), MOTE_ERROR_ARGUMENT,
                       cases[i].words);
        ck_assert(list->batch_count == 0 && list->records_size == 0 && list->instance_count == 0);
    }
    assert_refused(mote_world_pack_view(scene.world, &EVERYTHING, NULL, &error), MOTE_ERROR_ARGUMENT, "list is NULL");
    scene_end(&scene);
}
END_TEST

START_TEST(a_list_outlasts_other_views_steps_and_the_world_and_changes_nothing) {
    Scene scene = scene_begin(configuration_fastest(), NULL);
    Scene other = {.world = scene.world, .list = mote_draw_list_create(NULL, NULL)};
    Dice dice = {1};
    MotePackDesc by_depth = {.effect = scene.effects[0]};
    Play play = {.world = scene.world};
    float first = output_float(pack_bytes(&play, by_depth), 0, 0);
    uint64_t state = world_hash(scene.world);
    uint64_t hash = list_hash(scene_pack(&scene, &(MoteView){.camera.forward = {0, 0, 1}, .all_instances = true}));
    ck_assert(world_hash(scene.world) == state);
    ck_assert_msg(output_float(pack_bytes(&play, by_depth), 0, 0) == first, "the world's camera has changed");

    ck_assert(list_hash(scene_pack(&other, &(MoteView){random_camera(&dice), .all_instances = true})) != hash);
    mote_draw_list_destroy(other.list);
    world_steps(scene.world, 2);
    mote_world_destroy(scene.world);
    scene.world = NULL;
    ck_assert(list_hash(scene.list) == hash);
    scene_end(&scene);
}
END_TEST

// Bindings

static const char BOUND[] =
    "texture Look;\n"
    "mesh Shape;\n"
    "target Screen(size: int2(2, 1));\n"
    "emitter A {\n"
    "    emitter_update { spawn(2); }\n"
    "    stage Paint(over: Screen) { Screen.Color = float4(Engine.Seed, Engine.Cell.x, Engine.Step, 1); }\n"
    "    render meshes(texture: Look, mesh: Shape) { int Render.Seed = Engine.Seed; }\n"
    "    render sprites(texture: Screen) { int Render.Seed = Engine.Seed; }\n"
    "}\n";

static void name_renderer(void *context, const MoteEffect *effect, uint32_t renderer, MoteDrawStyle *style) {
    (void)effect;
    style->user = (char *)context + renderer;
}

START_TEST(instances_share_a_batch_only_if_their_textures_and_meshes_are_the_same) {
    MoteError error;
    Ledger ledger = {0};
    Play play = play_begin(source_text(BOUND), configuration_fastest());
    MoteAsset *red = mote_asset_create(
        &(MoteAssetDesc){MOTE_TABLE_TEXTURE, {1, 1, 1}, (float[]){1, 0, 0, 1}, .allocator = ledger_allocator(&ledger)},
        NULL);
    MoteAsset *face = mote_asset_create(&(MoteAssetDesc){MOTE_TABLE_MESH,
                                                         {1, 1, 1},
                                                         &(MoteTriangle){.positions = {{1}, {0, 1}}},
                                                         .allocator = ledger_allocator(&ledger)},
                                        NULL);
    MoteInstance instances[7] = {play.instance};
    for (uint32_t i = 1; i < COUNT(instances); i++) {
        instances[i] = world_add(play.world, play.effect, i);
    }
    for (size_t i = 1; i <= 5; i += 2) {
        assert_done(mote_instance_bind_asset(play.world, instances[i], "Look", red, &error));
    }
    assert_done(mote_instance_bind_asset(play.world, instances[3], "Shape", face, &error));
    assert_done(mote_instance_set_asset(play.world, instances[4], mote_effect_find_table(play.effect, "Look"),
                                        (uint32_t[]){1, 1, 1}, (float[]){0, 1, 0, 1}, &error));
    play_steps(&play, 1, FRAME);

    char users[2];
    Scene scene = {.world = play.world, .list = mote_draw_list_create(NULL, NULL)};
    const MoteRecordLayout layout = {&(MoteField){.stream = "Seed"}, .field_count = 1};
    const MoteDrawList *list = scene_pack(&scene, &(MoteView){.all_instances = true,
                                                              .layout = &layout,
                                                              .choose_style = name_renderer,
                                                              .context = users,
                                                              .order = (MoteDrawOrder)_i});
    play_steps(&play, 1, FRAME);
    mote_world_remove_effect(play.world, play.effect);
    mote_asset_release(red);
    mote_asset_release(face);

    ck_assert_uint_eq(list->batch_count, 4 + COUNT(instances)); // The meshes are of 0, 2 and 6; 1 and 5; 3; and 4.
    ck_assert_uint_eq(list->particle_count, 4 * COUNT(instances));
    for (const MoteDrawBatch *batch = list->batches; batch < list->batches + list->batch_count; batch++) {
        ck_assert_ptr_eq(batch->user, &users[batch->renderer]);
        for (size_t i = 0; i < batch->record_count; i++) {
            uint32_t seed = (uint32_t)output_float(batch_output(batch), i, 0);
            bool is_mesh = batch->renderer == 0;
            const float texels[] = {(float)seed, 0, 1, 1, (float)seed, 1, 1, 1};
            ck_assert(batch->texture == (is_mesh && seed % 2 ? red : NULL) &&
                      batch->mesh == (is_mesh && seed == 3 ? face : NULL));
            ck_assert_mem_eq(&batch->instance, is_mesh && seed != 4 ? &(MoteInstance){0} : &instances[seed],
                             sizeof(MoteInstance));
            ck_assert(is_mesh == !batch->target);
            ck_assert_mem_eq(is_mesh ? texels : batch->target, texels, sizeof texels);
        }
    }
    play_end(&play);
    ck_assert(mote_asset_table(red)->capacity == 1 && mote_table_mesh(mote_asset_table(face), NULL, 0) == 3);
    mote_draw_list_destroy(scene.list);
    ck_assert_uint_eq(ledger.bytes, 0);
}
END_TEST

// Interpolation and limits

START_TEST(fixed_steps_are_interpolated_on_request_and_culled_where_they_are_drawn) {
    static const char source[] = "emitter A {\n"
                                 "    emitter_update { spawn(Engine.Step == 1 ? 1 : 0); }\n"
                                 "    particle_update { Particles.Position.x = 100 * Engine.Step; }\n"
                                 "    render sprites { }\n"
                                 "}\n";
    Play play = play_begin(source_text(source), configuration_fastest());
    ck_assert(mote_world_set_interpolation(play.world, MOTE_INTERPOLATE_PARTICLES));
    play_anew(&play, (MoteInstanceDesc){.fixed_step = 1});
    play_steps(&play, 13, 0.25f);
    uint64_t state = world_hash(play.world);
    Scene scene = {.world = play.world, .list = mote_draw_list_create(NULL, NULL)};
    MoteView view = {.frustum = {{{-1, 0, 0, 250}}}, .all_instances = true, .interpolate = true};
    ck_assert_uint_eq(scene_pack(&scene, &view)->batch_count, 1);
    assert_record(batch_output(scene.list->batches), 0, 225);
    ck_assert(world_hash(play.world) == state);
    view.interpolate = false;
    ck_assert_uint_eq(scene_pack(&scene, &view)->batch_count, 0);
    assert_record(batch_output(scene_pack(&scene, &EVERYTHING)->batches), 0, 300);
    mote_draw_list_destroy(scene.list);
    play_end(&play);
}
END_TEST

START_TEST(a_renderer_that_passes_a_limit_is_left_out_for_that_instance_alone) {
    static const char source[] = "emitter A {\n"
                                 "    emitter_update { spawn(3); }\n"
                                 "    render sprites { for (int i = 0; i < 1 + Engine.Seed; i++) Render.Position.x "
                                 "+= sin(Render.Position.x + i); }\n"
                                 "    render sprites { }\n"
                                 "}\n";
    MoteError error;
    MoteEffect *effect = compile_effect(source_text(source));
    MoteWorld *world = mote_world_create(&(MoteWorldDesc){.thread_count = 1, .loop_pass_limit = 100}, NULL);
    MoteDrawList *list = mote_draw_list_create(NULL, NULL);
    world_add(world, effect, 0);
    world_add(world, effect, 1000);
    world_steps(world, 1);
    assert_refused(mote_world_pack_view(world, &EVERYTHING, list, &error), MOTE_ERROR_LIMIT, "limit of loop passes");
    ck_assert(list->batch_count == 2 && list->batches[0].renderer == 0 && list->batches[0].record_count == 3);
    ck_assert(list->batches[1].renderer == 1 && list->batches[1].record_count == 6);
    mote_draw_list_destroy(list);
    mote_world_destroy(world);
    mote_effect_destroy(effect);
}
END_TEST

// Memory and back ends

static const MoteField VERTEX[] = {{.stream = "Vertex.Position"},
                                   {"Vertex.Normal", .format = MOTE_FORMAT_SNORM8},
                                   {"Transform.Rows", .format = MOTE_FORMAT_HALF},
                                   {.stream = "Tag"}};
static const MoteRecordLayout EXPANDED = {VERTEX, COUNT(VERTEX), .form = MOTE_FORM_EXPANDED};

START_TEST(any_allocation_may_fail_and_a_steady_frame_allocates_nothing) {
    MoteView view = EVERYTHING;
    view.layout = &EXPANDED;
    view.host_depths = (float[]){1, 2};
    view.host_depth_count = 2;
    uint64_t expected = 0;
    bool has_failed = true;
    for (size_t failing = 0; has_failed; failing++) {
        MoteError error;
        Ledger ledger = {0};
        Scene scene = scene_begin(configuration_fastest(), &ledger);
        ledger.failing_call = failing > 0 ? ledger.calls + failing : 0;
        bool packed = mote_world_pack_view(scene.world, &view, scene.list, &error);
        ck_assert(packed == !ledger_has_failed(&ledger));
        ck_assert(packed || (error.status == MOTE_ERROR_MEMORY && scene.list->batch_count == 0));
        has_failed = !packed || failing == 0;
        ledger.failing_call = 0;
        uint64_t hash = list_hash(scene_pack(&scene, &view));
        expected = failing == 0 ? hash : expected;
        ck_assert(hash == expected);

        size_t calls = ledger.calls;
        world_steps(scene.world, 1);
        scene_pack(&scene, &view);
        ck_assert_uint_eq(ledger.calls, calls);
        scene_end(&scene);
        ck_assert_uint_eq(ledger.bytes, 0);
    }
}
END_TEST

START_TEST(every_back_end_gives_the_same_list) {
    Configurations all = configurations_all();
    uint64_t expected = 0;
    for (int i = 0; i < all.count; i++) {
        Scene scene = scene_begin(all.items[i], NULL);
        Dice dice = {3};
        uint64_t hash = 0;
        for (int round = 0; round < 6; round++) {
            MoteView view = {random_camera(&dice),
                             {{{1, 0, 0, 4}}},
                             .all_instances = true,
                             .layout = round % 2 ? &EXPANDED : NULL,
                             .order = (MoteDrawOrder)(round % 3)};
            view.space =
                round < 3 ? view.space : (MoteHostSpace){MOTE_PLUS_Y, MOTE_PLUS_Z, MOTE_PLUS_X, .units_per_metre = 100};
            hash = 31 * hash + list_hash(scene_pack(&scene, &view));
        }
        expected = i == 0 ? hash : expected;
        ck_assert_msg(hash == expected, "%s gives another list", mote_backend_name(scene.backend));
        scene_end(&scene);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_list_of_instances_means_just_those);
    tcase_add_test(tests, a_wrong_view_is_refused_and_empties_the_list);
    tcase_add_test(tests, a_list_outlasts_other_views_steps_and_the_world_and_changes_nothing);
    tcase_add_loop_test(tests, instances_share_a_batch_only_if_their_textures_and_meshes_are_the_same, 0, 3);
    tcase_add_test(tests, fixed_steps_are_interpolated_on_request_and_culled_where_they_are_drawn);
    tcase_add_test(tests, a_renderer_that_passes_a_limit_is_left_out_for_that_instance_alone);
    tcase_add_test(tests, any_allocation_may_fail_and_a_steady_frame_allocates_nothing);
    tcase_add_test(tests, every_back_end_gives_the_same_list);
}
