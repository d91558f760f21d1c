// Draws particles as dots that all have the same size on the screen.
#include "runtime/gl/dots.h"

#include <string.h>

#include "runtime/pose.h"
#include "vm/effect.h"
#include "vm/error.h"
#include "vm/memory.h"

#define DOT_SIZE 0.025f // In clip space, where the screen is 2 units high.

const MoteRenderer MOTE_GL_DOTS = {.texture = MOTE_NONE, .mesh = MOTE_NONE, .flipbook = {1, 1}, .material = ""};

// The fields that a pass of plain sprites asks for.
typedef struct Dot {
    float color[4];
    float position[3];
    float x[3];
    float y[3];
} Dot;

enum { DOT_FLOATS = sizeof(Dot) / sizeof(float), SCRATCH_FLOATS = 7 };

// Reads an attribute. If the emitter does not have it, every component is `fallback`.
static bool read_floats(MoteWorld *world, MoteInstance instance, uint32_t table, const char *name, uint32_t width,
                        float fallback, float *values, MoteError *error) {
    size_t count = (size_t)mote_instance_counts(world, instance, table).rows * width;
    MoteType type;
    if (mote_table_find_attribute(mote_effect_table(mote_instance_effect(world, instance), table), name, &type) &&
        mote_type_equal(type, (MoteType){MOTE_FLOAT, width})) {
        return mote_instance_read(world, instance, table, name, values, count * sizeof(float), error);
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = fallback;
    }
    return true;
}

static void face_camera(Dot *dot, const MoteGlDrawDesc *desc) {
    float z = desc->view[14];
    for (size_t axis = 0; axis < 3; axis++) {
        z += desc->view[4 * axis + 2] * dot->position[axis];
    }
    float size = DOT_SIZE * (desc->projection[11] * z + desc->projection[15]) / desc->projection[5];
    for (size_t axis = 0; axis < 3; axis++) {
        dot->x[axis] = size * desc->view[4 * axis];
        dot->y[axis] = size * desc->view[4 * axis + 1];
    }
}

// After the emitter's dots comes room for SCRATCH_FLOATS for each of them.
static bool pack_emitter(MoteWorld *world, MoteInstance instance, uint32_t table, const MoteGlDrawDesc *desc,
                         float *records, MoteError *error) {
    const MoteEffect *effect = mote_instance_effect(world, instance);
    bool is_local = effect->emitters[effect->tables[table].emitter].local_space;
    MotePose pose = mote_instance_pose(world, instance);
    size_t count = mote_instance_counts(world, instance, table).rows;
    float *colors = records + DOT_FLOATS * count;
    float *positions = colors + 4 * count;
    if (!read_floats(world, instance, table, "Color", 4, 1, colors, error) ||
        !read_floats(world, instance, table, "Position", 3, 0, positions, error)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        Dot dot;
        memcpy(dot.color, &colors[4 * i], sizeof dot.color);
        memcpy(dot.position, &positions[3 * i], sizeof dot.position);
        if (is_local) {
            mote_pose_apply(&pose, dot.position);
        }
        face_camera(&dot, desc);
        memcpy((Dot *)records + i, &dot, sizeof dot);
    }
    return true;
}

bool mote_gl_pack_dots(MoteWorld *world, const MoteGlDrawDesc *desc, const MoteAllocator *allocator, float **records,
                       size_t *count, MoteError *error) {
    *count = 0;
    for (const MoteInstance *instance = desc->instances; instance < desc->instances + desc->instance_count;
         instance++) {
        const MoteEffect *effect = mote_instance_effect(world, *instance);
        for (uint32_t table = 0; effect && table < effect->table_count; table++) {
            size_t rows = mote_instance_counts(world, *instance, table).rows;
            if (effect->tables[table].kind != MOTE_TABLE_EMITTER || rows == 0) {
                continue;
            }
            if (!mote_reserve(allocator, records, (*count + rows) * DOT_FLOATS + rows * SCRATCH_FLOATS,
                              sizeof(float))) {
                return mote_fail_memory(error);
            }
            if (!pack_emitter(world, *instance, table, desc, *records + *count * DOT_FLOATS, error)) {
                return false;
            }
            *count += rows;
        }
    }
    return true;
}
