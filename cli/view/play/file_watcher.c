// Noticing that files have been saved.
#include "cli/view/play/file_watcher.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/support/memory.h"

typedef struct Stamp {
    int64_t facts[4];
} Stamp;

static Stamp stamp_of(const char *path) {
    struct stat status;
    if (stat(path, &status) != 0) {
        return (Stamp){{0}};
    }
    return (Stamp){{(int64_t)status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec}};
}

void watch_add(Watch *watch, const List *paths) {
    for (size_t i = 0; i < paths->count; i++) {
        size_t known = 0;
        while (known < watch->paths.count && strcmp(watch->paths.items[known], paths->items[i]) != 0) {
            known++;
        }
        if (known == watch->paths.count) {
            list_add(&watch->paths, paths->items[i]);
            watch->stamps = reallocate(watch->stamps, watch->paths.count, sizeof(Stamp));
            watch->stamps[known] = stamp_of(paths->items[i]);
        }
    }
}

bool watch_poll(Watch *watch) {
    bool was_unsettled = watch->unsettled;
    watch->unsettled = false;
    for (size_t i = 0; i < watch->paths.count; i++) {
        Stamp stamp = stamp_of(watch->paths.items[i]);
        watch->unsettled |= memcmp(&stamp, &watch->stamps[i], sizeof stamp) != 0;
        watch->stamps[i] = stamp;
    }
    return was_unsettled && !watch->unsettled;
}

void watch_release(Watch *watch) {
    list_release(&watch->paths);
    free(watch->stamps);
}
