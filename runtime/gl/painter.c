// The painter: packs each renderer's streams straight into an OpenGL buffer, and has its pass draw them.
#include "runtime/gl/assets.h"
#include "runtime/gl/dots.h"
#include "runtime/gl/film.h"
#include "runtime/gl/state.h"
#include "vm/error.h"
#include "vm/memory.h"

struct MoteGlPainter {
    MoteAllocator allocator;
    MoteGlFeatures features;
    const MoteEffect *effect;
    MoteGlPass *passes; // One for each renderer, or a single pass of dots if there is none.
    uint32_t pass_count;
    GLuint records;
    GLuint indices;
    float *scratch;
};

static bool open_passes(MoteGlPainter *painter, MoteGlPainterDesc desc, MoteError *error) {
    uint32_t count = mote_effect_renderer_count(painter->effect);
    painter->passes = mote_allocate(&painter->allocator, count + 1, sizeof(MoteGlPass));
    if (!painter->passes) {
        return mote_fail_memory(error);
    }
    glGenBuffers(1, &painter->records);
    glGenBuffers(1, &painter->indices);
    if (count == 0) {
        painter->pass_count = 1;
        desc = (MoteGlPainterDesc){.allocator = desc.allocator};
        return mote_gl_pass_open(painter->passes, &MOTE_GL_DOTS, &desc, painter->records, error);
    }
    for (uint32_t i = 0; i < count; i++) {
        MoteGlPass *pass = &painter->passes[painter->pass_count++];
        if (!mote_gl_pass_open(pass, mote_effect_renderer(painter->effect, i), &desc, painter->records, error) ||
            !mote_gl_pass_load_assets(pass, painter->effect, i, &painter->allocator, error)) {
            return false;
        }
        glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, painter->indices);
    }
    return true;
}

MoteGlPainter *mote_gl_painter_create(const MoteEffect *effect, const MoteGlPainterDesc *desc, MoteError *error) {
    MoteGlPainterDesc settings = desc ? *desc : (MoteGlPainterDesc){0};
    if (!mote_check_reserved(settings.reserved, sizeof settings.reserved, "MoteGlPainterDesc", error) ||
        !mote_gl_check_context(error)) {
        return NULL;
    }
    settings.allocator = mote_allocator_or_default(&settings.allocator);
    MoteGlPainter *painter = mote_allocate(&settings.allocator, 1, sizeof *painter);
    if (!painter) {
        return mote_fail_memory_null(error);
    }
    *painter = (MoteGlPainter){.allocator = settings.allocator, .features = mote_gl_find_features(), .effect = effect};
    MoteGlSavedState host;
    mote_gl_state_borrow(&host, painter->features, MOTE_GL_STATE_OBJECTS | MOTE_GL_STATE_UNPACK);
    bool opened = open_passes(painter, settings, error);
    mote_gl_state_restore(&host);
    if (!opened) {
        mote_gl_painter_destroy(painter);
        return NULL;
    }
    return painter;
}

void mote_gl_painter_destroy(MoteGlPainter *painter) {
    if (!painter) {
        return;
    }
    for (uint32_t i = 0; i < painter->pass_count; i++) {
        mote_gl_pass_close(&painter->passes[i]);
    }
    glDeleteBuffers(1, &painter->records);
    glDeleteBuffers(1, &painter->indices);
    MoteAllocator allocator = painter->allocator;
    MOTE_RELEASE_ALL(&allocator, painter->passes, painter->scratch, painter);
}

static bool reserve_scratch(MoteGlPainter *painter, size_t floats, MoteError *error) {
    return mote_reserve(&painter->allocator, &painter->scratch, floats, sizeof(float)) || mote_fail_memory(error);
}

