// A pass draws one renderer. It has the record layout to pack, and the shader program that reads those records.
#ifndef MOTE_RUNTIME_GL_PASS_H
#define MOTE_RUNTIME_GL_PASS_H

#include "mote/gl.h"
#include "runtime/gl/cache.h"

enum {
    MOTE_GL_ATTRIBUTES = 16,     // The number of vertex attributes that OpenGL 3.3 guarantees.
    MOTE_GL_MESH_ATTRIBUTES = 3, // An instanced mesh takes the first ones for its vertices.
};

// A texture, and what the shader must know to read it.
typedef struct MoteGlSampling {
    GLuint texture;
    GLint last_level;
    bool is_premultiplied;
} MoteGlSampling;

// The texture of one instance's target.
typedef struct MoteGlTargetTexture {
    const float *texels;
    MoteGlResource *texture; // The pass holds a reference.
} MoteGlTargetTexture;

typedef struct MoteGlPass {
    const MoteRenderer *renderer;
    MoteField fields[MOTE_GL_ATTRIBUTES];
    uint32_t widths[MOTE_GL_ATTRIBUTES];
    MoteRecordLayout layout; // It points at `fields`, so a pass must not move.

    // The pass holds a reference to each of these.
    MoteGlResource *program; // Lights have none.
    MoteGlResource *mesh;    // The effect's own, for instanced meshes; otherwise NULL.
    MoteGlResource *texture; // The effect's own, or NULL if it has none or the host supplied one.
    MoteGlSampling sampling; // The effect's own texture or the host's. It is all zeros for neither.

    const MoteTable *image; // The table of the renderer's texture or target, or NULL.
    // For a target, a growable array. The first `target_count` hold texels of the upload that has that number.
    MoteGlTargetTexture *targets;
    size_t target_count;
    uint64_t target_upload;
} MoteGlPass;

static inline bool mote_gl_has_flipbook(const MoteRenderer *renderer) {
    return renderer->texture != MOTE_NONE && renderer->flipbook[0] * renderer->flipbook[1] > 1;
}

static inline bool mote_gl_is_lit(const MoteRenderer *renderer) {
    return renderer->is_lit || (renderer->kind == MOTE_RENDER_MESHES && renderer->blend != MOTE_BLEND_ADDITIVE);
}

static inline bool mote_gl_pass_instances(const MoteGlPass *pass, MoteRendererKind kind) {
    return pass->layout.form == MOTE_FORM_INSTANCED && pass->renderer->kind == kind;
}

// Chooses the layout, and finds the program. `pass` must be zeroed, and must be closed after a failure too.
bool mote_gl_pass_open(MoteGlPass *pass, MoteGlCache *cache, const MoteRenderer *renderer,
                       const MoteGlPainterDesc *desc, MoteError *error);
void mote_gl_pass_close(MoteGlPass *pass, MoteGlCache *cache);
// Releases the textures of the targets after the first `target_count`.
void mote_gl_pass_trim_targets(MoteGlPass *pass, MoteGlCache *cache);

// Points the attributes of the bound vertex array at the records that begin at `offset` in the bound array buffer.
void mote_gl_pass_bind_records(const MoteGlPass *pass, size_t offset);

#endif
