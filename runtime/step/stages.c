// Runs stages within a step: which instances take part, how often a stage runs, and what follows from each run.
#include "runtime/step/stages.h"

#include "runtime/step/events.h"
#include "runtime/step/work.h"
#include "runtime/storage/instances.h"

// If fewer than one in this many instances are active, listing them is faster than walking all spans.
enum { SPARSE_RATIO = 8 };

// Budgets. An instance has one of loop passes and one of work for the whole step.

// Charges a run in advance, and faults the instances that cannot afford it. Returns the dispatch of the others.
static MoteDispatch admit(MoteStep *step, const MoteDispatch *wanted) {
    MoteDispatch dispatch = *wanted;
    dispatch.range_count = mote_work_admit(step->batch, wanted);
    for (uint32_t i = dispatch.range_count; i < wanted->range_count; i++) {
        mote_step_fault(step, dispatch.ranges[i].instance, dispatch.stage, MOTE_CAUSE_WORK_LIMIT);
    }
    for (uint32_t i = 0; dispatch.stage->usage.loops && i < dispatch.range_count; i++) {
        dispatch.ranges[i].passes_left = step->batch->states[dispatch.ranges[i].instance].passes_left;
    }
    return dispatch;
}

// Keeps what a run has left of each budget of loop passes, and faults the instances that passed a limit in it.
static void settle_budgets(MoteStep *step, const MoteDispatch *dispatch) {
    const MoteUsage *usage = &dispatch->stage->usage;
    for (uint32_t i = 0; mote_usage_is_metered(usage) && i < dispatch->range_count; i++) {
        const MoteRange *range = &dispatch->ranges[i];
        if (usage->loops) {
            step->batch->states[range->instance].passes_left = range->passes_left;
        }
        if (range->fault) {
            mote_step_fault(step, range->instance, dispatch->stage, mote_dispatch_cause(dispatch));
        }
    }
}

// Charges the instances that enter a simulation stage in this pass for evaluating its count, even if that is 0.
static void charge_entry(MoteStep *step, const MoteStage *stage, uint32_t pass) {
    const uint32_t *passes = mote_batch_column(step->batch, MOTE_ENGINE_PASSES);
    for (uint32_t i = 0; step->batch->context->work_limit > 0 && i < step->count; i++) {
        uint32_t instance = mote_step_instance(step, i);
        if (pass < passes[instance] &&
            !mote_work_charge(step->batch, instance, MOTE_WORK_OF_DISPATCH + stage->setup.work)) {
            mote_step_fault(step, instance, stage, MOTE_CAUSE_WORK_LIMIT);
        }
    }
    mote_step_prune(step);
}

// One run

void mote_step_run_on_host(MoteStep *step, const MoteStage *stage, MoteRange *ranges, uint32_t count,
                           const MoteSpawnSink *sink) {
    assert(mote_stage_runs_on_host(stage));
    if (count == 0) {
        return;
    }
    MoteDispatch wanted = mote_dispatch_for(step->batch, stage, ranges, count);
    MoteDispatch dispatch = admit(step, &wanted);
    if (dispatch.range_count == 0 || mote_dispatch_on_host(step->batch, &dispatch, sink, &step->error)) {
        settle_budgets(step, &dispatch);
    } else {
        mote_step_fault_all_on_error(step, &dispatch);
    }
    mote_profile_charge(mote_active_profile(step->batch), step->batch->backend, stage);
    mote_step_prune(step);
}

// Adds the sums that the stage has scattered to the cells of their grids.
static bool resolve_sums(MoteStep *step, const MoteDispatch *dispatch) {
    const MoteBatch *batch = step->batch;
    MoteBackend *backend = batch->backend;
    MoteRange *grids = batch->scratch.aux_ranges;
    MoteIndexList scattered = dispatch->stage->usage.scattered;
    uint32_t listed = MOTE_NONE;
    for (uint32_t i = 0; i < scattered.count; i++) {
        MoteColumn column = batch->effect->columns[scattered.items[i]];
        const MotePool *pool = &batch->stores[column.table].pool;
        const MoteLayout *layout = &batch->effect->tables[column.table].layout;
        for (uint32_t r = 0; listed != column.table && r < dispatch->range_count; r++) {
            grids[r] = mote_range_of(pool, dispatch->ranges[r].instance);
        }
        listed = column.table;
        if (!backend->functions->resolve_sums(backend, mote_pool_columns(pool, column.slot, 1),
                                              mote_pool_columns(pool, layout->slot_count + 2 * column.slot, 2),
                                              layout->scalars[column.slot] == MOTE_FLOAT, grids, dispatch->range_count,
                                              &step->error)) {
            return false;
        }
    }
    return true;
}

static bool writes_position(const MoteEffect *effect, const MoteStage *stage) {
    bool writes = false;
    for (uint32_t axis = 0, x = effect->emitters[stage->emitter].position_slot; axis < 3; axis++) {
        writes |= mote_index_list_find(stage->usage.written, x + axis) != MOTE_NONE;
    }
    return writes;
}

