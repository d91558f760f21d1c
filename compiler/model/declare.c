// Enters the top-level names of an effect, and resolves its constants, parameters and curves. All names are entered
// before anything is evaluated, so a declaration may use one that comes later.
#include "compiler/model/model.h"
#include "opcodes/dialect_c.h"
#include "vm/parts.h"

static void report_redeclared(Compiler *compiler, const Syntax *again, SourceLocation first) {
    mote_error_at(compiler, again->location, "'%s' is already declared, at %s:%u", again->name, first.file->path,
                  first.line);
}

static void check_count(Compiler *compiler, const Syntax *latest, uint32_t count, const char *what) {
    if (count > MOTE_MAX_DECLARATIONS) {
        mote_fatal_at(compiler, latest->location, "more %s than the limit of %d", what, MOTE_MAX_DECLARATIONS);
    }
}

static Symbol *new_symbol(Model *model, const Syntax *syntax) {
    Symbol *symbol = mote_new(&model->compiler->heap, sizeof *symbol);
    symbol->syntax = syntax;
    return symbol;
}

// Returns NULL, after an error, if the name is taken.
static Symbol *add_symbol(Model *model, Globals *globals, const Syntax *syntax) {
    Heap *heap = &model->compiler->heap;
    bool is_module = syntax->kind == SYNTAX_MODULE;
    void **entry = mote_name_entry(heap, is_module ? &globals->modules : &globals->symbols, syntax->name);
    if (*entry) {
        report_redeclared(model->compiler, syntax, ((Symbol *)*entry)->syntax->location);
        return NULL;
    }
    if (!is_module && !mote_name_is_free(model->compiler, syntax)) {
        return NULL;
    }
    Symbol *symbol = *entry = new_symbol(model, syntax);
    mote_push(heap, is_module ? &globals->all_modules : &globals->all, symbol);
    return symbol;
}

static bool resolve_constant(Model *model, Symbol *constant) {
    const Syntax *syntax = constant->syntax;
    constant->words = mote_new_array(&model->compiler->heap, syntax->type.width, sizeof *constant->words);
    return model->evaluate(model, syntax->value, &syntax->type, constant->words, 1).width > 0;
}

bool mote_resolve_symbol(Model *model, Symbol *symbol, SourceLocation requester) {
    assert(symbol->table || symbol->syntax->kind == SYNTAX_CONSTANT);
    if (symbol->progress == PROGRESS_BEGUN) {
        mote_error_at(model->compiler, requester,
                      symbol->table ? "the settings of '%s' depend on itself" : "the constant '%s' depends on itself",
                      symbol->syntax->name);
    } else if (symbol->progress == PROGRESS_NONE) {
        symbol->progress = PROGRESS_BEGUN;
        bool resolved = symbol->table ? mote_resolve_table(model, symbol->table) : resolve_constant(model, symbol);
        symbol->progress = resolved ? PROGRESS_DONE : PROGRESS_FAILED;
    }
    return symbol->progress == PROGRESS_DONE;
}

// Tables

static Emitter *add_emitter(Model *model, Table *table) {
    Heap *heap = &model->compiler->heap;
    Emitter *emitter = mote_new(heap, sizeof *emitter);
    emitter->table = table;
    table->columns.emitter = emitter->declared_source.emitter = emitter;
    emitter->record = &model->effect->emitters[model->effect->emitter_count];
    emitter->record->table = table->index;
    table->record->emitter = model->effect->emitter_count++;
    for (uint32_t id = 0; id < MOTE_ATTRIBUTE_COUNT; id++) {
        const MoteAttribute *builtin = mote_attribute(id);
        emitter->builtins[id] = (Variable){.name = builtin->name,
                                           .type = builtin->type,
                                           .location = table->symbol->syntax->location,
                                           .builtin = builtin};
        mote_push(heap, &emitter->attributes, &emitter->builtins[id]);
    }
    mote_push(heap, &model->emitters, emitter);
    return emitter;
}

static Table *add_table(Model *model, Symbol *symbol, MoteTableKind kind) {
    Heap *heap = &model->compiler->heap;
    Table *table = symbol->table = mote_new(heap, sizeof *table);
    table->symbol = symbol;
    table->index = model->effect->table_count++;
    check_count(model->compiler, symbol->syntax, model->effect->table_count, "emitters, grids, events and assets");
    table->record = &model->effect->tables[table->index];
    *table->record = (MoteTable){.name = symbol->syntax->name, .kind = kind, .dimensions = 1, .size = {1, 1, 1}};
    table->emitter = kind == MOTE_TABLE_EMITTER ? add_emitter(model, table) : NULL;
    mote_push(heap, &model->tables, table);
    return table;
}

