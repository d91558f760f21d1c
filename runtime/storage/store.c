// Decides which columns and FIFOs each table of an effect needs.
#include "runtime/storage/store.h"

#include "opcodes/lookup.h"
#include "runtime/storage/guard.h"
#include "runtime/storage/name_index.h"
#include "vm/builtins.h"

const MoteVariable *mote_find_variable(const MoteLayout *layout, const char *name, MoteType type) {
    const MoteVariable *found = mote_layout_find(layout, name);
    return found && mote_type_equal(found->type, type) ? found : NULL;
}

// Sets the columns that follow from the table alone.
static void init_store(MoteStore *store, const MoteEffect *effect, const MoteTable *table, MoteContext *context) {
    MotePool *pool = &store->pool;
    store->table = table;
    *pool = (MotePool){.heap = &context->heap, .backend = context->backend};
    if (mote_table_is(table, MOTE_TRAIT_QUEUED)) {
        store->fifos.width = mote_item_header_words(store) + mote_item_layout(effect, table)->slot_count;
    }
    if (mote_table_is(table, MOTE_TRAIT_SIMULATED | MOTE_TRAIT_ASSET)) {
        pool->data_columns = table->layout.slot_count;
        pool->max_rows = mote_table_is_asset(table) ? MOTE_MAX_ROWS : table->capacity;
        pool->version = 1;
        store->scratch_column = pool->data_columns + mote_store_is_emitter(store);
        pool->column_count = mote_max(store->scratch_column, 1);
    }
    if (mote_table_is_asset(table)) {
        pool->backend = context->backend->host;
        const MoteTable *built = effect->assets[table - effect->tables].built;
        store->asset.own.table = built ? built : table;
    }
    if (table->kind == MOTE_TABLE_MESH) {
        store->asset.own_radius = mote_measure_mesh(table->data, table->capacity, table->capacity);
    }
}

// The private copies of an asset stay on the host, unless a program or a packing on a device may read them.
static void add_assets(MoteStore *stores, const MoteEffect *effect, const MoteStage *stage, MoteBackend *backend) {
    uint32_t mesh = stage->kind == MOTE_STAGE_RENDER ? effect->renderers[stage->renderer].mesh : MOTE_NONE;
    for (uint32_t i = 0; !mote_stage_runs_on_host(stage) && i <= stage->usage.tables.count; i++) {
        bool is_read = i < stage->usage.tables.count;
        uint32_t table = is_read ? stage->usage.tables.items[i] : mesh;
        if (table != MOTE_NONE && mote_table_is_asset(stores[table].table)) {
            stores[table].asset.is_read_by_elements |= is_read;
            stores[table].pool.backend = backend;
            stores[table].pool.mirrored = mote_is_device(backend);
        }
    }
}

static void add_sums(MoteStore *stores, const MoteEffect *effect, const MoteStage *stage) {
    for (uint32_t i = 0; i < stage->usage.scattered.count; i++) {
        MoteStore *grid = &stores[effect->columns[stage->usage.scattered.items[i]].table];
        grid->pool.data_columns = grid->pool.column_count = grid->scratch_column = 3 * grid->table->layout.slot_count;
    }
}

// Widens the stage scratch of the stage's table to fit, and marks the emitters that the stage emits into.
static void add_stage(MoteStore *stores, const MoteEffect *effect, const MoteStage *stage) {
    if (stage->table != MOTE_NONE && stage->kind != MOTE_STAGE_RENDER) {
        MoteStore *store = &stores[stage->table];
        uint32_t end = store->scratch_column + stage->usage.read_copy.count + stage->output_count;
        store->pool.column_count = mote_max(store->pool.column_count, end);
    }
    for (uint32_t site = 0; site < stage->event_count; site++) {
        MoteStore *child = &stores[stage->events[site].table];
        if (mote_store_is_emitter(child)) {
            child->emitter.receives_events = true;
            child->emitter.has_waiting_parent[effect->emitters[stage->emitter].local_space] |=
                child->table->emitter <= stage->emitter;
        }
    }
}

// Gives SourceLocation the Position of a record as the place of its parent.
static void match_place(const MoteLayout *source, MoteNameIndex record, uint32_t *slots) {
    const MoteVariable *position = mote_lookup_variable(record, "Position", (MoteType){MOTE_FLOAT, 3});
    const MoteVariable *place = position ? mote_find_variable(source, MOTE_WORLD_POSITION, position->type) : NULL;
    const MoteVariable *has_place = mote_find_variable(source, MOTE_HAS_WORLD_POSITION, (MoteType){MOTE_BOOL, 1});
    if (place && has_place) {
        slots[has_place->slot] = MOTE_ALWAYS_TRUE;
        for (uint32_t axis = 0; axis < 3; axis++) {
            slots[place->slot + axis] = position->slot + axis;
        }
    }
}

