// Parses declarations. Their keywords, and the levels at which they can stand, come from vm/declarations.def.
#include <assert.h>

#include "compiler/modules/stock.h"
#include "compiler/syntax/parser.h"

// Returns the declaration that the token opens at one of the levels, or NULL.
static const MoteDeclaration *peek_keyword(const Parser *parser, uint32_t levels) {
    bool is_word = !parser->panicking && parser->token.kind == TOKEN_WORD;
    const MoteDeclaration *row = is_word ? mote_find_declaration(parser->token.text) : NULL;
    return row && (row->levels & levels) && !(row->parts & MOTE_PART_NO_KEYWORD) ? row : NULL;
}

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
    if (kind == SYNTAX_USER && mote_accept(parser, "[")) {
        mote_expect(parser, "]");
        syntax->kind = SYNTAX_USER_ARRAY;
    }
    if (kind == SYNTAX_USER) {
        mote_parse_dotted_name(parser, syntax);
    } else {
        mote_parse_word(parser, syntax);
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
    const MoteDeclaration *row = peek_keyword(parser, MOTE_LEVEL_EFFECT);
    if (row && row->kind == MOTE_DECLARATION_TABLE) {
        input->table_kind = row->variant;
        mote_advance(parser);
    } else {
        input->kind =
            mote_accept(parser, mote_keyword(MOTE_DECLARATION_CURVE, 0)) ? SYNTAX_CURVE_INPUT : SYNTAX_VARIABLE;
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

// Reports a token that opens no declaration at this level, and suggests a keyword that does.
static void report_unknown_keyword(Parser *parser, const char *what, MoteLevel level) {
    Suggestion suggestion = mote_begin_suggestion(parser->compiler, parser->token.text);
    for (const MoteDeclaration *row = mote_declarations(); parser->token.kind == TOKEN_WORD && row->keyword; row++) {
        // A keyword of two letters, such as `on`, would be suggested for too many short words.
        if ((row->levels & level) && !(row->parts & MOTE_PART_NO_KEYWORD) && strlen(row->keyword) > 2) {
            mote_suggest(&suggestion, row->keyword);
        }
    }
    if (suggestion.nearest && !parser->panicking) {
        mote_error_at(parser->compiler, parser->token.location, "expected %s, not '%s'; did you mean '%s'?", what,
                      suggestion.name, suggestion.nearest);
        parser->panicking = true;
    }
    mote_report_expected(parser, what);
}

// heading = keyword (word | dotted-name)? settings
static Syntax *parse_heading(Parser *parser, const MoteDeclaration *row) {
    assert(mote_peek(parser, row->keyword));
    Syntax *syntax = mote_start_syntax(parser, mote_syntax_kind(row));
    syntax->variant = row->variant;
    syntax->name = row->keyword;
    mote_advance(parser);
    if (row->parts & (MOTE_PART_NAME | MOTE_PART_DRAWS)) {
        mote_parse_word(parser, syntax);
    } else if (row->parts & MOTE_PART_DOTTED_NAME) {
        mote_parse_dotted_name(parser, syntax);
    }
    syntax->arguments = mote_peek(parser, "(") ? mote_parse_arguments(parser) : (List){0};
    return syntax;
}

// stage = heading block, where a render stage may have ";" for its block
static Syntax *parse_stage(Parser *parser, const MoteDeclaration *row) {
    Syntax *stage = parse_heading(parser, row);
    bool is_bare = stage->stage_kind == MOTE_STAGE_RENDER && mote_accept(parser, ";");
    stage->body = is_bare ? mote_start_syntax(parser, SYNTAX_BLOCK) : mote_parse_block(parser);
    return stage;
}

// repeat = heading "{" stage* "}"
static Syntax *parse_repeat(Parser *parser, const MoteDeclaration *row) {
    Syntax *repeat = parse_heading(parser, row);
    mote_expect(parser, "{");
    while ((row = peek_keyword(parser, MOTE_LEVEL_REPEAT)) != NULL) {
        mote_add_syntax(parser, &repeat->items, parse_stage(parser, row));
    }
    if (!mote_accept(parser, "}")) {
        mote_report_expected(parser, "a 'stage', which is all that a 'repeat' holds, or '}'");
    }
    return repeat;
}

// bare-heading = heading ";"
static Syntax *parse_bare_heading(Parser *parser, const MoteDeclaration *row) {
    Syntax *syntax = parse_heading(parser, row);
    mote_expect(parser, ";");
    return syntax;
}

// emitter-item = stage | repeat | bare-heading
static Syntax *parse_emitter_item(Parser *parser) {
    const MoteDeclaration *row = peek_keyword(parser, MOTE_LEVEL_EMITTER);
    if (!row) {
        report_unknown_keyword(parser, "a stage of the emitter, or '}'", MOTE_LEVEL_EMITTER);
        return NULL;
    }
    if (row->parts & (MOTE_PART_BODY | MOTE_PART_STAGES)) {
        return row->parts & MOTE_PART_BODY ? parse_stage(parser, row) : parse_repeat(parser, row);
    }
    return parse_bare_heading(parser, row);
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

// table = heading (";" | "{" (emitter-item* | column*) "}")
static Syntax *parse_table(Parser *parser, const MoteDeclaration *row) {
    Syntax *table = parse_heading(parser, row);
    if (!mote_accept(parser, "{")) {
        const MoteTableKindInfo *kind = mote_table_kind(table->table_kind);
        bool usually_has_items = (kind->traits & MOTE_TRAIT_SIMULATED) && !kind->only_column;
        mote_expect(parser, usually_has_items && !mote_peek(parser, ";") ? "{" : ";");
        return table;
    }
    while (!parser->panicking && !mote_accept(parser, "}")) {
        if (!mote_accept(parser, ";")) {
            mote_add_syntax(parser, &table->items,
                            row->parts & MOTE_PART_STAGES ? parse_emitter_item(parser) : parse_column(parser));
        }
    }
    return table;
}

// import = "import" string ";"
static Syntax *parse_import(Parser *parser) {
    Syntax *import = mote_start_syntax(parser, SYNTAX_IMPORT);
    if (parser->token.kind != TOKEN_STRING) {
        mote_report_expected(parser, "a file's name in quotes");
        return import;
    }
    import->text = parser->token.text;
    mote_advance(parser);
    mote_expect(parser, ";");
    return import;
}

// declaration = import | value | routine | stage | table | bare-heading
static Syntax *parse_declaration(Parser *parser) {
    const MoteDeclaration *row = peek_keyword(parser, MOTE_LEVEL_EFFECT);
    if (row) {
        switch (row->kind) {
        case MOTE_DECLARATION_TABLE: return parse_table(parser, row);
        case MOTE_DECLARATION_STAGE: return parse_stage(parser, row);
        case MOTE_DECLARATION_BOUNDS: return parse_bare_heading(parser, row);
        case MOTE_DECLARATION_IMPORT: mote_advance(parser); return parse_import(parser);
        case MOTE_DECLARATION_MODULE: mote_advance(parser); return parse_routine(parser, SYNTAX_MODULE);
        default: mote_advance(parser); return parse_value(parser, mote_syntax_kind(row));
        }
    }
    if (mote_peek_type(parser)) {
        return parse_routine(parser, SYNTAX_FUNCTION);
    }
    if (mote_peek(parser, "void")) {
        mote_error_at(parser->compiler, parser->token.location,
                      "a function gives a value; for one that does not, write 'module'");
        parser->panicking = true;
    }
    row = peek_keyword(parser, MOTE_LEVEL_EMITTER);
    if (row && row->kind == MOTE_DECLARATION_STAGE) {
        mote_error_at(parser->compiler, parser->token.location, "'%s' must stand inside an emitter",
                      parser->token.text);
        parser->panicking = true;
    }
    report_unknown_keyword(parser, "a declaration", MOTE_LEVEL_EFFECT);
    return NULL;
}

// Recovers from an error by skipping to the next word in the first column, which most likely opens a declaration.
static void synchronize_declaration(Parser *parser) {
    assert(parser->panicking);
    do {
        mote_advance(parser);
        const char *text = mote_text_at(parser->token.location);
        parser->panicking = parser->token.kind != TOKEN_WORD || (text[-1] != '\n' && text[-1] != '\r');
    } while (parser->panicking && parser->token.kind != TOKEN_END);
}

// version = "version" int ";"
static void parse_version(Parser *parser, SourceFile *file) {
    Token number = parser->token;
    if (number.kind != TOKEN_INT) {
        mote_report_expected(parser, "the number of a version");
        return;
    }
    if (number.bits > MOTE_LATEST_VERSION) {
        parser->compiler->failure = MOTE_ERROR_VERSION;
        mote_fatal_at(parser->compiler, number.location,
                      "the assembly has version %u, and this Mote reads up to version %d", number.bits,
                      MOTE_LATEST_VERSION);
    }
    if (number.bits < MOTE_FIRST_VERSION) {
        mote_error_at(parser->compiler, number.location, "there is no version 0");
    } else if (file->version != 0) {
        mote_error_at(parser->compiler, number.location, "the version is stated twice");
    }
    file->version = number.bits;
    mote_advance(parser);
    mote_expect(parser, ";");
}

// file = (declaration | version | ";")*, where only assembly has a version
bool mote_parse(Compiler *compiler, SourceFile *file, List *declarations) {
    Parser parser = {.compiler = compiler,
                     .lexer = {.compiler = compiler, .at = {.file = file, .line = 1}},
                     .in_assembly = file->form == MOTE_SOURCE_ASSEMBLY};
    bool succeeded = true;
    mote_advance(&parser);
    mote_advance(&parser);
    while (parser.token.kind != TOKEN_END) {
        if (mote_accept(&parser, ";")) {
            continue;
        }
        Syntax *declaration = NULL;
        if (parser.in_assembly && mote_accept(&parser, "version")) {
            parse_version(&parser, file);
        } else {
            declaration = parse_declaration(&parser);
        }
        if (parser.panicking) {
            succeeded = false;
            synchronize_declaration(&parser);
        } else if (declaration) {
            mote_add_syntax(&parser, declarations, declaration);
        }
    }
    return succeeded;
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
