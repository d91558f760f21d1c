// Heap allocation that exits on failure, and the amount of memory that this process may use.
#ifndef MOTE_CLI_SUPPORT_MEMORY_H
#define MOTE_CLI_SUPPORT_MEMORY_H

#include <stddef.h>

// `allocate` returns zeroed memory for `count` items. `reallocate` resizes `items`, and does not zero what it adds.
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);
__attribute__((returns_nonnull)) void *reallocate(void *items, size_t count, size_t size);
// Returns a terminated copy of the first `length` bytes of `text`, for the caller to free.
char *copy_prefix(const char *text, size_t length);
char *copy_string(const char *text);

// Makes `free` give large blocks back to the system at once.
void return_large_blocks(void);

// Returns the machine's physical memory in bytes, or the limit of `ulimit` or of a container if that is lower.
size_t usable_memory(void);

#endif
