// Hands out spans of a table's rows, and packs them again when the columns run out.
#include "runtime/storage/pool.h"

#include <assert.h>

#include "vm/error.h"

enum { CLASSES_PER_DOUBLING = 8, MOST_POOL_ROWS = INT32_MAX - 2 * MOTE_ROW_ALIGNMENT };

// Size classes. In units of MOTE_ROW_ALIGNMENT they are 1 to 16, 18, 20, ... 32, 36, 40 and so on.

static uint32_t class_shift(uint32_t last_unit) {
    uint32_t shift = 0;
    while (last_unit >> shift >= 2 * CLASSES_PER_DOUBLING) {
        shift++;
    }
    return shift;
}

static uint32_t class_of(uint32_t room) {
    uint32_t last_unit = (room - 1) / MOTE_ROW_ALIGNMENT;
    uint32_t shift = class_shift(last_unit);
    return shift * CLASSES_PER_DOUBLING + (last_unit >> shift);
}

static uint32_t round_to_class(const MotePool *pool, uint32_t rows) {
    uint32_t last_unit = (mote_max(rows, 1) - 1) / MOTE_ROW_ALIGNMENT;
    uint32_t shift = class_shift(last_unit);
    uint32_t room = (((last_unit >> shift) + 1) << shift) * MOTE_ROW_ALIGNMENT;
    return mote_min(room, (uint32_t)mote_align_rows(pool->most_rows));
}

uint32_t mote_pool_room_for(const MotePool *pool, uint32_t rows) {
    return round_to_class(pool, rows + mote_pool_spare(rows));
}

// A lane that has outgrown one span is likely to go on growing.
static uint32_t room_to_grow(const MotePool *pool, MoteGrowth growth) {
    return pool->homes[growth.lane] == MOTE_NONE ? mote_pool_room_for(pool, growth.rows)
                                                 : round_to_class(pool, growth.rows + growth.rows / 8);
}

// Spans

static uint32_t shared_room(const MotePool *pool) { return (uint32_t)mote_align_rows(pool->shared_rows); }

void mote_pool_clear(MotePool *pool) {
    mote_pool_close_holes(pool);
    pool->span_count = pool->free_count = pool->untidy_steps = 0;
    pool->end = pool->used = pool->buffer ? shared_room(pool) : 0;
    pool->packings++;
    memset(pool->free_spans, 0, sizeof pool->free_spans);
}

static bool reserve_spans(MotePool *pool, size_t count, MoteError *error) {
    return mote_heap_reserve(pool->heap, &pool->spans, count, sizeof *pool->spans, error);
}

static bool can_take(const MotePool *pool, uint32_t room) {
    return pool->free_spans[class_of(room)] != 0 || room <= pool->stride - pool->end;
}

static void take_span(MotePool *pool, uint32_t lane, uint32_t room) {
    assert(can_take(pool, room));
    uint32_t *first_free = &pool->free_spans[class_of(room)];
    uint32_t index = *first_free - 1;
    if (*first_free != 0) {
        *first_free = pool->spans[index].next_free;
        pool->free_count--;
    } else {
        index = pool->span_count++;
        pool->spans[index] = (MoteSpan){.start = pool->end, .room = room};
        pool->end += room;
    }
    pool->spans[index].lane = lane;
    pool->used += room;
    pool->homes[lane] = index;
    pool->starts[lane] = pool->spans[index].start;
}

static void free_span(MotePool *pool, uint32_t index) {
    MoteSpan *span = &pool->spans[index];
    mote_pool_close_holes(pool);
    uint32_t *first_free = &pool->free_spans[class_of(span->room)];
    span->lane = MOTE_NONE;
    span->next_free = *first_free;
    *first_free = index + 1;
    pool->free_count++;
    pool->used -= span->room;
}

void mote_pool_evict(MotePool *pool, uint32_t lane) {
    if (pool->homes[lane] != MOTE_NONE) {
        free_span(pool, pool->homes[lane]);
        pool->homes[lane] = MOTE_NONE;
        pool->starts[lane] = 0;
    }
}

// Buffers

static void destroy_buffers(const MotePool *pool) {
    mote_heap_destroy_buffer(pool->heap, pool->backend, pool->buffer, (uint64_t)pool->stride * pool->column_count);
    if (pool->mirror) {
        pool->backend->host->functions->destroy_buffer(pool->backend->host, pool->mirror);
    }
}

