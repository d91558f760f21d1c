// Assignments and declarations: what their left side names, and writing to it.
#include "compiler/lower/lower.h"

#define NO_TARGET ((Target){.share_count = 0})

static Target whole_target(Lowering *lowering, Cell *cells, MoteType type) {
    Target target = {.type = type, .share_count = type.width};
    for (uint32_t i = 0; i < type.width; i++) {
        target.shares[i] = (Share){&cells[i], mote_bool(lowering->graph, true), i};
    }
    return target;
}

static bool repeats_a_component(Lowering *lowering, const uint32_t *order, uint32_t width, Where where) {
    uint32_t seen = 0;
    for (uint32_t i = 0; i < width; i++) {
        if (seen >> order[i] & 1U) {
            mote_error_at(lowering->compiler, where, "a component cannot be assigned twice at once");
            return true;
        }
        seen |= 1U << order[i];
    }
    return false;
}

static Target swizzle_target(Lowering *lowering, Target whole, const char *swizzles, Where where) {
    uint32_t order[MATRIX_WIDTH] = {0};
    Target target = {
        .type = {whole.type.scalar, mote_swizzle_order(lowering->compiler, whole.type, swizzles, where, order)}};
    if (repeats_a_component(lowering, order, target.type.width, where)) {
        return NO_TARGET;
    }
    for (uint32_t component = 0; component < target.type.width; component++) {
        for (uint32_t i = 0; i < whole.share_count; i++) {
            if (whole.shares[i].component == order[component]) {
                target.shares[target.share_count++] = (Share){whole.shares[i].cell, whole.shares[i].when, component};
            }
        }
    }
    return target;
}

static Target index_target(Lowering *lowering, const Syntax *syntax) {
    Graph *graph = lowering->graph;
    Target whole = mote_lower_target(lowering, syntax->left);
    Value index = whole.type.width > 0 ? mote_lower_as(lowering, syntax->right, mote_ints(1)) : MOTE_NO_VALUE;
    uint32_t stride = mote_index_stride(lowering, whole.type, index, syntax->right->where);
    Target target = {.type = {whole.type.scalar, stride}};
    for (uint32_t i = 0; stride > 0 && i < whole.share_count; i++) {
        Share share = whole.shares[i];
        Node *is_it =
            mote_apply(graph, MOTE_OP_int_eq, index.parts[0], mote_constant(graph, MOTE_INT, share.component / stride));
        Node *when = mote_apply(graph, MOTE_OP_and, share.when, is_it);
        if (!mote_is_bits(when, 0)) {
            target.shares[target.share_count++] = (Share){share.cell, when, share.component % stride};
        }
    }
    return target;
}

static Target reference_target(Lowering *lowering, Reference reference, Where where) {
    Cell *cells = mote_cells_to_write(lowering, reference, where);
    return cells ? swizzle_target(lowering, whole_target(lowering, cells, reference.variable->type), reference.rest,
                                  where)
                 : NO_TARGET;
}

static const char *symbol_refusal(const Symbol *symbol) {
    if (!symbol->table) {
        return "it is not a variable";
    }
    if (mote_table_is_grid(symbol->table->stored)) {
        return "a stage over a grid writes its own cell, and a particle stage can add to any with +=";
    }
    return "other particles and assets can only be read";
}

static Target name_target(Lowering *lowering, const Syntax *name) {
    Namespace space = mote_namespace_of(name->name);
    if (space != NAMESPACE_NONE && space != NAMESPACE_INPUT && space != NAMESPACE_ENGINE) {
        return reference_target(lowering, mote_refer(lowering, name, true), name->where);
    }
    Meaning meaning = mote_plain_meaning(lowering, name);
    if (meaning.binding && !meaning.binding->refusal) {
        Target whole = whole_target(lowering, meaning.binding->cells, meaning.binding->type);
        return swizzle_target(lowering, whole, meaning.rest, name->where);
    }
    if (meaning.symbol && mote_over_grid(lowering) && meaning.symbol->table == lowering->stage->table &&
        *meaning.rest) {
        return reference_target(lowering, mote_refer_to_channel(lowering, name, meaning.rest), name->where);
    }
    if (meaning.binding || meaning.symbol || space == NAMESPACE_ENGINE) {
        const char *refusal = meaning.binding  ? meaning.binding->refusal
                              : meaning.symbol ? symbol_refusal(meaning.symbol)
                                               : "Engine is read-only";
        mote_error_at(lowering->compiler, name->where, "cannot write '%s' here: %s", name->name, refusal);
    } else {
        mote_report_unknown_name(lowering, name);
    }
    return NO_TARGET;
}

Target mote_lower_target(Lowering *lowering, const Syntax *syntax) {
    switch (syntax->kind) {
    case SYNTAX_NAME: return name_target(lowering, syntax);
    case SYNTAX_INDEX: return index_target(lowering, syntax);
    case SYNTAX_MEMBER:
        return swizzle_target(lowering, mote_lower_target(lowering, syntax->left), syntax->name, syntax->where);
    default:
        mote_error_at(lowering->compiler, syntax->where, "this is a value, and cannot be assigned");
        return NO_TARGET;
    }
}

