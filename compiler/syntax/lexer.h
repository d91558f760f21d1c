// Splits source text into tokens on demand. The lexer knows no keywords; the parser recognises them by position.
#ifndef MOTE_COMPILER_SYNTAX_LEXER_H
#define MOTE_COMPILER_SYNTAX_LEXER_H

#include "compiler/base/compiler.h"

typedef enum TokenKind {
    TOKEN_END,
    TOKEN_BAD, // The lexer has already reported an error for it.
    TOKEN_WORD,
    TOKEN_PUNCTUATOR,
    TOKEN_INT,
    TOKEN_FLOAT,
    TOKEN_STRING,
} TokenKind;

typedef struct Token {
    TokenKind kind;
    uint32_t bits;    // The value of an int or a float.
    const char *text; // The token as written, or the unescaped contents of a string.
    SourceLocation location;
    uint32_t end;     // The offset of the byte after the token.
    bool starts_line; // No other token precedes it on its line.
} Token;

typedef struct Lexer {
    Compiler *compiler;
    SourceLocation at;
    uint32_t last_line; // The line of the previous token.
    const char *origin; // The text of the last `//@` comment, or NULL.
} Lexer;

// Returns the next token. At the end of the file, every call returns TOKEN_END.
Token mote_next_token(Lexer *lexer);

#endif
