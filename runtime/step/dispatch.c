// Prepares everything that a program reads, and hands the program to the back end.
#include "runtime/step/dispatch.h"

#include "runtime/step/bind_assets.h"
#include "runtime/step/id_order.h"
#include "runtime/step/work.h"

#include "opcodes/lookup.h"

MoteDispatch mote_dispatch_for(MoteBatch *batch, const MoteStage *stage, MoteRange *ranges, uint32_t range_count) {
    assert(range_count <= batch->count);
    return (MoteDispatch){.prepared = batch->prepared,
                          .effect = batch->effect,
                          .stage = stage,
                          .ranges = ranges,
                          .range_count = range_count,
                          .instance_words = batch->words,
                          .instance_stride = batch->capacity,
                          .instance_count = batch->count,
                          .tables = batch->views,
                          .work_left = mote_work_left(batch)};
}

MoteStageData mote_stage_data_for(MoteBatch *batch, const MoteStage *stage) {
    MoteStore *store = &batch->stores[stage->table];
    uint32_t copied = stage->usage.read_copy.count;
    bool over_particles = mote_store_is_emitter(store);
    MoteStageData data = {.options.tombstones = &store->pool.tombstones};
    data.elements = mote_pool_raw_columns(&store->pool, 0, store->table->layout.slot_count + over_particles);
    data.read_copy = mote_pool_raw_columns(&store->pool, store->scratch_column, copied);
    if (stage->event_count > 0) {
        data.outputs = mote_pool_columns(&store->pool, store->scratch_column + copied, stage->output_count);
    }
    return data;
}

static inline bool call_backend(MoteBatch *batch, const MoteUsage *usage, MoteBackendCall call,
                                const MoteDispatch *dispatch, MoteError *error) {
    return usage->tables.count == 0 ? mote_call_backend(call, dispatch, error)
                                    : mote_call_with_assets(batch, usage->tables, call, dispatch, error);
}

bool mote_dispatch_on_host(MoteBatch *batch, const MoteDispatch *dispatch, const MoteSpawnSink *sink,
                           MoteError *error) {
    const MoteStage *stage = dispatch->stage->whole ? dispatch->stage->whole : dispatch->stage;
    bool is_body = mote_stage_runs_on_host(stage);
    if ((is_body ? stage->body : stage->setup).instruction_count == 0) {
        return true;
    }
    MoteDispatch on_host = *dispatch;
    on_host.effect = batch->effect;
    on_host.stage = stage;
    on_host.prepared = batch->preparations.on_host;
    on_host.profile = mote_profile_instructions(mote_active_profile(batch), stage, !is_body);
    return call_backend(batch, is_body ? &stage->usage : &stage->setup_usage,
                        (MoteBackendCall){.backend = batch->backend->host, .sink = sink}, &on_host, error);
}

// Binds a neighbour table, and rebuilds it for the instances in which it is stale. The table has no spans of its own,
// so its first row and row count are copied from its emitter's.
static bool build_neighbors(MoteBatch *batch, const MoteDispatch *dispatch, uint32_t table, MoteError *error) {
    MoteStore *store = &batch->stores[table];
    const MoteEmitter *emitter = &batch->effect->emitters[store->table->emitter];
    const MoteStore *particles = &batch->stores[emitter->table];
    const MotePool *pool = &particles->pool;
    MoteColumns columns = mote_pool_columns(pool, store->first_column, NEIGHBOR_COLUMNS);
    batch->views[table].columns = columns;

    MoteRange *stale = batch->scratch.aux_ranges;
    uint32_t count = 0;
    for (uint32_t i = 0; i < dispatch->range_count; i++) {
        uint32_t instance = dispatch->ranges[i].instance;
        store->pool.starts[instance] = pool->starts[instance];
        store->pool.rows[instance] = pool->rows[instance];
        MoteNeighborState built = store->states[instance].neighbors;
        if (pool->rows[instance] > 0 &&
            (built.pool_version != pool->version || built.changes != particles->states[instance].emitter.changes)) {
            stale[count++] = mote_range_of(pool, instance);
        }
    }
    MoteBackend *backend = pool->backend;
    if (count > 0 &&
        !backend->functions->build_neighbors(backend, columns, mote_pool_columns(pool, emitter->position_slot, 3),
                                             store->table, stale, count, error)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t instance = stale[i].instance;
        store->states[instance].neighbors =
            (MoteNeighborState){pool->version, particles->states[instance].emitter.changes};
    }
    return true;
}

static void bind_table(MoteBatch *batch, uint32_t table) {
    const MoteStore *store = &batch->stores[table];
    uint32_t slots = store->table->layout.slot_count;
    batch->views[table] = (MoteTableView){mote_pool_columns(&store->pool, 0, slots),
                                          mote_pool_columns(&store->pool, slots, store->pool.data_columns - slots)};
}

