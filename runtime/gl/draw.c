// Draws the batches of a list in order, from one buffer of records and one of indices.
//
// Painters share programs and textures, so neighbouring batches often differ in nothing that OpenGL sees, even if they
// are of different effects. Their records are adjacent too, and they become one draw call.
#include "runtime/gl/draw.h"

#include <string.h>

#include "runtime/gl/assets.h"
#include "runtime/gl/film.h"
#include "runtime/gl/program.h"
#include "runtime/gl/texture.h"
#include "vm/error.h"

enum { BOX_VERTICES = 36 };

bool mote_gl_check_draw(const MoteGlDrawDesc *desc, MoteError *error) {
    return mote_check_reserved(desc->reserved, sizeof desc->reserved, "MoteGlDrawDesc", error) &&
           mote_check_reserved(desc->more_reserved, sizeof desc->more_reserved, "MoteGlDrawDesc", error) &&
           mote_gl_check_context(error);
}

// The camera

typedef struct Camera {
    const MoteGlDrawDesc *desc;
    uint64_t serial;
    GLfloat viewport_height;
    GLfloat space[9];    // The matrix from Mote's space to the list's.
    bool is_mirrored;    // The view and the projection reverse the winding of triangles.
    bool is_left_handed; // So does `space`.
    bool is_clockwise;   // The list's indices wind clockwise.
} Camera;

// Returns whether the upper left 3 x 3 of a 4 x 4 matrix has a negative determinant.
static bool mirrors(const float *m) {
    double determinant = 0;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3;
        int k = (i + 2) % 3;
        determinant += m[i] * ((double)m[4 + j] * m[8 + k] - (double)m[4 + k] * m[8 + j]);
    }
    return determinant < 0;
}

static Camera describe_camera(const MoteGlDraw *draw) {
    const MoteHostSpace *space = &draw->upload->list->space;
    const float *projection = draw->desc->projection;
    GLint viewport[4];
    glGetIntegerv(GL_VIEWPORT, viewport);
    float matrix[16];
    mote_space_matrix(space, matrix);
    Camera camera = {draw->desc, ++draw->scene->cache.serial, (GLfloat)viewport[3], .is_left_handed = mirrors(matrix)};
    for (size_t column = 0; column < 3; column++) {
        memcpy(&camera.space[3 * column], &matrix[4 * column], 3 * sizeof(float));
    }
    camera.is_mirrored =
        mirrors(draw->desc->view) != ((double)projection[0] * projection[5] < (double)projection[1] * projection[4]);
    camera.is_clockwise =
        space->winding == MOTE_WINDING_DEFAULT ? camera.is_left_handed : space->winding == MOTE_WINDING_CLOCKWISE;
    return camera;
}

// A left-handed space and the view that goes with it are two mirrors, which cancel. For an instanced mesh the shader
// finds the first of them itself, in the mesh's transform.
static bool has_clockwise_fronts(const MoteGlPass *pass, const Camera *camera) {
    bool is_mirrored =
        camera->is_mirrored != (camera->is_left_handed && !mote_gl_pass_instances(pass, MOTE_RENDER_MESHES));
    return is_mirrored != (camera->is_clockwise && pass->layout.form == MOTE_FORM_EXPANDED);
}

// Batches

static void use_program(const MoteGlDraw *draw, const MoteGlPass *pass, const Camera *camera) {
    MoteGlResource *program = pass->program;
    glUseProgram(program->name);
    glBindVertexArray(program->vertex_array);
    glDepthMask(pass->renderer->blend == MOTE_BLEND_OPAQUE);
    if (program->camera_serial != camera->serial) {
        program->camera_serial = camera->serial;
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, draw->upload->indices);
        glUniformMatrix4fv(program->uniforms[MOTE_GL_VIEW], 1, GL_FALSE, camera->desc->view);
        glUniformMatrix4fv(program->uniforms[MOTE_GL_PROJECTION], 1, GL_FALSE, camera->desc->projection);
        glUniformMatrix3fv(program->uniforms[MOTE_GL_SPACE], 1, GL_FALSE, camera->space);
        glUniform1f(program->uniforms[MOTE_GL_VIEWPORT_HEIGHT], camera->viewport_height);
        glUniform1i(program->uniforms[MOTE_GL_IS_CLOCKWISE], has_clockwise_fronts(pass, camera));
        if (mote_gl_is_lit(pass->renderer)) {
            mote_gl_set_lights(program->name, &draw->upload->lights, draw->scene->ambient);
        }
        if (pass->renderer->kind == MOTE_RENDER_DECALS) {
            glUniform1i(program->uniforms[MOTE_GL_DEPTHS], 1);
            glUniform2fv(program->uniforms[MOTE_GL_DEPTH_MAP], 1, draw->scene->depths.map);
        }
    }
}

