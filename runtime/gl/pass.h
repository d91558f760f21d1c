// A pass draws one renderer: it knows which streams to ask for, and has the program that takes them.
#ifndef MOTE_RUNTIME_GL_PASS_H
#define MOTE_RUNTIME_GL_PASS_H

#include "mote/gl.h"
#include "runtime/gl/program.h"

enum {
    MOTE_GL_ATTRIBUTES = 16,     // What every OpenGL 3.3 has.
    MOTE_GL_MESH_ATTRIBUTES = 3, // An instanced mesh takes the first ones for its vertices.
};

typedef struct MoteGlPass {
    const MoteRenderer *renderer;
    MoteField fields[MOTE_GL_ATTRIBUTES];
    uint32_t widths[MOTE_GL_ATTRIBUTES];
    MoteRecordLayout layout; // It points at `fields`, so a pass must not move.
    GLuint program;
    GLuint vertex_array;

    GLuint texture; // Or 0.
    GLuint mesh;    // A buffer of MoteMeshVertex, or 0.
    GLsizei mesh_vertex_count;
} MoteGlPass;

// `pass` comes zeroed, and needs closing after a failure too. It will read its records from the buffer `records`.
// Its vertex array is left bound.
bool mote_gl_pass_open(MoteGlPass *pass, const MoteRenderer *renderer, const MoteGlPainterDesc *desc, GLuint records,
                       MoteError *error);
void mote_gl_pass_close(MoteGlPass *pass);

// Draws what has been packed into the buffer of records, and that of indices.
void mote_gl_pass_draw(const MoteGlPass *pass, const MoteGlDrawDesc *desc, const MotePacked *packed);

#endif
