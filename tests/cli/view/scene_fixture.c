// Builds a scene, draws it, and counts calls of OpenGL by replacing libepoxy's function pointers.
#include "tests/cli/view/scene_fixture.h"

#include "tests/support/compile.h"

SceneFixture scene_begin(const MoteGlSceneDesc *desc) {
    SceneFixture fixture = {.gl = fixture_begin("")};
    fixture.scene = mote_gl_scene_create(desc, NULL);
    fixture.list = mote_draw_list_create(NULL, NULL);
    ck_assert(fixture.scene && fixture.list);
    fixture.draw = (MoteGlDrawDesc){.view = {[0] = 1, [5] = 1, [10] = 1, [14] = -1, [15] = 1},
                                    .projection = {[0] = 1, [5] = 1, [10] = -1, [14] = -1, [15] = 1}};
    fixture.view = (MoteView){.all_instances = true, .choose_style = mote_gl_choose_style, .context = fixture.scene};
    mote_view_set_matrices(&fixture.view, fixture.draw.view, fixture.draw.projection, MOTE_CLIP_MINUS_ONE_TO_ONE);
    return fixture;
}

void scene_end(SceneFixture *fixture) {
    mote_gl_scene_destroy(fixture->scene);
    for (int i = 0; i < fixture->count; i++) {
        mote_gl_painter_destroy(fixture->painters[i]);
    }
    mote_draw_list_destroy(fixture->list);
    ck_assert_uint_eq(glGetError(), GL_NO_ERROR);
    fixture_end(&fixture->gl);
    for (int i = 0; i < fixture->count; i++) {
        mote_effect_destroy(fixture->effects[i]);
    }
}

MoteEffect *build_effect(const char *source, MoteTextureStorage textures, bool keep_8_bit) {
    MoteCompileDesc desc = source_text(source);
    desc.textures = textures;
    MoteBytes bytes = compile_bytes(desc);
    MoteEffect *effect = mote_effect_load_with(bytes.data, bytes.size, &(MoteLoadDesc){.keep_8_bit = keep_8_bit}, NULL);
    mote_bytes_release(&bytes);
    ck_assert_ptr_nonnull(effect);
    return effect;
}

void scene_add_effect(SceneFixture *fixture, MoteEffect *effect, const MoteGlPainterDesc *desc) {
    ck_assert_int_lt(fixture->count, MAX_SCENE_EFFECTS);
    MoteError error = {0};
    MoteGlPainterDesc joined = desc ? *desc : (MoteGlPainterDesc){0};
    joined.scene = fixture->scene;
    int index = fixture->count++;
    fixture->effects[index] = effect;
    fixture->painters[index] = mote_gl_painter_create(effect, &joined, &error);
    ck_assert_msg(fixture->painters[index], "%s", error.message);
    fixture->instances[index] = mote_instance_create(fixture->gl.world, effect, NULL, NULL);
    ck_assert(mote_world_step(fixture->gl.world, 0.25f, NULL));
}

void scene_add(SceneFixture *fixture, const char *source) {
    scene_add_effect(fixture, build_effect(source, MOTE_TEXTURE_BAKED, false), NULL);
}

void scene_pack(SceneFixture *fixture) {
    MoteError error = {0};
    ck_assert_msg(mote_world_pack_view(fixture->gl.world, &fixture->view, fixture->list, &error) &&
                      mote_gl_scene_upload(fixture->scene, fixture->list, &error),
                  "%s", error.message);
    mote_gl_film_begin(fixture->gl.film);
}

void scene_draw(const SceneFixture *fixture, uint64_t min_key, uint64_t max_key) {
    MoteError error = {0};
    ck_assert_msg(mote_gl_scene_draw(fixture->scene, &fixture->draw, min_key, max_key, &error), "%s", error.message);
}

Image scene_read(const SceneFixture *fixture) {
    Image image = image_create(16, 16);
    ck_assert(mote_gl_film_read(fixture->gl.film, &(MoteGlLook){.tone = MOTE_GL_TONE_CLIP, .background[3] = 1},
                                image.pixels, NULL));
    return image;
}

Image scene_picture(SceneFixture *fixture) {
    scene_pack(fixture);
    scene_draw(fixture, 0, UINT64_MAX);
    return scene_read(fixture);
}

// Each test runs in its own process, so no two tests share these globals.
static GlCalls calls;
static PFNGLDRAWARRAYSINSTANCEDPROC real_draw;
static PFNGLBUFFERDATAPROC real_buffer_data;
static PFNGLTEXIMAGE2DPROC real_tex_image;

static void count_draw(GLenum mode, GLint first, GLsizei count, GLsizei instances) {
    calls.draws++;
    real_draw(mode, first, count, instances);
}

static void count_buffer_data(GLenum target, GLsizeiptr size, const void *data, GLenum usage) {
    calls.buffer_uploads += size > 0;
    real_buffer_data(target, size, data, usage);
}

static void count_tex_image(GLenum target, GLint level, GLint format, GLsizei width, GLsizei height, GLint border,
                            GLenum channels, GLenum type, const void *texels) {
    if (level == 0) {
        calls.texture_uploads++;
        calls.texture_format = format;
        calls.texels = texels;
    }
    real_tex_image(target, level, format, width, height, border, channels, type, texels);
}

const GlCalls *watch_gl_calls(void) {
    *(void **)&real_draw = SDL_GL_GetProcAddress("glDrawArraysInstanced");
    *(void **)&real_buffer_data = SDL_GL_GetProcAddress("glBufferData");
    *(void **)&real_tex_image = SDL_GL_GetProcAddress("glTexImage2D");
    epoxy_glDrawArraysInstanced = count_draw;
    epoxy_glBufferData = count_buffer_data;
    epoxy_glTexImage2D = count_tex_image;
    calls = (GlCalls){0};
    return &calls;
}

// Mesa gives out names from 1 upward.
int count_gl_textures(void) {
    int count = 0;
    for (GLuint name = 1; name < 256; name++) {
        count += glIsTexture(name);
    }
    return count;
}
