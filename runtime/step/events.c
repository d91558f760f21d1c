// Delivers what `emit` and `send` left in a stage's outbox to the FIFOs of the receiving tables.
//
// Events are ordered by instance, then by the row of the sender, and then by statement, so the order is the same on
// every back end. Delivery has three passes, which keep the number of read-backs independent of the number of events:
// `select` finds the rows that fired at each site; each event gets an item in its FIFO; and the payloads of the events
// that were kept are gathered and read back together.
#include "runtime/step/events.h"

// An `emit` or `send` that one element has run.
struct MoteFiredEvent {
    uint32_t range; // The index in Delivery.senders.
    uint32_t row;
    uint32_t site;
    uint32_t births;
    uint32_t item; // The FIFO item that it was given, or MOTE_NONE until then.
};

// The delivery of one dispatch's events, which are listed in MoteWorkScratch.fired.
typedef struct Delivery {
    MoteStep *step;
    MoteContext *context;
    const MoteDispatch *dispatch;
    MoteColumns outbox;
    MoteRange *senders; // The rows that the stage ran on, widened to start at an aligned row.
    uint32_t sender_count;
    size_t fired_count;
} Delivery;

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
static uint32_t list_senders(Delivery *delivery, MoteMove *stale) {
    const MoteDispatch *dispatch = delivery->dispatch;
    uint32_t stale_count = 0;
    for (const MoteRange *range = dispatch->ranges; range < dispatch->ranges + dispatch->range_count; range++) {
        if (delivery->step->batch->states[range->instance].faulted) {
            continue;
        }
        uint32_t first = dispatch->stage->kind == MOTE_STAGE_PARTICLE_SPAWN ? range->old_count : 0;
        uint32_t skipped = first - first % MOTE_ROW_ALIGNMENT;
        delivery->senders[delivery->sender_count++] = (MoteRange){.instance = range->instance,
                                                                  .start = range->start + skipped,
                                                                  .capacity = range->capacity - skipped,
                                                                  .count = rows_before_run(delivery, range) - skipped};
        if (skipped < first) {
            stale[stale_count++] = (MoteMove){range->start + skipped, MOTE_NONE, first - skipped};
        }
    }
    return stale_count;
}

// Merges one site's events into the sorted list. It works from the back, so it needs no second list. Of two events from
// the same row, the later site's goes last.
static void merge_site(Delivery *delivery, uint32_t site, const MoteSelected *selected, size_t count) {
    struct MoteFiredEvent *fired = delivery->context->work.fired;
    size_t old = delivery->fired_count;
    uint32_t range = delivery->sender_count - 1;
    delivery->fired_count += count;
    while (count > 0) {
        MoteSelected last = selected[count - 1];
        while (last.row - delivery->senders[range].start >= delivery->senders[range].count) {
            range--;
        }
        while (old > 0 &&
               (fired[old - 1].range != range ? fired[old - 1].range > range : fired[old - 1].row > last.row)) {
            old--;
            fired[old + count] = fired[old];
        }
        fired[old + --count] = (struct MoteFiredEvent){range, last.row, site, last.value, MOTE_NONE};
    }
}

