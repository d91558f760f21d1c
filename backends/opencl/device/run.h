// One run of a stage while it is recorded, which run.c shares with what follows the stage's own kernel.
#ifndef MOTE_BACKENDS_OPENCL_DEVICE_RUN_H
#define MOTE_BACKENDS_OPENCL_DEVICE_RUN_H

#include "backends/opencl/device/opencl.h"

typedef struct MoteClRun {
    MoteClList *list;
    const MoteDispatch *dispatch;
    const MoteStageData *data;
    const MoteListedRun *listed;
    MoteClStageKernel *kernel;
    uint64_t launch_work;
    bool spawns;             // The stage is particle_spawn, so only newborns run.
    MoteClSegments segments; // The StageSegments. A tile has a row for each work-item of a group.
    uint32_t chunk_ranks;    // If the stage kills, the first of a result for each chunk.
} MoteClRun;

// stage_plan.c

// Returns the columns of one of the kernel's bindings.
MoteColumns mote_cl_bound_columns(const MoteClRun *run, uint32_t binding);
// Returns the number of words that the columns take in the overflow buffer (see MOTE_CL_MAX_OWN_BUFFERS).
static inline uint64_t mote_cl_overflow_words(MoteColumns columns) {
    return columns.buffer ? columns.count * columns.stride : 0;
}
// Writes the run's segments to the plan, and then its StageArguments, whose offset it returns.
uint32_t mote_cl_plan_stage(MoteClRun *run);
// Writes the rows that run as plain segments, with other tiles.
MoteClSegments mote_cl_plan_rows(const MoteClRun *run, uint32_t tile_rows);

// compaction.c

static inline MoteClBuffer mote_cl_alive_flags(const MoteClRun *run) {
    return mote_cl_scratch(MOTE_CL_SCRATCH_ALIVE, run->segments.items / sizeof(uint32_t));
}
static inline MoteClBuffer mote_cl_strip_ranks(const MoteClRun *run) {
    return mote_cl_scratch(MOTE_CL_SCRATCH_STRIPS, run->segments.items / STRIP_ROWS);
}

// Ranks the survivors by their flags, and counts them.
void mote_cl_record_ranking(const MoteClRun *run);
// Moves the ranked survivors of a stage that has run in place: to MoteListedRun.survivors, or newborns to the front of
// their own rows.
void mote_cl_record_compaction(const MoteClRun *run);

// events.c

// Makes the event lists of a stage that has run.
void mote_cl_record_events(const MoteClRun *run);
// This is `count_births` of MoteListFunctions.
void mote_cl_record_birth_count(MoteCommandList *base, const MoteDispatch *dispatch, const MoteListedRun *run);

#endif
