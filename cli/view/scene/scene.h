// The effects that mote play and mote render show, all playing in one world.
//
// Each file on the command line is a placement, with a scenario and instances of its own. Placements of the same file
// share its effect. Any failure ends the command.
#ifndef MOTE_CLI_VIEW_SCENE_SCENE_H
#define MOTE_CLI_VIEW_SCENE_SCENE_H

#include "cli/simulation/backend_flags.h"
#include "cli/simulation/simulation.h"

typedef struct Placement {
    EffectFile *file;
    VectorFlag offset; // What --at and --spacing add to the owner's position.
    Scenario scenario; // It has only those of the named parameters, events and assets that the effect has.
    Simulation simulation;
} Placement;

typedef struct Scene {
    Scenario flags; // The simulation flags as they were given, bound to no effect.
    EffectFile *files;
    size_t file_count;
    Placement *placements; // The first one's simulation owns the world.
    size_t count;
} Scene;

// Parses the flags. It reads no file, so that wrong usage is reported first.
Scene scene_parse(const Arguments *arguments);
// Opens the files, and binds the flags to them.
void scene_open(Scene *scene, const Arguments *arguments);
void scene_close(Scene *scene);

// In a scene of several placements, puts the file's path in front of the error's message. `error` may be NULL.
void scene_name_file(const Scene *scene, const EffectFile *file, MoteError *error);

// These create and destroy the world. The functions after them need it.
void scene_begin(Scene *scene, const BackendChoice *backend);
void scene_end(Scene *scene);

// Returns the simulation that has the world, the number of the last step, and the time that the step took.
static inline Simulation *scene_lead(const Scene *scene) { return &scene->placements[0].simulation; }

// Takes one step, whether or not an instance faults.
void scene_step(Scene *scene);
// Fails if an instance has faulted in any step.
void scene_require_no_fault(const Scene *scene);
// Returns whether any instance is faulted now. If so, it fills in `reason`, which may be NULL.
bool scene_fault(const Scene *scene, MoteError *reason);
// Goes back to before step 1. Parameters keep their current values.
void scene_restart(Scene *scene);

#endif