// Copies each range's count after births and deaths back to the pool, and invalidates neighbour tables where needed.
static void update_row_counts(MoteBatch *batch, const MoteDispatch *dispatch) {
    const MoteStage *stage = dispatch->stage;
    const MoteStore *store = &batch->stores[stage->table];
    uint32_t *rows = store->pool.rows;
    if (mote_store_is_emitter(store) && store->emitter.has_neighbors) {
        bool moved = writes_position(batch->effect, stage);
        for (const MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
            if (moved || range->count != rows[range->instance]) {
                mote_invalidate_neighbors(store, range->instance);
            }
        }
    }
    if (stage->usage.kills || stage->kind == MOTE_STAGE_PARTICLE_SPAWN) {
        for (const MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
            rows[range->instance] = range->count;
        }
    }
}

static bool run_and_apply(MoteStep *step, const MoteDispatch *dispatch, const MoteStageData *data) {
    if (!mote_dispatch_run(step->batch, dispatch, data, &step->error)) {
        return false;
    }
    settle_budgets(step, dispatch);
    if ((dispatch->stage->event_count > 0 && !mote_step_deliver_events(step, dispatch, data->outputs)) ||
        !resolve_sums(step, dispatch)) {
        return false;
    }
    update_row_counts(step->batch, dispatch);
    return true;
}

void mote_step_run(MoteStep *step, const MoteDispatch *wanted, const MoteStageData *data) {
    if (wanted->range_count == 0) {
        return;
    }
    MoteDispatch dispatch = admit(step, wanted);
    if (dispatch.range_count > 0 && !run_and_apply(step, &dispatch, data)) {
        mote_step_fault_all_on_error(step, &dispatch);
    }
    mote_profile_charge(mote_active_profile(step->batch), step->batch->backend, dispatch.stage);
    mote_step_prune(step);
}