void mote_pool_finish(MotePool *pool) {
    if (pool->holes) {
        pool->backend->functions->extensions.destroy_tombstones(pool->backend, pool->holes);
    }
    destroy_buffers(pool);
    mote_release(&pool->heap->allocator, pool->spans);
    mote_release(&pool->heap->allocator, pool->homes);
}

// Gives `pool` new buffers, or none for a stride of 0. Its old ones are the caller's, unless this fails.
static bool create_buffers(MotePool *pool, uint32_t stride, MoteError *error) {
    uint64_t words = (uint64_t)stride * pool->column_count;
    MoteBackend *host = pool->backend->host;
    MotePool old = *pool;
    pool->stride = stride;
    pool->buffer = words > 0 ? mote_heap_create_buffer(pool->heap, pool->backend, words, error) : NULL;
    pool->mirror = pool->buffer && pool->mirrored ? host->functions->create_buffer(host, words, error) : NULL;
    if (words > 0 && (!pool->buffer || (pool->mirrored && !pool->mirror))) {
        destroy_buffers(pool);
        *pool = old;
        return false;
    }
    return true;
}

// Growing where it lies halves a large pool's peak of memory, and spares it the faults of fresh pages.
static void try_to_widen(MotePool *pool, uint32_t stride) {
    enum { LARGE_WORDS = 1 << 16 };
    if (!pool->backend->functions->grow_in_place || (uint64_t)pool->stride * pool->column_count < LARGE_WORDS) {
        return;
    }
    MoteBuffer *buffer = pool->backend->functions->grow_in_place(
        pool->backend, mote_pool_columns(pool, 0, pool->column_count), stride, pool->kept_columns, pool->end);
    if (buffer) {
        pool->heap->used += (size_t)(stride - pool->stride) * pool->column_count * sizeof(uint32_t);
        pool->buffer = buffer;
        pool->stride = stride;
    }
}

static bool copy_kept(const MotePool *to, const MotePool *from, const MoteMove *moves, uint32_t count,
                      MoteError *error) {
    MoteBackend *backend = to->backend;
    uint32_t kept = to->kept_columns;
    if (count == 0 || kept == 0) {
        return true;
    }
    return backend->functions->copy(backend, mote_pool_columns(to, 0, kept), mote_pool_columns(from, 0, kept), moves,
                                    count, error) &&
           (!to->mirrored ||
            backend->host->functions->copy(backend->host, mote_pool_host_columns(to, 0, kept),
                                           mote_pool_host_columns(from, 0, kept), moves, count, error));
}

bool mote_pool_move(MotePool *pool, const MoteMove *moves, uint32_t count, MoteError *error) {
    return copy_kept(pool, pool, moves, count, error);
}

static bool can_shuffle(const MotePool *pool) { return pool->column_count > pool->kept_columns && !pool->mirrored; }

// Moves may run into each other, so each column goes by way of a scratch column.
static bool shuffle(const MotePool *pool, const MoteMove *moves, uint32_t count, MoteError *error) {
    MoteBackend *backend = pool->backend;
    MoteColumns spare = mote_pool_columns(pool, pool->kept_columns, 1);
    uint32_t first = count > 0 ? moves[0].to : 0;
    MoteMove back = {first, first, count > 0 ? moves[count - 1].to + moves[count - 1].count - first : 0};
    for (uint32_t c = 0; count > 0 && c < pool->kept_columns; c++) {
        MoteColumns column = mote_pool_columns(pool, c, 1);
        if (!backend->functions->copy(backend, spare, column, moves, count, error) ||
            !backend->functions->copy(backend, column, spare, &back, 1, error)) {
            return false;
        }
    }
    return true;
}

// Packing

