// A pool holds the rows of one table for all instances of a batch. The instances share its columns, and each owns at
// most one span: a run of consecutive rows, of which it uses the first `rows[instance]`.
//
//   row 0                                                      end       stride
//   | span of instance 2 | free span | span of instance 0 ... | unused  |
//
// Spans are allocated from segregated free lists. Their capacities come in size classes, eight for each doubling, and a
// freed span waits for the next request of its class. If its class has no free span, a request takes rows from `end`.
// When those run out too, storage/pool_resize.c repacks the pool.
//
// These invariants hold between calls, and storage/validate.c checks them:
// - The spans, free or not, are in the order of their rows, and cover everything from row 0 to `end`.
// - Every start and capacity is a multiple of MOTE_ROW_ALIGNMENT, and `end` is at most `stride`.
// - Each free span is in the free list of its class, exactly once.
// - `span_of` and MoteSpan.instance point at each other. An instance with no span starts at row 0.
#ifndef MOTE_RUNTIME_STORAGE_POOL_H
#define MOTE_RUNTIME_STORAGE_POOL_H

#include "runtime/storage/heap.h"

enum { MOTE_SIZE_CLASSES = 160 };

typedef struct MoteSpan {
    uint32_t start;
    uint32_t capacity;
    uint32_t instance;  // The owner's instance index, or MOTE_NONE while the span is free.
    uint32_t next_free; // One more than the index of the next free span of the same class, or 0.
    bool is_lost;       // A device failed to write its rows, so its owner must fault (see world/losses.h).
} MoteSpan;

typedef struct MotePool {
    // The owner of the pool sets these members, and leaves the rest zero.
    MoteHeap *heap;
    MoteBackend *backend;
    bool mirrored;          // The back end's host has a copy of the rows, in `mirror`.
    uint32_t column_count;  // 0 for a table that has no pool.
    uint32_t data_columns;  // The number of leading columns that move with a span. The other columns are scratch.
    uint32_t max_rows;      // The most rows that one instance can have, except for a while during births.
    uint32_t *starts;       // Each instance's first row, in the instance words. The pool keeps these up to date.
    uint32_t *rows;         // Each instance's number of rows in use, in the instance words. The pool only reads these.
    uint32_t *span_of;      // Each instance's index in `spans`, or MOTE_NONE. The pool releases this array.
    MoteMove *const *moves; // Points to scratch memory for one move more than there are instances.

    MoteBuffer *buffer;
    MoteBuffer *mirror;
    MoteTombstones *tombstones; // NULL until the back end creates them.
    uint32_t stride;            // The number of rows in each column.
    uint32_t end;               // The row after the last span.
    uint32_t used;              // The number of rows in spans that have an owner.
    uint32_t version;           // It goes up whenever the spans are laid out again, which invalidates scratch columns.
    MoteSpan *spans;
    uint32_t span_count;
    uint32_t free_count;
    uint32_t fragmented_steps;              // The number of successive steps in which many spans were free.
    uint32_t defragment_count;              // The number of times that mote_pool_defragment has repacked the pool.
    uint32_t free_spans[MOTE_SIZE_CLASSES]; // The head of each class's free list, encoded like MoteSpan.next_free.
} MotePool;

// Columns

// Removes the back end's tombstones (see vm/backend_extensions.h), so that each instance's rows are consecutive.
static inline void mote_pool_compact(const MotePool *pool) {
    if (pool->tombstones) {
        pool->backend->functions->extensions.compact(pool->backend, pool->tombstones);
    }
}

// Returns columns without compacting them, for a call that is also given the pool's tombstones.
static inline MoteColumns mote_pool_raw_columns(const MotePool *pool, uint32_t first, uint32_t count) {
    assert(first + count <= pool->column_count);
    return (MoteColumns){pool->buffer, (uint64_t)first * pool->stride, pool->stride, count};
}

static inline MoteColumns mote_pool_columns(const MotePool *pool, uint32_t first, uint32_t count) {
    mote_pool_compact(pool);
    return mote_pool_raw_columns(pool, first, count);
}

// Returns columns for the back end's host. On a device, only a mirrored pool has them.
static inline MoteColumns mote_pool_host_columns(const MotePool *pool, uint32_t first, uint32_t count) {
    MoteColumns columns = mote_pool_columns(pool, first, count);
    columns.buffer = pool->mirrored ? pool->mirror : pool->buffer;
    return columns;
}

// Capacities

static inline uint32_t mote_pool_capacity(const MotePool *pool, uint32_t instance) {
    return pool->span_of[instance] == MOTE_NONE ? 0 : pool->spans[pool->span_of[instance]].capacity;
}

// Returns the rows that a large span keeps spare, so that a back end can leave tombstones instead of compacting.
static inline uint32_t mote_pool_headroom(uint32_t rows) { return rows < 1024 ? 0 : rows / 16; }

// Whether an instance needs a larger span to hold `rows` and their headroom.
static inline bool mote_pool_must_grow(const MotePool *pool, uint32_t instance, uint32_t rows) {
    return mote_min(rows + mote_pool_headroom(rows), mote_max(rows, pool->max_rows)) >
           mote_pool_capacity(pool, instance);
}

// Returns a number of rows for which the instance needs no larger span. It is nearly the largest.
static inline uint32_t mote_pool_rows_that_fit(const MotePool *pool, uint32_t instance) {
    uint32_t capacity = mote_pool_capacity(pool, instance);
    return capacity >= pool->max_rows ? pool->max_rows : capacity - mote_pool_headroom(capacity);
}

// Returns the index of the free list for spans of this capacity.
uint32_t mote_size_class(uint32_t capacity);
// Rounds `rows` up to a size class.
uint32_t mote_round_to_class(uint32_t rows);
// Rounds `rows` up to a size class, or to the aligned `max_rows` if that is less.
uint32_t mote_pool_round_to_class(const MotePool *pool, uint32_t rows);

// Returns the capacity of the smallest span that holds `rows` and their headroom.
static inline uint32_t mote_pool_capacity_for(const MotePool *pool, uint32_t rows) {
    return mote_pool_round_to_class(pool, rows + mote_pool_headroom(rows));
}

// Spans. None of these functions can fail, and none moves rows.

// Whether a span of this capacity can be allocated without a repack.
bool mote_pool_has_span(const MotePool *pool, uint32_t capacity);
// `spans` must have space for one more entry. The caller frees the instance's previous span, if it had one.
void mote_pool_allocate_span(MotePool *pool, uint32_t instance, uint32_t capacity);
void mote_pool_free_span(MotePool *pool, uint32_t index);

// Gives an instance capacity for `rows`, whose contents are then undefined, or evicts it if `rows` is 0. The caller
// must have called mote_pool_reserve or mote_pool_reserve_all.
void mote_pool_assign(MotePool *pool, uint32_t instance, uint32_t rows);
// Frees an instance's span, if it has one.
void mote_pool_unassign(MotePool *pool, uint32_t instance);
// Marks the spans that have any of the rows from `first` up to `end` as lost. Their owners must give them up before any
// span moves.
void mote_pool_lose_rows(const MotePool *pool, uint32_t first, uint32_t end);
// Discards every span, free or not, and keeps the buffer. The caller resets `span_of`.
void mote_pool_clear(MotePool *pool);

#endif
