// The span allocator: size classes with a free list for each. Nothing here moves rows or allocates memory.
#include "runtime/storage/pool.h"

enum { CLASSES_PER_DOUBLING = 8 };

// Size classes. In units of MOTE_ROW_ALIGNMENT, they are 1 to 16, 18, 20, ... 32, 36, 40 and so on.

// Returns the base-2 logarithm of the distance between classes, for a span whose last unit has this index.
static uint32_t class_shift(uint32_t last_unit) {
    uint32_t shift = 0;
    while (last_unit >> shift >= 2 * CLASSES_PER_DOUBLING) {
        shift++;
    }
    return shift;
}

uint32_t mote_size_class(uint32_t capacity) {
    assert(capacity > 0 && capacity <= MOTE_MAX_ROWS);
    uint32_t last_unit = (capacity - 1) / MOTE_ROW_ALIGNMENT;
    uint32_t shift = class_shift(last_unit);
    return shift * CLASSES_PER_DOUBLING + (last_unit >> shift);
}

uint32_t mote_round_to_class(uint32_t rows) {
    uint32_t last_unit = (mote_max(rows, 1) - 1) / MOTE_ROW_ALIGNMENT;
    uint32_t shift = class_shift(last_unit);
    return (((last_unit >> shift) + 1) << shift) * MOTE_ROW_ALIGNMENT;
}

uint32_t mote_pool_round_to_class(const MotePool *pool, uint32_t rows) {
    return mote_min(mote_round_to_class(rows), (uint32_t)mote_align_rows(pool->max_rows));
}

// Spans

void mote_pool_clear(MotePool *pool) {
    mote_pool_compact(pool);
    pool->span_count = pool->free_count = pool->fragmented_steps = 0;
    pool->end = pool->used = 0;
    pool->version++;
    memset(pool->free_spans, 0, sizeof pool->free_spans);
}

bool mote_pool_has_span(const MotePool *pool, uint32_t capacity) {
    return pool->free_spans[mote_size_class(capacity)] != 0 || capacity <= pool->stride - pool->end;
}

void mote_pool_allocate_span(MotePool *pool, uint32_t instance, uint32_t capacity) {
    assert(mote_pool_has_span(pool, capacity));
    uint32_t *first_free = &pool->free_spans[mote_size_class(capacity)];
    uint32_t index = *first_free - 1;
    if (*first_free != 0) {
        *first_free = pool->spans[index].next_free;
        pool->free_count--;
    } else {
        index = pool->span_count++;
        pool->spans[index] = (MoteSpan){.start = pool->end, .capacity = capacity};
        pool->end += capacity;
    }
    pool->spans[index].instance = instance;
    pool->spans[index].is_lost = false;
    pool->used += capacity;
    pool->span_of[instance] = index;
    pool->starts[instance] = pool->spans[index].start;
}

void mote_pool_free_span(MotePool *pool, uint32_t index) {
    assert(index < pool->span_count && pool->spans[index].instance != MOTE_NONE);
    MoteSpan *span = &pool->spans[index];
    mote_pool_compact(pool);
    uint32_t *first_free = &pool->free_spans[mote_size_class(span->capacity)];
    span->instance = MOTE_NONE;
    span->next_free = *first_free;
    *first_free = index + 1;
    pool->free_count++;
    pool->used -= span->capacity;
}

void mote_pool_unassign(MotePool *pool, uint32_t instance) {
    if (pool->span_of[instance] != MOTE_NONE) {
        mote_pool_free_span(pool, pool->span_of[instance]);
        pool->span_of[instance] = MOTE_NONE;
        pool->starts[instance] = 0;
    }
}

void mote_pool_lose_rows(const MotePool *pool, uint32_t first, uint32_t end) {
    for (uint32_t i = 0; i < pool->span_count; i++) {
        MoteSpan *span = &pool->spans[i];
        span->is_lost |= span->start < end && first < span->start + span->capacity;
    }
    pool->heap->has_lost_rows = true;
}

void mote_pool_assign(MotePool *pool, uint32_t instance, uint32_t rows) {
    assert(rows <= pool->max_rows);
    if (rows == 0) {
        mote_pool_unassign(pool, instance);
    } else if (rows > mote_pool_capacity(pool, instance)) {
        mote_pool_unassign(pool, instance);
        mote_pool_allocate_span(pool, instance, mote_pool_capacity_for(pool, rows));
    }
}
