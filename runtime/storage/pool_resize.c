// Grows, repacks and shrinks pools.
//
// A repack lays all spans out again without gaps, in the order of their instances. It works in place if the buffer
// would keep some slack and has a scratch column to copy through; otherwise it copies to a new buffer. The spans change
// only after their rows have been copied, so a new buffer that a device cannot provide loses nothing.
#include "runtime/storage/pool_resize.h"

enum { MAX_POOL_ROWS = INT32_MAX - 2 * MOTE_ROW_ALIGNMENT };

// An instance that has outgrown one span is likely to go on growing, so it gets an eighth more.
static uint32_t grown_capacity(const MotePool *pool, MoteGrowth growth) {
    if (growth.rows > mote_align_rows(pool->max_rows)) {
        // The eighth also takes it past the class of `max_rows`, whose spans may be cut short.
        return mote_round_to_class(mote_min(growth.rows + growth.rows / 8, MOTE_MAX_ROWS));
    }
    return pool->span_of[growth.instance] == MOTE_NONE ? mote_pool_capacity_for(pool, growth.rows)
                                                       : mote_pool_round_to_class(pool, growth.rows + growth.rows / 8);
}

static bool reserve_spans(MotePool *pool, size_t count, MoteError *error) {
    return mote_heap_reserve(pool->heap, &pool->spans, count, sizeof *pool->spans, error);
}

// Buffers

static void destroy_buffers(const MotePool *pool) {
    mote_heap_destroy_buffer(pool->heap, pool->backend, pool->buffer, (uint64_t)pool->stride * pool->column_count);
    if (pool->mirror) {
        pool->backend->host->functions->destroy_buffer(pool->backend->host, pool->mirror);
    }
}

void mote_pool_destroy(MotePool *pool) {
    if (pool->tombstones) {
        pool->backend->functions->extensions.destroy_tombstones(pool->backend, pool->tombstones);
    }
    destroy_buffers(pool);
    mote_release(&pool->heap->allocator, pool->spans);
    mote_release(&pool->heap->allocator, pool->span_of);
}

// Gives a copy of a pool buffers of its own, or none for a stride of 0. The caller destroys them after a failure too.
static bool create_buffers(MotePool *pool, uint32_t stride, MoteError *error) {
    uint64_t words = (uint64_t)stride * pool->column_count;
    MoteBackend *host = pool->backend->host;
    pool->stride = stride;
    pool->buffer = words > 0 ? mote_heap_create_buffer(pool->heap, pool->backend, words, error) : NULL;
    pool->mirror = pool->buffer && pool->mirrored ? host->functions->create_buffer(host, words, error) : NULL;
    return words == 0 || (pool->buffer && (pool->mirror || !pool->mirrored));
}

// Growing in place halves a large pool's peak memory, and avoids the page faults of a new buffer.
static void try_to_grow_in_place(MotePool *pool, uint32_t stride) {
    enum { LARGE_WORDS = 1 << 16 };
    if (!pool->backend->functions->grow_in_place || (uint64_t)pool->stride * pool->column_count < LARGE_WORDS) {
        return;
    }
    MoteBuffer *buffer = pool->backend->functions->grow_in_place(
        pool->backend, mote_pool_columns(pool, 0, pool->column_count), stride, pool->data_columns, pool->end);
    if (buffer) {
        pool->heap->used += (size_t)(stride - pool->stride) * pool->column_count * sizeof(uint32_t);
        pool->buffer = buffer;
        pool->stride = stride;
    }
}

static bool copy_data(const MotePool *to, const MotePool *from, const MoteMove *moves, uint32_t count,
                      MoteError *error) {
    MoteBackend *backend = to->backend;
    uint32_t columns = to->data_columns;
    if (count == 0 || columns == 0) {
        return true;
    }
    return backend->functions->copy(backend, mote_pool_columns(to, 0, columns), mote_pool_columns(from, 0, columns),
                                    moves, count, error) &&
           (!to->mirrored ||
            backend->host->functions->copy(backend->host, mote_pool_host_columns(to, 0, columns),
                                           mote_pool_host_columns(from, 0, columns), moves, count, error));
}

