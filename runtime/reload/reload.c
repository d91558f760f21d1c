// Puts a new effect under running instances. It builds a whole new group beside the old one, lane for lane, and only
// swaps them once nothing can fail.
#include "runtime/world/attributes.h"
#include "runtime/step/dispatch.h"
#include "runtime/snapshot/format.h"

typedef struct Reload {
    MoteGroup *old;
    MoteGroup *new;
    MoteArena arena;
    MoteError *error;
} Reload;

static void *allocate(Reload *reload, size_t count, size_t size) {
    void *memory = mote_arena_allocate(&reload->arena, count, size);
    if (!memory) {
        mote_fail_memory(reload->error);
    }
    return memory;
}

// As mote_match_slots; NULL on failure.
static uint32_t *match(Reload *reload, const MoteLayout *to, const MoteLayout *from) {
    uint32_t *slots = allocate(reload, to->slot_count, sizeof *slots);
    if (slots) {
        mote_match_slots(to, from, slots);
    }
    return slots;
}

// The old store that a new one carries on from, or NULL. Cells only fit a grid of the same size.
static const MoteStore *predecessor(const Reload *reload, const MoteTable *table) {
    for (const MoteStore *old = reload->old->stores; old < reload->old->stores + reload->old->effect->table_count;
         old++) {
        if (old->table->kind == table->kind && old->table->dimensions == table->dimensions &&
            strcmp(old->table->name, table->name) == 0) {
            return !mote_table_is_grid(table) || memcmp(old->table->size, table->size, sizeof table->size) == 0 ? old
                                                                                                                : NULL;
        }
    }
    return NULL;
}

// Instance words

static void copy_slot(const Reload *reload, uint32_t to, uint32_t from) {
    memcpy(mote_words(reload->new, to), mote_words(reload->old, from), reload->old->lane_count * sizeof(uint32_t));
}

static bool copy_lanes(const Reload *reload) {
    const MoteGroup *old = reload->old;
    if (!mote_group_reserve_lanes(reload->new, old->lane_count, reload->error)) {
        return false;
    }
    for (uint32_t lane = 0; lane < old->lane_count; lane++) {
        mote_group_add_lane(reload->new);
        reload->new->lanes[lane] = old->lanes[lane];
        reload->new->extras[lane] = old->extras[lane];
        reload->new->extras[lane].fault_stage = MOTE_STAGE_SYSTEM_SPAWN; // The stage that faulted is gone.
    }
    for (uint32_t slot = 0; slot < MOTE_ENGINE_COUNT; slot++) {
        copy_slot(reload, slot, slot);
    }
    return true;
}

// A parameter that still has its old default takes the new one, so that editing a default shows.
static void copy_parameter(const Reload *reload, const MoteVariable *to, const MoteVariable *from) {
    const MoteEffect *old = reload->old->effect;
    for (uint32_t lane = 0; lane < reload->old->lane_count; lane++) {
        bool is_default = true;
        for (uint32_t slot = from->slot; slot < from->slot + from->type.width; slot++) {
            is_default &= mote_words(reload->old, old->user_slot + slot)[lane] == old->user_defaults[slot];
        }
        for (uint32_t c = 0; !is_default && c < to->type.width; c++) {
            mote_words(reload->new, reload->new->effect->user_slot + to->slot + c)[lane] =
                mote_words(reload->old, old->user_slot + from->slot + c)[lane];
        }
    }
}

static void copy_parameters(const Reload *reload) {
    const MoteLayout *user = &reload->new->effect->user;
    for (const MoteVariable *to = user->variables; to < user->variables + user->variable_count; to++) {
        const MoteVariable *from = mote_layout_find(&reload->old->effect->user, to->name);
        if (from && mote_type_equal(from->type, to->type)) {
            copy_parameter(reload, to, from);
        }
    }
}

// Gives new System or Emitter values what they would have begun with, in instances that are past their first step.
static bool run_spawn_stage(const Reload *reload, const MoteStage *stage) {
    MoteGroup *group = reload->new;
    MoteRange *ranges = group->world->scratch.ranges;
    uint32_t count = 0;
    for (uint32_t lane = 0; lane < group->lane_count; lane++) {
        ranges[count] = (MoteRange){.instance = lane, .passes_left = group->world->loop_pass_limit};
        count += group->lanes[lane].step > 0 && !group->lanes[lane].faulted;
        mote_lane_show_counts(group, lane);
    }
    MoteDispatch dispatch = mote_dispatch_for(group, stage, ranges, count);
    if (count > 0 && !mote_dispatch_on_host(group, &dispatch, NULL, reload->error)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (ranges[i].fault) {
            return mote_fail(reload->error, MOTE_ERROR_LIMIT, "%s of the new effect passes the limit of loop passes",
                             stage->name);
        }
    }
    return true;
}

