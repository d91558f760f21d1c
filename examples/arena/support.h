// Errors and files. The arena gives up at the first failure.
#ifndef ARENA_SUPPORT_H
#define ARENA_SUPPORT_H

#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// Prints the reason and exits, unless `succeeded`.
void check(bool succeeded, const char *reason);
// Returns zeroed memory, for free().
void *allocate_zeroed(size_t size);
// Returns one of the game's files with a zero after it, for SDL_free(). `size` may be NULL.
char *load_file(const char *name, size_t *size);

#endif
