// Lists of small items in host memory. All instances chain theirs through one block, so none allocates for itself.
#ifndef MOTE_RUNTIME_STORAGE_FIFO_H
#define MOTE_RUNTIME_STORAGE_FIFO_H

#include "runtime/storage/heap.h"

// Items in the order in which they were added. All zeros is empty.
typedef struct MoteFifo {
    uint32_t first;
    uint32_t last;
    uint32_t count;
} MoteFifo;

// Starts as {.width = ...}.
typedef struct MoteFifoSet {
    uint32_t width;  // The words of an item.
    uint32_t *words; // Each item follows the number of the next one in its chain.
    uint32_t capacity;
    uint32_t high_water; // Items from here on have never been used.
    MoteFifo unused;
} MoteFifoSet;

static inline uint32_t *mote_fifo_link(const MoteFifoSet *set, uint32_t item) {
    return set->words + (size_t)item * (set->width + 1);
}
static inline uint32_t *mote_fifo_item(const MoteFifoSet *set, uint32_t item) { return mote_fifo_link(set, item) + 1; }

// Returns the first item of a chain that is not empty, and steps past it. To walk a chain, pass a copy.
static inline uint32_t *mote_fifo_next(const MoteFifoSet *set, MoteFifo *rest) {
    uint32_t *link = mote_fifo_link(set, rest->first);
    rest->first = *link;
    rest->count--;
    return link + 1;
}

bool mote_fifo_set_grow(MoteFifoSet *set, MoteHeap *heap, uint64_t capacity, MoteError *error);

// Makes room for `count` more items. Pointers to items do not survive it.
static inline bool mote_fifo_reserve(MoteFifoSet *set, MoteHeap *heap, uint64_t count, MoteError *error) {
    uint64_t needed = set->high_water - set->unused.count + count;
    return needed <= set->capacity || mote_fifo_set_grow(set, heap, needed, error);
}

// Adds an item, for which room was reserved, to the end of a chain. Its words hold anything.
static inline uint32_t *mote_fifo_push(MoteFifoSet *set, MoteFifo *fifo) {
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

// Empties a chain. Its items keep their words until they are used again.
static inline void mote_fifo_clear(MoteFifoSet *set, MoteFifo *fifo) {
    if (fifo->count > 0) {
        *mote_fifo_link(set, fifo->last) = set->unused.first;
        set->unused.first = fifo->first;
        set->unused.count += fifo->count;
        *fifo = (MoteFifo){0};
    }
}

// Releases the block if no chain has an item in it.
void mote_fifo_set_trim(MoteFifoSet *set, MoteHeap *heap);

// Forgets every chain.
static inline void mote_fifo_set_reset(MoteFifoSet *set) {
    set->high_water = 0;
    set->unused = (MoteFifo){0};
}

#endif
