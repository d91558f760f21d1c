// Records one run of a stage in a command list, and later takes its outcome from the list's results.
//
// Results are checked before the host relies on them, so that a device that computes wrongly cannot make it crash.
#include "runtime/step/recorded_runs.h"

#include "runtime/step/spare_rows.h"

static MoteRecordedRun identify_run(const MoteStep *step) {
    const MoteStage *stage = step->run.dispatch.stage;
    bool repeats = stage->kind == MOTE_STAGE_SIMULATION;
    return (MoteRecordedRun){stage, repeats ? step->simulation.pass : 0, repeats ? step->simulation.iteration : 0,
                             .part = step->part};
}

// Recording

static bool is_unknown_count(const MoteBatch *batch, uint32_t instance_slot) {
    uint32_t info = instance_slot - batch->effect->table_slot;
    if (info >= batch->effect->table_count * MOTE_INFO_COUNT || info % MOTE_INFO_COUNT != MOTE_INFO_ROWS) {
        return false;
    }
    const MoteTable *table = &batch->effect->tables[info / MOTE_INFO_COUNT];
    return table->kind == MOTE_TABLE_NEIGHBORS ||
           (table->kind == MOTE_TABLE_EMITTER && batch->ahead->counts[table->emitter]);
}

void mote_ahead_require_inputs(MoteStep *step, const MoteStage *stage, MoteOperand operand) {
    MoteBatch *batch = step->batch;
    batch->ahead->has_given_up |= operand && is_unknown_count(batch, mote_instance_slot(batch->effect, stage, operand));
    for (uint32_t i = 0; i < stage->setup_usage.inputs.count; i++) {
        batch->ahead->has_given_up |= is_unknown_count(batch, stage->setup_usage.inputs.items[i]);
    }
}

// The host measures the order of IDs that have wrapped, and needs the rows for that.
static bool may_find_wrapped_ids(const MoteStep *step) {
    const MoteDispatch *dispatch = &step->run.dispatch;
    MoteIndexList searched = dispatch->stage->usage.searched;
    bool may_find = false;
    for (uint32_t i = 0; i < searched.count; i++) {
        const MoteStore *store = &step->batch->stores[searched.items[i]];
        for (uint32_t r = 0; mote_store_is_emitter(store) && r < dispatch->range_count; r++) {
            may_find |=
                store->states[dispatch->ranges[r].instance].emitter.born + store->table->capacity > MOTE_ID_MASK;
        }
    }
    return may_find;
}

static uint32_t add_column(MoteCommandList *list, uint64_t words) {
    return mote_list_add_results(list, words * list->position_count);
}

static void open_accounts(const MoteStep *step) {
    const MoteRunAhead *ahead = step->batch->ahead;
    ahead->list->accounts = add_column(ahead->list, ACCOUNT_WORDS);
    for (uint32_t i = 0; i < step->count; i++) {
        mote_list_open_account(ahead->list, i, step->batch->states[step->active[i].instance].passes_left,
                               ahead->saved_work[i]);
    }
}

static void add_results(const MoteStep *step, MoteListedRun *listed) {
    const MoteDispatch *dispatch = &step->run.dispatch;
    const MoteStage *stage = dispatch->stage;
    MoteCommandList *list = step->batch->ahead->list;
    if (mote_dispatch_can_fault(dispatch)) {
        if (list->accounts == 0) {
            open_accounts(step);
        }
        listed->usage = add_column(list, USAGE_WORDS);
    }
    listed->counts = stage->usage.kills || listed->feed_count > 0 ? add_column(list, 1) : 0;
    listed->newborns = listed->feed_count > 0 ? add_column(list, 1) : 0;
    listed->events = stage->event_count > 0 ? add_column(list, (uint64_t)stage->receiver_count * EVENT_LIST_WORDS) : 0;
    bool knows_births = stage->kind == MOTE_STAGE_PARTICLE_SPAWN && listed->feed_count == 0;
    for (uint32_t i = 0; knows_births && listed->counts && i < dispatch->range_count; i++) {
        const MoteRange *range = &dispatch->ranges[i];
        mote_list_set_result(list, listed->counts + list->positions[range->instance], range->count);
    }
}

