// The parts of a step. Each works on all lanes of a group that are taking it.
//
// None of them fails: whatever goes wrong faults the lanes that it concerns, and the others go on.
#ifndef MOTE_RUNTIME_STEP_STEP_H
#define MOTE_RUNTIME_STEP_STEP_H

#include "runtime/step/dispatch.h"

typedef struct MoteStep {
    MoteGroup *group;
    MoteRange *lanes; // Those that are taking it, each as a range for programs that run on the host.
    uint32_t lane_count;
    bool has_firsts; // It is the first step of some,
    bool has_faults; // and some have faulted since they were last pruned,
    bool has_wrecks; // or at all.

    MoteError error;    // Of the last call that failed.
    MoteError *failure; // The host's, for the first error that is no limit.
    bool failed;
} MoteStep;

// The lane of `lanes[i]`. They are in order, so when all take the step there is no need to look.
static inline uint32_t mote_step_lane(const MoteStep *step, uint32_t i) {
    return step->lane_count == step->group->lane_count ? i : step->lanes[i].instance;
}

// Faults (faults.c)

// Marks a lane. It stays in the step, with its rows, until the next mote_step_prune.
void mote_step_fault(MoteStep *step, uint32_t lane, const MoteStage *stage, MoteCause cause);
// The same because of `step->error`, which is also kept for the host unless it is a limit.
void mote_step_fail(MoteStep *step, uint32_t lane, const MoteStage *stage);
void mote_step_fail_all(MoteStep *step, const MoteDispatch *dispatch);
// Empties and stops the lanes that have faulted, and takes them out of the step.
void mote_step_prune(MoteStep *step);
// Gives back the memory that faulted lanes had taken, so that other effects can have it.
void mote_step_clear_wrecks(MoteStep *step);
void mote_describe_fault(const MoteGroup *group, uint32_t lane, MoteError *reason);

// Stages (stages.c)

// Runs a system or emitter stage, with a `sink` for its spawn requests or NULL.
void mote_step_run_on_host(MoteStep *step, const MoteDispatch *dispatch, const MoteSpawnSink *sink);
// Runs a stage over particles or cells once, with all that follows from it: deaths, events and scatters.
void mote_step_run(MoteStep *step, const MoteDispatch *dispatch, const MoteStageData *data);
void mote_step_update_particles(MoteStep *step, uint32_t emitter);
void mote_step_simulate(MoteStep *step, uint32_t emitter);

// Births (asks.c, births.c)

void mote_step_update_emitter(MoteStep *step, uint32_t emitter);
void mote_step_give_births(MoteStep *step, uint32_t emitter);

// Events (events.c)

// Takes the events of a dispatch that has run out of its outbox. Its rows must still have the counts from before.
bool mote_step_post_events(MoteStep *step, const MoteDispatch *dispatch, MoteColumns outbox);

#endif
