// Appends an emitter's newborns to its pool, and runs particle_spawn on them.
//
// The births of all instances are planned first (see step/birth_plan.h), so that the pool grows once and one dispatch
// covers them all.
#include "runtime/step/births.h"

#include "runtime/step/birth_plan.h"
#include "runtime/step/stages.h"
#include "runtime/storage/instances.h"
#include "runtime/world/losses.h"

// Grows the spans. At the limit of the world's or a device's memory each instance tries again alone, so that only those
// that do not fit fault. Returns false if rows were lost.
static bool grow(const MoteSpawner *spawner) {
    MoteStep *step = spawner->step;
    MotePool *pool = &spawner->store->pool;
    const MoteGrowth *growths = spawner->scratch->growths;
    if (spawner->counts.growths == 0 || mote_pool_grow(pool, growths, spawner->counts.growths, &step->error)) {
        return true;
    }
    bool try_alone = step->error.status == MOTE_ERROR_LIMIT ||
                     (step->error.status == MOTE_ERROR_DEVICE && spawner->counts.growths > 1);
    for (uint32_t i = 0; i < spawner->counts.growths && !mote_world_has_losses(step->world); i++) {
        if (growths[i].rows > mote_pool_capacity(pool, growths[i].instance) &&
            !(try_alone && mote_pool_grow(pool, &growths[i], 1, &step->error))) {
            mote_step_fault_on_error(step, growths[i].instance, spawner->stage);
        }
    }
    return !mote_world_has_losses(step->world);
}

// Writes the Source values to the back end, with a row for each parent.
static bool upload_sources(const MoteSpawner *spawner, MoteColumns *sources) {
    MoteBatch *batch = spawner->step->batch;
    MoteError *error = &spawner->step->error;
    uint32_t slots = spawner->emitter->source.slot_count;
    if (spawner->counts.parents == 0) {
        return true;
    }
    if (!mote_batch_reserve_transfer(batch, slots, spawner->counts.parents, sources, error)) {
        return false;
    }
    uint32_t *words = batch->work.words;
    for (uint32_t row = 0; row < spawner->counts.parents; row++) {
        MoteBirthSource parent = batch->work.parents[row];
        for (uint32_t slot = 0; slot < slots; slot++) {
            uint32_t from_slot = parent.slots ? parent.slots[slot] : slot;
            uint32_t constant = from_slot == MOTE_ALWAYS_TRUE ? UINT32_MAX : 0;
            words[slot * sources->stride + row] = from_slot < MOTE_ALWAYS_TRUE ? parent.words[from_slot] : constant;
        }
    }
    return batch->backend->functions->write(batch->backend, *sources, 0, spawner->counts.parents, words,
                                            (size_t)sources->stride, error);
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

static void run_wave(MoteSpawner *spawner) {
    MoteStep *step = spawner->step;
    MotePool *pool = &spawner->store->pool;
    // The newborns of earlier waves have their DeltaTime in the column after the data, so it must move with them.
    uint32_t data_columns = pool->data_columns;
    pool->data_columns += spawner->wave > 0;
    bool ready = mote_pool_move(pool, spawner->scratch->moves, spawner->counts.shifts, &step->error) && grow(spawner);
    pool->data_columns = data_columns;
    MoteColumns sources = {0};
    ready = ready && upload_sources(spawner, &sources);

    MoteDispatch dispatch =
        mote_dispatch_for(step->batch, spawner->stage, spawner->scratch->ranges, finish_ranges(spawner));
    MoteStageData data = mote_stage_data_for(step->batch, spawner->stage);
    data.spawn = (MoteSpawnInputs){spawner->work->births, spawner->counts.runs, sources};
    if (ready) {
        mote_step_run(step, &dispatch, &data);
    } else {
        mote_step_fault_all_on_error(step, &dispatch);
    }
    mote_step_prune(step);
}

bool mote_step_spawn(MoteStep *step, uint32_t emitter) {
    MoteBatch *batch = step->batch;
    MoteStore *store = mote_emitter_store(batch, emitter);
    MoteSpawner spawner = {.step = step,
                           .scratch = &batch->scratch,
                           .work = &batch->work,
                           .emitter = &batch->effect->emitters[emitter],
                           .stage = mote_emitter_stage(batch->effect, emitter, MOTE_PARTICLE_SPAWN),
                           .store = store};
    if (!mote_pool_defragment(&store->pool, &step->error)) {
        MoteDispatch all = mote_dispatch_for(batch, spawner.stage, step->active, step->count);
        mote_step_fault_all_on_error(step, &all);
        mote_step_prune(step);
    }
    mote_plan_first_wave(&spawner);
    do {
        run_wave(&spawner);
    } while (mote_plan_next_wave(&spawner));
    return spawner.has_surplus;
}

void mote_step_remove_surplus(MoteStep *step, uint32_t emitter) {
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
    if (!mote_pool_move(&store->pool, batch->scratch.moves, move_count, &step->error)) {
        mote_step_prune(step); // The pool has marked the rows as lost.
    }
}
