// FIFO queues of small items in host memory, as singly linked lists.
//
// A MoteFifoSet is one block of equally sized items with a free list, which the FIFOs of all instances share, so that
// no instance allocates for itself. Links are item indices, which stay valid when the block grows.
#ifndef MOTE_RUNTIME_STORAGE_FIFO_H
#define MOTE_RUNTIME_STORAGE_FIFO_H

#include "runtime/storage/heap.h"

// All zeros is an empty FIFO. `first` and `last` mean nothing while `count` is 0.
typedef struct MoteFifo {
    uint32_t first;
    uint32_t last;
    uint32_t count;
} MoteFifo;

// Initialise a set as {.width = ...}.
typedef struct MoteFifoSet {
    uint32_t width;  // The number of words in an item.
    uint32_t *words; // Each item is preceded by its link: the index of the next item in its FIFO.
    uint32_t capacity;
    uint32_t high_water; // Items from this index on have never been used.
    MoteFifo unused;     // The free list. Its `last` is not kept up to date.
} MoteFifoSet;

static inline uint32_t *mote_fifo_link(const MoteFifoSet *set, uint32_t item) {
    assert(item < set->high_water);
    return set->words + (size_t)item * (set->width + 1);
}
static inline uint32_t *mote_fifo_item(const MoteFifoSet *set, uint32_t item) { return mote_fifo_link(set, item) + 1; }

// Returns the first item of a FIFO, and advances past it without freeing it. To iterate, pass a copy of the FIFO.
static inline uint32_t *mote_fifo_next(const MoteFifoSet *set, MoteFifo *rest) {
    assert(rest->count > 0);
    uint32_t *link = mote_fifo_link(set, rest->first);
    rest->first = *link;
    rest->count--;
    return link + 1;
}

// Makes the block hold at least `capacity` items in all.
bool mote_fifo_set_grow(MoteFifoSet *set, MoteHeap *heap, uint64_t capacity, MoteError *error);

static inline uint32_t mote_fifo_set_items(const MoteFifoSet *set) { return set->high_water - set->unused.count; }

// Makes sure that `count` more items can be pushed. This invalidates pointers to items.
static inline bool mote_fifo_reserve(MoteFifoSet *set, MoteHeap *heap, uint64_t count, MoteError *error) {
    uint64_t needed = mote_fifo_set_items(set) + count;
    return needed <= set->capacity || mote_fifo_set_grow(set, heap, needed, error);
}

// Appends an item, which must have been reserved, and returns its uninitialised words.
static inline uint32_t *mote_fifo_push(MoteFifoSet *set, MoteFifo *fifo) {
    assert(set->unused.count > 0 || set->high_water < set->capacity);
    uint32_t item = set->unused.first;
    if (set->unused.count > 0) {
        mote_fifo_next(set, &set->unused);
    } else {
        item = set->high_water++;
    }
    *(fifo->count > 0 ? mote_fifo_link(set, fifo->last) : &fifo->first) = item;
    fifo->last = item;
    fifo->count++;
    return mote_fifo_item(set, item);
}

// Frees all items of a FIFO. They keep their words until they are used again.
static inline void mote_fifo_clear(MoteFifoSet *set, MoteFifo *fifo) {
    if (fifo->count > 0) {
        *mote_fifo_link(set, fifo->last) = set->unused.first;
        set->unused.first = fifo->first;
        set->unused.count += fifo->count;
        *fifo = (MoteFifo){0};
    }
}

// Frees the first item of a FIFO.
static inline void mote_fifo_pop(MoteFifoSet *set, MoteFifo *fifo) {
    MoteFifo first = {fifo->first, fifo->first, 1};
    mote_fifo_next(set, fifo);
    mote_fifo_clear(set, &first);
}

// Releases the block if no FIFO has an item in it.
void mote_fifo_set_trim(MoteFifoSet *set, MoteHeap *heap);

// Frees all items at once. The caller resets every FIFO.
static inline void mote_fifo_set_reset(MoteFifoSet *set) {
    set->high_water = 0;
    set->unused = (MoteFifo){0};
}

#endif
