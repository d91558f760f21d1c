// The calls that create and describe shared assets.
#include <xxhash.h>

#include "mote/assets.h"
#include "runtime/storage/asset.h"
#include "runtime/storage/values.h"
#include "runtime/world/mesh_asset.h"
#include "vm/error.h"
#include "vm/fixed_columns.h"
#include "vm/float_mode.h"
#include "vm/hierarchy.h"
#include "vm/mesh.h"
#include "vm/parts.h"
#include "vm/texture.h"

// Checking the shape

static bool check_columns(const MoteTable *shape, MoteError *error) {
    const MoteLayout *layout = &shape->layout;
    if (!layout->variables || layout->variable_count == 0) {
        return mote_fail(error, MOTE_ERROR_ARGUMENT, "the asset needs at least one column");
    }
    uint32_t slots = 0;
    for (uint32_t i = 0; i < layout->variable_count; i++) {
        const MoteVariable *column = &layout->variables[i];
        if (!column->name || !mote_is_asset_name(column->name) || !mote_type_name(column->type)) {
            return mote_fail(error, MOTE_ERROR_ARGUMENT, "column %u has a name or a type that the language lacks", i);
        }
        if (mote_layout_find(&(MoteLayout){.variables = layout->variables, .variable_count = i}, column->name)) {
            return mote_fail(error, MOTE_ERROR_ARGUMENT, "two columns have the name '%s'", column->name);
        }
        slots += column->type.width;
        if (slots > MOTE_MAX_SLOTS) {
            return mote_fail(error, MOTE_ERROR_LIMIT, "a row would pass the limit of %d components", MOTE_MAX_SLOTS);
        }
    }
    return true;
}

static MoteLayout default_columns(MoteTableKind kind) {
    static const MoteVariable color = {"Color", {MOTE_FLOAT, 4}, 0};
    static const MoteVariable value = {"Value", {MOTE_FLOAT, 3}, 0};
    switch (kind) {
    case MOTE_TABLE_TEXTURE: return (MoteLayout){.variables = &color, .variable_count = 1};
    case MOTE_TABLE_FIELD: return (MoteLayout){.variables = &value, .variable_count = 1};
    default: return mote_fixed_columns(kind);
    }
}

// Only a point cloud chooses its columns, and a field the type of its one.
static bool has_columns_of_kind(const MoteTable *shape) {
    if (shape->kind == MOTE_TABLE_MESH) {
        return mote_has_fixed_columns(shape);
    }
    MoteLayout fixed = default_columns(shape->kind);
    bool match = fixed.variable_count == 0 || fixed.variable_count == shape->layout.variable_count;
    for (uint32_t i = 0; match && i < fixed.variable_count; i++) {
        const MoteVariable *given = &shape->layout.variables[i];
        match = strcmp(given->name, fixed.variables[i].name) == 0 &&
                (shape->kind == MOTE_TABLE_FIELD || mote_type_equal(given->type, fixed.variables[i].type));
    }
    return match;
}

static bool check_fixed_columns(const MoteTable *shape, MoteError *error) {
    return has_columns_of_kind(shape) ||
           mote_fail(error, MOTE_ERROR_ARGUMENT,
                     "a texture holds just a 'float4 Color', a field just a 'Value', and a mesh triangles");
}

