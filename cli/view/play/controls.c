// What the keys and the mouse do in mote play.
#include <math.h>

#include "cli/view/play/knobs.h"
#include "cli/view/play/viewer.h"

enum { LONG_STRIDE = 30, POINTS_TO_A_NOTCH = 10 };
#define DEGREES_TO_A_POINT 0.3
#define ZOOM_OF_A_NOTCH 0.88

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

static void stride(Player *player, bool forward, uint64_t steps) {
    uint64_t from = player->wanted_step != NO_STEP ? player->wanted_step : player->session.simulation.step;
    player->wanted_step = forward ? from + steps : from - (steps < from ? steps : from);
    player->paused = true;
}

static void turn_knob(Player *player, double notches) {
    Session *session = &player->session;
    if (player->knob < knob_count(&session->simulation) && notches != 0) {
        knob_turn(&session->simulation, player->knob, player->turns_finely ? notches / 10 : notches);
        timeline_note_change(&session->timeline);
    }
}

static void choose_knob(Player *player, bool next) {
    size_t count = knob_count(&player->session.simulation);
    player->knob = count > 0 ? (player->knob + (next ? 1 : count - 1)) % count : 0;
}

static void stop(Session *session) {
    for (uint32_t i = 0; i < session->scenario.instance_count; i++) {
        mote_instance_stop(session->simulation.world, session->simulation.instances[i]);
    }
    timeline_note_change(&session->timeline);
}

static void frame_the_present(Session *session) {
    View *view = &session->view;
    Framing framing = view_begin_framing(view);
    framing_add(&framing, &session->simulation);
    view->position.given = view->target.given = false;
    view->zoom = 1;
    view_frame(view, &framing);
}

static void press_key(Player *player, SDL_Keysym key) {
    uint64_t steps = key.mod & KMOD_SHIFT ? LONG_STRIDE : 1;
    switch (key.sym) {
    case SDLK_SPACE: player->paused = !player->paused; break;
    case SDLK_LEFT: stride(player, false, steps); break;
    case SDLK_RIGHT: stride(player, true, steps); break;
    case SDLK_r: session_restart(&player->session); break;
    case SDLK_s: stop(&player->session); break;
    case SDLK_UP: choose_knob(player, false); break;
    case SDLK_DOWN: choose_knob(player, true); break;
    case SDLK_MINUS:
    case SDLK_KP_MINUS: turn_knob(player, -1); break;
    case SDLK_EQUALS:
    case SDLK_PLUS:
    case SDLK_KP_PLUS: turn_knob(player, 1); break;
    case SDLK_f: frame_the_present(&player->session); break;
    case SDLK_TAB: player->hides_panels = !player->hides_panels; break;
    case SDLK_h:
    case SDLK_F1: player->shows_keys = !player->shows_keys; break;
    case SDLK_q:
    case SDLK_ESCAPE: player->closing = true; break;
    default: break;
    }
}

static bool is_inside(Box box, int x, int y) {
    return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

static void scrub_to(Player *player, int x) {
    const Timeline *timeline = &player->session.timeline;
    double part = fmin(fmax((double)(x - player->timeline_box.x) / player->timeline_box.width, 0), 1);
    uint64_t start = timeline_start(timeline);
    player->wanted_step = start + (uint64_t)round(part * (double)(timeline->end - start));
    player->paused = true;
}

static void press_button(Player *player, const SDL_MouseButtonEvent *press) {
    if (press->button != SDL_BUTTON_LEFT) {
        player->grip = GRIP_PAN;
    } else if (is_inside(player->timeline_box, press->x, press->y)) {
        player->grip = GRIP_TIMELINE;
        scrub_to(player, press->x);
    } else if (is_inside(player->knobs_box, press->x, press->y)) {
        player->grip = GRIP_KNOB;
        player->knob = player->first_knob + (size_t)((press->y - player->knobs_box.y) / LINE_HEIGHT);
    } else {
        player->grip = GRIP_ORBIT;
    }
}

static void drag(Player *player, const SDL_MouseMotionEvent *motion) {
    Camera *camera = &player->session.view.camera;
    switch (player->grip) {
    case GRIP_ORBIT:
        camera->yaw -= motion->xrel * DEGREES_TO_A_POINT;
        camera->pitch = fmin(fmax(camera->pitch + motion->yrel * DEGREES_TO_A_POINT, -90), 90);
        break;
    case GRIP_PAN:
        camera_pan(camera, -(double)motion->xrel / player->height, (double)motion->yrel / player->height);
        break;
    case GRIP_TIMELINE: scrub_to(player, motion->x); break;
    case GRIP_KNOB: turn_knob(player, (double)motion->xrel / POINTS_TO_A_NOTCH); break;
    default: break;
    }
}

void player_handle(Player *player, const SDL_Event *event) {
    if (event->type == SDL_KEYDOWN || event->type == SDL_KEYUP) {
        player->turns_finely = event->key.keysym.mod & KMOD_CTRL;
    }
    double *distance = &player->session.view.camera.distance;
    switch (event->type) {
    case SDL_QUIT: player->closing = true; break;
    case SDL_KEYDOWN: press_key(player, event->key.keysym); break;
    case SDL_MOUSEBUTTONDOWN: press_button(player, &event->button); break;
    case SDL_MOUSEBUTTONUP: player->grip = GRIP_NONE; break;
    case SDL_MOUSEMOTION: drag(player, &event->motion); break;
    case SDL_MOUSEWHEEL: *distance = fmin(fmax(*distance * pow(ZOOM_OF_A_NOTCH, event->wheel.y), 1e-9), 1e32); break;
    default: break;
    }
}
