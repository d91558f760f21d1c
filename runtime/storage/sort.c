// Natural merge sort. Each pass merges pairs of the ascending runs that it finds, so r runs take log2(r) passes.
#include "runtime/storage/sort.h"

#include <string.h>

static size_t end_of_run(const uint64_t *keys, size_t start, size_t count) {
    size_t end = start < count ? start + 1 : count;
    while (end < count && keys[end - 1] <= keys[end]) {
        end++;
    }
    return end;
}

static void merge(const uint64_t *from, size_t start, size_t middle, size_t end, uint64_t *to) {
    for (size_t i = start, left = start, right = middle; i < end; i++) {
        to[i] = right == end || (left < middle && from[left] <= from[right]) ? from[left++] : from[right++];
    }
}

void mote_sort_keys(uint64_t *keys, size_t count, uint64_t *scratch) {
    uint64_t *from = keys;
    uint64_t *to = scratch;
    while (end_of_run(from, 0, count) < count) {
        for (size_t start = 0, end = 0; start < count; start = end) {
            size_t middle = end_of_run(from, start, count);
            end = end_of_run(from, middle, count);
            merge(from, start, middle, end, to);
        }
        uint64_t *merged = to;
        to = from;
        from = merged;
    }
    if (from != keys) {
        memcpy(keys, from, count * sizeof *keys);
    }
}
