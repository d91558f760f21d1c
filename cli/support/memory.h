// How much memory the system lets this process have.
#ifndef MOTE_CLI_SUPPORT_MEMORY_H
#define MOTE_CLI_SUPPORT_MEMORY_H

#include <stddef.h>

// Zeroed memory for `count` items, or more room for them. Both fail rather than return NULL.
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) void *reallocate(void *items, size_t count, size_t size);
// The first `length` bytes of `text`, for the caller to free.
char *copy_prefix(const char *text, size_t length);
char *copy_string(const char *text);

// Bytes: the machine's memory, or less under `ulimit` or in a container.
size_t usable_memory(void);

#endif
