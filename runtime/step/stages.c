// Runs stages within a step: which instances take part, and what follows from each run.
#include "runtime/step/stages.h"

#include "runtime/step/ahead_list.h"
#include "runtime/step/events.h"
#include "runtime/step/work.h"
#include "runtime/storage/instances.h"

// If fewer than one in this many instances are active, listing them is faster than walking all spans.
enum { SPARSE_RATIO = 8 };

// As MoteStepCost counts, the cost of dispatching an instruction, of an instance's bookkeeping, and of the rest of a
// run.
enum { COST_OF_INSTRUCTION = 128, COST_OF_RANGE = 128, COST_OF_RUN = 4096 };

static void add_cost(MoteStep *step, const MoteDispatch *dispatch, uint64_t elements) {
    const MoteStage *stage = dispatch->stage;
    uint64_t divisible = elements * mote_min64(stage->body.work, UINT16_MAX);
    step->cost.total +=
        COST_OF_RUN + divisible + (uint64_t)COST_OF_RANGE * dispatch->range_count +
        (uint64_t)COST_OF_INSTRUCTION * (stage->setup.instruction_count + stage->body.instruction_count);
    step->cost.element_work += dispatch->stage->table != MOTE_NONE ? divisible : 0;
    step->cost.runs += dispatch->stage->table != MOTE_NONE;
    step->cost.largest_run = divisible > step->cost.largest_run ? divisible : step->cost.largest_run;
}

// Limits. An instance has a budget of loop passes and one of work for the whole step.

// Loop passes are counted under a limit, and now and then for the automatic placement.
static bool counts_passes(const MoteBatch *batch, const MoteUsage *usage) {
    return usage->loops && (batch->context->loop_pass_limit != UINT64_MAX || batch->auto_placement.counts_passes);
}

static uint64_t passes_left_of(const MoteBatch *batch, uint32_t instance) {
    return mote_min64(batch->states[instance].passes_left, UINT64_MAX - 1);
}

// Charges a run in advance. The instances that cannot afford it fault, and leave the dispatch.
static void admit(MoteStep *step, MoteDispatch *dispatch) {
    uint32_t wanted = dispatch->range_count;
    dispatch->range_count = mote_work_admit(step->batch, dispatch);
    for (uint32_t i = dispatch->range_count; i < wanted; i++) {
        mote_step_fault(step, dispatch->ranges[i].instance, dispatch->stage, MOTE_CAUSE_WORK_LIMIT);
    }
    bool counts = counts_passes(step->batch, &dispatch->stage->usage);
    for (uint32_t i = 0; counts && i < dispatch->range_count; i++) {
        dispatch->ranges[i].passes_left = passes_left_of(step->batch, dispatch->ranges[i].instance);
    }
}

// Keeps what a run has left of each budget of loop passes, and faults the instances that passed a limit in it.
static void settle_budgets(MoteStep *step, const MoteDispatch *dispatch) {
    const MoteUsage *usage = &dispatch->stage->usage;
    if (!mote_usage_is_metered(usage)) {
        return;
    }
    bool counts = counts_passes(step->batch, usage);
    // The whole body stands in for the loop that made a pass.
    uint64_t pass_work = dispatch->stage->table != MOTE_NONE ? mote_min64(dispatch->stage->body.work, UINT8_MAX) : 0;
    for (const MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
        if (counts) {
            step->cost.loop_work += (passes_left_of(step->batch, range->instance) - range->passes_left) * pass_work;
            step->batch->states[range->instance].passes_left = range->passes_left;
        }
        if (range->fault) {
            bool has_limit = step->batch->context->work_limit > 0;
            mote_step_fault(step, range->instance, dispatch->stage,
                            has_limit ? mote_dispatch_cause(dispatch) : MOTE_CAUSE_LOOP_LIMIT);
        }
    }
}

