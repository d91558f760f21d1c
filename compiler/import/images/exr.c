// Decodes OpenEXR images through OpenEXRCore, the library's C interface.
//
// The texture is the display window of the first part, at its finest level. Each chunk, which is a tile or a band of
// scan lines, is decoded to a plane of floats for each channel. What lies in the window is then copied to the table.
#include <openexr.h>

#include "compiler/import/images/images.h"
#include "opcodes/dialect_c.h"

typedef struct ExrReader {
    const Import *import;
    exr_context_t context;
    const char *reason; // The library's first complaint, or NULL.

    exr_attr_box2i_t display_window;
    exr_attr_box2i_t data_window;
    const exr_attr_chlist_t *channels;
    int sources[CHANNELS]; // The file's channel for each of the texture's, or -1.

    exr_decode_pipeline_t pipeline;
    float *planes;
    size_t plane_capacity; // The number of floats at `planes`.
    uint32_t *texels;      // The table's data.
} ExrReader;

// The library's callbacks

static int64_t read_bytes(exr_const_context_t context, void *user, void *buffer, uint64_t wanted, uint64_t offset,
                          exr_stream_error_func_ptr_t report) {
    (void)context;
    (void)report;
    const Import *import = ((const ExrReader *)user)->import;
    if (offset >= import->size) {
        return 0;
    }
    size_t size = (size_t)(wanted < import->size - offset ? wanted : import->size - offset);
    memcpy(buffer, import->bytes + offset, size);
    return (int64_t)size;
}

static int64_t query_size(exr_const_context_t context, void *user) {
    (void)context;
    return (int64_t)((const ExrReader *)user)->import->size;
}

static void record_error(exr_const_context_t context, exr_result_t code, const char *message) {
    (void)code;
    void *user = NULL;
    ExrReader *reader = context && exr_get_user_data(context, &user) == EXR_ERR_SUCCESS ? user : NULL;
    if (reader && !reader->reason) {
        reader->reason = mote_storable_name(&reader->import->compiler->import_heap, message);
    }
}

static void release_nothing(void *memory) { (void)memory; }

// Channels

// Returns the channel that is named by `layer`, which is empty or ends in a dot, and then `letter` in any case, or -1.
static int find_channel(const ExrReader *reader, const char *layer, char letter) {
    size_t size = strlen(layer);
    for (int i = 0; i < reader->channels->num_channels; i++) {
        const char *name = reader->channels->entries[i].name.str;
        if (strncmp(name, layer, size) == 0 &&
            mote_equals_lower(name + size, strlen(name + size), (char[]){letter, 0})) {
            return i;
        }
    }
    return -1;
}

// Returns the layer to read: the unnamed one if it has colour, or else Blender's final picture, or else the first.
static const char *choose_layer(const ExrReader *reader) {
    if (find_channel(reader, "", 'r') >= 0 || find_channel(reader, "", 'y') >= 0) {
        return "";
    }
    const char *name = reader->channels->entries[0].name.str;
    for (int i = reader->channels->num_channels; i-- > 0;) {
        const char *other = reader->channels->entries[i].name.str;
        name = strstr(other, "Combined.") ? other : name;
    }
    const char *dot = strrchr(name, '.');
    return mote_copy(&reader->import->compiler->import_heap, name, dot ? (size_t)(dot + 1 - name) : 0);
}

// Fills in the sources of red, green and blue from the channels with these letters. Returns whether any was found.
static bool match_colors(ExrReader *reader, const char *layer, const char letters[ALPHA]) {
    bool found = false;
    for (size_t i = 0; i < ALPHA; i++) {
        reader->sources[i] = find_channel(reader, layer, letters[i]);
        found |= reader->sources[i] >= 0;
    }
    return found;
}

