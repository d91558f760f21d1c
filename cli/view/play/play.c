// mote play: plays effects in a window, in real time.
//
// The main loop uses a fixed time step. It waits for input until the next step or file poll is due, takes the steps
// that are due, and redraws only if something has changed.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "cli/support/progress.h"
#include "cli/support/report.h"
#include "cli/view/entry.h"
#include "cli/view/play/viewer.h"

#define POLL_SECONDS 0.1
// The time that one frame may spend on steps. An effect that needs more plays slowly, and the window stays responsive.
#define STEP_BUDGET_SECONDS 0.05
#define MAX_LAG_SECONDS 0.25 // Steps that are overdue by more than this are not made up.
#define SMOOTHING 0.1        // The weight of the newest step in the average step time.
#define DEFAULT_PITCH 12     // The camera is raised, so that flat things on the ground are not seen edge on.

static void fit_to_window(Viewer *viewer) {
    View *view = &viewer->session.view;
    int width = 0;
    int height = 0;
    viewer->display.sdl.get_window_size(viewer->display.window, &viewer->width, &viewer->height);
    viewer->display.sdl.gl_get_drawable_size(viewer->display.window, &width, &height);
    Extent size = {width > 0 ? (uint32_t)width : 1, height > 0 ? (uint32_t)height : 1};
    if (!viewer->film || size.width != view->size.width || size.height != view->size.height) {
        view->size = size;
        mote_gl_film_destroy(viewer->film);
        viewer->film = drawing_create_film(view);
    }
}

static void set_title(const Viewer *viewer) {
    const Session *session = &viewer->session;
    const Scene *scene = &session->scene;
    char others[32] = "";
    char pause_text[64] = "";
    char title[512];
    if (scene->count > 1) {
        snprintf(others, sizeof others, " and %zu more", scene->count - 1);
    }
    if (viewer->paused) {
        snprintf(pause_text, sizeof pause_text, ", paused at step %" PRIu64, scene_lead(scene)->step);
    }
    snprintf(title, sizeof title, "%.380s%s%s%s - Mote", scene->files[0].path, others, pause_text,
             session_reload_error(session) ? ", not reloaded" : "");
    viewer->display.sdl.set_window_title(viewer->display.window, title);
}

static void draw(Viewer *viewer) {
    Session *session = &viewer->session;
    MoteError error;
    fit_to_window(viewer);
    bool succeeded = drawing_draw(&session->drawing, viewer->film, &error) && !scene_fault(&session->scene, &error);
    const char *problem = succeeded ? NULL : error.message;
    mote_gl_film_show(viewer->film, &session->view.look, 0);
    const char *reload_error = session_reload_error(session);
    viewer_draw_panels(viewer, reload_error ? reload_error : problem);
    viewer->display.sdl.gl_swap_window(viewer->display.window);
    set_title(viewer);
}

static void advance(Viewer *viewer) {
    timeline_step(&viewer->session.timeline);
    double seconds = scene_lead(&viewer->session.scene)->step_seconds;
    viewer->step_seconds += (seconds - viewer->step_seconds) * (viewer->step_seconds > 0 ? SMOOTHING : 1);
}

static void apply_seek(Viewer *viewer) {
    if (viewer->seek_target != NO_STEP) {
        timeline_seek(&viewer->session.timeline, viewer->seek_target);
        while (scene_lead(&viewer->session.scene)->step < viewer->seek_target) {
            advance(viewer);
        }
        viewer->seek_target = NO_STEP;
    }
}

static bool is_seek_key(const SDL_Event *event) {
    return event->key.keysym.sym == SDLK_LEFT || event->key.keysym.sym == SDLK_RIGHT;
}

// Handles input, waiting at most `seconds` for the first event. Returns whether the window may need redrawing.
static bool handle_events(Viewer *viewer, double seconds) {
    const Sdl *sdl = &viewer->display.sdl;
    int milliseconds = (int)ceil(fmax(seconds, 0) * 1000);
    bool happened = false;
    SDL_Event event;
    for (int got = sdl->wait_event_timeout(&event, milliseconds); got; got = sdl->poll_event(&event)) {
        if (event.type == SDL_MOUSEBUTTONDOWN || (event.type == SDL_KEYDOWN && !is_seek_key(&event))) {
            apply_seek(viewer); // This event must act on the step that the user has sought so far.
        }
        viewer_handle_event(viewer, &event);
        happened = happened || event.type != SDL_MOUSEMOTION || viewer->drag_mode != DRAG_NONE;
    }
    apply_seek(viewer);
    return happened;
}

// Takes the steps that are due, and returns the clock time at which the next step is due.
static double catch_up(Viewer *viewer, double due, uint64_t last_step) {
    Session *session = &viewer->session;
    double period = session->scene.flags.seconds > 0 ? session->scene.flags.seconds : POLL_SECONDS;
    double now = clock_seconds();
    due = fmax(due, now - MAX_LAG_SECONDS);
    while (due <= now && scene_lead(&session->scene)->step < last_step && clock_seconds() < now + STEP_BUDGET_SECONDS) {
        if (last_step == NO_STEP && session_is_over(session)) {
            session_restart(session);
        }
        advance(viewer);
        due += period;
    }
    return due;
}

static void play(Viewer *viewer, uint64_t last_step) {
    double next_step = clock_seconds();
    double next_poll = next_step;
    draw(viewer);
    while (!viewer->closing && scene_lead(&viewer->session.scene)->step < last_step) {
        bool was_paused = viewer->paused;
        bool changed = handle_events(viewer, (was_paused ? next_poll : fmin(next_poll, next_step)) - clock_seconds());
        double now = clock_seconds();
        if (now >= next_poll) {
            changed |= session_poll_files(&viewer->session);
            next_poll = now + POLL_SECONDS;
        }
        next_step = was_paused ? now : next_step;
        if (!viewer->paused && now >= next_step) {
            next_step = catch_up(viewer, next_step, last_step);
            changed = true;
        }
        if (changed) {
            draw(viewer);
        }
    }
}

int run_play(const Arguments *arguments) {
    Viewer viewer = {.paused = flag_value(arguments, "--paused") != NULL, .seek_target = NO_STEP};
    Session *session = &viewer.session;
    BackendChoice backend = backend_choice_parse(arguments);
    session->scene = scene_parse(arguments);
    session->view = view_default();
    session->view.camera.pitch = DEFAULT_PITCH;
    view_parse(&session->view, arguments);
    scene_open(&session->scene, arguments);

    viewer.display = display_open_window("Mote", session->view.size.width, session->view.size.height);
    fit_to_window(&viewer);
    viewer.overlay = overlay_create((int)ceil((double)session->view.size.width / viewer.width));
    session_begin(session, &backend);
    bool has_end = flag_value(arguments, "--steps") != NULL;
    play(&viewer, has_end ? scene_lead(&session->scene)->step + session->scene.flags.steps : NO_STEP);

    MoteError reason;
    if (has_end && scene_fault(&session->scene, &reason)) {
        fail("the instance faulted: %s", reason.message);
    }
    simulation_save(scene_lead(&session->scene));
    session_end(session);
    overlay_destroy(&viewer.overlay);
    mote_gl_film_destroy(viewer.film);
    display_close(&viewer.display);
    return EXIT_SUCCESS;
}
