// The settings and the contents of tables: emitters, grids, events, neighbours, arrays and assets.
#include "compiler/import/import.h"
#include "compiler/model/model.h"
#include "opcodes/dialect_c.h"
#include "vm/mesh.h"

enum { DEFAULT_CAPACITY = 1000 };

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

static void refuse_columns(Model *model, const Table *table) {
    const Syntax *syntax = table->symbol->syntax;
    if (syntax->items.count > 0) {
        mote_error_at(model->compiler, ((Syntax *)syntax->items.items[0])->location,
                      "'%s' cannot declare names of its own", syntax->name);
    }
}

static bool resolve_size(Model *model, Table *table, uint32_t most_dimensions) {
    MoteTable *record = table->record;
    const Syntax *size = mote_require_argument(model->compiler, table->symbol->syntax, "size");
    Constant value = size ? model->evaluate(model, size, NULL) : (Constant){0};
    record->dimensions = 2;
    if (value.type.width == 0) {
        return false;
    }
    if (value.type.scalar != MOTE_INT || value.type.width < 2 || value.type.width > most_dimensions) {
        mote_error_at(model->compiler, size->location, "this size must be an int2%s",
                      most_dimensions > 2 ? " or int3" : "");
        return false;
    }
    record->dimensions = value.type.width;
    uint64_t cells = 1;
    for (uint32_t axis = 0; axis < record->dimensions; axis++) {
        record->size[axis] = value.words[axis];
        cells *= record->size[axis];
        if (cells == 0 || cells > MOTE_MAX_ROWS) {
            mote_error_at(model->compiler, size->location,
                          "a size is at least 1 each way, and has no more cells than the limit of %d", MOTE_MAX_ROWS);
            return false;
        }
    }
    record->capacity = (uint32_t)cells;
    return true;
}

static void resolve_emitter(Model *model, Table *table) {
    static const char *const known[] = {"capacity", "space", "when_full", NULL};
    const Syntax *syntax = table->symbol->syntax;
    mote_check_argument_names(model->compiler, syntax, known);
    table->record->capacity = mote_count_setting(model, syntax, "capacity", DEFAULT_CAPACITY, MOTE_MAX_ROWS);
    table->emitter->record->local_space = mote_word_setting(model->compiler, syntax, "space", MOTE_WORDS_SPACE);
    table->emitter->record->replace_oldest =
        mote_word_setting(model->compiler, syntax, "when_full", MOTE_WORDS_WHEN_FULL);
}

static bool resolve_grid(Model *model, Table *table) {
    static const char *const known[] = {"size", "edge", NULL};
    const Syntax *syntax = table->symbol->syntax;
    bool is_target = table->record->kind == MOTE_TABLE_TARGET;
    mote_check_argument_names(model->compiler, syntax, known);
    table->record->edge = mote_word_setting(model->compiler, syntax, "edge", MOTE_WORDS_EDGE);
    if (is_target) {
        refuse_columns(model, table);
        mote_add_variable(model, &table->columns, "Color", COLOR, syntax->location);
    } else {
        add_columns(model, table);
    }
    return resolve_size(model, table, is_target ? 2 : 3);
}

static void resolve_event(Model *model, Table *table) {
    static const char *const known[] = {"capacity", NULL};
    const Syntax *syntax = table->symbol->syntax;
    mote_check_argument_names(model->compiler, syntax, known);
    table->record->capacity = mote_count_setting(model, syntax, "capacity", DEFAULT_CAPACITY, MOTE_MAX_ROWS);
    add_columns(model, table);
}

static bool resolve_neighbors(Model *model, Table *table) {
    static const char *const known[] = {"of", "cell", NULL};
    Compiler *compiler = model->compiler;
    const Syntax *syntax = table->symbol->syntax;
    mote_check_argument_names(compiler, syntax, known);
    refuse_columns(model, table);
    const Syntax *cell = mote_require_argument(compiler, syntax, "cell");
    uint32_t size = 0;
    if (cell && mote_constant_words(model, cell, (MoteType){MOTE_FLOAT, 1}, &size, 1) &&
        !(float_of(size) > 0 && isfinite(float_of(size)))) {
        mote_error_at(compiler, cell->location, "a cell's size must be finite and above zero");
    }
    const Table *of = mote_find_table(model, mote_require_argument(compiler, syntax, "of"), MOTE_TABLE_EMITTER);
    if (of) {
        table->emitter = of->emitter;
        table->emitter->is_indexed = true;
        table->record->emitter = of->record->emitter;
        table->record->cell_size = float_of(size);
    }
    return of != NULL;
}

// Assets

// `lists` has one for each column, or NULL for no rows.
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
            mote_constant_words(model, lists[i]->items.items[row], column->type, first, record->capacity);
        }
    }
    record->data = data;
    return true;
}

static bool resolve_array(Model *model, Table *table) {
    const Syntax *syntax = table->symbol->syntax;
    const Syntax *list = syntax->value;
    mote_add_variable(model, &table->columns, "Value", syntax->type, syntax->location);
    return fill_rows(model, table, &list);
}

