// Calls of curves, functions and modules.
//
// The bytecode has no calls, so a function or module is inlined: its body is lowered again at each call, in a new
// Frame, with its inputs bound to the arguments. Recursion is an error. Each call of a module is also a ModuleUse,
// whose path of aliases names its Local and Output variables and seeds its random numbers.
#include "compiler/lower/lower.h"
#include "compiler/modules/stock.h"

SourceLocation mote_argument_count_location(Lowering *lowering, const Syntax *call, bool lacks) {
    Heap *heap = &lowering->compiler->heap;
    return call->location.node
               ? mote_at_pin(heap, call->location, mote_lettered_pin(heap, call->arguments.count - !lacks))
               : call->location;
}

bool mote_check_arguments(Lowering *lowering, const Syntax *call, uint32_t min, uint32_t max) {
    uint32_t count = call->arguments.count;
    if (count < min || count > max) {
        const char *range = min < max ? mote_format(lowering->heap, "%u to ", min) : "";
        mote_error_at(lowering->compiler, mote_argument_count_location(lowering, call, count < min),
                      "'%s' takes %s%u argument%s, not %u%s", call->name, range, max, max == 1 ? "" : "s", count,
                      count > max ? mote_comma_hint(call) : "");
        return false;
    }
    return true;
}

Value mote_only_argument(Lowering *lowering, const Syntax *call, MoteType type) {
    return mote_check_arguments(lowering, call, 1, 1) ? mote_lower_as(lowering, call->arguments.items[0], type)
                                                      : MOTE_NO_VALUE;
}

// Frames

void mote_begin_frame(Lowering *lowering, Frame *frame, const Syntax *routine) {
    IrGraph *ir = lowering->ir;
    *frame = (Frame){.routine = routine,
                     .reachable = mote_new_ssa(ir->region, mote_bool(ir, true)),
                     .returned = mote_new_ssa(ir->region, mote_bool(ir, false)),
                     .is_stock = routine && routine->location.file->is_stock,
                     .is_pure = routine && routine->kind != SYNTAX_MODULE};
    lowering->frame = frame;
}

static bool can_inline(Lowering *lowering, Symbol *routine, SourceLocation location) {
    if (routine->progress == PROGRESS_BEGUN) {
        mote_error_at(lowering->compiler, location, "'%s' calls itself, and there is no recursion; use a loop",
                      routine->syntax->name);
        return false;
    }
    if (lowering->call_depth == MOTE_MAX_NESTING) {
        mote_fatal_at(lowering->compiler, location, "calls are nested deeper than the limit of %d", MOTE_MAX_NESTING);
    }
    mote_check_call_fits(lowering, routine, location);
    return true;
}

// What a caller passes for one input: a value, or else a curve or table.
typedef struct InputValue {
    Value value;
    Symbol *resource;
} InputValue;

// Lowers the body of a function or module, with one entry of `values` for each input, and returns its result.
static Value inline_routine(Lowering *lowering, Symbol *symbol, const InputValue *values) {
    assert(symbol->progress != PROGRESS_BEGUN && lowering->call_depth < MOTE_MAX_NESTING);
    const Syntax *routine = symbol->syntax;
    IrGraph *ir = lowering->ir;
    Frame *caller = lowering->frame;
    const MoteSourceLine *origin = ir->origin;
    Frame frame;
    mote_begin_frame(lowering, &frame, routine);
    SsaVariable result[MATRIX_WIDTH];
    frame.result = mote_init_vector(result, ir->region, mote_zero(ir, routine->type));
    Scope outer = mote_open_scope(lowering);
    for (uint32_t i = 0; i < routine->inputs.count; i++) {
        Binding *binding = mote_bind(lowering, routine->inputs.items[i], values[i].value);
        binding->resource = values[i].resource;
        if (routine->kind == SYNTAX_MODULE) {
            binding->write_error = "an input is read-only; copy it into a variable";
            mote_push(lowering->heap, &frame.inputs, binding);
        }
    }
    symbol->progress = PROGRESS_BEGUN;
    lowering->call_depth++;
    mote_lower_block(lowering, routine->body);
    lowering->call_depth--;
    symbol->progress = PROGRESS_DONE;
    mote_close_scope(lowering, outer);
    lowering->frame = caller;
    ir->origin = origin;
    return mote_read_vector(lowering, frame.result, routine->type);
}

