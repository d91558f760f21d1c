// Tests of mote-gl as a host uses it: in the host's own OpenGL context, and with the host's matrices and allocator.
#include <math.h>

#include "tests/cli/view/gl_fixture.h"
#include "tests/cli/view/image.h"
#include "tests/runtime/player/ledger.h"
#include "tests/support/compile.h"

// A red cube, with green light added in front of it.
static const char SOURCE[] = "target Screen(size: int2(2, 2)); emitter A { emitter_update { spawn(1); }"
                             "stage Paint(over: Screen) { Screen.Color = float4(0, 1, 0, 1); }"
                             "render sprites(blend: additive, texture: Screen) { Render.Position.z = 0.75; }"
                             "render meshes(blend: opaque) { Render.Color.gb = 0; } }";

static Image paint(const GlFixture *fixture, MoteGlPainter *painter, MoteGlDrawDesc desc) {
    MoteError error = {0};
    Image image = image_create(16, 16);
    mote_gl_film_begin(fixture->film);
    ck_assert_msg(mote_gl_paint(painter, fixture->world, &desc, &error) &&
                      mote_gl_film_read(fixture->film, &(MoteGlLook){.tone = MOTE_GL_TONE_CLIP}, image.pixels, &error),
                  "%s", error.message);
    return image;
}

static Color paint_middle(const GlFixture *fixture, MoteGlPainter *painter, MoteGlDrawDesc desc) {
    return color_at(paint(fixture, painter, desc), 0, 0);
}

START_TEST(the_layers_can_be_drawn_separately) {
    GlFixture fixture = fixture_begin(SOURCE);
    MoteGlPainter *painter = mote_gl_painter_create(fixture.effect, NULL, NULL);
    MoteGlDrawDesc desc = front_view(&fixture);
    Color all = paint_middle(&fixture, painter, desc);
    ck_assert(all.r > 0.5 && all.g == 1);
    desc.layer = MOTE_GL_LAYER_OPAQUE;
    expect_color(paint_middle(&fixture, painter, desc), all.r, 0, 0);
    desc.layer = MOTE_GL_LAYER_BLENDED;
    expect_color(paint_middle(&fixture, painter, desc), 0, 1, 0);
    mote_gl_painter_destroy(painter);
    fixture_end(&fixture);
}
END_TEST

START_TEST(the_effect_sees_the_camera_of_the_view) {
    GlFixture fixture = fixture_begin("emitter A { emitter_update { spawn(1); } render sprites(blend: opaque) {"
                                      "Render.Color.rgb = Engine.Camera.Position - 0.25 * Engine.Camera.Forward; } }");
    MoteGlPainter *painter = mote_gl_painter_create(fixture.effect, NULL, NULL);
    MoteGlDrawDesc desc = front_view(&fixture);
    // The camera stands at (0.5, 0.125, 0), and looks along -X.
    memcpy(desc.view, (const float[16]){[2] = 1, [5] = 1, [8] = -1, [13] = -0.125f, [14] = -0.5f, [15] = 1},
           sizeof desc.view);
    expect_color(paint_middle(&fixture, painter, desc), 0.75, 0.125, 0);
    mote_gl_painter_destroy(painter);
    fixture_end(&fixture);
}
END_TEST

START_TEST(stale_handles_draw_nothing_and_those_of_another_effect_are_refused) {
    GlFixture fixture = fixture_begin(_i ? SOURCE : "emitter A { emitter_update { spawn(1); } }");
    MoteEffect *other = compile_effect(source_text(SOURCE));
    MoteGlPainter *painter = mote_gl_painter_create(other, NULL, NULL);
    MoteGlDrawDesc desc = front_view(&fixture);
    MoteError error;
    ck_assert(!mote_gl_paint(painter, fixture.world, &desc, &error) && error.status == MOTE_ERROR_ARGUMENT);
    mote_gl_painter_destroy(painter);
    mote_effect_destroy(other);

    painter = mote_gl_painter_create(fixture.effect, NULL, NULL);
    desc.instance_count = 0;
    ck_assert_double_eq(paint_middle(&fixture, painter, desc).a, 0);
    mote_instance_destroy(fixture.world, fixture.instance);
    ck_assert_double_eq(paint_middle(&fixture, painter, front_view(&fixture)).a, 0);
    mote_gl_painter_destroy(painter);
    fixture_end(&fixture);
}
END_TEST

START_TEST(any_allocation_may_fail_and_nothing_leaks) {
    GlFixture fixture = fixture_begin(SOURCE);
    MoteGlDrawDesc desc = front_view(&fixture);
    bool drawn = false;
    for (size_t call = 1; !drawn; call++) {
        Ledger ledger = {.failing_call = call};
        MoteError error = {0};
        MoteGlPainter *painter = mote_gl_painter_create(
            fixture.effect, &(MoteGlPainterDesc){.allocator = ledger_allocator(&ledger)}, &error);
        mote_gl_film_begin(fixture.film);
        drawn = painter && mote_gl_paint(painter, fixture.world, &desc, &error);
        mote_gl_painter_destroy(painter);
        ck_assert(drawn ? call > 4 && !ledger_has_failed(&ledger) : error.status == MOTE_ERROR_MEMORY);
        ck_assert_uint_eq(ledger.bytes, 0);
    }
    fixture_end(&fixture);
}
END_TEST

