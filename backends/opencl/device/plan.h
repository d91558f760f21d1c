// One run of a stage, and the plan that tells its kernel what to run over. kernels/stage.cl is the other side.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_PLAN_H
#define MOTE_BACKENDS_OPENCL_DEVICE_PLAN_H

#include "backends/opencl/device/opencl.h"

typedef struct MoteRun {
    MoteOpencl *opencl;
    const MoteDispatch *dispatch;
    const MoteStageData *data;
    const MoteStageKernel *kernel;
    bool spawns;
    size_t group_size;
    size_t tile_count;
    uint64_t row_end; // Past the last row that runs.
} MoteRun;

MoteRun mote_run_measure(MoteOpencl *opencl, const MoteDispatch *dispatch, const MoteStageData *data);

// The rows at the start of a range that do not run.
static inline uint32_t mote_run_skipped(const MoteRun *run, const MoteRange *range) {
    return run->spawns ? range->old_count : 0;
}

// The columns of one of the kernel's bindings.
MoteColumns mote_run_columns(const MoteRun *run, uint32_t binding);

// The words that the columns take where they share a kernel's last argument.
static inline uint64_t mote_shared_words(MoteColumns columns) {
    return columns.buffer ? columns.count * columns.stride : 0;
}

bool mote_plan_upload(const MoteRun *run, MoteError *error);
// A plan of one tile with no elements.
bool mote_plan_upload_empty(MoteQueue *queue, const MoteStage *stage, uint32_t binding_count, MoteError *error);

#endif
