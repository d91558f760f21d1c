// Stores decoded pixels as a texture's rows of linear RGBA. An 8-bit image is stored as a palette and a byte for each
// texel of each channel, and any other as floats.
#include <assert.h>

#include "compiler/import/images/images.h"
#include "opcodes/dialect_c.h"

bool mote_set_image_size(const Import *import, int64_t width, int64_t height, bool is_8_bit) {
    static const MoteVariable color = {"Color", {MOTE_FLOAT, CHANNELS}, 0};
    if (width < 1 || height < 1 || width > MOTE_MAX_ROWS || height > MOTE_MAX_ROWS / width) {
        return mote_import_error(import, "its size is %lld x %lld; a texture has from 1 texel to the limit of %d",
                                 (long long)width, (long long)height, MOTE_MAX_ROWS);
    }
    // The table will be held together with the compiled file, which has at least a byte for each channel of a texel.
    uint64_t texel_size = (is_8_bit ? 1 : CHANNELS * sizeof(float)) + CHANNELS;
    mote_require_memory(import->compiler, (uint64_t)(width * height) * texel_size);
    return mote_set_asset_shape(import, 2, (uint32_t[]){(uint32_t)width, (uint32_t)height, 1}, &color, 1);
}

// Returns the index within a pixel of the sample for an RGBA channel, or MOTE_NONE if the image has no alpha.
static uint32_t sample_for(const Pixels *pixels, uint32_t channel) {
    if (channel == ALPHA) {
        return pixels->channel_count % 2 == 0 ? pixels->channel_count - 1 : MOTE_NONE;
    }
    return pixels->channel_count > 2 ? channel : 0;
}

// The palette is in the order of first use, which is the order that the writer of the file would give it.
static void store_palette(MoteChannel *to, const Pixels *pixels, uint32_t channel, size_t texels) {
    uint32_t sample = sample_for(pixels, channel);
    if (sample == MOTE_NONE) {
        to->values[to->value_count++] = bits_of(1);
        return;
    }
    uint32_t numbers[UINT8_MAX + 1] = {0}; // For each level, its palette index plus one, or 0.
    const uint8_t *levels = (const uint8_t *)pixels->samples + sample;
    size_t stride = pixels->channel_count;
    uint8_t *indices = to->indices;
    for (size_t i = 0; i < texels; i++) {
        uint8_t level = levels[i * stride];
        if (numbers[level] == 0) {
            double value = mote_decode_color(level / (double)UINT8_MAX, pixels->is_srgb && channel != ALPHA);
            to->values[to->value_count++] = bits_of((float)value);
            numbers[level] = to->value_count;
        }
        indices[i] = (uint8_t)(numbers[level] - 1);
    }
}

static MoteChannel *store_palettes(Heap *heap, const Pixels *pixels, size_t texels) {
    MoteChannel *channels = mote_new_array(heap, CHANNELS, sizeof *channels);
    for (uint32_t i = 0; i < CHANNELS; i++) {
        if (i > 0 && sample_for(pixels, i) == 0) {
            channels[i] = channels[0]; // The colours of a grey image share their indices.
        } else {
            channels[i].indices = mote_new_array(heap, texels, 1);
            store_palette(&channels[i], pixels, i, texels);
        }
    }
    return channels;
}

static float value_at(const Pixels *pixels, size_t texel, uint32_t channel) {
    uint32_t sample = sample_for(pixels, channel);
    if (sample == MOTE_NONE) {
        return 1;
    }
    size_t at = texel * pixels->channel_count + sample;
    if (pixels->sample_size == sizeof(float)) {
        return ((const float *)pixels->samples)[at];
    }
    double level = ((const uint16_t *)pixels->samples)[at] / (double)UINT16_MAX;
    return (float)mote_decode_color(level, pixels->is_srgb && channel != ALPHA);
}

void mote_store_pixels(Import *import, Pixels pixels) {
    assert(pixels.channel_count >= 1 && pixels.channel_count <= CHANNELS);
    Heap *heap = &import->compiler->heap;
    size_t texels = import->table->capacity;
    if (pixels.sample_size == 1) {
        import->channels = store_palettes(heap, &pixels, texels);
        return;
    }
    uint32_t *data = mote_new_array(heap, texels, CHANNELS * sizeof *data);
    for (size_t i = 0; i < texels; i++) {
        for (uint32_t channel = 0; channel < CHANNELS; channel++) {
            data[channel * texels + i] = bits_of(value_at(&pixels, i, channel));
        }
    }
    import->table->data = data;
}
