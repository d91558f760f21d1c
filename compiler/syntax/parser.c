// The parser's view of the tokens, and the rules that all its parts use.
#include "compiler/syntax/parser.h"

#include "vm/limits.h"
#include "vm/words.h"

Syntax *mote_new_syntax(Compiler *compiler, SyntaxKind kind, Where where) {
    Syntax *syntax = mote_new(&compiler->lasting, sizeof *syntax);
    *syntax = (Syntax){.kind = kind, .where = where, .name = ""};
    syntax->pin = compiler->notes_types ? mote_new(&compiler->lasting, sizeof *syntax->pin) : NULL;
    return syntax;
}

Syntax *mote_start_syntax(Parser *parser, SyntaxKind kind) {
    return mote_new_syntax(parser->compiler, kind, parser->token.where);
}

void mote_add_syntax(Parser *parser, List *list, Syntax *syntax) {
    mote_push(&parser->compiler->lasting, list, syntax);
}

// Tokens

void mote_advance(Parser *parser) {
    parser->open_brackets += mote_token_is(&parser->token, "(");
    parser->open_brackets -= parser->open_brackets > 0 && mote_token_is(&parser->token, ")");
    parser->previous = parser->token;
    parser->token = parser->next;
    parser->origin = parser->lexer.origin;
    parser->next = mote_next_token(&parser->lexer);
}

bool mote_token_is(const Token *token, const char *text) {
    return (token->kind == TOKEN_WORD || token->kind == TOKEN_MARK) && token->text[0] == text[0] &&
           mote_same(token->text, text);
}

bool mote_sees(const Parser *parser, const char *text) { return !parser->lost && mote_token_is(&parser->token, text); }

bool mote_accept(Parser *parser, const char *text) {
    bool seen = mote_sees(parser, text);
    if (seen) {
        mote_advance(parser);
    }
    return seen;
}

// Errors

static const char DECIMAL_COMMA[] = "; is that a decimal comma? Numbers need a point, as in 1.5";

static bool is_decimal_comma(Where where) {
    if (!where.file || where.offset == 0 || where.offset >= where.file->size) {
        return false;
    }
    const char *text = where.file->text + where.offset;
    return *text == ',' && mote_is_digit(text[-1]) && mote_is_digit(text[1]);
}

const char *mote_comma_hint(const Syntax *call) {
    for (uint32_t i = 1; i < call->arguments.count; i++) {
        Where before = ((const Syntax *)call->arguments.items[i])->where;
        before.offset--;
        if (is_decimal_comma(before)) {
            return DECIMAL_COMMA;
        }
    }
    return "";
}

void mote_expected(Parser *parser, const char *what) {
    const Token *token = &parser->token;
    if (parser->lost || token->kind == TOKEN_BAD) {
        parser->lost = true;
        return;
    }
    parser->lost = true;
    // What is missing at the end of a line is shown there.
    Where where = token->where;
    if (token->starts_line && (what[0] == '\'' || token->kind == TOKEN_END) && parser->previous.where.file) {
        where = (Where){.file = where.file, .offset = parser->previous.end, .line = parser->previous.where.line};
    }
    bool has_comma = is_decimal_comma(token->where) || is_decimal_comma(parser->previous.where);
    const char *found = token->kind == TOKEN_END      ? "the end of the file"
                        : token->kind == TOKEN_STRING ? "a string"
                                                      : mote_format(&parser->compiler->lasting, "'%s'", token->text);
    mote_error_at(parser->compiler, where, "expected %s before %s%s", what, found, has_comma ? DECIMAL_COMMA : "");
}

void mote_expect(Parser *parser, const char *text) {
    if (!mote_accept(parser, text)) {
        mote_expected(parser, mote_format(&parser->compiler->lasting, "'%s'", text));
    }
}

void mote_nest(Parser *parser) {
    if (++parser->nesting > MOTE_MAX_NESTING) {
        mote_fatal_at(parser->compiler, parser->token.where, "this is nested deeper than the limit of %d",
                      MOTE_MAX_NESTING);
    }
}

// Shared rules

bool mote_list_goes_on(Parser *parser, uint32_t count, const char *closer) {
    if (count > 0 && !mote_accept(parser, ",")) {
        mote_expect(parser, closer);
        return false;
    }
    return !parser->lost && !mote_accept(parser, closer);
}

MoteType mote_type_named(const char *word) {
    static const MoteType types[] = {{MOTE_FLOAT, 1}, {MOTE_FLOAT, 2}, {MOTE_FLOAT, 3}, {MOTE_FLOAT, 4},
                                     {MOTE_INT, 1},   {MOTE_INT, 2},   {MOTE_INT, 3},   {MOTE_INT, 4},
                                     {MOTE_BOOL, 1},  {MOTE_FLOAT, 16}};
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (mote_same(word, mote_type_name(types[i]))) {
            return types[i];
        }
    }
    return (MoteType){0};
}

bool mote_sees_type(const Parser *parser) {
    return !parser->lost && parser->token.kind == TOKEN_WORD && mote_type_named(parser->token.text).width > 0;
}

MoteType mote_parse_type(Parser *parser) {
    if (!mote_sees_type(parser)) {
        mote_expected(parser, "a type, such as float or float3,");
        return (MoteType){MOTE_FLOAT, 1};
    }
    mote_advance(parser);
    return mote_type_named(parser->previous.text);
}

bool mote_is_reserved(const char *word) {
    static const char *const words[] = {"if", "else", "for", "break", "continue", "return", "true", "false"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (mote_same(word, words[i])) {
            return true;
        }
    }
    return mote_type_named(word).width > 0;
}

void mote_parse_word(Parser *parser, Syntax *named) {
    if (parser->lost || parser->token.kind != TOKEN_WORD || mote_is_reserved(parser->token.text)) {
        mote_expected(parser, "a name");
        return;
    }
    named->name = parser->token.text;
    named->where = parser->token.where;
    mote_advance(parser);
}

// dotted-name = word ("." word)*
void mote_parse_dotted_name(Parser *parser, Syntax *named) {
    mote_parse_word(parser, named);
    while (mote_accept(parser, ".")) {
        if (parser->token.kind != TOKEN_WORD) {
            mote_expected(parser, "a name");
            return;
        }
        named->name = mote_join(&parser->compiler->lasting, named->name, parser->token.text);
        if (strlen(named->name) > MOTE_MAX_NAME) {
            mote_fatal_at(parser->compiler, named->where, "this name is longer than the limit of %d", MOTE_MAX_NAME);
        }
        mote_advance(parser);
    }
}
