// Parses numbers from the command line. Each function returns false if the text is not valid.
#ifndef MOTE_CLI_SUPPORT_NUMBERS_H
#define MOTE_CLI_SUPPORT_NUMBERS_H

#include "mote/effect.h"

// Parses "12", or any other spelling of an integer, such as "1e6". `min` and `max` must be within 2^53 of zero, since
// the value passes through a double.
bool parse_integer(const char *text, int64_t min, int64_t max, int64_t *value);
// Parses "0.01", "9.81f", "1/60", "inf" or "nan", rounded to a float. A number that overflows a float is not valid.
bool parse_float(const char *text, float *value);
// Parses two integers with one of `separators` between them, as in "640x360".
bool parse_integer_pair(const char *text, const char *separators, int64_t min, int64_t max, int64_t values[2]);
// Parses exactly `count` finite floats that are separated by commas.
bool parse_finite_floats(const char *text, float *values, size_t count);
// Parses one component into the 32 bits that the runtime takes. A bool is "true", "false", "1" or "0".
bool parse_component(const char *text, MoteScalar scalar, uint32_t *bits);

#endif
