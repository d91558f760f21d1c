// Source text as tokens. No word is a keyword here: the parser tells by where it stands.
#ifndef MOTE_COMPILER_SYNTAX_LEXER_H
#define MOTE_COMPILER_SYNTAX_LEXER_H

#include "compiler/base/compiler.h"

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_BAD, // Already reported.
    TOKEN_WORD,
    TOKEN_PUNCTUATOR,
    TOKEN_INT,
    TOKEN_FLOAT,
    TOKEN_STRING,
} TokenKind;

typedef struct Token {
    TokenKind kind;
    uint32_t bits;    // Of a number.
    const char *text; // As written; of a string, its contents.
    SourceLocation location;
    uint32_t end; // The offset after it.
    bool starts_line;
} Token;

typedef struct Lexer {
    Compiler *compiler;
    SourceLocation at;
    uint32_t last_line; // Of the token before.
    const char *origin; // The text of the last `//@` comment, or NULL.
} Lexer;

// At the end of the file, TOKEN_END again and again.
Token mote_next_token(Lexer *lexer);

#endif
