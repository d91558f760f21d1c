// Reads and hashes texels, and converts between the columns of a file and 8-bit levels.
//
// A file stores an 8-bit image as a palette of linear floats and an index for each texel, for each channel. It does
// not say that the image had 8 bits. The loader finds that out, by looking every value of the palettes up among the
// values of the 256 levels.
#include "vm/texture.h"

#include <string.h>
#include <xxhash.h>

#include "opcodes/dialect_c.h"
#include "vm/error.h"
#include "vm/float_mode.h"

enum { LEVEL_COUNT = UINT8_MAX + 1, CHUNK_TEXELS = 256 };

// The bits of mote_decode_color for each sRGB level, rounded to a float.
static const uint32_t SRGB_VALUES[LEVEL_COUNT] = {
    0x00000000, 0x399f22b4, 0x3a1f22b4, 0x3a6eb40e, 0x3a9f22b4, 0x3ac6eb61, 0x3aeeb40e, 0x3b0b3e5d, 0x3b1f22b4,
    0x3b33070a, 0x3b46eb61, 0x3b5b518e, 0x3b70f18f, 0x3b83e1c6, 0x3b8fe616, 0x3b9c87fd, 0x3ba9c9b6, 0x3bb7ad6f,
    0x3bc6354a, 0x3bd56360, 0x3be539c1, 0x3bf5ba71, 0x3c0373b6, 0x3c0c6153, 0x3c15a705, 0x3c1f45be, 0x3c293e6b,
    0x3c3391f7, 0x3c3e4149, 0x3c494d44, 0x3c54b6c9, 0x3c607eb4, 0x3c6ca5df, 0x3c792d22, 0x3c830aa9, 0x3c89af9f,
    0x3c9085dc, 0x3c978dc6, 0x3c9ec7c2, 0x3ca63433, 0x3cadd37d, 0x3cb5a602, 0x3cbdac21, 0x3cc5e63a, 0x3cce54ac,
    0x3cd6f7d5, 0x3cdfd010, 0x3ce8ddba, 0x3cf2212d, 0x3cfb9ac3, 0x3d02a56a, 0x3d0798dd, 0x3d0ca7e6, 0x3d11d2af,
    0x3d171964, 0x3d1c7c30, 0x3d21fb3c, 0x3d2796b2, 0x3d2d4ebb, 0x3d332381, 0x3d39152b, 0x3d3f23e4, 0x3d454fd2,
    0x3d4b991d, 0x3d51ffec, 0x3d588468, 0x3d5f26b6, 0x3d65e6fd, 0x3d6cc563, 0x3d73c20e, 0x3d7add24, 0x3d810b65,
    0x3d84b793, 0x3d88732e, 0x3d8c3e48, 0x3d9018f4, 0x3d940344, 0x3d97fd49, 0x3d9c0715, 0x3da020ba, 0x3da44a4a,
    0x3da883d6, 0x3daccd6f, 0x3db12727, 0x3db5910f, 0x3dba0b38, 0x3dbe95b3, 0x3dc33090, 0x3dc7dbe0, 0x3dcc97b4,
    0x3dd1641d, 0x3dd6412b, 0x3ddb2eee, 0x3de02d76, 0x3de53cd4, 0x3dea5d18, 0x3def8e51, 0x3df4d090, 0x3dfa23e5,
    0x3dff885e, 0x3e027f06, 0x3e05427f, 0x3e080ea2, 0x3e0ae377, 0x3e0dc104, 0x3e10a753, 0x3e13966a, 0x3e168e51,
    0x3e198f0f, 0x3e1c98ac, 0x3e1fab30, 0x3e22c6a1, 0x3e25eb07, 0x3e29186a, 0x3e2c4ed0, 0x3e2f8e42, 0x3e32d6c5,
    0x3e362862, 0x3e39831f, 0x3e3ce703, 0x3e405417, 0x3e43ca60, 0x3e4749e6, 0x3e4ad2af, 0x3e4e64c3, 0x3e520029,
    0x3e55a4e7, 0x3e595305, 0x3e5d0a89, 0x3e60cb7a, 0x3e6495df, 0x3e6869be, 0x3e6c471f, 0x3e702e07, 0x3e741e7e,
    0x3e78188b, 0x3e7c1c33, 0x3e8014bf, 0x3e822039, 0x3e84308b, 0x3e8645b8, 0x3e885fc3, 0x3e8a7eb0, 0x3e8ca281,
    0x3e8ecb3b, 0x3e90f8df, 0x3e932b72, 0x3e9562f6, 0x3e979f6f, 0x3e99e0e0, 0x3e9c274c, 0x3e9e72b6, 0x3ea0c321,
    0x3ea31890, 0x3ea57307, 0x3ea7d288, 0x3eaa3716, 0x3eaca0b6, 0x3eaf0f68, 0x3eb18332, 0x3eb3fc15, 0x3eb67a14,
    0x3eb8fd34, 0x3ebb8576, 0x3ebe12de, 0x3ec0a56e, 0x3ec33d2a, 0x3ec5da14, 0x3ec87c30, 0x3ecb2380, 0x3ecdd008,
    0x3ed081ca, 0x3ed338c9, 0x3ed5f508, 0x3ed8b68a, 0x3edb7d52, 0x3ede4963, 0x3ee11abf, 0x3ee3f169, 0x3ee6cd65,
    0x3ee9aeb5, 0x3eec955b, 0x3eef815c, 0x3ef272b8, 0x3ef56974, 0x3ef86593, 0x3efb6716, 0x3efe6e00, 0x3f00bd2b,
    0x3f02460c, 0x3f03d1a5, 0x3f055ff7, 0x3f06f104, 0x3f0884cd, 0x3f0a1b54, 0x3f0bb499, 0x3f0d509f, 0x3f0eef65,
    0x3f1090ef, 0x3f12353d, 0x3f13dc50, 0x3f15862a, 0x3f1732cc, 0x3f18e237, 0x3f1a946e, 0x3f1c4970, 0x3f1e0140,
    0x3f1fbbde, 0x3f21794d, 0x3f23398c, 0x3f24fc9f, 0x3f26c285, 0x3f288b41, 0x3f2a56d2, 0x3f2c253c, 0x3f2df67f,
    0x3f2fca9c, 0x3f31a194, 0x3f337b6a, 0x3f35581d, 0x3f3737b0, 0x3f391a24, 0x3f3aff7a, 0x3f3ce7b2, 0x3f3ed2cf,
    0x3f40c0d2, 0x3f42b1bc, 0x3f44a58e, 0x3f469c49, 0x3f4895ef, 0x3f4a9280, 0x3f4c91ff, 0x3f4e946c, 0x3f5099c9,
    0x3f52a216, 0x3f54ad56, 0x3f56bb88, 0x3f58ccaf, 0x3f5ae0cc, 0x3f5cf7df, 0x3f5f11ea, 0x3f612eef, 0x3f634eee,
    0x3f6571e9, 0x3f6797e0, 0x3f69c0d5, 0x3f6becca, 0x3f6e1bbf, 0x3f704db5, 0x3f7282ae, 0x3f74baab, 0x3f76f5ae,
    0x3f7933b6, 0x3f7b74c6, 0x3f7db8de, 0x3f800000,
};

