// Births and events: `spawn`, `emit` and `send`, and the Source namespace of the emitter that receives them.
//
// The receiver decides the payload of an `emit`: it is whichever Source names the receiver's particle_spawn reads. The
// sender learns of those names in a later lowering pass.
#include "compiler/lower/lower.h"
#include "vm/link.h"

bool mote_check_allowed(Lowering *lowering, MoteOp op, SourceLocation location) {
    const char *refusal = lowering->frame->is_pure
                              ? "cannot stand in a function, which only gives a value; make it a module"
                              : mote_op_stage_error(op, mote_stage_kind(lowering), mote_over_particles(lowering));
    if (!refusal && (op == MOTE_OP_emit || op == MOTE_OP_send) && lowering->ir->region->loop_depth > 0) {
        refusal = "may not stand inside a 'for'";
    }
    if (refusal) {
        const char *what = op == MOTE_OP_scatter ? "adding to a grid's cell"
                                                 : mote_format(lowering->heap, "'%s'", mote_op_info(op)->mnemonic);
        mote_error_at(lowering->compiler, location, "%s %s", what, refusal);
    }
    return !refusal;
}

// Source

static const Table *listened_event(const Lowering *lowering, const Emitter *emitter, uint32_t listener) {
    return lowering->model->tables.items[emitter->record->listeners[listener].table];
}

// Returns the variable that gives a Source name its type. In order of preference, that is a declaration, a field of an
// event, a parent's attribute, or an attribute of any emitter.
static const Variable *find_origin(Lowering *lowering, Emitter *emitter, const char *name) {
    const Variable *origin = mote_find_variable(&emitter->declared_source, name);
    for (uint32_t i = 0; !origin && i < emitter->record->listener_count; i++) {
        origin = mote_find_variable(&listened_event(lowering, emitter, i)->columns, name);
    }
    for (uint32_t i = 0; !origin && i < emitter->parents.count; i++) {
        origin = mote_find_attribute(lowering, emitter->parents.items[i], name);
    }
    origin = origin ? origin : mote_find_attribute(lowering, emitter, name);
    for (uint32_t i = 0; !origin && i < lowering->model->emitters.count; i++) {
        origin = mote_find_attribute(lowering, lowering->model->emitters.items[i], name);
    }
    return origin;
}

Variable *mote_find_source(Lowering *lowering, Emitter *emitter, const char *name) {
    Variable *variable = mote_find_variable(&emitter->source, name);
    const Variable *origin = variable ? NULL : find_origin(lowering, emitter, name);
    if (origin) {
        lowering->model->needs_more = true;
        return mote_add_variable(lowering->model, &emitter->source, name, origin->type, origin->location);
    }
    return variable;
}

void mote_suggest_source(const Lowering *lowering, Suggestion *suggestion) {
    const Emitter *emitter = lowering->stage->emitter;
    for (uint32_t i = 0; i < emitter->record->listener_count; i++) {
        mote_suggest_variables(suggestion, &listened_event(lowering, emitter, i)->columns);
    }
    for (uint32_t i = 0; i < emitter->parents.count; i++) {
        mote_suggest_variables(suggestion, &((const Emitter *)emitter->parents.items[i])->table->columns);
    }
    for (uint32_t id = 0; id < MOTE_ATTRIBUTE_COUNT; id++) {
        mote_suggest(suggestion, mote_attribute(id)->name);
    }
}

// Events

static void add_parent(Lowering *lowering, Emitter *child) {
    for (uint32_t i = 0; i < child->parents.count; i++) {
        if (child->parents.items[i] == lowering->stage->emitter) {
            return;
        }
    }
    mote_push(&lowering->compiler->heap, &child->parents, lowering->stage->emitter);
    lowering->model->declared_more = true;
}

Table *mote_event_target(Lowering *lowering, MoteOp op, const Syntax *named) {
    MoteTableKind kind = op == MOTE_OP_emit ? MOTE_TABLE_EMITTER : MOTE_TABLE_EVENT;
    Syntax name = {.kind = SYNTAX_NAME, .location = named->location, .name = named->name};
    const char *rest = NULL;
    Table *table = mote_table_named(lowering, &name, &rest);
    table = mote_find_table(lowering->model, &name, table && !*rest ? table : NULL, kind);
    if (!table || !mote_check_allowed(lowering, op, named->location)) {
        return NULL;
    }
    if (op == MOTE_OP_emit) {
        add_parent(lowering, table->emitter);
    }
    return table;
}

// Returns this particle's value for one of the child's Source names, or no value if it has none. The child chose the
// name, so the parent's declared attributes count even when a stock module emits.
static Value parent_value(Lowering *lowering, const Table *child, const Variable *wanted, SourceLocation location) {
    bool is_stock = lowering->frame->is_stock;
    lowering->frame->is_stock = false;
    Variable *attribute = mote_find_attribute(lowering, lowering->stage->emitter, wanted->name);
    lowering->frame->is_stock = is_stock;
    if (attribute && !mote_type_equal(attribute->type, wanted->type) && !attribute->builtin) {
        mote_error_at(lowering->compiler, location, "'%s' reads Source.%s as %s, but in this emitter it is %s",
                      child->record->name, wanted->name, mote_type_name(wanted->type), mote_type_name(attribute->type));
    }
    if (!attribute || !mote_type_equal(attribute->type, wanted->type)) {
        return MOTE_NO_VALUE;
    }
    bool has_no_copy_yet = attribute->original && mote_stage_kind(lowering) == MOTE_STAGE_PARTICLE_SPAWN;
    return mote_read_attribute(lowering, has_no_copy_yet ? attribute->original : attribute);
}

