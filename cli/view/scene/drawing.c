// Creates the painters of a scene, packs its world for the camera, and draws the list.
#include "cli/view/scene/drawing.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/memory.h"
#include "cli/support/report.h"
#include "cli/view/scene/images.h"

// Returns whether a renderer has that material, or if it is NULL, that kind.
static bool has_renderer(const Scene *scene, const char *material, MoteRendererKind kind) {
    bool found = false;
    for (const EffectFile *file = scene->files; file < scene->files + scene->file_count; file++) {
        for (uint32_t i = 0; i < mote_effect_renderer_count(file->effect); i++) {
            const MoteRenderer *renderer = mote_effect_renderer(file->effect, i);
            found = found || (material ? strcmp(renderer->material, material) == 0 : renderer->kind == kind);
        }
    }
    return found;
}

void drawing_check_materials(const Drawing *drawing) {
    const StringList *names = &drawing->view->material_names;
    for (size_t i = 0; i < names->count; i++) {
        if (!has_renderer(drawing->scene, names->items[i], 0)) {
            warn("--material: no renderer has the material '%s'", names->items[i]);
        }
    }
}

// Appends the text of the file to `sources`.
static bool read_material(const char *path, StringList *sources, MoteError *error) {
    FileContents contents;
    MoteError reason;
    if (!read_file(path, &contents, &reason)) {
        snprintf(error->message, sizeof error->message, "cannot read '%.700s': %.200s", path, reason.message);
        return false;
    }
    string_list_append_owned(sources, copy_prefix(contents.data, contents.size));
    free(contents.data);
    return true;
}

MoteGlPainter *drawing_create_painter(const Drawing *drawing, const EffectFile *file, MoteError *error) {
    const View *view = drawing->view;
    assert(view->material_names.count == view->material_paths.count);
    size_t count = view->material_names.count;
    MoteGlMaterial *materials = allocate(count, sizeof *materials);
    StringList sources = {0};
    for (size_t i = 0; i < count && read_material(view->material_paths.items[i], &sources, error); i++) {
        materials[i] = (MoteGlMaterial){view->material_names.items[i], sources.items[i]};
    }
    ImageLoader loader = {.file = file};
    MoteGlImageSource images = image_loader_source(&loader);
    MoteGlPainterDesc desc = {materials, (uint32_t)count, view->form, .scene = drawing->shared, .images = &images};
    MoteGlPainter *painter = sources.count == count ? mote_gl_painter_create(file->effect, &desc, error) : NULL;
    if (!painter) {
        scene_name_file(drawing->scene, file, error);
    }
    image_loader_release(&loader);
    string_list_release(&sources);
    free(materials);
    return painter;
}

MoteGlFilm *drawing_create_film(const View *view) {
    MoteError error;
    MoteGlFilmDesc desc = {view->size.width, view->size.height, .samples = view->samples};
    MoteGlFilm *film = mote_gl_film_create(&desc, &error);
    require(film != NULL, &error);
    return film;
}

Drawing drawing_begin(const View *view, const Scene *scene) {
    MoteError error;
    Drawing drawing = {view,
                       scene,
                       mote_gl_scene_create(NULL, &error),
                       allocate(scene->file_count, sizeof(MoteGlPainter *)),
                       mote_draw_list_create(NULL, &error),
                       floor_create(),
                       scenery_create(scene, &view->shown_meshes)};
    require(drawing.shared && drawing.list, &error);
    drawing_check_materials(&drawing);
    for (size_t i = 0; i < scene->file_count; i++) {
        drawing.painters[i] = drawing_create_painter(&drawing, &scene->files[i], &error);
        require(drawing.painters[i] != NULL, &error);
    }
    return drawing;
}

void drawing_end(Drawing *drawing) {
    for (size_t i = 0; i < drawing->scene->file_count; i++) {
        mote_gl_painter_destroy(drawing->painters[i]);
    }
    free(drawing->painters);
    floor_destroy(&drawing->floor);
    scenery_destroy(&drawing->scenery);
    mote_draw_list_destroy(drawing->list);
    mote_gl_scene_destroy(drawing->shared);
}

// An effect with no renderer has no batch in a list, but its painter shows it as dots.
static bool draw_dots(const Drawing *drawing, MoteGlDrawDesc desc, MoteError *error) {
    const Scene *scene = drawing->scene;
    bool drawn = true;
    for (const Placement *placement = scene->placements; drawn && placement < scene->placements + scene->count;
         placement++) {
        desc.instances = placement->simulation.instances;
        desc.instance_count = placement->scenario.instance_count;
        drawn =
            mote_effect_renderer_count(placement->file->effect) > 0 ||
            mote_gl_paint(drawing->painters[placement->file - scene->files], placement->simulation.world, &desc, error);
    }
    return drawn;
}

// Lights and decals would not show without a surface, nor lights in full daylight. A picture with no background is for
// use elsewhere, so it has no floor unless it asks for one. Nor has one that shows a mesh.
static bool draw_surroundings(const Drawing *drawing, const MoteGlDrawDesc *desc, MoteError *error) {
    const View *view = drawing->view;
    bool has_lights = has_renderer(drawing->scene, NULL, MOTE_RENDER_LIGHTS);
    bool needs_floor = view->look.background[3] > 0 && drawing->scenery.count == 0 &&
                       (has_lights || has_renderer(drawing->scene, NULL, MOTE_RENDER_DECALS));
    float ambient = !isnan(view->ambient) ? view->ambient : has_lights ? 0.1f : 1;
    float height = isnan(view->floor) && needs_floor ? 0 : view->floor;
    mote_gl_scene_set_ambient(drawing->shared, (const float[]){ambient, ambient, ambient});
    return scenery_draw(&drawing->scenery, drawing->shared, desc, error) &&
           (!isfinite(height) || floor_draw(&drawing->floor, height, &view->camera, drawing->shared, desc, error));
}

static bool draw_list(const Drawing *drawing, MoteGlDrawDesc desc, MoteError *error) {
    desc.layer = MOTE_GL_LAYER_OPAQUE;
    bool drawn = mote_gl_scene_draw(drawing->shared, &desc, 0, UINT64_MAX, error) &&
                 mote_gl_scene_draw_decals(drawing->shared, &desc, error);
    desc.layer = MOTE_GL_LAYER_BLENDED;
    return drawn && mote_gl_scene_draw(drawing->shared, &desc, 0, UINT64_MAX, error);
}

bool drawing_draw(const Drawing *drawing, MoteGlFilm *film, MoteError *error) {
    MoteGlDrawDesc desc = {0};
    view_matrices(drawing->view, desc.view, desc.projection);
    MoteView view = {.all_instances = true,
                     .choose_style = mote_gl_choose_style,
                     .context = drawing->shared,
                     .order = drawing->view->order};
    mote_view_set_matrices(&view, desc.view, desc.projection, MOTE_CLIP_MINUS_ONE_TO_ONE);
    view.frustum = (MoteFrustum){0}; // An author must see the particles that have left an effect's declared bounds.
    mote_gl_film_begin(film);
    // If one renderer fails, the list still has the others.
    bool packed = mote_world_pack_view(scene_lead(drawing->scene)->world, &view, drawing->list, error);
    return mote_gl_scene_upload(drawing->shared, drawing->list, error) && draw_surroundings(drawing, &desc, error) &&
           draw_list(drawing, desc, error) && draw_dots(drawing, desc, error) && packed;
}
