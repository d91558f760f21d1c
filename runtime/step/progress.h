// How far the parts of a step have got. A step pauses where a job would need memory, and goes on from here on the
// calling thread (see step/step.h). Each struct is back at its first state when its part is complete.
#ifndef MOTE_RUNTIME_STEP_PROGRESS_H
#define MOTE_RUNTIME_STEP_PROGRESS_H

#include "runtime/storage/batch.h"

// One run of a stage over particles or cells

typedef enum MoteRunState {
    MOTE_RUN_NONE,
    MOTE_RUN_ADMITTED,     // Its work has been charged.
    MOTE_RUN_EXECUTED,     // The back end has run it.
    MOTE_RUN_EVENTS_FOUND, // Its events are listed in MoteWorkScratch.fired, site by site.
} MoteRunState;

typedef struct MoteRun {
    MoteRunState state;
    MoteDispatch dispatch;
    MoteStageData data;

    // The delivery of its events (see step/events.c).
    uint32_t sender_count;
    uint32_t fired_count;
    uint32_t delivered;    // The number of events that have been given to their tables.
    bool has_payloads;     // Some of those wait for their payloads.
    const uint64_t *order; // The low words are the indices of the events in order. NULL if the list is in order.
} MoteRun;

// The births of one emitter (see step/birth_plan.h)

typedef enum MoteSpawnState {
    MOTE_SPAWN_NONE,
    MOTE_SPAWN_TAKING_REQUESTS,   // `next` is a position among the active instances.
    MOTE_SPAWN_FINDING_VACANCIES, // Each later wave begins here.
    MOTE_SPAWN_PLANNING_FULL,     // `next` is an index into MoteWorkScratch.full.
    MOTE_SPAWN_PLANNED,
    MOTE_SPAWN_PLACING,   // The survivors of `replace_oldest` have been moved.
    MOTE_SPAWN_REPACKING, // `next` is the first growth for which the pool had no free rows.
    MOTE_SPAWN_GROWN,
    MOTE_SPAWN_RUNNING,
} MoteSpawnState;

// One instance's births in one wave.
typedef struct MoteBirthPlan {
    uint32_t instance;
    uint32_t first_run;
    uint32_t newborn;
    uint32_t evicted; // The number of its oldest particles that are removed first.
    uint32_t earlier; // Its births in earlier waves.
} MoteBirthPlan;

typedef struct MoteSpawner {
    MoteSpawnState state;
    uint32_t next;
    struct MoteStep *step;
    MoteInstanceScratch *scratch;
    MoteWorkScratch *work;
    const MoteEmitter *emitter;
    const MoteStage *stage;
    MoteStore *store;
    uint32_t wave;
    uint32_t full_count;   // The number of entries of MoteWorkScratch.full, whose births are not all decided.
    bool has_surplus;      // Some instance has more rows than the capacity.
    bool awaits_lifetimes; // It has paused, so that other batches can share its wait for a device.
    bool has_open_plan;    // The planning of a full instance has paused, and `open_plan` is what it had granted.
    MoteBirthPlan open_plan;

    struct {
        uint32_t ranges;
        uint32_t runs;
        uint32_t parents;
        uint32_t growths;
        uint32_t shifts; // The moves that shift survivors down after `replace_oldest` has removed particles.
    } counts;            // The entries of the scratch arrays that this wave uses.
} MoteSpawner;

// The simulation stages of one emitter

typedef struct MoteSimulationProgress {
    uint32_t first;    // The first stage of the current `repeat`, or a stage that is in none.
    uint32_t pass;     // The pass of that `repeat`.
    uint32_t position; // The current stage's position in it.
    uint32_t iteration;
    uint32_t range_count; // The ranges of the last iteration.
    MotePingPong ping_pong;
} MoteSimulationProgress;

#endif
