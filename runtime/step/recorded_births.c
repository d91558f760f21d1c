// Records an emitter's births without granting them.
//
// The host knows the births of spawn requests, of its records, and of events from before the list. The device adds
// those of the events that earlier runs in the list have sent, which are its feeds. For these the host can only set a
// bound, from the room in the instance's span and from what events have lately asked for. If they pass it, the list
// stops, and the next begins here with all births known.
#include "runtime/step/recorded_births.h"

#include "runtime/step/birth_plan.h"
#include "runtime/step/spare_rows.h"
#include "runtime/step/stages.h"

enum {
    // Spread rows have room for twice the births that events have lately asked for, and this many more.
    EXTRA_BIRTHS = 64,
    // That room is at most this many times the pool's own rows, or MIN_SPARE_ROWS.
    SPARE_POOLS = 4,
    MIN_SPARE_ROWS = 1 << 18,
    // Past this many births, a peak is gradually forgotten.
    STEADY_BIRTHS = 4096,
    BIRTHS_DECAY = 64,
};

typedef struct Recorder {
    MoteStep *step;
    MoteRunAhead *ahead;
    uint32_t emitter;
    MoteStore *store;
    const MoteAllocator *allocator;
    uint32_t feed_count;
    uint32_t run_count;
    uint32_t source_count;
    bool spreads;
} Recorder;

void mote_ahead_note_births(const MoteStep *step, uint32_t emitter) {
    const MoteStore *store = mote_emitter_store(step->batch, emitter);
    uint32_t *peak = &step->batch->ahead->emitters[emitter].event_births;
    *peak -= *peak > STEADY_BIRTHS ? *peak / BIRTHS_DECAY : 0;
    for (uint32_t i = 0; store->emitter.receives_events && i < step->count; i++) {
        uint64_t births = store->states[step->active[i].instance].emitter.pending_births;
        *peak = mote_max(*peak, (uint32_t)mote_min64(births, store->table->capacity));
    }
}

static MoteBirthQueue queue_of(const Recorder *recorder, uint32_t instance) {
    const MoteBatch *batch = recorder->step->batch;
    return mote_birth_queue_of(batch, &batch->effect->emitters[recorder->emitter], recorder->store, instance);
}

static bool list_feeds(Recorder *recorder) {
    MoteRunAhead *ahead = recorder->ahead;
    uint32_t table = recorder->step->batch->effect->emitters[recorder->emitter].table;
    for (const MoteRecordedRun *run = ahead->runs; run < ahead->runs + ahead->run_count; run++) {
        const MoteEventSite *site = run->stage->events;
        const MoteEventSite *end = site + run->stage->event_count;
        while (site < end && site->table != table) {
            site++;
        }
        if (site == end) {
            continue;
        }
        if (!mote_reserve(recorder->allocator, &ahead->feeds, (size_t)recorder->feed_count + 1, sizeof(uint32_t))) {
            return false;
        }
        ahead->feeds[recorder->feed_count++] =
            run->listed.events + site->receiver * ahead->list->position_count * EVENT_LIST_WORDS;
    }
    return true;
}

// Bounds

static uint32_t unused_capacity(const MoteStore *store, uint32_t instance) {
    return store->table->capacity - store->pool.rows[instance];
}

static uint32_t room_in_span(const MotePool *pool, uint32_t instance) {
    uint32_t rows = mote_pool_rows_that_fit(pool, instance);
    return rows - mote_min(rows, pool->rows[instance]);
}

// Counts the known births, and decides whether the rows are spread. Returns false if the host must plan the births.
static bool count_known_births(Recorder *recorder) {
    const MoteStep *step = recorder->step;
    const MoteStore *store = recorder->store;
    const MotePool *pool = &store->pool;
    uint32_t peak = recorder->feed_count > 0 ? recorder->ahead->emitters[recorder->emitter].event_births : 0;
    bool drops_excess = !store->emitter.expires && !step->batch->effect->emitters[recorder->emitter].replace_oldest;
    uint64_t missing_rows = 0;
    for (uint32_t i = 0; i < step->count; i++) {
        uint32_t instance = step->active[i].instance;
        uint32_t spare = unused_capacity(store, instance);
        const MoteBirthQueue queue = queue_of(recorder, instance);
        uint64_t asked = mote_count_births(&queue).asked;
        if (asked > spare && !drops_excess) {
            return false;
        }
        uint32_t known = (uint32_t)mote_min64(asked, spare);
        uint32_t room = room_in_span(pool, instance);
        recorder->ahead->known[i] = (MoteKnownBirths){known, drops_excess};
        recorder->spreads |= mote_min(known + peak + peak / 4, spare) > room;
        missing_rows += known - mote_min(known, room);
    }
    return missing_rows <= pool->stride - pool->used;
}

