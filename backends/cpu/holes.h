// The killed that long ranges keep among their rows for a few steps. See MoteTombstones in vm/backend_extensions.h.
//
// While a dispatch runs, the `count` and `old_count` of its ranges take in their holes.
#ifndef MOTE_BACKENDS_CPU_HOLES_H
#define MOTE_BACKENDS_CPU_HOLES_H

#include "backends/cpu/machine.h"

enum { MOTE_LONG_RANGE = 512 }; // Shorter ones close up at once.

// What is known of one range. All zeros if it has no holes and is not running.
typedef struct MoteTally {
    uint32_t start;
    uint32_t rows;  // With the holes.
    uint32_t holes; // As the last run left them.
    bool stays;     // They are to outlast this run.
    // So that no step is much slower than the others, they are closed up in a sweep that takes several runs. It drives
    // those that it has passed before it, side by side.
    uint32_t sweeps_left;
    uint32_t swept_groups;
} MoteTally;

struct MoteTombstones {
    MoteColumns columns;
    uint16_t *flags;    // A group of rows to an item.
    MoteTally *tallies; // By start / MOTE_LONG_RANGE, in which no two long ranges agree.
    uint32_t open;      // Tallies that are not all zeros.
    // Rows that are looked at after every step are best closed up as they run, while they are in the cache. This counts
    // down the updates for which that is done.
    uint32_t wanted_whole;
};

// NULL unless the range is keeping count. `holes` may be NULL.
static inline MoteTally *mote_tally_of(const MoteTombstones *holes, const MoteRange *range) {
    MoteTally *tally =
        holes && range->capacity >= MOTE_LONG_RANGE ? &holes->tallies[range->start / MOTE_LONG_RANGE] : NULL;
    return tally && tally->rows > 0 ? tally : NULL;
}

// Opens the tallies of a dispatch. `*holes` becomes NULL if there are none. False if there is no memory.
bool mote_holes_begin(MoteBackend *backend, const MoteDispatch *dispatch, const MoteStageData *data,
                      MoteTombstones **holes);
// The groups of rows that are to be closed up after this run, from `swept_groups` on.
static inline uint32_t mote_tally_groups_to_sweep(const MoteTally *tally) {
    return tally->sweeps_left > 0 ? (mote_groups_for(tally->rows) - tally->swept_groups) / tally->sweeps_left : 0;
}
// Notes that they have been, which left `removed` holes at their end.
void mote_holes_swept(MoteTombstones *holes, MoteTally *tally, uint32_t removed);
// Ends the run of a range whose holes stay, unless it is no longer long.
void mote_holes_keep(const MoteKernels *kernels, MoteTombstones *holes, MoteTally *tally, MoteRange *range);
// Forgets the holes of a range.
void mote_holes_forget(MoteTombstones *holes, MoteTally *tally);

// These are the MoteBackendFunctions of the same names.
void mote_cpu_compact(MoteBackend *backend, MoteTombstones *holes);
void mote_cpu_destroy_tombstones(MoteBackend *backend, MoteTombstones *holes);

#endif
