// The grammar of declarations.
#include "compiler/modules/stock.h"
#include "compiler/syntax/parser.h"
#include "vm/effect.h"
#include "vm/words.h"

// The index of the token in a list of words, or MOTE_NONE.
static uint32_t seen_word(const Parser *parser, MoteWords words) {
    for (uint32_t i = 0; mote_word(words, i); i++) {
        if (mote_peek(parser, mote_word(words, i))) {
            return i;
        }
    }
    return MOTE_NONE;
}

// settings = arguments?
static List parse_settings(Parser *parser) { return mote_peek(parser, "(") ? mote_parse_arguments(parser) : (List){0}; }

// list = "{" (item ",")* item? "}"
// item = expression (":" expression)?
static Syntax *parse_list(Parser *parser) {
    Syntax *list = mote_start_syntax(parser, SYNTAX_LIST);
    mote_expect(parser, "{");
    while (mote_list_continues(parser, list->items.count, "}")) {
        Syntax *item = mote_parse_expression(parser);
        if (mote_accept(parser, ":")) {
            Syntax *key = mote_new_syntax(parser->compiler, SYNTAX_KEY, item->location);
            key->time = item;
            key->value = mote_parse_expression(parser);
            item = key;
        }
        mote_add_syntax(parser, &list->items, item);
    }
    return list;
}

// value = "const" type word "=" expression ";" | "curve" type word "=" list ";"
//       | "user" type dotted-name ("=" expression)? ";" | "user" type "[" "]" dotted-name ("=" list)? ";"
static Syntax *parse_value(Parser *parser, SyntaxKind kind) {
    Syntax *syntax = mote_start_syntax(parser, kind);
    syntax->type = mote_parse_type(parser);
    if (kind != SYNTAX_USER) {
        mote_parse_word(parser, syntax);
    } else {
        if (mote_accept(parser, "[")) {
            mote_expect(parser, "]");
            syntax->kind = SYNTAX_USER_ARRAY;
        }
        mote_parse_dotted_name(parser, syntax);
    }
    if (kind != SYNTAX_USER || !mote_peek(parser, ";")) {
        mote_expect(parser, "=");
        bool is_list = syntax->kind == SYNTAX_CURVE || syntax->kind == SYNTAX_USER_ARRAY;
        syntax->value = is_list ? parse_list(parser) : mote_parse_expression(parser);
    }
    mote_expect(parser, ";");
    return syntax;
}

// input = (type | "curve" type | table-kind) word ("=" expression)?
static Syntax *parse_input(Parser *parser) {
    Syntax *input = mote_start_syntax(parser, SYNTAX_TABLE_INPUT);
    input->table_kind = seen_word(parser, MOTE_WORDS_TABLE);
    if (input->table_kind != MOTE_NONE && input->table_kind != MOTE_TABLE_ARRAY) {
        mote_advance(parser);
    } else {
        input->kind = mote_accept(parser, "curve") ? SYNTAX_CURVE_INPUT : SYNTAX_VARIABLE;
        input->type = mote_parse_type(parser);
    }
    mote_parse_word(parser, input);
    input->value = mote_accept(parser, "=") ? mote_parse_expression(parser) : NULL;
    return input;
}

// routine = (type | "module") word ("(" (input ",")* input? ")")? block
static Syntax *parse_routine(Parser *parser, SyntaxKind kind) {
    Syntax *routine = mote_start_syntax(parser, kind);
    routine->type = kind == SYNTAX_FUNCTION ? mote_parse_type(parser) : routine->type;
    mote_parse_word(parser, routine);
    if (kind == SYNTAX_FUNCTION && (mote_peek(parser, "=") || mote_peek(parser, ";"))) {
        mote_error_at(parser->compiler, routine->location,
                      "a value at the top level needs 'const' or 'user' before it");
        parser->panicking = true;
    }
    if (mote_accept(parser, "(")) {
        while (mote_list_continues(parser, routine->inputs.count, ")")) {
            mote_add_syntax(parser, &routine->inputs, parse_input(parser));
        }
    }
    // Only stages are written in assembly.
    bool in_assembly = parser->in_assembly;
    parser->in_assembly = false;
    routine->body = mote_parse_block(parser);
    parser->in_assembly = in_assembly;
    return routine;
}

