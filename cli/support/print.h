// Values and text as the command prints them.
#ifndef MOTE_CLI_SUPPORT_PRINT_H
#define MOTE_CLI_SUPPORT_PRINT_H

#include <stdio.h>

#include "mote/effect.h"

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

// Small enough to return, so that it can stand among the arguments of printf.
typedef struct ShortString {
    char text[32];
} ShortString;

// Formats as printf does. A result that does not fit is truncated.
PRINTF_LIKE(1) ShortString format_short(const char *format, ...);
// One 32-bit component. A float has enough digits to read back exactly, and a bool is 0 or 1.
ShortString format_component(MoteScalar scalar, uint32_t bits);
// What follows a value's name in that of its component: "", ".x", or ".m12" for a matrix's row 1 and column 2.
ShortString format_component_suffix(MoteType type, uint32_t component);
// "512 B", "1.5 MiB".
ShortString format_bytes(double bytes);
// "12.3 us", "1.20 s".
ShortString format_seconds(double seconds);

// The plural ending for `count` of something.
const char *plural(uint64_t count);

// File names and an effect's strings may hold anything. These keep it from being read as more than text.
void print_sanitized(FILE *stream, const char *text);
void print_json_string(const char *text);

#endif
