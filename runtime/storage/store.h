// A store holds one table of an effect for all instances of a batch. What it uses depends on the kind of table:
//
//   kind           columns of its pool (data | scratch)                         FIFO items
//   emitter        attributes | newborns' DeltaTime, stage scratch, neighbours  `emit` events
//   grid, target   channels, two columns of scatter sums each | stage scratch   none
//   asset          the private copies of instances | none                       none
//   event          no pool                                                      records
//   neighbours     no pool: its columns are in its emitter's                    none
//
// A grid has sums only if a stage scatters into it. Stage scratch is the read copy and then the outbox, and the stages
// of a table all reuse the same columns.
#ifndef MOTE_RUNTIME_STORAGE_STORE_H
#define MOTE_RUNTIME_STORAGE_STORE_H

#include "runtime/storage/context.h"
#include "runtime/storage/fifo.h"
#include "runtime/storage/pool_resize.h"

// One instance's state of an emitter.
typedef struct MoteEmitterState {
    MoteFifo requests;       // This step's spawn requests, in MoteBatch.spawn_requests.
    bool finished;           // The emitter has ended, so its spawn requests are ignored.
    bool finishing;          // It ran `finish`, and is finished once this step's emitter_update has ended.
    uint64_t pending_births; // The births that its events ask for, including events that were counted and not kept.
    uint64_t born;           // The number of particles born so far, which also gives the next ID.
    uint64_t changes;        // It rises when particles move, come or go, which makes the neighbour tables stale.
} MoteEmitterState;

// What one instance's part of a neighbour table was built from. All zeros means that it has not been built.
typedef struct MoteNeighborState {
    uint32_t pool_version; // The `version` of the emitter's pool.
    uint64_t changes;      // The emitter's `changes`.
} MoteNeighborState;

// One instance's state of a table, apart from its rows.
typedef struct MoteTableState {
    MoteFifo pending; // An emitter's events, or the host's records for an event table. Other kinds have none.
    bool is_new;      // A reload added this simulated table, so its `once` stages run in the next step.
    uint64_t dropped; // The number of births or records that were past the capacity, so far.
    union {
        MoteEmitterState emitter;
        MoteFifo outgoing; // For an event table: the records that the effect has sent in this step.
        MoteNeighborState neighbors;
    };
} MoteTableState;

// An item in an emitter's FIFOs has these header words, and then the Source values.
enum { MOTE_EVENT_BIRTHS, MOTE_EVENT_FLAGS, MOTE_EVENT_SOURCE };
enum {
    MOTE_EVENT_ENDS_STEP = 1, // Its births are at the end of this step, and otherwise at the start of the next.
    MOTE_EVENT_IS_LOCAL = 2,  // Its parent, and so its Source, is in local space.
};

// In `source_slots`, a Source bool that is true for every record.
#define MOTE_ALWAYS_TRUE (MOTE_NONE - 1)

typedef struct MoteEmitterStore {
    uint32_t *source_slots; // For each listener and Source slot, the slot of the record, MOTE_NONE or MOTE_ALWAYS_TRUE.
    uint32_t first_rate;    // The index of its first `spawn_rate` among an instance's remainders.
    uint32_t rate_count;    // The number of its `spawn_rate` instructions.
    uint32_t guard;         // The guard of its emitter_update (see storage/guard.h), or MOTE_NONE.
    uint32_t age_slot;      // This slot and the next are valid only if the emitter `expires`.
    uint32_t lifetime_slot;
    bool expires;      // From version 2: its particles can die of age, which makes room for births.
    bool keeps_newest; // From version 2: it has `replace_oldest`.
    // Whether a parent in world space, and one in local space, can send it an event that waits for the next step.
    bool has_waiting_parent[2];
    bool has_neighbors;   // A neighbour table indexes it.
    bool requests_births; // Its emitter_update has a `spawn` or `spawn_rate`.
    bool receives_events; // Births can also come from an `emit` or from the host's records.
} MoteEmitterStore;

// What one instance reads as an asset (see storage/bindings.h).
typedef struct MoteBinding {
    MoteAssetSource *source; // NULL for a private copy.
    bool is_pinned;          // It ignores the world's binding, and is a use of the source's held asset, if any.
    bool may_move;           // It is a private copy that has been set since the world's last step.
    bool has_radius;
    float radius; // That of a private copy of a mesh, once it has been asked for.
} MoteBinding;

