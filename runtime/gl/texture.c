// Uploads an image as half floats, or as 8-bit levels where the scene asks for that.
//
// Texels are converted in strips of rows, so there is never a copy of a large image in floats. A flipbook is the
// exception, since its mip levels are computed here.
#include "runtime/gl/texture.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "runtime/gl/flipbook.h"
#include "vm/error.h"
#include "vm/memory.h"

enum { CHANNELS = MOTE_GL_CHANNELS, ALPHA = 3, STRIP_TEXELS = 1 << 14 };
#define MAX_HALF 6e4f // Just below the largest half float.

typedef struct Upload {
    const MoteGlPass *pass;
    const MoteTexture *image;
    const float *rgba;
    GLint format;
    GLint last_level;
} Upload;

static bool premultiplies(const MoteGlPass *pass) {
    return pass->renderer->blend == MOTE_BLEND_ALPHA || pass->renderer->blend == MOTE_BLEND_ADDITIVE;
}

// The shader keeps within a flipbook's tile whatever the edge.
static MoteEdge edge_of(const MoteGlPass *pass) {
    return mote_gl_has_flipbook(pass->renderer) ? MOTE_EDGE_CLAMP : pass->image->edge;
}

MoteGlKey mote_gl_texture_key(const MoteGlPass *pass, uint64_t contents) {
    const uint32_t *tiles = pass->renderer->flipbook;
    const uint32_t settings[] = {tiles[0], tiles[1], edge_of(pass), premultiplies(pass)};
    return (MoteGlKey){MOTE_GL_TEXTURE, contents, XXH3_64bits(settings, sizeof settings)};
}

MoteGlSampling mote_gl_texture_sampling(const MoteGlPass *pass, const MoteGlResource *texture) {
    return (MoteGlSampling){texture->name, texture->last_level, premultiplies(pass)};
}

bool mote_gl_check_texture_size(const char *name, const uint32_t size[2], MoteError *error) {
    GLint limit = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &limit);
    return (size[0] <= (uint32_t)limit && size[1] <= (uint32_t)limit) ||
           mote_fail(error, MOTE_ERROR_LIMIT, "%s is %u x %u, past this OpenGL's limit of %d texels a side", name,
                     size[0], size[1], limit);
}

static void create_texture(MoteGlResource *texture, const Upload *upload) {
    static const GLint wraps[] = {
        [MOTE_EDGE_CLAMP] = GL_CLAMP_TO_EDGE, [MOTE_EDGE_WRAP] = GL_REPEAT, [MOTE_EDGE_ZERO] = GL_CLAMP_TO_BORDER};
    const uint32_t *size = upload->image->size;
    texture->last_level = upload->last_level;
    texture->bytes = (size_t)size[0] * size[1] * CHANNELS * (upload->format == GL_RGBA16F ? 2 : 1) / 3 * 4;
    glGenTextures(1, &texture->name);
    glBindTexture(GL_TEXTURE_2D, texture->name);
    // The shader blends a flipbook's levels itself.
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER,
                    mote_gl_has_flipbook(upload->pass->renderer) ? GL_LINEAR_MIPMAP_NEAREST : GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, upload->last_level);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wraps[edge_of(upload->pass)]);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wraps[edge_of(upload->pass)]);
}

bool mote_gl_has_level(GLint index) {
    GLint width = 0;
    glGetTexLevelParameteriv(GL_TEXTURE_2D, index, GL_TEXTURE_WIDTH, &width);
    return width > 0;
}

// Gives a level new storage, which is filled with `levels` unless that is NULL.
static bool allocate_level(const Upload *upload, GLint index, const uint8_t *levels) {
    const uint32_t *size = upload->image->size;
    glTexImage2D(GL_TEXTURE_2D, index, upload->format, (GLsizei)(size[0] >> index), (GLsizei)(size[1] >> index), 0,
                 GL_RGBA, GL_UNSIGNED_BYTE, levels);
    return mote_gl_has_level(index);
}

// Reads as many rows as `strip` has, from row `top` on.
static void read_strip(const Upload *upload, uint32_t top, MoteGlLevel strip) {
    size_t first = (size_t)top * strip.size[0];
    size_t count = (size_t)strip.size[1] * strip.size[0];
    if (upload->rgba) {
        memcpy(strip.texels, upload->rgba + first * CHANNELS, count * CHANNELS * sizeof(float));
    } else {
        mote_texture_read(upload->image, first, count, strip.texels);
    }
    bool is_premultiplied = premultiplies(upload->pass);
    for (float *texel = strip.texels; texel < strip.texels + count * CHANNELS; texel += CHANNELS) {
        texel[ALPHA] = fminf(fmaxf(texel[ALPHA], 0), 1);
        for (int c = 0; c < ALPHA; c++) {
            texel[c] = fminf(fmaxf(texel[c], 0), MAX_HALF) * (is_premultiplied ? texel[ALPHA] : 1);
        }
    }
}

