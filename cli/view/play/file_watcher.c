// Detects saved files by comparing the results of stat.
#include "cli/view/play/file_watcher.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/support/memory.h"

// A file's inode, size and change time. All are 0 for a missing file.
typedef struct FileStamp {
    int64_t fields[4];
} FileStamp;

static FileStamp stamp_of(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return (FileStamp){{0}};
    }
    return (FileStamp){{(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec}};
}

void file_watcher_add(FileWatcher *watcher, const StringList *paths) {
    for (size_t i = 0; i < paths->count; i++) {
        size_t known = 0;
        while (known < watcher->paths.count && strcmp(watcher->paths.items[known], paths->items[i]) != 0) {
            known++;
        }
        if (known == watcher->paths.count) {
            string_list_append(&watcher->paths, paths->items[i]);
            watcher->stamps = reallocate(watcher->stamps, watcher->paths.count, sizeof(FileStamp));
            watcher->stamps[known] = stamp_of(paths->items[i]);
        }
    }
}

bool file_watcher_poll(FileWatcher *watcher) {
    bool was_pending = watcher->change_pending;
    watcher->change_pending = false;
    for (size_t i = 0; i < watcher->paths.count; i++) {
        FileStamp stamp = stamp_of(watcher->paths.items[i]);
        watcher->change_pending |= memcmp(&stamp, &watcher->stamps[i], sizeof stamp) != 0;
        watcher->stamps[i] = stamp;
    }
    return was_pending && !watcher->change_pending;
}

void file_watcher_release(FileWatcher *watcher) {
    string_list_release(&watcher->paths);
    free(watcher->stamps);
}
