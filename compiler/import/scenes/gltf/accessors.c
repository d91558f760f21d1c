// Reads glTF accessors, whether interleaved, quantized or sparse, and writes them tightly packed.
#include <math.h>

#include "compiler/import/scenes/gltf/gltf.h"
#include "opcodes/dialect_c.h"

enum { MAX_WIDTH = 16, MAX_ELEMENTS = 1 << 26 };

static const char *const SHAPES[MAX_WIDTH + 1] = {[1] = "SCALAR", "VEC2", "VEC3", "VEC4", [MAX_WIDTH] = "MAT4"};

// Reading

typedef struct Component {
    ComponentType type;
    uint32_t size;
    double max; // The largest value of an integer type.
    bool is_signed;
} Component;

static const Component *find_component(Gltf *gltf, Element holder) {
    static const Component components[] = {
        {GLTF_BYTE, 1, INT8_MAX, true},   {GLTF_UNSIGNED_BYTE, 1, UINT8_MAX, false},
        {GLTF_SHORT, 2, INT16_MAX, true}, {GLTF_UNSIGNED_SHORT, 2, UINT16_MAX, false},
        {GLTF_FLOAT, 4, 0, true},         {GLTF_UNSIGNED_INT, 4, UINT32_MAX, false},
    };
    uint32_t type = mote_gltf_number(gltf, holder, "componentType", 0);
    for (size_t i = 0; i < sizeof components / sizeof *components; i++) {
        if (components[i].type == type) {
            return &components[i];
        }
    }
    mote_refuse_scene(gltf->scene, "%s has the unknown componentType %u", holder.name, type);
}

static double load_component(const char *bytes, const Component *component, bool is_normalized) {
    uint64_t bits = mote_load_bytes(bytes, component->size, false);
    if (component->type == GLTF_FLOAT) {
        return float_of((uint32_t)bits);
    }
    double number = (double)bits - ((double)bits > component->max ? 2 * (component->max + 1) : 0);
    return is_normalized ? fmax(number / component->max, -1) : number;
}

// Fills in `numbers.values` from the view that `source` names. `format` has the type of the components.
static void load_numbers(Gltf *gltf, Element source, Element format, Numbers numbers) {
    const Component *component = find_component(gltf, format);
    bool is_normalized = json_is_true(json_object_get(format.json, "normalized"));
    MemoryFile view = mote_gltf_view(gltf, source);
    uint64_t size = (uint64_t)numbers.width * component->size;
    uint64_t stride =
        mote_gltf_number(gltf, mote_gltf_follow(gltf, source, "bufferView", "bufferViews"), "byteStride", 0);
    stride = stride > 0 ? stride : size;
    uint64_t offset = mote_gltf_number(gltf, source, "byteOffset", 0);
    if (numbers.count > 0 && offset + (numbers.count - 1) * stride + size > view.size) {
        mote_refuse_scene(gltf->scene, "%s reaches past the end of its buffer view", source.name);
    }
    for (size_t i = 0; i < numbers.count; i++) {
        const char *bytes = (const char *)view.bytes + offset + i * stride;
        for (size_t j = 0; j < numbers.width; j++) {
            numbers.values[i * numbers.width + j] =
                load_component(bytes + j * component->size, component, is_normalized);
        }
    }
}

static Numbers allocate_numbers(Gltf *gltf, uint32_t count, uint32_t width) {
    return (Numbers){mote_new_array(&gltf->scratch, count, width * sizeof(double)), count, width};
}

static void apply_sparse_values(Gltf *gltf, Element accessor, Numbers numbers) {
    Element sparse = mote_gltf_member(accessor, "sparse");
    uint32_t count = mote_gltf_number(gltf, sparse, "count", 0);
    if (count > numbers.count) {
        mote_refuse_scene(gltf->scene, "%s has more sparse values than elements", accessor.name);
    }
    Numbers indices = allocate_numbers(gltf, count, 1);
    Numbers values = allocate_numbers(gltf, count, numbers.width);
    load_numbers(gltf, mote_gltf_member(sparse, "indices"), mote_gltf_member(sparse, "indices"), indices);
    load_numbers(gltf, mote_gltf_member(sparse, "values"), accessor, values);
    for (size_t i = 0; i < count; i++) {
        if (!(indices.values[i] >= 0 && indices.values[i] < numbers.count)) {
            mote_refuse_scene(gltf->scene, "%s has a sparse index past its elements", accessor.name);
        }
        memcpy(&numbers.values[(size_t)indices.values[i] * numbers.width], &values.values[i * numbers.width],
               numbers.width * sizeof *numbers.values);
    }
}

