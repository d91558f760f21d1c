// Loads SDL with dlopen.
#include "cli/view/window/sdl.h"

#include <dlfcn.h>
#include <string.h>

#include "cli/support/report.h"

#ifdef __APPLE__
#define LIBRARY "libSDL2-2.0.0.dylib"
#else
#define LIBRARY "libSDL2-2.0.so.0"
#endif

static void *require_loaded(void *address) {
    if (!address) {
        fail("there is no usable OpenGL without SDL2 (%s); install it (Debian: libsdl2-2.0-0)", dlerror());
    }
    return address;
}

Sdl sdl_load(void) {
    void *library = require_loaded(dlopen(LIBRARY, RTLD_LAZY));
    Sdl sdl;
    // ISO C cannot cast an object pointer to a function pointer, so the address is copied.
#define LOAD(member, function)                                                                                         \
    memcpy(&sdl.member, &(void *){require_loaded(dlsym(library, #function))}, sizeof(void *));
    SDL_FUNCTIONS(LOAD)
#undef LOAD
    return sdl;
}