// Returns the payload of an event, without the parent's place.
static List gather_payload(Lowering *lowering, Table *target, const Syntax *given) {
    List fields = target->record->kind == MOTE_TABLE_EMITTER ? target->emitter->source.all : target->columns.all;
    const char **names = mote_new_array(lowering->heap, fields.count + 1, sizeof *names);
    List payload = {0};
    for (uint32_t i = 0; i < fields.count; i++) {
        const Variable *field = fields.items[i];
        const Syntax *argument = mote_find_argument(given, field->name);
        Value value = MOTE_NO_VALUE;
        if (argument) {
            value = mote_lower_as(lowering, argument, field->type);
        } else if (target->record->kind == MOTE_TABLE_EMITTER) {
            value = parent_value(lowering, target, field, given->location);
        }
        value = mote_is_value(value) ? value : mote_zero(lowering->ir, field->type);
        for (uint32_t part = 0; part < value.type.width; part++) {
            mote_push(lowering->heap, &payload, value.parts[part]);
        }
        names[i] = field->name;
    }
    mote_check_argument_names(lowering->compiler, given, names);
    return payload;
}

List mote_event_payload(Lowering *lowering, Table *target, const Syntax *given) {
    List payload = gather_payload(lowering, target, given);
    mote_add_parent_place(lowering, target, given, payload);
    return payload;
}

void mote_append_event(Lowering *lowering, MoteOp op, const Table *target, Node *count, List payload) {
    Node *site = mote_append_op(lowering->ir, op, mote_operand(MOTE_SPACE_TABLE, target->index), count, NULL);
    site->extra->payload = payload;
}

// Lowers a number of births. It gives 0 after an error.
static Node *lower_count(Lowering *lowering, const Syntax *syntax) {
    Value count = mote_lower_expression(lowering, syntax);
    if (mote_type_equal(count.type, mote_floats(1))) {
        mote_warning_at(lowering->compiler, syntax->location,
                        "a count is whole, so this is rounded toward zero; write int(...)");
        return mote_cast(lowering->ir, count.parts[0], MOTE_INT);
    }
    count = mote_convert(lowering->ir, count, mote_ints(1), syntax->location);
    return mote_is_value(count) ? count.parts[0] : mote_int(lowering->ir, 0);
}

void mote_lower_event(Lowering *lowering, const Syntax *statement) {
    MoteOp op = statement->kind == SYNTAX_EMIT ? MOTE_OP_emit : MOTE_OP_send;
    Table *target = mote_event_target(lowering, op, statement);
    if (!target || (op == MOTE_OP_emit && !mote_check_arguments(lowering, statement, 0, 1))) {
        return;
    }
    Syntax given = *statement;
    Node *count = NULL;
    if (op == MOTE_OP_emit) {
        count = given.arguments.count > 0 ? lower_count(lowering, given.arguments.items[0]) : mote_int(lowering->ir, 1);
        given.arguments.count = 0;
    }
    List payload = gather_payload(lowering, target, &given);
    if (!mote_defer_emit(lowering, target, &given, count, payload)) {
        mote_add_parent_place(lowering, target, &given, payload);
        mote_append_event(lowering, op, target, count, payload);
    }
}

// Births

static Node *float_argument(Lowering *lowering, const Syntax *call, uint32_t index, float by_default) {
    Value value = index < call->arguments.count ? mote_lower_as(lowering, call->arguments.items[index], mote_floats(1))
                                                : MOTE_NO_VALUE;
    return mote_is_value(value) ? value.parts[0] : mote_float(lowering->ir, by_default);
}

void mote_lower_spawn(Lowering *lowering, const Syntax *call) {
    MoteOp op = mote_streq(call->name, "spawn") ? MOTE_OP_spawn : MOTE_OP_spawn_rate;
    if (!mote_check_allowed(lowering, op, call->location) ||
        !mote_check_arguments(lowering, call, 1, op == MOTE_OP_spawn ? 2 : 3)) {
        return;
    }
    if (op == MOTE_OP_spawn_rate && call->arguments.count == 2) {
        mote_error_at(lowering->compiler, call->location,
                      "'spawn_rate' takes both ends of its part of the step, or neither%s", mote_comma_hint(call));
    }
    Node *amount =
        op == MOTE_OP_spawn ? lower_count(lowering, call->arguments.items[0]) : float_argument(lowering, call, 0, 0);
    Node *part[2] = {float_argument(lowering, call, 1, 0), NULL};
    part[1] = float_argument(lowering, call, 2, 1);
    mote_append_op(lowering->ir, op, 0, amount, op == MOTE_OP_spawn ? part[0] : mote_pack(lowering->ir, part, 2));
}
