// Tests that mote-gl works in whatever state the host left its OpenGL context, and leaves that state as it was.
#include "tests/cli/view/gl_fixture.h"
#include "tests/cli/view/image.h"

enum { SIDE = 15, MAX_STATE_VALUES = 128 };

// The scene has an image, a target and a mesh to upload, mip levels, depth, blending, a light, a decal, and colours
// beyond white. One sprite lies past the far plane.
static const char SOURCE[] =
    "texture Puff(file: \"examples/textures/puff.png\"); target Screen(size: int2(3, 3));"
    "emitter A { emitter_update { spawn(2); }"
    "stage Paint(over: Screen) { Screen.Color = float4(0.1 * Engine.ExecIndex, 0.5, 0.2, 0.6); }"
    "render meshes(blend: opaque) { Render.Orientation = quaternion(float3(0.6, 0.8, 0), 1); }"
    "render lights { Render.Position.z = 1; Render.Radius = 2; } render decals { Render.Axis.z = 9; Render.Depth = 3; }"
    "render sprites(texture: Puff) { Render.Size = 1.7; Render.Color.g = 6; Render.Position.z = 0.4; }"
    "render sprites(texture: Screen) { Render.Position = float3(0.4, 0.3, 0.7 - 2 * Particles.ID) - Particles.ID; } }";

static const MoteGlLook LOOK = {.bloom = 1};

// The value differs from OpenGL's default.
typedef struct Setting {
    GLenum name;
    GLint value;
} Setting;

static const GLenum CAPABILITIES[] = {
    GL_BLEND,
    GL_CLIP_DISTANCE0,
    GL_CLIP_DISTANCE7,
    GL_COLOR_LOGIC_OP,
    GL_CULL_FACE,
    GL_DEPTH_CLAMP,
    GL_DEPTH_TEST,
    GL_DITHER,
    GL_FRAMEBUFFER_SRGB,
    GL_MULTISAMPLE,
    GL_POLYGON_OFFSET_FILL,
    GL_POLYGON_SMOOTH,
    GL_PRIMITIVE_RESTART,
    GL_RASTERIZER_DISCARD,
    GL_SAMPLE_ALPHA_TO_COVERAGE,
    GL_SAMPLE_ALPHA_TO_ONE,
    GL_SAMPLE_COVERAGE,
    GL_SAMPLE_MASK,
    GL_SAMPLE_SHADING,
    GL_SCISSOR_TEST,
    GL_STENCIL_TEST,
};

static const Setting PIXEL_STORAGE[] = {
    {GL_PACK_ALIGNMENT, 8},   {GL_PACK_ROW_LENGTH, 40},   {GL_PACK_IMAGE_HEIGHT, 30},   {GL_PACK_SKIP_PIXELS, 1},
    {GL_PACK_SKIP_ROWS, 2},   {GL_PACK_SKIP_IMAGES, 1},   {GL_PACK_SWAP_BYTES, 1},      {GL_PACK_LSB_FIRST, 1},
    {GL_UNPACK_ALIGNMENT, 8}, {GL_UNPACK_ROW_LENGTH, 2},  {GL_UNPACK_IMAGE_HEIGHT, 30}, {GL_UNPACK_SKIP_PIXELS, 1},
    {GL_UNPACK_SKIP_ROWS, 1}, {GL_UNPACK_SKIP_IMAGES, 1}, {GL_UNPACK_SWAP_BYTES, 1},    {GL_UNPACK_LSB_FIRST, 1},
};

