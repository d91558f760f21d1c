// The scratch buffers in which an emitter's rows may be while a device runs ahead (see MoteAheadEmitter).
//
// While a list is recorded, the pool itself describes them, so that the ordinary code of a run finds the right rows.
// While it is replayed, spans may grow and move. That is harmless: rows that were not spread stay in spans that are
// known to be large enough, and the others overwrite whatever has been moved in their place.
#include "runtime/step/spare_rows.h"

static uint64_t words_of(const MotePool *pool) { return (uint64_t)pool->stride * pool->column_count; }

// Creating a large buffer waits for the device, so the margin is wide.
static bool reserve_spread(MoteScratchBuffer *scratch, const MotePool *pool, uint64_t words, MoteError *error) {
    return words <= scratch->words ||
           mote_scratch_buffer_recreate(scratch, pool->backend,
                                        words > pool->backend->max_buffer_words / 2 ? words : 2 * words, error);
}

// Recording

bool mote_ahead_enter_emitter(MoteStep *step, uint32_t emitter) {
    MoteBatch *batch = step->batch;
    MoteAheadEmitter *own = &batch->ahead->emitters[emitter];
    const MotePool *pool = &mote_emitter_store(batch, emitter)->pool;
    if (!mote_reserve(&batch->context->heap.uncounted, &own->saved, batch->capacity, sizeof *own->saved)) {
        return mote_fail_memory(&step->errors->last);
    }
    for (uint32_t i = 0; i < step->count; i++) {
        own->saved[i].start = pool->starts[step->active[i].instance];
        own->saved[i].rows = pool->rows[step->active[i].instance];
    }
    own->is_entered = true;
    return true;
}

bool mote_ahead_spread_rows(MoteStep *step, uint32_t emitter, MoteRange *ranges, uint32_t count) {
    MoteBatch *batch = step->batch;
    MoteAheadEmitter *own = &batch->ahead->emitters[emitter];
    MotePool *pool = &mote_emitter_store(batch, emitter)->pool;
    MoteMove *moves = batch->scratch.moves;
    uint32_t move_count = 0;
    uint64_t rows = 0;
    for (MoteRange *range = ranges; range < ranges + count; range++) {
        moves[move_count] = (MoteMove){(uint32_t)rows, range->start, range->old_count};
        move_count += range->old_count > 0;
        range->start = own->saved[batch->ahead->positions[range->instance]].spread_start = (uint32_t)rows;
        rows += mote_align_rows(range->count);
    }
    uint64_t stride = mote_stride_for(rows);
    if (stride > INT32_MAX || stride * pool->column_count > pool->backend->max_buffer_words) {
        batch->ahead->has_given_up = true;
        return false;
    }
    if (!reserve_spread(&own->spread[0], pool, stride * pool->column_count, &step->errors->last)) {
        return false;
    }
    MoteColumns home = mote_pool_columns(pool, 0, pool->data_columns);
    own->is_spread = true;
    own->home_buffer = pool->buffer;
    own->home_stride = pool->stride;
    pool->buffer = own->spread[0].buffer;
    pool->stride = own->spread_stride = (uint32_t)stride;
    pool->version++;
    for (const MoteRange *range = ranges; range < ranges + count; range++) {
        pool->starts[range->instance] = range->start;
    }
    return pool->backend->functions->copy(pool->backend, mote_pool_columns(pool, 0, pool->data_columns), home, moves,
                                          move_count, &step->errors->last);
}

bool mote_ahead_find_twin(MoteStep *step, MoteColumns *twin) {
    uint32_t emitter = step->run.dispatch.stage->emitter;
    MoteAheadEmitter *own = &step->batch->ahead->emitters[emitter];
    const MotePool *pool = &mote_emitter_store(step->batch, emitter)->pool;
    MoteScratchBuffer *scratch = own->is_spread ? &own->spread[1] : &own->twin;
    MoteError *error = &step->errors->last;
    bool found = own->is_spread ? reserve_spread(scratch, pool, words_of(pool), error)
                                : scratch->words == words_of(pool) ||
                                      mote_scratch_buffer_recreate(scratch, pool->backend, words_of(pool), error);
    *twin = (MoteColumns){scratch->buffer, 0, pool->stride, pool->data_columns};
    return found;
}

