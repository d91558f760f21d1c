// Assignments and declarations. The left side is lowered to a Target, which lists the SSA variables that it may write.
// An index that is not constant becomes a select on every component, since the IR has no addressing. `+=` on a cell of
// a grid is a scatter instead.
#include "compiler/lower/lower.h"

#define NO_TARGET ((Target){.part_count = 0})

static bool repeats_a_component(Lowering *lowering, const uint32_t *order, uint32_t width, SourceLocation location) {
    uint32_t seen = 0;
    for (uint32_t i = 0; i < width; i++) {
        if (seen >> order[i] & 1U) {
            mote_error_at(lowering->compiler, location, "a component cannot be assigned twice at once");
            return true;
        }
        seen |= 1U << order[i];
    }
    return false;
}

// Narrows a target to the components that the swizzles pick.
static Target swizzle_target(Lowering *lowering, Target whole, const char *swizzles, SourceLocation location) {
    uint32_t order[MATRIX_WIDTH] = {0};
    uint32_t width = mote_swizzle_order(lowering->compiler, whole.type, swizzles, location, order);
    Target target = {.type = {whole.type.scalar, repeats_a_component(lowering, order, width, location) ? 0 : width}};
    for (uint32_t component = 0; component < target.type.width; component++) {
        for (uint32_t i = 0; i < whole.part_count; i++) {
            if (whole.parts[i].component == order[component]) {
                target.parts[target.part_count++] = (TargetPart){whole.parts[i].ssa, whole.parts[i].when, component};
            }
        }
    }
    return target;
}

static Target variable_target(Lowering *lowering, SsaVariable *ssa, MoteType type) {
    Target target = {.type = type, .part_count = type.width};
    for (uint32_t i = 0; i < type.width; i++) {
        target.parts[i] = (TargetPart){&ssa[i], mote_bool(lowering->ir, true), i};
    }
    return target;
}

static Target index_target(Lowering *lowering, const Syntax *syntax) {
    IrGraph *ir = lowering->ir;
    Target whole = mote_lower_target(lowering, syntax->object);
    Value index = whole.type.width > 0 ? mote_lower_as(lowering, syntax->index, mote_ints(1)) : MOTE_NO_VALUE;
    uint32_t stride = mote_index_stride(lowering, whole.type, index, syntax->index->location);
    Target target = {.type = {whole.type.scalar, stride}};
    for (uint32_t i = 0; stride > 0 && i < whole.part_count; i++) {
        TargetPart part = whole.parts[i];
        Node *is_selected =
            mote_apply(ir, MOTE_OP_int_eq, index.parts[0], mote_constant(ir, MOTE_INT, part.component / stride));
        Node *when = mote_apply(ir, MOTE_OP_and, part.when, is_selected);
        if (!mote_is_bits(when, 0)) {
            target.parts[target.part_count++] = (TargetPart){part.ssa, when, part.component % stride};
        }
    }
    return target;
}

static Target reference_target(Lowering *lowering, NameRef reference, SourceLocation location) {
    SsaVariable *ssa = mote_writable_ssa(lowering, reference, location);
    return ssa ? swizzle_target(lowering, variable_target(lowering, ssa, reference.variable->type), reference.rest,
                                location)
               : NO_TARGET;
}

// Returns why a top-level name cannot be assigned.
static const char *symbol_refusal(const Symbol *symbol) {
    if (!symbol->table) {
        return "it is not a variable";
    }
    if (mote_table_is_grid(symbol->table->record)) {
        return "a stage over a grid writes its own cell, and a particle stage can add to any with +=";
    }
    return "other particles and assets can only be read";
}

static Target name_target(Lowering *lowering, const Syntax *name) {
    Namespace space = mote_namespace_of(name->name);
    if (space != NAMESPACE_NONE && space != NAMESPACE_INPUT && space != NAMESPACE_ENGINE) {
        return reference_target(lowering, mote_resolve_name(lowering, name, true), name->location);
    }
    Lookup lookup = mote_lookup_unqualified(lowering, name);
    if (lookup.binding && !lookup.binding->write_error) {
        Target whole = variable_target(lowering, lookup.binding->ssa, lookup.binding->type);
        return swizzle_target(lowering, whole, lookup.rest, name->location);
    }
    if (lookup.symbol && mote_over_grid(lowering) && lookup.symbol->table == lowering->stage->table && *lookup.rest) {
        return reference_target(lowering, mote_resolve_channel(lowering, name, lookup.rest), name->location);
    }
    if (lookup.binding || lookup.symbol || space == NAMESPACE_ENGINE) {
        const char *refusal = lookup.binding  ? lookup.binding->write_error
                              : lookup.symbol ? symbol_refusal(lookup.symbol)
                                              : "Engine is read-only";
        mote_error_at(lowering->compiler, name->location, "cannot write '%s' here: %s", name->name, refusal);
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
        return swizzle_target(lowering, mote_lower_target(lowering, syntax->object), syntax->name, syntax->location);
    default:
        mote_error_at(lowering->compiler, syntax->location, "this is a value, and cannot be assigned");
        return NO_TARGET;
    }
}

