// Appends an emitter's newborns to its pool, and runs particle_spawn on them.
//
// Each instance's births come in a fixed order: those of its spawn requests, then those of the host's records, and then
// those of `emit` events. Births past the emitter's capacity are dropped and counted, unless `replace_oldest` removes
// old particles for them. The births of all instances are planned first, so that the pool grows once and one dispatch
// covers them all.
#include "runtime/step/births.h"

#include "runtime/step/stages.h"
#include "runtime/storage/instances.h"
#include "runtime/world/losses.h"

// The location of the Source values for one run of births.
struct MoteBirthSource {
    const uint32_t *words;
    // For each Source slot, its index in `words` or MOTE_NONE. NULL if the slots are in order.
    const uint32_t *slots;
};

// The births that are planned for one emitter. The counts are of entries in the scratch arrays.
typedef struct Spawner {
    MoteStep *step;
    MoteInstanceScratch *scratch;
    MoteWorkScratch *work;
    const MoteEmitter *emitter;
    const MoteStage *stage;
    MoteStore *store;
    uint32_t range_count;
    uint32_t run_count;
    uint32_t parent_count;
    uint32_t growth_count;
    // The number of moves that shift survivors down after `replace_oldest` has removed particles.
    uint32_t shift_count;

    // These are the current instance's births so far, and the most that it can have.
    uint32_t newborn;
    uint32_t capacity;
} Spawner;

// Runs of births

// Appends a run: the births of one spawn request, record or event (see MoteBirths). The run keeps the count that was
// asked for, even if fewer fit.
static void add_run(Spawner *spawner, MoteBirths run, struct MoteBirthSource parent) {
    assert(spawner->run_count < spawner->work->births_capacity && spawner->newborn < spawner->capacity);
    run.first = spawner->newborn;
    if (parent.words && spawner->emitter->source.slot_count > 0) {
        run.source = spawner->parent_count++;
        spawner->work->parents[run.source] = parent;
    }
    spawner->work->births[spawner->run_count++] = run;
    spawner->newborn += mote_min(run.asked, spawner->capacity - spawner->newborn);
}

static bool has_capacity(const Spawner *spawner) { return spawner->newborn < spawner->capacity; }

// Returns a run whose births all happen at the same fraction of the step.
static MoteBirths burst_at(uint32_t count, float fraction) {
    return (MoteBirths){0, count, MOTE_NO_SOURCE, fraction, 0, fraction};
}

static void add_requests(Spawner *spawner, MoteFifo requests) {
    while (requests.count > 0 && has_capacity(spawner)) {
        MoteBirths run;
        memcpy(&run, mote_fifo_next(&spawner->step->batch->spawn_requests, &requests), sizeof run);
        add_run(spawner, run, (struct MoteBirthSource){0});
    }
}

// Returns the records that give births to a listener in this step.
static MoteFifo records_for(const Spawner *spawner, uint32_t listener, uint32_t instance) {
    const MoteBatch *batch = spawner->step->batch;
    MoteListener on = spawner->emitter->listeners[listener];
    bool ignores_records =
        on.births == 0 || mote_batch_column(batch, MOTE_ENGINE_STOPPED)[instance] || batch->states[instance].warming_up;
    return ignores_records ? (MoteFifo){0} : batch->stores[on.table].states[instance].pending;
}

static void add_records(Spawner *spawner, uint32_t instance) {
    const MoteEmitter *emitter = spawner->emitter;
    for (uint32_t i = 0; i < emitter->listener_count; i++) {
        const MoteFifoSet *fifos = &spawner->step->batch->stores[emitter->listeners[i].table].fifos;
        const uint32_t *fields = spawner->store->emitter.source_slots + (size_t)i * emitter->source.slot_count;
        for (MoteFifo records = records_for(spawner, i, instance); records.count > 0 && has_capacity(spawner);) {
            add_run(spawner, burst_at(emitter->listeners[i].births, 1),
                    (struct MoteBirthSource){mote_fifo_next(fifos, &records), fields});
        }
    }
}

static void add_events(Spawner *spawner, MoteFifo events) {
    while (events.count > 0 && has_capacity(spawner)) {
        const uint32_t *event = mote_fifo_next(&spawner->store->fifos, &events);
        add_run(spawner, burst_at(event[MOTE_EVENT_BIRTHS], float_of(event[MOTE_EVENT_FRACTION])),
                (struct MoteBirthSource){event + MOTE_EVENT_SOURCE, NULL});
    }
}

