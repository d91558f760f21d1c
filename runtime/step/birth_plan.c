// Fills in the scratch arrays with the runs, ranges, moves and growths of each wave of births.
#include "runtime/step/birth_plan.h"

#include "runtime/step/vacancies.h"
#include "runtime/storage/instances.h"

enum { MAX_WAVES = 16 }; // A wave grants at most `capacity` births, so this bounds the rows and the work of a step.

// Plans

static MoteBirthPlan begin_plan(const MoteSpawner *spawner, uint32_t instance) {
    return (MoteBirthPlan){.instance = instance, .first_run = spawner->counts.runs};
}

static bool grow_runs(const MoteSpawner *spawner, size_t needed) {
    enum { SPARE_RUNS = 32 };
    MoteWorkScratch *work = spawner->work;
    MoteHeap *heap = &spawner->step->batch->context->heap;
    size_t capacity = needed + work->births_capacity / 2 + SPARE_RUNS;
    MoteError *error = &spawner->step->errors->last;
    if (!mote_heap_reserve(heap, &work->births, capacity, sizeof *work->births, error) ||
        !mote_heap_reserve(heap, &work->parents, capacity, sizeof *work->parents, error)) {
        return false;
    }
    work->births_capacity = capacity;
    return true;
}

// Makes sure that `count` more runs can be granted.
static inline bool reserve_runs(const MoteSpawner *spawner, uint32_t count) {
    size_t needed = (size_t)spawner->counts.runs + count;
    return needed <= spawner->work->births_capacity || grow_runs(spawner, needed);
}

// Follows a failure to reserve memory for an instance. It returns false if the step pauses, and otherwise faults the
// instance.
static bool give_up(const MoteSpawner *spawner, uint32_t instance) {
    if (mote_step_is_in_job(spawner->step)) {
        return false;
    }
    mote_step_fault_on_error(spawner->step, instance, spawner->stage);
    return true;
}

// Grants the births of a run from index `first` up to `end`. The run must have been reserved.
static inline void grant(MoteSpawner *spawner, MoteBirthPlan *plan, MoteBirths run, MoteBirthSource parent,
                         uint32_t first, uint32_t end) {
    assert(first <= end && end <= run.asked);
    if (first == end) {
        return;
    }
    assert(spawner->counts.runs < spawner->work->births_capacity);
    run.first = plan->newborn;
    run.skipped = first;
    if (parent.words && spawner->emitter->source.slot_count > 0) {
        run.source = spawner->counts.parents++;
        spawner->work->parents[run.source] = parent;
    }
    spawner->work->births[spawner->counts.runs++] = run;
    plan->newborn += end - first;
}

void mote_evict_oldest(MoteBatch *batch, MoteStore *store, uint32_t instance, uint32_t count, uint32_t *move_count) {
    uint32_t start = store->pool.starts[instance];
    uint32_t kept = store->pool.rows[instance] -= count;
    batch->scratch.moves[*move_count] = (MoteMove){start, start + count, kept};
    *move_count += kept > 0;
    mote_invalidate_neighbors(store, instance);
}

// Counts the plan's births, and adds its range, and the move and the growth that its rows need first.
static inline void add_plan(MoteSpawner *spawner, const MoteBirthPlan *plan) {
    MoteStore *store = spawner->store;
    MoteTableState *state = &store->states[plan->instance];
    if (plan->newborn == 0) {
        return;
    }
    if (plan->evicted > 0) {
        mote_evict_oldest(spawner->step->batch, store, plan->instance, plan->evicted, &spawner->counts.shifts);
        store->old_counts[plan->instance] -= plan->evicted;
    }
    uint32_t rows = store->pool.rows[plan->instance] + plan->newborn;
    if (mote_pool_must_grow(&store->pool, plan->instance, rows)) {
        spawner->scratch->growths[spawner->counts.growths++] = (MoteGrowth){plan->instance, rows};
        mote_invalidate_neighbors(store, plan->instance);
    }
    spawner->has_surplus |= rows > store->table->capacity;
    spawner->scratch->ranges[spawner->counts.ranges++] =
        (MoteRange){.instance = plan->instance,
                    .count = rows,
                    .old_count = rows - plan->newborn,
                    .first_id = (uint32_t)state->emitter.born & MOTE_ID_MASK,
                    .first_births = plan->first_run,
                    .births_count = spawner->counts.runs - plan->first_run,
                    .first_index = plan->earlier,
                    .passes_left = UINT64_MAX};
    state->emitter.born += plan->newborn;
    state->dropped -= plan->newborn;
}

