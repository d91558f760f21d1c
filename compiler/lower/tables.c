// Reading tables: other particles, neighbours, grids, arrays and assets. Every read becomes `read` operators on a row
// number, so edge handling and interpolation are ordinary arithmetic in the IR.
#include "compiler/lower/lower.h"
#include "vm/parts.h"

enum { MAX_CORNERS = 8 };

// Names

Table *mote_require_part(Lowering *lowering, Table *owner, MoteTableKind kind) {
    return mote_add_part(lowering->model, owner, kind, owner->symbol->syntax->location);
}

// Returns the part that `*rest` begins with, and takes its word from there; or else returns the table itself.
static Table *enter_part(Lowering *lowering, Table *table, const char **rest) {
    for (uint32_t kind = 0; table && kind < MOTE_TABLE_KIND_COUNT; kind++) {
        const char *word = mote_can_have_part(table->record->kind, kind) ? mote_part_word(kind) : NULL;
        const char *after = !word ? NULL : mote_streq(*rest, word) ? "" : mote_strip_prefix(*rest, word);
        Table *part = after ? mote_require_part(lowering, table, kind) : NULL;
        if (part) {
            *rest = after;
            return part;
        }
    }
    return table;
}

Table *mote_table_named(Lowering *lowering, const Syntax *name, const char **rest) {
    const char *parameter = lowering->frame->is_pure ? NULL : mote_strip_prefix(name->name, "User");
    if (parameter) {
        const Variable *variable = mote_find_longest(lowering, &lowering->model->user, parameter, rest);
        return variable ? variable->array : NULL;
    }
    Lookup lookup = mote_lookup_unqualified(lowering, name);
    *rest = lookup.rest;
    return lookup.symbol ? enter_part(lowering, lookup.symbol->table, rest) : NULL;
}

bool mote_table_is_readable(Lowering *lowering, Table *table, SourceLocation location) {
    if (table->record->kind == MOTE_TABLE_EVENT) {
        mote_error_at(lowering->compiler, location,
                      "'%s' is an event; an emitter with 'on %s;' reads its records as Source", table->record->name,
                      table->record->name);
        return false;
    }
    if (!mote_table_is_asset(table->record) && mote_stage_runs_on_host(lowering->stage->record)) {
        mote_error_at(lowering->compiler, location, "%s cannot read particles, neighbours or grids, such as '%s'",
                      lowering->stage->record->name, table->record->name);
        return false;
    }
    return mote_resolve_symbol(lowering->model, table->symbol, location);
}

Variable *mote_find_column(Lowering *lowering, Table *table, const char *name, SourceLocation location,
                           const char **rest) {
    MoteTableKind kind = table->record->kind;
    Variable *column = mote_find_longest(lowering, &table->columns, name, rest);
    if (column) {
        mote_use_column(lowering->model, table, column);
        return column;
    }
    // The only column need not be named. In a grid, a word that is no swizzle was meant as a channel.
    if (mote_table_kind(kind)->only_column &&
        (mote_table_is_asset(table->record) || !*name || mote_is_swizzle(name, ROW_WIDTH))) {
        *rest = name;
        return table->columns.all.items[0];
    }
    Suggestion suggestion = mote_begin_suggestion(lowering->compiler, mote_without_swizzles(lowering, name));
    if (!*name) {
        mote_error_at(lowering->compiler, location, "a dot and a name must follow, to say what to read of '%s'",
                      table->record->name);
    } else if (kind == MOTE_TABLE_EMITTER) {
        mote_report_unknown_attribute(lowering, table->emitter, name, location);
    } else {
        mote_suggest_variables(&suggestion, &table->columns);
        mote_unknown_name(lowering->compiler, location, mote_table_is_grid(table->record) ? "channel" : "property",
                          &suggestion);
    }
    return NULL;
}

// Rows

MoteOperand mote_column_operand(const Table *table, const Variable *column) {
    return mote_operand(MOTE_SPACE_COLUMN, table->first_column + column->slot);
}

Value mote_read_row(Lowering *lowering, const Table *table, const Variable *column, Node *row) {
    return mote_read_each(lowering->ir, MOTE_OP_read, column->type, mote_column_operand(table, column), row);
}

static Value table_info(Lowering *lowering, const Table *table, MoteTableInfo first, uint32_t width) {
    MoteOperand operand = mote_operand(MOTE_SPACE_TABLE_INFO, table->index * MOTE_INFO_COUNT + first);
    return mote_inputs(lowering->ir, mote_ints(width), operand);
}

Node *mote_row_count(Lowering *lowering, const Table *table) {
    return table_info(lowering, table, MOTE_INFO_ROWS, 1).parts[0];
}

// A grid's size is a constant, but the host may give an asset another size.
Value mote_table_size(Lowering *lowering, const Table *table) {
    const MoteTable *record = table->record;
    Value size = table_info(lowering, table, MOTE_INFO_SIZE_X, record->dimensions);
    for (uint32_t axis = 0; mote_table_is_grid(record) && axis < record->dimensions; axis++) {
        size.parts[axis] = mote_constant(lowering->ir, MOTE_INT, record->size[axis]);
    }
    return size;
}

