// Lowers expressions by recursive descent over their syntax. Names, components and constructors are here; operators,
// calls and tables have their own files.
#include "compiler/lower/lower.h"

// Names

Lookup mote_lookup_unqualified(Lowering *lowering, const Syntax *name) {
    const char *input = mote_strip_prefix(name->name, "Input");
    if (!input) {
        return mote_lookup(lowering, name->name);
    }
    size_t size = strcspn(input, ".");
    Suggestion suggestion = mote_begin_suggestion(lowering->compiler, mote_copy(lowering->heap, input, size));
    for (uint32_t i = 0; i < lowering->frame->inputs.count; i++) {
        Binding *binding = lowering->frame->inputs.items[i];
        if (mote_streq(binding->name, suggestion.name)) {
            return (Lookup){binding->resource ? NULL : binding, binding->resource, input + size + (input[size] == '.')};
        }
    }
    for (uint32_t i = 0; i < lowering->frame->inputs.count; i++) {
        mote_suggest(&suggestion, ((const Binding *)lowering->frame->inputs.items[i])->name);
    }
    if (lowering->frame->routine && !lowering->frame->is_pure) {
        mote_unknown_name(lowering->compiler, name->location, "input", &suggestion);
    } else {
        mote_error_at(lowering->compiler, name->location, "'Input' is only there in a module");
    }
    return (Lookup){NULL, NULL, ""};
}

// Returns the namespace that has a variable called `word`, or NULL.
static const char *omitted_namespace(Lowering *lowering, const char *word) {
    Emitter *emitter = lowering->stage->emitter;
    if (mote_find_variable(&lowering->model->user, word)) {
        return "User";
    }
    if (emitter && mote_find_attribute(lowering, emitter, word)) {
        return "Particles";
    }
    for (uint32_t slot = 0; slot < MOTE_ENGINE_COUNT; slot++) {
        if (mote_streq(word, mote_engine_value(slot)->variable.name)) {
            return "Engine";
        }
    }
    return NULL;
}

void mote_report_unknown_name(Lowering *lowering, const Syntax *name) {
    size_t size = strcspn(name->name, ".");
    Suggestion suggestion = mote_begin_suggestion(lowering->compiler, mote_copy(lowering->heap, name->name, size));
    const char *space = omitted_namespace(lowering, suggestion.name);
    if (space) {
        suggestion.nearest = mote_join(lowering->heap, space, suggestion.name);
    }
    mote_suggest_in_scope(lowering, &suggestion);
    for (uint32_t i = 0; name->name[size] && i < NAMESPACE_CELL; i++) {
        mote_suggest(&suggestion, mote_namespace_word(i));
    }
    mote_unknown_name(lowering->compiler, name->location, "name", &suggestion);
}

static Value lower_symbol(Lowering *lowering, const Syntax *name, Symbol *symbol, const char *rest) {
    const Syntax *declaration = symbol->syntax;
    if (symbol->table) {
        return mote_table_property(lowering, symbol->table, name, rest);
    }
    if (declaration->kind != SYNTAX_CONSTANT) {
        return mote_report_invalid(lowering->compiler, name->location, "'%s' is a %s; call it, as in %s(...)",
                                   declaration->name, declaration->kind == SYNTAX_CURVE ? "curve" : "function",
                                   name->name);
    }
    if (!mote_resolve_symbol(lowering->model, symbol, name->location)) {
        return MOTE_NO_VALUE;
    }
    Value value = {.type = declaration->type};
    for (uint32_t i = 0; i < value.type.width; i++) {
        value.parts[i] = mote_constant(lowering->ir, value.type.scalar, symbol->words[i]);
    }
    return mote_swizzle(lowering->ir, value, rest, name->location);
}

