// Advice about a misspelt name: the nearest valid name, or else the list of valid names.
#ifndef MOTE_CLI_SUPPORT_NAME_MATCHER_H
#define MOTE_CLI_SUPPORT_NAME_MATCHER_H

#include <stddef.h>

// Initialise a matcher as {.typed = name}, and then add each valid name.
typedef struct NameMatcher {
    const char *typed;   // The name that the user gave.
    const char *nearest; // The best match so far, or NULL if no name is close enough.
    size_t distance;     // The edit distance from `typed` to `nearest`.
    char choices[400];   // All names so far, separated by commas.
    char text[440];      // Storage for the result of name_matcher_advice.
} NameMatcher;

// Adds a valid name, which must outlive the matcher.
void name_matcher_add(NameMatcher *matcher, const char *known);
// Returns "did you mean 'b'?", "the choices are a, b, c", or "there are none".
const char *name_matcher_advice(NameMatcher *matcher);

#endif
