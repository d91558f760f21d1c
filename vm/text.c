// Builds text or bytes piece by piece, and converts floats to and from text in a way that no locale changes.
#include "vm/text.h"

#include <assert.h>
#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "vm/builtins.h"
#include "vm/memory.h"

char *mote_text_extend(MoteText *text, size_t size) {
    MoteBytes *bytes = &text->bytes;
    if (text->failed || !mote_reserve(&bytes->allocator, &bytes->data, bytes->size + size + 1, 1)) {
        text->failed = true;
        return NULL;
    }
    bytes->size += size;
    bytes->data[bytes->size] = '\0';
    return bytes->data + bytes->size - size;
}

void mote_text_add(MoteText *text, const void *bytes, size_t size) {
    char *end = mote_text_extend(text, size);
    if (end && size > 0) {
        memcpy(end, bytes, size);
    }
}

void mote_text_print(MoteText *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *end = size < 0 ? NULL : mote_text_extend(text, (size_t)size);
    if (end) {
        va_start(arguments, format);
        (void)vsnprintf(end, (size_t)size + 1, format, arguments);
        va_end(arguments);
    }
}

bool mote_text_finish(MoteText *text, MoteBytes *result, MoteError *error) {
    if (!mote_text_extend(text, 0)) {
        mote_bytes_release(&text->bytes);
        return mote_fail_memory(error);
    }
    *result = text->bytes;
    return true;
}

// strtof expects the locale's decimal mark, so the number is rewritten as an integer and an exponent, which need none.
// Digits past the first KEPT become one sticky digit, which rounds the same way.
float mote_parse_float(const char *digits, size_t size) {
    enum { KEPT = 120, HUGE_EXPONENT = 100000000 }; // More digits than the exact midpoint of two floats can have.
    char plain[KEPT + 32] = {size > 0 && digits[0] == '-' ? '-' : '+', '0'};
    size_t length = 2;
    long long exponent = 0;
    bool fraction = false;
    bool sticky = false;
    size_t at = 0;
    for (; at < size && digits[at] != 'e' && digits[at] != 'E'; at++) {
        if (!mote_is_digit(digits[at])) {
            fraction |= digits[at] == '.';
            continue;
        }
        exponent -= fraction;
        if (length == KEPT) {
            sticky |= digits[at] != '0';
            exponent++;
        } else if (length > 2 || digits[at] != '0') {
            plain[length++] = digits[at];
        }
    }
    long long written = 0;
    bool negative = false;
    for (; at < size; at++) {
        negative |= digits[at] == '-';
        written = mote_is_digit(digits[at]) && written < HUGE_EXPONENT ? written * 10 + (digits[at] - '0') : written;
    }
    exponent += negative ? -written : written;
    (void)snprintf(plain + length, sizeof plain - length, "%de%lld", sticky ? 1 : 0, exponent - 1);
    return strtof(plain, NULL);
}

// Writes the fewest significant digits that read back as `value`, and returns the power of ten of the first.
static int shortest_digits(float value, char digits[FLT_DECIMAL_DIG + 1]) {
    for (int count = 1;; count++) {
        char printed[48];
        (void)snprintf(printed, sizeof printed, "%.*e", count - 1, (double)value);
        const char *mark = strrchr(printed, 'e');
        int exponent = (int)strtol(mark + 1, NULL, 10);
        digits[0] = printed[0];
        memcpy(digits + 1, mark - (count - 1), (size_t)count - 1);
        digits[count] = '\0';
        int size = snprintf(printed, sizeof printed, "%se%d", digits, exponent - count + 1);
        if (count == FLT_DECIMAL_DIG || mote_parse_float(printed, (size_t)size) == value) {
            return exponent;
        }
    }
}

const char *mote_spell_float(char spelling[MOTE_FLOAT_TEXT_SIZE], float value) {
    assert(isfinite(value));
    static const char zeros[] = "000000000";
    char digits[FLT_DECIMAL_DIG + 1];
    int exponent = shortest_digits(fabsf(value), digits);
    int count = (int)strlen(digits);
    const char *sign = signbit(value) ? "-" : "";
    if (exponent < -5 || exponent > 8) {
        (void)snprintf(spelling, MOTE_FLOAT_TEXT_SIZE, "%s%c%s%se%d", sign, digits[0], count > 1 ? "." : "", digits + 1,
                       exponent);
    } else if (exponent < 0) {
        (void)snprintf(spelling, MOTE_FLOAT_TEXT_SIZE, "%s0.%.*s%s", sign, -exponent - 1, zeros, digits);
    } else if (count <= exponent + 1) {
        (void)snprintf(spelling, MOTE_FLOAT_TEXT_SIZE, "%s%s%.*s.0", sign, digits, exponent + 1 - count, zeros);
    } else {
        (void)snprintf(spelling, MOTE_FLOAT_TEXT_SIZE, "%s%.*s.%s", sign, exponent + 1, digits, digits + exponent + 1);
    }
    return spelling;
}

void mote_text_add_float(MoteText *text, float value) {
    char spelling[MOTE_FLOAT_TEXT_SIZE];
    mote_text_print(text, "%s", mote_spell_float(spelling, value));
}
