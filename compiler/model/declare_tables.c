// Resolves the settings and the contents of tables: emitters, grids, events, neighbours, arrays and assets. An asset is
// imported from a file, inline with its rows in the source, or a placeholder.
#include "compiler/import/import.h"
#include "compiler/model/model.h"
#include "opcodes/dialect_c.h"
#include "vm/fixed_columns.h"
#include "vm/mesh.h"
#include "vm/parts.h"

static const MoteType COLOR = {MOTE_FLOAT, 4};

static void add_columns(Model *model, Table *table) {
    List columns = table->symbol->syntax->items;
    for (uint32_t i = 0; i < columns.count; i++) {
        const Syntax *column = columns.items[i];
        if (mote_find_variable(&table->columns, column->name)) {
            mote_error_at(model->compiler, column->location, "'%s' is declared twice", column->name);
        } else {
            mote_add_variable(model, &table->columns, column->name, column->type, column->location);
        }
        if (column->value && !mote_table_is_asset(table->record)) {
            mote_error_at(model->compiler, column->value->location,
                          "only an asset comes with values; these start at zero");
        }
    }
}

static bool resolve_neighbors(Model *model, Table *table) {
    const MoteTable *record = table->record;
    if (!(record->cell_size > 0 && isfinite(record->cell_size))) {
        mote_error_at(model->compiler, mote_find_argument(table->symbol->syntax, "cell")->location,
                      "a cell's size must be finite and above zero");
    }
    if (record->emitter != MOTE_NONE) {
        table->emitter = model->emitters.items[record->emitter];
        table->emitter->is_indexed = true;
    }
    return table->emitter != NULL;
}

// Resolves a table that is neither an emitter nor an asset.
static bool resolve_plain_table(Model *model, Table *table) {
    const Syntax *syntax = table->symbol->syntax;
    MoteTable *record = table->record;
    if (mote_table_declares_columns(record)) {
        add_columns(model, table);
    } else if (syntax->items.count > 0) {
        mote_error_at(model->compiler, ((Syntax *)syntax->items.items[0])->location,
                      "'%s' cannot declare names of its own", syntax->name);
    }
    if (mote_table_is(record, MOTE_TRAIT_IMAGE)) {
        mote_add_variable(model, &table->columns, mote_table_kind(record->kind)->only_column, COLOR, syntax->location);
    }
    mote_resolve_settings(model, syntax, mote_table_holder(model->effect, record, NULL));
    return record->kind == MOTE_TABLE_NEIGHBORS ? resolve_neighbors(model, table)
                                                : !mote_table_is_lattice(record) || record->capacity > 0;
}

// Assets

// Evaluates the rows of an array or an inline asset. `lists` has a list of values, or NULL, for each column.
static bool fill_rows(Model *model, Table *table, const Syntax *const *lists) {
    MoteTable *record = table->record;
    mote_pack_layout(model, &record->layout, table->columns.all);
    if (record->dimensions == 1) {
        record->size[0] = record->capacity = table->columns.all.count > 0 && lists[0] ? lists[0]->items.count : 0;
    }
    for (uint32_t i = 0; i < table->columns.all.count; i++) {
        const Variable *column = table->columns.all.items[i];
        if ((lists[i] ? lists[i]->items.count : 0) != record->capacity) {
            mote_error_at(model->compiler, column->location, "'%s' needs %u values", column->name, record->capacity);
            return false;
        }
    }
    uint32_t *data = mote_new_array(&model->compiler->heap, record->capacity, record->layout.slot_count * sizeof *data);
    for (uint32_t i = 0; i < table->columns.all.count; i++) {
        const Variable *column = table->columns.all.items[i];
        for (uint32_t row = 0; row < record->capacity; row++) {
            uint32_t *first = data + (size_t)column->slot * record->capacity + row;
            model->evaluate(model, lists[i]->items.items[row], &column->type, first, record->capacity);
        }
    }
    record->data = data;
    return true;
}

static bool resolve_array(Model *model, Table *table) {
    const Syntax *syntax = table->symbol->syntax;
    const Syntax *list = syntax->value;
    mote_add_variable(model, &table->columns, mote_table_kind(table->record->kind)->only_column, syntax->type,
                      syntax->location);
    return fill_rows(model, table, &list);
}

// Resolves an asset whose rows are in the source, as the disassembler writes them.
static bool resolve_inline_asset(Model *model, Table *table) {
    MoteTable *record = table->record;
    const Syntax *syntax = table->symbol->syntax;
    const Syntax **lists = mote_new_array(&model->compiler->heap, syntax->items.count, sizeof(void *));
    for (uint32_t i = 0; i < syntax->items.count; i++) {
        lists[i] = ((Syntax *)syntax->items.items[i])->value;
    }
    add_columns(model, table);
    const char *only_name = mote_table_kind(record->kind)->only_column;
    const Variable *first = table->columns.all.items[0];
    bool fits_kind = !only_name || (table->columns.all.count == 1 && mote_streq(first->name, only_name) &&
                                    (!mote_table_is(record, MOTE_TRAIT_IMAGE) || mote_type_equal(first->type, COLOR)));
    if (!fits_kind) {
        mote_error_at(model->compiler, syntax->location,
                      "a texture holds just a 'float4 Color', and a field just a 'Value'");
    }
    mote_resolve_settings(model, syntax, mote_table_holder(model->effect, record, NULL));
    return fits_kind && (!mote_table_is_lattice(record) || record->capacity > 0) && fill_rows(model, table, lists);
}