static void use_texture(const MoteGlPass *pass, MoteGlSampling sampling) {
    const GLint *uniforms = pass->program->uniforms;
    const uint32_t *tiles = pass->renderer->flipbook;
    glBindTexture(GL_TEXTURE_2D, sampling.texture);
    glUniform1i(uniforms[MOTE_GL_IS_PREMULTIPLIED], sampling.is_premultiplied);
    if (mote_gl_has_flipbook(pass->renderer)) {
        glUniform2f(uniforms[MOTE_GL_TILES], (float)tiles[0], (float)tiles[1]);
        glUniform1f(uniforms[MOTE_GL_LAST_LEVEL], (float)sampling.last_level);
    }
}

static void use_mesh(const MoteGlResource *mesh) {
    static const size_t offsets[MOTE_GL_MESH_ATTRIBUTES] = {
        offsetof(MoteMeshVertex, position), offsetof(MoteMeshVertex, normal), offsetof(MoteMeshVertex, uv)};
    static const GLint widths[MOTE_GL_MESH_ATTRIBUTES] = {3, 3, 2};
    glBindBuffer(GL_ARRAY_BUFFER, mesh->name);
    for (GLuint i = 0; i < MOTE_GL_MESH_ATTRIBUTES; i++) {
        glVertexAttribPointer(i, widths[i], GL_FLOAT, GL_FALSE, sizeof(MoteMeshVertex), mote_gl_offset(offsets[i]));
        glEnableVertexAttribArray(i);
    }
}

// Draws `count` particles, which begin with those of the batch of that index.
static void draw_run(const MoteGlPass *pass, const MoteGlBatchAssets *assets, const MoteGlUpload *upload, size_t index,
                     GLsizei count) {
    const MoteDrawBatch *batch = mote_gl_batch(upload->list, index);
    if (assets->sampling.texture) {
        use_texture(pass, assets->sampling);
    }
    if (assets->mesh) {
        use_mesh(assets->mesh);
    }
    glBindBuffer(GL_ARRAY_BUFFER, upload->records);
    mote_gl_pass_bind_records(pass, upload->offsets[index]);
    if (pass->layout.form == MOTE_FORM_EXPANDED) {
        glDrawElements(GL_TRIANGLES, (GLsizei)batch->index_count, GL_UNSIGNED_INT,
                       mote_gl_offset(batch->first_index * sizeof *batch->indices));
    } else if (assets->mesh) {
        glDrawArraysInstanced(GL_TRIANGLES, 0, assets->mesh->vertex_count, count);
    } else if (pass->renderer->kind == MOTE_RENDER_DECALS) {
        glDrawArraysInstanced(GL_TRIANGLES, 0, BOX_VERTICES, count);
    } else {
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, pass->renderer->kind == MOTE_RENDER_RIBBONS ? count - 1 : count);
    }
}

// Returns the batch's pass, or NULL if there is none that can read its records.
static MoteGlPass *find_pass(const MoteGlDraw *draw, const MoteDrawBatch *batch) {
    MoteGlPainter *painter = draw->painter ? draw->painter : mote_gl_scene_find(draw->scene, batch->effect);
    MoteGlPass *pass = painter ? &painter->passes[batch->renderer] : NULL;
    return pass && pass->layout.stride == batch->stride ? pass : NULL;
}

static bool has_same_texture(const MoteGlPass *pass, const MoteDrawBatch *batch, const MoteGlPass *other,
                             const MoteDrawBatch *next) {
    if (batch->texture || next->texture) {
        return batch->texture == next->texture &&
               mote_gl_texture_key(pass, 0).variant == mote_gl_texture_key(other, 0).variant;
    }
    return pass->sampling.texture == other->sampling.texture &&
           pass->sampling.is_premultiplied == other->sampling.is_premultiplied && batch->target == next->target &&
           memcmp(pass->renderer->flipbook, other->renderer->flipbook, sizeof pass->renderer->flipbook) == 0;
}

