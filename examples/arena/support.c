// Errors and files.
#include "support.h"

#include <SDL.h>
#include <stdio.h>
#include <stdlib.h>

void check(bool succeeded, const char *reason) {
    if (!succeeded) {
        fprintf(stderr, "arena: %s\n", reason);
        exit(EXIT_FAILURE);
    }
}

void *allocate_zeroed(size_t size) {
    void *memory = calloc(1, size);
    check(memory != NULL, "out of memory");
    return memory;
}

char *load_file(const char *name, size_t *size) {
    char path[sizeof ARENA_DATA + 64];
    snprintf(path, sizeof path, "%s%s", ARENA_DATA, name);
    char *bytes = SDL_LoadFile(path, size);
    check(bytes != NULL, SDL_GetError());
    return bytes;
}