// `fields` has an entry for each table, which is filled in when the first emitter listens to that event.
static bool add_listeners(MoteStore *stores, const MoteEffect *effect, const MoteEmitter *emitter,
                          MoteNameIndex *fields, MoteArena *arena, MoteArena *scratch) {
    size_t slots = emitter->source.slot_count;
    uint32_t *source_slots = mote_arena_allocate(arena, emitter->listener_count * slots, sizeof *source_slots);
    for (uint32_t i = 0; source_slots && i < emitter->listener_count; i++) {
        uint32_t event = emitter->listeners[i].table;
        fields[event] =
            fields[event].items ? fields[event] : mote_index_variables(&stores[event].table->layout, scratch);
        if (!fields[event].items) {
            return false;
        }
        mote_match_slots(&emitter->source, fields[event], source_slots + i * slots);
        if (effect->version > 1) {
            match_place(&emitter->source, fields[event], source_slots + i * slots);
        }
        stores[event].has_listeners |= emitter->listeners[i].births > 0;
    }
    stores[emitter->table].emitter.source_slots = source_slots;
    return source_slots != NULL;
}

static bool add_all_listeners(MoteStore *stores, const MoteEffect *effect, const MoteContext *context,
                              MoteArena *arena) {
    MoteArena scratch = {.allocator = context->heap.uncounted};
    MoteNameIndex *fields = mote_arena_allocate(&scratch, effect->table_count, sizeof *fields);
    bool added = fields != NULL;
    for (uint32_t i = 0; added && i < effect->emitter_count; i++) {
        added = add_listeners(stores, effect, &effect->emitters[i], fields, arena, &scratch);
    }
    mote_arena_release(&scratch);
    return added;
}

static MoteEmitterStore describe_emitter(const MoteEffect *effect, const MoteEmitter *emitter, uint32_t first_rate) {
    const MoteStage *stages = &effect->stages[emitter->first_stage];
    const MoteLayout *attributes = &effect->tables[emitter->table].layout;
    const MoteVariable *age = mote_layout_find_builtin(attributes, "Age", (MoteType){MOTE_FLOAT, 1});
    const MoteVariable *lifetime = mote_layout_find_builtin(attributes, "Lifetime", (MoteType){MOTE_FLOAT, 1});
    return (MoteEmitterStore){
        .first_rate = first_rate,
        .rate_count = stages[MOTE_EMITTER_UPDATE].usage.rates.count,
        .age_slot = age ? age->slot : MOTE_NONE,
        .lifetime_slot = lifetime ? lifetime->slot : MOTE_NONE,
        .expires = effect->version > 1 && age && lifetime && stages[MOTE_PARTICLE_UPDATE].usage.kills,
        .keeps_newest = effect->version > 1 && emitter->replace_oldest,
        .guard = mote_find_guard(effect, &stages[MOTE_EMITTER_UPDATE]),
        .requests_births = stages[MOTE_EMITTER_UPDATE].usage.spawns,
        .receives_events = emitter->listener_count > 0,
    };
}

// The order of these loops matters, because each appends its columns to the pools: first the data, then the scatter
// sums, the stage scratch and the neighbour tables.
bool mote_stores_init(MoteStore *stores, const MoteEffect *effect, MoteContext *context, MoteMove *const *moves,
                      MoteArena *arena) {
    for (uint32_t i = 0; i < effect->table_count; i++) {
        init_store(&stores[i], effect, &effect->tables[i], context);
        stores[i].pool.moves = moves;
    }
    uint32_t first_rate = 0;
    for (const MoteEmitter *emitter = effect->emitters; emitter < effect->emitters + effect->emitter_count; emitter++) {
        stores[emitter->table].emitter = describe_emitter(effect, emitter, first_rate);
        first_rate += stores[emitter->table].emitter.rate_count;
    }
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        add_sums(stores, effect, &effect->stages[i]);
    }
    for (uint32_t i = 0; i < effect->stage_count; i++) {
        add_stage(stores, effect, &effect->stages[i]);
        add_assets(stores, effect, &effect->stages[i], context->backend);
    }
    for (uint32_t i = 0; i < effect->table_count; i++) {
        if (effect->tables[i].kind == MOTE_TABLE_NEIGHBORS) {
            MoteStore *indexed = &stores[effect->emitters[effect->tables[i].emitter].table];
            stores[i].first_column = indexed->pool.column_count;
            indexed->pool.column_count += NEIGHBOR_COLUMNS;
            indexed->emitter.has_neighbors = true;
        }
    }
    return add_all_listeners(stores, effect, context, arena);
}