static const GLenum OTHER_STATE[] = {
    GL_ACTIVE_TEXTURE,
    GL_ARRAY_BUFFER_BINDING,
    GL_BLEND_COLOR,
    GL_BLEND_DST_ALPHA,
    GL_BLEND_DST_RGB,
    GL_BLEND_EQUATION_ALPHA,
    GL_BLEND_EQUATION_RGB,
    GL_BLEND_SRC_ALPHA,
    GL_BLEND_SRC_RGB,
    GL_CLIP_DEPTH_MODE,
    GL_CLIP_ORIGIN,
    GL_COLOR_WRITEMASK,
    GL_COPY_WRITE_BUFFER_BINDING,
    GL_CURRENT_PROGRAM,
    GL_DEPTH_FUNC,
    GL_DEPTH_RANGE,
    GL_DEPTH_WRITEMASK,
    GL_DRAW_FRAMEBUFFER_BINDING,
    GL_ELEMENT_ARRAY_BUFFER_BINDING,
    GL_FRONT_FACE,
    GL_PIXEL_PACK_BUFFER_BINDING,
    GL_PIXEL_UNPACK_BUFFER_BINDING,
    GL_POLYGON_MODE,
    GL_PROVOKING_VERTEX,
    GL_READ_FRAMEBUFFER_BINDING,
    GL_RENDERBUFFER_BINDING,
    GL_TRANSFORM_FEEDBACK_PAUSED,
    GL_VERTEX_ARRAY_BINDING,
    GL_VIEWPORT,
};

typedef struct State {
    int count;
    GLenum names[MAX_STATE_VALUES];
    GLfloat values[MAX_STATE_VALUES][4];
} State;

static GLfloat *add_value(State *state, GLenum name) {
    state->names[state->count] = name;
    return state->values[state->count++];
}

static State get_state(void) {
    State state = {0};
    for (int i = 0; i < COUNT(CAPABILITIES); i++) {
        glGetFloatv(CAPABILITIES[i], add_value(&state, CAPABILITIES[i]));
    }
    for (int i = 0; i < COUNT(PIXEL_STORAGE); i++) {
        glGetFloatv(PIXEL_STORAGE[i].name, add_value(&state, PIXEL_STORAGE[i].name));
    }
    for (int i = 0; i < COUNT(OTHER_STATE); i++) {
        glGetFloatv(OTHER_STATE[i], add_value(&state, OTHER_STATE[i]));
    }
    glGetFloati_v(GL_BLEND_SRC_RGB, 1, add_value(&state, GL_BLEND_SRC_RGB));
    glGetFloati_v(GL_COLOR_WRITEMASK, 1, add_value(&state, GL_COLOR_WRITEMASK));
    GLint active = 0;
    glGetIntegerv(GL_ACTIVE_TEXTURE, &active);
    for (GLenum unit = GL_TEXTURE0; unit <= GL_TEXTURE2; unit++) {
        glActiveTexture(unit);
        glGetFloatv(GL_TEXTURE_BINDING_2D, add_value(&state, GL_TEXTURE_BINDING_2D));
        glGetFloatv(GL_SAMPLER_BINDING, add_value(&state, GL_SAMPLER_BINDING));
    }
    glActiveTexture((GLenum)active);
    return state;
}

static bool is_target(GLenum name) {
    return name == GL_DRAW_FRAMEBUFFER_BINDING || name == GL_READ_FRAMEBUFFER_BINDING || name == GL_VIEWPORT;
}

// Checks that the state is still `expected`. If the last call `binds_target`, the new target is expected from then on.
static void expect_state(State *expected, bool binds_target) {
    State state = get_state();
    for (int i = 0; i < 4 * state.count; i++) {
        GLenum name = state.names[i / 4];
        ck_assert_msg(state.values[i / 4][i % 4] == expected->values[i / 4][i % 4] || (binds_target && is_target(name)),
                      "state 0x%04x has changed", name);
    }
    *expected = state;
}

// Binds a new framebuffer with sRGB colour, depth and stencil. It is transparent black, and its depth is the farthest.
static GLuint create_framebuffer(void) {
    GLuint framebuffer = 0;
    GLuint storage[2];
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(2, storage);
    for (int i = 0; i < 2; i++) {
        glBindRenderbuffer(GL_RENDERBUFFER, storage[i]);
        glRenderbufferStorage(GL_RENDERBUFFER, i ? GL_DEPTH24_STENCIL8 : GL_SRGB8_ALPHA8, SIDE, SIDE);
        glFramebufferRenderbuffer(GL_FRAMEBUFFER, i ? GL_DEPTH_STENCIL_ATTACHMENT : GL_COLOR_ATTACHMENT0,
                                  GL_RENDERBUFFER, storage[i]);
    }
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    glViewport(0, 0, SIDE, SIDE);
    return framebuffer;
}