static void end_run(MoteStep *step, const MoteStage *stage) {
    MoteProfile *profile = mote_active_profile(step->batch);
    if (profile) {
        mote_profile_charge(profile, step->batch->backend, stage);
    }
    mote_step_prune(step);
}

// Stages on the host

MoteDispatch mote_step_begin_on_host(MoteStep *step, const MoteStage *stage, MoteRange *ranges, uint32_t count,
                                     const MoteSpawnSink *sink) {
    assert(mote_stage_runs_on_host(stage));
    MoteDispatch dispatch = mote_dispatch_for(step->batch, stage, ranges, count);
    admit(step, &dispatch);
    if (dispatch.range_count > 0 && !mote_dispatch_on_host(step->batch, &dispatch, sink, &step->errors->last)) {
        mote_step_fault_all_on_error(step, &dispatch);
    }
    return dispatch;
}

void mote_step_end_on_host(MoteStep *step, const MoteDispatch *dispatch) {
    settle_budgets(step, dispatch);
    add_cost(step, dispatch, dispatch->range_count);
    end_run(step, dispatch->stage);
}

void mote_step_run_on_host(MoteStep *step, const MoteStage *stage, MoteRange *ranges, uint32_t count) {
    if (count > 0 && (stage->body.instruction_count > 0 || mote_work_left(step->batch))) {
        MoteDispatch dispatch = mote_step_begin_on_host(step, stage, ranges, count, NULL);
        mote_step_end_on_host(step, &dispatch);
    }
}

// Stages over particles and cells

static bool writes_position(const MoteEffect *effect, const MoteStage *stage) {
    bool writes = false;
    for (uint32_t axis = 0, x = effect->emitters[stage->emitter].position_slot; axis < 3; axis++) {
        writes |= mote_index_list_find(stage->usage.written, x + axis) != MOTE_NONE;
    }
    return writes;
}

// Frees the span of an emitter that has lost its last particle and will have no more, so that later steps do not visit
// it.
static void free_if_spent(MoteStore *store, uint32_t instance) {
    if (!store->emitter.receives_events && store->states[instance].emitter.finished) {
        mote_pool_unassign(&store->pool, instance);
    }
}

// Copies each range's count after births and deaths back to the pool, and invalidates neighbour tables where needed.
static void update_row_counts(const MoteStep *step) {
    MoteBatch *batch = step->batch;
    const MoteDispatch *dispatch = &step->run.dispatch;
    const MoteStage *stage = dispatch->stage;
    MoteStore *store = &batch->stores[stage->table];
    uint32_t *rows = store->pool.rows;
    if (mote_store_is_emitter(store) && store->emitter.has_neighbors) {
        bool moved = writes_position(batch->effect, stage) || (step->is_ahead && stage->usage.kills);
        for (const MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
            if (moved || range->count != rows[range->instance]) {
                mote_invalidate_neighbors(store, range->instance);
            }
        }
    }
    if (stage->usage.kills || stage->kind == MOTE_STAGE_PARTICLE_SPAWN) {
        for (const MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
            rows[range->instance] = range->count;
            if (range->count == 0 && stage->kind == MOTE_STAGE_PARTICLE_UPDATE) {
                free_if_spent(store, range->instance);
            }
        }
    }
}

// Returns false if a call fails, or as mote_ahead_execute does. After a pause, the run goes on from the state that it
// has reached.
static bool execute_and_apply(MoteStep *step) {
    MoteBatch *batch = step->batch;
    MoteRun *run = &step->run;
    const MoteDispatch *dispatch = &run->dispatch;
    if (run->state == MOTE_RUN_ADMITTED) {
        if (!(batch->ahead ? mote_ahead_execute(step)
                           : mote_dispatch_run(batch, dispatch, &run->data, &step->errors->last))) {
            return false;
        }
        if (step->is_ahead) {
            update_row_counts(step);
            return true;
        }
        settle_budgets(step, dispatch);
        run->state = MOTE_RUN_EXECUTED;
    }
    if ((dispatch->stage->event_count > 0 && !mote_step_deliver_events(step)) ||
        (dispatch->stage->usage.scattered.count > 0 && !batch->ahead &&
         !mote_dispatch_resolve_sums(batch, dispatch, &step->errors->last))) {
        return false;
    }
    update_row_counts(step);
    return true;
}

