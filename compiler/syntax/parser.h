// The parser is recursive descent with two tokens of lookahead, and uses precedence climbing for binary operators. The
// comment above a parse_ function gives its grammar rule. Recursion is bounded by mote_nest.
//
// Errors are recovered from in panic mode. After an error `panicking` is set: no token matches and nothing more is
// reported, so every rule returns without checking for failure. The enclosing statement or declaration then
// synchronizes, which means that it skips to the likely start of the next one and clears the flag.
#ifndef MOTE_COMPILER_SYNTAX_PARSER_H
#define MOTE_COMPILER_SYNTAX_PARSER_H

#include "compiler/syntax/lexer.h"
#include "compiler/syntax/syntax.h"

typedef struct Parser {
    Compiler *compiler;
    Lexer lexer;
    Token previous;
    Token token; // The current token, which has not been consumed.
    Token next;
    const char *origin;        // The last `//@` comment before `token`.
    uint32_t nesting;          // The depth of the blocks and expressions around the current token.
    uint32_t open_parentheses; // The unclosed parentheses of the current statement.
    bool in_assembly;
    bool panicking;
} Parser;

void mote_advance(Parser *parser);
// Returns whether the current token is this word or punctuator. It is false while panicking.
bool mote_peek(const Parser *parser, const char *text);
// Returns whether the current token is one of `punctuators`, a list that ends with NULL.
bool mote_peek_any(const Parser *parser, const char *const *punctuators);
bool mote_token_is(const Token *token, const char *text);
// Consumes the current token if it is `text`, and returns whether it was.
bool mote_accept(Parser *parser, const char *text);
// Consumes `text`, or reports that it is missing.
void mote_expect(Parser *parser, const char *text);
// Reports "expected <what> before <the token>", and starts to panic.
void mote_report_expected(Parser *parser, const char *what);

// Returns whether another item follows the first `count` of a comma-separated list. It consumes the comma, and at the
// end `closer`. A trailing comma is allowed.
bool mote_list_continues(Parser *parser, uint32_t count, const char *closer);

// Enters one level of nesting. Passing the limit is a fatal error.
void mote_nest(Parser *parser);
static inline void mote_unnest(Parser *parser) { parser->nesting--; }

// Creates a node that is located at the current token.
Syntax *mote_start_syntax(Parser *parser, SyntaxKind kind);
void mote_add_syntax(Parser *parser, List *list, Syntax *syntax);

bool mote_peek_type(const Parser *parser);
MoteType mote_parse_type(Parser *parser);
// These set the node's name, and move its location to the name.
void mote_parse_word(Parser *parser, Syntax *named);
void mote_parse_dotted_name(Parser *parser, Syntax *named);

Syntax *mote_parse_expression(Parser *parser);
// Parses arguments in parentheses.
List mote_parse_arguments(Parser *parser);
Syntax *mote_parse_block(Parser *parser);

#endif