// Inputs

// Returns the curve or table that an argument names, or NULL after an error.
static Symbol *resource_for(Lowering *lowering, const Syntax *input, const Syntax *argument) {
    Lookup lookup = argument->kind == SYNTAX_NAME ? mote_lookup_unqualified(lowering, argument) : (Lookup){0};
    Symbol *symbol = lookup.symbol && !*lookup.rest ? lookup.symbol : NULL;
    if (input->kind == SYNTAX_TABLE_INPUT) {
        const Table *table =
            mote_find_table(lowering->model, argument, symbol ? symbol->table : NULL, input->table_kind);
        return table ? table->symbol : NULL;
    }
    if (symbol && symbol->syntax->kind == SYNTAX_CURVE && mote_type_equal(symbol->syntax->type, input->type)) {
        return symbol;
    }
    if (argument->kind == SYNTAX_NAME && !lookup.symbol && !lookup.binding) {
        mote_report_unknown_name(lowering, argument);
    }
    mote_error_at(lowering->compiler, mote_consumer_or(argument->location, argument->location),
                  "'%s' takes the name of a curve of %s", input->name, mote_type_name(input->type));
    return NULL;
}

// Lowers an argument, or the input's default if `argument` is NULL. A default sees none of the caller's variables.
// Returns false if a curve or table is missing, since the body cannot be lowered without it.
static bool lower_input(Lowering *lowering, const Syntax *input, const Syntax *argument, InputValue *values) {
    Frame *caller = lowering->frame;
    Frame bare;
    if (!argument) {
        mote_begin_frame(lowering, &bare, input);
        bare.is_pure = caller->is_pure;
        argument = input->value;
    }
    if (input->kind == SYNTAX_VARIABLE) {
        values->value = mote_lower_as(lowering, argument, input->type);
    } else {
        values->resource = resource_for(lowering, input, argument);
    }
    lowering->frame = caller;
    return input->kind == SYNTAX_VARIABLE || values->resource;
}

// Functions

Value mote_inline_function(Lowering *lowering, Symbol *function, const Syntax *call) {
    const Syntax *syntax = function->syntax;
    List inputs = syntax->inputs;
    uint32_t min = inputs.count;
    while (min > 0 && ((const Syntax *)inputs.items[min - 1])->value) {
        min--;
    }
    if (call && !mote_check_arguments(lowering, call, min, inputs.count)) {
        return MOTE_NO_VALUE;
    }
    // There can be a million calls, and most have few arguments, so those avoid the heap.
    InputValue few[2] = {0};
    InputValue *values = inputs.count <= 2 ? few : mote_new_array(lowering->heap, inputs.count, sizeof *values);
    bool valid = true;
    for (uint32_t i = 0; i < inputs.count; i++) {
        const Syntax *input = inputs.items[i];
        if (call) {
            valid &=
                lower_input(lowering, input, i < call->arguments.count ? call->arguments.items[i] : NULL, &values[i]);
        } else {
            values[i].value = mote_inputs(lowering->ir, input->type, mote_operand(MOTE_SPACE_LOCAL, i * MATRIX_WIDTH));
            valid &= input->kind == SYNTAX_VARIABLE;
        }
    }
    if (!mote_always_returns(syntax->body)) {
        mote_error_at(lowering->compiler, syntax->location, "'%s' can reach its end without a 'return'", syntax->name);
    }
    return valid && can_inline(lowering, function, call ? call->location : syntax->location)
               ? inline_routine(lowering, function, values)
               : MOTE_NO_VALUE;
}

static Value call_curve(Lowering *lowering, const Symbol *curve, const Syntax *call) {
    Value time = mote_only_argument(lowering, call, mote_floats(1));
    MoteType type = mote_floats(mote_is_value(time) ? curve->syntax->type.width : 0);
    return mote_read_each(lowering->ir, MOTE_OP_curve, type, mote_operand(MOTE_SPACE_CURVE, curve->curve),
                          time.parts[0]);
}

static Symbol *find_module(const Lowering *lowering, const char *name) {
    Symbol *module = mote_find_name(&mote_globals(lowering)->modules, name);
    return module || !mote_module_is_public(name) ? module
                                                  : mote_find_name(&mote_stock_globals(lowering->model)->modules, name);
}

