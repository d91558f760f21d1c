// An OpenGL 3.3 context, with a visible window or a hidden one. If no context can be created, the command exits with a
// message that says what to install.
#ifndef MOTE_CLI_VIEW_WINDOW_DISPLAY_H
#define MOTE_CLI_VIEW_WINDOW_DISPLAY_H

#include "cli/view/window/sdl.h"

typedef struct Display {
    Sdl sdl;
    SDL_Window *window;
    SDL_GLContext context;
} Display;

Display display_open_window(const char *title, uint32_t width, uint32_t height);
Display display_open_hidden(void);
// Deletes the context. The window stays until the process ends, because destroying it would make SDL unload the driver,
// which then leaks what it holds.
void display_close(Display *display);

#endif
