// Packing render streams a tile of records at a time. In a tile, each value is a column with a lane for each record.
#ifndef MOTE_BACKENDS_CPU_PACKING_H
#define MOTE_BACKENDS_CPU_PACKING_H

#include "backends/cpu/holes.h"
#include "backends/host/packing.h"

enum { MOTE_LONGEST_TILE = 512 };

// The records that one thread packs. Whole particles come range by range in the order of their rows, whatever the order
// of drawing; the vertices of meshes come in that order.
struct MotePackTask {
    const MotePacking *packing;
    unsigned char *records; // Where record 0 goes.
    unsigned char *staging; // Room for the records of a tile.
    bool streams;           // They are to go past the cache.
    uint32_t first;         // Of whole particles, either end lies a whole number of groups into its range.
    uint32_t end;
    uint32_t lanes;           // Of a tile: whole groups.
    const uint32_t **columns; // Room for one for each part, and then for each word of a record,
    uint32_t *homes;          // and for the words of each.
};

// The flags of a range's holes, a group of rows to an item; NULL if it has none.
static inline const uint16_t *mote_holes_in(const MotePacking *packing, const PackRange *range) {
    const MoteTombstones *holes = packing->tombstones;
    const MoteTally *tally = holes && holes->open > 0 ? &holes->tallies[range->start / MOTE_LONG_RANGE] : NULL;
    return tally && tally->rows > 0 && tally->start == range->start ? &holes->flags[range->start / MOTE_GROUP_LANES]
                                                                    : NULL;
}

static inline uint32_t mote_group_particles(uint16_t holes) {
    return MOTE_GROUP_LANES - (uint32_t)__builtin_popcount(holes);
}

// Lowers `*index`, a particle of the range, to the first of its group, and returns the rows before that group.
static inline uint32_t mote_back_to_group(const MotePacking *packing, const PackRange *range, uint32_t *index) {
    const uint16_t *holes = mote_holes_in(packing, range);
    if (!holes) {
        return *index -= *index % MOTE_GROUP_LANES;
    }
    uint32_t group = 0;
    uint32_t before = 0;
    for (; before + mote_group_particles(holes[group]) <= *index; group++) {
        before += mote_group_particles(holes[group]);
    }
    *index = before;
    return group * MOTE_GROUP_LANES;
}

// Between one home and the next. A vector may be stored from any lane on.
static inline size_t mote_home_words(uint32_t lanes) { return (size_t)lanes + MOTE_ROW_ALIGNMENT; }

#endif