// Closes the spans up, with the rooms that they now have, and lists the moves that this takes. In place, those at the
// front that stay where they are need none.
static uint32_t close_up(MotePool *pool, bool in_place) {
    MoteMove *moves = *pool->moves;
    uint32_t move_count = 0;
    if (!in_place && pool->end > 0 && pool->shared_rows > 0) {
        moves[move_count++] = (MoteMove){0, 0, pool->shared_rows};
    }
    uint32_t lane_count = 0;
    for (uint32_t at = 0; at < pool->span_count; at++) {
        const MoteSpan *span = &pool->spans[at];
        if (span->lane != MOTE_NONE) {
            pool->homes[span->lane] = span->room; // Until the span is made anew.
            lane_count = mote_max(lane_count, span->lane + 1);
        }
    }
    mote_pool_clear(pool);
    for (uint32_t lane = 0; lane < lane_count; lane++) {
        if (pool->homes[lane] == MOTE_NONE) {
            continue;
        }
        if (pool->rows[lane] > 0 && (!in_place || move_count > 0 || pool->starts[lane] != pool->end)) {
            moves[move_count++] = (MoteMove){pool->end, pool->starts[lane], pool->rows[lane]};
        }
        take_span(pool, lane, pool->homes[lane]);
    }
    return move_count;
}

// Closes the spans up in the pool's new buffers, and destroys the old.
static bool relocate(MotePool *pool, const MotePool *old, MoteError *error) {
    bool copied = copy_kept(pool, old, *pool->moves, close_up(pool, false), error);
    destroy_buffers(old);
    return copied;
}

// The stride for `total` rows, with slack for spans to come and go; 0 if they cannot be had. One large span needs none.
static uint32_t choose_stride(const MotePool *pool, uint64_t total, uint32_t largest) {
    uint64_t affordable = mote_min64(mote_heap_words_left(pool->heap) / pool->column_count, MOST_POOL_ROWS);
    affordable -= affordable % MOTE_ROW_ALIGNMENT;
    uint64_t others = total - mote_min64(largest, total);
    if (can_shuffle(pool) && total <= pool->stride &&
        (total + others / 16 <= pool->stride || affordable <= pool->stride)) {
        return pool->stride;
    }
    uint64_t stride = mote_stride_for(total + others / 4);
    stride = stride > pool->stride ? stride : pool->stride;
    return total <= affordable ? (uint32_t)mote_min64(stride, affordable) : 0;
}

static uint32_t largest_room(const MotePool *pool) {
    uint32_t largest = shared_room(pool);
    for (uint32_t i = 0; i < pool->span_count; i++) {
        largest = pool->spans[i].lane == MOTE_NONE ? largest : mote_max(largest, pool->spans[i].room);
    }
    return largest;
}

static bool fail_to_fit(const MotePool *pool, uint64_t total, MoteError *error) {
    return total <= MOST_POOL_ROWS
               ? mote_heap_fail_limit(pool->heap, error)
               : mote_fail(error, MOTE_ERROR_LIMIT,
                           "the instances of an effect would pass the limit of %d rows in a table", MOST_POOL_ROWS);
}

// Packs the spans so that the growths get their room, and `extra` rows are left over.
static bool pack(MotePool *pool, const MoteGrowth *growths, uint32_t count, uint64_t extra, MoteError *error) {
    uint64_t total = mote_max(pool->used, shared_room(pool)) + extra;
    uint32_t largest = (uint32_t)mote_min64(extra, MOTE_MAX_ROWS);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t room = room_to_grow(pool, growths[i]);
        total += room - mote_pool_room(pool, growths[i].lane);
        largest = mote_max(largest, room);
    }
    // The first test spares a walk over the spans for each of the instances that meet the memory limit together.
    if (choose_stride(pool, total, largest) == 0) {
        return fail_to_fit(pool, total, error);
    }
    uint32_t stride = choose_stride(pool, total, mote_max(largest, largest_room(pool)));
    if (stride > pool->stride && can_shuffle(pool)) {
        try_to_widen(pool, stride);
    }
    bool in_place = stride == pool->stride && can_shuffle(pool);
    MotePool old = *pool;
    if (!in_place && !create_buffers(pool, stride, error)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t home = pool->homes[growths[i].lane];
        uint32_t room = room_to_grow(pool, growths[i]);
        home = home == MOTE_NONE ? pool->span_count++ : home;
        pool->spans[home] = (MoteSpan){.start = pool->starts[growths[i].lane], .room = room, .lane = growths[i].lane};
    }
    return in_place ? shuffle(pool, *pool->moves, close_up(pool, true), error) : relocate(pool, &old, error);
}

