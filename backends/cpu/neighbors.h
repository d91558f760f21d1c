// The interpreter's own ways with neighbour tables: a dense directory, and lists of what `within` has found.
#ifndef MOTE_BACKENDS_CPU_NEIGHBORS_H
#define MOTE_BACKENDS_CPU_NEIGHBORS_H

#include "backends/cpu/plan.h"

#include "opcodes/lookup.h"

// Where the box of cells around all particles is small enough, this takes the place of the hash table, and the columns
// of cells are not needed. Then a line of cells along x is one run of rows, found with two loads.
typedef struct MoteDenseDirectory {
    uint32_t mark; // MOTE_DENSE_MARK, which no slot of a hash table can hold.
    int32_t lowest[3];
    int32_t sizes[3];
    uint32_t shift;    // So that a larger box fits, 2 to this power cells along x share a bin.
    uint32_t starts[]; // The first row of each bin of the box, and then the count.
} MoteDenseDirectory;

static inline size_t mote_bins_in_line(const MoteDenseDirectory *directory) {
    return (((size_t)directory->sizes[0] - 1) >> directory->shift) + 1;
}

// How many bins the box has; 0 if they do not fit in the directory of a range with `room` rows.
static inline size_t mote_bins_in_box(const MoteDenseDirectory *directory, uint32_t room) {
    uint64_t most = 2 * (uint64_t)room - sizeof *directory / sizeof(uint32_t) - 2;
    uint64_t layer = (uint64_t)mote_bins_in_line(directory) * (uint64_t)directory->sizes[1];
    return layer <= most && layer * (uint64_t)directory->sizes[2] <= most ? (size_t)layer * (size_t)directory->sizes[2]
                                                                          : 0;
}

#define MOTE_DENSE_MARK UINT32_MAX
#define MOTE_DENSE_REACH 0x1p22F // No cell of such a box is this far from 0, so floats can count them.

// NULL if the table is empty or has a hash table.
static inline const MoteDenseDirectory *mote_dense_directory(NeighborTable table) {
    const uint32_t *words = table.count > 0 ? table.words + neighbor_directory(table) : NULL;
    return words && *words == MOTE_DENSE_MARK ? (const MoteDenseDirectory *)words : NULL;
}

enum {
    MOTE_MATCH_WORDS = 48 * MOTE_BLOCK_LANES,
    MOTE_MATCH_SETS = 2, // So that a loop over neighbours may have another inside it.
};

#define MOTE_MORE_MATCHES (MOTE_NOT_FOUND - 1) // Ends a list that had no room for all.

// A `within` asks for one neighbour at a time. Finding them all at once is much faster, so each lane keeps a list,
// which serves for as long as it goes on with the same query from the last answer.
typedef struct MoteMatches {
    _Alignas(MOTE_ALIGNMENT) uint32_t queries[4][MOTE_BLOCK_LANES];
    uint32_t answers[MOTE_BLOCK_LANES]; // The last; MOTE_NOT_FOUND if the lane has no list.
    uint32_t rows[MOTE_BLOCK_LANES];    // Of the last in the table's columns, as the lists have them.
    uint32_t cursors[MOTE_BLOCK_LANES]; // Where in `lists` its next answer is.
    uint32_t lists[MOTE_MATCH_WORDS];
    uint32_t table; // MOTE_NONE until the block's first query.
} MoteMatches;

// In a table that is not dense, lists the rows that match from the one after `previous` on, up to `room` and with their
// end.
void mote_list_matches(NeighborTable table, const float query[4], uint32_t previous, uint32_t *list, uint32_t room);

#endif
