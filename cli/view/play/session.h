// A live editing session: a scene and its timeline, with hot reloading when the files of an effect change.
#ifndef MOTE_CLI_VIEW_PLAY_SESSION_H
#define MOTE_CLI_VIEW_PLAY_SESSION_H

#include "cli/view/play/file_watcher.h"
#include "cli/view/play/timeline.h"
#include "cli/view/scene/drawing.h"

// A session holds pointers to its own members, so it must not move after session_begin.
typedef struct Session {
    Scene scene;
    View view;
    Timeline timeline;
    Drawing drawing;
    struct WatchedFile *watched; // One for each of the scene's files.
} Session;

// Starts the scene, and frames the camera on its first few seconds. The caller must have opened `scene` and filled in
// `view`, and an OpenGL context must be current.
void session_begin(Session *session, const BackendChoice *backend);
void session_end(Session *session);

// Reloads each effect one of whose files has been saved, and returns whether it tried any. After a failure the old
// effect keeps playing.
bool session_poll_files(Session *session);
// Returns why the last reload of some effect failed, or NULL.
const char *session_reload_error(const Session *session);
// Restarts from step 0. Parameters keep their current values.
void session_restart(Session *session);
// Returns whether the scene has produced something, all instances finished a while ago, and no --send is still due.
bool session_is_over(const Session *session);

#endif