// It resets the state that reading depends on.
static Image read_framebuffer(GLuint framebuffer) {
    for (int i = 0; i < COUNT(PIXEL_STORAGE); i++) {
        GLenum name = PIXEL_STORAGE[i].name;
        glPixelStorei(name, name == GL_PACK_ALIGNMENT || name == GL_UNPACK_ALIGNMENT);
    }
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    Image image = image_create(SIDE, SIDE);
    glReadPixels(0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels);
    return image;
}

static void bind_host_objects(void) {
    GLuint name = 0;
    glGenVertexArrays(1, &name);
    glBindVertexArray(name);
    const GLenum targets[] = {GL_ARRAY_BUFFER, GL_ELEMENT_ARRAY_BUFFER, GL_COPY_WRITE_BUFFER, GL_PIXEL_PACK_BUFFER,
                              GL_PIXEL_UNPACK_BUFFER};
    for (int i = 0; i < COUNT(targets); i++) {
        glGenBuffers(1, &name);
        glBindBuffer(targets[i], name);
        glBufferData(targets[i], 4, NULL, GL_STATIC_DRAW);
    }
    for (GLuint unit = 0; unit < 3; unit++) {
        glActiveTexture(GL_TEXTURE0 + unit);
        glGenTextures(1, &name);
        glBindTexture(GL_TEXTURE_2D, name);
        glGenSamplers(1, &name);
        glSamplerParameteri(name, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
        glBindSampler(unit, name);
    }
}

static void begin_transform_feedback(void) {
    GLuint program = glCreateProgram();
    GLuint shader = glCreateShader(GL_VERTEX_SHADER);
    glShaderSource(shader, 1, (const char *[]){"#version 330\nvoid main() { gl_Position = vec4(0); }"}, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glTransformFeedbackVaryings(program, 1, (const char *[]){"gl_Position"}, GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program);
    glUseProgram(program);
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
    glBufferData(GL_TRANSFORM_FEEDBACK_BUFFER, 16, NULL, GL_STATIC_DRAW);
    glBeginTransformFeedback(GL_POINTS);
}

static void disturb_core_state(void) {
    bind_host_objects();
    begin_transform_feedback();
    for (int i = 0; i < COUNT(CAPABILITIES); i++) {
        (glIsEnabled(CAPABILITIES[i]) ? glDisable : glEnable)(CAPABILITIES[i]);
    }
    for (int i = 0; i < COUNT(PIXEL_STORAGE); i++) {
        glPixelStorei(PIXEL_STORAGE[i].name, PIXEL_STORAGE[i].value);
    }
    glBlendColor(0.5f, 0.5f, 0.5f, 0.5f);
    glBlendEquationSeparate(GL_MIN, GL_FUNC_SUBTRACT);
    glBlendFuncSeparate(GL_ZERO, GL_SRC_COLOR, GL_DST_ALPHA, GL_ONE);
    glClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE);
    glColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_FALSE);
    glCullFace(GL_FRONT_AND_BACK);
    glDepthFunc(GL_NEVER);
    glDepthMask(GL_FALSE);
    glDepthRange(1, 0);
    glFrontFace(GL_CW);
    glLogicOp(GL_INVERT);
    glMinSampleShading(1);
    glPolygonMode(GL_FRONT_AND_BACK, GL_LINE);
    glPolygonOffset(50, 1e6f);
    glPrimitiveRestartIndex(1);
    glProvokingVertex(GL_FIRST_VERTEX_CONVENTION);
    glSampleCoverage(0.25f, GL_FALSE);
    glSampleMaski(0, 1);
    glScissor(1, 1, 2, 2);
    glStencilFunc(GL_NEVER, 0, 0);
    glViewport(1, 2, 3, 4);
}

