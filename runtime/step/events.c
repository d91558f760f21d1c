// Delivers what `emit` and `send` left in a stage's outbox to the FIFOs of the receiving tables.
//
// Events are ordered by instance, then by the row of the sender, and then by statement, so the order is the same on
// every back end. Delivery has three passes: `select` finds the rows that fired at each site; each event gets an item
// in its FIFO, in that order; and the payloads of the events that were kept are gathered together. No pass visits an
// event once for each site.
//
// A device has listed the events and their payloads itself. The same memory is reserved all the same, so that an
// instance meets the memory limit in the same step.
#include "runtime/step/events.h"

#include "runtime/step/fired_events.h"
#include "runtime/step/recorded_events.h"
#include "runtime/storage/sort.h"

// The members of the step and its run that delivery works with.
typedef struct Delivery {
    MoteStep *step;
    MoteBatch *batch;
    MoteRun *run;
    const MoteDispatch *dispatch;
    MoteColumns outbox;
    MoteRange *senders; // The rows that the stage ran on, widened to start at an aligned row.
} Delivery;

static MoteFiredEvent *event_in_order(const Delivery *delivery, uint32_t position) {
    return &delivery->batch->work.fired[delivery->run->order ? (uint32_t)delivery->run->order[position] : position];
}

// Finding the events

// Returns a range's row count before the run. Deaths have lowered `count`, but have moved nothing in the outbox.
static uint32_t rows_before_run(const Delivery *delivery, const MoteRange *range) {
    const MoteStage *stage = delivery->dispatch->stage;
    const MoteStore *store = &delivery->step->batch->stores[stage->table];
    if (stage->kind != MOTE_STAGE_PARTICLE_SPAWN) {
        return store->pool.rows[range->instance];
    }
    return range->old_count +
           (((uint32_t)store->states[range->instance].emitter.born - range->first_id) & MOTE_ID_MASK);
}

// Fills in the senders. The newborns of particle_spawn can begin at an unaligned row, so this also lists the rows just
// before them in `stale`, to be zeroed, and returns the number of those moves.
static uint32_t list_senders(const Delivery *delivery, MoteMove *stale) {
    const MoteDispatch *dispatch = delivery->dispatch;
    uint32_t stale_count = 0;
    for (const MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
        if (delivery->step->batch->states[range->instance].faulted) {
            continue;
        }
        uint32_t first = dispatch->stage->kind == MOTE_STAGE_PARTICLE_SPAWN ? range->old_count : 0;
        uint32_t skipped = first - first % MOTE_ROW_ALIGNMENT;
        delivery->senders[delivery->run->sender_count++] =
            (MoteRange){.instance = range->instance,
                        .start = range->start + skipped,
                        .capacity = range->capacity - skipped,
                        .count = rows_before_run(delivery, range) - skipped,
                        .first_index = first - skipped};
        if (skipped < first) {
            stale[stale_count++] = (MoteMove){range->start + skipped, MOTE_NONE, first - skipped};
        }
    }
    return stale_count;
}

static bool append_site(const Delivery *delivery, uint32_t site, const MoteSelected *selected, size_t count) {
    MoteBatch *batch = delivery->batch;
    if (!mote_step_reserve_events(delivery->step, count)) {
        return false;
    }
    uint32_t range = 0;
    for (size_t i = 0; i < count; i++) {
        while (selected[i].row - delivery->senders[range].start >= delivery->senders[range].count) {
            range++;
        }
        batch->work.fired[delivery->run->fired_count++] = (MoteFiredEvent){
            .range = range, .row = selected[i].row, .site = site, .births = selected[i].value, .item = MOTE_NONE};
    }
    return true;
}

// Orders the events of several sites by row, and then by site. Each instance has consecutive rows and FIFOs of its own,
// so the order among instances does not matter.
static bool order_events(const Delivery *delivery) {
    MoteBatch *batch = delivery->batch;
    const MoteFiredEvent *fired = batch->work.fired;
    uint32_t count = delivery->run->fired_count;
    if (count == 0 || fired[0].site == fired[count - 1].site) {
        return true;
    }
    if (!mote_heap_reserve_ahead(&batch->context->heap, &batch->work.keys, count, 2 * sizeof(uint64_t),
                                 &delivery->step->errors->last)) {
        return false;
    }
    uint64_t *keys = batch->work.keys;
    for (uint32_t i = 0; i < count; i++) {
        keys[i] = (uint64_t)fired[i].row << 32U | i;
    }
    mote_sort_keys(keys, count, keys + count);
    delivery->run->order = keys;
    return true;
}

