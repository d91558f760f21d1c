// Walks the runs of births that have parents, and finds the newest births of a queue.
//
// A run can ask for 2^31 births, so nothing here visits births one by one. It uses binary search instead.
#include "runtime/step/birth_queue.h"

bool mote_birth_queue_next_with_parent(MoteBirthQueue *queue, MoteBirths *run, MoteBirthSource *source) {
    const MoteBatch *batch = queue->batch;
    const MoteEmitter *emitter = &batch->effect->emitters[queue->store->table->emitter];
    while (queue->records.count == 0 && queue->listeners_left > 0) {
        MoteListener on = emitter->listeners[emitter->listener_count - queue->listeners_left--];
        queue->records = mote_records_for(batch, on, queue->instance);
    }
    if (queue->records.count > 0) {
        size_t listener = emitter->listener_count - queue->listeners_left - 1;
        MoteListener on = emitter->listeners[listener];
        *run = mote_burst_at(on.births, 1);
        *source = (MoteBirthSource){mote_fifo_next(&batch->stores[on.table].fifos, &queue->records),
                                    queue->store->emitter.source_slots + listener * emitter->source.slot_count};
        return true;
    }
    if (queue->events.count == 0) {
        return false;
    }
    const uint32_t *event = mote_fifo_next(&queue->store->fifos, &queue->events);
    *run = mote_burst_at(event[MOTE_EVENT_BIRTHS], event[MOTE_EVENT_FLAGS] & MOTE_EVENT_ENDS_STEP ? 1.0f : 0.0f);
    *source = (MoteBirthSource){event + MOTE_EVENT_SOURCE, NULL};
    return true;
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