// Choosing the births

// Returns the number of particles that do not fit in the capacity with the plan's births.
static uint32_t count_excess(const MoteSpawner *spawner, const MoteBirthPlan *plan) {
    uint32_t rows = spawner->store->pool.rows[plan->instance] + plan->newborn;
    return rows - mote_min(rows, spawner->store->table->capacity);
}

// Grants the births at the front of the queue, up to `count`.
static inline void plan_first_births(MoteSpawner *spawner, MoteBirthQueue queue, uint32_t count) {
    MoteBirthPlan plan = begin_plan(spawner, queue.instance);
    MoteBirths run;
    for (MoteBirthSource parent; plan.newborn < count && mote_birth_queue_next(&queue, &run, &parent);) {
        grant(spawner, &plan, run, parent, 0, mote_min(run.asked, count - plan.newborn));
    }
    plan.evicted = spawner->emitter->replace_oldest ? count_excess(spawner, &plan) : 0;
    add_plan(spawner, &plan);
}

// Grants the newest births that fit, in place of the oldest particles. One that expires before the last birth needs its
// last update, so the eviction stops short of it, and mote_step_remove_surplus does the rest. It can pause.
static bool plan_newest_births(MoteSpawner *spawner, MoteFullInstance *full) {
    MoteBirthQueue queue = full->all;
    MoteBirthPlan plan = begin_plan(spawner, queue.instance);
    uint32_t capacity = spawner->store->table->capacity;
    if (!reserve_runs(spawner, (uint32_t)mote_min64(full->run_count, capacity))) {
        return give_up(spawner, queue.instance);
    }
    MoteBirthCut cut = full->asked > capacity ? mote_cut_to_newest(&queue, capacity) : (MoteBirthCut){0};
    uint32_t last_birth = 0;
    MoteBirths run;
    for (MoteBirthSource parent; mote_birth_queue_next(&queue, &run, &parent);) {
        grant(spawner, &plan, run, parent, mote_apply_cut(&cut, run), run.asked);
        last_birth = mote_max(last_birth, mote_birth_moment(run, run.asked - 1));
    }
    plan.evicted = count_excess(spawner, &plan);
    uint32_t expiring = mote_vacancies_until(spawner->work, &full->vacancies, last_birth);
    if (expiring > 0 && capacity + plan.evicted <= MOTE_MAX_ROWS) {
        plan.evicted = mote_min(plan.evicted - mote_min(plan.evicted, expiring), full->vacancies.first_row);
    }
    add_plan(spawner, &plan);
    return true;
}

typedef enum Decision { DECIDED, WAITS, LACKS_MEMORY } Decision;

// Decides the rest of a run. If `may_wait`, it stops at the first birth that finds no
// vacancy while this wave has newborns that might make one.
static Decision decide_run(MoteSpawner *spawner, MoteFullInstance *full, MoteBirthPlan *plan, MoteBirths run,
                           MoteBirthSource parent, bool may_wait) {
    uint32_t max_newborn = MOTE_MAX_ROWS - spawner->store->pool.rows[plan->instance];
    while (full->decided < run.asked && plan->newborn < max_newborn) {
        if (!reserve_runs(spawner, 1)) {
            return LACKS_MEMORY;
        }
        uint32_t first = full->decided;
        uint32_t limit = first + mote_min(run.asked - first, max_newborn - plan->newborn);
        while (full->decided < limit &&
               mote_take_vacancy(spawner->work, &full->vacancies, mote_birth_moment(run, full->decided))) {
            full->decided++;
        }
        bool is_refused = full->decided < limit;
        grant(spawner, plan, run, parent, first, full->decided);
        if (is_refused && may_wait && plan->newborn > 0) {
            return WAITS;
        }
        if (is_refused) {
            full->decided = mote_births_before(run, mote_earliest_vacancy(spawner->work, &full->vacancies));
        }
    }
    full->decided = 0;
    return DECIDED;
}