// It may overwrite the strip. Row 0 goes first, so that v runs downward as it does in the effect.
static void write_strip(const Upload *upload, GLint index, uint32_t top, MoteGlLevel strip) {
    size_t count = (size_t)strip.size[0] * strip.size[1] * CHANNELS;
    for (size_t i = 0; upload->format == GL_SRGB8_ALPHA8 && i < count; i++) {
        float value = strip.texels[i];
        if (i % CHANNELS != ALPHA) {
            strip.texels[i] = value > 0.0031308f ? 1.055f * powf(value, 1 / 2.4f) - 0.055f : 12.92f * value;
        }
    }
    glTexSubImage2D(GL_TEXTURE_2D, index, 0, (GLint)top, (GLsizei)strip.size[0], (GLsizei)strip.size[1], GL_RGBA,
                    GL_FLOAT, strip.texels);
}

// Each level is made from the one before it, so the levels take turns in the memory of the first and in what follows
// it.
static bool write_flipbook(const Upload *upload, MoteGlLevel level) {
    float *spare = level.texels + (size_t)level.size[0] * level.size[1] * CHANNELS;
    read_strip(upload, 0, level);
    for (GLint index = 0; index <= upload->last_level; index++) {
        MoteGlLevel current = level;
        if (index < upload->last_level) {
            level = mote_gl_next_level(current, upload->pass->renderer->flipbook, spare);
            spare = current.texels;
        }
        if (!allocate_level(upload, index, NULL)) {
            return false;
        }
        write_strip(upload, index, 0, current);
    }
    return true;
}

// Returns the image's own bytes if OpenGL can take them as they are, and otherwise NULL.
static const uint8_t *usable_levels(const Upload *upload) {
    const MoteTexture *image = upload->image;
    bool is_usable = upload->format != GL_RGBA16F;
    size_t count = premultiplies(upload->pass) ? (size_t)image->size[0] * image->size[1] : 0;
    for (size_t i = 0; is_usable && i < count; i++) {
        is_usable = image->levels[i * CHANNELS + ALPHA] == UINT8_MAX;
    }
    return is_usable ? image->levels : NULL;
}

static bool write_picture(const Upload *upload, MoteGlLevel strip) {
    const uint8_t *levels = usable_levels(upload);
    if (!allocate_level(upload, 0, levels)) {
        return false;
    }
    uint32_t height = upload->image->size[1];
    for (uint32_t top = 0; !levels && top < height; top += strip.size[1]) {
        strip.size[1] = strip.size[1] < height - top ? strip.size[1] : height - top;
        read_strip(upload, top, strip);
        write_strip(upload, 0, top, strip);
    }
    glGenerateMipmap(GL_TEXTURE_2D);
    return mote_gl_has_level(upload->last_level);
}

bool mote_gl_texture_upload(MoteGlResource *texture, MoteGlCache *cache, const MoteGlPass *pass,
                            const MoteTexture *image, const float *rgba, MoteError *error) {
    const char *name = pass->image->name;
    const uint32_t *size = image->size;
    if (!mote_gl_check_texture_size(name, size, error)) {
        return false;
    }
    bool is_flipbook = mote_gl_has_flipbook(pass->renderer);
    uint32_t rows = STRIP_TEXELS / size[0] + 1;
    rows = is_flipbook || rows > size[1] ? size[1] : rows;
    // After the strip comes room for a flipbook's next level, which has at most a quarter of its texels.
    size_t texels = (size_t)size[0] * rows;
    float *temporary = NULL;
    float **scratch = rgba ? &cache->scratch : &temporary; // Only a target comes again in every frame.
    if (!mote_reserve(&cache->allocator, scratch, texels + texels / 4, CHANNELS * sizeof(float))) {
        return mote_fail_memory(error);
    }

    Upload upload = {pass, image, rgba, GL_RGBA16F, mote_gl_last_level(size, pass->renderer->flipbook)};
    if (cache->keeps_8_bit && image->levels) {
        upload.format = image->srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8;
    }
    if (!texture->name) {
        create_texture(texture, &upload);
    }
    glBindTexture(GL_TEXTURE_2D, texture->name);
    MoteGlLevel strip = {{size[0], rows}, *scratch};
    bool written = is_flipbook ? write_flipbook(&upload, strip) : write_picture(&upload, strip);
    mote_release(&cache->allocator, temporary);
    return written || mote_fail(error, MOTE_ERROR_MEMORY, "OpenGL has no room for the %u x %u texels of %s", size[0],
                                size[1], name);
}
