// Resolves the settings and the contents of tables: emitters, grids, events, neighbours, arrays and assets. An asset is
// either imported from a file or inline, with its rows in the source.
#include "compiler/import/import.h"
#include "compiler/model/model.h"
#include "opcodes/dialect_c.h"
#include "vm/mesh.h"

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

// Replaces the table's columns by those of its record's layout.
static void add_layout_columns(Model *model, Table *table) {
    const MoteLayout *layout = &table->record->layout;
    table->columns = (VariableSet){0};
    for (uint32_t i = 0; i < layout->variable_count; i++) {
        const MoteVariable *column = &layout->variables[i];
        mote_add_variable(model, &table->columns, column->name, column->type, table->symbol->syntax->location);
    }
}

// An inline mesh may leave out any column. This moves it into the full layout, and computes what is missing.
static bool complete_inline_mesh(Model *model, Table *table) {
    const MoteTable written = *table->record;
    Import import = {.compiler = model->compiler, .table = table->record, .path = written.name};
    uint32_t *data = mote_allocate_asset(&import, 1, written.size, mote_mesh_columns(), MOTE_MESH_COLUMN_COUNT);
    if (!data) {
        return false;
    }
    for (uint32_t i = 0; i < table->columns.all.count; i++) {
        const Variable *given = table->columns.all.items[i];
        const MoteVariable *column = mote_layout_find(&table->record->layout, given->name);
        if (!column || !mote_type_equal(column->type, given->type)) {
            mote_error_at(model->compiler, given->location,
                          "a mesh holds a float3 Position0 to 2, a float3 Normal0 to 2 and a float2 UV0 to 2");
            return false;
        }
        size_t rows = written.capacity;
        memcpy(data + column->slot * rows, written.data + given->slot * rows, column->type.width * rows * sizeof *data);
    }
    mote_mesh_complete(data, written.capacity, written.capacity);
    add_layout_columns(model, table);
    return true;
}

static bool resolve_imported_asset(Model *model, Table *table) {
    List optional = {0};
    Import import = {.compiler = model->compiler, .table = table->record, .optional_columns = &optional};
    mote_resolve_settings(model, table->symbol->syntax,
                          mote_table_holder(model->effect, table->record, &import.settings));
    import.states_srgb = mote_find_argument(table->symbol->syntax, "srgb") != NULL;
    const Syntax *file = mote_find_argument(table->symbol->syntax, "file");
    if (!file || file->kind != SYNTAX_STRING || !mote_import_asset(&import, file->location)) {
        return false;
    }
    model->effect->channels[table->index] = import.channels;
    add_layout_columns(model, table);
    for (uint32_t i = 0; i < optional.count; i++) {
        mote_find_variable(&table->columns, optional.items[i])->is_optional = true;
    }
    return true;
}

// A binary file can give a NaN any sign and payload, and so can arithmetic on a mesh. The effect stores only one NaN.
static void canonicalize_nans(const MoteTable *table) {
    for (uint32_t slot = 0; slot < table->layout.slot_count; slot++) {
        for (uint32_t row = 0; table->layout.scalars[slot] == MOTE_FLOAT && row < table->capacity; row++) {
            uint32_t *word = (uint32_t *)&table->data[(size_t)slot * table->capacity + row];
            *word = mote_canonical_float(*word);
        }
    }
}

static bool resolve_asset(Model *model, Table *table) {
    bool is_inline = table->symbol->syntax->items.count > 0;
    bool resolved = is_inline ? resolve_inline_asset(model, table) &&
                                    (table->record->kind != MOTE_TABLE_MESH || complete_inline_mesh(model, table))
                              : resolve_imported_asset(model, table);
    if (resolved && table->record->data) { // An 8-bit image has channels instead, which hold no NaN.
        canonicalize_nans(table->record);
    }
    return resolved;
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
