// A batch is all instances of one effect in one world, stored as a structure of arrays so that one dispatch can run a
// stage for all of them.
//
// An instance index, named `instance` in the code, is a position in the batch's arrays. The indices are dense: when an
// instance is removed, the last one takes its index. No result may therefore depend on their order. The host never sees
// them, and uses handles instead (see world/handles.h).
//
// What programs read of an instance is in the instance words, which have a column for each instance slot of the effect
// (see MoteEffect) and a row for each instance. Particles and cells are in the pools of the stores.
#ifndef MOTE_RUNTIME_STORAGE_BATCH_H
#define MOTE_RUNTIME_STORAGE_BATCH_H

#include "runtime/storage/mapping.h"
#include "runtime/storage/pack_cache.h"
#include "runtime/storage/preparations.h"
#include "runtime/storage/profile.h"
#include "runtime/storage/scratch.h"
#include "runtime/storage/scratch_buffer.h"
#include "runtime/storage/slice_cache.h"
#include "runtime/storage/store.h"
#include "runtime/storage/values.h"

enum { MOTE_MAX_STEPS_AT_ONCE = 1 << 16 }; // The limit on the steps of a warm-up, and of catching up with a fixed step.

// The words of a position, a rotation and a scale, which are consecutive in the instance words.
enum { MOTE_POSE_WORDS = MOTE_ENGINE_PREVIOUS_POSITION - MOTE_ENGINE_POSITION };

// Why an instance faulted. Snapshots hold these numbers.
typedef enum MoteFaultCause {
    MOTE_CAUSE_NONE,
    MOTE_CAUSE_LOOP_LIMIT, // The language's limit or the host's. Back ends may differ in which they meet first.
    MOTE_CAUSE_ITERATION_LIMIT,
    MOTE_CAUSE_MEMORY_LIMIT,
    MOTE_CAUSE_ALLOCATOR,
    MOTE_CAUSE_DEVICE,
    MOTE_CAUSE_WORK_LIMIT,
    MOTE_CAUSE_WORK_OR_LOOP_LIMIT, // A running loop passed one of them. Back ends may differ in which they meet first.
    MOTE_CAUSE_COUNT
} MoteFaultCause;

// An instance's clock. Snapshots store this struct as it is.
typedef struct MoteInstanceClock {
    uint64_t step;          // The number of steps that the instance has begun.
    uint64_t finished_step; // The step in which it became finished, or 0.
    double time;
    double accumulator; // The seconds that have built up towards the next fixed step.
    float time_scale;
    float fixed_step;
} MoteInstanceClock;

// The limits on steps from MoteInstanceDesc, with the defaults filled in. Snapshots store this struct as it is.
typedef struct MoteStepSettings {
    float warm_up_step;
    uint32_t warm_up_steps;
    uint32_t max_fixed_steps;
} MoteStepSettings;

// What every step reads or writes of an instance, apart from its instance words. It fills one cache line.
typedef struct MoteInstanceState {
    MoteInstanceClock clock;
    uint32_t handle; // The index of its handle slot.
    bool paused;
    bool faulted;
    bool moving;         // Its poses at the start and at the end of the next step may differ.
    bool has_new_tables; // At least one of its MoteTableStates has `is_new` set.

    // The remaining members matter only while the world steps.
    uint64_t passes_left; // The loop passes that it may still make in this step.
    uint32_t steps_due;   // The steps that it has still to take, apart from the current one and any warm-up.
    bool stepping;        // It is one of the step's active instances.
    bool warming_up;
    bool has_target; // MoteColdState.target_pose is in use.

    bool times_poses; // It has a fixed step and MOTE_POSES_TIMED. This setting is here because every step reads it.
} MoteInstanceState;
_Static_assert(sizeof(MoteInstanceState) == MOTE_ALIGNMENT, "an instance's state must fill one cache line");

// The rarely used part of an instance's state. It is kept apart so that MoteInstanceState fits in a cache line.
typedef struct MoteColdState {
    MoteStepSettings settings;
    // With shared poses, the seconds of the frames since its last fixed step. It is 0 unless programs read
    // Engine.Frame.
    float seconds_waited;
    uint32_t fault_stage; // The index of the stage in which it faulted, or MOTE_NONE if it is no stage of this effect.
    uint8_t cause;        // A MoteFaultCause.
    bool owes_notice;     // It faulted while it took no step, and the host has not been told.
    // While fixed steps end at poses along the way, this is the pose that the host last set.
    uint32_t target_pose[MOTE_POSE_WORDS];
    // With timed poses, these are the pose as the step of the world begins, and the seconds from there to the target.
    uint32_t frame_pose[MOTE_POSE_WORDS];
    double frame_seconds;
    // The full name of the stage in which it faulted, if a reload has removed that stage. Otherwise NULL.
    const char *former_stage;
    size_t history;           // Where its record is in the batch's history (see storage/history.h), or 0.
    uint64_t step_after_jump; // The step that follows the owner's last jump, or 0. Only the history needs it.
} MoteColdState;

