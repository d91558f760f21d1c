// The flags that choose a back end.
#ifndef MOTE_CLI_SIMULATION_BACKEND_FLAGS_H
#define MOTE_CLI_SIMULATION_BACKEND_FLAGS_H

#include "cli/support/arguments.h"
#include "mote/opencl.h"

extern const FlagGroup BACKEND_FLAGS;

typedef enum BackendKind {
    BACKEND_CPU,
    BACKEND_OPENCL,
    BACKEND_REFERENCE,
    BACKEND_AUTO,
    BACKEND_KIND_COUNT
} BackendKind;

typedef struct BackendChoice {
    BackendKind kind;
    bool is_default; // Neither --backend nor --device was given.
    MoteCpuDesc cpu;
    MoteOpenclDesc opencl;
    char fallback[4]; // The number of the device to use because the default one crashes, or empty.
    MoteError crash;  // Its status is MOTE_OK unless opening a device would crash the command.
} BackendChoice;

// If the choice needs a device, this also tries it.
BackendChoice backend_choice_parse(const Arguments *arguments);
// Opens the device in a child process, to learn whether its driver crashes. No thread may have been started yet.
void backend_choice_try_device(BackendChoice *choice);
// Creates a back end of any kind, with the choice's settings for that kind. Returns NULL on failure.
MoteBackend *backend_try_create(const BackendChoice *choice, BackendKind kind, MoteError *error);
// Creates the chosen back end, or fails. It never falls back on another kind.
MoteBackend *backend_create(const BackendChoice *choice);

#endif
