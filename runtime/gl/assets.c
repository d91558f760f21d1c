// Uploads textures, targets and meshes to OpenGL.
#include "runtime/gl/assets.h"

#include <math.h>
#include <string.h>

#include "runtime/gl/flipbook.h"
#include "vm/error.h"
#include "vm/memory.h"

enum { CHANNELS = MOTE_GL_CHANNELS, ALPHA = 3 };
#define MAX_HALF 6e4f // Just below the largest half float.

// After the full picture comes room for the next mip level, which has at most a quarter of its texels.
size_t mote_gl_upload_floats(const MoteTable *table) {
    return ((size_t)table->capacity + table->capacity / 4) * CHANNELS;
}

static bool create_texture(MoteGlPass *pass, const MoteTable *table, MoteError *error) {
    static const GLint wraps[] = {
        [MOTE_EDGE_CLAMP] = GL_CLAMP_TO_EDGE, [MOTE_EDGE_WRAP] = GL_REPEAT, [MOTE_EDGE_ZERO] = GL_CLAMP_TO_BORDER};
    GLint limit = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &limit);
    if (table->size[0] > (uint32_t)limit || table->size[1] > (uint32_t)limit) {
        return mote_fail(error, MOTE_ERROR_LIMIT, "%s is %u x %u, past this OpenGL's limit of %d texels a side",
                         table->name, table->size[0], table->size[1], limit);
    }
    // The shader blends a flipbook's levels itself, and keeps within a tile whatever the edge.
    bool is_flipbook = mote_gl_has_flipbook(pass->renderer);
    GLint wrap = wraps[is_flipbook ? MOTE_EDGE_CLAMP : table->edge];
    pass->last_level = mote_gl_last_level(table->size, pass->renderer->flipbook);
    glGenTextures(1, &pass->texture);
    glBindTexture(GL_TEXTURE_2D, pass->texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER,
                    is_flipbook ? GL_LINEAR_MIPMAP_NEAREST : GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, pass->last_level);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wrap);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wrap);
    return true;
}

// Row 0 goes first, so that v runs downward as it does in the effect.
static void upload_level(GLint index, MoteGlLevel level) {
    glTexImage2D(GL_TEXTURE_2D, index, GL_RGBA16F, (GLsizei)level.size[0], (GLsizei)level.size[1], 0, GL_RGBA, GL_FLOAT,
                 level.texels);
}

// Each level is made from the one before it, so the levels take turns in the memory of the first and in `spare`.
static void upload_flipbook_levels(const MoteGlPass *pass, MoteGlLevel level, float *spare) {
    for (GLint index = 1; index <= pass->last_level; index++) {
        float *previous = level.texels;
        level = mote_gl_next_level(level, pass->renderer->flipbook, spare);
        spare = previous;
        upload_level(index, level);
    }
}

// A level that OpenGL could not allocate has a width of 0.
static bool has_all_levels(const MoteGlPass *pass) {
    GLint width = 1;
    for (GLint index = 0; width > 0 && index <= pass->last_level; index++) {
        glGetTexLevelParameteriv(GL_TEXTURE_2D, index, GL_TEXTURE_WIDTH, &width);
    }
    return width > 0;
}

static bool upload(const MoteGlPass *pass, const MoteTable *table, float *texels, MoteError *error) {
    MoteBlend blend = pass->renderer->blend;
    bool premultiplies = blend == MOTE_BLEND_ALPHA || blend == MOTE_BLEND_ADDITIVE;
    float *end = texels + (size_t)table->capacity * CHANNELS;
    for (float *texel = texels; texel < end; texel += CHANNELS) {
        texel[ALPHA] = fminf(fmaxf(texel[ALPHA], 0), 1);
        for (int c = 0; c < ALPHA; c++) {
            texel[c] = fminf(fmaxf(texel[c], 0), MAX_HALF) * (premultiplies ? texel[ALPHA] : 1);
        }
    }
    glBindTexture(GL_TEXTURE_2D, pass->texture);
    MoteGlLevel full = {{table->size[0], table->size[1]}, texels};
    upload_level(0, full);
    if (mote_gl_has_flipbook(pass->renderer)) {
        upload_flipbook_levels(pass, full, end);
    } else {
        glGenerateMipmap(GL_TEXTURE_2D);
    }
    return has_all_levels(pass) ||
           mote_fail(error, MOTE_ERROR_MEMORY, "OpenGL has no room for the %u x %u texels of %s", table->size[0],
                     table->size[1], table->name);
}

