// A table of SDL's functions, loaded at run time. SDL depends on some fifty libraries, so linking it would slow the
// start of every subcommand, and stop them all on a machine that lacks one of those libraries.
#ifndef MOTE_CLI_VIEW_WINDOW_SDL_H
#define MOTE_CLI_VIEW_WINDOW_SDL_H

#include <SDL.h>

#define SDL_FUNCTIONS(F)                                                                                               \
    F(create_window, SDL_CreateWindow)                                                                                 \
    F(get_current_video_driver, SDL_GetCurrentVideoDriver)                                                             \
    F(get_error, SDL_GetError)                                                                                         \
    F(get_window_size, SDL_GetWindowSize)                                                                              \
    F(gl_create_context, SDL_GL_CreateContext)                                                                         \
    F(gl_delete_context, SDL_GL_DeleteContext)                                                                         \
    F(gl_get_drawable_size, SDL_GL_GetDrawableSize)                                                                    \
    F(gl_set_attribute, SDL_GL_SetAttribute)                                                                           \
    F(gl_set_swap_interval, SDL_GL_SetSwapInterval)                                                                    \
    F(gl_swap_window, SDL_GL_SwapWindow)                                                                               \
    F(init, SDL_Init)                                                                                                  \
    F(poll_event, SDL_PollEvent)                                                                                       \
    F(set_hint, SDL_SetHint)                                                                                           \
    F(set_window_title, SDL_SetWindowTitle)                                                                            \
    F(video_init, SDL_VideoInit)                                                                                       \
    F(wait_event_timeout, SDL_WaitEventTimeout)

typedef struct Sdl {
#define DECLARE(member, function) __typeof__(function) *member;
    SDL_FUNCTIONS(DECLARE)
#undef DECLARE
} Sdl;

// Loads SDL for the rest of the process. If SDL is missing, the command exits with a message that says what to install.
Sdl sdl_load(void);

#endif
