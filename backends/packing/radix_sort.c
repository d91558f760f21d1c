// A least-significant-digit radix sort. Short inputs use narrow digits, so that clearing and summing the histogram does
// not cost more than moving the items, and the shortest use an insertion sort.
#include "backends/packing/radix_sort.h"

#include <assert.h>
#include <stdbool.h>
#include <string.h>

enum { KEY_SHIFT = 32, WIDE_DIGIT = 11, NARROW_DIGIT = 6, FEW_ITEMS = 512, VERY_FEW_ITEMS = 16 };

static void sort_by_insertion(uint64_t *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        uint64_t item = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1] >> KEY_SHIFT > item >> KEY_SHIFT; at--) {
            items[at] = items[at - 1];
        }
        items[at] = item;
    }
}

static void sort_by_digit(const uint64_t *from, uint64_t *to, size_t count, uint64_t base, uint32_t shift,
                          uint32_t digit_bits) {
    uint32_t offsets[1 << WIDE_DIGIT];
    uint32_t mask = (1U << digit_bits) - 1;
    memset(offsets, 0, (mask + 1) * sizeof *offsets);
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        offsets[((from[i] - base) >> shift) & mask]++;
    }
    for (uint32_t digit = 0, total = 0; digit <= mask; digit++) {
        uint32_t digit_count = offsets[digit];
        offsets[digit] = total;
        total += digit_count;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        to[offsets[((from[i] - base) >> shift) & mask]++] = from[i];
    }
}

uint64_t *mote_radix_sort_bits(uint64_t *items, uint64_t *spare, uint32_t count, uint32_t lowest, uint32_t key_bits) {
    assert(key_bits <= 32);
    if (count <= VERY_FEW_ITEMS) {
        sort_by_insertion(items, count);
        return items;
    }
    uint32_t digit_bits = count < FEW_ITEMS ? NARROW_DIGIT : WIDE_DIGIT;
    for (uint32_t done = 0; done < key_bits; done += digit_bits) {
        sort_by_digit(items, spare, count, (uint64_t)lowest << KEY_SHIFT, KEY_SHIFT + done,
                      key_bits - done < digit_bits ? key_bits - done : digit_bits);
        uint64_t *sorted = spare;
        spare = items;
        items = sorted;
    }
    return items;
}

uint64_t *mote_radix_sort(uint64_t *items, uint64_t *spare, uint32_t count) {
    size_t sorted = 1;
    while (sorted < count && items[sorted - 1] >> KEY_SHIFT <= items[sorted] >> KEY_SHIFT) {
        sorted++;
    }
    if (sorted >= count) {
        return items;
    }
    uint32_t lowest = UINT32_MAX;
    uint32_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t key = (uint32_t)(items[i] >> KEY_SHIFT);
        lowest = key < lowest ? key : lowest;
        highest = key > highest ? key : highest;
    }
    return mote_radix_sort_bits(items, spare, count, lowest, 32 - (uint32_t)__builtin_clz(highest - lowest));
}
