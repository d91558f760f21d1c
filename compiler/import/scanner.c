// Scans words and numbers. The text is followed by a zero byte, so it is safe to look one past any byte that is not
// zero.
#include "compiler/import/scanner.h"

#include <math.h>

#include "vm/builtins.h"
#include "vm/text.h"

Scanner mote_begin_scanning(const Import *import) {
    const char *text = import->bytes;
    size_t size = import->size;
    if (size >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0)) {
        const SourceFile *decoded = mote_add_source(import->compiler, import->path, text, size);
        text = decoded->text;
        size = decoded->size;
    }
    size_t bom_size = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    return (Scanner){.import = import, .at = text + bom_size, .end = text + size, .line = 1};
}

void mote_trim_padding(Scanner *scanner) {
    for (const char *at = scanner->end; at > scanner->at && strchr("\x1a \t\r\n", at[-1]); at--) {
        scanner->end = at[-1] == '\0' || at[-1] == '\x1a' ? at - 1 : scanner->end;
    }
}

bool mote_scan_error(const Scanner *scanner, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *cause = mote_format_list(&scanner->import->compiler->import_heap, format, arguments);
    va_end(arguments);
    return mote_import_error(scanner->import, "line %u: %s", scanner->line, cause);
}

// Words

static bool is_line_end(char letter) { return letter == '\n' || letter == '\r'; }
static bool is_continuation(const char *at) { return at[0] == '\\' && is_line_end(at[1]); }

// Returns the size in bytes of the space at `at`, or 0 if there is none. A no-break space is one, and so is the
// byte-order mark that joining two files leaves in the middle.
static size_t space_size(const Scanner *scanner, const char *at) {
    if (at[0] == '\xc2' && at[1] == '\xa0') {
        return 2;
    }
    if (at[0] == '\xef' && at[1] == '\xbb' && at[2] == '\xbf') {
        return 3;
    }
    return *at == ' ' || *at == '\t' || *at == '\f' || (*at && *at == scanner->separator);
}

// Whether `at` begins the tail of 1.#INF, 1.#IND, 1.#QNAN or 1.#SNAN, as Microsoft's C library once printed them.
static bool is_microsoft_tail(const char *at) {
    return strncmp(at, "#INF", 4) == 0 || strncmp(at, "#IND", 4) == 0 || strncmp(at, "#QNAN", 5) == 0 ||
           strncmp(at, "#SNAN", 5) == 0;
}

static bool ends_word(const Scanner *scanner, const char *start, const char *at) {
    return at == scanner->end || is_line_end(*at) || space_size(scanner, at) > 0 || is_continuation(at) ||
           (*at && *at == scanner->comment && !(at > start && at[-1] == '.' && is_microsoft_tail(at)));
}

void mote_skip_line(Scanner *scanner) {
    while (scanner->at < scanner->end && !is_line_end(*scanner->at)) {
        scanner->at++;
    }
    if (scanner->at < scanner->end) {
        scanner->at += scanner->at[0] == '\r' && scanner->at[1] == '\n' ? 2 : 1;
        scanner->line++;
    }
}

Word mote_scan_word(Scanner *scanner) {
    while (space_size(scanner, scanner->at) > 0 || is_continuation(scanner->at)) {
        if (is_continuation(scanner->at)) {
            mote_skip_line(scanner);
        } else {
            scanner->at += space_size(scanner, scanner->at);
        }
    }
    const char *start = scanner->at;
    while (!ends_word(scanner, start, scanner->at)) {
        scanner->at++;
    }
    return (Word){start, (size_t)(scanner->at - start)};
}

Word mote_scan_any_word(Scanner *scanner) {
    Word word = mote_scan_word(scanner);
    while (word.size == 0 && scanner->at < scanner->end) {
        mote_skip_line(scanner);
        word = mote_scan_word(scanner);
    }
    return word;
}

