// Imports the formats that stb_image decodes: PNG, JPEG, TGA, HDR and a few lesser ones.
#include "compiler/import/images/images.h"

#define STBI_MALLOC mote_decoder_allocate
#define STBI_REALLOC_SIZED mote_decoder_enlarge
#define STBI_FREE mote_decoder_release
#include "common/stb_decoder.h"

static bool fail_to_decode(const Import *import, const char *format) {
    const char *reason = stbi_failure_reason();
    return mote_import_error(import, "it is a damaged %s image, or of a kind that Mote does not read (%s)", format,
                             reason ? reason : "unknown");
}

static void release_file(void *context) {
    Import *import = context;
    import->bytes = NULL;
    mote_arena_release(&import->compiler->file_heap.arena);
    mote_begin_decoding(import); // The host's allocator may have run another compilation on this thread.
}

bool mote_decode_stb(Import *import, const char *format) {
    MoteStbImage image = {
        .bytes = import->bytes, .size = import->size, .release_bytes = release_file, .context = import};
    if (!mote_stb_read_header(&image)) {
        return fail_to_decode(import, format);
    }
    if (!mote_set_image_size(import, image.width, image.height, image.sample_size == 1)) {
        return false;
    }
    bool is_srgb = mote_image_is_srgb(import);
    mote_begin_decoding(import);
    if (!mote_stb_decode(&image)) {
        return image.is_truncated ? mote_import_error(import, "it is a %s image that is cut short", format)
                                  : fail_to_decode(import, format);
    }
    mote_store_pixels(import, (Pixels){image.samples, image.sample_size, image.channel_count, is_srgb});
    return true;
}

bool mote_stb_recognizes(const Import *import) {
    return mote_stb_read_header(&(MoteStbImage){.bytes = import->bytes, .size = import->size});
}

size_t mote_inflate(char *output, size_t capacity, const char *input, size_t size) {
    int length = stbi_zlib_decode_buffer(output, mote_stb_clamp(capacity), input, mote_stb_clamp(size));
    return length > 0 ? (size_t)length : 0;
}
