// Sets and gets the values that the host supplies: parameters, arrays and replacement assets.
#include "runtime/storage/bindings.h"
#include "runtime/storage/private_copy.h"
#include "runtime/world/losses.h"
#include "vm/fixed_columns.h"
#include "vm/mesh.h"
#include "vm/texture.h"

// Assets

// Whether the host's rows equal the effect's data. A mesh's last columns are computed, so they are not compared.
static bool equals_default(const MoteEffect *effect, uint32_t index, const uint32_t size[3], const void *rows) {
    const MoteTable *table = &effect->tables[index];
    bool equals = memcmp(size, table->size, sizeof table->size) == 0;
    if (table->kind == MOTE_TABLE_TEXTURE && !table->data) {
        return equals && mote_texture_equals(mote_effect_texture(effect, index), rows);
    }
    const MoteLayout *layout = &table->layout;
    size_t given = table->kind == MOTE_TABLE_MESH ? mote_mesh_slot(MOTE_MESH_SHARE) : layout->slot_count;
    for (size_t row = 0; equals && row < table->capacity; row++) {
        for (size_t slot = 0; slot < given; slot++) {
            uint32_t word = mote_word_from_host(rows, row * mote_host_row_slots(table) + slot, layout->scalars[slot]);
            equals &= word == table->data[slot * table->capacity + row];
        }
    }
    return equals;
}

// Writes the columns of a mesh that a MoteTriangle lacks. As many triangles as the effect's own mesh has are taken to
// be that mesh, deformed, so they keep its surfaces, skin and colours. The corners move from `old`, unless it has no
// words.
static void write_later_columns(const MoteTable *mesh, const MoteTriangle *triangles, MoteAssetRows old,
                                const MoteMapping *to) {
    uint32_t count = to->region.row_count;
    uint32_t motion = mote_mesh_slot(MOTE_MESH_MOTION);
    for (uint32_t slot = mote_mesh_slot(MOTE_MESH_SURFACE); slot < mesh->layout.slot_count; slot++) {
        for (size_t row = 0; row < count; row++) {
            uint32_t word =
                count == mesh->capacity ? mesh->data[slot * (size_t)count + row] : mote_default_word(mesh->kind, slot);
            if (slot >= motion && old.words) {
                float moved = float_of(mote_word_from_host(&triangles[row], slot - motion, MOTE_FLOAT)) -
                              float_of(old.words[(slot - motion) * old.stride + row]);
                word = bits_of(float_of(old.words[slot * old.stride + row]) + moved);
            }
            to->words[slot * to->stride + row] = word;
        }
    }
}

// Whether new rows are those that the instance has stepped with, deformed.
static bool is_deformation(const MoteStore *store, uint32_t instance, uint32_t count) {
    return mote_copies_can_move(store) && store->asset.batch->states[instance].clock.step > 0 &&
           !mote_store_asset(store, instance) && store->pool.rows[instance] == count;
}

static bool write_copy(MoteStore *store, uint32_t instance, const uint32_t size[3], const void *rows,
                       MoteError *error) {
    uint32_t count = size[0] * size[1] * size[2];
    if (!mote_pool_reserve(&store->pool, instance, count, error) ||
        !mote_copy_reserve_hierarchy(store, instance, count, error)) {
        return false;
    }
    MoteAssetRows old =
        is_deformation(store, instance, count) ? mote_store_host_rows(store, instance) : (MoteAssetRows){0};
    mote_pool_assign(&store->pool, instance, count);
    mote_bind_copy(store, instance, size);
    MoteMapping mapping;
    if (!mote_map_for_write(&mapping, &store->pool, mote_pool_region(&store->pool, instance), error)) {
        return false;
    }
    if (store->table->kind == MOTE_TABLE_MESH) {
        write_later_columns(store->table, rows, old, &mapping);
    }
    mote_asset_write_rows(store->table, rows, count, mapping.words, mapping.stride);
    mote_copy_build_hierarchy(store, instance);
    return mote_mapping_commit(&mapping, error);
}

