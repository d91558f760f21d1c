// Grows and releases the block that a set of FIFOs shares.
#include "runtime/storage/fifo.h"

// A block has at least this many items, so that the random peaks of a small effect do not make it grow again.
enum { MIN_ITEMS = 32 };

bool mote_fifo_set_grow(MoteFifoSet *set, MoteHeap *heap, uint64_t capacity, MoteError *error) {
    if (capacity > INT32_MAX) {
        return mote_fail_memory(error);
    }
    size_t item_size = ((size_t)set->width + 1) * sizeof *set->words;
    if (!mote_heap_reserve(heap, &set->words, mote_max((uint32_t)capacity, MIN_ITEMS), item_size, error)) {
        return false;
    }
    set->capacity = (uint32_t)mote_min64(mote_block_size(set->words) / item_size, INT32_MAX);
    return true;
}

void mote_fifo_set_trim(MoteFifoSet *set, MoteHeap *heap) {
    if (mote_fifo_set_items(set) == 0) {
        mote_release(&heap->allocator, set->words);
        *set = (MoteFifoSet){.width = set->width};
    }
}
