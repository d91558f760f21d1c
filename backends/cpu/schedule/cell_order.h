// Cell order: how a stage runs if its particles search their own emitter for neighbours.
//
// The particles run in the order of the neighbour table, which is cell by cell. The lanes of a block then read the same
// rows, and find about equally many neighbours. The columns are in birth order, though, so every word would be a cache
// miss. Each particle's inputs are therefore gathered into a record first, and the records are in cell order. Results
// go to a second set of records, which is scattered back to the columns afterwards.
//
// A loop works on the lanes up to the last one that is still in it. So within a block, the particles that made the most
// loop passes in the last run get the first lanes.
#ifndef MOTE_BACKENDS_CPU_SCHEDULE_CELL_ORDER_H
#define MOTE_BACKENDS_CPU_SCHEDULE_CELL_ORDER_H

#include "backends/cpu/schedule/scheduler.h"

// Chooses the fields of the records. Returns false if no range of the dispatch is to run in cell order.
bool mote_cell_order_plan(MoteCellOrder *order, const MoteDispatch *dispatch, const MoteStageData *data,
                          uint32_t min_rows);
// Allocates the records and the pass counts. Returns false if there is no memory.
bool mote_cell_order_reserve(MoteCellOrder *order, MoteCpu *cpu, const MoteDispatch *dispatch,
                             const MoteStageData *data);

// Does one of `parts` equal parts of a copy: from the columns to the `before` records if `gathers`, and otherwise from
// the `after` records to the columns.
void mote_cell_order_copy(const MoteCellOrder *order, const MoteSimdKernels *kernels, const MoteDispatch *dispatch,
                          const MoteStageData *data, uint32_t part, uint32_t parts, bool gathers);

// Gives each element of a block its lane, by filling in `rows`, `record_rows` and `lane_order`.
void mote_cell_order_assign_lanes(const MoteCellOrder *order, MoteLaneBlock *block);
// Saves the number of loop passes that each lane made, for the next run.
void mote_cell_order_save_passes(const MoteCellOrder *order, const MoteLaneBlock *block, const uint32_t *passes);

#endif
