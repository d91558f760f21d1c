// The SIMD interpreter as a back end.
#ifndef MOTE_BACKENDS_CPU_CPU_H
#define MOTE_BACKENDS_CPU_CPU_H

#include "backends/cpu/machine.h"
#include "backends/cpu/threads.h"

typedef struct MoteCpu {
    MoteHostBackend host;
    const MoteKernels *kernels;
    uint32_t thread_count;
    MoteJobs jobs;
    MoteThreads *threads;  // If they are its own.
    MoteMachine *machines; // One for each thread.
    struct MoteCut *cuts;  // Between the tasks of a dispatch.
    uint16_t *dead_rows;   // See MoteTask. All clear between dispatches.
    uint32_t *cards;       // Of a roster.

    const uint32_t **tile_columns; // See MotePackTask.
    uint32_t *tile_homes;
    unsigned char *unordered; // Records that are not yet in the order of drawing.
} MoteCpu;

struct MotePrepared {
    MoteArena arena;
    MotePlan (*plans)[MOTE_PLAN_KINDS]; // By stage. One that runs on the host has only that kind.
    uint8_t **passes;                   // By stage: what its roster keeps from run to run, or NULL.
    uint32_t stage_count;
};

enum { MOTE_TASKS_PER_THREAD = 8 }; // So that a thread that starts late, or runs slowly, holds nobody up.

// These are the MoteBackendFunctions of the same names.
bool mote_cpu_run(MoteBackend *backend, const MoteDispatch *dispatch, const MoteStageData *data, MoteError *error);
bool mote_cpu_build_neighbors(MoteBackend *backend, MoteColumns table, MoteColumns positions, float cell_size,
                              const MoteRange *ranges, uint32_t range_count, MoteError *error);
bool mote_cpu_arrange(MoteBackend *backend, const MotePacking *packing, MoteError *error);
bool mote_cpu_pack(MoteBackend *backend, const MotePacking *packing, MoteError *error);
bool mote_cpu_run_on_host(MoteBackend *backend, const MoteDispatch *dispatch, const MoteSpawnSink *sink,
                          MoteError *error);

#endif