static void choose_channels(ExrReader *reader) {
    const char *layer = choose_layer(reader);
    const exr_attr_chlist_entry_t *entries = reader->channels->entries;
    bool is_vector = find_channel(reader, layer, 'x') >= 0;
    reader->sources[ALPHA] = find_channel(reader, layer, 'a');
    if (!match_colors(reader, layer, "rgb") && !match_colors(reader, layer, is_vector ? "xyz" : "yyy") &&
        !match_colors(reader, layer, find_channel(reader, layer, 'u') >= 0 ? "uvw" : "vvv")) {
        reader->sources[0] = reader->sources[1] = reader->sources[2] = 0; // A lone channel, such as depth, is grey.
    }
    // Further channels beside a plain RGB are unused data. In any other case the choice may not be the user's.
    bool is_plain = !*layer && find_channel(reader, "", 'r') >= 0;
    for (int i = 0; !is_plain && i < reader->channels->num_channels; i++) {
        if (i != reader->sources[0] && i != reader->sources[1] && i != reader->sources[2] &&
            i != reader->sources[ALPHA]) {
            Heap *heap = &reader->import->compiler->import_heap;
            mote_import_warning(reader->import, "it has channels that are left out, such as '%s'",
                                mote_storable_name(heap, entries[i].name.str));
            return;
        }
    }
}

// Chunks

// Points each channel of the pipeline at a plane of its own.
static void assign_planes(ExrReader *reader, size_t area) {
    exr_decode_pipeline_t *pipeline = &reader->pipeline;
    size_t count = area * (size_t)pipeline->channel_count;
    if (count > reader->plane_capacity) {
        reader->planes = mote_new_array(&reader->import->compiler->import_heap, count, sizeof(float));
        reader->plane_capacity = count;
    }
    for (size_t i = 0; i < (size_t)pipeline->channel_count; i++) {
        exr_coding_channel_info_t *channel = &pipeline->channels[i];
        channel->user_data_type = EXR_PIXEL_FLOAT;
        channel->user_bytes_per_element = sizeof(float);
        channel->user_pixel_stride = sizeof(float);
        channel->user_line_stride = channel->width * (int32_t)sizeof(float);
        channel->decode_to_ptr = (uint8_t *)(reader->planes + i * area);
    }
}

// Copies a decoded chunk, whose top left corner is at (`left`, `top`) of the data window.
static void copy_chunk(const ExrReader *reader, int64_t left, int64_t top) {
    const MoteTable *table = reader->import->table;
    const exr_chunk_info_t *chunk = &reader->pipeline.chunk;
    left += (int64_t)reader->data_window.min.x - reader->display_window.min.x;
    top += (int64_t)reader->data_window.min.y - reader->display_window.min.y;
    for (size_t channel = 0; channel < CHANNELS; channel++) {
        int source = reader->sources[channel];
        const float *plane = source >= 0 ? (const void *)reader->pipeline.channels[source].decode_to_ptr : NULL;
        float missing = channel == ALPHA ? 1 : 0;
        for (int64_t y = top > 0 ? top : 0; y < top + chunk->height && y < table->size[1]; y++) {
            uint32_t *row = reader->texels + channel * table->capacity + y * table->size[0];
            for (int64_t x = left > 0 ? left : 0; x < left + chunk->width && x < table->size[0]; x++) {
                row[x] = bits_of(plane ? plane[(y - top) * chunk->width + x - left] : missing);
            }
        }
    }
}

static exr_result_t decode_chunk(ExrReader *reader, const exr_chunk_info_t *chunk) {
    exr_decode_pipeline_t *pipeline = &reader->pipeline;
    exr_result_t result = pipeline->channels ? exr_decoding_update(reader->context, 0, chunk, pipeline)
                                             : exr_decoding_initialize(reader->context, 0, chunk, pipeline);
    if (result == EXR_ERR_SUCCESS) {
        assign_planes(reader, (size_t)chunk->width * (size_t)chunk->height);
        result = exr_decoding_choose_default_routines(reader->context, 0, pipeline);
    }
    // A chunk that compression would not shrink is stored as it is. OpenEXR 3.1 overlooks that for B44.
    if (chunk->packed_size == chunk->unpacked_size) {
        pipeline->decompress_fn = NULL;
    }
    return result == EXR_ERR_SUCCESS ? exr_decoding_run(reader->context, 0, pipeline) : result;
}

static int64_t width_of(exr_attr_box2i_t box) { return (int64_t)box.max.x - box.min.x + 1; }
static int64_t height_of(exr_attr_box2i_t box) { return (int64_t)box.max.y - box.min.y + 1; }

