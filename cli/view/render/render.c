// mote render: draws effects to pictures, with no display.
//
// The camera holds still, so it must be placed before the first frame is drawn. Unless the flags place it fully, a
// first pass simulates every frame to frame the particles, and a second pass simulates again to draw them.
#include <stdlib.h>

#include "cli/support/progress.h"
#include "cli/support/report.h"
#include "cli/view/entry.h"
#include "cli/view/render/bitmap.h"
#include "cli/view/render/plan.h"
#include "cli/view/scene/drawing.h"
#include "cli/view/window/display.h"

enum { DEFAULT_TILE = 128, MAX_DEFAULT_SHEET_SIDE = 8192, DEFAULT_QUALITY = 85 };

typedef struct RenderJob {
    Scene scene;
    BackendChoice backend;
    RenderPlan plan;
    View view;   // The view's size is that of one frame.
    Extent size; // The size of a whole output picture, which for a sheet holds many frames.
    ImageEncoding encoding;

    uint64_t steps_taken;
    ProgressLine progress;
} RenderJob;

static uint32_t default_side(uint32_t tiles) {
    return tiles * (tiles * DEFAULT_TILE <= MAX_DEFAULT_SHEET_SIDE ? DEFAULT_TILE : MAX_DEFAULT_SHEET_SIDE / tiles);
}

static void parse_view(RenderJob *job, const Arguments *arguments) {
    Extent tiles = job->plan.sheet;
    bool is_sheet = job->plan.kind == RENDER_SHEET;
    job->view = view_default();
    if (is_sheet) {
        // A flipbook is used as a texture, so bloom and tone mapping are left to whoever draws it.
        job->view.size = (Extent){default_side(tiles.width), default_side(tiles.height)};
        job->view.look = (MoteGlLook){.tone = MOTE_GL_TONE_CLIP};
    }
    view_parse(&job->view, arguments);
    job->size = job->view.size;
    if (is_sheet) {
        job->view.size = (Extent){job->size.width / tiles.width, job->size.height / tiles.height};
    }
    if (job->view.size.width == 0 || job->view.size.height == 0) {
        fail_usage("--size is that of the whole sheet, and leaves a frame less than a pixel");
    }
    job->encoding.has_alpha = job->view.look.background[3] < 1;
    job->encoding.quality = (int)flag_integer(arguments, "--quality", 0, 100, DEFAULT_QUALITY);
}

// Fails before any work is done if one of the files cannot be written.
static void require_outputs(const RenderJob *job) {
    uint64_t last = job->plan.kind == RENDER_SEQUENCE ? job->plan.last_frame : job->plan.first_frame;
    for (uint64_t frame = job->plan.first_frame; frame <= last; frame++) {
        char *path = render_plan_path(&job->plan, frame);
        for (size_t i = 0; i < job->scene.file_count; i++) {
            effect_file_require_output(&job->scene.files[i], path);
        }
        free(path);
    }
}

static void begin_simulation(RenderJob *job, const char *activity, uint64_t last_frame) {
    scene_begin(&job->scene, &job->backend);
    job->steps_taken = 0;
    job->progress = progress_begin(activity, render_plan_step(&job->plan, last_frame));
}

static void simulate_to(RenderJob *job, uint64_t step) {
    while (job->steps_taken < step) {
        scene_step(&job->scene);
        scene_require_no_fault(&job->scene);
        progress_update(&job->progress, ++job->steps_taken);
    }
}

// Places the camera to see every frame, including those that --frames leaves out, so that separately rendered parts
// match. Afterwards the simulation has not passed the first frame to write.
static void frame_all(RenderJob *job) {
    const RenderPlan *plan = &job->plan;
    const View *view = &job->view;
    bool needs_framing = !view->position.given || !view->target.given || view->camera.fov == 0;
    Framing framing = view_begin_framing(view);
    begin_simulation(job, needs_framing ? "framing" : "drawing", needs_framing ? plan->frame_count : plan->last_frame);
    for (uint64_t frame = 1; needs_framing && frame <= plan->frame_count; frame++) {
        simulate_to(job, render_plan_step(plan, frame));
        framing_add(&framing, &job->scene);
    }
    view_frame(&job->view, &framing);
    if (job->steps_taken > render_plan_step(plan, plan->first_frame)) {
        scene_end(&job->scene);
        begin_simulation(job, "drawing", plan->last_frame);
    }
}

static void paste_tile(Bitmap *sheet, Extent tiles, const Bitmap *tile, uint32_t index) {
    bitmap_paste(sheet, tile, index % tiles.width * sheet->size.width / tiles.width,
                 index / tiles.width * sheet->size.height / tiles.height);
}

static void draw_all(RenderJob *job, MoteGlFilm *film, const Drawing *drawing) {
    const RenderPlan *plan = &job->plan;
    Bitmap bitmap = bitmap_create(job->view.size);
    Bitmap sheet = plan->kind == RENDER_SHEET ? bitmap_create(job->size) : (Bitmap){0};
    Animation animation = plan->kind == RENDER_ANIMATION ? animation_begin(job->size, job->encoding) : (Animation){0};
    double frame_seconds = job->scene.flags.seconds * (double)plan->span / (double)plan->frame_count;

    for (uint64_t frame = plan->first_frame; frame <= plan->last_frame; frame++) {
        MoteError error;
        simulate_to(job, render_plan_step(plan, frame));
        require(drawing_draw(drawing, film, &error) && mote_gl_film_read(film, &job->view.look, bitmap.pixels, &error),
                &error);
        if (sheet.pixels) {
            paste_tile(&sheet, plan->sheet, &bitmap, (uint32_t)frame - 1);
        } else if (animation.encoder) {
            animation_add(&animation, &bitmap, frame_seconds);
        } else {
            char *path = render_plan_path(plan, frame);
            bitmap_write(&bitmap, path, job->encoding);
            free(path);
        }
    }
    if (sheet.pixels) {
        bitmap_write(&sheet, plan->path, job->encoding);
    } else if (animation.encoder) {
        animation_end(&animation, plan->path);
    }
    free(sheet.pixels);
    free(bitmap.pixels);
}

int run_render(const Arguments *arguments) {
    RenderJob job = {.scene = scene_parse(arguments), .backend = backend_choice_parse(arguments)};
    job.plan = render_plan_parse(arguments, &job.scene.flags);
    parse_view(&job, arguments);
    scene_open(&job.scene, arguments);
    require_outputs(&job);

    Display display = display_open_hidden();
    MoteGlFilm *film = drawing_create_film(&job.view);
    Drawing drawing = drawing_begin(&job.view, &job.scene);
    frame_all(&job);
    draw_all(&job, film, &drawing);
    progress_end(&job.progress);
    if (job.scene.flags.save_path) {
        job.progress.enabled = false;
        simulate_to(&job, job.scene.flags.steps);
        simulation_save(scene_lead(&job.scene));
    }

    drawing_end(&drawing);
    mote_gl_film_destroy(film);
    display_close(&display);
    scene_end(&job.scene);
    view_release(&job.view);
    scene_close(&job.scene);
    return EXIT_SUCCESS;
}