Node *mote_cell_row(Lowering *lowering, const Table *table, Value cell, MoteEdge edge) {
    IrGraph *ir = lowering->ir;
    Value size = mote_table_size(lowering, table);
    Node *row = NULL;
    Node *inside = mote_bool(ir, true);
    for (uint32_t axis = cell.type.width; axis-- > 0;) {
        Node *coordinate = cell.parts[axis];
        // The stage's own coordinate is always inside the grid.
        bool is_own =
            table == lowering->stage->table && coordinate == mote_engine_input(lowering, MOTE_ENGINE_CELL).parts[axis];
        if (!is_own && edge == MOTE_EDGE_WRAP) {
            coordinate = mote_apply(ir, MOTE_OP_int_wrap, coordinate, size.parts[axis]);
        } else if (!is_own) {
            Node *last = mote_apply(ir, MOTE_OP_int_sub, size.parts[axis], mote_int(ir, 1));
            coordinate = mote_apply(ir, MOTE_OP_int_max, coordinate, mote_int(ir, 0));
            coordinate = mote_apply(ir, MOTE_OP_int_min, coordinate, last);
        }
        if (!is_own && edge == MOTE_EDGE_ZERO) {
            inside = mote_apply(ir, MOTE_OP_and, inside, mote_apply(ir, MOTE_OP_int_eq, coordinate, cell.parts[axis]));
        }
        Node *before = row ? mote_apply(ir, MOTE_OP_int_mul, row, size.parts[axis]) : NULL;
        row = before ? mote_apply(ir, MOTE_OP_int_add, before, coordinate) : coordinate;
    }
    return mote_select(ir, inside, row, mote_int(ir, -1));
}

// Properties and elements

Value mote_table_property(Lowering *lowering, Table *table, const Syntax *name, const char *property) {
    table = enter_part(lowering, table, &property);
    const MoteTable *record = table->record;
    if (record->kind != MOTE_TABLE_EMITTER && !mote_resolve_symbol(lowering->model, table->symbol, name->location)) {
        return MOTE_NO_VALUE;
    }
    const char *rest = NULL;
    bool is_channel =
        mote_table_is_grid(record) && mote_find_longest(lowering, &table->columns, property, &rest) != NULL;
    bool has_count = mote_table_is(record, MOTE_TRAIT_COUNTED);
    const char *swizzles = mote_streq(property, "Size") ? "" : mote_strip_prefix(property, "Size");
    if (table == lowering->stage->table && mote_table_is_grid(record) && (is_channel || (!swizzles && *property))) {
        return mote_read_reference(lowering, mote_resolve_channel(lowering, name, property), name->location);
    }
    if (swizzles && record->dimensions > 1) {
        return mote_swizzle(lowering->ir, mote_table_size(lowering, table), swizzles, name->location);
    }
    if (has_count && mote_streq(property, "Count")) {
        return mote_scalar(mote_row_count(lowering, table));
    }
    if (is_channel) {
        mote_error_at(lowering->compiler, name->location, "only a stage over '%s' has a cell of it; write %s[cell].%s",
                      record->name, record->name, property);
    } else {
        mote_error_at(lowering->compiler, name->location, "'%s' is no value; %s", name->name,
                      record->dimensions > 1 ? "take its .Size, a .sample(uv) or a [cell]"
                      : has_count            ? "take its .Count, or an element by its [index]"
                                             : "see the manual for what it can do");
    }
    return MOTE_NO_VALUE;
}

Value mote_table_element(Lowering *lowering, Table *table, const Syntax *index, const char *member,
                         SourceLocation location) {
    if (!mote_table_is_readable(lowering, table, location)) {
        return MOTE_NO_VALUE;
    }
    // A stock module indexes a neighbour table to read its particles, so that it needs no input for the emitter.
    table = lowering->frame->is_stock && table->emitter ? table->emitter->table : table;
    const MoteTable *record = table->record;
    Value at = mote_lower_as(lowering, index, mote_ints(record->dimensions));
    const char *swizzles = NULL;
    Variable *column = mote_find_column(lowering, table, member, location, &swizzles);
    if (!column || !mote_is_value(at)) {
        return MOTE_NO_VALUE;
    }
    Node *row = record->dimensions > 1 ? mote_cell_row(lowering, table, at, record->edge) : at.parts[0];
    Value value = record->kind == MOTE_TABLE_EMITTER ? mote_read_particle(lowering, table->emitter, column, row)
                                                     : mote_read_row(lowering, table, column, row);
    return mote_swizzle(lowering->ir, value, swizzles, location);
}

// Methods