static Value lower_name(Lowering *lowering, const Syntax *name) {
    Namespace space = mote_namespace_of(name->name);
    const char *engine = mote_strip_prefix(name->name, "Engine");
    if (engine && !lowering->frame->is_pure) {
        return mote_read_engine(lowering, engine, name->location);
    }
    if (space != NAMESPACE_NONE && space != NAMESPACE_INPUT) {
        NameRef reference = mote_resolve_name(lowering, name, false);
        return reference.variable && reference.variable->array
                   ? mote_table_property(lowering, reference.variable->array, name, reference.rest)
                   : mote_read_reference(lowering, reference, name->location);
    }
    Lookup lookup = mote_lookup_unqualified(lowering, name);
    if (lookup.binding) {
        Value value = mote_read_vector(lowering, lookup.binding->ssa, lookup.binding->type);
        return mote_swizzle(lowering->ir, value, lookup.rest, name->location);
    }
    if (lookup.symbol) {
        return lower_symbol(lowering, name, lookup.symbol, lookup.rest);
    }
    mote_report_unknown_name(lowering, name);
    return MOTE_NO_VALUE;
}

// Components

uint32_t mote_index_stride(Lowering *lowering, MoteType type, Value index, SourceLocation location) {
    uint32_t stride = type.width == MATRIX_WIDTH ? ROW_WIDTH : 1;
    if (type.width == 0 || !mote_is_value(index)) {
        return 0;
    }
    if (type.width == 1) {
        mote_error_at(lowering->compiler, location, "%s has no components to index", mote_type_name(type));
        return 0;
    }
    if (mote_is_constant(index.parts[0]) && index.parts[0]->key.word >= type.width / stride) {
        mote_error_at(lowering->compiler, location, "an index into %s is from 0 to %u", mote_type_name(type),
                      type.width / stride - 1);
        return 0;
    }
    return stride;
}

// Indexes a vector or a matrix by a chain of selects. An index that is out of range gives zero.
static Value index_value(Lowering *lowering, const Syntax *syntax) {
    IrGraph *ir = lowering->ir;
    Value whole = mote_lower_expression(lowering, syntax->object);
    Value index = mote_lower_as(lowering, syntax->index, mote_ints(1));
    uint32_t stride = mote_index_stride(lowering, whole.type, index, syntax->index->location);
    Value picked = mote_zero(ir, (MoteType){whole.type.scalar, stride});
    for (uint32_t first = 0; stride > 0 && first < whole.type.width; first += stride) {
        Node *is_selected = mote_apply(ir, MOTE_OP_int_eq, index.parts[0], mote_constant(ir, MOTE_INT, first / stride));
        picked = mote_select_each(ir, is_selected, mote_slice(whole, first, stride), picked);
    }
    return picked;
}

// Lowers an expression together with the member after it, so that only that column of a table is read.
static Value lower_selection(Lowering *lowering, const Syntax *syntax, const char *member, SourceLocation location) {
    const char *rest = "";
    if (syntax->kind == SYNTAX_INDEX) {
        Table *table = syntax->object->kind == SYNTAX_NAME ? mote_table_named(lowering, syntax->object, &rest) : NULL;
        return table && !*rest ? mote_table_element(lowering, table, syntax->index, member, location)
                               : mote_swizzle(lowering->ir, index_value(lowering, syntax), member, location);
    }
    if (syntax->kind == SYNTAX_CALL) {
        Table *table = mote_table_named(lowering, syntax, &rest);
        return table && *rest ? mote_table_method(lowering, table, syntax, rest, member, location)
                              : mote_swizzle(lowering->ir, mote_lower_call(lowering, syntax), member, location);
    }
    return mote_swizzle(lowering->ir, mote_lower_expression(lowering, syntax), member, location);
}

