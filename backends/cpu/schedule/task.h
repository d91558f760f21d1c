// A task: a part of a dispatch that one thread runs.
#ifndef MOTE_BACKENDS_CPU_SCHEDULE_TASK_H
#define MOTE_BACKENDS_CPU_SCHEDULE_TASK_H

#include "backends/cpu/schedule/tombstones.h"

// The elements from one boundary up to another. If a range has tombstones, a boundary in it starts a lane group.
typedef struct MoteCpuTask {
    const MoteCpuPlan *plans[MOTE_IR_HOST]; // The stage's plans for blocks of one instance and of several.
    MoteTaskBoundary from;
    MoteTaskBoundary to;
    uint32_t max_shared_rows; // A longer range may have tombstones or run in cell order, so it shares no block.
    bool runs_backwards;      // The last rows are the likeliest to be in the cache, so they should come first.
    bool defers_removal;      // Killed elements cannot be removed block by block, so they are only flagged.
    uint16_t *killed_rows;    // Those flags, a bit for each row. If there are tombstones, these are their flags.
    MoteTombstones *tombstones;
} MoteCpuTask;

// Returns the index of the first element that a stage runs on.
static inline uint32_t mote_range_first(const MoteRange *range, const MoteStage *stage) {
    return stage->kind == MOTE_STAGE_PARTICLE_SPAWN ? range->old_count : 0;
}

// Returns the columns that a removal moves. The last column, the newborns' DeltaTime, matters only in particle_spawn.
static inline MoteColumns mote_columns_to_compact(const MoteDispatch *dispatch, const MoteStageData *data) {
    uint32_t count = data->elements.count - (dispatch->stage->kind != MOTE_STAGE_PARTICLE_SPAWN);
    return mote_columns_part(data->elements, 0, count);
}

#endif
