// What to say about a name that is not known: the nearest that is, or else the choices.
#include "cli/support/name_matcher.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "common/edit_distance.h"

void suggestion_offer(Suggestion *suggestion, const char *known) {
    size_t letters = strlen(suggestion->typed + strspn(suggestion->typed, "-"));
    size_t distance = mote_edit_distance(suggestion->typed, known);
    bool is_near = distance <= (letters + 1) / 3 || (letters >= 3 && strstr(known, suggestion->typed) == known);
    if (is_near && (!suggestion->nearest || distance < suggestion->distance)) {
        suggestion->nearest = known;
        suggestion->distance = distance;
    }

    size_t used = strlen(suggestion->choices);
    size_t room = sizeof suggestion->choices - used;
    if ((size_t)snprintf(suggestion->choices + used, room, "%s%s", used > 0 ? ", " : "", known) >= room) {
        memcpy(suggestion->choices + sizeof suggestion->choices - sizeof "...", "...", sizeof "...");
    }
}

const char *suggestion_text(Suggestion *suggestion) {
    if (suggestion->nearest) {
        snprintf(suggestion->text, sizeof suggestion->text, "did you mean '%s'?", suggestion->nearest);
    } else if (suggestion->choices[0]) {
        snprintf(suggestion->text, sizeof suggestion->text, "the choices are %s", suggestion->choices);
    } else {
        return "there are none";
    }
    return suggestion->text;
}