static bool find_fired(Delivery *delivery) {
    const MoteStage *stage = delivery->dispatch->stage;
    MoteContext *context = delivery->context;
    MoteBackend *backend = context->backend;
    MoteError *error = &delivery->step->error;
    uint32_t stale_count = list_senders(delivery, context->scratch.moves);
    for (uint32_t site = 0; delivery->sender_count > 0 && site < stage->event_count; site++) {
        MoteColumns counts = mote_columns_part(delivery->outbox, stage->events[site].output, 1);
        const MoteSelected *selected = NULL;
        size_t count = 0;
        if ((stale_count > 0 &&
             !backend->functions->copy(backend, counts, counts, context->scratch.moves, stale_count, error)) ||
            !backend->functions->select(backend, counts, delivery->senders, delivery->sender_count, &selected, &count,
                                        error) ||
            !mote_heap_reserve_ahead(&context->heap, &context->work.fired, delivery->fired_count + count,
                                     sizeof *context->work.fired, error)) {
            return false;
        }
        merge_site(delivery, site, selected, count);
    }
    return true;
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
static bool deliver(const Delivery *delivery, struct MoteFiredEvent *fired) {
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
    if (!mote_fifo_reserve(&to->fifos, &delivery->context->heap, 1, &step->error)) {
        mote_step_fault_on_error(step, instance, stage);
        return false;
    }
    uint32_t *words = mote_fifo_push(&to->fifos, fifo);
    if (mote_store_is_emitter(to)) {
        words[MOTE_EVENT_BIRTHS] = fired->births;
        words[MOTE_EVENT_FRACTION] = bits_of(ends_step ? 1.0f : 0.0f);
    }
    fired->item = fifo->last;
    return stage->events[fired->site].payload_count > 0;
}

// Copies the payload of each event k of the site to row k of `payloads`. Consecutive senders share a move.
static bool gather(const Delivery *delivery, uint32_t site, MoteColumns payloads) {
    const MoteEventSite *event = &delivery->dispatch->stage->events[site];
    MoteBackend *backend = delivery->context->backend;
    const struct MoteFiredEvent *fired = delivery->context->work.fired;
    MoteMove *moves = delivery->context->scratch.moves;
    uint32_t count = 0;
    for (uint32_t k = 0; k < delivery->fired_count; k++) {
        MoteMove *last = count > 0 ? &moves[count - 1] : NULL;
        if (fired[k].site != site) {
            continue;
        }
        if (last && last->to + last->count == k && last->from + last->count == fired[k].row) {
            last->count++;
        } else {
            moves[count++] = (MoteMove){k, fired[k].row, 1};
        }
    }
    MoteColumns from = mote_columns_part(delivery->outbox, event->output + 1, event->payload_count);
    return count == 0 || backend->functions->copy(backend, mote_columns_part(payloads, 0, event->payload_count), from,
                                                  moves, count, &delivery->step->error);
}

static bool fetch_payloads(const Delivery *delivery) {
    const MoteStage *stage = delivery->dispatch->stage;
    MoteContext *context = delivery->context;
    MoteError *error = &delivery->step->error;
    uint32_t count = (uint32_t)delivery->fired_count;
    uint32_t widest = 0;
    for (uint32_t site = 0; site < stage->event_count; site++) {
        widest = mote_max(widest, stage->events[site].payload_count);
    }
    MoteColumns payloads;
    bool fetched = mote_heap_reserve_ahead(&context->heap, &context->scratch.moves, count, sizeof(MoteMove), error) &&
                   mote_context_reserve_transfer(context, widest, count, &payloads, error);
    for (uint32_t site = 0; fetched && site < stage->event_count; site++) {
        fetched = gather(delivery, site, payloads);
    }
    if (!fetched || !context->backend->functions->read(context->backend, payloads, 0, count, context->work.words,
                                                       (size_t)payloads.stride, error)) {
        return false;
    }
    for (uint32_t k = 0; k < count; k++) {
        const MoteEventSite *event = &stage->events[context->work.fired[k].site];
        const MoteFifoSet *fifos = &delivery->step->batch->stores[event->table].fifos;
        uint32_t *payload = mote_fifo_item(fifos, context->work.fired[k].item) + fifos->width - event->payload_count;
        for (uint32_t slot = 0; slot < event->payload_count; slot++) {
            payload[slot] = context->work.words[slot * payloads.stride + k];
        }
    }
    return true;
}

bool mote_step_deliver_events(MoteStep *step, const MoteDispatch *dispatch, MoteColumns outbox) {
    MoteContext *context = step->batch->context;
    Delivery delivery = {step, context, dispatch, outbox, .senders = context->scratch.aux_ranges};
    if (!find_fired(&delivery)) {
        return false;
    }
    struct MoteFiredEvent *fired = context->work.fired;
    size_t kept = 0;
    for (size_t i = 0; i < delivery.fired_count; i++) {
        if (deliver(&delivery, &fired[i])) {
            fired[kept++] = fired[i];
        }
    }
    delivery.fired_count = kept;
    return kept == 0 || fetch_payloads(&delivery);
}
