// Tests of drawing the list of a view with mote-gl.
#include <math.h>

#include "mote/assets.h"
#include "tests/cli/view/scene_fixture.h"
#include "tests/runtime/player/ledger.h"

#define WHITE "texture White(size: int2(1, 1)) { float4 Color = { float4(1) }; }"
#define SPAWN(count) "emitter_update { if (Engine.Step == 1) spawn(" #count "); }"

// Two half transparent squares of one colour, at z and at z + 0.5.
#define VEILS(color, z)                                                                                                \
    WHITE "emitter A {" SPAWN(2) "particle_spawn { Particles.Position.z = " #z " + 0.5 * Particles.ID; }"              \
                                 "render sprites(texture: White) { Render.Color = float4(" color ", 0.5); } }"

// From the back, the veils are red, green, red and green.
static SceneFixture begin_veils(MoteForm form) {
    SceneFixture fixture = scene_begin(NULL);
    MoteGlPainterDesc desc = {.form = form};
    scene_add_effect(&fixture, build_effect(VEILS("0, 1, 0", -0.25), MOTE_TEXTURE_BAKED, false), &desc);
    scene_add_effect(&fixture, build_effect(VEILS("1, 0, 0", -0.5), MOTE_TEXTURE_BAKED, false), &desc);
    return fixture;
}

static Color middle(Image image) { return color_at(image, 0, 0); }

START_TEST(the_blended_particles_of_different_effects_are_drawn_from_back_to_front) {
    SceneFixture fixture = begin_veils(_i ? MOTE_FORM_EXPANDED : MOTE_FORM_INSTANCED);
    expect_color(middle(scene_picture(&fixture)), 1 / 4.0 + 1 / 16.0, 1 / 2.0 + 1 / 8.0, 0);
    fixture.view.order = MOTE_ORDER_INSTANCES;
    expect_color(middle(scene_picture(&fixture)), 1 / 8.0 + 1 / 16.0, 1 / 2.0 + 1 / 4.0, 0);
    scene_end(&fixture);
}
END_TEST

START_TEST(batches_that_look_alike_to_opengl_take_one_upload_and_one_draw_call) {
    SceneFixture fixture = begin_veils(MOTE_FORM_INSTANCED);
    const GlCalls *calls = watch_gl_calls();
    scene_picture(&fixture);
    ck_assert_uint_eq(fixture.list->batch_count, 4);
    ck_assert(calls->buffer_uploads == 1 && calls->draws == 1);

    // A blue veil with a texture of its own lies in the middle.
    scene_add(&fixture, "texture Blue(size: int2(1, 1)) { float4 Color = { float4(0, 0, 1, 0.5) }; }"
                        "emitter A {" SPAWN(1) "render sprites(texture: Blue) { Render.Position.z = -0.125; } }");
    calls = watch_gl_calls();
    expect_color(middle(scene_picture(&fixture)), 1 / 4.0 + 1 / 32.0, 1 / 2.0 + 1 / 16.0, 1 / 8.0);
    ck_assert(calls->buffer_uploads == 1 && calls->draws == 3);
    scene_end(&fixture);
}
END_TEST

START_TEST(ribbons_that_share_a_draw_call_stay_apart) {
    SceneFixture fixture = scene_begin(NULL);
#define BAR(y)                                                                                                         \
    WHITE "emitter A {" SPAWN(2) "particle_spawn { Particles.Position.xy = float2(Particles.ID - 0.5, " #y "); }"      \
                                 "render ribbons(texture: White) { Render.Size = 0.5; } }"
    scene_add(&fixture, BAR(0.75));
    scene_add(&fixture, BAR(-0.75));
    const GlCalls *calls = watch_gl_calls();
    ck_assert_int_eq(lit_region(scene_picture(&fixture), RED).count, 2L * 8 * 4);
    ck_assert_int_eq(calls->draws, 1);
    scene_end(&fixture);
}
END_TEST

