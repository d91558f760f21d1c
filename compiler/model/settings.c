// The `name: value` settings of declarations.
#include "compiler/model/model.h"

// "a, b or c"
static const char *list_choices(Heap *heap, const char *const *choices) {
    const char *text = choices[0];
    for (uint32_t i = 1; choices[i]; i++) {
        text = mote_format(heap, "%s%s%s", text, choices[i + 1] ? ", " : " or ", choices[i]);
    }
    return text;
}

// The index of `name` among the choices, which end with NULL; or MOTE_NONE, and an error.
static uint32_t choose(Compiler *compiler, const Syntax *named, const char *what, const char *const *choices) {
    Suggestion suggestion = {.name = named->name};
    for (uint32_t i = 0; choices[i]; i++) {
        if (mote_streq(named->name, choices[i])) {
            return i;
        }
        mote_suggest(&suggestion, choices[i]);
    }
    if (suggestion.nearest) {
        mote_unknown_at(compiler, named->location, what, &suggestion);
    } else {
        mote_error_at(compiler, named->location, "unknown %s '%s'; %s%s", what, named->name,
                      choices[0] ? "it can be " : "there are none here",
                      choices[0] ? list_choices(&compiler->heap, choices) : "");
    }
    return MOTE_NONE;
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

uint32_t mote_count_setting(Model *model, const Syntax *owner, const char *name, uint32_t by_default, uint32_t most) {
    const Syntax *value = mote_find_argument(owner, name);
    uint32_t count = by_default;
    if (!value || !mote_constant_words(model, value, (MoteType){MOTE_INT, 1}, &count, 1) || count <= most) {
        return count;
    }
    mote_error_at(model->compiler, value->location, "'%s' is %d, and must be from 0 to the limit of %u", name,
                  (int32_t)count, most);
    return by_default;
}

bool mote_flag_setting(Model *model, const Syntax *owner, const char *name, bool by_default) {
    const Syntax *value = mote_find_argument(owner, name);
    uint32_t flag = by_default;
    if (value) {
        mote_constant_words(model, value, (MoteType){MOTE_BOOL, 1}, &flag, 1);
    }
    return flag != 0;
}

uint32_t mote_word_setting(Compiler *compiler, const Syntax *owner, const char *name, MoteWords words) {
    const char *choices[MOTE_MOST_WORDS + 1] = {NULL};
    for (uint32_t i = 0; mote_word(words, i); i++) {
        choices[i] = mote_word(words, i);
    }
    const Syntax *value = mote_find_argument(owner, name);
    if (value && value->kind != SYNTAX_NAME) {
        mote_error_at(compiler, value->location, "'%s' must be %s", name, list_choices(&compiler->heap, choices));
        return 0;
    }
    uint32_t index = value ? choose(compiler, value, name, choices) : 0;
    return index == MOTE_NONE ? 0 : index;
}

const char *mote_string_of(Compiler *compiler, const Syntax *value) {
    if (value && value->kind != SYNTAX_STRING) {
        mote_error_at(compiler, value->location, "this must be a string, in double quotes");
        return NULL;
    }
    return value ? value->text : NULL;
}

static bool can_stand_for(const Table *table, MoteTableKind kind) {
    MoteTableKind own = table->record->kind;
    return own == kind || (own == MOTE_TABLE_TARGET && (kind == MOTE_TABLE_GRID || kind == MOTE_TABLE_TEXTURE));
}

Table *mote_table_of_kind(Compiler *compiler, Table *table, MoteTableKind kind, SourceLocation location) {
    if (can_stand_for(table, kind)) {
        return table;
    }
    mote_error_at(compiler, location, "'%s' is declared with '%s', and this needs one declared with '%s'",
                  table->record->name, mote_word(MOTE_WORDS_TABLE, table->record->kind),
                  mote_word(MOTE_WORDS_TABLE, kind));
    return NULL;
}

Table *mote_find_table(Model *model, const Syntax *value, MoteTableKind kind) {
    const char *word = mote_word(MOTE_WORDS_TABLE, kind);
    if (!value) {
        return NULL;
    }
    if (value->kind != SYNTAX_NAME) {
        mote_error_at(model->compiler, value->location, "this must be a name that was declared with '%s'", word);
        return NULL;
    }
    const Symbol *symbol = mote_find_name(&model->own.symbols, value->name);
    if (symbol && symbol->table) {
        return mote_table_of_kind(model->compiler, symbol->table, kind, value->location);
    }
    Suggestion suggestion = {.name = value->name};
    for (uint32_t i = 0; i < model->tables.count; i++) {
        const Table *table = model->tables.items[i];
        if (can_stand_for(table, kind)) {
            mote_suggest(&suggestion, table->record->name);
        }
    }
    mote_unknown_at(model->compiler, value->location, word, &suggestion);
    return NULL;
}
