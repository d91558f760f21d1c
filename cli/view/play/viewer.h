// The state of mote play's window, which its loop, its controls and its panels share.
#ifndef MOTE_CLI_VIEW_PLAY_VIEWER_H
#define MOTE_CLI_VIEW_PLAY_VIEWER_H

#include "cli/view/play/session.h"
#include "cli/view/window/display.h"
#include "cli/view/window/overlay.h"

// What the mouse has hold of.
typedef enum Grip { GRIP_NONE, GRIP_ORBIT, GRIP_PAN, GRIP_TIMELINE, GRIP_KNOB } Grip;

typedef struct Player {
    Session session;
    Display display;
    MoteGlFilm *film;
    Overlay overlay;
    int width; // Of the window, in points.
    int height;

    bool paused;
    bool closing;
    bool hides_panels;
    bool shows_keys;
    bool turns_finely;
    Grip grip;
    size_t knob;          // The chosen one.
    uint64_t wanted_step; // Where scrubbing has got to, or NO_STEP. The simulation follows once a frame.
    double step_seconds;  // Smoothed, so that it can be read.

    // Where the panels put what can be clicked.
    Box timeline_box;
    Box knobs_box;
    size_t first_knob; // Of those shown.
} Player;

#define NO_STEP UINT64_MAX

// In controls.c.
extern const char KEY_HELP[];
void player_handle(Player *player, const SDL_Event *event);

// In panels.c. `problem` is shown if it is not NULL.
void player_draw_panels(Player *player, const char *problem);

#endif