static bool carry_values(Reload *reload, const MoteStage *spawn, const MoteLayout *to, uint32_t to_slot,
                         const MoteLayout *from, uint32_t from_slot) {
    const uint32_t *slots = run_spawn_stage(reload, spawn) ? match(reload, to, from) : NULL;
    for (uint32_t slot = 0; slots && slot < to->slot_count; slot++) {
        if (slots[slot] != MOTE_NONE) {
            copy_slot(reload, to_slot + slot, from_slot + slots[slot]);
        }
    }
    return slots != NULL;
}

// Remainders go to the spawn_rate in the same place among the emitter's.
static void copy_remainders(const Reload *reload, const MoteStore *to, const MoteStore *from) {
    uint32_t count =
        mote_min(mote_emitter_stage(reload->new->effect, to->table->emitter, MOTE_EMITTER_UPDATE)->usage.rates.count,
                 mote_emitter_stage(reload->old->effect, from->table->emitter, MOTE_EMITTER_UPDATE)->usage.rates.count);
    for (size_t lane = 0; lane < reload->old->lane_count; lane++) {
        memcpy(reload->new->remainders + lane * reload->new->rate_count + to->first_rate,
               reload->old->remainders + lane * reload->old->rate_count + from->first_rate, count * sizeof(double));
    }
}

static bool carry_emitter(Reload *reload, uint32_t index) {
    static const MoteEmitter none;
    const MoteEffect *effect = reload->new->effect;
    const MoteEmitter *emitter = &effect->emitters[index];
    const MoteStore *from = predecessor(reload, &effect->tables[emitter->table]);
    const MoteEmitter *old = from ? &reload->old->effect->emitters[from->table->emitter] : &none;
    if (from) {
        copy_remainders(reload, &reload->new->stores[emitter->table], from);
    }
    return carry_values(reload, mote_emitter_stage(effect, index, MOTE_EMITTER_SPAWN), &emitter->values,
                        emitter->values_slot, &old->values, old->values_slot);
}

// Rows

// Where a column's rows come from: a column of the old table, or else one word for all.
typedef struct Origin {
    uint32_t column;
    uint32_t word;
} Origin;

static const MoteVariable *find_like(const MoteLayout *layout, const char *name, MoteType type) {
    const MoteVariable *found = mote_layout_find(layout, name);
    return found && mote_type_equal(found->type, type) ? found : NULL;
}

// A new Initial.X or Previous.X begins as X, and a new built-in attribute as it is at birth.
static Origin find_origin(const MoteTable *old, const char *name, MoteType type, uint32_t component) {
    const MoteVariable *stored = find_like(&old->layout, name, type);
    const MoteVariable *fixed = find_like(&old->fixed, name, type);
    if (stored || fixed) {
        return stored ? (Origin){stored->slot + component, 0}
                      : (Origin){MOTE_NONE, old->fixed_values[fixed->slot + component]};
    }
    if (old->kind != MOTE_TABLE_EMITTER) {
        return (Origin){MOTE_NONE, 0};
    }
    static const char *const prefixes[] = {"Initial.", "Previous.", MOTE_BUILTIN_PREFIX};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
        size_t length = strlen(prefixes[i]);
        if (strncmp(name, prefixes[i], length) == 0) {
            return find_origin(old, name + length, type, component);
        }
    }
    const MoteAttribute *builtin = mote_builtin_attribute(name);
    bool has_default = builtin && mote_type_equal(builtin->type, type);
    return (Origin){MOTE_NONE, has_default ? bits_of(builtin->at_birth[component]) : 0};
}

static Origin *find_origins(Reload *reload, const MoteStore *to, const MoteStore *from) {
    Origin *origins = allocate(reload, to->pool.kept_columns, sizeof *origins);
    const MoteLayout *layout = &to->table->layout;
    for (uint32_t column = 0; origins && column < to->pool.kept_columns; column++) {
        const MoteVariable *variable =
            from && column < layout->slot_count ? mote_layout_variable_at(layout, column) : NULL;
        origins[column] = variable ? find_origin(from->table, variable->name, variable->type, column - variable->slot)
                                   : (Origin){MOTE_NONE, 0};
    }
    if (origins && from && to->table->kind == MOTE_TABLE_EMITTER) {
        origins[reload->new->effect->emitters[to->table->emitter].id_slot].column =
            reload->old->effect->emitters[from->table->emitter].id_slot;
    }
    return origins;
}