// A variable cannot be called, so it hides no function: `float length = length(v);` is fine.
static Symbol *find_callable(Lowering *lowering, const Syntax *call) {
    Lookup lookup = mote_lookup_unqualified(lowering, call);
    Symbol *symbol = lookup.binding ? mote_find_name(&mote_globals(lowering)->symbols, call->name) : lookup.symbol;
    SyntaxKind kind = symbol && !*lookup.rest ? symbol->syntax->kind : SYNTAX_ERROR;
    return kind == SYNTAX_CURVE || kind == SYNTAX_FUNCTION ? symbol : NULL;
}

Value mote_lower_call(Lowering *lowering, const Syntax *call) {
    Symbol *symbol = find_callable(lowering, call);
    Value result = MOTE_NO_VALUE;
    if (symbol) {
        return symbol->syntax->kind == SYNTAX_CURVE ? call_curve(lowering, symbol, call)
                                                    : mote_inline_function(lowering, symbol, call);
    }
    if (mote_call_builtin(lowering, call, &result) || mote_call_stock_function(lowering, call, &result)) {
        return result;
    }
    if (find_module(lowering, call->name)) {
        mote_error_at(lowering->compiler, call->location,
                      "'%s' is a module, which gives no value; call it first, and then read its Output", call->name);
    } else if (strchr(call->name, '.') && !mote_lookup(lowering, call->name).symbol) {
        mote_report_unknown_name(lowering, call);
    } else {
        Suggestion suggestion = mote_begin_suggestion(lowering->compiler, call->name);
        mote_suggest_builtins(&suggestion);
        mote_suggest_in_scope(lowering, &suggestion);
        mote_unknown_name(lowering->compiler, call->location, "function", &suggestion);
    }
    return MOTE_NO_VALUE;
}

// Modules

// Returns the path of aliases for a module use, or NULL after an error. Without `as`, the uses of a module are called
// Name, Name001, Name002 and so on.
static const char *path_of_use(Lowering *lowering, const Syntax *call) {
    const char *alias = call->alias;
    if (!alias) {
        void **counter = mote_name_entry(lowering->heap, lowering->use->alias_counts, call->name);
        uint32_t *count = *counter = *counter ? *counter : mote_new(lowering->heap, sizeof *count);
        alias = *count > 0 ? mote_format(lowering->heap, "%s%03u", call->name, *count) : call->name;
        ++*count;
    }
    const char *path = mote_join(lowering->heap, lowering->use->path, alias);
    if (strlen(path) > MOTE_MAX_NAME) {
        mote_fatal_at(lowering->compiler, call->location, "the path of aliases is past the limit of %d", MOTE_MAX_NAME);
    }
    void **used = mote_name_entry(lowering->heap, &lowering->use->aliases, alias);
    if (*used) {
        mote_error_at(lowering->compiler, call->location, "this stage already has a module use called '%s'", alias);
        return NULL;
    }
    *used = lowering;
    return path;
}

// Lowers the named arguments of a module. A missing input is not reported if some name was misspelled.
static bool lower_inputs(Lowering *lowering, const Syntax *module, const Syntax *call, InputValue *values) {
    List inputs = module->inputs;
    const char **names = mote_new_array(lowering->heap, inputs.count + 1, sizeof *names);
    for (uint32_t i = 0; i < inputs.count; i++) {
        names[i] = ((const Syntax *)inputs.items[i])->name;
    }
    uint32_t known_count = lowering->compiler->diagnostics.count;
    mote_check_argument_names(lowering->compiler, call, names);
    bool is_misspelled = lowering->compiler->diagnostics.count > known_count;
    bool valid = true;
    for (uint32_t i = 0; i < inputs.count; i++) {
        const Syntax *input = inputs.items[i];
        const Syntax *argument = input->value || is_misspelled
                                     ? mote_find_argument(call, input->name)
                                     : mote_require_argument(lowering->compiler, call, input->name);
        valid &= argument || input->value ? lower_input(lowering, input, argument, &values[i])
                                          : input->kind == SYNTAX_VARIABLE;
    }
    return valid;
}

