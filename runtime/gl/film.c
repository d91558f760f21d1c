// The film: an HDR framebuffer of half floats, and the bloom and tone mapping that turn it into a picture.
#include "runtime/gl/film.h"

#include <math.h>

#include "mote/gl.h"
#include "runtime/gl/program.h"
#include "runtime/gl/state.h"
#include "vm/error.h"
#include "vm/memory.h"

// The bloom is a pyramid: the sum of ever smaller and more blurred copies of the scene. The smallest level has about
// the same size at any resolution, so the glow reaches about as far.
enum { MAX_LEVELS = 12, MIN_LEVEL_HEIGHT = 8 };
#define LEVEL_FALLOFF 0.85f

// A film's framebuffer has its colour buffer attached a second time here, where nothing draws. No host has a reason to
// do that, so it identifies a film without a global list of them.
#define MARKER_ATTACHMENT GL_COLOR_ATTACHMENT7

typedef struct Surface {
    GLuint texture;
    GLuint framebuffer;
    GLsizei width;
    GLsizei height;
} Surface;

struct MoteGlFilm {
    MoteAllocator allocator;
    MoteGlFeatures features;
    GLuint framebuffer; // It is multisampled, and is resolved into `scene`.
    GLuint color;
    GLuint depth;
    GLfloat far_depth;
    Surface scene;
    Surface levels[MAX_LEVELS];
    int level_count;
    Surface picture;
    GLuint empty_vertex_array;
    GLuint blur;
    GLuint develop;
};

static Surface create_surface(GLsizei width, GLsizei height, GLint format) {
    Surface surface = {.width = width, .height = height};
    glGenTextures(1, &surface.texture);
    glBindTexture(GL_TEXTURE_2D, surface.texture);
    glTexImage2D(GL_TEXTURE_2D, 0, format, width, height, 0, GL_RGBA, GL_FLOAT, NULL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glGenFramebuffers(1, &surface.framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, surface.framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, surface.texture, 0);
    return surface;
}

static void destroy_surface(const Surface *surface) {
    glDeleteFramebuffers(1, &surface->framebuffer);
    glDeleteTextures(1, &surface->texture);
}

static GLuint attach_storage(GLenum attachment, GLenum format, GLsizei samples, const Surface *like) {
    GLuint storage = 0;
    glGenRenderbuffers(1, &storage);
    glBindRenderbuffer(GL_RENDERBUFFER, storage);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples > 1 ? samples : 0, format, like->width, like->height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, storage);
    return storage;
}

// A framebuffer is incomplete if OpenGL could not allocate one of its attachments.
static bool is_complete(GLuint framebuffer) {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    return glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

static bool create_surfaces(MoteGlFilm *film, const MoteGlFilmDesc *desc, MoteError *error) {
    GLsizei width = (GLsizei)desc->width;
    GLsizei height = (GLsizei)desc->height;
    film->scene = create_surface(width, height, GL_RGBA16F);
    film->picture = create_surface(width, height, GL_RGBA8);
    do {
        width = (width + 1) / 2;
        height = (height + 1) / 2;
        film->levels[film->level_count++] = create_surface(width, height, GL_RGBA16F);
    } while (film->level_count < MAX_LEVELS && height >= 2 * MIN_LEVEL_HEIGHT);

    GLint samples = 1;
    glGetIntegerv(GL_MAX_SAMPLES, &samples);
    samples = desc->samples < (uint32_t)samples ? (GLint)desc->samples : samples;
    glGenFramebuffers(1, &film->framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, film->framebuffer);
    film->color = attach_storage(GL_COLOR_ATTACHMENT0, GL_RGBA16F, samples, &film->scene);
    film->depth = attach_storage(GL_DEPTH_ATTACHMENT, desc->reversed_z ? GL_DEPTH_COMPONENT32F : GL_DEPTH_COMPONENT24,
                                 samples, &film->scene);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, MARKER_ATTACHMENT, GL_RENDERBUFFER, film->color);

    bool complete = is_complete(film->framebuffer) && is_complete(film->scene.framebuffer) &&
                    is_complete(film->picture.framebuffer);
    for (int i = 0; i < film->level_count; i++) {
        complete = complete && is_complete(film->levels[i].framebuffer);
    }
    return complete || mote_fail(error, MOTE_ERROR_MEMORY, "OpenGL has no room for a picture of %u x %u", desc->width,
                                 desc->height);
}

static GLint describe_attachment(GLenum attachment, GLenum property) {
    GLint value = 0;
    glGetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, attachment, property, &value);
    return value;
}

