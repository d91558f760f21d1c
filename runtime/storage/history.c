// Appends entries to a batch's history, and collects its garbage.
#include "runtime/storage/history.h"

enum { GAP = MOTE_ALIGNMENT };

static MoteHistory *create_history(const MoteBatch *batch) {
    MoteArena arena = {.allocator = batch->context->heap.uncounted};
    MoteHistory *history = mote_arena_allocate(&arena, 1, sizeof *history);
    if (!history || !mote_history_plan_build(&history->plan, batch->effect, &arena)) {
        mote_arena_release(&arena);
        return NULL;
    }
    history->arena = arena;
    history->log_size = GAP;
    history->first_chosen = MOTE_NONE;
    return history;
}

// The log

static MoteHistoryEntry *entry_at(const MoteHistory *history, size_t offset) {
    return (MoteHistoryEntry *)(void *)(history->log + offset);
}

static void compact_log(MoteBatch *batch) {
    MoteHistory *history = batch->history;
    for (uint32_t instance = 0; instance < batch->count; instance++) {
        MoteHistoryEntry *entry = mote_history_entry(batch, instance);
        if (entry) {
            entry->instance = instance;
        }
    }
    size_t end = history->log_size;
    history->log_size = GAP;
    for (size_t offset = GAP, size = 0; offset < end; offset += size) {
        MoteHistoryEntry *entry = entry_at(history, offset);
        size = entry->size;
        if (entry->instance != MOTE_NONE) {
            batch->cold[entry->instance].history = history->log_size;
            entry->instance = MOTE_NONE;
            memmove(history->log + history->log_size, entry, size);
            history->log_size += size;
        }
    }
}

static size_t entry_size(const MoteBatch *batch, uint32_t instance) {
    const MoteHistoryPlan *plan = &batch->history->plan;
    size_t words = plan->values.count;
    for (const MoteTrack *track = plan->tracks; track < plan->tracks + plan->track_count; track++) {
        words += (size_t)batch->stores[track->table].pool.rows[instance] * (track->moving_count + 1);
    }
    return sizeof(MoteHistoryEntry) + plan->track_count * sizeof(MoteKeptRows) + (words + 1) / 2 * sizeof(uint64_t);
}

// Recording

static bool needs_entry(const MoteBatch *batch, uint32_t instance) {
    return batch->states[instance].steps_due == 0 && !batch->states[instance].warming_up;
}

// Returns the bytes that the new entries take, and sets `replaced` to those of the entries that they replace.
static size_t measure_entries(const MoteBatch *batch, const MoteRange *active, uint32_t count, size_t *replaced) {
    size_t added = 0;
    for (const MoteRange *range = active; range < active + count; range++) {
        if (needs_entry(batch, range->instance)) {
            const MoteHistoryEntry *old = mote_history_entry(batch, range->instance);
            added += entry_size(batch, range->instance);
            *replaced += old ? old->size : 0;
        }
    }
    return added;
}

// Drops the instances' entries, and lists those that need new ones.
static uint32_t drop_entries(MoteBatch *batch, const MoteRange *active, uint32_t count, MoteRange *listed) {
    uint32_t listed_count = 0;
    for (const MoteRange *range = active; range < active + count; range++) {
        uint32_t instance = range->instance;
        batch->cold[instance].history = 0;
        listed[listed_count] = (MoteRange){.instance = instance};
        listed_count += needs_entry(batch, instance);
    }
    return listed_count;
}

static void append_entry(MoteBatch *batch, uint32_t instance) {
    MoteHistory *history = batch->history;
    const MoteHistoryPlan *plan = &history->plan;
    MoteHistoryEntry *entry = entry_at(history, history->log_size);
    *entry = (MoteHistoryEntry){.size = entry_size(batch, instance),
                                .step = batch->states[instance].clock.step,
                                .world_step = batch->context->world_steps,
                                .has_jumped = plan->follows_owner && batch->cold[instance].step_after_jump ==
                                                                         batch->states[instance].clock.step,
                                .instance = MOTE_NONE};
    batch->cold[instance].history = history->log_size;
    history->log_size += entry->size;
    mote_get_words(batch, instance, MOTE_ENGINE_PREVIOUS_POSITION, MOTE_POSE_WORDS, entry->start_pose);
    mote_get_words(batch, instance, MOTE_ENGINE_POSITION, MOTE_POSE_WORDS, entry->end_pose);
    for (uint32_t i = 0; i < plan->values.count; i++) {
        mote_history_words(history, entry)[i] = mote_batch_column(batch, plan->values.items[i])[instance];
    }
    size_t words = plan->values.count;
    for (uint32_t i = 0; i < plan->track_count; i++) {
        uint32_t rows = batch->stores[plan->tracks[i].table].pool.rows[instance];
        entry->tracks[i] = (MoteKeptRows){.first_word = words, .count = rows};
        words += (size_t)rows * (plan->tracks[i].moving_count + 1);
    }
}