static void disturb_compatibility_state(void) {
    glEnable(GL_ALPHA_TEST);
    glAlphaFunc(GL_NEVER, 0);
    glEnable(GL_POLYGON_STIPPLE);
    glPolygonStipple((const GLubyte[128]){0});
    glClampColor(GL_CLAMP_FRAGMENT_COLOR, GL_TRUE);
    glTexEnvf(GL_TEXTURE_FILTER_CONTROL, GL_TEXTURE_LOD_BIAS, 3);
    const GLenum transfers[] = {GL_RED_SCALE, GL_GREEN_SCALE, GL_BLUE_SCALE, GL_ALPHA_SCALE,
                                GL_RED_BIAS,  GL_GREEN_BIAS,  GL_BLUE_BIAS,  GL_ALPHA_BIAS};
    for (int i = 0; i < COUNT(transfers); i++) {
        glPixelTransferf(transfers[i], 0.5f);
    }
    glPixelTransferi(GL_MAP_COLOR, GL_TRUE);
}

// Makes every call of mote-gl, and checks the state after each. It shows the picture in `framebuffer`, and returns it
// at the top of a taller image, where bytes that are written past its end would show.
static Image use_everything(const GlFixture *fixture, MoteForm form, GLuint framebuffer) {
    MoteError error = {0};
    State state = get_state();
    MoteGlFilm *film = mote_gl_film_create(&(MoteGlFilmDesc){SIDE, SIDE, .samples = 4}, &error);
    MoteGlScene *scene = mote_gl_scene_create(NULL, &error);
    MoteGlPainter *painter =
        mote_gl_painter_create(fixture->effect, &(MoteGlPainterDesc){.form = form, .scene = scene}, &error);
    MoteDrawList *list = mote_draw_list_create(NULL, &error);
    ck_assert_msg(film && scene && painter && list, "%s", error.message);
    expect_state(&state, false);

    mote_gl_film_begin(film);
    expect_state(&state, true);
    glDrawBuffer(GL_NONE);
    MoteGlDrawDesc desc = front_view(fixture);
    ck_assert_msg(mote_gl_paint(painter, fixture->world, &desc, &error), "%s", error.message);
    expect_state(&state, false);
    MoteView view = {.all_instances = true, .choose_style = mote_gl_choose_style, .context = scene};
    ck_assert(mote_world_pack_view(fixture->world, &view, list, NULL) && mote_gl_scene_upload(scene, list, NULL));
    expect_state(&state, false);
    desc.instance_count = 0;
    ck_assert_msg(mote_gl_scene_draw(scene, &desc, 0, UINT64_MAX, &error), "%s", error.message);
    ck_assert_msg(mote_gl_scene_draw_decals(scene, &desc, &error), "%s", error.message);
    expect_state(&state, false);

    glReadBuffer(GL_NONE);
    glViewport(1, 2, 3, 4);
    expect_state(&state, true);
    Image padded = image_create(SIDE, 8 * SIDE);
    ck_assert_msg(mote_gl_film_read(film, &LOOK, padded.pixels, &error), "%s", error.message);
    expect_state(&state, false);
    mote_gl_film_show(film, &LOOK, framebuffer);
    expect_state(&state, true);

    mote_gl_painter_destroy(painter);
    mote_gl_scene_destroy(scene);
    mote_draw_list_destroy(list);
    mote_gl_film_destroy(film);
    expect_state(&state, false);
    return padded;
}

