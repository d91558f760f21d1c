// The scratch memory of one batch. Batches share none, so that they can take their steps on different threads.
#ifndef MOTE_RUNTIME_STORAGE_SCRATCH_H
#define MOTE_RUNTIME_STORAGE_SCRATCH_H

#include "runtime/storage/pool_resize.h"

// Scratch arrays with an entry for each instance. mote_batch_reserve grows them.
typedef struct MoteInstanceScratch {
    MoteRange *active;     // The instances that are taking a step.
    MoteRange *ranges;     // The ranges of the current dispatch.
    MoteRange *aux_ranges; // The ranges of the work around that dispatch: neighbours, events and scatter sums.
    MoteGrowth *growths;
    uint64_t *work_left; // By instance index, the budget of work. See step/work.h.
    MoteMove *moves; // This array has one extra entry, because a repack lists capacities one entry ahead of its moves.
} MoteInstanceScratch;

// Estimates of the time that a batch's step takes, in additions of one element. They only guide scheduling.
typedef struct MoteStepCost {
    uint64_t total;
    uint64_t element_work; // The work of all elements, apart from their loops.
    uint64_t loop_work;    // The work of those loops, if their passes are counted.
    uint32_t runs;         // The runs over elements.
    uint64_t largest_run;  // The part that the back end could divide among its threads in the largest dispatch.
} MoteStepCost;

// Scratch memory that grows with the work of a step. mote_world_trim releases it.
typedef struct MoteWorkScratch {
    MoteBirths *births;
    struct MoteBirthSource *parents; // The Source values of runs of births (see step/birth_queue.h).
    size_t births_capacity;          // The capacity of both `births` and `parents`.
    struct MoteFullInstance *full;   // The instances whose births exceed their unused capacity (see step/vacancies.h).
    uint64_t *vacancies;             // The room that their particles leave when they expire.
    uint64_t *keys;                  // Scratch for sorting.
    struct MoteFiredEvent *fired;    // The events of the current dispatch (see step/events.c).
    uint32_t *words;                 // The host's side of columns that go to or come from the back end.
    MoteBuffer *transfer;            // The back end's buffer for the columns that go through `words`.
    uint64_t transfer_words;
    unsigned char
        *undo; // What a job needs to take back an emitter_update. It is not counted (see step/spawn_requests.c).
    MoteStepCost last_cost;
} MoteWorkScratch;

// Makes `transfer` and `words` large enough for that many columns and rows, and sets `view` to the columns in
// `transfer`.
bool mote_scratch_reserve_transfer(MoteWorkScratch *work, MoteHeap *heap, MoteBackend *backend, uint32_t columns,
                                   uint32_t rows, MoteColumns *view, MoteError *error);
void mote_scratch_release_work(MoteWorkScratch *work, MoteHeap *heap, MoteBackend *backend);

#endif
