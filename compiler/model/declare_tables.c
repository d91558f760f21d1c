// The settings and the contents of tables: emitters, grids, events, neighbours, arrays and assets.
#include "compiler/import/import.h"
#include "compiler/lower/lower.h"
#include "opcodes/dialect_c.h"
#include "vm/mesh.h"

enum { DEFAULT_CAPACITY = 1000 };

static const MoteType COLOR = {MOTE_FLOAT, 4};

static void add_columns(Model *model, Table *table) {
    List columns = table->symbol->syntax->items;
    for (uint32_t i = 0; i < columns.count; i++) {
        const Syntax *column = columns.items[i];
        if (mote_find_variable(&table->columns, column->name)) {
            mote_error_at(model->compiler, column->where, "'%s' is declared twice", column->name);
        } else {
            mote_add_variable(model, &table->columns, column->name, column->type, column->where);
        }
        if (column->right && !mote_table_is_asset(table->stored)) {
            mote_error_at(model->compiler, column->right->where,
                          "only an asset comes with values; these start at zero");
        }
    }
}

static void refuse_columns(Model *model, const Table *table) {
    const Syntax *syntax = table->symbol->syntax;
    if (syntax->items.count > 0) {
        mote_error_at(model->compiler, ((Syntax *)syntax->items.items[0])->where,
                      "'%s' cannot declare names of its own", syntax->name);
    }
}

static bool settle_size(Model *model, Table *table, uint32_t most_dimensions) {
    MoteTable *stored = table->stored;
    const Syntax *size = mote_required_setting(model->compiler, table->symbol->syntax, "size");
    Value value = size ? mote_constant_value(model, size) : MOTE_NO_VALUE;
    stored->dimensions = 2;
    if (!mote_is_value(value)) {
        return false;
    }
    if (value.type.scalar != MOTE_INT || value.type.width < 2 || value.type.width > most_dimensions) {
        mote_error_at(model->compiler, size->where, "this size must be an int2%s",
                      most_dimensions > 2 ? " or int3" : "");
        return false;
    }
    stored->dimensions = value.type.width;
    uint64_t cells = 1;
    for (uint32_t axis = 0; axis < stored->dimensions; axis++) {
        stored->size[axis] = value.parts[axis]->is.word;
        cells *= stored->size[axis];
        if (cells == 0 || cells > MOTE_MAX_ROWS) {
            mote_error_at(model->compiler, size->where,
                          "a size is at least 1 each way, and has no more cells than the limit of %d", MOTE_MAX_ROWS);
            return false;
        }
    }
    stored->capacity = (uint32_t)cells;
    return true;
}

static void settle_emitter(Model *model, Table *table) {
    static const char *const known[] = {"capacity", "space", "when_full", NULL};
    const Syntax *syntax = table->symbol->syntax;
    mote_check_settings(model->compiler, syntax, known);
    table->stored->capacity = mote_count_setting(model, syntax, "capacity", DEFAULT_CAPACITY, MOTE_MAX_ROWS);
    table->emitter->stored->local_space = mote_word_setting(model->compiler, syntax, "space", MOTE_WORDS_SPACE);
    table->emitter->stored->replace_oldest =
        mote_word_setting(model->compiler, syntax, "when_full", MOTE_WORDS_WHEN_FULL);
}

static bool settle_grid(Model *model, Table *table) {
    static const char *const known[] = {"size", "edge", NULL};
    const Syntax *syntax = table->symbol->syntax;
    bool is_target = table->stored->kind == MOTE_TABLE_TARGET;
    mote_check_settings(model->compiler, syntax, known);
    table->stored->edge = mote_word_setting(model->compiler, syntax, "edge", MOTE_WORDS_EDGE);
    if (is_target) {
        refuse_columns(model, table);
        mote_add_variable(model, &table->columns, "Color", COLOR, syntax->where);
    } else {
        add_columns(model, table);
    }
    return settle_size(model, table, is_target ? 2 : 3);
}

