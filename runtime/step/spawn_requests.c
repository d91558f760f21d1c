// Runs emitter_update, and turns its `spawn` and `spawn_rate` instructions into spawn requests.
//
// A request is a MoteBirths: a number of births, evenly spaced over a part of the step. Requests wait in their
// instance's FIFO until step/births.c grants them, later in the same step.
//
// A loop can make any number of requests, and a program cannot pause. So if the FIFO runs out of room in a job, the
// whole run is undone, and the calling thread makes it again.
#include "runtime/step/spawn_requests.h"

#include "runtime/step/birth_queue.h"
#include "runtime/step/stages.h"
#include "runtime/step/work.h"
#include "runtime/storage/guard.h"

// The context of the MoteSpawnSink, for one emitter.
typedef struct Collector {
    MoteStep *step;
    const MoteStage *stage;
    MoteStore *store;
    bool any_finishing; // At least one instance has run `finish`.
    bool lacks_room;    // A request found no room in a job.
} Collector;

// Decides whether to keep one more request. The others are only counted, which bounds the memory of a flood. Once the
// requests ask for the whole capacity, a later one matters only if it can replace those births or find them expired.
static bool admit_request(MoteBatch *batch, const MoteStore *store, uint32_t instance) {
    enum { EXTRA_REQUESTS = 4096 };
    MoteFifo *requests = &store->states[instance].emitter.requests;
    bool is_at_limit = requests->count >= store->table->capacity + EXTRA_REQUESTS;
    if (is_at_limit && store->emitter.keeps_newest) {
        mote_fifo_pop(&batch->spawn_requests, requests);
    }
    return store->requested[instance] < store->table->capacity || store->emitter.keeps_newest ||
           (store->emitter.expires && !is_at_limit);
}

static void add_request(Collector *collector, uint32_t instance, MoteBirths births) {
    MoteStep *step = collector->step;
    MoteBatch *batch = step->batch;
    MoteTableState *state = &collector->store->states[instance];
    if (state->emitter.finished) {
        return;
    }
    if (admit_request(batch, collector->store, instance)) {
        if (!mote_fifo_reserve(&batch->spawn_requests, &batch->context->heap, 1, &step->errors->last)) {
            collector->lacks_room = mote_step_is_in_job(step);
            if (collector->lacks_room) {
                return;
            }
            mote_step_fault_on_error(step, instance, collector->stage);
            state->emitter.finished = true;
            return;
        }
        memcpy(mote_fifo_push(&batch->spawn_requests, &state->emitter.requests), &births, sizeof births);
    }
    collector->store->requested[instance] += births.asked;
}

static void request_burst(Collector *collector, uint32_t instance, uint32_t count, float fraction) {
    if ((int32_t)count > 0) {
        add_request(collector, instance, mote_burst_at(count, mote_saturate(fraction)));
    }
}

// Requests the whole births of a remainder that a rate has taken from `before` to 1 or more between the step fractions
// `from` and `to`. Each is born at the time when the sum reaches it.
__attribute__((noinline)) static void request_whole_births(Collector *collector, uint32_t instance, double *remainder,
                                                           double before, double births_in_step, float from, float to) {
    double total = *remainder;
    uint32_t count = total < INT32_MAX ? (uint32_t)total : INT32_MAX;
    *remainder = total < INT32_MAX ? total - count : 0;
    double first = (double)from + (1 - before) / births_in_step;
    // A tiny rate can still take the remainder past 1, and its spacing must stay finite.
    double spacing = births_in_step > 1 ? 1 / births_in_step : 1;
    add_request(collector, instance,
                (MoteBirths){0, count, MOTE_NO_SOURCE, first < to ? (float)first : to, (float)spacing, to, 0});
}

// Adds the births of some instances' rates between two fractions of the step to their remainders.
static void request_rates(Collector *collector, double *remainders, const uint32_t *instances, const uint32_t *rates,
                          size_t count, float from, float to) {
    const uint32_t *seconds = mote_batch_column(collector->step->batch, MOTE_ENGINE_DELTA_TIME);
    const size_t pitch = collector->step->batch->rate_count;
    const double interval = (double)to - (double)from;
    for (size_t i = 0; interval > 0 && i < count; i++) {
        double births_in_step = (double)float_of(rates[i]) * (double)float_of(seconds[instances[i]]);
        double *remainder = remainders + instances[i] * pitch;
        double before = *remainder;
        if (births_in_step > 0 && (*remainder = before + births_in_step * interval) >= 1) {
            request_whole_births(collector, instances[i], remainder, before, births_in_step, from, to);
        }
    }
}

// This is the `request` of the MoteSpawnSink. The operator is `spawn_rate`, `spawn` or `finish`.
static void collect(void *context, uint32_t instruction, uint32_t count, const uint32_t *instances, const uint32_t *a,
                    const uint32_t *b_x, const uint32_t *b_y) {
    Collector *collector = context;
    const MoteBatch *batch = collector->step->batch;
    MoteOp op = collector->stage->body.instructions[instruction].op;
    if (op == MOTE_OP_spawn_rate) {
        double *remainders = batch->remainders + collector->store->emitter.first_rate +
                             mote_index_list_find(collector->stage->usage.rates, instruction);
        for (uint32_t first = 0, end; first < count; first = end) { // Most instances have the same fractions.
            for (end = first + 1; end < count && b_x[end] == b_x[first] && b_y[end] == b_y[first];) {
                end++;
            }
            request_rates(collector, remainders, instances + first, a + first, end - first,
                          mote_saturate(float_of(b_x[first])), mote_saturate(float_of(b_y[first])));
        }
    } else if (op == MOTE_OP_spawn) {
        for (uint32_t i = 0; i < count; i++) {
            request_burst(collector, instances[i], a[i], float_of(b_x[i]));
        }
    } else {
        collector->any_finishing = true;
        for (uint32_t i = 0; i < count; i++) {
            collector->store->states[instances[i]].emitter.finishing = true;
        }
    }
}

