// Uploads textures, targets and meshes to OpenGL.
#include "runtime/gl/assets.h"

#include <math.h>
#include <string.h>

#include "vm/error.h"
#include "vm/memory.h"

enum { CHANNELS = 4, ALPHA = 3, MIN_TILE_TEXELS = 4 };
#define MAX_HALF 6e4f // Just below the largest half float.

// Returns the last mip level to use, because smaller levels would blur a flipbook's tiles into each other.
static GLint last_mip_level(const MoteTable *table, const uint32_t tiles[2]) {
    uint32_t smallest = tiles[0] * tiles[1] > 1 ? MIN_TILE_TEXELS : 1;
    GLint level = 0;
    while (table->size[0] / tiles[0] >> (level + 1) >= smallest &&
           table->size[1] / tiles[1] >> (level + 1) >= smallest) {
        level++;
    }
    return level;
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
    glGenTextures(1, &pass->texture);
    glBindTexture(GL_TEXTURE_2D, pass->texture);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, last_mip_level(table, pass->renderer->flipbook));
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wraps[table->edge]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wraps[table->edge]);
    return true;
}

// Row 0 goes first, so that v runs downward as it does in the effect.
static void upload(const MoteGlPass *pass, const MoteTable *table, float *texels) {
    MoteBlend blend = pass->renderer->blend;
    bool premultiplies = blend == MOTE_BLEND_ALPHA || blend == MOTE_BLEND_ADDITIVE;
    for (float *texel = texels; texel < texels + (size_t)table->capacity * CHANNELS; texel += CHANNELS) {
        texel[ALPHA] = fminf(fmaxf(texel[ALPHA], 0), 1);
        for (int c = 0; c < ALPHA; c++) {
            texel[c] = fminf(fmaxf(texel[c], 0), MAX_HALF) * (premultiplies ? texel[ALPHA] : 1);
        }
    }
    glBindTexture(GL_TEXTURE_2D, pass->texture);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA16F, (GLsizei)table->size[0], (GLsizei)table->size[1], 0, GL_RGBA, GL_FLOAT,
                 texels);
    glGenerateMipmap(GL_TEXTURE_2D);
}

static bool load_image(const MoteGlPass *pass, const MoteTable *table, const MoteAllocator *allocator,
                       MoteError *error) {
    float *texels = mote_allocate(allocator, table->capacity, CHANNELS * sizeof(float));
    if (!texels) {
        return mote_fail_memory(error);
    }
    for (size_t c = 0; c < CHANNELS && c < table->layout.slot_count; c++) {
        for (size_t i = 0; i < table->capacity; i++) {
            memcpy(&texels[i * CHANNELS + c], &table->data[c * table->capacity + i], sizeof(float));
        }
    }
    upload(pass, table, texels);
    mote_release(allocator, texels);
    return true;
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
    if (!mote_instance_read(world, instance, pass->renderer->texture, "Color", texels, size, error)) {
        return false;
    }
    upload(pass, table, texels);
    return true;
}
