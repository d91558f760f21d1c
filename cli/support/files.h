// Reading whole files, and replacing them whole or not at all.
#ifndef MOTE_CLI_SUPPORT_FILES_H
#define MOTE_CLI_SUPPORT_FILES_H

#include "mote/base.h"

typedef struct FileContents {
    char *data; // For the caller to free.
    size_t size;
} FileContents;

// On failure the message is the reason alone, without the path.
bool read_file(const char *path, FileContents *contents, MoteError *error);

// Fails now if replace_file would fail for want of a folder or of permission, so that no long run is in vain.
void require_replaceable(const char *path);
// Writes a new file beside the old one, and renames it when it is whole. A link is followed, and the old file's
// permissions stay. "-" is standard output; it, a device or a pipe is simply written to.
void replace_file(const char *path, const void *data, size_t size);

bool is_standard_output(const char *path);
// The path from the folder that holds `base` to the one that holds `path`, for the caller to free. NULL if either is
// not there. Standard output is in the working folder.
char *relative_folder(const char *path, const char *base);

// Whether both exist and are one file, by whatever names.
bool is_same_file(const char *a, const char *b);
// Whether `path` ends in `extension`, such as ".mote", in any case.
bool has_extension(const char *path, const char *extension);

#endif