// Identifies a batch in a snapshot of a world, which stores this struct as it is.
typedef struct MoteEffectKey {
    uint64_t code_hash;
    uint64_t ordinal; // The number of effects with the same code that were added to the world earlier.
} MoteEffectKey;

// The memory that a restore needs in one table.
typedef struct MoteTableDemand {
    uint64_t total_capacity; // The capacities of all spans, added up.
    uint64_t items;          // The number of FIFO items.
    uint32_t spans;
    uint32_t rows; // The rows of the last instance that was checked.
} MoteTableDemand;

// What snapshots need of a batch. It is allocated with the batch, so that saving and restoring need not allocate it.
typedef struct MoteSnapshotLayout {
    uint32_t *slots;  // The instance slots that are saved.
    uint8_t *scalars; // The type of each saved slot.
    uint32_t slot_count;
    MoteEffectKey key; // It is valid only while a world is saved.

    // The remaining members are the scratch of a restore.
    uint32_t instance_demand; // The number of this batch's instances in the snapshot.
    uint32_t instances_loaded;
    MoteTableDemand *demands; // One for each table.
} MoteSnapshotLayout;

// A batch's place in its world (see world/batch_list.h).
typedef struct MoteBatchLinks {
    struct MoteBatch *previous;
    struct MoteBatch *next;
    MoteHashLink by_effect;
    MoteLink in_untrimmed;
    uint64_t serial; // It rises in the order of the list.
    bool is_occupied;
} MoteBatchLinks;

// What the automatic placement of a batch remembers (see world/placement.c).
typedef struct MoteAutoPlacement {
    uint32_t steps;
    uint32_t misplaced_steps; // The successive steps for which the other side would have been better.
    bool avoids_device;       // Building its kernels, moving it or a step on the device has failed.
    bool counts_passes;       // Its loop passes are counted in this step of the world.
    uint64_t loop_work;       // The work of those that were last counted.
} MoteAutoPlacement;

typedef struct MoteBatch {
    MoteContext *context;
    // The context's or its host, except while a job steps the batch on one of that host's workers.
    MoteBackend *backend;
    MoteBatchLinks links;
    const MoteEffect *effect;
    MotePreparations preparations;
    MotePrepared *prepared; // The one of those that `backend` runs.
    uint32_t placement;     // A MotePlacement.
    MoteAutoPlacement auto_placement;
    struct MoteRunAhead *ahead; // NULL unless the batch is on a device.
    MoteArena arena;            // It holds the batch itself, and all that does not grow with the instances.

    MoteStore *stores;          // One for each table.
    MoteTableView *views;       // One for each table, as scratch for a dispatch.
    MoteMapping *mappings;      // One for each table, as scratch for work on all tables at once.
    MoteFifoSet spawn_requests; // Each item is a MoteBirths.
    uint32_t *initial_words;    // A new instance's value for each instance slot.
    uint32_t rate_count;        // The number of `spawn_rate` instructions in the effect.
    bool reads_counts;          // Some program reads a count of particles or emitters from Engine.
    bool reads_jumps;           // Some program reads Engine.Owner.Teleported or Teleports. Otherwise both stay 0.
    bool reads_frame;           // Some program reads Engine.Frame.
    bool has_moving_copies;     // Some binding may have `may_move` set.
    bool has_events;            // The effect has an event table.
    MoteProfile *profile;       // NULL until profiling is switched on.
    uint64_t profile_epoch;     // The MoteContext.profile_epoch that `profile` belongs to.
    MoteSnapshotLayout *snapshot;
    MoteSliceCache slices;
    MotePackCache packs;
    struct MoteBoundsPlan *bounds_plan; // NULL until bounds are asked for.
    struct MoteHistory *history;        // NULL until a step is kept for interpolation.
    MoteInstanceScratch scratch;
    MoteWorkScratch work;
    uint64_t *sort_keys;         // Scratch for mote_sort_keys, with two keys for each instance.
    uint32_t ranges_done;        // How far a dispatch had come when it failed in a job (see step/bind_assets.h), or 0.
    MoteColumns gathered_meshes; // Scratch for world/meshes.c, which is not counted.

    uint32_t count;    // The number of instances.
    uint32_t capacity; // The capacity of every array with an entry for each instance, and the stride of `words`.
    uint32_t *words;   // The instance words.
    MoteInstanceState *states;
    MoteColdState *cold;
    double *remainders; // For each instance and each `spawn_rate`, the fraction of a birth that is carried over.
} MoteBatch;