// The host's geometry is a clear to blue, which hides whatever was drawn before it.
START_TEST(the_host_draws_between_the_parts_of_a_list) {
    SceneFixture fixture = scene_begin(NULL);
    scene_add(&fixture, VEILS("1, 0, 0", -0.5));
    scene_add(&fixture,
              WHITE "emitter A {" SPAWN(1) "render sprites(texture: White, blend: opaque) {"
                                           "Render.Position.xz = -0.75; Render.Color.rb = 0; Render.Size = 0.5; } }");
    float depth = 1.25f;
    fixture.view.host_depths = &depth;
    fixture.view.host_depth_count = 1;
    scene_pack(&fixture);
    scene_draw(&fixture, 0, mote_sort_key(false, depth));
    expect_color(middle(scene_read(&fixture)), 0.5, 0, 0);
    expect_color(color_at(scene_read(&fixture), -0.75, 0), 0, 1, 0);
    glClearBufferfv(GL_COLOR, 0, (const GLfloat[]){0, 0, 1, 1});
    scene_draw(&fixture, mote_sort_key(false, depth), UINT64_MAX);
    expect_color(middle(scene_read(&fixture)), 0.5, 0, 0.5);
    expect_color(color_at(scene_read(&fixture), -0.75, 0), 0, 0, 1);

    for (MoteGlLayer layer = MOTE_GL_LAYER_OPAQUE; layer <= MOTE_GL_LAYER_BLENDED; layer++) {
        fixture.draw.layer = layer;
        Image image = scene_picture(&fixture);
        expect_color(middle(image), layer == MOTE_GL_LAYER_BLENDED ? 0.75 : 0, 0, 0);
        expect_color(color_at(image, -0.75, 0), 0, layer == MOTE_GL_LAYER_OPAQUE, 0);
    }
    mote_gl_film_begin(fixture.gl.film);
    uint64_t last = fixture.list->batches[fixture.list->batch_count - 1].sort_key;
    scene_draw(&fixture, last, last);
    expect_color(middle(scene_read(&fixture)), 0.5, 0, 0);
    scene_end(&fixture);
}
END_TEST

static MoteAsset *create_texel(float red, float green, float blue) {
    MoteAssetDesc desc = {MOTE_TABLE_TEXTURE, {1, 1, 1}, .rows = (const float[]){red, green, blue, 1}};
    return mote_asset_create(&desc, NULL);
}

static void bind(const SceneFixture *fixture, int index, const char *name, MoteAsset *asset) {
    ck_assert(asset && mote_instance_bind_asset(fixture->gl.world, fixture->instances[index], name, asset, NULL));
    mote_asset_release(asset);
}

static int step_world(void *world) {
    for (int i = 0; i < 100; i++) {
        mote_world_step(world, 0.25f, NULL);
    }
    mote_world_destroy(world);
    return 0;
}

// Each instance paints its target with the number of its steps.
START_TEST(a_list_is_drawn_while_its_world_steps_on_and_after_it_has_gone) {
    SceneFixture fixture = scene_begin(NULL);
    scene_add(&fixture, "target Screen(size: int2(2, 2)); emitter A {" SPAWN(
                            1) "stage Paint(over: Screen) { Screen.Color = float4(0.125 * Engine.Step, 0, 0, 1); }"
                               "render sprites(texture: Screen, blend: additive) { } }");
    mote_instance_create(fixture.gl.world, fixture.effects[0], NULL, NULL);
    scene_add(&fixture, WHITE "emitter A {" SPAWN(1) "render sprites(texture: White, blend: additive) { } }");
    bind(&fixture, 1, "White", create_texel(0, 0.5f, 0));
    scene_pack(&fixture);
    SDL_Thread *thread = SDL_CreateThread(step_world, "step", fixture.gl.world);
    fixture.gl.world = NULL;
    for (int i = 0; i < 2; i++) {
        ck_assert(mote_gl_scene_upload(fixture.scene, fixture.list, NULL));
        mote_gl_film_begin(fixture.gl.film);
        scene_draw(&fixture, 0, UINT64_MAX);
        expect_color(middle(scene_read(&fixture)), 0.25 + 0.125, 0.5, 0);
        SDL_WaitThread(i == 0 ? thread : NULL, NULL);
    }
    scene_end(&fixture);
}
END_TEST

