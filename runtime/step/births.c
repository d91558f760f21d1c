// Appends an emitter's newborns: those asked for, those of the host's records, and then those of events.
#include "runtime/step/step.h"

// Where the Source values of a run of births are.
struct MoteParent {
    const uint32_t *words;
    const uint32_t *slots; // For each Source slot, its place in `words` or MOTE_NONE. NULL if they are in order.
};

// The births of one emitter in all lanes.
typedef struct Nursery {
    MoteStep *step;
    MoteScratch *scratch;
    const MoteEmitter *emitter;
    const MoteStage *stage;
    MoteStore *store;
    uint32_t range_count;
    uint32_t run_count;
    uint32_t parent_count;
    uint32_t growth_count;
    uint32_t eviction_count;

    // Of the lane at hand.
    uint32_t newborn;
    uint32_t room;
} Nursery;

// Runs of births

static void add_run(Nursery *nursery, MoteBirths run, struct MoteParent parent) {
    run.first = nursery->newborn;
    if (parent.words && nursery->emitter->source.slot_count > 0) {
        run.source = nursery->parent_count++;
        nursery->scratch->parents[run.source] = parent;
    }
    nursery->scratch->births[nursery->run_count++] = run;
    nursery->newborn += mote_min(run.asked, nursery->room - nursery->newborn);
}

static bool has_room(const Nursery *nursery) { return nursery->newborn < nursery->room; }

static MoteBirths run_at(uint32_t count, float fraction) {
    return (MoteBirths){0, count, MOTE_NO_SOURCE, fraction, 0, fraction};
}

static void add_asks(Nursery *nursery, MoteChain asks) {
    while (asks.count > 0 && has_room(nursery)) {
        MoteBirths run;
        memcpy(&run, mote_queue_next(&nursery->step->group->asks, &asks), sizeof run);
        add_run(nursery, run, (struct MoteParent){0});
    }
}

// The records that a listener hears in this step.
static MoteChain heard_by(const Nursery *nursery, uint32_t listener, uint32_t lane) {
    const MoteGroup *group = nursery->step->group;
    MoteListener on = nursery->emitter->listeners[listener];
    bool is_deaf = on.births == 0 || mote_words(group, MOTE_ENGINE_STOPPED)[lane] || group->lanes[lane].warming;
    return is_deaf ? (MoteChain){0} : group->stores[on.table].parts[lane].waiting;
}

static void add_records(Nursery *nursery, uint32_t lane) {
    const MoteEmitter *emitter = nursery->emitter;
    for (uint32_t i = 0; i < emitter->listener_count; i++) {
        const MoteQueue *queue = &nursery->step->group->stores[emitter->listeners[i].table].queue;
        const uint32_t *fields = nursery->store->fields + (size_t)i * emitter->source.slot_count;
        for (MoteChain records = heard_by(nursery, i, lane); records.count > 0 && has_room(nursery);) {
            add_run(nursery, run_at(emitter->listeners[i].births, 1),
                    (struct MoteParent){mote_queue_next(queue, &records), fields});
        }
    }
}

static void add_events(Nursery *nursery, MoteChain events) {
    while (events.count > 0 && has_room(nursery)) {
        const uint32_t *event = mote_queue_next(&nursery->store->queue, &events);
        add_run(nursery, run_at(event[MOTE_EVENT_BIRTHS], float_of(event[MOTE_EVENT_FRACTION])),
                (struct MoteParent){event + MOTE_EVENT_SOURCE, NULL});
    }
}

// One lane

static bool reserve_runs(const Nursery *nursery, uint64_t runs) {
    enum { SPARE_RUNS = 128 };
    MoteScratch *scratch = nursery->scratch;
    MoteHeap *heap = &nursery->step->group->world->heap;
    size_t needed = (size_t)(nursery->run_count + runs);
    if (needed <= scratch->births_capacity) {
        return true;
    }
    size_t capacity = needed + needed / 2 + SPARE_RUNS;
    if (!mote_heap_reserve(heap, &scratch->births, capacity, sizeof *scratch->births, &nursery->step->error) ||
        !mote_heap_reserve(heap, &scratch->parents, capacity, sizeof *scratch->parents, &nursery->step->error)) {
        return false;
    }
    scratch->births_capacity = capacity;
    return true;
}

// Lists the lane's range, and what must happen to its rows first.
static void add_range(Nursery *nursery, uint32_t lane, uint32_t first_run) {
    MoteScratch *scratch = nursery->scratch;
    MoteStore *store = nursery->store;
    uint32_t rows = store->pool.rows[lane];
    uint32_t kept = mote_min(rows, store->table->capacity - nursery->newborn);
    if (kept < rows) {
        uint32_t start = store->pool.starts[lane];
        scratch->moves[nursery->eviction_count] = (MoteMove){start, start + rows - kept, kept};
        nursery->eviction_count += kept > 0;
        store->pool.rows[lane] = store->old_counts[lane] = kept;
        mote_neighbors_go_stale(nursery->step->group, store, lane);
    }
    if (mote_pool_is_tight(&store->pool, lane, kept + nursery->newborn)) {
        scratch->growths[nursery->growth_count++] = (MoteGrowth){lane, kept + nursery->newborn};
        mote_neighbors_go_stale(nursery->step->group, store, lane);
    }
    scratch->ranges[nursery->range_count++] = (MoteRange){.instance = lane,
                                                          .count = kept + nursery->newborn,
                                                          .old_count = kept,
                                                          .first_id = (uint32_t)store->parts[lane].born & MOTE_ID_MASK,
                                                          .first_births = first_run,
                                                          .births_count = nursery->run_count - first_run,
                                                          .passes_left = UINT64_MAX};
}

