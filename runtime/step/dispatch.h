// Runs a program for instances of a batch. It knows nothing of steps or faults, so packing and reloading use it too.
#ifndef MOTE_RUNTIME_STEP_DISPATCH_H
#define MOTE_RUNTIME_STEP_DISPATCH_H

#include "runtime/storage/batch.h"

// Returns a range that covers all of an instance's rows in a pool.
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
// Returns the columns of a stage over elements. The caller adds particle_spawn's inputs, or a render stage's outputs.
MoteStageData mote_stage_data_for(MoteBatch *batch, const MoteStage *stage);

// Runs the body of a system or emitter stage, or the setup of any other. It may overwrite `aux_ranges`.
bool mote_dispatch_on_host(MoteBatch *batch, const MoteDispatch *dispatch, const MoteSpawnSink *sink, MoteError *error);

// Runs a stage over particles or cells: it runs the setup, rebuilds stale neighbour tables, fills in the read copy, and
// runs the body. It overwrites the scratch's `aux_ranges` and `moves`.
bool mote_dispatch_run(MoteBatch *batch, const MoteDispatch *dispatch, const MoteStageData *data, MoteError *error);
// Adds the sums that a stage has scattered to the cells of their grids. It overwrites `aux_ranges`.
bool mote_dispatch_resolve_sums(const MoteBatch *batch, const MoteDispatch *dispatch, MoteError *error);

// Returns the cause of any fault that the back end reports in a range.
MoteFaultCause mote_dispatch_cause(const MoteDispatch *dispatch);

// Outside a step, passing a limit is an error and not a fault. The first of these charges a run in advance, and the
// second follows it.
bool mote_dispatch_require_work(const MoteBatch *batch, const MoteDispatch *dispatch, MoteError *error);
bool mote_dispatch_require_no_fault(const MoteDispatch *dispatch, MoteError *error);

#endif
