// The interpreter's own structures for neighbour searches: a dense directory of cells, and cached lists of matches.
#ifndef MOTE_BACKENDS_CPU_INTERPRETER_NEIGHBORS_H
#define MOTE_BACKENDS_CPU_INTERPRETER_NEIGHBORS_H

#include "backends/cpu/interpreter/plan.h"

#include "opcodes/lookup.h"

// If the bounding box of the particles' cells is small enough, this array replaces the hash table, and the columns of
// cell coordinates are not needed. A line of cells along x is then one run of rows, which two loads find.
typedef struct MoteDenseDirectory {
    uint32_t mark; // MOTE_DENSE_MARK, which no entry of a hash table can equal.
    // The box's lowest cell, and its size in cells.
    int32_t lowest[3];
    int32_t sizes[3];
    uint32_t shift;    // Each bin holds 1 << shift cells along x, so that a larger box fits.
    uint32_t starts[]; // The first row of each bin, and then the number of rows.
} MoteDenseDirectory;

static inline size_t mote_bins_in_line(const MoteDenseDirectory *directory) {
    return (((size_t)directory->sizes[0] - 1) >> directory->shift) + 1;
}

// Returns the number of bins in the box, or 0 if they do not fit in the range's directory. It is also 0 if the box has
// far more lines than the range has particles, because a large query would visit them all.
static inline size_t mote_bins_in_box(const MoteDenseDirectory *directory, const MoteRange *range) {
    enum { MAX_LINES_PER_PARTICLE = 64 };
    uint64_t limit = 2 * (uint64_t)range->capacity - sizeof *directory / sizeof(uint32_t) - 2;
    uint64_t lines = (uint64_t)directory->sizes[1] * (uint64_t)directory->sizes[2];
    uint64_t bins = lines <= MAX_LINES_PER_PARTICLE * (uint64_t)range->count ? lines * mote_bins_in_line(directory) : 0;
    return bins <= limit ? (size_t)bins : 0;
}

#define MOTE_DENSE_MARK UINT32_MAX
#define MOTE_DENSE_LIMIT 0x1p22F // Cells of a dense box are nearer than this to 0, so floats hold them exactly.

// Returns NULL if the table is empty or has a hash table.
static inline const MoteDenseDirectory *mote_dense_directory(NeighborTable table) {
    const uint32_t *words = table.count > 0 ? table.words + neighbor_directory(table) : NULL;
    return words && *words == MOTE_DENSE_MARK ? (const MoteDenseDirectory *)words : NULL;
}

enum { MOTE_MATCH_WORDS = 80 * MOTE_BLOCK_LANES };

// `within` returns one neighbour at a time, but finding all of them at once is much faster. So each lane caches a list,
// which stays valid as long as the lane repeats its query and continues from its last answer.
typedef struct MoteMatchLists {
    _Alignas(MOTE_ALIGNMENT) uint32_t queries[4][MOTE_BLOCK_LANES];
    uint32_t answers[MOTE_BLOCK_LANES]; // Each lane's last answer, or MOTE_NOT_FOUND if it has no list.
    uint32_t rows[MOTE_BLOCK_LANES];    // The row of that answer in the neighbour table's columns.
    uint32_t cursors[MOTE_BLOCK_LANES]; // The position of each lane's next answer in `lists`.
    uint32_t lists[MOTE_MATCH_WORDS];
    uint32_t table;  // The table that was searched, or MOTE_NONE before the block's first query.
    uint32_t search; // The `search_number` of the instruction that made the lists.
} MoteMatchLists;

// Gives the same number as neighbor_work, for either kind of directory.
uint32_t mote_search_work(NeighborTable table, const float query[4]);

// Lists the matching rows of a table that is not dense, starting after particle `previous`. It writes up to `capacity`
// rows, and then MOTE_NOT_FOUND or MOTE_MORE_MATCHES.
void mote_list_matches(NeighborTable table, const float query[4], uint32_t previous, uint32_t *list, uint32_t capacity);

#endif
