// Operations on single instances of a batch. They know nothing of handles.
#ifndef MOTE_RUNTIME_STORAGE_INSTANCES_H
#define MOTE_RUNTIME_STORAGE_INSTANCES_H

#include "runtime/storage/batch.h"

// Adds an instance with the effect's defaults and no cells, and returns its index. The capacity must be reserved.
uint32_t mote_batch_add(MoteBatch *batch);
// Moves the last instance to this index. The caller updates that instance's handle slot.
void mote_batch_remove(MoteBatch *batch, uint32_t instance);
// Replaces all instances with `count` new ones. The capacity must be reserved.
void mote_batch_reset(MoteBatch *batch, uint32_t count);

// Removes all that the effect has made: particles, cells, events, remainders, and System and Emitter values.
void mote_batch_clear_instance(MoteBatch *batch, uint32_t instance);
// Reserves the spans that mote_batch_clear_grids needs.
bool mote_batch_reserve_grids(MoteBatch *batch, uint32_t instance, MoteError *error);
// Gives the instance all cells of every grid and target, set to zero.
bool mote_batch_clear_grids(MoteBatch *batch, uint32_t instance, MoteError *error);
// Marks the instance as stopped, and finishes all its emitters.
void mote_batch_stop(MoteBatch *batch, uint32_t instance);

// The Engine values through which programs read clocks.
typedef struct MoteClockColumns {
    uint32_t *times;
    uint32_t *steps;
    uint32_t *delta_times;
    uint32_t *step_lengths;
} MoteClockColumns;

static inline MoteClockColumns mote_batch_clock_columns(const MoteBatch *batch) {
    return (MoteClockColumns){mote_batch_column(batch, MOTE_ENGINE_TIME), mote_batch_column(batch, MOTE_ENGINE_STEP),
                              mote_batch_column(batch, MOTE_ENGINE_DELTA_TIME),
                              mote_batch_column(batch, MOTE_ENGINE_STEP_LENGTH)};
}

static inline void mote_publish_clock(MoteClockColumns columns, uint32_t instance, MoteInstanceClock clock,
                                      uint32_t delta_time) {
    columns.times[instance] = bits_of((float)clock.time);
    columns.steps[instance] = (uint32_t)clock.step;
    columns.delta_times[instance] = columns.step_lengths[instance] = delta_time;
}

// Copies the instance's clock and DeltaTime to the other Engine values that programs read.
static inline void mote_batch_publish_clock(MoteBatch *batch, uint32_t instance) {
    MoteClockColumns columns = mote_batch_clock_columns(batch);
    mote_publish_clock(columns, instance, batch->states[instance].clock, columns.delta_times[instance]);
}

// Updates the Engine values that count particles and emitters. They are not saved, so a render program needs this too.
void mote_batch_publish_counts(MoteBatch *batch, uint32_t instance);

// Marks an emitter's neighbour tables as stale. Call it when its particles have moved, been born or died.
static inline void mote_invalidate_neighbors(const MoteStore *store, uint32_t instance) {
    assert(mote_store_is_emitter(store));
    store->states[instance].emitter.changes++;
}

#endif
