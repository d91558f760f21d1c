// The rows of one table, for all instances of an effect. They share its columns, and each owns one span of rows.
//
// Spans come in size classes, eight to each doubling, and one that is given up waits for the next of its class. When
// the columns run out, the spans are packed together again, in the order of their lanes: in place if that leaves some
// slack, or else in a larger buffer.
#ifndef MOTE_RUNTIME_STORAGE_POOL_H
#define MOTE_RUNTIME_STORAGE_POOL_H

#include "runtime/storage/heap.h"

enum { MOTE_SIZE_CLASSES = 160 };

typedef struct MoteSpan {
    uint32_t start;
    uint32_t room;
    uint32_t lane;      // MOTE_NONE while it is free.
    uint32_t next_free; // One more than the index of the next free span of its class, or 0.
} MoteSpan;

typedef struct MotePool {
    // What its owner sets.
    MoteHeap *heap;
    MoteBackend *backend;
    bool mirrored;          // It is kept on the back end's host as well.
    uint32_t column_count;  // 0 for a table that has no pool.
    uint32_t kept_columns;  // The first ones, whose rows move with a span. The others are scratch.
    uint32_t most_rows;     // That one lane can have.
    uint32_t shared_rows;   // The first rows belong to no lane: they hold an asset's own data.
    uint32_t *starts;       // By lane, in the instance words: its first row, which the pool keeps right,
    uint32_t *rows;         // and how many of its rows are in use, which the pool only reads.
    uint32_t *homes;        // By lane: its span, or MOTE_NONE.
    MoteMove *const *moves; // Scratch for one move more than there are lanes.

    MoteBuffer *buffer;
    MoteBuffer *mirror;
    MoteTombstones *holes; // NULL until the back end makes it.
    uint32_t stride;
    uint32_t end;      // Of the last span.
    uint32_t used;     // Rows that are shared, or in spans that are not free.
    uint32_t packings; // How often spans have moved under their owners, plus one.
    MoteSpan *spans;   // In the order of their rows.
    uint32_t span_count;
    uint32_t free_count;
    uint32_t untidy_steps;                  // For how long free spans have lain between the others,
    uint32_t tidyings;                      // and how often they were closed up for that.
    uint32_t free_spans[MOTE_SIZE_CLASSES]; // As MoteSpan.next_free.
} MotePool;

void mote_pool_finish(MotePool *pool);
// Forgets every span. The caller forgets its lanes.
void mote_pool_clear(MotePool *pool);

static inline void mote_pool_close_holes(const MotePool *pool) {
    if (pool->holes) {
        pool->backend->functions->extensions.compact(pool->backend, pool->holes);
    }
}
// Only for a dispatch that is also given the pool's `holes`.
static inline MoteColumns mote_pool_columns_with_holes(const MotePool *pool, uint32_t first, uint32_t count) {
    return mote_columns_part((MoteColumns){pool->buffer, 0, pool->stride, pool->column_count}, first, count);
}
static inline MoteColumns mote_pool_columns(const MotePool *pool, uint32_t first, uint32_t count) {
    mote_pool_close_holes(pool);
    return mote_pool_columns_with_holes(pool, first, count);
}
// The same for programs that run on the host.
static inline MoteColumns mote_pool_host_columns(const MotePool *pool, uint32_t first, uint32_t count) {
    MoteColumns columns = mote_pool_columns(pool, first, count);
    columns.buffer = pool->mirrored ? pool->mirror : pool->buffer;
    return columns;
}

static inline uint32_t mote_pool_room(const MotePool *pool, uint32_t lane) {
    return pool->homes[lane] == MOTE_NONE ? 0 : pool->spans[pool->homes[lane]].room;
}

// The room of the smallest span that holds `rows` and is not tight.
uint32_t mote_pool_room_for(const MotePool *pool, uint32_t rows);

// Placing lanes whose rows are about to be overwritten. Reserving can fail but loses nothing, and placing cannot fail.

// Makes sure that `lane` can be placed with `rows`.
bool mote_pool_reserve(MotePool *pool, uint32_t lane, uint32_t rows, MoteError *error);
// Makes sure that once the pool is cleared, `span_count` lanes can be placed whose rooms add up to `rooms`.
bool mote_pool_reserve_all(MotePool *pool, uint32_t span_count, uint64_t rooms, MoteError *error);
// Gives a lane room for `rows`, which then hold anything. For 0 rows it is evicted.
void mote_pool_place(MotePool *pool, uint32_t lane, uint32_t rows);
// Takes a lane's span away, if it has one, and leaves it at the shared rows.
void mote_pool_evict(MotePool *pool, uint32_t lane);

// Growing lanes that keep their rows.

typedef struct MoteGrowth {
    uint32_t lane;
    uint32_t rows; // For which it is tight.
} MoteGrowth;

// What a large span keeps free, so that a back end can put off closing up after deaths.
static inline uint32_t mote_pool_spare(uint32_t rows) { return rows < 1024 ? 0 : rows / 16; }

// Whether a lane should grow before it holds `rows`.
static inline bool mote_pool_is_tight(const MotePool *pool, uint32_t lane, uint32_t rows) {
    return mote_min(rows + mote_pool_spare(rows), pool->most_rows) > mote_pool_room(pool, lane);
}

// After a failure, some lanes may have their room.
bool mote_pool_grow(MotePool *pool, const MoteGrowth *growths, uint32_t count, MoteError *error);

// For a pool with a scratch column, once a step, while that is not in use. Small ranges run fastest side by side, so it
// packs a pool whose free spans have long found no taker. Each time it waits twice as long, so this is no cost that
// recurs.
bool mote_pool_tidy(MotePool *pool, MoteError *error);

// Shrinks each span to its rows, and the buffer to the spans. If there is no memory to move them, nothing changes.
bool mote_pool_trim(MotePool *pool, MoteError *error);

// Makes the moves in the kept columns.
bool mote_pool_move(MotePool *pool, const MoteMove *moves, uint32_t count, MoteError *error);

#endif