// One instance

static bool reserve_runs(const Spawner *spawner, uint64_t runs) {
    enum { SPARE_RUNS = 128 };
    MoteWorkScratch *work = spawner->work;
    MoteHeap *heap = &spawner->step->batch->context->heap;
    size_t needed = (size_t)(spawner->run_count + runs);
    if (needed <= work->births_capacity) {
        return true;
    }
    size_t capacity = needed + needed / 2 + SPARE_RUNS;
    if (!mote_heap_reserve(heap, &work->births, capacity, sizeof *work->births, &spawner->step->error) ||
        !mote_heap_reserve(heap, &work->parents, capacity, sizeof *work->parents, &spawner->step->error)) {
        return false;
    }
    work->births_capacity = capacity;
    return true;
}

// Adds the instance's range, and the move and the growth that its rows need first.
static void add_range(Spawner *spawner, uint32_t instance, uint32_t first_run) {
    MoteInstanceScratch *scratch = spawner->scratch;
    MoteStore *store = spawner->store;
    uint32_t rows = store->pool.rows[instance];
    uint32_t kept = mote_min(rows, store->table->capacity - spawner->newborn);
    if (kept < rows) {
        uint32_t start = store->pool.starts[instance];
        scratch->moves[spawner->shift_count] = (MoteMove){start, start + rows - kept, kept};
        spawner->shift_count += kept > 0;
        store->pool.rows[instance] = store->old_counts[instance] = kept;
        mote_invalidate_neighbors(spawner->step->batch, store, instance);
    }
    if (mote_pool_must_grow(&store->pool, instance, kept + spawner->newborn)) {
        scratch->growths[spawner->growth_count++] = (MoteGrowth){instance, kept + spawner->newborn};
        mote_invalidate_neighbors(spawner->step->batch, store, instance);
    }
    scratch->ranges[spawner->range_count++] =
        (MoteRange){.instance = instance,
                    .count = kept + spawner->newborn,
                    .old_count = kept,
                    .first_id = (uint32_t)store->states[instance].emitter.born & MOTE_ID_MASK,
                    .first_births = first_run,
                    .births_count = spawner->run_count - first_run,
                    .passes_left = UINT64_MAX};
}

// Plans an instance's births, and consumes its spawn requests and events.
static void plan_births(Spawner *spawner, uint32_t instance) {
    MoteStore *store = spawner->store;
    MoteTableState *state = &store->states[instance];
    uint64_t requested = store->requested[instance] + state->emitter.pending_births;
    uint64_t runs = (uint64_t)state->emitter.requests.count + state->pending.count;
    for (uint32_t i = 0; i < spawner->emitter->listener_count; i++) {
        uint64_t records = records_for(spawner, i, instance).count;
        requested += records * spawner->emitter->listeners[i].births;
        runs += records;
    }
    if (requested == 0) {
        return;
    }
    spawner->newborn = 0;
    spawner->capacity = store->table->capacity - (spawner->emitter->replace_oldest ? 0 : store->pool.rows[instance]);
    if (!reserve_runs(spawner, mote_min64(runs, spawner->capacity))) {
        mote_step_fault_on_error(spawner->step, instance, spawner->stage);
        return;
    }
    uint32_t first_run = spawner->run_count;
    add_requests(spawner, state->emitter.requests);
    add_records(spawner, instance);
    add_events(spawner, state->pending);
    if (spawner->newborn > 0) {
        add_range(spawner, instance, first_run);
    }
    mote_fifo_clear(&spawner->step->batch->spawn_requests, &state->emitter.requests);
    mote_fifo_clear(&store->fifos, &state->pending);
    store->requested[instance] = state->emitter.pending_births = 0;
    state->emitter.born += spawner->newborn;
    state->dropped += requested - spawner->newborn;
}

// All instances

