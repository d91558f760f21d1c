// An OpenGL 3.3 context, with a window on the screen or without. Where there can be none, these say what to install.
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
// The window stays until the process ends: SDL would unload the driver with it, which then leaks what it holds.
void display_close(Display *display);

#endif
