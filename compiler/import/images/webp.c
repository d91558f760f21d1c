// Decodes WebP images, lossy and lossless, through libwebp.
#include <webp/decode.h>

#include "compiler/import/images/images.h"

// libwebp has no allocation hooks, so its own memory is estimated: a plane of ARGB and one of alpha, and its tables.
enum { BYTES_PER_TEXEL = 6, FIXED_BYTES = 1 << 18 };

static bool fail_to_decode(const Import *import, const char *format, VP8StatusCode status) {
    if (status == VP8_STATUS_OUT_OF_MEMORY) {
        longjmp(import->compiler->escape, ESCAPE_MEMORY);
    }
    return mote_import_error(import, "it is a %s image that is %s", format,
                             status == VP8_STATUS_NOT_ENOUGH_DATA ? "cut short" : "damaged");
}

bool mote_decode_webp(Import *import, const char *format) {
    const uint8_t *bytes = (const uint8_t *)import->bytes;
    WebPDecoderConfig config;
    if (!WebPInitDecoderConfig(&config)) {
        return mote_import_error(import, "libwebp is not the version that this Mote was built with");
    }
    VP8StatusCode status = WebPGetFeatures(bytes, import->size, &config.input);
    if (status != VP8_STATUS_OK) {
        return fail_to_decode(import, format, status);
    }
    if (config.input.has_animation) {
        return mote_import_error(import, "it is an animated %s image; save its frames as the tiles of one", format);
    }
    if (!mote_set_image_size(import, config.input.width, config.input.height, true)) {
        return false;
    }
    size_t texels = import->table->capacity;
    uint8_t *samples = mote_new_array(&import->compiler->import_heap, texels, CHANNELS);
    mote_require_memory(import->compiler, (uint64_t)texels * BYTES_PER_TEXEL + FIXED_BYTES);
    config.output.colorspace = MODE_RGBA;
    config.output.is_external_memory = 1;
    config.output.u.RGBA = (WebPRGBABuffer){samples, config.input.width * CHANNELS, texels * CHANNELS};
    status = WebPDecode(bytes, import->size, &config);
    if (status != VP8_STATUS_OK) {
        return fail_to_decode(import, format, status);
    }
    mote_store_pixels(import, (Pixels){samples, 1, CHANNELS, mote_image_is_srgb(import)});
    return true;
}