static uint32_t level_value(uint8_t level, bool srgb) {
    return srgb ? SRGB_VALUES[level] : bits_of((float)level / UINT8_MAX);
}

static size_t texel_count(const MoteTexture *texture) { return (size_t)texture->size[0] * texture->size[1]; }

// Reading and hashing

// Copies one channel of `count` texels to every `stride`-th word of `words`, which may be floats.
static void read_channel(const MoteTexture *texture, uint32_t channel, size_t first, size_t count, void *words,
                         size_t stride) {
    char *to = words;
    stride *= sizeof(uint32_t);
    if (texture->data) {
        const uint32_t *column = texture->data + channel * texel_count(texture) + first;
        for (size_t i = 0; i < count; i++) {
            memcpy(to + i * stride, &column[i], sizeof *column);
        }
        return;
    }
    const uint8_t *levels = texture->levels + first * MOTE_CHANNELS + channel;
    bool srgb = texture->srgb && channel != MOTE_ALPHA;
    for (size_t i = 0; i < count; i++) {
        uint32_t word = level_value(levels[i * MOTE_CHANNELS], srgb);
        memcpy(to + i * stride, &word, sizeof word);
    }
}

bool mote_texture_read(const MoteTexture *texture, size_t first, size_t count, float *rgba) {
    size_t total = texel_count(texture);
    if ((!texture->data && !texture->levels) || first > total || count > total - first) {
        return false;
    }
    MoteFloatMode mode = mote_float_mode_enter();
    for (size_t done = 0; done < count; done += CHUNK_TEXELS) {
        size_t chunk = count - done < CHUNK_TEXELS ? count - done : CHUNK_TEXELS;
        for (uint32_t channel = 0; channel < MOTE_CHANNELS; channel++) {
            read_channel(texture, channel, first + done, chunk, rgba + done * MOTE_CHANNELS + channel, MOTE_CHANNELS);
        }
    }
    mote_float_mode_leave(mode);
    return true;
}

