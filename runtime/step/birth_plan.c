// Fills in the scratch arrays with the runs, ranges, moves and growths of each wave of births.
#include "runtime/step/birth_plan.h"

#include "runtime/step/vacancies.h"
#include "runtime/storage/instances.h"

enum { MAX_WAVES = 16 }; // A wave grants at most `capacity` births, so this bounds the rows and the work of a step.

// One instance's births in one wave.
typedef struct Plan {
    uint32_t instance;
    uint32_t first_run;
    uint32_t newborn;
    uint32_t evicted; // The number of its oldest particles that are removed first.
    uint32_t earlier; // Its births in earlier waves.
} Plan;

// Plans

static Plan begin_plan(const MoteSpawner *spawner, uint32_t instance) {
    return (Plan){.instance = instance, .first_run = spawner->counts.runs};
}

static bool reserve_run(const MoteSpawner *spawner) {
    enum { SPARE_RUNS = 128 };
    MoteWorkScratch *work = spawner->work;
    MoteHeap *heap = &spawner->step->batch->context->heap;
    size_t capacity = work->births_capacity + work->births_capacity / 2 + SPARE_RUNS;
    if (!mote_heap_reserve(heap, &work->births, capacity, sizeof *work->births, &spawner->step->error) ||
        !mote_heap_reserve(heap, &work->parents, capacity, sizeof *work->parents, &spawner->step->error)) {
        return false;
    }
    work->births_capacity = capacity;
    return true;
}

// Grants the births of a run from index `first` up to `end`. Returns false if the instance has faulted.
static inline bool grant(MoteSpawner *spawner, Plan *plan, MoteBirths run, MoteBirthSource parent, uint32_t first,
                         uint32_t end) {
    assert(first <= end && end <= run.asked);
    if (first == end) {
        return true;
    }
    if (spawner->counts.runs == spawner->work->births_capacity && !reserve_run(spawner)) {
        mote_step_fault_on_error(spawner->step, plan->instance, spawner->stage);
        return false;
    }
    run.first = plan->newborn;
    run.skipped = first;
    if (parent.words && spawner->emitter->source.slot_count > 0) {
        run.source = spawner->counts.parents++;
        spawner->work->parents[run.source] = parent;
    }
    spawner->work->births[spawner->counts.runs++] = run;
    plan->newborn += end - first;
    return true;
}

void mote_evict_oldest(MoteBatch *batch, MoteStore *store, uint32_t instance, uint32_t count, uint32_t *move_count) {
    uint32_t start = store->pool.starts[instance];
    uint32_t kept = store->pool.rows[instance] -= count;
    batch->scratch.moves[*move_count] = (MoteMove){start, start + count, kept};
    *move_count += kept > 0;
    mote_invalidate_neighbors(store, instance);
}