START_TEST(bound_textures_and_meshes_are_drawn_and_uploaded_once) {
    SceneFixture fixture = scene_begin(NULL);
    for (int i = 0; i < 2; i++) {
        scene_add(&fixture, WHITE
                  "mesh Shape { float3 Position0 = { float3(0) }; float3 Position1 = { float3(-1, 0, 0) };"
                  "float3 Position2 = { float3(0, -1, 0) }; } emitter A {" SPAWN(
                      1) "render meshes(mesh: Shape, texture: White, blend: additive) { Render.Color.a = 0.5; } }");
    }
    MoteTriangle triangle = {.positions = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}};
    MoteAsset *mesh = mote_asset_create(&(MoteAssetDesc){MOTE_TABLE_MESH, {1, 1, 1}, .rows = &triangle}, NULL);
    MoteAsset *green = create_texel(0, 1, 0);
    bind(&fixture, 0, "Shape", mesh);
    ck_assert(mote_world_bind_asset(fixture.gl.world, "White", green, NULL));
    mote_asset_release(green);

    const GlCalls *calls = watch_gl_calls();
    for (int frame = 0; frame < 3; frame++) {
        Image image = scene_picture(&fixture);
        expect_color(color_at(image, 0.25, 0.25), 0, 0.5, 0);
        expect_color(color_at(image, -0.25, -0.25), 0, 0.5, 0);
    }
    MoteGlDrawDesc desc = fixture.draw;
    desc.instances = fixture.instances;
    desc.instance_count = 1;
    ck_assert(mote_gl_paint(fixture.painters[0], fixture.gl.world, &desc, NULL));
    expect_color(color_at(scene_read(&fixture), 0.25, 0.25), 0, 1, 0);
    ck_assert_int_eq(calls->texture_uploads, 1);
    ck_assert_int_eq(calls->buffer_uploads, 1 + 3 + 1); // The mesh, three lists, and the painter's own list.
    scene_end(&fixture);
}
END_TEST

// The limit has room for two small assets, and a frame adds a third before the next upload drops one.
START_TEST(bound_assets_that_are_no_longer_drawn_make_room) {
    SceneFixture fixture = scene_begin(&(MoteGlSceneDesc){.asset_memory = 128 << 10});
    int empty = count_gl_textures();
    scene_add(&fixture, WHITE "emitter A {" SPAWN(1) "render sprites(texture: White) { } }");
    for (int i = 1; i <= 8; i++) {
        bind(&fixture, 0, "White", create_texel((float)i / 8, 0, 0));
        expect_color(middle(scene_picture(&fixture)), i / 8.0, 0, 0);
    }
    ck_assert_int_eq(count_gl_textures(), empty + 1 + 3);
    const GlCalls *calls = watch_gl_calls();
    bind(&fixture, 0, "White", create_texel(7.0f / 8, 0, 0));
    scene_picture(&fixture);
    ck_assert_int_eq(calls->texture_uploads, 0);
    mote_gl_painter_destroy(fixture.painters[0]);
    mote_gl_scene_destroy(fixture.scene);
    fixture.painters[0] = NULL;
    fixture.scene = NULL;
    ck_assert_int_eq(count_gl_textures(), empty);
    scene_end(&fixture);
}
END_TEST

