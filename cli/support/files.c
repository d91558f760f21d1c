// Reads whole files, and replaces files atomically.
//
// A replacement is written to a temporary file in the target's folder, synced to disk and renamed over the target. A
// reader therefore sees the old contents or the new, even after a crash or with a full disk.
#include "cli/support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/support/memory.h"
#include "cli/support/report.h"

enum { MAX_LINKS = 40 };

// Returns the reason for a failure, or NULL on success.
static const char *read_all(int file, FileContents *contents) {
    struct stat status;
    if (fstat(file, &status) != 0) {
        return strerror(errno);
    }
    if (!S_ISREG(status.st_mode)) {
        return S_ISDIR(status.st_mode) ? "it is a folder" : "it is not a regular file";
    }
    size_t size = (size_t)status.st_size;
    contents->data = reallocate(NULL, size, 1);
    for (ssize_t got = 1; got > 0 && contents->size < size; contents->size += (size_t)got) {
        got = read(file, contents->data + contents->size, size - contents->size);
        if (got < 0) {
            return strerror(errno);
        }
    }
    return NULL;
}

uint64_t file_size(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
}

bool read_file(const char *path, FileContents *contents, MoteError *error) {
    *contents = (FileContents){0};
    int file = open(path, O_RDONLY | O_NONBLOCK); // Without O_NONBLOCK, opening a pipe would wait for a writer.
    const char *reason = file < 0 ? strerror(errno) : read_all(file, contents);
    if (reason) {
        error->status = MOTE_ERROR_ARGUMENT;
        snprintf(error->message, sizeof error->message, "%s", reason);
        free(contents->data);
        *contents = (FileContents){0};
    }
    if (file >= 0) {
        close(file);
    }
    return !reason;
}

static _Noreturn void fail_to_write(const char *path, int reason) {
    fail("cannot write '%s': %s", path, strerror(reason));
}

const char *file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_beside(const char *path, const char *name) {
    int folder_length = name[0] != '/' ? (int)(file_name(path) - path) : 0;
    size_t size = (size_t)folder_length + strlen(name) + 1;
    char *joined = allocate(size, 1);
    snprintf(joined, size, "%.*s%s", folder_length, path, name);
    return joined;
}

// Follows symbolic links from `path`. Unlike realpath, this works when the target does not exist yet. The caller frees
// the result.
static char *follow_links(const char *path) {
    char *target = copy_string(path);
    for (int i = 0; i < MAX_LINKS; i++) {
        char link[PATH_MAX] = "";
        if (readlink(target, link, sizeof link - 1) < 0) {
            return target;
        }
        char *next = path_beside(target, link);
        free(target);
        target = next;
    }
    fail_to_write(path, ELOOP);
}

bool is_standard_output(const char *path) { return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0; }

void require_replaceable(const char *path) {
    if (is_standard_output(path)) {
        return;
    }
    struct stat status;
    if (stat(path, &status) == 0) {
        if (S_ISDIR(status.st_mode) || access(path, W_OK) != 0) {
            fail_to_write(path, S_ISDIR(status.st_mode) ? EISDIR : errno);
        }
        if (!S_ISREG(status.st_mode)) {
            return;
        }
    }
    char *target = follow_links(path);
    char *folder = path_beside(target, ".");
    if (access(folder, W_OK | X_OK) != 0) {
        fail_to_write(path, errno);
    }
    free(folder);
    free(target);
}

// Writes `data` and closes `file`. Returns 0 or an errno value.
static int write_and_close(int file, const char *data, size_t size, bool to_disk) {
    int reason = 0;
    for (size_t done = 0; done < size && reason == 0;) {
        ssize_t written = write(file, data + done, size - done);
        reason = written < 0 ? errno : 0;
        done += (size_t)written;
    }
    // Without fsync, a power cut could keep the rename and lose the contents. EINVAL means that the file system does
    // not support fsync.
    if (reason == 0 && to_disk && fsync(file) != 0 && errno != EINVAL) {
        reason = errno;
    }
    return close(file) != 0 && reason == 0 ? errno : reason;
}

// Returns the permissions of a newly created file. The umask can be read only by setting it.
static mode_t new_file_mode(void) {
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

// Replaces `target` through a temporary file. Returns 0 or an errno value.
static int write_and_rename(const char *target, mode_t mode, const void *data, size_t size) {
    // Signals are blocked while the temporary file exists, so that an interruption cannot leave it behind.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);

    char *temporary = path_beside(target, ".mote-XXXXXX");
    int file = mkstemp(temporary);
    int reason = errno;
    if (file >= 0) {
        fchmod(file, mode); // A failure is ignored, since some file systems have no permissions.
        reason = write_and_close(file, data, size, true);
        if (reason == 0 && rename(temporary, target) != 0) {
            reason = errno;
        }
        if (reason != 0) {
            unlink(temporary);
        }
    }
    free(temporary);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return reason;
}

void replace_file(const char *path, const void *data, size_t size) {
    if (is_standard_output(path)) {
        fwrite(data, 1, size, stdout);
        flush_output();
        return;
    }
    require_replaceable(path);
    struct stat status;
    bool exists = stat(path, &status) == 0;
    int reason = 0;
    if (exists && !S_ISREG(status.st_mode)) {
        int file = open(path, O_WRONLY);
        reason = file < 0 ? errno : write_and_close(file, data, size, false);
    } else {
        char *target = follow_links(path);
        reason = write_and_rename(target, exists ? status.st_mode & 0777 : new_file_mode(), data, size);
        free(target);
    }
    if (reason != 0) {
        fail_to_write(path, reason);
    }
}

// Finds the absolute path of the folder that holds `path`. The result ends in a slash.
static bool resolve_folder(const char *path, char folder[PATH_MAX + 1]) {
    char *given = path_beside(is_standard_output(path) ? "" : path, ".");
    bool found = realpath(given, folder) != NULL;
    free(given);
    if (found && folder[1] != '\0') {
        memcpy(folder + strlen(folder), "/", 2);
    }
    return found;
}

char *relative_folder(const char *path, const char *base) {
    char from[PATH_MAX + 1];
    char to[PATH_MAX + 1];
    if (!resolve_folder(base, from) || !resolve_folder(path, to)) {
        return NULL;
    }
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++) {
        shared = from[i] == '/' ? i + 1 : shared;
    }
    char *folder = allocate(3 * strlen(from) + strlen(to) + 1, 1);
    char *end = folder;
    for (const char *slash = from + shared; (slash = strchr(slash, '/')) != NULL; slash++) {
        end = stpcpy(end, "../");
    }
    memcpy(end, to + shared, strlen(to + shared) + 1);
    return folder;
}

bool is_same_file(const char *a, const char *b) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}