// Grows the spans. At the limit of the world's or a device's memory each instance tries again alone, so that only those
// that do not fit fault. Returns false if rows were lost.
static bool grow(const Spawner *spawner) {
    MoteStep *step = spawner->step;
    MotePool *pool = &spawner->store->pool;
    const MoteGrowth *growths = spawner->scratch->growths;
    if (spawner->growth_count == 0 || mote_pool_grow(pool, growths, spawner->growth_count, &step->error)) {
        return true;
    }
    bool try_alone = step->error.status == MOTE_ERROR_LIMIT ||
                     (step->error.status == MOTE_ERROR_DEVICE && spawner->growth_count > 1);
    for (uint32_t i = 0; i < spawner->growth_count && !mote_world_has_losses(step->world); i++) {
        if (growths[i].rows > mote_pool_capacity(pool, growths[i].instance) &&
            !(try_alone && mote_pool_grow(pool, &growths[i], 1, &step->error))) {
            mote_step_fault_on_error(step, growths[i].instance, spawner->stage);
        }
    }
    return !mote_world_has_losses(step->world);
}

// Writes the Source values to the back end, with a row for each parent.
static bool upload_sources(const Spawner *spawner, MoteColumns *sources) {
    MoteContext *context = spawner->step->batch->context;
    MoteError *error = &spawner->step->error;
    uint32_t slots = spawner->emitter->source.slot_count;
    if (spawner->parent_count == 0) {
        return true;
    }
    if (!mote_context_reserve_transfer(context, slots, spawner->parent_count, sources, error)) {
        return false;
    }
    uint32_t *words = context->work.words;
    for (uint32_t row = 0; row < spawner->parent_count; row++) {
        struct MoteBirthSource parent = context->work.parents[row];
        for (uint32_t slot = 0; slot < slots; slot++) {
            uint32_t from_slot = parent.slots ? parent.slots[slot] : slot;
            uint32_t constant = from_slot == MOTE_ALWAYS_TRUE ? UINT32_MAX : 0;
            words[slot * sources->stride + row] = from_slot < MOTE_ALWAYS_TRUE ? parent.words[from_slot] : constant;
        }
    }
    return context->backend->functions->write(context->backend, *sources, 0, spawner->parent_count, words,
                                              (size_t)sources->stride, error);
}

// Fills in each range's final start and capacity, drops the faulted instances, and returns the number of ranges.
static uint32_t finish_ranges(const Spawner *spawner) {
    const MotePool *pool = &spawner->store->pool;
    MoteRange *ranges = spawner->scratch->ranges;
    uint32_t count = 0;
    for (uint32_t i = 0; i < spawner->range_count; i++) {
        uint32_t instance = ranges[i].instance;
        if (!spawner->step->needs_pruning || !spawner->step->batch->states[instance].faulted) {
            ranges[count] = ranges[i];
            ranges[count].start = pool->starts[instance];
            ranges[count++].capacity = mote_pool_capacity(pool, instance);
        }
    }
    return count;
}

void mote_step_spawn(MoteStep *step, uint32_t emitter) {
    MoteBatch *batch = step->batch;
    MoteStore *store = mote_emitter_store(batch, emitter);
    Spawner spawner = {.step = step,
                       .scratch = &batch->context->scratch,
                       .work = &batch->context->work,
                       .emitter = &batch->effect->emitters[emitter],
                       .stage = mote_emitter_stage(batch->effect, emitter, MOTE_PARTICLE_SPAWN),
                       .store = store};
    if (!mote_pool_defragment(&store->pool, &step->error)) {
        MoteDispatch all = mote_dispatch_for(batch, spawner.stage, step->active, step->count);
        mote_step_fault_all_on_error(step, &all);
        mote_step_prune(step);
    }
    for (uint32_t i = 0; i < step->count; i++) {
        uint32_t instance = mote_step_instance(step, i);
        store->old_counts[instance] = store->pool.rows[instance];
        if (store->emitter.receives_events || store->requested[instance] > 0) {
            plan_births(&spawner, instance);
        }
    }
    MoteColumns sources = {0};
    bool ready = mote_pool_move(&store->pool, spawner.scratch->moves, spawner.shift_count, &step->error) &&
                 grow(&spawner) && upload_sources(&spawner, &sources);

    MoteDispatch dispatch = mote_dispatch_for(batch, spawner.stage, spawner.scratch->ranges, finish_ranges(&spawner));
    MoteStageData data = mote_stage_data_for(batch, spawner.stage);
    data.spawn = (MoteSpawnInputs){spawner.work->births, spawner.run_count, sources};
    if (ready) {
        mote_step_run(step, &dispatch, &data);
    } else {
        mote_step_fault_all_on_error(step, &dispatch);
    }
    mote_step_prune(step);
}
