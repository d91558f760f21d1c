// Numbers as they are typed on the command line.
#ifndef MOTE_CLI_SUPPORT_NUMBERS_H
#define MOTE_CLI_SUPPORT_NUMBERS_H

#include "mote/effect.h"

// "12", or any other spelling of a whole number, such as "1e6". `min` and `max` are within 2^53.
bool parse_integer(const char *text, int64_t min, int64_t max, int64_t *value);
// "0.01", "9.81f", "1/60", "inf" or "nan", rounded to a float. False also if it is too large for one.
bool parse_float(const char *text, float *value);
// Two whole numbers with one of `separators` between them: "640x360".
bool parse_integer_pair(const char *text, const char *separators, int64_t min, int64_t max, int64_t values[2]);
// Just `count` floats with commas between them.
bool parse_finite_floats(const char *text, float *values, size_t count);
// A component as the player takes it. A bool is "true", "false", "1" or "0".
bool parse_component(const char *text, MoteScalar scalar, uint32_t *bits);

#endif