bool mote_pool_move(MotePool *pool, const MoteMove *moves, uint32_t count, MoteError *error) {
    if (copy_data(pool, pool, moves, count, error)) {
        return true;
    }
    uint32_t first = UINT32_MAX;
    uint32_t end = 0;
    for (const MoteMove *move = moves; move < moves + count; move++) {
        first = mote_min(first, move->to);
        end = mote_max(end, move->to + move->count);
    }
    mote_pool_lose_rows(pool, first, end);
    return false;
}

static bool can_move_in_place(const MotePool *pool) {
    return pool->column_count > pool->data_columns && !pool->mirrored;
}

// The moves may overlap each other, so each column is copied to a scratch column and back.
static bool move_in_place(const MotePool *pool, const MoteMove *moves, uint32_t count, MoteError *error) {
    assert(can_move_in_place(pool));
    MoteBackend *backend = pool->backend;
    MoteColumns scratch = mote_pool_columns(pool, pool->data_columns, 1);
    uint32_t first = count > 0 ? moves[0].to : 0;
    MoteMove back = {first, first, count > 0 ? moves[count - 1].to + moves[count - 1].count - first : 0};
    for (uint32_t c = 0; count > 0 && c < pool->data_columns; c++) {
        MoteColumns column = mote_pool_columns(pool, c, 1);
        if (!backend->functions->copy(backend, scratch, column, moves, count, error) ||
            !backend->functions->copy(backend, column, scratch, &back, 1, error)) {
            return false;
        }
    }
    return true;
}

// Repacking

// The capacities that a repack gives the instances. All zeros keeps the present ones.
typedef struct Repacking {
    const MoteGrowth *growths;
    uint32_t growth_count;
    bool shrinks; // Each instance gets just the capacity that its rows need.
} Repacking;

static uint32_t tight_capacity(const MotePool *pool, uint32_t instance) {
    bool has_rows = pool->span_of[instance] != MOTE_NONE && pool->rows[instance] > 0;
    return has_rows ? mote_pool_capacity_for(pool, pool->rows[instance]) : 0;
}

// Writes the new capacity of instance i to `count` in entry i + 1 of `*pool->moves`. Returns the number of instances up
// to the last one that has or gets a span.
static uint32_t list_capacities(const MotePool *pool, Repacking repacking) {
    MoteMove *entries = *pool->moves + 1;
    uint32_t instance_end = 0;
    for (uint32_t i = 0; i < pool->span_count; i++) {
        instance_end =
            pool->spans[i].instance == MOTE_NONE ? instance_end : mote_max(instance_end, pool->spans[i].instance + 1);
    }
    for (uint32_t i = 0; i < repacking.growth_count; i++) {
        instance_end = mote_max(instance_end, repacking.growths[i].instance + 1);
    }
    for (uint32_t instance = 0; instance < instance_end; instance++) {
        entries[instance].count = (repacking.shrinks ? tight_capacity : mote_pool_capacity)(pool, instance);
    }
    for (uint32_t i = 0; i < repacking.growth_count; i++) {
        entries[repacking.growths[i].instance].count = grown_capacity(pool, repacking.growths[i]);
    }
    return instance_end;
}

// Writes the moves of a repack to `*pool->moves`, and returns their number. In place, leading spans that stay where
// they are need no move. No move overwrites a capacity that is still to be read.
static uint32_t list_moves(const MotePool *pool, Repacking repacking, bool in_place) {
    MoteMove *moves = *pool->moves;
    uint32_t instance_end = list_capacities(pool, repacking);
    uint32_t count = 0;
    for (uint32_t instance = 0, start = 0; instance < instance_end; instance++) {
        uint32_t capacity = moves[instance + 1].count;
        if (capacity > 0 && pool->rows[instance] > 0 && (!in_place || count > 0 || pool->starts[instance] != start)) {
            moves[count++] = (MoteMove){start, pool->starts[instance], pool->rows[instance]};
        }
        start += capacity;
    }
    return count;
}

// Replaces the spans with those that the moves of list_moves lead to.
static void lay_out_spans(MotePool *pool, Repacking repacking) {
    const MoteMove *entries = *pool->moves + 1;
    uint32_t instance_end = list_capacities(pool, repacking);
    mote_pool_clear(pool);
    for (uint32_t instance = 0; instance < instance_end; instance++) {
        pool->span_of[instance] = MOTE_NONE;
        pool->starts[instance] = 0;
        if (entries[instance].count > 0) {
            mote_pool_allocate_span(pool, instance, entries[instance].count);
        }
    }
}

