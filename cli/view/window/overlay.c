// Draws the overlay with one instanced call, in which every glyph and every rectangle is a quad. The vertex shader
// gives a SOLID quad a negative texture coordinate, which the fragment shader treats as full coverage.
#include "cli/view/window/overlay.h"

#include <stdlib.h>

#include "cli/support/memory.h"
#include "cli/view/window/shader.h"

enum { SOLID = -1 };

typedef struct Quad {
    Rect rect;
    int glyph; // The index of a cell in the atlas, or SOLID.
    uint32_t color;
} Quad;

static const char VERTEX_SHADER[] = "uniform vec2 window;\n"
                                    "layout(location = 0) in ivec4 box;\n"
                                    "layout(location = 1) in ivec2 look;\n"
                                    "out vec2 place;\n"
                                    "flat out vec4 color;\n"
                                    "void main() {\n"
                                    "    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1);\n"
                                    "    place = corner + vec2(2 * min(look.x, 0) + max(look.x, 0), 0);\n"
                                    "    color = vec4(look.yyyy >> ivec4(24, 16, 8, 0) & 255) / 255;\n"
                                    "    vec2 point = (box.xy + corner * box.zw) / window;\n"
                                    "    gl_Position = vec4(2 * point.x - 1, 1 - 2 * point.y, 0, 1);\n"
                                    "}\n";

static const char FRAGMENT_SHADER[] = "uniform sampler2D glyphs;\n"
                                      "uniform vec2 cells;\n"
                                      "in vec2 place;\n"
                                      "flat in vec4 color;\n"
                                      "out vec4 result;\n"
                                      "void main() {\n"
                                      "    float ink = place.x < -0.5 ? 1 : texture(glyphs, place / cells).r;\n"
                                      "    result = vec4(color.rgb, color.a * ink);\n"
                                      "}\n";

static GLuint create_glyphs(int scale) {
    Font font = font_create(scale);
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, GLYPH_COUNT * font.width, font.height, 0, GL_RED, GL_UNSIGNED_BYTE,
                 font.coverage);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    free(font.coverage);
    return texture;
}

Overlay overlay_create(int scale) {
    Overlay overlay = {.program = shader_create("text", VERTEX_SHADER, "", FRAGMENT_SHADER),
                       .glyphs = create_glyphs(scale)};
    glGenVertexArrays(1, &overlay.vertex_array);
    glBindVertexArray(overlay.vertex_array);
    glGenBuffers(1, &overlay.buffer);
    glBindBuffer(GL_ARRAY_BUFFER, overlay.buffer);
    glVertexAttribIPointer(0, 4, GL_INT, sizeof(Quad), NULL);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes a place in a buffer as a pointer.
    glVertexAttribIPointer(1, 2, GL_INT, sizeof(Quad), (const void *)offsetof(Quad, glyph));
    for (GLuint attribute = 0; attribute < 2; attribute++) {
        glVertexAttribDivisor(attribute, 1);
        glEnableVertexAttribArray(attribute);
    }
    return overlay;
}

void overlay_destroy(Overlay *overlay) {
    glDeleteProgram(overlay->program);
    glDeleteVertexArrays(1, &overlay->vertex_array);
    glDeleteBuffers(1, &overlay->buffer);
    glDeleteTextures(1, &overlay->glyphs);
    free(overlay->quads);
}

static void add_quad(Overlay *overlay, Quad quad) {
    if (overlay->count == overlay->capacity) {
        overlay->capacity = 2 * overlay->capacity + 64;
        overlay->quads = reallocate(overlay->quads, overlay->capacity, sizeof quad);
    }
    overlay->quads[overlay->count++] = quad;
}

void overlay_rect(Overlay *overlay, Rect rect, uint32_t color) { add_quad(overlay, (Quad){rect, SOLID, color}); }

int overlay_text(Overlay *overlay, Rect rect, uint32_t color, const char *text) {
    Rect cell = {rect.x, rect.y, GLYPH_WIDTH, LINE_HEIGHT};
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool continues_character = (*at & 0xc0) == 0x80;
        if (*at == '\n' || (cell.x > rect.x && cell.x + GLYPH_WIDTH > rect.x + rect.width)) {
            cell.x = rect.x;
            cell.y += LINE_HEIGHT;
        }
        if (*at > ' ' && !continues_character) {
            add_quad(overlay, (Quad){cell, (*at <= '~' ? *at : '?') - FIRST_GLYPH, color});
        }
        cell.x += *at == '\n' || continues_character ? 0 : GLYPH_WIDTH;
    }
    return cell.y - rect.y + (cell.x > rect.x ? LINE_HEIGHT : 0);
}

void overlay_draw(Overlay *overlay, int window_width, int window_height) {
    glUseProgram(overlay->program);
    glUniform2f(glGetUniformLocation(overlay->program, "window"), (float)window_width, (float)window_height);
    glUniform2f(glGetUniformLocation(overlay->program, "cells"), GLYPH_COUNT, 1);
    glBindTexture(GL_TEXTURE_2D, overlay->glyphs);
    glBindVertexArray(overlay->vertex_array);
    glBindBuffer(GL_ARRAY_BUFFER, overlay->buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(overlay->count * sizeof(Quad)), overlay->quads, GL_STREAM_DRAW);
    glEnable(GL_BLEND);
    glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, (GLsizei)overlay->count);
    overlay->count = 0;
}