static bool load_image(const MoteGlPass *pass, const MoteTable *table, const MoteAllocator *allocator,
                       MoteError *error) {
    float *texels = mote_allocate(allocator, mote_gl_upload_floats(table), sizeof(float));
    if (!texels) {
        return mote_fail_memory(error);
    }
    for (size_t c = 0; c < CHANNELS && c < table->layout.slot_count; c++) {
        for (size_t i = 0; i < table->capacity; i++) {
            memcpy(&texels[i * CHANNELS + c], &table->data[c * table->capacity + i], sizeof(float));
        }
    }
    bool uploaded = upload(pass, table, texels, error);
    mote_release(allocator, texels);
    return uploaded;
}

static bool load_mesh(MoteGlPass *pass, const MoteEffect *effect, uint32_t renderer, const MoteAllocator *allocator,
                      MoteError *error) {
    size_t count = mote_renderer_mesh(effect, renderer, NULL, 0);
    MoteMeshVertex *vertices = mote_allocate_raw(allocator, count, sizeof *vertices);
    if (!vertices) {
        return mote_fail_memory(error);
    }
    pass->mesh_vertex_count = (GLsizei)mote_renderer_mesh(effect, renderer, vertices, count);
    glGenBuffers(1, &pass->mesh);
    glBindBuffer(GL_ARRAY_BUFFER, pass->mesh);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof *vertices), vertices, GL_STATIC_DRAW);
    mote_release(allocator, vertices);
    GLint64 size = 0;
    glGetBufferParameteri64v(GL_ARRAY_BUFFER, GL_BUFFER_SIZE, &size);
    if ((size_t)size != count * sizeof *vertices) {
        return mote_fail(error, MOTE_ERROR_MEMORY, "OpenGL has no room for a mesh of %zu vertices", count);
    }

    static const size_t offsets[MOTE_GL_MESH_ATTRIBUTES] = {
        offsetof(MoteMeshVertex, position), offsetof(MoteMeshVertex, normal), offsetof(MoteMeshVertex, uv)};
    static const GLint widths[MOTE_GL_MESH_ATTRIBUTES] = {3, 3, 2};
    for (GLuint i = 0; i < MOTE_GL_MESH_ATTRIBUTES; i++) {
        glVertexAttribPointer(i, widths[i], GL_FLOAT, GL_FALSE, sizeof(MoteMeshVertex), mote_gl_offset(offsets[i]));
        glEnableVertexAttribArray(i);
    }
    return true;
}

bool mote_gl_pass_load_assets(MoteGlPass *pass, const MoteEffect *effect, uint32_t renderer,
                              const MoteAllocator *allocator, MoteError *error) {
    const MoteTable *image = mote_effect_table(effect, pass->renderer->texture);
    bool needs_mesh = pass->renderer->kind == MOTE_RENDER_MESHES && pass->layout.form == MOTE_FORM_INSTANCED;
    return (!needs_mesh || load_mesh(pass, effect, renderer, allocator, error)) &&
           (!image || create_texture(pass, image, error)) &&
           (!image || image->kind == MOTE_TABLE_TARGET || load_image(pass, image, allocator, error));
}

bool mote_gl_pass_load_target(MoteGlPass *pass, MoteWorld *world, MoteInstance instance, float *texels,
                              MoteError *error) {
    const MoteTable *table = mote_effect_table(mote_instance_effect(world, instance), pass->renderer->texture);
    size_t size = (size_t)table->capacity * CHANNELS * sizeof(float);
    memset(texels, 0, size);
    return mote_instance_read(world, instance, pass->renderer->texture, "Color", texels, size, error) &&
           upload(pass, table, texels, error);
}