// stage = fixed-stage block | ("stage" | "render") word settings block
static Syntax *parse_stage(Parser *parser, MoteStageKind kind) {
    Syntax *stage = mote_start_syntax(parser, SYNTAX_STAGE);
    stage->stage_kind = kind;
    stage->name = parser->token.text;
    mote_advance(parser);
    if (kind >= MOTE_STAGE_SIMULATION) {
        mote_parse_word(parser, stage);
    }
    stage->arguments = parse_settings(parser);
    bool is_bare = kind == MOTE_STAGE_RENDER && mote_accept(parser, ";");
    stage->body = is_bare ? mote_start_syntax(parser, SYNTAX_BLOCK) : mote_parse_block(parser);
    return stage;
}

// Reports a word that opens nothing here. `openers` ends with NULL.
static void refuse_opener(Parser *parser, const char *what, const char *const *openers) {
    Suggestion suggestion = {.name = parser->token.text};
    for (; parser->token.kind == TOKEN_WORD && *openers; openers++) {
        mote_suggest(&suggestion, *openers);
    }
    if (suggestion.nearest && !parser->panicking) {
        mote_error_at(parser->compiler, parser->token.location, "expected %s, not '%s'; did you mean '%s'?", what,
                      suggestion.name, suggestion.nearest);
        parser->panicking = true;
    }
    mote_expected(parser, what);
}

// repeat = "repeat" settings "{" stage* "}"
static void parse_repeat(Parser *parser, Syntax *repeat) {
    repeat->arguments = parse_settings(parser);
    mote_expect(parser, "{");
    while (mote_peek(parser, "stage")) {
        mote_add_syntax(parser, &repeat->items, parse_stage(parser, MOTE_STAGE_SIMULATION));
    }
    if (!mote_accept(parser, "}")) {
        mote_expected(parser, "a 'stage', which is all that a 'repeat' holds, or '}'");
    }
}

// emitter-item = stage | repeat | "on" word settings ";"
static Syntax *parse_emitter_item(Parser *parser) {
    static const char *const openers[] = {"emitter_spawn", "emitter_update", "particle_spawn", "particle_update",
                                          "stage",         "repeat",         "render",         NULL};
    uint32_t stage = seen_word(parser, MOTE_WORDS_STAGE);
    if (stage != MOTE_NONE && stage > MOTE_STAGE_SYSTEM_UPDATE) {
        return parse_stage(parser, stage);
    }
    Syntax *item = mote_start_syntax(parser, SYNTAX_REPEAT);
    if (mote_accept(parser, "repeat")) {
        parse_repeat(parser, item);
    } else if (mote_accept(parser, "on")) {
        item->kind = SYNTAX_LISTENER;
        mote_parse_word(parser, item);
        item->arguments = parse_settings(parser);
        mote_expect(parser, ";");
    } else {
        refuse_opener(parser, "a stage of the emitter, or '}'", openers);
    }
    return item;
}

// column = type dotted-name ("=" list)? ";"
static Syntax *parse_column(Parser *parser) {
    Syntax *column = mote_start_syntax(parser, SYNTAX_VARIABLE);
    column->type = mote_parse_type(parser);
    mote_parse_dotted_name(parser, column);
    column->value = mote_accept(parser, "=") ? parse_list(parser) : NULL;
    mote_expect(parser, ";");
    return column;
}

// table = table-kind word settings (";" | "{" (emitter-item* | column*) "}")
static Syntax *parse_table(Parser *parser, MoteTableKind kind) {
    Syntax *table = mote_start_syntax(parser, SYNTAX_TABLE);
    table->table_kind = kind;
    mote_advance(parser);
    mote_parse_word(parser, table);
    table->arguments = parse_settings(parser);
    if (!mote_accept(parser, "{")) {
        mote_expect(parser,
                    (kind == MOTE_TABLE_EMITTER || kind == MOTE_TABLE_GRID) && !mote_peek(parser, ";") ? "{" : ";");
        return table;
    }
    while (!parser->panicking && !mote_accept(parser, "}")) {
        if (!mote_accept(parser, ";")) {
            mote_add_syntax(parser, &table->items,
                            kind == MOTE_TABLE_EMITTER ? parse_emitter_item(parser) : parse_column(parser));
        }
    }
    return table;
}

