// Appends an emitter's newborns to its pool, and runs particle_spawn on them.
//
// Each instance's births are granted in the order of its MoteBirthQueue. Those that find no room are dropped and
// counted, unless `replace_oldest` removes old particles for them. The births of all instances are planned first, so
// that the pool grows once and one dispatch covers them all.
//
// From version 2 of the format, a particle that expires in the step makes room too (see step/vacancies.h). It keeps its
// row for its last update, so until then an instance can have more rows than the emitter's capacity. A newborn can also
// expire before a later birth of a long step, but its lifetime is known only after particle_spawn. So a full instance's
// births come in waves, each of which is a dispatch, and a wave ends at the first birth that finds no room.
#include "runtime/step/births.h"

#include "runtime/step/stages.h"
#include "runtime/step/vacancies.h"
#include "runtime/storage/instances.h"
#include "runtime/world/losses.h"

enum { MAX_WAVES = 16 }; // A wave grants at most `capacity` births, so this bounds the rows and the work of a step.

// The births that are planned for one emitter.
typedef struct Spawner {
    MoteStep *step;
    MoteInstanceScratch *scratch;
    MoteWorkScratch *work;
    const MoteEmitter *emitter;
    const MoteStage *stage;
    MoteStore *store;
    uint32_t wave;
    uint32_t full_count; // The number of entries of MoteWorkScratch.full, whose births are not all decided.
    bool has_surplus;    // Some instance has more rows than the capacity.

    struct {
        uint32_t ranges;
        uint32_t runs;
        uint32_t parents;
        uint32_t growths;
        uint32_t shifts; // The moves that shift survivors down after `replace_oldest` has removed particles.
    } counts;            // The entries of the scratch arrays that this wave uses.
} Spawner;

// One instance's births in one wave.
typedef struct Plan {
    uint32_t instance;
    uint32_t first_run;
    uint32_t newborn;
    uint32_t evicted; // The number of its oldest particles that are removed first.
    uint32_t earlier; // Its births in earlier waves.
} Plan;

// Plans

static Plan begin_plan(const Spawner *spawner, uint32_t instance) {
    return (Plan){.instance = instance, .first_run = spawner->counts.runs};
}