static Value read_target(Lowering *lowering, const Target *target) {
    Graph *graph = lowering->graph;
    Value value = mote_zero(graph, target->type);
    for (uint32_t i = 0; i < target->share_count; i++) {
        Share share = target->shares[i];
        Node **part = &value.parts[share.component];
        *part = mote_select(graph, share.when, mote_read_cell(graph, share.cell), *part);
    }
    return value;
}

static void write_target(Lowering *lowering, const Target *target, Value value, Where where) {
    Graph *graph = lowering->graph;
    value = mote_convert(graph, value, target->type, where);
    for (uint32_t i = 0; mote_is_value(value) && i < target->share_count; i++) {
        Share share = target->shares[i];
        Node *old = mote_read_cell(graph, share.cell);
        mote_write_cell(graph, share.cell, mote_select(graph, share.when, value.parts[share.component], old));
    }
}

// Scatter

// The grid of `Grid[cell].Channel += ...`, or NULL if the assignment has another form.
static Table *scattered_grid(Lowering *lowering, const Syntax *assignment) {
    const Syntax *left = assignment->left;
    if ((!mote_same(assignment->name, "+") && !mote_same(assignment->name, "-")) || left->kind != SYNTAX_MEMBER ||
        left->left->kind != SYNTAX_INDEX || left->left->left->kind != SYNTAX_NAME) {
        return NULL;
    }
    const char *rest = NULL;
    Table *table = mote_table_named(lowering, left->left->left, &rest);
    return table && !*rest && mote_table_is_grid(table->stored) ? table : NULL;
}

static void scatter(Lowering *lowering, Table *grid, const Syntax *assignment) {
    Graph *graph = lowering->graph;
    const Syntax *member = assignment->left;
    if (!mote_can_perform(lowering, MOTE_OP_scatter, assignment->where) ||
        !mote_table_is_readable(lowering, grid, member->where)) {
        return;
    }
    Value cell = mote_lower_as(lowering, member->left->right, mote_ints(grid->stored->dimensions));
    const char *swizzles = NULL;
    const Variable *channel = mote_find_column(lowering, grid, member->name, member->where, &swizzles);
    uint32_t order[MATRIX_WIDTH] = {0};
    uint32_t width =
        channel ? mote_swizzle_order(lowering->compiler, channel->type, swizzles, member->where, order) : 0;
    if (width == 0 || !mote_is_value(cell) || repeats_a_component(lowering, order, width, member->where)) {
        return;
    }
    Value amount = mote_lower_as(lowering, assignment->right, (MoteType){channel->type.scalar, width});
    if (channel->type.scalar == MOTE_BOOL) {
        mote_error_at(lowering->compiler, member->where, "bools cannot be added");
        return;
    }
    if (mote_same(assignment->name, "-")) {
        amount =
            mote_each(graph, channel->type.scalar == MOTE_INT ? MOTE_OP_int_neg : MOTE_OP_neg, amount, MOTE_NO_VALUE);
    }
    Node *row =
        mote_cell_row(lowering, grid, cell, grid->stored->edge == MOTE_EDGE_WRAP ? MOTE_EDGE_WRAP : MOTE_EDGE_ZERO);
    for (uint32_t i = 0; i < amount.type.width; i++) {
        mote_perform(graph, MOTE_OP_scatter, mote_column_operand(grid, channel) + order[i], row, amount.parts[i]);
    }
}

// Statements

void mote_lower_assignment(Lowering *lowering, const Syntax *assignment) {
    Table *grid = scattered_grid(lowering, assignment);
    if (grid) {
        scatter(lowering, grid, assignment);
        return;
    }
    Target target = mote_lower_target(lowering, assignment->left);
    Value value = mote_lower_expression(lowering, assignment->right);
    if (*assignment->name && target.type.width > 0) {
        // A module may write its output, but not read it, which lowering it as a value reports.
        bool is_output = mote_namespace_of(assignment->left->name) == NAMESPACE_OUTPUT;
        Value old = is_output ? mote_lower_expression(lowering, assignment->left) : read_target(lowering, &target);
        value = mote_operate(lowering, assignment, old, value);
    }
    write_target(lowering, &target, value, assignment->right->where);
}

void mote_lower_shared(Lowering *lowering, const Syntax *shared) {
    Value value = mote_lower_expression(lowering, shared->right);
    mote_bind(lowering, &(Syntax){.where = shared->where, .type = value.type, .name = shared->name}, value);
}

void mote_lower_declaration(Lowering *lowering, const Syntax *declaration) {
    const Syntax *initial = declaration->right;
    if (!strchr(declaration->name, '.')) {
        Value value = initial ? mote_lower_as(lowering, initial, declaration->type) : MOTE_NO_VALUE;
        mote_bind(lowering, declaration, value)->refusal = declaration->kind == SYNTAX_CONSTANT ? "it is const" : NULL;
        return;
    }
    Reference reference = mote_declare(lowering, declaration);
    if (initial) {
        Target target = reference_target(lowering, reference, declaration->where);
        write_target(lowering, &target, mote_lower_expression(lowering, initial), initial->where);
    }
}
