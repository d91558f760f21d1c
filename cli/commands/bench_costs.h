// Sums a profile by stage, by module or by line.
#ifndef MOTE_CLI_COMMANDS_BENCH_COSTS_H
#define MOTE_CLI_COMMANDS_BENCH_COSTS_H

#include "mote/world.h"

typedef enum CostLevel { BY_STAGE, BY_MODULE, BY_LINE, COST_LEVEL_COUNT } CostLevel;

// The entries are sorted by descending cost. The members that the level does not distinguish are empty or 0.
typedef struct Costs {
    MoteProfileEntry *entries; // The caller frees the entries.
    size_t count;
} Costs;

// A module's cost is that of its own lines, without the modules that it calls. Work outside any module, or that
// belongs to no line, counts only for its stage.
Costs costs_sum(const MoteProfileEntry *profile, size_t count, CostLevel level);

#endif
