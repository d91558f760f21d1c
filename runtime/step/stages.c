// Runs stages within a step: which lanes take part, how often, and what follows from each run.
#include "runtime/storage/profile.h"
#include "runtime/step/step.h"

// With fewer than one in this many of a group's lanes in the step, it is not worth walking all spans.
enum { SPARSE = 8 };

// Loop passes

static void lend_passes(const MoteGroup *group, const MoteDispatch *dispatch) {
    for (uint32_t i = 0; dispatch->stage->usage.loops && i < dispatch->range_count; i++) {
        dispatch->ranges[i].passes_left = group->lanes[dispatch->ranges[i].instance].passes_left;
    }
}

static void take_passes_back(MoteStep *step, const MoteDispatch *dispatch) {
    for (uint32_t i = 0; dispatch->stage->usage.loops && i < dispatch->range_count; i++) {
        const MoteRange *range = &dispatch->ranges[i];
        step->group->lanes[range->instance].passes_left = range->passes_left;
        if (range->fault) {
            mote_step_fault(step, range->instance, dispatch->stage, MOTE_CAUSE_LOOP_LIMIT);
        }
    }
}

// One run

void mote_step_run_on_host(MoteStep *step, const MoteDispatch *dispatch, const MoteSpawnSink *sink) {
    if (dispatch->range_count == 0) {
        return;
    }
    lend_passes(step->group, dispatch);
    if (mote_dispatch_on_host(step->group, dispatch, sink, &step->error)) {
        take_passes_back(step, dispatch);
    } else {
        mote_step_fail_all(step, dispatch);
    }
    mote_profile_charge(step->group, dispatch->stage);
    mote_step_prune(step);
}

static bool resolve_sums(MoteStep *step, const MoteDispatch *dispatch) {
    const MoteGroup *group = step->group;
    MoteBackend *backend = group->world->backend;
    MoteRange *grids = group->world->scratch.others;
    MoteIndexList scattered = dispatch->stage->usage.scattered;
    uint32_t listed = MOTE_NONE;
    for (uint32_t i = 0; i < scattered.count; i++) {
        MoteColumn column = group->effect->columns[scattered.items[i]];
        const MotePool *pool = &group->stores[column.table].pool;
        const MoteLayout *layout = &group->effect->tables[column.table].layout;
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
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t slot = effect->emitters[stage->emitter].position_slot + axis;
        writes |= mote_index_list_find(stage->usage.written, slot) != MOTE_NONE;
    }
    return writes;
}

static void count_survivors(MoteGroup *group, const MoteDispatch *dispatch) {
    const MoteStage *stage = dispatch->stage;
    const MoteStore *store = &group->stores[stage->table];
    uint32_t *rows = store->pool.rows;
    if (store->next_neighbors != MOTE_NONE) {
        bool moved = writes_position(group->effect, stage);
        for (const MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
            if (moved || range->count != rows[range->instance]) {
                mote_neighbors_go_stale(group, store, range->instance);
            }
        }
    }
    if (stage->usage.kills || stage->kind == MOTE_STAGE_PARTICLE_SPAWN) {
        for (const MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
            rows[range->instance] = range->count;
        }
    }
}

void mote_step_run(MoteStep *step, const MoteDispatch *dispatch, const MoteStageData *data) {
    const MoteStage *stage = dispatch->stage;
    if (dispatch->range_count == 0) {
        return;
    }
    lend_passes(step->group, dispatch);
    bool ran = mote_dispatch_run(step->group, dispatch, data, &step->error);
    if (ran) {
        take_passes_back(step, dispatch);
    }
    if (ran && (stage->event_count == 0 || mote_step_post_events(step, dispatch, data->outputs)) &&
        resolve_sums(step, dispatch)) {
        count_survivors(step->group, dispatch);
    } else {
        mote_step_fail_all(step, dispatch);
    }
    mote_profile_charge(step->group, stage);
    mote_step_prune(step);
}

