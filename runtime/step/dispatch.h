// Runs a program over lanes of a group. It knows nothing of steps or faults, so a render program runs this way too.
#ifndef MOTE_RUNTIME_STEP_DISPATCH_H
#define MOTE_RUNTIME_STEP_DISPATCH_H

#include "runtime/storage/batch.h"

// All of a lane's rows in a pool.
static inline MoteRange mote_range_of(const MotePool *pool, uint32_t instance) {
    uint32_t rows = pool->rows[instance];
    return (MoteRange){.instance = instance,
                       .start = pool->starts[instance],
                       .capacity = mote_pool_capacity(pool, instance),
                       .count = rows,
                       .old_count = rows,
                       .passes_left = UINT64_MAX};
}

MoteDispatch mote_dispatch_for(MoteBatch *batch, const MoteStage *stage, MoteRange *ranges, uint32_t range_count);
// For a stage over elements. The caller adds particle_spawn's inputs, or a render stage's outputs.
MoteStageData mote_stage_data_for(MoteBatch *batch, const MoteStage *stage);

// Runs the body of a system or emitter stage, or the setup of any other.
bool mote_dispatch_on_host(MoteBatch *batch, const MoteDispatch *dispatch, const MoteSpawnSink *sink, MoteError *error);

// Runs a stage over particles or cells: it builds the neighbour tables that are stale, runs the setup, freezes what
// the body both writes and reads of others, and runs the body. It uses the scratch's `others` and `moves`.
bool mote_dispatch_run(MoteBatch *batch, const MoteDispatch *dispatch, const MoteStageData *data, MoteError *error);

#endif
