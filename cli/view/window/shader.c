// Compiles and links a program.
#include "cli/view/window/shader.h"

#include "cli/support/report.h"

static void attach(GLuint program, GLenum stage, const char *library, const char *source) {
    const char *parts[] = {"#version 330 core\n", library, source};
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, sizeof parts / sizeof *parts, parts, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

GLuint shader_create(const char *purpose, const char *vertex, const char *library, const char *fragment) {
    GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, "", vertex);
    attach(program, GL_FRAGMENT_SHADER, library, fragment);
    glLinkProgram(program);
    GLint linked = GL_FALSE;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked) {
        fail("this OpenGL cannot build the shader for %s", purpose);
    }
    return program;
}