// Gives the batch capacity for `count` instances. This may move every array that has an entry for each instance.
bool mote_batch_reserve(MoteBatch *batch, uint32_t count, MoteError *error);

void mote_batch_release_gathered_meshes(MoteBatch *batch);

// Makes a back end that of the batch and of its particles and cells. It moves nothing.
void mote_batch_use_backend(MoteBatch *batch, MoteBackend *backend);

// Starts the batch's profile from zero, if profiling has been switched on since it last started.
void mote_batch_update_profile(MoteBatch *batch);

static inline bool mote_batch_reserve_transfer(MoteBatch *batch, uint32_t columns, uint32_t rows, MoteColumns *view,
                                               MoteError *error) {
    return mote_scratch_reserve_transfer(&batch->work, &batch->context->heap, batch->backend, columns, rows, view,
                                         error);
}

// Opens `mappings` for reading one instance's rows, or all rows if `instance` is MOTE_NONE. The caller must call
// mote_batch_unmap after a failure too.
bool mote_batch_map(MoteBatch *batch, uint32_t instance, MoteError *error);
void mote_batch_unmap(MoteBatch *batch);

// Returns the column of an instance slot, which has a word for each instance.
static inline uint32_t *mote_batch_column(const MoteBatch *batch, uint32_t slot) {
    assert(slot < batch->effect->instance_slot_count);
    return batch->words + (size_t)slot * batch->capacity;
}

// These copy the bits of `count` consecutive instance slots of one instance.
static inline void mote_get_words(const MoteBatch *batch, uint32_t instance, uint32_t slot, uint32_t count,
                                  uint32_t *to) {
    assert(instance < batch->count);
    for (uint32_t i = 0; i < count; i++) {
        to[i] = mote_batch_column(batch, slot + i)[instance];
    }
}
static inline void mote_set_words(MoteBatch *batch, uint32_t instance, uint32_t slot, uint32_t count,
                                  const void *from) {
    assert(instance < batch->count);
    for (uint32_t i = 0; i < count; i++) {
        mote_batch_column(batch, slot + i)[instance] = mote_word_from_host(from, i, MOTE_INT);
    }
}

// Converts the variable that begins at an instance slot for the host.
static inline void mote_value_to_host(void *to, const MoteBatch *batch, uint32_t instance, uint32_t slot,
                                      MoteType type) {
    mote_rows_to_host(to, mote_batch_column(batch, slot) + instance, batch->capacity, 0, 1, type);
}

static inline double *mote_remainders(const MoteBatch *batch, uint32_t instance) {
    return batch->remainders + (size_t)instance * batch->rate_count;
}

static inline MoteStore *mote_emitter_store(const MoteBatch *batch, uint32_t emitter) {
    assert(emitter < batch->effect->emitter_count);
    return &batch->stores[batch->effect->emitters[emitter].table];
}

// Returns a word for each instance, which is 1 if the emitter is dormant in it (see storage/guard.h).
static inline uint32_t *mote_dormant_column(const MoteBatch *batch, const MoteStore *store) {
    return mote_batch_column(batch,
                             mote_place_slot(batch->effect, (uint32_t)(store - batch->stores), MOTE_PLACE_DORMANT));
}

// Returns one of an emitter's stages. `position` counts from the emitter's first stage, so it can be
// MOTE_PARTICLE_SPAWN, for example.
static inline const MoteStage *mote_emitter_stage(const MoteEffect *effect, uint32_t emitter, uint32_t position) {
    return &effect->stages[effect->emitters[emitter].first_stage + position];
}

// Whether the stage's setup or body reads any Engine slot from `first` to `last`.
static inline bool mote_stage_reads_engine(const MoteStage *stage, uint32_t first, uint32_t last) {
    bool reads = false;
    for (uint32_t slot = first; slot <= last; slot++) {
        reads |= stage->usage.engine[slot] || stage->setup_usage.engine[slot];
    }
    return reads;
}

// Returns NULL while profiling is off.
static inline MoteProfile *mote_active_profile(const MoteBatch *batch) {
    return batch->context->profiling ? batch->profile : NULL;
}

#endif