// Returns whether the draw call of `batch` can take in `next` too. Indices count from each batch's own first record.
static bool can_merge(const MoteGlDraw *draw, const MoteGlPass *pass, const MoteDrawBatch *batch,
                      const MoteDrawBatch *next) {
    const MoteGlPass *other = find_pass(draw, next);
    return other && other->program == pass->program && pass->layout.form == MOTE_FORM_INSTANCED &&
           batch->mesh == next->mesh && (batch->mesh || pass->mesh == other->mesh) &&
           has_same_texture(pass, batch, other, next);
}

static bool draw_runs(const MoteGlDraw *draw, MoteError *error) {
    const MoteGlUpload *upload = draw->upload;
    GLuint program = 0;
    Camera camera = describe_camera(draw);
    for (size_t i = draw->first; i < draw->end;) {
        size_t first = i;
        const MoteDrawBatch *batch = mote_gl_batch(upload->list, i);
        MoteGlPass *pass = find_pass(draw, batch);
        MoteGlBatchAssets assets;
        if (!pass) {
            return mote_fail(error, MOTE_ERROR_ARGUMENT,
                             "batch %zu needs a painter of its effect in the scene, and a view that was packed with "
                             "mote_gl_choose_style",
                             i);
        }
        if (!mote_gl_find_batch_assets(pass, &draw->scene->cache, batch, upload->serial, &assets, error)) {
            return false;
        }
        uint32_t count = batch->particle_count;
        while (++i < draw->end && can_merge(draw, pass, batch, mote_gl_batch(upload->list, i))) {
            count += mote_gl_batch(upload->list, i)->particle_count;
        }
        if (pass->program->name != program) {
            program = pass->program->name;
            use_program(draw, pass, &camera);
        }
        draw_run(pass, &assets, upload, first, (GLsizei)count);
    }
    return true;
}

bool mote_gl_draw_batches(const MoteGlDraw *draw, MoteError *error) {
    const MoteGlDrawDesc *desc = draw->desc;
    GLenum status = glCheckFramebufferStatus(GL_DRAW_FRAMEBUFFER);
    if (status != GL_FRAMEBUFFER_COMPLETE) {
        return mote_fail(error, MOTE_ERROR_DEVICE, "the bound framebuffer has status 0x%04x, but must be complete",
                         status);
    }
    // A framebuffer of the host's has the host's conventions, which the particles must share with the scene in it.
    uint32_t groups = MOTE_GL_STATE_DRAWING | MOTE_GL_STATE_UNPACK | (desc->is_clipped ? 0 : MOTE_GL_STATE_CLIPPING);
    MoteGlTarget target = mote_gl_bound_target();
    if (target != MOTE_GL_HOST_FRAMEBUFFER) {
        if (desc->reversed_z != (target == MOTE_GL_REVERSED_FILM)) {
            return mote_fail(error, MOTE_ERROR_ARGUMENT, "`reversed_z` must be the same as in the bound film");
        }
        groups |= MOTE_GL_STATE_CONVENTIONS | (desc->reversed_z ? 0 : MOTE_GL_STATE_CLIP_SPACE);
        glDrawBuffer(GL_COLOR_ATTACHMENT0); // The host may have changed it since the film was bound.
    }
    MoteGlSavedState host;
    mote_gl_state_borrow(&host, draw->scene->features, groups);
    bool are_decals = draw->first < draw->end && draw->first >= draw->upload->list->batch_count;
    (are_decals ? glDisable : glEnable)(GL_DEPTH_TEST);
    glDepthFunc(desc->reversed_z ? GL_GEQUAL : GL_LEQUAL);
    glEnablei(GL_BLEND, 0); // With premultiplied alpha, one function serves every blend mode.
    bool drawn = (!are_decals || mote_gl_copy_depths(&draw->scene->depths, draw->scene->features, error)) &&
                 draw_runs(draw, error);
    mote_gl_state_restore(&host);
    return drawn;
}