static bool repack_in_place(MotePool *pool, Repacking repacking, MoteError *error) {
    if (!move_in_place(pool, *pool->moves, list_moves(pool, repacking, true), error)) {
        mote_pool_lose_rows(pool, 0, pool->end);
        pool->version++;
        return false;
    }
    lay_out_spans(pool, repacking);
    return true;
}

// Copies the rows to new buffers, and waits for the copy. Nothing else is queued meanwhile, so if the device reports a
// failure late, no other buffer is in doubt.
static bool copy_and_wait(const MotePool *to, const MotePool *from, Repacking repacking, MoteError *error) {
    MoteBackend *backend = to->backend;
    if (!backend->functions->wait(backend, error)) {
        return false;
    }
    uint64_t losses = backend->losses;
    bool copied = copy_data(to, from, *from->moves, list_moves(from, repacking, false), error);
    copied = backend->functions->wait(backend, copied ? error : NULL) && copied;
    backend->losses = losses;
    return copied;
}

// Repacks the pool into new buffers. On failure the pool is unchanged.
static bool relocate(MotePool *pool, uint32_t stride, Repacking repacking, MoteError *error) {
    MotePool moved = *pool;
    bool copied = create_buffers(&moved, stride, error) && copy_and_wait(&moved, pool, repacking, error);
    mote_pool_compact(pool); // The tombstones refer to the old buffer.
    destroy_buffers(copied ? pool : &moved);
    if (copied) {
        *pool = moved;
        lay_out_spans(pool, repacking);
    }
    return copied;
}

// Returns a stride for `total` rows, or 0 if they would pass a limit. It adds slack for spans to come and go, in
// proportion to all spans but the largest, so that a single large instance wastes nothing.
static uint32_t choose_stride(const MotePool *pool, uint64_t total, uint32_t largest) {
    uint64_t others = total - mote_min64(largest, total);
    if (can_move_in_place(pool) && total + others / 16 <= pool->stride) {
        return pool->stride;
    }
    if (pool->heap->is_closed) { // What is affordable depends on the batches before this one.
        return 0;
    }
    uint64_t affordable = mote_min64(mote_heap_words_left(pool->heap) / pool->column_count, MAX_POOL_ROWS);
    affordable -= affordable % MOTE_ROW_ALIGNMENT;
    if (can_move_in_place(pool) && total <= pool->stride && affordable <= pool->stride) {
        return pool->stride;
    }
    uint64_t stride = mote_stride_for(total + others / 4);
    stride = stride > pool->stride ? stride : pool->stride;
    return total <= affordable ? (uint32_t)mote_min64(stride, affordable) : 0;
}

static uint32_t largest_capacity(const MotePool *pool) {
    uint32_t largest = 0;
    for (uint32_t i = 0; i < pool->span_count; i++) {
        largest = pool->spans[i].instance == MOTE_NONE ? largest : mote_max(largest, pool->spans[i].capacity);
    }
    return largest;
}

static bool fail_to_fit(const MotePool *pool, uint64_t total, MoteError *error) {
    return total <= MAX_POOL_ROWS
               ? mote_heap_fail_limit(pool->heap, error)
               : mote_fail(error, MOTE_ERROR_LIMIT,
                           "the instances of an effect would pass the limit of %d rows in a table", MAX_POOL_ROWS);
}

// Repacks the pool so that each growth gets its capacity, and `extra` rows are left over.
static bool repack(MotePool *pool, const MoteGrowth *growths, uint32_t count, uint64_t extra, MoteError *error) {
    uint64_t total = pool->used + extra;
    uint32_t largest = (uint32_t)mote_min64(extra, MOTE_MAX_ROWS);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t capacity = grown_capacity(pool, growths[i]);
        total += capacity - mote_pool_capacity(pool, growths[i].instance);
        largest = mote_max(largest, capacity);
    }
    // This test comes before largest_capacity, which walks all spans, so that failing stays cheap when many instances
    // reach the memory limit in one step.
    if (choose_stride(pool, total, largest) == 0) {
        return fail_to_fit(pool, total, error);
    }
    uint32_t stride = choose_stride(pool, total, mote_max(largest, largest_capacity(pool)));
    if (stride > pool->stride && can_move_in_place(pool)) {
        try_to_grow_in_place(pool, stride);
    }
    Repacking repacking = {growths, count, false};
    return stride == pool->stride && can_move_in_place(pool) ? repack_in_place(pool, repacking, error)
                                                             : relocate(pool, stride, repacking, error);
}

