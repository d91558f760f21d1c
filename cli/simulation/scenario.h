// The flags of every command that simulates: what the host does to an effect, and when.
#ifndef MOTE_CLI_SIMULATION_SCENARIO_H
#define MOTE_CLI_SIMULATION_SCENARIO_H

#include "cli/simulation/effect_file.h"
#include "cli/support/arguments.h"

extern const FlagGroup SCENARIO_FLAGS;

#define MAX_STEP (INT64_C(1) << 53)

// The `name=1,2,3` of a --set or a --send.
typedef struct Assignment {
    char *name;
    StringList values;
    uint64_t step; // Of a --send.

    // From scenario_bind:
    uint32_t index; // Of the parameter, or of the event's table.
    uint32_t *components;
} Assignment;

typedef struct Assignments {
    Assignment *items;
    size_t count;
} Assignments;

// A flag that takes x,y,z.
typedef struct VectorFlag {
    float xyz[3];
    bool given;
} VectorFlag;

VectorFlag flag_vector(const Arguments *arguments, const char *flag);

typedef struct Scenario {
    uint64_t steps;
    float seconds; // Of each step.
    uint32_t seed;
    uint32_t instance_count;
    VectorFlag position;
    VectorFlag velocity;
    uint64_t stop_at; // 0 for never.
    Assignments parameters;
    Assignments sends;
    const char *load_path; // Or NULL.
    const char *save_path; // Or NULL.
    size_t memory_limit;
    uint64_t loop_pass_limit;

    FileContents snapshot; // From scenario_bind.
} Scenario;

// Reads no file, so that wrong usage is reported first.
Scenario scenario_parse(const Arguments *arguments);
// Finds its names in the effect, reads its snapshot, and fails if they do not fit.
void scenario_bind(Scenario *scenario, const EffectFile *file);
void scenario_release(Scenario *scenario);

#endif
