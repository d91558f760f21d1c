// Parses numbers from the command line. The command stays in the C locale, so the decimal separator is always a point.
#include "cli/support/numbers.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/support/memory.h"
#include "cli/support/string_list.h"

bool parse_integer(const char *text, int64_t min, int64_t max, int64_t *value) {
    char *end = NULL;
    errno = 0;
    double number = strtod(text, &end);
    if (end == text || *end || errno || number != floor(number) || number < (double)min || number > (double)max) {
        return false;
    }
    *value = (int64_t)number;
    return true;
}

bool parse_float(const char *text, float *value) {
    char *end = NULL;
    errno = 0;
    *value = strtof(text, &end);
    if (end == text) {
        return false;
    }
    if (*end == '/') {
        const char *divisor = end + 1;
        *value = (float)(strtod(text, NULL) / strtod(divisor, &end));
        return end != divisor && *end == '\0' && isfinite(*value);
    }
    bool overflowed = errno == ERANGE && isinf(*value);
    return !overflowed && (*end == '\0' || strcmp(end, "f") == 0);
}

bool parse_integer_pair(const char *text, const char *separators, int64_t min, int64_t max, int64_t values[2]) {
    size_t length = strcspn(text, separators);
    char *first = copy_prefix(text, length);
    bool parsed = text[length] && parse_integer(first, min, max, &values[0]) &&
                  parse_integer(text + length + 1, min, max, &values[1]);
    free(first);
    return parsed;
}

bool parse_finite_floats(const char *text, float *values, size_t count) {
    StringList list = string_list_split(text);
    bool parsed = list.count == count;
    for (size_t i = 0; parsed && i < count; i++) {
        parsed = parse_float(list.items[i], &values[i]) && isfinite(values[i]);
    }
    string_list_release(&list);
    return parsed;
}

bool parse_component(const char *text, MoteScalar scalar, uint32_t *bits) {
    if (scalar == MOTE_BOOL) {
        *bits = strcmp(text, "true") == 0 || strcmp(text, "1") == 0;
        return *bits || strcmp(text, "false") == 0 || strcmp(text, "0") == 0;
    }
    if (scalar == MOTE_INT) {
        int64_t value = 0;
        bool parsed = parse_integer(text, INT32_MIN, INT32_MAX, &value);
        *bits = (uint32_t)value;
        return parsed;
    }
    float value = 0;
    bool parsed = parse_float(text, &value);
    memcpy(bits, &value, sizeof value);
    return parsed;
}
