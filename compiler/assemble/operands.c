// The operands of a line of assembly. Lowering turns each one into nodes, which are mostly plain inputs and constants.
#include "compiler/assemble/assemble.h"
#include "compiler/codegen/flatten.h"

// An operand may declare what it names. This returns such an operand as a plain name.
static Syntax without_type(const Syntax *operand) {
    Syntax name = {.kind = SYNTAX_NAME, .location = operand->location, .name = operand->name};
    return mote_declares_variable(operand) ? name : *operand;
}

// Results

// Appends the slots that `syntax` names to the first `width` parts of `slots`. Returns the new width, or 0 after an
// error.
static uint32_t add_results(Lowering *lowering, const Syntax *syntax, Value *slots, uint32_t width) {
    Syntax name = without_type(syntax);
    Target target = mote_lower_target(lowering, &name);
    for (uint32_t i = 0; i < target.part_count; i++) {
        Node *slot = target.parts[i].ssa->value;
        if (slot->key.kind != NODE_INPUT || !mote_is_true(target.parts[i].when) || width == MATRIX_WIDTH ||
            (width > 0 && slot->key.scalar != slots->type.scalar)) {
            mote_error_at(lowering->compiler, syntax->location,
                          "a result is of one type, is declared in this program, and has no index but a constant");
            return 0;
        }
        slots->type.scalar = slot->key.scalar;
        slots->parts[width++] = slot;
    }
    return target.type.width > 0 ? width : 0;
}

Value mote_result_operand(Lowering *lowering, const Syntax *syntax) {
    Value slots = MOTE_NO_VALUE;
    bool is_list = syntax->kind == SYNTAX_CONSTRUCT && syntax->arguments.count > 0;
    for (uint32_t i = 0; i < (is_list ? syntax->arguments.count : 1) && (i == 0 || mote_is_value(slots)); i++) {
        const Syntax *part = is_list ? syntax->arguments.items[i] : syntax;
        slots.type.width = add_results(lowering, part, &slots, slots.type.width);
    }
    return slots;
}

// Columns, curves and tables

static Value column_named(Lowering *lowering, const Syntax *name, Table *table, const char *rest) {
    Variable *column = mote_find_column(lowering, table, rest, name->location, &rest);
    if (!column) {
        return MOTE_NO_VALUE;
    }
    if (column->builtin && column->builtin->id > MOTE_ATTRIBUTE_ID) {
        return mote_report_invalid(lowering->compiler, name->location,
                                   "'%s' is computed, and is not a column; write %s[index].%s", column->name,
                                   table->record->name, column->name);
    }
    if (table->record->kind == MOTE_TABLE_EMITTER) {
        mote_use_attribute(lowering, table->emitter, column, true);
    }
    Value columns = mote_inputs(lowering->ir, column->type, mote_column_operand(table, column));
    return mote_swizzle(lowering->ir, columns, rest, name->location);
}

static Value reference_named(Lowering *lowering, const Syntax *name, MoteOperandKind kind) {
    const char *rest = "";
    Table *table = name->kind == SYNTAX_NAME ? mote_table_named(lowering, name, &rest) : NULL;
    Lookup lookup = name->kind == SYNTAX_NAME ? mote_lookup(lowering, name->name) : (Lookup){0};
    const Symbol *curve = lookup.symbol && lookup.symbol->syntax->kind == SYNTAX_CURVE ? lookup.symbol : NULL;
    if (kind == MOTE_KIND_CURVE && curve) {
        Value whole = mote_inputs(lowering->ir, curve->syntax->type, mote_operand(MOTE_SPACE_CURVE, curve->curve));
        return mote_swizzle(lowering->ir, whole, lookup.rest, name->location);
    }
    if (kind == MOTE_KIND_COLUMN && table) {
        return mote_table_is_readable(lowering, table, name->location) ? column_named(lowering, name, table, rest)
                                                                       : MOTE_NO_VALUE;
    }
    if (kind == MOTE_KIND_EMITTER || kind == MOTE_KIND_NEIGHBORS) {
        table = mote_find_table(lowering->model, name, NULL,
                                kind == MOTE_KIND_EMITTER ? MOTE_TABLE_EMITTER : MOTE_TABLE_NEIGHBORS);
        return table ? mote_inputs(lowering->ir, mote_ints(1), mote_operand(MOTE_SPACE_TABLE, table->index))
                     : MOTE_NO_VALUE;
    }
    if (kind == MOTE_KIND_HIERARCHY && table && table->record->kind == MOTE_TABLE_HIERARCHY && !*rest) {
        return mote_inputs(lowering->ir, mote_ints(1), mote_operand(MOTE_SPACE_TABLE, table->index));
    }
    if (name->kind == SYNTAX_NAME && !lookup.symbol && !lookup.binding &&
        mote_namespace_of(name->name) == NAMESPACE_NONE) {
        mote_report_unknown_name(lowering, name);
    }
    return mote_report_invalid(lowering->compiler, name->location, "expected %s",
                               kind == MOTE_KIND_CURVE       ? "a curve"
                               : kind == MOTE_KIND_HIERARCHY ? "the hierarchy of a mesh, such as Level.Hierarchy"
                                                             : "a column, such as Sparks.Position or User.weights");
}

