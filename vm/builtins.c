// The tables of built-in attributes and render streams.
#include "vm/builtins.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum { MAX_STREAMS = 7 };

const MoteVariable *mote_builtin_stream(MoteRendererKind kind, uint32_t index) {
    assert(kind <= MOTE_RENDER_DECALS);
    // clang-format off
#define STREAM(name, width) {name, {MOTE_FLOAT, width}, 0}
    static const MoteVariable streams[][MAX_STREAMS] = {
        [MOTE_RENDER_SPRITES] = {STREAM("Position", 3), STREAM("Velocity", 3), STREAM("Size", 2), STREAM("Rotation", 1),
                                 STREAM("Axis", 3), STREAM("Color", 4), STREAM("Frame", 1)},
        [MOTE_RENDER_MESHES] = {STREAM("Position", 3), STREAM("Orientation", 4), STREAM("Scale", 3), STREAM("Color", 4),
                                STREAM("Frame", 1)},
        [MOTE_RENDER_RIBBONS] = {STREAM("Position", 3), STREAM("Size", 2), STREAM("Color", 4), STREAM("U", 1)},
        [MOTE_RENDER_LIGHTS] = {STREAM("Position", 3), STREAM("Radius", 1), STREAM("Color", 3), STREAM("Intensity", 1),
                                STREAM("Axis", 3), STREAM("Cone", 2)},
        [MOTE_RENDER_DECALS] = {STREAM("Position", 3), STREAM("Size", 2), STREAM("Depth", 1), STREAM("Rotation", 1),
                                STREAM("Axis", 3), STREAM("Color", 4), STREAM("Frame", 1)},
    };
    // clang-format on
    return index < MAX_STREAMS && streams[kind][index].name ? &streams[kind][index] : NULL;
}

const char *mote_size_stream(MoteRendererKind kind) {
    return kind == MOTE_RENDER_MESHES ? "Scale" : kind == MOTE_RENDER_LIGHTS ? "Radius" : "Size";
}

const MoteAttribute *mote_attribute(MoteAttributeId id) {
    assert(id < MOTE_ATTRIBUTE_COUNT);
    static const MoteAttribute attributes[] = {
#define MOTE_ATTRIBUTE(id, name, scalar, width, known, ...)                                                            \
    {MOTE_ATTRIBUTE_##id, name, {MOTE_##scalar, width}, known, {__VA_ARGS__}},
#include "vm/attributes.def"
    };
    return &attributes[id];
}

const MoteAttribute *mote_builtin_attribute(const char *name) {
    for (uint32_t id = 0; id < MOTE_ATTRIBUTE_COUNT; id++) {
        if (strcmp(mote_attribute(id)->name, name) == 0) {
            return mote_attribute(id);
        }
    }
    return NULL;
}

bool mote_is_name(const char *text) {
    bool in_word = false;
    for (; *text; text++) {
        if (!mote_starts_word(*text) && !(in_word && (mote_is_digit(*text) || *text == '.'))) {
            return false;
        }
        in_word = *text != '.';
    }
    return in_word;
}
