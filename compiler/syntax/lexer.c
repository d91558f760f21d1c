// A hand-written lexer that takes the longest match. The source is followed by a zero byte, so it is safe to look one
// byte past any byte that is not zero.
#include "compiler/syntax/lexer.h"

#include <assert.h>

#include "opcodes/dialect_c.h"
#include "vm/builtins.h"
#include "vm/limits.h"
#include "vm/text.h"

static bool at_end(const Lexer *lexer) { return lexer->at.offset >= lexer->at.file->size; }
static bool continues_word(char letter) { return mote_starts_word(letter) || mote_is_digit(letter); }

// Returns the length of the first of `choices` that `text` begins with, or 0. The list ends with NULL.
static uint32_t match_prefix(const char *text, const char *const *choices) {
    for (; *choices; choices++) {
        if (**choices == *text && strncmp(text, *choices, strlen(*choices)) == 0) {
            return (uint32_t)strlen(*choices);
        }
    }
    return 0;
}

static void skip_byte(Lexer *lexer) {
    assert(!at_end(lexer));
    const char *text = mote_text_at(lexer->at);
    lexer->at.line += text[0] == '\n' || (text[0] == '\r' && text[1] != '\n');
    lexer->at.offset++;
}

static void skip_line_comment(Lexer *lexer) {
    const char *text = mote_text_at(lexer->at);
    while (!at_end(lexer) && *mote_text_at(lexer->at) != '\n' && *mote_text_at(lexer->at) != '\r') {
        lexer->at.offset++;
    }
    if (text[2] == '@') {
        lexer->origin = mote_copy(&lexer->compiler->heap, text + 3, (size_t)(mote_text_at(lexer->at) - text) - 3);
    }
}

static void skip_block_comment(Lexer *lexer) {
    SourceLocation start = lexer->at;
    for (lexer->at.offset += 2; !at_end(lexer); skip_byte(lexer)) {
        if (strncmp(mote_text_at(lexer->at), "*/", 2) == 0) {
            lexer->at.offset += 2;
            return;
        }
    }
    mote_fatal_at(lexer->compiler, start, "this comment never ends; close it with '*/'");
}

static void skip_trivia(Lexer *lexer) {
    // These are the no-break, narrow no-break, figure, zero-width and ideographic spaces, and a stray byte-order mark.
    static const char *const wide_spaces[] = {
        "\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x87", "\xe2\x80\x8b", "\xe3\x80\x80", "\xef\xbb\xbf", NULL};
    while (!at_end(lexer)) {
        const char *text = mote_text_at(lexer->at);
        if (*text == ' ' || (*text >= '\t' && *text <= '\r')) {
            skip_byte(lexer);
        } else if (text[0] == '/' && text[1] == '/') {
            skip_line_comment(lexer);
        } else if (text[0] == '/' && text[1] == '*') {
            skip_block_comment(lexer);
        } else if (match_prefix(text, wide_spaces) > 0) {
            lexer->at.offset += match_prefix(text, wide_spaces);
        } else {
            return;
        }
    }
}

// Each function below scans from `text`, and returns the position after what it has read.

static const char *skip_digits(const char *text) { return text + strspn(text, "0123456789"); }

static const char *skip_word(const char *text) {
    while (continues_word(*text)) {
        text++;
    }
    return text;
}

// It accepts 2^31, which is valid after a minus. The parser checks for the minus.
static const char *read_int(Lexer *lexer, Token *token, const char *text, uint32_t base) {
    uint64_t max = base == 16 ? UINT32_MAX : 1U << 31U;
    uint64_t value = 0;
    const char *end = base == 16 ? text + strspn(text, "0123456789abcdefABCDEF") : skip_digits(text);
    for (; text < end && value <= max; text++) {
        value = value * base + (uint64_t)(mote_is_digit(*text) ? *text - '0' : (*text | ' ') - 'a' + 10);
    }
    token->kind = value > max ? TOKEN_BAD : TOKEN_INT;
    token->bits = (uint32_t)value;
    if (value > max) {
        mote_error_at(lexer->compiler, token->location,
                      "this number is past the limit of an int, 2147483647; a float needs a point");
    }
    return end;
}

static const char *read_float(Lexer *lexer, Token *token, const char *text) {
    const char *end = skip_digits(text);
    end = *end == '.' ? skip_digits(end + 1) : end;
    if (*end == 'e' || *end == 'E') {
        const char *digits = end + 1 + (end[1] == '+' || end[1] == '-');
        end = mote_is_digit(*digits) ? skip_digits(digits) : end;
    }
    float value = mote_parse_float(text, (size_t)(end - text));
    token->kind = isfinite(value) ? TOKEN_FLOAT : TOKEN_BAD;
    token->bits = bits_of(value);
    if (!isfinite(value)) {
        mote_error_at(lexer->compiler, token->location, "this number is past the limit of a float, 3.4028235e38");
    }
    return end + (*end == 'f' || *end == 'F');
}