static bool bind_tables(MoteBatch *batch, const MoteDispatch *dispatch, MoteError *error) {
    const MoteUsage *usage = &dispatch->stage->usage;
    for (uint32_t i = 0; i < usage->scattered.count; i++) {
        bind_table(batch, batch->effect->columns[usage->scattered.items[i]].table);
    }
    for (uint32_t i = 0; i < usage->tables.count; i++) {
        if (mote_table_is(&batch->effect->tables[usage->tables.items[i]], MOTE_TRAIT_SIMULATED)) {
            bind_table(batch, usage->tables.items[i]);
        }
    }
    for (uint32_t i = 0; i < usage->searched.count; i++) {
        uint32_t table = usage->searched.items[i];
        bool is_neighbors = batch->effect->tables[table].kind == MOTE_TABLE_NEIGHBORS;
        if (!(is_neighbors ? build_neighbors : mote_find_id_order)(batch, dispatch, table, error)) {
            return false;
        }
    }
    return true;
}

// Consecutive slots, such as those of a vector, share one copy.
static bool fill_read_copy(const MoteBatch *batch, const MoteDispatch *dispatch, const MoteStageData *data,
                           MoteError *error) {
    MoteIndexList slots = dispatch->stage->usage.read_copy;
    MoteBackend *backend = batch->backend;
    MoteMove *moves = batch->scratch.moves;
    for (uint32_t i = 0; slots.count > 0 && i < dispatch->range_count; i++) {
        moves[i] = (MoteMove){dispatch->ranges[i].start, dispatch->ranges[i].start, dispatch->ranges[i].count};
    }
    for (uint32_t first = 0, count = 0; first < slots.count; first += count) {
        count = 1;
        while (first + count < slots.count && slots.items[first + count] == slots.items[first] + count) {
            count++;
        }
        if (!backend->functions->copy(backend, mote_columns_part(data->read_copy, first, count),
                                      mote_columns_part(data->elements, slots.items[first], count), moves,
                                      dispatch->range_count, error)) {
            return false;
        }
    }
    return true;
}

bool mote_dispatch_run(MoteBatch *batch, const MoteDispatch *dispatch, const MoteStageData *data, MoteError *error) {
    assert(dispatch->range_count > 0 && !mote_stage_runs_on_host(dispatch->stage));
    MoteDispatch body = *dispatch;
    body.profile =
        dispatch->stage->whole ? NULL : mote_profile_instructions(mote_active_profile(batch), dispatch->stage, false);
    return mote_dispatch_on_host(batch, dispatch, NULL, error) && bind_tables(batch, dispatch, error) &&
           (data->options.ping_pong != MOTE_PING_PONG_NONE || fill_read_copy(batch, dispatch, data, error)) &&
           call_backend(batch, &body.stage->usage, (MoteBackendCall){.backend = batch->backend, .data = data}, &body,
                        error);
}

bool mote_dispatch_resolve_sums(const MoteBatch *batch, const MoteDispatch *dispatch, MoteError *error) {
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
                                              error)) {
            return false;
        }
    }
    return true;
}

MoteFaultCause mote_dispatch_cause(const MoteDispatch *dispatch) {
    if (!dispatch->work_left) {
        return MOTE_CAUSE_LOOP_LIMIT;
    }
    return dispatch->stage->usage.loops ? MOTE_CAUSE_WORK_OR_LOOP_LIMIT : MOTE_CAUSE_WORK_LIMIT;
}

// Only packing and reloading run a stage outside a step.
static bool fail_at_limit(const MoteDispatch *dispatch, MoteFaultCause cause, MoteError *error) {
    const MoteStage *stage = dispatch->stage;
    const char *limit = cause == MOTE_CAUSE_LOOP_LIMIT   ? "the limit of loop passes"
                        : cause == MOTE_CAUSE_WORK_LIMIT ? "the work limit"
                                                         : "the work limit or the limit of loop passes";
    return stage->kind == MOTE_STAGE_RENDER
               ? mote_fail(error, MOTE_ERROR_LIMIT, "a render of %s passes %s",
                           dispatch->effect->tables[stage->table].name, limit)
               : mote_fail(error, MOTE_ERROR_LIMIT, "%s of the new effect passes %s", stage->name, limit);
}

bool mote_dispatch_require_work(const MoteBatch *batch, const MoteDispatch *dispatch, MoteError *error) {
    return mote_work_admit(batch, dispatch) == dispatch->range_count ||
           fail_at_limit(dispatch, MOTE_CAUSE_WORK_LIMIT, error);
}

bool mote_dispatch_require_no_fault(const MoteDispatch *dispatch, MoteError *error) {
    for (uint32_t i = 0; mote_usage_is_metered(&dispatch->stage->usage) && i < dispatch->range_count; i++) {
        if (dispatch->ranges[i].fault != MOTE_FAULT_NONE) {
            return fail_at_limit(dispatch, mote_dispatch_cause(dispatch), error);
        }
    }
    return true;
}