// Grants the births that find a vacancy. The second wave is the last, unless some lives have proved to be short. It can
// pause.
static bool plan_births_in_vacancies(MoteSpawner *spawner, MoteFullInstance *full) {
    MoteBirthPlan *plan = &spawner->open_plan;
    if (!spawner->has_open_plan) {
        *plan = begin_plan(spawner, full->all.instance);
        plan->earlier = full->granted;
    }
    bool may_wait = spawner->wave == 0 || (full->vacancies.has_short_lives && spawner->wave + 1 < MAX_WAVES);
    MoteBirthQueue next = full->rest;
    MoteBirths run;
    Decision decision = DECIDED;
    for (MoteBirthSource parent; decision == DECIDED && mote_birth_queue_next(&next, &run, &parent);) {
        decision = decide_run(spawner, full, plan, run, parent, may_wait);
        full->rest = decision == DECIDED ? next : full->rest;
    }
    full->waits = decision == WAITS;
    spawner->has_open_plan = decision == LACKS_MEMORY && !give_up(spawner, plan->instance);
    if (decision != LACKS_MEMORY) {
        full->granted += plan->newborn;
        add_plan(spawner, plan);
    }
    return !spawner->has_open_plan;
}

// Waves

static inline void free_queue(const MoteSpawner *spawner, MoteBirthQueue *queue) {
    mote_fifo_clear(&spawner->step->batch->spawn_requests, &queue->requests);
    mote_fifo_clear(&spawner->store->fifos, &queue->events);
}

// Takes an instance's spawn requests and events, and plans its births, unless it is full and that takes more care. It
// can pause.
static bool begin_births(MoteSpawner *spawner, uint32_t instance) {
    MoteBatch *batch = spawner->step->batch;
    const MoteEmitter *emitter = spawner->emitter;
    MoteStore *store = spawner->store;
    MoteTableState *state = &store->states[instance];
    MoteBirthQueue queue = mote_birth_queue_of(batch, emitter, store, instance);
    const MoteBirthCount count = mote_count_births(&queue);
    uint64_t asked = count.asked;
    if (asked == 0) {
        return true;
    }
    uint32_t spare = store->table->capacity - store->pool.rows[instance];
    uint32_t granted = (uint32_t)mote_min64(asked, emitter->replace_oldest ? store->table->capacity : spare);
    bool is_full = asked > spare && (store->emitter.keeps_newest || store->emitter.expires);
    bool has_memory =
        is_full ? mote_heap_reserve_ahead(&batch->context->heap, &spawner->work->full, (size_t)spawner->full_count + 1,
                                          sizeof(MoteFullInstance), &spawner->step->errors->last)
                : reserve_runs(spawner, (uint32_t)mote_min64(count.runs, granted));
    if (!has_memory && !give_up(spawner, instance)) {
        return false;
    }

    state->emitter.requests = state->pending = (MoteFifo){0};
    store->requested[instance] = state->emitter.pending_births = 0;
    state->dropped += asked; // Each birth is taken off again when it is granted.
    if (has_memory && is_full) {
        spawner->work->full[spawner->full_count++] = (MoteFullInstance){
            .all = queue, .rest = queue, .asked = asked, .run_count = count.runs, .vacancies.spare = spare};
        return true;
    }
    if (has_memory) {
        plan_first_births(spawner, queue, granted);
    }
    free_queue(spawner, &queue);
    return true;
}