// Hashes the texels of `rgba`, or those of the texture if that is NULL.
static uint64_t hash_texels(const MoteTexture *texture, const char *rgba) {
    uint64_t hash = XXH3_64bits(texture->size, sizeof texture->size);
    for (size_t first = 0, total = texel_count(texture); first < total; first += CHUNK_TEXELS) {
        union {
            float texels[CHUNK_TEXELS * MOTE_CHANNELS];
            uint32_t words[CHUNK_TEXELS * MOTE_CHANNELS];
        } chunk;
        size_t count = total - first < CHUNK_TEXELS ? total - first : CHUNK_TEXELS;
        size_t texel_size = MOTE_CHANNELS * sizeof(float);
        if (rgba) {
            memcpy(chunk.words, rgba + first * texel_size, count * texel_size);
            for (size_t i = 0; i < count * MOTE_CHANNELS; i++) {
                chunk.words[i] = mote_canonical_float(chunk.words[i]);
            }
        } else {
            mote_texture_read(texture, first, count, chunk.texels);
        }
        hash = XXH3_64bits_withSeed(chunk.words, count * texel_size, hash);
    }
    return hash;
}

uint64_t mote_texture_hash(const MoteTexture *texture) {
    if (texture->data || texture->levels) {
        return hash_texels(texture, NULL);
    }
    uint64_t seed = XXH3_64bits_withSeed(texture->size, sizeof texture->size, texture->srgb);
    return texture->bytes ? XXH3_64bits_withSeed(texture->bytes, texture->byte_count, seed)
                          : XXH3_64bits_withSeed(texture->path, strlen(texture->path), seed);
}

bool mote_texture_equals(const MoteTexture *texture, const void *rgba) {
    return hash_texels(texture, rgba) == texture->hash;
}

uint32_t *mote_widen_levels(const MoteTexture *texture, MoteArena *arena) {
    size_t count = texel_count(texture);
    uint32_t *data = mote_arena_allocate(arena, count, MOTE_CHANNELS * sizeof *data);
    for (uint32_t channel = 0; data && channel < MOTE_CHANNELS; channel++) {
        read_channel(texture, channel, 0, count, data + channel * count, 1);
    }
    return data;
}

// Writing

// Writes a channel of levels as mote_archive_columns would write its floats: the palette is in the order of first use.
static void write_levels(MoteArchive *archive, const MoteTexture *texture, uint32_t channel) {
    const uint8_t *levels = texture->levels + channel;
    size_t count = texel_count(texture);
    uint32_t palette[LEVEL_COUNT];
    uint32_t palette_size = 0;
    uint32_t numbers[LEVEL_COUNT] = {0}; // For each level, its index in the palette plus one, or 0.
    for (size_t i = 0; i < count && palette_size < LEVEL_COUNT; i++) {
        uint8_t level = levels[i * MOTE_CHANNELS];
        if (numbers[level] == 0) {
            palette[palette_size++] = level_value(level, texture->srgb && channel != MOTE_ALPHA);
            numbers[level] = palette_size;
        }
    }
    mote_archive_word(archive, palette_size);
    mote_archive_words(archive, palette, palette_size);
    uint8_t *indices = mote_archive_advance(archive, count);
    for (size_t i = 0; indices && i < count; i++) {
        indices[i] = (uint8_t)(numbers[levels[i * MOTE_CHANNELS]] - 1);
    }
}