// Lowers a column, curve or table, with any swizzles and constant indices.
static Value reference_operand(Lowering *lowering, const Syntax *syntax, MoteOperandKind kind) {
    if (syntax->kind == SYNTAX_MEMBER) {
        Value whole = reference_operand(lowering, syntax->object, kind);
        return mote_swizzle(lowering->ir, whole, syntax->name, syntax->location);
    }
    if (syntax->kind != SYNTAX_INDEX) {
        return reference_named(lowering, syntax, kind);
    }
    Value whole = reference_operand(lowering, syntax->object, kind);
    Value index = mote_lower_constant(lowering->model, syntax->index, NULL);
    index = mote_convert(lowering->ir, index, mote_ints(1), syntax->index->location);
    uint32_t stride = mote_index_stride(lowering, whole.type, index, syntax->index->location);
    return stride > 0 ? mote_slice(whole, index.parts[0]->key.word * stride, stride) : MOTE_NO_VALUE;
}

// Values

// Whether the operand is made of names, components and constructors, with no call.
static bool is_plain(const Syntax *syntax) {
    for (uint32_t i = 0; syntax->kind == SYNTAX_CONSTRUCT && i < syntax->arguments.count; i++) {
        const Syntax *part = syntax->arguments.items[i];
        if (part->kind == SYNTAX_CALL) {
            return false;
        }
    }
    return syntax->kind == SYNTAX_NAME || syntax->kind == SYNTAX_CONSTRUCT ||
           ((syntax->kind == SYNTAX_MEMBER || syntax->kind == SYNTAX_INDEX) && is_plain(syntax->object));
}

Value mote_source_operand(Lowering *lowering, const Syntax *syntax, MoteOperandRule rule) {
    if (rule.width == 0) {
        return reference_operand(lowering, syntax, rule.kind);
    }
    Syntax plain = without_type(syntax);
    Value value = mote_lower_expression(lowering, &plain);
    if (!is_plain(&plain) && !mote_is_constant_value(value)) {
        return mote_report_invalid(
            lowering->compiler, syntax->location,
            "an operand is a name, a swizzle or a constant; give this an instruction of its own");
    }
    return value;
}

// Writes the nodes of a list that are live or that a live one needs, and empties the list.
static void write_live_nodes(Lowering *lowering, CodeWriter *writer, List *nodes) {
    for (uint32_t i = nodes->count; i-- > 0;) {
        const Node *node = nodes->items[i];
        if (node->extra) {
            mote_error_at(lowering->compiler, writer->location, "an operand cannot branch or loop");
            nodes->count = 0;
            return;
        }
        for (uint32_t input = 0; node->live && input < MOTE_MAX_OPERAND_WIDTH && node->key.inputs[input]; input++) {
            node->key.inputs[input]->live = true;
        }
    }
    for (uint32_t i = 0; i < nodes->count; i++) {
        if (((Node *)nodes->items[i])->live) {
            mote_flatten_node(writer, nodes->items[i]);
        }
    }
    nodes->count = 0;
}

void mote_materialize(Lowering *lowering, CodeWriter *writer, Node *const *nodes, uint32_t count,
                      MoteOperand *operands) {
    IrGraph *ir = lowering->ir;
    for (uint32_t i = 0; i < count; i++) {
        if (nodes[i]) {
            nodes[i]->live = true;
        }
    }
    write_live_nodes(lowering, writer, &ir->setup.nodes);
    write_live_nodes(lowering, writer, &ir->body.nodes);
    for (uint32_t i = 0; i < count; i++) {
        operands[i] = mote_operand_of(writer, nodes[i]);
    }
}