// Removes the entries of MoteWorkScratch.full that have faulted or are done.
static void prune_full_instances(MoteSpawner *spawner) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < spawner->full_count; i++) {
        MoteFullInstance *full = &spawner->work->full[i];
        if (full->waits && !spawner->step->batch->states[full->all.instance].faulted) {
            spawner->work->full[kept++] = *full;
        } else {
            free_queue(spawner, &full->all);
        }
    }
    spawner->full_count = kept;
}

static bool take_requests(MoteSpawner *spawner) {
    const MoteStep *step = spawner->step;
    MoteStore *store = spawner->store;
    for (uint32_t i = spawner->next; i < step->count; i++) {
        uint32_t instance = mote_step_instance(step, i);
        store->old_counts[instance] = store->pool.rows[instance];
        if ((store->emitter.receives_events || store->requested[instance] > 0) && !begin_births(spawner, instance)) {
            spawner->next = i;
            return false;
        }
    }
    return true;
}

// It can pause.
static bool find_vacancies(MoteSpawner *spawner) {
    MoteStep *step = spawner->step;
    MoteFullInstance *instances = spawner->work->full;
    spawner->next = 0;
    if (spawner->full_count == 0 || !spawner->store->emitter.expires) {
        return true;
    }
    MoteError *error = &step->errors->last;
    bool are_newborn = spawner->wave > 0;
    bool is_requested = true;
    if (step->batch->ahead && !spawner->awaits_lifetimes) {
        is_requested =
            mote_request_lifetimes(step->batch, spawner->store, instances, spawner->full_count, are_newborn, error);
        spawner->awaits_lifetimes = is_requested && step->yields;
        if (spawner->awaits_lifetimes) {
            return false;
        }
    }
    spawner->awaits_lifetimes = false;
    if (is_requested &&
        mote_find_vacancies(step->batch, spawner->store, instances, spawner->full_count, are_newborn, error)) {
        return true;
    }
    for (; spawner->next < spawner->full_count; spawner->next++) { // This leaves none to be planned.
        if (!give_up(spawner, instances[spawner->next].all.instance)) {
            return false;
        }
    }
    return true;
}

bool mote_may_have_births(const MoteStep *step, const MoteStore *store) {
    if (store->emitter.receives_events) {
        return true;
    }
    // An emitter with any capacity keeps its first request.
    if (mote_fifo_set_items(&step->batch->spawn_requests) == 0 && store->table->capacity > 0) {
        return false;
    }
    uint64_t requested = 0;
    for (uint32_t i = 0; i < step->count; i++) {
        requested |= store->requested[mote_step_instance(step, i)];
    }
    return requested > 0;
}

bool mote_plan_wave(MoteSpawner *spawner) {
    if (spawner->state == MOTE_SPAWN_TAKING_REQUESTS) {
        if (!take_requests(spawner)) {
            return false;
        }
        spawner->state = MOTE_SPAWN_FINDING_VACANCIES;
    }
    if (spawner->state == MOTE_SPAWN_FINDING_VACANCIES) {
        assert(spawner->full_count == 0 || spawner->counts.shifts == 0);
        if (!find_vacancies(spawner)) {
            return false;
        }
        spawner->state = MOTE_SPAWN_PLANNING_FULL;
    }
    for (; spawner->next < spawner->full_count; spawner->next++) {
        MoteFullInstance *full = &spawner->work->full[spawner->next];
        if (!(spawner->store->emitter.keeps_newest ? plan_newest_births : plan_births_in_vacancies)(spawner, full)) {
            return false;
        }
    }
    spawner->state = MOTE_SPAWN_PLANNED;
    return true;
}

bool mote_begin_next_wave(MoteSpawner *spawner) {
    prune_full_instances(spawner);
    memset(&spawner->counts, 0, sizeof spawner->counts);
    spawner->wave++;
    spawner->state = spawner->full_count > 0 ? MOTE_SPAWN_FINDING_VACANCIES : MOTE_SPAWN_NONE;
    return spawner->full_count > 0;
}
