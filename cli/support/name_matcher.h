// What to say about a name that is not known: the nearest that is, or else the choices.
#ifndef MOTE_CLI_SUPPORT_NAME_MATCHER_H
#define MOTE_CLI_SUPPORT_NAME_MATCHER_H

#include <stddef.h>

// Starts as {.typed = name}.
typedef struct NameMatcher {
    const char *typed;
    const char *nearest;
    size_t distance;
    char choices[400];
    char text[440];
} NameMatcher;

// `known` must last as long as the suggestion.
void name_matcher_add(NameMatcher *matcher, const char *known);
// "did you mean 'b'?", "the choices are a, b, c", or "there are none".
const char *name_matcher_advice(NameMatcher *matcher);

#endif