static Value read_target(Lowering *lowering, const Target *target) {
    IrGraph *ir = lowering->ir;
    Value value = mote_zero(ir, target->type);
    for (uint32_t i = 0; i < target->part_count; i++) {
        TargetPart part = target->parts[i];
        Node **component = &value.parts[part.component];
        *component = mote_select(ir, part.when, mote_read_ssa(ir, part.ssa), *component);
    }
    return value;
}

static void write_target(Lowering *lowering, const Target *target, Value value, SourceLocation location) {
    IrGraph *ir = lowering->ir;
    value = mote_convert(ir, value, target->type, location);
    for (uint32_t i = 0; mote_is_value(value) && i < target->part_count; i++) {
        TargetPart part = target->parts[i];
        Node *old = mote_read_ssa(ir, part.ssa);
        mote_write_ssa(ir, part.ssa, mote_select(ir, part.when, value.parts[part.component], old));
    }
    mote_note_placement(lowering, target, location);
}

// Scatter

// Returns the grid of `Grid[cell].Channel += ...` or `-= ...`, or NULL if the assignment has another form.
static Table *scattered_grid(Lowering *lowering, const Syntax *assignment) {
    const Syntax *target = assignment->target;
    if ((!mote_streq(assignment->op_token, "+") && !mote_streq(assignment->op_token, "-")) ||
        target->kind != SYNTAX_MEMBER || target->object->kind != SYNTAX_INDEX ||
        target->object->object->kind != SYNTAX_NAME) {
        return NULL;
    }
    const char *rest = NULL;
    Table *table = mote_table_named(lowering, target->object->object, &rest);
    return table && !*rest && mote_table_is_grid(table->record) ? table : NULL;
}

static void scatter(Lowering *lowering, Table *grid, const Syntax *assignment) {
    IrGraph *ir = lowering->ir;
    const Syntax *member = assignment->target;
    if (!mote_check_allowed(lowering, MOTE_OP_scatter, assignment->location) ||
        !mote_table_is_readable(lowering, grid, member->location)) {
        return;
    }
    Value cell = mote_lower_as(lowering, member->object->index, mote_ints(grid->record->dimensions));
    const char *swizzles = NULL;
    const Variable *channel = mote_find_column(lowering, grid, member->name, member->location, &swizzles);
    uint32_t order[MATRIX_WIDTH] = {0};
    uint32_t width =
        channel ? mote_swizzle_order(lowering->compiler, channel->type, swizzles, member->location, order) : 0;
    if (width == 0 || !mote_is_value(cell) || repeats_a_component(lowering, order, width, member->location)) {
        return;
    }
    Value amount = mote_lower_as(lowering, assignment->value, (MoteType){channel->type.scalar, width});
    if (channel->type.scalar == MOTE_BOOL) {
        mote_error_at(lowering->compiler, member->location, "bools cannot be added");
        return;
    }
    if (mote_streq(assignment->op_token, "-")) {
        amount =
            mote_vec_op(ir, channel->type.scalar == MOTE_INT ? MOTE_OP_int_neg : MOTE_OP_neg, amount, MOTE_NO_VALUE);
    }
    Node *row =
        mote_cell_row(lowering, grid, cell, grid->record->edge == MOTE_EDGE_WRAP ? MOTE_EDGE_WRAP : MOTE_EDGE_ZERO);
    for (uint32_t i = 0; i < amount.type.width; i++) {
        mote_append_op(ir, MOTE_OP_scatter, mote_column_operand(grid, channel) + order[i], row, amount.parts[i]);
    }
}

// Statements

void mote_lower_assignment(Lowering *lowering, const Syntax *assignment) {
    Table *grid = scattered_grid(lowering, assignment);
    if (grid) {
        scatter(lowering, grid, assignment);
        return;
    }
    Target target = mote_lower_target(lowering, assignment->target);
    Value value = mote_lower_expression(lowering, assignment->value);
    if (*assignment->op_token && target.type.width > 0) {
        // A module may write its output but not read it. Lowering the target as an expression reports that.
        bool is_output = mote_namespace_of(assignment->target->name) == NAMESPACE_OUTPUT;
        Value old = is_output ? mote_lower_expression(lowering, assignment->target) : read_target(lowering, &target);
        value = mote_apply_binary(lowering, assignment, old, value);
    }
    write_target(lowering, &target, value, assignment->value->location);
}

void mote_lower_shared(Lowering *lowering, const Syntax *shared) {
    Value value = mote_lower_expression(lowering, shared->value);
    mote_bind(lowering, &(Syntax){.location = shared->location, .type = value.type, .name = shared->name}, value);
}

void mote_lower_declaration(Lowering *lowering, const Syntax *declaration) {
    const Syntax *initial = declaration->value;
    if (!strchr(declaration->name, '.')) {
        Value value = initial ? mote_lower_as(lowering, initial, declaration->type) : MOTE_NO_VALUE;
        mote_bind(lowering, declaration, value)->write_error =
            declaration->kind == SYNTAX_CONSTANT ? "it is const" : NULL;
        return;
    }
    NameRef reference = mote_declare(lowering, declaration);
    if (initial) {
        Target target = reference_target(lowering, reference, declaration->location);
        write_target(lowering, &target, mote_lower_expression(lowering, initial), initial->location);
    }
}