static void admit(Nursery *nursery, uint32_t lane) {
    MoteStore *store = nursery->store;
    MotePart *part = &store->parts[lane];
    uint64_t asked = store->asked[lane] + part->waiting_births;
    uint64_t runs = (uint64_t)part->passing.count + part->waiting.count;
    for (uint32_t i = 0; i < nursery->emitter->listener_count; i++) {
        uint64_t records = heard_by(nursery, i, lane).count;
        asked += records * nursery->emitter->listeners[i].births;
        runs += records;
    }
    if (asked == 0) {
        return;
    }
    nursery->newborn = 0;
    nursery->room = store->table->capacity - (nursery->emitter->replace_oldest ? 0 : store->pool.rows[lane]);
    if (!reserve_runs(nursery, mote_min64(runs, nursery->room))) {
        mote_step_fail(nursery->step, lane, nursery->stage);
        return;
    }
    uint32_t first_run = nursery->run_count;
    add_asks(nursery, part->passing);
    add_records(nursery, lane);
    add_events(nursery, part->waiting);
    if (nursery->newborn > 0) {
        add_range(nursery, lane, first_run);
    }
    mote_queue_drop(&nursery->step->group->asks, &part->passing);
    mote_queue_drop(&store->queue, &part->waiting);
    store->asked[lane] = part->waiting_births = 0;
    part->born += nursery->newborn;
    part->dropped += asked - nursery->newborn;
}

// All lanes

// At the memory limit each lane tries alone, so that only those that do not fit fault.
static bool grow(const Nursery *nursery) {
    MoteStep *step = nursery->step;
    MotePool *pool = &nursery->store->pool;
    const MoteGrowth *growths = nursery->scratch->growths;
    if (nursery->growth_count == 0 || mote_pool_grow(pool, growths, nursery->growth_count, &step->error)) {
        return true;
    }
    bool try_alone = step->error.status == MOTE_ERROR_LIMIT;
    for (const MoteGrowth *growth = growths; growth < growths + nursery->growth_count; growth++) {
        if (growth->rows > mote_pool_room(pool, growth->lane) &&
            !(try_alone && mote_pool_grow(pool, growth, 1, &step->error))) {
            mote_step_fail(step, growth->lane, nursery->stage);
        }
    }
    return step->error.status != MOTE_ERROR_DEVICE;
}

static bool upload_sources(const Nursery *nursery, MoteColumns *sources) {
    MoteWorld *world = nursery->step->group->world;
    MoteError *error = &nursery->step->error;
    uint32_t slots = nursery->emitter->source.slot_count;
    if (nursery->parent_count == 0) {
        return true;
    }
    if (!mote_world_reserve_transfer(world, slots, nursery->parent_count, sources, error) ||
        !mote_world_reserve_words(world, *sources, error)) {
        return false;
    }
    uint32_t *words = world->scratch.words;
    for (uint32_t row = 0; row < nursery->parent_count; row++) {
        struct MoteParent parent = world->scratch.parents[row];
        for (uint32_t slot = 0; slot < slots; slot++) {
            uint32_t place = parent.slots ? parent.slots[slot] : slot;
            words[slot * sources->stride + row] = place == MOTE_NONE ? 0 : parent.words[place];
        }
    }
    return world->backend->functions->write(world->backend, *sources, 0, nursery->parent_count, words,
                                            (size_t)sources->stride, error);
}

// Fills in where the ranges have ended up, and leaves out those whose lanes have faulted.
static uint32_t place_ranges(const Nursery *nursery) {
    const MotePool *pool = &nursery->store->pool;
    MoteRange *ranges = nursery->scratch->ranges;
    uint32_t count = 0;
    for (uint32_t i = 0; i < nursery->range_count; i++) {
        uint32_t lane = ranges[i].instance;
        if (!nursery->step->has_faults || !nursery->step->group->lanes[lane].faulted) {
            ranges[count] = ranges[i];
            ranges[count].start = pool->starts[lane];
            ranges[count++].capacity = mote_pool_room(pool, lane);
        }
    }
    return count;
}

void mote_step_give_births(MoteStep *step, uint32_t emitter) {
    MoteGroup *group = step->group;
    MoteStore *store = mote_emitter_store(group, emitter);
    Nursery nursery = {.step = step,
                       .scratch = &group->world->scratch,
                       .emitter = &group->effect->emitters[emitter],
                       .stage = mote_emitter_stage(group->effect, emitter, MOTE_PARTICLE_SPAWN),
                       .store = store};
    if (!mote_pool_tidy(&store->pool, &step->error)) {
        MoteDispatch all = mote_dispatch_for(group, nursery.stage, step->lanes, step->lane_count);
        mote_step_fail_all(step, &all);
        mote_step_prune(step);
    }
    for (uint32_t i = 0; i < step->lane_count; i++) {
        uint32_t lane = mote_step_lane(step, i);
        store->old_counts[lane] = store->pool.rows[lane];
        if (store->is_fed || store->asked[lane] > 0) {
            admit(&nursery, lane);
        }
    }
    MoteColumns sources = {0};
    bool ready = mote_pool_move(&store->pool, nursery.scratch->moves, nursery.eviction_count, &step->error) &&
                 grow(&nursery) && upload_sources(&nursery, &sources);

    MoteDispatch dispatch = mote_dispatch_for(group, nursery.stage, nursery.scratch->ranges, place_ranges(&nursery));
    MoteStageData data = mote_stage_data_for(group, nursery.stage);
    data.spawn = (MoteSpawnInputs){nursery.scratch->births, nursery.run_count, sources};
    if (ready) {
        mote_step_run(step, &dispatch, &data);
    } else {
        mote_step_fail_all(step, &dispatch);
    }
    mote_step_prune(step);
}