// Returns an asset of that shape whose rows are still to be written.
static MoteAsset *begin(MoteTable shape, const MoteAllocator *allocator, uint32_t **data, MoteError *error) {
    if (allocator && !allocator->allocate != !allocator->release) {
        mote_fail(error, MOTE_ERROR_ARGUMENT, "an allocator needs both 'allocate' and 'release', or neither");
        return NULL;
    }
    if ((uint32_t)shape.kind >= MOTE_TABLE_KIND_COUNT || !mote_table_is(&shape, MOTE_TRAIT_IMPORTED)) {
        mote_fail(error, MOTE_ERROR_ARGUMENT, "a shared asset must be a texture, field, mesh or point cloud");
        return NULL;
    }
    shape.name = mote_table_kind(shape.kind)->word;
    shape.dimensions = mote_table_kind(shape.kind)->max_dimensions;
    if (!mote_asset_check_size(&shape, shape.size, error) || !check_columns(&shape, error) ||
        !check_fixed_columns(&shape, error)) {
        return NULL;
    }
    if (shape.kind == MOTE_TABLE_MESH && shape.size[0] > MOTE_MAX_HIERARCHY_TRIANGLES) {
        mote_fail(error, MOTE_ERROR_LIMIT, "a shared mesh would pass the limit of %d triangles",
                  MOTE_MAX_HIERARCHY_TRIANGLES);
        return NULL;
    }
    if (shape.kind == MOTE_TABLE_MESH) {
        shape.layout = mote_mesh_asset_columns(shape.layout.variable_count);
    }
    MoteAsset *asset = mote_asset_allocate(&shape, allocator, data);
    if (asset && shape.kind == MOTE_TABLE_MESH) {
        uint32_t rows = asset->table.capacity;
        mote_fill_defaults(shape.kind, mote_host_row_slots(&shape), asset->table.layout.slot_count, *data, rows, rows);
    }
    return asset ? asset : mote_fail_memory_null(error);
}

// Finishing

static uint64_t hash_contents(const MoteTable *table) {
    const uint32_t shape[] = {table->kind, table->size[0], table->size[1], table->size[2]};
    uint64_t hash = XXH3_64bits_withSeed(shape, sizeof shape, table->skeleton ? hash_contents(table->skeleton) : 0);
    for (uint32_t i = 0; i < table->layout.variable_count; i++) {
        const MoteVariable *column = &table->layout.variables[i];
        const uint32_t type[] = {column->type.scalar, column->type.width};
        hash = XXH3_64bits_withSeed(type, sizeof type, hash);
        hash = XXH3_64bits_withSeed(column->name, strlen(column->name), hash);
    }
    return XXH3_64bits_withSeed(table->data, (size_t)table->capacity * table->layout.slot_count * sizeof(uint32_t),
                                hash);
}

// Gives every NaN and every true bool one bit pattern, as an effect has, and derives the rest of the asset.
static MoteAsset *finish(MoteAsset *asset, uint32_t *data, MoteError *error) {
    const MoteTable *table = &asset->table;
    for (uint32_t slot = 0; slot < table->layout.slot_count; slot++) {
        MoteScalar scalar = table->layout.scalars[slot];
        uint32_t *column = data + (size_t)slot * table->capacity;
        for (uint32_t row = 0; row < table->capacity; row++) {
            column[row] =
                scalar == MOTE_FLOAT ? mote_canonical_float(column[row]) : mote_word_from_host(column, row, scalar);
        }
    }
    MoteFloatMode mode = mote_float_mode_enter();
    if (table->kind == MOTE_TABLE_MESH) {
        asset->radius = mote_measure_mesh(data, table->capacity, table->capacity);
        asset->hierarchy = asset->skeleton.data ? mote_build_hierarchy_table(table, &asset->arena) : NULL;
    } else if (table->kind == MOTE_TABLE_TEXTURE) {
        asset->texture = (MoteTexture){.size = {table->size[0], table->size[1]}, .data = data, .path = ""};
        asset->texture.hash = mote_texture_hash(&asset->texture);
    }
    mote_float_mode_leave(mode);
    if (table->kind == MOTE_TABLE_MESH && !asset->hierarchy) {
        mote_asset_drop_reference(asset);
        return mote_fail_memory_null(error);
    }
    asset->hash = hash_contents(table);
    return asset;
}

// Creating