START_TEST(the_hosts_state_and_errors_change_no_picture_and_are_kept) {
    GlFixture fixture = fixture_begin(SOURCE);
    MoteForm form = _i ? MOTE_FORM_EXPANDED : MOTE_FORM_INSTANCED;
    GLuint framebuffers[] = {create_framebuffer(), create_framebuffer()};
    Image expected = use_everything(&fixture, form, framebuffers[0]);
    ck_assert_int_gt(lit_region(expected, GREEN).count, SIDE * SIDE / 2);

    disturb_core_state();
    ck_assert_uint_eq(glGetError(), GL_NO_ERROR);
    if (_i) {
        glLineWidth(-1);
    }
    ck_assert_int_eq(image_difference(use_everything(&fixture, form, framebuffers[1]), expected), 0);
    ck_assert_uint_eq(glGetError(), _i ? GL_INVALID_VALUE : GL_NO_ERROR);
    ck_assert_int_eq(image_difference(read_framebuffer(framebuffers[1]), read_framebuffer(framebuffers[0])), 0);
    glEndTransformFeedback();
    fixture_end(&fixture);
}
END_TEST

START_TEST(the_state_of_the_compatibility_profile_changes_no_picture) {
    GlFixture fixture = fixture_begin_in(SDL_GL_CONTEXT_PROFILE_COMPATIBILITY, SOURCE);
    GLuint framebuffer = create_framebuffer();
    Image expected = use_everything(&fixture, MOTE_FORM_INSTANCED, framebuffer);
    disturb_compatibility_state();
    ck_assert_int_eq(image_difference(use_everything(&fixture, MOTE_FORM_INSTANCED, framebuffer), expected), 0);
    ck_assert_uint_eq(glGetError(), GL_NO_ERROR);
    fixture_end(&fixture);
}
END_TEST

// The sprite covers the picture with linear 0.5. Its depth is 0.25 in clip space.
START_TEST(the_hosts_own_framebuffer_keeps_its_conventions) {
    GlFixture fixture = fixture_begin("emitter A { emitter_update { spawn(1); } render sprites(blend: opaque) {"
                                      "Render.Size = 4; Render.Color.rgb = 0.5; Render.Position.z = -0.25; } }");
    MoteGlPainter *painter = mote_gl_painter_create(fixture.effect, NULL, NULL);
    GLuint framebuffer = create_framebuffer();
    glEnable(GL_SCISSOR_TEST);
    glScissor(0, 0, 5, SIDE);
    glClearStencil(1);
    glClear(GL_STENCIL_BUFFER_BIT);
    glScissor(0, 0, SIDE, 3);
    glEnable(GL_STENCIL_TEST);
    glStencilFunc(GL_EQUAL, 1, 1);
    glEnable(GL_FRAMEBUFFER_SRGB);
    glClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    glDepthRange(0, 0.5);
    glEnable(GL_RASTERIZER_DISCARD); // This is no convention.

    MoteGlDrawDesc desc = front_view(&fixture);
    desc.is_clipped = _i == 1;
    ck_assert(mote_gl_paint(painter, fixture.world, &desc, NULL));
    Image image = read_framebuffer(framebuffer);
    ck_assert_int_eq(lit_region(image, RED).count, desc.is_clipped ? 15 : SIDE * SIDE);
    expect_color(pixel_at(image, 4, 2), 0.5, 0.5, 0.5);
    GLfloat depth = 0;
    glReadPixels(4, 2, 1, 1, GL_DEPTH_COMPONENT, GL_FLOAT, &depth);
    ck_assert_float_eq_tol(depth, 0.125f, 1e-4f);

    MoteError error;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    ck_assert(!mote_gl_paint(painter, fixture.world, &desc, &error));
    expect_contains(error.message, "must be complete");
    ck_assert_uint_eq(glGetError(), GL_NO_ERROR);
    mote_gl_painter_destroy(painter);
    fixture_end(&fixture);
}
END_TEST

void add_tests(TCase *tests) {
    image_add_fixture(tests);
    tcase_add_loop_test(tests, the_hosts_state_and_errors_change_no_picture_and_are_kept, 0, 2);
    tcase_add_test(tests, the_state_of_the_compatibility_profile_changes_no_picture);
    tcase_add_loop_test(tests, the_hosts_own_framebuffer_keeps_its_conventions, 0, 2);
}