static bool copy_track(MoteBatch *batch, uint32_t number, const MoteRange *listed, uint32_t count) {
    MoteHistory *history = batch->history;
    const MoteTrack *track = &history->plan.tracks[number];
    const MotePool *pool = &batch->stores[track->table].pool;
    MoteRange *ranges = batch->scratch.ranges;
    uint32_t range_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t instance = listed[i].instance;
        ranges[range_count] = (MoteRange){instance, pool->starts[instance], .count = pool->rows[instance]};
        range_count += pool->rows[instance] > 0;
    }
    MoteHostRows rows = mote_track_rows(batch, track, track->moving_count + 1, ranges, range_count);
    if (!mote_host_rows_read(&rows, &history->staging, NULL)) {
        return false;
    }
    for (uint32_t i = 0; i < range_count; i++) {
        MoteHistoryEntry *entry = mote_history_entry(batch, ranges[i].instance);
        for (uint32_t column = 0; column < rows.column_count; column++) {
            memcpy(mote_history_column(history, entry, number, column), mote_host_rows_at(&rows, column, i),
                   ranges[i].count * sizeof(uint32_t));
        }
    }
    return true;
}

static size_t live_size(const MoteBatch *batch) {
    size_t size = GAP;
    for (uint32_t instance = 0; instance < batch->count; instance++) {
        const MoteHistoryEntry *entry = mote_history_entry(batch, instance);
        size += entry ? entry->size : 0;
    }
    return size;
}

bool mote_history_record(MoteBatch *batch, const MoteRange *active, uint32_t count) {
    const MoteHeap *heap = &batch->context->heap;
    if (batch->effect->renderer_count == 0) {
        return true;
    }
    if (!batch->history && (heap->is_closed || !(batch->history = create_history(batch)))) {
        return !heap->is_closed;
    }
    MoteHistory *history = batch->history;
    size_t replaced = 0;
    size_t added = measure_entries(batch, active, count, &replaced);
    bool is_full = history->log_size + added > mote_block_size(history->log);
    // A quarter of what is kept stays free, so that sliding it is seldom needed.
    size_t kept = is_full ? live_size(batch) - replaced : 0;
    size_t needed = kept + kept / 4 + added;
    if (heap->is_closed && needed > mote_block_size(history->log)) {
        return false;
    }
    MoteRange *listed = batch->scratch.aux_ranges;
    count = drop_entries(batch, active, count, listed);
    if (is_full) {
        compact_log(batch);
        if (!mote_reserve_ahead(&heap->uncounted, &history->log, needed, 1)) {
            return true;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        append_entry(batch, listed[i].instance);
    }
    bool copied = true;
    for (uint32_t track = 0; count > 0 && copied && track < history->plan.track_count; track++) {
        copied = copy_track(batch, track, listed, count);
    }
    for (uint32_t i = 0; !copied && i < count; i++) {
        batch->cold[listed[i].instance].history = 0;
    }
    return true;
}

// Shifting the origin

void mote_history_shift_slot(const MoteBatch *batch, uint32_t table, uint32_t slot, float by) {
    const MoteHistory *history = batch->history;
    for (uint32_t number = 0; history && number < history->plan.track_count; number++) {
        const MoteTrack *track = &history->plan.tracks[number];
        MoteIndexList moving = {track->columns, track->table == table ? track->moving_count : 0};
        uint32_t column = mote_index_list_find(moving, slot);
        for (uint32_t instance = 0; column != MOTE_NONE && instance < batch->count; instance++) {
            MoteHistoryEntry *entry = mote_history_entry(batch, instance);
            if (entry) {
                mote_shift_words(mote_history_column(history, entry, number, column), entry->tracks[number].count, by);
            }
        }
    }
}

void mote_history_shift_owners(const MoteBatch *batch, const float origin[3]) {
    for (uint32_t instance = 0; instance < batch->count; instance++) {
        MoteHistoryEntry *entry = mote_history_entry(batch, instance);
        for (uint32_t axis = 0; entry && axis < 3; axis++) {
            mote_shift_words(&entry->start_pose[axis], 1, origin[axis]);
            mote_shift_words(&entry->end_pose[axis], 1, origin[axis]);
        }
    }
}

// Releasing

static void release_scratch(MoteHistory *history, const MoteContext *context) {
    mote_staging_release(&history->staging, context);
    mote_release(&context->heap.uncounted, history->saved);
    history->saved = NULL;
}

void mote_history_trim(MoteBatch *batch) {
    MoteHistory *history = batch->history;
    if (!history || live_size(batch) == GAP) {
        mote_history_release(batch);
        return;
    }
    release_scratch(history, batch->context);
    compact_log(batch);
    const MoteAllocator *allocator = &batch->context->heap.uncounted;
    char *log = mote_allocate_raw(allocator, history->log_size, 1);
    if (log) {
        memcpy(log, history->log, history->log_size);
        mote_release(allocator, history->log);
        history->log = log;
    }
}

void mote_history_release(MoteBatch *batch) {
    MoteHistory *history = batch->history;
    if (!history) {
        return;
    }
    for (uint32_t instance = 0; instance < batch->count; instance++) {
        batch->cold[instance].history = 0;
    }
    release_scratch(history, batch->context);
    mote_release(&batch->context->heap.uncounted, history->log);
    MoteArena arena = history->arena;
    mote_arena_release(&arena);
    batch->history = NULL;
}
