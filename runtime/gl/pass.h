// A pass draws one renderer. It has the record layout to pack, and the shader program that reads those records.
#ifndef MOTE_RUNTIME_GL_PASS_H
#define MOTE_RUNTIME_GL_PASS_H

#include "mote/gl.h"
#include "runtime/gl/program.h"

enum {
    MOTE_GL_ATTRIBUTES = 16,     // The number of vertex attributes that OpenGL 3.3 guarantees.
    MOTE_GL_MESH_ATTRIBUTES = 3, // An instanced mesh takes the first ones for its vertices.
};

typedef struct MoteGlPass {
    const MoteRenderer *renderer;
    MoteField fields[MOTE_GL_ATTRIBUTES];
    uint32_t widths[MOTE_GL_ATTRIBUTES];
    MoteRecordLayout layout; // It points at `fields`, so a pass must not move.
    GLuint program;
    GLuint vertex_array;

    GLuint texture;   // 0 if the renderer has no texture.
    GLint last_level; // The texture's last mip level.
    GLuint mesh;      // A buffer of MoteMeshVertex, or 0.
    GLsizei mesh_vertex_count;
} MoteGlPass;

static inline bool mote_gl_has_flipbook(const MoteRenderer *renderer) {
    return renderer->texture != MOTE_NONE && renderer->flipbook[0] * renderer->flipbook[1] > 1;
}

// `pass` must be zeroed, and must be closed after a failure too. It will read its records from the buffer `records`.
// Its vertex array is left bound.
bool mote_gl_pass_open(MoteGlPass *pass, const MoteRenderer *renderer, const MoteGlPainterDesc *desc, GLuint records,
                       MoteError *error);
void mote_gl_pass_close(MoteGlPass *pass);

// Draws what has been packed into the record buffer and the index buffer.
void mote_gl_pass_draw(const MoteGlPass *pass, const MoteGlDrawDesc *desc, const MotePacked *packed);

#endif