// Replaces the table's columns by those of a layout.
static void add_layout_columns(Model *model, Table *table, MoteLayout layout) {
    table->columns = (VariableSet){0};
    for (uint32_t i = 0; i < layout.variable_count; i++) {
        const MoteVariable *column = &layout.variables[i];
        mote_add_variable(model, &table->columns, column->name, column->type, table->symbol->syntax->location);
    }
}

// A mesh can be read as if it had every column. Those from `required` on are in the effect only if they are.
static void add_mesh_columns(Model *model, Table *table, uint32_t required) {
    table->given_slots = table->record->layout.slot_count;
    add_layout_columns(model, table, mote_fixed_columns(MOTE_TABLE_MESH));
    for (uint32_t i = required; i < table->columns.all.count; i++) {
        ((Variable *)table->columns.all.items[i])->is_optional = true;
    }
}

// Returns how many of the fixed columns an inline asset has, or 0 if it writes out one that its kind lacks.
static uint32_t count_fixed_columns(Model *model, const Table *table) {
    const MoteTable *record = table->record;
    MoteLayout fixed = mote_fixed_columns(record->kind);
    uint32_t count = record->kind == MOTE_TABLE_MESH ? MOTE_MESH_TRIANGLE_COLUMNS : fixed.variable_count;
    for (uint32_t i = 0; i < table->columns.all.count; i++) {
        const Variable *given = table->columns.all.items[i];
        const MoteVariable *column = mote_layout_find(&fixed, given->name);
        if (!column || !mote_type_equal(column->type, given->type)) {
            const char *known = "";
            for (column = fixed.variables; column < fixed.variables + fixed.variable_count; column++) {
                known = mote_format(&model->compiler->heap, "%s%s%s %s", known, *known ? ", " : "",
                                    mote_type_name(column->type), column->name);
            }
            mote_error_at(model->compiler, given->location, "a %s%s holds any of these: %s",
                          mote_table_kind(record->kind)->word, mote_table_is(record, MOTE_TRAIT_MOVING) ? " table" : "",
                          known);
            return 0;
        }
        count = column < fixed.variables + count ? count : (uint32_t)(column - fixed.variables) + 1;
    }
    return count;
}

// An inline asset with fixed columns may leave out any of them. This moves it into their layout. What is left out has
// its default, except that `Previous.X` is as X, and that joints that are written out are posed.
static bool complete_fixed_columns(Model *model, Table *table) {
    MoteTable *record = table->record;
    const MoteTable written = *record;
    uint32_t rows = written.capacity;
    uint32_t count = count_fixed_columns(model, table);
    Import import = {.compiler = model->compiler, .table = record, .path = written.name};
    uint32_t *data =
        count > 0 ? mote_allocate_asset(&import, 1, written.size, mote_fixed_columns(record->kind).variables, count)
                  : NULL;
    if (!data) {
        return false;
    }
    mote_fill_defaults(record->kind, 0, record->layout.slot_count, data, rows, rows);
    if (record->kind == MOTE_TABLE_JOINTS) {
        memset(data + (size_t)MOTE_JOINT_IS_POSED * rows, UINT8_MAX, rows * sizeof *data);
    }
    for (const MoteVariable *column = record->layout.variables; column < record->layout.variables + count; column++) {
        const MoteVariable *given = mote_layout_find(&written.layout, column->name);
        const char *present = mote_strip_prefix(column->name, mote_copy_prefix(COPY_PREVIOUS));
        given = given || !present ? given : mote_layout_find(&written.layout, present);
        if (given) {
            memcpy(data + (size_t)column->slot * rows, written.data + (size_t)given->slot * rows,
                   (size_t)column->type.width * rows * sizeof *data);
        }
    }
    if (record->kind == MOTE_TABLE_MESH) {
        mote_mesh_complete(data, rows, rows);
        add_mesh_columns(model, table, count);
        return true;
    }
    if (record->kind == MOTE_TABLE_SKELETON) {
        mote_skeleton_complete(data, rows, rows);
    }
    add_layout_columns(model, table, record->layout);
    return true;
}