// Lists the ranges of the active instances that have rows in a pool. Unless few are active, the list is in the order of
// the rows, which runs fastest.
static uint32_t list_ranges(const MoteStep *step, const MotePool *pool, const uint32_t *old_counts, MoteRange *ranges) {
    const MoteBatch *batch = step->batch;
    const uint32_t *rows = pool->rows;
    uint32_t count = 0;
    if (step->count < batch->count / SPARSE_RATIO) {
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

void mote_step_update_particles(MoteStep *step, uint32_t emitter) {
    MoteBatch *batch = step->batch;
    const MoteStage *stage = mote_emitter_stage(batch->effect, emitter, MOTE_PARTICLE_UPDATE);
    const MoteStore *store = &batch->stores[stage->table];
    if (stage->body.instruction_count == 0) {
        return;
    }
    MoteRange *ranges = batch->scratch.ranges;
    uint32_t count = list_ranges(step, &store->pool, store->old_counts, ranges);
    MoteDispatch dispatch = mote_dispatch_for(batch, stage, ranges, count);
    MoteStageData data = mote_stage_data_for(batch, stage);
    mote_step_run(step, &dispatch, &data);
}

// Simulation stages. Each instance's counts are kept where its programs read them: in Engine.Passes, for a `repeat`,
// and in Engine.Iterations.

static void set_all(const MoteStep *step, uint32_t slot, uint32_t word) {
    uint32_t *words = mote_batch_column(step->batch, slot);
    for (uint32_t i = 0; i < step->count; i++) {
        words[mote_step_instance(step, i)] = word;
    }
}

// Evaluates the operand `count` for each active instance, and stores it in the Engine slot `into`, as 0 if it is
// negative. That slot and Engine.Iteration are zeroed first, so that the setup sees nothing of earlier stages.
static void evaluate_count(MoteStep *step, const MoteStage *stage, MoteOperand count, uint32_t into) {
    MoteBatch *batch = step->batch;
    set_all(step, into, 0);
    set_all(step, MOTE_ENGINE_ITERATION, 0);
    if (mote_operand_space(count) == MOTE_SPACE_UNIFORM && step->count > 0) {
        MoteDispatch setup = mote_dispatch_for(batch, stage, step->active, step->count);
        if (!mote_dispatch_on_host(batch, &setup, NULL, &step->error)) {
            mote_step_fault_all_on_error(step, &setup);
        }
    }
    uint32_t slot = mote_instance_slot(batch->effect, stage, count);
    for (uint32_t i = 0; i < step->count; i++) {
        uint32_t instance = mote_step_instance(step, i);
        uint32_t word = slot == MOTE_NONE ? batch->effect->constants[mote_operand_offset(count)]
                                          : mote_batch_column(batch, slot)[instance];
        mote_batch_column(batch, into)[instance] = word > INT32_MAX ? 0 : word;
    }
}

// Sets Engine.Iterations for each active instance. It is 0 if the instance has made all its passes, or has already run
// a `once` stage. An instance faults if its passes together would have too many iterations.
static void count_iterations(MoteStep *step, const MoteStage *stage, uint32_t pass) {
    MoteBatch *batch = step->batch;
    uint32_t *iterations = mote_batch_column(batch, MOTE_ENGINE_ITERATIONS);
    const uint32_t *passes = mote_batch_column(batch, MOTE_ENGINE_PASSES);
    const MoteTableState *states = batch->stores[stage->table].states;
    charge_entry(step, stage, pass);
    evaluate_count(step, stage, stage->iterations, MOTE_ENGINE_ITERATIONS);
    for (uint32_t i = 0; i < step->count; i++) {
        uint32_t instance = mote_step_instance(step, i);
        if (pass >= passes[instance] ||
            (stage->once && batch->states[instance].clock.step > 1 && !states[instance].is_new)) {
            iterations[instance] = 0;
        } else if ((uint64_t)iterations[instance] * passes[instance] > MOTE_MAX_ITERATIONS) {
            mote_step_fault(step, instance, stage, MOTE_CAUSE_ITERATION_LIMIT);
        }
    }
    mote_step_prune(step);
}

// Runs all iterations of a stage in one pass. An instance drops out of the ranges when it has had its iterations. Two
// successive iterations over a grid swap buffers instead of making a read copy, if every instance takes both.
static void run_iterations(MoteStep *step, const MoteStage *stage, uint32_t pass) {
    MoteBatch *batch = step->batch;
    count_iterations(step, stage, pass);
    MoteRange *ranges = batch->scratch.ranges;
    const MotePool *pool = &batch->stores[stage->table].pool;
    uint32_t count = list_ranges(step, pool, pool->rows, ranges);
    const uint32_t *iterations = mote_batch_column(batch, MOTE_ENGINE_ITERATIONS);
    bool can_ping_pong = batch->backend->functions->extensions.supports_ping_pong && stage->usage.read_copy.count > 0 &&
                         mote_table_is_grid(&batch->effect->tables[stage->table]);
    MotePingPong phase = MOTE_PING_PONG_NONE;
    for (uint32_t iteration = 0; count > 0; iteration++) {
        bool all_continue = can_ping_pong;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t instance = ranges[i].instance;
            if (iteration < iterations[instance] && !batch->states[instance].faulted && ranges[i].count > 0) {
                all_continue &= iteration + 1 < iterations[instance];
                mote_batch_column(batch, MOTE_ENGINE_ITERATION)[instance] = iteration;
                ranges[i].old_count = ranges[i].count;
                ranges[kept++] = ranges[i];
            }
        }
        count = kept;
        phase = phase == MOTE_PING_PONG_OUT ? MOTE_PING_PONG_BACK
                : all_continue              ? MOTE_PING_PONG_OUT
                                            : MOTE_PING_PONG_NONE;
        MoteDispatch dispatch = mote_dispatch_for(batch, stage, ranges, count);
        MoteStageData data = mote_stage_data_for(batch, stage);
        data.options.ping_pong = phase;
        mote_step_run(step, &dispatch, &data);
    }
}

// Sets Engine.Passes for the `repeat` that begins at the stage, or to 1 if there is none.
static void count_passes(MoteStep *step, const MoteStage *stage) {
    set_all(step, MOTE_ENGINE_PASS, 0);
    set_all(step, MOTE_ENGINE_PASSES, 1);
    if (stage->repeat_stages == 0) {
        return;
    }
    charge_entry(step, stage, 0);
    set_all(step, MOTE_ENGINE_ITERATIONS, 0);
    evaluate_count(step, stage, stage->repeat_times, MOTE_ENGINE_PASSES);
    for (uint32_t i = 0; i < step->count; i++) {
        uint32_t instance = mote_step_instance(step, i);
        if (mote_batch_column(step->batch, MOTE_ENGINE_PASSES)[instance] > MOTE_MAX_ITERATIONS) {
            mote_step_fault(step, instance, stage, MOTE_CAUSE_ITERATION_LIMIT);
        }
    }
    mote_step_prune(step);
}

// An instance that faults has no passes left, so it cannot keep the others going round.
static bool any_makes_pass(const MoteStep *step, uint32_t pass) {
    const uint32_t *passes = mote_batch_column(step->batch, MOTE_ENGINE_PASSES);
    uint32_t i = 0;
    while (i < step->count && pass >= passes[mote_step_instance(step, i)]) {
        i++;
    }
    return i < step->count;
}

void mote_step_simulate(MoteStep *step, uint32_t emitter) {
    const MoteEffect *effect = step->batch->effect;
    for (uint32_t first = 0; first < effect->emitters[emitter].simulation_count;) {
        const MoteStage *stages = mote_emitter_stage(effect, emitter, MOTE_FIXED_STAGES + first);
        uint32_t stage_count = mote_max(stages->repeat_stages, 1);
        count_passes(step, stages);
        for (uint32_t pass = 0; any_makes_pass(step, pass); pass++) {
            set_all(step, MOTE_ENGINE_PASS, pass);
            for (uint32_t i = 0; i < stage_count; i++) {
                run_iterations(step, &stages[i], pass);
            }
        }
        first += stage_count;
    }
}
