// A buffer of a back end that does not count toward the memory limit.
#ifndef MOTE_RUNTIME_STORAGE_SCRATCH_BUFFER_H
#define MOTE_RUNTIME_STORAGE_SCRATCH_BUFFER_H

#include "runtime/storage/heap.h"

// All zeros is empty.
typedef struct MoteScratchBuffer {
    MoteBuffer *buffer;
    uint64_t words;
} MoteScratchBuffer;

// Replaces the buffer with one of exactly this size.
bool mote_scratch_buffer_recreate(MoteScratchBuffer *scratch, MoteBackend *backend, uint64_t words, MoteError *error);
// Sets `view` to `count` columns of at least `rows`, whose contents are undefined. The buffer only grows.
bool mote_scratch_buffer_reserve(MoteScratchBuffer *scratch, MoteBackend *backend, uint32_t count, uint64_t rows,
                                 MoteColumns *view, MoteError *error);
void mote_scratch_buffer_release(MoteScratchBuffer *scratch, MoteBackend *backend);

// What a world's batches share: one buffer for those on the processor, and one for those on a device.
typedef struct MoteSharedBuffers {
    MoteScratchBuffer sides[2];
} MoteSharedBuffers;

static inline MoteScratchBuffer *mote_shared_buffer_on(MoteSharedBuffers *buffers, const MoteBackend *backend) {
    return &buffers->sides[mote_is_device(backend)];
}

// `backend` is the world's.
static inline void mote_shared_buffers_release(MoteSharedBuffers *buffers, MoteBackend *backend) {
    mote_scratch_buffer_release(&buffers->sides[0], backend->host);
    mote_scratch_buffer_release(&buffers->sides[1], backend);
}

#endif
