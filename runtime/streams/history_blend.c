// Chooses the instances to interpolate, and swaps their interpolated values into the state and out again.
#include "runtime/streams/history_blend.h"

#include "mote/interpolation.h"
#include "runtime/storage/history.h"
#include "runtime/storage/instances.h"
#include "runtime/streams/history_math.h"
#include "runtime/streams/render_program.h"

// The instance words that are displaced are Engine.Time, the end pose, and then the plan's values.
enum { SAVED_TIME, SAVED_POSE, SAVED_VALUES = SAVED_POSE + MOTE_POSE_WORDS };

#define FOR_EACH_CHOSEN(instance, batch)                                                                               \
    for (uint32_t instance = (batch)->history->first_chosen; (instance) != MOTE_NONE;                                  \
         (instance) = mote_history_entry(batch, instance)->next_chosen)

bool mote_world_set_interpolation(MoteWorld *world, MoteInterpolation what) {
    if ((uint32_t)what > MOTE_INTERPOLATE_PARTICLES_AND_OWNERS) {
        return false;
    }
    world->context.interpolation = what;
    MoteFloatMode mode = mote_float_mode_enter();
    for (uint32_t i = 0; what == MOTE_INTERPOLATE_NOTHING && i < world->batches.occupied_count; i++) {
        mote_history_release(world->batches.occupied[i]);
    }
    return mote_restore_float_mode(mode, true);
}

// Choosing

// The world's blend lies between the world's last two steps, so it says nothing of an instance that sat those out.
static void choose(MoteWorld *world, MoteBatch *batch, uint32_t instance) {
    const MoteInstanceState *state = &batch->states[instance];
    MoteHistoryEntry *entry = mote_history_entry(batch, instance);
    if (!entry || entry->is_chosen || state->faulted || entry->step != state->clock.step ||
        (state->clock.fixed_step == 0 && entry->world_step != world->context.world_steps)) {
        return;
    }
    entry->blend = mote_render_blend(world, batch, instance);
    if (entry->blend < 1) {
        MoteHistory *history = batch->history;
        if (history->first_chosen == MOTE_NONE) {
            history->next_batch = world->first_interpolated;
            world->first_interpolated = batch;
        }
        entry->is_chosen = true;
        entry->next_chosen = history->first_chosen;
        history->first_chosen = instance;
    }
}

static bool reserve_saved(MoteBatch *batch, MoteError *error) {
    MoteHistory *history = batch->history;
    const MoteHistoryPlan *plan = &history->plan;
    size_t words = 0;
    FOR_EACH_CHOSEN(instance, batch) {
        MoteHistoryEntry *entry = mote_history_entry(batch, instance);
        entry->saved = words;
        words += SAVED_VALUES + plan->values.count;
        for (uint32_t i = 0; i < plan->track_count; i++) {
            entry->tracks[i].saved = words;
            words += (size_t)batch->stores[plan->tracks[i].table].pool.rows[instance] * plan->tracks[i].moving_count;
        }
    }
    return mote_reserve_ahead(&batch->context->heap.uncounted, &history->saved, words, sizeof *history->saved) ||
           mote_fail_memory(error);
}

// Returns the seconds by which what is drawn is behind the state.
static float lag_of(const MoteBatch *batch, uint32_t instance) {
    return (1 - mote_history_entry(batch, instance)->blend) *
           float_of(mote_batch_column(batch, MOTE_ENGINE_DELTA_TIME)[instance]);
}

// Instance words

static void blend_words(MoteBatch *batch, uint32_t instance) {
    const MoteHistory *history = batch->history;
    MoteHistoryEntry *entry = mote_history_entry(batch, instance);
    uint32_t *saved = history->saved + entry->saved;
    uint32_t *time = &mote_batch_column(batch, MOTE_ENGINE_TIME)[instance];
    saved[SAVED_TIME] = *time;
    *time = bits_of((float)(batch->states[instance].clock.time - lag_of(batch, instance)));

    // The next step starts where the last one ended, unless the owner has jumped since.
    uint32_t pose[MOTE_POSE_WORDS];
    mote_get_words(batch, instance, MOTE_ENGINE_POSITION, MOTE_POSE_WORDS, saved + SAVED_POSE);
    mote_get_words(batch, instance, MOTE_ENGINE_PREVIOUS_POSITION, MOTE_POSE_WORDS, pose);
    if (batch->context->interpolation == MOTE_INTERPOLATE_PARTICLES_AND_OWNERS &&
        memcmp(pose, entry->end_pose, sizeof pose) == 0) {
        mote_blend_pose(pose, entry->start_pose, entry->blend);
        mote_set_words(batch, instance, MOTE_ENGINE_POSITION, MOTE_POSE_WORDS, pose);
    }

    // Before the first step, the spawn stages have not yet given the values.
    bool blends = entry->step > 1 && !entry->has_jumped;
    for (uint32_t i = 0; i < history->plan.values.count; i++) {
        uint32_t *value = &mote_batch_column(batch, history->plan.values.items[i])[instance];
        saved[SAVED_VALUES + i] = *value;
        *value = blends ? mote_blend_word(mote_history_words(history, entry)[i], *value, entry->blend) : *value;
    }
}

// An instance that a failing device has faulted meanwhile has no values left.
static void restore_words(MoteBatch *batch, uint32_t instance) {
    const MoteHistory *history = batch->history;
    const uint32_t *saved = history->saved + mote_history_entry(batch, instance)->saved;
    mote_set_words(batch, instance, MOTE_ENGINE_TIME, 1, saved + SAVED_TIME);
    mote_set_words(batch, instance, MOTE_ENGINE_POSITION, MOTE_POSE_WORDS, saved + SAVED_POSE);
    for (uint32_t i = 0; !batch->states[instance].faulted && i < history->plan.values.count; i++) {
        mote_batch_column(batch, history->plan.values.items[i])[instance] = saved[SAVED_VALUES + i];
    }
}