// Lists the lanes of the step that have rows in a pool, in the order of their rows where that matters.
static uint32_t list_ranges(const MoteStep *step, const MotePool *pool, const uint32_t *old_counts, MoteRange *ranges) {
    const MoteGroup *group = step->group;
    const uint32_t *rows = pool->rows;
    uint32_t count = 0;
    if (step->lane_count < group->lane_count / SPARSE) {
        for (uint32_t i = 0; i < step->lane_count; i++) {
            ranges[count] = mote_range_of(pool, step->lanes[i].instance);
            ranges[count].old_count = old_counts[step->lanes[i].instance];
            count += ranges[count].count > 0;
        }
        return count;
    }
    bool all_step = step->lane_count == group->lane_count;
    for (uint32_t at = 0, span_count = pool->span_count; at < span_count; at++) {
        const MoteSpan *span = &pool->spans[at];
        uint32_t lane = span->lane;
        if (lane != MOTE_NONE && rows[lane] > 0 && (all_step || group->lanes[lane].stepping)) {
            ranges[count++] =
                (MoteRange){lane, span->start, span->room, rows[lane], old_counts[lane], 0, 0, 0, UINT64_MAX, 0};
        }
    }
    return count;
}

void mote_step_update_particles(MoteStep *step, uint32_t emitter) {
    MoteGroup *group = step->group;
    const MoteStage *stage = mote_emitter_stage(group->effect, emitter, MOTE_PARTICLE_UPDATE);
    const MoteStore *store = &group->stores[stage->table];
    if (stage->body.instruction_count == 0) {
        return;
    }
    MoteRange *ranges = group->world->scratch.ranges;
    uint32_t count = list_ranges(step, &store->pool, store->old_counts, ranges);
    MoteDispatch dispatch = mote_dispatch_for(group, stage, ranges, count);
    MoteStageData data = mote_stage_data_for(group, stage);
    mote_step_run(step, &dispatch, &data);
}

// Simulation stages. Each lane's counts are kept where its programs read them, in Engine.Passes and .Iterations.

static void set_all(const MoteStep *step, uint32_t slot, uint32_t word) {
    uint32_t *words = mote_words(step->group, slot);
    for (uint32_t i = 0; i < step->lane_count; i++) {
        words[mote_step_lane(step, i)] = word;
    }
}

// Reads each lane's count into an Engine slot, as 0 where it is negative. Until then, that slot and the iteration read
// as 0, whatever ran before.
static void read_counts(MoteStep *step, const MoteStage *stage, MoteOperand count, uint32_t into) {
    MoteGroup *group = step->group;
    set_all(step, into, 0);
    set_all(step, MOTE_ENGINE_ITERATION, 0);
    if (mote_operand_space(count) == MOTE_SPACE_UNIFORM && step->lane_count > 0) {
        MoteDispatch setup = mote_dispatch_for(group, stage, step->lanes, step->lane_count);
        if (!mote_dispatch_on_host(group, &setup, NULL, &step->error)) {
            mote_step_fail_all(step, &setup);
        }
    }
    uint32_t slot = mote_instance_slot(group->effect, stage, count);
    for (uint32_t i = 0; i < step->lane_count; i++) {
        uint32_t lane = mote_step_lane(step, i);
        uint32_t word =
            slot == MOTE_NONE ? group->effect->constants[mote_operand_offset(count)] : mote_words(group, slot)[lane];
        mote_words(group, into)[lane] = word > INT32_MAX ? 0 : word;
    }
}

static void count_iterations(MoteStep *step, const MoteStage *stage, uint32_t pass) {
    MoteGroup *group = step->group;
    uint32_t *iterations = mote_words(group, MOTE_ENGINE_ITERATIONS);
    const uint32_t *passes = mote_words(group, MOTE_ENGINE_PASSES);
    const MotePart *parts = group->stores[stage->table].parts;
    read_counts(step, stage, stage->iterations, MOTE_ENGINE_ITERATIONS);
    for (uint32_t i = 0; i < step->lane_count; i++) {
        uint32_t lane = mote_step_lane(step, i);
        if (pass >= passes[lane] || (stage->once && group->lanes[lane].step > 1 && !parts[lane].fresh)) {
            iterations[lane] = 0;
        } else if ((uint64_t)iterations[lane] * passes[lane] > MOTE_MAX_ITERATIONS) {
            mote_step_fault(step, lane, stage, MOTE_CAUSE_ITERATION_LIMIT);
        }
    }
    mote_step_prune(step);
}