// Returns the count and the width of an accessor, with no values.
static Numbers read_shape(Gltf *gltf, Element accessor, Usage usage) {
    Numbers shape = {.count = mote_gltf_number(gltf, accessor, "count", 0), .width = usage.min_width};
    if (shape.count == 0 || shape.count > MAX_ELEMENTS) {
        mote_refuse_scene(gltf->scene, "the count of %s is not from 1 to %d", accessor.name, MAX_ELEMENTS);
    }
    while (!mote_streq(mote_gltf_text(accessor.json, "type"), SHAPES[shape.width])) {
        if (shape.width++ == usage.max_width) {
            mote_refuse_scene(gltf->scene, "%s is used as '%s', so its type must be %s", accessor.name, usage.key,
                              SHAPES[usage.max_width]);
        }
    }
    if (usage.type != GLTF_FLOAT && find_component(gltf, accessor)->is_signed) {
        mote_refuse_scene(gltf->scene, "%s is used as '%s', so it must hold unsigned integers", accessor.name,
                          usage.key);
    }
    return shape;
}

Numbers mote_gltf_read_accessor(Gltf *gltf, Element referrer, Usage usage) {
    Element accessor = mote_gltf_follow(gltf, referrer, usage.key, "accessors");
    Numbers shape = read_shape(gltf, accessor, usage);
    bool has_view = json_object_get(accessor.json, "bufferView") != NULL;
    if (has_view && shape.count > mote_gltf_view(gltf, accessor).size) {
        mote_refuse_scene(gltf->scene, "%s has more elements than its buffer view has bytes", accessor.name);
    }
    Numbers numbers = allocate_numbers(gltf, shape.count, shape.width);
    if (has_view) {
        load_numbers(gltf, accessor, accessor, numbers);
    }
    if (json_object_get(accessor.json, "sparse")) {
        apply_sparse_values(gltf, accessor, numbers);
    }
    return numbers;
}

// Writing

// `view` is MOTE_NONE for an accessor with no data.
static Accessor append_accessor(Gltf *gltf, Numbers shape, ComponentType type, uint32_t view) {
    Accessor accessor = {mote_gltf_next_index(gltf, "accessors"), shape.count, shape.width, 0};
    json_t *json = mote_gltf_append(
        gltf, gltf->output, "accessors",
        json_pack("{sisiss}", "componentType", (int)type, "count", (int)shape.count, "type", SHAPES[shape.width]));
    if (view != MOTE_NONE) {
        mote_gltf_set(gltf, json, "bufferView", json_integer(view));
    }
    return accessor;
}

Accessor mote_gltf_add_accessor(Gltf *gltf, Numbers numbers, ComponentType type) {
    size_t size = type == GLTF_UNSIGNED_SHORT ? sizeof(uint16_t) : sizeof(uint32_t);
    size_t count = (size_t)numbers.count * numbers.width;
    void *words = mote_new_array(gltf->scene->heap, count, size);
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        double value = numbers.values[i];
        if (type == GLTF_UNSIGNED_SHORT) {
            ((uint16_t *)words)[i] = (uint16_t)(uint32_t)value;
        } else {
            ((uint32_t *)words)[i] = type == GLTF_FLOAT ? bits_of((float)value) : (uint32_t)value;
        }
        largest = value > largest ? value : largest;
    }
    Accessor accessor =
        append_accessor(gltf, numbers, type, mote_gltf_add_view(gltf, (MemoryFile){words, count * size}));
    accessor.largest = largest;
    return accessor;
}

Accessor mote_gltf_copy_accessor(Gltf *gltf, Element referrer, Usage usage) {
    uint32_t index = mote_gltf_index(gltf, referrer, json_object_get(referrer.json, usage.key), "accessors");
    const uint32_t key[] = {index, usage.min_width, usage.max_width, usage.type};
    Accessor **copy = (Accessor **)mote_map_entry(gltf->scene->heap, &gltf->accessors, key, sizeof key);
    if (!*copy) {
        Accessor accessor = mote_gltf_add_accessor(gltf, mote_gltf_read_accessor(gltf, referrer, usage), usage.type);
        *copy = mote_copy(gltf->scene->heap, &accessor, sizeof accessor);
        mote_arena_release(&gltf->scratch.arena);
    }
    return **copy;
}

Accessor mote_gltf_declare_accessor(Gltf *gltf, Element referrer, Usage usage) {
    Numbers shape = read_shape(gltf, mote_gltf_follow(gltf, referrer, usage.key, "accessors"), usage);
    return append_accessor(gltf, shape, usage.type, MOTE_NONE);
}
