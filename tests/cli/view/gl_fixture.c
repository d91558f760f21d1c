// Opens an OpenGL context without a display, and plays an effect for it to draw.
#include "tests/cli/view/gl_fixture.h"

#include "tests/support/compile.h"
#include "tests/support/suite.h"

GlFixture fixture_begin_in(int profile, const char *source) {
    GlFixture fixture = {.effect = compile_effect(source_text(source)), .world = mote_world_create(NULL, NULL)};
    fixture.instance = mote_instance_create(fixture.world, fixture.effect, NULL, NULL);
    ck_assert(mote_world_step(fixture.world, 0.25f, NULL));

    ck_assert_msg(SDL_VideoInit("offscreen") == 0, "%s", SDL_GetError());
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, profile);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    fixture.window = SDL_CreateWindow("", 0, 0, 1, 1, SDL_WINDOW_OPENGL);
    fixture.context = SDL_GL_CreateContext(fixture.window);
    ck_assert_msg(fixture.context, "%s", SDL_GetError());
    fixture.film = mote_gl_film_create(&(MoteGlFilmDesc){.width = 16, .height = 16}, NULL);
    ck_assert_ptr_nonnull(fixture.film);
    return fixture;
}

GlFixture fixture_begin(const char *source) { return fixture_begin_in(SDL_GL_CONTEXT_PROFILE_CORE, source); }

void fixture_end(GlFixture *fixture) {
    mote_gl_film_destroy(fixture->film);
    SDL_GL_DeleteContext(fixture->context); // The window stays, since Mesa leaks when it is unloaded.
    mote_world_destroy(fixture->world);
    mote_effect_destroy(fixture->effect);
}

MoteGlDrawDesc front_view(const GlFixture *fixture) {
    return (MoteGlDrawDesc){
        .view = {[0] = 1, [5] = 1, [10] = 1, [15] = 1},
        .projection = {[0] = 1, [5] = 1, [10] = -1, [15] = 1},
        .instances = &fixture->instance,
        .instance_count = 1,
    };
}
