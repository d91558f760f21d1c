// Makes and destroys what a world keeps for an effect.
#include "runtime/world/world.h"

#include "opcodes/lookup.h"
#include "runtime/storage/profile.h"
#include "runtime/snapshot/format.h"

static void *allocate(MoteGroup *group, size_t count, size_t size) {
    return mote_arena_allocate(&group->arena, count, size);
}

void mote_match_slots(const MoteLayout *to, const MoteLayout *from, uint32_t *slots) {
    for (uint32_t i = 0; i < to->variable_count; i++) {
        const MoteVariable *variable = &to->variables[i];
        const MoteVariable *match = mote_layout_find(from, variable->name);
        bool matches = match && mote_type_equal(match->type, variable->type);
        for (uint32_t c = 0; c < variable->type.width; c++) {
            slots[variable->slot + c] = matches ? match->slot + c : MOTE_NONE;
        }
    }
}

// Stores

static void start_store(MoteGroup *group, MoteStore *store, const MoteTable *table) {
    MoteWorld *world = group->world;
    uint32_t slots = table->layout.slot_count;
    *store = (MoteStore){.table = table, .next_neighbors = MOTE_NONE};
    store->pool = (MotePool){.heap = &world->heap, .backend = world->backend, .moves = &world->scratch.moves};
    if (table->kind == MOTE_TABLE_EVENT) {
        store->queue.width = slots;
        group->has_events = true;
    } else if (table->kind != MOTE_TABLE_NEIGHBORS) {
        store->pool.kept_columns = slots;
        store->pool.most_rows = table->capacity;
        store->pool.packings = 1;
    }
    if (table->kind == MOTE_TABLE_EMITTER) {
        store->queue.width = MOTE_EVENT_SOURCE + group->effect->emitters[table->emitter].source.slot_count;
    } else if (mote_table_is_asset(table)) {
        store->pool.most_rows = MOTE_MAX_ROWS;
        store->pool.shared_rows = table->capacity;
        store->pool.mirrored = world->backend->host != world->backend;
    }
}

static void add_sums(MoteGroup *group, const MoteStage *stage) {
    for (uint32_t i = 0; i < stage->usage.scattered.count; i++) {
        MoteStore *grid = &group->stores[group->effect->columns[stage->usage.scattered.items[i]].table];
        grid->pool.kept_columns = 3 * grid->table->layout.slot_count;
    }
}

static void add_scratch(MoteGroup *group, const MoteStage *stage) {
    if (stage->table != MOTE_NONE && stage->kind != MOTE_STAGE_RENDER) {
        MoteStore *store = &group->stores[stage->table];
        uint32_t end = store->scratch_column + stage->usage.read_copy.count + stage->output_count;
        store->pool.column_count = mote_max(store->pool.column_count, end);
    }
}

static void add_neighbors(MoteGroup *group, uint32_t table) {
    MoteStore *neighbors = &group->stores[table];
    MoteStore *emitter = mote_emitter_store(group, neighbors->table->emitter);
    neighbors->neighbor_column = emitter->pool.column_count;
    emitter->pool.column_count += NEIGHBOR_COLUMNS;
    neighbors->next_neighbors = emitter->next_neighbors;
    emitter->next_neighbors = table;
}

static void lay_out_stores(MoteGroup *group) {
    const MoteEffect *effect = group->effect;
    for (uint32_t i = 0; i < effect->table_count; i++) {
        start_store(group, &group->stores[i], &effect->tables[i]);
    }
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        add_sums(group, &effect->stages[i]);
    }
    for (MoteStore *store = group->stores; store < group->stores + effect->table_count; store++) {
        store->scratch_column = store->pool.kept_columns + (store->table->kind == MOTE_TABLE_EMITTER);
        store->pool.column_count =
            store->pool.most_rows > 0 || store->pool.kept_columns > 0 ? mote_max(store->scratch_column, 1) : 0;
    }
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        add_scratch(group, &effect->stages[i]);
        for (uint32_t site = 0; site < effect->stages[i].event_count; site++) {
            group->stores[effect->stages[i].events[site].table].is_fed = true;
        }
    }
    for (uint32_t i = 0; i < effect->table_count; i++) {
        if (effect->tables[i].kind == MOTE_TABLE_NEIGHBORS) {
            add_neighbors(group, i);
        }
    }
}

static bool lay_out_emitter(MoteGroup *group, uint32_t index) {
    const MoteEffect *effect = group->effect;
    const MoteEmitter *emitter = &effect->emitters[index];
    MoteStore *store = mote_emitter_store(group, index);
    const MoteUsage *update = &mote_emitter_stage(effect, index, MOTE_EMITTER_UPDATE)->usage;
    store->first_rate = group->rate_count;
    group->rate_count += update->rates.count;
    store->asks = update->spawns;
    store->is_fed |= emitter->listener_count > 0;

    size_t slots = emitter->source.slot_count;
    store->fields = allocate(group, emitter->listener_count * slots, sizeof *store->fields);
    for (uint32_t i = 0; store->fields && i < emitter->listener_count; i++) {
        MoteStore *event = &group->stores[emitter->listeners[i].table];
        mote_match_slots(&emitter->source, &event->table->layout, store->fields + i * slots);
        event->is_heard |= emitter->listeners[i].births > 0;
    }
    return store->fields != NULL;
}

// Instance words

