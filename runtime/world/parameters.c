// The host's values: parameters, arrays and replaced assets.
#include "runtime/world/world.h"
#include "vm/mesh.h"

// Assets

static bool is_effects_own(const MoteTable *table, const uint32_t size[3], const void *rows) {
    if (memcmp(size, table->size, sizeof table->size) != 0) {
        return false;
    }
    const MoteLayout *layout = &table->layout;
    size_t given = table->kind == MOTE_TABLE_MESH ? mote_mesh_columns()[MOTE_MESH_SHARE].slot : layout->slot_count;
    for (size_t row = 0; row < table->capacity; row++) {
        for (size_t slot = 0; slot < given; slot++) {
            uint32_t word = mote_word_from_host(rows, row * layout->slot_count + slot, layout->scalars[slot]);
            if (word != table->data[slot * table->capacity + row]) {
                return false;
            }
        }
    }
    return true;
}

static bool write_rows(const MoteStore *store, uint32_t lane, const void *rows, MoteError *error) {
    const MoteLayout *layout = &store->table->layout;
    MoteArea area = mote_pool_area(&store->pool, lane);
    MoteWindow window;
    if (!mote_window_open_blank(&window, &store->pool, area, error)) {
        return false;
    }
    for (uint32_t slot = 0; area.row_count > 0 && slot < layout->slot_count; slot++) {
        uint32_t *column = mote_window_at(&window, slot, area.first_row);
        for (size_t row = 0; row < area.row_count; row++) {
            column[row] = mote_word_from_host(rows, row * layout->slot_count + slot, layout->scalars[slot]);
        }
    }
    if (store->table->kind == MOTE_TABLE_MESH && area.row_count > 0) {
        mote_mesh_complete(mote_window_at(&window, 0, area.first_row), area.row_count, window.stride);
    }
    bool stored = mote_window_store(&window, error);
    mote_window_close(&window);
    return stored;
}

// Data that equals the effect's own shares its rows again, so that equal states have equal hashes.
static bool replace_asset(const MoteSeat *seat, uint32_t table, const uint32_t size[3], const void *rows,
                          MoteError *error) {
    MoteStore *store = &seat->group->stores[table];
    bool is_own = !size || is_effects_own(store->table, size, rows);
    uint32_t count = is_own ? 0 : size[0] * size[1] * size[2];
    MoteFloatMode mode = mote_float_mode_enter();
    bool replaced = mote_pool_reserve(&store->pool, seat->lane, count, error);
    if (replaced) {
        mote_pool_place(&store->pool, seat->lane, count);
        mote_lane_set_asset_size(seat->group, seat->lane, table, is_own ? store->table->size : size);
        replaced = is_own || write_rows(store, seat->lane, rows, error);
    }
    mote_float_mode_leave(mode);
    return replaced;
}

bool mote_asset_check_size(const MoteTable *table, const uint32_t size[3], MoteError *error) {
    uint64_t rows = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        if (axis < table->dimensions ? size[axis] == 0 && table->dimensions > 1 : size[axis] != 1) {
            return mote_fail(error, MOTE_ERROR_ARGUMENT,
                             "'%s' cannot have the size %u x %u x %u: it has %u dimensions, and needs 1 past them%s",
                             table->name, size[0], size[1], size[2], table->dimensions,
                             table->dimensions > 1 ? " and at least 1 in each" : "");
        }
        rows *= size[axis];
        if (rows > MOTE_MAX_ROWS) {
            return mote_fail(error, MOTE_ERROR_LIMIT, "'%s' would pass the limit of %d rows", table->name,
                             MOTE_MAX_ROWS);
        }
    }
    return true;
}

bool mote_instance_set_asset(MoteWorld *world, MoteInstance instance, uint32_t table, const uint32_t size[3],
                             const void *rows, MoteError *error) {
    uint32_t kinds =
        1U << MOTE_TABLE_TEXTURE | 1U << MOTE_TABLE_FIELD | 1U << MOTE_TABLE_MESH | 1U << MOTE_TABLE_POINTS;
    const MoteSeat *seat = mote_world_need_seat(world, instance, error);
    const MoteStore *store =
        seat ? mote_seat_need_store(seat, table, kinds, "a texture, field, mesh or point cloud", error) : NULL;
    if (!store || (size && !mote_asset_check_size(store->table, size, error))) {
        return false;
    }
    if (size && size[0] > 0 && !rows) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the rows for '%s' are NULL", store->table->name);
    }
    return replace_asset(seat, table, size, rows, error);
}

// Parameters

