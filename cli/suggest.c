// What to say about a name that is not known: the nearest that is, or else the choices.
#include "cli/suggest.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST = 63 };

static bool same(char a, char b) { return tolower((unsigned char)a) == tolower((unsigned char)b); }
static size_t least(size_t a, size_t b) { return a < b ? a : b; }

// The letters to add, drop, change or swap with the next, with case ignored.
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = strlen(a);
    size_t columns = strlen(b);
    if (rows > LONGEST || columns > LONGEST) {
        return SIZE_MAX;
    }
    uint8_t cost[LONGEST + 1][LONGEST + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = least(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = least(best, cost[i - 1][j - 1] + (size_t)!same(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1])) {
                best = least(best, cost[i - 2][j - 2] + 1u);
            }
            cost[i][j] = (uint8_t)best;
        }
    }
    return cost[rows][columns];
}

void suggestion_offer(Suggestion *suggestion, const char *known) {
    size_t letters = strlen(suggestion->typed + strspn(suggestion->typed, "-"));
    size_t distance = edit_distance(suggestion->typed, known);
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