// Undoing a run

typedef struct Region {
    void *memory;
    size_t size;
} Region;

enum { UNDO_REGIONS = 3 };

// Lists the arrays in which a run overwrites something that it has read, and returns their size in bytes.
static size_t list_undo_regions(const MoteBatch *batch, const MoteEmitter *emitter, Region regions[UNDO_REGIONS]) {
    uint64_t *work_left = mote_work_left(batch);
    regions[0] = (Region){batch->words + (size_t)emitter->values_slot * batch->capacity,
                          (size_t)emitter->values.slot_count * batch->capacity * sizeof *batch->words};
    regions[1] = (Region){batch->remainders, (size_t)batch->count * batch->rate_count * sizeof *batch->remainders};
    regions[2] = (Region){work_left, work_left ? batch->count * sizeof *work_left : 0};
    return regions[0].size + regions[1].size + regions[2].size;
}

static void copy_undo_regions(unsigned char *copy, const Region regions[UNDO_REGIONS], bool restores) {
    for (const Region *region = regions; region < regions + UNDO_REGIONS; copy += region++->size) {
        if (region->size > 0) {
            memcpy(restores ? region->memory : copy, restores ? copy : region->memory, region->size);
        }
    }
}

// `finishing`, and the faults of instances that could not afford the run, stay, since the second run sets them alike.
static void discard_requests(MoteBatch *batch, MoteStore *store, MoteRange *ranges, uint32_t count) {
    for (MoteRange *range = ranges; range < ranges + count; range++) {
        mote_fifo_clear(&batch->spawn_requests, &store->states[range->instance].emitter.requests);
        store->requested[range->instance] = 0;
        range->fault = MOTE_FAULT_NONE;
    }
}

// Finished emitters

// Chooses the instances that run the stage, and returns their number. A few dormant ones cost less to run than to leave
// out. Where work is counted, all must be charged alike, so all run.
static uint32_t choose_instances(const MoteStep *step, const MoteStore *store, MoteRange **ranges) {
    enum { SPARSE_RATIO = 8 };
    const MoteBatch *batch = step->batch;
    *ranges = step->active;
    if (store->emitter.guard == MOTE_NONE || mote_work_left(batch)) {
        return step->count;
    }
    const uint32_t *dormant = mote_dormant_column(batch, store);
    uint32_t awake = batch->count;
    for (size_t instance = 0, count = batch->count; instance < count; instance++) {
        awake -= dormant[instance];
    }
    if (awake == 0 || (step->count > MOTE_ROW_ALIGNMENT * SPARSE_RATIO && awake < step->count / SPARSE_RATIO)) {
        uint32_t count = 0;
        *ranges = batch->scratch.ranges;
        for (uint32_t i = 0; count < awake && i < step->count; i++) {
            (*ranges)[count] = step->active[i];
            count += !dormant[mote_step_instance(step, i)];
        }
        return count;
    }
    return step->count;
}

static void apply_finishing(const MoteStep *step, const Collector *collector) {
    const MoteBatch *batch = step->batch;
    uint32_t guard = collector->store->emitter.guard;
    uint32_t *dormant = mote_dormant_column(batch, collector->store);
    for (uint32_t i = 0; i < step->count; i++) {
        uint32_t instance = mote_step_instance(step, i);
        MoteEmitterState *state = &collector->store->states[instance].emitter;
        if (!dormant[instance]) {
            state->finished |= state->finishing;
            dormant[instance] =
                state->finished && guard != MOTE_NONE &&
                !mote_guard_holds(batch->effect, collector->stage, guard, batch->words + instance, batch->capacity);
        }
    }
}

bool mote_step_update_emitter(MoteStep *step, uint32_t emitter) {
    MoteBatch *batch = step->batch;
    Collector collector = {step, mote_emitter_stage(batch->effect, emitter, MOTE_EMITTER_UPDATE),
                           .store = mote_emitter_store(batch, emitter)};
    MoteRange *ranges;
    uint32_t count = choose_instances(step, collector.store, &ranges);
    if (count == 0) {
        return true;
    }
    Region regions[UNDO_REGIONS];
    if (step->uses_jobs && collector.stage->usage.spawns) {
        size_t size = list_undo_regions(batch, &batch->effect->emitters[emitter], regions);
        if (!mote_step_is_in_job(step)) {
            mote_reserve(&batch->context->heap.uncounted, &batch->work.undo, size,
                         1); // Or else the next job pauses too.
        } else if (size > mote_block_size(batch->work.undo)) {
            return false;
        } else {
            copy_undo_regions(batch->work.undo, regions, false);
        }
    }
    MoteDispatch dispatch =
        mote_step_begin_on_host(step, collector.stage, ranges, count, &(MoteSpawnSink){collect, &collector});
    if (collector.lacks_room) {
        list_undo_regions(batch, &batch->effect->emitters[emitter], regions);
        copy_undo_regions(batch->work.undo, regions, true);
        discard_requests(batch, collector.store, ranges, count);
        return false;
    }
    mote_step_end_on_host(step, &dispatch);
    if (collector.any_finishing) {
        apply_finishing(step, &collector);
    }
    return true;
}
