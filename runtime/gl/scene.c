// The lifetime of a scene, and its index of painters by effect.
#include "runtime/gl/scene.h"

#include <string.h>

#include "vm/error.h"
#include "vm/memory.h"

enum { DEFAULT_ASSET_MEMORY = 256 << 20 };

MoteGlScene *mote_gl_scene_create(const MoteGlSceneDesc *desc, MoteError *error) {
    MoteGlSceneDesc settings = desc ? *desc : (MoteGlSceneDesc){0};
    if (!mote_check_reserved(settings.reserved, sizeof settings.reserved, "MoteGlSceneDesc", error) ||
        !mote_gl_check_context(error)) {
        return NULL;
    }
    MoteAllocator allocator = mote_allocator_or_default(&settings.allocator);
    MoteGlScene *scene = mote_allocate(&allocator, 1, sizeof *scene);
    if (!scene) {
        return mote_fail_memory_null(error);
    }
    scene->cache = (MoteGlCache){allocator, settings.keep_8_bit,
                                 .kept_limit = settings.asset_memory ? settings.asset_memory : DEFAULT_ASSET_MEMORY};
    scene->features = mote_gl_find_features();
    mote_gl_scene_set_ambient(scene, (const float[]){1, 1, 1});
    return scene;
}

void mote_gl_scene_set_ambient(MoteGlScene *scene, const float color[3]) {
    memcpy(scene->ambient, color, sizeof scene->ambient);
}

void mote_gl_scene_destroy(MoteGlScene *scene) {
    if (!scene) {
        return;
    }
    scene->is_destroyed = true;
    mote_gl_upload_release(&scene->upload, &scene->cache);
    if (scene->painter_count == 0) {
        mote_gl_cache_trim(&scene->cache, 0);
        mote_gl_depths_release(&scene->depths);
        MoteAllocator allocator = scene->cache.allocator;
        MOTE_RELEASE_ALL(&allocator, scene->cache.scratch, scene->painters, scene);
    }
}

// Returns the place of the effect's first painter, or the place that it would have.
static size_t find_place(const MoteGlScene *scene, const MoteEffect *effect) {
    size_t low = 0;
    for (size_t high = scene->painter_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)scene->painters[middle]->effect < (uintptr_t)effect) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

MoteGlPainter *mote_gl_scene_find(const MoteGlScene *scene, const MoteEffect *effect) {
    size_t place = find_place(scene, effect);
    return place < scene->painter_count && scene->painters[place]->effect == effect ? scene->painters[place] : NULL;
}

bool mote_gl_scene_add(MoteGlScene *scene, MoteGlPainter *painter, MoteError *error) {
    if (!mote_reserve(&scene->cache.allocator, &scene->painters, scene->painter_count + 1, sizeof(MoteGlPainter *))) {
        return mote_fail_memory(error);
    }
    size_t place = find_place(scene, painter->effect);
    memmove(&scene->painters[place + 1], &scene->painters[place],
            (scene->painter_count++ - place) * sizeof(MoteGlPainter *));
    scene->painters[place] = painter;
    painter->scene = scene;
    return true;
}

void mote_gl_scene_remove(MoteGlScene *scene, const MoteGlPainter *painter) {
    size_t place = find_place(scene, painter->effect);
    while (scene->painters[place] != painter) {
        place++;
    }
    memmove(&scene->painters[place], &scene->painters[place + 1],
            (--scene->painter_count - place) * sizeof(MoteGlPainter *));
    if (scene->is_destroyed) {
        mote_gl_scene_destroy(scene);
    }
}

void mote_gl_choose_style(void *scene, const MoteEffect *effect, uint32_t renderer, MoteDrawStyle *style) {
    const MoteGlPainter *painter = mote_gl_scene_find(scene, effect);
    if (painter) {
        style->layout = &painter->passes[renderer].layout;
    } else if (mote_effect_renderer(effect, renderer)->kind == MOTE_RENDER_LIGHTS) {
        style->layout = mote_gl_light_layout();
    }
}