static void call_module(Lowering *lowering, Symbol *module, const Syntax *call) {
    Compiler *compiler = lowering->compiler;
    ModuleUse *caller = lowering->use;
    ModuleUse use = {.path = path_of_use(lowering, call), .region = lowering->ir->region, .alias_counts = &(Map){0}};
    if (!use.path) {
        return;
    }
    // The arguments draw their random numbers as part of the use, so that other uses do not shift them.
    InputValue *values = mote_new_array(lowering->heap, module->syntax->inputs.count, sizeof *values);
    caller->pending_callee = &use;
    bool valid = lower_inputs(lowering, module->syntax, call, values);
    caller->pending_callee = NULL;
    if (!valid || !can_inline(lowering, module, call->location)) {
        return;
    }
    bool enters_stock = module->syntax->location.file->is_stock && !lowering->frame->is_stock;
    if (enters_stock) {
        mote_count_stock_use(lowering, module->syntax->name);
        compiler->stock_call = call->location;
        compiler->stock_module = module->syntax->name;
    }
    lowering->use = &use;
    inline_routine(lowering, module, values);
    lowering->use = caller;
    compiler->stock_module = enters_stock ? NULL : compiler->stock_module;
}

// Returns the path of a use that the compiler has added. The prefix keeps it apart from the effect's own modules.
static const char *implicit_path(Lowering *lowering, const char *module) {
    return mote_join(lowering->heap, "Builtin", module);
}

void mote_inline_stock_module(Lowering *lowering, const char *module, const Value *inputs) {
    Symbol *symbol = mote_find_name(&mote_stock_globals(lowering->model)->modules, module);
    InputValue *values = mote_new_array(lowering->heap, symbol->syntax->inputs.count, sizeof *values);
    for (uint32_t i = 0; i < symbol->syntax->inputs.count; i++) {
        values[i].value = inputs[i];
    }
    ModuleUse *caller = lowering->use;
    ModuleUse use = {
        .path = implicit_path(lowering, module), .region = lowering->ir->region, .alias_counts = &(Map){0}};
    SourceLocation location = lowering->ir->location;
    if (can_inline(lowering, symbol, location)) {
        lowering->use = &use;
        inline_routine(lowering, symbol, values);
        lowering->use = caller;
    }
    lowering->ir->location = location;
}

Value mote_stock_output(Lowering *lowering, const char *module, const char *name) {
    const char *path = mote_join(lowering->heap, implicit_path(lowering, module), name);
    NameRef output = {NAMESPACE_OUTPUT, mote_find_variable(&lowering->stage->outputs, path), ""};
    return mote_read_reference(lowering, output, lowering->ir->location);
}

static void report_unknown_module(Lowering *lowering, const Syntax *call) {
    const List lists[] = {mote_globals(lowering)->all_modules, mote_stock_globals(lowering->model)->all_modules};
    Suggestion suggestion = mote_begin_suggestion(lowering->compiler, call->name);
    for (uint32_t list = 0; list < 2; list++) {
        for (uint32_t i = 0; i < lists[list].count; i++) {
            const char *name = ((const Symbol *)lists[list].items[i])->syntax->name;
            if (find_module(lowering, name)) {
                mote_suggest(&suggestion, name);
            }
        }
    }
    mote_suggest(&suggestion, "spawn");
    mote_suggest(&suggestion, "spawn_rate");
    mote_unknown_name(lowering->compiler, call->location, "module", &suggestion);
}

void mote_lower_call_statement(Lowering *lowering, const Syntax *call) {
    Symbol *module = find_module(lowering, call->name);
    Suggestion builtin = mote_begin_suggestion(lowering->compiler, call->name);
    if (module && lowering->frame->is_pure) {
        mote_error_at(lowering->compiler, call->location, "a function cannot call a module");
    } else if (module) {
        call_module(lowering, module, call);
    } else if (mote_streq(call->name, "spawn") || mote_streq(call->name, "spawn_rate")) {
        mote_lower_spawn(lowering, call);
    } else {
        mote_suggest_builtins(&builtin);
        if (find_callable(lowering, call) || (builtin.nearest && mote_streq(builtin.nearest, call->name))) {
            mote_error_at(lowering->compiler, call->location, "'%s' only gives a value; assign it to something",
                          call->name);
        }
        report_unknown_module(lowering, call);
    }
}
