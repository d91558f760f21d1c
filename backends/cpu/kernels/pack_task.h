// The input of the packing kernel. It works on a tile of records at a time, in which each value is a column with a lane
// for each record.
//
// A sequential packing reads around tombstones, so their layout is here too. schedule/tombstones.h maintains them.
#ifndef MOTE_BACKENDS_CPU_KERNELS_PACK_TASK_H
#define MOTE_BACKENDS_CPU_KERNELS_PACK_TASK_H

#include "backends/cpu/interpreter/machine.h"
#include "backends/host/packing.h"

// The tombstones of one range. It is all zeros if the range has none and is not running.
typedef struct MoteCompactionState {
    uint32_t start;        // The range's first row.
    uint32_t rows;         // The rows in use, including tombstones.
    uint32_t tombstones;   // The number of tombstones that the last run left.
    bool keeps;            // The tombstones are to outlast the current run.
    uint32_t sweeps_left;  // The runs left in the current sweep, or 0 if there is none.
    uint32_t swept_groups; // The lane groups that the sweep has finished.
} MoteCompactionState;

struct MoteTombstones {
    MoteColumns columns;
    uint16_t *flags; // A bit for each row, so one item for each lane group.
    // The states are indexed by `start >> shift`. A range that has one is at least 1 << shift rows long, so no two
    // ranges share an index.
    MoteCompactionState *states;
    uint32_t shift;
    uint32_t open;          // The number of states that are not all zeros.
    uint32_t eager_updates; // The particle_update runs left in which no range starts to keep tombstones.
};

// Returns the state of the range that starts at a row, or NULL if that range has none. `tombstones` may be NULL.
static inline MoteCompactionState *mote_compaction_state(const MoteTombstones *tombstones, uint32_t start) {
    MoteCompactionState *state =
        tombstones && tombstones->open > 0 ? &tombstones->states[start >> tombstones->shift] : NULL;
    return state && state->rows > 0 && state->start == start ? state : NULL;
}

enum {
    MOTE_MAX_TILE_LANES = 512,
    MOTE_MAX_TILE_SORT = 256, // The most particles that the kernel sorts by itself.
    // The scratch columns of a task besides those of its parts: the results of pack_derive, and zeros.
    MOTE_TILE_EXTRA_COLUMNS = PACK_VALUES - PACK_INPUTS + 1,
};

// The records that one thread packs. Records of whole particles come range by range in row order, whatever the draw
// order. The vertices of meshes come in draw order.
struct MotePackTask {
    const MotePacking *packing;
    unsigned char *records; // The address of record 0.
    unsigned char *staging; // A buffer for the records of one tile.
    bool non_temporal;      // The records are to be written past the cache.
    bool sorts;             // The task is a whole packing of one tile, which has been neither arranged nor sorted.
    // The task packs the records from `first` up to `end`. For whole particles, both are at the start of a lane group
    // of rows, unless `end` is the end of the packing.
    uint32_t first;
    uint32_t end;
    uint32_t lanes;           // The length of a tile, in whole lane groups.
    const uint32_t **columns; // Scratch for a pointer for each part, and then one for each word of a record.
    uint32_t *is_float;       // Scratch for a word for each word of a record.
    uint32_t *scratch;        // Scratch for a column for each part, and for the extra ones.
};

// Returns a range's tombstone flags, or NULL if it has no tombstones.
static inline const uint16_t *mote_tombstones_in(const MotePacking *packing, const PackRange *range) {
    const MoteTombstones *tombstones = packing->tombstones;
    return mote_compaction_state(tombstones, range->start) ? &tombstones->flags[range->start / MOTE_GROUP_LANES] : NULL;
}

static inline uint32_t mote_particles_in_group(uint16_t tombstones) {
    return MOTE_GROUP_LANES - (uint32_t)__builtin_popcount(tombstones);
}

// Lowers `*index`, a particle of the range, to the first particle of its lane group. Returns the rows before that
// group.
static inline uint32_t mote_round_down_to_group(const MotePacking *packing, const PackRange *range, uint32_t *index) {
    const uint16_t *tombstones = mote_tombstones_in(packing, range);
    if (!tombstones) {
        return *index -= *index % MOTE_GROUP_LANES;
    }
    uint32_t group = 0;
    uint32_t before = 0;
    for (; before + mote_particles_in_group(tombstones[group]) <= *index; group++) {
        before += mote_particles_in_group(tombstones[group]);
    }
    *index = before;
    return group * MOTE_GROUP_LANES;
}

// Returns the stride of a task's scratch columns, which are padded so that a vector may be stored from any lane.
static inline size_t mote_tile_stride(uint32_t lanes) { return (size_t)lanes + MOTE_ROW_ALIGNMENT; }

#endif
