// Appends an emitter's newborns to its pool, and runs particle_spawn on them.
//
// The births of all instances are planned first (see step/birth_plan.h), so that the pool grows once and one dispatch
// covers them all.
#include "runtime/step/births.h"

#include "runtime/step/birth_plan.h"
#include "runtime/step/stages.h"
#include "runtime/storage/instances.h"
#include "runtime/storage/run_ahead.h"
#include "runtime/world/losses.h"

// Follows a failure to grow the spans together. At the limit of the world's or a device's memory each instance tries
// again alone, so that only those that do not fit fault.
static void grow_one_by_one(const MoteSpawner *spawner) {
    MoteStep *step = spawner->step;
    MotePool *pool = &spawner->store->pool;
    const MoteGrowth *growths = spawner->scratch->growths;
    MoteError *error = &step->errors->last;
    bool try_alone =
        error->status == MOTE_ERROR_LIMIT || (error->status == MOTE_ERROR_DEVICE && spawner->counts.growths > 1);
    for (uint32_t i = 0; i < spawner->counts.growths && !mote_world_has_losses(step->world); i++) {
        if (growths[i].rows > mote_pool_capacity(pool, growths[i].instance) &&
            !(try_alone && mote_pool_grow(pool, &growths[i], 1, error))) {
            mote_step_fault_on_error(step, growths[i].instance, spawner->stage);
        }
    }
}

// Gives each growth its span. Returns false if a call fails.
static bool grow_together(MoteSpawner *spawner) {
    MotePool *pool = &spawner->store->pool;
    const MoteGrowth *growths = spawner->scratch->growths;
    uint32_t count = spawner->counts.growths;
    MoteError *error = &spawner->step->errors->last;
    if (spawner->state == MOTE_SPAWN_PLACING) {
        if (!mote_pool_place(pool, growths, count, &spawner->next, error)) {
            return false;
        }
        spawner->state = MOTE_SPAWN_REPACKING;
    }
    return spawner->next == count || mote_pool_repack(pool, growths + spawner->next, count - spawner->next, error);
}

// Moves and grows the spans, so that the newborns have rows. Returns false if rows were lost, or the step must pause.
static bool make_room(MoteSpawner *spawner) {
    MoteStep *step = spawner->step;
    if (spawner->state == MOTE_SPAWN_PLANNED) {
        if (!mote_pool_move(&spawner->store->pool, spawner->scratch->moves, spawner->counts.shifts,
                            &step->errors->last)) {
            return false;
        }
        spawner->state = spawner->counts.growths > 0 ? MOTE_SPAWN_PLACING : MOTE_SPAWN_GROWN;
    }
    if (spawner->state != MOTE_SPAWN_GROWN && !grow_together(spawner)) {
        if (mote_step_is_in_job(step)) {
            return false;
        }
        grow_one_by_one(spawner);
    }
    spawner->state = MOTE_SPAWN_GROWN;
    return !mote_world_has_losses(step->world);
}

// Writes the Source values to the back end, with a row for each parent. A device takes them with its command list, and
// has them already if that is being replayed.
static bool upload_sources(const MoteSpawner *spawner, MoteColumns *sources) {
    MoteBatch *batch = spawner->step->batch;
    MoteError *error = &spawner->step->errors->last;
    uint32_t slots = spawner->emitter->source.slot_count;
    uint32_t count = spawner->counts.parents;
    if (count > 0 && !mote_batch_reserve_transfer(batch, slots, count, sources, error)) {
        return false;
    }
    uint32_t *words = batch->work.words;
    if (batch->ahead) {
        for (uint32_t row = 0; batch->ahead->state == MOTE_AHEAD_IDLE && row < count; row++) {
            mote_copy_source(words + (size_t)row * slots, 1, batch->work.parents[row], slots);
        }
        batch->ahead->spawn = (MoteListedRun){.sources = words, .source_count = count};
        return true;
    }
    for (uint32_t row = 0; row < count; row++) {
        mote_copy_source(words + row, (size_t)sources->stride, batch->work.parents[row], slots);
    }
    return count == 0 ||
           batch->backend->functions->write(batch->backend, *sources, 0, count, words, (size_t)sources->stride, error);
}

// Fills in each range's final start and capacity, drops the faulted instances, and returns the number of ranges.
static uint32_t finish_ranges(const MoteSpawner *spawner) {
    const MotePool *pool = &spawner->store->pool;
    MoteRange *ranges = spawner->scratch->ranges;
    uint32_t count = 0;
    for (uint32_t i = 0; i < spawner->counts.ranges; i++) {
        uint32_t instance = ranges[i].instance;
        if (!spawner->step->needs_pruning || !spawner->step->batch->states[instance].faulted) {
            ranges[count] = ranges[i];
            ranges[count].start = pool->starts[instance];
            ranges[count++].capacity = mote_pool_capacity(pool, instance);
        }
    }
    return count;
}

