// Allocates and releases shared assets, and compares them with the tables that they stand in for.
#include "runtime/storage/asset.h"

#include "runtime/storage/values.h"
#include "vm/builtins.h"
#include "vm/error.h"
#include "vm/mesh.h"

bool mote_layout_copy(MoteLayout *to, const MoteLayout *from, MoteArena *arena) {
    MoteVariable *variables = mote_arena_allocate(arena, from->variable_count, sizeof *variables);
    for (uint32_t i = 0; variables && i < from->variable_count; i++) {
        variables[i] = from->variables[i];
        variables[i].name = mote_arena_copy_string(arena, variables[i].name);
        if (!variables[i].name) {
            return false;
        }
    }
    return variables && mote_layout_pack(to, variables, from->variable_count, arena);
}

MoteAsset *mote_asset_allocate(const MoteTable *shape, const MoteAllocator *allocator, uint32_t **data) {
    MoteArena arena = {.allocator = mote_allocator_or_default(allocator)};
    MoteTable table = {.name = "",
                       .kind = shape->kind,
                       .capacity = shape->size[0] * shape->size[1] * shape->size[2],
                       .dimensions = mote_table_kind(shape->kind)->max_dimensions,
                       .size = {shape->size[0], shape->size[1], shape->size[2]}};
    MoteAsset *asset = mote_arena_allocate(&arena, 1, sizeof *asset);
    table.data = *data = asset && mote_layout_copy(&table.layout, &shape->layout, &arena)
                             ? mote_arena_allocate(&arena, table.capacity, table.layout.slot_count * sizeof **data)
                             : NULL;
    if (!table.data) {
        mote_arena_release(&arena);
        return NULL;
    }
    asset->table = table;
    asset->arena = arena;
    atomic_init(&asset->references, 1);
    return asset;
}

void mote_asset_drop_reference(MoteAsset *asset) {
    if (atomic_fetch_sub_explicit(&asset->references, 1, memory_order_acq_rel) == 1) {
        MoteArena arena = asset->arena;
        mote_arena_release(&arena);
    }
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

bool mote_asset_check_fit(const MoteAsset *asset, const MoteTable *table, MoteError *error) {
    if (asset->table.kind != table->kind) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the kind of '%s' is %s, and that of the asset is %s", table->name,
                         mote_table_kind(table->kind)->word, mote_table_kind(asset->table.kind)->word);
    }
    for (uint32_t i = 0; table->kind != MOTE_TABLE_MESH && i < table->layout.variable_count; i++) {
        const MoteVariable *wanted = &table->layout.variables[i];
        const MoteVariable *found = mote_layout_find(&asset->table.layout, wanted->name);
        if (!found || !mote_type_equal(found->type, wanted->type)) {
            return mote_fail(error, MOTE_ERROR_ARGUMENT, "'%s' needs the column '%s %s', and the asset has %s%s",
                             table->name, mote_type_name(wanted->type), wanted->name,
                             found ? "it as " : "none of that name", found ? mote_type_name(found->type) : "");
        }
    }
    return mote_asset_check_size(table, asset->table.size, error);
}

bool mote_is_asset_name(const char *text) { return strlen(text) <= MOTE_MAX_NAME && mote_is_name(text); }

bool mote_check_asset_name(const char *name, MoteError *error) {
    if (!name) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the name is NULL");
    }
    return mote_is_asset_name(name) || mote_fail(error, MOTE_ERROR_ARGUMENT, "no table can have the name '%s'", name);
}

void mote_asset_write_rows(const MoteTable *table, const void *rows, uint32_t count, uint32_t *data, size_t stride) {
    uint32_t slots = mote_host_row_slots(table);
    for (uint32_t slot = 0; slot < slots; slot++) {
        for (size_t row = 0; row < count; row++) {
            data[slot * stride + row] = mote_word_from_host(rows, row * slots + slot, table->layout.scalars[slot]);
        }
    }
    if (table->kind == MOTE_TABLE_MESH) {
        mote_mesh_complete(data, count, stride);
    }
}

float mote_measure_mesh(const uint32_t *data, uint32_t rows, size_t stride) {
    double largest = 0; // The square of the radius. A NaN is never larger.
    for (uint32_t corner = 0; corner < 3; corner++) {
        size_t first = mote_mesh_slot(MOTE_MESH_POSITION + corner) * stride;
        for (size_t at = first; at < first + rows; at++) {
            double x = float_of(data[at]);
            double y = float_of(data[at + stride]);
            double z = float_of(data[at + 2 * stride]);
            double square = x * x + y * y + z * z;
            largest = square > largest ? square : largest;
        }
    }
    return (float)sqrt(largest);
}