static const char *read_number(Lexer *lexer, Token *token, const char *text) {
    char after_digits = *skip_digits(text);
    const char *end = NULL;
    if (text[0] == '0' && (text[1] == 'x' || text[1] == 'X') && continues_word(text[2])) {
        end = read_int(lexer, token, text + 2, 16);
    } else if (after_digits && strchr(".eEfF", after_digits)) {
        end = read_float(lexer, token, text);
    } else {
        end = read_int(lexer, token, text, 10);
    }
    if (continues_word(*end)) {
        end = skip_word(end);
        token->kind = TOKEN_BAD;
        mote_error_at(lexer->compiler, token->location, "'%.*s' is not a number", (int)(end - text), text);
    }
    return end;
}

// Only a quote or a backslash is escaped, so a Windows path can be pasted in.
static const char *read_string(Lexer *lexer, Token *token, const char *text) {
    assert(*text == '"');
    const char *end = text + 1;
    while (*end != '"' && (unsigned char)*end >= ' ') {
        end += end[0] == '\\' && (end[1] == '"' || end[1] == '\\') ? 2 : 1;
    }
    if (*end != '"') {
        mote_error_at(lexer->compiler, token->location, "this string has no closing '\"' on its line");
        return end;
    }
    char *contents = mote_new(&lexer->compiler->heap, (size_t)(end - text));
    token->kind = TOKEN_STRING;
    token->text = contents;
    for (text++; text < end; text++) {
        text += text[0] == '\\' && (text[1] == '"' || text[1] == '\\');
        *contents++ = *text;
    }
    return end + 1;
}

// Reports a character that begins no token, with a hint for those that word processors insert.
static const char *read_invalid(Lexer *lexer, const Token *token, const char *text) {
    static const char *const quotes[] = {"\xe2\x80\x9c", "\xe2\x80\x9d", "\xe2\x80\x9e", "\xe2\x80\x98",
                                         "\xe2\x80\x99", "\xc2\xab",     "\xc2\xbb",     NULL};
    static const char *const dashes[] = {"\xe2\x88\x92", "\xe2\x80\x93", "\xe2\x80\x94", NULL};
    Compiler *compiler = lexer->compiler;
    const char *end = text + 1;
    while ((unsigned char)*text >= 0x80 && (unsigned char)*end >= 0x80) {
        end++;
    }
    if (match_prefix(text, quotes) > 0) {
        mote_error_at(compiler, token->location, "this is a typographic quote; a string needs straight ones: \"");
    } else if (match_prefix(text, dashes) > 0) {
        mote_error_at(compiler, token->location, "this is a typographic dash; a minus is written '-'");
    } else if ((unsigned char)*text >= 0x80) {
        mote_error_at(compiler, token->location,
                      "only comments and strings may hold characters that are not ASCII, in UTF-8");
    } else if (*text < ' ' || *text == 0x7f) {
        mote_fatal_at(compiler, token->location,
                      "control character %d: source must be UTF-8 text, or UTF-16 with a byte-order mark", *text);
    } else {
        mote_error_at(compiler, token->location, "'%c' has no meaning here%s", *text,
                      *text == '\'' ? "; a string needs double quotes" : "");
    }
    return end;
}

static const char *read_token(Lexer *lexer, Token *token, const char *text) {
    static const char *const long_punctuators[] = {"<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++",
                                                   "--",  "+=",  "-=", "*=", "/=", "%=", "&=", "|=", "^=", NULL};
    if (mote_starts_word(*text)) {
        token->kind = TOKEN_WORD;
        return skip_word(text);
    }
    if (mote_is_digit(text[0]) || (text[0] == '.' && mote_is_digit(text[1]))) {
        return read_number(lexer, token, text);
    }
    if (*text == '"') {
        return read_string(lexer, token, text);
    }
    if (*text && strchr("(){}[],;:.?=<>+-*/%&|^!~", *text)) {
        uint32_t size = match_prefix(text, long_punctuators);
        token->kind = TOKEN_PUNCTUATOR;
        return text + (size > 0 ? size : 1);
    }
    return read_invalid(lexer, token, text);
}

Token mote_next_token(Lexer *lexer) {
    skip_trivia(lexer);
    Token token = {.kind = TOKEN_BAD, .location = lexer->at, .starts_line = lexer->at.line != lexer->last_line};
    lexer->last_line = lexer->at.line;
    if (at_end(lexer)) {
        return (Token){.kind = TOKEN_END, .text = "", .location = lexer->at, .starts_line = true};
    }
    const char *text = mote_text_at(lexer->at);
    size_t size = (size_t)(read_token(lexer, &token, text) - text);
    if (size > MOTE_MAX_NAME) {
        mote_fatal_at(lexer->compiler, token.location, "this is longer than the limit of %d bytes", MOTE_MAX_NAME);
    }
    token.text = token.text ? token.text : mote_copy(&lexer->compiler->heap, text, size);
    lexer->at.offset += (uint32_t)size;
    token.end = lexer->at.offset;
    return token;
}