MoteStageData *mote_step_begin_run(MoteStep *step, const MoteStage *stage, uint32_t count) {
    MoteRun *run = &step->run;
    assert(run->state == MOTE_RUN_NONE);
    if (count == 0) {
        return &run->data;
    }
    run->state = MOTE_RUN_ADMITTED;
    run->dispatch = mote_dispatch_for(step->batch, stage, step->batch->scratch.ranges, count);
    run->data = mote_stage_data_for(step->batch, stage);
    uint64_t elements = 0;
    uint32_t skips_old = stage->kind == MOTE_STAGE_PARTICLE_SPAWN ? UINT32_MAX : 0;
    for (const MoteRange *range = run->dispatch.ranges; range < run->dispatch.ranges + count; range++) {
        elements += range->count - (range->old_count & skips_old);
    }
    add_cost(step, &run->dispatch, elements);
    admit(step, &run->dispatch);
    return &run->data;
}

bool mote_step_finish_run(MoteStep *step) {
    MoteRun *run = &step->run;
    if (step->is_ahead && step->batch->ahead->has_given_up) {
        return false;
    }
    if (run->state == MOTE_RUN_NONE) {
        return true;
    }
    if (run->dispatch.range_count > 0 && !execute_and_apply(step)) {
        if (mote_step_is_in_job(step) || step->is_ahead || mote_ahead_is_awaited(step->batch)) {
            return false;
        }
        mote_step_fault_all_on_error(step, &run->dispatch);
    }
    run->state = MOTE_RUN_NONE;
    end_run(step, run->dispatch.stage);
    return true;
}

// Unless few instances are active, the list is in the order of the rows, which runs fastest. Rows that a device has
// ahead of the host need not be in spans.
uint32_t mote_step_list_ranges(const MoteStep *step, const MotePool *pool, const uint32_t *old_counts) {
    const MoteBatch *batch = step->batch;
    MoteRange *ranges = batch->scratch.ranges;
    const uint32_t *rows = pool->rows;
    uint32_t count = 0;
    if (step->count < batch->count / SPARSE_RATIO || step->is_ahead) {
        for (uint32_t i = 0; i < step->count; i++) {
            ranges[count] = mote_range_of(pool, step->active[i].instance);
            ranges[count].old_count = old_counts[step->active[i].instance];
            count += ranges[count].count > 0;
        }
        return count;
    }
    bool all_active = step->count == batch->count;
    for (uint32_t at = 0, span_count = pool->span_count; at < span_count; at++) {
        const MoteSpan *span = &pool->spans[at];
        uint32_t instance = span->instance;
        if (instance != MOTE_NONE && rows[instance] > 0 && (all_active || batch->states[instance].stepping)) {
            ranges[count++] = (MoteRange){
                instance, span->start, span->capacity, rows[instance], old_counts[instance], 0, 0, 0, UINT64_MAX, 0, 0};
        }
    }
    return count;
}

bool mote_step_update_particles(MoteStep *step, uint32_t emitter) {
    const MoteStage *stage = mote_emitter_stage(step->batch->effect, emitter, MOTE_PARTICLE_UPDATE);
    const MoteStore *store = &step->batch->stores[stage->table];
    if (step->run.state == MOTE_RUN_NONE && stage->body.instruction_count > 0) {
        const uint32_t *old_counts = step->has_newborns ? store->old_counts : store->pool.rows;
        mote_step_begin_run(step, stage, mote_step_list_ranges(step, &store->pool, old_counts));
    }
    return mote_step_finish_run(step);
}