// The host's replacement of an asset stays if the new effect wants no column that it lacks.
static bool keeps_asset(const MoteStore *to, const MoteStore *from, const Origin *origins, uint32_t lane) {
    bool keeps = from && mote_asset_is_replaced(from, lane);
    for (uint32_t column = 0; keeps && column < to->pool.kept_columns; column++) {
        keeps = origins[column].column != MOTE_NONE;
    }
    return keeps;
}

static uint32_t rows_kept(const Reload *reload, const MoteStore *to, const MoteStore *from, const Origin *origins,
                          uint32_t lane) {
    if (mote_table_is_asset(to->table)) {
        return keeps_asset(to, from, origins, lane) ? from->pool.rows[lane] : 0;
    }
    if (mote_table_is_grid(to->table)) {
        return reload->old->lanes[lane].faulted ? 0 : to->table->capacity;
    }
    return from ? mote_min(from->pool.rows[lane], to->table->capacity) : 0;
}

static void copy_asset_size(const Reload *reload, uint32_t table, const MoteStore *from, uint32_t lane) {
    uint32_t first = mote_info_slot(reload->old->effect, (uint32_t)(from - reload->old->stores), MOTE_INFO_SIZE_X);
    uint32_t size[3];
    for (uint32_t axis = 0; axis < 3; axis++) {
        size[axis] = mote_words(reload->old, first + axis)[lane];
    }
    mote_lane_set_asset_size(reload->new, lane, table, size);
}

// Where a smaller capacity cannot keep all particles, it keeps the youngest.
static void fill_rows(const Reload *reload, uint32_t table, const MoteStore *from, const Origin *origins,
                      uint32_t lane) {
    const MotePool *pool = &reload->new->stores[table].pool;
    uint32_t rows = pool->rows[lane];
    for (uint32_t column = 0; column < pool->kept_columns; column++) {
        uint32_t *words = mote_window_at(&reload->new->windows[table], column, pool->starts[lane]);
        if (from && origins[column].column != MOTE_NONE) {
            uint32_t first = from->pool.starts[lane] + from->pool.rows[lane] - rows;
            memcpy(words,
                   mote_window_at(&reload->old->windows[from - reload->old->stores], origins[column].column, first),
                   rows * sizeof *words);
        } else {
            for (uint32_t row = 0; row < rows; row++) {
                words[row] = origins[column].word;
            }
        }
    }
}

static bool carry_rows(Reload *reload, uint32_t table, const MoteStore *from) {
    MoteStore *to = &reload->new->stores[table];
    MotePool *pool = &to->pool;
    uint32_t lane_count = reload->old->lane_count;
    const Origin *origins = find_origins(reload, to, from);
    uint64_t rooms = 0;
    for (uint32_t lane = 0; origins && lane < lane_count; lane++) {
        uint32_t rows = rows_kept(reload, to, from, origins, lane);
        rooms += rows > 0 ? mote_pool_room_for(pool, rows) : 0;
    }
    if (!origins || !mote_pool_reserve_all(pool, lane_count, rooms, reload->error) ||
        !mote_window_open_blank(&reload->new->windows[table], pool,
                                (MoteArea){0, pool->kept_columns, pool->end, (uint32_t)rooms}, reload->error)) {
        return false;
    }
    for (uint32_t lane = 0; lane < lane_count; lane++) {
        uint32_t rows = rows_kept(reload, to, from, origins, lane);
        if (mote_table_is_asset(to->table) && keeps_asset(to, from, origins, lane)) {
            copy_asset_size(reload, table, from, lane);
        }
        if (rows > 0) {
            mote_pool_place(pool, lane, rows);
            pool->rows[lane] = rows;
            fill_rows(reload, table, from, origins, lane);
        }
    }
    return mote_window_store(&reload->new->windows[table], reload->error);
}

// Counts and queues