bool mote_pool_tidy(MotePool *pool, MoteError *error) {
    enum { MANY_SPANS = 64, FIRST_WAIT = 32, MOST_TIDYINGS = 24 };
    bool is_untidy = pool->span_count >= MANY_SPANS && pool->free_count >= pool->span_count / MANY_SPANS;
    pool->untidy_steps = is_untidy ? pool->untidy_steps + 1 : 0;
    if (pool->untidy_steps < (uint32_t)FIRST_WAIT << pool->tidyings) {
        return true;
    }
    pool->tidyings += pool->tidyings < MOST_TIDYINGS;
    return shuffle(pool, *pool->moves, close_up(pool, true), error);
}

bool mote_pool_trim(MotePool *pool, MoteError *error) {
    uint64_t total = shared_room(pool);
    for (uint32_t i = 0; i < pool->span_count; i++) {
        uint32_t rows = pool->spans[i].lane == MOTE_NONE ? 0 : pool->rows[pool->spans[i].lane];
        total += rows > 0 ? mote_pool_room_for(pool, rows) : 0;
    }
    uint64_t stride = total > 0 ? mote_stride_for(total) : 0;
    MotePool old = *pool;
    if (stride >= pool->stride || !create_buffers(pool, (uint32_t)stride, error)) {
        return stride >= pool->stride;
    }
    for (uint32_t at = 0; at < pool->span_count; at++) {
        MoteSpan *span = &pool->spans[at];
        if (span->lane != MOTE_NONE && pool->rows[span->lane] == 0) {
            mote_pool_evict(pool, span->lane);
        } else if (span->lane != MOTE_NONE) {
            span->room = mote_pool_room_for(pool, pool->rows[span->lane]);
        }
    }
    return relocate(pool, &old, error);
}

// Placing and growing

bool mote_pool_reserve(MotePool *pool, uint32_t lane, uint32_t rows, MoteError *error) {
    if (rows <= mote_pool_room(pool, lane)) {
        return true;
    }
    uint32_t room = mote_pool_room_for(pool, rows);
    return reserve_spans(pool, (size_t)pool->span_count + 1, error) &&
           (can_take(pool, room) || pack(pool, NULL, 0, room, error));
}

bool mote_pool_reserve_all(MotePool *pool, uint32_t span_count, uint64_t rooms, MoteError *error) {
    uint64_t total = shared_room(pool) + rooms;
    return (span_count == 0 || reserve_spans(pool, span_count, error)) &&
           (total <= pool->stride || pack(pool, NULL, 0, total - mote_max(pool->used, shared_room(pool)), error));
}

void mote_pool_place(MotePool *pool, uint32_t lane, uint32_t rows) {
    if (rows == 0) {
        mote_pool_evict(pool, lane);
    } else if (rows > mote_pool_room(pool, lane)) {
        mote_pool_evict(pool, lane);
        take_span(pool, lane, mote_pool_room_for(pool, rows));
    }
}

bool mote_pool_grow(MotePool *pool, const MoteGrowth *growths, uint32_t count, MoteError *error) {
    if (!reserve_spans(pool, (size_t)pool->span_count + count, error)) {
        return false;
    }
    MoteMove *moves = *pool->moves;
    uint32_t move_count = 0;
    uint32_t left_behind = MOTE_NONE; // These spans are freed last, so that no move runs into another.
    uint32_t done = 0;
    for (; done < count && can_take(pool, room_to_grow(pool, growths[done])); done++) {
        uint32_t lane = growths[done].lane;
        uint32_t home = pool->homes[lane];
        take_span(pool, lane, room_to_grow(pool, growths[done]));
        if (home != MOTE_NONE) {
            moves[move_count] = (MoteMove){pool->starts[lane], pool->spans[home].start, pool->rows[lane]};
            move_count += pool->rows[lane] > 0;
            pool->spans[home].next_free = left_behind;
            left_behind = home;
        }
    }
    while (left_behind != MOTE_NONE) {
        uint32_t next = pool->spans[left_behind].next_free;
        free_span(pool, left_behind);
        left_behind = next;
    }
    return mote_pool_move(pool, moves, move_count, error) &&
           (done == count || pack(pool, growths + done, count - done, 0, error));
}