static exr_result_t read_chunks(ExrReader *reader, bool is_tiled) {
    exr_context_t context = reader->context;
    int32_t width = (int32_t)width_of(reader->data_window);
    int32_t height = 0;
    exr_result_t result = is_tiled ? exr_get_tile_sizes(context, 0, 0, 0, &width, &height)
                                   : exr_get_scanlines_per_chunk(context, 0, &height);
    for (int32_t y = 0; result == EXR_ERR_SUCCESS && y < height_of(reader->data_window); y += height) {
        for (int32_t x = 0; result == EXR_ERR_SUCCESS && x < width_of(reader->data_window); x += width) {
            exr_chunk_info_t chunk;
            result = is_tiled ? exr_read_tile_chunk_info(context, 0, x / width, y / height, 0, 0, &chunk)
                              : exr_read_scanline_chunk_info(context, 0, reader->data_window.min.y + y, &chunk);
            result = result == EXR_ERR_SUCCESS ? decode_chunk(reader, &chunk) : result;
            if (result == EXR_ERR_SUCCESS) {
                copy_chunk(reader, x, y);
            }
        }
    }
    return result;
}

// The file

static bool fail_to_decode(const ExrReader *reader, const char *format) {
    return mote_import_error(reader->import, "it is a damaged %s image, or of a kind that Mote does not read (%s)",
                             format, reader->reason ? reader->reason : "unknown");
}

static bool has_subsampled_channel(const ExrReader *reader) {
    bool found = false;
    for (int i = 0; i < reader->channels->num_channels; i++) {
        found |= reader->channels->entries[i].x_sampling != 1 || reader->channels->entries[i].y_sampling != 1;
    }
    return found;
}

static bool read_image(ExrReader *reader, const char *format) {
    const Import *import = reader->import;
    exr_context_t context = reader->context;
    exr_storage_t storage = EXR_STORAGE_SCANLINE;
    int part_count = 0;
    if (exr_get_count(context, &part_count) || exr_get_storage(context, 0, &storage) ||
        exr_get_channels(context, 0, &reader->channels) || exr_get_data_window(context, 0, &reader->data_window) ||
        exr_get_display_window(context, 0, &reader->display_window) || reader->channels->num_channels < 1 ||
        reader->channels->num_channels > INT16_MAX) {
        return fail_to_decode(reader, format);
    }
    if ((storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED) || has_subsampled_channel(reader)) {
        return mote_import_error(import, "it is an %s image with deep or subsampled channels; save it as flat RGBA",
                                 format);
    }
    if (!mote_set_image_size(import, width_of(reader->display_window), height_of(reader->display_window), false)) {
        return false;
    }
    if (part_count > 1) {
        mote_import_warning(import, "only the first of its %d parts is read", part_count);
    }
    choose_channels(reader);
    reader->texels = mote_new_array(&import->compiler->heap, import->table->capacity, CHANNELS * sizeof(uint32_t));
    import->table->data = reader->texels;
    exr_result_t result = read_chunks(reader, storage == EXR_STORAGE_TILED);
    if (result == EXR_ERR_FEATURE_NOT_IMPLEMENTED) {
        return mote_import_error(import,
                                 "it is an %s image with DWA compression, which the installed library cannot decode; "
                                 "save it with ZIP or PIZ",
                                 format);
    }
    return result == EXR_ERR_SUCCESS || fail_to_decode(reader, format);
}

bool mote_decode_exr(Import *import, const char *format) {
    ExrReader reader = {.import = import};
    exr_context_initializer_t settings = EXR_DEFAULT_CONTEXT_INITIALIZER;
    settings.user_data = &reader;
    settings.read_fn = read_bytes;
    settings.size_fn = query_size;
    settings.error_handler_fn = record_error;
    settings.alloc_fn = mote_decoder_allocate;
    settings.free_fn = release_nothing;
    // These keep coordinates and strides within 32 bits.
    settings.max_image_width = settings.max_image_height = MOTE_MAX_ROWS;
    settings.max_tile_width = settings.max_tile_height = MOTE_MAX_ROWS;
    if (exr_start_read(&reader.context, "image", &settings) != EXR_ERR_SUCCESS) {
        return fail_to_decode(&reader, format);
    }
    bool decoded = read_image(&reader, format);
    exr_finish(&reader.context);
    return decoded;
}