// Parts

// Assembly declares each part, so that the tables keep their order. Source may, to write out its rows.
static void attach_declared_part(Model *model, Table *part) {
    for (uint32_t i = 0; i < part->index; i++) {
        Table *owner = model->tables.items[i];
        if (mote_is_part_of(part->record, owner->record)) {
            owner->parts[part->record->kind - MOTE_FIRST_PART_KIND] = part;
            return;
        }
    }
    mote_error_at(model->compiler, part->symbol->syntax->location,
                  "this needs the name of a mesh above it, as in 'Hero.%s'", mote_part_word(part->record->kind));
}

Table *mote_add_part(Model *model, Table *owner, MoteTableKind kind, SourceLocation location) {
    assert(mote_can_have_part(owner->record->kind, kind));
    Table **part = &owner->parts[kind - MOTE_FIRST_PART_KIND];
    if (!mote_resolve_symbol(model, owner->symbol, location)) {
        return NULL;
    }
    if (!*part) {
        Heap *heap = &model->compiler->heap;
        Syntax *syntax = mote_copy(heap, owner->symbol->syntax, sizeof *syntax);
        syntax->name = mote_join(heap, owner->record->name, mote_part_word(kind));
        syntax->table_kind = kind;
        syntax->arguments = syntax->items = (List){0};
        *part = add_table(model, new_symbol(model, syntax), kind);
        model->declared_more = true;
    }
    return mote_resolve_symbol(model, (*part)->symbol, location) ? *part : NULL;
}

// Parameters

// An array becomes a table. Any other parameter joins `values`, to get slots in the User layout.
static void add_parameter(Model *model, Syntax *syntax, List *values) {
    const Variable *known = mote_find_variable(&model->user, syntax->name);
    if (known) {
        report_redeclared(model->compiler, syntax, known->location);
        return;
    }
    Variable *variable = mote_add_variable(model, &model->user, syntax->name, syntax->type, syntax->location);
    if (syntax->kind == SYNTAX_USER_ARRAY) {
        variable->array = add_table(model, new_symbol(model, syntax), MOTE_TABLE_ARRAY);
    } else {
        mote_push(&model->compiler->heap, values, variable);
    }
}

// Evaluates a parameter's default. If the name was declared twice, the variable is that of the first declaration, and
// may be an array or of another type.
static void resolve_default(Model *model, const Syntax *syntax) {
    const Variable *variable = mote_find_variable(&model->user, syntax->name);
    if (syntax->value && !variable->array && mote_type_equal(variable->type, syntax->type)) {
        model->evaluate(model, syntax->value, &syntax->type, model->effect->user_defaults + variable->slot, 1);
    }
}

// Curves

static void add_curve(Model *model, Symbol *symbol) {
    MoteEffect *effect = model->effect;
    const Syntax *syntax = symbol->syntax;
    check_count(model->compiler, syntax, effect->curve_count + 1, "curves");
    symbol->curve = model->curve_column_count;
    model->curve_column_count += syntax->type.width;
    effect->curves[effect->curve_count++] = (MoteCurve){.name = syntax->name, .width = syntax->type.width};
}

static void resolve_curve(Model *model, MoteCurve *curve) {
    Compiler *compiler = model->compiler;
    const Syntax *syntax = ((Symbol *)mote_find_name(&model->own.symbols, curve->name))->syntax;
    List keys = syntax->value->items;
    if (syntax->type.scalar != MOTE_FLOAT || curve->width > MOTE_MAX_OPERAND_WIDTH || keys.count == 0) {
        mote_error_at(compiler, syntax->location, "a curve is of float to float4, and has at least one key");
        return;
    }
    uint32_t *times = mote_new_array(&compiler->heap, keys.count, sizeof *times);
    uint32_t *values = mote_new_array(&compiler->heap, keys.count, curve->width * sizeof *values);
    for (uint32_t i = 0; i < keys.count; i++) {
        const Syntax *key = keys.items[i];
        if (key->kind != SYNTAX_KEY) {
            mote_error_at(compiler, key->location,
                          "a key has the form 'time: value', and numbers have no decimal comma");
            return;
        }
        if (model->evaluate(model, key->time, &(MoteType){MOTE_FLOAT, 1}, &times[i], 1).width > 0 &&
            (!isfinite(float_of(times[i])) || (i > 0 && float_of(times[i]) < float_of(times[i - 1])))) {
            mote_error_at(compiler, key->location, "the times of a curve must be finite, and in rising order");
        }
        model->evaluate(model, key->value, &syntax->type, &values[i], keys.count);
    }
    curve->key_count = keys.count;
    curve->times = mote_copy(&compiler->heap, times, keys.count * sizeof *times);
    curve->values = mote_copy(&compiler->heap, values, (size_t)keys.count * curve->width * sizeof *values);
}

