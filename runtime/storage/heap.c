// Counts a world's memory against the host's limit.
#include "runtime/storage/heap.h"

static void *allocate_counted(void *context, size_t size, size_t alignment) {
    MoteHeap *heap = context;
    if (heap->is_closed) {
        return NULL;
    }
    heap->refused = size > heap->limit - heap->used;
    void *memory = heap->refused ? NULL : heap->uncounted.allocate(heap->uncounted.context, size, alignment);
    heap->used += memory ? size : 0;
    return memory;
}

static void release_counted(void *context, void *memory, size_t size) {
    MoteHeap *heap = context;
    assert(size <= heap->used && !heap->is_closed);
    heap->used -= size;
    heap->uncounted.release(heap->uncounted.context, memory, size);
}

void mote_heap_init(MoteHeap *heap, const MoteAllocator *allocator, size_t limit) {
    *heap = (MoteHeap){.allocator = {allocate_counted, release_counted, heap},
                       .uncounted = mote_allocator_or_default(allocator),
                       .limit = limit > 0 ? limit : SIZE_MAX};
}

bool mote_heap_fail_limit(const MoteHeap *heap, MoteError *error) {
    return mote_fail(error, MOTE_ERROR_LIMIT, "the world would pass its memory limit of %zu bytes", heap->limit);
}

bool mote_heap_fail(const MoteHeap *heap, MoteError *error) {
    return heap->refused ? mote_heap_fail_limit(heap, error) : mote_fail_memory(error);
}

bool mote_heap_reserve(MoteHeap *heap, void *pointer, size_t count, size_t size, MoteError *error) {
    return mote_reserve(&heap->allocator, pointer, count, size) || mote_heap_fail(heap, error);
}

bool mote_heap_reserve_ahead(MoteHeap *heap, void *pointer, size_t count, size_t size, MoteError *error) {
    return mote_reserve_ahead(&heap->allocator, pointer, count, size) || mote_heap_fail(heap, error);
}

MoteBuffer *mote_heap_create_buffer(MoteHeap *heap, MoteBackend *backend, uint64_t words, MoteError *error) {
    if (heap->is_closed || words > mote_heap_words_left(heap)) {
        mote_heap_fail_limit(heap, error);
        return NULL;
    }
    MoteBuffer *buffer = backend->functions->create_buffer(backend, words, error);
    heap->used += buffer ? (size_t)words * sizeof(uint32_t) : 0;
    return buffer;
}

void mote_heap_destroy_buffer(MoteHeap *heap, MoteBackend *backend, MoteBuffer *buffer, uint64_t words) {
    if (buffer) {
        heap->used -= (size_t)words * sizeof(uint32_t);
        backend->functions->destroy_buffer(backend, buffer);
    }
}