// Particles

// Lists the chosen instances whose particles of a track are interpolated. They are about to move.
static MoteHostRows list_rows(MoteBatch *batch, const MoteTrack *track, uint32_t column_count) {
    const MoteStore *store = &batch->stores[track->table];
    MoteRange *ranges = batch->scratch.ranges;
    uint32_t count = 0;
    FOR_EACH_CHOSEN(instance, batch) {
        uint32_t rows = store->pool.rows[instance];
        if (rows > 0 && (track->is_local || !mote_history_entry(batch, instance)->has_jumped)) {
            ranges[count++] = (MoteRange){instance, store->pool.starts[instance], .count = rows};
            if (store->emitter.has_neighbors) {
                mote_invalidate_neighbors(store, instance);
            }
        }
    }
    return mote_track_rows(batch, track, column_count, ranges, count);
}

// Copies a range's moving columns to the history's `saved`, or back.
static void copy_saved(const MoteHostRows *rows, uint32_t number, uint32_t range, bool restores) {
    const MoteHistory *history = rows->batch->history;
    size_t count = rows->ranges[range].count;
    uint32_t *saved =
        history->saved + mote_history_entry(rows->batch, rows->ranges[range].instance)->tracks[number].saved;
    for (uint32_t column = 0; column < history->plan.tracks[number].moving_count; column++, saved += count) {
        uint32_t *own = mote_host_rows_at(rows, column, range);
        memcpy(restores ? own : saved, restores ? saved : own, count * sizeof *own);
    }
}

static bool blend_track(MoteBatch *batch, uint32_t number, MoteError *error) {
    MoteHistory *history = batch->history;
    const MoteTrack *track = &history->plan.tracks[number];
    MoteHostRows rows = list_rows(batch, track, track->moving_count + 1);
    if (!mote_host_rows_read(&rows, &history->staging, error)) {
        return false;
    }
    for (uint32_t range = 0; range < rows.range_count; range++) {
        uint32_t instance = rows.ranges[range].instance;
        MoteHistoryEntry *entry = mote_history_entry(batch, instance);
        copy_saved(&rows, number, range, false);
        mote_blend_particles(&(MoteBlendJob){track, &rows, range, mote_history_column(history, entry, number, 0),
                                             entry->tracks[number].count, entry->blend, lag_of(batch, instance)});
    }
    history->blended_tracks++;
    return mote_host_rows_flush(&rows, error);
}

// If a device cannot take the state back, the instances fault (see world/losses.h).
static bool restore_track(MoteBatch *batch, uint32_t number, MoteError *error) {
    MoteHistory *history = batch->history;
    const MoteTrack *track = &history->plan.tracks[number];
    MoteHostRows rows = list_rows(batch, track, track->moving_count);
    bool restored = mote_host_rows_open(&rows, &history->staging, error);
    for (uint32_t range = 0; restored && range < rows.range_count; range++) {
        copy_saved(&rows, number, range, true);
    }
    restored = restored && mote_host_rows_flush(&rows, error);
    for (const MoteRange *range = rows.ranges; !restored && range < rows.ranges + rows.range_count; range++) {
        mote_pool_lose_rows(&batch->stores[track->table].pool, range->start, range->start + range->count);
    }
    return restored;
}

// Batches

static bool blend_batch(MoteBatch *batch, MoteError *error) {
    MoteHistory *history = batch->history;
    bool blended = history->has_blended_words = reserve_saved(batch, error);
    if (blended) {
        FOR_EACH_CHOSEN(instance, batch) { blend_words(batch, instance); }
    }
    for (uint32_t track = 0; blended && track < history->plan.track_count; track++) {
        blended = blend_track(batch, track, error);
    }
    return blended;
}

static bool restore_batch(MoteBatch *batch, MoteError *error) {
    MoteHistory *history = batch->history;
    bool restored = true;
    for (uint32_t track = 0; track < history->blended_tracks; track++) {
        restored = restore_track(batch, track, restored ? error : NULL) && restored;
    }
    FOR_EACH_CHOSEN(instance, batch) {
        if (history->has_blended_words) {
            restore_words(batch, instance);
        }
        mote_history_entry(batch, instance)->is_chosen = false;
    }
    history->first_chosen = MOTE_NONE;
    history->has_blended_words = false;
    history->blended_tracks = 0;
    return restored;
}

bool mote_interpolation_begin(MoteWorld *world, const MoteInstance *instances, size_t count, MoteError *error) {
    assert(!world->first_interpolated);
    for (size_t i = count; world->context.interpolation != MOTE_INTERPOLATE_NOTHING && i-- > 0;) {
        const MoteHandleSlot *handle = mote_handles_find(&world->handles, instances[i]);
        if (handle) {
            choose(world, handle->batch, handle->instance);
        }
    }
    bool blended = true;
    for (MoteBatch *batch = world->first_interpolated; blended && batch; batch = batch->history->next_batch) {
        blended = blend_batch(batch, error);
    }
    return blended;
}

bool mote_interpolation_end(MoteWorld *world, MoteError *error) {
    bool restored = true;
    for (MoteBatch *batch = world->first_interpolated; batch; batch = batch->history->next_batch) {
        restored = restore_batch(batch, restored ? error : NULL) && restored;
    }
    world->first_interpolated = NULL;
    return restored;
}