MoteAsset *mote_asset_create(const MoteAssetDesc *desc, MoteError *error) {
    if (!desc || (!desc->rows && desc->size[0] > 0)) {
        mote_fail(error, MOTE_ERROR_ARGUMENT, desc ? "the rows of the asset are NULL" : "the MoteAssetDesc is NULL");
        return NULL;
    }
    MoteTable shape = {.kind = desc->kind,
                       .layout = {.variables = desc->columns, .variable_count = desc->column_count},
                       .size = {desc->size[0], desc->size[1], desc->size[2]}};
    shape.layout = desc->column_count > 0 ? shape.layout : default_columns(desc->kind);
    uint32_t *data = NULL;
    if (desc->kind == MOTE_TABLE_MESH && desc->column_count == 0) {
        shape.layout.variable_count = desc->skins || desc->colors ? MOTE_MESH_COLUMN_COUNT : MOTE_MESH_TRIANGLE_COLUMNS;
    }
    bool is_valid = mote_check_reserved(desc->reserved, sizeof desc->reserved, "MoteAssetDesc", error) &&
                    mote_mesh_asset_check(desc, error);
    MoteAsset *asset = is_valid ? begin(shape, &desc->allocator, &data, error) : NULL;
    if (!asset) {
        return NULL;
    }
    MoteFloatMode mode = mote_float_mode_enter();
    mote_asset_write_rows(&asset->table, desc->rows, asset->table.capacity, data, asset->table.capacity);
    if (desc->kind == MOTE_TABLE_MESH) {
        mote_mesh_asset_write(asset, desc, data);
    }
    mote_float_mode_leave(mode);
    return finish(asset, data, error);
}

MoteAsset *mote_asset_create_from_table(const MoteTable *table, const MoteAllocator *allocator, MoteError *error) {
    if (!table) {
        mote_fail(error, MOTE_ERROR_ARGUMENT, "the table is NULL");
        return NULL;
    }
    if (table->kind == MOTE_TABLE_TEXTURE && !table->data) {
        mote_fail(error, MOTE_ERROR_ARGUMENT, "the texture has no `data`; use mote_asset_create_from_texture");
        return NULL;
    }
    uint32_t *data = NULL;
    MoteAsset *asset = begin(*table, allocator, &data, error);
    if (!asset) {
        return NULL;
    }
    const MoteVariable *last = &asset->table.layout.variables[table->layout.variable_count - 1];
    if (asset->table.capacity > 0) {
        memcpy(data, table->data, (size_t)asset->table.capacity * (last->slot + last->type.width) * sizeof *data);
    }
    if (table->kind == MOTE_TABLE_MESH) {
        mote_mesh_asset_copy_skeleton(asset, table->skeleton);
    }
    return finish(asset, data, error);
}

MoteAsset *mote_asset_create_from_texture(const MoteTexture *texture, const MoteAllocator *allocator,
                                          MoteError *error) {
    if (!texture || (!texture->data && !texture->levels)) {
        mote_fail(error, MOTE_ERROR_ARGUMENT,
                  texture ? "the texture is embedded or external; decode its image file first, as with mote_import"
                          : "the texture is NULL");
        return NULL;
    }
    MoteTable shape = {.kind = MOTE_TABLE_TEXTURE,
                       .layout = default_columns(MOTE_TABLE_TEXTURE),
                       .size = {texture->size[0], texture->size[1], 1}};
    uint32_t *data = NULL;
    MoteAsset *asset = begin(shape, allocator, &data, error);
    if (!asset) {
        return NULL;
    }
    enum { CHUNK = 256 };
    float texels[CHUNK * MOTE_CHANNELS];
    for (uint32_t first = 0, total = asset->table.capacity; first < total; first += CHUNK) {
        uint32_t count = total - first < CHUNK ? total - first : CHUNK;
        mote_texture_read(texture, first, count, texels);
        mote_asset_write_rows(&asset->table, texels, count, data + first, total);
    }
    return finish(asset, data, error);
}

// Using

MoteAsset *mote_asset_retain(MoteAsset *asset) {
    if (asset) {
        mote_asset_add_reference(asset);
    }
    return asset;
}

void mote_asset_release(MoteAsset *asset) {
    if (asset) {
        mote_asset_drop_reference(asset);
    }
}

uint64_t mote_asset_hash(const MoteAsset *asset) { return asset->hash; }
const MoteTable *mote_asset_table(const MoteAsset *asset) { return &asset->table; }
const MoteTexture *mote_asset_texture(const MoteAsset *asset) { return asset->texture.data ? &asset->texture : NULL; }
size_t mote_asset_memory(const MoteAsset *asset) { return asset->arena.total; }