static bool find_fired(const Delivery *delivery) {
    const MoteStage *stage = delivery->dispatch->stage;
    MoteBatch *batch = delivery->batch;
    MoteBackend *backend = batch->backend;
    MoteError *error = &delivery->step->errors->last;
    delivery->run->sender_count = delivery->run->fired_count = 0;
    delivery->run->order = NULL;
    uint32_t stale_count = list_senders(delivery, batch->scratch.moves);
    if (batch->ahead && delivery->run->sender_count > 0) {
        return mote_ahead_list_events(delivery->step, delivery->senders) && order_events(delivery);
    }
    for (uint32_t site = 0; delivery->run->sender_count > 0 && site < stage->event_count; site++) {
        MoteColumns counts = mote_columns_part(delivery->outbox, stage->events[site].output, 1);
        const MoteSelected *selected = NULL;
        size_t count = 0;
        if ((stale_count > 0 &&
             !backend->functions->copy(backend, counts, counts, batch->scratch.moves, stale_count, error)) ||
            !backend->functions->select(backend, counts, delivery->senders, delivery->run->sender_count, &selected,
                                        &count, error) ||
            !append_site(delivery, site, selected, count)) {
            return false;
        }
    }
    return order_events(delivery);
}

// Delivering the events

// Decides whether an emitter keeps one more event. The others are only counted, which bounds the memory of a flood.
// Once the events ask for the whole capacity, a later one matters only if it can replace those births, or if it comes
// at the end of the step and can find more particles expired.
static bool admit_event(MoteStore *to, MoteTableState *state, bool ends_step) {
    uint32_t capacity = to->table->capacity;
    if (to->emitter.keeps_newest && capacity > 0) {
        if (state->pending.count == capacity) {
            mote_fifo_pop(&to->fifos, &state->pending);
        }
        return true;
    }
    return state->emitter.pending_births < capacity ||
           (to->emitter.expires && ends_step && state->pending.count < 2 * capacity);
}

// Counts an event, and returns the FIFO that takes it, or NULL if it is not kept.
static MoteFifo *choose_fifo(MoteBatch *batch, MoteStore *to, uint32_t instance, uint32_t births, bool ends_step) {
    MoteTableState *state = &to->states[instance];
    if (mote_store_is_emitter(to)) {
        bool fits = admit_event(to, state, ends_step);
        state->emitter.pending_births += births;
        return fits ? &state->pending : NULL;
    }
    if (batch->states[instance].warming_up) {
        return NULL;
    }
    bool fits = state->outgoing.count < to->table->capacity;
    state->dropped += !fits;
    return fits ? &state->outgoing : NULL;
}

// Gives the event its FIFO item, and returns whether it has a payload to fetch.
static bool deliver(const Delivery *delivery, MoteFiredEvent *fired) {
    MoteStep *step = delivery->step;
    const MoteStage *stage = delivery->dispatch->stage;
    MoteStore *to = &step->batch->stores[stage->events[fired->site].table];
    uint32_t instance = delivery->senders[fired->range].instance;
    // An emitter that comes after the sender has yet to run, so its particles are born at the end of this step
    // (fraction 1). In any other emitter, they are born at the start of the next step (fraction 0).
    bool ends_step = mote_store_is_emitter(to) && to->table->emitter > stage->emitter;
    MoteFifo *fifo =
        step->batch->states[instance].faulted ? NULL : choose_fifo(step->batch, to, instance, fired->births, ends_step);
    if (!fifo) {
        return false;
    }
    if (!mote_fifo_reserve(&to->fifos, &delivery->batch->context->heap, 1, &step->errors->last)) {
        mote_step_fault_on_error(step, instance, stage);
        return false;
    }
    uint32_t *words = mote_fifo_push(&to->fifos, fifo);
    if (mote_store_is_emitter(to)) {
        bool is_local = step->batch->effect->emitters[stage->emitter].local_space;
        words[MOTE_EVENT_BIRTHS] = fired->births;
        words[MOTE_EVENT_FLAGS] = (ends_step ? MOTE_EVENT_ENDS_STEP : 0U) | (is_local ? MOTE_EVENT_IS_LOCAL : 0U);
    }
    fired->item = stage->events[fired->site].payload_count > 0 ? fifo->last : MOTE_NONE;
    return fired->item != MOTE_NONE;
}

// Fetching the payloads

// Gives each site a block of columns for the payloads that are waited for, and returns the number of words in all.
static uint64_t lay_out_payloads(const Delivery *delivery) {
    MoteFiredEvent *fired = delivery->batch->work.fired;
    uint64_t words = 0;
    for (uint32_t first = 0, end = 0; first < delivery->run->fired_count; first = end) {
        uint32_t rows = 0;
        for (; end < delivery->run->fired_count && fired[end].site == fired[first].site; end++) {
            fired[end].first_word = (uint32_t)(words + rows);
            rows += fired[end].item != MOTE_NONE;
        }
        uint64_t stride = mote_align_rows(rows);
        for (uint32_t i = first; i < end; i++) {
            fired[i].stride = (uint32_t)stride;
        }
        words += stride * delivery->dispatch->stage->events[fired[first].site].payload_count;
    }
    return words;
}

