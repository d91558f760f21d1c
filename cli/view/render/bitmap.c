// Encodes bitmaps with stb_image_write and libwebp.
#include "cli/view/render/bitmap.h"

#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stb_image_write.h>
#include <stdlib.h>
#include <string.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include "cli/support/memory.h"
#include "cli/support/report.h"

enum { CHANNELS = 4, LOSSLESS = 100, MAX_FRAME_MILLISECONDS = (1 << 24) - 1 };

Bitmap bitmap_create(Extent size) { return (Bitmap){size, allocate((size_t)size.width * size.height, CHANNELS)}; }

void bitmap_paste(Bitmap *bitmap, const Bitmap *part, uint32_t left, uint32_t top) {
    assert(left + part->size.width <= bitmap->size.width && top + part->size.height <= bitmap->size.height);
    size_t row_size = (size_t)part->size.width * CHANNELS;
    for (size_t y = 0; y < part->size.height; y++) {
        memcpy(bitmap->pixels + ((top + y) * bitmap->size.width + left) * CHANNELS, part->pixels + y * row_size,
               row_size);
    }
}

// stb_image_write hands over a whole PNG in one call.
static void replace_with_png(void *path, void *bytes, int size) { replace_file(path, bytes, (size_t)size); }

static void write_png(const Bitmap *bitmap, const char *path, bool has_alpha) {
    size_t count = (size_t)bitmap->size.width * bitmap->size.height;
    size_t channels = has_alpha ? CHANNELS : CHANNELS - 1;
    uint8_t *levels = allocate(count, channels);
    for (size_t i = 0; i < count; i++) {
        memcpy(levels + i * channels, bitmap->pixels + i * CHANNELS, channels);
    }
    if (!stbi_write_png_to_func(replace_with_png, (void *)path, (int)bitmap->size.width, (int)bitmap->size.height,
                                (int)channels, levels, 0)) {
        fail("out of memory");
    }
    free(levels);
}

static void import_for_webp(const Bitmap *bitmap, ImageEncoding encoding, WebPPicture *imported, WebPConfig *config) {
    if (!WebPConfigInit(config) || !WebPPictureInit(imported)) {
        fail("libwebp is not the version that this mote was built with");
    }
    config->lossless = encoding.quality == LOSSLESS;
    config->quality = config->lossless ? config->quality : (float)encoding.quality;
    config->use_sharp_yuv = 1; // This keeps the colour of sparks that are one pixel wide.
    imported->use_argb = 1;
    imported->width = (int)bitmap->size.width;
    imported->height = (int)bitmap->size.height;
    if (!WebPPictureImportRGBA(imported, bitmap->pixels, imported->width * CHANNELS)) {
        fail("out of memory");
    }
}

static void write_webp(const Bitmap *bitmap, const char *path, ImageEncoding encoding) {
    WebPPicture imported;
    WebPConfig config;
    WebPMemoryWriter writer;
    import_for_webp(bitmap, encoding, &imported, &config);
    WebPMemoryWriterInit(&writer);
    imported.writer = WebPMemoryWrite;
    imported.custom_ptr = &writer;
    if (!WebPEncode(&config, &imported)) {
        fail("cannot encode '%s': libwebp reports error %d", path, (int)imported.error_code);
    }
    replace_file(path, writer.mem, writer.size);
    WebPMemoryWriterClear(&writer);
    WebPPictureFree(&imported);
}

void bitmap_write(const Bitmap *bitmap, const char *path, ImageEncoding encoding) {
    if (has_extension(path, ".webp")) {
        write_webp(bitmap, path, encoding);
    } else {
        write_png(bitmap, path, encoding.has_alpha);
    }
}

Animation animation_begin(Extent size, ImageEncoding encoding) {
    WebPAnimEncoderOptions options;
    Animation animation = {.encoding = encoding};
    if (WebPAnimEncoderOptionsInit(&options)) {
        options.anim_params.bgcolor = encoding.has_alpha ? 0 : 0xff000000;
        // In a lossy animation every frame is a key frame. A delta frame keeps pixels that have barely changed, which
        // leaves ghosts on a dark background.
        options.kmax = encoding.quality < LOSSLESS ? 1 : options.kmax;
        animation.encoder = WebPAnimEncoderNew((int)size.width, (int)size.height, &options);
    }
    if (!animation.encoder) {
        fail("libwebp cannot begin an animation of %u x %u", size.width, size.height);
    }
    return animation;
}

static void require_encoded(const Animation *animation, int succeeded) {
    if (!succeeded) {
        fail("cannot encode the animation: %s", WebPAnimEncoderGetError(animation->encoder));
    }
}

void animation_add(Animation *animation, const Bitmap *frame, double seconds_shown) {
    WebPPicture imported;
    WebPConfig config;
    import_for_webp(frame, animation->encoding, &imported, &config);
    require_encoded(animation, WebPAnimEncoderAdd(animation->encoder, &imported, animation->milliseconds, &config));
    WebPPictureFree(&imported);

    // WebP counts whole milliseconds, so frame durations vary by one millisecond to avoid drift.
    animation->seconds += seconds_shown;
    double next = fmax(round(animation->seconds * 1000), animation->milliseconds + 1.0);
    if (next > INT_MAX || next - animation->milliseconds > MAX_FRAME_MILLISECONDS) {
        fail("the animation or a frame of it lasts longer than WebP's limit");
    }
    animation->milliseconds = (int)next;
}

void animation_end(Animation *animation, const char *path) {
    WebPData data;
    WebPDataInit(&data);
    require_encoded(animation, WebPAnimEncoderAdd(animation->encoder, NULL, animation->milliseconds, NULL) &&
                                   WebPAnimEncoderAssemble(animation->encoder, &data));
    replace_file(path, data.bytes, data.size);
    WebPDataClear(&data);
    WebPAnimEncoderDelete(animation->encoder);
}