// Resolves colliders or a part with no rows in the source. An asset has one joint, and a mesh the skeleton of its file.
static bool resolve_default_rows(Model *model, Table *table) {
    MoteTable *record = table->record;
    mote_resolve_settings(model, table->symbol->syntax, mote_table_holder(model->effect, record, NULL));
    const MoteTable *skeleton = NULL;
    for (uint32_t i = 0; record->kind == MOTE_TABLE_SKELETON && i < table->index; i++) {
        skeleton = mote_is_part_of(record, &model->effect->tables[i]) ? model->effect->tables[i].skeleton : skeleton;
    }
    uint32_t rows = skeleton ? skeleton->capacity : record->kind == MOTE_TABLE_JOINTS;
    MoteLayout fixed = mote_fixed_columns(record->kind);
    Import import = {.compiler = model->compiler, .table = record, .path = record->name};
    uint32_t *data = mote_allocate_asset(&import, 1, (uint32_t[]){rows, 1, 1}, fixed.variables, fixed.variable_count);
    mote_fill_defaults(record->kind, 0, fixed.slot_count, data, rows, rows);
    record->data = skeleton ? skeleton->data : data;
    add_layout_columns(model, table, fixed);
    return true;
}

// An asset with no file stands in for one that the host binds. A texture is one white texel, a field is one cell of
// zeros, and a mesh or a point cloud is empty.
static void make_placeholder(const Import *import) {
    MoteTable *table = import->table;
    const MoteTableKindInfo *kind = mote_table_kind(table->kind);
    bool is_image = mote_table_is(table, MOTE_TRAIT_IMAGE);
    bool is_mesh = table->kind == MOTE_TABLE_MESH;
    MoteVariable column = {kind->only_column ? kind->only_column : "position", {MOTE_FLOAT, is_image ? 4 : 3}, 0};
    uint32_t *data =
        mote_allocate_asset(import, kind->max_dimensions, (uint32_t[]){mote_table_is_lattice(table), 1, 1},
                            is_mesh ? mote_mesh_columns() : &column, is_mesh ? MOTE_MESH_TRIANGLE_COLUMNS : 1);
    for (uint32_t slot = 0; is_image && slot < column.type.width; slot++) {
        data[slot] = bits_of(1);
    }
    mote_complete_asset(table, import->texture);
}

static bool resolve_imported_asset(Model *model, Table *table) {
    List optional = {0};
    Import import = {.compiler = model->compiler, .table = table->record, .optional_columns = &optional};
    MoteAssetInfo *asset = &model->effect->assets[table->index];
    import.texture = &asset->texture;
    uint32_t earlier_errors = model->compiler->error_count;
    mote_resolve_settings(model, table->symbol->syntax,
                          mote_table_holder(model->effect, table->record, &import.settings));
    import.states_srgb = mote_find_argument(table->symbol->syntax, "srgb") != NULL;
    if (import.states_srgb && model->effect->version > MOTE_FIRST_VERSION) {
        asset->color_space = import.settings.srgb ? MOTE_COLOR_SRGB : MOTE_COLOR_LINEAR;
    }
    const Syntax *file = mote_find_argument(table->symbol->syntax, "file");
    if (!file && model->compiler->error_count == earlier_errors) {
        make_placeholder(&import);
    } else if (!file || file->kind != SYNTAX_STRING || !mote_import_asset(&import, file->location)) {
        return false;
    } else if (model->compiler->desc.report_asset) {
        model->compiler->desc.report_asset(model->compiler->desc.report_context, table->record->name, import.path);
    }
    if (table->record->kind == MOTE_TABLE_MESH) {
        add_mesh_columns(model, table, MOTE_MESH_TRIANGLE_COLUMNS);
    } else {
        add_layout_columns(model, table, table->record->layout);
    }
    for (uint32_t i = 0; i < optional.count; i++) {
        mote_find_variable(&table->columns, optional.items[i])->is_optional = true;
    }
    return true;
}

static bool resolve_asset(Model *model, Table *table) {
    const Syntax *syntax = table->symbol->syntax;
    MoteTable *record = table->record;
    if (record->kind == MOTE_TABLE_TEXTURE && mote_find_argument(syntax, "storage")) {
        mote_add_variable(model, &table->columns, mote_table_kind(record->kind)->only_column, COLOR, syntax->location);
        return mote_resolve_unbaked_texture(model, table);
    }
    if (syntax->items.count == 0) {
        return (mote_table_is(record, MOTE_TRAIT_IMPORTED) ? resolve_imported_asset : resolve_default_rows)(model,
                                                                                                            table);
    }
    if (!resolve_inline_asset(model, table) ||
        (mote_fixed_columns(record->kind).variable_count > 0 && !complete_fixed_columns(model, table))) {
        return false;
    }
    mote_complete_asset(record, &model->effect->assets[table->index].texture);
    return true;
}

bool mote_resolve_table(Model *model, Table *table) {
    assert(table->symbol->progress == PROGRESS_BEGUN);
    MoteTable *record = table->record;
    if (record->kind == MOTE_TABLE_EMITTER) {
        mote_resolve_settings(model, table->symbol->syntax, mote_table_holder(model->effect, record, NULL));
        return true;
    }
    if (mote_table_is(record, MOTE_TRAIT_PARAMETER)) {
        return resolve_array(model, table);
    }
    return mote_table_is_asset(record) ? resolve_asset(model, table) : resolve_plain_table(model, table);
}
