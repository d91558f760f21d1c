// What the parts of the parser share.
//
// After an error the parser is `panicking`: it sees no more tokens and reports nothing, so every rule runs to its end
// by itself, and the statement or declaration around it then finds its footing again.
#ifndef MOTE_COMPILER_SYNTAX_PARSER_H
#define MOTE_COMPILER_SYNTAX_PARSER_H

#include "compiler/syntax/lexer.h"
#include "compiler/syntax/syntax.h"

typedef struct Parser {
    Compiler *compiler;
    Lexer lexer;
    Token previous;
    Token token;
    Token next;
    const char *origin; // The last `//@` comment before `token`.
    uint32_t nesting;
    uint32_t open_brackets; // Round ones, since the statement began.
    bool in_assembly;
    bool panicking;
} Parser;

void mote_advance(Parser *parser);
// Whether the token is this word or mark.
bool mote_peek(const Parser *parser, const char *text);
// Returns whether the current token is one of `punctuators`, a list that ends with NULL.
bool mote_peek_any(const Parser *parser, const char *const *punctuators);
bool mote_token_is(const Token *token, const char *text);
bool mote_accept(Parser *parser, const char *text);
void mote_expect(Parser *parser, const char *text);
// "expected <what>, not <the token>".
void mote_expected(Parser *parser, const char *what);

// Whether the items between commas go on, up to `closer`, which it takes. A last comma is allowed.
bool mote_list_continues(Parser *parser, uint32_t count, const char *closer);

void mote_nest(Parser *parser);
static inline void mote_unnest(Parser *parser) { parser->nesting--; }

// A node at the token.
Syntax *mote_start_syntax(Parser *parser, SyntaxKind kind);
void mote_add_syntax(Parser *parser, List *list, Syntax *syntax);

bool mote_peek_type(const Parser *parser);
MoteType mote_parse_type(Parser *parser);
// These give the node its name, and put it there.
void mote_parse_word(Parser *parser, Syntax *named);
void mote_parse_dotted_name(Parser *parser, Syntax *named);

Syntax *mote_parse_expression(Parser *parser);
// In round brackets.
List mote_parse_arguments(Parser *parser);
Syntax *mote_parse_block(Parser *parser);

#endif
