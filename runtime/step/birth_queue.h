// The births that one instance asks of an emitter in a step, as a sequence of runs (see MoteBirths).
//
// The order is fixed: the spawn requests, then the host's records for each `on`, and then the `emit` events. It need
// not be the order of time, but within a run the fractions never decrease.
#ifndef MOTE_RUNTIME_STEP_BIRTH_QUEUE_H
#define MOTE_RUNTIME_STEP_BIRTH_QUEUE_H

#include "runtime/storage/batch.h"

// The location of the Source values for one run of births. It is valid until an item is pushed to any FIFO.
typedef struct MoteBirthSource {
    const uint32_t *words; // NULL if the run has no parent.
    const uint32_t *slots; // The listener's part of `source_slots`, or NULL if `words` are in the order of the slots.
} MoteBirthSource;

// A position in the sequence. It owns nothing, so a copy can be advanced separately.
typedef struct MoteBirthQueue {
    const MoteBatch *batch;
    const MoteEmitter *emitter;
    const MoteStore *store;
    uint32_t instance;
    uint32_t listeners_begun; // The number of listeners whose records have been put in `records`.
    MoteFifo requests;
    MoteFifo records;
    MoteFifo events;
} MoteBirthQueue;

// Returns the records that give births to a listener in this step.
MoteFifo mote_records_for(const MoteBatch *batch, MoteListener on, uint32_t instance);

// Returns the start of the sequence that an instance has at present.
static inline MoteBirthQueue mote_birth_queue_of(const MoteBatch *batch, const MoteEmitter *emitter,
                                                 const MoteStore *store, uint32_t instance) {
    const MoteTableState *state = &store->states[instance];
    return (MoteBirthQueue){
        batch, emitter, store, instance, .requests = state->emitter.requests, .events = state->pending};
}

typedef struct MoteBirthCount {
    uint64_t asked; // It includes the requests and events that were counted and not kept.
    uint64_t runs;
} MoteBirthCount;

static inline MoteBirthCount mote_count_births(const MoteBirthQueue *queue) {
    const MoteStore *store = queue->store;
    MoteBirthCount count = {store->requested[queue->instance] + store->states[queue->instance].emitter.pending_births,
                            (uint64_t)queue->requests.count + queue->events.count};
    for (uint32_t i = 0; i < queue->emitter->listener_count; i++) {
        uint64_t records = mote_records_for(queue->batch, queue->emitter->listeners[i], queue->instance).count;
        count.asked += records * queue->emitter->listeners[i].births;
        count.runs += records;
    }
    return count;
}

// Writes a parent's Source values, `stride` words apart.
static inline void mote_copy_source(uint32_t *to, size_t stride, MoteBirthSource parent, uint32_t slots) {
    for (uint32_t slot = 0; slot < slots; slot++) {
        uint32_t from_slot = parent.slots ? parent.slots[slot] : slot;
        uint32_t constant = from_slot == MOTE_ALWAYS_TRUE ? UINT32_MAX : 0;
        to[slot * stride] = from_slot < MOTE_ALWAYS_TRUE ? parent.words[from_slot] : constant;
    }
}

// Returns a run whose births all happen at the same fraction of the step.
static inline MoteBirths mote_burst_at(uint32_t count, float fraction) {
    return (MoteBirths){.asked = count, .source = MOTE_NO_SOURCE, .fraction = fraction, .latest = fraction};
}

// Advances past the next run and writes it, or returns false at the end.
static inline bool mote_birth_queue_next(MoteBirthQueue *queue, MoteBirths *run, MoteBirthSource *source) {
    const MoteBatch *batch = queue->batch;
    if (queue->requests.count > 0) {
        memcpy(run, mote_fifo_next(&batch->spawn_requests, &queue->requests), sizeof *run);
        *source = (MoteBirthSource){0};
        return true;
    }
    const MoteEmitter *emitter = queue->emitter;
    while (queue->records.count == 0 && queue->listeners_begun < emitter->listener_count) {
        queue->records = mote_records_for(batch, emitter->listeners[queue->listeners_begun++], queue->instance);
    }
    if (queue->records.count > 0) {
        size_t listener = queue->listeners_begun - 1;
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

// A moment is the bits of a fraction of the step. Fractions are never negative, so their bits have the same order.
static inline uint32_t mote_birth_moment(MoteBirths run, uint32_t index) { return bits_of(birth_fraction(run, index)); }

// Returns the number of the run's births that come before the moment.
uint32_t mote_births_before(MoteBirths run, uint32_t moment);

// The line between the births that `replace_oldest` keeps and those that newer ones of the same step would replace.
typedef struct MoteBirthCut {
    uint32_t moment; // The births before this moment are left out.
    uint64_t ties;   // So are this many of those at the moment, from the front of the queue.
} MoteBirthCut;

// Returns the cut that keeps the `count` newest births of a queue, or all if it has fewer.
MoteBirthCut mote_cut_to_newest(const MoteBirthQueue *queue, uint32_t count);
// Returns the number of a run's first births that the cut leaves out. Call it for each run of the queue in turn.
uint32_t mote_apply_cut(MoteBirthCut *cut, MoteBirths run);

#endif
