// Counts a world's memory, on the host and in its back end, against the host's limit.
#ifndef MOTE_RUNTIME_STORAGE_HEAP_H
#define MOTE_RUNTIME_STORAGE_HEAP_H

#include <assert.h>

#include "vm/backend.h"
#include "vm/error.h"

typedef struct MoteHeap {
    // This allocator counts, and refuses what would pass the limit. It points at the heap, so the heap must not move.
    MoteAllocator allocator;
    // This is the host's allocator. Memory that only some back ends need comes from it, so that an instance reaches the
    // limit in the same step on every back end.
    MoteAllocator uncounted;
    size_t used;
    size_t limit;
    bool refused; // The last allocation failed because of the limit.
    // Jobs are running, which may not call the host's allocator. Every allocation fails, and leaves the heap as it is.
    bool is_closed;
    bool has_lost_rows; // A span of some pool is marked as lost.
} MoteHeap;

// A `limit` of 0 means none.
void mote_heap_init(MoteHeap *heap, const MoteAllocator *allocator, size_t limit);

// Reports why the last allocation failed, and returns false.
bool mote_heap_fail(const MoteHeap *heap, MoteError *error);
bool mote_heap_fail_limit(const MoteHeap *heap, MoteError *error);

// These are mote_reserve and mote_reserve_ahead, with an error on failure.
bool mote_heap_reserve(MoteHeap *heap, void *pointer, size_t count, size_t size, MoteError *error);
bool mote_heap_reserve_ahead(MoteHeap *heap, void *pointer, size_t count, size_t size, MoteError *error);

static inline uint64_t mote_heap_words_left(const MoteHeap *heap) {
    return (heap->limit - heap->used) / sizeof(uint32_t);
}

MoteBuffer *mote_heap_create_buffer(MoteHeap *heap, MoteBackend *backend, uint64_t words, MoteError *error);
// `buffer` may be NULL, with 0 words.
void mote_heap_destroy_buffer(MoteHeap *heap, MoteBackend *backend, MoteBuffer *buffer, uint64_t words);

// Returns a stride for columns of `rows`. It is an odd number of cache lines, so that the columns do not compete for
// the same cache sets. Long columns are five lines past a multiple of 4 KiB, which keeps any twelve neighbours far
// apart within a page. The processor would otherwise take a load from one for a recent store to another, and make it
// wait.
static inline uint64_t mote_stride_for(uint64_t rows) {
    enum { PAGE_ROWS = 1024, OFFSET_ROWS = 5 * MOTE_ROW_ALIGNMENT, LONG_ROWS = 8 * PAGE_ROWS };
    return rows < LONG_ROWS ? mote_align_rows(rows) | MOTE_ROW_ALIGNMENT
                            : (rows - OFFSET_ROWS + PAGE_ROWS - 1) / PAGE_ROWS * PAGE_ROWS + OFFSET_ROWS;
}

static inline uint64_t mote_min64(uint64_t a, uint64_t b) { return a < b ? a : b; }
static inline uint32_t mote_min(uint32_t a, uint32_t b) { return a < b ? a : b; }
static inline uint32_t mote_max(uint32_t a, uint32_t b) { return a > b ? a : b; }

#endif
