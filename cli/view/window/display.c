// Creates an OpenGL 3.3 context through SDL.
#include "cli/view/window/display.h"

#include <stdlib.h>
#include <string.h>

#include "cli/support/report.h"

static _Noreturn void fail_for_opengl(const char *reason) {
    fail("there is no usable OpenGL 3.3 (%s); install a graphics driver, or Mesa, which also draws without a GPU "
         "(Debian: libgl1 libegl1 libgl1-mesa-dri)",
         reason);
}

static bool try_context(Display *display, const char *title, int width, int height, Uint32 flags) {
    const Sdl *sdl = &display->sdl;
    sdl->gl_set_attribute(SDL_GL_CONTEXT_MAJOR_VERSION, 3);
    sdl->gl_set_attribute(SDL_GL_CONTEXT_MINOR_VERSION, 3);
    sdl->gl_set_attribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    sdl->gl_set_attribute(SDL_GL_CONTEXT_FLAGS, SDL_GL_CONTEXT_FORWARD_COMPATIBLE_FLAG);
    sdl->gl_set_attribute(SDL_GL_DEPTH_SIZE, 0);
    display->window = sdl->create_window(title, SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, width, height,
                                         SDL_WINDOW_OPENGL | flags);
    display->context = display->window ? sdl->gl_create_context(display->window) : NULL;
    return display->context != NULL;
}

// Returns whether SDL found no display and fell back on a driver that shows nothing. A driver that the user asked for
// is accepted.
static bool is_headless_fallback(const Sdl *sdl) {
    const char *driver = sdl->get_current_video_driver();
    const char *asked = getenv("SDL_VIDEODRIVER");
    return !(asked && *asked) && (strcmp(driver, "offscreen") == 0 || strcmp(driver, "dummy") == 0);
}

Display display_open_window(const char *title, uint32_t width, uint32_t height) {
    Display display = {.sdl = sdl_load()};
    const Sdl *sdl = &display.sdl;
    sdl->set_hint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
    sdl->set_hint(SDL_HINT_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR, "0");
    if (sdl->init(SDL_INIT_VIDEO) != 0 || is_headless_fallback(sdl)) {
        fail("there is no display to open an OpenGL window on; set DISPLAY, install a virtual one (Debian: xvfb), "
             "or draw pictures with 'mote render'");
    }
    if (!try_context(&display, title, (int)width, (int)height, SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI)) {
        fail_for_opengl(sdl->get_error());
    }
    sdl->gl_set_swap_interval(1);
    return display;
}

Display display_open_hidden(void) {
    Display display = {.sdl = sdl_load()};
    const Sdl *sdl = &display.sdl;
    // SDL would turn an interruption into an event, which nothing here reads.
    sdl->set_hint(SDL_HINT_NO_SIGNAL_HANDLERS, "1");
    if (sdl->video_init("offscreen") == 0 && try_context(&display, "", 1, 1, SDL_WINDOW_HIDDEN)) {
        return display;
    }
    // A system without EGL may still have a display to hide a window on.
    char reason[256];
    snprintf(reason, sizeof reason, "%s", sdl->get_error());
    if (sdl->video_init(NULL) != 0 || !try_context(&display, "", 1, 1, SDL_WINDOW_HIDDEN)) {
        fail_for_opengl(reason);
    }
    return display;
}

void display_close(Display *display) { display->sdl.gl_delete_context(display->context); }