static void settle_event(Model *model, Table *table) {
    static const char *const known[] = {"capacity", NULL};
    const Syntax *syntax = table->symbol->syntax;
    mote_check_settings(model->compiler, syntax, known);
    table->stored->capacity = mote_count_setting(model, syntax, "capacity", DEFAULT_CAPACITY, MOTE_MAX_ROWS);
    add_columns(model, table);
}

static bool settle_neighbors(Model *model, Table *table) {
    static const char *const known[] = {"of", "cell", NULL};
    Compiler *compiler = model->compiler;
    const Syntax *syntax = table->symbol->syntax;
    mote_check_settings(compiler, syntax, known);
    refuse_columns(model, table);
    const Syntax *cell = mote_required_setting(compiler, syntax, "cell");
    uint32_t size = 0;
    if (cell && mote_constant_words(model, cell, (MoteType){MOTE_FLOAT, 1}, &size, 1) &&
        !(float_of(size) > 0 && isfinite(float_of(size)))) {
        mote_error_at(compiler, cell->where, "a cell's size must be finite and above zero");
    }
    const Table *of = mote_table_setting(model, mote_required_setting(compiler, syntax, "of"), MOTE_TABLE_EMITTER);
    if (of) {
        table->emitter = of->emitter;
        table->emitter->is_indexed = true;
        table->stored->emitter = of->stored->emitter;
        table->stored->cell_size = float_of(size);
    }
    return of != NULL;
}

// Assets

// `lists` has one for each column, or NULL for no rows.
static bool fill_rows(Model *model, Table *table, const Syntax *const *lists) {
    MoteTable *stored = table->stored;
    mote_pack_layout(model, &stored->layout, table->columns.all);
    if (stored->dimensions == 1) {
        stored->size[0] = stored->capacity = table->columns.all.count > 0 && lists[0] ? lists[0]->items.count : 0;
    }
    for (uint32_t i = 0; i < table->columns.all.count; i++) {
        const Variable *column = table->columns.all.items[i];
        if ((lists[i] ? lists[i]->items.count : 0) != stored->capacity) {
            mote_error_at(model->compiler, column->where, "'%s' needs %u values", column->name, stored->capacity);
            return false;
        }
    }
    uint32_t *data =
        mote_new_array(&model->compiler->lasting, stored->capacity, stored->layout.slot_count * sizeof *data);
    for (uint32_t i = 0; i < table->columns.all.count; i++) {
        const Variable *column = table->columns.all.items[i];
        for (uint32_t row = 0; row < stored->capacity; row++) {
            uint32_t *first = data + (size_t)column->slot * stored->capacity + row;
            mote_constant_words(model, lists[i]->items.items[row], column->type, first, stored->capacity);
        }
    }
    stored->data = data;
    return true;
}

static bool settle_array(Model *model, Table *table) {
    const Syntax *syntax = table->symbol->syntax;
    const Syntax *list = syntax->right;
    mote_add_variable(model, &table->columns, "Value", syntax->type, syntax->where);
    return fill_rows(model, table, &list);
}

// Its rows are written out, as the disassembler does.
static bool settle_written_asset(Model *model, Table *table) {
    MoteTableKind kind = table->stored->kind;
    const Syntax *syntax = table->symbol->syntax;
    const Syntax **lists = mote_new_array(&model->compiler->lasting, syntax->items.count, sizeof(void *));
    for (uint32_t i = 0; i < syntax->items.count; i++) {
        lists[i] = ((Syntax *)syntax->items.items[i])->right;
    }
    add_columns(model, table);
    const Variable *only = table->columns.all.count == 1 ? table->columns.all.items[0] : NULL;
    if ((kind == MOTE_TABLE_TEXTURE &&
         !(only && mote_same(only->name, "Color") && mote_type_equal(only->type, COLOR))) ||
        (kind == MOTE_TABLE_FIELD && !(only && mote_same(only->name, "Value")))) {
        mote_error_at(model->compiler, syntax->where,
                      "a texture holds just a 'float4 Color', and a field just a 'Value'");
        return false;
    }
    bool has_size = kind == MOTE_TABLE_TEXTURE || kind == MOTE_TABLE_FIELD;
    return (!has_size || settle_size(model, table, kind == MOTE_TABLE_FIELD ? 3 : 2)) && fill_rows(model, table, lists);
}

