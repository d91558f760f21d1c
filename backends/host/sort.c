// Gives the radix sort the scratch memory of a back end.
#include "backends/host/host.h"

#include "backends/packing/radix_sort.h"

bool mote_sorter_begin(MoteSorter *sorter, MoteHostBackend *host, uint32_t count) {
    if (!mote_reserve(&host->allocator, &host->sort_items, 2 * (size_t)count, sizeof *host->sort_items)) {
        return false;
    }
    *sorter = (MoteSorter){host->sort_items, host->sort_items + count, count};
    return true;
}

void mote_sorter_sort(MoteSorter *sorter, uint32_t key_bits) {
    if (mote_radix_sort_bits(sorter->items, sorter->spare, sorter->count, 0, key_bits) == sorter->spare) {
        *sorter = (MoteSorter){sorter->spare, sorter->items, sorter->count};
    }
}
