// Reads the buffers of a glTF file when they are first needed: from the .glb, from a data URI, or from a file beside
// it.
#include "compiler/import/scenes/gltf/gltf.h"

// Returns the position of `letter` in `digits`, or -1.
static int digit_value(const char *digits, char letter) {
    const char *found = letter ? strchr(digits, letter) : NULL;
    return found ? (int)(found - digits) : -1;
}

static int hex_value(char letter) {
    int value = digit_value("0123456789abcdefABCDEF", letter);
    return value < 16 ? value : value - 6;
}

static char *decode_percent_escapes(Heap *heap, const char *uri) {
    char *text = mote_new(heap, strlen(uri) + 1);
    for (char *to = text; *uri; uri++, to++) {
        *to = *uri;
        if (*uri == '%' && hex_value(uri[1]) >= 0 && hex_value(uri[2]) >= 0) {
            *to = (char)(hex_value(uri[1]) * 16 + hex_value(uri[2]));
            uri += 2;
        }
    }
    return text;
}

static MemoryFile decode_data_uri(Gltf *gltf, Element buffer, const char *uri) {
    static const char marker[] = ";base64,";
    const char *text = strstr(uri, marker);
    if (!text) {
        mote_refuse_scene(gltf->scene, "the data of %s is not in base64", buffer.name);
    }
    uint8_t *bytes = mote_new(gltf->scene->heap, strlen(text) / 4 * 3 + 3);
    size_t size = 0;
    uint32_t bits = 0;
    uint32_t bit_count = 0;
    for (text += strlen(marker); *text && *text != '='; text++) {
        int value = digit_value("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", *text);
        if (value < 0) {
            mote_refuse_scene(gltf->scene, "the base64 of %s is damaged", buffer.name);
        }
        bits = bits << 6U | (uint32_t)value;
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            bytes[size++] = (uint8_t)(bits >> bit_count);
        }
    }
    return (MemoryFile){bytes, size};
}

static MemoryFile read_side_file(Gltf *gltf, const char *uri) {
    Scene *scene = gltf->scene;
    Compiler *compiler = scene->import->compiler;
    const char *path = mote_resolve_path(compiler, &(SourceFile){.path = scene->import->path},
                                         decode_percent_escapes(scene->heap, uri));
    MoteError error;
    MemoryFile file = {0};
    file.bytes = mote_read_file(compiler, scene->heap, path, &file.size, &error);
    const char *flaw = file.bytes ? mote_check_lfs_pointer(file.bytes) : error.message;
    if (flaw) {
        mote_refuse_scene(scene, "it needs '%s': %s", mote_storable_name(scene->heap, path), flaw);
    }
    return file;
}

static MemoryFile read_buffer(Gltf *gltf, Element buffer) {
    const char *uri = mote_gltf_text(buffer.json, "uri");
    bool is_data = strncmp(uri, "data:", strlen("data:")) == 0;
    MemoryFile file = is_data ? decode_data_uri(gltf, buffer, uri)
                      : *uri  ? read_side_file(gltf, uri)
                              : gltf->binary_chunk;
    uint32_t size = mote_gltf_number(gltf, buffer, "byteLength", 0);
    if (!file.bytes || file.size < size) {
        mote_refuse_scene(gltf->scene, "%s is cut short: it has %zu of its %u bytes",
                          is_data || !*uri ? buffer.name : mote_storable_name(gltf->scene->heap, uri), file.size, size);
    }
    return file;
}

MemoryFile mote_gltf_view(Gltf *gltf, Element referrer) {
    Heap *heap = gltf->scene->heap;
    Element view = mote_gltf_follow(gltf, referrer, "bufferView", "bufferViews");
    Element buffer = mote_gltf_follow(gltf, view, "buffer", "buffers");
    MemoryFile **file = (MemoryFile **)mote_name_entry(heap, &gltf->buffers, buffer.name);
    if (!*file) {
        MemoryFile contents = read_buffer(gltf, buffer);
        *file = mote_copy(heap, &contents, sizeof contents);
    }
    uint32_t offset = mote_gltf_number(gltf, view, "byteOffset", 0);
    uint32_t size = mote_gltf_number(gltf, view, "byteLength", 0);
    if ((uint64_t)offset + size > (*file)->size) {
        mote_refuse_scene(gltf->scene, "%s reaches past the end of %s", view.name, buffer.name);
    }
    return (MemoryFile){(const char *)(*file)->bytes + offset, size};
}

uint32_t mote_gltf_add_view(Gltf *gltf, MemoryFile contents) {
    Heap *heap = gltf->scene->heap;
    uint32_t index = mote_gltf_next_index(gltf, "buffers");
    const char *name = mote_format(heap, "%u.bin", index);
    json_int_t size = (json_int_t)contents.size;
    *mote_name_entry(heap, &gltf->files, name) = mote_copy(heap, &contents, sizeof contents);
    mote_gltf_append(gltf, gltf->output, "buffers", json_pack("{sssI}", "uri", name, "byteLength", size));
    mote_gltf_append(gltf, gltf->output, "bufferViews", json_pack("{sisI}", "buffer", (int)index, "byteLength", size));
    mote_gltf_expect_memory(gltf, contents.size);
    return index;
}
