// What all batches of a world share: its memory, its back end, its shared assets and the host's limits.
#ifndef MOTE_RUNTIME_STORAGE_CONTEXT_H
#define MOTE_RUNTIME_STORAGE_CONTEXT_H

#include "runtime/storage/heap.h"
#include "runtime/storage/library.h"

typedef struct MoteContext {
    MoteHeap heap;
    MoteBackend *backend;
    MoteAssetLibrary library;
    bool profiling;
    uint64_t profile_epoch;   // The number of times that profiling has been switched on.
    uint64_t loop_pass_limit; // The loop passes that one instance may make in one step, or UINT64_MAX.
    uint64_t work_limit;      // The work that one instance may do in one step, or 0.
    bool counts_work;         // A budget needs the work of each step, even if there is no limit.
    uint32_t interpolation;   // A MoteInterpolation.
    uint64_t world_steps;     // The number of times that the world has stepped. It is no part of the state.
} MoteContext;

#endif
