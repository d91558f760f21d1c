// What a world is made of: a batch for each effect, a table of handles into those batches, and what they share.
//
//   MoteInstance --> handle slot --> batch, instance index --> instance words
//                                                          --> a span in the pool of each table
//
// The folders of the runtime depend on each other in one direction only:
//
//   storage <- world <- step <- reload, streams
//              world <- snapshot
#ifndef MOTE_RUNTIME_WORLD_WORLD_H
#define MOTE_RUNTIME_WORLD_WORLD_H

#include "backends/packing/packing.h"
#include "mote/placement.h"
#include "runtime/storage/bounds_plan.h"
#include "runtime/world/batch_list.h"
#include "runtime/world/budget.h"
#include "runtime/world/validate.h"
#include "vm/float_mode.h"

// The records that one instance sent to one event table in one step.
typedef struct MoteRecordSet {
    uint64_t step;
    uint64_t first_word; // Where they begin in MoteWorld.records.
    uint32_t table;      // MOTE_NONE if a reload has removed the event.
    uint32_t count;
    // These two are NULL until a reload (see reload/records.c).
    const MoteSentRecords *sent;
    const uint32_t *reloaded; // The records in the present layout of `table`.
} MoteRecordSet;

// Scratch memory for packing render streams. It is not counted, so that drawing never makes an instance fault.
typedef struct MotePackScratch {
    PackPart *parts;
    PackRange *ranges;
    uint64_t *chosen;          // A bit for each handle slot that is being packed. All are clear between calls.
    bool *wanted;              // For each output of a render stage, whether the packing reads it.
    MoteSharedBuffers columns; // The memory of MotePacking.scratch.
    unsigned char *staging;    // Records and indices on their way from the processor to a device buffer.
} MotePackScratch;

struct MoteWorld {
    MoteContext context;
    bool owns_backend;
    MotePlacement default_placement;
    MoteBatchList batches;
    MoteHandleTable handles;
    MoteBudgetState budget;

    // The notices of the last step (see world/notices.h).
    uint32_t first_flagged;  // No handle slot before this one has notices.
    MoteFifoSet record_sets; // Each item is a MoteRecordSet.
    uint32_t *records;       // The words of all records, as the host sees them.
    size_t record_words;
    size_t step_record_words;   // The first of those words, which are from the last step of the world or before it.
    MoteArena reloaded_records; // What reloads have added to the record sets.

    uint64_t losses_seen; // MoteBackend.losses, as far as it has led to faults (see world/losses.h).
    bool owes_notices;    // Some instance may have `owes_notice` set.

    PackView view;
    float blend; // The value from mote_world_set_blend, not yet clamped.
    MotePackScratch pack_scratch;
    MoteBoundsScratch bounds_scratch;
    MoteBatch *first_interpolated; // While a view is drawn, the batches that it interpolates.
    struct MoteStep *steps;        // Scratch with an entry for each batch (see step/step.h).
};

// A public function that computes with floats, or calls the back end, begins with mote_float_mode_enter. It ends with
// this, which restores the host's mode and returns `result`.
static inline bool mote_restore_float_mode(MoteFloatMode mode, bool result) {
    mote_float_mode_leave(mode);
    return result;
}

// Creates a batch that is in no list yet.
MoteBatch *mote_world_create_batch(MoteWorld *world, const MoteEffect *effect, MotePlacement placement,
                                   MoteError *error);
// Returns the effect's batch, and creates it if the world has none.
MoteBatch *mote_world_require_batch(MoteWorld *world, const MoteEffect *effect, MoteError *error);

// Maps all rows of every batch that has instances, as mote_batch_map does. Unmap them after a failure too.
bool mote_world_map(MoteWorld *world, MoteError *error);
void mote_world_unmap(MoteWorld *world);

#endif
