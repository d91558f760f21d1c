// Finds the nearest valid name by edit distance. A name is close enough if about a third of the typed letters differ at
// most, or if the user typed at least three letters of its beginning.
#include "cli/support/name_matcher.h"

#include <assert.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "common/edit_distance.h"

void name_matcher_add(NameMatcher *matcher, const char *known) {
    assert(matcher->typed != NULL);
    size_t letters = strlen(matcher->typed + strspn(matcher->typed, "-"));
    size_t distance = mote_edit_distance(matcher->typed, known);
    bool is_near = distance <= (letters + 1) / 3 || (letters >= 3 && strstr(known, matcher->typed) == known);
    if (is_near && (!matcher->nearest || distance < matcher->distance)) {
        matcher->nearest = known;
        matcher->distance = distance;
    }

    size_t used = strlen(matcher->choices);
    size_t available = sizeof matcher->choices - used;
    if ((size_t)snprintf(matcher->choices + used, available, "%s%s", used > 0 ? ", " : "", known) >= available) {
        memcpy(matcher->choices + sizeof matcher->choices - sizeof "...", "...", sizeof "...");
    }
}

const char *name_matcher_advice(NameMatcher *matcher) {
    if (matcher->nearest) {
        snprintf(matcher->text, sizeof matcher->text, "did you mean '%s'?", matcher->nearest);
    } else if (matcher->choices[0]) {
        snprintf(matcher->text, sizeof matcher->text, "the choices are %s", matcher->choices);
    } else {
        return "there are none";
    }
    return matcher->text;
}
