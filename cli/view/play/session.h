// An effect that is being played and worked on: its simulation, its past, and reloading it when its files change.
#ifndef MOTE_CLI_VIEW_PLAY_SESSION_H
#define MOTE_CLI_VIEW_PLAY_SESSION_H

#include "cli/simulation/backend_flags.h"
#include "cli/view/play/file_watcher.h"
#include "cli/view/play/timeline.h"
#include "cli/view/scene/view.h"

// It points into itself, so it must not move once begun.
typedef struct Session {
    Scenario scenario;
    EffectFile file;
    View view;
    Simulation simulation;
    Timeline timeline;
    MoteGlPainter *painter;
    FileWatcher watcher;
    char *reload_error; // Why the files as they stand could not be loaded, or NULL.
} Session;

// `scenario`, `file` and `view` are filled in, and there is an OpenGL context. It frames the first few seconds.
void session_begin(Session *session, const BackendChoice *backend);
void session_end(Session *session);

// Reloads if a file has been saved, and returns whether it tried. After a failure the old effect plays on.
bool session_poll_files(Session *session);
// From step 0, with the parameters as they are.
void session_restart(Session *session);
// Whether the effect has run its course, and nothing is left to wake it.
bool session_is_over(const Session *session);
// Whether any instance has faulted, and if so why.
bool session_fault(const Session *session, MoteError *reason);

#endif