static void iterate(MoteStep *step, const MoteStage *stage, uint32_t pass) {
    MoteGroup *group = step->group;
    count_iterations(step, stage, pass);
    MoteRange *ranges = group->world->scratch.ranges;
    const MotePool *pool = &group->stores[stage->table].pool;
    uint32_t count = list_ranges(step, pool, pool->rows, ranges);
    const uint32_t *iterations = mote_words(group, MOTE_ENGINE_ITERATIONS);
    bool takes_turns = group->world->backend->functions->extensions.supports_ping_pong &&
                       stage->usage.read_copy.count > 0 && mote_table_is_grid(&group->effect->tables[stage->table]);
    MotePingPong turn = MOTE_PING_PONG_NONE;
    for (uint32_t iteration = 0; count > 0; iteration++) {
        bool all_go_on = takes_turns;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t lane = ranges[i].instance;
            if (iteration < iterations[lane] && !group->lanes[lane].faulted && ranges[i].count > 0) {
                all_go_on &= iteration + 1 < iterations[lane];
                mote_words(group, MOTE_ENGINE_ITERATION)[lane] = iteration;
                ranges[i].old_count = ranges[i].count;
                ranges[kept++] = ranges[i];
            }
        }
        count = kept;
        turn = turn == MOTE_PING_PONG_OUT ? MOTE_PING_PONG_BACK : all_go_on ? MOTE_PING_PONG_OUT : MOTE_PING_PONG_NONE;
        MoteDispatch dispatch = mote_dispatch_for(group, stage, ranges, count);
        MoteStageData data = mote_stage_data_for(group, stage);
        data.options.ping_pong = turn;
        mote_step_run(step, &dispatch, &data);
    }
}

// Returns the most passes that any lane makes.
static uint32_t count_passes(MoteStep *step, const MoteStage *stage) {
    set_all(step, MOTE_ENGINE_PASS, 0);
    if (stage->repeat_stages == 0) {
        set_all(step, MOTE_ENGINE_PASSES, 1);
        return 1;
    }
    set_all(step, MOTE_ENGINE_ITERATIONS, 0);
    read_counts(step, stage, stage->repeat_times, MOTE_ENGINE_PASSES);
    uint32_t most = 0;
    for (uint32_t i = 0; i < step->lane_count; i++) {
        uint32_t lane = mote_step_lane(step, i);
        uint32_t passes = mote_words(step->group, MOTE_ENGINE_PASSES)[lane];
        if (passes > MOTE_MAX_ITERATIONS) {
            mote_step_fault(step, lane, stage, MOTE_CAUSE_ITERATION_LIMIT);
        } else {
            most = mote_max(most, passes);
        }
    }
    mote_step_prune(step);
    return most;
}

void mote_step_simulate(MoteStep *step, uint32_t emitter) {
    const MoteEffect *effect = step->group->effect;
    for (uint32_t first = 0; first < effect->emitters[emitter].simulation_count;) {
        const MoteStage *stages = mote_emitter_stage(effect, emitter, MOTE_FIXED_STAGES + first);
        uint32_t stage_count = mote_max(stages->repeat_stages, 1);
        uint32_t passes = count_passes(step, stages);
        for (uint32_t pass = 0; pass < passes && step->lane_count > 0; pass++) {
            set_all(step, MOTE_ENGINE_PASS, pass);
            for (uint32_t i = 0; i < stage_count; i++) {
                iterate(step, &stages[i], pass);
            }
        }
        first += stage_count;
    }
}
