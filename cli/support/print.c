// Formats values, and prints text that cannot be trusted.
//
// A float is printed with the fewest significant digits, from 7 to 9, that read back as the same bits both through
// strtof and through strtod and a cast. The general path tries each precision with printf. Dumps print millions of
// floats, so those that need no exponent take a faster path with the same result.
#include "cli/support/print.h"

#include <assert.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_DIGITS = 7 };

ShortString format_short(const char *format, ...) {
    ShortString result;
    va_list values;
    va_start(values, format);
    vsnprintf(result.text, sizeof result.text, format, values);
    va_end(values);
    return result;
}

// Formats `scaled` / 10^decimals, without trailing zeros in the fraction.
static ShortString format_decimal(bool negative, uint32_t scaled, int decimals) {
    for (; decimals > 0 && scaled % 10 == 0; decimals--) {
        scaled /= 10;
    }
    ShortString result;
    char *start = result.text + sizeof result.text;
    *--start = '\0';
    for (int place = 0; scaled > 0 || place <= decimals; place++, scaled /= 10) {
        if (place == decimals && decimals > 0) {
            *--start = '.';
        }
        *--start = (char)('0' + scaled % 10);
    }
    if (negative) {
        *--start = '-';
    }
    memmove(result.text, start, strlen(start) + 1);
    return result;
}

// The fast path of format_float. It returns false if the value needs an exponent, or if it finds no digits that are
// sure to read back. It relies on two facts: a float times a power of ten up to 10^12 is an exact double, and the
// quotient of two exact doubles is the double that strtod would read.
static bool format_plain_float(float value, ShortString *result) {
    static const double tens[] = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
    double magnitude = fabs((double)value);
    if (!(magnitude >= 1e-4 && magnitude < 1e7)) {
        return false;
    }
    int decimals = 0;
    while (magnitude * tens[decimals] < tens[MIN_DIGITS - 1]) {
        decimals++;
    }
    for (int digits = MIN_DIGITS; digits <= FLT_DECIMAL_DIG; digits++, decimals++) {
        double scaled = rint(magnitude * tens[decimals]);
        double read = scaled / tens[decimals];
        // Halfway between two floats, strtof may round the other way, so both neighbouring doubles must round to the
        // value.
        if ((float)nextafter(read, 0) == (float)magnitude && (float)nextafter(read, INFINITY) == (float)magnitude) {
            *result = format_decimal(value < 0, (uint32_t)scaled, decimals);
            return true;
        }
    }
    return false;
}

static ShortString format_float(float value) {
    ShortString result = {"nan"}; // All NaNs count as one value, but printf would show a sign.
    if (value == 0) {
        return format_decimal(signbit(value), 0, 0);
    }
    if (format_plain_float(value, &result)) {
        return result;
    }
    for (int digits = MIN_DIGITS; digits <= FLT_DECIMAL_DIG && !isnan(value); digits++) {
        result = format_short("%.*g", digits, (double)value);
        // Scripts read a double and narrow it, which can round the other way.
        if (strtof(result.text, NULL) == value && (float)strtod(result.text, NULL) == value) {
            break;
        }
    }
    return result;
}

ShortString format_component(MoteScalar scalar, uint32_t bits) {
    if (scalar == MOTE_FLOAT) {
        float value = 0;
        memcpy(&value, &bits, sizeof value);
        return format_float(value);
    }
    return format_short("%" PRId32, scalar == MOTE_BOOL ? bits != 0 : (int32_t)bits);
}

ShortString format_component_suffix(MoteType type, uint32_t component) {
    assert(component < type.width);
    if (type.width > 4) {
        return format_short(".m%u%u", component / 4, component % 4);
    }
    return type.width > 1 ? format_short(".%c", "xyzw"[component]) : (ShortString){""};
}

ShortString format_bytes(double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    int unit = 0;
    for (; bytes >= 1024 && unit < 4; unit++) {
        bytes /= 1024;
    }
    return format_short("%.*f %s", unit > 0, bytes, units[unit]);
}

ShortString format_seconds(double seconds) {
    static const char *const units[] = {"s", "ms", "us", "ns"};
    int unit = 0;
    for (; seconds < 1 && unit < 3; unit++) {
        seconds *= 1000;
    }
    return format_short("%.*f %s", (seconds < 100) + (seconds < 10), seconds, units[unit]);
}

const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

// Returns the length in bytes of the UTF-8 character at the start of `text`, or 0 if the bytes are not valid UTF-8.
static size_t character_length(const unsigned char *text) {
    static const uint32_t min_code[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80) {
        return 1;
    }
    size_t length = 2u + (text[0] >= 0xE0) + (text[0] >= 0xF0);
    uint32_t code = text[0] & (0x7Fu >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3Fu);
    }
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    return text[0] >= 0xC0 && text[0] < 0xF8 && code >= min_code[length] && code <= 0x10FFFF && !is_surrogate ? length
                                                                                                              : 0;
}

void print_sanitized(FILE *stream, const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t length = character_length(at);
        bool is_control = (at[0] < ' ' && at[0] != '\n' && at[0] != '\t') || at[0] == 0x7F ||
                          (length == 2 && at[0] == 0xC2 && at[1] < 0xA0);
        if (length == 0 || is_control) {
            fputc('?', stream);
        } else {
            fwrite(at, 1, length, stream);
        }
        at += length == 0 ? 1 : length;
    }
}

void print_json_string(const char *text) {
    putchar('"');
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t length = character_length(at);
        if (length == 0) {
            fputs("\\ufffd", stdout);
        } else if (at[0] < ' ' || at[0] == 0x7F) {
            printf("\\u%04x", at[0]);
        } else {
            printf("%s%.*s", at[0] == '"' || at[0] == '\\' ? "\\" : "", (int)length, (const char *)at);
        }
        at += length == 0 ? 1 : length;
    }
    putchar('"');
}

void print_json_member(const char *before, const char *name, const char *text) {
    printf("%s\"%s\": ", before, name);
    print_json_string(text);
}
