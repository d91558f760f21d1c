// Grows and releases uncounted buffers.
#include "runtime/storage/scratch_buffer.h"

bool mote_scratch_buffer_recreate(MoteScratchBuffer *scratch, MoteBackend *backend, uint64_t words, MoteError *error) {
    mote_scratch_buffer_release(scratch, backend);
    scratch->buffer = backend->functions->create_buffer(backend, words, error);
    scratch->words = scratch->buffer ? words : 0;
    return scratch->buffer != NULL;
}

bool mote_scratch_buffer_reserve(MoteScratchBuffer *scratch, MoteBackend *backend, uint32_t count, uint64_t rows,
                                 MoteColumns *view, MoteError *error) {
    uint64_t stride = mote_stride_for(rows);
    bool reserved = stride * count <= scratch->words ||
                    mote_scratch_buffer_recreate(scratch, backend, (stride + stride / 4) * count, error);
    *view = (MoteColumns){scratch->buffer, 0, stride, count};
    return reserved;
}

void mote_scratch_buffer_release(MoteScratchBuffer *scratch, MoteBackend *backend) {
    if (scratch->buffer) {
        backend->functions->destroy_buffer(backend, scratch->buffer);
    }
    *scratch = (MoteScratchBuffer){0};
}