bool mote_pool_defragment(MotePool *pool, MoteError *error) {
    enum { MANY_SPANS = 64, FIRST_WAIT = 32, MAX_DOUBLINGS = 24 };
    bool is_fragmented = pool->span_count >= MANY_SPANS && pool->free_count >= pool->span_count / MANY_SPANS;
    pool->fragmented_steps = is_fragmented ? pool->fragmented_steps + 1 : 0;
    if (pool->fragmented_steps < (uint32_t)FIRST_WAIT << pool->defragment_count) {
        return true;
    }
    pool->defragment_count += pool->defragment_count < MAX_DOUBLINGS;
    return repack_in_place(pool, (Repacking){0}, error);
}

bool mote_pool_trim(MotePool *pool, MoteError *error) {
    uint64_t total = 0;
    for (uint32_t i = 0; i < pool->span_count; i++) {
        total += pool->spans[i].instance == MOTE_NONE ? 0 : tight_capacity(pool, pool->spans[i].instance);
    }
    uint64_t stride = total > 0 ? mote_stride_for(total) : 0;
    return stride >= pool->stride || relocate(pool, (uint32_t)stride, (Repacking){.shrinks = true}, error);
}

// Placing and growing

bool mote_pool_reserve(MotePool *pool, uint32_t instance, uint32_t rows, MoteError *error) {
    if (rows <= mote_pool_capacity(pool, instance)) {
        return true;
    }
    uint32_t capacity = mote_pool_capacity_for(pool, rows);
    return reserve_spans(pool, (size_t)pool->span_count + 1, error) &&
           (mote_pool_has_span(pool, capacity) || repack(pool, NULL, 0, capacity, error));
}

bool mote_pool_reserve_all(MotePool *pool, uint32_t span_count, uint64_t total_capacity, MoteError *error) {
    return (span_count == 0 || reserve_spans(pool, span_count, error)) &&
           (total_capacity <= pool->stride || repack(pool, NULL, 0, total_capacity - pool->used, error));
}

bool mote_pool_place(MotePool *pool, const MoteGrowth *growths, uint32_t count, uint32_t *placed, MoteError *error) {
    assert(!pool->heap->has_lost_rows);
    *placed = 0;
    if (!reserve_spans(pool, (size_t)pool->span_count + count, error)) {
        return false;
    }
    MoteMove *moves = *pool->moves;
    uint32_t move_count = 0;
    uint32_t vacated = MOTE_NONE; // A list of the old spans, freed last so that no two moves overlap.
    uint32_t done = 0;
    for (; done < count && mote_pool_has_span(pool, grown_capacity(pool, growths[done])); done++) {
        uint32_t instance = growths[done].instance;
        uint32_t span_index = pool->span_of[instance];
        mote_pool_allocate_span(pool, instance, grown_capacity(pool, growths[done]));
        if (span_index != MOTE_NONE) {
            moves[move_count] = (MoteMove){pool->starts[instance], pool->spans[span_index].start, pool->rows[instance]};
            move_count += pool->rows[instance] > 0;
            pool->spans[span_index].next_free = vacated;
            vacated = span_index;
        }
    }
    while (vacated != MOTE_NONE) {
        uint32_t next = pool->spans[vacated].next_free;
        mote_pool_free_span(pool, vacated);
        vacated = next;
    }
    *placed = done;
    return mote_pool_move(pool, moves, move_count, error);
}

bool mote_pool_repack(MotePool *pool, const MoteGrowth *growths, uint32_t count, MoteError *error) {
    return repack(pool, growths, count, 0, error);
}

bool mote_pool_grow(MotePool *pool, const MoteGrowth *growths, uint32_t count, MoteError *error) {
    uint32_t placed = 0;
    return mote_pool_place(pool, growths, count, &placed, error) &&
           (placed == count || mote_pool_repack(pool, growths + placed, count - placed, error));
}