void mote_ahead_swap_twin(MoteBatch *batch, uint32_t emitter) {
    MoteAheadEmitter *own = &batch->ahead->emitters[emitter];
    MotePool *pool = &mote_emitter_store(batch, emitter)->pool;
    MoteBuffer *buffer = pool->buffer;
    if (own->is_spread) {
        MoteScratchBuffer first = own->spread[0];
        own->spread[0] = own->spread[1];
        own->spread[1] = first;
        pool->buffer = own->spread[0].buffer;
    } else {
        pool->buffer = own->twin.buffer;
        own->twin.buffer = buffer;
    }
    own->is_swapped = !own->is_swapped;
    pool->version++;
}

// Whether the run has all rows that the pool's buffer holds at present.
static bool covers_buffer(const MoteStep *step, const MotePool *pool, bool is_spread) {
    uint32_t occupied = 0;
    uint64_t capacity = 0;
    for (uint32_t i = 0; i < step->count; i++) {
        occupied += pool->rows[step->active[i].instance] > 0;
        capacity += mote_pool_capacity(pool, step->active[i].instance);
    }
    return occupied == step->run.dispatch.range_count && (is_spread || capacity == pool->used);
}

bool mote_ahead_adopt_twin(MoteStep *step, MoteColumns twin) {
    MoteBatch *batch = step->batch;
    const MoteDispatch *dispatch = &step->run.dispatch;
    uint32_t emitter = dispatch->stage->emitter;
    const MotePool *pool = &mote_emitter_store(batch, emitter)->pool;
    if (covers_buffer(step, pool, batch->ahead->emitters[emitter].is_spread)) {
        mote_ahead_swap_twin(batch, emitter);
        return true;
    }
    MoteMove *moves = batch->scratch.moves;
    for (uint32_t i = 0; i < dispatch->range_count; i++) {
        moves[i] = (MoteMove){dispatch->ranges[i].start, dispatch->ranges[i].start, dispatch->ranges[i].count};
    }
    return pool->backend->functions->copy(pool->backend, mote_pool_columns(pool, 0, twin.count), twin, moves,
                                          dispatch->range_count, &step->errors->last);
}

void mote_ahead_leave_emitter(const MoteStep *step, uint32_t emitter) {
    MoteAheadEmitter *own = &step->batch->ahead->emitters[emitter];
    MotePool *pool = &mote_emitter_store(step->batch, emitter)->pool;
    for (uint32_t i = 0; own->is_entered && i < step->count; i++) {
        pool->starts[step->active[i].instance] = own->saved[i].start;
        pool->rows[step->active[i].instance] = own->saved[i].rows;
    }
    own->is_entered = false;
    if (own->is_spread) {
        pool->buffer = own->home_buffer;
        pool->stride = own->home_stride;
    }
}

// Settling

// The newborns' DeltaTime comes too, since particle_update may be in the next list.
static bool gather_rows(MoteStep *step, const MoteAheadEmitter *own, const MotePool *pool) {
    MoteMove *moves = step->batch->scratch.moves;
    uint32_t count = 0;
    for (uint32_t i = 0; i < step->count; i++) {
        uint32_t instance = step->active[i].instance;
        moves[count] =
            (MoteMove){pool->starts[instance], own->saved[step->batch->ahead->positions[instance]].spread_start,
                       pool->rows[instance]};
        count += pool->rows[instance] > 0;
    }
    MoteColumns spread = {own->spread[0].buffer, 0, own->spread_stride, pool->data_columns + 1};
    return pool->backend->functions->copy(pool->backend, mote_pool_columns(pool, 0, spread.count), spread, moves, count,
                                          &step->errors->last);
}

// A pool that has grown gets its new twin at once, so that only this step waits for it.
static bool renew_twin(MoteStep *step, MoteAheadEmitter *own, const MotePool *pool) {
    return !own->twin.buffer || !pool->buffer || own->twin.words == words_of(pool) ||
           mote_scratch_buffer_recreate(&own->twin, pool->backend, words_of(pool), &step->errors->last);
}

void mote_ahead_settle_emitter(MoteStep *step, uint32_t emitter, bool has_run) {
    MoteAheadEmitter *own = &step->batch->ahead->emitters[emitter];
    MotePool *pool = &mote_emitter_store(step->batch, emitter)->pool;
    if (own->is_spread) {
        pool->version++;
        if (has_run && !(gather_rows(step, own, pool) && renew_twin(step, own, pool))) {
            const MoteStage *stage = mote_emitter_stage(step->batch->effect, emitter, MOTE_PARTICLE_SPAWN);
            MoteDispatch all = mote_dispatch_for(step->batch, stage, step->active, step->count);
            mote_step_fault_all_on_error(step, &all);
        }
    } else if (own->is_swapped && !has_run) {
        mote_ahead_swap_twin(step->batch, emitter);
    }
    own->is_spread = own->is_swapped = false;
}
