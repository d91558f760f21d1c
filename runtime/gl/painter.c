// The painter: a pass for each renderer of an effect. By itself it draws by packing a view of the given instances.
#include "runtime/gl/assets.h"
#include "runtime/gl/dots.h"
#include "runtime/gl/draw.h"
#include "vm/error.h"
#include "vm/memory.h"

static bool open_passes(MoteGlPainter *painter, const MoteGlPainterDesc *desc, MoteError *error) {
    MoteGlCache *cache = &painter->scene->cache;
    uint32_t count = mote_effect_renderer_count(painter->effect);
    painter->passes = mote_allocate(&painter->allocator, count + 1, sizeof(MoteGlPass));
    if (!painter->passes) {
        return mote_fail_memory(error);
    }
    if (count == 0) {
        painter->pass_count = 1;
        return mote_gl_pass_open(painter->passes, cache, &MOTE_GL_DOTS, &(MoteGlPainterDesc){0}, error);
    }
    MoteGlImageSource images = desc->images ? *desc->images : (MoteGlImageSource){0};
    bool opened = mote_check_reserved(images.reserved, sizeof images.reserved, "MoteGlImageSource", error);
    for (uint32_t i = 0; opened && i < count; i++) {
        MoteGlPass *pass = &painter->passes[painter->pass_count++];
        opened = mote_gl_pass_open(pass, cache, mote_effect_renderer(painter->effect, i), desc, error) &&
                 mote_gl_pass_load_assets(pass, cache, painter->effect, i, &images, error);
    }
    return opened;
}

static bool join_scene(MoteGlPainter *painter, MoteGlScene *scene, MoteError *error) {
    if (scene) {
        return mote_gl_scene_add(scene, painter, error);
    }
    MoteGlScene *own = mote_gl_scene_create(&(MoteGlSceneDesc){.allocator = painter->allocator}, error);
    bool joined = own && mote_gl_scene_add(own, painter, error);
    mote_gl_scene_destroy(own); // It lasts as long as the painter.
    return joined;
}

MoteGlPainter *mote_gl_painter_create(const MoteEffect *effect, const MoteGlPainterDesc *desc, MoteError *error) {
    MoteGlPainterDesc settings = desc ? *desc : (MoteGlPainterDesc){0};
    if (!mote_check_reserved(settings.reserved, sizeof settings.reserved, "MoteGlPainterDesc", error) ||
        !mote_gl_check_context(error)) {
        return NULL;
    }
    MoteAllocator allocator = mote_allocator_or_default(&settings.allocator);
    MoteGlPainter *painter = mote_allocate(&allocator, 1, sizeof *painter);
    if (!painter) {
        return mote_fail_memory_null(error);
    }
    *painter = (MoteGlPainter){allocator, .effect = effect};
    if (!join_scene(painter, settings.scene, error)) {
        mote_release(&allocator, painter);
        return NULL;
    }
    MoteGlSavedState host;
    mote_gl_state_borrow(&host, painter->scene->features, MOTE_GL_STATE_OBJECTS | MOTE_GL_STATE_UNPACK);
    bool opened = open_passes(painter, &settings, error);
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
        mote_gl_pass_close(&painter->passes[i], &painter->scene->cache);
    }
    mote_gl_upload_release(&painter->upload, &painter->scene->cache);
    mote_draw_list_destroy(painter->list);
    mote_gl_scene_remove(painter->scene, painter);
    MoteAllocator allocator = painter->allocator;
    MOTE_RELEASE_ALL(&allocator, painter->passes, painter->dots, painter);
}

// Painting

typedef struct Painting {
    MoteGlPainter *painter;
    const MoteGlDrawDesc *desc;
} Painting;

static bool is_in_layer(const MoteRenderer *renderer, MoteGlLayer layer) {
    bool is_opaque = renderer->blend == MOTE_BLEND_OPAQUE || renderer->kind == MOTE_RENDER_DECALS;
    return layer == MOTE_GL_LAYER_ALL || renderer->kind == MOTE_RENDER_LIGHTS ||
           layer == (is_opaque ? MOTE_GL_LAYER_OPAQUE : MOTE_GL_LAYER_BLENDED);
}