static Value lower_constructor(Lowering *lowering, const Syntax *syntax) {
    Value result = {.type = syntax->type};
    uint32_t count = 0;
    bool valid = true;
    for (uint32_t i = 0; i < syntax->arguments.count; i++) {
        Value argument = mote_lower_expression(lowering, syntax->arguments.items[i]);
        valid &= mote_is_value(argument);
        for (uint32_t part = 0; part < argument.type.width; part++, count++) {
            if (count < result.type.width) {
                result.parts[count] = mote_cast(lowering->ir, argument.parts[part], result.type.scalar);
            }
        }
    }
    if (!valid) {
        return MOTE_NO_VALUE;
    }
    if (count != result.type.width && count != 1) {
        return mote_report_invalid(
            lowering->compiler, mote_argument_count_location(lowering, syntax, count < result.type.width),
            "%s takes %u %s, not %u%s", mote_type_name(result.type), result.type.width,
            result.type.width > 1 ? "numbers or just one" : "number", count, mote_comma_hint(syntax));
    }
    return count == 1 ? mote_splat(result.parts[0], result.type.width) : result;
}

// Any expression

// Lowers a node graph's expression that begins with shared values.
static Value lower_block_value(Lowering *lowering, const Syntax *block) {
    Scope outer = mote_open_scope(lowering);
    for (uint32_t i = 0; i < block->items.count; i++) {
        mote_lower_shared(lowering, block->items.items[i]);
    }
    Value value = mote_lower_expression(lowering, block->value);
    mote_close_scope(lowering, outer);
    return value;
}

static Value lower_kind(Lowering *lowering, const Syntax *syntax) {
    switch (syntax->kind) {
    case SYNTAX_LITERAL: return mote_scalar(mote_constant(lowering->ir, syntax->type.scalar, syntax->bits));
    case SYNTAX_NAME: return lower_name(lowering, syntax);
    case SYNTAX_MEMBER: return lower_selection(lowering, syntax->object, syntax->name, syntax->location);
    case SYNTAX_INDEX:
    case SYNTAX_CALL: return lower_selection(lowering, syntax, "", syntax->location);
    case SYNTAX_CONSTRUCT: return lower_constructor(lowering, syntax);
    case SYNTAX_UNARY: return mote_lower_unary(lowering, syntax);
    case SYNTAX_BINARY: return mote_lower_binary(lowering, syntax);
    case SYNTAX_CONDITIONAL: return mote_lower_conditional(lowering, syntax);
    case SYNTAX_BLOCK: return lower_block_value(lowering, syntax);
    case SYNTAX_ERROR: return MOTE_NO_VALUE;
    default:
        return mote_report_invalid(lowering->compiler, syntax->location, "expected a value%s",
                                   syntax->kind == SYNTAX_STRING ? "; only a setting takes a string"
                                                                 : ", with no name or type before it");
    }
}

Value mote_check_pin(Lowering *lowering, const Syntax *syntax, Value value) {
    PinType *pin = syntax->pin;
    if (!pin || !mote_is_value(value) || mote_type_equal(pin->type, value.type)) {
        return value;
    }
    if (pin->is_declared) {
        mote_error_at(lowering->compiler, mote_at_pin(&lowering->compiler->heap, syntax->location, "out"),
                      "its \"type\" is %s, but it gives %s", mote_type_name(pin->type), mote_type_name(value.type));
    } else {
        *pin = (PinType){.type = value.type, .varies = pin->type.width > 0};
    }
    return value;
}

Value mote_lower_expression(Lowering *lowering, const Syntax *syntax) {
    mote_enter_syntax(lowering, syntax->location);
    Value value = lower_kind(lowering, syntax);
    mote_leave_syntax(lowering);
    return mote_check_pin(lowering, syntax, value);
}

Value mote_lower_as(Lowering *lowering, const Syntax *syntax, MoteType type) {
    return mote_convert(lowering->ir, mote_lower_expression(lowering, syntax), type, syntax->location);
}

Node *mote_lower_condition(Lowering *lowering, const Syntax *syntax) {
    Value test = mote_lower_as(lowering, syntax, (MoteType){MOTE_BOOL, 1});
    return mote_is_value(test) ? test.parts[0] : mote_bool(lowering->ir, false);
}