// Copies each site's payloads from the outbox to its block. Consecutive senders share a move.
static bool gather_payloads(const Delivery *delivery, MoteBuffer *buffer) {
    MoteBatch *batch = delivery->batch;
    MoteError *error = &delivery->step->errors->last;
    const MoteFiredEvent *fired = batch->work.fired;
    for (uint32_t first = 0, end = 0; first < delivery->run->fired_count; first = end) {
        if (!mote_heap_reserve_ahead(&batch->context->heap, &batch->scratch.moves, fired[first].stride,
                                     sizeof(MoteMove), error)) {
            return false;
        }
        MoteMove *moves = batch->scratch.moves;
        uint32_t count = 0;
        for (; end < delivery->run->fired_count && fired[end].site == fired[first].site; end++) {
            if (fired[end].item == MOTE_NONE) {
                continue;
            }
            if (count > 0 && moves[count - 1].from + moves[count - 1].count == fired[end].row) {
                moves[count - 1].count++;
            } else {
                moves[count++] = (MoteMove){fired[end].first_word - fired[first].first_word, fired[end].row, 1};
            }
        }
        const MoteEventSite *site = &delivery->dispatch->stage->events[fired[first].site];
        MoteColumns to = {buffer, fired[first].first_word, fired[first].stride, site->payload_count};
        MoteColumns from = mote_columns_part(delivery->outbox, site->output + 1, site->payload_count);
        if (count > 0 && !batch->ahead &&
            !batch->backend->functions->copy(batch->backend, to, from, moves, count, error)) {
            return false;
        }
    }
    return true;
}

// The items are filled in the order of delivery, because a later event may have taken over the item of an earlier one.
static bool fetch_payloads(const Delivery *delivery) {
    MoteBatch *batch = delivery->batch;
    MoteError *error = &delivery->step->errors->last;
    uint64_t words = lay_out_payloads(delivery);
    if (words > INT32_MAX) {
        return mote_step_fail_too_many_events(delivery->step);
    }
    MoteColumns all;
    if (!mote_batch_reserve_transfer(batch, 1, (uint32_t)words, &all, error) ||
        !gather_payloads(delivery, all.buffer) ||
        !(batch->ahead || batch->backend->functions->read(batch->backend, all, 0, (uint32_t)words, batch->work.words,
                                                          (size_t)all.stride, error))) {
        return false;
    }
    for (uint32_t i = 0; i < delivery->run->fired_count; i++) {
        const MoteFiredEvent *fired = event_in_order(delivery, i);
        if (fired->item == MOTE_NONE) {
            continue;
        }
        const MoteEventSite *site = &delivery->dispatch->stage->events[fired->site];
        const MoteFifoSet *fifos = &delivery->step->batch->stores[site->table].fifos;
        uint32_t *payload = mote_fifo_item(fifos, fired->item) + fifos->width - site->payload_count;
        const uint32_t *fetched =
            batch->ahead ? batch->ahead->list->results + fired->result : batch->work.words + fired->first_word;
        for (size_t slot = 0, count = site->payload_count, stride = batch->ahead ? 1 : fired->stride; slot < count;
             slot++) {
            payload[slot] = fetched[slot * stride];
        }
    }
    return true;
}

// Whether the event might need its table's FIFOs to grow.
static bool may_need_memory(const Delivery *delivery, const MoteFiredEvent *fired) {
    const MoteFifoSet *fifos = &delivery->batch->stores[delivery->dispatch->stage->events[fired->site].table].fifos;
    return mote_fifo_set_items(fifos) == fifos->capacity;
}

bool mote_step_deliver_events(MoteStep *step) {
    MoteRun *run = &step->run;
    const Delivery delivery = {step,           step->batch,       run,
                               &run->dispatch, run->data.outputs, step->batch->scratch.aux_ranges};
    if (run->state == MOTE_RUN_EXECUTED) {
        if (!find_fired(&delivery)) {
            return false;
        }
        run->state = MOTE_RUN_EVENTS_FOUND;
        run->delivered = 0;
        run->has_payloads = false;
    }
    for (; run->delivered < run->fired_count; run->delivered++) {
        MoteFiredEvent *fired = event_in_order(&delivery, run->delivered);
        if (mote_step_is_in_job(step) && may_need_memory(&delivery, fired)) {
            return false;
        }
        run->has_payloads |= deliver(&delivery, fired);
    }
    return !run->has_payloads || fetch_payloads(&delivery);
}
