// What drawing knows of films.
#ifndef MOTE_RUNTIME_GL_FILM_H
#define MOTE_RUNTIME_GL_FILM_H

typedef enum MoteGlTarget { MOTE_GL_HOST_FRAMEBUFFER, MOTE_GL_FILM, MOTE_GL_REVERSED_FILM } MoteGlTarget;

// Returns what kind of framebuffer is bound for drawing.
MoteGlTarget mote_gl_bound_target(void);

#endif
