// Grows the block that a queue's chains share.
#include "runtime/storage/fifo.h"

#include "vm/error.h"

// Enough that the chance peaks of a small effect do not make it grow again.
enum { SMALLEST_QUEUE = 32 };

bool mote_queue_grow(MoteQueue *queue, MoteHeap *heap, uint64_t capacity, MoteError *error) {
    if (capacity > INT32_MAX) {
        return mote_fail_memory(error);
    }
    size_t item_size = ((size_t)queue->width + 1) * sizeof *queue->words;
    if (!mote_heap_reserve(heap, &queue->words, mote_max((uint32_t)capacity, SMALLEST_QUEUE), item_size, error)) {
        return false;
    }
    queue->capacity = (uint32_t)mote_min64(mote_block_size(queue->words) / item_size, INT32_MAX);
    return true;
}

void mote_queue_trim(MoteQueue *queue, MoteHeap *heap) {
    if (queue->made == queue->unused.count) {
        mote_release(&heap->allocator, queue->words);
        *queue = (MoteQueue){.width = queue->width};
    }
}
