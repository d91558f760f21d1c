// Gives image libraries their memory from the import's heap. Their allocation hooks take no context, so the heap is
// found through a thread-local pointer, which is set anew for each image.
#include "compiler/import/images/images.h"

static _Thread_local Heap *decoder_heap;

void mote_begin_decoding(const Import *import) { decoder_heap = &import->compiler->import_heap; }

void *mote_decoder_allocate(size_t size) {
    Heap *heap = decoder_heap;
    void *memory = mote_new(heap, size);
    decoder_heap = heap; // The host's allocator may have run another compilation on this thread.
    return memory;
}