static bool is_film_bound(void) {
    GLint framebuffer = 0;
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &framebuffer);
    return framebuffer != 0 &&
           describe_attachment(MARKER_ATTACHMENT, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == GL_RENDERBUFFER &&
           describe_attachment(GL_COLOR_ATTACHMENT0, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == GL_RENDERBUFFER &&
           describe_attachment(MARKER_ATTACHMENT, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME) ==
               describe_attachment(GL_COLOR_ATTACHMENT0, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME);
}

MoteGlTarget mote_gl_bound_target(void) {
    if (!is_film_bound()) {
        return MOTE_GL_HOST_FRAMEBUFFER;
    }
    bool is_reversed = describe_attachment(GL_DEPTH_ATTACHMENT, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == GL_FLOAT;
    return is_reversed ? MOTE_GL_REVERSED_FILM : MOTE_GL_FILM;
}

static bool create_programs(MoteGlFilm *film, MoteError *error) {
    MoteGlSource screen = {.body = mote_gl_screen_vert};
    glGenVertexArrays(1, &film->empty_vertex_array);
    film->blur = mote_gl_link("bloom", screen, (MoteGlSource){.body = mote_gl_bloom_frag}, error);
    film->develop = mote_gl_link("tone mapping", screen, (MoteGlSource){.body = mote_gl_develop_frag}, error);
    return film->blur && film->develop;
}

MoteGlFilm *mote_gl_film_create(const MoteGlFilmDesc *desc, MoteError *error) {
    if (!mote_check_reserved(desc->reserved, sizeof desc->reserved, "MoteGlFilmDesc", error) ||
        !mote_gl_check_context(error)) {
        return NULL;
    }
    GLint limit = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &limit);
    if (desc->width - 1 >= (uint32_t)limit || desc->height - 1 >= (uint32_t)limit) {
        mote_fail(error, MOTE_ERROR_LIMIT, "a picture of %u x %u is past this OpenGL's limit of 1 to %d pixels a side",
                  desc->width, desc->height, limit);
        return NULL;
    }
    MoteAllocator allocator = mote_allocator_or_default(&desc->allocator);
    MoteGlFilm *film = mote_allocate(&allocator, 1, sizeof *film);
    if (!film) {
        return mote_fail_memory_null(error);
    }
    film->allocator = allocator;
    film->far_depth = desc->reversed_z ? 0 : 1;
    film->features = mote_gl_find_features();
    MoteGlSavedState host;
    mote_gl_state_borrow(&host, film->features,
                         MOTE_GL_STATE_OBJECTS | MOTE_GL_STATE_FRAMEBUFFERS | MOTE_GL_STATE_UNPACK);
    bool has_surfaces = create_surfaces(film, desc, error);
    mote_gl_state_restore(&host);
    if (!has_surfaces || !create_programs(film, error)) {
        mote_gl_film_destroy(film);
        return NULL;
    }
    return film;
}

void mote_gl_film_destroy(MoteGlFilm *film) {
    if (!film) {
        return;
    }
    glDeleteProgram(film->blur);
    glDeleteProgram(film->develop);
    glDeleteVertexArrays(1, &film->empty_vertex_array);
    glDeleteFramebuffers(1, &film->framebuffer);
    glDeleteRenderbuffers(1, &film->color);
    glDeleteRenderbuffers(1, &film->depth);
    destroy_surface(&film->scene);
    destroy_surface(&film->picture);
    for (int i = 0; i < film->level_count; i++) {
        destroy_surface(&film->levels[i]);
    }
    MoteAllocator allocator = film->allocator;
    mote_release(&allocator, film);
}

static void bind_target(const MoteGlFilm *film, GLuint framebuffer, const Surface *like) {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    mote_gl_set_viewport(film->features, like->width, like->height);
}

void mote_gl_film_begin(MoteGlFilm *film) {
    bind_target(film, film->framebuffer, &film->scene);
    glDrawBuffer(GL_COLOR_ATTACHMENT0); // The host may have changed it while the film was bound.
    MoteGlSavedState host;
    mote_gl_state_borrow(&host, film->features, MOTE_GL_STATE_WRITES | MOTE_GL_STATE_TARGET);
    glClearBufferfv(GL_COLOR, 0, (const GLfloat[4]){0});
    glClearBufferfv(GL_DEPTH, 0, &film->far_depth);
    mote_gl_state_restore(&host);
}

static void draw_full_screen(const MoteGlFilm *film, const Surface *from, const Surface *to) {
    glBindTexture(GL_TEXTURE_2D, from->texture);
    bind_target(film, to->framebuffer, to);
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

// Leaves the bloom in the first level, and returns the sum of the levels' weights, which normalises it.
static float render_bloom(const MoteGlFilm *film, float exposure) {
    glUseProgram(film->blur);
    glUniform1f(glGetUniformLocation(film->blur, "reach"), 1.25f);
    glUniform1f(glGetUniformLocation(film->blur, "weight"), 1);
    for (int i = 0; i < film->level_count; i++) {
        glUniform1f(glGetUniformLocation(film->blur, "exposure"), i == 0 ? exposure : 0);
        draw_full_screen(film, i == 0 ? &film->scene : &film->levels[i - 1], &film->levels[i]);
    }
    glUniform1f(glGetUniformLocation(film->blur, "exposure"), 0);
    glUniform1f(glGetUniformLocation(film->blur, "reach"), 1);
    glUniform1f(glGetUniformLocation(film->blur, "weight"), LEVEL_FALLOFF);
    glEnablei(GL_BLEND, 0); // The blur's alpha is 0, so blending adds it.
    float total = 1;
    for (int i = film->level_count - 1; i > 0; i--) {
        draw_full_screen(film, &film->levels[i], &film->levels[i - 1]);
        total = 1 + LEVEL_FALLOFF * total;
    }
    glDisablei(GL_BLEND, 0);
    return total;
}

// Leaves `framebuffer` bound. It needs the state of MOTE_GL_STATE_DRAWING and MOTE_GL_STATE_TARGET.
static void develop(const MoteGlFilm *film, const MoteGlLook *look, GLuint framebuffer, bool top_first) {
    const Surface *scene = &film->scene;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, film->framebuffer);
    glReadBuffer(GL_COLOR_ATTACHMENT0); // The host may have changed it while the film was bound.
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, scene->framebuffer);
    glBlitFramebuffer(0, 0, scene->width, scene->height, 0, 0, scene->width, scene->height, GL_COLOR_BUFFER_BIT,
                      GL_NEAREST);
    glDisablei(GL_BLEND, 0);
    glDisable(GL_DEPTH_TEST);
    glBindVertexArray(film->empty_vertex_array);
    float exposure = exp2f(look->exposure);
    float bloom = look->bloom > 0 ? look->bloom / render_bloom(film, exposure) : 0;

    GLuint program = film->develop;
    glUseProgram(program);
    glUniform1i(glGetUniformLocation(program, "glow"), 1);
    glUniform1f(glGetUniformLocation(program, "exposure"), exposure);
    glUniform1f(glGetUniformLocation(program, "bloom"), bloom);
    glUniform1i(glGetUniformLocation(program, "soft_tone"), look->tone == MOTE_GL_TONE_SOFT);
    glUniform1i(glGetUniformLocation(program, "top_first"), top_first);
    glUniform4fv(glGetUniformLocation(program, "background"), 1, look->background);
    glActiveTexture(GL_TEXTURE1);
    glBindTexture(GL_TEXTURE_2D, film->levels[0].texture);
    glActiveTexture(GL_TEXTURE0);
    draw_full_screen(film, scene,
                     &(Surface){.framebuffer = framebuffer, .width = scene->width, .height = scene->height});
}