// Counts the plan's births, and adds its range, and the move and the growth that its rows need first.
static inline void add_plan(MoteSpawner *spawner, const Plan *plan) {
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
static uint32_t count_excess(const MoteSpawner *spawner, const Plan *plan) {
    uint32_t rows = spawner->store->pool.rows[plan->instance] + plan->newborn;
    return rows - mote_min(rows, spawner->store->table->capacity);
}

// Grants the births at the front of the queue, up to `count`.
static inline void plan_first_births(MoteSpawner *spawner, MoteBirthQueue queue, uint32_t count) {
    Plan plan = begin_plan(spawner, queue.instance);
    MoteBirths run;
    for (MoteBirthSource parent; plan.newborn < count && mote_birth_queue_next(&queue, &run, &parent);) {
        if (!grant(spawner, &plan, run, parent, 0, mote_min(run.asked, count - plan.newborn))) {
            return;
        }
    }
    plan.evicted = spawner->emitter->replace_oldest ? count_excess(spawner, &plan) : 0;
    add_plan(spawner, &plan);
}

// Grants the newest births that fit, in place of the oldest particles. One that expires before the last birth needs its
// last update, so the eviction stops short of it, and mote_step_remove_surplus does the rest.
static void plan_newest_births(MoteSpawner *spawner, MoteFullInstance *full) {
    MoteBirthQueue queue = full->all;
    Plan plan = begin_plan(spawner, queue.instance);
    uint32_t capacity = spawner->store->table->capacity;
    MoteBirthCut cut = full->asked > capacity ? mote_cut_to_newest(&queue, capacity) : (MoteBirthCut){0};
    uint32_t last_birth = 0;
    MoteBirths run;
    for (MoteBirthSource parent; mote_birth_queue_next(&queue, &run, &parent);) {
        if (!grant(spawner, &plan, run, parent, mote_apply_cut(&cut, run), run.asked)) {
            return;
        }
        last_birth = mote_max(last_birth, mote_birth_moment(run, run.asked - 1));
    }
    plan.evicted = count_excess(spawner, &plan);
    uint32_t expiring = mote_vacancies_until(spawner->work, &full->vacancies, last_birth);
    if (expiring > 0 && capacity + plan.evicted <= MOTE_MAX_ROWS) {
        plan.evicted = mote_min(plan.evicted - mote_min(plan.evicted, expiring), full->vacancies.first_row);
    }
    add_plan(spawner, &plan);
}

// Decides the rest of a run, and returns whether it has. If `may_wait`, it stops at the first birth that finds no
// vacancy while this wave has newborns that might make one.
static bool decide_run(MoteSpawner *spawner, MoteFullInstance *full, Plan *plan, MoteBirths run, MoteBirthSource parent,
                       bool may_wait) {
    uint32_t max_newborn = MOTE_MAX_ROWS - spawner->store->pool.rows[plan->instance];
    while (full->decided < run.asked && plan->newborn < max_newborn) {
        uint32_t first = full->decided;
        uint32_t limit = first + mote_min(run.asked - first, max_newborn - plan->newborn);
        while (full->decided < limit &&
               mote_take_vacancy(spawner->work, &full->vacancies, mote_birth_moment(run, full->decided))) {
            full->decided++;
        }
        bool is_refused = full->decided < limit;
        if (!grant(spawner, plan, run, parent, first, full->decided) || (is_refused && may_wait && plan->newborn > 0)) {
            return false;
        }
        if (is_refused) {
            full->decided = mote_births_before(run, mote_earliest_vacancy(spawner->work, &full->vacancies));
        }
    }
    full->decided = 0;
    return true;
}

// Grants the births that find a vacancy. The second wave is the last, unless some lives have proved to be short.
static void plan_births_in_vacancies(MoteSpawner *spawner, MoteFullInstance *full) {
    Plan plan = begin_plan(spawner, full->all.instance);
    plan.earlier = full->granted;
    bool may_wait = spawner->wave == 0 || (full->vacancies.has_short_lives && spawner->wave + 1 < MAX_WAVES);
    MoteBirthQueue next = full->rest;
    MoteBirths run;
    full->waits = false;
    for (MoteBirthSource parent; !full->waits && mote_birth_queue_next(&next, &run, &parent);) {
        full->waits = !decide_run(spawner, full, &plan, run, parent, may_wait);
        full->rest = full->waits ? full->rest : next;
    }
    if (!spawner->step->batch->states[plan.instance].faulted) {
        full->granted += plan.newborn;
        add_plan(spawner, &plan);
    }
}

// Waves

static inline void free_queue(const MoteSpawner *spawner, MoteBirthQueue *queue) {
    mote_fifo_clear(&spawner->step->batch->spawn_requests, &queue->requests);
    mote_fifo_clear(&spawner->store->fifos, &queue->events);
}

// Takes an instance's spawn requests and events, and plans its births, unless it is full and that takes more care.
static void begin_births(MoteSpawner *spawner, uint32_t instance) {
    MoteBatch *batch = spawner->step->batch;
    const MoteEmitter *emitter = spawner->emitter;
    MoteStore *store = spawner->store;
    MoteTableState *state = &store->states[instance];
    uint64_t asked = store->requested[instance] + state->emitter.pending_births;
    for (uint32_t i = 0; i < emitter->listener_count; i++) {
        asked +=
            (uint64_t)mote_records_for(batch, emitter->listeners[i], instance).count * emitter->listeners[i].births;
    }
    if (asked == 0) {
        return;
    }
    MoteBirthQueue queue = {
        batch, emitter, store, instance, .requests = state->emitter.requests, .events = state->pending};
    state->emitter.requests = state->pending = (MoteFifo){0};
    store->requested[instance] = state->emitter.pending_births = 0;
    state->dropped += asked; // Each birth is taken off again when it is granted.

    uint32_t spare = store->table->capacity - store->pool.rows[instance];
    if (asked <= spare || !(store->emitter.keeps_newest || store->emitter.expires)) {
        plan_first_births(spawner, queue,
                          (uint32_t)mote_min64(asked, emitter->replace_oldest ? store->table->capacity : spare));
    } else if (mote_heap_reserve_ahead(&batch->context->heap, &spawner->work->full, (size_t)spawner->full_count + 1,
                                       sizeof(MoteFullInstance), &spawner->step->error)) {
        spawner->work->full[spawner->full_count++] =
            (MoteFullInstance){.all = queue, .rest = queue, .asked = asked, .vacancies.spare = spare};
        return;
    } else {
        mote_step_fault_on_error(spawner->step, instance, spawner->stage);
    }
    free_queue(spawner, &queue);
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

static void plan_full_instances(MoteSpawner *spawner) {
    MoteStep *step = spawner->step;
    MoteStore *store = spawner->store;
    MoteFullInstance *instances = spawner->work->full;
    assert(spawner->counts.shifts == 0);
    bool is_ready = !store->emitter.expires || mote_find_vacancies(step->batch, store, instances, spawner->full_count,
                                                                   spawner->wave > 0, &step->error);
    for (MoteFullInstance *full = instances; full < instances + spawner->full_count; full++) {
        if (!is_ready) {
            mote_step_fault_on_error(step, full->all.instance, spawner->stage);
        } else if (store->emitter.keeps_newest) {
            plan_newest_births(spawner, full);
        } else {
            plan_births_in_vacancies(spawner, full);
        }
    }
}

void mote_plan_first_wave(MoteSpawner *spawner) {
    const MoteStep *step = spawner->step;
    MoteStore *store = spawner->store;
    for (uint32_t i = 0; i < step->count; i++) {
        uint32_t instance = mote_step_instance(step, i);
        store->old_counts[instance] = store->pool.rows[instance];
        if (store->emitter.receives_events || store->requested[instance] > 0) {
            begin_births(spawner, instance);
        }
    }
    if (spawner->full_count > 0) {
        plan_full_instances(spawner);
    }
}

bool mote_plan_next_wave(MoteSpawner *spawner) {
    prune_full_instances(spawner);
    if (spawner->full_count == 0) {
        return false;
    }
    memset(&spawner->counts, 0, sizeof spawner->counts);
    spawner->wave++;
    plan_full_instances(spawner);
    return true;
}