static bool reserve_run(const Spawner *spawner) {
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
static inline bool grant(Spawner *spawner, Plan *plan, MoteBirths run, MoteBirthSource parent, uint32_t first,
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

// Removes an instance's oldest particles. The caller makes the move that this appends to the scratch's `moves`.
static void evict(MoteBatch *batch, MoteStore *store, uint32_t instance, uint32_t count, uint32_t *move_count) {
    uint32_t start = store->pool.starts[instance];
    uint32_t kept = store->pool.rows[instance] -= count;
    batch->context->scratch.moves[*move_count] = (MoteMove){start, start + count, kept};
    *move_count += kept > 0;
    mote_invalidate_neighbors(batch, store, instance);
}

// Counts the plan's births, and adds its range, and the move and the growth that its rows need first.
static inline void add_plan(Spawner *spawner, const Plan *plan) {
    MoteStore *store = spawner->store;
    MoteTableState *state = &store->states[plan->instance];
    if (plan->newborn == 0) {
        return;
    }
    if (plan->evicted > 0) {
        evict(spawner->step->batch, store, plan->instance, plan->evicted, &spawner->counts.shifts);
        store->old_counts[plan->instance] -= plan->evicted;
    }
    uint32_t rows = store->pool.rows[plan->instance] + plan->newborn;
    if (mote_pool_must_grow(&store->pool, plan->instance, rows)) {
        spawner->scratch->growths[spawner->counts.growths++] = (MoteGrowth){plan->instance, rows};
        mote_invalidate_neighbors(spawner->step->batch, store, plan->instance);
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
static uint32_t count_excess(const Spawner *spawner, const Plan *plan) {
    uint32_t rows = spawner->store->pool.rows[plan->instance] + plan->newborn;
    return rows - mote_min(rows, spawner->store->table->capacity);
}

// Grants the births at the front of the queue, up to `count`.
static inline void plan_first_births(Spawner *spawner, MoteBirthQueue queue, uint32_t count) {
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
static void plan_newest_births(Spawner *spawner, MoteFullInstance *full) {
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

// Grants the births that find a vacancy. Returns whether it has left the rest of the queue to another wave, which it
// does at the first birth that finds none, if this wave's newborns might make room for it.
static bool plan_births_in_vacancies(Spawner *spawner, MoteFullInstance *full) {
    MoteVacancies *vacancies = &full->vacancies;
    Plan plan = begin_plan(spawner, full->all.instance);
    plan.earlier = full->granted;
    uint32_t max_newborn = MOTE_MAX_ROWS - spawner->store->pool.rows[plan.instance];
    bool may_wait = spawner->wave == 0 || (vacancies->found > 0 && spawner->wave + 1 < MAX_WAVES);
    bool waits = false;
    MoteBirthQueue next = full->rest;
    MoteBirths run;
    for (MoteBirthSource parent; !waits && mote_birth_queue_next(&next, &run, &parent);) {
        while (!waits && full->decided < run.asked) {
            uint32_t end = full->decided;
            uint32_t limit = end + mote_min(run.asked - end, max_newborn - plan.newborn);
            while (end < limit && mote_take_vacancy(spawner->work, vacancies, mote_birth_moment(run, end))) {
                end++;
            }
            if (!grant(spawner, &plan, run, parent, full->decided, end)) {
                return false;
            }
            waits = end < limit && may_wait && plan.newborn > 0;
            full->decided = waits          ? end
                            : end == limit ? run.asked
                                           : mote_births_before(run, mote_earliest_vacancy(spawner->work, vacancies));
        }
        if (!waits) {
            full->rest = next;
            full->decided = 0;
        }
    }
    full->granted += plan.newborn;
    add_plan(spawner, &plan);
    return waits;
}

// Waves

static inline void free_queue(const Spawner *spawner, MoteBirthQueue *queue) {
    mote_fifo_clear(&spawner->step->batch->spawn_requests, &queue->requests);
    mote_fifo_clear(&spawner->store->fifos, &queue->events);
}

// Takes an instance's spawn requests and events, and plans its births, unless it is full and that takes more care.
static void begin_births(Spawner *spawner, uint32_t instance) {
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
static void prune_full_instances(Spawner *spawner) {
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

static void plan_full_instances(Spawner *spawner) {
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
            full->waits = plan_births_in_vacancies(spawner, full);
        }
    }
}

// Grows the spans. At the limit of the world's or a device's memory each instance tries again alone, so that only those
// that do not fit fault. Returns false if rows were lost.
static bool grow(const Spawner *spawner) {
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
static bool upload_sources(const Spawner *spawner, MoteColumns *sources) {
    MoteContext *context = spawner->step->batch->context;
    MoteError *error = &spawner->step->error;
    uint32_t slots = spawner->emitter->source.slot_count;
    if (spawner->counts.parents == 0) {
        return true;
    }
    if (!mote_context_reserve_transfer(context, slots, spawner->counts.parents, sources, error)) {
        return false;
    }
    uint32_t *words = context->work.words;
    for (uint32_t row = 0; row < spawner->counts.parents; row++) {
        MoteBirthSource parent = context->work.parents[row];
        for (uint32_t slot = 0; slot < slots; slot++) {
            uint32_t from_slot = parent.slots ? parent.slots[slot] : slot;
            uint32_t constant = from_slot == MOTE_ALWAYS_TRUE ? UINT32_MAX : 0;
            words[slot * sources->stride + row] = from_slot < MOTE_ALWAYS_TRUE ? parent.words[from_slot] : constant;
        }
    }
    return context->backend->functions->write(context->backend, *sources, 0, spawner->counts.parents, words,
                                              (size_t)sources->stride, error);
}

// Fills in each range's final start and capacity, drops the faulted instances, and returns the number of ranges.
static uint32_t finish_ranges(const Spawner *spawner) {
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

static void run_wave(Spawner *spawner) {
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
    memset(&spawner->counts, 0, sizeof spawner->counts);
    spawner->wave++;
}

bool mote_step_spawn(MoteStep *step, uint32_t emitter) {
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
            begin_births(&spawner, instance);
        }
    }
    do {
        if (spawner.full_count > 0) {
            plan_full_instances(&spawner);
        }
        run_wave(&spawner);
        prune_full_instances(&spawner);
    } while (spawner.full_count > 0);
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
            evict(batch, store, instance, surplus, &move_count);
        } else {
            store->pool.rows[instance] -= surplus;
            store->states[instance].emitter.born -= surplus;
            store->states[instance].dropped += surplus;
            mote_invalidate_neighbors(batch, store, instance);
        }
    }
    if (!mote_pool_move(&store->pool, batch->context->scratch.moves, move_count, &step->error)) {
        mote_step_prune(step); // The pool has marked the rows as lost.
    }
}
