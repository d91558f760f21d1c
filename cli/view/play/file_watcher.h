// Detects saved files by polling their status. Polling works on any file system, and with editors that save by
// replacing the file.
#ifndef MOTE_CLI_VIEW_PLAY_FILE_WATCHER_H
#define MOTE_CLI_VIEW_PLAY_FILE_WATCHER_H

#include <stdbool.h>

#include "cli/support/string_list.h"

// A zeroed watcher watches nothing.
typedef struct FileWatcher {
    StringList paths;
    struct FileStamp *stamps; // The status of each file at the last poll.
    bool change_pending;      // The last poll found a change, which has not been reported yet.
} FileWatcher;

// Adds the paths that are not watched yet. The files need not exist.
void file_watcher_add(FileWatcher *watcher, const StringList *paths);
// Returns true once for each burst of changes, at the first poll that finds no further change. This debouncing leaves a
// file alone while it is still being written.
bool file_watcher_poll(FileWatcher *watcher);
void file_watcher_release(FileWatcher *watcher);

#endif
