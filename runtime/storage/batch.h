// A group is all instances of one effect in one world. Each is a lane: an index into the arrays that the group keeps.
// Lanes are dense, so the last takes the place of one that is removed. No result depends on their order.
#ifndef MOTE_RUNTIME_STORAGE_BATCH_H
#define MOTE_RUNTIME_STORAGE_BATCH_H

#include "mote/world.h"
#include "runtime/storage/fifo.h"
#include "runtime/storage/mapping.h"

// Why an instance faulted. Snapshots hold these numbers.
typedef enum MoteCause {
    MOTE_CAUSE_NONE,
    MOTE_CAUSE_LOOP_LIMIT, // Of the language or of the host. Which comes first can depend on the back end.
    MOTE_CAUSE_ITERATION_LIMIT,
    MOTE_CAUSE_MEMORY_LIMIT,
    MOTE_CAUSE_ALLOCATOR,
    MOTE_CAUSE_DEVICE,
    MOTE_CAUSE_COUNT
} MoteCause;

// Position, rotation and scale, as they lie in the instance words.
enum { MOTE_POSE_WORDS = MOTE_ENGINE_PREVIOUS_POSITION - MOTE_ENGINE_POSITION };

// What every step needs of an instance, beside its instance words.
typedef struct MoteLane {
    uint64_t step;
    uint64_t finished_step;
    double time;
    double owed; // Seconds towards the next fixed step.
    float time_scale;
    float fixed_step;
    uint32_t index; // Of its handle.
    bool paused;
    bool faulted;
    bool moving;    // The two ends of its pose may differ.
    bool has_fresh; // One of its parts is `fresh`.

    // While the world steps.
    uint64_t passes_left;
    uint32_t steps_due; // Not counting the one that it is taking, nor warm-up.
    bool stepping;
    bool warming;
    bool has_goal;
} MoteLane;

// What few steps need.
typedef struct MoteLaneExtra {
    uint32_t warm_up_steps;
    float warm_up_step;
    uint32_t max_fixed_steps;
    MoteCause cause;
    uint32_t fault_stage;
    uint32_t goal[MOTE_POSE_WORDS]; // While it takes several steps in one of the world's: the pose after the last.
} MoteLaneExtra;

// One instance's share of a table, beside its rows.
typedef struct MotePart {
    MoteChain passing; // Within a step: an emitter's asks for births, or an event's records on their way out.
    MoteChain waiting; // An emitter's events, or the host's records.
    bool finished;
    bool finishing;          // It is finished from the next step on.
    bool fresh;              // A reload made it anew, so its `once` stages are due again.
    uint32_t indexed;        // Of neighbours: the `packings` of their emitter's pool when built; 0 when stale.
    uint64_t waiting_births; // What `waiting` asks for, with the events that it had no need to keep.
    uint64_t born;
    uint64_t dropped;
} MotePart;

// The words of an item in an emitter's queue. An item of an event's queue is just its record.
enum { MOTE_EVENT_BIRTHS, MOTE_EVENT_FRACTION, MOTE_EVENT_SOURCE };

// A table, for all lanes.
//
// An emitter's pool holds its attributes, the newborns' DeltaTime, its stages' scratch, and its neighbour tables.
// A grid's holds its channels, their sums if anything scatters into it, and its stages' scratch.
typedef struct MoteStore {
    const MoteTable *table;
    MotePart *parts;      // By lane.
    uint32_t *old_counts; // By lane: the particles that are not newborn, between births and particle_update.
    uint64_t *asked;      // By lane: as `waiting_births`, for `passing`. Apart, since every step looks at it.
    MotePool pool;
    MoteQueue queue;
    uint32_t scratch_column;  // Where a stage keeps its frozen columns, and then its outbox.
    uint32_t neighbor_column; // Of neighbours: their first in their emitter's pool.
    uint32_t next_neighbors;  // The first table of neighbours that index this emitter, or the next; or MOTE_NONE.
    uint32_t first_rate;      // Of an emitter: its first in a lane's remainders.
    uint32_t *fields;         // Of an emitter, by listener and Source slot: the record's slot, or MOTE_NONE.
    bool asks;                // Of an emitter: it has a `spawn` or `spawn_rate`.
    bool is_fed;              // Of an emitter: events can wait for it, or records ask for its births.
    bool is_heard;            // Of an event: an emitter asks for births on it.
} MoteStore;

