// The instances of one batch that are taking a step together, and how one leaves the step when it faults.
//
// No part of a step returns a failure. Whatever goes wrong faults the instances that it concerns, and the others go on.
// A fault only marks an instance, so that loops over instances and ranges stay valid; mote_step_prune removes the
// marked instances between runs.
//
// A step may begin in a job, where the heap is closed (see step/world_step.c). It then pauses at the first thing that
// needs memory, or that batches share. A function that can pause returns false if it has, and goes on from that point
// when it is called again. A step on a device also pauses where it would wait, if it `yields`. Pausing changes no
// result and no request for memory.
#ifndef MOTE_RUNTIME_STEP_STEP_H
#define MOTE_RUNTIME_STEP_STEP_H

#include "runtime/step/dispatch.h"
#include "runtime/step/progress.h"
#include "runtime/world/world.h"

// The errors of one thread in a step of the world.
typedef struct MoteStepErrors {
    MoteError last;  // The error of the last call that failed.
    MoteError *host; // Receives the first error that is not a limit. It may be NULL.
    bool failed;     // An error that is not a limit has occurred.
} MoteStepErrors;

typedef struct MoteStep {
    MoteWorld *world;
    MoteBatch *batch;
    MoteStepErrors *errors;
    float seconds;              // The seconds of the step of the world.
    bool is_advance;            // It is no step of the world, so joints and colliders stand still.
    bool has_begun;             // The instances that take a step have been chosen.
    bool is_complete;           // All of their steps have been taken.
    bool uses_jobs;             // It begins in a job, if the world has enough work for jobs.
    bool yields;                // It lets other batches submit their work before it waits for a device.
    bool is_ahead;              // It is a copy that only records what a device is to do (see step/run_ahead.h).
    MoteRange *active;          // The instances that take the step, by rising index, as ranges for `run_on_host`.
    uint32_t count;             // The number of active instances.
    bool has_first_steps;       // At least one active instance is in its first step.
    bool needs_pruning;         // At least one active instance has faulted.
    bool has_faulted_instances; // At least one instance of the batch was pruned in this step of the world.
    bool has_newborns;          // The current emitter may have newborns, so its store's `old_counts` are set.
    MoteStepCost cost;

    uint32_t part; // The next part of the current round (see step/rounds.c).
    MoteRun run;
    MoteSpawner spawner;
    MoteSimulationProgress simulation;
} MoteStep;

// If this holds, a call that has failed wanted memory, and the step must pause instead of faulting anything.
static inline bool mote_step_is_in_job(const MoteStep *step) { return step->world->context.heap.is_closed; }

// Returns the index of active instance i. When all instances are active, that is i, and no load is needed.
static inline uint32_t mote_step_instance(const MoteStep *step, uint32_t i) {
    assert(i < step->count);
    return step->count == step->batch->count ? i : step->active[i].instance;
}

// Marks an instance as faulted. It stays active, with its rows, until the next mote_step_prune.
void mote_step_fault(MoteStep *step, uint32_t instance, const MoteStage *stage, MoteFaultCause cause);
// Faults an instance because of `errors->last`, which also goes to the host unless it is a limit.
void mote_step_fault_on_error(MoteStep *step, uint32_t instance, const MoteStage *stage);
// Calls mote_step_fault_on_error for every instance of the dispatch.
void mote_step_fault_all_on_error(MoteStep *step, const MoteDispatch *dispatch);
// Clears and stops the instances that have faulted or lost rows, and removes them from `active`.
void mote_step_prune(MoteStep *step);
// Lets the back end generate code for the programs that have become hot. A public call that steps ends with this.
static inline void mote_step_generate_code(const MoteWorld *world) {
    MoteBackend *backend = world->context.backend->host;
    if (backend->functions->extensions.generate_code) {
        backend->functions->extensions.generate_code(backend);
    }
}
// Gives back the memory that faulted instances had, so that other effects can use it. It can pause.
bool mote_step_trim_after_faults(MoteStep *step);

#endif
