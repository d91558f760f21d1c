// Stable sorts of items that have a key in their high 32 bits, and any payload in their low 32 bits.
//
// `spare` is a second array of `count` items. Both functions return whichever array holds the result.
#ifndef MOTE_BACKENDS_PACKING_RADIX_SORT_H
#define MOTE_BACKENDS_PACKING_RADIX_SORT_H

#include <stddef.h>
#include <stdint.h>

// Every key, less `lowest`, must fit in `key_bits` bits.
uint64_t *mote_radix_sort_bits(uint64_t *items, uint64_t *spare, uint32_t count, uint32_t lowest, uint32_t key_bits);
// Takes any keys. It covers only their span, and does nothing if they are in order already.
uint64_t *mote_radix_sort(uint64_t *items, uint64_t *spare, uint32_t count);

#endif
