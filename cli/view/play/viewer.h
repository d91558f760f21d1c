// The state of mote play's window, which the main loop (play.c), the controls and the panels share.
#ifndef MOTE_CLI_VIEW_PLAY_VIEWER_H
#define MOTE_CLI_VIEW_PLAY_VIEWER_H

#include "cli/view/play/session.h"
#include "cli/view/window/display.h"
#include "cli/view/window/overlay.h"

// What dragging the mouse does at present.
typedef enum DragMode { DRAG_NONE, DRAG_ORBIT, DRAG_PAN, DRAG_TIMELINE, DRAG_KNOB } DragMode;

typedef struct Viewer {
    Session session;
    Display display;
    MoteGlFilm *film;
    Overlay overlay;
    int width;  // The window's width, in points.
    int height; // The window's height, in points.

    bool paused;
    bool closing;
    bool hides_panels;
    bool shows_keys;
    bool fine_adjustment; // Ctrl is held, so knobs turn by a tenth of an increment.
    DragMode drag_mode;
    size_t knob;          // The index of the selected knob.
    uint64_t seek_target; // The step that the user has sought, or NO_STEP. The simulation follows once in each frame.
    double step_seconds;  // A moving average of the step time, which is steady enough to read.

    // The panels record here where they drew the things that can be clicked.
    Rect timeline_rect;
    Rect knobs_rect;
    size_t first_knob; // The index of the knob in the panel's top row.
} Viewer;

#define NO_STEP UINT64_MAX

// These two are defined in controls.c.
extern const char KEY_HELP[];
void viewer_handle_event(Viewer *viewer, const SDL_Event *event);

// Draws the panels, and the message `problem` unless it is NULL. This is defined in panels.c.
void viewer_draw_panels(Viewer *viewer, const char *problem);

#endif
