// What the host can read of an instance between steps.
#include "runtime/world/attributes.h"

void mote_rows_to_host(void *components, const uint32_t *words, size_t stride, size_t rows, MoteType type) {
    char *next = components;
    for (size_t row = 0; row < rows; row++) {
        for (uint32_t c = 0; c < type.width; c++, next += sizeof(uint32_t)) {
            uint32_t word = mote_word_to_host(words[c * stride + row], type.scalar);
            memcpy(next, &word, sizeof word);
        }
    }
}

MoteInstanceStatus mote_instance_status(const MoteWorld *world, MoteInstance instance) {
    const MoteSeat *seat = mote_world_seat(world, instance);
    if (!seat) {
        return (MoteInstanceStatus){0};
    }
    const MoteLane *lane = &seat->group->lanes[seat->lane];
    MoteInstanceStatus status = {.step = lane->step,
                                 .finished_step = lane->finished_step,
                                 .time = lane->time,
                                 .blend = 1,
                                 .stopped = mote_words(seat->group, MOTE_ENGINE_STOPPED)[seat->lane] != 0,
                                 .paused = lane->paused,
                                 .finished = lane->finished_step > 0,
                                 .faulted = lane->faulted,
                                 .seed = mote_words(seat->group, MOTE_ENGINE_SEED)[seat->lane]};
    if (bits_of(lane->fixed_step) != 0) {
        MoteFloatMode mode = mote_float_mode_enter();
        volatile float blend = (float)(lane->owed / lane->fixed_step); // So that it is done before the mode changes.
        mote_float_mode_leave(mode);
        status.blend = blend;
    }
    return status;
}

MotePose mote_instance_pose(const MoteWorld *world, MoteInstance instance) {
    const MoteSeat *seat = mote_world_seat(world, instance);
    MotePose pose = {0};
    const struct {
        float *values;
        uint32_t slot;
        uint32_t width;
    } members[] = {{pose.position, MOTE_ENGINE_POSITION, 3},
                   {pose.rotation, MOTE_ENGINE_ROTATION, 4},
                   {pose.scale, MOTE_ENGINE_SCALE, 3},
                   {pose.velocity, MOTE_ENGINE_VELOCITY, 3}};
    for (size_t i = 0; seat && i < sizeof members / sizeof *members; i++) {
        mote_rows_to_host(members[i].values, mote_words(seat->group, members[i].slot) + seat->lane,
                          seat->group->lane_capacity, 1, (MoteType){MOTE_FLOAT, members[i].width});
    }
    return pose;
}

MoteCounts mote_instance_counts(const MoteWorld *world, MoteInstance instance, uint32_t table) {
    const MoteSeat *seat = mote_world_seat(world, instance);
    if (!seat || table >= seat->group->effect->table_count) {
        return (MoteCounts){0};
    }
    const MoteStore *store = &seat->group->stores[table];
    const MotePart *part = &store->parts[seat->lane];
    uint32_t rows = mote_store_has_pool(store) ? store->pool.rows[seat->lane] : part->waiting.count;
    return (MoteCounts){.rows = rows, .born = part->born, .dropped = part->dropped};
}

static bool fail_room(const char *name, const char *owner, uint64_t needed, size_t size, MoteError *error) {
    return mote_fail(error, MOTE_ERROR_ARGUMENT, "'%s' of %s takes %llu bytes, and there is room for %zu", name, owner,
                     (unsigned long long)needed, size);
}

bool mote_instance_read_value(const MoteWorld *world, MoteInstance instance, uint32_t table, const char *name,
                              void *value, size_t size, MoteError *error) {
    const MoteSeat *seat = mote_world_need_seat(world, instance, error);
    if (!seat ||
        (table != MOTE_NONE && !mote_seat_need_store(seat, table, 1U << MOTE_TABLE_EMITTER, "an emitter", error))) {
        return false;
    }
    const MoteEffect *effect = seat->group->effect;
    const MoteEmitter *emitter = table == MOTE_NONE ? NULL : &effect->emitters[effect->tables[table].emitter];
    const char *owner = emitter ? effect->tables[table].name : "System";
    const MoteVariable *variable = mote_layout_find(emitter ? &emitter->values : &effect->system, name);
    if (!variable) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "%s has no value '%s'", owner, name);
    }
    if (size < variable->type.width * sizeof(uint32_t)) {
        return fail_room(name, owner, variable->type.width * sizeof(uint32_t), size, error);
    }
    uint32_t slot = (emitter ? emitter->values_slot : effect->system_slot) + variable->slot;
    mote_rows_to_host(value, mote_words(seat->group, slot) + seat->lane, seat->group->lane_capacity, 1, variable->type);
    return true;
}

// Attributes

static const MoteVariable *find_builtin(const MoteLayout *layout, MoteAttributeId id) {
    return mote_layout_find_builtin(layout, mote_attribute(id)->name, mote_attribute(id)->type);
}

