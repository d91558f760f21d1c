// mote render: draws an effect to pictures, with no display.
#include <stdlib.h>

#include "cli/simulation/backend_flags.h"
#include "cli/support/progress.h"
#include "cli/support/report.h"
#include "cli/view/entry.h"
#include "cli/view/render/bitmap.h"
#include "cli/view/render/plan.h"
#include "cli/view/window/display.h"

enum { DEFAULT_TILE = 128, LARGEST_DEFAULT_SHEET = 8192, DEFAULT_QUALITY = 85 };

typedef struct Job {
    Scenario scenario;
    BackendChoice backend;
    EffectFile file;
    Shoot shoot;
    View view; // Its size is that of one frame.
    Size size; // Of a file.
    Encoding encoding;

    Simulation simulation;
    uint64_t steps_taken;
    Progress progress;
} Job;

static uint32_t default_side(uint32_t tiles) {
    return tiles * (tiles * DEFAULT_TILE <= LARGEST_DEFAULT_SHEET ? DEFAULT_TILE : LARGEST_DEFAULT_SHEET / tiles);
}

static void parse_view(Job *job, const Arguments *arguments) {
    Size tiles = job->shoot.sheet;
    bool is_sheet = job->shoot.kind == SHOOT_SHEET;
    job->view = view_default();
    if (is_sheet) {
        // A flipbook is a texture: whoever draws it adds the glow.
        job->view.size = (Size){default_side(tiles.width), default_side(tiles.height)};
        job->view.look = (MoteGlLook){.tone = MOTE_GL_TONE_CLIP};
    }
    view_parse(&job->view, arguments);
    job->size = job->view.size;
    if (is_sheet) {
        job->view.size = (Size){job->size.width / tiles.width, job->size.height / tiles.height};
    }
    if (job->view.size.width == 0 || job->view.size.height == 0) {
        fail_usage("--size is that of the whole sheet, and leaves a frame less than a pixel");
    }
    job->encoding.has_alpha = job->view.look.background[3] < 1;
    job->encoding.quality = (int)flag_integer(arguments, "--quality", 0, 100, DEFAULT_QUALITY);
}

// Fails before any work is done if one of the files cannot be written.
static void require_outputs(const Job *job) {
    uint64_t last = job->shoot.kind == SHOOT_SEQUENCE ? job->shoot.last_frame : job->shoot.first_frame;
    for (uint64_t frame = job->shoot.first_frame; frame <= last; frame++) {
        char *path = shoot_path(&job->shoot, frame);
        effect_file_require_output(&job->file, path);
        free(path);
    }
}

static void begin_simulation(Job *job, const char *activity, uint64_t last_frame) {
    job->simulation = simulation_begin(&job->scenario, job->file.effect, backend_create(&job->backend));
    job->steps_taken = 0;
    job->progress = progress_begin(activity, shoot_step(&job->shoot, last_frame));
}

static void simulate_to(Job *job, uint64_t step) {
    while (job->steps_taken < step) {
        simulation_step(&job->simulation);
        progress_update(&job->progress, ++job->steps_taken);
    }
}

// The camera holds still, so it must know every frame before it draws the first: those of a run that writes only some,
// too. Leaves a simulation that has not passed the first frame to write.
static void frame_all(Job *job) {
    const Shoot *shoot = &job->shoot;
    const View *view = &job->view;
    bool needs_framing = !view->position.given || !view->target.given || view->camera.fov == 0;
    Framing framing = view_begin_framing(view);
    begin_simulation(job, needs_framing ? "framing" : "drawing",
                     needs_framing ? shoot->frame_count : shoot->last_frame);
    for (uint64_t frame = 1; needs_framing && frame <= shoot->frame_count; frame++) {
        simulate_to(job, shoot_step(shoot, frame));
        framing_add(&framing, &job->simulation);
    }
    view_frame(&job->view, &framing);
    if (job->steps_taken > shoot_step(shoot, shoot->first_frame)) {
        simulation_end(&job->simulation);
        begin_simulation(job, "drawing", shoot->last_frame);
    }
}

static void paste_tile(Picture *sheet, Size tiles, const Picture *tile, uint32_t index) {
    picture_paste(sheet, tile, index % tiles.width * sheet->size.width / tiles.width,
                  index / tiles.width * sheet->size.height / tiles.height);
}

static void draw_all(Job *job, MoteGlFilm *film, MoteGlPainter *painter) {
    const Shoot *shoot = &job->shoot;
    Picture picture = picture_create(job->view.size);
    Picture sheet = shoot->kind == SHOOT_SHEET ? picture_create(job->size) : (Picture){0};
    Animation animation = shoot->kind == SHOOT_ANIMATION ? animation_begin(job->size, job->encoding) : (Animation){0};
    double frame_seconds = job->scenario.seconds * (double)shoot->span / (double)shoot->frame_count;

    for (uint64_t frame = shoot->first_frame; frame <= shoot->last_frame; frame++) {
        MoteError error;
        simulate_to(job, shoot_step(shoot, frame));
        require(view_draw(&job->view, film, painter, &job->simulation, &error) &&
                    mote_gl_film_read(film, &job->view.look, picture.pixels, &error),
                &error);
        if (sheet.pixels) {
            paste_tile(&sheet, shoot->sheet, &picture, (uint32_t)frame - 1);
        } else if (animation.encoder) {
            animation_add(&animation, &picture, frame_seconds);
        } else {
            char *path = shoot_path(shoot, frame);
            picture_write(&picture, path, job->encoding);
            free(path);
        }
    }
    if (sheet.pixels) {
        picture_write(&sheet, shoot->path, job->encoding);
    } else if (animation.encoder) {
        animation_end(&animation, shoot->path);
    }
    free(sheet.pixels);
    free(picture.pixels);
}

int run_render(const Arguments *arguments) {
    Job job = {.scenario = scenario_parse(arguments), .backend = backend_choice_parse(arguments)};
    job.shoot = shoot_parse(arguments, &job.scenario);
    parse_view(&job, arguments);
    job.file = effect_file_open(arguments->files[0], (EffectOptions){0});
    scenario_bind(&job.scenario, &job.file);
    require_outputs(&job);

    Display display = display_open_unseen();
    MoteError error;
    MoteGlFilm *film = view_create_film(&job.view);
    MoteGlPainter *painter = view_create_painter(&job.view, job.file.effect, &error);
    require(painter != NULL, &error);
    frame_all(&job);
    draw_all(&job, film, painter);
    progress_end(&job.progress);
    if (job.scenario.save_path) {
        job.progress.enabled = false;
        simulate_to(&job, job.scenario.steps);
        simulation_save(&job.simulation);
    }

    mote_gl_painter_destroy(painter);
    mote_gl_film_destroy(film);
    display_close(&display);
    simulation_end(&job.simulation);
    view_release(&job.view);
    scenario_release(&job.scenario);
    effect_file_close(&job.file);
    return EXIT_SUCCESS;
}
