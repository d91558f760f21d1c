// Noticing that files have been saved. It compares what the file system says of them, so it works on any, and with
// editors that put a new file in the place of the old.
#ifndef MOTE_CLI_VIEW_PLAY_FILE_WATCHER_H
#define MOTE_CLI_VIEW_PLAY_FILE_WATCHER_H

#include <stdbool.h>

#include "cli/support/string_list.h"

// Starts as all zeros.
typedef struct FileWatcher {
    StringList paths;
    struct FileStamp *stamps; // As they were last seen.
    bool change_pending;      // One of them had changed by then.
} FileWatcher;

// Adds those that are not watched yet. They need not exist.
void file_watcher_add(FileWatcher *watcher, const StringList *paths);
// True once after a change, when a later call finds no more: a file that is still being written is left alone.
bool file_watcher_poll(FileWatcher *watcher);
void file_watcher_release(FileWatcher *watcher);

#endif
