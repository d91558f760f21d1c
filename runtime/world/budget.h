// What a world keeps of its budget. world/budgeting.h acts on it.
#ifndef MOTE_RUNTIME_WORLD_BUDGET_H
#define MOTE_RUNTIME_WORLD_BUDGET_H

#include "mote/budget.h"

// The members of a MoteBudget. World snapshots store this struct as it is.
typedef struct MoteBudgetSettings {
    uint32_t max_instances;
    uint32_t instance_limit;
    uint64_t max_work;
    float fade_distance;
    float max_distance;
} MoteBudgetSettings;

// All zeros is no budget.
typedef struct MoteBudgetState {
    MoteBudgetSettings settings;
    // Scratch for each handle slot, which is not counted.
    uint64_t *keys;
    struct MoteRankedInstance *ranked;
    uint32_t ranked_count; // The running instances, while the world steps.

    // If it is known, this is at least the counted work of all instances. Whatever adds to that work clears the flag.
    bool knows_work;
    uint64_t most_work;
} MoteBudgetState;

#endif
