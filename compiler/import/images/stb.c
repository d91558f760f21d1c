// Decodes PNG, JPEG, TGA, HDR and a few lesser formats through stb_image.
//
// The library is compiled into this file with internal linkage. A host's own copy, and its settings such as
// stbi_set_flip_vertically_on_load, therefore cannot reach it.
#include <stdlib.h>

#include "compiler/import/images/images.h"

static void *reallocate(const void *old, size_t old_size, size_t size) {
    void *memory = mote_decoder_allocate(size);
    return old ? memcpy(memory, old, old_size < size ? old_size : size) : memory;
}

#define STB_IMAGE_STATIC
#define STBI_NO_STDIO
#define STBI_ASSERT(condition) ((void)0) // Some of its assertions are about the file, and would abort the host.
#define STBI_MALLOC mote_decoder_allocate
#define STBI_REALLOC_SIZED reallocate
#define STBI_FREE(memory) ((void)(memory))
#ifndef __clang_analyzer__ // The library's own code is not Mote's to check.
#define STB_IMAGE_IMPLEMENTATION
#endif
#include <stb_image.h>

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

static int clamp_size(size_t size) { return size < INT32_MAX ? (int)size : INT32_MAX; }

// Some releases of stb_image leave the 16-bit samples at the end of a PGM or PPM file in big-endian order.
static void fix_byte_order(const Import *import, uint16_t *samples, size_t count) {
    size_t size = count * sizeof *samples;
    if (import->bytes[0] == 'P' && size < import->size &&
        memcmp(samples, import->bytes + import->size - size, size) == 0) {
        for (size_t i = 0; i < count; i++) {
            samples[i] = (uint16_t)mote_load_bytes((const char *)&samples[i], sizeof *samples, true);
        }
    }
}

static bool fail_to_decode(const Import *import, const char *format) {
    const char *reason = stbi_failure_reason();
    return mote_import_error(import, "it is a damaged %s image, or of a kind that Mote does not read (%s)", format,
                             reason ? reason : "unknown");
}

bool mote_decode_stb(Import *import, const char *format) {
    static const stbi_io_callbacks callbacks = {read_bytes, skip_bytes, is_at_end};
    const stbi_uc *bytes = (const stbi_uc *)import->bytes;
    int size = clamp_size(import->size);
    int width = 0;
    int height = 0;
    if (!stbi_info_from_memory(bytes, size, &width, &height, NULL)) {
        return fail_to_decode(import, format);
    }
    bool is_hdr = stbi_is_hdr_from_memory(bytes, size);
    bool is_16_bit = stbi_is_16_bit_from_memory(bytes, size);
    // A BMP image that begins with its top row has a negative height.
    if (!mote_set_image_size(import, width, llabs(height), !is_hdr && !is_16_bit)) {
        return false;
    }
    ImageStream stream = {.import = import};
    int count = 0;
    void *samples = is_hdr      ? (void *)stbi_loadf_from_callbacks(&callbacks, &stream, &width, &height, &count, 0)
                    : is_16_bit ? (void *)stbi_load_16_from_callbacks(&callbacks, &stream, &width, &height, &count, 0)
                                : (void *)stbi_load_from_callbacks(&callbacks, &stream, &width, &height, &count, 0);
    if (stream.is_truncated) {
        return mote_import_error(import, "it is a %s image that is cut short", format);
    }
    if (!samples || (size_t)width * (size_t)height != import->table->capacity) {
        return fail_to_decode(import, format);
    }
    if (is_16_bit) {
        fix_byte_order(import, samples, (size_t)import->table->capacity * (size_t)count);
    }
    uint32_t sample_size = is_hdr ? sizeof(float) : is_16_bit ? sizeof(uint16_t) : 1;
    mote_store_pixels(import, (Pixels){samples, sample_size, (uint32_t)count, mote_image_is_srgb(import)});
    return true;
}

bool mote_stb_recognizes(const Import *import) {
    return stbi_info_from_memory((const stbi_uc *)import->bytes, clamp_size(import->size), &(int){0}, &(int){0}, NULL);
}

size_t mote_inflate(char *output, size_t capacity, const char *input, size_t size) {
    int length = stbi_zlib_decode_buffer(output, clamp_size(capacity), input, clamp_size(size));
    return length > 0 ? (size_t)length : 0;
}