static void take_columns(Model *model, Table *table) {
    const MoteLayout *layout = &table->stored->layout;
    table->columns = (Names){0};
    for (uint32_t i = 0; i < layout->variable_count; i++) {
        const MoteVariable *column = &layout->variables[i];
        mote_add_variable(model, &table->columns, column->name, column->type, table->symbol->syntax->where);
    }
}

// A mesh that is written out may leave out any column.
static bool complete_written_mesh(Model *model, Table *table) {
    const MoteTable written = *table->stored;
    Import import = {.compiler = model->compiler, .table = table->stored, .path = written.name};
    uint32_t *data = mote_shape_asset(&import, 1, written.size, mote_mesh_columns(), MOTE_MESH_COLUMN_COUNT);
    for (uint32_t i = 0; data && i < table->columns.all.count; i++) {
        const Variable *given = table->columns.all.items[i];
        const MoteVariable *column = mote_layout_find(&table->stored->layout, given->name);
        if (!column || !mote_type_equal(column->type, given->type)) {
            mote_error_at(model->compiler, given->where,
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

static bool settle_imported_asset(Model *model, Table *table) {
    Compiler *compiler = model->compiler;
    const Syntax *syntax = table->symbol->syntax;
    const Syntax *file = mote_required_setting(compiler, syntax, "file");
    const char *name = mote_string_of(compiler, file);
    Import import = {
        .compiler = compiler, .table = table->stored, .srgb = mote_flag_setting(model, syntax, "srgb", true)};
    if (!name || !mote_import_asset(&import, name, file->where)) {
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

static bool settle_asset(Model *model, Table *table) {
    MoteTableKind kind = table->stored->kind;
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
    mote_check_settings(model->compiler, syntax, known);
    table->stored->edge = is_lattice ? mote_word_setting(model->compiler, syntax, "edge", MOTE_WORDS_EDGE) : 0;
    bool settled = is_written ? settle_written_asset(model, table) &&
                                    (kind != MOTE_TABLE_MESH || complete_written_mesh(model, table))
                              : settle_imported_asset(model, table);
    if (settled && kind != MOTE_TABLE_TEXTURE) { // No image holds a NaN.
        unify_nans(table->stored);
    }
    return settled;
}

static bool settle(Model *model, Table *table) {
    switch (table->stored->kind) {
    case MOTE_TABLE_EMITTER: settle_emitter(model, table); return true;
    case MOTE_TABLE_EVENT: settle_event(model, table); return true;
    case MOTE_TABLE_GRID:
    case MOTE_TABLE_TARGET: return settle_grid(model, table);
    case MOTE_TABLE_NEIGHBORS: return settle_neighbors(model, table);
    case MOTE_TABLE_ARRAY: return settle_array(model, table);
    default: return settle_asset(model, table);
    }
}

bool mote_settle_table(Model *model, Table *table, Where asker) {
    Symbol *symbol = table->symbol;
    if (symbol->progress == PROGRESS_BEGUN) {
        mote_error_at(model->compiler, asker, "the settings of '%s' depend on itself", table->stored->name);
    } else if (symbol->progress == PROGRESS_NONE) {
        symbol->progress = PROGRESS_BEGUN;
        symbol->progress = settle(model, table) ? PROGRESS_DONE : PROGRESS_FAILED;
    }
    return symbol->progress == PROGRESS_DONE;
}
