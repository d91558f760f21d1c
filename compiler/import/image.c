// Imports textures from PNG, JPEG, TGA and HDR files, through stb_image.
#include <stb_image.h>

#include "compiler/import/import.h"
#include "opcodes/dialect_c.h"

enum { CHANNELS = 4, ALPHA = 3 };

static MoteChannel *new_channels(Heap *heap, size_t texels) {
    MoteChannel *channels = mote_new_array(heap, CHANNELS, sizeof *channels);
    for (size_t i = 0; i < CHANNELS; i++) {
        channels[i].indices = mote_new_array(heap, texels, 1);
    }
    return channels;
}

// Stores each channel of an 8-bit image as a palette, in the order of first use, and an index for each texel.
static void store_bytes(MoteChannel *channels, const uint8_t *levels, size_t texels, bool srgb) {
    uint32_t numbers[CHANNELS][UINT8_MAX + 1] = {0}; // For each level, its palette index plus one, or 0.
    uint8_t *const indices[] = {channels[0].indices, channels[1].indices, channels[2].indices, channels[3].indices};
    for (size_t i = 0; i < texels; i++) {
#pragma GCC unroll 4
        for (size_t c = 0; c < CHANNELS; c++) {
            uint8_t level = levels[i * CHANNELS + c];
            if (numbers[c][level] == 0) {
                double value = mote_decode_color(level / (double)UINT8_MAX, srgb && c != ALPHA);
                channels[c].values[channels[c].value_count++] = bits_of((float)value);
                numbers[c][level] = channels[c].value_count;
            }
            indices[c][i] = (uint8_t)(numbers[c][level] - 1);
        }
    }
}

// Stores an HDR image, whose `pixels` are floats, or else an image of 16-bit levels.
static void store_words(uint32_t *data, const void *pixels, size_t texels, bool is_hdr, bool srgb) {
    for (size_t i = 0; i < texels * CHANNELS; i++) {
        bool is_srgb = srgb && i % CHANNELS != ALPHA;
        float value = is_hdr ? ((const float *)pixels)[i]
                             : (float)mote_decode_color(((const uint16_t *)pixels)[i] / (double)UINT16_MAX, is_srgb);
        data[i % CHANNELS * texels + i / CHANNELS] = bits_of(value);
    }
}

// stb_image treats a truncated file as if it continued with zeros, and never returns from such an HDR file. So it reads
// through this stream, which detects the truncation and continues with ones.
typedef struct ImageStream {
    const Import *import;
    size_t at;
    const char *buffer; // The read-ahead buffer of stb_image. A partial read into it is not a truncation.
    bool is_truncated;
} ImageStream;

static int read_bytes(void *context, char *bytes, int wanted) {
    ImageStream *stream = context;
    size_t left = stream->import->size - stream->at;
    size_t size = left < (size_t)wanted ? left : (size_t)wanted;
    stream->buffer = stream->buffer ? stream->buffer : bytes;
    memcpy(bytes, stream->import->bytes + stream->at, size);
    stream->at += size;
    if (size == (size_t)wanted || (size > 0 && bytes == stream->buffer)) {
        return (int)size;
    }
    stream->is_truncated = true;
    memset(bytes + size, 1, (size_t)wanted - size);
    return wanted;
}

static void skip_bytes(void *context, int count) {
    ImageStream *stream = context;
    size_t left = stream->import->size - stream->at;
    stream->at += (size_t)count < left ? (size_t)count : left;
}

static int is_at_end(void *context) {
    const ImageStream *stream = context;
    return stream->at == stream->import->size;
}

static bool fail_to_decode(const Import *import) {
    const char *reason = stbi_failure_reason();
    return mote_import_error(import, "it is damaged, or no PNG, JPEG, TGA or HDR image (%s)",
                             reason ? reason : "unknown");
}

bool mote_import_image(Import *import) {
    static const MoteVariable color = {"Color", {MOTE_FLOAT, CHANNELS}, 0};
    static const stbi_io_callbacks callbacks = {read_bytes, skip_bytes, is_at_end};
    const stbi_uc *bytes = (const stbi_uc *)import->bytes;
    int size = import->size < INT32_MAX ? (int)import->size : INT32_MAX;
    ImageStream stream = {.import = import};
    int width = 0;
    int height = 0;
    if (!stbi_info_from_memory(bytes, size, &width, &height, NULL) || width < 1 || height < 1) {
        return fail_to_decode(import);
    }
    if (!mote_set_asset_shape(import, 2, (uint32_t[]){(uint32_t)width, (uint32_t)height, 1}, &color, 1)) {
        return false;
    }
    bool is_hdr = stbi_is_hdr_from_memory(bytes, size);
    bool is_16_bit = stbi_is_16_bit_from_memory(bytes, size);
    size_t texels = import->table->capacity;
    // Every allocation that can longjmp comes before decoding, so that the decoder's memory cannot leak.
    Heap *heap = &import->compiler->heap;
    uint32_t *data = is_hdr || is_16_bit ? mote_new_array(heap, texels, CHANNELS * sizeof *data) : NULL;
    import->table->data = data;
    import->channels = data ? NULL : new_channels(heap, texels);
    void *pixels = is_hdr ? (void *)stbi_loadf_from_callbacks(&callbacks, &stream, &width, &height, NULL, CHANNELS)
                   : is_16_bit
                       ? (void *)stbi_load_16_from_callbacks(&callbacks, &stream, &width, &height, NULL, CHANNELS)
                       : (void *)stbi_load_from_callbacks(&callbacks, &stream, &width, &height, NULL, CHANNELS);
    bool decoded = pixels && (size_t)width * (size_t)height == texels;
    if (decoded && data) {
        store_words(data, pixels, texels, is_hdr, import->settings.srgb);
    } else if (decoded) {
        store_bytes(import->channels, pixels, texels, import->settings.srgb);
    }
    stbi_image_free(pixels);
    return stream.is_truncated ? mote_import_error(import, "it is cut short") : decoded || fail_to_decode(import);
}
