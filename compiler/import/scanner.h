// The text of an artist's file, as lines of words. Lines end in LF, CRLF or CR, and numbers ignore the locale.
#ifndef MOTE_COMPILER_IMPORT_SCANNER_H
#define MOTE_COMPILER_IMPORT_SCANNER_H

#include "compiler/import/import.h"

typedef struct Scanner {
    const Import *import;
    const char *at;
    const char *end;
    uint32_t line;
    char separator; // Parts words as a space does, unless it is zero.
    char comment;   // Ends the line's words, unless it is zero.
} Scanner;

// Empty where there is none.
typedef struct Word {
    const char *text;
    size_t size;
} Word;

// After any byte-order mark. UTF-16 is decoded.
Scanner mote_begin_scanning(const Import *import);

// The next word of this line, which a backslash at its end continues.
Word mote_scan_word(Scanner *scanner);
// The next word of any line.
Word mote_scan_any_word(Scanner *scanner);
// Goes to the start of the next line.
void mote_skip_line(Scanner *scanner);

// Ignores case. `text` is in lower case.
static inline bool mote_word_is(Word word, const char *text) { return mote_equals_lower(word.text, word.size, text); }
// A copy that is safe to put in a message.
const char *mote_show_word(const Scanner *scanner, Word word);

// Whole numbers up to 2^53 are exact, and others are the nearest float. `nan` and `inf` are numbers too.
bool mote_word_to_number(Word word, double *number);
// These report what is wrong.
bool mote_scan_number(const Scanner *scanner, Word word, double *number);
bool mote_scan_finite(const Scanner *scanner, Word word, float *number);
// A whole number from 0 to 2^32 - 1.
bool mote_scan_count(const Scanner *scanner, Word word, uint32_t *count);

// mote_import_error, with the number of the line.
MOTE_PRINTF(2) bool mote_scan_error(const Scanner *scanner, const char *format, ...);

#endif
