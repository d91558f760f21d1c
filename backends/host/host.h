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
    MoteSelected *selected; // The list that `select` last returned.
    uint64_t *sort_items;   // The scratch memory of a MoteSorter.
} MoteHostBackend;

// Initializes a zeroed back end, and makes it its own `host`. `allocator` may be NULL.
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

// These are the MoteBackendFunctions of the same names, for a `backend` that begins with a MoteHostBackend.

MoteBuffer *mote_host_create_buffer(MoteBackend *backend, uint64_t words, MoteError *error);
void mote_host_destroy_buffer(MoteBackend *backend, MoteBuffer *buffer);
uint32_t *mote_host_map(MoteBackend *backend, MoteBuffer *buffer);
MoteBuffer *mote_host_grow_in_place(MoteBackend *backend, MoteColumns columns, uint64_t stride, uint32_t kept,
                                    uint32_t rows);
bool mote_host_write(MoteBackend *backend, MoteColumns to, uint32_t start, uint32_t count, const uint32_t *words,
                     size_t stride, MoteError *error);
bool mote_host_read(MoteBackend *backend, MoteColumns from, uint32_t start, uint32_t count, uint32_t *words,
                    size_t stride, MoteError *error);
bool mote_host_copy(MoteBackend *backend, MoteColumns to, MoteColumns from, const MoteMove *moves, uint32_t move_count,
                    MoteError *error);
bool mote_host_select(MoteBackend *backend, MoteColumns column, const MoteRange *ranges, uint32_t range_count,
                      const MoteSelected **selected, size_t *selected_count, MoteError *error);
bool mote_host_resolve_sums(MoteBackend *backend, MoteColumns cells, MoteColumns sums, bool is_float,
                            const MoteRange *ranges, uint32_t range_count, MoteError *error);
bool mote_host_build_neighbors(MoteBackend *backend, MoteColumns table, MoteColumns positions, float cell_size,
                               const MoteRange *ranges, uint32_t range_count, MoteError *error);
bool mote_host_wait(MoteBackend *backend, MoteError *error);

#endif
