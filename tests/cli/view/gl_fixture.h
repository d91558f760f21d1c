// An OpenGL context, and an instance to draw in it, for tests that use mote-gl as a host does.
#ifndef MOTE_TESTS_CLI_VIEW_GL_FIXTURE_H
#define MOTE_TESTS_CLI_VIEW_GL_FIXTURE_H

#include <SDL.h>
#include <epoxy/gl.h>

#include "mote/gl.h"

typedef struct GlFixture {
    SDL_Window *window;
    SDL_GLContext context;
    MoteEffect *effect;
    MoteWorld *world;
    MoteInstance instance;
    MoteGlFilm *film; // It is 16 pixels square.
} GlFixture;

// The instance has taken one step. `profile` is an SDL_GLprofile.
GlFixture fixture_begin_in(int profile, const char *source);
// The context has the core profile.
GlFixture fixture_begin(const char *source);
void fixture_end(GlFixture *fixture);

// Looks along -Z at the cube from -1 to 1.
MoteGlDrawDesc front_view(const GlFixture *fixture);

#endif
