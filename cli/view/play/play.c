// mote play: plays an effect in a window, in real time.
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "cli/support/progress.h"
#include "cli/support/report.h"
#include "cli/view/entry.h"
#include "cli/view/play/viewer.h"

#define SECONDS_BETWEEN_POLLS 0.1
#define SECONDS_FOR_STEPS 0.05 // In one frame. An effect that needs more plays slowly, and the window stays lively.
#define LONGEST_DEBT 0.25
#define SMOOTHING 0.1
#define DEFAULT_PITCH 12 // So that what lies on the ground is not seen edge on.

static void fit_to_window(Player *player) {
    View *view = &player->session.view;
    int width = 0;
    int height = 0;
    player->display.sdl.get_window_size(player->display.window, &player->width, &player->height);
    player->display.sdl.gl_get_drawable_size(player->display.window, &width, &height);
    Size size = {width > 0 ? (uint32_t)width : 1, height > 0 ? (uint32_t)height : 1};
    if (!player->film || size.width != view->size.width || size.height != view->size.height) {
        view->size = size;
        mote_gl_film_destroy(player->film);
        player->film = view_create_film(view);
    }
}

static void set_title(const Player *player) {
    const Session *session = &player->session;
    char moment[64] = "";
    char title[512];
    if (player->paused) {
        snprintf(moment, sizeof moment, ", paused at step %" PRIu64, session->simulation.step);
    }
    snprintf(title, sizeof title, "%.400s%s%s - Mote", session->file.path, moment,
             session->reload_error ? ", not reloaded" : "");
    player->display.sdl.set_window_title(player->display.window, title);
}

static void draw(Player *player) {
    Session *session = &player->session;
    MoteError error;
    fit_to_window(player);
    bool is_sound = view_draw(&session->view, player->film, session->painter, &session->simulation, &error) &&
                    !session_fault(session, &error);
    const char *problem = is_sound ? NULL : error.message;
    mote_gl_film_show(player->film, &session->view.look, 0);
    player_draw_panels(player, session->reload_error ? session->reload_error : problem);
    player->display.sdl.gl_swap_window(player->display.window);
    set_title(player);
}

static void take_step(Player *player) {
    timeline_step(&player->session.timeline);
    double seconds = player->session.simulation.step_seconds;
    player->step_seconds += (seconds - player->step_seconds) * (player->step_seconds > 0 ? SMOOTHING : 1);
}

static void follow_scrubbing(Player *player) {
    if (player->wanted_step != NO_STEP) {
        timeline_seek(&player->session.timeline, player->wanted_step);
        while (player->session.simulation.step < player->wanted_step) {
            take_step(player);
        }
        player->wanted_step = NO_STEP;
    }
}

static bool is_stride(const SDL_Event *event) {
    return event->key.keysym.sym == SDLK_LEFT || event->key.keysym.sym == SDLK_RIGHT;
}

// Waits for at most `seconds`, and returns whether anything has happened that may show.
static bool handle_events(Player *player, double seconds) {
    const Sdl *sdl = &player->display.sdl;
    int milliseconds = (int)ceil(fmax(seconds, 0) * 1000);
    bool happened = false;
    SDL_Event event;
    for (int got = sdl->wait_event_timeout(&event, milliseconds); got; got = sdl->poll_event(&event)) {
        if (event.type == SDL_MOUSEBUTTONDOWN || (event.type == SDL_KEYDOWN && !is_stride(&event))) {
            follow_scrubbing(player); // It acts on the step that has been chosen so far.
        }
        player_handle(player, &event);
        happened = happened || event.type != SDL_MOUSEMOTION || player->grip != GRIP_NONE;
    }
    follow_scrubbing(player);
    return happened;
}

// Takes the steps that are due, and returns when the next one is.
static double catch_up(Player *player, double due, uint64_t last_step) {
    Session *session = &player->session;
    double period = session->scenario.seconds > 0 ? session->scenario.seconds : SECONDS_BETWEEN_POLLS;
    double now = clock_seconds();
    due = fmax(due, now - LONGEST_DEBT);
    while (due <= now && session->simulation.step < last_step && clock_seconds() < now + SECONDS_FOR_STEPS) {
        if (last_step == NO_STEP && session_is_over(session)) {
            session_restart(session);
        }
        take_step(player);
        due += period;
    }
    return due;
}

static void play(Player *player, uint64_t last_step) {
    double next_step = clock_seconds();
    double next_poll = next_step;
    draw(player);
    while (!player->closing && player->session.simulation.step < last_step) {
        bool was_paused = player->paused;
        bool changed = handle_events(player, (was_paused ? next_poll : fmin(next_poll, next_step)) - clock_seconds());
        double now = clock_seconds();
        if (now >= next_poll) {
            changed |= session_poll_files(&player->session);
            next_poll = now + SECONDS_BETWEEN_POLLS;
        }
        next_step = was_paused ? now : next_step;
        if (!player->paused && now >= next_step) {
            next_step = catch_up(player, next_step, last_step);
            changed = true;
        }
        if (changed) {
            draw(player);
        }
    }
}

int run_play(const Arguments *arguments) {
    Player player = {.paused = flag_value(arguments, "--paused") != NULL, .wanted_step = NO_STEP};
    Session *session = &player.session;
    BackendChoice backend = backend_choice_parse(arguments);
    session->scenario = scenario_parse(arguments);
    session->view = view_default();
    session->view.camera.pitch = DEFAULT_PITCH;
    view_parse(&session->view, arguments);
    session->file = effect_file_open(arguments->files[0], (EffectOptions){0});
    scenario_bind(&session->scenario, &session->file);

    player.display = display_open_window("Mote", session->view.size.width, session->view.size.height);
    fit_to_window(&player);
    player.overlay = overlay_create((int)ceil((double)session->view.size.width / player.width));
    session_begin(session, &backend);
    bool has_end = flag_value(arguments, "--steps") != NULL;
    play(&player, has_end ? session->simulation.step + session->scenario.steps : NO_STEP);

    MoteError reason;
    if (has_end && session_fault(session, &reason)) {
        fail("the instance faulted: %s", reason.message);
    }
    simulation_save(&session->simulation);
    session_end(session);
    overlay_destroy(&player.overlay);
    mote_gl_film_destroy(player.film);
    display_close(&player.display);
    return EXIT_SUCCESS;
}