// Orphans the buffer's storage before mapping it, so that nothing waits for draws that still read the old storage.
static void *orphan_and_map(GLenum target, GLuint buffer, size_t size, MoteError *error) {
    glBindBuffer(target, buffer);
    glBufferData(target, (GLsizeiptr)size, NULL, GL_STREAM_DRAW);
    void *memory = glMapBufferRange(target, 0, (GLsizeiptr)size, GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
    if (!memory) {
        mote_fail(error, MOTE_ERROR_MEMORY, "OpenGL has no room for %zu bytes of particles", size);
    }
    return memory;
}

static void unmap(GLenum target, const void *memory) {
    if (memory) {
        glUnmapBuffer(target);
    }
}

static bool pack_and_draw(MoteGlPainter *painter, MoteWorld *world, uint32_t renderer, const MoteGlDrawDesc *desc,
                          MoteError *error) {
    const MoteGlPass *pass = &painter->passes[renderer];
    MotePackDesc pack = {painter->effect, renderer, &pass->layout, desc->instances,
                         .instance_count = desc->instance_count};
    MotePacked packed;
    if (!mote_world_measure_pack(world, &pack, &packed, error)) {
        return false;
    }
    if (packed.record_count == 0) {
        return true;
    }
    if (packed.record_count > INT32_MAX || packed.index_count > INT32_MAX) {
        return mote_fail(error, MOTE_ERROR_LIMIT, "%zu particles are past the limit of what OpenGL draws at once",
                         packed.particle_count);
    }
    pack.records.size = packed.records_size;
    pack.records.memory = orphan_and_map(GL_ARRAY_BUFFER, painter->records, packed.records_size, error);
    bool ready = pack.records.memory;
    if (ready && packed.indices_size > 0) {
        pack.indices.size = packed.indices_size;
        pack.indices.memory = orphan_and_map(GL_COPY_WRITE_BUFFER, painter->indices, packed.indices_size, error);
        ready = pack.indices.memory;
    }
    ready = ready && mote_world_pack(world, &pack, NULL, error);
    unmap(GL_ARRAY_BUFFER, pack.records.memory);
    unmap(GL_COPY_WRITE_BUFFER, pack.indices.memory);
    if (ready) {
        mote_gl_pass_draw(pass, desc, &packed);
    }
    return ready;
}

static bool draw_renderer(MoteGlPainter *painter, MoteWorld *world, uint32_t renderer, const MoteGlDrawDesc *desc,
                          MoteError *error) {
    MoteGlPass *pass = &painter->passes[renderer];
    const MoteTable *image = mote_effect_table(painter->effect, pass->renderer->texture);
    if (!image || image->kind != MOTE_TABLE_TARGET) {
        return pack_and_draw(painter, world, renderer, desc, error);
    }
    // Each instance has a target of its own.
    bool drawn = reserve_scratch(painter, mote_gl_upload_floats(image), error);
    MoteGlSavedState host;
    mote_gl_state_borrow(&host, painter->features, MOTE_GL_STATE_UNPACK);
    for (uint32_t i = 0; drawn && i < desc->instance_count; i++) {
        MoteGlDrawDesc one = *desc;
        one.instances += i;
        one.instance_count = 1;
        drawn = mote_instance_counts(world, *one.instances, pass->renderer->table).rows == 0 ||
                (mote_gl_pass_load_target(pass, world, *one.instances, painter->scratch, error) &&
                 pack_and_draw(painter, world, renderer, &one, error));
    }
    mote_gl_state_restore(&host);
    return drawn;
}

static bool draw_dots(MoteGlPainter *painter, MoteWorld *world, MoteInstance instance, const MoteGlDrawDesc *desc,
                      MoteError *error) {
    bool drawn = true;
    for (uint32_t table = 0; drawn && table < mote_effect_table_count(painter->effect); table++) {
        MotePacked packed = {.particle_count = mote_instance_counts(world, instance, table).rows};
        if (mote_effect_table(painter->effect, table)->kind != MOTE_TABLE_EMITTER || packed.particle_count == 0) {
            continue;
        }
        size_t size = packed.particle_count * painter->passes->layout.stride;
        float *records = orphan_and_map(GL_ARRAY_BUFFER, painter->records, size, error);
        drawn = records && reserve_scratch(painter, 7 * packed.particle_count, error) &&
                mote_gl_pack_dots(world, instance, table, desc, painter->scratch, records, error);
        unmap(GL_ARRAY_BUFFER, records);
        if (drawn) {
            mote_gl_pass_draw(painter->passes, desc, &packed);
        }
    }
    return drawn;
}

static bool draw_layer(MoteGlPainter *painter, MoteWorld *world, MoteGlLayer layer, const MoteGlDrawDesc *desc,
                       MoteError *error) {
    bool drawn = true;
    for (uint32_t i = 0; drawn && i < painter->pass_count; i++) {
        const MoteRenderer *renderer = painter->passes[i].renderer;
        if ((renderer->blend == MOTE_BLEND_OPAQUE) != (layer == MOTE_GL_LAYER_OPAQUE)) {
            continue;
        }
        for (uint32_t k = 0; drawn && renderer == &MOTE_GL_DOTS && k < desc->instance_count; k++) {
            drawn = draw_dots(painter, world, desc->instances[k], desc, error);
        }
        drawn = drawn && (renderer == &MOTE_GL_DOTS || draw_renderer(painter, world, i, desc, error));
    }
    return drawn;
}

static bool set_camera(MoteWorld *world, const MoteGlDrawDesc *desc, MoteError *error) {
    const float *view = desc->view;
    MoteCamera camera = {.orthographic = desc->projection[11] == 0};
    for (size_t axis = 0; axis < 3; axis++) {
        const float *column = &view[4 * axis];
        camera.position[axis] = -(column[0] * view[12] + column[1] * view[13] + column[2] * view[14]);
        camera.up[axis] = column[1];
        camera.forward[axis] = -column[2];
    }
    return mote_world_set_camera(world, &camera) || mote_fail(error, MOTE_ERROR_ARGUMENT, "the view is not finite");
}

static bool draw_layers(MoteGlPainter *painter, MoteWorld *world, const MoteGlDrawDesc *desc, MoteError *error) {
    GLenum status = glCheckFramebufferStatus(GL_DRAW_FRAMEBUFFER);
    if (status != GL_FRAMEBUFFER_COMPLETE) {
        return mote_fail(error, MOTE_ERROR_DEVICE, "the bound framebuffer has status 0x%04x, but must be complete",
                         status);
    }
    bool is_film = mote_gl_film_is_bound();
    if (is_film) {
        glDrawBuffer(GL_COLOR_ATTACHMENT0); // The host may have changed it since the film was bound.
    }
    // A framebuffer of the host's has the host's conventions, which the particles must share with the scene in it.
    MoteGlSavedState host;
    mote_gl_state_borrow(&host, painter->features,
                         MOTE_GL_STATE_DRAWING | (is_film ? MOTE_GL_STATE_CONVENTIONS : 0) |
                             (desc->is_clipped ? 0 : MOTE_GL_STATE_CLIPPING));
    glEnable(GL_DEPTH_TEST);
    glEnablei(GL_BLEND, 0); // With premultiplied alpha, one function serves every blend mode.
    bool drawn = true;
    for (MoteGlLayer layer = MOTE_GL_LAYER_OPAQUE; drawn && layer <= MOTE_GL_LAYER_BLENDED; layer++) {
        bool wanted = desc->layer == MOTE_GL_LAYER_ALL || desc->layer == layer;
        drawn = !wanted || draw_layer(painter, world, layer, desc, error);
    }
    mote_gl_state_restore(&host);
    return drawn;
}

bool mote_gl_paint(MoteGlPainter *painter, MoteWorld *world, const MoteGlDrawDesc *desc, MoteError *error) {
    if (!mote_check_reserved(desc->reserved, sizeof desc->reserved, "MoteGlDrawDesc", error)) {
        return false;
    }
    for (uint32_t i = 0; i < desc->instance_count; i++) {
        const MoteEffect *effect = mote_instance_effect(world, desc->instances[i]);
        if (effect && effect != painter->effect) {
            return mote_fail(error, MOTE_ERROR_ARGUMENT, "instance %u is not of the painter's effect", i);
        }
    }
    return mote_gl_check_context(error) && set_camera(world, desc, error) &&
           (desc->instance_count == 0 || draw_layers(painter, world, desc, error));
}