static bool check_components(const MoteParameter *parameter, MoteScalar scalar, size_t count, MoteError *error) {
    const char *type = mote_type_name(parameter->type);
    const char *brackets = parameter->is_array ? "[]" : "";
    uint32_t width = parameter->type.width;
    if (scalar != parameter->type.scalar) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "User.%s has the type %s%s, so its components must be %s",
                         parameter->name, type, brackets, mote_type_name((MoteType){parameter->type.scalar, 1}));
    }
    if (parameter->is_array ? count % width != 0 : count != width) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "User.%s has the type %s%s, and takes %s%u components, not %zu",
                         parameter->name, type, brackets, parameter->is_array ? "a multiple of " : "", width, count);
    }
    return count / width <= MOTE_MAX_ROWS ||
           mote_fail(error, MOTE_ERROR_LIMIT, "User.%s would pass the limit of %d elements", parameter->name,
                     MOTE_MAX_ROWS);
}

bool mote_instance_set_parameter(MoteWorld *world, MoteInstance instance, uint32_t parameter, MoteScalar scalar,
                                 const void *components, size_t count, MoteError *error) {
    const MoteSeat *seat = mote_world_need_seat(world, instance, error);
    if (!seat) {
        return false;
    }
    const MoteEffect *effect = seat->group->effect;
    const MoteParameter *found = mote_effect_parameter(effect, parameter);
    if (!found) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the effect has no parameter %u; it has %u", parameter,
                         effect->parameter_count);
    }
    if (!check_components(found, scalar, count, error)) {
        return false;
    }
    if (!components && count > 0) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the components for User.%s are NULL", found->name);
    }
    if (found->is_array) {
        const uint32_t size[3] = {(uint32_t)(count / found->type.width), 1, 1};
        return replace_asset(seat, found->slot, size, components, error);
    }
    for (uint32_t i = 0; i < count; i++) {
        mote_words(seat->group, effect->user_slot + found->slot + i)[seat->lane] =
            mote_word_from_host(components, i, scalar);
    }
    return true;
}

bool mote_instance_set_named(MoteWorld *world, MoteInstance instance, const char *name, MoteScalar scalar,
                             const void *components, size_t count, MoteError *error) {
    const MoteSeat *seat = mote_world_need_seat(world, instance, error);
    if (!seat) {
        return false;
    }
    uint32_t parameter = mote_effect_find_parameter(seat->group->effect, name);
    return parameter == MOTE_NONE
               ? mote_fail(error, MOTE_ERROR_ARGUMENT, "the effect has no parameter '%s'", name)
               : mote_instance_set_parameter(world, instance, parameter, scalar, components, count, error);
}

static bool set_one(MoteWorld *world, MoteInstance instance, uint32_t parameter, MoteScalar scalar, uint32_t word) {
    const MoteEffect *effect = mote_instance_effect(world, instance);
    const MoteParameter *found = effect ? mote_effect_parameter(effect, parameter) : NULL;
    return found && !found->is_array && mote_instance_set_parameter(world, instance, parameter, scalar, &word, 1, NULL);
}

bool mote_instance_set_float(MoteWorld *world, MoteInstance instance, uint32_t parameter, float value) {
    return set_one(world, instance, parameter, MOTE_FLOAT, bits_of(value));
}

bool mote_instance_set_int(MoteWorld *world, MoteInstance instance, uint32_t parameter, int32_t value) {
    return set_one(world, instance, parameter, MOTE_INT, (uint32_t)value);
}

bool mote_instance_set_bool(MoteWorld *world, MoteInstance instance, uint32_t parameter, bool value) {
    return set_one(world, instance, parameter, MOTE_BOOL, value);
}

size_t mote_instance_get_parameter(const MoteWorld *world, MoteInstance instance, uint32_t parameter, void *components,
                                   size_t capacity) {
    const MoteSeat *seat = mote_world_seat(world, instance);
    const MoteParameter *found = seat ? mote_effect_parameter(seat->group->effect, parameter) : NULL;
    if (!found) {
        return 0;
    }
    const MoteGroup *group = seat->group;
    const MotePool *pool = found->is_array ? &group->stores[found->slot].pool : NULL;
    size_t rows = pool ? pool->rows[seat->lane] : 1;
    size_t count = rows * found->type.width;
    if (count == 0 || count > capacity) {
        return count;
    }
    if (pool) {
        MoteWindow window; // Assets are always in host memory, so it neither fails nor needs closing.
        mote_window_open(&window, pool, mote_pool_area(pool, seat->lane), NULL);
        mote_rows_to_host(components, window.words, window.stride, rows, found->type);
    } else {
        const uint32_t *words = mote_words(group, group->effect->user_slot + found->slot) + seat->lane;
        mote_rows_to_host(components, words, group->lane_capacity, 1, found->type);
    }
    return count;
}
