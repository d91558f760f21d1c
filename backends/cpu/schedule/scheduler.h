// The state of the back end, and the operations that divide work into tasks and blocks.
#ifndef MOTE_BACKENDS_CPU_SCHEDULE_SCHEDULER_H
#define MOTE_BACKENDS_CPU_SCHEDULE_SCHEDULER_H

#include "backends/cpu/native/tiers.h"
#include "backends/cpu/schedule/threads.h"
#include "backends/cpu/schedule/tuning.h"

// A position among the elements of a dispatch.
typedef struct MoteTaskBoundary {
    uint32_t range;
    uint32_t index;
} MoteTaskBoundary;

typedef struct MoteCpu {
    MoteHostBackend host;
    const MoteSimdKernels *kernels;
    MoteCpuTuning tuning;
    uint32_t thread_count;
    MoteJobs jobs;
    MoteThreads *threads;          // NULL if there is only one thread, or the host has its own job system.
    MoteMachine *machines;         // One for each thread.
    struct MoteCpuWorker *workers; // One for each thread, or NULL if there is only one.
    MoteInternTable code;          // The instructions of all plans but the native ones.
    MoteTiers *tiers;              // NULL in a worker.
    // The last pass over more rows than the caches hold went forwards. The next then goes backwards, if it can.
    bool has_ended_at_last_row;

    // The rest is scratch memory.
    MoteTaskBoundary *boundaries;  // The start of each task of a dispatch, and then the end of the last.
    uint16_t *killed_rows;         // See MoteCpuTask. It is all clear between dispatches.
    uint32_t *gathered;            // The words of the gathered records.
    const uint32_t **tile_columns; // The `columns` of each MotePackTask.
    uint32_t *tile_scratch;        // The `scratch` and `staging` of each MotePackTask.
    unsigned char *unordered;      // Packed records that are not yet in draw order.
} MoteCpu;

struct MotePrepared {
    MoteArena arena;
    MoteCpuPlan (*plans)[MOTE_IR_VARIANT_COUNT]; // The plans of each stage.
    uint8_t **passes;                            // The MoteCellOrder.passes of each stage, or NULL.
    uint32_t stage_count;
    MoteTieredEffect tiered;
};

static inline MoteTieredProgram *mote_cpu_program(const MoteDispatch *dispatch, uint32_t kind) {
    return &dispatch->prepared->tiered.programs[dispatch->stage->index][kind];
}

// Returns the native plan of that kind, or NULL. A profile needs the interpreter, which can time each instruction.
static inline const MoteCpuPlan *mote_cpu_native_plan(const MoteDispatch *dispatch, uint32_t kind) {
    const MoteNativePlan *native = mote_cpu_program(dispatch, kind)->native;
    return native && !dispatch->profile ? &native->plan : NULL;
}

static inline const MoteCpuPlan *mote_cpu_choose_plan(const MoteDispatch *dispatch, MoteIrVariant variant) {
    const MoteCpuPlan *native = mote_cpu_native_plan(dispatch, variant);
    return native ? native : &dispatch->prepared->plans[dispatch->stage->index][variant];
}

// Returns how many threads `work` is worth, from 1 to the number that the back end has.
static inline uint32_t mote_cpu_threads_for(const MoteCpu *cpu, uint64_t work, uint32_t work_per_thread) {
    uint64_t worth = work > work_per_thread ? work / work_per_thread : 1;
    return worth < cpu->thread_count ? (uint32_t)worth : cpu->thread_count;
}

// Returns one thread's machine, made ready for a dispatch.
static inline MoteMachine *mote_cpu_begin_machine(const MoteCpu *cpu, uint32_t index, const MoteDispatch *dispatch) {
    assert(index < cpu->thread_count && dispatch->range_count > 0);
    MoteMachine *machine = &cpu->machines[index];
    machine->dispatch = dispatch;
    machine->plan = NULL;
    machine->cell_order = NULL;
    machine->prefetches = false;
    machine->passes.check_interval = cpu->tuning.loop_check_interval;
    return machine;
}

// These are the MoteBackendFunctions of the same names.
bool mote_cpu_run(MoteBackend *backend, const MoteDispatch *dispatch, const MoteStageData *data, MoteError *error);
bool mote_cpu_build_neighbors(MoteBackend *backend, MoteColumns table, MoteColumns positions,
                              const MoteTable *neighbors, const MoteRange *ranges, uint32_t range_count,
                              MoteError *error);
bool mote_cpu_arrange(MoteBackend *backend, const MotePacking *packing, MoteError *error);
bool mote_cpu_pack(MoteBackend *backend, const MotePacking *packing, MoteError *error);
bool mote_cpu_run_on_host(MoteBackend *backend, const MoteDispatch *dispatch, const MoteSpawnSink *sink,
                          MoteError *error);

#endif