// Interpolates linearly between cell centres: along x first, then y, then z.
static Value sample(Lowering *lowering, const Table *table, const Variable *column, Value uv) {
    assert(1U << uv.type.width <= MAX_CORNERS);
    IrGraph *ir = lowering->ir;
    Value size = mote_vec_op(ir, MOTE_OP_to_float, mote_table_size(lowering, table), MOTE_NO_VALUE);
    Value coordinate =
        mote_vec_op(ir, MOTE_OP_sub, mote_vec_op(ir, MOTE_OP_mul, uv, size), mote_scalar(mote_float(ir, 0.5F)));
    Value below = mote_vec_op(ir, MOTE_OP_floor, coordinate, MOTE_NO_VALUE);
    Value share = mote_vec_op(ir, MOTE_OP_saturate, mote_vec_op(ir, MOTE_OP_sub, coordinate, below), MOTE_NO_VALUE);
    Value low = mote_vec_op(ir, MOTE_OP_to_int, below, MOTE_NO_VALUE);
    Value high = mote_vec_op(ir, MOTE_OP_int_add, low, mote_scalar(mote_int(ir, 1)));

    Value corners[MAX_CORNERS] = {0};
    uint32_t count = 1U << uv.type.width;
    for (uint32_t corner = 0; corner < count; corner++) {
        Value cell = low;
        for (uint32_t axis = 0; axis < uv.type.width; axis++) {
            cell.parts[axis] = corner >> axis & 1U ? high.parts[axis] : low.parts[axis];
        }
        Value value = mote_read_row(lowering, table, column, mote_cell_row(lowering, table, cell, table->record->edge));
        corners[corner] = mote_convert(ir, value, mote_floats(column->type.width), ir->location);
    }
    for (uint32_t axis = 0; axis < uv.type.width; axis++) {
        count /= 2;
        for (size_t i = 0; i < count; i++) {
            corners[i] = mote_lerp(ir, corners[2 * i], corners[2 * i + 1], mote_scalar(share.parts[axis]));
        }
    }
    return corners[0];
}

// On return, `member` holds the swizzles that follow the column's name.
static Value lower_sample(Lowering *lowering, Table *table, const Syntax *call, const char **member,
                          SourceLocation location) {
    Value uv = mote_only_argument(lowering, call, mote_floats(table->record->dimensions));
    const Variable *column = mote_find_column(lowering, table, *member, location, member);
    if (column && column->type.scalar == MOTE_BOOL) {
        return mote_report_invalid(lowering->compiler, location, "there is nothing between two bools; read a [cell]");
    }
    return column && mote_is_value(uv) ? sample(lowering, table, column, uv) : MOTE_NO_VALUE;
}

Node *mote_neighbor_query(Lowering *lowering, const Syntax *call) {
    if (!mote_check_arguments(lowering, call, 2, 2)) {
        return NULL;
    }
    Value query = mote_lower_as(lowering, call->arguments.items[0], mote_floats(3));
    Value radius = mote_lower_as(lowering, call->arguments.items[1], mote_floats(1));
    query.parts[3] = radius.parts[0];
    return mote_is_value(query) && mote_is_value(radius) ? mote_pack(lowering->ir, query.parts, 4) : NULL;
}

// Applies `find` or `nearest`. `key` is NULL after an error.
static Value search(Lowering *lowering, const Table *table, MoteOp op, Node *key) {
    MoteOperand operand = mote_operand(MOTE_SPACE_TABLE, table->index);
    return key ? mote_read_each(lowering->ir, op, mote_ints(1), operand, key) : MOTE_NO_VALUE;
}

Value mote_table_method(Lowering *lowering, Table *table, const Syntax *call, const char *method, const char *member,
                        SourceLocation location) {
    const MoteTable *record = table->record;
    if (!mote_table_is_readable(lowering, table, call->location)) {
        return MOTE_NO_VALUE;
    }
    const char *known = record->dimensions > 1                 ? "sample"
                        : record->kind == MOTE_TABLE_EMITTER   ? "find"
                        : record->kind == MOTE_TABLE_NEIGHBORS ? "nearest"
                                                               : NULL;
    Value value = MOTE_NO_VALUE;
    if (record->kind == MOTE_TABLE_MESH && mote_streq(method, "raycast")) {
        value = mote_lower_raycast(lowering, table, call, &member, location);
    } else if (record->kind == MOTE_TABLE_MESH && mote_streq(method, "at")) {
        value = mote_lower_place(lowering, table, call, &member, location);
    } else if (record->kind == MOTE_TABLE_MESH) {
        value = mote_mesh_method(lowering, table, call, method);
    } else if (record->kind == MOTE_TABLE_NEIGHBORS && mote_streq(method, "within")) {
        mote_error_at(lowering->compiler, call->location, "'within' is for a loop: for (int j in %s(p, radius))",
                      call->name);
    } else if (!known || !mote_streq(method, known)) {
        mote_unknown_name(lowering->compiler, call->location, "function",
                          &(Suggestion){.name = method, .nearest = known});
    } else if (record->kind == MOTE_TABLE_EMITTER) {
        value = search(lowering, table, MOTE_OP_find, mote_only_argument(lowering, call, mote_ints(1)).parts[0]);
    } else if (record->kind == MOTE_TABLE_NEIGHBORS) {
        value = search(lowering, table, MOTE_OP_nearest, mote_neighbor_query(lowering, call));
    } else {
        value = lower_sample(lowering, table, call, &member, location);
    }
    return mote_swizzle(lowering->ir, value, member, location);
}