void mote_archive_texels(MoteArchive *archive, MoteTexture *texture, uint32_t count) {
    if (!archive->output) {
        texture->bytes = archive->input;
        for (uint32_t channel = 0; channel < MOTE_CHANNELS; channel++) {
            mote_archive_read_column(archive, &(MoteStoredColumn){0}, count);
        }
        texture->byte_count = (uint32_t)(archive->input - (const uint8_t *)texture->bytes);
    } else if (texture->data) {
        mote_archive_columns(archive, texture->data, MOTE_CHANNELS, count);
    } else {
        for (uint32_t channel = 0; channel < MOTE_CHANNELS; channel++) {
            write_levels(archive, texture, channel);
        }
    }
}

// Loading

// Finds the level of each entry of a column's palette. Returns false if some value is that of no level.
static bool find_levels(const MoteStoredColumn *column, bool srgb, uint8_t levels[LEVEL_COUNT]) {
    for (uint32_t i = 0; i < column->palette_size; i++) {
        uint8_t level = 0;
        for (uint32_t bit = LEVEL_COUNT / 2; bit > 0; bit /= 2) {
            uint8_t higher = (uint8_t)(level | bit);
            level = level_value(higher, srgb) <= column->palette[i] ? higher : level;
        }
        if (level_value(level, srgb) != column->palette[i]) {
            return false;
        }
        levels[i] = level;
    }
    return column->palette_size > 0;
}

// Gives the texture `levels` if its columns are those of an 8-bit image. Returns false only if there is no memory.
static bool unpack_levels(MoteTexture *texture, MoteArchive file) {
    MoteStoredColumn columns[MOTE_CHANNELS] = {0};
    uint8_t levels_of[MOTE_CHANNELS][LEVEL_COUNT] = {0};
    size_t count = texel_count(texture);
    bool srgb = true;
    for (uint32_t channel = 0; channel < MOTE_CHANNELS; channel++) {
        mote_archive_read_column(&file, &columns[channel], (uint32_t)count);
        srgb &= channel == MOTE_ALPHA || find_levels(&columns[channel], true, levels_of[channel]);
    }
    for (uint32_t channel = srgb ? MOTE_ALPHA : 0; channel < MOTE_CHANNELS; channel++) {
        if (!find_levels(&columns[channel], false, levels_of[channel])) {
            return true;
        }
    }
    uint8_t *levels = mote_arena_allocate(file.arena, count, MOTE_CHANNELS);
    for (size_t i = 0; levels && i < count; i++) {
        for (uint32_t channel = 0; channel < MOTE_CHANNELS; channel++) {
            levels[i * MOTE_CHANNELS + channel] = levels_of[channel][columns[channel].rows[i]];
        }
    }
    texture->levels = levels;
    texture->srgb = srgb;
    return levels != NULL;
}

bool mote_table_is_read(const MoteEffect *effect, uint32_t table) {
    for (const MoteStage *stage = effect->stages; stage < effect->stages + effect->stage_count; stage++) {
        if (mote_index_list_find(stage->usage.tables, table) != MOTE_NONE ||
            mote_index_list_find(stage->setup_usage.tables, table) != MOTE_NONE) {
            return true;
        }
    }
    return false;
}

static bool unpack_texture(MoteEffect *effect, uint32_t index, bool keep_8_bit) {
    MoteTexture *texture = &effect->assets[index].texture;
    MoteTable *table = &effect->tables[index];
    MoteArchive file = {.input = texture->bytes, .left = texture->byte_count, .arena = &effect->arena};
    texture->bytes = NULL;
    texture->byte_count = 0;
    if (keep_8_bit && !mote_table_is_read(effect, index) && !unpack_levels(texture, file)) {
        return false;
    }
    if (!texture->levels) {
        texture->data = table->data = mote_archive_columns(&file, NULL, MOTE_CHANNELS, table->capacity);
    }
    texture->hash = mote_texture_hash(texture);
    return !file.failed;
}

bool mote_unpack_textures(MoteEffect *effect, bool keep_8_bit, MoteError *error) {
    MoteFloatMode mode = mote_float_mode_enter();
    bool unpacked = true;
    for (uint32_t i = 0; unpacked && i < effect->table_count; i++) {
        const MoteTexture *texture = mote_effect_texture(effect, i);
        unpacked = !texture || texture->storage != MOTE_TEXTURE_BAKED || unpack_texture(effect, i, keep_8_bit);
    }
    mote_float_mode_leave(mode);
    return unpacked || mote_fail_memory(error);
}
