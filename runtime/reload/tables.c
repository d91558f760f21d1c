// Migrates the rows, counts and pending events of each table to the new effect.
#include "runtime/reload/tables.h"

#include "runtime/storage/bindings.h"
#include "runtime/storage/private_copy.h"
#include "vm/builtins.h"
#include "vm/fixed_columns.h"

// Rows

// Where a new column's rows come from: a column of the old table or, if `column` is MOTE_NONE, `word` for every row.
typedef struct ColumnSource {
    uint32_t column;
    uint32_t word;
} ColumnSource;

// The variables of an old table.
typedef struct OldTable {
    const MoteTable *table;
    MoteNameIndex stored;
    MoteNameIndex fixed;
} OldTable;

// A new Initial.X or Previous.X begins as X, and a new built-in attribute with its value at birth.
static ColumnSource find_source(const OldTable *old, const char *name, MoteType type, uint32_t component) {
    const MoteVariable *stored = mote_lookup_variable(old->stored, name, type);
    const MoteVariable *fixed = mote_lookup_variable(old->fixed, name, type);
    if (stored || fixed) {
        return stored ? (ColumnSource){stored->slot + component, 0}
                      : (ColumnSource){MOTE_NONE, old->table->fixed_values[fixed->slot + component]};
    }
    if (old->table->kind != MOTE_TABLE_EMITTER) {
        return (ColumnSource){MOTE_NONE, 0};
    }
    static const char *const prefixes[] = {"Initial.", "Previous.", MOTE_BUILTIN_PREFIX};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
        size_t length = strlen(prefixes[i]);
        if (strncmp(name, prefixes[i], length) == 0) {
            return find_source(old, name + length, type, component);
        }
    }
    const MoteAttribute *builtin = mote_builtin_attribute(name);
    bool has_default = builtin && mote_type_equal(builtin->type, type);
    return (ColumnSource){MOTE_NONE, has_default ? bits_of(builtin->at_birth[component]) : 0};
}

// Returns a source for each data column of the new table, or NULL if there is no memory. `from` may be NULL.
static ColumnSource *find_sources(MoteReload *reload, const MoteStore *to, const MoteStore *from) {
    OldTable old = {0};
    if (from) {
        old = (OldTable){from->table, mote_index_variables(&from->table->layout, &reload->arena),
                         mote_index_variables(&from->table->fixed, &reload->arena)};
        if (!old.stored.items || !old.fixed.items) {
            return NULL;
        }
    }
    ColumnSource *sources = mote_arena_allocate(&reload->arena, to->pool.data_columns, sizeof *sources);
    const MoteLayout *layout = &to->table->layout;
    for (uint32_t column = 0; sources && column < to->pool.data_columns; column++) {
        sources[column] = (ColumnSource){MOTE_NONE, 0};
        if (from && column < layout->slot_count) {
            const MoteVariable *variable = mote_layout_variable_at(layout, column);
            sources[column] = find_source(&old, variable->name, variable->type, column - variable->slot);
            sources[column].word |= mote_default_word(to->table->kind, column);
        }
    }
    if (sources && from && mote_store_is_emitter(to)) {
        sources[reload->new->effect->emitters[to->table->emitter].id_slot].column =
            reload->old->effect->emitters[from->table->emitter].id_slot;
    }
    return sources;
}

// The host's replacement for an asset is kept if it has every column that the new effect needs. Those that a mesh
// lacks are filled in as by mote_instance_set_asset.
static bool keeps_asset(const MoteStore *to, const MoteStore *from, const ColumnSource *sources, uint32_t instance) {
    bool keeps = from && mote_asset_is_replaced(from, instance);
    for (uint32_t column = 0; keeps && to->table->kind != MOTE_TABLE_MESH && column < to->pool.data_columns; column++) {
        keeps = sources[column].column != MOTE_NONE;
    }
    return keeps;
}