// Makes a planned wave the step's run. It can pause.
static bool begin_wave(MoteSpawner *spawner) {
    MoteStep *step = spawner->step;
    MotePool *pool = &spawner->store->pool;
    // The newborns of earlier waves have their DeltaTime in the column after the data, so it must move with them.
    uint32_t data_columns = pool->data_columns;
    pool->data_columns += spawner->wave > 0;
    bool ready = make_room(spawner);
    pool->data_columns = data_columns;
    MoteColumns sources = {0};
    if (ready && upload_sources(spawner, &sources)) {
        mote_step_begin_run(step, spawner->stage, finish_ranges(spawner))->spawn =
            (MoteSpawnInputs){spawner->work->births, spawner->counts.runs, sources};
    } else if (mote_step_is_in_job(step)) {
        return false;
    } else {
        MoteDispatch wave =
            mote_dispatch_for(step->batch, spawner->stage, spawner->scratch->ranges, finish_ranges(spawner));
        mote_step_fault_all_on_error(step, &wave);
    }
    spawner->state = MOTE_SPAWN_RUNNING;
    return true;
}

void mote_step_defragment(MoteStep *step) {
    MoteBatch *batch = step->batch;
    for (uint32_t i = 0; i < batch->effect->emitter_count; i++) {
        if (!mote_pool_defragment(&mote_emitter_store(batch, i)->pool, &step->errors->last)) {
            const MoteStage *stage = mote_emitter_stage(batch->effect, i, MOTE_PARTICLE_SPAWN);
            MoteDispatch all = mote_dispatch_for(batch, stage, step->active, step->count);
            mote_step_fault_all_on_error(step, &all);
            mote_step_prune(step);
        }
    }
}

// Returns false if no instance has births.
static bool begin_spawning(MoteStep *step, uint32_t emitter) {
    MoteBatch *batch = step->batch;
    MoteStore *store = mote_emitter_store(batch, emitter);
    const MoteStage *stage = mote_emitter_stage(batch->effect, emitter, MOTE_PARTICLE_SPAWN);
    step->has_newborns = mote_may_have_births(step, store);
    if (step->has_newborns) {
        step->spawner = (MoteSpawner){.state = MOTE_SPAWN_TAKING_REQUESTS,
                                      .step = step,
                                      .scratch = &batch->scratch,
                                      .work = &batch->work,
                                      .emitter = &batch->effect->emitters[emitter],
                                      .stage = stage,
                                      .store = store};
    }
    return step->has_newborns;
}

bool mote_step_spawn(MoteStep *step, uint32_t emitter) {
    MoteSpawner *spawner = &step->spawner;
    if (spawner->state == MOTE_SPAWN_NONE && !begin_spawning(step, emitter)) {
        return true;
    }
    do {
        if ((spawner->state < MOTE_SPAWN_PLANNED && !mote_plan_wave(spawner)) ||
            (spawner->state < MOTE_SPAWN_RUNNING && !begin_wave(spawner)) || !mote_step_finish_run(step)) {
            return false;
        }
        mote_step_prune(step);
    } while (mote_begin_next_wave(spawner));
    return true;
}

void mote_step_remove_surplus(MoteStep *step, uint32_t emitter) {
    if (!step->has_newborns || !step->spawner.has_surplus) {
        return;
    }
    MoteBatch *batch = step->batch;
    MoteStore *store = mote_emitter_store(batch, emitter);
    uint32_t move_count = 0;
    for (uint32_t i = 0; i < step->count; i++) {
        uint32_t instance = mote_step_instance(step, i);
        uint32_t surplus = store->pool.rows[instance] - mote_min(store->pool.rows[instance], store->table->capacity);
        if (surplus == 0) {
            continue;
        }
        mote_pool_compact(&store->pool);
        if (store->emitter.keeps_newest) {
            mote_evict_oldest(batch, store, instance, surplus, &move_count);
        } else {
            store->pool.rows[instance] -= surplus;
            store->states[instance].emitter.born -= surplus;
            store->states[instance].dropped += surplus;
            mote_invalidate_neighbors(store, instance);
        }
    }
    if (!mote_pool_move(&store->pool, batch->scratch.moves, move_count, &step->errors->last)) {
        mote_step_prune(step); // The pool has marked the rows as lost.
    }
}
