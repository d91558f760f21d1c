// The flags that choose a back end.
#ifndef MOTE_CLI_SIMULATION_BACKEND_FLAGS_H
#define MOTE_CLI_SIMULATION_BACKEND_FLAGS_H

#include "cli/support/arguments.h"
#include "mote/opencl.h"

extern const FlagGroup BACKEND_FLAGS;

typedef enum BackendKind { BACKEND_CPU, BACKEND_OPENCL, BACKEND_REFERENCE, BACKEND_KIND_COUNT } BackendKind;

typedef struct BackendChoice {
    BackendKind kind;
    bool is_default; // Neither --backend nor --device was given.
    MoteCpuDesc cpu;
    MoteOpenclDesc opencl;
} BackendChoice;

BackendChoice backend_choice_parse(const Arguments *arguments);
// Creates a back end of any kind, with the choice's settings for that kind. Returns NULL on failure.
MoteBackend *backend_try_create(const BackendChoice *choice, BackendKind kind, MoteError *error);
// Creates the chosen back end, or fails. It never falls back on another kind.
MoteBackend *backend_create(const BackendChoice *choice);

#endif
