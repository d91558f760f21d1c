// Sorts keys without allocating memory, which qsort may do.
#ifndef MOTE_RUNTIME_STORAGE_SORT_H
#define MOTE_RUNTIME_STORAGE_SORT_H

#include <stddef.h>
#include <stdint.h>

// Sorts into ascending order. `scratch` must have space for `count` keys.
void mote_sort_keys(uint64_t *keys, size_t count, uint64_t *scratch);

#endif
