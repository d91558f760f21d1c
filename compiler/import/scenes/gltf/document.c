// Unpacks a .glb, parses the JSON, and gives checked access to it.
#include <math.h>

#include "compiler/import/scanner.h"
#include "compiler/import/scenes/gltf/gltf.h"

enum { GLB_HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8 };

// Opening

static _Noreturn void refuse_version(Gltf *gltf) {
    mote_refuse_scene(gltf->scene, "it is not glTF 2; export it again as that");
}

// Returns the chunk of JSON.
static MemoryFile unpack_glb(Gltf *gltf) {
    const Import *import = gltf->scene->import;
    uint64_t size = import->size < GLB_HEADER_SIZE ? UINT64_MAX : mote_load_bytes(import->bytes + 8, 4, false);
    if (size > import->size) {
        mote_refuse_scene(gltf->scene, "it is cut short");
    }
    if (mote_load_bytes(import->bytes + 4, 4, false) != 2) {
        refuse_version(gltf);
    }
    MemoryFile text = {0};
    for (uint64_t at = GLB_HEADER_SIZE; at + CHUNK_HEADER_SIZE <= size;) {
        const char *header = import->bytes + at;
        MemoryFile chunk = {header + CHUNK_HEADER_SIZE, (size_t)mote_load_bytes(header, 4, false)};
        at += (uint64_t)CHUNK_HEADER_SIZE + chunk.size;
        if (at > size) {
            mote_refuse_scene(gltf->scene, "a chunk reaches past its end");
        }
        if (!text.bytes && memcmp(header + 4, "JSON", 4) == 0) {
            text = chunk;
        } else if (!gltf->binary_chunk.bytes && memcmp(header + 4, "BIN", 4) == 0) {
            gltf->binary_chunk = chunk;
        }
    }
    if (!text.bytes) {
        mote_refuse_scene(gltf->scene, "it has no chunk of JSON");
    }
    return text;
}

static void release_json(void *json) { json_decref(json); }

static _Noreturn void run_out_of_memory(const Gltf *gltf) { longjmp(*gltf->scene->heap->escape, ESCAPE_MEMORY); }

// Whether the file is binary is told by its first bytes, since tools mix up the two extensions.
void mote_open_gltf(Gltf *gltf) {
    const Import *import = gltf->scene->import;
    Scanner text = mote_begin_scanning(import);
    if (strncmp(import->bytes, "glTF", 4) == 0) {
        MemoryFile chunk = unpack_glb(gltf);
        text.at = chunk.bytes;
        text.end = text.at + chunk.size;
    }
    mote_trim_padding(&text);
    size_t size = (size_t)(text.end - text.at);
    mote_gltf_expect_memory(gltf, mote_estimate_json_memory(text.at, size));

    json_error_t failure;
    void **held = mote_hold_for_import(import->compiler, release_json);
    *held = gltf->input = json_loadb(text.at, size, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &failure);
    if (!gltf->input && (!failure.text[0] || json_error_code(&failure) == json_error_out_of_memory)) {
        run_out_of_memory(gltf);
    }
    if (!gltf->input) {
        mote_refuse_scene(gltf->scene, "line %d: its JSON is damaged or cut short: %s", failure.line,
                          mote_storable_name(gltf->scene->heap, failure.text));
    }
    if (*mote_gltf_text(json_object_get(gltf->input, "asset"), "version") != '2') {
        refuse_version(gltf);
    }
    held = mote_hold_for_import(import->compiler, release_json);
    *held = gltf->output = json_pack("{s{ss}}", "asset", "version", "2.0");
    if (!gltf->output) {
        run_out_of_memory(gltf);
    }
}

// Reading

// Returns MOTE_NONE for anything but a whole number that is smaller.
static uint32_t whole_number(const json_t *value) {
    double number = json_is_number(value) ? json_number_value(value) : -1;
    return number >= 0 && number < MOTE_NONE && number == floor(number) ? (uint32_t)number : MOTE_NONE;
}

uint32_t mote_gltf_number(Gltf *gltf, Element element, const char *key, uint32_t otherwise) {
    const json_t *value = json_object_get(element.json, key);
    if (value && whole_number(value) == MOTE_NONE) {
        mote_refuse_scene(gltf->scene, "the '%s' of %s is not a count", key, element.name);
    }
    return value ? whole_number(value) : otherwise;
}

uint32_t mote_gltf_index(Gltf *gltf, Element referrer, const json_t *value, const char *array) {
    const json_t *elements = json_object_get(gltf->input, array);
    uint32_t index = whole_number(value);
    if (!json_is_object(json_array_get(elements, index))) {
        mote_refuse_scene(gltf->scene, "%s needs one of the %zu '%s', and names none of them", referrer.name,
                          json_array_size(elements), array);
    }
    return index;
}

Element mote_gltf_element(Gltf *gltf, const char *array, uint32_t index) {
    return (Element){json_array_get(json_object_get(gltf->input, array), index),
                     mote_format(gltf->scene->heap, "%s[%u]", array, index)};
}

Element mote_gltf_follow(Gltf *gltf, Element referrer, const char *key, const char *array) {
    return mote_gltf_element(gltf, array, mote_gltf_index(gltf, referrer, json_object_get(referrer.json, key), array));
}

Element mote_gltf_member(Element element, const char *key) {
    return (Element){json_object_get(element.json, key), element.name};
}

const char *mote_gltf_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

// Writing

json_t *mote_gltf_set(Gltf *gltf, json_t *object, const char *key, json_t *value) {
    if (json_object_set_new(object, key, value) != 0) {
        run_out_of_memory(gltf);
    }
    return value;
}

json_t *mote_gltf_append(Gltf *gltf, json_t *object, const char *key, json_t *value) {
    if (!json_object_get(object, key)) {
        json_object_set_new(object, key, json_array());
    }
    if (json_array_append_new(json_object_get(object, key), value) != 0) {
        run_out_of_memory(gltf);
    }
    // Jansson holds the value, and Assimp will hold its text, its tree and an object.
    enum { BYTES_PER_OBJECT = 4096, BYTES_PER_NUMBER = 128 };
    mote_gltf_expect_memory(gltf, json_is_object(value) ? BYTES_PER_OBJECT : BYTES_PER_NUMBER);
    return value;
}

uint32_t mote_gltf_next_index(const Gltf *gltf, const char *array) {
    return (uint32_t)json_array_size(json_object_get(gltf->output, array));
}
