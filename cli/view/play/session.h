// A live editing session: an effect, its simulation and its timeline, with hot reloading when the effect's files
// change.
#ifndef MOTE_CLI_VIEW_PLAY_SESSION_H
#define MOTE_CLI_VIEW_PLAY_SESSION_H

#include "cli/simulation/backend_flags.h"
#include "cli/view/play/file_watcher.h"
#include "cli/view/play/timeline.h"
#include "cli/view/scene/view.h"

// A session holds pointers to its own members, so it must not move after session_begin.
typedef struct Session {
    Scenario scenario;
    EffectFile file;
    View view;
    Simulation simulation;
    Timeline timeline;
    MoteGlPainter *painter;
    FileWatcher watcher;
    char *reload_error; // The reason that the last reload failed, or NULL.
} Session;

// Starts the simulation, and frames the camera on its first few seconds. The caller must have filled in `scenario`,
// `file` and `view`, and an OpenGL context must be current.
void session_begin(Session *session, const BackendChoice *backend);
void session_end(Session *session);

// Reloads the effect if one of its files has been saved, and returns whether it tried. After a failure the old effect
// keeps playing.
bool session_poll_files(Session *session);
// Restarts from step 0. Parameters keep their current values.
void session_restart(Session *session);
// Returns whether the effect has produced something, all instances finished a while ago, and no --send is still due.
bool session_is_over(const Session *session);
// Returns whether any instance has faulted. If so, it fills in `reason`, which may be NULL.
bool session_fault(const Session *session, MoteError *reason);

#endif