// import = "import" string ";"
static Syntax *parse_import(Parser *parser) {
    Syntax *import = mote_start_syntax(parser, SYNTAX_IMPORT);
    if (parser->token.kind != TOKEN_STRING) {
        mote_expected(parser, "a file's name in quotes");
        return import;
    }
    import->text = parser->token.text;
    mote_advance(parser);
    mote_expect(parser, ";");
    return import;
}

// declaration = import | value | routine | stage | table
static Syntax *parse_declaration(Parser *parser) {
    static const char *const openers[] = {"import", "const",  "user",         "curve",         "module",    "emitter",
                                          "grid",   "target", "event",        "texture",       "neighbors", "field",
                                          "mesh",   "points", "system_spawn", "system_update", NULL};
    uint32_t table = seen_word(parser, MOTE_WORDS_TABLE);
    uint32_t stage = seen_word(parser, MOTE_WORDS_STAGE);
    if (table != MOTE_NONE && table != MOTE_TABLE_ARRAY) {
        return parse_table(parser, table);
    }
    if (stage <= MOTE_STAGE_SYSTEM_UPDATE) {
        return parse_stage(parser, stage);
    }
    if (mote_accept(parser, "import")) {
        return parse_import(parser);
    }
    if (mote_accept(parser, "const")) {
        return parse_value(parser, SYNTAX_CONSTANT);
    }
    if (mote_accept(parser, "user")) {
        return parse_value(parser, SYNTAX_USER);
    }
    if (mote_accept(parser, "curve")) {
        return parse_value(parser, SYNTAX_CURVE);
    }
    if (mote_accept(parser, "module")) {
        return parse_routine(parser, SYNTAX_MODULE);
    }
    if (mote_peek_type(parser)) {
        return parse_routine(parser, SYNTAX_FUNCTION);
    }
    if (mote_peek(parser, "void")) {
        mote_error_at(parser->compiler, parser->token.location,
                      "a function gives a value; for one that does not, write 'module'");
        parser->panicking = true;
    }
    if (stage != MOTE_NONE) {
        mote_error_at(parser->compiler, parser->token.location, "'%s' must stand inside an emitter",
                      parser->token.text);
        parser->panicking = true;
    }
    refuse_opener(parser, "a declaration", openers);
    return NULL;
}

// Skips to the next line that begins with a word at its very start, which is most likely a declaration.
static void find_next_declaration(Parser *parser) {
    do {
        mote_advance(parser);
        const char *text = parser->token.location.file->text + parser->token.location.offset;
        parser->panicking = parser->token.kind != TOKEN_WORD || (text[-1] != '\n' && text[-1] != '\r');
    } while (parser->panicking && parser->token.kind != TOKEN_END);
}

// file = (declaration | ";")*
bool mote_parse(Compiler *compiler, const SourceFile *file, List *declarations) {
    Parser parser = {.compiler = compiler,
                     .lexer = {.compiler = compiler, .at = {.file = file, .line = 1}},
                     .in_assembly = file->form == MOTE_SOURCE_ASSEMBLY};
    bool whole = true;
    mote_advance(&parser);
    mote_advance(&parser);
    while (parser.token.kind != TOKEN_END) {
        if (mote_accept(&parser, ";")) {
            continue;
        }
        Syntax *declaration = parse_declaration(&parser);
        if (parser.panicking) {
            whole = false;
            find_next_declaration(&parser);
        } else {
            mote_add_syntax(&parser, declarations, declaration);
        }
    }
    return whole;
}

List mote_parse_stock(Compiler *compiler) {
    List declarations = {0};
    for (const StockFile *stock = mote_stock_files(); stock->name; stock++) {
        SourceFile *file = mote_add_source(compiler, stock->name, stock->text, stock->size);
        file->is_stock = true;
        mote_parse(compiler, file, &declarations);
    }
    return declarations;
}