static bool check_look(const MoteGlLook *look, MoteError *error) {
    return mote_check_reserved(look->reserved, sizeof look->reserved, "MoteGlLook", error);
}

void mote_gl_film_show(MoteGlFilm *film, const MoteGlLook *look, uint32_t framebuffer) {
    if (!check_look(look, NULL)) {
        return;
    }
    MoteGlSavedState host;
    mote_gl_state_borrow(&host, film->features, MOTE_GL_STATE_DRAWING | MOTE_GL_STATE_TARGET);
    develop(film, look, framebuffer, false);
    mote_gl_state_restore(&host);
}

bool mote_gl_film_read(MoteGlFilm *film, const MoteGlLook *look, uint8_t *pixels, MoteError *error) {
    if (!check_look(look, error) || !mote_gl_check_context(error)) {
        return false;
    }
    MoteGlSavedState host;
    mote_gl_state_borrow(&host, film->features,
                         MOTE_GL_STATE_DRAWING | MOTE_GL_STATE_TARGET | MOTE_GL_STATE_FRAMEBUFFERS |
                             MOTE_GL_STATE_PACK);
    develop(film, look, film->picture.framebuffer, true);
    glReadPixels(0, 0, film->picture.width, film->picture.height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    mote_gl_state_restore(&host);
    return true;
}
