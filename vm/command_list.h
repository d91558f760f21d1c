// Command lists: the part of the back-end contract that lets a device take a batch through a step without the host.
//
// Births and deaths decide how many rows later stages have, and waiting for each count would leave a device idle. So
// the runtime records a whole sequence of operations, giving only upper bounds where it cannot know a count. Each
// operation that decides a count leaves it in the list's results, which are words on the device, and later operations
// read it there. The host reads all results back at once, and then does its bookkeeping (see runtime/step/run_ahead.h).
//
// Between `begin` and `submit`, the back end's `copy`, `run`, `resolve_sums` and `build_neighbors` are recorded in the
// list instead of being queued. A device's `run` takes a stage that kills or has events only in that state.
#ifndef MOTE_VM_COMMAND_LIST_H
#define MOTE_VM_COMMAND_LIST_H

#include "vm/backend.h"

#include "opcodes/results.h"

// The first member of a back end's own struct.
typedef struct MoteCommandList {
    // The runtime sets these members after `begin`.

    // For each instance index, the instance's position in the list. A column of results has an entry for each position.
    const uint32_t *positions;
    uint32_t position_count;
    // For each emitter, NULL while its counts in the ranges and in the instance words are exact. Otherwise those are
    // upper bounds, and this has the count operand (see opcodes/results.h) for each position.
    uint32_t *const *counts;
    uint32_t accounts; // A column of ACCOUNT_WORDS. It is needed only if a run can fault.

    // The back end keeps these members.

    MoteAllocator allocator;
    uint32_t *results; // Their first values while the list is recorded, and the device's after `finish`.
    uint32_t result_count;
    uint32_t received_count; // After `finish`, the number of results with the events that follow them.
    bool lacks_memory;       // Recording has failed, which `submit` reports.
    uint32_t stopped_at;     // After `finish`, the number of the run whose births passed their bounds, or 0.
} MoteCommandList;

// The births of one instance that the host knows of, in a run to which events in the same list add more.
typedef struct MoteKnownBirths {
    uint32_t count;
    bool drops_excess; // The births past the range's `count` are dropped. Otherwise they stop the list.
} MoteKnownBirths;

// What a `run` in a list is given besides its MoteStageData. A member that names results is the index of their first
// word, and is 0 if the run has no such results.
typedef struct MoteListedRun {
    uint32_t number; // It counts the runs of a list, from 1.
    // A column that receives each range's count after the run, if it kills or has `feeds`. The runtime enters the
    // counts before deaths for a particle_spawn without feeds, and leaves the column zero for any other run.
    uint32_t counts;
    uint32_t usage;  // A column of USAGE_WORDS, if the run can fault.
    uint32_t events; // A column of EVENT_LIST_WORDS for each receiver of the stage.
    // Where a stage other than particle_spawn that kills writes its survivors, in order. They keep their ranges.
    MoteColumns survivors;

    // The remaining members are for particle_spawn.
    const uint32_t *sources; // The Source values that MoteBirths.source refers to, one parent after another.
    uint32_t source_count;
    const uint32_t *feeds; // The columns of earlier runs' `events` whose births follow those in MoteSpawnInputs.
    uint32_t feed_count;
    const MoteKnownBirths *known; // If there are feeds, an entry for each position.
    uint32_t newborns;            // If there are feeds, a column that receives the number of each range's births.
} MoteListedRun;

typedef struct MoteListFunctions {
    MoteCommandList *(*create)(MoteBackend *backend, MoteError *error);
    void (*destroy)(MoteCommandList *list);

    // Empties the list, and begins to record. A list that was submitted must have been finished.
    void (*begin)(MoteCommandList *list);
    // The first returns the number of commands so far, and the second drops those that were recorded since.
    uint32_t (*mark)(const MoteCommandList *list);
    void (*rewind)(MoteCommandList *list, uint32_t mark);
    // Records the counting of a particle_spawn's births, which must precede the run if it has feeds. If any range has
    // more than it may, the list stops there: no later command has an effect.
    void (*count_births)(MoteCommandList *list, const MoteDispatch *dispatch, const MoteListedRun *run);

    // Ends the recording, and queues the commands and the reading of their results.
    bool (*submit)(MoteCommandList *list, MoteError *error);
    // Whether `finish` would have to wait for the device. A wait for any other reason serves all submitted lists.
    bool (*is_pending)(const MoteCommandList *list);
    // Returns when `results` are the device's. It does not wait if the list has none.
    bool (*finish)(MoteCommandList *list, MoteError *error);
} MoteListFunctions;

// Appends `count` results that are zero, and returns the index of the first, which is never 0.
uint32_t mote_list_add_results(MoteCommandList *list, uint64_t count);

// Gives a result its first value.
static inline void mote_list_set_result(MoteCommandList *list, uint32_t index, uint32_t word) {
    if (!list->lacks_memory) {
        list->results[index] = word;
    }
}

// Whether a run can pass a limit as it runs.
static inline bool mote_dispatch_can_fault(const MoteDispatch *dispatch) {
    const MoteUsage *usage = &dispatch->stage->usage;
    return dispatch->work_left ? mote_usage_is_metered(usage) : usage->loops;
}

// Enters an instance's budgets in its account.
void mote_list_open_account(MoteCommandList *list, uint32_t position, uint64_t passes_left, uint64_t work_left);
// Does for one range of a finished run what `run` does on the processor: it lowers the budgets, and sets the fault.
void mote_list_charge_range(const MoteCommandList *list, const MoteListedRun *run, uint32_t position,
                            const MoteDispatch *dispatch, MoteRange *range);

#endif
