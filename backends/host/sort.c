// A stable least-significant-digit radix sort in host memory. Short inputs use narrow digits, so that clearing and
// summing the histogram does not cost more than moving the items.
#include "backends/host/host.h"

#include <assert.h>

enum { KEY_SHIFT = 32, WIDE_DIGIT = 11, NARROW_DIGIT = 6, FEW_ITEMS = 512 };

static void sort_by_digit(MoteSorter *sorter, uint32_t shift, uint32_t digit_bits) {
    uint32_t offsets[1 << WIDE_DIGIT];
    uint32_t mask = (1U << digit_bits) - 1;
    memset(offsets, 0, (mask + 1) * sizeof *offsets);
    uint64_t *items = sorter->items;
    uint64_t *spare = sorter->spare;
    size_t count = sorter->count;
    for (size_t i = 0; i < count; i++) {
        offsets[(items[i] >> shift) & mask]++;
    }
    for (uint32_t digit = 0, total = 0; digit <= mask; digit++) {
        uint32_t digit_count = offsets[digit];
        offsets[digit] = total;
        total += digit_count;
    }
    for (size_t i = 0; i < count; i++) {
        spare[offsets[(items[i] >> shift) & mask]++] = items[i];
    }
    sorter->items = spare;
    sorter->spare = items;
}

bool mote_sorter_begin(MoteSorter *sorter, MoteHostBackend *host, uint32_t count) {
    if (!mote_reserve(&host->allocator, &host->sort_items, 2 * (size_t)count, sizeof *host->sort_items)) {
        return false;
    }
    *sorter = (MoteSorter){host->sort_items, host->sort_items + count, count};
    return true;
}

void mote_sorter_sort(MoteSorter *sorter, uint32_t key_bits) {
    assert(key_bits <= 32);
    uint32_t digit_bits = sorter->count < FEW_ITEMS ? NARROW_DIGIT : WIDE_DIGIT;
    for (uint32_t done = 0; done < key_bits; done += digit_bits) {
        sort_by_digit(sorter, KEY_SHIFT + done, digit_bits);
    }
}