const char *mote_show_word(const Scanner *scanner, Word word) {
    enum { MAX_SHOWN = 40 };
    size_t size = word.size < MAX_SHOWN ? word.size : MAX_SHOWN;
    char *shown = mote_copy(&scanner->import->compiler->import_heap, word.text, size);
    for (size_t i = 0; i < size; i++) {
        if (shown[i] < ' ' || shown[i] > '~') {
            shown[i] = '?';
        }
    }
    return shown;
}

// Numbers

// Appends the digits that `rest` begins with to `value`, and returns how many there were.
static size_t accept_digits(Word *rest, double *value) {
    size_t count = 0;
    for (; rest->size > 0 && mote_is_digit(*rest->text); rest->text++, rest->size--, count++) {
        *value = *value * 10 + (*rest->text - '0');
    }
    return count;
}

static bool accept_either(Word *rest, char a, char b) {
    bool matches = rest->size > 0 && (*rest->text == a || *rest->text == b);
    rest->text += matches;
    rest->size -= matches;
    return matches;
}

bool mote_word_to_number(Word word, double *number) {
    // The fast path: these powers, and integers up to 2^24, are exact floats, so one division rounds correctly.
    static const float powers[] = {1e0F, 1e1F, 1e2F, 1e3F, 1e4F, 1e5F, 1e6F, 1e7F, 1e8F, 1e9F, 1e10F};
    Word rest = word;
    double sign = accept_either(&rest, '+', '-') && *word.text == '-' ? -1 : 1;
    double digits = 0;
    size_t integers = accept_digits(&rest, &digits);
    size_t decimals = accept_either(&rest, '.', '.') ? accept_digits(&rest, &digits) : 0;
    if (integers + decimals == 0) {
        bool is_nan = mote_word_is(rest, "nan") || (rest.size > 4 && mote_equals_lower(rest.text, 4, "nan("));
        *number = is_nan ? NAN : sign * INFINITY;
        return is_nan || mote_word_is(rest, "inf") || mote_word_is(rest, "infinity");
    }
    if (rest.size > 0 && is_microsoft_tail(rest.text)) {
        *number = strncmp(rest.text, "#INF", 4) == 0 ? sign * INFINITY : NAN;
        return true;
    }
    bool has_exponent = accept_either(&rest, 'e', 'E');
    if (has_exponent) {
        accept_either(&rest, '+', '-');
    }
    if ((has_exponent && accept_digits(&rest, &(double){0}) == 0) || rest.size > 0) {
        return false;
    }
    if (!has_exponent && decimals == 0 && digits < 0x1p53) {
        *number = sign * digits;
    } else if (!has_exponent && decimals < sizeof powers / sizeof *powers && digits <= 0x1p24) {
        *number = sign * ((float)digits / powers[decimals]);
    } else {
        *number = mote_parse_float(word.text, word.size);
    }
    return true;
}

bool mote_scan_number(const Scanner *scanner, Word word, double *number) {
    if (word.size == 0) {
        return mote_scan_error(scanner, "a number is missing");
    }
    return mote_word_to_number(word, number) ||
           mote_scan_error(scanner, "'%s' is not a number%s", mote_show_word(scanner, word),
                           memchr(word.text, ',', word.size) ? "; the decimal mark is a point" : "");
}

bool mote_scan_finite(const Scanner *scanner, Word word, float *number) {
    double value = 0;
    bool is_number = mote_scan_number(scanner, word, &value);
    *number = (float)value;
    return is_number &&
           (isfinite(value) || mote_scan_error(scanner, "'%s' is not a finite float", mote_show_word(scanner, word)));
}

bool mote_scan_count(const Scanner *scanner, Word word, uint32_t *count) {
    double value = 0;
    bool is_number = mote_scan_number(scanner, word, &value);
    bool is_count = value >= 0 && value <= UINT32_MAX && value == floor(value);
    *count = is_count ? (uint32_t)value : 0;
    return is_number && (is_count || mote_scan_error(scanner, "'%s' is not a count", mote_show_word(scanner, word)));
}
