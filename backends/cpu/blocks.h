// Cuts ranges into blocks, has a machine run them, and removes the killed.
#ifndef MOTE_BACKENDS_CPU_BLOCKS_H
#define MOTE_BACKENDS_CPU_BLOCKS_H

#include "backends/cpu/holes.h"

// A place among the elements of a dispatch. Inside a range, the index is a multiple of MOTE_GROUP_LANES.
typedef struct MoteCut {
    uint32_t range;
    uint32_t index;
} MoteCut;

// The elements from one cut up to another.
typedef struct MoteTask {
    const MotePlan *plans; // By kind.
    MoteCut from;
    MoteCut to;
    bool defers;         // The killed cannot be removed block by block, so they are flagged.
    uint16_t *dead_rows; // Where, a group of rows to an item: the flags of `holes`, if there are any.
    MoteTombstones *holes;
} MoteTask;

// The first of its elements that a stage runs on.
static inline uint32_t mote_range_first(const MoteRange *range, const MoteStage *stage) {
    return stage->kind == MOTE_STAGE_PARTICLE_SPAWN ? range->old_count : 0;
}

// The columns that a removal keeps in step: the newborns' DeltaTime is of no use after particle_spawn's.
static inline MoteColumns mote_columns_to_compact(const MoteDispatch *dispatch, const MoteStageData *data) {
    uint32_t count = data->elements.count - (dispatch->stage->kind != MOTE_STAGE_PARTICLE_SPAWN);
    return mote_columns_part(data->elements, 0, count);
}

// The machine's dispatch is set. Returns whether it flagged any row for removal.
bool mote_machine_run_task(MoteMachine *machine, const MoteTask *task);
// With each range of the machine's dispatch as one lane.
void mote_machine_run_instances(MoteMachine *machine, const MotePlan *plan);

#endif
