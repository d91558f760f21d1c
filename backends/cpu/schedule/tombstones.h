// Lazy deletion: a long range keeps its killed elements in place for a few steps, as tombstones.
//
// Blocks mask the tombstones out. When they grow too dense, or births are about to need their rows, a sweep compacts
// the range. A sweep is spread over several runs, so that no step is much slower than the others: each run compacts the
// next part, and leaves that part's tombstones side by side at its end, where the next part begins.
//
// While a dispatch runs, the `count` and `old_count` of its ranges include their tombstones. vm/backend_extensions.h
// has the contract with the runtime, and kernels/pack_task.h has the data.
#ifndef MOTE_BACKENDS_CPU_SCHEDULE_TOMBSTONES_H
#define MOTE_BACKENDS_CPU_SCHEDULE_TOMBSTONES_H

#include "backends/cpu/kernels/pack_task.h"
#include "backends/cpu/schedule/scheduler.h"

// Opens the compaction states of a dispatch, and sets `*tombstones` to NULL if there are none. Returns false if there
// is no memory.
bool mote_tombstones_begin(MoteCpu *cpu, const MoteDispatch *dispatch, const MoteStageData *data,
                           MoteTombstones **tombstones);

// Returns the number of lane groups that the sweep compacts after this run, from `swept_groups` on.
static inline uint32_t mote_groups_to_sweep(const MoteCompactionState *state) {
    return state->sweeps_left > 0 ? (mote_groups_for(state->rows) - state->swept_groups) / state->sweeps_left : 0;
}
// Records that those groups have been compacted, which left `removed` tombstones at their end.
void mote_tombstones_advance_sweep(MoteTombstones *tombstones, MoteCompactionState *state, uint32_t removed);
// Ends the run of a range that keeps its tombstones, and sets its `count`. Unless the run `has_killed`, its flags are
// as they were.
void mote_tombstones_keep(const MoteCpu *cpu, MoteTombstones *tombstones, MoteCompactionState *state, MoteRange *range,
                          bool has_killed);
// Clears the flags and the state of a range, without moving any row.
void mote_tombstones_clear(MoteTombstones *tombstones, MoteCompactionState *state);

// These are the MoteBackendExtensions of the same names.
void mote_cpu_compact(MoteBackend *backend, MoteTombstones *tombstones);
void mote_cpu_destroy_tombstones(MoteBackend *backend, MoteTombstones *tombstones);

#endif