// A red square is nearer than a green one, and a blue veil lies between them. The projection has no far plane.
START_TEST(reversed_z_keeps_the_nearest_surface) {
    SceneFixture fixture = scene_begin(NULL);
    scene_add(&fixture,
              WHITE "emitter A {" SPAWN(
                  1) "render sprites(texture: White, blend: opaque) { Render.Color.gb = 0; Render.Size = 0.5; }"
                     "render sprites(texture: White, blend: opaque) { Render.Color.rb = 0; Render.Size = 8; "
                     "Render.Position.z = -3; }"
                     "render sprites(texture: White) { Render.Color = float4(0, 0, 1, 0.5); Render.Size = 4; "
                     "Render.Position.z = -1; } }");
    memcpy(fixture.draw.projection, (const float[16]){[0] = 1, [5] = 1, [11] = -1, [14] = 0.125f}, sizeof(float[16]));
    fixture.draw.reversed_z = true;
    mote_view_set_matrices(&fixture.view, fixture.draw.view, fixture.draw.projection, MOTE_CLIP_ONE_TO_ZERO);
    scene_pack(&fixture);
    MoteError error;
    ck_assert(!mote_gl_scene_draw(fixture.scene, &fixture.draw, 0, UINT64_MAX, &error));
    expect_contains(error.message, "`reversed_z` must be the same as in the bound film");

    mote_gl_film_destroy(fixture.gl.film);
    fixture.gl.film = mote_gl_film_create(&(MoteGlFilmDesc){16, 16, .reversed_z = true}, NULL);
    bool has_clip_control = _i & 1;
    glClipControl(GL_LOWER_LEFT, has_clip_control ? GL_ZERO_TO_ONE : GL_NEGATIVE_ONE_TO_ONE);
    scene_pack(&fixture);
    if (_i & 2) {
        fixture.draw.instances = fixture.instances;
        fixture.draw.instance_count = 1;
        ck_assert(mote_gl_paint(fixture.painters[0], fixture.gl.world, &fixture.draw, NULL));
    } else {
        scene_draw(&fixture, 0, UINT64_MAX);
    }
    GLfloat depth = 0;
    glReadPixels(8, 8, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
    ck_assert_float_eq_tol(depth, has_clip_control ? 0.125f : 0.5625f, 1e-6f);
    expect_color(middle(scene_read(&fixture)), 1, 0, 0);
    expect_color(color_at(scene_read(&fixture), 0.6, 0), 0, 0.5, 0.5);
    scene_end(&fixture);
}
END_TEST

static void multiply(const float a[16], const float b[16], float product[16]) {
    for (int i = 0; i < 16; i++) {
        product[i] = 0;
        for (int k = 0; k < 4; k++) {
            product[i] += a[4 * k + i % 4] * b[i / 4 * 4 + k];
        }
    }
}

typedef struct HostSpace {
    MoteHostSpace space;
    float view[16]; // The camera of scene_begin, in this space.
    float look;     // The direction along Z in which it looks.
} HostSpace;

static const HostSpace HOST_SPACES[] = {
    {{MOTE_PLUS_X, MOTE_PLUS_Y, MOTE_PLUS_Z, .units_per_metre = 1},
     {[0] = 1, [5] = 1, [10] = 1, [14] = 1, [15] = 1},
     1},
    {{MOTE_PLUS_Y, MOTE_PLUS_Z, MOTE_PLUS_X, .units_per_metre = 100},
     {[4] = 1, [9] = 1, [2] = 1, [14] = 100, [15] = 1},
     1},
    {{MOTE_PLUS_Y, MOTE_PLUS_Z, MOTE_PLUS_X, 100, .winding = MOTE_WINDING_COUNTER_CLOCKWISE},
     {[4] = 1, [9] = 1, [2] = -1, [14] = -100, [15] = 1},
     -1},
    {{MOTE_PLUS_X, MOTE_PLUS_Z, MOTE_PLUS_Y, 1, .winding = MOTE_WINDING_CLOCKWISE},
     {[0] = 1, [9] = 1, [6] = -1, [14] = -1, [15] = 1},
     -1},
};

// Nothing in the effect is symmetric, and its material draws only the fronts of triangles.
START_TEST(a_list_in_the_hosts_axes_gives_the_same_picture) {
    static const char source[] =
        "texture T(size: int2(2, 2)) { float4 Color = { float4(1, 0, 0, 1), float4(0, 1, 0, 1), float4(0, 0, 1, 1), "
        "float4(1) }; }"
        "mesh M { float3 Position0 = { float3(0) }; float3 Position1 = { float3(0.8, 0, 0.3) }; float3 Position2 = { "
        "float3(0.1, 0.9, 0) }; }"
        "emitter A {" SPAWN(1) "render meshes(mesh: M, blend: opaque, material: \"m\") {"
                               "  Render.Orientation = quaternion(float3(0, 0.6, 0.8), 0.3); }"
                               "render sprites(texture: T, material: \"m\") { Render.Position.x = -0.5; "
                               "Render.Rotation = 0.4; Render.Size = 0.7; } }"
                               "emitter B {" SPAWN(
                                   2) "particle_spawn { Particles.Position.xy = float2(Particles.ID - 0.3, -0.7); }"
                                      "render ribbons(texture: T, material: \"m\") { Render.Size = 0.45; } }";
    MoteGlMaterial material = {"m", "vec4 material(vec4 c, vec2 uv) { return gl_FrontFacing ? c : vec4(0); }"};
    SceneFixture fixture = scene_begin(NULL);
    scene_add_effect(&fixture, build_effect(source, MOTE_TEXTURE_BAKED, false),
                     &(MoteGlPainterDesc){&material, 1, .form = _i ? MOTE_FORM_EXPANDED : MOTE_FORM_INSTANCED});
    const float projections[2][16] = {{[0] = 1, [5] = 1, [10] = -1, [14] = -1, [15] = 1},
                                      {[0] = 1, [5] = 1, [10] = -1, [11] = -1, [14] = -0.125f}};
    for (int i = 0; i < COUNT(projections); i++) {
        SceneFixture host = fixture;
        memcpy(host.draw.projection, projections[i], sizeof projections[i]);
        mote_view_set_matrices(&host.view, host.draw.view, host.draw.projection, MOTE_CLIP_MINUS_ONE_TO_ONE);
        Image expected = scene_picture(&host);
        ck_assert(color_at(expected, 0.15, 0.3).r > 0.2 && color_at(expected, -0.5, 0).r > 0.2 &&
                  color_at(expected, 0.2, -0.7).r > 0.2);
        for (const HostSpace *space = HOST_SPACES; space < HOST_SPACES + COUNT(HOST_SPACES); space++) {
            float metres = 1 / space->space.units_per_metre;
            multiply(projections[i],
                     (const float[16]){[0] = metres, [5] = metres, [10] = -space->look * metres, [15] = 1},
                     host.draw.projection);
            memcpy(host.draw.view, space->view, sizeof space->view);
            host.view.space = space->space;
            mote_view_set_matrices(&host.view, host.draw.view, host.draw.projection, MOTE_CLIP_MINUS_ONE_TO_ONE);
            ck_assert_msg(image_difference(scene_picture(&host), expected) <= 2, "space %td differs in projection %d",
                          space - HOST_SPACES, i);
        }
    }
    scene_end(&fixture);
}
END_TEST

static void expect_refused(const SceneFixture *fixture, const char *message) {
    MoteError error;
    ck_assert(!mote_gl_scene_draw(fixture->scene, &fixture->draw, 0, UINT64_MAX, &error));
    ck_assert_int_eq(error.status, MOTE_ERROR_ARGUMENT);
    expect_contains(error.message, message);
}

START_TEST(a_list_that_cannot_be_drawn_is_refused) {
    SceneFixture fixture = begin_veils(MOTE_FORM_INSTANCED);
    expect_refused(&fixture, "a list must be uploaded");
    fixture.view.choose_style = NULL;
    scene_pack(&fixture);
    expect_refused(&fixture, "packed with mote_gl_choose_style");
    fixture.view.choose_style = mote_gl_choose_style;
    ck_assert(mote_world_pack_view(fixture.gl.world, &fixture.view, fixture.list, NULL));
    expect_refused(&fixture, "a list must be uploaded after it is packed");
    scene_pack(&fixture);
    mote_gl_painter_destroy(fixture.painters[0]);
    fixture.painters[0] = NULL;
    expect_refused(&fixture, "batch 1 needs a painter of its effect");
    fixture.draw.instance_count = 1;
    expect_refused(&fixture, "`instance_count` must be 0");
    scene_end(&fixture);
}
END_TEST

START_TEST(the_newest_painter_of_an_effect_draws_it) {
    SceneFixture fixture = scene_begin(NULL);
    scene_add(&fixture, WHITE "emitter A {" SPAWN(1) "render sprites(texture: White, material: \"m\") { } }");
    MoteGlMaterial material = {"m", "vec4 material(vec4 c, vec2 uv) { return vec4(0, 0, Render.Size.x, 1); }"};
    MoteGlPainter *newer =
        mote_gl_painter_create(fixture.effects[0], &(MoteGlPainterDesc){&material, 1, .scene = fixture.scene}, NULL);
    expect_color(middle(scene_picture(&fixture)), 0, 0, 1);
    mote_gl_painter_destroy(newer);
    expect_color(middle(scene_picture(&fixture)), 1, 1, 1);
    scene_end(&fixture);
}
END_TEST

START_TEST(hidden_particles_are_not_drawn) {
    SceneFixture fixture = scene_begin(NULL);
    scene_add(&fixture,
              WHITE "emitter A {" SPAWN(8) "render sprites(texture: White, blend: additive) {"
                                           "Render.Color.a = 0.125; Render.Visible = Particles.ID % 3 == 0; } }");
    expect_color(middle(scene_picture(&fixture)), 0.375, 0.375, 0.375);
    scene_end(&fixture);
}
END_TEST

START_TEST(a_steady_frame_allocates_nothing) {
    Ledger ledger = {0};
    SceneFixture fixture = scene_begin(&(MoteGlSceneDesc){.allocator = ledger_allocator(&ledger)});
    scene_add(&fixture, WHITE "target Screen(size: int2(2, 2)); emitter A {" SPAWN(
                            1) "stage Paint(over: Screen) { Screen.Color = 1; }"
                               "render sprites(texture: Screen) { } render sprites(texture: White) { } }");
    bind(&fixture, 0, "White", create_texel(0, 1, 0));
    scene_picture(&fixture);
    size_t calls = ledger.calls;
    scene_picture(&fixture);
    ck_assert_uint_eq(ledger.calls, calls);
    scene_end(&fixture);
    ck_assert_uint_eq(ledger.bytes, 0);
}
END_TEST

// From the back, the veils are red, green, red and green.
START_TEST(targets_whose_batches_take_turns_are_uploaded_once_each) {
    SceneFixture fixture = scene_begin(NULL);
    scene_add(&fixture,
              "target Screen(size: int2(2, 2)); emitter A {" SPAWN(
                  2) "particle_spawn { Particles.Position.z = 0.5 * Particles.ID - 0.25 * (1 + Engine.Seed); }"
                     "stage Paint(over: Screen) { Screen.Color = float4(Engine.Seed, 1 - Engine.Seed, 0, 1); }"
                     "render sprites(texture: Screen) { Render.Color.a = 0.5; } }");
    mote_instance_create(fixture.gl.world, fixture.effects[0], &(MoteInstanceDesc){.seed = 1}, NULL);
    ck_assert(mote_world_step(fixture.gl.world, 0.125f, NULL));
    scene_picture(&fixture);
    const GlCalls *calls = watch_gl_calls();
    expect_color(middle(scene_picture(&fixture)), 1 / 4.0 + 1 / 16.0, 1 / 2.0 + 1 / 8.0, 0);
    ck_assert(calls->texture_uploads == 2 && calls->draws == 4);
    scene_end(&fixture);
}
END_TEST

void add_tests(TCase *tests) {
    image_add_fixture(tests);
    tcase_add_loop_test(tests, the_blended_particles_of_different_effects_are_drawn_from_back_to_front, 0, 2);
    tcase_add_test(tests, batches_that_look_alike_to_opengl_take_one_upload_and_one_draw_call);
    tcase_add_test(tests, ribbons_that_share_a_draw_call_stay_apart);
    tcase_add_test(tests, the_host_draws_between_the_parts_of_a_list);
    tcase_add_test(tests, a_list_is_drawn_while_its_world_steps_on_and_after_it_has_gone);
    tcase_add_test(tests, bound_textures_and_meshes_are_drawn_and_uploaded_once);
    tcase_add_test(tests, bound_assets_that_are_no_longer_drawn_make_room);
    tcase_add_loop_test(tests, reversed_z_keeps_the_nearest_surface, 0, 4);
    tcase_add_loop_test(tests, a_list_in_the_hosts_axes_gives_the_same_picture, 0, 2);
    tcase_add_test(tests, a_list_that_cannot_be_drawn_is_refused);
    tcase_add_test(tests, the_newest_painter_of_an_effect_draws_it);
    tcase_add_test(tests, hidden_particles_are_not_drawn);
    tcase_add_test(tests, a_steady_frame_allocates_nothing);
    tcase_add_test(tests, targets_whose_batches_take_turns_are_uploaded_once_each);
}
