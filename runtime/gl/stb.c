// Decodes an image with the compiler's own use of stb_image, so that the texels are those that baking would give.
#include "runtime/gl/image_file.h"
#include "vm/error.h"
#include "vm/texture.h"

typedef struct Decoding {
    MoteArena *arena;
    bool lacked_memory;
} Decoding;

// The allocation hooks of stb_image take no context. This is set for the length of one image.
static _Thread_local Decoding *current;

static void *reallocate(const void *old, size_t old_size, size_t size);

#define STBI_MALLOC(size) reallocate(NULL, 0, size)
#define STBI_REALLOC_SIZED reallocate
#define STBI_FREE(memory) ((void)(memory))
#include "common/stb_decoder.h"

static void *reallocate(const void *old, size_t old_size, size_t size) {
    Decoding *decoding = current;
    void *memory = mote_arena_allocate(decoding->arena, size + 1, 1);
    current = decoding; // The host's allocator may have decoded another image on this thread.
    decoding->lacked_memory |= !memory;
    return memory && old ? memcpy(memory, old, old_size < size ? old_size : size) : memory;
}

// Returns the index of the sample for one RGBA channel of a texel, or SIZE_MAX if the image has no alpha.
static size_t find_sample(const MoteStbImage *image, size_t texel, uint32_t channel) {
    uint32_t count = image->channel_count;
    if (channel == MOTE_ALPHA) {
        return count % 2 == 0 ? (texel + 1) * count - 1 : SIZE_MAX;
    }
    return texel * count + (count > 2 ? channel : 0);
}

static const uint8_t *expand_levels(const MoteStbImage *image, size_t count, MoteArena *arena) {
    if (image->channel_count == MOTE_CHANNELS) {
        return image->samples;
    }
    uint8_t *levels = mote_arena_allocate(arena, count, MOTE_CHANNELS);
    for (size_t i = 0; levels && i < count * MOTE_CHANNELS; i++) {
        size_t sample = find_sample(image, i / MOTE_CHANNELS, i % MOTE_CHANNELS);
        levels[i] = sample == SIZE_MAX ? UINT8_MAX : ((const uint8_t *)image->samples)[sample];
    }
    return levels;
}

static const uint32_t *expand_floats(const MoteStbImage *image, size_t count, bool srgb, MoteArena *arena) {
    uint32_t *data = mote_arena_allocate(arena, count, MOTE_CHANNELS * sizeof *data);
    for (size_t i = 0; data && i < count * MOTE_CHANNELS; i++) {
        uint32_t channel = (uint32_t)(i / count);
        size_t sample = find_sample(image, i % count, channel);
        float value = 1;
        if (sample != SIZE_MAX && image->sample_size == sizeof(float)) {
            value = ((const float *)image->samples)[sample];
        } else if (sample != SIZE_MAX) {
            double level = ((const uint16_t *)image->samples)[sample] / (double)UINT16_MAX;
            value = (float)mote_decode_color(level, srgb && channel != MOTE_ALPHA);
        }
        memcpy(&data[i], &value, sizeof value);
    }
    return data;
}

static bool fail_to_decode(const MoteTexture *texture, MoteError *error) {
    const char *bytes = texture->bytes;
    if (texture->byte_count >= 12 && (memcmp(bytes + 8, "WEBP", 4) == 0 || memcmp(bytes, "v/1\x01", 4) == 0)) {
        return mote_fail(error, MOTE_ERROR_UNSUPPORTED, "WebP and OpenEXR images need MoteGlImageSource.decode");
    }
    return mote_fail(error, MOTE_ERROR_FORMAT, "it is damaged, or no PNG, JPEG, TGA or HDR image");
}

bool mote_gl_decode(MoteTexture *texture, MoteArena *arena, MoteError *error) {
    Decoding decoding = {.arena = arena};
    MoteStbImage image = {.bytes = texture->bytes, .size = texture->byte_count};
    current = &decoding;
    bool is_readable = mote_stb_read_header(&image);
    bool has_size = image.width == texture->size[0] && image.height == texture->size[1];
    is_readable = is_readable && (!has_size || mote_stb_decode(&image));
    current = NULL;
    if (decoding.lacked_memory) {
        return mote_fail_memory(error);
    }
    if (!is_readable) {
        return fail_to_decode(texture, error);
    }
    if (!has_size) {
        texture->size[0] = (uint32_t)image.width;
        texture->size[1] = (uint32_t)image.height;
        return true;
    }
    size_t count = (size_t)texture->size[0] * texture->size[1];
    texture->levels = image.sample_size == 1 ? expand_levels(&image, count, arena) : NULL;
    texture->data = image.sample_size == 1 ? NULL : expand_floats(&image, count, texture->srgb, arena);
    return texture->levels || texture->data || mote_fail_memory(error);
}
