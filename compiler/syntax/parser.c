// Token matching, error reporting, and the grammar rules that all parts of the parser use.
#include "compiler/syntax/parser.h"

#include <assert.h>

#include "vm/builtins.h"

Syntax *mote_new_syntax(Compiler *compiler, SyntaxKind kind, SourceLocation location) {
    Syntax *syntax = mote_new(&compiler->heap, sizeof *syntax);
    *syntax = (Syntax){.kind = kind, .location = location, .name = ""};
    syntax->pin = compiler->records_types ? mote_new(&compiler->heap, sizeof *syntax->pin) : NULL;
    return syntax;
}

Syntax *mote_start_syntax(Parser *parser, SyntaxKind kind) {
    return mote_new_syntax(parser->compiler, kind, parser->token.location);
}

void mote_add_syntax(Parser *parser, List *list, Syntax *syntax) { mote_push(&parser->compiler->heap, list, syntax); }

// Tokens

void mote_advance(Parser *parser) {
    parser->open_parentheses += mote_token_is(&parser->token, "(");
    parser->open_parentheses -= parser->open_parentheses > 0 && mote_token_is(&parser->token, ")");
    parser->previous = parser->token;
    parser->token = parser->next;
    parser->origin = parser->lexer.origin;
    parser->next = mote_next_token(&parser->lexer);
}

bool mote_token_is(const Token *token, const char *text) {
    return (token->kind == TOKEN_WORD || token->kind == TOKEN_PUNCTUATOR) && token->text[0] == text[0] &&
           mote_streq(token->text, text);
}

bool mote_peek(const Parser *parser, const char *text) {
    return !parser->panicking && mote_token_is(&parser->token, text);
}

bool mote_peek_any(const Parser *parser, const char *const *punctuators) {
    return !parser->panicking && parser->token.kind == TOKEN_PUNCTUATOR &&
           mote_word_index(punctuators, parser->token.text) != MOTE_NONE;
}

bool mote_accept(Parser *parser, const char *text) {
    bool seen = mote_peek(parser, text);
    if (seen) {
        mote_advance(parser);
    }
    return seen;
}

// Errors

static const char DECIMAL_COMMA[] = "; is that a decimal comma? Numbers need a point, as in 1.5";

static bool is_decimal_comma(SourceLocation location) {
    if (!location.file || location.offset == 0 || location.offset >= location.file->size) {
        return false;
    }
    const char *text = mote_text_at(location);
    return *text == ',' && mote_is_digit(text[-1]) && mote_is_digit(text[1]);
}

const char *mote_comma_hint(const Syntax *call) {
    for (uint32_t i = 1; i < call->arguments.count; i++) {
        SourceLocation before = ((const Syntax *)call->arguments.items[i])->location;
        before.offset--;
        if (is_decimal_comma(before)) {
            return DECIMAL_COMMA;
        }
    }
    return "";
}

void mote_report_expected(Parser *parser, const char *what) {
    const Token *token = &parser->token;
    bool is_reported = parser->panicking || token->kind == TOKEN_BAD;
    parser->panicking = true;
    if (is_reported) {
        return;
    }
    // A token that is missing at the end of a line is reported there, and not at the start of the next line.
    SourceLocation location = token->location;
    if (token->starts_line && (what[0] == '\'' || token->kind == TOKEN_END) && parser->previous.location.file) {
        location = (SourceLocation){
            .file = location.file, .offset = parser->previous.end, .line = parser->previous.location.line};
    }
    bool has_comma = is_decimal_comma(token->location) || is_decimal_comma(parser->previous.location);
    const char *found = token->kind == TOKEN_END      ? "the end of the file"
                        : token->kind == TOKEN_STRING ? "a string"
                                                      : mote_format(&parser->compiler->heap, "'%s'", token->text);
    mote_error_at(parser->compiler, location, "expected %s before %s%s", what, found, has_comma ? DECIMAL_COMMA : "");
}

void mote_expect(Parser *parser, const char *text) {
    if (!mote_accept(parser, text)) {
        mote_report_expected(parser, mote_format(&parser->compiler->heap, "'%s'", text));
    }
}

void mote_nest(Parser *parser) {
    if (++parser->nesting > MOTE_MAX_NESTING) {
        mote_fatal_at(parser->compiler, parser->token.location, "this is nested deeper than the limit of %d",
                      MOTE_MAX_NESTING);
    }
}

// Shared rules

bool mote_list_continues(Parser *parser, uint32_t count, const char *closer) {
    if (count > 0 && !mote_accept(parser, ",")) {
        mote_expect(parser, closer);
        return false;
    }
    return !parser->panicking && !mote_accept(parser, closer);
}

MoteType mote_type_named(const char *word) {
    static const MoteType types[] = {
        {MOTE_FLOAT, 1}, {MOTE_FLOAT, 2}, {MOTE_FLOAT, 3}, {MOTE_FLOAT, 4}, {MOTE_INT, 1},
        {MOTE_INT, 2},   {MOTE_INT, 3},   {MOTE_INT, 4},   {MOTE_BOOL, 1},  {MOTE_FLOAT, MATRIX_WIDTH}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (mote_streq(word, mote_type_name(types[i]))) {
            return types[i];
        }
    }
    return (MoteType){0};
}

bool mote_peek_type(const Parser *parser) {
    return !parser->panicking && parser->token.kind == TOKEN_WORD && mote_type_named(parser->token.text).width > 0;
}

MoteType mote_parse_type(Parser *parser) {
    if (!mote_peek_type(parser)) {
        mote_report_expected(parser, "a type, such as float or float3,");
        return (MoteType){MOTE_FLOAT, 1};
    }
    mote_advance(parser);
    return mote_type_named(parser->previous.text);
}

bool mote_is_reserved(const char *word) {
    static const char *const words[] = {"if", "else", "for", "break", "continue", "return", "true", "false", NULL};
    return mote_word_index(words, word) != MOTE_NONE || mote_type_named(word).width > 0;
}

void mote_parse_word(Parser *parser, Syntax *named) {
    if (parser->panicking || parser->token.kind != TOKEN_WORD || mote_is_reserved(parser->token.text)) {
        mote_report_expected(parser, "a name");
        return;
    }
    named->name = parser->token.text;
    named->location = parser->token.location;
    mote_advance(parser);
}

// dotted-name = word ("." word)*
void mote_parse_dotted_name(Parser *parser, Syntax *named) {
    mote_parse_word(parser, named);
    while (mote_accept(parser, ".")) {
        if (parser->token.kind != TOKEN_WORD) {
            mote_report_expected(parser, "a name");
            return;
        }
        named->name = mote_join(&parser->compiler->heap, named->name, parser->token.text);
        if (strlen(named->name) > MOTE_MAX_NAME) {
            mote_fatal_at(parser->compiler, named->location, "this name is longer than the limit of %d", MOTE_MAX_NAME);
        }
        mote_advance(parser);
    }
}
