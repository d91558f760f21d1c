// What the back ends on the processor share: buffers in host memory, and every operation but running programs.
#ifndef MOTE_BACKENDS_HOST_HOST_H
#define MOTE_BACKENDS_HOST_HOST_H

#include "vm/backend.h"

// The first member of such a back end's own struct.
typedef struct MoteHostBackend {
    MoteBackend base;
    MoteAllocator allocator;
    MoteSelected *selected; // What `select` last listed.
    uint64_t *sort_items;   // Scratch of a MoteSorter.
} MoteHostBackend;

// Starts a zeroed back end, as its own `host`. `allocator` may be NULL.
void mote_host_start(MoteHostBackend *host, const MoteBackendFunctions *functions, const MoteAllocator *allocator);
// Releases the scratch above, but not the struct.
void mote_host_finish(MoteHostBackend *host);

// Row 0 of a column, aligned to MOTE_ALIGNMENT. A buffer is simply its words.
static inline uint32_t *mote_host_column(MoteColumns columns, uint32_t column) {
    return (uint32_t *)(void *)columns.buffer + columns.offset + column * columns.stride;
}

// Items that each hold a key in their high half.
typedef struct MoteSorter {
    uint64_t *items;
    uint64_t *spare;
    uint32_t count;
} MoteSorter;

// Makes room for the items, which the caller fills in. False if there is no memory.
bool mote_sorter_begin(MoteSorter *sorter, MoteHostBackend *host, uint32_t count);
// Sorts by the low bits of the keys, keeping the order of ties. It may swap `items` and `spare`.
void mote_sorter_sort(MoteSorter *sorter, uint32_t key_bits);

// Gives the columns that make up a buffer a larger stride, if that can be done without a second buffer. The first
// `rows` of the first `kept` columns stay. Returns where the buffer now is; or NULL, and then it is as it was.
MoteBuffer *mote_host_widen(MoteBackend *backend, MoteColumns columns, uint64_t stride, uint32_t kept, uint32_t rows);

// These are the MoteBackendFunctions of the same names, for a `backend` that begins with a MoteHostBackend.

MoteBuffer *mote_host_create_buffer(MoteBackend *backend, uint64_t words, MoteError *error);
void mote_host_destroy_buffer(MoteBackend *backend, MoteBuffer *buffer);
bool mote_host_write(MoteBackend *backend, MoteColumns to, uint32_t start, uint32_t count, const uint32_t *words,
                     size_t stride, MoteError *error);
bool mote_host_read(MoteBackend *backend, MoteColumns from, uint32_t start, uint32_t count, uint32_t *words,
                    size_t stride, MoteError *error);
bool mote_host_copy(MoteBackend *backend, MoteColumns to, MoteColumns from, const MoteMove *moves, uint32_t move_count,
                    MoteError *error);
bool mote_host_select(MoteBackend *backend, MoteColumns column, const MoteRange *ranges, uint32_t range_count,
                      const MoteSelected **selected, size_t *selected_count, MoteError *error);
bool mote_host_settle(MoteBackend *backend, MoteColumns cells, MoteColumns sums, bool is_float, const MoteRange *ranges,
                      uint32_t range_count, MoteError *error);
bool mote_host_build_neighbors(MoteBackend *backend, MoteColumns table, MoteColumns positions, float cell_size,
                               const MoteRange *ranges, uint32_t range_count, MoteError *error);
bool mote_host_wait(MoteBackend *backend, MoteError *error);

#endif
