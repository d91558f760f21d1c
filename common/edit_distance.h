// The edit distance between two names, for "did you mean" suggestions in the compiler and in the command.
//
// This is the optimal string alignment distance, by dynamic programming over three rows of the usual table.
#ifndef MOTE_COMMON_EDIT_DISTANCE_H
#define MOTE_COMMON_EDIT_DISTANCE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { MOTE_MAX_COMPARED_LENGTH = 64 };

// Unlike tolower, this does not depend on the host's locale.
static inline int mote_ascii_lower(char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; }
static inline bool mote_same_letter(char a, char b) { return mote_ascii_lower(a) == mote_ascii_lower(b); }
static inline size_t mote_min_size(size_t a, size_t b) { return a < b ? a : b; }

// Counts the letters that must be added, dropped, changed or swapped with the next, ignoring case. Returns SIZE_MAX if
// either name is longer than MOTE_MAX_COMPARED_LENGTH.
static inline size_t mote_edit_distance(const char *a, const char *b) {
    size_t a_size = strlen(a);
    size_t b_size = strlen(b);
    if (a_size > MOTE_MAX_COMPARED_LENGTH || b_size > MOTE_MAX_COMPARED_LENGTH) {
        return SIZE_MAX;
    }
    size_t rows[3][MOTE_MAX_COMPARED_LENGTH + 1] = {{0}};
    for (size_t i = 0; i <= a_size; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        for (size_t j = 0; j <= b_size; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] = mote_min_size(mote_min_size(above[j], row[j - 1]) + 1,
                                   above[j - 1] + !mote_same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && mote_same_letter(a[i - 1], b[j - 2]) && mote_same_letter(a[i - 2], b[j - 1])) {
                row[j] = mote_min_size(row[j], rows[(i + 1) % 3][j - 2] + 1);
            }
        }
    }
    return rows[a_size % 3][b_size];
}

#endif
