// What the back ends on the processor share: buffers in host memory, and the operations that run no program.
//
// A MoteBuffer pointer is the address of the buffer's first word. Nothing is queued, so `wait` has nothing to do.
#ifndef MOTE_BACKENDS_HOST_HOST_H
#define MOTE_BACKENDS_HOST_HOST_H

#include "vm/backend.h"

// The first member of the struct of a back end that uses these functions.
typedef struct MoteHostBackend {
    MoteBackend base;
    MoteAllocator allocator;
    MoteSelected *selected;         // The list that `select` last returned.
    uint64_t *sort_items;           // The scratch memory of a MoteSorter.
    MoteBackendFunctions functions; // The table that `base` points to.
} MoteHostBackend;

// Initializes a zeroed back end, and makes it its own `host`. `allocator` may be NULL. The back end gets a copy of
// `functions`, to which this adds the operations on buffers, `select`, `resolve_sums` and `wait`.
void mote_host_init(MoteHostBackend *host, const MoteBackendFunctions *functions, const MoteAllocator *allocator);
// Releases the scratch memory of a MoteHostBackend, but not the struct itself.
void mote_host_deinit(MoteHostBackend *host);

// Returns the address of row 0 of a column, which is aligned to MOTE_ALIGNMENT.
static inline uint32_t *mote_host_column(MoteColumns columns, uint32_t column) {
    return (uint32_t *)(void *)columns.buffer + columns.offset + column * columns.stride;
}

// Items to sort. Each has its key in the high 32 bits, and any payload in the low 32 bits.
typedef struct MoteSorter {
    uint64_t *items;
    uint64_t *spare; // A second array of the same size.
    uint32_t count;
} MoteSorter;

// Reserves `count` items, which the caller fills in. Returns false if there is no memory. All sorters of a back end
// share their memory, so only one can be in use at a time.
bool mote_sorter_begin(MoteSorter *sorter, MoteHostBackend *host, uint32_t count);
// Sorts stably by the keys, which must fit in `key_bits` bits. It may swap `items` and `spare`.
void mote_sorter_sort(MoteSorter *sorter, uint32_t key_bits);

// Implements the `build_neighbors` of MoteBackendFunctions, for a `backend` that begins with a MoteHostBackend.
bool mote_host_build_neighbors(MoteBackend *backend, MoteColumns table, MoteColumns positions,
                               const MoteTable *neighbors, const MoteRange *ranges, uint32_t range_count,
                               MoteError *error);

#endif
