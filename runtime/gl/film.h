// What the painter knows of films.
#ifndef MOTE_RUNTIME_GL_FILM_H
#define MOTE_RUNTIME_GL_FILM_H

#include <stdbool.h>

// Returns whether the framebuffer that is bound for drawing is a film's, and so not one of the host's.
bool mote_gl_film_is_bound(void);

#endif
