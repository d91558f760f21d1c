// What interpolation keeps of an effect: the floats that steps change and that render programs read.
#ifndef MOTE_RUNTIME_STORAGE_HISTORY_PLAN_H
#define MOTE_RUNTIME_STORAGE_HISTORY_PLAN_H

#include "vm/effect.h"

// The kept columns of one emitter.
typedef struct MoteTrack {
    uint32_t table;
    uint32_t *columns;     // The slots that are interpolated, in ascending order, and then the slot of the ID.
    uint32_t moving_count; // The number of them before the ID. It is at least 1.
    // Where these built-in attributes begin in `columns`, or MOTE_NONE. Each is there whole or not at all.
    uint32_t position;
    uint32_t velocity;
    uint32_t age;
    uint32_t rotation;
    uint32_t orientation;
    bool is_local;
} MoteTrack;

typedef struct MoteHistoryPlan {
    MoteTrack *tracks;
    uint32_t track_count;
    MoteIndexList values; // The instance slots of the System and Emitter values that are interpolated.
    bool follows_owner;   // An update reads the owner's pose, so a jump may carry any value or particle along.
} MoteHistoryPlan;

// Returns false if there is no memory.
bool mote_history_plan_build(MoteHistoryPlan *plan, const MoteEffect *effect, MoteArena *arena);

#endif