static void choose_new_words(MoteGroup *group) {
    const MoteEffect *effect = group->effect;
    uint32_t *words = group->new_words;
    words[MOTE_ENGINE_SPAWN_COUNT_SCALE] = bits_of(1.0f);
    for (uint32_t i = 0; i < effect->user.slot_count; i++) {
        words[effect->user_slot + i] = effect->user_defaults[i];
    }
    for (uint32_t i = 0; i < effect->table_count; i++) {
        const MoteTable *table = &effect->tables[i];
        if (mote_table_is_asset(table) || mote_table_is_grid(table)) {
            memcpy(&words[mote_info_slot(effect, i, MOTE_INFO_SIZE_X)], table->size, sizeof table->size);
            words[mote_info_slot(effect, i, MOTE_INFO_ROWS)] = mote_table_is_asset(table) ? table->capacity : 0;
        }
    }
}

static bool reads_counts(const MoteEffect *effect) {
    bool reads = false;
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        for (uint32_t slot = MOTE_ENGINE_SYSTEM_PARTICLES; slot <= MOTE_ENGINE_EMITTER_SPAWNED; slot++) {
            reads |= effect->stages[i].usage.engine[slot] || effect->stages[i].setup_usage.engine[slot];
        }
    }
    return reads;
}

// The group

static bool lay_out(MoteGroup *group) {
    const MoteEffect *effect = group->effect;
    MoteStore *stores = allocate(group, effect->table_count, sizeof *stores);
    group->views = stores ? allocate(group, effect->table_count, sizeof *group->views) : NULL;
    group->windows = group->views ? allocate(group, effect->table_count, sizeof *group->windows) : NULL;
    group->new_words = group->windows ? allocate(group, effect->instance_slot_count, sizeof(uint32_t)) : NULL;
    if (!group->new_words) {
        return false;
    }
    group->stores = stores;
    lay_out_stores(group);
    choose_new_words(group);
    group->reads_counts = reads_counts(effect);
    for (uint32_t i = 0; i < effect->emitter_count; i++) {
        if (!lay_out_emitter(group, i)) {
            return false;
        }
    }
    return mote_state_lay_out(group);
}

static bool upload_asset(MoteStore *store, MoteError *error) {
    const MoteTable *table = store->table;
    MoteWindow window;
    if (!mote_pool_reserve_all(&store->pool, 0, 0, error) ||
        !mote_window_open_blank(&window, &store->pool, (MoteArea){0, table->layout.slot_count, 0, table->capacity},
                                error)) {
        return false;
    }
    for (uint32_t slot = 0; slot < table->layout.slot_count; slot++) {
        memcpy(mote_window_at(&window, slot, 0), table->data + (size_t)slot * table->capacity,
               table->capacity * sizeof *table->data);
    }
    bool stored = mote_window_store(&window, error);
    mote_window_close(&window);
    return stored;
}

static bool prepare(MoteGroup *group, MoteError *error) {
    MoteBackend *backend = group->world->backend;
    const MoteEffect *effect = group->effect;
    for (MoteStore *store = group->stores; store < group->stores + effect->table_count; store++) {
        if (store->pool.shared_rows > 0 && !upload_asset(store, error)) {
            return false;
        }
    }
    group->prepared = backend->functions->prepare(backend, effect, error);
    group->prepared_on_host = group->prepared && backend->host != backend
                                  ? backend->host->functions->prepare(backend->host, effect, error)
                                  : group->prepared;
    return group->prepared_on_host != NULL;
}

MoteGroup *mote_group_create(MoteWorld *world, const MoteEffect *effect, MoteError *error) {
    MoteArena arena = {.allocator = world->heap.allocator};
    MoteGroup *group = mote_arena_allocate(&arena, 1, sizeof *group);
    if (!group) {
        mote_heap_fail(&world->heap, error);
        return NULL;
    }
    *group = (MoteGroup){.world = world, .effect = effect, .arena = arena};
    group->asks.width = sizeof(MoteBirths) / sizeof(uint32_t);
    if (!(lay_out(group) || mote_heap_fail(&world->heap, error)) || !mote_group_reserve_lanes(group, 1, error) ||
        !prepare(group, error)) {
        mote_group_destroy(group);
        return NULL;
    }
    if (world->profiling) {
        mote_profile_start(group);
    }
    return group;
}

void mote_group_destroy(MoteGroup *group) {
    MoteBackend *backend = group->world->backend;
    const MoteAllocator *allocator = &group->world->heap.allocator;
    if (group->prepared_on_host && backend->host != backend) {
        backend->host->functions->release_prepared(backend->host, group->prepared_on_host);
    }
    if (group->prepared) {
        backend->functions->release_prepared(backend, group->prepared);
    }
    for (uint32_t i = 0; group->stores && i < group->effect->table_count; i++) {
        mote_pool_finish(&group->stores[i].pool);
        mote_release(allocator, group->stores[i].parts);
        mote_release(allocator, group->stores[i].old_counts);
        mote_release(allocator, group->stores[i].asked);
        mote_release(allocator, group->stores[i].queue.words);
    }
    mote_profile_finish(group);
    mote_release(allocator, group->asks.words);
    mote_release(allocator, group->words);
    mote_release(allocator, group->lanes);
    mote_release(allocator, group->extras);
    mote_release(allocator, group->remainders);
    mote_arena_release(&group->arena);
}
