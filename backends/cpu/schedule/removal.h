// The state of a task while it runs, and what becomes of the elements that its blocks kill: they are compacted away at
// once, or flagged for later.
#ifndef MOTE_BACKENDS_CPU_SCHEDULE_REMOVAL_H
#define MOTE_BACKENDS_CPU_SCHEDULE_REMOVAL_H

#include "backends/cpu/schedule/task.h"

typedef struct MoteTaskRun {
    MoteMachine *machine;
    const MoteCpuTask *task;
    const MoteStage *stage;
    uint32_t max_small_rows;         // A range that has no more elements to run than this may share a block.
    uint32_t removed;                // The elements removed so far from the current range.
    uint32_t swept;                  // The tombstones that a sweep has removed from it in this run.
    MoteCompactionState *compaction; // The state of the current range, or NULL if it has none.
    bool flagged;                    // The task has flagged rows that must be removed after this run.
} MoteTaskRun;

static inline bool mote_keeps_tombstones(const MoteTaskRun *run) { return run->compaction && run->compaction->keeps; }

static inline bool mote_compacts_by_block(const MoteTaskRun *run) {
    return !run->task->defers_removal && !mote_keeps_tombstones(run);
}

// Whether this run compacts a part of the current range's tombstones, block by block.
static inline bool mote_sweeps_by_block(const MoteTaskRun *run) {
    return mote_keeps_tombstones(run) && run->compaction->sweeps_left > 0 && run->stage->usage.kills &&
           !run->task->defers_removal;
}

// Compacts a segment while it is still in the cache. The range's `count` marks its end, so that is lowered only after
// its last segment.
void mote_compact_segment(MoteTaskRun *run, const MoteBlockSegment *segment, const uint16_t *killed);
// Compacts the part of a segment that this run's sweep covers, while it is still in the cache.
void mote_sweep_segment(MoteTaskRun *run, const MoteBlockSegment *segment);
// Compacts or flags each segment that has a killed lane. After a removal from an earlier block of the same range, the
// block's rows must move back even if none was killed.
void mote_remove_killed(MoteTaskRun *run);
// Returns a bit for each of the first 64 columns that only a removal touches.
uint64_t mote_find_unused_columns(const MoteTaskRun *run);
// Prefetches the columns that only a removal touches. Small ranges are compacted at once, so every killed element would
// otherwise cause a cache miss in each of those columns.
void mote_prefetch_unused_columns(const MoteMachine *machine, uint64_t unused);

#endif
