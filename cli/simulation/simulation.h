// A world that plays a scenario. Whatever goes wrong in it ends the command.
#ifndef MOTE_CLI_SIMULATION_SIMULATION_H
#define MOTE_CLI_SIMULATION_SIMULATION_H

#include "cli/simulation/scenario.h"
#include "mote/world.h"

typedef struct Simulation {
    const Scenario *scenario;
    const MoteEffect *effect;
    MoteBackend *backend;
    MoteWorld *world;
    MoteInstance *instances; // Output describes the first.
    uint64_t step;           // The number of the last one taken, counting those before a snapshot.

    // The owner is at origin + velocity * time, so that no rounding builds up from step to step.
    double origin[3];
    MotePose pose;

    // Of the last step:
    double step_seconds;
    MoteNotice *records; // The notices of records, from all instances.
    size_t record_count;
    size_t record_capacity;
    MoteInstance faulted; // The first that did, or all zeros.
} Simulation;

// `scenario` is bound to `effect`, and both outlive the simulation. It takes `backend` as its own.
Simulation simulation_begin(const Scenario *scenario, const MoteEffect *effect, MoteBackend *backend);
void simulation_end(Simulation *simulation);

// Back to before step 1, with the parameters as they are now.
void simulation_restart(Simulation *simulation);

void simulation_step(Simulation *simulation);
// The two halves of simulation_step, for a caller that looks at a fault first.
void simulation_step_unchecked(Simulation *simulation);
void simulation_require_no_fault(const Simulation *simulation);

// Messages name an instance by its seed.
uint32_t simulation_seed_of(const Simulation *simulation, MoteInstance instance);

// Carries out --save-state, if it was given.
void simulation_save(Simulation *simulation);

uint64_t simulation_hash(Simulation *simulation, MoteInstance instance);

// Returns one attribute of every element, for the caller to free. Component c of row r is at index r * width + c.
// The table must have the attribute.
uint32_t *simulation_read(Simulation *simulation, MoteInstance instance, uint32_t table, const char *name);

#endif
