// Reads whole files, and replaces files atomically.
#ifndef MOTE_CLI_SUPPORT_FILES_H
#define MOTE_CLI_SUPPORT_FILES_H

#include "mote/base.h"

typedef struct FileContents {
    char *data; // The caller frees the bytes, which have no terminator.
    size_t size;
} FileContents;

// Reads a regular file. On failure, the error's message gives the reason without the path.
bool read_file(const char *path, FileContents *contents, MoteError *error);
// Returns the size of a file in bytes, or 0 if that cannot be found.
uint64_t file_size(const char *path);

// Fails if replace_file would lack the folder or the permission. Call this before long work whose result would be lost.
void require_replaceable(const char *path);
// Replaces the file at `path`, or fails and leaves the old file. A symbolic link is followed, and the old file's
// permissions are kept. The path "-" means standard output, which is written to directly, as is a device or a pipe.
void replace_file(const char *path, const void *data, size_t size);

// Returns the part of `path` after its last slash.
const char *file_name(const char *path);
// Resolves `name` against the folder that holds `path`. The caller frees the result.
char *path_beside(const char *path, const char *name);

bool is_standard_output(const char *path);
// Returns the relative path from the folder of the file `base` to the folder of the file `path`, for the caller to
// free. Returns NULL if either folder does not exist. Standard output counts as a file in the working folder.
char *relative_folder(const char *path, const char *base);

// Returns whether both paths exist and lead to the same file.
bool is_same_file(const char *a, const char *b);
// Returns whether `path` ends in `extension`, such as ".mote", ignoring case.
bool has_extension(const char *path, const char *extension);

#endif
