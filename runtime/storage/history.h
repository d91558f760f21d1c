// A batch's history: for each instance, a copy of what moves (see history_plan.h) as it was before the last step.
//
// Instances step at different times, and their copies differ in size. So the copies are entries in a log, in host
// memory. A new entry is appended, and the instance's earlier one becomes garbage. When the log is full, the live
// entries slide to its start (mark and compact). An entry holds no row of a pool, so a repack does not touch it, and
// MoteColdState.history is its only reference, so whatever resets that struct drops it.
//
// The history is no part of the state, and does not count toward the memory limit.
#ifndef MOTE_RUNTIME_STORAGE_HISTORY_H
#define MOTE_RUNTIME_STORAGE_HISTORY_H

#include "runtime/storage/history_plan.h"
#include "runtime/storage/staging.h"

// One instance's copy of a track. Its columns follow each other, in the order of MoteTrack.columns.
typedef struct MoteKeptRows {
    size_t first_word;
    uint32_t count;
    size_t saved; // While a view is drawn, where the state's own columns are in MoteHistory.saved.
} MoteKeptRows;

// An entry is this header, a MoteKeptRows for each track, and then words: the plan's values, and the tracks' columns.
typedef struct MoteHistoryEntry {
    size_t size;         // In bytes.
    uint64_t step;       // The instance's step that followed the copy.
    uint64_t world_step; // MoteContext.world_steps during that step.
    uint32_t start_pose[MOTE_POSE_WORDS];
    uint32_t end_pose[MOTE_POSE_WORDS];
    bool has_jumped;   // The owner jumped just before the step, and the effect may have followed it.
    uint32_t instance; // While the log is compacted, the instance that refers to the entry. Otherwise MOTE_NONE.

    // These members are in use while a view is drawn (see streams/history_blend.c).
    bool is_chosen;
    uint32_t next_chosen; // The next instance that the view interpolates, or MOTE_NONE.
    float blend;
    size_t saved; // Where the state's own instance words are in MoteHistory.saved.

    MoteKeptRows tracks[];
} MoteHistoryEntry;

typedef struct MoteHistory {
    MoteArena arena; // It holds the history itself, and its plan.
    MoteHistoryPlan plan;
    char *log;
    size_t log_size; // The bytes in use. The log begins with a gap, so that 0 is no entry.
    MoteStaging staging;

    // These members are in use while a view is drawn.
    uint32_t first_chosen;   // MOTE_NONE between views.
    MoteBatch *next_batch;   // The next batch that the view interpolates.
    uint32_t *saved;         // What the interpolated values have displaced.
    bool has_blended_words;  // The instance words hold interpolated values.
    uint32_t blended_tracks; // The number of leading tracks whose columns do.
} MoteHistory;

// Keeps a copy for each of the instances, whose step has begun and has run no stage yet. A step that another follows
// at once needs none. Returns false, and changes nothing, if it needs memory while the heap is closed. If the allocator
// fails, the instances just have no copy.
bool mote_history_record(MoteBatch *batch, const MoteRange *active, uint32_t count);

// Returns the instance's entry, whatever step it is of, or NULL.
static inline MoteHistoryEntry *mote_history_entry(const MoteBatch *batch, uint32_t instance) {
    size_t offset = batch->cold[instance].history;
    return offset > 0 ? (MoteHistoryEntry *)(void *)(batch->history->log + offset) : NULL;
}

static inline uint32_t *mote_history_words(const MoteHistory *history, MoteHistoryEntry *entry) {
    return (uint32_t *)(void *)(entry->tracks + history->plan.track_count);
}

// Returns one of the kept columns of a track.
static inline uint32_t *mote_history_column(const MoteHistory *history, MoteHistoryEntry *entry, uint32_t track,
                                            uint32_t column) {
    const MoteKeptRows *kept = &entry->tracks[track];
    return mote_history_words(history, entry) + kept->first_word + (size_t)column * kept->count;
}

// Describes the first `column_count` of a track's columns in the ranges, for storage/staging.h.
static inline MoteHostRows mote_track_rows(MoteBatch *batch, const MoteTrack *track, uint32_t column_count,
                                           const MoteRange *ranges, uint32_t range_count) {
    const MotePool *pool = &batch->stores[track->table].pool;
    return (MoteHostRows){batch,          mote_pool_columns(pool, 0, pool->data_columns),
                          track->columns, column_count,
                          ranges,         .range_count = range_count};
}

static inline void mote_shift_words(uint32_t *words, uint32_t count, float by) {
    for (uint32_t i = 0; i < count; i++) {
        words[i] = bits_of(float_of(words[i]) - by);
    }
}

// These follow a shift of the world's origin, in one slot of an emitter and in the owners' positions.
void mote_history_shift_slot(const MoteBatch *batch, uint32_t table, uint32_t slot, float by);
void mote_history_shift_owners(const MoteBatch *batch, const float origin[3]);

// Releases the memory that no entry needs.
void mote_history_trim(MoteBatch *batch);
// Drops every entry, and releases all memory.
void mote_history_release(MoteBatch *batch);

#endif
