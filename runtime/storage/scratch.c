// Grows and releases the work scratch.
#include "runtime/storage/scratch.h"

bool mote_scratch_reserve_transfer(MoteWorkScratch *work, MoteHeap *heap, MoteBackend *backend, uint32_t columns,
                                   uint32_t rows, MoteColumns *view, MoteError *error) {
    enum { SPARE_ROWS = 128 };
    uint64_t stride = mote_align_rows(rows);
    if (stride * columns > work->transfer_words) {
        uint64_t words = mote_align_rows(stride + stride / 2 + SPARE_ROWS) * columns;
        MoteBuffer *buffer = mote_heap_create_buffer(heap, backend, words, error);
        if (!buffer) {
            return false;
        }
        mote_heap_destroy_buffer(heap, backend, work->transfer, work->transfer_words);
        work->transfer = buffer;
        work->transfer_words = words;
    }
    *view = (MoteColumns){work->transfer, 0, stride, columns};
    return mote_heap_reserve_ahead(heap, &work->words, (size_t)stride, columns * sizeof(uint32_t), error);
}

void mote_scratch_release_work(MoteWorkScratch *work, MoteHeap *heap, MoteBackend *backend) {
    mote_heap_destroy_buffer(heap, backend, work->transfer, work->transfer_words);
    MOTE_RELEASE_ALL(&heap->allocator, work->births, work->parents, work->full, work->vacancies, work->keys,
                     work->fired, work->words);
    mote_release(&heap->uncounted, work->undo);
    *work = (MoteWorkScratch){0};
}
