// The state of mote play's window, which its loop, its controls and its panels share.
#ifndef MOTE_CLI_VIEW_PLAY_VIEWER_H
#define MOTE_CLI_VIEW_PLAY_VIEWER_H

#include "cli/view/play/session.h"
#include "cli/view/window/display.h"
#include "cli/view/window/overlay.h"

// What the mouse has hold of.
typedef enum DragMode { DRAG_NONE, DRAG_ORBIT, DRAG_PAN, DRAG_TIMELINE, DRAG_KNOB } DragMode;

typedef struct Viewer {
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
    bool fine_adjustment;
    DragMode drag_mode;
    size_t knob;          // The chosen one.
    uint64_t seek_target; // Where scrubbing has got to, or NO_STEP. The simulation follows once a frame.
    double step_seconds;  // Smoothed, so that it can be read.

    // Where the panels put what can be clicked.
    Rect timeline_rect;
    Rect knobs_rect;
    size_t first_knob; // Of those shown.
} Viewer;

#define NO_STEP UINT64_MAX

// In controls.c.
extern const char KEY_HELP[];
void viewer_handle_event(Viewer *viewer, const SDL_Event *event);

// In panels.c. `problem` is shown if it is not NULL.
void viewer_draw_panels(Viewer *viewer, const char *problem);

#endif