START_TEST(limits_are_named) {
    GlFixture fixture =
        fixture_begin("emitter A { render ribbons(material: \"m\") {"
                      "float Render.A = 1; float Render.B = 1; float Render.C = 1; float Render.D = 1; } }");
    MoteError error;
    ck_assert_ptr_null(mote_gl_film_create(&(MoteGlFilmDesc){.width = 1U << 30, .height = 1}, &error));
    ck_assert_int_eq(error.status, MOTE_ERROR_LIMIT);

    MoteGlMaterial material = {"m", "vec4 material(vec4 c, vec2 uv) { return vec4(Render.A, Render.B, Render.C, 1); }"};
    MoteGlPainterDesc desc = {.materials = &material, .material_count = 1};
    MoteGlPainter *painter = mote_gl_painter_create(fixture.effect, &desc, &error);
    ck_assert_msg(painter, "%s", error.message);
    mote_gl_painter_destroy(painter);
    material.source = "vec4 material(vec4 c, vec2 uv) { return vec4(Render.A, Render.B, Render.C, Render.D); }";
    ck_assert_ptr_null(mote_gl_painter_create(fixture.effect, &desc, &error));
    expect_contains(error.message, "with Render.D, material 'm' passes the limit");
    fixture_end(&fixture);
}
END_TEST

// A cube is turned by 45 degrees about Y, and its owner then doubles its width, which shears it. The normals of the two
// faces in view are (-1, 0, 2) and (1, 0, 2), normalised. Mirroring the owner or the projection gives the same shape.
START_TEST(a_sheared_or_mirrored_mesh_is_lit_by_its_true_normals_and_shows_its_front) {
    GlFixture fixture =
        fixture_begin("emitter A(space: local) { emitter_update { if (Engine.Step == 1) spawn(1); }"
                      "particle_spawn { Particles.Orientation = quaternion(float3(0, 1, 0), radians(45)); }"
                      "render meshes(blend: opaque, material: \"m\") { } }");
    MoteGlMaterial material = {"m", "vec4 material(vec4 c, vec2 uv) { return gl_FrontFacing ? c : vec4(0); }"};
    MoteGlPainter *painter = mote_gl_painter_create(
        fixture.effect, &(MoteGlPainterDesc){&material, 1, .form = _i ? MOTE_FORM_EXPANDED : MOTE_FORM_INSTANCED},
        NULL);
    for (int mirrors = 0; mirrors < 4; mirrors++) {
        mote_instance_set_pose(fixture.world, fixture.instance, &(MotePose){.scale = {mirrors & 1 ? -2 : 2, 1, 1}});
        ck_assert(mote_world_step(fixture.world, 0.25f, NULL));
        MoteGlDrawDesc desc = front_view(&fixture);
        desc.projection[5] = mirrors & 2 ? -1 : 1;
        Image image = paint(&fixture, painter, desc);
        for (int side = -1; side <= 1; side += 2) {
            double light = 0.2 + 0.75 * (-0.45 * side + 0.66 * 2) / sqrt(5); // The lamp is at (-0.45, 0.6, 0.66).
            expect_color(color_at(image, 0.5 * side, 0), light, light, light);
        }
    }
    mote_gl_painter_destroy(painter);
    fixture_end(&fixture);
}
END_TEST

static void expect_reserved_refused(const MoteError *error, const char *type) {
    ck_assert_int_eq(error->status, MOTE_ERROR_ARGUMENT);
    expect_contains(error->message, type);
}

START_TEST(reserved_fields_must_be_zero) {
    GlFixture fixture = fixture_begin(SOURCE);
    MoteError error;
    ck_assert_ptr_null(mote_gl_film_create(&(MoteGlFilmDesc){.width = 1, .height = 1, .reserved[3] = 1}, &error));
    expect_reserved_refused(&error, "MoteGlFilmDesc");
    ck_assert_ptr_null(mote_gl_painter_create(fixture.effect, &(MoteGlPainterDesc){.reserved[1] = 1}, &error));
    expect_reserved_refused(&error, "MoteGlPainterDesc");
    MoteGlPainterDesc desc = {.images = &(MoteGlImageSource){.reserved[3] = 1}};
    ck_assert_ptr_null(mote_gl_painter_create(fixture.effect, &desc, &error));
    expect_reserved_refused(&error, "MoteGlImageSource");
    ck_assert_ptr_null(mote_gl_scene_create(&(MoteGlSceneDesc){.reserved[5] = 1}, &error));
    expect_reserved_refused(&error, "MoteGlSceneDesc");

    MoteGlPainter *painter = mote_gl_painter_create(fixture.effect, NULL, NULL);
    ck_assert(!mote_gl_paint(painter, fixture.world, &(MoteGlDrawDesc){.reserved[1] = 1}, &error));
    expect_reserved_refused(&error, "MoteGlDrawDesc");
    ck_assert(!mote_gl_paint(painter, fixture.world, &(MoteGlDrawDesc){.more_reserved[6] = 1}, &error));
    expect_reserved_refused(&error, "MoteGlDrawDesc");
    ck_assert(!mote_gl_film_read(fixture.film, &(MoteGlLook){.reserved[3] = 1}, image_create(16, 16).pixels, &error));
    expect_reserved_refused(&error, "MoteGlLook");
    mote_gl_painter_destroy(painter);
    fixture_end(&fixture);
}
END_TEST

void add_tests(TCase *tests) {
    image_add_fixture(tests);
    tcase_add_test(tests, the_layers_can_be_drawn_separately);
    tcase_add_test(tests, the_effect_sees_the_camera_of_the_view);
    tcase_add_loop_test(tests, stale_handles_draw_nothing_and_those_of_another_effect_are_refused, 0, 2);
    tcase_add_test(tests, any_allocation_may_fail_and_nothing_leaks);
    tcase_add_test(tests, limits_are_named);
    tcase_add_loop_test(tests, a_sheared_or_mirrored_mesh_is_lit_by_its_true_normals_and_shows_its_front, 0, 2);
    tcase_add_test(tests, reserved_fields_must_be_zero);
}
