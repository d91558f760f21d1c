// Builds the command's own shader programs.
#ifndef MOTE_CLI_VIEW_WINDOW_SHADER_H
#define MOTE_CLI_VIEW_WINDOW_SHADER_H

#include <epoxy/gl.h>

// The texts are GLSL 3.30 with no #version. `library` comes before the fragment shader. If the program does not build,
// the command fails, and says what the program is for.
GLuint shader_create(const char *purpose, const char *vertex, const char *library, const char *fragment);

#endif
