// Lists of small items in host memory. All instances chain theirs through one block, so none allocates for itself.
#ifndef MOTE_RUNTIME_STORAGE_FIFO_H
#define MOTE_RUNTIME_STORAGE_FIFO_H

#include "runtime/storage/heap.h"

// Items in the order in which they were added. All zeros is empty.
typedef struct MoteChain {
    uint32_t first;
    uint32_t last;
    uint32_t count;
} MoteChain;

// Starts as {.width = ...}.
typedef struct MoteQueue {
    uint32_t width;  // The words of an item.
    uint32_t *words; // Each item follows the number of the next one in its chain.
    uint32_t capacity;
    uint32_t made; // Items from here on have never been used.
    MoteChain unused;
} MoteQueue;

static inline uint32_t *mote_queue_link(const MoteQueue *queue, uint32_t item) {
    return queue->words + (size_t)item * (queue->width + 1);
}
static inline uint32_t *mote_queue_item(const MoteQueue *queue, uint32_t item) {
    return mote_queue_link(queue, item) + 1;
}

// Returns the first item of a chain that is not empty, and steps past it. To walk a chain, pass a copy.
static inline uint32_t *mote_queue_next(const MoteQueue *queue, MoteChain *rest) {
    uint32_t *link = mote_queue_link(queue, rest->first);
    rest->first = *link;
    rest->count--;
    return link + 1;
}

bool mote_queue_grow(MoteQueue *queue, MoteHeap *heap, uint64_t capacity, MoteError *error);

// Makes room for `count` more items. Pointers to items do not survive it.
static inline bool mote_queue_reserve(MoteQueue *queue, MoteHeap *heap, uint64_t count, MoteError *error) {
    uint64_t needed = queue->made - queue->unused.count + count;
    return needed <= queue->capacity || mote_queue_grow(queue, heap, needed, error);
}

// Adds an item, for which room was reserved, to the end of a chain. Its words hold anything.
static inline uint32_t *mote_queue_push(MoteQueue *queue, MoteChain *chain) {
    uint32_t item = queue->unused.first;
    if (queue->unused.count > 0) {
        mote_queue_next(queue, &queue->unused);
    } else {
        item = queue->made++;
    }
    *(chain->count > 0 ? mote_queue_link(queue, chain->last) : &chain->first) = item;
    chain->last = item;
    chain->count++;
    return mote_queue_item(queue, item);
}

// Empties a chain. Its items keep their words until they are used again.
static inline void mote_queue_drop(MoteQueue *queue, MoteChain *chain) {
    if (chain->count > 0) {
        *mote_queue_link(queue, chain->last) = queue->unused.first;
        queue->unused.first = chain->first;
        queue->unused.count += chain->count;
        *chain = (MoteChain){0};
    }
}

// Releases the block if no chain has an item in it.
void mote_queue_trim(MoteQueue *queue, MoteHeap *heap);

// Forgets every chain.
static inline void mote_queue_clear(MoteQueue *queue) {
    queue->made = 0;
    queue->unused = (MoteChain){0};
}

#endif