typedef struct MoteAssetStore {
    struct MoteBatch *batch;
    MoteAssetSource own;
    MoteAssetSource *common; // The source of the instances that are not pinned.
    MoteBinding *bindings;   // One for each instance.
    uint32_t pinned_count;
    MoteAssetName *name; // NULL for an array, and for a part that follows its owner.
    MoteLink in_name;
    float own_radius;         // For a mesh, the result of mote_measure_mesh.
    bool is_read_by_elements; // The body of a stage over elements reads it, so a device needs it.
    bool has_stale_copies;    // Private copies have changed in the pool's mirror, and not yet on the device.
    // The result of mote_store_reads_twin for the last asset that it compared.
    bool compared_equal;
    uint64_t compared_hash;
} MoteAssetStore;

typedef struct MoteStore {
    const MoteTable *table;
    MoteTableState *states; // One for each instance.
    // These two arrays have an entry for each instance, and only emitters use them. They are apart from `states`
    // because every step scans them.
    uint32_t *old_counts; // The number of particles that are not newborn, from the births until particle_update.
    uint64_t *requested;  // The births of this step's spawn requests, including requests that were not kept.
    MotePool pool;
    MoteFifoSet fifos;       // The items of every instance's `pending` and `outgoing`.
    uint32_t scratch_column; // The first column of stage scratch.
    union {
        MoteEmitterStore emitter;
        MoteAssetStore asset;
        uint32_t first_column; // For a neighbour table: its first column in the emitter's pool.
        bool has_listeners;    // For an event table: its records give births in some emitter.
    };
} MoteStore;

static inline bool mote_store_is_emitter(const MoteStore *store) { return store->table->kind == MOTE_TABLE_EMITTER; }
static inline bool mote_store_is_event(const MoteStore *store) { return store->table->kind == MOTE_TABLE_EVENT; }
static inline bool mote_store_is_imported(const MoteStore *store) {
    return mote_table_is(store->table, MOTE_TRAIT_IMPORTED);
}
static inline bool mote_store_has_pool(const MoteStore *store) { return store->pool.column_count > 0; }

// A FIFO item is this many header words, followed by the words of mote_item_layout.
static inline uint32_t mote_item_header_words(const MoteStore *store) {
    return mote_store_is_emitter(store) ? MOTE_EVENT_SOURCE : 0;
}

static inline const MoteLayout *mote_item_layout(const MoteEffect *effect, const MoteTable *table) {
    return table->kind == MOTE_TABLE_EMITTER ? &effect->emitters[table->emitter].source : &table->layout;
}

// Whether an emitter has particles or pending events, or may still request births.
static inline bool mote_emitter_is_alive(const MoteStore *store, uint32_t instance) {
    assert(mote_store_is_emitter(store));
    const MoteEmitterState *state = &store->states[instance].emitter;
    return store->pool.rows[instance] > 0 || state->pending_births > 0 ||
           (store->emitter.requests_births && !state->finished);
}

// Whether the instance has a private copy in the pool. One with no rows has no span.
static inline bool mote_asset_is_replaced(const MoteStore *store, uint32_t instance) {
    assert(mote_table_is_asset(store->table));
    return !store->asset.bindings[instance].source;
}

// Returns the shared asset that an instance reads, or NULL if it reads the effect's own rows or a private copy.
static inline MoteAsset *mote_store_asset(const MoteStore *store, uint32_t instance) {
    const MoteAssetSource *source = mote_table_is_asset(store->table) ? store->asset.bindings[instance].source : NULL;
    return source && source->held ? source->held->asset : NULL;
}

// Returns how far the mesh that an instance reads reaches from its origin. No mesh is measured twice.
float mote_mesh_radius(const MoteStore *mesh, uint32_t instance);

// Returns the variable that has this name and type, or NULL.
const MoteVariable *mote_find_variable(const MoteLayout *layout, const char *name, MoteType type);

// Fills in a store for each table, with no instances and no buffers. `moves` becomes each pool's. Returns false if
// there is no memory.
bool mote_stores_init(MoteStore *stores, const MoteEffect *effect, MoteContext *context, MoteMove *const *moves,
                      MoteArena *arena);

// Whether an emitter of the instance has given out any ID twice.
static inline bool mote_ids_have_wrapped(const MoteStore *store, uint32_t instance) {
    return store->states[instance].emitter.born > (uint64_t)MOTE_ID_MASK + 1;
}

#endif
