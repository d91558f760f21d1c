// Finds the records that give births, and divides the births of a run or a queue by time.
//
// A run can ask for 2^31 births, so nothing here visits births one by one. It uses binary search instead.
#include "runtime/step/birth_queue.h"

MoteFifo mote_records_for(const MoteBatch *batch, MoteListener on, uint32_t instance) {
    bool ignores_records =
        on.births == 0 || mote_batch_column(batch, MOTE_ENGINE_STOPPED)[instance] || batch->states[instance].warming_up;
    return ignores_records ? (MoteFifo){0} : batch->stores[on.table].states[instance].pending;
}

uint32_t mote_births_before(MoteBirths run, uint32_t moment) {
    uint32_t low = mote_birth_moment(run, run.asked - 1) < moment ? run.asked : 0;
    uint32_t high = mote_birth_moment(run, 0) < moment ? run.asked : 0;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (mote_birth_moment(run, middle) < moment) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

// How a moment divides the births of a queue.
typedef struct Division {
    uint64_t later;        // The number of births at the moment or after it.
    uint32_t first_later;  // The earliest of their moments.
    uint32_t last_earlier; // The latest moment of the other births, or 0 if there are none.
} Division;

static Division divide_at(MoteBirthQueue queue, uint32_t moment) {
    Division division = {.first_later = bits_of(1.0f)};
    MoteBirths run;
    for (MoteBirthSource source; mote_birth_queue_next(&queue, &run, &source);) {
        uint32_t earlier = mote_births_before(run, moment);
        division.later += run.asked - earlier;
        if (earlier < run.asked) {
            division.first_later = mote_min(division.first_later, mote_birth_moment(run, earlier));
        }
        if (earlier > 0) {
            division.last_earlier = mote_max(division.last_earlier, mote_birth_moment(run, earlier - 1));
        }
    }
    return division;
}

// This searches for the latest moment that has at least `count` births from it on. The bounds move to moments of actual
// births, so a flood of events, which has at most two, takes few passes.
MoteBirthCut mote_cut_to_newest(const MoteBirthQueue *queue, uint32_t count) {
    uint32_t low = 0;
    uint32_t high = bits_of(1.0f);
    while (low < high) {
        Division division = divide_at(*queue, high - (high - low) / 2);
        if (division.later >= count) {
            low = division.first_later;
        } else {
            high = division.last_earlier;
        }
    }
    uint64_t later = divide_at(*queue, low).later;
    return (MoteBirthCut){low, later - mote_min64(later, count)};
}

uint32_t mote_apply_cut(MoteBirthCut *cut, MoteBirths run) {
    uint32_t earlier = mote_births_before(run, cut->moment);
    uint32_t ties = (uint32_t)mote_min64(cut->ties, mote_births_before(run, cut->moment + 1) - earlier);
    cut->ties -= ties;
    return earlier + ties;
}
