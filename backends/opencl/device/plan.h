// One run of a stage, and the launch plan that tells its kernel which rows to run. kernels/layout.h describes the plan,
// and kernels/stage.cl reads it.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_PLAN_H
#define MOTE_BACKENDS_OPENCL_DEVICE_PLAN_H

#include "backends/opencl/device/opencl.h"

typedef struct MoteClRun {
    MoteClBackend *opencl;
    const MoteDispatch *dispatch;
    const MoteStageData *data;
    const MoteClStageKernel *kernel;
    bool spawns;       // The stage is particle_spawn, so only newborns run.
    size_t group_size; // The work-items in a group, which is also the most elements in a tile.
    size_t tile_count;
    uint64_t row_end; // One past the last row that runs.
} MoteClRun;

// Chooses the group size of a run, and counts its tiles.
MoteClRun mote_cl_run_init(MoteClBackend *opencl, const MoteDispatch *dispatch, const MoteStageData *data);

// Returns the number of rows at the start of a range that do not run.
static inline uint32_t mote_cl_skipped_rows(const MoteClRun *run, const MoteRange *range) {
    return run->spawns ? range->old_count : 0;
}

// Returns the columns of one of the kernel's bindings.
MoteColumns mote_cl_bound_columns(const MoteClRun *run, uint32_t binding);

// Returns the number of words that the columns take in the overflow buffer (see MOTE_CL_MAX_OWN_BUFFERS).
static inline uint64_t mote_cl_overflow_words(MoteColumns columns) {
    return columns.buffer ? columns.count * columns.stride : 0;
}

// Writes the launch plan of a run to MOTE_CL_SCRATCH_PLAN.
bool mote_cl_upload_plan(const MoteClRun *run, MoteError *error);
// Writes a launch plan of one tile with no elements.
bool mote_cl_upload_empty_plan(MoteClQueue *queue, const MoteStage *stage, uint32_t binding_count, MoteError *error);

#endif
