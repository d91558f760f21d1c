// Resolves paths, reads files, and decodes source text.
#include <assert.h>
#include <errno.h>
#include <stdio.h>

#include "compiler/base/compiler.h"
#include "vm/limits.h"

enum { MAX_FILE_SIZE = 1 << 30, FIRST_READ_SIZE = 1 << 14 };

// Paths

static bool is_separator(char letter) { return letter == '/' || letter == '\\'; }

static bool is_absolute(const char *path) { return is_separator(path[0]) || (path[0] && path[1] == ':'); }

const char *mote_base_name(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && !is_separator(name[-1])) {
        name--;
    }
    return name;
}

bool mote_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && mote_equals_lower(dot, strlen(dot), extension);
}

// Removes "." and resolves ".." in place, so that a file has one path however it is reached, and is imported once.
static void normalize_path(char *path) {
    char *root = path + strspn(path, "/");
    char *end = root;
    for (const char *part = root; *part;) {
        size_t size = strcspn(part, "/\\");
        const char *next = part + size + (part[size] != '\0');
        bool is_parent = size == 2 && memcmp(part, "..", 2) == 0;
        if (is_parent && end > root) {
            for (end--; end > root && end[-1] != '/';) {
                end--;
            }
        } else if (size > 1 || (size == 1 && *part != '.')) {
            bool is_folder = part[size] != '\0';
            memmove(end, part, size);
            end += size;
            if (is_folder) {
                *end++ = '/';
            }
            root = is_parent ? end : root;
        }
        part = next;
    }
    *end = '\0';
}

const char *mote_resolve_path(Compiler *compiler, const SourceFile *file, const char *name) {
    int folder_size = is_absolute(name) ? 0 : (int)(mote_base_name(file->path) - file->path);
    char *path = mote_format(&compiler->heap, "%.*s%s", folder_size, file->path, name);
    normalize_path(path);
    return *path ? path : ".";
}

const char *mote_rebase_path(Compiler *compiler, const char *source_folder, const SourceFile *file, const char *name) {
    const char *base = file->importer
                           ? mote_rebase_path(compiler, source_folder, file->importer, file->imported_as)
                           : mote_format(&compiler->heap, "%s/", source_folder && *source_folder ? source_folder : ".");
    return mote_resolve_path(compiler, &(SourceFile){.path = base}, name);
}

const char *mote_relative_path(Compiler *compiler, const char *folder, const char *path) {
    char *from = mote_format(&compiler->heap, "%s%s", folder, *mote_base_name(folder) ? "/" : "");
    normalize_path(from);
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == path[i]; i++) {
        shared = from[i] == '/' ? i + 1 : shared;
    }
    if (is_absolute(from + shared) || is_absolute(path + shared) || strncmp(from + shared, "../", 3) == 0) {
        return is_absolute(path) ? path : NULL;
    }
    path += shared;
    for (const char *slash = from + shared; (slash = strchr(slash, '/')) != NULL; slash++) {
        path = mote_format(&compiler->heap, "../%s", path);
    }
    return path;
}

// Reading

// Returns a capacity that the whole stream will probably fit in, with a byte to spare. A pipe cannot tell its size.
static size_t first_capacity(FILE *stream) {
    long size = fseek(stream, 0, SEEK_END) == 0 ? ftell(stream) : 0;
    rewind(stream);
    return size > 0 && size < MAX_FILE_SIZE ? (size_t)size + 1 : FIRST_READ_SIZE;
}

// read_stream and read_from_host allocate from the arena directly, because a longjmp would leave the file open.
static char *read_stream(MoteArena *arena, FILE *stream, size_t *size, MoteError *error) {
    char *bytes = NULL;
    *size = 0;
    for (size_t capacity = first_capacity(stream); capacity <= MAX_FILE_SIZE; capacity *= 2) {
        char *larger = mote_arena_allocate(arena, capacity, 1);
        if (!larger) {
            return mote_fail_memory_null(error);
        }
        bytes = bytes ? memcpy(larger, bytes, *size) : larger;
        *size += fread(bytes + *size, 1, capacity - *size, stream);
        if (ferror(stream)) {
            mote_fail(error, MOTE_ERROR_SOURCE, "%s", strerror(errno));
            return NULL;
        }
        if (*size < capacity) {
            return bytes;
        }
    }
    mote_fail(error, MOTE_ERROR_SOURCE, "it is larger than the limit of 1 GiB");
    return NULL;
}

