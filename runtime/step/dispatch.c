// Gets ready all that a program reads, and hands it to the back end.
#include "runtime/step/dispatch.h"

#include "opcodes/lookup.h"
#include "runtime/storage/profile.h"

MoteDispatch mote_dispatch_for(MoteGroup *group, const MoteStage *stage, MoteRange *ranges, uint32_t range_count) {
    return (MoteDispatch){.prepared = group->prepared,
                          .effect = group->effect,
                          .stage = stage,
                          .ranges = ranges,
                          .range_count = range_count,
                          .instance_words = group->words,
                          .instance_stride = group->lane_capacity,
                          .tables = group->views};
}

MoteStageData mote_stage_data_for(MoteGroup *group, const MoteStage *stage) {
    MoteStore *store = &group->stores[stage->table];
    uint32_t copied = stage->usage.read_copy.count;
    bool over_particles = store->table->kind == MOTE_TABLE_EMITTER;
    MoteStageData data = {.options.tombstones = &store->pool.holes};
    data.elements = mote_pool_columns_with_holes(&store->pool, 0, store->table->layout.slot_count + over_particles);
    data.read_copy = mote_pool_columns_with_holes(&store->pool, store->scratch_column, copied);
    if (stage->event_count > 0) {
        data.outputs = mote_pool_columns(&store->pool, store->scratch_column + copied, stage->output_count);
    }
    return data;
}

bool mote_dispatch_on_host(MoteGroup *group, const MoteDispatch *dispatch, const MoteSpawnSink *sink,
                           MoteError *error) {
    const MoteStage *stage = dispatch->stage;
    bool is_body = mote_stage_runs_on_host(stage);
    if ((is_body ? stage->body : stage->setup).instruction_count == 0) {
        return true;
    }
    MoteIndexList tables = is_body ? stage->usage.tables : stage->setup_usage.tables;
    for (uint32_t i = 0; i < tables.count; i++) {
        const MoteStore *asset = &group->stores[tables.items[i]];
        group->views[tables.items[i]].columns = mote_pool_host_columns(&asset->pool, 0, asset->pool.kept_columns);
    }
    MoteDispatch on_host = *dispatch;
    on_host.prepared = group->prepared_on_host;
    on_host.profile = mote_profile_instructions(group, stage, !is_body);
    MoteBackend *host = group->world->backend->host;
    return host->functions->run_on_host(host, &on_host, sink, error);
}

static bool build_neighbors(MoteGroup *group, const MoteDispatch *dispatch, uint32_t table, MoteError *error) {
    MoteStore *neighbors = &group->stores[table];
    const MoteEmitter *emitter = &group->effect->emitters[neighbors->table->emitter];
    const MotePool *pool = &group->stores[emitter->table].pool;
    MoteColumns columns = mote_pool_columns(pool, neighbors->neighbor_column, NEIGHBOR_COLUMNS);
    group->views[table].columns = columns;

    MoteRange *stale = group->world->scratch.others;
    uint32_t count = 0;
    for (uint32_t i = 0; i < dispatch->range_count; i++) {
        uint32_t lane = dispatch->ranges[i].instance;
        neighbors->pool.starts[lane] = pool->starts[lane];
        neighbors->pool.rows[lane] = pool->rows[lane];
        if (pool->rows[lane] > 0 && neighbors->parts[lane].indexed != pool->packings) {
            stale[count++] = mote_range_of(pool, lane);
        }
    }
    MoteBackend *backend = pool->backend;
    if (count > 0 &&
        !backend->functions->build_neighbors(backend, columns, mote_pool_columns(pool, emitter->position_slot, 3),
                                             neighbors->table->cell_size, stale, count, error)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        neighbors->parts[stale[i].instance].indexed = pool->packings;
    }
    return true;
}

static void show_table(MoteGroup *group, uint32_t table) {
    const MoteStore *store = &group->stores[table];
    uint32_t slots = store->table->layout.slot_count;
    group->views[table] = (MoteTableView){mote_pool_columns(&store->pool, 0, slots),
                                          mote_pool_columns(&store->pool, slots, store->pool.kept_columns - slots)};
}

static bool show_tables(MoteGroup *group, const MoteDispatch *dispatch, MoteError *error) {
    const MoteUsage *usage = &dispatch->stage->usage;
    for (uint32_t i = 0; i < usage->scattered.count; i++) {
        show_table(group, group->effect->columns[usage->scattered.items[i]].table);
    }
    for (uint32_t i = 0; i < usage->tables.count; i++) {
        uint32_t table = usage->tables.items[i];
        if (group->effect->tables[table].kind != MOTE_TABLE_NEIGHBORS) {
            show_table(group, table);
        } else if (!build_neighbors(group, dispatch, table, error)) {
            return false;
        }
    }
    return true;
}

// Slots that follow each other, such as those of a vector, take one copy.
static bool fill_read_copy(const MoteGroup *group, const MoteDispatch *dispatch, const MoteStageData *data,
                           MoteError *error) {
    MoteIndexList slots = dispatch->stage->usage.read_copy;
    MoteBackend *backend = group->world->backend;
    MoteMove *moves = group->world->scratch.moves;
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

bool mote_dispatch_run(MoteGroup *group, const MoteDispatch *dispatch, const MoteStageData *data, MoteError *error) {
    MoteBackend *backend = group->world->backend;
    MoteDispatch body = *dispatch;
    body.profile = mote_profile_instructions(group, dispatch->stage, false);
    return mote_dispatch_on_host(group, dispatch, NULL, error) && show_tables(group, dispatch, error) &&
           (data->options.ping_pong != MOTE_PING_PONG_NONE || fill_read_copy(group, dispatch, data, error)) &&
           backend->functions->run(backend, &body, data, error);
}
