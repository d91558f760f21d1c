// Uploads a scene's list, and chooses the part of it to draw.
#include "runtime/gl/draw.h"
#include "vm/error.h"

bool mote_gl_scene_upload(MoteGlScene *scene, const MoteDrawList *list, MoteError *error) {
    return mote_gl_check_context(error) &&
           mote_gl_upload_list(&scene->upload, &scene->cache, scene->features, list, error);
}

// Returns the first batch whose key is at least `key`, or the number of batches.
static size_t find_batch(const MoteDrawList *list, uint64_t key) {
    size_t low = 0;
    for (size_t high = list->batch_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (list->batches[middle].sort_key < key) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

// Makes a camera that looks along +Z look along -Z, as the shaders expect. The product of its matrices stays the same.
static void look_along_minus_z(MoteGlDrawDesc *desc) {
    const float *z = &desc->projection[8];
    if (z[3] != 0 ? z[3] > 0 : (z[2] > 0) != desc->reversed_z) {
        for (int i = 0; i < 4; i++) {
            desc->view[4 * i + 2] *= -1;
            desc->projection[8 + i] *= -1;
        }
    }
}

static bool check_scene_draw(const MoteGlScene *scene, const MoteGlDrawDesc *desc, MoteError *error) {
    const MoteDrawList *list = scene->upload.list;
    if (!mote_gl_check_draw(desc, error)) {
        return false;
    }
    if (desc->instance_count > 0) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "a scene draws its list, so `instance_count` must be 0");
    }
    if (!list || list->records_size != scene->upload.records_size || list->batch_count != scene->upload.batch_count) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT,
                         "a list must be uploaded after it is packed, and before it is drawn");
    }
    return true;
}

static bool draw_part(MoteGlScene *scene, MoteGlDrawDesc desc, size_t first, size_t end, MoteError *error) {
    look_along_minus_z(&desc);
    return first >= end || mote_gl_draw_batches(&(MoteGlDraw){scene, &scene->upload, &desc, NULL, first, end}, error);
}

bool mote_gl_scene_draw(MoteGlScene *scene, const MoteGlDrawDesc *desc, uint64_t min_key, uint64_t max_key,
                        MoteError *error) {
    if (!check_scene_draw(scene, desc, error)) {
        return false;
    }
    const MoteDrawList *list = scene->upload.list;
    size_t first = find_batch(list, min_key);
    size_t end = max_key < UINT64_MAX ? find_batch(list, max_key + 1) : list->batch_count;
    if (desc->layer == MOTE_GL_LAYER_BLENDED && first < list->opaque_count) {
        first = list->opaque_count;
    }
    if (desc->layer == MOTE_GL_LAYER_OPAQUE && end > list->opaque_count) {
        end = list->opaque_count;
    }
    return draw_part(scene, *desc, first, end, error);
}

bool mote_gl_scene_draw_decals(MoteGlScene *scene, const MoteGlDrawDesc *desc, MoteError *error) {
    const MoteDrawList *list = scene->upload.list;
    return check_scene_draw(scene, desc, error) &&
           draw_part(scene, *desc, list->batch_count, list->batch_count + list->decal_batch_count, error);
}

bool mote_gl_scene_use_lights(const MoteGlScene *scene, MoteError *error) {
    if (!mote_gl_check_context(error)) {
        return false;
    }
    GLint program = 0;
    glGetIntegerv(GL_CURRENT_PROGRAM, &program);
    if (program == 0) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the program that is to get the lights must be in use");
    }
    mote_gl_set_lights((GLuint)program, &scene->upload.lights, scene->ambient);
    return true;
}