bool mote_attribute_open(MoteAttributeView *view, const MoteStore *store, uint32_t lane, MoteAttributeId id,
                         MoteError *error) {
    const MoteVariable *stored = find_builtin(&store->table->layout, id);
    const MoteVariable *fixed = find_builtin(&store->table->fixed, id);
    *view = (MoteAttributeView){.stride = 1};
    if (!stored) {
        memcpy(view->at_birth, mote_attribute(id)->at_birth, sizeof view->at_birth);
        view->words = fixed ? store->table->fixed_values + fixed->slot : view->at_birth;
        return true;
    }
    MoteArea area = {stored->slot, stored->type.width, store->pool.starts[lane], store->pool.rows[lane]};
    bool opened = mote_window_open(&view->window, &store->pool, area, error);
    view->words = view->window.words;
    view->stride = view->window.stride;
    view->pitch = 1;
    return opened;
}

// A built-in attribute that is neither stored nor fixed, but can be told all the same; or NULL.
static const MoteAttribute *find_implied(const MoteTable *table, const char *name) {
    const MoteAttribute *attribute = table->kind == MOTE_TABLE_EMITTER ? mote_builtin_attribute(name) : NULL;
    if (attribute && attribute->id == MOTE_ATTRIBUTE_NORMALIZED_AGE) {
        bool has_age =
            find_builtin(&table->layout, MOTE_ATTRIBUTE_AGE) || find_builtin(&table->fixed, MOTE_ATTRIBUTE_AGE);
        bool has_lifetime = find_builtin(&table->layout, MOTE_ATTRIBUTE_LIFETIME);
        return has_age || !has_lifetime ? attribute : NULL;
    }
    return attribute && (attribute->always_known || attribute->id == MOTE_ATTRIBUTE_ALIVE) ? attribute : NULL;
}

bool mote_table_find_attribute(const MoteTable *table, const char *name, MoteType *type) {
    if (!table || !mote_table_is(table, MOTE_TRAIT_SIMULATED)) {
        return false;
    }
    const MoteVariable *variable = mote_layout_find(&table->layout, name);
    variable = variable ? variable : mote_layout_find(&table->fixed, name);
    const MoteAttribute *implied = variable ? NULL : find_implied(table, name);
    if (type && (variable || implied)) {
        *type = variable ? variable->type : implied->type;
    }
    return variable || implied;
}

static bool read_normalized_age(const MoteStore *store, uint32_t lane, char *values, MoteError *error) {
    MoteAttributeView age;
    MoteAttributeView lifetime = {0};
    bool opened = mote_attribute_open(&age, store, lane, MOTE_ATTRIBUTE_AGE, error) &&
                  mote_attribute_open(&lifetime, store, lane, MOTE_ATTRIBUTE_LIFETIME, error);
    for (uint32_t row = 0; opened && row < store->pool.rows[lane]; row++) {
        float value = mote_saturate(mote_attribute_at(&age, row, 0) / mote_attribute_at(&lifetime, row, 0));
        memcpy(values + row * sizeof value, &value, sizeof value);
    }
    mote_attribute_close(&age);
    mote_attribute_close(&lifetime);
    return opened;
}

static bool read_attribute(const MoteStore *store, uint32_t lane, const char *name, MoteType type, char *values,
                           MoteError *error) {
    const MoteTable *table = store->table;
    uint32_t rows = store->pool.rows[lane];
    const MoteVariable *stored = mote_layout_find(&table->layout, name);
    if (stored) {
        MoteWindow window;
        if (!mote_window_open(&window, &store->pool,
                              (MoteArea){stored->slot, type.width, store->pool.starts[lane], rows}, error)) {
            return false;
        }
        mote_rows_to_host(values, window.words, window.stride, rows, type);
        mote_window_close(&window);
        return true;
    }
    const MoteVariable *fixed = mote_layout_find(&table->fixed, name);
    uint32_t implied[4] = {UINT32_MAX}; // Whatever can be read is Alive.
    if (!fixed && mote_builtin_attribute(name)->id == MOTE_ATTRIBUTE_NORMALIZED_AGE) {
        return read_normalized_age(store, lane, values, error);
    }
    if (!fixed && type.scalar != MOTE_BOOL) {
        memcpy(implied, mote_builtin_attribute(name)->at_birth, sizeof implied);
    }
    for (size_t row = 0; row < rows; row++) {
        mote_rows_to_host(values + row * type.width * sizeof(uint32_t),
                          fixed ? table->fixed_values + fixed->slot : implied, 1, 1, type);
    }
    return true;
}

bool mote_instance_read(MoteWorld *world, MoteInstance instance, uint32_t table, const char *name, void *values,
                        size_t size, MoteError *error) {
    uint32_t kinds = 1U << MOTE_TABLE_EMITTER | 1U << MOTE_TABLE_GRID | 1U << MOTE_TABLE_TARGET;
    const MoteSeat *seat = mote_world_need_seat(world, instance, error);
    const MoteStore *store =
        seat ? mote_seat_need_store(seat, table, kinds, "an emitter, grid or target", error) : NULL;
    MoteType type;
    if (!store) {
        return false;
    }
    if (!mote_table_find_attribute(store->table, name, &type)) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "%s stores no '%s'", store->table->name, name);
    }
    uint64_t needed = (uint64_t)store->pool.rows[seat->lane] * type.width * sizeof(uint32_t);
    if (size < needed) {
        return fail_room(name, store->table->name, needed, size, error);
    }
    MoteFloatMode mode = mote_float_mode_enter();
    bool read = read_attribute(store, seat->lane, name, type, values, error);
    mote_float_mode_leave(mode);
    return read;
}