// Data that equals the effect's own needs no copy, and so equal states have equal hashes. A mesh that returns to its
// own shape still needs one for its motion.
static bool replace_asset(MoteWorld *world, const MoteHandleSlot *handle, uint32_t table, const uint32_t size[3],
                          const void *rows, MoteError *error) {
    MoteStore *store = &handle->batch->stores[table];
    MoteFloatMode mode = mote_float_mode_enter();
    bool moves =
        size && mote_asset_is_replaced(store, handle->instance) && is_deformation(store, handle->instance, size[0]);
    if (!size || (!moves && equals_default(handle->batch->effect, table, size, rows))) {
        mote_bind_source(store, handle->instance, size ? &store->asset.own : NULL);
        return mote_world_leave(world, mode, true, error);
    }
    return mote_world_leave(world, mode, write_copy(store, handle->instance, size, rows, error), error);
}

bool mote_instance_set_asset(MoteWorld *world, MoteInstance instance, uint32_t table, const uint32_t size[3],
                             const void *rows, MoteError *error) {
    const MoteHandleSlot *handle = mote_handles_require(&world->handles, instance, error);
    const MoteStore *store =
        mote_require_store(handle, table, mote_store_is_imported, "a texture, field, mesh or point cloud", error);
    if (!store || (size && !mote_asset_check_size(store->table, size, error))) {
        return false;
    }
    if (size && size[0] > 0 && !rows) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the rows for '%s' are NULL", store->table->name);
    }
    return replace_asset(world, handle, table, size, rows, error);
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
    const MoteHandleSlot *handle = mote_handles_require(&world->handles, instance, error);
    if (!handle) {
        return false;
    }
    const MoteEffect *effect = handle->batch->effect;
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
        return replace_asset(world, handle, found->slot, size, components, error);
    }
    uint32_t slot = effect->user_slot + found->slot;
    for (uint32_t i = 0; i < count; i++) {
        mote_batch_column(handle->batch, slot + i)[handle->instance] = mote_word_from_host(components, i, scalar);
    }
    return true;
}

bool mote_instance_set_named(MoteWorld *world, MoteInstance instance, const char *name, MoteScalar scalar,
                             const void *components, size_t count, MoteError *error) {
    const MoteHandleSlot *handle = mote_handles_require(&world->handles, instance, error);
    if (!handle) {
        return false;
    }
    uint32_t parameter = mote_effect_find_parameter(handle->batch->effect, name);
    return parameter == MOTE_NONE
               ? mote_fail(error, MOTE_ERROR_ARGUMENT, "the effect has no parameter '%s'", name)
               : mote_instance_set_parameter(world, instance, parameter, scalar, components, count, error);
}

static bool set_scalar(MoteWorld *world, MoteInstance instance, uint32_t parameter, MoteScalar scalar, uint32_t word) {
    const MoteEffect *effect = mote_instance_effect(world, instance);
    const MoteParameter *found = effect ? mote_effect_parameter(effect, parameter) : NULL;
    return found && !found->is_array && mote_instance_set_parameter(world, instance, parameter, scalar, &word, 1, NULL);
}

bool mote_instance_set_float(MoteWorld *world, MoteInstance instance, uint32_t parameter, float value) {
    return set_scalar(world, instance, parameter, MOTE_FLOAT, bits_of(value));
}

bool mote_instance_set_int(MoteWorld *world, MoteInstance instance, uint32_t parameter, int32_t value) {
    return set_scalar(world, instance, parameter, MOTE_INT, (uint32_t)value);
}

bool mote_instance_set_bool(MoteWorld *world, MoteInstance instance, uint32_t parameter, bool value) {
    return set_scalar(world, instance, parameter, MOTE_BOOL, value);
}

size_t mote_instance_get_parameter(const MoteWorld *world, MoteInstance instance, uint32_t parameter, void *components,
                                   size_t capacity) {
    const MoteHandleSlot *handle = mote_handles_find(&world->handles, instance);
    const MoteParameter *found = handle ? mote_effect_parameter(handle->batch->effect, parameter) : NULL;
    if (!found) {
        return 0;
    }
    const MoteBatch *batch = handle->batch;
    const MoteStore *array = found->is_array ? &batch->stores[found->slot] : NULL;
    size_t rows = array ? array->pool.rows[handle->instance] : 1;
    if (rows * found->type.width <= capacity && array) {
        MoteAssetRows stored = mote_store_host_rows(array, handle->instance);
        mote_rows_to_host(components, stored.words, stored.stride, 1, rows, found->type);
    } else if (rows * found->type.width <= capacity) {
        mote_value_to_host(components, batch, handle->instance, batch->effect->user_slot + found->slot, found->type);
    }
    return rows * found->type.width;
}
