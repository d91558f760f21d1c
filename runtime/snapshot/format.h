// The snapshot format: the state of instances as bytes. All numbers are little-endian.
//
//   instance snapshot   MoteSnapshotHeader, instance
//   world snapshot      MoteSnapshotHeader, the optional parts that its subject names, and for each handle slot:
//                       MoteSavedHandle and, if it is in use, MoteEffectKey, instance
//   instance            MoteSavedInstance, the optional parts that its flags name, the slots of MoteSnapshotLayout,
//                       the remainders, and for each table with MOTE_TRAIT_SAVED: MoteSavedTable, its rows column by
//                       column or the 64-bit hash of its shared asset, and its pending FIFO items
//   bindings            a 32-bit count, and for each: the asset's hash, and the name with a zero byte
//   moving rows         a 32-bit count, and for each: MoteSavedMovingRows, the name with a zero byte, and the rows
//                       column by column
//
// Version 2 added the optional parts, each of which is left out while it has its default, shared assets, and the
// mark of an event whose parent has an unusual space. A snapshot with none of these is written as version 1.
//
// A state hash covers the same bytes, except for the header and each MoteEffectKey. Those hold code hashes, and leaving
// them out makes the state hash independent of how the code was optimised. It also leaves out the column of
// MoteEmitter.teleports_slot until the owner's first jump, since that is all zeros until then, and it takes every event
// as unmarked, so that a version 1 effect keeps its hashes. It leaves out a world's bindings and MOTE_SAVED_FOLLOWS,
// so that it depends on what an instance reads and not on who bound it, and a shared asset that equals the effect's own
// rows counts as those.
#ifndef MOTE_RUNTIME_SNAPSHOT_FORMAT_H
#define MOTE_RUNTIME_SNAPSHOT_FORMAT_H

#include "runtime/storage/batch.h"

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Snapshots are copied as they lie in memory, which must be little-endian"
#endif

#define MOTE_INSTANCE_MAGIC "MTSI"
#define MOTE_WORLD_MAGIC "MTSW"

enum { MOTE_FIRST_SNAPSHOT_VERSION = 1, MOTE_LATEST_SNAPSHOT_VERSION = 2 };

typedef struct MoteSnapshotHeader {
    char magic[4];
    uint32_t version;
    uint64_t size;     // The size of the whole snapshot, in bytes.
    uint64_t checksum; // XXH3 of all that follows this member.
    uint64_t subject;  // The code hash of an instance's effect, or a MoteSavedWorld.
} MoteSnapshotHeader;

// The flags of MoteSavedWorld. The optional parts follow it in this order.
enum {
    MOTE_SAVED_BINDINGS = 1,
    MOTE_SAVED_BUDGET = 2, // A MoteBudgetSettings follows, and a MoteInstanceBudget comes after each MoteEffectKey.
    MOTE_SAVED_MOVING_ROWS = 4, // The joints and colliders that the host has set for the whole world.
};

typedef struct MoteSavedMovingRows {
    uint32_t kind; // A MoteTableKind.
    uint32_t rows;
} MoteSavedMovingRows;

typedef struct MoteSavedWorld {
    uint32_t handle_count;
    uint32_t flags;
} MoteSavedWorld;

typedef struct MoteSavedHandle {
    uint32_t generation;
    uint32_t in_use;
} MoteSavedHandle;

// The flags of MoteSavedInstance. The optional parts follow it in this order.
enum {
    MOTE_SAVED_PAUSED = 1,
    MOTE_SAVED_JUMPS = 2,       // A MoteSavedJumps follows.
    MOTE_SAVED_TIMED_POSES = 4, // The words of MoteColdState.frame_pose follow.
    MOTE_SAVED_WAIT = 8,        // MoteColdState.seconds_waited follows.
};

typedef struct MoteSavedInstance {
    MoteInstanceClock clock;
    MoteStepSettings settings;
    uint32_t flags;
    uint32_t cause;
    uint32_t fault_stage;
} MoteSavedInstance;
_Static_assert(sizeof(MoteSavedInstance) == 64, "the size is part of the format");

// The Engine slots from MOTE_ENGINE_TELEPORTED on.
typedef struct MoteSavedJumps {
    uint32_t teleported;
    uint32_t teleports;
} MoteSavedJumps;

static inline size_t mote_saved_optional_size(uint32_t flags) {
    return (flags & MOTE_SAVED_JUMPS ? sizeof(MoteSavedJumps) : 0) +
           (flags & MOTE_SAVED_TIMED_POSES ? MOTE_POSE_WORDS * sizeof(uint32_t) : 0) +
           (flags & MOTE_SAVED_WAIT ? sizeof(float) : 0);
}

// The flags of MoteSavedTable.
enum {
    MOTE_SAVED_FINISHED = 1,
    MOTE_SAVED_NEW = 2,
    MOTE_SAVED_REPLACED = 4, // The rows are a private copy of an asset.
    MOTE_SAVED_BOUND = 8,    // The hash of a shared asset follows.
    MOTE_SAVED_FOLLOWS = 16, // That asset is the world's binding, and not the instance's own.
};

// In place of its flags, an emitter's saved event has 1 if they differ from the usual ones, and otherwise 0. Those are
// the flags of the emitter's parents if all of them have one space, and otherwise of the emitter itself.
static inline uint32_t mote_usual_event_flags(const MoteEffect *effect, const MoteStore *store) {
    const bool *has_parent = store->emitter.has_waiting_parent;
    bool is_local =
        has_parent[0] != has_parent[1] ? has_parent[1] : effect->emitters[store->table->emitter].local_space;
    return is_local ? MOTE_EVENT_IS_LOCAL : 0U;
}

typedef struct MoteSavedTable {
    uint32_t flags;
    uint32_t size[3]; // The number of rows is the product. An asset that is not replaced saves no rows.
    uint64_t pending; // The number of FIFO items.
    uint64_t pending_births;
    uint64_t born;
    uint64_t dropped;
} MoteSavedTable;

#endif
