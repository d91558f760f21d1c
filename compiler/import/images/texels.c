// Stores decoded pixels as a texture. An 8-bit image keeps its levels, as RGBA, and any other becomes linear floats.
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

static const uint8_t *store_levels(Heap *heap, const Pixels *pixels, size_t texels) {
    uint8_t *levels = mote_new_array(heap, texels, CHANNELS);
    const uint8_t *samples = pixels->samples;
    for (uint32_t channel = 0; channel < CHANNELS; channel++) {
        uint32_t sample = sample_for(pixels, channel);
        for (size_t i = 0; i < texels; i++) {
            levels[i * CHANNELS + channel] =
                sample == MOTE_NONE ? UINT8_MAX : samples[i * pixels->channel_count + sample];
        }
    }
    return levels;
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
    import->texture->srgb = pixels.is_srgb && pixels.sample_size != sizeof(float);
    if (pixels.sample_size == 1) {
        import->texture->levels = store_levels(heap, &pixels, texels);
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
