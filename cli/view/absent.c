// Stubs for mote play and mote render, in a build that lacks the drawing libraries.
#include "cli/support/report.h"
#include "cli/view/entry.h"

int run_render(const Arguments *arguments) {
    (void)arguments;
    fail("this mote was built without OpenGL; install SDL2, libepoxy, libwebp and stb "
         "(Debian: libsdl2-dev libepoxy-dev libwebp-dev libstb-dev), and build it again");
}

int run_play(const Arguments *arguments) { return run_render(arguments); }
