// The state of instances as bytes: what hashes cover and snapshots hold. All numbers are little-endian.
//
//   instance snapshot   MoteSnapshotHeader, instance
//   world snapshot      MoteSnapshotHeader, for each seat: MoteSavedSeat and, if it is taken, MoteSavedEffect, instance
//   instance            MoteSavedLane, its state slots, its remainders, and for each table but neighbours:
//                       MoteSavedPart, its rows column by column, and the items that wait in its queue
//
// A hash covers all of this but the header and each MoteSavedEffect, so it does not depend on how code was optimised.
#ifndef MOTE_RUNTIME_SNAPSHOT_FORMAT_H
#define MOTE_RUNTIME_SNAPSHOT_FORMAT_H

#include "runtime/world/world.h"

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "Snapshots are copied as they lie in memory, which must be little-endian"
#endif

#define MOTE_INSTANCE_MAGIC "MTSI"
#define MOTE_WORLD_MAGIC "MTSW"

enum { MOTE_SNAPSHOT_VERSION = 1 };

typedef struct MoteSnapshotHeader {
    char magic[4];
    uint32_t version;
    uint64_t size;     // Of the whole snapshot.
    uint64_t checksum; // XXH3 of all that follows this member.
    uint64_t subject;  // An instance's code hash, or the number of a world's seats.
} MoteSnapshotHeader;

typedef struct MoteSavedSeat {
    uint32_t generation;
    uint32_t taken;
} MoteSavedSeat;

typedef struct MoteSavedEffect {
    uint64_t code_hash;
    uint64_t twin; // How many effects with the same code came into the world before it.
} MoteSavedEffect;

typedef struct MoteSavedLane {
    uint64_t step;
    uint64_t finished_step;
    double time;
    double owed;
    float time_scale;
    float fixed_step;
    float warm_up_step;
    uint32_t warm_up_steps;
    uint32_t max_fixed_steps;
    uint32_t paused;
    uint32_t cause;
    uint32_t fault_stage;
} MoteSavedLane;

enum { MOTE_SAVED_FINISHED = 1, MOTE_SAVED_FRESH = 2, MOTE_SAVED_REPLACED = 4 };

typedef struct MoteSavedPart {
    uint32_t flags;
    uint32_t size[3]; // Its rows are the product. An asset that is not replaced has none.
    uint64_t waiting; // Items.
    uint64_t waiting_births;
    uint64_t born;
    uint64_t dropped;
} MoteSavedPart;

// What a restore needs room for in one table.
typedef struct MoteDemand {
    uint64_t rooms;
    uint64_t items;
    uint32_t spans;
    uint32_t rows; // Of the last lane.
} MoteDemand;

typedef struct MoteStateLayout {
    uint32_t *slots;  // The instance slots that are state,
    uint8_t *scalars; // and their types.
    uint32_t slot_count;
    MoteSavedEffect name; // Brought up to date by mote_name_effects.

    // Scratch of a restore.
    uint32_t lane_demand;
    uint32_t lanes_loaded;
    MoteDemand *demands; // By table.
} MoteStateLayout;

// False if the group's arena runs out.
bool mote_state_lay_out(MoteGroup *group);
void mote_name_effects(MoteWorld *world);

// The types of the last words of each item in a table's queue. An emitter's items begin with two more.
const MoteLayout *mote_item_layout(const MoteEffect *effect, const MoteTable *table);

// The group's `windows`, onto one lane or with MOTE_NONE onto all. They need closing after a failure too.
bool mote_group_open_windows(MoteGroup *group, uint32_t lane, MoteError *error);
void mote_group_close_windows(MoteGroup *group);

#endif
