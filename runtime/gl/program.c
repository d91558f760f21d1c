// Compiles and links shader programs.
#include "runtime/gl/program.h"

#include <string.h>

#include "vm/error.h"

enum { LOG_SIZE = 900 };

static bool attach(GLuint program, GLenum stage, MoteGlSource source, char log[LOG_SIZE]) {
    const char *parts[] = {"#version 330 core\n", source.head ? source.head : "", (const char *)source.body,
                           "#line 1\n", source.material ? source.material : ""};
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, sizeof parts / sizeof parts[0], parts, NULL);
    glCompileShader(shader);
    GLint compiled = GL_FALSE;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    glGetShaderInfoLog(shader, LOG_SIZE, NULL, log);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    return compiled;
}

GLuint mote_gl_link(const char *name, MoteGlSource vertex, MoteGlSource fragment, MoteError *error) {
    char log[LOG_SIZE] = "";
    GLuint program = glCreateProgram();
    GLint linked = GL_FALSE;
    if (attach(program, GL_VERTEX_SHADER, vertex, log) && attach(program, GL_FRAGMENT_SHADER, fragment, log)) {
        glLinkProgram(program);
        glGetProgramiv(program, GL_LINK_STATUS, &linked);
        glGetProgramInfoLog(program, LOG_SIZE, NULL, log);
    }
    if (!linked) {
        for (size_t length = strlen(log); length > 0 && log[length - 1] == '\n'; length--) {
            log[length - 1] = '\0';
        }
        MoteStatus status = fragment.material ? MOTE_ERROR_SOURCE : MOTE_ERROR_DEVICE;
        mote_fail(error, status, "the shader for %s does not build: %s", name, log);
        glDeleteProgram(program);
        return 0;
    }
    return program;
}
