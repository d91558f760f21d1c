// The operations that allocate a pool's buffers or move its rows. Any of them may change where every span starts.
// If a device fails while rows move within a buffer, their spans are lost (see mote_pool_lose_rows).
#ifndef MOTE_RUNTIME_STORAGE_POOL_RESIZE_H
#define MOTE_RUNTIME_STORAGE_POOL_RESIZE_H

#include "runtime/storage/pool.h"

// An instance that needs a larger span.
typedef struct MoteGrowth {
    uint32_t instance;
    uint32_t rows; // The number of rows that it is about to hold.
} MoteGrowth;

// Makes sure that mote_pool_assign can give `instance` that many rows.
bool mote_pool_reserve(MotePool *pool, uint32_t instance, uint32_t rows, MoteError *error);
// Makes sure that, once the pool is cleared, `span_count` spans whose capacities add up to `total_capacity` can be
// placed.
bool mote_pool_reserve_all(MotePool *pool, uint32_t span_count, uint64_t total_capacity, MoteError *error);

// Moves instances to larger spans, with their rows. After a failure, some of them may have grown.
bool mote_pool_grow(MotePool *pool, const MoteGrowth *growths, uint32_t count, MoteError *error);
// These are its two halves. The first gives a larger span to the growths from the first on, as long as free rows
// suffice, and sets `*placed` to their number. The second repacks the pool so that each growth gets its capacity.
bool mote_pool_place(MotePool *pool, const MoteGrowth *growths, uint32_t count, uint32_t *placed, MoteError *error);
bool mote_pool_repack(MotePool *pool, const MoteGrowth *growths, uint32_t count, MoteError *error);

// Repacks a pool that has had many free spans for many steps in a row, because small ranges run fastest side by side.
// The wait doubles each time, so repacks become ever rarer. Call it once a step, for a pool with a scratch column
// that is not in use.
bool mote_pool_defragment(MotePool *pool, MoteError *error);

// Shrinks each span to its rows, and the buffer to the spans. If there is no memory to move them, nothing changes.
bool mote_pool_trim(MotePool *pool, MoteError *error);

// Makes the moves in every data column.
bool mote_pool_move(MotePool *pool, const MoteMove *moves, uint32_t count, MoteError *error);

void mote_pool_destroy(MotePool *pool);

#endif