static bool draw_list(Painting painting, const MoteDrawList *list, MoteError *error) {
    MoteGlPainter *painter = painting.painter;
    MoteGlScene *scene = painter->scene;
    // Decals come between the opaque batches and the blended ones.
    size_t split = list->decal_batch_count > 0 ? list->opaque_count : list->batch_count;
    const size_t parts[][2] = {
        {0, split}, {list->batch_count, list->batch_count + list->decal_batch_count}, {split, list->batch_count}};
    bool drawn = mote_gl_upload_list(&painter->upload, &scene->cache, scene->features, list, error);
    for (size_t i = 0; drawn && i < (list->decal_batch_count > 0 ? 3 : 1); i++) {
        drawn = mote_gl_draw_batches(
            &(MoteGlDraw){scene, &painter->upload, painting.desc, painter, parts[i][0], parts[i][1]}, error);
    }
    return drawn;
}

static void choose_style(void *context, const MoteEffect *effect, uint32_t renderer, MoteDrawStyle *style) {
    (void)effect;
    const Painting *painting = context;
    const MoteGlPass *pass = &painting->painter->passes[renderer];
    style->layout = &pass->layout;
    style->skip = !is_in_layer(pass->renderer, painting->desc->layer);
}

static bool paint_renderers(Painting painting, MoteWorld *world, const MoteCamera *camera, MoteError *error) {
    MoteGlPainter *painter = painting.painter;
    MoteView view = {*camera,
                     .instances = painting.desc->instances,
                     .instance_count = painting.desc->instance_count,
                     .choose_style = choose_style,
                     .context = &painting,
                     .order = MOTE_ORDER_EFFECTS};
    painter->list = painter->list ? painter->list : mote_draw_list_create(&painter->allocator, error);
    if (!painter->list) {
        return false;
    }
    // If one renderer fails, the list still has the others.
    bool packed = mote_world_pack_view(world, &view, painter->list, error);
    return draw_list(painting, painter->list, packed ? error : NULL) && packed;
}

static bool paint_dots(Painting painting, MoteWorld *world, MoteError *error) {
    MoteGlPainter *painter = painting.painter;
    MoteDrawBatch batch = {.effect = painter->effect, .stride = painter->passes->layout.stride};
    MoteDrawList list = {.batches = &batch};
    if (is_in_layer(&MOTE_GL_DOTS, painting.desc->layer) &&
        !mote_gl_pack_dots(world, painting.desc, &painter->allocator, &painter->dots, &list.particle_count, error)) {
        return false;
    }
    batch.record_count = batch.particle_count = (uint32_t)list.particle_count;
    list.batch_count = list.particle_count > 0;
    list.records = batch.records = painter->dots;
    list.records_size = list.particle_count * batch.stride;
    return draw_list(painting, &list, error);
}

static MoteCamera camera_of(const MoteGlDrawDesc *desc) {
    const float *view = desc->view;
    MoteCamera camera = {.orthographic = desc->projection[11] == 0};
    for (size_t axis = 0; axis < 3; axis++) {
        const float *column = &view[4 * axis];
        camera.position[axis] = -(column[0] * view[12] + column[1] * view[13] + column[2] * view[14]);
        camera.up[axis] = column[1];
        camera.forward[axis] = -column[2];
    }
    return camera;
}

bool mote_gl_paint(MoteGlPainter *painter, MoteWorld *world, const MoteGlDrawDesc *desc, MoteError *error) {
    if (!mote_gl_check_draw(desc, error)) {
        return false;
    }
    for (uint32_t i = 0; i < desc->instance_count; i++) {
        const MoteEffect *effect = mote_instance_effect(world, desc->instances[i]);
        if (effect && effect != painter->effect) {
            return mote_fail(error, MOTE_ERROR_ARGUMENT, "instance %u is not of the painter's effect", i);
        }
    }
    MoteCamera camera = camera_of(desc);
    if (!mote_world_set_camera(world, &camera)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the view is not finite");
    }
    Painting painting = {painter, desc};
    return desc->instance_count == 0 ||
           (painter->passes->renderer == &MOTE_GL_DOTS ? paint_dots(painting, world, error)
                                                       : paint_renderers(painting, world, &camera, error));
}