// Returns the number of rows that an instance needs in its own span of the new table.
static uint32_t rows_kept(const MoteReload *reload, const MoteStore *to, const MoteStore *from,
                          const ColumnSource *sources, uint32_t instance) {
    uint32_t old_rows = from ? from->pool.rows[instance] : 0;
    if (mote_table_is_asset(to->table)) {
        return keeps_asset(to, from, sources, instance) ? old_rows : 0;
    }
    if (mote_table_is_grid(to->table)) {
        return reload->old->states[instance].faulted ? 0 : to->table->capacity;
    }
    return mote_min(old_rows, to->table->capacity);
}

// Fills in an instance's rows of a new table. If a smaller capacity cannot hold all particles, the youngest are kept.
static void fill_rows(const MoteReload *reload, uint32_t table, const MoteStore *from, const ColumnSource *sources,
                      uint32_t instance) {
    const MotePool *pool = &reload->new->stores[table].pool;
    const MoteTable *own = &reload->new->effect->tables[table];
    uint32_t rows = pool->rows[instance];
    for (uint32_t column = 0; column < pool->data_columns; column++) {
        uint32_t *words = mote_mapping_at(&reload->new->mappings[table], column, pool->starts[instance]);
        if (from && sources[column].column != MOTE_NONE) {
            uint32_t first = from->pool.starts[instance] + from->pool.rows[instance] - rows;
            memcpy(words,
                   mote_mapping_at(&reload->old->mappings[from - reload->old->stores], sources[column].column, first),
                   rows * sizeof *words);
        } else if (own->kind == MOTE_TABLE_MESH && rows == own->capacity) {
            memcpy(words, own->data + (size_t)column * rows, rows * sizeof *words);
        } else {
            for (uint32_t row = 0; row < rows; row++) {
                words[row] = sources[column].word;
            }
        }
    }
}

static bool migrate_rows(MoteReload *reload, uint32_t table, const MoteStore *from) {
    MoteStore *to = &reload->new->stores[table];
    MotePool *pool = &to->pool;
    uint32_t count = reload->old->count;
    const ColumnSource *sources = find_sources(reload, to, from);
    if (!sources) {
        return mote_fail_memory(reload->error);
    }
    uint64_t total_capacity = 0;
    for (uint32_t instance = 0; instance < count; instance++) {
        uint32_t rows = rows_kept(reload, to, from, sources, instance);
        total_capacity += rows > 0 ? mote_pool_capacity_for(pool, rows) : 0;
    }
    if (!mote_pool_reserve_all(pool, count, total_capacity, reload->error) ||
        !mote_map_for_write(&reload->new->mappings[table], pool,
                            (MoteRegion){0, pool->data_columns, pool->end, (uint32_t)total_capacity}, reload->error)) {
        return false;
    }
    for (uint32_t instance = 0; instance < count; instance++) {
        uint32_t rows = rows_kept(reload, to, from, sources, instance);
        if (mote_table_is_asset(to->table) && keeps_asset(to, from, sources, instance)) {
            uint32_t first =
                mote_info_slot(reload->old->effect, (uint32_t)(from - reload->old->stores), MOTE_INFO_SIZE_X);
            uint32_t size[3];
            mote_get_words(reload->old, instance, first, 3, size);
            mote_bind_copy(to, instance, size);
        }
        if (rows > 0) {
            mote_pool_assign(pool, instance, rows);
            pool->rows[instance] = rows;
            fill_rows(reload, table, from, sources, instance);
        }
        if (!mote_copy_reserve_hierarchy(to, instance, rows, reload->error)) {
            return false;
        }
        mote_copy_build_hierarchy(to, instance);
    }
    return mote_mapping_flush(&reload->new->mappings[table], reload->error);
}

