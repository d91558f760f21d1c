// Formats values, and prints text that cannot be trusted.
#ifndef MOTE_CLI_SUPPORT_PRINT_H
#define MOTE_CLI_SUPPORT_PRINT_H

#include <stdio.h>

#include "mote/effect.h"

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// A string that is returned by value, so that a call can stand among the arguments of printf.
typedef struct ShortString {
    char text[32];
} ShortString;

// Formats as printf does. A result that does not fit is truncated.
PRINTF_LIKE(1) ShortString format_short(const char *format, ...);
// Formats one 32-bit component. A float gets enough digits to read back exactly, and a bool is 0 or 1.
ShortString format_component(MoteScalar scalar, uint32_t bits);
// Returns the suffix that names a component: "" for a scalar, ".x" for a vector, or ".m12" for row 1 and column 2 of a
// matrix.
ShortString format_component_suffix(MoteType type, uint32_t component);
// Formats a size, such as "512 B" or "1.5 MiB".
ShortString format_bytes(double bytes);
// Formats a duration, such as "12.3 us" or "1.20 s".
ShortString format_seconds(double seconds);

// Returns the plural ending, "s" or "", for `count` things.
const char *plural(uint64_t count);

// File names and an effect's strings may hold any bytes. This replaces invalid UTF-8, and control characters other than
// newline and tab, with '?', so that a terminal cannot interpret them.
void print_sanitized(FILE *stream, const char *text);
// Prints a quoted JSON string to standard output. Invalid UTF-8 becomes U+FFFD.
void print_json_string(const char *text);
// Prints `before`, and then a member of an object whose value is a string.
void print_json_member(const char *before, const char *name, const char *text);

#endif
