// Scans the text of an artist's file as lines of words. Lines end in LF, CRLF or CR, and numbers ignore the locale.
#ifndef MOTE_COMPILER_IMPORT_SCANNER_H
#define MOTE_COMPILER_IMPORT_SCANNER_H

#include "compiler/import/import.h"

typedef struct Scanner {
    const Import *import;
    const char *at;
    const char *end;
    uint32_t line;
    char separator; // A character that separates words as a space does, or zero.
    char comment;   // A character that starts a comment, or zero.
} Scanner;

// A slice of the text. Its size is 0 if there is no word.
typedef struct Word {
    const char *text;
    size_t size;
} Word;

// Returns a scanner at the start of the file, after any byte-order mark. UTF-16 is decoded first.
Scanner mote_begin_scanning(const Import *import);

// Drops the zero bytes and DOS end-of-file marks that some tools leave after their text.
void mote_trim_padding(Scanner *scanner);

// Returns the next word of the current line. A backslash at the end of a line continues it.
Word mote_scan_word(Scanner *scanner);
// Returns the next word, skipping to later lines if necessary.
Word mote_scan_any_word(Scanner *scanner);
// Goes to the start of the next line.
void mote_skip_line(Scanner *scanner);

// Compares a word in any case. `text` must be in lower case.
static inline bool mote_word_is(Word word, const char *text) { return mote_equals_lower(word.text, word.size, text); }
// Returns a copy that is short and printable, for a message.
const char *mote_show_word(const Scanner *scanner, Word word);

// Converts a word without reporting errors. Integers up to 2^53 are exact, and other numbers become the nearest float.
// `nan` and `inf` are numbers too, also as Microsoft's C library prints them.
bool mote_word_to_number(Word word, double *number);
// These convert a word, and report an error if it is invalid.
bool mote_scan_number(const Scanner *scanner, Word word, double *number);
bool mote_scan_finite(const Scanner *scanner, Word word, float *number);
// Converts an integer from 0 to 2^32 - 1.
bool mote_scan_count(const Scanner *scanner, Word word, uint32_t *count);

// Reports an error like mote_import_error, with the line number.
MOTE_PRINTF(2) bool mote_scan_error(const Scanner *scanner, const char *format, ...);

#endif
