// A minimal host of mote-gl. It has no OpenGL context, so creating a film must fail.
#include <mote/gl.h>

int main(void) {
    MoteError error = {0};
    return mote_gl_film_create(&(MoteGlFilmDesc){.width = 8, .height = 8}, &error) || error.status == MOTE_OK;
}
