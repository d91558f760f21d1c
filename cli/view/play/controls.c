// Handles the keyboard and the mouse in mote play.
#include <math.h>

#include "cli/view/play/knobs.h"
#include "cli/view/play/viewer.h"

enum { SHIFT_SEEK_STEPS = 30, POINTS_PER_INCREMENT = 10 };
#define DEGREES_PER_POINT 0.3
#define ZOOM_PER_NOTCH 0.88

const char KEY_HELP[] = "Space         pause, or play\n"
                        "Left, Right   a step back or on; with Shift, 30\n"
                        "R             restart\n"
                        "S             stop, and let it die down\n"
                        "Up, Down      choose a parameter\n"
                        "-, +          change it; with Ctrl, finely\n"
                        "F             frame the particles\n"
                        "Drag          orbit, scrub, or change a parameter\n"
                        "Right drag    pan\n"
                        "Wheel         zoom\n"
                        "Tab           hide the panels\n"
                        "H             hide this list\n"
                        "Q, Esc        quit";

// Pauses, and moves the seek target. Repeated key presses add up until the main loop applies the seek.
static void seek_by(Viewer *viewer, bool forward, uint64_t steps) {
    uint64_t from = viewer->seek_target != NO_STEP ? viewer->seek_target : scene_lead(&viewer->session.scene)->step;
    viewer->seek_target = forward ? from + steps : from - (steps < from ? steps : from);
    viewer->paused = true;
}

static void turn_knob(Viewer *viewer, double increments) {
    Session *session = &viewer->session;
    if (viewer->knob < knob_count(&session->scene) && increments != 0) {
        knob_turn(&session->scene, viewer->knob, viewer->fine_adjustment ? increments / 10 : increments);
        timeline_record_edit(&session->timeline);
    }
}

static void choose_knob(Viewer *viewer, bool next) {
    size_t count = knob_count(&viewer->session.scene);
    viewer->knob = count > 0 ? (viewer->knob + (next ? 1 : count - 1)) % count : 0;
}

static void stop(Session *session) {
    for (size_t p = 0; p < session->scene.count; p++) {
        const Simulation *simulation = &session->scene.placements[p].simulation;
        for (uint32_t i = 0; i < simulation->scenario->instance_count; i++) {
            mote_instance_stop(simulation->world, simulation->instances[i]);
        }
    }
    timeline_record_edit(&session->timeline);
}

static void frame_particles(Session *session) {
    View *view = &session->view;
    Framing framing = view_begin_framing(view);
    framing_add(&framing, &session->scene);
    view->position.given = view->target.given = false;
    view->zoom = 1;
    view_frame(view, &framing);
}

static void press_key(Viewer *viewer, SDL_Keysym key) {
    uint64_t steps = key.mod & KMOD_SHIFT ? SHIFT_SEEK_STEPS : 1;
    switch (key.sym) {
    case SDLK_SPACE: viewer->paused = !viewer->paused; break;
    case SDLK_LEFT: seek_by(viewer, false, steps); break;
    case SDLK_RIGHT: seek_by(viewer, true, steps); break;
    case SDLK_r: session_restart(&viewer->session); break;
    case SDLK_s: stop(&viewer->session); break;
    case SDLK_UP: choose_knob(viewer, false); break;
    case SDLK_DOWN: choose_knob(viewer, true); break;
    case SDLK_MINUS:
    case SDLK_KP_MINUS: turn_knob(viewer, -1); break;
    case SDLK_EQUALS:
    case SDLK_PLUS:
    case SDLK_KP_PLUS: turn_knob(viewer, 1); break;
    case SDLK_f: frame_particles(&viewer->session); break;
    case SDLK_TAB: viewer->hides_panels = !viewer->hides_panels; break;
    case SDLK_h:
    case SDLK_F1: viewer->shows_keys = !viewer->shows_keys; break;
    case SDLK_q:
    case SDLK_ESCAPE: viewer->closing = true; break;
    default: break;
    }
}

static bool is_inside(Rect rect, int x, int y) {
    return x >= rect.x && x < rect.x + rect.width && y >= rect.y && y < rect.y + rect.height;
}

static void scrub_to(Viewer *viewer, int x) {
    const Timeline *timeline = &viewer->session.timeline;
    double part = fmin(fmax((double)(x - viewer->timeline_rect.x) / viewer->timeline_rect.width, 0), 1);
    uint64_t start = timeline_start(timeline);
    viewer->seek_target = start + (uint64_t)round(part * (double)(timeline->end - start));
    viewer->paused = true;
}

static void press_button(Viewer *viewer, const SDL_MouseButtonEvent *press) {
    if (press->button != SDL_BUTTON_LEFT) {
        viewer->drag_mode = DRAG_PAN;
    } else if (is_inside(viewer->timeline_rect, press->x, press->y)) {
        viewer->drag_mode = DRAG_TIMELINE;
        scrub_to(viewer, press->x);
    } else if (is_inside(viewer->knobs_rect, press->x, press->y)) {
        viewer->drag_mode = DRAG_KNOB;
        viewer->knob = viewer->first_knob + (size_t)((press->y - viewer->knobs_rect.y) / LINE_HEIGHT);
    } else {
        viewer->drag_mode = DRAG_ORBIT;
    }
}

static void drag(Viewer *viewer, const SDL_MouseMotionEvent *motion) {
    Camera *camera = &viewer->session.view.camera;
    switch (viewer->drag_mode) {
    case DRAG_ORBIT:
        camera->yaw -= motion->xrel * DEGREES_PER_POINT;
        camera->pitch = fmin(fmax(camera->pitch + motion->yrel * DEGREES_PER_POINT, -90), 90);
        break;
    case DRAG_PAN:
        camera_pan(camera, -(double)motion->xrel / viewer->height, (double)motion->yrel / viewer->height);
        break;
    case DRAG_TIMELINE: scrub_to(viewer, motion->x); break;
    case DRAG_KNOB: turn_knob(viewer, (double)motion->xrel / POINTS_PER_INCREMENT); break;
    default: break;
    }
}

void viewer_handle_event(Viewer *viewer, const SDL_Event *event) {
    if (event->type == SDL_KEYDOWN || event->type == SDL_KEYUP) {
        viewer->fine_adjustment = event->key.keysym.mod & KMOD_CTRL;
    }
    double *distance = &viewer->session.view.camera.distance;
    switch (event->type) {
    case SDL_QUIT: viewer->closing = true; break;
    case SDL_KEYDOWN: press_key(viewer, event->key.keysym); break;
    case SDL_MOUSEBUTTONDOWN: press_button(viewer, &event->button); break;
    case SDL_MOUSEBUTTONUP: viewer->drag_mode = DRAG_NONE; break;
    case SDL_MOUSEMOTION: drag(viewer, &event->motion); break;
    case SDL_MOUSEWHEEL: *distance = fmin(fmax(*distance * pow(ZOOM_PER_NOTCH, event->wheel.y), 1e-9), 1e32); break;
    default: break;
    }
}