// Makes later runs take the counts of the run's instances from its results.
static bool pass_on_counts(const MoteStep *step, const MoteListedRun *listed) {
    const MoteDispatch *dispatch = &step->run.dispatch;
    MoteRunAhead *ahead = step->batch->ahead;
    uint32_t emitter = dispatch->stage->emitter;
    if (!ahead->counts[emitter]) {
        const uint32_t *rows = mote_emitter_store(step->batch, emitter)->pool.rows;
        uint32_t **counts = &ahead->emitters[emitter].counts;
        if (!mote_reserve(&step->batch->context->heap.uncounted, counts, step->batch->capacity, sizeof **counts)) {
            return mote_fail_memory(&step->errors->last);
        }
        ahead->counts[emitter] = *counts;
        for (uint32_t i = 0; i < step->count; i++) {
            (*counts)[i] = rows[step->active[i].instance];
        }
    }
    for (uint32_t i = 0; i < dispatch->range_count; i++) {
        uint32_t position = ahead->positions[dispatch->ranges[i].instance];
        ahead->counts[emitter][position] = COUNT_IS_RESULT | (listed->counts + position);
    }
    return true;
}

bool mote_ahead_record_run(MoteStep *step) {
    MoteBatch *batch = step->batch;
    MoteRunAhead *ahead = batch->ahead;
    MoteError *error = &step->errors->last;
    const MoteDispatch *dispatch = &step->run.dispatch;
    bool spawns = dispatch->stage->kind == MOTE_STAGE_PARTICLE_SPAWN;
    bool has_twin = dispatch->stage->usage.kills && !spawns;
    if (step->is_ahead) {
        mote_ahead_require_inputs(step, dispatch->stage, 0);
        ahead->has_given_up |= may_find_wrapped_ids(step);
    }
    if (ahead->has_given_up) {
        return false;
    }
    if (!mote_reserve(&batch->context->heap.uncounted, &ahead->runs, (size_t)ahead->run_count + 1,
                      sizeof *ahead->runs)) {
        return mote_fail_memory(error);
    }
    MoteRecordedRun *recorded = &ahead->runs[ahead->run_count++];
    MoteListedRun *listed = &recorded->listed;
    *recorded = identify_run(step);
    *listed = spawns ? ahead->spawn : (MoteListedRun){0};
    listed->number = ahead->run_count;
    add_results(step, listed);
    if (listed->feed_count > 0) {
        batch->backend->functions->lists->count_births(ahead->list, dispatch, listed);
    }
    MoteStageData data = step->run.data;
    data.options.listed = listed;
    return (!has_twin || mote_ahead_find_twin(step, &listed->survivors)) &&
           mote_dispatch_run(batch, dispatch, &data, error) && mote_dispatch_resolve_sums(batch, dispatch, error) &&
           (!has_twin || mote_ahead_adopt_twin(step, listed->survivors)) &&
           (!step->is_ahead || !listed->counts || pass_on_counts(step, listed));
}

// Replaying

bool mote_ahead_fail_as_wrong(const MoteStep *step) {
    return mote_fail(&step->errors->last, MOTE_ERROR_DEVICE, "the device gave impossible results for stage '%s'",
                     step->run.dispatch.stage->name);
}

// The replay leaves out the recorded runs whose instances have all faulted, or have turned out to be empty.
bool mote_ahead_replay_run(MoteStep *step) {
    MoteRunAhead *ahead = step->batch->ahead;
    const MoteDispatch *dispatch = &step->run.dispatch;
    const MoteRecordedRun wanted = identify_run(step);
    const MoteRecordedRun *run = ahead->runs + ahead->next_run;
    while (run < ahead->runs + ahead->run_count &&
           (run->stage != wanted.stage || run->pass != wanted.pass || run->iteration != wanted.iteration)) {
        run++;
    }
    if (run == ahead->runs + ahead->run_count) {
        return mote_ahead_fail_as_wrong(step);
    }
    ahead->next_run = (uint32_t)(run - ahead->runs) + 1;
    const MoteListedRun *listed = &run->listed;
    const uint32_t *results = ahead->list->results;
    for (MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
        uint32_t position = ahead->positions[range->instance];
        if (listed->usage) {
            mote_list_charge_range(ahead->list, listed, position, dispatch, range);
        }
        if (listed->counts && range->fault == MOTE_FAULT_NONE) {
            if (results[listed->counts + position] > range->count ||
                (listed->newborns && results[listed->newborns + position] != range->count - range->old_count)) {
                return mote_ahead_fail_as_wrong(step);
            }
            range->count = results[listed->counts + position];
        }
    }
    return true;
}
