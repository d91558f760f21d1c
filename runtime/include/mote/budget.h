// Budgets keep a world's cost within bounds when a game asks for more effects than it can afford.
//
// They act in two ways only: mote_instance_create refuses an instance, with MOTE_ERROR_BUDGET, and a step lowers the
// Engine.Emitter.SpawnCountScale that an instance's programs see. No particle or instance is ever removed. They count
// work and never time, and use the host's LOD distance and never the camera, so a replay gives the same bits. World
// snapshots hold the budget and the priorities. The rules of mote/world.h hold here too.
//
// An instance is more important than another if its priority is higher, or if that is equal and its LOD distance is
// less. It is running unless it is paused, finished or faulted, or its time scale is 0. Only running instances count.
#ifndef MOTE_BUDGET_H
#define MOTE_BUDGET_H

#include "mote/world.h"

// A member that is zero sets no cap, which is how a world begins.
typedef struct MoteBudget {
    // Only this many of the most important instances spawn, and a new one that would not be among them is refused. One
    // that is pushed out of them lives on until it finishes, so for a while there can be more.
    uint32_t max_instances;
    // A new instance is refused while this many are running, however important it is.
    uint32_t instance_limit;

    // A cap on the work of one step of each instance, added up, in the units of MoteWorldDesc.work_limit. Each instance
    // looks at the last steps of all that are at least as important, itself included. Its spawn scale falls from 1,
    // where they did three quarters of this, to 0, where they did all of it. A new instance is refused at that point.
    uint64_t max_work;

    // The spawn scale falls from 1 at the first of these LOD distances to 0 at the second, from which a new instance is
    // refused. `fade_distance` is at most `max_distance`, and 0 stands for the same.
    float fade_distance;
    float max_distance;

    uint64_t reserved[4];
} MoteBudget;

// Replaces the budget. NULL turns it off. On failure nothing changes.
MOTE_API bool mote_world_set_budget(MoteWorld *world, const MoteBudget *budget, MoteError *error);
MOTE_API MoteBudget mote_world_budget(const MoteWorld *world);

typedef struct MoteBudgetUse {
    uint32_t running; // The instances that are running.
    uint32_t scaled;  // Those of them whose spawn scale the last step lowered.
    uint64_t work;    // The work of their last steps. It is counted only under a `max_work`, which may be UINT64_MAX.
    uint64_t reserved[4];
} MoteBudgetUse;

MOTE_API MoteBudgetUse mote_world_budget_use(const MoteWorld *world);

// Replaces MoteInstanceDesc.priority.
MOTE_API void mote_instance_set_priority(MoteWorld *world, MoteInstance instance, int32_t priority);
// Returns what the budget multiplied the instance's spawn scale by in the last step of the world, from 0 to 1.
MOTE_API float mote_instance_budget_scale(const MoteWorld *world, MoteInstance instance);

#endif