// The effect

static void add_names(Model *model, List declarations) {
    List user_values = {0};
    for (uint32_t i = 0; i < declarations.count; i++) {
        Syntax *syntax = declarations.items[i];
        if (syntax->kind == SYNTAX_USER || syntax->kind == SYNTAX_USER_ARRAY) {
            add_parameter(model, syntax, &user_values);
            continue;
        }
        bool has_name = syntax->kind != SYNTAX_STAGE && syntax->kind != SYNTAX_BOUNDS;
        Symbol *symbol = has_name ? add_symbol(model, &model->own, syntax) : NULL;
        if (symbol && syntax->kind == SYNTAX_TABLE) {
            Table *table = add_table(model, symbol, syntax->table_kind);
            if (mote_table_is(table->record, MOTE_TRAIT_PART)) {
                attach_declared_part(model, table);
            }
        } else if (symbol && syntax->kind == SYNTAX_CURVE) {
            add_curve(model, symbol);
        }
    }
    mote_pack_layout(model, &model->effect->user, user_values);
}

const Globals *mote_stock_globals(Model *model) {
    List declarations = model->stock.all_modules.count == 0 ? mote_parse_stock(model->compiler) : (List){0};
    for (uint32_t i = 0; i < declarations.count; i++) {
        add_symbol(model, &model->stock, declarations.items[i]);
    }
    return &model->stock;
}

static size_t count_possible_parts(List declarations) {
    size_t count = 0;
    for (uint32_t i = 0; i < declarations.count && count < MOTE_MAX_DECLARATIONS; i++) {
        const Syntax *syntax = declarations.items[i];
        bool can_own = syntax->kind == SYNTAX_TABLE && mote_can_have_part(syntax->table_kind, MOTE_TABLE_JOINTS);
        count += can_own ? MOTE_PART_KIND_COUNT : 0;
    }
    return count;
}

void mote_declare_effect(Model *model, List declarations) {
    Heap *heap = &model->compiler->heap;
    MoteEffect *effect = model->effect;
    size_t capacity = declarations.count < MOTE_MAX_DECLARATIONS ? declarations.count : MOTE_MAX_DECLARATIONS;
    size_t table_capacity = capacity + count_possible_parts(declarations);
    effect->tables = mote_new_array(heap, table_capacity, sizeof *effect->tables);
    effect->assets = mote_new_array(heap, table_capacity, sizeof *effect->assets);
    effect->emitters = mote_new_array(heap, capacity, sizeof *effect->emitters);
    effect->curves = mote_new_array(heap, capacity, sizeof *effect->curves);
    add_names(model, declarations);

    effect->user_defaults = mote_new_array(heap, effect->user.slot_count, sizeof *effect->user_defaults);
    for (uint32_t i = 0; i < model->own.all.count; i++) {
        Symbol *symbol = model->own.all.items[i];
        if (symbol->syntax->kind == SYNTAX_CONSTANT) {
            mote_resolve_symbol(model, symbol, symbol->syntax->location);
        }
    }
    for (uint32_t i = 0; i < declarations.count; i++) {
        const Syntax *syntax = declarations.items[i];
        if (syntax->kind == SYNTAX_USER) {
            resolve_default(model, syntax);
        }
    }
    for (uint32_t i = 0; i < effect->curve_count; i++) {
        resolve_curve(model, &effect->curves[i]);
    }
    for (uint32_t i = 0; i < model->tables.count; i++) {
        Table *table = model->tables.items[i];
        mote_resolve_symbol(model, table->symbol, table->symbol->syntax->location);
    }
    mote_declare_stages(model, declarations);
}