typedef struct MoteGroup {
    MoteWorld *world;
    struct MoteGroup *next;
    const MoteEffect *effect;
    MotePrepared *prepared;
    MotePrepared *prepared_on_host;
    MoteArena arena;

    MoteStore *stores;    // By table, like the next two.
    MoteTableView *views; // Scratch of a dispatch.
    MoteWindow *windows;  // Scratch of whatever walks all tables at once.
    MoteQueue asks;       // Each item is a MoteBirths.
    uint32_t *new_words;  // By instance slot: what a lane begins with.
    uint32_t rate_count;
    bool reads_counts; // A program reads a count of particles or emitters from Engine.
    bool has_events;   // It has a table of that kind.
    struct MoteProfile *profile;
    struct MoteStateLayout *state;

    uint32_t lane_count;
    uint32_t lane_capacity; // Also the stride of `words`.
    uint32_t *words;
    MoteLane *lanes;
    MoteLaneExtra *extras;
    double *remainders; // Of each spawn_rate, lane by lane.
} MoteGroup;

// The group is not yet in the world's list.
MoteGroup *mote_group_create(MoteWorld *world, const MoteEffect *effect, MoteError *error);
void mote_group_destroy(MoteGroup *group);

// An instance slot of every lane.
static inline uint32_t *mote_words(const MoteGroup *group, uint32_t slot) {
    return group->words + (size_t)slot * group->lane_capacity;
}

static inline MoteStore *mote_emitter_store(const MoteGroup *group, uint32_t emitter) {
    return &group->stores[group->effect->emitters[emitter].table];
}

static inline const MoteStage *mote_emitter_stage(const MoteEffect *effect, uint32_t emitter, uint32_t which) {
    return &effect->stages[effect->emitters[emitter].first_stage + which];
}

static inline bool mote_store_has_pool(const MoteStore *store) { return store->pool.column_count > 0; }

// An asset is the effect's own until the host replaces it, and a replacement with no rows has no span.
static inline bool mote_asset_is_replaced(const MoteStore *store, uint32_t lane) {
    return store->pool.homes[lane] != MOTE_NONE || store->pool.rows[lane] != store->table->capacity;
}

// For each slot of `to`, the slot of `from` that has the same name and type, or MOTE_NONE.
void mote_match_slots(const MoteLayout *to, const MoteLayout *from, uint32_t *slots);

// Lanes

bool mote_group_reserve_lanes(MoteGroup *group, uint32_t count, MoteError *error);
// Adds a lane, for which room was reserved, with the effect's defaults and no cells.
uint32_t mote_group_add_lane(MoteGroup *group);
// The caller tells the handle of the lane that takes its place.
void mote_group_remove_lane(MoteGroup *group, uint32_t lane);
// Removes all lanes, and adds that many new ones.
void mote_group_reset(MoteGroup *group, uint32_t lane_count);

// Takes away all that the effect has made: particles, cells, events, remainders, and System and Emitter values.
void mote_lane_empty(MoteGroup *group, uint32_t lane);
// Makes sure that mote_lane_clear_grids finds room.
bool mote_lane_reserve_grids(MoteGroup *group, uint32_t lane, MoteError *error);
bool mote_lane_clear_grids(MoteGroup *group, uint32_t lane, MoteError *error);
void mote_lane_stop(MoteGroup *group, uint32_t lane);
// Makes the pose at the start of the next step the same as at its end.
void mote_lane_arrive(MoteGroup *group, uint32_t lane);
// Whether the two ends of its pose differ.
bool mote_lane_is_moving(const MoteGroup *group, uint32_t lane);
// Makes the step end at the goal, if the lane has one.
void mote_lane_take_goal(MoteGroup *group, uint32_t lane);
void mote_lane_set_asset_size(MoteGroup *group, uint32_t lane, uint32_t table, const uint32_t size[3]);
// Brings the Engine values that mirror the lane's clock up to date.
static inline void mote_lane_show_clock(MoteGroup *group, uint32_t lane) {
    mote_words(group, MOTE_ENGINE_TIME)[lane] = bits_of((float)group->lanes[lane].time);
    mote_words(group, MOTE_ENGINE_STEP)[lane] = (uint32_t)group->lanes[lane].step;
}
// The same for its counts of particles and emitters. They are no state, so a render program needs this first too.
void mote_lane_show_counts(MoteGroup *group, uint32_t lane);
// Whether an emitter has particles or events, or may yet ask for births.
static inline bool mote_emitter_is_alive(const MoteStore *store, uint32_t lane) {
    return store->pool.rows[lane] > 0 || store->parts[lane].waiting_births > 0 ||
           (store->asks && !store->parts[lane].finished);
}
// To be called when an emitter's particles have moved, come or gone.
static inline void mote_neighbors_go_stale(MoteGroup *group, const MoteStore *emitter, uint32_t lane) {
    for (uint32_t table = emitter->next_neighbors; table != MOTE_NONE; table = group->stores[table].next_neighbors) {
        group->stores[table].parts[lane].indexed = 0;
    }
}

#endif
