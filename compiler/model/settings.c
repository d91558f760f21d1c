// Named arguments, and the settings of declarations, which are evaluated as their rows in vm/declarations.def say.
#include "compiler/model/model.h"

const char *mote_list_choices(Heap *heap, const char *const *choices) {
    assert(choices[0]);
    const char *text = choices[0];
    for (uint32_t i = 1; choices[i]; i++) {
        text = mote_format(heap, "%s%s%s", text, choices[i + 1] ? ", " : " or ", choices[i]);
    }
    return text;
}

// Returns the index of the syntax's name among the choices, which end with NULL, or reports an error and returns
// MOTE_NONE.
static uint32_t choose(Compiler *compiler, const Syntax *named, const char *what, const char *const *choices) {
    Suggestion suggestion = mote_begin_suggestion(compiler, named->name);
    uint32_t index = mote_find_word(choices, &suggestion);
    if (index == MOTE_NONE && suggestion.nearest) {
        mote_unknown_name(compiler, named->location, what, &suggestion);
    } else if (index == MOTE_NONE) {
        mote_error_at(compiler, named->location, "unknown %s '%s'; %s%s", what, named->name,
                      choices[0] ? "it can be " : "there are none here",
                      choices[0] ? mote_list_choices(&compiler->heap, choices) : "");
    }
    return index;
}

void mote_check_argument_names(Compiler *compiler, const Syntax *owner, const char *const *known) {
    for (uint32_t i = 0; i < owner->arguments.count; i++) {
        const Syntax *setting = owner->arguments.items[i];
        if (setting->kind != SYNTAX_ARGUMENT) {
            mote_error_at(compiler, setting->location, "this needs its name, in the form 'name: value'%s",
                          mote_comma_hint(owner));
        } else if (choose(compiler, setting, owner->kind == SYNTAX_CALL ? "input" : "name", known) != MOTE_NONE &&
                   mote_find_argument(owner, setting->name) != setting->value) {
            mote_error_at(compiler, setting->location, "'%s' is given twice", setting->name);
        }
    }
}

const Syntax *mote_find_argument(const Syntax *owner, const char *name) {
    for (uint32_t i = 0; i < owner->arguments.count; i++) {
        const Syntax *setting = owner->arguments.items[i];
        if (setting->kind == SYNTAX_ARGUMENT && mote_streq(setting->name, name)) {
            return setting->value;
        }
    }
    return NULL;
}

const Syntax *mote_require_argument(Compiler *compiler, const Syntax *owner, const char *name) {
    const Syntax *value = mote_find_argument(owner, name);
    if (!value) {
        mote_error_at(compiler, mote_at_pin(&compiler->heap, owner->location, name), "'%s' needs '%s: ...'",
                      owner->name, name);
    }
    return value;
}

Table *mote_find_table(Model *model, const Syntax *value, Table *table, MoteTableKind kind) {
    const char *word = mote_keyword(MOTE_DECLARATION_TABLE, kind);
    if (value->kind != SYNTAX_NAME) {
        mote_error_at(model->compiler, value->location, "this must be a name that was declared with '%s'", word);
        return NULL;
    }
    const Symbol *symbol = table ? table->symbol : mote_find_name(&model->own.symbols, value->name);
    table = symbol ? symbol->table : NULL;
    if (!table) {
        Suggestion suggestion = mote_begin_suggestion(model->compiler, value->name);
        for (uint32_t i = 0; i < model->tables.count; i++) {
            const MoteTable *known = &model->effect->tables[i];
            if (mote_table_serves_as(known, kind)) {
                mote_suggest(&suggestion, known->name);
            }
        }
        mote_unknown_name(model->compiler, value->location, word, &suggestion);
    } else if (!mote_table_serves_as(table->record, kind)) {
        mote_error_at(model->compiler, value->location,
                      "'%s' is declared with '%s', and this needs one declared with '%s'", table->record->name,
                      mote_keyword(MOTE_DECLARATION_TABLE, table->record->kind), word);
        return NULL;
    }
    return table;
}

// Settings