// Returns the most births that the device may give the instance at a position.
static uint32_t bound_births(const Recorder *recorder, uint32_t position) {
    const MotePool *pool = &recorder->store->pool;
    uint32_t instance = recorder->step->active[position].instance;
    uint64_t most = recorder->ahead->known[position].count;
    if (recorder->feed_count > 0 && recorder->spreads) {
        uint64_t spare_rows = (uint64_t)SPARE_POOLS * pool->stride + MIN_SPARE_ROWS;
        most += mote_min64(2 * (uint64_t)recorder->ahead->emitters[recorder->emitter].event_births + EXTRA_BIRTHS,
                           spare_rows / recorder->step->count);
    } else if (recorder->feed_count > 0) {
        most = room_in_span(pool, instance);
    }
    return (uint32_t)mote_min64(most, unused_capacity(recorder->store, instance));
}

// Runs and ranges

static bool add_runs(Recorder *recorder, uint32_t instance, uint32_t births) {
    MoteRunAhead *ahead = recorder->ahead;
    MoteBirthQueue queue = queue_of(recorder, instance);
    size_t slots = queue.emitter->source.slot_count;
    MoteBirths run;
    MoteBirthSource parent;
    for (uint64_t first = 0; first < births && mote_birth_queue_next(&queue, &run, &parent); first += run.asked) {
        if (!mote_reserve(recorder->allocator, &ahead->births, (size_t)recorder->run_count + 1, sizeof run) ||
            !mote_reserve(recorder->allocator, &ahead->sources, (size_t)recorder->source_count + 1,
                          slots * sizeof(uint32_t))) {
            return false;
        }
        run.first = (uint32_t)first;
        if (parent.words && slots > 0) {
            run.source = recorder->source_count++;
            mote_copy_source(ahead->sources + run.source * slots, 1, parent, (uint32_t)slots);
        }
        ahead->births[recorder->run_count++] = run;
    }
    return true;
}

// Lists a range for every active instance.
static bool list_ranges(Recorder *recorder, MoteRange *ranges) {
    const MoteStep *step = recorder->step;
    MoteStore *store = recorder->store;
    for (uint32_t i = 0; i < step->count; i++) {
        uint32_t instance = step->active[i].instance;
        MoteKnownBirths *known = &recorder->ahead->known[i];
        uint32_t most = bound_births(recorder, i);
        known->drops_excess &= most == unused_capacity(store, instance);
        store->old_counts[instance] = store->pool.rows[instance];
        ranges[i] = mote_range_of(&store->pool, instance);
        ranges[i].count += most;
        ranges[i].first_id = (uint32_t)store->states[instance].emitter.born & MOTE_ID_MASK;
        ranges[i].first_births = recorder->run_count;
        if (known->count > 0 && !add_runs(recorder, instance, known->count)) {
            return false;
        }
        ranges[i].births_count = recorder->run_count - ranges[i].first_births;
    }
    return true;
}

// With feeds, an instance that has no room still takes part, so that the device notices if it needs some.
static uint32_t drop_idle_ranges(const Recorder *recorder, MoteRange *ranges) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < recorder->step->count; i++) {
        ranges[count] = ranges[i];
        count += recorder->feed_count > 0 || ranges[i].count > ranges[i].old_count;
    }
    return count;
}

bool mote_ahead_record_births(MoteStep *step, uint32_t emitter) {
    MoteBatch *batch = step->batch;
    MoteRunAhead *ahead = batch->ahead;
    MoteError *error = &step->errors->last;
    MoteRange *ranges = batch->scratch.ranges;
    Recorder recorder = {step, ahead, emitter, mote_emitter_store(batch, emitter),
                         .allocator = &batch->context->heap.uncounted};
    if ((recorder.store->emitter.receives_events && !list_feeds(&recorder)) ||
        !mote_reserve(recorder.allocator, &ahead->known, batch->capacity, sizeof *ahead->known)) {
        return mote_fail_memory(error);
    }
    step->has_newborns = mote_may_have_births(step, recorder.store);
    if (!step->has_newborns) {
        return true;
    }
    if (!count_known_births(&recorder)) {
        ahead->has_given_up = true;
        return false;
    }
    if (!list_ranges(&recorder, ranges)) {
        return mote_fail_memory(error);
    }
    if (!mote_ahead_enter_emitter(step, emitter) ||
        (recorder.spreads && !mote_ahead_spread_rows(step, emitter, ranges, step->count))) {
        return false;
    }
    ahead->spawn = (MoteListedRun){.sources = ahead->sources,
                                   .source_count = recorder.source_count,
                                   .feeds = ahead->feeds,
                                   .feed_count = recorder.feed_count,
                                   .known = ahead->known};
    const MoteStage *stage = mote_emitter_stage(batch->effect, emitter, MOTE_PARTICLE_SPAWN);
    mote_step_begin_run(step, stage, drop_idle_ranges(&recorder, ranges))->spawn =
        (MoteSpawnInputs){.births = ahead->births, .births_count = recorder.run_count};
    return mote_step_finish_run(step);
}