static char *read_from_host(MoteArena *arena, const MoteFiles *files, const char *path, size_t *size,
                            MoteError *error) {
    const void *contents = NULL;
    if (!files->open(files->context, path, &contents, size, error)) {
        return NULL;
    }
    char *bytes = mote_arena_allocate(arena, *size + 1, 1);
    if (!bytes) {
        mote_fail_memory(error);
    } else if (*size > 0) {
        memcpy(bytes, contents, *size);
    }
    if (files->close) {
        files->close(files->context, contents, *size);
    }
    return bytes;
}

const char *mote_read_file(Compiler *compiler, Heap *heap, const char *path, size_t *size, MoteError *error) {
    MoteArena *arena = &heap->arena;
    const char *bytes = NULL;
    mote_fail(error, MOTE_ERROR_SOURCE, "the host refused it");
    FILE *stream = compiler->desc.files.open ? NULL : fopen(path, "rb");
    if (compiler->desc.files.open) {
        bytes = read_from_host(arena, &compiler->desc.files, path, size, error);
    } else if (stream) {
        bytes = read_stream(arena, stream, size, error);
        (void)fclose(stream);
    } else {
        mote_fail(error, MOTE_ERROR_SOURCE, "%s", strerror(errno));
    }
    if (!bytes && error->status == MOTE_ERROR_MEMORY) {
        longjmp(compiler->escape, ESCAPE_MEMORY);
    }
    return bytes;
}

// Encodings

static char *encode_utf8(char *text, uint32_t code) {
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    uint32_t continuations = (uint32_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *text++ = (char)(leads[continuations] | code >> (6 * continuations));
    while (continuations-- > 0) {
        *text++ = (char)(0x80U | (code >> (6 * continuations) & 0x3fU));
    }
    return text;
}

// `bytes` must begin with a byte-order mark.
static void decode_utf16(Heap *heap, SourceFile *file, const uint8_t *bytes, size_t size) {
    assert(size >= 2);
    size_t high = bytes[0] == 0xff;
    char *text = mote_new(heap, size / 2 * 3 + 1);
    file->text = text;
    for (size_t at = 2; at + 1 < size; at += 2) {
        uint32_t code = (uint32_t)bytes[at + high] << 8U | bytes[at + 1 - high];
        if (code >> 10U == 0xd800U >> 10U && at + 3 < size) {
            at += 2;
            code = 0x10000 + ((code & 0x3ffU) << 10U | (bytes[at + high] & 3U) << 8U | bytes[at + 1 - high]);
        }
        text = encode_utf8(text, code);
    }
    file->size = (uint32_t)(text - file->text);
}

const char *mote_storable_name(Heap *heap, const char *text) {
    char *name = mote_format(heap, "%.*s", MOTE_MAX_NAME, text);
    for (char *letter = name; *letter; letter++) {
        if ((unsigned char)*letter < ' ' || *letter == 0x7f) {
            *letter = '?';
        }
    }
    return name;
}

SourceFile *mote_add_source(Compiler *compiler, const char *path, const void *bytes, size_t size) {
    SourceFile *file = mote_new(&compiler->heap, sizeof *file);
    *file = (SourceFile){.path = path,
                         .name = mote_storable_name(&compiler->heap, mote_base_name(path)),
                         .text = "",
                         .order = compiler->file_count++};
    if (size > MAX_FILE_SIZE) {
        mote_fatal_at(compiler, (SourceLocation){.file = file, .line = 1},
                      "the file is larger than the limit of 1 GiB");
    }
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0)) {
        decode_utf16(&compiler->heap, file, bytes, size);
    } else {
        size_t bom_size = size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
        file->text = mote_copy(&compiler->heap, (const char *)bytes + bom_size, size - bom_size);
        file->size = (uint32_t)(size - bom_size);
    }
    return file;
}
