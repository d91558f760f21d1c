// Checks the invariants that storage/pool.h, storage/batch.h and storage/bindings.h state.
#include "runtime/storage/validate.h"

static const char *validate_spans(const MotePool *pool, uint32_t instance_count) {
    uint64_t end = 0;
    uint64_t used = 0;
    uint32_t free_count = 0;
    for (uint32_t i = 0; i < pool->span_count; i++) {
        const MoteSpan *span = &pool->spans[i];
        if (span->capacity == 0 || span->start % MOTE_ROW_ALIGNMENT != 0 || span->capacity % MOTE_ROW_ALIGNMENT != 0) {
            return "a span is empty or misaligned";
        }
        if (span->start != end) {
            return span->start < end ? "spans overlap or are out of order" : "there is a gap before a span";
        }
        if (span->instance != MOTE_NONE && (span->instance >= instance_count || pool->span_of[span->instance] != i)) {
            return "a span's owner does not point back at it";
        }
        end += span->capacity;
        used += span->instance == MOTE_NONE ? 0 : span->capacity;
        free_count += span->instance == MOTE_NONE;
    }
    if (end != pool->end) {
        return "`end` is not the end of the last span";
    }
    if (end > pool->stride || pool->stride % MOTE_ROW_ALIGNMENT != 0) {
        return "the stride is misaligned, or the spans pass it";
    }
    if (used != pool->used) {
        return "`used` is not the sum of the rows in use";
    }
    return free_count == pool->free_count ? NULL : "`free_count` is not the number of free spans";
}

// A span that is listed twice is in a cycle or in the wrong class, so counting the entries shows that none is missing.
static const char *validate_free_lists(const MotePool *pool) {
    uint32_t listed = 0;
    for (uint32_t size_class = 0; size_class < MOTE_SIZE_CLASSES; size_class++) {
        for (uint32_t link = pool->free_spans[size_class]; link != 0; link = pool->spans[link - 1].next_free) {
            if (link > pool->span_count || pool->spans[link - 1].instance != MOTE_NONE) {
                return "a free list holds something that is not a free span";
            }
            if (mote_size_class(pool->spans[link - 1].capacity) != size_class) {
                return "a free span is listed in the wrong size class";
            }
            if (++listed > pool->free_count) {
                return "a free list has a cycle";
            }
        }
    }
    return listed == pool->free_count ? NULL : "a free span is in no free list";
}

static const char *validate_owner(const MotePool *pool, uint32_t instance) {
    uint32_t index = pool->span_of[instance];
    if (index == MOTE_NONE) {
        return pool->starts[instance] == 0 ? NULL : "an instance with no span does not start at row 0";
    }
    if (index >= pool->span_count || pool->spans[index].instance != instance) {
        return "an instance's span does not point back at it";
    }
    if (pool->starts[instance] != pool->spans[index].start) {
        return "an instance does not start where its span does";
    }
    bool fits = pool->rows[instance] <= mote_min(pool->spans[index].capacity, pool->max_rows);
    return fits ? NULL : "an instance has more rows than it can hold";
}

const char *mote_pool_validate(const MotePool *pool, uint32_t instance_count) {
    const char *problem = validate_spans(pool, instance_count);
    problem = problem ? problem : validate_free_lists(pool);
    for (uint32_t instance = 0; !problem && instance < instance_count; instance++) {
        problem = validate_owner(pool, instance);
    }
    return problem;
}

// Between steps, only the `pending` FIFOs hold items.
static const char *validate_fifos(const MoteStore *store, uint32_t instance_count) {
    uint64_t items = store->fifos.unused.count;
    for (uint32_t instance = 0; instance < instance_count; instance++) {
        items += store->states[instance].pending.count;
    }
    return items == store->fifos.high_water ? NULL : "the FIFO items of a table do not add up";
}

// An instance has the rows of its span, or those of its source.
static const char *validate_rows(const MoteStore *store, uint32_t instance_count) {
    bool is_asset = mote_table_is_asset(store->table);
    uint32_t pinned = 0;
    for (uint32_t instance = 0; instance < instance_count; instance++) {
        MoteBinding binding = is_asset ? store->asset.bindings[instance] : (MoteBinding){0};
        bool has_span = store->pool.span_of[instance] != MOTE_NONE;
        uint32_t rows = binding.source ? binding.source->table->capacity : 0;
        if (has_span ? binding.source != NULL : store->pool.rows[instance] != rows) {
            return "an instance has rows that are neither its span's nor its source's";
        }
        if (is_asset && !binding.is_pinned && binding.source != store->asset.common) {
            return "an instance that is not pinned reads another source than the common one";
        }
        pinned += binding.is_pinned;
    }
    return !is_asset || pinned == store->asset.pinned_count ? NULL : "`pinned_count` is wrong";
}

const char *mote_batch_validate(const MoteBatch *batch) {
    if (batch->count > batch->capacity) {
        return "a batch has more instances than its capacity";
    }
    if (batch->spawn_requests.high_water != batch->spawn_requests.unused.count) {
        return "a spawn request has outlived its step";
    }
    const char *problem = NULL;
    for (uint32_t i = 0; !problem && i < batch->effect->table_count; i++) {
        const MoteStore *store = &batch->stores[i];
        if (mote_store_has_pool(store)) {
            problem = mote_pool_validate(&store->pool, batch->count);
            problem = problem ? problem : validate_rows(store, batch->count);
        }
        if (!problem && mote_table_is(store->table, MOTE_TRAIT_QUEUED)) {
            problem = validate_fifos(store, batch->count);
        }
    }
    return problem;
}
