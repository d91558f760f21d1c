// What a batch on a device keeps for running ahead of the host (see step/run_ahead.h). None of it is part of the state
// or counts toward the memory limit, so an instance meets that limit in the same step as on the processor.
#ifndef MOTE_RUNTIME_STORAGE_RUN_AHEAD_H
#define MOTE_RUNTIME_STORAGE_RUN_AHEAD_H

#include "runtime/storage/staging.h"
#include "vm/command_list.h"

// A run in the command list. A stage runs at most once with each pass and iteration.
typedef struct MoteRecordedRun {
    const MoteStage *stage;
    uint32_t pass;
    uint32_t iteration;
    uint32_t part; // The part of the round that it belongs to.
    MoteListedRun listed;
} MoteRecordedRun;

typedef struct MoteAheadEmitter {
    // A stage that kills writes its survivors to `twin`, which then changes places with the pool's buffer.
    MoteScratchBuffer twin;
    // If births may outgrow a span, the rows are spread out in the first of these, which has spare rows for each
    // instance, until the list has been replayed. The second is then the twin.
    MoteScratchBuffer spread[2];
    uint32_t event_births; // The most births that the events of a step have lately asked of one instance.

    // The remaining members describe the current list.
    bool is_entered; // Its births have been recorded, so `saved` is in use.
    bool is_spread;
    bool is_swapped; // Its twin has changed places an odd number of times.
    uint32_t spread_stride;
    // These are the pool's own while the rows are spread, and the list is being recorded.
    MoteBuffer *home_buffer;
    uint32_t home_stride;
    // For each position: the first row and the count from before the list, and the first row in `spread`.
    struct MoteAheadPlace {
        uint32_t start;
        uint32_t rows;
        uint32_t spread_start;
    } * saved;
    uint32_t *counts; // The memory of its entry in MoteCommandList.counts.
} MoteAheadEmitter;

typedef enum MoteAheadState {
    MOTE_AHEAD_IDLE,
    MOTE_AHEAD_RECORDING,
    MOTE_AHEAD_SUBMITTED,
    MOTE_AHEAD_REPLAYING
} MoteAheadState;

typedef struct MoteRunAhead {
    MoteCommandList *list;
    MoteAheadState state;
    bool is_single;    // The list has only the step's current run.
    bool has_given_up; // The part that is being recorded cannot run ahead.
    bool has_yielded;  // The step has paused once for this list, so that other batches could submit theirs.
    uint32_t end_part; // The first part of the round that the list does not cover.

    MoteAheadEmitter *emitters;
    uint32_t **counts;    // This is MoteCommandList.counts.
    uint32_t *positions;  // This is MoteCommandList.positions.
    uint64_t *saved_work; // For each position, the budget of work from before the list.
    MoteRecordedRun *runs;
    uint32_t run_count;
    uint32_t next_run; // While the list is replayed, the first run that may be the next.

    // The lifetimes that a full emitter's births depend on (see step/vacancies.h), in columns of `lifetime_rows`.
    MoteStaging lifetimes;
    uint32_t lifetime_rows;

    // Scratch for recording a particle_spawn, and for replaying events.
    MoteListedRun spawn; // What its caller gives the next particle_spawn.
    MoteBirths *births;
    uint32_t *sources;
    uint32_t *feeds;
    MoteKnownBirths *known;
    uint32_t *site_ends;
} MoteRunAhead;

MoteRunAhead *mote_run_ahead_create(const MoteEffect *effect, MoteBackend *device, const MoteAllocator *allocator,
                                    MoteError *error);
// `ahead` may be NULL.
void mote_run_ahead_destroy(MoteRunAhead *ahead, const MoteEffect *effect, MoteBackend *device,
                            const MoteAllocator *allocator);

#endif