// Evaluates the size of a lattice, and sets its dimensions and capacity. After an error, the capacity stays 0.
static void evaluate_size(Model *model, const Syntax *syntax, MoteTable *table, uint32_t *size) {
    uint32_t max_dimensions = mote_table_kind(table->kind)->max_dimensions;
    uint32_t words[MATRIX_WIDTH] = {0};
    MoteType type = model->evaluate(model, syntax, NULL, words, 1);
    if (type.width == 0) {
        return;
    }
    if (type.scalar != MOTE_INT || type.width < 2 || type.width > max_dimensions) {
        mote_error_at(model->compiler, syntax->location, "this size must be an int2%s",
                      max_dimensions > 2 ? " or int3" : "");
        return;
    }
    table->dimensions = type.width;
    uint64_t cells = 1;
    for (uint32_t axis = 0; axis < table->dimensions; axis++) {
        size[axis] = words[axis];
        cells *= size[axis];
        if (cells == 0 || cells > MOTE_MAX_ROWS) {
            mote_error_at(model->compiler, syntax->location,
                          "a size is at least 1 each way, and has no more cells than the limit of %d", MOTE_MAX_ROWS);
            return;
        }
    }
    table->capacity = (uint32_t)cells;
}

// Returns false after an error that leaves `value` invalid.
static bool evaluate_setting(Model *model, const MoteHolder *holder, const MoteSetting *setting, const Syntax *syntax,
                             MoteSettingValue *value) {
    Compiler *compiler = model->compiler;
    uint32_t *word = value->words;
    if (setting->format > model->effect->version) {
        mote_error_at(compiler, syntax->location, "'%s' needs 'version %u;' in this file", setting->name,
                      setting->format);
        return false;
    }
    if (mote_setting_is_text(setting)) {
        if (syntax->kind != SYNTAX_STRING) {
            mote_error_at(compiler, syntax->location, "this must be a string, in double quotes");
        }
        value->text = syntax->text;
        return syntax->kind == SYNTAX_STRING;
    }
    switch (setting->kind) {
    case MOTE_SETTING_WORD:
        if (syntax->kind != SYNTAX_NAME) {
            mote_error_at(compiler, syntax->location, "'%s' must be %s", setting->name,
                          mote_list_choices(&compiler->heap, setting->choices));
            return false;
        }
        *word = choose(compiler, syntax, setting->name, setting->choices);
        return *word != MOTE_NONE;
    case MOTE_SETTING_TABLE:
    case MOTE_SETTING_EMITTER: {
        const Table *table = mote_find_table(model, syntax, NULL, setting->table_kind);
        if (table) {
            *word = setting->kind == MOTE_SETTING_TABLE ? table->index : table->record->emitter;
        }
        return true;
    }
    case MOTE_SETTING_SIZE: evaluate_size(model, syntax, holder->records[MOTE_RECORD_TABLE], word); return true;
    default: model->evaluate(model, syntax, &(MoteType){setting->scalar, mote_setting_width(setting)}, word, 1);
    }
    *word = setting->kind == MOTE_SETTING_FLAG ? *word != 0 : *word;
    if (setting->kind == MOTE_SETTING_COUNT && *word > setting->limit) {
        mote_error_at(compiler, syntax->location, "'%s' is %d, and must be from 0 to the limit of %u", setting->name,
                      (int32_t)*word, setting->limit);
        return false;
    }
    return true;
}

void mote_resolve_settings(Model *model, const Syntax *declaration, MoteHolder holder) {
    Compiler *compiler = model->compiler;
    List settings = {0}; // The settings marked as common come first, in the order that messages use.

    for (uint32_t pass = 0; pass < 2; pass++) {
        for (const MoteSetting *setting = mote_settings(); setting->size > 0; setting++) {
            if (mote_holder_has(&holder, setting) && pass == !(setting->flags & MOTE_SETTING_IS_COMMON)) {
                mote_push(&compiler->pass_heap, &settings, (void *)setting);
            }
        }
    }
    const char **names = mote_new_array(&compiler->pass_heap, settings.count + 1, sizeof *names);
    for (uint32_t i = 0; i < settings.count; i++) {
        names[i] = ((const MoteSetting *)settings.items[i])->name;
    }
    mote_check_argument_names(compiler, declaration, names);
    // A location gets only one error, so this order reports the last of several missing settings.
    for (uint32_t i = settings.count; i-- > 0;) {
        const MoteSetting *setting = settings.items[i];

        const Syntax *syntax = setting->flags & MOTE_SETTING_IS_REQUIRED
                                   ? mote_require_argument(compiler, declaration, names[i])
                                   : mote_find_argument(declaration, names[i]);
        MoteSettingValue value = mote_setting_default(setting);
        if (setting->kind != MOTE_SETTING_OPERAND) {
            bool is_valid = syntax && evaluate_setting(model, &holder, setting, syntax, &value);
            mote_setting_set(&holder, setting, is_valid ? value : mote_setting_default(setting));
        }
    }
}
