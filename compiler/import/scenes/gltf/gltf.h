// Checks a glTF file, and rewrites it in the part of glTF that Assimp reads correctly.
//
// Assimp 5.2 misreads quantized attributes, steps and splines, numbers the materials in its own order, confuses nodes
// that share a name, and crashes on some valid files and many damaged ones. So it is given a new document, which has
// only what the asset needs, with every reference checked:
//
// - Each accessor has a buffer of its own, tightly packed, of floats or of the integers that Assimp expects.
// - Each node is named by its index, and has a mesh of its own.
// - Each channel is linear.
#ifndef MOTE_COMPILER_IMPORT_SCENES_GLTF_GLTF_H
#define MOTE_COMPILER_IMPORT_SCENES_GLTF_GLTF_H

#include <jansson.h>

#include "compiler/import/scenes/scene.h"

typedef enum ComponentType {
    GLTF_BYTE = 5120,
    GLTF_UNSIGNED_BYTE,
    GLTF_SHORT,
    GLTF_UNSIGNED_SHORT,
    GLTF_UNSIGNED_INT = 5125,
    GLTF_FLOAT,
} ComponentType;

// What a ScenePart needs to know of a primitive, and Assimp does not tell.
typedef struct Primitive {
    uint32_t surface;
    bool lacks_alpha;
} Primitive;

typedef struct Gltf {
    Scene *scene;
    Heap scratch; // It holds the values of the accessors that are being read.
    json_t *input;
    json_t *output;
    MemoryFile binary_chunk; // The buffer inside a .glb. Its bytes are NULL if there is none.
    Map buffers;             // The MemoryFile of each input buffer that has been read, by its name.
    Map accessors;           // The Accessor that each input accessor has become, by its index and use.
    Map files;               // The MemoryFile of each output buffer, by its name.
    bool *is_in_scene;       // One for each node.
    List *primitives;        // For each node, the Primitives of its output mesh.
} Gltf;

// An object of the input, with the words that name it in a message.
typedef struct Element {
    json_t *json;
    const char *name; // For example "accessors[3]".
} Element;

// document.c

// Sets `input`, `binary_chunk` and an empty `output`.
void mote_open_gltf(Gltf *gltf);
// Returns a member that is a whole number from 0 to 2^32 - 2, or `otherwise` if it is absent.
uint32_t mote_gltf_number(Gltf *gltf, Element element, const char *key, uint32_t otherwise);
// Returns `value` as an index into the top-level array `array`. It is refused if it is NULL, or anything else.
uint32_t mote_gltf_index(Gltf *gltf, Element referrer, const json_t *value, const char *array);
Element mote_gltf_element(Gltf *gltf, const char *array, uint32_t index);
// Returns the element of `array` whose index is the member `key`.
Element mote_gltf_follow(Gltf *gltf, Element referrer, const char *key, const char *array);
// Returns a member that is an object or an array, under the name of its holder. Its `json` is NULL if it is absent.
Element mote_gltf_member(Element element, const char *key);
// Returns a member that is a string, or "".
const char *mote_gltf_text(const json_t *object, const char *key);

// These two take over `value`, and return it. `value` is NULL if Jansson has run out of memory.
json_t *mote_gltf_set(Gltf *gltf, json_t *object, const char *key, json_t *value);
// Appends to the array `key` of `object`, which is created if it is absent.
json_t *mote_gltf_append(Gltf *gltf, json_t *object, const char *key, json_t *value);
// Returns the index that the next element of a top-level array of the output will have.
uint32_t mote_gltf_next_index(const Gltf *gltf, const char *array);
// Counts memory that a library will take against the memory limit.
static inline void mote_gltf_expect_memory(const Gltf *gltf, uint64_t bytes) {
    mote_charge_for_import(gltf->scene->import->compiler, bytes);
}

// buffers.c

// Returns the bytes of the buffer view that the member "bufferView" names.
MemoryFile mote_gltf_view(Gltf *gltf, Element referrer);
// Adds a buffer with a view of all of it to the output, and returns the view's index. The bytes are not copied.
uint32_t mote_gltf_add_view(Gltf *gltf, MemoryFile contents);

// accessors.c

// The elements of an accessor, one after another, with normalized integers scaled.
typedef struct Numbers {
    double *values;
    uint32_t count;
    uint32_t width;
} Numbers;

// An accessor of the output.
typedef struct Accessor {
    uint32_t index;
    uint32_t count;
    uint32_t width;
    double largest; // The largest of its values, or 0 if they are compressed.
} Accessor;

// What an accessor is used for.
typedef struct Usage {
    const char *key; // The member that refers to it.
    uint32_t min_width;
    uint32_t max_width;
    ComponentType type; // The type that it has in the output.
} Usage;

// Reads the accessor that `referrer` names. The values are in `scratch`.
Numbers mote_gltf_read_accessor(Gltf *gltf, Element referrer, Usage usage);
Accessor mote_gltf_add_accessor(Gltf *gltf, Numbers numbers, ComponentType type);
// Reads an accessor and adds it to the output, unless it is there already.
Accessor mote_gltf_copy_accessor(Gltf *gltf, Element referrer, Usage usage);
// Adds an accessor with no data, for Draco to fill.
Accessor mote_gltf_declare_accessor(Gltf *gltf, Element referrer, Usage usage);

// meshes.c

// Copies the mesh and the skin of a node, if it has any, and gives them to `copy`.
void mote_gltf_copy_mesh(Gltf *gltf, uint32_t node, json_t *copy);

// animations.c

void mote_gltf_copy_animations(Gltf *gltf);

#endif