// Its rows are written out, as the disassembler does.
static bool resolve_written_asset(Model *model, Table *table) {
    MoteTableKind kind = table->record->kind;
    const Syntax *syntax = table->symbol->syntax;
    const Syntax **lists = mote_new_array(&model->compiler->heap, syntax->items.count, sizeof(void *));
    for (uint32_t i = 0; i < syntax->items.count; i++) {
        lists[i] = ((Syntax *)syntax->items.items[i])->value;
    }
    add_columns(model, table);
    const Variable *only = table->columns.all.count == 1 ? table->columns.all.items[0] : NULL;
    if ((kind == MOTE_TABLE_TEXTURE &&
         !(only && mote_streq(only->name, "Color") && mote_type_equal(only->type, COLOR))) ||
        (kind == MOTE_TABLE_FIELD && !(only && mote_streq(only->name, "Value")))) {
        mote_error_at(model->compiler, syntax->location,
                      "a texture holds just a 'float4 Color', and a field just a 'Value'");
        return false;
    }
    bool has_size = kind == MOTE_TABLE_TEXTURE || kind == MOTE_TABLE_FIELD;
    return (!has_size || resolve_size(model, table, kind == MOTE_TABLE_FIELD ? 3 : 2)) &&
           fill_rows(model, table, lists);
}

static void take_columns(Model *model, Table *table) {
    const MoteLayout *layout = &table->record->layout;
    table->columns = (VariableSet){0};
    for (uint32_t i = 0; i < layout->variable_count; i++) {
        const MoteVariable *column = &layout->variables[i];
        mote_add_variable(model, &table->columns, column->name, column->type, table->symbol->syntax->location);
    }
}

// A mesh that is written out may leave out any column.
static bool complete_written_mesh(Model *model, Table *table) {
    const MoteTable written = *table->record;
    Import import = {.compiler = model->compiler, .table = table->record, .path = written.name};
    uint32_t *data = mote_allocate_asset(&import, 1, written.size, mote_mesh_columns(), MOTE_MESH_COLUMN_COUNT);
    for (uint32_t i = 0; data && i < table->columns.all.count; i++) {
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
    if (data) {
        mote_mesh_complete(data, written.capacity, written.capacity);
        take_columns(model, table);
    }
    return data != NULL;
}

static bool resolve_imported_asset(Model *model, Table *table) {
    Compiler *compiler = model->compiler;
    const Syntax *syntax = table->symbol->syntax;
    const Syntax *file = mote_require_argument(compiler, syntax, "file");
    const char *name = mote_string_of(compiler, file);
    Import import = {
        .compiler = compiler, .table = table->record, .srgb = mote_flag_setting(model, syntax, "srgb", true)};
    if (!name || !mote_import_asset(&import, name, file->location)) {
        return false;
    }
    model->effect->channels[table->index] = import.channels;
    take_columns(model, table);
    return true;
}

// A binary file can give a NaN any sign and payload, and so can arithmetic on a mesh.
static void unify_nans(const MoteTable *table) {
    for (uint32_t slot = 0; slot < table->layout.slot_count; slot++) {
        for (uint32_t row = 0; table->layout.scalars[slot] == MOTE_FLOAT && row < table->capacity; row++) {
            uint32_t *word = (uint32_t *)&table->data[(size_t)slot * table->capacity + row];
            *word = mote_canonical_float(*word);
        }
    }
}

static bool resolve_asset(Model *model, Table *table) {
    MoteTableKind kind = table->record->kind;
    const Syntax *syntax = table->symbol->syntax;
    bool is_written = syntax->items.count > 0;
    bool is_lattice = kind == MOTE_TABLE_TEXTURE || kind == MOTE_TABLE_FIELD;
    const char *known[4] = {NULL};
    const char **next = known;
    if (is_lattice || !is_written) {
        *next++ = is_written ? "size" : "file";
    }
    if (is_lattice) {
        *next++ = "edge";
    }
    if (!is_written && (kind == MOTE_TABLE_TEXTURE || kind == MOTE_TABLE_POINTS)) {
        *next = "srgb";
    }
    mote_check_argument_names(model->compiler, syntax, known);
    table->record->edge = is_lattice ? mote_word_setting(model->compiler, syntax, "edge", MOTE_WORDS_EDGE) : 0;
    bool resolved = is_written ? resolve_written_asset(model, table) &&
                                     (kind != MOTE_TABLE_MESH || complete_written_mesh(model, table))
                               : resolve_imported_asset(model, table);
    if (resolved && kind != MOTE_TABLE_TEXTURE) { // No image holds a NaN.
        unify_nans(table->record);
    }
    return resolved;
}

static bool resolve_by_kind(Model *model, Table *table) {
    switch (table->record->kind) {
    case MOTE_TABLE_EMITTER: resolve_emitter(model, table); return true;
    case MOTE_TABLE_EVENT: resolve_event(model, table); return true;
    case MOTE_TABLE_GRID:
    case MOTE_TABLE_TARGET: return resolve_grid(model, table);
    case MOTE_TABLE_NEIGHBORS: return resolve_neighbors(model, table);
    case MOTE_TABLE_ARRAY: return resolve_array(model, table);
    default: return resolve_asset(model, table);
    }
}

bool mote_resolve_table(Model *model, Table *table, SourceLocation requester) {
    Symbol *symbol = table->symbol;
    if (symbol->progress == PROGRESS_BEGUN) {
        mote_error_at(model->compiler, requester, "the settings of '%s' depend on itself", table->record->name);
    } else if (symbol->progress == PROGRESS_NONE) {
        symbol->progress = PROGRESS_BEGUN;
        symbol->progress = resolve_by_kind(model, table) ? PROGRESS_DONE : PROGRESS_FAILED;
    }
    return symbol->progress == PROGRESS_DONE;
}