// An instance keeps its own binding if the asset still fits.
static bool migrate_bindings(const MoteReload *reload, MoteStore *to, const MoteStore *from) {
    for (uint32_t instance = 0; instance < reload->new->count; instance++) {
        MoteBinding binding = from->asset.bindings[instance];
        MoteHeldAsset *held = binding.source ? binding.source->held : NULL;
        if (!binding.is_pinned || !binding.source || (held && !mote_asset_check_fit(held->asset, to->table, NULL))) {
            continue;
        }
        MoteAssetSource *source = held ? mote_store_require_source(to, held, reload->error) : &to->asset.own;
        if (!source) {
            return false;
        }
        mote_bind_source(to, instance, source);
    }
    return true;
}

// Counts and FIFOs

// Copies an instance's pending FIFO items, up to the new capacity. `fields` gives the old slot for each new one.
// Records that do not fit are counted as dropped; an emitter's events stay counted in `pending_births`.
static bool migrate_pending(const MoteReload *reload, MoteStore *to, const MoteStore *from, const uint32_t *fields,
                            uint32_t instance) {
    uint32_t header = mote_item_header_words(to);
    MoteFifo rest = from->states[instance].pending;
    uint32_t count = mote_min(rest.count, to->table->capacity);
    if (!mote_fifo_reserve(&to->fifos, &reload->new->context->heap, count, reload->error)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *old = mote_fifo_next(&from->fifos, &rest);
        uint32_t *item = mote_fifo_push(&to->fifos, &to->states[instance].pending);
        for (uint32_t word = 0; word < to->fifos.width; word++) {
            uint32_t field = word < header ? 0 : fields[word - header];
            item[word] = word < header ? old[word] : field == MOTE_NONE ? 0 : old[header + field];
        }
    }
    to->states[instance].dropped += header == 0 ? rest.count : 0;
    return true;
}

// Sets up a table that the old effect lacks. A new emitter of a stopped instance begins finished.
static void mark_new(MoteBatch *batch, MoteStore *store) {
    for (uint32_t instance = 0; instance < batch->count; instance++) {
        if (mote_store_is_emitter(store)) {
            store->states[instance].emitter.finished = mote_batch_column(batch, MOTE_ENGINE_STOPPED)[instance];
        }
        store->states[instance].is_new = batch->states[instance].clock.step > 0;
        batch->states[instance].has_new_tables |= store->states[instance].is_new;
    }
}

static bool migrate_states(MoteReload *reload, MoteStore *to, const MoteStore *from) {
    MoteBatch *batch = reload->new;
    const uint32_t *fields = mote_reload_match_slots(reload, mote_item_layout(batch->effect, to->table),
                                                     mote_item_layout(reload->old->effect, from->table));
    for (uint32_t instance = 0; fields && instance < batch->count; instance++) {
        to->states[instance] = from->states[instance];
        to->states[instance].pending = (MoteFifo){0};
        if (mote_store_is_emitter(to) && to->states[instance].emitter.pending_births > 0) {
            to->emitter.receives_events = true;
        }
        if (!migrate_pending(reload, to, from, fields, instance)) {
            return false;
        }
    }
    return fields != NULL;
}

bool mote_reload_tables(MoteReload *reload) {
    bool migrated = true;
    for (uint32_t table = 0; migrated && table < reload->new->effect->table_count; table++) {
        MoteStore *to = &reload->new->stores[table];
        const MoteStore *from = reload->old_stores[table];
        if (mote_table_is(to->table, MOTE_TRAIT_FOLLOWS)) {
            continue;
        }
        if (!from && mote_table_is(to->table, MOTE_TRAIT_SIMULATED)) {
            mark_new(reload->new, to);
        }
        migrated = (!from || !mote_table_is(to->table, MOTE_TRAIT_SAVED) || migrate_states(reload, to, from)) &&
                   (!mote_store_has_pool(to) || migrate_rows(reload, table, from)) &&
                   (!from || !mote_table_is_asset(to->table) || migrate_bindings(reload, to, from));
    }
    return migrated;
}
