// Copies the animations of a glTF file, with every channel made linear.
#include "compiler/import/scenes/gltf/gltf.h"

enum { SPLINE_SEGMENTS = 16, BYTES_PER_KEY = 64 };

typedef struct Curve {
    Numbers times;
    Numbers values;
} Curve;

static Curve allocate_curve(Gltf *gltf, size_t count, uint32_t width) {
    return (Curve){{mote_new_array(&gltf->scratch, count, sizeof(double)), (uint32_t)count, 1},
                   {mote_new_array(&gltf->scratch, count, width * sizeof(double)), (uint32_t)count, width}};
}

// Each value is held until the time of the next, by a second key at that time.
static Curve flatten_steps(Gltf *gltf, Curve steps) {
    size_t width = steps.values.width;
    Curve curve = allocate_curve(gltf, 2 * (size_t)steps.times.count - 1, steps.values.width);
    for (size_t i = 0; i < curve.times.count; i++) {
        curve.times.values[i] = steps.times.values[(i + 1) / 2];
        memcpy(&curve.values.values[i * width], &steps.values.values[i / 2 * width], width * sizeof(double));
    }
    return curve;
}

// Samples a cubic Hermite spline, whose keys each have an incoming tangent, a value and an outgoing tangent.
static Curve flatten_spline(Gltf *gltf, Curve spline) {
    size_t width = spline.values.width;
    size_t last = spline.times.count - 1;
    Curve curve = allocate_curve(gltf, last * SPLINE_SEGMENTS + 1, spline.values.width);
    for (size_t i = 0; i < curve.times.count; i++) {
        size_t key = i / SPLINE_SEGMENTS;
        size_t next = key < last ? key + 1 : key;
        double t = (double)(i % SPLINE_SEGMENTS) / SPLINE_SEGMENTS;
        double span = spline.times.values[next] - spline.times.values[key];
        curve.times.values[i] = spline.times.values[key] + t * span;
        for (size_t j = 0; j < width; j++) {
            const double *from = &spline.values.values[3 * key * width + j];
            const double *to = &spline.values.values[3 * next * width + j];
            curve.values.values[i * width + j] = from[width] + t * t * (3 - 2 * t) * (to[width] - from[width]) +
                                                 span * t * (1 - t) * ((1 - t) * from[2 * width] - t * to[0]);
        }
    }
    return curve;
}

static Curve read_curve(Gltf *gltf, Element sampler, uint32_t width) {
    Curve curve = {mote_gltf_read_accessor(gltf, sampler, (Usage){"input", 1, 1, GLTF_FLOAT}),
                   mote_gltf_read_accessor(gltf, sampler, (Usage){"output", width, width, GLTF_FLOAT})};
    const char *interpolation = mote_gltf_text(sampler.json, "interpolation");
    bool is_spline = mote_streq(interpolation, "CUBICSPLINE");
    if (curve.values.count != curve.times.count * (is_spline ? 3 : 1)) {
        mote_refuse_scene(gltf->scene, "a sampler of %s has %u times, but %u values", sampler.name, curve.times.count,
                          curve.values.count);
    }
    return is_spline                           ? flatten_spline(gltf, curve)
           : mote_streq(interpolation, "STEP") ? flatten_steps(gltf, curve)
                                               : curve;
}

// A channel is left out unless it moves a node of the scene.
static void copy_channel(Gltf *gltf, Element animation, Element channel, json_t *copy) {
    static const char *const paths[] = {"translation", "scale", "rotation", NULL};
    const json_t *target = json_object_get(channel.json, "target");
    const char *path = mote_gltf_text(target, "path");
    if (mote_word_index(paths, path) == MOTE_NONE || !json_object_get(target, "node")) {
        return;
    }
    uint32_t node = mote_gltf_index(gltf, channel, json_object_get(target, "node"), "nodes");
    if (!gltf->is_in_scene[node]) {
        return;
    }
    uint32_t index = mote_gltf_number(gltf, channel, "sampler", MOTE_NONE);
    Element sampler = {json_array_get(json_object_get(animation.json, "samplers"), index), animation.name};
    Curve curve = read_curve(gltf, sampler, mote_streq(path, "rotation") ? 4 : 3);
    int times = (int)mote_gltf_add_accessor(gltf, curve.times, GLTF_FLOAT).index;
    int values = (int)mote_gltf_add_accessor(gltf, curve.values, GLTF_FLOAT).index;
    mote_arena_release(&gltf->scratch.arena);
    mote_gltf_expect_memory(gltf, (uint64_t)curve.times.count * BYTES_PER_KEY);

    int number = (int)json_array_size(json_object_get(copy, "samplers"));
    mote_gltf_append(gltf, copy, "samplers", json_pack("{sisi}", "input", times, "output", values));
    mote_gltf_append(gltf, copy, "channels",
                     json_pack("{sis{siss}}", "sampler", number, "target", "node", (int)node, "path", path));
}

void mote_gltf_copy_animations(Gltf *gltf) {
    for (uint32_t i = 0; i < json_array_size(json_object_get(gltf->input, "animations")); i++) {
        Element animation = mote_gltf_element(gltf, "animations", i);
        json_t *copy = mote_gltf_append(gltf, gltf->output, "animations",
                                        json_pack("{ss}", "name", mote_gltf_text(animation.json, "name")));
        const json_t *channels = json_object_get(animation.json, "channels");
        for (size_t j = 0; j < json_array_size(channels); j++) {
            copy_channel(gltf, animation, (Element){json_array_get(channels, j), animation.name}, copy);
        }
    }
}
