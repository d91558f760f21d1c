// A world that plays a scenario. Any failure in it ends the command.
#ifndef MOTE_CLI_SIMULATION_SIMULATION_H
#define MOTE_CLI_SIMULATION_SIMULATION_H

#include "cli/simulation/scenario.h"
#include "mote/world.h"

typedef struct Simulation {
    const Scenario *scenario;
    const MoteEffect *effect;
    MoteBackend *backend;
    bool borrows_backend;
    bool borrows_world;
    MoteWorld *world;
    MoteInstance *instances; // The scenario's instances. Output describes the first one.
    uint64_t step;           // The number of the last step taken, counting the steps before a snapshot.

    // The owner's position is computed as origin + velocity * time, so that rounding errors do not accumulate.
    double origin[3];
    MotePose pose;

    // These members describe the last step.
    double step_seconds; // The wall-clock time that the step took.
    MoteNotice *records; // The notices that carry event records, from all instances.
    size_t record_count;
    size_t record_capacity;
    MoteInstance faulted; // The first instance that faulted in any step, or all zeros.
} Simulation;

// `scenario` must be bound to `effect`, and both must outlive the simulation. The simulation takes ownership of
// `backend`.
Simulation simulation_begin(const Scenario *scenario, const MoteEffect *effect, MoteBackend *backend);
// Begins the same scenario in a second world on the back end of `other`, which must outlive the result.
Simulation simulation_begin_beside(const Simulation *other);
// Begins another scenario in the world of `first`, which must outlive the result.
Simulation simulation_join(const Simulation *first, const Scenario *scenario, const MoteEffect *effect);
void simulation_end(Simulation *simulation);

// Goes back to before step 1. Parameters keep their current values.
void simulation_restart(Simulation *simulation);

// Returns the time in the clips of --animate. It follows from the step alone, so a snapshot need not hold it.
static inline double simulation_clip_time(const Simulation *simulation) {
    return (double)simulation->step * simulation->scenario->seconds;
}
// Gives the instances the joints of that time. With `is_jump`, the change is not a motion.
void simulation_animate(const Simulation *simulation, bool is_jump);

// Does what the scenario asks for before a step. A simulation that has joined another calls only this, just before
// that one takes its step.
void simulation_prepare_step(Simulation *simulation);
// Takes one step, and fails if an instance has faulted.
void simulation_step(Simulation *simulation);
// These are the two halves of simulation_step, for a caller that inspects or tolerates faults.
void simulation_step_unchecked(Simulation *simulation);
void simulation_require_no_fault(const Simulation *simulation);

// Returns the instance's seed, by which messages name the instance.
uint32_t simulation_seed_of(const Simulation *simulation, MoteInstance instance);

// Writes a snapshot of the first instance, if --save-state was given.
void simulation_save(Simulation *simulation);

uint64_t simulation_hash(Simulation *simulation, MoteInstance instance);

// Returns one attribute of every element, for the caller to free. Component c of row r is at index r * width + c.
// The table must have the attribute.
uint32_t *simulation_read(Simulation *simulation, MoteInstance instance, uint32_t table, const char *name);

#endif
