// The room that a full emitter has for births, at each moment of a step.
//
// A particle whose lifetime ends in the step leaves a vacancy at that moment, which one birth at the same moment or a
// later one can take. Each birth takes the latest vacancy that it can, and unused capacity last. That leaves the most
// for the births after it in the queue, which may be earlier in time.
#ifndef MOTE_RUNTIME_STEP_VACANCIES_H
#define MOTE_RUNTIME_STEP_VACANCIES_H

#include "runtime/step/birth_queue.h"

typedef struct MoteVacancies {
    uint32_t spare;         // The unused capacity, which is there at any moment.
    uint32_t examined_rows; // The number of the instance's rows whose lifetimes have been read.
    bool has_short_lives;   // One of them that expires is newborn, or lives for less than a step.

    // The vacancies are `count` entries of MoteWorkScratch.vacancies, in the order of time.
    size_t start;
    uint32_t count;
    uint32_t earliest;    // All entries before this one have been taken.
    uint32_t last_result; // What mote_vacancies_until last returned.

    uint32_t first_row; // The first row in which the last mote_find_vacancies found one, or MOTE_NONE.
} MoteVacancies;

// An instance that asks an emitter for more births than its unused capacity.
typedef struct MoteFullInstance {
    MoteBirthQueue all;  // All of its births. The FIFO items of this queue are its to free.
    MoteBirthQueue rest; // The runs that are not decided yet.
    uint64_t asked;      // The number of all its births.
    uint64_t run_count;  // The number of runs in `all`.
    uint32_t decided;    // The births of the first run of `rest` that are decided already.
    uint32_t granted;    // The births that it has had in this step.
    bool waits;          // It needs another wave.
    MoteVacancies vacancies;
    MoteVacancies found; // What `vacancies` becomes if the mote_find_vacancies that is running succeeds.
} MoteFullInstance;

// On a device this must come before mote_find_vacancies. It queues the reading of the lifetimes, so that other batches
// can queue their work before the wait.
bool mote_request_lifetimes(MoteBatch *batch, const MoteStore *store, const MoteFullInstance *instances, uint32_t count,
                            bool are_newborn, MoteError *error);
// Reads the lifetimes of the rows that each instance has not examined yet, and adds their vacancies to those that are
// left. The rows are either all newborn or all older. It overwrites the scratch's `moves`, `keys` and `words`. On
// failure it can be called again.
bool mote_find_vacancies(MoteBatch *batch, const MoteStore *store, MoteFullInstance *instances, uint32_t count,
                         bool are_newborn, MoteError *error);

// Takes room for a birth at the moment, and returns whether there was any.
bool mote_take_vacancy(const MoteWorkScratch *work, MoteVacancies *vacancies, uint32_t moment);
// Returns the moment of the earliest vacancy that is left, or UINT32_MAX.
uint32_t mote_earliest_vacancy(const MoteWorkScratch *work, MoteVacancies *vacancies);
// Returns the number of vacancies, taken or not, that come no later than the moment.
uint32_t mote_vacancies_until(const MoteWorkScratch *work, MoteVacancies *vacancies, uint32_t moment);

#endif