static bool carry_waiting(const Reload *reload, MoteStore *to, const MoteStore *from, const uint32_t *fields,
                          uint32_t lane) {
    uint32_t lead = to->table->kind == MOTE_TABLE_EMITTER ? MOTE_EVENT_SOURCE : 0;
    MoteChain rest = from->parts[lane].waiting;
    uint32_t count = mote_min(rest.count, to->table->capacity);
    if (!mote_queue_reserve(&to->queue, &reload->new->world->heap, count, reload->error)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t *old = mote_queue_next(&from->queue, &rest);
        uint32_t *item = mote_queue_push(&to->queue, &to->parts[lane].waiting);
        for (uint32_t word = 0; word < to->queue.width; word++) {
            uint32_t field = word < lead ? 0 : fields[word - lead];
            item[word] = word < lead ? old[word] : field == MOTE_NONE ? 0 : old[lead + field];
        }
    }
    to->parts[lane].dropped += lead == 0 ? rest.count : 0;
    return true;
}

static bool carry_parts(Reload *reload, MoteStore *to, const MoteStore *from) {
    MoteGroup *group = reload->new;
    bool has_stages = mote_table_is(to->table, MOTE_TRAIT_SIMULATED);
    for (uint32_t lane = 0; !from && has_stages && lane < group->lane_count; lane++) {
        to->parts[lane].finished =
            to->table->kind == MOTE_TABLE_EMITTER && mote_words(group, MOTE_ENGINE_STOPPED)[lane];
        to->parts[lane].fresh = group->lanes[lane].step > 0;
        group->lanes[lane].has_fresh |= to->parts[lane].fresh;
    }
    if (!from) {
        return true;
    }
    const uint32_t *fields =
        match(reload, mote_item_layout(group->effect, to->table), mote_item_layout(reload->old->effect, from->table));
    for (uint32_t lane = 0; fields && lane < group->lane_count; lane++) {
        to->parts[lane] = from->parts[lane];
        to->parts[lane].waiting = (MoteChain){0};
        to->is_fed |= to->parts[lane].waiting_births > 0;
        if (!carry_waiting(reload, to, from, fields, lane)) {
            return false;
        }
    }
    return fields != NULL;
}

// The whole

static bool carry_over(Reload *reload) {
    const MoteEffect *effect = reload->new->effect;
    const MoteEffect *old = reload->old->effect;
    if (!copy_lanes(reload) || !mote_group_open_windows(reload->old, MOTE_NONE, reload->error)) {
        return false;
    }
    copy_parameters(reload);
    for (uint32_t table = 0; table < effect->table_count; table++) {
        MoteStore *to = &reload->new->stores[table];
        const MoteStore *from = predecessor(reload, to->table);
        if ((mote_table_is(to->table, MOTE_TRAIT_SAVED) && !carry_parts(reload, to, from)) ||
            (mote_store_has_pool(to) && !carry_rows(reload, table, from))) {
            return false;
        }
    }
    bool carried = carry_values(reload, &effect->stages[MOTE_STAGE_SYSTEM_SPAWN], &effect->system, effect->system_slot,
                                &old->system, old->system_slot);
    for (uint32_t i = 0; carried && i < effect->emitter_count; i++) {
        carried = carry_emitter(reload, i);
    }
    return carried;
}

static bool reload_group(MoteWorld *world, MoteGroup **link, const MoteEffect *replacement, MoteError *error) {
    Reload reload = {*link, mote_group_create(world, replacement, error), {.allocator = world->heap.uncounted}, error};
    if (!reload.new) {
        return false;
    }
    bool carried = carry_over(&reload);
    mote_group_close_windows(reload.old);
    mote_group_close_windows(reload.new);
    mote_arena_release(&reload.arena);
    if (carried) {
        for (uint32_t lane = 0; lane < reload.new->lane_count; lane++) {
            MoteSeat *seat = &world->seats[reload.new->lanes[lane].index];
            seat->group = reload.new;
            seat->batches = (MoteChain){0}; // They name the old effect's tables.
        }
        reload.new->next = reload.old->next;
        *link = reload.new;
    }
    mote_group_destroy(carried ? reload.old : reload.new);
    return carried;
}

bool mote_world_reload(MoteWorld *world, const MoteEffect *effect, const MoteEffect *replacement, MoteError *error) {
    MoteGroup **link = mote_world_find_group(world, effect);
    if (!*link) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the effect to be replaced is not in this world");
    }
    if (!replacement || *mote_world_find_group(world, replacement)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the replacement is %s",
                         replacement ? "already in this world" : "NULL");
    }
    MoteFloatMode mode = mote_float_mode_enter();
    bool reloaded = reload_group(world, link, replacement, error);
    mote_float_mode_leave(mode);
    return reloaded;
}
