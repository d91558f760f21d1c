// A scenario is what the host does to an effect, and when. Every subcommand that simulates builds one from the same
// flags.
//
// It is built in two phases. scenario_parse checks the command line alone, and scenario_bind then resolves names and
// converts values against the effect.
#ifndef MOTE_CLI_SIMULATION_SCENARIO_H
#define MOTE_CLI_SIMULATION_SCENARIO_H

#include "cli/simulation/animation_flags.h"
#include "cli/support/arguments.h"

extern const FlagGroup SCENARIO_FLAGS;

// The largest step number. Flags are parsed as doubles, which hold every integer up to this one.
#define MAX_STEP (INT64_C(1) << 53)

// The `name=1,2,3` of a --set or a --send.
typedef struct Assignment {
    char *name;
    StringList values;
    uint64_t step; // For a --send, the step before which the record is sent; 0 means never.

    // scenario_bind fills in these members.
    uint32_t index;       // The index of the parameter, or of the event's table.
    uint32_t *components; // The values, converted to their types.
} Assignment;

typedef struct Assignments {
    Assignment *items;
    size_t count;
} Assignments;

// The value of a flag that takes X,Y,Z. It is zero if the flag was not given.
typedef struct VectorFlag {
    float xyz[3];
    bool given;
} VectorFlag;

VectorFlag flag_vector(const Arguments *arguments, const char *flag);

typedef struct Scenario {
    uint64_t steps;
    float seconds;    // The duration of each step.
    float fixed_step; // The duration of the instances' own steps, or 0 if they take those of the world.
    bool times_poses;
    uint32_t seed;
    uint32_t instance_count;
    VectorFlag position; // The position at which the owner starts.
    VectorFlag velocity;
    uint64_t stop_at; // The step before which the instances are stopped, or 0 for never.
    Assignments parameters;
    Assignments sends;
    AssetFlags assets;
    AnimationFlags animations;
    const char *load_path; // The snapshot to start from, or NULL.
    const char *save_path; // The file for the final snapshot, or NULL.
    size_t memory_limit;
    uint64_t loop_pass_limit;
    uint64_t work_limit;

    FileContents snapshot; // The contents of `load_path`, which scenario_bind reads.
} Scenario;

// Parses the flags. It reads no file, so that wrong usage is reported first.
Scenario scenario_parse(const Arguments *arguments);
// Resolves the scenario's names and values against the effect, reads the assets and the snapshot, and checks that
// `save_path` can be written. Any mismatch ends the command.
void scenario_bind(Scenario *scenario, EffectFile *file);
void scenario_release(Scenario *scenario);

#endif
